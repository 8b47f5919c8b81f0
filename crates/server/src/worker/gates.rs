//! Where a room's connections are served: on its own worker while they are few, and else by
//! outposts on other workers, which leaves this one only the rules.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use tickroom_room::{Gate, Host, PeerId, Refusal, Time};

use super::bell::Bell;
use super::insight::Traffic;
use super::links::{Guest, Links};
use super::outpost::{Errand, Outpost, OutpostId, Report};
use super::{Mail, Place, WorkerId};
use crate::clock;
use crate::lobby::Lobby;
use crate::metrics::Counted;
use crate::socket::{Buffers, MAX_READ_GAP};

/// How long a tick waits for an outpost's report. After that its input counts as late.
const PATIENCE: Duration = Duration::from_millis(5);
/// Sockets that have a bell are still looked at this often, to notice those that have gone silent.
const BELL_GAP: Duration = Duration::from_millis(900);

pub(super) struct Gates {
    lobby: Arc<Lobby>,
    home: Place,
    pub traffic: Arc<Traffic>,
    /// A room has this or outposts, and neither while nobody is connected.
    local: Option<Box<Links>>,
    /// For a turn-based room's local sockets.
    bell: Option<Arc<Bell>>,
    outposts: Vec<Remote>,
    peers: HashMap<PeerId, Whereabouts>,
    /// When the outposts have been told that the next tick is.
    announced: Option<Time>,
}

/// An outpost as its room knows it.
struct Remote {
    id: OutpostId,
    worker: WorkerId,
    count: usize,
    /// The time of the latest tick that it has read for.
    closed: Option<Time>,
    _counted: Counted,
}

struct Whereabouts {
    outpost: Option<OutpostId>,
    watches: bool,
}

