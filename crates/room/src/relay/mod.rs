//! A room with no rules: players say what is so, and the server decides only who may say it.
//!
//! It is a layer beside an ordinary [`Host`](crate::Host) and [`Replica`](crate::Replica), on their
//! connection. Those keep the seats, the roster, the round and the reconnecting. A [`Hub`] in the
//! host keeps the *items* (players' states, objects, shared values, the checkpoint) and the *mail*,
//! and a [`Client`] is its other end. `docs/wire.md` gives the format.
//!
//! Items are latest-wins, so a slow reader skips ahead. Requests and mail arrive once and in order,
//! across reconnects.

mod client;
mod doc;
mod election;
mod feed;
mod frames;
mod hub;
mod items;
mod mail;

pub use client::{Client, News};
pub use doc::{Doc, Leaf, Track};
pub use frames::{Item, Key, Letter, Objection, Request, is_frame};
pub use hub::Hub;

/// What a relay room takes. `docs/relay.md` lists them for authors.
pub mod limits {
    /// A state by [`Doc::size`](super::Doc::size), a shared value, or a message with its type.
    pub const VALUE_BYTES: usize = 16 * 1024;
    pub const CHECKPOINT_BYTES: usize = 48 * 1024;
    /// An object's id, a shared key or a message's type.
    pub const NAME_BYTES: usize = 128;
    /// Objects and shared keys together, and their sizes.
    pub const ITEMS: usize = 8192;
    pub const ROOM_BYTES: usize = 2 << 20;
    /// The mail that is kept for those who have yet to get it.
    pub const MAIL_BYTES: usize = 1 << 20;
    pub const MAIL_SECONDS: u32 = 60;
    /// The requests that a client keeps while they are unanswered.
    pub const OPEN_BYTES: usize = 2 << 20;
}
