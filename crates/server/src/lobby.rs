//! The door to one build's rooms: takes a greeted socket and posts it to the right worker.

use std::sync::Arc;

use parking_lot::Mutex;
use tickroom_room::wire::Hello;
use tickroom_room::{Joiner, Refusal};
use tokio::sync::watch;

use crate::directory::{Capacity, Directory, Visitor};
use crate::identity::{guest_name, player_id};
use crate::socket::Socket;
use crate::worker::Workers;
use crate::{Config, Release};

pub(crate) struct Lobby {
    pub game: Arc<str>,
    pub release: Release,
    pub directory: Mutex<Directory>,
    /// The latest handler error in any of these rooms, for pages under `dev` to show.
    pub last_fault: watch::Sender<Option<String>>,
    workers: Workers,
}

impl Lobby {
    pub fn new(game: Arc<str>, release: Release, workers: Workers, config: &Config) -> Lobby {
        let capacity = Capacity {
            rooms: config.max_rooms,
            seats: release.build.schema.seats.into(),
            watchers: config.max_watchers,
        };
        Lobby {
            game,
            release,
            directory: Mutex::new(Directory::new(capacity)),
            last_fault: watch::Sender::new(None),
            workers,
        }
    }

    pub fn tick_rate(&self) -> u32 {
        self.release.build.schema.tick_rate
    }

    pub fn admit(self: &Arc<Lobby>, hello: Hello, socket: Socket) {
        if hello.build != self.release.page_hash() {
            return socket.close(Some(Refusal::BuildChanged));
        }
        let player = player_id(&hello.token);
        let name = hello.name.unwrap_or_else(|| guest_name(player));
        let joiner = Joiner {
            player,
            name,
            watch: hello.watch,
            options: hello.options,
            resume: hello.resume,
        };

        // Posting under the lock keeps a room's mail in the order of the directory's decisions:
        // it opens before anyone joins it, and nobody joins after it is told to end.
        let mut directory = self.directory.lock();
        let pick_worker = || self.workers.least_loaded();
        match directory.reserve(visitor(&joiner), hello.room.as_deref(), pick_worker) {
            Ok(place) => {
                if let Some(name) = place.opened {
                    self.workers.open(place.worker, place.room, name, Arc::clone(self));
                }
                self.workers.join(place.worker, place.room, joiner, socket);
            }
            Err(refusal) => socket.close(Some(refusal)),
        }
    }

    /// Ends every room, telling its players why, and turns later ones away for the same reason.
    pub fn close(&self, refusal: Refusal) {
        let rooms = self.directory.lock().close(refusal.clone());
        for (room, worker) in rooms {
            self.workers.end(worker, room, refusal.clone());
        }
    }
}

pub(crate) fn visitor(joiner: &Joiner) -> Visitor {
    if joiner.watch { Visitor::Watcher } else { Visitor::Player(joiner.player) }
}
