//! What a reader's prediction cannot do without: what it owns, and what it could run into. These
//! are sent whatever the radius, the budget and the crowd.

use tickroom_engine::order::sort_distinct;
use tickroom_engine::schema::Kind;
use tickroom_engine::space::Aabb;
use tickroom_engine::{DVec3, EntityId, Schema};

use super::known::{Held, Shelf};
use super::{LEAVING, Picking};
use crate::gate::places::speed_of;
use crate::gate::published::{Published, UNKNOWN};

/// How near a solid kind has to be, in metres between the bodies, to count as within touch.
///
/// The fixed part is for a dash from rest, and the seconds for how far a prediction runs ahead of
/// its snapshot. Players get less of both: a crowd of them stands close, and none is known exactly.
fn touch(kind: &Kind, closing_speed: f64) -> f64 {
    let (metres, seconds) = if kind.player { (2.0, 0.25) } else { (8.0, 0.5) };
    metres + closing_speed * seconds
}

/// The reader's body.
#[derive(Clone, Copy)]
struct Toucher {
    pos: DVec3,
    reach: f64,
    speed: f64,
}

impl Toucher {
    fn could_touch(self, schema: &Schema, other: &Published, slack: f64) -> bool {
        let kind = other.entity.as_ref().map(|entity| schema.kind(entity.kind));
        kind.filter(|kind| kind.body.solid).is_some_and(|kind| {
            let gap = other.pos.distance(self.pos) - self.reach - f64::from(other.reach);
            gap <= touch(kind, self.speed + speed_of(schema, other)) * slack
        })
    }
}

impl Picking<'_, '_> {
    pub(super) fn review_vital(&mut self) {
        let (viewer, schema) = (self.turn.viewer, self.schema);
        let has_solids = self.frame.places.layers.iter().any(|layer| layer.is_solid);
        let body = self.frame.body_of(viewer).filter(|_| has_solids).map(|body| Toucher {
            pos: body.pos,
            reach: body.reach.into(),
            speed: speed_of(schema, body),
        });
        let is_own = |published: &Published| {
            published.owner.0.is_some_and(|owner| Some(owner) == viewer.party.0)
        };

        let mut at = 0;
        while let Some(&held) = self.interest.known.on(Shelf::Vital).get(at) {
            let is_vital = |published: &Published| {
                is_own(published)
                    || body.is_some_and(|body| body.could_touch(schema, published, LEAVING))
            };
            match self.frame.get(held.id).map(is_vital) {
                Some(true) => at += 1,
                Some(false) => {
                    self.interest.known.take(Shelf::Vital, at);
                    self.interest.known.put(Shelf::Things, held);
                }
                None => self.forget(Shelf::Vital, at),
            }
        }
        for id in self.find_vital(body) {
            let old = self.interest.known.put(Shelf::Vital, Held { id, version: UNKNOWN });
            let new =
                self.interest.known.on(Shelf::Vital).last_mut().expect("it was just put there");
            match old.filter(|old| old.id == id) {
                Some(old) => *new = old,
                None => self.newcomers.push(id),
            }
            if old.is_some_and(|old| old.id != id) {
                self.interest.unsettle_seats();
            }
        }

        for at in 0..self.interest.known.on(Shelf::Vital).len() {
            let held = self.interest.known.on(Shelf::Vital)[at];
            let published = &self.frame.slots[held.id.slot() as usize];
            let is_player =
                || published.entity.as_ref().is_some_and(|entity| entity.seat().is_some());
            match body.filter(|_| held.version != UNKNOWN && !is_own(published) && is_player()) {
                // However many press in, the nearest are the ones that matter.
                Some(body) => {
                    let distance_squared = published.pos.distance_squared(body.pos);
                    self.want_news(held, (Shelf::Vital, at), (distance_squared, false));
                }
                None => self.interest.known.on(Shelf::Vital)[at].version = self.send_news(held),
            }
        }
    }

    /// Those that are not on the shelf yet.
    fn find_vital(&self, body: Option<Toucher>) -> Vec<EntityId> {
        let (places, schema, mut found) = (&self.frame.places, self.schema, Vec::new());
        let is_new = |id: &EntityId| !self.interest.known.is_on(Shelf::Vital, id.slot());
        if let Some(holder) = self.turn.viewer.party.0.filter(|_| places.gained_at > self.turn.seen)
        {
            found.extend(places.owned_by(holder).filter(is_new));
        }
        let solids = places.layers.iter().filter(|layer| layer.is_solid);
        for (layer, body) in solids.filter_map(|layer| Some((layer, body?))) {
            let range = body.reach
                + layer.reach
                + touch(schema.kind(layer.kind), body.speed + layer.fastest);
            layer.index.search(&Aabb::around(body.pos, DVec3::splat(range)), &mut |items| {
                let is_near = |id: &EntityId| {
                    body.could_touch(schema, &self.frame.slots[id.slot() as usize], 1.0)
                };
                let within =
                    items.iter().filter(|(_, pos)| pos.distance_squared(body.pos) <= range * range);
                found.extend(within.map(|(id, _)| *id).filter(is_new).filter(is_near));
            });
        }
        sort_distinct(&mut found, Ord::cmp);
        found.dedup();
        found
    }
}
