//! One simulated player: a client, a real socket, hands on the controls, and a stopwatch.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tickroom_engine::Schema;
use tickroom_room::wire::{ClientMessage, Entry, Header, Welcome};
use tickroom_room::{Refusal, Replica, Status, Time, relay};
use tickroom_server::{clock, printable};

use super::client::Client;
use super::failure::{Failure, describe};
use super::hands::Hands;
use super::line::Line;
use super::poser::Poser;
use super::stamps;
use super::stopwatch::Stopwatch;
use super::tally::Tally;

const READ_BUFFER_BYTES: usize = 64 * 1024;

/// What all the players share, so that it stays in cache.
pub struct Commons {
    pub schema: Arc<Schema>,
    pub tally: Tally,
    /// How often the server has sent each code.
    pub refusals: BTreeMap<String, u64>,
    /// The time between a player's regular turns.
    pub turn_gap: Time,
    buffer: Box<[u8]>,
    headers: Vec<Header>,
    message: Vec<u8>,
}

impl Commons {
    pub fn new(schema: Arc<Schema>) -> Commons {
        Commons {
            tally: Tally::default(),
            refusals: BTreeMap::new(),
            turn_gap: Time::of_ticks(1, schema.tick_rate).min(stamps::MAX_READ_GAP),
            buffer: vec![0; READ_BUFFER_BYTES].into(),
            headers: Vec::new(),
            message: Vec::new(),
            schema,
        }
    }
}

pub struct Player {
    /// The room of its last welcome.
    pub room: Option<String>,
    pub stopwatch: Stopwatch,
    /// When the agenda next wakes this player.
    pub wake_at: Option<Time>,
    client: Box<dyn Client>,
    /// In a relay game it shares the client's socket.
    poser: Option<Poser>,
    hands: Hands,
    link: Link,
    header: Header,
    turn_at: Time,
    second_look: Option<Time>,
    lost_at: Option<Time>,
    failure: Option<Failure>,
}

enum Link {
    Open(Line),
    Dialling,
    Down,
}

impl Player {
    /// It waits for a socket, from [`Player::handle_answer`].
    pub fn new(
        client: Box<dyn Client>,
        poser: Option<Poser>,
        hands: Hands,
        first_turn_at: Time,
        tick_rate: u32,
    ) -> Player {
        Player {
            room: None,
            stopwatch: Stopwatch::new(tick_rate),
            wake_at: None,
            client,
            poser,
            hands,
            link: Link::Dialling,
            header: Header::default(),
            turn_at: first_turn_at,
            second_look: None,
            lost_at: None,
            failure: None,
        }
    }

    pub fn is_seated(&self) -> bool {
        matches!(self.client.status(), Status::Playing)
    }

    pub fn has_left(&self) -> bool {
        matches!(self.client.status(), Status::Closed(None)) && !matches!(self.link, Link::Open(_))
    }

    pub fn replica(&self) -> Option<&Replica> {
        self.client.replica()
    }

    pub fn poser(&self) -> Option<&Poser> {
        self.poser.as_ref()
    }

    /// Whether it knows the state of its room.
    pub fn decodes(&self) -> bool {
        self.poser().map_or(self.replica().is_some(), Poser::decodes)
    }

    pub fn due_at(&self) -> Time {
        let update_at = self.replica().map(Replica::next_update_at);
        let frame_at = self.poser().filter(|_| self.is_seated()).and_then(Poser::next_transmit_at);
        [update_at, frame_at, self.second_look].into_iter().flatten().fold(self.turn_at, Time::min)
    }

    /// Does whatever is due. A light client acts only in its regular turns.
    pub fn wake(&mut self, now: Time, commons: &mut Commons) {
        let is_turn = now >= self.turn_at;
        if is_turn {
            let missed = (now - self.turn_at).0 / commons.turn_gap.0;
            self.turn_at.0 += (missed + 1) * commons.turn_gap.0;
            commons.tally.turns += missed as u64 + 1;
            commons.tally.turns_missed += missed as u64;
        }
        if is_turn || self.second_look.is_some_and(|at| at <= now) {
            self.receive(now, commons);
            self.second_look = self.stopwatch.second_look(now);
        }
        if is_turn || self.replica().is_some() {
            self.hands.advance(now);
            self.poser.iter_mut().for_each(|poser| poser.advance(now, self.hands.heading()));
            self.client.update(now);
            self.transmit(now, commons);
            self.client.set_input(now, self.hands.values());
        }
    }

    /// Gives up the seat, so that the next run does not find it held.
    pub fn leave(&mut self, now: Time, commons: &mut Commons) {
        self.client.leave();
        self.transmit(now, commons);
    }

    /// True when the player is to be given a new socket.
    pub fn poll_dial(&mut self, now: Time) -> bool {
        let dials = self.client.poll_reconnect(now) && !matches!(self.link, Link::Dialling);
        if dials {
            self.link = Link::Dialling;
        }
        dials
    }

