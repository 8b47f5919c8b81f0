//! Both ends of a room's connection, and the bytes between them.
//!
//! Neither end does I/O or reads a clock. The caller passes in the time and whatever arrived
//! (`handle_*`), and takes out whatever is to be sent (`poll_*`):
//!
//! ```text
//! // A server, when host.next_tick_at() comes:         // A browser, every frame:
//! for each socket: host.handle_message(..)             replica.set_input(now, ..)
//! host.handle_tick(now)                                replica.update(now, &mut view)
//! while let Some(event) = host.poll_event() { .. }     while replica.poll_transmit(..) { send }
//! gate.handle_bulletin(host.bulletin())                // and on each message:
//! for each socket with nothing unsent:                 replica.handle_message(now, ..)
//!     gate.poll_transmit(..)
//! ```
//!
//! A [`Host`] runs the room, and a [`Gate`] cuts its snapshots. A host may have several gates, each
//! on a thread of its own.
//!
//! A [`Solo`] is all three in one, with no link between them. [`replay`] records and plays back.
//! A [`link::Node`] is one of several browsers that choose a host among themselves.
//!
//! The link must be reliable and ordered, as a WebSocket is. `docs/wire.md` gives the format.

mod gate;
mod host;
pub mod link;
pub mod relay;
pub mod replay;
mod replica;
mod solo;
mod time;
pub mod wire;

pub use gate::Gate;
pub use host::{
    Admission, Bulletin, Host, HostConfig, HostEvent, Joiner, Kickoff, Mark, PassId, PeerId,
    Placing, PlayerId, Recording, RoundResult, Save, Summons, placings, venue,
};
pub use replica::{Replica, Standing, Stats, Status, View};
pub use solo::Solo;
pub use time::{Epoch, Time};
pub use wire::Refusal;
