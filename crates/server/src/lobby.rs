//! The door to one game's rooms: takes a greeted socket, wakes its room if that sleeps, and posts
//! it to the right worker.

use std::sync::{Arc, Once};
use std::time::Duration;

use parking_lot::Mutex;
use tickroom_engine::Schema;
use tickroom_room::wire::Hello;
use tickroom_room::{Joiner, PlayerId, Refusal, Time};
use tokio::sync::{RwLock, watch};

use crate::agents::Agents;
use crate::boards::Boards;
use crate::cluster::Routed;
use crate::directory::{Answer, Bar, Directory, Opening, Request, RoomId, Visitor};
use crate::faults::Faults;
use crate::identity::guest_name;
use crate::log::printable;
use crate::matchmaking::{FarRooms, Guesses, Matchmaker};
use crate::metrics::GameMetrics;
use crate::players::{Holding, Players};
use crate::server::Services;
use crate::socket::Socket;
use crate::store::rooms::{Label, SavedRoom};
use crate::worker::{Applicant, Arrival, Nudge, Origin, Plan};
use crate::{Release, clock};

const SWEEP_GAP: Duration = Duration::from_secs(1);
const MATCH_GAP: Duration = Duration::from_millis(250);
const FULL_REPORT_GAP: Duration = Duration::from_secs(60);

