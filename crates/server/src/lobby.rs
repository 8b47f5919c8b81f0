//! The door to one game's rooms: takes a greeted socket, wakes its room if that sleeps, and posts
//! it to the right worker.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tickroom_room::wire::Hello;
use tickroom_room::{Joiner, Refusal, Time};
use tokio::sync::{RwLock, watch};

use crate::directory::{Answer, Bar, Directory, Opening, Request, RoomId, Visitor};
use crate::identity::{guest_name, player_id};
use crate::log::printable;
use crate::metrics::GameMetrics;
use crate::server::Services;
use crate::socket::Socket;
use crate::store::rooms::{Label, SavedRoom};
use crate::worker::{Origin, Plan};
use crate::{Release, clock};

const SWEEP_GAP: Duration = Duration::from_secs(1);
const FULL_REPORT_GAP: Duration = Duration::from_secs(60);

pub(crate) struct Lobby {
    pub game: Arc<str>,
    pub services: Services,
    pub metrics: Arc<GameMetrics>,
    /// Joins share it. A switch of builds, or the server's stop, has it alone and so knows that no
    /// room opens or wakes meanwhile.
    pub door: RwLock<Door>,
    pub directory: Mutex<Directory>,
    /// The latest handler error in any of these rooms, for pages under `dev` to show.
    pub last_fault: watch::Sender<Option<String>>,
    /// Held from reading a save to waking its room, which therefore cannot have run in between.
    waking: tokio::sync::Mutex<()>,
    full_reported_at: Mutex<Option<Time>>,
}

#[derive(Default)]
pub(crate) struct Door {
    /// Absent until the game has built once.
    pub release: Option<Arc<Release>>,
    pub closed: bool,
}

impl Lobby {
    pub fn new(game: Arc<str>, services: Services) -> Lobby {
        let (store, owner) = (Arc::clone(&services.store), Arc::clone(&game));
        let delete_save = Box::new(move |name: &Arc<str>| store.delete(&owner, name));
        Lobby {
            metrics: Arc::new(services.metrics.of_game(&game)),
            game,
            door: RwLock::default(),
            directory: Mutex::new(Directory::new(Arc::clone(&services.config), delete_save)),
            last_fault: watch::Sender::new(None),
            waking: tokio::sync::Mutex::default(),
            full_reported_at: Mutex::default(),
            services,
        }
    }

    /// Lists a room from before the restart. `blamed` says that the server died in its code.
    pub fn list_stored(&self, label: &Label, bytes: u64, blamed: bool) {
        let (now, delay) = (clock::now(), self.services.config.crash_delay);
        let report = |verdict: &str| {
            let (room, crashes) = (self.address_of(&label.name), label.crashes);
            tracing::warn!(
                "{room}: the server died in this room's code (crash {crashes}); {verdict}"
            );
        };
        let bar = match label.crashes {
            _ if !blamed => None,
            ..=1 => {
                report("it is restored");
                None
            }
            2 => {
                report(&format!("it is delayed for {} s", delay.as_secs()));
                Some(Bar::DelayedUntil(clock::after(now, delay)))
            }
            _ if label.persistent => {
                report("it is suspended until a deploy or a restart");
                Some(Bar::Suspended)
            }
            _ => {
                report("it is ended");
                return self.services.store.delete(&self.game, &label.name);
            }
        };
        self.directory.lock().list_stored(label, bytes, bar, now);
    }

    /// Returns at once. The socket gets to its room, or is told why not.
    pub fn admit(self: &Arc<Lobby>, hello: Hello, socket: Socket) {
        self.services.runtime.spawn(Arc::clone(self).escort(hello, socket));
    }

    /// Ends the sleeping rooms whose time is up, for as long as the server runs.
    pub async fn keep_sweeping(self: Arc<Lobby>) {
        loop {
            tokio::time::sleep(SWEEP_GAP).await;
            let door = self.door.read().await;
            if door.release.is_some() && !door.closed {
                self.directory.lock().end_overdue(clock::now());
            }
        }
    }

