//! Serves games: their pages over HTTP, and their rooms over WebSockets.
//!
//! A player's connection passes through three hands:
//!
//! 1. `http`, on a small tokio runtime, serves the page, upgrades the socket and reads the hello.
//! 2. The build's `lobby` picks a room and reserves a place in it. This is the only lock, and it
//!    is taken when someone comes or goes.
//! 3. The `worker` thread that owns the room takes the raw socket. It sleeps between ticks and no
//!    message wakes it: at each tick it reads every socket once, steps the room and writes once.
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use tickroom_server::{Config, Release, Server};
//!
//! let build = tickroom_rules::Build::load("examples/coins".as_ref())?;
//! let mut server = Server::bind("127.0.0.1:0".parse()?, Config::default())?;
//! server.add_game("coins").publish(Release::new(build));
//! server.start();
//! println!("http://{}/coins/", server.address());
//! server.stop();
//! # Ok(())
//! # }
//! ```

pub mod clock;
mod config;
mod directory;
mod game;
mod guard;
mod http;
mod identity;
mod lobby;
mod log;
#[cfg(test)]
mod mutation;
mod release;
mod server;
mod socket;
mod worker;

pub use config::{AllowedOrigin, Config, InvalidOrigin};
pub use game::Game;
pub use guard::Limits;
pub use http::gzip;
pub use release::{Manifest, Release};
pub use server::Server;
