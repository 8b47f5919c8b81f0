//! A bound on how deeply stored lists nest, so that no bytes can overflow a decoder's stack.

use std::cell::Cell;

use serde::de::{Deserialize, Deserializer, Error};

/// Twice what a declaration may have.
const DEEPEST: u8 = 16;

thread_local! {
    /// Serde's derived code has no way to pass this down.
    static DEPTH: Cell<u8> = const { Cell::new(0) };
}

/// For `deserialize_with`, on the member by which a type contains itself.
pub(crate) fn bounded<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let depth = DEPTH.get();
    if depth == DEEPEST {
        return Err(D::Error::custom("lists nest too deeply"));
    }
    DEPTH.set(depth + 1);
    let value = T::deserialize(deserializer);
    DEPTH.set(depth);
    value
}