    /// How logs name a room.
    pub fn address_of(&self, room: &str) -> String {
        printable(&format!("{}/{room}", self.game))
    }

    async fn escort(self: Arc<Lobby>, hello: Hello, socket: Socket) {
        let door = self.door.read().await;
        let release = match &door.release {
            _ if door.closed => return socket.close(Some(Refusal::ServerClosing)),
            Some(release) if hello.build == release.page_hash() => release,
            _ => return socket.close(Some(Refusal::BuildChanged)),
        };
        let Hello { token, room: name, name: given_name, watch, options, resume, .. } = hello;
        let player = player_id(&token);
        let player_name = given_name.unwrap_or_else(|| guest_name(player));
        let joiner = Joiner { player, name: player_name, watch, options, resume };

        let mut request = Request {
            visitor: visitor(&joiner),
            name: name.as_deref(),
            resuming: resume.is_some(),
            loaded: None,
        };
        let (mut turn, mut loaded) = (None, None);
        let refusal = loop {
            // Posting under the lock keeps a room's mail in the order of the directory's decisions.
            let (room, name) = {
                let (mut directory, workers) = (self.directory.lock(), &self.services.workers);
                // A match that is coming back is not a new room, so it is never turned away for load.
                let most =
                    if request.resuming { f64::INFINITY } else { self.services.config.max_load };
                match directory.reserve(request, clock::now(), || workers.least_loaded(most)) {
                    Ok(Answer::Reserved { room, worker, opening }) => {
                        if let Some(opening) = opening {
                            workers.open(worker, self.plan(room, release, opening, loaded));
                        }
                        return workers.join(worker, room, Arc::clone(&self), joiner, socket);
                    }
                    Ok(Answer::Load { room, name }) => (room, name),
                    Err(refusal) => break refusal,
                }
            };
            if turn.is_none() {
                // Whoever has the turn now may be waking this very room, so ask again afterwards.
                turn = Some(self.waking.lock().await);
                continue;
            }
            match self.services.store.load(&self.game, &name).await {
                Ok(saved) => (request.loaded, loaded) = (Some(room), Some(saved)),
                Err(error) => break self.cannot_read(&name, &error),
            }
        };
        if refusal == Refusal::ServerFull {
            self.report_full();
        }
        socket.close(Some(refusal));
    }

    fn report_full(&self) {
        let (now, mut reported_at) = (clock::now(), self.full_reported_at.lock());
        self.metrics.refused_rooms.inc();
        if reported_at.is_none_or(|at| clock::between(at, now) >= FULL_REPORT_GAP) {
            *reported_at = Some(now);
            let least = self.services.workers.loads().fold(1.0, f64::min) * 100.0;
            tracing::warn!(
                "{}: new rooms are refused with server-full; the least busy worker is at {least:.0}%. \
                 See --max-load, --max-rooms and the limits on saves",
                self.game
            );
        }
    }

    fn plan(
        self: &Arc<Lobby>,
        room: RoomId,
        release: &Arc<Release>,
        opening: Opening,
        loaded: Option<SavedRoom>,
    ) -> Plan {
        let origin = match opening {
            Opening::New { name, automatic } => Origin::New { name, automatic },
            Opening::Woken { ends_at } => {
                Origin::Saved { saved: loaded.expect("only a loaded room is woken"), ends_at }
            }
        };
        Plan { room, lobby: Arc::clone(self), release: Arc::clone(release), origin }
    }

    /// The room is still there, so the client is told to try again.
    fn cannot_read(&self, room: &str, error: &sqlx::Error) -> Refusal {
        tracing::error!("{}: cannot read its save: {error}", self.address_of(room));
        let message = "The server cannot read this room just now. Nothing in it has been changed.";
        Refusal::RoomDelayed.worded(message)
    }
}

pub(crate) fn visitor(joiner: &Joiner) -> Visitor {
    if joiner.watch { Visitor::Watcher } else { Visitor::Player(joiner.player) }
}
