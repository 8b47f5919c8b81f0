//! A room as a pure function: `state + the records of one tick -> next state`.
//!
//! A [`Schema`] says what a game declares. A [`World`] holds all of a room's state in rows of
//! 32-bit words laid out by that schema. A [`Simulation`] advances a world:
//!
//! ```text
//! let mut simulation = Simulation::new(schema, runner, seed);
//! loop {
//!     let output = simulation.tick(&records);   // joins, leaves, inputs, commands
//!     publish(simulation.world(), output);      // what changed, effects, replies, faults
//! }
//! ```
//!
//! The author's handlers live behind a [`Runner`], and reach the world only through the table of
//! engine calls in [`Context::call`]. A [`Predictor`] runs the same steps ahead on a replica's
//! world and takes them back.
//!
//! Nothing here does I/O or reads a clock, and no result depends on memory layout.

mod calls;
#[cfg(feature = "declare")]
mod declare;
mod ids;
pub mod limits;
mod nesting;
pub mod order;
mod rows;
mod runner;
mod save;
pub mod schema;
mod simulation;
pub mod space;
mod step;
mod text;
#[cfg(feature = "rules")]
mod ways;
mod world;

pub use calls::{Args, CALL_UNITS, Context, IO_LEN, Io, Op, call_outside_handler};
#[cfg(feature = "audit")]
pub use calls::{Audit, Loss, Part, Trip};
#[cfg(feature = "declare")]
pub use declare::{DeclareError, Declared, Source, declare};
pub use glam::DVec3;
pub use ids::{EntityId, KindId, Seat, Tick};
pub use rows::{Change, Descent, Edit, Rows, Span, ValueError};
pub use runner::{Cause, Fault, Invocation, Outcome, Runner};
pub use save::{RestoreError, SAVE_VERSION};
pub use schema::{Layout, Scalar, Schema};
pub use simulation::{
    Ending, Hearers, Intent, Lapse, Notice, Objection, Offer, Posed, Record, Reply, Simulation,
    Speech, TickOutput, Verdict, Work,
};
pub use step::{Predictor, Timing};
pub use text::is_one_line;
pub use world::{Changes, Effect, Entity, Mark, Origin, Pose, REWIND_STEPS, World};
