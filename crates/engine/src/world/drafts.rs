//! Short lists that a handler is writing item by item.
//!
//! Such a list is copied once, and then written in place. Comparing it with the copy afterwards
//! gives the edits, so a handler that shifts a whole board pays for a few, not for one a cell.

use super::World;
use super::journal::Undo;
use crate::{Change, Descent, Edit, EntityId, Rows};

/// A longer list is edited word by word, so that a write never costs its length.
const MOST_WORDS: usize = 2048;
const MOST_DRAFTS: usize = 4;
/// Changes this near to each other make one edit. A second would take more bits than they do.
const BRIDGED_ITEMS: usize = 4;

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
            self.enter_drafts();
        }
    }

    fn enter_drafts(&mut self) {
        for (id, list, start) in self.drafts.open.drain(..) {
            let items = &self.entities.known(id).row.lists[list];
            let (new, width) = (&items.words[..], items.words.len() / items.len.max(1) as usize);
            let old = &self.drafts.before[start..][..new.len()];
            let next_change = |from: usize| {
                let same = old[from..]
                    .chunks(16)
                    .zip(new[from..].chunks(16))
                    .take_while(|(old, new)| old == new);
                (from + 16 * same.count()..new.len()).find(|at| old[*at] != new[*at])
            };
            let mut from = 0;
            while let Some(first) = next_change(from) {
                from = first + 1;
                while width == 1 && from < new.len() {
                    let mut bridge = from..new.len().min(from + BRIDGED_ITEMS + 1);
                    let Some(last) = bridge.rfind(|at| old[*at] != new[*at]) else { break };
                    from = last + 1;
                }
                let [inverse, edit] =
                    [old, new].map(|words| edit(list as u16, width, first, &words[first..from]));
                self.undo.push(Undo::Edit { id, inverse: Box::new(inverse) });
                self.changes.edits.push((id, edit));
            }
        }
        self.drafts.before.clear();
    }
}

/// Puts words in a list whose items are `width` words each: any number of them, or else one.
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
