//! A tick's changes as the records of a snapshot. Neighbouring ones that every reader gets alike,
//! such as those of a thousand mobs, are joined once and then copied in one piece.

use std::ops::Range;

use super::published::{Delta, Party};
use crate::wire::{Record, Writer};

#[derive(Clone, Debug, Default)]
pub(super) struct Runs {
    runs: Vec<Run>,
    /// Records with the gaps between them.
    joined: Writer,
}

#[derive(Clone, Debug)]
struct Run {
    deltas: Range<usize>,
    /// `None` for a single change that depends on the reader.
    joined: Option<Range<usize>>,
}

impl Runs {
    /// `bits` is what `deltas` point into.
    pub fn gather(&mut self, deltas: &[Delta], bits: &Writer) {
        self.runs.clear();
        self.joined.clear();
        for (at, delta) in deltas.iter().enumerate() {
            let (start, own) = (self.joined.position(), at..at + 1);
            match (delta.common_part(), self.runs.last_mut()) {
                (None, _) => self.runs.push(Run { deltas: own, joined: None }),
                (Some(part), Some(Run { deltas: run, joined: Some(joined) })) => {
                    Record::write_gap(&mut self.joined, delta.slot - deltas[at - 1].slot - 1);
                    self.joined.copy(bits, part.bits.clone());
                    (run.end, joined.end) = (own.end, self.joined.position());
                }
                (Some(part), _) => {
                    self.joined.copy(bits, part.bits.clone());
                    self.runs
                        .push(Run { deltas: own, joined: Some(start..self.joined.position()) });
                }
            }
        }
    }

    pub fn write(&self, out: &mut Writer, deltas: &[Delta], bits: &Writer, reader: Party) {
        let heard = self.runs.iter().filter_map(|run| {
            let deltas = &deltas[run.deltas.clone()];
            Some(match &run.joined {
                Some(joined) => (deltas, &self.joined, joined),
                None => (deltas, bits, &deltas[0].part(reader)?.bits),
            })
        });
        Record::write_count(out, heard.clone().map(|(deltas, ..)| deltas.len()).sum());
        let mut next = 0;
        for (deltas, from, range) in heard {
            Record::write_gap(out, deltas[0].slot - next);
            out.copy(from, range.clone());
            next = deltas[deltas.len() - 1].slot + 1;
        }
    }
}
