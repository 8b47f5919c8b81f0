//! Starts and stops the data folder, the listener, the HTTP runtime and the worker threads.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;

use tickroom_room::Refusal;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{Handle, Runtime};
use tokio_util::task::AbortOnDropHandle;

use crate::boards::Verifiers;
use crate::brain::Brain;
use crate::cluster::{Cluster, Tenure};
use crate::games::Games;
use crate::lobby::Lobby;
use crate::metrics::Metrics;
use crate::replays::Cache;
use crate::socket::Farewells;
use crate::store::rooms::{self, Label};
use crate::store::{DataFolder, Markers, Store};
use crate::worker::{Order, Workers};
use crate::{Config, Game, StoreError, clock, http};

/// Deep enough for a crowd that connects at once.
const ACCEPT_BACKLOG: u32 = 4096;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot listen: {0}")]
    Listen(io::Error),
    #[error("cannot listen for other nodes on {address}: {error}")]
    Peers { address: SocketAddr, error: io::Error },
    #[error("cannot start a thread: {0}")]
    Threads(io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// What all the games of a server share.
#[derive(Clone)]
pub(crate) struct Services {
    pub config: Arc<Config>,
    pub workers: Workers,
    pub store: Arc<Store>,
    pub cluster: Option<Arc<Cluster>>,
    pub metrics: Arc<Metrics>,
    pub verifiers: Arc<Verifiers>,
    pub cache: Arc<Cache>,
    pub brain: Option<Arc<Brain>>,
    pub runtime: Handle,
}

/// A bound server. Dropping it does the same as [`Server::stop`].
pub struct Server {
    address: SocketAddr,
    pub(crate) services: Services,
    pub(crate) games: Games,
    /// The stored rooms that no game has yet been given, with the sizes of their saves.
    stored: Vec<(Label, u64)>,
    /// The instances of the rooms in whose code the last run died.
    blamed: Vec<i64>,
    listener: Option<TcpListener>,
    accepting: Option<AbortOnDropHandle<()>>,
    /// Empty once the server has stopped.
    threads: Vec<JoinHandle<()>>,
    farewells: Farewells,
    runtime: Runtime,
    markers: Markers,
    // Last, so that the lock outlasts every use of the folder.
    pub(crate) folder: DataFolder,
}

impl Server {
    /// Takes the data folder and the address, and raises the epoch. Connections wait until
    /// [`Server::start`].
    pub fn bind(address: SocketAddr, config: Config) -> Result<Server, StartError> {
        // First, so that the same command run twice names the first server, and not just its port.
        let folder = DataFolder::take(config.data.as_deref())?;
        // In a cluster it also carries the traffic of players whose rooms are elsewhere.
        let runtime =
            http_runtime(if config.cluster.is_some() { config.workers.get() } else { 1 })?;
        let (listener, address) = bind(&runtime, address)?;
        folder.sign(address)?;

        let markers = Markers::open(folder.path(), config.workers.get())?;
        let games = Games::default();
        let (cluster, store) = runtime.block_on(async {
            let Some(shared) = &config.cluster else {
                folder.ensure_unshared()?;
                return Ok((
                    None,
                    Store::on_disk(&folder.database(), config.max_result_bytes).await?,
                ));
            };
            let joined =
                Cluster::join(shared, (games.clone(), &folder), config.max_result_bytes).await;
            joined.map(|(cluster, store)| (Some(cluster), store))
        })?;
        let (store, blamed, stored) = runtime.block_on(async {
            let blamed = store.begin_run(&markers).await?;
            let stored =
                if cluster.is_some() { Vec::new() } else { rooms::list(store.reader()).await? };
            Ok::<_, StoreError>((Arc::new(store), blamed, stored))
        })?;
        let tenure = cluster
            .as_ref()
            .map_or_else(|| Arc::new(Tenure::endless()), |it| Arc::clone(&it.tenure));
        runtime.spawn(Arc::clone(&store).keep_writing());

        let (workers, threads) =
            Workers::start(config.workers, &markers, &tenure).map_err(StartError::Threads)?;
        let handle = runtime.handle().clone();
        Ok(Server {
            address,
            farewells: Farewells::new(handle.clone()),
            services: Services {
                brain: config
                    .model
                    .clone()
                    .map(|model| Arc::new(Brain::new(model, Arc::clone(&store)))),
                config: Arc::new(config),
                workers,
                store,
                cluster,
                metrics: Arc::new(Metrics::new()),
                verifiers: Arc::default(),
                cache: Arc::default(),
                runtime: handle,
            },
            games,
            stored,
            blamed,
            listener: Some(listener),
            accepting: None,
            threads,
            runtime,
            markers,
            folder,
        })
    }

    /// The real address, also when port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// `https` if it has a certificate, and otherwise `http`.
    pub fn scheme(&self) -> &'static str {
        if self.services.config.certificate.is_some() { "https" } else { "http" }
    }

    /// Adds a game at `/<name>/`, with the rooms that are stored under that name. It has no build
    /// until a [`Game::switch`].
    ///
    /// # Panics
    /// If the server has started.
    pub fn add_game(&mut self, name: &str) -> Arc<Game> {
        assert!(self.accepting.is_none(), "games are added before the server starts");
        let lobby = Lobby::new(name.into(), self.services.clone());
        for (label, bytes) in self.stored.extract_if(.., |(label, _)| &*label.game == name) {
            lobby.list_stored(&label, bytes, self.blamed.contains(&label.instance));
        }
        let game = Arc::new(Game::new(lobby));
        self.games.add(Arc::clone(&game));
        game
    }

    /// Begins to answer, on the server's own threads.
    pub fn start(&mut self) {
        let Some(listener) = self.listener.take() else { return };
        self.stored = Vec::new();
        for game in self.games.all() {
            game.lobby.directory.lock().grant_grace(clock::now());
            game.lobby.start_chores();
        }
        let config = Arc::clone(&self.services.config);
        let cluster = self.services.cluster.clone();
        let app = Arc::new(http::App::new(
            config,
            self.games.clone(),
            self.farewells.clone(),
            cluster.clone(),
        ));
        if let Some(cluster) = cluster {
            self.runtime.block_on(cluster.start(&self.services, Arc::clone(&app)));
        }
        let task = self.runtime.spawn(http::serve(listener, app));
        self.accepting = Some(AbortOnDropHandle::new(task));
    }

    /// Calls `ousted` if other nodes take this one's lease. It can then do nothing more, and has to be dropped.
    pub fn on_ousted(&self, ousted: impl FnOnce() + Send + 'static) {
        if let Some(cluster) = self.services.cluster.clone() {
            self.runtime.spawn(async move {
                cluster.ousted.cancelled().await;
                ousted();
            });
        }
    }

    /// Sends every player `server-closing`, and saves every room at the last tick that it ran.
    /// It fails if those saves did not reach the disk.
    pub fn stop(mut self) -> Result<(), StoreError> {
        self.shut_down()
    }

    fn shut_down(&mut self) -> Result<(), StoreError> {
        if self.threads.is_empty() {
            return Ok(());
        }
        self.accepting = None;
        let Services { workers, store, cluster, .. } = &self.services;
        cluster.iter().for_each(|cluster| cluster.close());
        let saved = self.runtime.block_on(async {
            for game in self.games.all() {
                game.lobby.door.write().await.closed = true;
                let (refusal, ended) = (Refusal::ServerClosing, Default::default());
                workers.order(&game.lobby, Order::Shelve { refusal, ended }).await;
            }
            self.markers.end_run();
            match cluster {
                None => store.flush().await,
                Some(cluster) if cluster.ousted.is_cancelled() => Ok(()),
                Some(cluster) => store.flush().await.and(cluster.leave().await),
            }
        });

        workers.stop();
        for thread in self.threads.drain(..) {
            // The panic hook has already reported a thread that failed.
            thread.join().ok();
        }
        self.runtime.block_on(async { tokio::join!(store.close(), self.farewells.finish()) });
        cluster.iter().for_each(|cluster| cluster.forget());
        Ok(saved?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.shut_down() {
            tracing::error!("the last saves are lost: {error}");
        }
    }
}

pub(crate) fn http_runtime(threads: usize) -> Result<Runtime, StartError> {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .max_blocking_threads(2)
        .thread_name("http")
        .enable_all()
        .build()
        .map_err(StartError::Threads)
}

/// Also returns the real address.
pub(crate) fn bind(
    runtime: &Runtime,
    address: SocketAddr,
) -> Result<(TcpListener, SocketAddr), StartError> {
    let listener = runtime.block_on(async { listen(address) }).map_err(StartError::Listen)?;
    let address = listener.local_addr().map_err(StartError::Listen)?;
    Ok((listener, address))
}

pub(crate) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Unix this lets a restart have its port back at once. On Windows it would let two
    // programs share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(ACCEPT_BACKLOG)
}
