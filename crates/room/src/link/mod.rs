//! A link room: every browser is a [`Node`], and one of them runs the host.
//!
//! The caller gives each pair of nodes a reliable, ordered link, or none. `docs/links.md` gives the
//! rules of the election.

mod election;
mod line;
mod message;
mod referee;
mod reign;

use std::collections::VecDeque;
use std::sync::Arc;

use election::{Election, Neighbour, SILENCE};
use line::Line;
use message::{Beat, Message};
pub use message::{NodeId, Output};
pub use referee::MOST_PLAYERS;
use referee::Referee;
use tickroom_engine::{Runner, Schema, Seat, World};

use crate::{PlayerId, Time};

const BEAT: Time = Time::from_ms(200);
/// How often a node with no host looks whether its turn has come.
const GLANCE: Time = Time::from_ms(25);
/// A round that a node plays alone counts as live once the node has run this long without a break.
const SETTLING: Time = Time::from_ms(5000);

pub type MakeRunner = Box<dyn Fn() -> Box<dyn Runner>>;

pub struct Node {
    id: NodeId,
    schema: Arc<Schema>,
    make_runner: MakeRunner,
    seed: [u8; 32],
    election: Election,
    host: Option<NodeId>,
    /// While this node is the host, with its claim's epoch.
    referee: Option<(Referee, u32)>,
    checkpoint: Option<Vec<u8>>,
    roster: Vec<(Seat, PlayerId)>,
    line: Line,
    is_parked: bool,
    settled_at: Time,
    updated_at: Time,
    /// The last beat that was sent, and when.
    told: (Beat, Time),
    out: VecDeque<Output>,
}

impl Node {
    /// A node that `is_founder` has just made the link, so nobody else can have it.
    pub fn new(
        (schema, make_runner): (Arc<Schema>, MakeRunner),
        (id, seed): (NodeId, [u8; 32]),
        is_founder: bool,
        now: Time,
    ) -> Node {
        let mut node = Node {
            id,
            schema,
            make_runner,
            seed,
            election: Election::new(id, now),
            host: None,
            referee: None,
            checkpoint: None,
            roster: Vec::new(),
            line: Line::default(),
            is_parked: false,
            settled_at: if is_founder { now } else { now + SETTLING },
            updated_at: now,
            told: (Beat::default(), now - BEAT),
            out: VecDeque::new(),
        };
        if is_founder {
            node.handle_nobody_there(now);
        }
        node
    }

    pub fn host(&self) -> Option<NodeId> {
        self.host
    }

    /// The room, if this node is its host.
    pub fn world(&self) -> Option<&World> {
        self.referee.as_ref().map(|(referee, _)| referee.host.world())
    }

    /// No other node is to be expected, so there is no host to wait for.
    pub fn handle_nobody_there(&mut self, now: Time) {
        self.election.stop_looking(now);
    }

    /// A new link, which knows nothing of what an earlier one to that node carried.
    pub fn handle_link(&mut self, now: Time, node: NodeId) {
        self.handle_unlink(now, node);
        self.election.neighbours.insert(node, Neighbour::default());
        self.told.1 = now - BEAT;
    }

    pub fn handle_unlink(&mut self, now: Time, node: NodeId) {
        if self.election.neighbours.remove(&node).is_some() {
            self.update(now);
        }
    }

    /// A node whose link is backed up gets no snapshots or checkpoints.
    pub fn set_backed_up(&mut self, node: NodeId, is_backed_up: bool) {
        if let Some(neighbour) = self.election.neighbours.get_mut(&node) {
            neighbour.is_backed_up = is_backed_up;
        }
    }

    /// A tab is parked while it is hidden, since it then gets too little time to run a room.
    pub fn set_parked(&mut self, is_parked: bool) {
        self.is_parked = is_parked;
    }

    /// Opens the replica's socket, in place of any that it has.
    pub fn dial(&mut self) {
        self.line.dial(&mut self.out);
    }

    pub fn hang_up(&mut self) {
        self.line.hang_up(&mut self.out);
    }

    /// Takes a message from the replica.
    pub fn send(&mut self, bytes: &[u8]) {
        self.line.send(bytes, &mut self.out);
    }

