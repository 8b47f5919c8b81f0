//! The list of records that are picked for one reader. They come in any order, so each names its slot.

use std::ops::Range;

use super::bits::Writer;

pub(crate) struct Picks<'w> {
    pub out: &'w mut Writer,
    width: u32,
    pub count: usize,
}

fn width_for(slots: usize) -> u32 {
    slots.max(1).ilog2() + 1
}

/// A short picked record with its slot, and above them their length. The default is no record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packed(u64);

impl Packed {
    pub const MOST: u32 = 58;
    /// Stands for a record that has to be written the long way.
    pub const TOO_LONG: Packed = Packed(u64::MAX);

    pub fn new((slot, slots): (u32, usize), from: &Writer, bits: Range<u32>) -> Packed {
        let (width, count) = (width_for(slots), bits.len() as u32);
        if count == 0 || width + count > Packed::MOST {
            return Packed::TOO_LONG;
        }
        let record = from.written(bits.start as usize, count) << width | u64::from(slot + 1);
        Packed(u64::from(width + count) << Packed::MOST | record)
    }
}

impl<'w> Picks<'w> {
    /// For a room with this many slots.
    pub fn begin(out: &'w mut Writer, slots: usize) -> Picks<'w> {
        let width = width_for(slots);
        out.bits(width.into(), 5);
        Picks { out, width, count: 0 }
    }

    #[inline]
    pub fn push(&mut self, Packed(word): Packed) {
        let length = (word >> Packed::MOST) as u32;
        self.count += usize::from(length > 0);
        self.out.bits(word & ((1 << Packed::MOST) - 1), length);
    }

    /// Starts a record, and returns where the rest of it goes.
    #[inline]
    pub fn about(&mut self, slot: u32) -> &mut Writer {
        self.count += 1;
        self.out.bits((slot + 1).into(), self.width);
        self.out
    }

    /// The bits that start a record.
    pub fn overhead(&self) -> usize {
        self.width as usize
    }

    pub fn end(self) -> usize {
        self.out.bits(0, self.width);
        self.count
    }
}
