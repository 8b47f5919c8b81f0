//! What one reader holds of the entities that are picked for it.

use std::ops::Range;

use tickroom_engine::{EntityId, Tick};

#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    pub id: EntityId,
    pub version: Tick,
}

/// Why an entity is known, which decides how it is kept up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shelf {
    /// It is in view.
    Things = 1,
    /// The reader owns it or could run into it.
    Vital = 2,
    /// It is a seat in the reader's part of the roster.
    Seats = 3,
}

/// Each slot is on one shelf at most.
#[derive(Debug, Default)]
pub(super) struct Known {
    shelves: [Vec<Held>; 3],
    /// Two bits for each slot: its shelf, or zero.
    tags: Vec<u64>,
}

impl Known {
    pub fn fit(&mut self, slots: usize) {
        self.tags.resize(slots.div_ceil(32), 0);
    }

    #[inline]
    fn tag(&self, slot: u32) -> u64 {
        self.tags[slot as usize / 32] >> (slot % 32 * 2) & 3
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        self.tag(slot) != 0
    }

    pub fn is_on(&self, shelf: Shelf, slot: u32) -> bool {
        self.tag(slot) == shelf as u64
    }

    fn set_tag(&mut self, slot: u32, tag: u64) {
        self.tags[slot as usize / 32] ^= (self.tag(slot) ^ tag) << (slot % 32 * 2);
    }

    #[inline]
    pub fn on(&mut self, shelf: Shelf) -> &mut [Held] {
        &mut self.shelves[shelf as usize - 1]
    }

    pub fn count(&self, shelf: Shelf) -> usize {
        self.shelves[shelf as usize - 1].len()
    }

    /// Takes an entity off a shelf, and puts the shelf's last in its place.
    pub fn take(&mut self, shelf: Shelf, at: usize) -> Held {
        let held = self.shelves[shelf as usize - 1].swap_remove(at);
        self.set_tag(held.id.slot(), 0);
        held
    }

    /// Puts an entity on a shelf, in place of whatever had its slot on any. Returns what that was.
    pub fn put(&mut self, shelf: Shelf, new: Held) -> Option<Held> {
        let slot = new.id.slot();
        let mut shelves = [Shelf::Things, Shelf::Vital, Shelf::Seats].into_iter();
        let old = shelves.find(|shelf| self.is_on(*shelf, slot)).and_then(|shelf| {
            let at = self.on(shelf).iter().position(|held| held.id.slot() == slot)?;
            Some(self.take(shelf, at))
        });
        self.set_tag(slot, shelf as u64);
        self.shelves[shelf as usize - 1].push(new);
        old
    }
}

/// A place in a list that may be too long to go through in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor(usize);

impl Cursor {
    /// The next `most` places, which may reach beyond the list's end.
    pub fn window(self, most: usize) -> Range<usize> {
        self.0..self.0 + most
    }

    /// Moves on past that window of a list this long. True if that ends a lap.
    pub fn advance(&mut self, most: usize, length: usize) -> bool {
        self.0 = Some(self.0 + most).filter(|next| *next < length).unwrap_or(0);
        self.0 == 0
    }

    /// How many laps must end before every place has been passed again.
    pub fn laps_to_cover(self) -> u8 {
        if self.0 == 0 { 1 } else { 2 }
    }
}