    pub fn handle_message(&mut self, now: Time, from: NodeId, bytes: &[u8]) {
        self.notice_gap(now);
        let Ok(message) = postcard::from_bytes(bytes) else { return };
        self.election.hear(now, from, None);
        let (out, referee) = (&mut self.out, self.referee.as_mut().map(|(referee, _)| referee));
        match (message, referee) {
            (Message::Beat(beat), _) => {
                self.election.hear(now, from, Some(beat.clone()));
                let winner = self.election.winner(now, self.claim(now));
                let has_resigned = winner.is_none() && !beat.heirs.is_empty();
                if winner == Some(from) || has_resigned {
                    self.election.rest();
                    (self.election.heirs, self.roster) = (beat.heirs, beat.roster);
                }
            }
            (Message::Checkpoint(save), _) => {
                if self.election.winner(now, self.claim(now)) == Some(from) {
                    self.checkpoint = Some(save.to_vec());
                }
            }
            (Message::Hello(number, hello), Some(referee)) => {
                referee.handle_hello(now, (from, number), hello, out);
            }
            (Message::ToHost(number, bytes), Some(referee)) => {
                referee.handle_message(now, (from, number), bytes);
            }
            (Message::HangUp(number), Some(referee)) => referee.handle_hang_up((from, number), out),
            (Message::Hello(number, _), None) => out.push_back(Message::Shut(number).to(from)),
            (Message::ToHost(..) | Message::HangUp(_), None) => {}
            (Message::FromHost(number, bytes), _) => {
                self.line.receive((from, number), Some(bytes), out)
            }
            (Message::Shut(number), _) => self.line.receive((from, number), None, out),
        }
    }

    /// Call it after any of the others, and by the time that it returns.
    pub fn update(&mut self, now: Time) -> Time {
        self.notice_gap(now);
        self.hear_self(now);
        self.elect(now);
        self.line.lead_to(self.host, &mut self.out);
        self.reign(now);
        self.beat(now);
        let tick_at = self.referee.as_ref().and_then(|(referee, _)| referee.host.next_tick_at());
        let glance_at = (self.host.is_none() && !self.is_parked).then_some(now + GLANCE);
        tick_at.into_iter().chain(glance_at).fold(self.told.1 + BEAT, Time::min)
    }

    pub fn poll_output(&mut self, now: Time) -> Option<Output> {
        loop {
            match self.out.pop_front()? {
                Output::Send(to, bytes) if to == self.id => self.handle_message(now, to, &bytes),
                output => return Some(output),
            }
        }
    }

    /// What its own replica has said counts before the host ticks or resigns.
    fn hear_self(&mut self, now: Time) {
        let waiting = Vec::from_iter(std::iter::from_fn(|| self.poll_output(now)));
        self.out.extend(waiting);
    }

    /// A host that has been frozen has been given up on, so its guests are no longer its own.
    fn notice_gap(&mut self, now: Time) {
        let gap = now - std::mem::replace(&mut self.updated_at, now);
        if gap > BEAT + BEAT {
            self.election.excuse(gap - BEAT);
        }
        if gap >= SILENCE {
            self.settled_at = now + SETTLING;
            if let Some((referee, _)) = &mut self.referee {
                referee.drop_where(|node| node != self.id, &mut self.out);
            }
        }
    }

    fn elect(&mut self, now: Time) {
        self.host = self.election.winner(now, self.claim(now));
        match self.host {
            Some(host) if host != self.id => self.step_down(),
            None if !self.is_parked && self.election.is_time_to_claim(now) => self.take_over(now),
            _ => {}
        }
        if self.host.is_some() {
            self.election.rest();
        }
    }

    fn beat(&mut self, now: Time) {
        let is_led = self.host.is_some_and(|host| host != self.id);
        let mut beat =
            Beat { claim: self.claim(now), is_parked: self.is_parked, is_led, ..Beat::default() };
        if beat.claim.is_some() || (self.told.0.claim.is_some() && !is_led) {
            (beat.heirs, beat.roster) = (self.election.heirs.clone(), self.roster.clone());
        }
        if beat != self.told.0 || now - self.told.1 >= BEAT {
            let message = Message::Beat(beat.clone());
            self.out.extend(self.election.neighbours.keys().map(|node| message.to(*node)));
            self.told = (beat, now);
        }
    }
}
