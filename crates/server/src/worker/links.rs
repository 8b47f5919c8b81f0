//! A gate with the sockets that it serves. It is on its room's worker, or on another as an outpost.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Waker;
use std::time::Duration;

use tickroom_room::relay::Hub;
use tickroom_room::{Admission, Bulletin, Gate, PeerId, Refusal, Time};

use super::insight::Traffic;
use super::load::{Load, Meter};
use crate::clock;
use crate::metrics::{Counted, GameMetrics};
use crate::socket::{Buffers, Ended, Reading, Socket};

/// A socket that rings a bell is read at once, so what it has is no older than this.
const BELL_DELAY: Duration = Duration::from_millis(8);
/// This many messages are made and then written, so that the kernel does not keep pushing the gate
/// out of the processor's caches.
const BATCH: usize = 32;

/// Someone whom the host has let in.
pub(super) struct Guest {
    pub admission: Admission,
    pub socket: Socket,
    pub load: Load,
    pub presence: Option<Arc<()>>,
}

struct Link {
    peer: PeerId,
    socket: Socket,
    load: Load,
    _counted: Counted,
    _presence: Option<Arc<()>>,
}

pub(super) struct Links {
    gate: Gate,
    links: Vec<Link>,
    places: HashMap<PeerId, usize>,
    /// The links before this place have yet to be sent the latest tick.
    unserved: usize,
    /// How long that has taken so far.
    cost: Time,
    /// Whether the last sending left something for a later one.
    pub is_backed_up: bool,
    pub read_at: Time,
    /// Those whose connections have ended, and whom the host has yet to hear of.
    pub gone: Vec<PeerId>,
    metrics: Arc<GameMetrics>,
    traffic: Arc<Traffic>,
}

impl Links {
    pub fn new(gate: Gate, metrics: Arc<GameMetrics>, traffic: Arc<Traffic>) -> Links {
        Links {
            gate,
            links: Vec::new(),
            places: HashMap::new(),
            unserved: 0,
            cost: Time(0),
            is_backed_up: false,
            read_at: clock::now(),
            gone: Vec::new(),
            metrics,
            traffic,
        }
    }

    /// Adds a socket, and sends it its welcome.
    pub fn attach(
        &mut self,
        Guest { admission, socket, load, presence }: Guest,
        buffers: &mut Buffers,
    ) {
        let gauge =
            if admission.watches() { &self.metrics.watchers } else { &self.metrics.players };
        let (peer, at) = (admission.peer, self.links.len());
        self.links.push(Link {
            peer,
            socket,
            load,
            _counted: Counted::new(gauge),
            _presence: presence,
        });
        self.places.insert(peer, at);
        self.gate.admit(admission);
        // A watcher's first snapshot follows at once, since no tick may be coming.
        for _ in 0..2 {
            self.send_to(at..self.links.len(), clock::now(), None, buffers);
        }
    }

    pub fn move_load_to(&mut self, meter: &Arc<Meter>) {
        self.links.iter_mut().for_each(|link| link.load.move_to(meter));
    }

    pub fn read(
        &mut self,
        bell: Option<&Waker>,
        buffers: &mut Buffers,
        mut deliver: impl FnMut(Time, PeerId, &[u8]),
    ) {
        let rung_at = bell.map(|_| clock::now() - clock::after(Time(0), BELL_DELAY));
        let reading = Reading::since(self.read_at.max(rung_at.unwrap_or_default()));
        self.read_at = reading.now;
        let mut bytes = 0;
        for at in (0..self.links.len()).rev() {
            let Link { peer, socket, .. } = &mut self.links[at];
            let received = socket.receive((&reading, bell), buffers, |arrived, message| {
                bytes += message.len() as u64;
                deliver(arrived, *peer, message);
            });
            received.unwrap_or_else(|Ended(refusal)| self.disconnect(at, refusal));
        }
        self.metrics.received_bytes.inc_by(bytes);
        self.traffic.received.fetch_add(bytes as u32, Relaxed);
    }

