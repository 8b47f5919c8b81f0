//! The threads that run rooms, as the rest of the server sees them: a mailbox and a load each.

mod links;
mod phases;
mod room;
mod saver;
mod thread;

use std::collections::HashSet;
use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use tickroom_room::{Joiner, PlayerId, Refusal, Time};
use tokio::sync::oneshot;

use self::phases::Phases;
use self::room::Tools;
use self::thread::Worker;
use crate::Release;
use crate::directory::RoomId;
use crate::lobby::Lobby;
use crate::log::Log;
use crate::socket::{Buffers, Socket};
use crate::store::Markers;
use crate::store::rooms::SavedRoom;

/// The interpreter recurses on this stack. Only the part that is used takes memory.
const STACK_BYTES: usize = 16 << 20;

/// A room costs about as much as this many sockets, before anyone is in it.
const ROOM_WEIGHT: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WorkerId(usize);

/// All that a worker needs to open a room.
pub(crate) struct Plan {
    pub room: RoomId,
    pub lobby: Arc<Lobby>,
    pub release: Arc<Release>,
    pub origin: Origin,
}

pub(crate) enum Origin {
    New { name: Arc<str>, automatic: bool },
    Saved { saved: SavedRoom, ends_at: Option<Time> },
}

impl Origin {
    fn name(&self) -> &str {
        match self {
            Origin::New { name, .. } => name,
            Origin::Saved { saved, .. } => &saved.label.name,
        }
    }
}

/// What every room of a game is to do, between two of its ticks.
pub(crate) enum Order {
    /// Save, and stand still until the next order.
    Freeze,
    Thaw,
    ReplaceRules(Arc<Release>),
    /// Go to sleep, and close the sockets with this refusal, or in `ended` with `room-over`.
    Shelve {
        refusal: Refusal,
        ended: HashSet<RoomId>,
    },
}

enum Mail {
    Open {
        plan: Box<Plan>,
        load: Load,
    },
    Join {
        room: RoomId,
        arrival: Box<Arrival>,
    },
    Evict {
        room: RoomId,
        player: PlayerId,
    },
    Stored {
        room: RoomId,
        round: u32,
    },
    /// `_done` is dropped once the order has been carried out.
    Order {
        lobby: Arc<Lobby>,
        order: Arc<Order>,
        _done: oneshot::Sender<()>,
    },
    Stop,
}

struct Arrival {
    lobby: Arc<Lobby>,
    joiner: Joiner,
    socket: Socket,
    load: Load,
}

/// A share of a worker's load. It counts from when it is posted until it is dropped, so a burst
/// of new rooms spreads out before any of them has run.
struct Load {
    total: Arc<AtomicUsize>,
    weight: usize,
}

impl Drop for Load {
    fn drop(&mut self) {
        self.total.fetch_sub(self.weight, Ordering::Relaxed);
    }
}

struct Mailbox {
    sender: mpsc::Sender<Mail>,
    load: Arc<AtomicUsize>,
}

#[derive(Clone)]
pub(crate) struct Workers(Arc<[Mailbox]>);

impl Workers {
    /// Returns the threads too. They end after [`Workers::stop`].
    pub fn start(
        count: NonZeroUsize,
        markers: &Markers,
    ) -> io::Result<(Workers, Vec<JoinHandle<()>>)> {
        let (log, log_thread) = Log::start()?;
        let mut threads = vec![log_thread];
        let mut mailboxes = Vec::new();
        for index in 0..count.get() {
            let (sender, mail) = mpsc::channel();
            let phases = Phases::of_worker(index, count);
            let tools = Tools {
                worker: WorkerId(index),
                buffers: Buffers::new(),
                log: log.clone(),
                marker: markers.of_worker(index),
            };
            let thread = std::thread::Builder::new()
                .name(format!("worker-{index}"))
                .stack_size(STACK_BYTES)
                .spawn(move || Worker::new(phases, tools).run(&mail))?;
            threads.push(thread);
            mailboxes.push(Mailbox { sender, load: Arc::default() });
        }
        Ok((Workers(mailboxes.into()), threads))
    }

    pub fn least_loaded(&self) -> WorkerId {
        let load = |index: &usize| self.0[*index].load.load(Ordering::Relaxed);
        WorkerId((0..self.0.len()).min_by_key(load).expect("there is at least one worker"))
    }

    pub fn open(&self, worker: WorkerId, plan: Plan) {
        let load = self.add_load(worker, ROOM_WEIGHT);
        self.post(worker, Mail::Open { plan: Box::new(plan), load });
    }

    pub fn join(
        &self,
        worker: WorkerId,
        room: RoomId,
        lobby: Arc<Lobby>,
        joiner: Joiner,
        socket: Socket,
    ) {
        let arrival = Box::new(Arrival { lobby, joiner, socket, load: self.add_load(worker, 1) });
        self.post(worker, Mail::Join { room, arrival });
    }

    pub fn evict(&self, worker: WorkerId, room: RoomId, player: PlayerId) {
        self.post(worker, Mail::Evict { room, player });
    }

    /// Tells a room that this round's result is on the disk.
    pub fn confirm(&self, worker: WorkerId, room: RoomId, round: u32) {
        self.post(worker, Mail::Stored { room, round });
    }

    /// Returns when every worker has carried it out, and so has dealt with all earlier mail too.
    pub async fn order(&self, lobby: &Arc<Lobby>, order: Order) {
        let order = Arc::new(order);
        let mut answers = Vec::new();
        for index in 0..self.0.len() {
            let (_done, answer) = oneshot::channel();
            let (lobby, order) = (Arc::clone(lobby), Arc::clone(&order));
            self.post(WorkerId(index), Mail::Order { lobby, order, _done });
            answers.push(answer);
        }
        for answer in answers {
            answer.await.ok();
        }
    }

    pub fn stop(&self) {
        for index in 0..self.0.len() {
            self.post(WorkerId(index), Mail::Stop);
        }
    }

    fn add_load(&self, worker: WorkerId, weight: usize) -> Load {
        let total = Arc::clone(&self.0[worker.0].load);
        total.fetch_add(weight, Ordering::Relaxed);
        Load { total, weight }
    }

    fn post(&self, worker: WorkerId, mail: Mail) {
        // This fails only once the server has stopped, and dropping the mail closes its socket.
        self.0[worker.0].sender.send(mail).ok();
    }
}
