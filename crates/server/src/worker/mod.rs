//! The threads that run rooms, as the rest of the server sees them: a mailbox and a load each.

mod bell;
mod gates;
mod holdings;
mod insight;
mod links;
mod load;
mod outpost;
mod phases;
mod room;
mod saver;
mod thread;
mod visits;

use std::collections::HashSet;
use std::io;
use std::num::NonZeroUsize;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use tickroom_room::{Joiner, Kickoff, PlayerId, Refusal, Summons, Time};
use tokio::sync::oneshot;

pub(crate) use self::insight::Insight;
use self::load::{Load, Meter, Stopwatch};
use self::outpost::{Errand, Outpost, OutpostId, Report};
use self::phases::Phases;
use self::room::Tools;
use self::thread::Worker;
use crate::Release;
use crate::cluster::{Hold, Tenure};
use crate::directory::RoomId;
use crate::lobby::Lobby;
use crate::log::Log;
use crate::players::{Entry, Holding, Sanctions};
use crate::socket::{Buffers, Socket};
use crate::store::Markers;
use crate::store::rooms::SavedRoom;

/// The interpreter recurses on this stack. Only the part that is used takes memory.
const STACK_BYTES: usize = 16 << 20;

/// A room costs about as much as this many sockets, before anyone is in it.
const ROOM_WEIGHT: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WorkerId(usize);

pub(crate) type Place = (WorkerId, RoomId);

/// All that a worker needs to open a room.
pub(crate) struct Plan {
    pub room: RoomId,
    pub lobby: Arc<Lobby>,
    pub release: Arc<Release>,
    pub origin: Origin,
    /// The saved fields of those who have seats in it.
    pub holdings: Vec<Holding>,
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

/// Word to a room about one of its players.
pub(crate) enum Nudge {
    Rename(String),
    HangUp,
    Mute(bool),
    /// Take their seat, and store their saved fields at once.
    Evict(Refusal),
    /// They may not watch either.
    TurnAway(Refusal),
    /// Their match is to start, with nobody else to come.
    Begin(Kickoff),
    /// Their saved fields have been changed to these.
    Reload(Vec<Entry>),
    /// Save, and stand still until `Resume`. The sender is dropped when that is done.
    Pause(oneshot::Sender<()>),
    Resume,
}

enum Mail {
    Open {
        plan: Box<Plan>,
        load: Load,
    },
    Join {
        room: RoomId,
        arrival: Box<Arrival>,
        load: Load,
    },
    Nudge {
        room: RoomId,
        player: PlayerId,
        nudge: Nudge,
    },
    Evict {
        room: RoomId,
        player: PlayerId,
    },
    Visit {
        room: RoomId,
        visit: visits::Visit,
    },
    Stored {
        room: RoomId,
        round: u32,
    },
    /// One of a room's sockets has something.
    Ring {
        room: RoomId,
    },
    Report {
        room: RoomId,
        from: OutpostId,
        report: Box<Report>,
    },
    OpenOutpost {
        id: OutpostId,
        outpost: Box<Outpost>,
    },
    Errand {
        id: OutpostId,
        errand: Errand,
    },
    ShutOutpost {
        id: OutpostId,
        refusal: Refusal,
    },
    /// `_done` is dropped once the order has been carried out.
    Order {
        lobby: Arc<Lobby>,
        order: Arc<Order>,
        _done: oneshot::Sender<()>,
    },
    Stop,
}

pub(crate) struct Arrival {
    pub lobby: Arc<Lobby>,
    pub applicant: Applicant,
    pub socket: Socket,
    /// Kept for as long as the socket.
    pub presence: Option<Arc<()>>,
}

pub(crate) struct Applicant {
    pub joiner: Joiner,
    /// Their saved fields, unless the room is thought to have them.
    pub holding: Option<Holding>,
    /// Whether a seat that they hold already is to take this name too.
    pub renames: bool,
    pub summons: Summons,
    pub sanctions: Sanctions,
    /// Keep the room and the player at this node until the directory has them.
    pub holds: Vec<Hold>,
}

struct Mailbox {
    sender: mpsc::Sender<Mail>,
    meter: Arc<Meter>,
}

#[derive(Clone)]
pub(crate) struct Workers(Arc<[Mailbox]>);

impl Workers {
    /// Returns the threads too. They end after [`Workers::stop`].
    pub fn start(
        count: NonZeroUsize,
        markers: &Markers,
        tenure: &Arc<Tenure>,
    ) -> io::Result<(Workers, Vec<JoinHandle<()>>)> {
        let (log, log_thread) = Log::start()?;
        let mut threads = vec![log_thread];
        let mut mailboxes = Vec::new();
        for index in 0..count.get() {
            let (sender, mail) = mpsc::channel();
            let (phases, meter) = (Phases::of_worker(index, count), Arc::<Meter>::default());
            let stopwatch = Stopwatch::new(Arc::clone(&meter));
            let tools = Tools {
                worker: WorkerId(index),
                buffers: Buffers::new(),
                log: log.clone(),
                marker: markers.of_worker(index),
            };
            let tenure = Arc::clone(tenure);
            let thread = std::thread::Builder::new()
                .name(format!("worker-{index}"))
                .stack_size(STACK_BYTES)
                .spawn(move || Worker::new(phases, tools).run(&mail, stopwatch, &tenure))?;
            threads.push(thread);
            mailboxes.push(Mailbox { sender, meter });
        }
        Ok((Workers(mailboxes.into()), threads))
    }

    /// For a new room, unless even that one is busy for more than this part of its time.
    pub fn least_loaded(&self, most: f64) -> Result<WorkerId, Refusal> {
        self.least_loaded_but(|worker| self.meter(worker).projected() > most)
            .ok_or(Refusal::ServerFull)
    }

    fn least_loaded_but(&self, is_out: impl Fn(WorkerId) -> bool) -> Option<WorkerId> {
        let open = (0..self.0.len()).map(WorkerId).filter(|worker| !is_out(*worker));
        let ranked = open.map(|worker| (self.meter(worker).rank(), worker));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, worker)| worker)
    }

    /// For choosing between nodes.
    pub fn mean_rank(&self) -> f64 {
        self.0.iter().map(|mailbox| mailbox.meter.rank()).sum::<f64>() / self.0.len() as f64
    }

    /// For each, the part of its time that it is busy.
    pub fn loads(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|mailbox| mailbox.meter.busy())
    }

    pub fn open(&self, worker: WorkerId, plan: Plan) {
        let load = Load::new(self.meter(worker), ROOM_WEIGHT);
        self.post(worker, Mail::Open { plan: Box::new(plan), load });
    }

    pub fn join(&self, (worker, room): Place, arrival: Arrival) {
        let load = Load::new(self.meter(worker), 1);
        self.post(worker, Mail::Join { room, arrival: Box::new(arrival), load });
    }

    pub fn nudge(&self, (worker, room): Place, player: PlayerId, nudge: Nudge) {
        self.post(worker, Mail::Nudge { room, player, nudge });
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

    fn meter(&self, worker: WorkerId) -> &Arc<Meter> {
        &self.0[worker.0].meter
    }

    fn post(&self, worker: WorkerId, mail: Mail) {
        // This fails only once the server has stopped, and dropping the mail closes its socket.
        self.0[worker.0].sender.send(mail).ok();
    }
}
