//! A host and its replicas on a virtual clock, joined by seeded faulty links.
//!
//! Time jumps from one deadline to the next, so a minute of play takes milliseconds, and the same
//! seed gives the same run.
//!
//! ```text
//! let mut sim = Sim::new(&build, seed);
//! let ada = sim.join(Conditions::round_trip(100));
//! sim.input(ada, &[("x", 1.0)]);
//! sim.run_ms(500);
//! assert!(sim.drawn(ada, sim.body(ada), "pos.x") > 0.0);
//! ```

mod bench;
pub mod check;
mod client;
mod crowd;
mod gates;
mod link;
mod mesh;
mod screen;
mod sim;
mod whims;

pub use bench::{Bench, News, Order};
pub use client::Client;
pub use crowd::Crowd;
pub use gates::Route;
pub use link::Conditions;
pub use mesh::{Mesh, Tab};
pub use screen::{Drawn, Screen};
pub use sim::{Sim, Who};
pub use whims::Whims;