pub(crate) struct Lobby {
    pub game: Arc<str>,
    pub services: Services,
    pub metrics: Arc<GameMetrics>,
    /// Joins share it. A switch of builds, or the server's stop, has it alone and so knows that no
    /// room opens or wakes meanwhile.
    pub door: RwLock<Door>,
    pub directory: Mutex<Directory>,
    /// Locked before the directory, by whoever needs both.
    pub matchmaker: Mutex<Matchmaker>,
    pub guesses: Mutex<Guesses>,
    pub far_rooms: FarRooms,
    /// In a cluster: held while claimed rooms are listed, and while a node is chosen for a newcomer.
    pub adopting: Mutex<()>,
    pub placing: Arc<tokio::sync::Mutex<()>>,
    chores: Once,
    pub players: Players,
    pub boards: Boards,
    pub agents: Agents,
    pub faults: Faults,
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

impl Door {
    /// The release, if it is the one that a page has.
    pub fn open_to(&self, is_theirs: impl Fn([u8; 8]) -> bool) -> Result<&Arc<Release>, Refusal> {
        match &self.release {
            _ if self.closed => Err(Refusal::ServerClosing),
            Some(release) if is_theirs(release.page_hash()) => Ok(release),
            _ => Err(Refusal::BuildChanged),
        }
    }
}

impl Lobby {
    pub fn new(game: Arc<str>, services: Services) -> Lobby {
        let (store, owner) = (Arc::clone(&services.store), Arc::clone(&game));
        let amend_save = Box::new(move |name: &Arc<str>, players| match players {
            Some(players) => store.relabel(&owner, name, players),
            None => store.delete(&owner, name),
        });
        Lobby {
            metrics: Arc::new(services.metrics.of_game(&game)),
            game,
            door: RwLock::default(),
            matchmaker: Mutex::default(),
            guesses: Mutex::new(Guesses::new()),
            far_rooms: FarRooms::default(),
            adopting: Mutex::default(),
            placing: Arc::default(),
            chores: Once::new(),
            players: Players::new(),
            boards: Boards::new(),
            agents: Agents::default(),
            faults: Faults::default(),
            directory: Mutex::new(Directory::new(Arc::clone(&services.config), amend_save)),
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
    pub fn admit(self: &Arc<Lobby>, hello: Hello, routed: Routed, socket: Socket) {
        let lobby = Arc::clone(self);
        self.services.runtime.spawn(async move {
            let mut socket = Some(socket);
            if let Err(refusal) = lobby.escort(hello, routed, &mut socket).await {
                if refusal == Refusal::ServerFull {
                    lobby.report_full();
                }
                socket.expect("only a socket that is let in is taken").close(Some(refusal));
            }
        });
    }

    /// Starts what goes on by itself for as long as the server runs.
    pub fn start_chores(self: &Arc<Lobby>) {
        let runtime = &self.services.runtime;
        self.chores.call_once(|| {
            runtime.spawn(Arc::clone(self).keep_sweeping());
            runtime.spawn(Arc::clone(self).keep_matching());
            runtime.spawn(Arc::clone(self).keep_tidying());
        });
    }

    /// Ends the sleeping rooms whose time is up.
    async fn keep_sweeping(self: Arc<Lobby>) {
        loop {
            tokio::time::sleep(SWEEP_GAP).await;
            let door = self.door.read().await;
            let Some(release) = door.release.as_ref().filter(|_| !door.closed) else { continue };
            let now = clock::now();
            if release.build.schema.saves_on_leave() && self.see_off(release, now).await.is_err() {
                continue;
            }
            self.directory.lock().end_overdue(now);
        }
    }

    /// Lets the queue's waiting times take effect.
    async fn keep_matching(self: Arc<Lobby>) {
        loop {
            let has_queue = self.matchmaker.lock().pass(&self);
            self.report_openings().await;
            tokio::time::sleep(if has_queue { MATCH_GAP } else { SWEEP_GAP }).await;
        }
    }

    /// Wakes the rooms that are about to end with players in them, so that `leave` runs for each.
    async fn see_off(self: &Arc<Lobby>, release: &Arc<Release>, now: Time) -> Result<(), Refusal> {
        let players = self.directory.lock().one_player_of_each_overdue(now);
        for player in players {
            self.leave_sleeping_room(release, player).await?;
        }
        Ok(())
    }

    /// How logs name a room.
    pub fn address_of(&self, room: &str) -> String {
        printable(&format!("{}/{room}", self.game))
    }

    async fn escort(
        self: &Arc<Lobby>,
        hello: Hello,
        Routed { entrant, mut holds, placing: _placing }: Routed,
        socket: &mut Option<Socket>,
    ) -> Result<(), Refusal> {
        let Hello { room: name, name: given_name, watch, options, resume, build, .. } = hello;
        let door = self.door.read().await;
        let release = door.open_to(|page| page == build)?;
        let schema = &release.build.schema;
        if !watch {
            entrant.check_account(schema)?;
        }
        let given_name = given_name.map(|name| entrant.check_name(schema, &name)).transpose()?;
        let renames = given_name.is_none() && entrant.chosen_name.is_some();
        let player_name = given_name
            .or(entrant.chosen_name.clone())
            .unwrap_or_else(|| guest_name(entrant.player));
        let joiner =
            Joiner { player: entrant.seated_as, name: player_name, watch, options, resume };

        let mut request = Request {
            visitor: visitor(&joiner),
            name: name.as_deref(),
            resuming: resume.is_some(),
            is_guest: entrant.is_guest,
            kicked_from: &entrant.sanctions.kicked_from,
            loaded: None,
            fresh_name: None,
            is_booked: false,
        };
        request.is_booked = self.may_be_booked_afar(request);
        self.matchmaker.lock().check_entry(&self.directory.lock(), request)?;
        if !watch && self.services.cluster.is_some() {
            // Nobody gives up a seat elsewhere for one that they cannot have. A booking has its seat.
            if !request.is_booked {
                self.directory.lock().returns_to(request, clock::now())?;
            }
            holds.extend(self.gather(&entrant.ids, !request.resuming).await?);
        }
        let mut holding = None;
        if !watch && !schema.players.saved.is_empty() {
            let returns_to = || {
                let (directory, now) = (self.directory.lock(), clock::now());
                if schema.saves_on_leave() {
                    directory.check_exit(entrant.seated_as, now)?;
                }
                directory.returns_to(request, now)
            };
            if returns_to()?.is_none() {
                self.leave_sleeping_room(release, entrant.seated_as).await?;
            }
            holding = self.take_holding(schema, &entrant, returns_to).await?;
            // The room that they were leaving may have failed to open just now.
            returns_to()?;
        }
        let (mut _order, mut far_summons) = (None, None);
        if let Some(name) = request.name.filter(|_| request.is_booked) {
            _order = Some(self.far_rooms.entering.lock().await);
            far_summons = self.redeem_afar(joiner.player, name).await;
            request.is_booked = far_summons.is_some();
        }

        let (mut turn, mut loaded, mut fresh_name) = (None, None, None::<Arc<str>>);
        loop {
            // Posting under the lock keeps a room's mail in the order of the directory's decisions.
            let asleep = {
                let request = Request { fresh_name: fresh_name.as_deref(), ..request };
                let mut matchmaker = self.matchmaker.lock();
                let (mut directory, workers) = (self.directory.lock(), &self.services.workers);
                matchmaker.check_entry(&directory, request)?;
                // A match that is coming back is not a new room, so it is never turned away for load.
                let most =
                    if request.resuming { f64::INFINITY } else { self.services.config.max_load };
                match directory.reserve(request, clock::now(), || workers.least_loaded(most))? {
                    Answer::Reserved { room, worker, opening } => {
                        if let Some(opening) = opening {
                            workers.open(worker, self.plan(room, release, opening, loaded));
                        }
                        let presence = (!watch).then(|| self.presence(entrant.player));
                        let (lobby, socket) =
                            (Arc::clone(self), socket.take().expect("it is let in once"));
                        let booked = request
                            .name
                            .filter(|_| !watch)
                            .and_then(|name| matchmaker.redeem(joiner.player, name));
                        let summons = far_summons.or(booked).unwrap_or_default();
                        let sanctions = entrant.sanctions.clone();
                        let applicant =
                            Applicant { joiner, holding, renames, summons, sanctions, holds };
                        workers
                            .join((worker, room), Arrival { lobby, applicant, socket, presence });
                        return Ok(());
                    }
                    Answer::Load { room, name } => Some((room, name)),
                    Answer::Name => None,
                }
            };
            let Some((room, name)) = asleep else {
                let (name, hold) = self
                    .fresh_room(self.services.cluster.as_ref().expect("only a cluster asks"))
                    .await?;
                holds.push(hold);
                fresh_name = Some(name);
                continue;
            };
            if turn.is_none() {
                // Whoever has the turn now may be waking this very room, so ask again afterwards.
                turn = Some(self.waking.lock().await);
                continue;
            }
            drop(loaded.take());
            let read = self.read_room(schema, room, &name).await?;
            (request.loaded, loaded) = (Some(room), Some(read));
        }
    }

    /// Call it with the turn at waking.
    async fn read_room(
        &self,
        schema: &Schema,
        room: RoomId,
        name: &Arc<str>,
    ) -> Result<(SavedRoom, Vec<Holding>), Refusal> {
        let read = async {
            let saved = self.services.store.load(&self.game, name).await?;
            let seated = self.directory.lock().players(room);
            self.count_guests(schema, room, &seated).await?;
            Ok((saved, self.holdings_of(schema, &seated).await?))
        };
        read.await.map_err(|error| self.cannot_read(name, &error))
    }

    /// Wakes the room that a player is moving from, so that its `leave` runs while it still has
    /// their saved fields. Later, what it took from them would be doubled and what it gave lost.
    pub(crate) async fn leave_sleeping_room(
        self: &Arc<Lobby>,
        release: &Arc<Release>,
        player: PlayerId,
    ) -> Result<(), Refusal> {
        let home = || self.directory.lock().sleeping_home(player, clock::now());
        if home().is_none() {
            return Ok(());
        }
        let _turn = self.waking.lock().await;
        let Some((room, name)) = home() else { return Ok(()) };
        let loaded = self.read_room(&release.build.schema, room, &name).await?;
        if !loaded.1.is_empty() {
            let (mut directory, workers) = (self.directory.lock(), &self.services.workers);
            let worker = workers.least_loaded(f64::INFINITY)?;
            if let Some(opening) = directory.wake(room, worker) {
                workers.open(worker, self.plan(room, release, opening, Some(loaded)));
                workers.nudge((worker, room), player, Nudge::Evict(Refusal::Replaced));
            }
        }
        Ok(())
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
        loaded: Option<(SavedRoom, Vec<Holding>)>,
    ) -> Plan {
        let mut holdings = Vec::new();
        let origin = match opening {
            Opening::New { name, automatic } => Origin::New { name, automatic },
            Opening::Woken { ends_at } => {
                let (saved, held) = loaded.expect("only a loaded room is woken");
                holdings = held;
                Origin::Saved { saved, ends_at }
            }
        };
        Plan { room, lobby: Arc::clone(self), release: Arc::clone(release), origin, holdings }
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
