//! What `docs/rules.md` promises, tried as an author would: small games, built and ticked.

mod boards;
mod budgets;
mod checking;
mod collections;
mod costs;
mod fields;
mod harness;
mod health;
mod limits;
mod messages;
mod migration;
mod minds;
mod mistakes;
mod questions;
mod rounds;
mod seats;
mod space;
mod survival;
mod ticks;
mod votes;
mod ways;
mod world;
