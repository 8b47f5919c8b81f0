//! Counts what is under way, such as open connections. Nothing else has an entry.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;

use super::address::Address;

/// How many connections beyond a cap are kept just long enough to be told so. More than that are
/// closed unanswered, or telling them would itself be a way round the cap.
const MOST_BEING_REFUSED: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Server,
    Address(Address),
}

/// Those being refused are counted apart, so that retries cannot keep a freed place from anyone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tally<Key> {
    scope: Key,
    over_cap: bool,
}

#[derive(Clone)]
pub(crate) struct Census<Key>(Arc<Mutex<HashMap<Tally<Key>, usize>>>);

impl<Key> Default for Census<Key> {
    fn default() -> Self {
        Census(Arc::default())
    }
}

/// A place in one count, until it is dropped.
pub(crate) struct Slot<Key: Copy + Hash + Eq> {
    census: Census<Key>,
    tally: Tally<Key>,
}

impl<Key: Copy + Hash + Eq> Census<Key> {
    /// `None` if the count is full.
    pub fn enter_below(&self, scope: Key, cap: usize) -> Option<Slot<Key>> {
        self.enter(scope, cap).filter(|slot| !slot.is_over_cap())
    }

    /// `None` if there is no room even to be refused.
    pub fn enter(&self, scope: Key, cap: usize) -> Option<Slot<Key>> {
        let mut counts = self.0.lock();
        let (tally, _) = [(false, cap), (true, MOST_BEING_REFUSED)]
            .map(|(over_cap, most)| (Tally { scope, over_cap }, most))
            .into_iter()
            .find(|(tally, most)| counts.get(tally).unwrap_or(&0) < most)?;
        *counts.entry(tally).or_default() += 1;
        Some(Slot { census: self.clone(), tally })
    }
}

impl<Key: Copy + Hash + Eq> Slot<Key> {
    pub fn is_over_cap(&self) -> bool {
        self.tally.over_cap
    }
}

impl<Key: Copy + Hash + Eq> Drop for Slot<Key> {
    fn drop(&mut self) {
        if let Entry::Occupied(mut count) = self.census.0.lock().entry(self.tally) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_freed_place_is_free_however_many_are_being_refused_and_nothing_is_left_behind() {
        let census = Census::default();
        let mut slots: Vec<_> = std::iter::from_fn(|| census.enter(Scope::Server, 2)).collect();
        assert_eq!(slots.len(), 2 + MOST_BEING_REFUSED);
        assert_eq!(slots.iter().position(Slot::is_over_cap), Some(2));

        slots.remove(0);
        assert!(!census.enter(Scope::Server, 2).unwrap().is_over_cap());
        slots.clear();
        assert!(census.0.lock().is_empty());
    }
}
