//! The public rooms that take players at any time.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tickroom_room::Time;

use crate::clock;

/// A room speaks up every second while anyone is connected to it, so one this silent is empty.
const SILENCE: Duration = Duration::from_secs(3);

struct Arena {
    /// That of those who began it. It is not known of a room from before a restart.
    rating: Option<i32>,
    heard_at: Time,
}

#[derive(Default)]
pub(super) struct Arenas {
    all: HashMap<Arc<str>, Arena>,
    /// Those that had a free seat when last looked at.
    roomy: BTreeSet<Arc<str>>,
}

impl Arenas {
    pub fn note(&mut self, room: &Arc<str>, rating: Option<i32>, now: Time) {
        self.all.entry(Arc::clone(room)).or_insert(Arena { rating, heard_at: now }).heard_at = now;
        self.roomy.insert(Arc::clone(room));
    }

    pub fn forget(&mut self, room: &str) {
        self.all.remove(room);
        self.roomy.remove(room);
    }

    pub fn forget_silent(&mut self, now: Time) {
        self.all.retain(|_, arena| clock::between(arena.heard_at, now) < SILENCE);
        self.roomy.retain(|room| self.all.contains_key(room));
    }

    /// The fullest that has this many free seats, and a rating within reach.
    pub fn find(
        &mut self,
        places: usize,
        (rating, reach): (i32, i32),
        free_in: impl Fn(&str) -> usize,
    ) -> Option<Arc<str>> {
        let mut best: Option<(usize, Arc<str>)> = None;
        self.roomy.retain(|room| {
            let free = free_in(room);
            let is_near = self.all[room].rating.is_none_or(|its| (its - rating).abs() <= reach);
            if is_near && free >= places && best.as_ref().is_none_or(|(least, _)| free < *least) {
                best = Some((free, Arc::clone(room)));
            }
            free > 0
        });
        best.map(|(_, room)| room)
    }

    /// Whether the players of `room` could all move to another.
    pub fn has_other_for(
        &mut self,
        room: &str,
        places: usize,
        free_in: impl Fn(&str) -> usize,
    ) -> bool {
        let rating = self.all.get(room).and_then(|arena| arena.rating);
        let reach =
            rating.map_or((0, i32::MAX), |rating| (rating, super::queue::FIRST_REACH as i32));
        self.find(places, reach, |other| if other == room { 0 } else { free_in(other) }).is_some()
    }
}
