//! The client's end of a room. Browsers, the load generator and the simulator all run this.

mod clock;
mod controls;
mod input;
mod prediction;
mod scene;
mod view;

use std::collections::VecDeque;
use std::sync::Arc;

use input::Input;
use prediction::Prediction;
use scene::Scene;
use tickroom_engine::{EntityId, Predictor, Rows, Runner, Schema, Seat, Tick, World};
pub use view::View;

use crate::wire::{self, Baseline, ClientMessage, Hello, InputFrame, Welcome};
use crate::{Refusal, Time};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// No snapshot has come yet.
    Connecting,
    Playing,
    Watching,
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

pub struct Replica {
    schema: Arc<Schema>,
    status: Status,
    hello_at: Time,
    welcome: Option<Welcome>,
    /// The latest snapshot, with the prediction on top.
    world: World,
    baseline: Baseline,
    input: Input,
    prediction: Prediction,
    scene: Scene,
    /// Encoded messages other than input, and whether each is a command.
    outbox: VecDeque<(Vec<u8>, bool)>,
    last_ticket: u32,
    open_commands: usize,
    updated_at: Time,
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
        let mut first = Vec::new();
        hello.encode(&mut first);
        Replica {
            status: Status::Connecting,
            hello_at: now,
            welcome: None,
            world: World::empty(schema.clone()),
            baseline: Baseline::default(),
            input: Input::new(&schema, now),
            prediction: Prediction::new(runner.map(Predictor::new)),
            scene: Scene::new(&schema),
            outbox: VecDeque::from([(first, false)]),
            last_ticket: 0,
            open_commands: 0,
            updated_at: now,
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

    pub fn handle_message(&mut self, now: Time, bytes: &[u8]) {
        if matches!(self.status, Status::Closed(_)) {
            return;
        }
        self.stats.bytes_in += bytes.len() as u64;
        let handled = match (Refusal::decode(bytes), &self.welcome) {
            (Some(refusal), _) => Err(refusal),
            (None, None) => self.read_welcome(now, bytes),
            (None, Some(_)) => self.read_snapshot(now, bytes),
        };
        if let Err(refusal) = handled {
            self.status = Status::Closed(Some(refusal));
            self.outbox.clear();
        }
    }

    fn read_welcome(&mut self, now: Time, bytes: &[u8]) -> Result<(), Refusal> {
        let welcome = Welcome::decode(&self.schema, bytes)?;
        // An entry sent with the hello would have arrived `next_tick_in` before that tick.
        self.input.clock.sample(now, welcome.next_tick, self.hello_at + welcome.next_tick_in);
        self.input.closed = Tick(welcome.next_tick.0.saturating_sub(1));
        self.stats.round_trip = now - self.hello_at;
        self.welcome = Some(welcome);
        Ok(())
    }

    fn read_snapshot(&mut self, now: Time, bytes: &[u8]) -> Result<(), Refusal> {
        let (seat, last_ack) = (self.seat(), self.baseline.header.ack);
        // Input so far was made without knowing what this snapshot says.
        self.advance_input(now);
        let guess = self.prediction.rewind(&mut self.world);
        let snapshot = self.baseline.read(bytes, seat, &mut self.world)?;
        let header = snapshot.header;
        self.stats.snapshots += 1;
        self.open_commands = self.open_commands.saturating_sub(snapshot.replies.len());
        self.status = if seat.is_some() { Status::Playing } else { Status::Watching };

        if header.ack != last_ack
            && let Some(round_trip) = self.input.acknowledge(&self.schema, now, &header)
        {
            self.stats.lead = Time::from_ms(header.ack.lead_ms.into());
            self.stats.round_trip = Time((self.stats.round_trip.0 * 3 + round_trip.0) / 4);
        }
        self.input.prune(&self.schema, &header);
        if let Some(seat) = seat {
            let corrected =
                self.prediction.replay(&mut self.world, (&snapshot, seat), &self.input, guess);
            self.stats.corrections += u64::from(corrected);
        }
        self.scene.receive(&self.schema, now, snapshot);
        Ok(())
    }

    fn advance_input(&mut self, now: Time) {
        if self.status == Status::Playing {
            self.input.advance(&self.schema, now, &self.baseline.header);
        }
    }

    /// Sets the controls from `now` on: one value for each column of the schema's input. A `press`
    /// fires once each time that it goes from zero to anything else.
    pub fn set_input(&mut self, now: Time, values: &[f64]) {
        self.advance_input(now);
        if !self.input.is_hidden() {
            self.input.controls.set(&self.schema.input, values);
        }
    }

    /// Tells the replica that its player cannot see the game, or can again.
    pub fn set_hidden(&mut self, now: Time, hidden: bool) {
        self.advance_input(now);
        if self.status == Status::Playing {
            self.input.set_hidden(&self.schema, now, hidden, &self.baseline.header);
        }
    }

    /// Sends a command, and returns the ticket that its reply will carry. `None` if the arguments
    /// are longer than [`wire::MAX_COMMAND`], or the replica is not playing.
    pub fn command(&mut self, command: u16, args: &Rows) -> Option<u32> {
        let (ticket, mut message) = (self.last_ticket + 1, Vec::new());
        ClientMessage::encode_command(&self.schema, (ticket, command), args, &mut message);
        if message.len() > wire::MAX_COMMAND || self.status != Status::Playing {
            return None;
        }
        self.last_ticket = ticket;
        self.outbox.push_back((message, true));
        Some(ticket)
    }

    /// Gives up the seat at once. Close the connection after sending what is left.
    pub fn leave(&mut self) {
        if !matches!(self.status, Status::Closed(_)) {
            // No more replies will come to make room for commands that are held back.
            self.outbox.truncate(wire::MAX_OPEN_COMMANDS - self.open_commands);
            let mut message = Vec::new();
            ClientMessage::encode_leave(&mut message);
            self.outbox.push_back((message, false));
            self.status = Status::Closed(None);
        }
    }

    /// Moves the clocks on to `now`, and tells `view` what to draw.
    pub fn update(&mut self, now: Time, view: &mut impl View) {
        self.updated_at = now;
        self.advance_input(now);
        if self.status == Status::Playing {
            self.prediction.draw(
                &mut self.world,
                now,
                (&self.input, self.baseline.header.placement),
                view,
            );
        }
        self.scene.draw(&self.schema, now, self.seat(), view);
        let behind = (f64::from(self.baseline.header.tick.0) - self.scene.position).max(0.0);
        self.stats.delay = Time((behind * 1e6 / f64::from(self.schema.tick_rate)) as i64);
    }

    /// When [`Replica::update`] is next needed by a caller that does not draw every frame, besides
    /// after each message.
    pub fn next_update_at(&self) -> Time {
        let input = self.input.next_due(&self.schema).filter(|_| self.status == Status::Playing);
        let due = input.into_iter().chain(self.scene.next_due()).min();
        due.unwrap_or(self.updated_at + Time::SECOND).max(self.updated_at + Time::from_ms(1))
    }

    /// Appends one message to send, if there is one.
    pub fn poll_transmit(&mut self, out: &mut Vec<u8>) -> bool {
        let has_room = self.open_commands < wire::MAX_OPEN_COMMANDS;
        if let Some((message, is_command)) =
            self.outbox.pop_front_if(|(_, is_command)| has_room || !*is_command)
        {
            self.open_commands += usize::from(is_command);
            out.extend(message);
            return true;
        }
        let entries = self.input.take_unsent();
        let Some(welcome) = self.welcome.as_ref().filter(|_| self.status == Status::Playing) else {
            return false;
        };
        if !entries.is_empty() {
            InputFrame::encode(&self.schema.input, welcome.epoch, &entries, out);
            self.stats.entries_sent += entries.len() as u64;
        }
        !entries.is_empty()
    }
}
