//! A simulated room's gates: one beside the host, or several that behave as if on other threads.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use tickroom_engine::Tick;
use tickroom_room::{Admission, Bulletin, Gate, Host, PeerId, Time};

/// How much later than the one before each outpost is given a tick.
const HOP: Time = Time::from_ms(1);
/// How long before a tick an outpost reads.
const EARLY: Time = Time::from_ms(3);
const OUTPOSTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Direct,
    /// Players are dealt to three gates, each of which opens when its first one comes.
    ThroughGates,
}

pub(crate) struct Gates {
    pub route: Route,
    /// Each with the ticks that are on their way to it.
    gates: Vec<(Gate, VecDeque<Posted>)>,
    places: BTreeMap<PeerId, usize>,
    admitted: usize,
}

struct Posted {
    arrives: Time,
    tick: Tick,
    bulletin: Arc<Bulletin>,
}

impl Gates {
    pub fn new(route: Route) -> Gates {
        Gates { route, gates: Vec::new(), places: BTreeMap::new(), admitted: 0 }
    }

    pub fn admit(&mut self, admission: Admission, host: &Host) {
        let at = if self.route == Route::Direct { 0 } else { self.admitted % OUTPOSTS };
        if at == self.gates.len() {
            let mut gate = Gate::new(host.world().schema().clone());
            gate.handle_bulletin(&host.first_bulletin());
            self.gates.push((gate, VecDeque::new()));
        }
        self.admitted += 1;
        self.places.insert(admission.peer, at);
        self.gates[at].0.admit(admission);
    }

    pub fn of(&self, peer: PeerId) -> Option<usize> {
        self.places.get(&peer).copied()
    }

    pub fn dismiss(&mut self, peer: PeerId) {
        if let Some(at) = self.places.remove(&peer) {
            self.gates[at].0.dismiss(peer);
        }
    }

    /// Whether a message that arrives then is read only after the next tick.
    pub fn misses_tick(&self, arrived: Time, host: &Host) -> bool {
        self.route == Route::ThroughGates
            && host.next_tick_at().is_some_and(|at| arrived > at - EARLY)
    }

    /// Sends off the tick that has just run.
    pub fn post(&mut self, now: Time, host: &Host) {
        let mut arrives = now;
        for (_, mailbox) in &mut self.gates {
            arrives = arrives + if self.route == Route::Direct { Time(0) } else { HOP };
            mailbox.push_back(Posted {
                arrives,
                tick: host.world().tick(),
                bulletin: host.bulletin().clone(),
            });
        }
    }

    pub fn next_due(&self) -> Option<Time> {
        self.gates.iter().filter_map(|(_, mailbox)| Some(mailbox.front()?.arrives)).min()
    }

    /// Gives a gate a tick that has reached it, and says which of each.
    pub fn take_bulletin(&mut self, now: Time) -> Option<(usize, Tick)> {
        self.gates.iter_mut().enumerate().find_map(|(at, (gate, mailbox))| {
            let posted = mailbox.pop_front_if(|posted| posted.arrives <= now)?;
            gate.handle_bulletin(&posted.bulletin);
            Some((at, posted.tick))
        })
    }

    pub fn poll_overrun(&mut self) -> Option<PeerId> {
        self.gates.iter_mut().find_map(|(gate, _)| gate.poll_overrun())
    }

    pub fn poll_transmit(&mut self, now: Time, peer: PeerId, out: &mut Vec<u8>) -> bool {
        self.of(peer).is_some_and(|at| self.gates[at].0.poll_transmit(now, peer, out))
    }

    pub fn poll_talk(&mut self, peer: PeerId, out: &mut Vec<u8>) -> bool {
        self.of(peer).is_some_and(|at| self.gates[at].0.poll_talk(peer, out))
    }
}
