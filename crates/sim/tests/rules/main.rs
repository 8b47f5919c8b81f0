//! What `docs/rules.md` promises, tried as an author would: small games, built and ticked.

mod collections;
mod fields;
mod harness;
mod limits;
mod messages;
mod mistakes;
mod rounds;
mod seats;
mod ticks;
mod world;
