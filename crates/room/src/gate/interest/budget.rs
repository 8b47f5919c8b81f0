//! One reader's allowance of bytes, and who gets it when there is more to say than that.
//!
//! A quarter goes to whatever has waited longest, so nothing starves. The rest goes to the nearest,
//! which therefore keep getting every change, and changes are much shorter than whole entities.

use tickroom_engine::order::sort_distinct;
use tickroom_engine::schema::Audience;
use tickroom_engine::{Schema, Tick};

use super::known::Shelf;
use crate::gate::published::Cut;

/// Something that a reader should be sent.
#[derive(Clone, Debug)]
pub(super) struct Want {
    pub slot: u32,
    /// Where the reader holds it, unless it is new to the reader.
    pub place: Option<(Shelf, u32)>,
    pub cut: Cut,
    pub audience: Audience,
    pub distance_squared: f32,
    /// What the reader holds; of something new, when it came into the room.
    pub since: Tick,
}

/// Reused from reader to reader.
#[derive(Debug, Default)]
pub(crate) struct Wants {
    pub(super) list: Vec<Want>,
    /// About what they all take.
    pub(super) bits: usize,
    /// A rank above each want's position in the list.
    order: Vec<u64>,
    is_met: Vec<bool>,
}

#[derive(Debug)]
pub(super) struct Budget {
    per_tick: i64,
    /// What may be saved up, for a first snapshot or a sudden crowd.
    most: i64,
    /// In bits. A record is never split, so it can fall below zero.
    credit: i64,
    /// Newcomers and stale entities take turns at being called the longest waiting.
    favours_new: bool,
}

impl Budget {
    pub fn new(schema: &Schema) -> Budget {
        let per_second = i64::from(schema.view.bytes_per_second) * 8;
        let per_tick = per_second / i64::from(schema.tick_rate);
        let most = per_tick.max(per_second / 2);
        Budget { per_tick, most, credit: most, favours_new: false }
    }

    pub fn earn(&mut self, ticks: u32) {
        self.credit = (self.credit + self.per_tick * i64::from(ticks)).min(self.most);
    }

    pub fn spare_bits(&self) -> usize {
        self.credit.max(0) as usize
    }

    pub fn spend(&mut self, bits: usize) {
        self.credit -= bits as i64;
    }

    /// For what cannot wait. However much that is, it leaves something for the rest.
    pub fn spend_on_musts(&mut self, bits: usize) {
        self.credit -= (bits as i64).min(self.per_tick * 3 / 4);
    }

    /// Calls `send`, which returns the bits that it wrote, with the wants that there is room for.
    /// True if that is all of them.
    #[inline]
    pub fn share(&mut self, wants: &mut Wants, mut send: impl FnMut(&Want) -> usize) -> bool {
        let Wants { list, bits, order, is_met } = wants;
        if *bits <= self.spare_bits() {
            self.spend(list.iter().map(send).sum());
            return true;
        }
        if self.credit <= 0 {
            return false;
        }
        self.favours_new = !self.favours_new;
        let favours_new = self.favours_new;
        let by_wait =
            |want: &Want| u32::from(want.place.is_none() != favours_new) << 31 | want.since.0 >> 1;
        // One that has fallen behind must be much nearer to take the place of one that has not.
        let by_distance = |want: &Want| {
            let weight = if matches!(want.cut, Cut::Whole) { 4.0 } else { 1.0 };
            ((want.distance_squared + 1.0) * weight).to_bits()
        };
        is_met.clear();
        is_met.resize(list.len(), false);
        for (is_by_wait, floor) in [(true, self.credit * 3 / 4), (false, 0)] {
            let rank = |want| if is_by_wait { by_wait(want) } else { by_distance(want) };
            order.clear();
            let open = (0..).zip(&*list).filter(|(at, _)| !is_met[*at as usize]);
            order.extend(open.map(|(at, want)| u64::from(rank(want)) << 32 | at));
            sort_distinct(order, Ord::cmp);
            for at in order.iter().map(|ranked| *ranked as u32 as usize) {
                if self.credit <= floor {
                    break;
                }
                self.spend(send(&list[at]));
                is_met[at] = true;
            }
        }
        is_met.iter().all(|is_met| *is_met)
    }
}
