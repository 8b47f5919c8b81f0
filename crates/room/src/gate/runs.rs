//! The records of the entities that everyone is sent, by rising slot. Neighbouring ones that every
//! reader gets alike, such as those of a thousand mobs, are joined once and then copied in one piece.

use std::ops::Range;

use crate::wire::{Record, Writer};

/// Records in a row.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub first: u32,
    pub last: u32,
    pub count: usize,
    /// With the gaps between them.
    pub bits: Range<usize>,
}

impl Run {
    pub fn single(slot: u32, bits: Range<usize>) -> Run {
        Run { first: slot, last: slot, count: 1, bits }
    }
}

/// One tick's changes.
#[derive(Debug, Default)]
pub(super) struct Runs {
    pub parts: Vec<Part>,
    pub joined: Writer,
}

#[derive(Debug)]
pub(super) enum Part {
    /// Its bits are in `joined`.
    Common(Run),
    /// A change that depends on the reader.
    Owned { slot: u32 },
}

impl Runs {
    pub fn clear(&mut self) {
        self.parts.clear();
        self.joined.clear();
    }

    pub fn push_common(&mut self, slot: u32, from: &Writer, bits: Range<usize>) {
        let start = self.joined.position();
        if let Some(Part::Common(run)) = self.parts.last_mut() {
            Record::write_gap(&mut self.joined, slot - run.last - 1);
            self.joined.copy(from, bits);
            (run.last, run.count, run.bits.end) = (slot, run.count + 1, self.joined.position());
        } else {
            self.joined.copy(from, bits);
            self.parts.push(Part::Common(Run::single(slot, start..self.joined.position())));
        }
    }
}

/// Writes a snapshot's list of records, and returns how many it has.
pub(super) fn write_records<'a>(
    out: &mut Writer,
    runs: impl Iterator<Item = (&'a Run, &'a Writer)> + Clone,
) -> usize {
    let count = runs.clone().map(|(run, _)| run.count).sum();
    Record::write_count(out, count);
    let mut next = 0;
    for (run, from) in runs {
        Record::write_gap(out, run.first - next);
        out.copy(from, run.bits.clone());
        next = run.last + 1;
    }
    count
}
