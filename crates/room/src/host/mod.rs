//! The authoritative end of a room: it turns messages into records, runs the ticks, and reports
//! each to the gates.

mod agents;
pub(crate) mod bulletin;
mod chat;
mod events;
mod health;
mod holders;
mod matches;
mod peers;
mod recording;
mod results;
mod rewind;
mod save;
mod seats;
pub(crate) mod timeline;
pub mod venue;

use std::collections::VecDeque;
use std::sync::Arc;

pub use agents::PassId;
pub use bulletin::Bulletin;
use bulletin::Standing;
use chat::Talk;
pub use events::HostEvent;
use health::Health;
use matches::Forfeits;
pub use matches::{Kickoff, Summons};
pub(crate) use peers::MOST_OPEN;
use peers::Peer;
pub use peers::{Admission, Joiner, PeerId};
use recording::Recorder;
pub use recording::{Mark, Recording};
use results::Awaited;
pub use results::{Placing, RoundResult, placings};
pub use save::Save;
use seats::{Presence, Seats};
use serde::{Deserialize, Serialize};
use tickroom_engine::order::SortedMap;
use tickroom_engine::{
    Cause, EntityId, Fault, Record, Runner, Schema, Seat, Simulation, Tick, Verdict, Work, World,
};
use xxhash_rust::xxh64::xxh64;

use crate::relay::Hub;
use crate::wire::{Entry, QUIET_SECONDS};
use crate::{Epoch, Refusal, Time};

/// After a stall a room runs at most this much of the time that it missed.
const CATCH_UP: Time = Time::SECOND;

/// Who someone is, as the caller has established it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub [u8; 16]);

#[derive(Clone, Debug)]
pub struct HostConfig {
    pub room: String,
    /// A secret: it decides every random number of the rules.
    pub seed: [u8; 32],
    /// It must be higher than any before if the room may have gone back to an earlier tick.
    pub epoch: Epoch,
    /// When the next tick is due. Later ones keep this phase, through pauses too.
    pub first_tick_at: Time,
    /// Whether the caller stores results. If so, they are not final until [`Host::handle_stored`].
    pub durable: bool,
}

pub struct Host {
    schema: Arc<Schema>,
    room: String,
    epoch: Epoch,
    simulation: Simulation,
    bulletin: Arc<Bulletin>,
    /// By slot, the entity that the gates know there.
    told: Vec<EntityId>,
    /// For the next bulletin.
    replies: Vec<(PeerId, u32, Verdict)>,
    follows: SortedMap<PeerId, Option<Seat>>,
    talk: Talk,
    /// Whether the caller puts questions to a model.
    has_model: bool,
    seats: Seats,
    /// Whose each waiting `Leave` or `Abandon` is, if the game has saved fields. A save forgets.
    departing: VecDeque<Option<PlayerId>>,
    peers: SortedMap<PeerId, Peer>,
    last_peer: PeerId,
    last_session: u32,
    /// When tick 1 was due, moved on by any time that the room was paused or did not catch up.
    origin: Time,
    awaited: Option<Awaited>,
    forfeits: Forfeits,
    /// The closings of those whose match is over. They wait until their seats are free and the winner
    /// is in the queue, or a loser would take the winner's challenger.
    farewells: Vec<HostEvent>,
    /// In a relay game.
    hub: Option<Box<Hub>>,
    recorder: Recorder,
    health: Health,
    failure: Option<Refusal>,
    events: VecDeque<HostEvent>,
    late_inputs: u64,
    /// Reused for each entry.
    entry: Entry,
}

impl Host {
    pub fn new(schema: Arc<Schema>, runner: Box<dyn Runner>, config: HostConfig) -> Host {
        let mut simulation = Simulation::new(schema, runner, config.seed);
        let recorder = Recorder::from_seed(&mut simulation, config.seed);
        Host { recorder, ..Host::around(simulation, None, config) }
    }

