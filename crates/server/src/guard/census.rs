//! Counts open connections. Only what is open has an entry, so descriptors bound its memory.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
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
struct Tally {
    scope: Scope,
    over_cap: bool,
}

#[derive(Clone, Default)]
pub(super) struct Census(Arc<Mutex<HashMap<Tally, usize>>>);

/// One connection's place in one count, until it is dropped.
pub(super) struct Slot {
    census: Census,
    tally: Tally,
}

impl Census {
    /// `None` if there is no room even to be refused.
    pub fn enter(&self, scope: Scope, cap: usize) -> Option<Slot> {
        let mut counts = self.0.lock();
        let (tally, _) = [(false, cap), (true, MOST_BEING_REFUSED)]
            .map(|(over_cap, most)| (Tally { scope, over_cap }, most))
            .into_iter()
            .find(|(tally, most)| counts.get(tally).unwrap_or(&0) < most)?;
        *counts.entry(tally).or_default() += 1;
        Some(Slot { census: self.clone(), tally })
    }
}

impl Slot {
    pub fn is_over_cap(&self) -> bool {
        self.tally.over_cap
    }
}

impl Drop for Slot {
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
        let mut slots: Vec<Slot> = std::iter::from_fn(|| census.enter(Scope::Server, 2)).collect();
        assert_eq!(slots.len(), 2 + MOST_BEING_REFUSED);
        assert_eq!(slots.iter().position(Slot::is_over_cap), Some(2));

        slots.remove(0);
        assert!(!census.enter(Scope::Server, 2).unwrap().is_over_cap());
        slots.clear();
        assert!(census.0.lock().is_empty());
    }
}
