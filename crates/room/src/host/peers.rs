//! Connections: letting them in, hearing them and letting them go.

use tickroom_engine::{Record, Rows, Seat, Tick, Verdict};

use super::seats::{Occupant, Presence};
use super::timeline::Timeline;
use super::{Host, HostEvent, PlayerId};
use crate::wire::{self, ClientMessage, InputFrame, Welcome};
use crate::{Refusal, Time, relay};

/// After a reconnect a client sends its open commands again, so a seat may briefly have two lots.
pub(crate) const MOST_OPEN: usize = 2 * wire::MAX_OPEN_COMMANDS;

/// One connection. A host never gives out the same id twice.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct PeerId(pub(crate) u64);

#[derive(Clone, Debug)]
pub struct Joiner {
    pub player: PlayerId,
    pub name: String,
    pub watch: bool,
    /// As in the hello.
    pub options: Vec<u8>,
    /// As in the hello: the session that a reconnecting client had.
    pub resume: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Peer {
    /// `None` for a watcher.
    pub seat: Option<Seat>,
    player: PlayerId,
    /// How many replies it has asked for again, and the tick that they go with.
    repeats: (usize, Tick),
}

/// Someone whom the host has let in. Give it to the gate that is to serve them.
#[derive(Debug)]
pub struct Admission {
    pub peer: PeerId,
    pub(crate) welcome: Welcome,
    pub(crate) next_tick_at: Time,
}

impl Admission {
    pub fn watches(&self) -> bool {
        self.welcome.seat.is_none()
    }
}

impl Host {
    /// Lets someone in. A player who already holds a seat here gets it back, and any connection
    /// that had it is told `replaced`.
    pub fn handle_join(&mut self, now: Time, joiner: Joiner) -> Result<Admission, Refusal> {
        if let Some(refusal) = &self.failure {
            return Err(refusal.clone());
        }
        let (id, was_paused) = (PeerId(self.last_peer.0 + 1), self.is_paused());
        let player = joiner.player;
        let (seat, resumed) =
            if joiner.watch { None } else { Some(self.seat(id, joiner)?) }.unzip();
        self.peers.insert(id, Peer { seat, player, repeats: (0, Tick(0)) });
        self.hub.iter_mut().for_each(|hub| hub.admit(id, seat, resumed == Some(true)));
        self.last_peer = id;
        self.wake(now, was_paused);
        let welcome = Welcome {
            room: self.room.clone(),
            epoch: self.epoch,
            seat,
            session: seat.map_or(0, |seat| self.seats.occupant(seat).session),
            resumed: resumed.unwrap_or(false),
            next_tick: self.next_tick(),
            next_tick_in: Time(0),
        };
        Ok(Admission { peer: id, welcome, next_tick_at: self.time_of(self.next_tick()) })
    }

    /// The seat that a player has, or would get.
    pub(crate) fn seat_for(&self, player: PlayerId) -> Option<Seat> {
        self.seats.of(player).or_else(|| self.seats.vacancy(&self.simulation, player))
    }

    /// Keeps seats for the players of a roster that is newer than the save.
    pub(crate) fn reserve(&mut self, roster: &[(Seat, PlayerId)]) {
        let is_new = |(_, player): &&(_, PlayerId)| self.seats.of(*player).is_none();
        self.seats.reserved = roster.iter().filter(is_new).copied().collect();
    }

