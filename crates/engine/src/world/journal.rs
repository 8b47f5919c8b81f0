//! The undo log, which makes a handler all or nothing and lets a prediction be taken back.
//!
//! Every write records how to undo it. [`World::rollback`] plays those records backwards;
//! [`World::commit`] forgets them, and notes which slots they touched for the next snapshot.

use super::World;
use super::events::Event;
use crate::calls::HAS_RULES;
use crate::order::{sort_by_key, sort_distinct};
use crate::{Edit, EntityId};

#[derive(Clone, Debug)]
pub(super) enum Undo {
    Word { id: EntityId, column: u16, word: u32 },
    Edit { id: EntityId, inverse: Box<Edit> },
    Spawn(EntityId),
    Despawn(EntityId),
    Send(u32),
    Cancel(Box<Event>),
}

/// A point that a world can be rolled back to, until its next commit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    undo: usize,
    edits: usize,
    effects: usize,
    last_event: u32,
    random_position: u128,
}

/// What has been committed since the changes were last taken.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// Slots whose entity came, went or may have changed, in rising order.
    pub slots: Vec<u32>,
    /// The edits to lists, by rising id, and for one entity in the order made.
    pub edits: Vec<(EntityId, Edit)>,
}

impl World {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark {
            undo: self.undo.len(),
            edits: self.changes.edits.len(),
            effects: self.effects.len(),
            last_event: self.last_event,
            random_position: self.random.get_word_pos(),
        }
    }

    /// Undoes everything since `mark`, telling `undone` of each edit that it makes to a list.
    pub fn rollback(&mut self, mark: Mark, undone: &mut dyn FnMut(EntityId, &Edit)) {
        self.close_drafts();
        while self.undo.len() > mark.undo
            && let Some(undo) = self.undo.pop()
        {
            match undo {
                Undo::Word { id, column, word } => {
                    self.entities.known(id).row.words[usize::from(column)] = word;
                    self.entities.wrote(id, column.into());
                }
                Undo::Edit { id, inverse } => {
                    undone(id, &inverse);
                    let applied = self.apply(id, *inverse);
                    assert!(applied.is_ok(), "an inverse edit fits");
                }
                Undo::Spawn(id) => self.entities.uninsert(id),
                Undo::Despawn(id) => self.entities.set_alive(id, true),
                Undo::Send(number) => drop(self.events.remove(number)),
                Undo::Cancel(event) => self.events.insert(*event),
            }
        }
        self.changes.edits.truncate(mark.edits);
        self.effects.truncate(mark.effects);
        self.last_event = mark.last_event;
        // Steps draw their numbers from elsewhere.
        if HAS_RULES && self.random.get_word_pos() != mark.random_position {
            self.random.set_word_pos(mark.random_position);
        }
    }

    /// Makes everything so far final.
    #[inline]
    pub fn commit(&mut self) {
        self.commit_drafts();
        if !self.undo.is_empty() {
            self.commit_journal();
        }
    }

    fn commit_journal(&mut self) {
        for undo in &self.undo {
            let id = match *undo {
                Undo::Word { id, .. } | Undo::Edit { id, .. } | Undo::Spawn(id) => id,
                Undo::Despawn(id) => {
                    self.entities.vacate(id, id.generation());
                    id
                }
                Undo::Send(_) | Undo::Cancel(_) => continue,
            };
            if self.changes.slots.last() != Some(&id.slot()) {
                self.changes.slots.push(id.slot());
            }
        }
        self.undo.clear();
    }

    /// Swaps the changes so far into `changes`, whose buffers are reused.
    pub fn take_changes(&mut self, changes: &mut Changes) {
        changes.slots.clear();
        changes.edits.clear();
        std::mem::swap(changes, &mut self.changes);
        sort_distinct(&mut changes.slots, Ord::cmp);
        changes.slots.dedup();
        sort_by_key(&mut changes.edits, |(id, _)| *id);
    }

    /// The edits to lists since this was last called, in the order made.
    pub fn drain_edits(&mut self) -> impl Iterator<Item = (EntityId, Edit)> {
        self.changes.edits.drain(..)
    }
}