    pub fn publish(&mut self, bulletin: &Bulletin) {
        self.gate.handle_bulletin(bulletin);
        while let Some(peer) = self.gate.poll_overrun() {
            self.disconnect(self.places[&peer], Some(Refusal::TooManyCommands));
        }
    }

    /// Writes to every socket. Chat and a relay room's frames go in the same write as its snapshots.
    pub fn send(&mut self, hub: Option<&mut Hub>, buffers: &mut Buffers) {
        self.start_sending();
        self.send_until(Time(i64::MAX), hub, buffers);
    }

    pub fn start_sending(&mut self) {
        self.gate.handle_cost(std::mem::take(&mut self.cost));
        (self.unserved, self.is_backed_up) = (self.links.len(), false);
    }

    pub fn is_sending(&self) -> bool {
        self.unserved > 0
    }

    /// Goes on writing, from the last link to the first. So one that takes the place of a link that
    /// is closed has been served already, and none is passed over.
    pub fn send_until(&mut self, end: Time, mut hub: Option<&mut Hub>, buffers: &mut Buffers) {
        self.unserved = self.unserved.min(self.links.len());
        let started = clock::now();
        let mut now = started;
        while self.unserved > 0 && now < end {
            let first = self.unserved.saturating_sub(BATCH);
            self.send_to(first..self.unserved, now, hub.as_deref_mut(), buffers);
            (self.unserved, now) = (first, clock::now());
        }
        self.cost = self.cost + (now - started);
    }

    fn send_to(
        &mut self,
        places: Range<usize>,
        now: Time,
        mut hub: Option<&mut Hub>,
        buffers: &mut Buffers,
    ) {
        let (mut messages, mut starts) = (std::mem::take(&mut buffers.messages), [[0; 3]; BATCH]);
        messages.clear();
        for (link, start) in self.links[places.clone()].iter().zip(&mut starts) {
            *start = [messages.len(); 3];
            // None is made until the last has left, which is how a slow reader skips ahead.
            if link.socket.is_backed_up() {
                self.is_backed_up = true;
            } else {
                self.gate.poll_transmit(now, link.peer, &mut messages);
                start[1] = messages.len();
                self.gate.poll_talk(link.peer, &mut messages);
                start[2] = messages.len();
                // A frame may speak of seats, so it never comes before the first snapshot.
                if let Some(hub) = hub.as_deref_mut().filter(|_| self.gate.has_briefed(link.peer)) {
                    hub.poll_transmit(link.peer, &mut messages);
                }
            }
        }
        self.metrics.sent_bytes.inc_by(messages.len() as u64);
        self.traffic.sent.fetch_add(messages.len() as u32, Relaxed);
        for (at, &[snapshot, talk, frame]) in
            places.clone().rev().zip(starts[..places.len()].iter().rev())
        {
            let all = [&messages[snapshot..talk], &messages[talk..frame], &messages[frame..]];
            let sent = self.links[at].socket.send(all, buffers);
            messages.truncate(snapshot);
            self.is_backed_up |= self.links[at].socket.is_backed_up();
            sent.unwrap_or_else(|Ended(refusal)| self.disconnect(at, refusal));
        }
        buffers.messages = messages;
    }

    /// Closes the socket of a peer that the host has forgotten.
    pub fn close(&mut self, peer: PeerId, refusal: Option<Refusal>) {
        let Some(at) = self.places.remove(&peer) else { return };
        self.gate.dismiss(peer);
        self.links.swap_remove(at).socket.close(refusal);
        self.places.extend(self.links.get(at).map(|moved| (moved.peer, at)));
    }

    pub fn close_all(self, refusal: &Refusal) {
        for link in self.links {
            link.socket.close(Some(refusal.clone()));
        }
    }

    fn disconnect(&mut self, at: usize, refusal: Option<Refusal>) {
        let peer = self.links[at].peer;
        self.gone.push(peer);
        self.close(peer, refusal);
    }
}