    /// Returns the seat, and whether the joiner's session goes on.
    fn seat(&mut self, peer: PeerId, joiner: Joiner) -> Result<(Seat, bool), Refusal> {
        let options = wire::read_options(&self.schema, &joiner.options)?;
        let (next, presence) = (self.next_tick(), Presence::Connected(peer));
        let Some(seat) = self.seats.of(joiner.player) else {
            if !wire::is_player_name(&joiner.name) {
                return Err(Refusal::BadName);
            }
            let seat =
                self.seats.vacancy(&self.simulation, joiner.player).ok_or(Refusal::RoomFull)?;
            self.unseat_agent(seat);
            self.seats.take(
                seat,
                Occupant::new(joiner.player, presence, Timeline::new(&self.schema, next)),
            );
            self.simulation.queue(Record::Join { seat, name: joiner.name, options });
            self.start_session(seat, None);
            return Ok((seat, false));
        };
        match joiner.resume.map(|session| session.cmp(&self.seats.occupant(seat).session)) {
            // Another page has had the seat since this one lost its connection.
            Some(std::cmp::Ordering::Less) => return Err(Refusal::Replaced),
            Some(std::cmp::Ordering::Equal) => {}
            // A later session than the seat's began after the save that this room came back from.
            _ => self.start_session(seat, joiner.resume),
        }
        let occupant = self.seats.occupant(seat);
        occupant.timeline.reconnect(&self.schema, next, joiner.resume.is_some());
        match std::mem::replace(&mut occupant.presence, presence) {
            Presence::Connected(old) => self.close(old, Some(Refusal::Replaced)),
            _ => self.simulation.queue(Record::Away { seat, away: false }),
        }
        Ok((seat, joiner.resume.is_some()))
    }

    /// A session is later than the seat's last, so that the page that had it cannot come back.
    fn start_session(&mut self, seat: Seat, known: Option<u32>) {
        self.last_session = self.last_session.saturating_add(1);
        let occupant = self.seats.occupant(seat);
        let fresh = self.last_session.max(occupant.session.saturating_add(1));
        occupant.start_session(known.unwrap_or(fresh));
    }

    /// The connection is gone. Its seat is held for the time that the game declares.
    pub fn handle_disconnect(&mut self, peer: PeerId) {
        self.release(peer, Presence::HeldUntil(self.end_of_hold()));
    }

    pub(super) fn end_of_hold(&self) -> Tick {
        self.next_tick().after(self.schema.ticks(f64::from(self.schema.survival.hold_ms) / 1000.0))
    }

    /// Takes a player's seat away, as when they have sat down in another room.
    pub fn evict(&mut self, now: Time, player: PlayerId, refusal: Refusal) {
        let (Some(seat), was_paused) = (self.seats.of(player), self.is_paused()) else { return };
        if let Presence::Connected(peer) =
            std::mem::replace(&mut self.seats.occupant(seat).presence, Presence::Leaving)
        {
            self.close(peer, Some(refusal));
        }
        self.wake(now, was_paused);
    }

    /// Closes each connection on which a player only watches.
    pub fn turn_away_watcher(&mut self, player: PlayerId, refusal: &Refusal) {
        let theirs = self.peers.iter().filter(|(_, it)| it.player == player && it.seat.is_none());
        for peer in Vec::from_iter(theirs.map(|(peer, _)| *peer)) {
            self.close(peer, Some(refusal.clone()));
        }
    }

    fn release(&mut self, peer: PeerId, presence: Presence) {
        if let Some(seat) = self.forget(peer).and_then(|peer| peer.seat) {
            self.seats.occupant(seat).presence = presence;
            self.simulation.queue(Record::Away { seat, away: true });
        }
    }

    fn forget(&mut self, peer: PeerId) -> Option<Peer> {
        self.hub.iter_mut().for_each(|hub| hub.dismiss(peer));
        self.follows.remove(&peer);
        self.peers.remove(&peer)
    }

    pub(super) fn close(&mut self, peer: PeerId, refusal: Option<Refusal>) {
        self.forget(peer);
        self.events.push_back(HostEvent::Closed { peer, refusal });
    }

    /// `arrived` is when the message reached this machine, which may be before it was read.
    pub fn handle_message(&mut self, arrived: Time, peer: PeerId, bytes: &[u8]) {
        let Some(seat) = self.peers.get(&peer).map(|peer| peer.seat) else { return };
        let handled = match (&mut self.hub, seat) {
            (Some(hub), Some(seat)) if relay::is_frame(bytes) => {
                hub.handle_frame(seat, bytes).map_err(Refusal::from)
            }
            _ => self.take_message(arrived, (peer, seat), bytes),
        };
        if let Err(refusal) = handled {
            self.handle_disconnect(peer);
            self.close(peer, Some(refusal));
        }
    }

