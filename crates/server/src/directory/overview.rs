//! The rooms as the owner sees them, and as an agent that names none does.

use std::cmp::Reverse;
use std::sync::Arc;

use tickroom_room::PlayerId;

use super::{Directory, Listing, RoomId, State};
use crate::worker::Place;

pub(crate) struct Overview {
    pub id: RoomId,
    pub name: Arc<str>,
    /// `None` while it sleeps.
    pub place: Option<Place>,
    pub is_suspended: bool,
    pub is_persistent: bool,
    /// Who hold a seat, connected or not.
    pub players: usize,
    pub watchers: usize,
    pub saved_bytes: u64,
}

impl Directory {
    fn overview_of(&self, id: RoomId, listing: &Listing) -> Overview {
        Overview {
            id,
            name: Arc::clone(&listing.name),
            place: place_of(id, listing),
            is_suspended: self.is_suspended(id),
            is_persistent: listing.persistent,
            players: listing.players.len(),
            watchers: listing.watchers,
            saved_bytes: listing.bytes,
        }
    }

    pub fn overview(&self, name: &str) -> Option<Overview> {
        self.names.get(name).map(|id| self.overview_of(*id, &self.rooms[id]))
    }

    /// Some of the rooms that have `part` in their names, and how many do. Those that are awake come
    /// first, and among them the fullest.
    pub fn overviews(&self, part: &str, most: usize) -> (Vec<Overview>, usize) {
        let found = self.rooms.iter().filter(|(_, listing)| listing.name.contains(part));
        let (best, total) = best_of(found.map(|(id, listing)| (*id, listing)), most);
        (best.into_iter().map(|(id, listing)| self.overview_of(id, listing)).collect(), total)
    }

    /// Of those that strangers are sent to.
    pub fn fullest_awake(&self, most: usize) -> Vec<Place> {
        let (best, _) = best_of(self.automatic.iter().map(|id| (*id, &self.rooms[id])), most);
        best.into_iter().filter_map(|(id, listing)| place_of(id, listing)).collect()
    }

    pub fn awake_places(&self) -> Vec<Place> {
        self.rooms.iter().filter_map(|(id, listing)| place_of(*id, listing)).collect()
    }

    /// The rooms that someone watches: any, or only the one of this name.
    pub fn watched_places(&self, name: Option<&str>) -> Vec<Place> {
        let is_watched =
            |it: &Listing| it.watchers > 0 && name.is_none_or(|name| *it.name == *name);
        let watched = self.rooms.iter().filter(|(_, listing)| is_watched(listing));
        watched.filter_map(|(id, listing)| place_of(*id, listing)).collect()
    }

    /// Everyone who has a seat anywhere, in no order.
    pub fn seated(&self) -> Vec<PlayerId> {
        self.homes.keys().copied().collect()
    }
}

fn place_of(id: RoomId, listing: &Listing) -> Option<Place> {
    if let State::Awake(worker) = listing.state { Some((worker, id)) } else { None }
}

fn best_of<'l>(
    listings: impl Iterator<Item = (RoomId, &'l Listing)>,
    most: usize,
) -> (Vec<(RoomId, &'l Listing)>, usize) {
    let rank = |(id, listing): &(RoomId, &Listing)| {
        (listing.sleep().is_some(), Reverse(listing.players.len()), *id)
    };
    let mut all = Vec::from_iter(listings);
    let total = all.len();
    if total > most {
        all.select_nth_unstable_by_key(most, rank);
        all.truncate(most);
    }
    all.sort_unstable_by_key(rank);
    (all, total)
}
