//! Sorting and sorted collections, which code that runs in a browser takes from here and not from `std`.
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

/// Equal items keep their order.
#[inline]
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    cfg_select! {
        target_family = "wasm" => merge::sort(items, compare),
        _ => items.sort_by(compare),
    }
}

/// Items with equal keys keep their order.
#[inline]
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Puts the item that belongs at `at` there, with none that is greater before it.
#[inline]
pub fn select_nth<T>(items: &mut [T], at: usize, compare: impl Fn(&T, &T) -> Ordering) -> &T {
    cfg_select! {
        target_family = "wasm" => merge::sort(items, compare),
        _ => _ = items.select_nth_unstable_by(at, compare),
    }
    &items[at]
}