impl Gates {
    pub fn new(lobby: Arc<Lobby>, home: Place) -> Gates {
        Gates {
            lobby,
            home,
            traffic: Arc::default(),
            local: None,
            bell: None,
            outposts: Vec::new(),
            peers: HashMap::new(),
            announced: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.peers.is_empty()
    }

    pub fn attach(&mut self, mut guest: Guest, host: &mut Host, buffers: &mut Buffers) {
        let (peer, watches) = (guest.admission.peer, guest.admission.watches());
        if let Some(at) = self.outpost_with_space(host) {
            let remote = &mut self.outposts[at];
            remote.count += 1;
            guest.load.move_to(self.lobby.services.workers.meter(remote.worker));
            self.peers.insert(peer, Whereabouts { outpost: Some(remote.id), watches });
            return self.post(&self.outposts[at], Errand::Attach(Box::new(guest)));
        }

        self.peers.insert(peer, Whereabouts { outpost: None, watches });
        if self.local.is_none() {
            let links = self.local.insert(Box::new(self.empty_links(host)));
            links.publish(&host.first_bulletin());
            let workers = self.lobby.services.workers.clone();
            let schema = host.world().schema();
            self.bell =
                (schema.is_turn_based() && !schema.relay).then(|| Bell::new(self.home, workers));
        }
        if let Some(bell) = &self.bell {
            let Ok(socket) = guest.socket.watched() else { return self.lose(peer, host) };
            guest.socket = socket;
            // The first read sets the bell.
            Waker::from(Arc::clone(bell)).wake();
        }
        self.local.as_mut().expect("it has just been made").attach(guest, buffers);
    }

    fn empty_links(&self, host: &Host) -> Links {
        let gate = Gate::new(Arc::clone(host.world().schema()));
        Links::new(gate, Arc::clone(&self.lobby.metrics), Arc::clone(&self.traffic))
    }

    /// Every outpost keeps its own copy of the room, so another opens only when all are well filled.
    fn outpost_with_space(&mut self, host: &Host) -> Option<usize> {
        let (config, workers) = (&self.lobby.services.config, &self.lobby.services.workers);
        let emptiest = (0..self.outposts.len()).min_by_key(|at| self.outposts[*at].count);
        let is_crowded = match emptiest {
            Some(at) => self.outposts[at].count >= 2 * config.gate_above,
            // A relay room's frames are cut by its host.
            None => self.peers.len() >= config.gate_above && !host.world().schema().relay,
        };
        let is_taken = |worker| {
            worker == self.home.0 || self.outposts.iter().any(|remote| remote.worker == worker)
        };
        let Some(worker) = is_crowded.then(|| workers.least_loaded_but(is_taken)).flatten() else {
            return emptiest;
        };

        let _counted = Counted::new(&self.lobby.metrics.outposts);
        let mut remote =
            Remote { id: OutpostId::unused(), worker, count: 0, closed: None, _counted };
        // The room's own gate moves whole, so its players notice nothing.
        let is_new = self.local.is_none();
        let mut links = self.local.take().map_or_else(|| self.empty_links(host), |links| *links);
        links.move_load_to(workers.meter(worker));
        for whereabouts in self.peers.values_mut().filter(|peer| peer.outpost.is_none()) {
            (whereabouts.outpost, remote.count) = (Some(remote.id), remote.count + 1);
        }
        let outpost = Box::new(Outpost::new(remote.id, self.home, workers.clone(), links));
        workers.post(worker, Mail::OpenOutpost { id: remote.id, outpost });
        if is_new {
            self.post(&remote, Errand::Start(Box::new(host.first_bulletin())));
        }
        self.post(&remote, Errand::Expect(self.announced));
        self.bell = None;
        self.outposts.push(remote);
        Some(self.outposts.len() - 1)
    }

    fn post(&self, remote: &Remote, errand: Errand) {
        self.lobby.services.workers.post(remote.worker, Mail::Errand { id: remote.id, errand });
    }

    /// Gives the host what the local sockets have.
    pub fn read(&mut self, host: &mut Host, buffers: &mut Buffers) {
        let Some(links) = &mut self.local else { return };
        let is_due = |bell: &Arc<Bell>| {
            bell.answer() || clock::between(links.read_at, clock::now()) >= BELL_GAP
        };
        if self.bell.as_ref().is_none_or(is_due) {
            let bell = self.bell.clone().map(Waker::from);
            links.read(bell.as_ref(), buffers, |arrived, peer, message| {
                host.handle_message(arrived, peer, message)
            });
            self.bury(host);
        }
    }

    pub fn handle_report(&mut self, from: OutpostId, report: &Report, host: &mut Host) {
        let Some(remote) = self.outposts.iter_mut().find(|remote| remote.id == from) else {
            return;
        };
        remote.closed = report.closes.or(remote.closed);
        report
            .messages()
            .for_each(|(arrived, peer, message)| host.handle_message(arrived, peer, message));
        report.gone.iter().for_each(|peer| self.lose(*peer, host));
        if report.has_failed {
            let theirs = self.peers.iter().filter(|(_, peer)| peer.outpost == Some(from));
            let mut theirs: Vec<PeerId> = theirs.map(|(peer, _)| *peer).collect();
            theirs.sort_unstable();
            theirs.into_iter().for_each(|peer| self.lose(peer, host));
        }
    }

    /// When the tick that is due at this time may run.
    pub fn ready_at(&self, due_at: Time) -> Time {
        let all_in = self.outposts.iter().all(|remote| remote.closed == Some(due_at));
        if all_in { due_at } else { clock::after(due_at, PATIENCE) }
    }

    /// When the local sockets must be read, tick or no tick.
    pub fn read_due_at(&self) -> Option<Time> {
        let links = self.local.as_ref().filter(|_| self.bell.is_none())?;
        Some(clock::after(links.read_at, MAX_READ_GAP))
    }

    /// Whether the room will hear if it is needed, and has nothing left to write.
    pub fn may_doze(&self) -> bool {
        self.bell.is_some() && self.local.as_ref().is_some_and(|links| !links.is_backed_up)
    }

    /// Hands on the tick that has just run.
    pub fn publish(&mut self, host: &Host) {
        if let Some(links) = &mut self.local {
            links.publish(host.bulletin());
        }
        self.announced = host.next_tick_at();
        for remote in &self.outposts {
            let (bulletin, next_at) = (Arc::clone(host.bulletin()), self.announced);
            self.post(remote, Errand::Tick { bulletin, posted_at: clock::now(), next_at });
        }
    }

    /// Tells the outposts if the room has paused or woken.
    pub fn announce(&mut self, next_tick_at: Option<Time>) {
        if std::mem::replace(&mut self.announced, next_tick_at) != next_tick_at {
            self.outposts.iter().for_each(|remote| self.post(remote, Errand::Expect(next_tick_at)));
        }
    }

    /// Writes to the local sockets.
    pub fn send(&mut self, host: &mut Host, buffers: &mut Buffers) {
        if let Some(links) = &mut self.local {
            links.send(host.hub(), buffers);
            self.bury(host);
        }
    }

    fn bury(&mut self, host: &mut Host) {
        let gone = self.local.as_mut().map(|links| std::mem::take(&mut links.gone));
        gone.into_iter().flatten().for_each(|peer| self.lose(peer, host));
    }

    fn lose(&mut self, peer: PeerId, host: &mut Host) {
        host.handle_disconnect(peer);
        self.close(peer, None);
    }

    /// Closes the socket of a peer that the host has forgotten, and with it a gate that is then empty.
    pub fn close(&mut self, peer: PeerId, refusal: Option<Refusal>) {
        let Some(Whereabouts { outpost, watches }) = self.peers.remove(&peer) else { return };
        if watches {
            self.lobby.directory.lock().watcher_left(self.home.1);
        }
        if let Some(at) = self.outposts.iter().position(|remote| Some(remote.id) == outpost) {
            self.post(&self.outposts[at], Errand::Close(peer, refusal));
            self.outposts[at].count -= 1;
            if self.outposts[at].count == 0 {
                let emptied = self.outposts.remove(at);
                self.shut(&emptied, &Refusal::RoomOver);
            }
        } else if let Some(links) = &mut self.local {
            links.close(peer, refusal);
        }
        if self.peers.is_empty() {
            (self.local, self.bell, self.peers) = Default::default();
        }
    }

    pub fn close_all(&mut self, refusal: &Refusal) {
        self.local.take().into_iter().for_each(|links| links.close_all(refusal));
        std::mem::take(&mut self.outposts).iter().for_each(|remote| self.shut(remote, refusal));
        self.peers.clear();
    }

    fn shut(&self, remote: &Remote, refusal: &Refusal) {
        let mail = Mail::ShutOutpost { id: remote.id, refusal: refusal.clone() };
        self.lobby.services.workers.post(remote.worker, mail);
    }
}

/// An outpost does not outlive its room, even one that has panicked while leaving.
impl Drop for Gates {
    fn drop(&mut self) {
        self.close_all(&Refusal::HostFailed);
    }
}
