//! A client that says all that a replica says, and reads only the header of each snapshot.
//!
//! A replica picks the moment to send each entry, and those of one room all pick the same. One
//! thread cannot serve thousands at an instant, so this client takes the moment as it is given, and
//! picks the tick that an entry sent then is in time for.

use std::collections::VecDeque;
use std::sync::Arc;

use tickroom_engine::{REWIND_STEPS, Schema, Tick};
use tickroom_room::wire::{self, ClientMessage, Entry, Header, Hello, InputFrame, Welcome};
use tickroom_room::{Epoch, Refusal, Replica, Status, Time};

use super::client::Client;

/// The least time by which an entry aims to be early.
const LEAD: Time = Time::from_ms(20);
/// These two are a replica's, as `docs/wire.md` gives them.
const HEARTBEAT: Time = Time::from_ms(250);
const SILENCE: Time = Time::from_ms(6000);

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    SendHello,
    AwaitWelcome,
    InRoom(Epoch),
    SendLeave,
    RetryAt(Time),
    Closed,
}

pub struct Light {
    schema: Arc<Schema>,
    hello: Hello,
    hello_at: Time,
    heard_at: Time,
    status: Status,
    stage: Stage,
    header: Header,
    /// When an entry for tick 0 would have had to leave, to arrive just as that tick ran.
    origin: Time,
    /// The newest tick whose input is final.
    closed: Tick,
    /// The controls as they are now.
    words: Vec<u32>,
    newest: Entry,
    newest_is_unsent: bool,
    sent_at: Time,
    unacknowledged: VecDeque<(Tick, Time)>,
}

impl Light {
    pub fn new(schema: Arc<Schema>, hello: Hello, now: Time) -> Light {
        Light {
            hello,
            hello_at: now,
            heard_at: now,
            status: Status::Connecting,
            stage: Stage::Closed,
            header: Header::default(),
            origin: now,
            closed: Tick(0),
            words: schema.input.init().words,
            newest: Entry::default(),
            newest_is_unsent: false,
            sent_at: now,
            unacknowledged: VecDeque::new(),
            schema,
        }
    }

    fn span(&self, tick: Tick) -> Time {
        Time::of_ticks(tick.0.into(), self.schema.tick_rate)
    }

    fn read(&mut self, message: &[u8]) -> Result<(), Refusal> {
        if let Some(header) = Header::peek(message, &self.header) {
            self.header = header?;
            self.status = Status::Playing;
            let ack = self.header.ack;
            while let Some((tick, sent_at)) =
                self.unacknowledged.pop_front_if(|(tick, _)| *tick <= ack.tick)
            {
                if tick == ack.tick {
                    self.origin = sent_at + Time::from_ms(ack.lead_ms.into()) - self.span(tick);
                }
            }
        } else if let Some(refusal) = Refusal::decode(message) {
            return Err(refusal);
        } else if message != wire::BEAT && !wire::is_talk(message) {
            let welcome = Welcome::decode(&self.schema, message)?;
            self.stage = Stage::InRoom(welcome.epoch);
            self.origin = self.hello_at + welcome.next_tick_in - self.span(welcome.next_tick);
            (self.hello.room, self.hello.resume) = (Some(welcome.room), Some(welcome.session));
            (self.header, self.newest, self.closed) = Default::default();
            self.unacknowledged.clear();
        }
        Ok(())
    }

    fn is_connected(&self) -> bool {
        matches!(self.stage, Stage::SendHello | Stage::AwaitWelcome | Stage::InRoom(_))
    }

    fn lose_link(&mut self, now: Time, reason: Refusal) {
        (self.stage, self.status) = if reason.is_temporary() && self.status != Status::Connecting {
            let wait = Time::from_ms(fastrand::i64(500..1000));
            (Stage::RetryAt(now + wait), Status::Reconnecting(reason))
        } else {
            (Stage::Closed, Status::Closed(Some(reason)))
        };
    }