    fn around(mut simulation: Simulation, hub: Option<Box<Hub>>, config: HostConfig) -> Host {
        if config.durable {
            simulation.await_storage();
        }
        let (schema, tick) = (simulation.world().schema().clone(), simulation.world().tick());
        let venue = venue::of(&config.room);
        if schema.matching.is_some() && !simulation.world().is_at(venue) {
            simulation.queue(Record::Venue(venue));
        }
        let mut hub = schema.relay.then(|| hub.unwrap_or_default());
        let run = xxh64(&config.seed, config.epoch.0.into()) as u32;
        hub.iter_mut().for_each(|hub| hub.start(run, tick));
        let told = Bulletin::told_of(simulation.world());
        let leaves =
            |record: &&Record| matches!(record, Record::Leave { .. } | Record::Abandon { .. });
        let leaving = simulation.waiting_changes().filter(leaves);
        let departing =
            leaving.filter(|_| !schema.players.saved.is_empty()).map(|_| None).collect();
        Host {
            told,
            departing,
            origin: config.first_tick_at - Time::of_ticks(tick.0.into(), schema.tick_rate),
            simulation,
            schema,
            room: config.room,
            epoch: config.epoch,
            bulletin: Arc::default(),
            replies: Vec::new(),
            follows: SortedMap::default(),
            talk: Talk::new(run),
            has_model: false,
            seats: Seats::default(),
            peers: SortedMap::default(),
            last_peer: PeerId(0),
            last_session: 0,
            awaited: None,
            forfeits: Forfeits::default(),
            farewells: Vec::new(),
            hub,
            recorder: Recorder::default(),
            health: Health::default(),
            failure: None,
            events: VecDeque::new(),
            late_inputs: 0,
            entry: Entry::default(),
        }
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// In a relay game, what cuts the frames that go with the snapshots.
    pub fn hub(&mut self) -> Option<&mut Hub> {
        self.hub.as_deref_mut()
    }

    /// Those who hold a seat, connected or not.
    pub fn players(&self) -> impl ExactSizeIterator<Item = PlayerId> {
        self.seats.occupants.values().map(|occupant| occupant.player)
    }

    /// The same with their seats.
    pub fn roster(&self) -> impl Iterator<Item = (Seat, PlayerId)> {
        self.seats.occupants.iter().map(|(seat, occupant)| (*seat, occupant.player))
    }

    /// Whether nobody holds a seat and nobody watches.
    pub fn is_empty(&self) -> bool {
        self.seats.occupants.is_empty() && self.peers.is_empty()
    }

    /// A room runs while a person is connected to a seat, and besides only for its first tick and
    /// to see off those who have left. Watchers never keep it going.
    pub fn is_paused(&self) -> bool {
        let mut presences = self.seats.occupants.values().map(|occupant| occupant.presence);
        let runs = self.world().tick() == Tick(0)
            || self.is_seeing_off()
            || presences.any(|presence| !matches!(presence, Presence::HeldUntil(_)));
        self.failure.is_some() || !runs
    }

    /// Whether its rules have been given up on.
    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Whether the last ticks had handlers stopped or ran slow. A save from now may fail again.
    pub fn is_strained(&self) -> bool {
        self.health.is_strained()
    }

    /// `None` while the room is paused.
    pub fn next_tick_at(&self) -> Option<Time> {
        (!self.is_paused()).then(|| self.time_of(self.next_tick()))
    }

    fn next_tick(&self) -> Tick {
        self.world().tick().next()
    }

    fn time_of(&self, tick: Tick) -> Time {
        self.origin + Time::of_ticks(i64::from(tick.0) - 1, self.schema.tick_rate)
    }

    /// Moves the schedule on by whole ticks, until the next is due no earlier than `earliest`.
    fn postpone_to(&mut self, earliest: Time) {
        let skipped =
            (earliest - self.time_of(self.next_tick())).as_ticks(self.schema.tick_rate).ceil();
        self.origin = self.origin + Time::of_ticks(skipped.max(0.0) as i64, self.schema.tick_rate);
    }

    /// A pause is not caught up.
    fn wake(&mut self, now: Time, was_paused: bool) {
        if was_paused {
            self.postpone_to(now);
        }
    }

    /// Swaps the rules between two ticks. Peers notice nothing, so the new build must give them the
    /// same page. Any other change takes a [`Host::save`] and a [`Host::restore`].
    pub fn replace_rules(&mut self, schema: Arc<Schema>, runner: Box<dyn Runner>) {
        self.simulation.replace_rules(schema.clone(), runner);
        self.schema = schema;
        self.health = Health::default();
        self.restart_tape();
    }

    /// Runs the next tick. Call it when [`Host::next_tick_at`] has come.
    pub fn handle_tick(&mut self, now: Time) {
        self.postpone_to(now - CATCH_UP);
        let (tick, was_over) = (self.next_tick(), self.world().is_round_over());
        let has_shrunk = self.free_seats(tick);
        self.expire_agents(tick);
        self.hub.iter_mut().for_each(|hub| hub.handle_tick(tick, self.schema.tick_rate));
        if let Some(record) = self.awaited.and_then(|awaited| awaited.overdue(tick)) {
            self.events
                .extend(self.awaited.take().map(|it| HostEvent::Unsaved { round: it.round }));
            self.simulation.queue(record);
        }
        self.seats.gather_inputs(&self.schema, &mut self.simulation, tick);
        self.simulation.tick(&self.seats.inputs);

        let output = self.simulation.output();
        for reply in &output.replies {
            let Some(occupant) = self.seats.occupants.get_mut(&reply.seat) else { continue };
            occupant.waiting_commands = occupant.waiting_commands.saturating_sub(1);
            if let (Some(ticket), Presence::Connected(peer)) =
                (occupant.answer(reply.ticket, &reply.verdict), occupant.presence)
            {
                self.replies.push((peer, ticket, reply.verdict.clone()));
            }
        }
        if let Some(chat) = &self.schema.talk.chat {
            output.speeches.iter().for_each(|speech| self.talk.publish(chat, speech.clone()));
        }
        self.report();
        self.record_tick();
        self.report_to_agents();
        self.report_departures();
        let output = self.simulation.output();
        self.events.extend(output.logs.iter().cloned().map(HostEvent::Log));
        self.events.extend(output.faults.iter().cloned().map(HostEvent::Fault));
        self.health.note_tick(&self.schema, &output.work);
        if let Some(fault) = output.failed_start.clone() {
            return self.fail(cannot_start(&fault), format!("the rules could not start: {fault}"));
        }
        let has_ended = output.round_ended;
        self.direct_recording();
        if has_ended {
            self.await_results();
        }
        self.follow_match(now, was_over && !self.world().is_round_over(), has_shrunk);
        self.check_health();
    }

    /// True if the time had come for any.
    fn free_seats(&mut self, tick: Tick) -> bool {
        let (schema, before) = (&self.schema, self.seats.occupants.len());
        self.seats.expire(&mut self.simulation, tick, |world, seat, player| {
            self.departing.extend((!schema.players.saved.is_empty()).then_some(Some(player)));
            self.forfeits.note(world, seat, player);
            if let Some(hub) = &mut self.hub {
                hub.vacate(seat, schema.tick_rate, schema.survival.persistent);
            }
            self.events.push_back(HostEvent::SeatFreed { player });
        });
        self.seats.occupants.len() < before
    }

    fn report(&mut self) {
        // A gate on another thread may still be reading the last one.
        if Arc::get_mut(&mut self.bulletin).is_none() {
            self.bulletin = Arc::default();
        }
        let bulletin = Arc::get_mut(&mut self.bulletin).expect("nobody else has it");
        bulletin.report(self.simulation.world(), self.simulation.output(), &mut self.told);
        bulletin.replies.clear();
        bulletin.replies.append(&mut self.replies);
        bulletin.talk.clear();
        bulletin.talk.extend(self.talk.take_unreported());
        bulletin.follows.clear();
        bulletin.follows.extend(self.follows.iter().map(|(peer, seat)| (*peer, *seat)));
        self.follows.clear();
        bulletin.standings.clear();
        let rewinds = self.schema.rewind.most > 0;
        for (seat, occupant) in self.seats.occupants.iter() {
            let allowance = if rewinds { occupant.allowance(&self.schema) } else { 0 };
            bulletin.standings.resize(seat.index(), Standing::default());
            bulletin.standings.push(Standing {
                ack: occupant.timeline.ack,
                allowance,
                is_joining: false,
            });
        }
        for record in self.simulation.waiting_changes() {
            if let Record::Join { seat, .. } = record
                && let Some(standing) = bulletin.standings.get_mut(seat.index())
            {
                standing.is_joining = true;
            }
        }
    }

    /// What the last tick did. Every gate must be given every one, in order.
    pub fn bulletin(&self) -> &Arc<Bulletin> {
        &self.bulletin
    }

    /// What a new gate starts from.
    pub fn first_bulletin(&self) -> Bulletin {
        Bulletin { talk: self.talk.history.clone().into(), ..Bulletin::whole(self.world()) }
    }

    /// Lets go of the memory that only a running room needs.
    pub fn rest(&mut self) {
        self.bulletin = Arc::default();
    }

    /// Whether the last tick did nothing but count.
    pub fn was_uneventful(&self) -> bool {
        let output = self.simulation.output();
        output.changes.slots.is_empty() && output.effects.is_empty() && output.replies.is_empty()
    }

    /// When something may next happen in a turn-based room that hears from nobody. The ticks before
    /// that can be run late, all together, and nobody can tell.
    pub fn next_event_at(&self) -> Option<Time> {
        let gap = QUIET_SECONDS * self.schema.tick_rate;
        let beat = Tick((self.world().tick().0 / gap + 1) * gap);
        let ticks = [self.simulation.next_eventful_tick(), beat, self.seats.next_expiry()];
        let is_busy = self.awaited.is_some() || self.replies.len() + self.talk.unreported > 0;
        let tick = ticks.into_iter().min().filter(|_| !is_busy).unwrap_or_default();
        (!self.is_paused()).then(|| self.time_of(tick.max(self.next_tick())))
    }

    /// Tells the host the processor time that the last [`Host::handle_tick`] took. It matters only
    /// if that is longer than a tick's period, so a caller need not measure every tick.
    pub fn handle_tick_cost(&mut self, cpu: Time) {
        self.health.note_cost(&self.schema, &self.simulation.output().work, cpu);
        self.check_health();
    }

    fn check_health(&mut self) {
        if let Some(reason) = self.health.verdict(&self.schema, &self.simulation.output().work) {
            self.fail(Refusal::RoomOver, reason);
        }
    }

    fn fail(&mut self, refusal: Refusal, reason: String) {
        if self.failure.is_none() {
            while let Some((&peer, _)) = self.peers.first_key_value() {
                self.close(peer, Some(refusal.clone()));
            }
            self.failure = Some(refusal);
            self.events.push_back(HostEvent::Failed(reason));
        }
    }

    fn await_results(&mut self) {
        let player_in = |seat| self.seats.occupants.get(&seat).map(|occupant| occupant.player);
        if let Some((awaited, mut result)) = Awaited::of(self.world(), player_in) {
            self.forfeits.add_to(&mut result);
            self.awaited = Some(awaited);
            self.events.push_back(HostEvent::RoundEnded(result));
        }
    }

    /// The results of this round are on the disk.
    pub fn handle_stored(&mut self, round: u32) {
        self.awaited.take_if(|awaited| awaited.round == round);
        self.simulation.queue(Record::Stored { round, stored: true });
    }

    /// What the last tick's handlers cost.
    pub fn work(&self) -> &Work {
        &self.simulation.output().work
    }

    /// How many input entries have come after their tick, since this was last called.
    pub fn take_late_inputs(&mut self) -> u64 {
        std::mem::take(&mut self.late_inputs)
    }

    pub fn poll_event(&mut self) -> Option<HostEvent> {
        self.events.pop_front()
    }
}

/// Players get the error's own message, and none of the rules' source that follows it.
fn cannot_start(fault: &Fault) -> Refusal {
    let reason = match &fault.cause {
        Cause::Thrown(error) | Cause::Engine(error) => error.lines().next().unwrap_or_default(),
        Cause::BudgetSpent(_) => "`start` spent all its work units",
    };
    Refusal::HostFailed.worded(format!("The game's rules could not start: {reason}"))
}
