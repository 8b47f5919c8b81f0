//! The names of the rooms that matchmaking opens. A name is all that a sleeping room is sure to be
//! listed with, so it says how the room is entered.

use tickroom_engine::schema::matching::Venue;

const PUBLIC: &str = "~match.";
const PRIVATE: &str = "~lobby.";

/// `secret` is random, so that knowing a name is being invited.
pub fn public(secret: &str) -> String {
    format!("{PUBLIC}{secret}")
}

pub fn private(code: &str, secret: &str) -> String {
    format!("{PRIVATE}{code}.{secret}")
}

pub fn of(room: &str) -> Venue {
    match room {
        _ if room.starts_with(PUBLIC) => Venue::Public,
        _ if room.starts_with(PRIVATE) => Venue::Private,
        _ => Venue::Open,
    }
}

/// A private room's invite code.
pub fn code_of(room: &str) -> Option<&str> {
    Some(room.strip_prefix(PRIVATE)?.split_once('.')?.0)
}
