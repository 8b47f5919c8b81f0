//! Short lists that a handler is writing item by item.
//!
//! Such a list is copied once, and then written in place. Comparing it with the copy afterwards
//! gives the edits, so a handler that shifts a whole board pays for a few, not for one a cell.

use super::World;
use super::journal::Undo;
use crate::calls::HAS_RULES;
use crate::{Change, Descent, Edit, EntityId, Rows};

/// A longer list is edited word by word, so that a write never costs its length.
const MOST_WORDS: usize = 2048;
const MOST_DRAFTS: usize = 4;
/// An edit goes on until a block of this many items is unchanged. A second edit would take more bits
/// than a shorter gap does.
const BLOCK: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Drafts {
    /// An entity, its list, and where that list's former words start in `before`.
    open: Vec<(EntityId, usize, usize)>,
    before: Vec<u32>,
}

impl World {
    /// The words of one of a living entity's own lists, to be written until the next
    /// [`World::close_drafts`]. `None` if the list is long, or its items have lists.
    #[inline]
    pub(crate) fn draft(&mut self, id: EntityId, list: usize) -> Option<&mut [u32]> {
        if !self.drafts.open.iter().any(|open| (open.0, open.1) == (id, list)) {
            if self.drafts.open.len() == MOST_DRAFTS {
                self.close_drafts();
            }
            let items = self.entities.known(id).row.lists.get(list)?;
            if items.words.len() > MOST_WORDS || !items.lists.is_empty() {
                return None;
            }
            self.drafts.open.push((id, list, self.drafts.before.len()));
            self.drafts.before.extend_from_slice(&items.words);
        }
        Some(&mut self.entities.known(id).row.lists[list].words)
    }

    /// Enters what has been written in the journal. It comes before any other edit or a rollback.
    #[inline]
    pub(crate) fn close_drafts(&mut self) {
        if !self.drafts.open.is_empty() {
            self.enter_drafts(false);
        }
    }

    /// The same with no way back, which spares a copy of what was overwritten.
    #[inline]
    pub(super) fn commit_drafts(&mut self) {
        if HAS_RULES && !self.drafts.open.is_empty() {
            self.enter_drafts(true);
        }
    }

    fn enter_drafts(&mut self, is_final: bool) {
        for (id, list, start) in self.drafts.open.drain(..) {
            let items = &self.entities.known(id).row.lists[list];
            let (new, width) = (&items.words[..], items.words.len() / items.len.max(1) as usize);
            let old = &self.drafts.before[start..][..new.len()];
            let mut from = 0;
            while let Some(first) = first_difference(&old[from..], &new[from..]) {
                let first = from + first;
                from =
                    first + if width == 1 { run_length(&old[first..], &new[first..]) } else { 1 };
                let to = |words: &[u32]| edit(list as u16, width, first, &words[first..from]);
                if is_final {
                    self.changes.slots.push(id.slot());
                } else {
                    self.undo.push(Undo::Edit { id, inverse: Box::new(to(old)) });
                }
                self.changes.edits.push((id, to(new)));
            }
        }
        self.drafts.before.clear();
    }
}

fn first_difference(old: &[u32], new: &[u32]) -> Option<usize> {
    let blocks = old.as_chunks::<8>().0.iter().zip(new.as_chunks::<8>().0);
    let same = blocks.take_while(|(old, new)| old == new).count();
    let bits = differences(old, new, 8 * same);
    (bits != 0).then(|| 8 * same + bits.trailing_zeros() as usize)
}

/// A bit for each of the 8 words from `start` that has changed. A search would be mispredicted.
#[inline]
fn differences(old: &[u32], new: &[u32], start: usize) -> u32 {
    let pairs = old[start..].iter().zip(&new[start..]).take(8).enumerate();
    pairs.fold(0, |bits, (at, (old, new))| bits | u32::from(old != new) << at)
}

/// How many items make one edit, given that the first has changed.
fn run_length(old: &[u32], new: &[u32]) -> usize {
    let blocks = old.as_chunks::<BLOCK>().0.iter().zip(new.as_chunks::<BLOCK>().0);
    let changed = blocks.take_while(|(old, new)| old != new).count();
    // The last changed block is followed by an unchanged one, or by what is left of the list.
    let last = BLOCK * changed.saturating_sub(1);
    last + 1 + differences(old, new, last).ilog2() as usize
}

/// Puts words in a list whose items are `width` words each: any number of them, or else one.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn edit(list: u16, width: usize, first: usize, words: &[u32]) -> Edit {
    if width > 1 {
        let path = vec![Descent { list, item: (first / width) as u32 }];
        return Edit {
            path,
            change: Change::Word { column: (first % width) as u16, word: words[0] },
        };
    }
    let insert = Rows { len: words.len() as u32, words: words.to_vec(), lists: Vec::new() };
    Edit {
        path: Vec::new(),
        change: Change::Splice { list, at: first as u32, remove: insert.len, insert },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_runs_from_the_first_change_to_the_last_before_an_unchanged_block() {
        for (len, changed) in (1..=13).flat_map(|len| (0..1u32 << len).map(move |it| (len, it))) {
            let (old, new) = (vec![0; len], Vec::from_iter((0..len).map(|at| changed >> at & 1)));
            let first = new.iter().position(|word| *word != 0);
            assert_eq!(first_difference(&old, &new), first);
            let Some(first) = first else { continue };
            let blocks = new[first..].chunks(BLOCK).take_while(|block| block.contains(&1));
            let length =
                1 + blocks.flatten().collect::<Vec<_>>().iter().rposition(|it| **it == 1).unwrap();
            assert_eq!(run_length(&old[first..], &new[first..]), length, "{new:?}");
        }
    }
}