    pub fn handle_answer(&mut self, now: Time, answer: io::Result<Line>, commons: &mut Commons) {
        match answer {
            Ok(line) => {
                self.link = Link::Open(line);
                self.poser.iter_mut().for_each(Poser::handle_disconnect);
                self.client.handle_connect(now);
                self.transmit(now, commons);
            }
            Err(error) if self.room.is_none() => self.failure = Some(Failure::of_dial(&error)),
            Err(_) => self.hang_up(now),
        }
    }

    /// Follows the client's status. A browser would try for ever; this gives up after `patience`.
    pub fn check(
        &mut self,
        now: Time,
        patience: Duration,
        tally: &mut Tally,
    ) -> Result<(), Failure> {
        self.failure.take().map_or(Ok(()), Err)?;
        match self.client.status() {
            Status::Closed(Some(Refusal::BadMessage)) => Err(Failure::Undecodable),
            Status::Closed(Some(refusal)) => Err(Failure::Other(describe(refusal))),
            Status::Closed(None) => Ok(()),
            Status::Reconnecting(reason) => {
                if clock::between(*self.lost_at.get_or_insert(now), now) < patience {
                    return Ok(());
                }
                Err(Failure::Other(format!("gave up reconnecting after {}", describe(reason))))
            }
            Status::Connecting | Status::Playing | Status::Watching => {
                tally.reconnects += u64::from(self.lost_at.take().is_some());
                Ok(())
            }
        }
    }

    fn receive(&mut self, now: Time, commons: &mut Commons) {
        let Link::Open(line) = &mut self.link else { return };
        let Commons { schema, tally, refusals, buffer, headers, .. } = commons;
        headers.clear();
        let (mut frames, mut frames_since_header) = (0, 0_i64);
        let arrival = line.receive(buffer, |message| {
            tally.bytes_in += message.len() as u64;
            if let Some(poser) = self.poser.as_mut().filter(|_| relay::is_frame(message)) {
                (frames, frames_since_header) = (frames + 1, frames_since_header + 1);
                if poser.handle_frame(message).is_err() {
                    self.failure = Some(Failure::Undecodable);
                }
                return;
            }
            self.client.handle_message(now, message);
            if let Some(header) = Header::peek(message, &self.header) {
                let Ok(header) = header else {
                    return self.failure = Some(Failure::Undecodable);
                };
                (self.header, frames_since_header) = (header, 0);
                headers.push(header);
            } else if let Some(refusal) = Refusal::decode(message) {
                *refusals.entry(printable(refusal.code())).or_default() += 1;
                // A browser would try again, which would only hide that the player did not fit.
                if self.room.is_none() {
                    self.failure = Some(Failure::Other(describe(&refusal)));
                }
            } else if let Ok(welcome) = Welcome::decode(schema, message) {
                (self.room, self.header) = (Some(welcome.room), Header::default());
                self.stopwatch = Stopwatch::new(schema.tick_rate);
            }
        });
        tally.snapshots += if schema.relay { frames } else { headers.len() as u64 };
        match arrival {
            Ok(mut arrival) => {
                // One relay frame comes with its tick's snapshot, and any more are of later ticks.
                let later = Time::of_ticks((frames_since_header - 1).max(0), schema.tick_rate);
                arrival.last = (arrival.last - later).max(arrival.after);
                self.stopwatch.note_snapshots(headers, arrival, tally);
            }
            Err(_) => self.hang_up(now),
        }
    }

    fn transmit(&mut self, now: Time, commons: &mut Commons) {
        let is_seated = self.is_seated();
        let Link::Open(line) = &mut self.link else { return };
        let Commons { schema, tally, message, .. } = commons;
        let inputs_before = tally.inputs;
        message.clear();
        while self.client.poll_transmit(message) {
            line.queue(message);
            tally.bytes_out += message.len() as u64;
            tally.inputs += u64::from(is_seated && !schema.relay);
            // Only a replica sends at the moment that a browser would, so only its waits are timed.
            if self.client.replica().is_some()
                && let Ok(ClientMessage::Input(mut frame)) = ClientMessage::decode(schema, message)
            {
                let mut entry = Entry::default();
                while frame.read(&schema.input, &mut entry) == Ok(true) {
                    self.stopwatch.note_entry(entry.tick, now);
                }
            }
            message.clear();
        }
        if tally.inputs > inputs_before {
            self.hands.frame_sent();
        }
        if is_seated && self.poser.as_mut().is_some_and(|poser| poser.poll_transmit(now, message)) {
            line.queue(message);
            tally.bytes_out += message.len() as u64;
            tally.inputs += 1;
        }
        if line.flush().is_err() {
            // A refusal may be waiting, and it says more than a failed write.
            self.receive(now, commons);
            self.hang_up(now);
        }
    }

    fn hang_up(&mut self, now: Time) {
        self.link = Link::Down;
        self.client.handle_disconnect(now);
    }
}
