//! What outlasts dropped links, restarts, crashes, bad disks and bad rules.

mod backup;
mod bad_rules;
mod crashes;
mod disk;
mod guest;
mod seats;
mod site;
mod sleep;

pub use guest::{Guest, refusal};
pub use site::{Address, Mood, PATIENCE, PERSISTENT, Site, eventually, game};