    fn take_message(
        &mut self,
        arrived: Time,
        (peer, seat): (PeerId, Option<Seat>),
        bytes: &[u8],
    ) -> Result<(), Refusal> {
        match (ClientMessage::decode(&self.schema, bytes)?, seat) {
            (ClientMessage::Input(frame), Some(seat)) => self.take_input(arrived, seat, frame),
            (ClientMessage::Command { ticket, command, args }, Some(seat)) => {
                self.take_command((peer, seat), ticket, command, args)
            }
            (ClientMessage::Leave, _) => {
                self.release(peer, Presence::Leaving);
                self.close(peer, None);
                Ok(())
            }
            (ClientMessage::Follow(seat), None) => {
                self.follows.insert(peer, seat);
                Ok(())
            }
            (_, None) | (ClientMessage::Follow(_), _) => Err(Refusal::BadMessage),
        }
    }

    fn take_input(
        &mut self,
        arrived: Time,
        seat: Seat,
        mut frame: InputFrame,
    ) -> Result<(), Refusal> {
        let next = self.next_tick();
        let rewinds = self.schema.rewind.most > 0 && frame.epoch == self.epoch;
        if let Some(sent_at) =
            frame.seen.filter(|seen| rewinds && *seen < next).map(|seen| self.time_of(seen))
        {
            self.seats.occupant(seat).round_trip.sample(arrived, arrived - sent_at);
        }
        while frame.epoch == self.epoch && frame.read(&self.schema.input, &mut self.entry)? {
            let lead = self.time_of(self.entry.tick) - arrived;
            let timeline = &mut self.seats.occupant(seat).timeline;
            self.late_inputs +=
                u64::from(timeline.ack.tick < self.entry.tick && self.entry.tick < next);
            if timeline.accept(&self.schema, &self.entry, lead, next).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn take_command(
        &mut self,
        (peer, seat): (PeerId, Seat),
        ticket: u32,
        command: u16,
        args: Rows,
    ) -> Result<(), Refusal> {
        let (next, occupant) = (self.next_tick(), self.seats.occupant(seat));
        let repeats = &mut self.peers.get_mut(&peer).expect("the sender is connected").repeats;
        if repeats.1 != next {
            *repeats = (0, next);
        }
        if repeats.0 >= MOST_OPEN || occupant.waiting_commands >= MOST_OPEN {
            return Err(Refusal::TooManyCommands);
        }
        if ticket <= occupant.last_ticket {
            // It has run, or is waiting to. Only its reply was lost.
            if let Some((_, verdict)) = occupant.answered.iter().find(|(of, _)| *of == ticket) {
                self.replies.push((peer, ticket, verdict.clone()));
                repeats.0 += 1;
            }
            return Ok(());
        }
        occupant.last_ticket = ticket;
        let screened = match self.schema.is_chat(command) {
            true => self.take_chat(seat, &args),
            false => Ok(Some(args)),
        };
        let occupant = self.seats.occupant(seat);
        let Ok(Some(args)) = screened else {
            let verdict =
                screened.map_or_else(|why| Verdict::Refused(why.into()), |_| Verdict::Done);
            occupant.answer(occupant.full_ticket(ticket), &verdict);
            self.replies.push((peer, ticket, verdict));
            // It waits for the next tick as a repeat does, and so shares their limit.
            self.peers.get_mut(&peer).into_iter().for_each(|peer| peer.repeats.0 += 1);
            return Ok(());
        };
        occupant.waiting_commands += 1;
        self.simulation.queue(Record::Command {
            seat,
            ticket: occupant.full_ticket(ticket),
            command,
            args,
        });
        Ok(())
    }
}
