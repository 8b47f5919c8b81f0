//! A solo run: a host, its gate and a replica, with nothing between them.
//!
//! It keeps its own time, which the caller moves on, so it can stand still.

use std::sync::Arc;

use tickroom_engine::{Ending, Rows, Runner, Schema};

use crate::replay::{Pointer, Replay, Touch};
use crate::replica::Glides;
use crate::wire::Hello;
use crate::{Gate, Host, HostEvent, Joiner, PeerId, PlayerId, Refusal, Replica, Time, View};

/// Times are rounded down to microseconds, and a tick must surely have begun.
const HAIR: Time = Time(2);

pub struct Solo {
    host: Host,
    gate: Gate,
    replica: Replica,
    peer: PeerId,
    tick_rate: u32,
    now: Time,
    moving: Glides,
    pointer: Pointer,
    failure: Option<String>,
    /// Reused for each message.
    message: Vec<u8>,
}

impl Solo {
    /// The seat's. A replay is public and never changes, so a player's name has no place in it.
    pub const NAME: &str = "Player";

    /// Runs the first tick. One runner is for the host, and the other for predicting. `options` are
    /// as in a hello.
    pub fn new(
        mut schema: Arc<Schema>,
        [rules, steps]: [Box<dyn Runner>; 2],
        seed: [u8; 32],
        options: Vec<u8>,
    ) -> Result<Solo, Refusal> {
        // No input is late here.
        Arc::make_mut(&mut schema).own_timeline = false;
        let mut host = Host::solo(schema.clone(), rules, seed);
        let (player, name) = (PlayerId([0; 16]), Solo::NAME.into());
        let joiner = Joiner { player, name, watch: false, options, resume: None };
        let admission = host.handle_join(Time(0), joiner)?;
        let (mut gate, peer) = (Gate::new(schema.clone()), admission.peer);
        gate.handle_bulletin(&host.first_bulletin());
        gate.admit(admission);
        let mut replica = Replica::new(schema.clone(), Some(steps), Hello::default(), Time(0));
        replica.poll_transmit(&mut Vec::new());

        let mut solo = Solo {
            host,
            gate,
            replica,
            peer,
            tick_rate: schema.tick_rate,
            now: Time(0),
            moving: Glides::default(),
            pointer: Pointer::default(),
            failure: None,
            message: Vec::new(),
        };
        solo.tick();
        solo.replica.lock_step();
        solo.replica.close_input(solo.now);
        Ok(solo)
    }

    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// From the end of its round on.
    pub fn ending(&self) -> Option<&Ending> {
        self.host.simulation().ending()
    }

    /// Whether it has had its last tick, so that its score is final.
    pub fn has_settled(&self) -> bool {
        self.host.simulation().has_settled()
    }

    /// Runs the ticks that are due in so much more time.
    pub fn advance(&mut self, by: Time) {
        let until = self.now + by;
        while self.is_running() && self.next_tick_at() <= until {
            self.tick();
        }
        // What moved in the last tick still comes to rest.
        self.now = until.min(self.next_tick_at() - HAIR - HAIR).max(self.now);
    }

    /// Appends the chat that the player has yet to hear, as a server would send it.
    pub fn poll_talk(&mut self, out: &mut Vec<u8>) -> bool {
        self.gate.poll_talk(self.peer, out)
    }

    /// Runs at once the ticks that a run which has ended still has.
    pub fn settle(&mut self) {
        while self.ending().is_some() && self.is_running() {
            self.tick();
        }
    }

    pub fn set_input(&mut self, values: &[f64]) {
        if self.ending().is_none() {
            self.replica.set_input(self.now, values);
        }
    }

    pub fn release_controls(&mut self) {
        self.replica.close_input(self.now);
        self.replica.release_controls();
    }

    /// As [`Replica::command`]. Give none once the run has ended: it would never be answered.
    pub fn command(&mut self, command: u16, args: &Rows) -> Option<u32> {
        self.replica.command(command, args)
    }

    pub fn point(&mut self, at: [f64; 2], touch: Touch) {
        if self.ending().is_none() {
            self.pointer.add(self.now, at, touch);
        }
    }

    pub fn draw(&mut self, view: &mut impl View) {
        self.replica.draw_in_step(self.now, &mut self.moving, view);
    }

    /// The run so far.
    pub fn replay(&self) -> Replay {
        let replay = self.host.replay().expect("a solo host is always recording");
        Replay { pointer: self.pointer.encode(), failure: self.failure.clone(), ..replay }
    }

    fn is_running(&self) -> bool {
        !self.has_settled() && self.failure.is_none()
    }

    fn next_tick_at(&self) -> Time {
        let next = self.host.world().tick().next();
        Time::of_ticks(next.0.into(), self.tick_rate) + HAIR
    }

    fn tick(&mut self) {
        self.now = self.next_tick_at();
        let Solo { host, gate, replica, message, .. } = self;
        replica.close_input(self.now);
        while replica.poll_transmit(emptied(message)) {
            host.handle_message(self.now, self.peer, message);
        }
        host.handle_tick(self.now);
        gate.handle_bulletin(host.bulletin());
        while gate.poll_transmit(self.now, self.peer, emptied(message)) {
            replica.handle_message(self.now, message);
        }
        while let Some(event) = host.poll_event() {
            if let HostEvent::Failed(reason) = event {
                let refusal =
                    Refusal::HostFailed.worded(format!("The game's rules failed: {reason}"));
                refusal.encode(emptied(message));
                replica.handle_message(self.now, message);
                self.failure = Some(reason);
            }
        }
        if host.simulation().ending().is_some() {
            replica.release_controls();
        }
    }
}

fn emptied(message: &mut Vec<u8>) -> &mut Vec<u8> {
    message.clear();
    message
}
