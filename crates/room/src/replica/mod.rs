//! The client's end of a room. Browsers, the load generator and the simulator all run this.

mod clock;
mod commands;
mod controls;
mod input;
mod link;
mod lockstep;
mod prediction;
mod scene;
mod view;

use std::sync::Arc;

use commands::Commands;
use input::Input;
use link::Link;
use prediction::Prediction;
pub(crate) use scene::{Glides, Scene};
use tickroom_engine::{EntityId, Predictor, Rows, Runner, Schema, Seat, Tick, World};
pub use view::{Standing, View};

use crate::wire::{self, Baseline, ClientMessage, Entry, Hello, InputFrame, Welcome};
use crate::{Refusal, Time};

/// A replica that has never had a snapshot gives up after this many connections.
const FIRST_ATTEMPTS: u32 = 4;
/// In a turn-based game an entry only times the link, so one goes this often.
const SOUNDING_SECONDS: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// No snapshot has come yet.
    Connecting,
    Playing,
    Watching,
    /// The connection was lost, for this reason, and the replica is trying for another.
    Reconnecting(Refusal),
    /// With the reason, unless the player left.
    Closed(Option<Refusal>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    pub snapshots: u64,
    pub bytes_in: u64,
    pub entries_sent: u64,
    /// Snapshots that moved or turned the body from where it was predicted.
    pub corrections: u64,
    /// Smoothed, and without the time that input waits for its tick.
    pub round_trip: Time,
    /// How early the last acknowledged entry arrived.
    pub lead: Time,
    /// How far behind the newest snapshot the others are drawn.
    pub delay: Time,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    SendHello,
    AwaitWelcome,
    InRoom,
    SendLeave,
    Done,
}

pub struct Replica {
    schema: Arc<Schema>,
    status: Status,
    link: Link,
    hello: Hello,
    hello_at: Time,
    welcome: Option<Welcome>,
    /// What this connection has yet to say or hear.
    stage: Stage,
    /// The latest snapshot, with the prediction on top.
    world: World,
    baseline: Baseline,
    input: Input,
    prediction: Prediction,
    scene: Scene,
    commands: Commands,
    updated_at: Time,
    /// In a turn-based game: the first tick whose entry is worth sending.
    next_sounding: Tick,
    stats: Stats,
}

