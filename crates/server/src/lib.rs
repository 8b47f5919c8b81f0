//! Serves games: their pages over HTTP, and their rooms over WebSockets.
//!
//! A player's connection passes through three hands:
//!
//! 1. `http`, on a small tokio runtime, serves the page, upgrades the socket and reads the hello.
//! 2. The game's `lobby` picks a room, wakes it if it sleeps, and reserves a place in it. Its lock
//!    is taken when someone comes or goes and when a room is saved, never for a message.
//! 3. The `worker` thread that owns the room takes the raw socket. It sleeps between ticks and no
//!    message wakes it: at each tick it reads every socket once, steps the room and writes once.
//!
//! Workers hand saves and results to the `store`, and never wait for the disk. In a `cluster`, a socket
//! may first be passed to the node that has its room.
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use tickroom_server::{Config, Release, Server, Switch};
//!
//! let build = tickroom_rules::Build::load("examples/coins".as_ref())?;
//! let mut server = Server::bind("127.0.0.1:0".parse()?, Config::default())?;
//! server.add_game("coins").switch_blocking(Release::new(build), Switch::Deploy)?;
//! server.start();
//! println!("http://{}/coins/", server.address());
//! server.stop()?;
//! # Ok(())
//! # }
//! ```

pub mod admin;
mod agents;
mod boards;
mod brain;
mod builds;
mod censor;
pub mod clock;
mod cluster;
mod config;
mod directory;
pub mod export;
mod faults;
mod game;
mod games;
mod guard;
mod http;
mod identity;
pub mod jwt;
mod lobby;
mod log;
mod matchmaking;
mod metrics;
#[cfg(test)]
mod mutation;
mod outbound;
mod players;
mod release;
pub mod rendezvous;
mod replays;
mod server;
mod socket;
mod store;
mod switch;
mod tls;
mod values;
mod worker;

pub use brain::{Model, Provider};
pub use builds::AdoptError;
pub use cluster::ClusterConfig;
pub use config::{AllowedOrigin, Config, InvalidOrigin};
pub use game::Game;
pub use guard::Limits;
pub use http::{GameHost, GameHosts, InvalidHost, UPGRADE_HELP, gzip};
pub use log::printable;
pub use outbound::http_client;
pub use release::{Manifest, Release};
pub use rendezvous::IceServers;
pub use replays::Shelf;
pub use server::{Server, StartError};
pub use store::backup::{Backup, BackupError, Copied};
pub use store::transfer::{MoveError, move_data};
pub use store::{Database, InvalidDatabase, StoreError};
pub use switch::{Changed, Switch, SwitchError, Switched};
pub use tls::provider as tls_provider;
pub use tls::{Certificate, CertificateError};
pub use values::row_json;
