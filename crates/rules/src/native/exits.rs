//! Where and why compiled code gives a run up.

use super::ir::Exit;

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Other,
    Throw,
    Missing,
    Inexact,
    Moved,
    Memory,
}

const CAUSE_BITS: u32 = 3;
/// By cause.
const PHRASES: [&str; 6] = [
    "an error, a spent budget or a rare case",
    "a throw",
    "arithmetic on `undefined`",
    "a number that is NaN, huge, or a fraction where it must be whole",
    "an item of a list field that has since been reordered or replaced",
    "too many temporaries",
];

/// `position` is in the script.
pub(super) fn exit(position: u32, cause: Cause) -> Exit {
    position << CAUSE_BITS | cause as u32
}

/// The position, and the cause in words.
pub(super) fn explain(exit: Exit) -> (u32, &'static str) {
    (exit >> CAUSE_BITS, PHRASES[exit as usize % (1 << CAUSE_BITS)])
}
