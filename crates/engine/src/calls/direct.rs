//! Short cuts for compiled code, which knows its columns and rounds its own values. They leave the
//! charges to it, and answer `None` where the call that they stand for would fail.

use super::Context;
use crate::{Entity, EntityId};

impl Context<'_> {
    /// An entity whose fields may be read in place. Its row's two buffers stay where they are until
    /// the handler ends.
    #[inline]
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.world.readable(id)
    }

    /// All that the last call has streamed.
    #[inline]
    pub fn streamed_out(&self) -> &[f64] {
        &self.buffers.to_script
    }

    /// Writes a run of an entity's own words.
    #[inline(always)]
    pub fn write_words(&mut self, id: EntityId, first: usize, words: &[u32]) -> Option<()> {
        self.writable(id).ok()?;
        self.world.set_words(id, first, words);
        Some(())
    }

    /// Lets the items of one of an entity's own lists be written in place, until the next call.
    /// `None` too for a list that is not written in that way.
    #[inline]
    pub fn open_list(&mut self, id: EntityId, list: usize) -> Option<()> {
        self.writable(id).ok()?;
        self.world.draft(id, list).map(drop)
    }
}
