//! All that most readers need of an entity in their view, in one cache line: where it is, and this
//! tick's records ready to write. Each is read some fifty times for every time that it is made.

use std::hint::select_unpredictable;

use tickroom_engine::schema::Audience;
use tickroom_engine::{DVec3, EntityId, Tick};

use super::published::{Published, Way, Ways};
use crate::wire::{Packed, Writer};

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Spot {
    id: u32,
    pos: [f32; 3],
    pub reach: f32,
    /// When its records were made. They are for no other tick.
    made_at: Tick,
    ways: Ways,
    /// The step and the stride.
    records: [Packed; 2],
    /// Whether some who do not own it are sent more than others.
    has_team: bool,
}

impl Spot {
    pub fn of(published: &Published, (tick, slots): (Tick, usize), bits: &Writer) -> Spot {
        let Some(id) = published.id else { return Spot::default() };
        let (ways, pos) = (published.ways(Audience::Others, tick), published.pos);
        let [step, stride] = published.encodings(Audience::Others);
        let pack = |from: Tick, range| match from < tick {
            true => Packed::new((id.slot(), slots), bits, range),
            false => Packed::TOO_LONG,
        };
        Spot {
            id: id.0,
            pos: pos.to_array().map(|axis| axis as f32),
            reach: published.reach,
            made_at: tick,
            ways,
            records: [pack(ways.steps_from, step), pack(ways.strides_from, stride)],
            has_team: published.owner.1.is_some(),
        }
    }

    #[inline]
    pub fn is(&self, id: EntityId) -> bool {
        self.id == id.0
    }

    #[inline]
    pub fn pos(&self) -> DVec3 {
        DVec3::from_array(self.pos.map(f64::from))
    }

    /// What to write to a reader that does not own it and holds this version, and the version that
    /// leaves it with. `None` if that is not to be had from here.
    #[inline]
    pub fn after(&self, held: Tick, tick: Tick, is_far: bool) -> Option<(Packed, Tick)> {
        let way = self.ways.from(held, is_far);
        let moved = select_unpredictable(way == Way::Step, self.records[0], self.records[1]);
        let record = select_unpredictable(way == Way::Stay, Packed::default(), moved);
        let is_stale = (self.made_at != tick) & (way != Way::Stay);
        let version = select_unpredictable(way == Way::Stay, held, self.ways.version);
        let is_unusual =
            self.has_team | is_stale | (way == Way::Whole) | (record == Packed::TOO_LONG);
        (!is_unusual).then_some((record, version))
    }
}
