//! Starts and stops the listener, the HTTP runtime and the worker threads.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;

use tickroom_room::Refusal;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio_util::task::AbortOnDropHandle;

use crate::socket::Farewells;
use crate::worker::Workers;
use crate::{Config, Game, http};

/// Deep enough for a crowd that connects at once.
const ACCEPT_BACKLOG: u32 = 4096;

/// A bound server. Dropping it does the same as [`Server::stop`].
pub struct Server {
    address: SocketAddr,
    config: Arc<Config>,
    games: Vec<Arc<Game>>,
    listener: Option<TcpListener>,
    accepting: Option<AbortOnDropHandle<()>>,
    workers: Workers,
    threads: Vec<JoinHandle<()>>,
    farewells: Farewells,
    runtime: Runtime,
}

impl Server {
    /// Takes the address. Connections wait until [`Server::start`].
    pub fn bind(address: SocketAddr, config: Config) -> io::Result<Server> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .max_blocking_threads(2)
            .thread_name("http")
            .enable_all()
            .build()?;
        let listener = runtime.block_on(async { listen(address) })?;
        let (workers, threads) = Workers::start(config.workers)?;
        Ok(Server {
            address: listener.local_addr()?,
            config: Arc::new(config),
            games: Vec::new(),
            listener: Some(listener),
            accepting: None,
            workers,
            threads,
            farewells: Farewells::new(runtime.handle().clone()),
            runtime,
        })
    }

    /// The real address, also when port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Adds a game at `/<name>/`.
    ///
    /// # Panics
    /// If the server has started.
    pub fn add_game(&mut self, name: &str) -> Arc<Game> {
        assert!(self.accepting.is_none(), "games are added before the server starts");
        let game = Arc::new(Game::new(name, Arc::clone(&self.config), self.workers.clone()));
        self.games.push(Arc::clone(&game));
        game
    }

    /// Begins to answer, on the server's own threads.
    pub fn start(&mut self) {
        let Some(listener) = self.listener.take() else { return };
        let app = http::App {
            config: Arc::clone(&self.config),
            games: self.games.clone(),
            farewells: self.farewells.clone(),
        };
        let task = self.runtime.spawn(http::serve(listener, app));
        self.accepting = Some(AbortOnDropHandle::new(task));
    }

    /// Sends every player `server-closing`, and returns when the sockets have closed.
    pub fn stop(self) {
        drop(self);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.accepting = None;
        for live in self.games.iter().filter_map(|game| game.live()) {
            live.lobby.close(Refusal::ServerClosing);
        }
        self.workers.stop();
        for thread in self.threads.drain(..) {
            // The panic hook has already reported a thread that failed.
            thread.join().ok();
        }
        self.runtime.block_on(self.farewells.finish());
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Unix this lets a restart have its port back at once. On Windows it would let two
    // programs share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(ACCEPT_BACKLOG)
}
