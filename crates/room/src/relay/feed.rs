//! The items as readers have them, and the records that bring a reader up to date.
//!
//! Each change is encoded once. A reader who had the last frame gets copies of those bits; any other
//! gets whole items. An owner is not sent their own changes. That leaves their copy behind, which is
//! safe because a new owner or a new shape is always sent whole.

use std::ops::Range;

use tickroom_engine::Seat;

use super::items::Items;
use super::{Item, Key};
use crate::wire::Writer;

#[derive(Debug, Default)]
pub(super) struct Feed {
    /// Counts the times that anything has changed.
    pub frame: u64,
    slots: Vec<Published>,
    /// The latest frame's records, each with its slot and whether its owner has it already.
    records: Vec<(usize, bool, Range<usize>)>,
    bits: Writer,
}

#[derive(Debug, Default)]
struct Published {
    item: Option<Item>,
    /// The frames in which it last changed, and last changed other than by its owner's word.
    changed_in: u64,
    handed_in: u64,
}

impl Published {
    fn is_for(&self, reader: Option<Seat>, is_echo: bool) -> bool {
        let Some(item) = &self.item else { return true };
        let is_owner = reader.is_some() && item.owner == reader;
        if is_owner { !is_echo } else { item.key != Key::Checkpoint }
    }

    fn write_whole(&self, slot: usize, out: &mut Writer) {
        begin_record(slot, false, out);
        out.flag(self.item.is_some());
        self.item.iter().for_each(|item| item.write(out));
    }
}

fn begin_record(slot: usize, is_change: bool, out: &mut Writer) {
    out.flag(true);
    out.uint(slot as u32, 3);
    out.flag(is_change);
}

impl Feed {
    pub fn publish(&mut self, items: &mut Items) {
        if items.changed.is_empty() {
            return;
        }
        self.frame += 1;
        self.records.clear();
        self.bits.clear();
        self.slots.resize_with(items.slots.len(), Published::default);
        for slot in items.changed.drain(..) {
            let (published, start) = (&mut self.slots[slot], self.bits.position());
            if std::mem::replace(&mut published.changed_in, self.frame) == self.frame {
                continue;
            }
            let new = items.slots[slot].as_ref().map(|entry| &entry.item);
            let same_term =
                published.item.as_mut().zip(new).filter(|(old, new)| old.term == new.term);
            let is_echo = same_term.is_some();
            if let Some((old, new)) =
                same_term.filter(|(old, new)| old.doc.is_shaped_like(&new.doc))
            {
                begin_record(slot, true, &mut self.bits);
                old.doc.write_change(&new.doc, &mut self.bits);
            } else {
                published.item = new.cloned();
                published.write_whole(slot, &mut self.bits);
            }
            if !is_echo {
                published.handed_in = self.frame;
            }
            self.records.push((slot, is_echo, start..self.bits.position()));
        }
    }

    /// Writes what has changed since the frame `seen`, or everything. True if there was anything.
    pub fn write(&self, reader: Option<Seat>, seen: Option<u64>, out: &mut Writer) -> bool {
        let start = out.position();
        if seen == Some(self.frame.wrapping_sub(1)) {
            for (slot, is_echo, run) in &self.records {
                if self.slots[*slot].is_for(reader, *is_echo) {
                    out.copy(&self.bits, run.clone());
                }
            }
        } else if seen != Some(self.frame) {
            for (slot, published) in self.slots.iter().enumerate() {
                let is_news =
                    seen.map_or(published.item.is_some(), |seen| published.changed_in > seen);
                if is_news && published.is_for(reader, seen >= Some(published.handed_in)) {
                    published.write_whole(slot, out);
                }
            }
        }
        let any = out.position() > start;
        out.flag(false);
        any
    }
}