    /// Closes the next tick if it is time to, and says whether it was.
    fn close_tick(&mut self, now: Time) -> bool {
        let rate = self.schema.tick_rate;
        let first_in_time = Tick((now + LEAD - self.origin).as_ticks(rate).ceil() as u32);
        // The host drops an entry that is more than a second early.
        let wanted = first_in_time.min(self.header.tick.after(rate.max(2) - 1));
        // Running one tick ahead is allowed, or jitter near a tick's edge would skip and repeat.
        let is_due = self.closed <= wanted;
        if is_due {
            self.closed = wanted.max(self.closed.next());
        }
        is_due
    }
}

impl Client for Light {
    fn status(&self) -> &Status {
        &self.status
    }

    fn handle_connect(&mut self, now: Time) {
        if !matches!(self.status, Status::Closed(_)) {
            (self.stage, self.hello_at, self.heard_at) = (Stage::SendHello, now, now);
        }
    }

    fn handle_message(&mut self, now: Time, message: &[u8]) {
        self.heard_at = now;
        if self.is_connected()
            && let Err(refusal) = self.read(message)
        {
            self.lose_link(now, refusal);
        }
    }

    fn handle_disconnect(&mut self, now: Time) {
        match (&self.status, self.stage) {
            (Status::Closed(_), _) | (_, Stage::RetryAt(_)) => {}
            // A refusal says more than the failures that follow it.
            (Status::Reconnecting(reason), _) => self.lose_link(now, reason.clone()),
            _ => self.lose_link(now, Refusal::ConnectionLost),
        }
    }

    fn poll_reconnect(&mut self, now: Time) -> bool {
        let is_due = matches!(self.stage, Stage::RetryAt(at) if at <= now);
        if is_due {
            self.stage = Stage::Closed;
        }
        is_due
    }

    fn set_input(&mut self, _now: Time, values: &[f64]) {
        self.schema.input.store(0, values, &mut self.words);
    }

    fn update(&mut self, now: Time) {
        if self.is_connected() && now - self.heard_at > SILENCE {
            self.lose_link(now, Refusal::TimedOut);
        }
        if self.status != Status::Playing {
            return;
        }
        let is_new_tick = self.close_tick(now);
        let has_changed = self.newest.placement != self.header.placement
            || !self.schema.input.released(&self.newest.words).eq(self.words.iter().copied());
        let half_tick = Time(self.span(Tick(1)).0 / 2);
        let is_heartbeat = now - self.sent_at + half_tick.min(LEAD) >= HEARTBEAT;
        if is_new_tick && (has_changed || is_heartbeat) {
            // A replica draws the others about a tick behind its newest snapshot.
            let behind = (self.closed.since(self.header.tick) + 1) * u32::from(REWIND_STEPS);
            self.newest.rewind = behind.min(self.schema.rewind.most.into()) as u16;
            (self.newest.tick, self.newest.placement) = (self.closed, self.header.placement);
            self.newest.words.clone_from(&self.words);
            self.unacknowledged.push_back((self.closed, now));
        } else if !is_heartbeat || self.newest.tick == Tick(0) {
            return;
        }
        (self.newest_is_unsent, self.sent_at) = (true, now);
    }

    fn poll_transmit(&mut self, out: &mut Vec<u8>) -> bool {
        match self.stage {
            Stage::SendHello => {
                self.hello.encode(out);
                self.stage = Stage::AwaitWelcome;
            }
            Stage::InRoom(epoch) if self.newest_is_unsent => {
                let seen = (self.schema.rewind.most > 0).then_some(self.header.tick);
                let entries = std::slice::from_ref(&self.newest);
                InputFrame::encode(&self.schema.input, (epoch, seen), entries, out);
                self.newest_is_unsent = false;
            }
            Stage::SendLeave => {
                ClientMessage::encode_leave(out);
                self.stage = Stage::Closed;
            }
            _ => return false,
        }
        true
    }

    fn leave(&mut self) {
        let is_known = matches!(self.stage, Stage::AwaitWelcome | Stage::InRoom(_));
        self.stage = if is_known { Stage::SendLeave } else { Stage::Closed };
        self.status = Status::Closed(None);
    }

    fn replica(&self) -> Option<&Replica> {
        None
    }
}
