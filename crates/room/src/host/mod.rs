//! The authoritative end of a room: it turns messages into records, runs the ticks, and cuts a
//! snapshot for each peer.

mod frame;
mod seats;
mod timeline;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use frame::Frame;
use seats::{Command, Presence, Seats};
use tickroom_engine::{Fault, Record, Runner, Schema, Seat, Simulation, Tick, Verdict, World};
use timeline::Timeline;

use crate::wire::{self, ClientMessage, Entry, Header, InputFrame, Welcome, Writer};
use crate::{Epoch, Refusal, Time};

/// After a stall a room runs at most this much of the time that it missed.
const CATCH_UP: Time = Time::SECOND;

/// One connection. A host never gives out the same id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(u64);

/// Who someone is, as the caller has established it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub [u8; 16]);

#[derive(Clone, Debug)]
pub struct HostConfig {
    pub room: String,
    /// A secret: it decides every random number of the rules.
    pub seed: [u8; 32],
    pub epoch: Epoch,
    pub first_tick_at: Time,
}

#[derive(Clone, Debug)]
pub struct Joiner {
    pub player: PlayerId,
    pub name: String,
    pub watch: bool,
    /// As in the hello.
    pub options: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HostEvent {
    /// The host has forgotten this peer. Send it the refusal, if any, and close its connection.
    Closed {
        peer: PeerId,
        refusal: Option<Refusal>,
    },
    SeatFreed {
        player: PlayerId,
    },
    Fault(Fault),
    /// A line that a handler printed.
    Log(String),
}

#[derive(Debug)]
struct Peer {
    /// `None` for a watcher.
    seat: Option<Seat>,
    welcomed: bool,
    /// The first tick whose state has this peer's join in it.
    first_tick: Tick,
    /// The header of the last snapshot that it was sent, and so its baseline.
    sent: Header,
    last_ticket: u32,
    open_commands: usize,
    /// Kept until a snapshot goes out, however many are skipped.
    replies: Vec<(u32, Verdict)>,
}

pub struct Host {
    schema: Arc<Schema>,
    room: String,
    epoch: Epoch,
    simulation: Simulation,
    frame: Frame,
    seats: Seats,
    peers: BTreeMap<PeerId, Peer>,
    last_peer: PeerId,
    /// When tick 1 was due, moved on by any time that the room did not catch up.
    origin: Time,
    events: VecDeque<HostEvent>,
    /// Reused for each snapshot and each entry.
    writer: Writer,
    entry: Entry,
}

impl Host {
    pub fn new(schema: Arc<Schema>, runner: Box<dyn Runner>, config: HostConfig) -> Host {
        Host {
            simulation: Simulation::new(schema.clone(), runner, config.seed),
            seats: Seats::new(&schema),
            schema,
            room: config.room,
            epoch: config.epoch,
            frame: Frame::default(),
            peers: BTreeMap::new(),
            last_peer: PeerId(0),
            origin: config.first_tick_at,
            events: VecDeque::new(),
            writer: Writer::default(),
            entry: Entry::default(),
        }
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    /// Whether nobody holds a seat and nobody watches.
    pub fn is_empty(&self) -> bool {
        self.seats.people() == 0 && self.peers.is_empty()
    }

    pub fn next_tick_at(&self) -> Time {
        self.time_of(self.next_tick())
    }

    fn next_tick(&self) -> Tick {
        self.world().tick().next()
    }

    fn time_of(&self, tick: Tick) -> Time {
        self.origin + Time::of_ticks(i64::from(tick.0) - 1, self.schema.tick_rate)
    }

    /// Lets someone in. A player who already holds a seat here gets it back, and any connection
    /// that had it is told `replaced`.
    pub fn handle_join(&mut self, _now: Time, joiner: Joiner) -> Result<PeerId, Refusal> {
        let id = PeerId(self.last_peer.0 + 1);
        let seat = if joiner.watch { None } else { Some(self.seat(id, joiner)?) };
        let peer = Peer {
            seat,
            welcomed: false,
            first_tick: self.next_tick(),
            sent: Header::default(),
            last_ticket: 0,
            open_commands: 0,
            replies: Vec::new(),
        };
        self.peers.insert(id, peer);
        self.last_peer = id;
        Ok(id)
    }

    fn seat(&mut self, peer: PeerId, joiner: Joiner) -> Result<Seat, Refusal> {
        let options = wire::read_options(&self.schema, &joiner.options)?;
        let timeline = Timeline::new(&self.schema, self.next_tick());
        let Some(seat) = self.seats.of(joiner.player) else {
            if !wire::is_player_name(&joiner.name) {
                return Err(Refusal::BadName);
            }
            let seat = self.seats.vacancy(self.simulation.world()).ok_or(Refusal::RoomFull)?;
            self.seats.take(seat, joiner.player, peer, timeline);
            self.seats.records.push(Record::Join { seat, name: joiner.name, options });
            return Ok(seat);
        };
        let occupant = self.seats.occupant(seat);
        occupant.timeline = timeline;
        match std::mem::replace(&mut occupant.presence, Presence::Connected(peer)) {
            Presence::HeldUntil(_) => self.seats.records.push(Record::Away { seat, away: false }),
            Presence::Connected(old) => {
                self.peers.remove(&old);
                self.events
                    .push_back(HostEvent::Closed { peer: old, refusal: Some(Refusal::Replaced) });
            }
        }
        Ok(seat)
    }

    /// The connection is gone. Its seat is held for the time that the game declares.
    pub fn handle_disconnect(&mut self, now: Time, peer: PeerId) {
        self.release(peer, now + Time::from_ms(self.schema.hold_ms.into()));
    }

    fn release(&mut self, peer: PeerId, held_until: Time) {
        if let Some(seat) = self.peers.remove(&peer).and_then(|peer| peer.seat) {
            self.seats.occupant(seat).presence = Presence::HeldUntil(held_until);
            self.seats.records.push(Record::Away { seat, away: true });
        }
    }

    /// `arrived` is when the message reached this machine, which may be before it was read.
    pub fn handle_message(&mut self, arrived: Time, peer: PeerId, bytes: &[u8]) {
        let Some(seat) = self.peers.get(&peer).map(|peer| peer.seat) else { return };
        let handled =
            ClientMessage::decode(&self.schema, bytes).and_then(|message| match (message, seat) {
                (ClientMessage::Input(frame), Some(seat)) => self.take_input(arrived, seat, frame),
                (ClientMessage::Command { ticket, command, args }, Some(seat)) => {
                    self.take_command(seat, Command { sender: peer, ticket, command, args })
                }
                (ClientMessage::Leave, _) => {
                    self.release(peer, Time(i64::MIN));
                    self.events.push_back(HostEvent::Closed { peer, refusal: None });
                    Ok(())
                }
                (_, None) => Err(Refusal::BadMessage),
            });
        if let Err(refusal) = handled {
            self.handle_disconnect(arrived, peer);
            self.events.push_back(HostEvent::Closed { peer, refusal: Some(refusal) });
        }
    }

    fn take_input(
        &mut self,
        arrived: Time,
        seat: Seat,
        mut frame: InputFrame,
    ) -> Result<(), Refusal> {
        let next = self.next_tick();
        while frame.epoch == self.epoch && frame.read(&self.schema.input, &mut self.entry)? {
            let lead = self.time_of(self.entry.tick) - arrived;
            let timeline = &mut self.seats.occupant(seat).timeline;
            if timeline.accept(&self.schema, &self.entry, lead, next).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn take_command(&mut self, seat: Seat, command: Command) -> Result<(), Refusal> {
        let peer = self.peers.get_mut(&command.sender).expect("the sender is connected");
        let waiting = &mut self.seats.occupant(seat).commands;
        if command.ticket <= peer.last_ticket {
            return Ok(());
        }
        // The seat's queue may also hold commands from the connections before this one.
        if peer.open_commands >= wire::MAX_OPEN_COMMANDS
            || waiting.len() >= 2 * wire::MAX_OPEN_COMMANDS
        {
            return Err(Refusal::TooManyCommands);
        }
        peer.last_ticket = command.ticket;
        peer.open_commands += 1;
        waiting.push_back(command);
        Ok(())
    }

    /// Runs the next tick. Call it when [`Host::next_tick_at`] has come.
    pub fn handle_tick(&mut self, now: Time) {
        let behind = now - self.next_tick_at();
        if behind > CATCH_UP {
            // Whole ticks are skipped, so the room keeps its place within the period.
            let skipped = (behind - CATCH_UP).as_ticks(self.schema.tick_rate).ceil();
            self.origin = self.origin + Time::of_ticks(skipped as i64, self.schema.tick_rate);
        }
        let (tick, events) = (self.next_tick(), &mut self.events);
        self.seats.gather(&self.schema, now, tick, |player| {
            events.push_back(HostEvent::SeatFreed { player })
        });
        self.simulation.tick(&self.seats.records);

        let output = self.simulation.output();
        self.frame.publish(self.simulation.world(), output);
        for (sender, reply) in self.seats.senders.iter().zip(&output.replies) {
            if let Some(peer) = self.peers.get_mut(sender) {
                peer.replies.push((reply.ticket, reply.verdict.clone()));
            }
        }
        self.events.extend(output.logs.iter().cloned().map(HostEvent::Log));
        self.events.extend(output.faults.iter().cloned().map(HostEvent::Fault));
        self.seats.recycle();
    }

    /// Appends the peer's next message, if it has one: its welcome, or the latest snapshot.
    ///
    /// Nothing queues up. A peer that is not asked for a while is brought up to date in one
    /// snapshot, so ask only when its connection has nothing unsent.
    pub fn poll_transmit(&mut self, now: Time, peer: PeerId, out: &mut Vec<u8>) -> bool {
        let (next_tick, next_tick_in) = (self.next_tick(), self.next_tick_at() - now);
        let Some(peer) = self.peers.get_mut(&peer) else { return false };
        if !std::mem::replace(&mut peer.welcomed, true) {
            let (room, epoch, seat) = (self.room.clone(), self.epoch, peer.seat);
            Welcome { room, epoch, seat, next_tick, next_tick_in }.encode(out);
            return true;
        }
        if self.frame.tick < peer.first_tick || self.frame.tick == peer.sent.tick {
            return false;
        }
        let mut header = Header { tick: self.frame.tick, ..Header::default() };
        if let Some(seat) = peer.seat {
            header.ack = self.seats.occupant(seat).timeline.ack;
            header.placement = self.frame.placement(seat);
        }
        self.writer.clear();
        header.write(&mut self.writer, &peer.sent);
        self.frame.write(&mut self.writer, &self.schema, peer.seat, peer.sent.tick);
        wire::write_replies(&mut self.writer, &peer.replies);
        self.writer.finish(out);
        peer.sent = header;
        peer.open_commands -= peer.replies.len();
        peer.replies.clear();
        true
    }

    pub fn poll_event(&mut self) -> Option<HostEvent> {
        self.events.pop_front()
    }
}
