//! When a host records.
//!
//! A solo run is taped whole. A game that asks has each round taped and filmed. Any other room is
//! taped only for its first tick and while it is strained, which is how every failure of its rules
//! begins, so a healthy room pays nothing.

use std::sync::Arc;

use tickroom_engine::order::SortedSet;
use tickroom_engine::schema::columns::room;
use tickroom_engine::schema::scoring::Feed;
use tickroom_engine::{Record, Runner, Schema, Seat, Simulation, Tick};

use super::{Bulletin, Host, HostConfig, HostEvent, PlayerId};
use crate::replay::{Camera, Replay, Tape};
use crate::{Epoch, Time};

/// A tape or a film that grows beyond this starts afresh, so what is kept is the end of the round.
const MOST_TAPE_BYTES: usize = 8 << 20;
const MOST_FILM_BYTES: usize = 32 << 20;
/// Strain that comes and goes would otherwise cost a save each time.
const CALM_SECONDS: u32 = 10;

/// A round that has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub replay: Replay,
    /// What a watcher was sent.
    pub film: Vec<u8>,
    pub film_seconds: f64,
    pub marks: Vec<Mark>,
}

/// What a person has earned on a board.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// A position in the schema's boards.
    pub board: usize,
    pub seat: Seat,
    pub player: PlayerId,
    pub score: f64,
}

#[derive(Default)]
pub(super) struct Recorder {
    tape: Option<Box<Tape>>,
    take: Option<Box<Take>>,
    /// Until when strain keeps the tape running.
    calm_at: Tick,
    /// Whether the tape runs on, whatever happens.
    is_whole: bool,
}

/// The filming of one round.
struct Take {
    round: u32,
    camera: Camera,
    first: Tick,
    /// The seats that have been taken since it began.
    latecomers: SortedSet<Seat>,
}

impl Recorder {
    pub fn from_seed(simulation: &mut Simulation, seed: [u8; 32]) -> Recorder {
        Recorder { tape: Some(Tape::from_seed(simulation, seed).into()), ..Recorder::default() }
    }
}

impl Host {
    /// A host for one round of one player, whose tick `n` is due `n` periods after time 0.
    pub(crate) fn solo(schema: Arc<Schema>, runner: Box<dyn Runner>, seed: [u8; 32]) -> Host {
        let first_tick_at = Time::of_ticks(1, schema.tick_rate);
        let config = HostConfig {
            room: "solo".into(),
            seed,
            epoch: Epoch(0),
            first_tick_at,
            durable: false,
        };
        let mut host = Host::new(schema, runner, config);
        host.simulation.play_once();
        host.recorder.is_whole = true;
        host
    }

    pub(crate) fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// What has been taped up to now. For a room that has failed, that is how it came to.
    pub fn replay(&self) -> Option<Replay> {
        Some(self.recorder.tape.as_ref()?.replay(&self.simulation))
    }

    /// Tapes all that happens from now on, and films nothing. Call it before the host's first tick.
    pub fn tape_whole(&mut self) {
        if self.recorder.tape.is_none() {
            self.start_tape();
        }
        (self.recorder.is_whole, self.recorder.take) = (true, None);
    }

    /// Adds the tick that has just run.
    pub(super) fn record_tick(&mut self) {
        let Recorder { tape: Some(tape), take, .. } = &mut self.recorder else { return };
        let (queued, tick) = (self.simulation.take_queued(), self.simulation.world().tick());
        if self.simulation.ending().is_none_or(|ending| ending.at == tick) {
            tape.add(&self.schema, &queued, &self.seats.inputs);
        }
        if let Some(take) = take {
            // The film is stored with the results, so it may show what the players still wait for.
            let has_ended = self.simulation.output().readings.is_some();
            let last = has_ended.then(|| Bulletin { round_over: true, ..(*self.bulletin).clone() });
            take.camera.shoot(last.as_ref().unwrap_or(&self.bulletin));
            take.latecomers.extend(queued.iter().filter_map(|record| match record {
                Record::Join { seat, .. } => Some(*seat),
                _ => None,
            }));
        }
    }

    /// Between ticks: starts and stops recording, and hands over a round that has ended.
    pub(super) fn direct_recording(&mut self) {
        if self.recorder.is_whole {
            return;
        }
        if self.schema.scoring.replays {
            self.direct_take();
        } else {
            self.recorder.take = None;
        }
        let tick = self.world().tick();
        if self.health.is_strained() {
            self.recorder.calm_at = tick.after(CALM_SECONDS * self.schema.tick_rate);
        }
        let is_wanted = self.recorder.take.is_some() || tick < self.recorder.calm_at;
        match &self.recorder.tape {
            Some(_) if !is_wanted => {
                self.recorder.tape = None;
                self.simulation.keep_queued(false);
            }
            tape if is_wanted && tape.as_ref().is_none_or(|it| it.length() > MOST_TAPE_BYTES) => {
                self.start_tape();
            }
            _ => {}
        }
    }

    /// A tape is for one build.
    pub(super) fn restart_tape(&mut self) {
        if self.recorder.tape.is_some() {
            self.start_tape();
        }
    }

    fn start_tape(&mut self) {
        self.recorder.tape = Some(Tape::from_now(&mut self.simulation).into());
    }

    fn direct_take(&mut self) {
        let (world, readings) = (self.world(), self.simulation.output().readings.clone());
        if readings.is_none() && !world.is_round_under_way() {
            self.recorder.take = None;
            return;
        }
        let (round, tick) = (world.room_word(room::NUMBER), world.tick());
        let goes_on = |take: &Take| readings.is_some() || take.round == round;
        let mut take = match self.recorder.take.take().filter(|take| goes_on(take)) {
            Some(take) => take,
            None => {
                self.start_tape();
                let camera = Camera::new(self.world(), None);
                Box::new(Take { round, camera, first: tick, latecomers: SortedSet::default() })
            }
        };
        if let Some(readings) = readings {
            let marks = self.marks(&readings, &take.latecomers);
            let film_seconds = f64::from(tick.since(take.first)) / f64::from(self.schema.tick_rate);
            let replay = self.replay().expect("a take has a tape");
            let recording = Recording { replay, film: take.camera.frames, film_seconds, marks };
            return self.events.push_back(HostEvent::Recorded(recording.into()));
        }
        if take.camera.frames.len() > MOST_FILM_BYTES {
            (take.camera, take.first) = (Camera::new(self.world(), None), tick);
        }
        self.recorder.take = Some(take);
    }

    /// Where lower wins, a part of a round would beat the whole, so latecomers have none there.
    fn marks(&self, readings: &[(Seat, Vec<f64>)], latecomers: &SortedSet<Seat>) -> Vec<Mark> {
        let boards = self.schema.scoring.boards.iter().enumerate();
        let mut marks = Vec::new();
        for (at, board) in boards.filter(|(_, board)| board.feed == Feed::Rounds) {
            marks.extend(readings.iter().filter_map(|(seat, readings)| {
                let player = self.seats.occupants.get(seat)?.player;
                let is_partial = board.lower_wins && latecomers.contains(seat);
                let counts = !is_partial && !self.is_joining(*seat);
                let score = board.score(readings).filter(|_| counts)?;
                Some(Mark { board: at, seat: *seat, player, score })
            }));
        }
        marks
    }

    /// Until their join has happened, the seat's score is someone else's.
    pub(super) fn is_joining(&self, seat: Seat) -> bool {
        let mut waiting = self.simulation.waiting_changes();
        waiting.any(|record| matches!(record, Record::Join { seat: of, .. } if *of == seat))
    }
}
