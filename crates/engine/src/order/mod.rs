//! Sorting and sorted collections, which a replica's code takes from here and not from `std`.
//!
//! Each use of the standard library's compiles to kilobytes of its own, which came to a sixth of a
//! page's download. So Wasm gets small stand-ins, with the same results.

#[cfg(any(test, target_family = "wasm"))]
mod flat;
#[cfg(any(test, target_family = "wasm"))]
mod merge;

use std::cmp::Ordering;
#[cfg(not(target_family = "wasm"))]
pub use std::collections::{BTreeMap as SortedMap, BTreeSet as SortedSet};

#[cfg(target_family = "wasm")]
pub use flat::{SortedMap, SortedSet};

/// Sorts items of which no two that differ compare as equal.
#[inline]
pub fn sort_distinct<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    cfg_select! {
        target_family = "wasm" => merge::sort(items, compare),
        _ => items.sort_unstable_by(compare),
    }
}

/// Items with equal keys keep their order.
#[inline]
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    cfg_select! {
        target_family = "wasm" => merge::sort(items, |a, b| key(a).cmp(&key(b))),
        _ => items.sort_by_key(key),
    }
}
