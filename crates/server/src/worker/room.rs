//! One room on its worker: a host, and the sockets that feed it and hear from it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tickroom_engine::Fault;
use tickroom_room::{Epoch, Host, HostConfig, HostEvent, Joiner, PeerId, Refusal, Time};

use super::Load;
use super::phases::Phase;
use crate::clock;
use crate::directory::{RoomId, Visitor};
use crate::identity::random_bytes;
use crate::lobby::{Lobby, visitor};
use crate::log::{Level, Log};
use crate::socket::{Buffers, Ended, MAX_READ_GAP, Reading, Socket};

const FAULT_LOG_GAP: Duration = Duration::from_secs(1);

/// What a worker lends to the room whose turn it is.
pub(super) struct Tools {
    pub buffers: Buffers,
    pub log: Log,
}

pub(super) enum Next {
    DueAt(Time),
    /// The room is empty and nobody can reach it any more.
    Delisted,
}

/// Someone whom the host has let in.
#[derive(Clone, Copy)]
pub(super) struct Admission {
    id: PeerId,
    visitor: Visitor,
}

struct Peer {
    admission: Admission,
    socket: Socket,
    _load: Load,
}

pub(super) struct Room {
    pub phase: Phase,
    /// A running mean of the time that a tick takes, with its reads and writes.
    pub tick_cost: Duration,
    id: RoomId,
    name: String,
    lobby: Arc<Lobby>,
    host: Host,
    peers: Vec<Peer>,
    read_at: Time,
    fault_logged_at: HashMap<String, Time>,
    _load: Load,
}

impl Room {
    pub fn new(
        id: RoomId,
        name: &str,
        lobby: Arc<Lobby>,
        phase: Phase,
        first_tick_at: Time,
        load: Load,
    ) -> Room {
        let config = HostConfig {
            room: name.into(),
            seed: random_bytes(),
            epoch: Epoch(1),
            first_tick_at,
            durable: false,
        };
        Room {
            phase,
            tick_cost: Duration::ZERO,
            id,
            name: name.into(),
            host: Host::new(
                Arc::clone(&lobby.release.build.schema),
                lobby.release.runner(),
                config,
            ),
            lobby,
            peers: Vec::new(),
            read_at: clock::now(),
            fault_logged_at: HashMap::new(),
            _load: load,
        }
    }

    pub fn tick_rate(&self) -> u32 {
        self.lobby.tick_rate()
    }

    pub fn due_at(&self) -> Time {
        self.next_tick_at().min(clock::after(self.read_at, MAX_READ_GAP))
    }

    fn next_tick_at(&self) -> Time {
        self.host.next_tick_at().unwrap_or(Time(i64::MAX))
    }

    pub fn admit(&mut self, joiner: Joiner) -> Result<Admission, Refusal> {
        let visitor = visitor(&joiner);
        let answer = self.host.handle_join(clock::now(), joiner);
        self.lobby.directory.lock().arrived(self.id, visitor, answer.is_ok());
        Ok(Admission { id: answer?, visitor })
    }

    pub fn attach(&mut self, admission: Admission, socket: Socket, load: Load, tools: &mut Tools) {
        let mut peer = Peer { admission, socket, _load: load };
        let sent = peer.send(&mut self.host, &mut tools.buffers);
        self.peers.push(peer);
        if let Err(ended) = sent {
            self.disconnect(self.peers.len() - 1, ended);
        }
        self.handle_events(&tools.log);
    }

    /// Reads the sockets and runs the tick that is due, then as many overdue ones as fit in `slice`.
    pub fn take_turn(&mut self, slice: Duration, tools: &mut Tools) -> Next {
        let turn_end = clock::after(clock::now(), slice);
        loop {
            self.read(tools);
            if self.next_tick_at() > self.read_at {
                break;
            }
            self.host.handle_tick(clock::now());
            self.handle_events(&tools.log);
            self.for_each_peer(|peer, host| peer.send(host, &mut tools.buffers));
            self.handle_events(&tools.log);

            let now = clock::now();
            self.tick_cost = (self.tick_cost * 7 + clock::between(self.read_at, now)) / 8;
            if self.next_tick_at() > now || clock::after(now, self.tick_cost) > turn_end {
                break;
            }
        }

        if self.host.is_empty() && self.lobby.directory.lock().delist_unless_awaited(self.id) {
            return Next::Delisted;
        }
        Next::DueAt(self.due_at())
    }

    pub fn end(mut self, refusal: Refusal) {
        self.lobby.directory.lock().delist(self.id);
        for peer in self.peers.drain(..) {
            peer.socket.close(Some(refusal.clone()));
        }
    }

    pub fn log(&self, log: &Log, level: Level, text: &str) {
        log.write(level, &self.lobby.game, &self.name, text);
    }

    fn read(&mut self, tools: &mut Tools) {
        let reading = Reading::since(self.read_at);
        self.read_at = reading.now;
        self.for_each_peer(|peer, host| {
            let id = peer.admission.id;
            let deliver = |arrived, message: &[u8]| host.handle_message(arrived, id, message);
            peer.socket.receive(&reading, &mut tools.buffers, deliver)
        });
        self.handle_events(&tools.log);
    }

    /// Disconnects the peers for which `act` fails.
    fn for_each_peer(&mut self, mut act: impl FnMut(&mut Peer, &mut Host) -> Result<(), Ended>) {
        let mut index = 0;
        while let Some(peer) = self.peers.get_mut(index) {
            match act(peer, &mut self.host) {
                Ok(()) => index += 1,
                Err(ended) => self.disconnect(index, ended),
            }
        }
    }

    fn disconnect(&mut self, index: usize, Ended(refusal): Ended) {
        self.host.handle_disconnect(self.peers[index].admission.id);
        self.close_socket(index, refusal);
    }

    fn close_socket(&mut self, index: usize, refusal: Option<Refusal>) {
        let peer = self.peers.swap_remove(index);
        if let Visitor::Watcher = peer.admission.visitor {
            self.lobby.directory.lock().watcher_left(self.id);
        }
        peer.socket.close(refusal);
    }

    fn handle_events(&mut self, log: &Log) {
        while let Some(event) = self.host.poll_event() {
            match event {
                HostEvent::Closed { peer: id, refusal } => {
                    if let Some(index) = self.peers.iter().position(|peer| peer.admission.id == id)
                    {
                        self.close_socket(index, refusal);
                    }
                }
                HostEvent::SeatFreed { player } => {
                    self.lobby.directory.lock().seat_freed(self.id, player);
                }
                HostEvent::RoundEnded(result) => self.host.handle_stored(result.round),
                HostEvent::Failed(reason) => self.log(log, Level::Error, &reason),
                HostEvent::Fault(fault) => self.report(&fault, log),
                HostEvent::Log(text) => self.log(log, Level::Info, &text),
            }
        }
    }

    fn report(&mut self, fault: &Fault, log: &Log) {
        let now = clock::now();
        let logged_at = self.fault_logged_at.get(&fault.handler);
        if logged_at.is_some_and(|at| clock::between(*at, now) < FAULT_LOG_GAP) {
            return;
        }
        self.fault_logged_at.insert(fault.handler.clone(), now);
        let text = fault.to_string();
        self.log(log, Level::Error, &text);
        self.lobby.last_fault.send_replace(Some(text));
    }
}

impl Peer {
    fn send(&mut self, host: &mut Host, buffers: &mut Buffers) -> Result<(), Ended> {
        let id = self.admission.id;
        self.socket.send(buffers, |message| host.poll_transmit(clock::now(), id, message))
    }
}
