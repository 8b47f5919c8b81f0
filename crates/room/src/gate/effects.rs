//! A tick's effects, encoded once and sorted by who might be sent them, so that finding a reader's
//! does not take a look at all of them.

use std::ops::Range;

use tickroom_engine::order::{sort_by_key, sort_distinct};
use tickroom_engine::schema::columns::seat;
use tickroom_engine::space::{Aabb, Index};
use tickroom_engine::{DVec3, Effect, EntityId, Schema, Seat};

use super::interest::LEAVING;
use super::published::Published;
use super::roster::Viewer;
use crate::wire::{self, Writer};

#[derive(Debug, Default)]
pub(super) struct Effects {
    /// In the order emitted, and without their payloads, which are in the bits.
    all: Vec<(Effect, Range<usize>)>,
    bits: Writer,
    /// Those that are addressed to a seat or come from its steps, in order.
    personal: Vec<(Seat, u32)>,
    /// Those that may reach anyone.
    wide: Vec<u32>,
    /// Those that reach no further than a player sees, which is this far.
    local: Option<(Index, f64)>,
}

impl Effects {
    pub fn publish(&mut self, schema: &Schema, effects: &[Effect], slots: &[Published]) {
        self.all.clear();
        self.bits.clear();
        self.personal.clear();
        self.wide.clear();
        let (mut local, sight) = (Vec::new(), schema.view.radius.map(|radius| radius * LEAVING));
        for (at, effect) in (0..).zip(effects) {
            let start = self.bits.position();
            wire::write_effect(&mut self.bits, schema, effect);
            let reach = Effect { payload: Default::default(), to: effect.to.clone(), ..*effect };
            self.all.push((reach, start..self.bits.position()));

            let maker = effect.origin.and_then(|origin| {
                let holder = slots.get(origin.owner.slot() as usize)?.entity.as_ref()?;
                (holder.id == origin.owner).then(|| Seat(holder.row.words[seat::INDEX] as u16))
            });
            self.personal.extend(effect.to.iter().flatten().chain(&maker).map(|seat| (*seat, at)));
            let is_local =
                sight.is_some_and(|sight| effect.within.is_none_or(|within| within <= sight));
            match effect.at.filter(|_| is_local) {
                _ if effect.to.is_some() => {}
                Some(pos) => local.push((EntityId::new(at, 1), pos)),
                None => self.wide.push(at),
            }
        }
        sort_distinct(&mut self.personal, Ord::cmp);
        let sight = sight.filter(|_| !local.is_empty());
        self.local = sight.map(|sight| (Index::new(schema.dimensions, local), sight));
    }

    /// Lists a reader's effects in `chosen`. Of those that it is merely near, it gets the nearest
    /// that fit in `spare_bits`, and how many bits they take is returned.
    pub fn select(
        &self,
        viewer: Viewer,
        (body, centre, looks): (Option<DVec3>, Option<DVec3>, usize),
        spare_bits: usize,
        chosen: &mut Vec<u32>,
    ) -> usize {
        chosen.clear();
        if self.all.is_empty() {
            return 0;
        }
        let reaches = |at: &u32| self.all[*at as usize].0.reaches(viewer.seat, body);
        let mut spent = 0;
        if let (Some((index, sight)), Some(centre)) = (&self.local, centre) {
            let sight = if viewer.seat.is_some() { *sight } else { f64::MAX };
            index.search(&Aabb::around(centre, DVec3::splat(sight)), &mut |items| {
                let near = items.iter().filter(|(_, pos)| pos.distance(centre) <= sight);
                let room = (2 * looks).saturating_sub(chosen.len());
                chosen.extend(near.map(|(id, _)| id.slot()).filter(reaches).take(room));
            });
            let length = |at: &u32| self.all[*at as usize].1.len();
            if chosen.iter().map(length).sum::<usize>() > spare_bits {
                let distance = |at: &u32| {
                    self.all[*at as usize].0.at.map(|pos| pos.distance_squared(centre).to_bits())
                };
                sort_by_key(chosen, distance);
            }
            chosen.retain(|at| {
                let fits = spent < spare_bits;
                spent += if fits { length(at) } else { 0 };
                fits
            });
        }
        let first = self.personal.partition_point(|(seat, _)| Some(*seat) < viewer.seat);
        let personal =
            self.personal[first..].iter().take_while(|(seat, _)| Some(*seat) == viewer.seat);
        chosen.extend(personal.map(|(_, at)| *at).chain(self.wide.iter().copied()).filter(reaches));
        sort_distinct(chosen, Ord::cmp);
        chosen.dedup();
        spent
    }

    pub fn write(&self, out: &mut Writer, viewer: Viewer, chosen: &[u32]) {
        wire::write_effect_count(out, chosen.len());
        for (effect, bits) in chosen.iter().map(|at| &self.all[*at as usize]) {
            wire::write_origin(
                out,
                effect.origin.filter(|origin| Some(origin.owner) == viewer.party.0),
            );
            out.copy(&self.bits, bits.clone());
        }
    }
}
