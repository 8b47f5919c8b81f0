//! The slots of a big room as they were last saved, so that the next save encodes only those that
//! have changed. It then costs less than the ticks that changed them, however much stands still.

use std::sync::Arc;

use super::append;
use crate::World;

const SLOTS_A_PAGE: usize = 64;
/// Fewer slots than this are quick to encode, and not worth the memory.
const FEWEST_SLOTS: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Pages(Vec<Page>);

#[derive(Debug, Default)]
struct Page {
    bytes: Arc<[u8]>,
    /// Where each of its slots ends.
    ends: Vec<u32>,
    /// A bit for each slot that has changed.
    stale: u64,
}

impl Pages {
    pub fn note(&mut self, changed: &[u32]) {
        for &slot in changed {
            let Some(page) = self.0.get_mut(slot as usize / SLOTS_A_PAGE) else { return };
            page.stale |= 1 << (slot as usize % SLOTS_A_PAGE);
        }
    }

    /// Appends every slot to `open`, the part being written, or else finishes that and adds more.
    pub(super) fn write(&mut self, world: &World, open: &mut Vec<u8>, parts: &mut Vec<Arc<[u8]>>) {
        let count = world.slot_count();
        if count < FEWEST_SLOTS {
            return (0..count).for_each(|slot| append(open, &world.stored_slot(slot)));
        }
        parts.push(open[..].into());
        self.0.resize_with(count.div_ceil(SLOTS_A_PAGE), Page::default);
        for (first, page) in (0..).step_by(SLOTS_A_PAGE).zip(&mut self.0) {
            let len = SLOTS_A_PAGE.min(count - first);
            if page.stale != 0 || page.ends.len() != len {
                page.refresh(world, first..first + len, open);
            }
            parts.push(Arc::clone(&page.bytes));
        }
        open.clear();
    }
}

impl Page {
    fn refresh(&mut self, world: &World, slots: std::ops::Range<usize>, scratch: &mut Vec<u8>) {
        let (known, mut start) = (self.ends.len(), 0);
        scratch.clear();
        self.ends.resize(slots.len(), 0);
        for ((at, end), slot) in self.ends.iter_mut().enumerate().zip(slots) {
            let old = std::mem::replace(&mut start, *end as usize)..*end as usize;
            match at < known && self.stale & 1 << at == 0 {
                true => scratch.extend_from_slice(&self.bytes[old]),
                false => append(scratch, &world.stored_slot(slot)),
            }
            *end = scratch.len() as u32;
        }
        (self.bytes, self.stale) = (scratch[..].into(), 0);
    }
}
