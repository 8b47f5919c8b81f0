//! What matchmaking needs to know of rooms, which it knows by name.

use std::sync::Arc;

use tickroom_room::PlayerId;

use super::{Directory, State};
use crate::worker::Place;

/// A room that is awake.
pub(crate) struct Sitting {
    pub place: Place,
    /// Those who have a seat, or are on their way to one.
    pub players: Vec<PlayerId>,
    pub is_awaited: bool,
}

impl Directory {
    pub fn has_room(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub fn room_with_code(&self, code: &str) -> Option<Arc<str>> {
        Some(Arc::clone(&self.rooms[self.codes.get(code)?].name))
    }

    /// The name of the room in which a player has a seat.
    pub fn home_of(&self, player: PlayerId) -> Option<Arc<str>> {
        Some(Arc::clone(&self.rooms[self.homes.get(&player)?].name))
    }

    /// Whether the player has a seat there, or is on their way to one.
    pub fn has_claim(&self, name: &str, player: PlayerId) -> bool {
        self.names.get(name).is_some_and(|room| self.rooms[room].players.contains_key(&player))
    }

    pub fn headcount(&self, name: &str) -> usize {
        self.names.get(name).map_or(0, |room| self.rooms[room].players.len())
    }

    pub fn sitting(&self, name: &str) -> Option<Sitting> {
        let room = *self.names.get(name)?;
        let listing = &self.rooms[&room];
        let State::Awake(worker) = listing.state else { return None };
        let players = listing.players.keys().copied().collect();
        Some(Sitting { place: (worker, room), players, is_awaited: listing.arriving > 0 })
    }
}