impl Replica {
    /// Starts to join. Make it once the connection is open: the hello's round trip sets the clock.
    /// Without a `runner` for the game's steps, the own body is not predicted.
    pub fn new(
        schema: Arc<Schema>,
        runner: Option<Box<dyn Runner>>,
        hello: Hello,
        now: Time,
    ) -> Replica {
        Replica {
            status: Status::Connecting,
            link: Link::new(now, &hello.token),
            hello,
            hello_at: now,
            stage: Stage::SendHello,
            welcome: None,
            world: World::empty(schema.clone()),
            baseline: Baseline::default(),
            input: Input::new(&schema, now),
            prediction: Prediction::new(runner.map(Predictor::new)),
            scene: Scene::new(&schema),
            commands: Commands::default(),
            updated_at: now,
            next_sounding: Tick(0),
            stats: Stats::default(),
            schema,
        }
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The room's name and epoch, and the seat.
    pub fn welcome(&self) -> Option<&Welcome> {
        self.welcome.as_ref()
    }

    pub fn seat(&self) -> Option<Seat> {
        self.welcome.as_ref()?.seat
    }

    pub fn body(&self) -> Option<EntityId> {
        self.prediction.body()
    }

    /// The latest snapshot, with the own body as predicted.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The tick that the others are drawn at.
    pub fn drawn_tick(&self) -> Tick {
        self.scene.tick
    }

    /// The same with its fraction: the moment that a shot is aimed at.
    pub fn view_tick(&self) -> f64 {
        self.scene.position
    }

    pub fn handle_message(&mut self, now: Time, bytes: &[u8]) {
        if self.is_closed() || !self.link.is_open() {
            return;
        }
        self.link.hear(now);
        self.stats.bytes_in += bytes.len() as u64;
        let handled = match Refusal::decode(bytes) {
            Some(refusal) => Err(refusal),
            None if bytes == wire::BEAT || wire::is_talk(bytes) => Ok(()),
            None if self.stage == Stage::InRoom => self.read_snapshot(now, bytes),
            None => self.read_welcome(now, bytes),
        };
        if let Err(refusal) = handled {
            self.lose_link(now, refusal);
        }
    }

    /// The connection has closed, or the one that [`Replica::poll_reconnect`] asked for has failed.
    pub fn handle_disconnect(&mut self, now: Time) {
        if !self.is_closed() && !self.link.is_waiting() {
            // A refusal says more than the failures that follow it.
            let reason = if let Status::Reconnecting(reason) = &self.status {
                reason.clone()
            } else {
                Refusal::ConnectionLost
            };
            self.lose_link(now, reason);
        }
    }

    /// True when it is time to close any connection that is left, and open a new one.
    pub fn poll_reconnect(&mut self, now: Time) -> bool {
        !self.is_closed() && !self.input.is_hidden() && self.link.poll_retry(now)
    }

    /// The new connection is open.
    pub fn handle_connect(&mut self, now: Time) {
        if !self.is_closed() {
            self.link.open(now);
            (self.stage, self.hello_at) = (Stage::SendHello, now);
        }
    }

    fn is_closed(&self) -> bool {
        matches!(self.status, Status::Closed(_))
    }

    fn lose_link(&mut self, now: Time, reason: Refusal) {
        self.stage = Stage::Done;
        self.link.lose(now, reason.retry_ms().map(|ms| Time::from_ms(ms.into())));
        let has_played = self.stats.snapshots > 0;
        // Each wait that a host asks for is long, and a page can say why only once it has given up.
        let attempts = if reason.retry_ms().is_some() { 2 } else { FIRST_ATTEMPTS };
        if !reason.is_temporary() || (!has_played && self.link.failures() >= attempts) {
            self.status = Status::Closed(Some(reason));
        } else if has_played {
            self.status = Status::Reconnecting(reason);
        }
    }

    fn read_welcome(&mut self, now: Time, bytes: &[u8]) -> Result<(), Refusal> {
        let welcome = Welcome::decode(&self.schema, bytes)?;
        (self.world, self.baseline) = (World::empty(self.schema.clone()), Baseline::default());
        self.next_sounding = Tick(0);
        self.prediction.reconnect();
        self.scene.reconnect(&self.schema);
        self.commands.reconnect(welcome.resumed);
        self.input.reconnect(&self.schema, now, welcome.next_tick);
        // An entry sent with the hello would have arrived `next_tick_in` before that tick.
        self.input.clock.sample(now, welcome.next_tick, self.hello_at + welcome.next_tick_in);
        self.stats.round_trip = now - self.hello_at;
        self.welcome = Some(welcome);
        self.stage = Stage::InRoom;
        Ok(())
    }

    fn read_snapshot(&mut self, now: Time, bytes: &[u8]) -> Result<(), Refusal> {
        let (seat, last) = (self.seat(), self.baseline.header);
        // Input so far was made without knowing what this snapshot says.
        self.advance_input(now);
        self.prediction.rewind(&mut self.world);
        let mut snapshot = self.baseline.read(bytes, seat, &mut self.world)?;
        let header = snapshot.header;
        self.stats.snapshots += 1;
        self.commands.settle(&mut snapshot.replies);
        if let Some(welcome) = self.welcome.as_ref().filter(|welcome| {
            self.link.failures() > 0 || self.hello.resume != Some(welcome.session)
        }) {
            // From here on there is a room to come back to.
            (self.hello.room, self.hello.resume) =
                (Some(welcome.room.clone()), Some(welcome.session));
            self.link.works();
        }
        self.status = if seat.is_some() { Status::Playing } else { Status::Watching };

        if header.placement != last.placement {
            self.input.controls.drop_claim(&self.schema);
        }
        if header.ack != last.ack
            && let Some(round_trip) = self.input.acknowledge(&self.schema, now, &header)
        {
            self.stats.lead = Time::from_ms(header.ack.lead_ms.into());
            self.stats.round_trip = Time((self.stats.round_trip.0 * 3 + round_trip.0) / 4);
        }
        self.input.prune(&self.schema, &header);
        if let Some(seat) = seat {
            let corrected =
                self.prediction.replay(&mut self.world, &mut snapshot, seat, &self.input);
            self.stats.corrections += u64::from(corrected);
        }
        self.scene.receive(&self.schema, now, snapshot, self.prediction.holder());
        Ok(())
    }

    fn advance_input(&mut self, now: Time) {
        if self.status == Status::Playing {
            self.input.advance(&self.schema, now, &self.baseline.header);
        }
    }

    /// Sets the controls from `now` on: one value for each column of the schema's input, or for the
    /// first few. A `press` fires once each time that it goes from zero to anything else, and a
    /// `pulse` every time.
    pub fn set_input(&mut self, now: Time, values: &[f64]) {
        self.advance_input(now);
        self.input.set(&self.schema, values, self.scene.position);
    }

    /// Tells the replica that its player cannot see the game, or can again.
    pub fn set_hidden(&mut self, now: Time, hidden: bool) {
        self.advance_input(now);
        if self.input.is_hidden() && !hidden {
            self.link.hurry(now);
        }
        self.input.set_hidden(&self.schema, now, hidden, &self.baseline.header);
    }

    /// Sends a command, now or once reconnected, and returns the ticket that its reply will carry.
    /// `None` if the arguments are longer than [`wire::MAX_COMMAND`], or there is no seat.
    pub fn command(&mut self, command: u16, args: &Rows) -> Option<u32> {
        let seated = self.seat().is_some()
            && matches!(self.status, Status::Playing | Status::Reconnecting(_));
        seated.then(|| self.commands.add(&self.schema, command, args))?
    }

    /// Gives up the seat at once, and for good. Close the connection after sending what is left.
    pub fn leave(&mut self) {
        if !self.is_closed() {
            let heard = matches!(self.stage, Stage::AwaitWelcome | Stage::InRoom);
            self.stage = if heard { Stage::SendLeave } else { Stage::Done };
            self.status = Status::Closed(None);
        }
    }

    /// Moves the clocks on to `now`, and tells `view` what to draw.
    pub fn update(&mut self, now: Time, view: &mut impl View) {
        self.updated_at = now;
        if !self.is_closed() && self.link.has_gone_silent(now) {
            self.lose_link(now, Refusal::TimedOut);
        }
        self.commands.lost.drain(..).for_each(|ticket| view.reply_lost(ticket));
        self.scene.clear_overdue(&self.schema, view);
        self.prediction.tell(view);
        self.advance_input(now);
        if self.status == Status::Playing {
            self.prediction.draw(&mut self.world, now, &self.input, view);
        }
        self.scene.draw(&self.schema, now, view);
        self.input.see(self.scene.position);
        let behind = (f64::from(self.baseline.header.tick.0) - self.scene.position).max(0.0);
        self.stats.delay = Time((behind * 1e6 / f64::from(self.schema.tick_rate)) as i64);
    }

    /// When [`Replica::update`] is next needed by a caller that does not draw every frame, besides
    /// after each message.
    pub fn next_update_at(&self) -> Time {
        let input = self.input.next_due(&self.schema).filter(|_| self.status == Status::Playing);
        let retry = self.link.retry_at().filter(|_| !self.is_closed() && !self.input.is_hidden());
        let due = [input, retry, self.scene.next_due()].into_iter().flatten();
        due.fold(self.updated_at + Time::SECOND, Time::min).max(self.updated_at + Time::from_ms(1))
    }

    /// Appends one message to send, if there is one.
    pub fn poll_transmit(&mut self, out: &mut Vec<u8>) -> bool {
        let playing = self.stage == Stage::InRoom && self.status == Status::Playing;
        if self.stage == Stage::SendHello {
            self.hello.encode(out);
            self.stage = Stage::AwaitWelcome;
        } else if (playing || self.stage == Stage::SendLeave)
            && let Some(command) = self.commands.next_to_send()
        {
            out.extend_from_slice(command);
        } else if self.stage == Stage::SendLeave {
            ClientMessage::encode_leave(out);
            self.stage = Stage::Done;
        } else {
            let mut entries = self.input.take_unsent();
            if self.schema.is_turn_based() {
                let is_due = |entry: &Entry| entry.tick >= self.next_sounding;
                entries = Vec::from_iter(entries.pop().filter(is_due));
                let gap = SOUNDING_SECONDS * self.schema.tick_rate;
                entries.iter().for_each(|entry| self.next_sounding = entry.tick.after(gap));
            }
            let Some(welcome) = self.welcome.as_ref().filter(|_| playing && !entries.is_empty())
            else {
                return false;
            };
            let seen = (self.schema.rewind.most > 0).then_some(self.baseline.header.tick);
            InputFrame::encode(&self.schema.input, (welcome.epoch, seen), &entries, out);
            self.stats.entries_sent += entries.len() as u64;
        }
        true
    }
}
