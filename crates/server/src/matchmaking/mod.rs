//! Finding players a match, or a private lobby.
//!
//! A page keeps one socket to the queue (`desk`), which is its *ticket*. Tickets wait in parties
//! (`queue`) until some make a line-up (`lineup`). The `pool` then *books* them a room and tells
//! each its name, and they join it as they would any other. Only a booking opens such a room, and
//! only a booking or a seat lets a player into a public one.
//!
//! Nothing here is stored. After a restart a page asks again, and is sent back to its seat if it has one.

mod arenas;
mod bookings;
mod codes;
mod desk;
mod far;
mod lineup;
mod matchmaker;
mod pool;
mod queue;
mod refills;
mod tickets;

pub(crate) use self::codes::Guesses;
pub(crate) use self::desk::serve;
pub(crate) use self::far::{FarRooms, Opening};
pub(crate) use self::matchmaker::Matchmaker;
