//! A host and its gate in a browser, with the sockets of the replicas that have come to it.

use std::collections::VecDeque;

use super::message::{Message, NodeId, Output};
use crate::wire::Hello;
use crate::{Gate, Host, HostEvent, Joiner, PeerId, PlayerId, Refusal, Time};

/// Whatever the game's seats: every node has a connection to every other.
pub const MOST_PLAYERS: usize = 16;
const MOST_WATCHERS: usize = 8;

struct Socket {
    node: NodeId,
    number: u32,
    peer: PeerId,
    watches: bool,
}

pub(super) struct Referee {
    pub host: Host,
    gate: Gate,
    /// At most one for each node.
    sockets: Vec<Socket>,
    /// Reused for each message.
    message: Vec<u8>,
}

type Out = VecDeque<Output>;

impl Referee {
    pub fn new(host: Host) -> Referee {
        let mut gate = Gate::new(host.world().schema().clone());
        gate.handle_bulletin(&host.first_bulletin());
        Referee { host, gate, sockets: Vec::new(), message: Vec::new() }
    }

    /// The nodes whose replicas are connected.
    pub fn guests(&self) -> impl Iterator<Item = NodeId> {
        self.sockets.iter().map(|socket| socket.node)
    }

    pub fn handle_hello(
        &mut self,
        now: Time,
        (node, number): (NodeId, u32),
        bytes: &[u8],
        out: &mut Out,
    ) {
        self.drop_where(|socket| socket == node, out);
        match Hello::decode(bytes).and_then(|hello| self.admit(now, hello)) {
            Ok((peer, watches)) => self.sockets.push(Socket { node, number, peer, watches }),
            Err(refusal) => shut((node, number), Some(refusal), out),
        }
    }

    fn admit(&mut self, now: Time, hello: Hello) -> Result<(PeerId, bool), Refusal> {
        let Hello { token, watch, name, options, resume, .. } = hello;
        let (host, player) = (&mut self.host, PlayerId(token));
        if watch && self.sockets.iter().filter(|socket| socket.watches).count() >= MOST_WATCHERS {
            return Err(Refusal::TooManyWatchers);
        }
        if !watch && host.players().filter(|other| *other != player).count() >= MOST_PLAYERS {
            return Err(Refusal::RoomFull);
        }
        // A tab that has been reloaded still has its seat.
        name.iter().for_each(|name| host.rename(player, name.clone()));
        let number = host.seat_for(player).map_or(0, |seat| seat.0) + 1;
        let name = name.unwrap_or_else(|| format!("Player {number}"));
        let joiner = Joiner { player, name, watch, options, resume };
        // A token is one tab's, so a session that seems to have been replaced was a rival host's.
        let admission = match host.handle_join(now, joiner.clone()) {
            Err(Refusal::Replaced) => host.handle_join(now, Joiner { resume: None, ..joiner }),
            admission => admission,
        }?;
        let peer = admission.peer;
        self.gate.admit(admission);
        Ok((peer, watch))
    }

    pub fn handle_message(&mut self, now: Time, from: (NodeId, u32), bytes: &[u8]) {
        if let Some(socket) = self.sockets.iter().find(|it| (it.node, it.number) == from) {
            self.host.handle_message(now, socket.peer, bytes);
        }
    }

    pub fn handle_hang_up(&mut self, from: (NodeId, u32), out: &mut Out) {
        if self.sockets.iter().any(|it| (it.node, it.number) == from) {
            self.drop_where(|node| node == from.0, out);
        }
    }

    /// Their seats are held.
    pub fn drop_where(&mut self, is_lost: impl Fn(NodeId) -> bool, out: &mut Out) {
        for socket in self.sockets.extract_if(.., |socket| is_lost(socket.node)) {
            self.host.handle_disconnect(socket.peer);
            self.gate.dismiss(socket.peer);
            shut((socket.node, socket.number), None, out);
        }
    }

    /// Runs the ticks that are due, and sends a snapshot to each node that can take one.
    pub fn run(&mut self, now: Time, can_take: impl Fn(NodeId) -> bool, out: &mut Out) {
        while self.host.next_tick_at().is_some_and(|at| at <= now) {
            self.host.handle_tick(now);
            self.gate.handle_bulletin(self.host.bulletin());
            self.transmit(now, &can_take, out);
        }
        while let Some(peer) = self.gate.poll_overrun() {
            self.host.handle_disconnect(peer);
            self.close(peer, Some(Refusal::TooManyCommands), out);
        }
        while let Some(event) = self.host.poll_event() {
            if let HostEvent::Closed { peer, refusal } = event {
                self.close(peer, refusal, out);
            }
        }
        self.transmit(now, &can_take, out);
    }

    fn transmit(&mut self, now: Time, can_take: &impl Fn(NodeId) -> bool, out: &mut Out) {
        for socket in self.sockets.iter().filter(|socket| can_take(socket.node)) {
            while self.gate.poll_transmit(now, socket.peer, &mut self.message)
                || self.gate.poll_talk(socket.peer, &mut self.message)
            {
                out.push_back(Message::FromHost(socket.number, &self.message).to(socket.node));
                self.message.clear();
            }
        }
    }

    fn close(&mut self, peer: PeerId, refusal: Option<Refusal>, out: &mut Out) {
        self.gate.dismiss(peer);
        if let Some(socket) = self.sockets.extract_if(.., |socket| socket.peer == peer).next() {
            shut((socket.node, socket.number), refusal, out);
        }
    }
}

fn shut((node, number): (NodeId, u32), refusal: Option<Refusal>, out: &mut Out) {
    if let Some(refusal) = refusal {
        let mut bytes = Vec::new();
        refusal.encode(&mut bytes);
        out.push_back(Message::FromHost(number, &bytes).to(node));
    }
    out.push_back(Message::Shut(number).to(node));
}
