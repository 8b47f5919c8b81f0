//! Finding entities by place. Every result is ordered by distance or id, never by the index.

#[cfg(test)]
mod tests;

use glam::DVec3;

use super::World;
use crate::space::{Aabb, Contact, Shape};
use crate::{EntityId, KindId};

/// Entities with the number that they are ordered by.
pub(crate) type Found = Vec<(f64, EntityId)>;

fn sort(found: &mut Found) {
    found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
}

impl World {
    /// The entities whose centres are within `radius`, nearest first.
    pub(crate) fn near(&mut self, kind: KindId, at: DVec3, radius: f64, found: &mut Found) {
        let limit = radius * radius.abs();
        let worth_entering = |aabb: &Aabb| aabb.distance_squared(at) <= limit;
        found.clear();
        self.entities.index(kind).search(&worth_entering, &mut |id, pos| {
            let distance_squared = pos.distance_squared(at);
            if distance_squared <= limit {
                found.push((distance_squared, id));
            }
        });
        sort(found);
    }

    pub(crate) fn nearest(
        &mut self,
        kind: KindId,
        to: DVec3,
        within: f64,
        except: EntityId,
    ) -> Option<EntityId> {
        const AFTER_ALL: EntityId = EntityId(u32::MAX);
        let mut best = (within * within.abs(), AFTER_ALL);
        let rate = |id, pos: DVec3| (id != except).then(|| pos.distance_squared(to));
        let floor = |aabb: &Aabb| Some(aabb.distance_squared(to));
        self.entities.index(kind).lowest(to, &floor, &rate, &mut best);
        Some(best.1).filter(|id| *id != AFTER_ALL)
    }

    /// The entities whose centres are in a box, by id.
    pub(crate) fn in_box(&mut self, kind: KindId, area: Aabb, found: &mut Found) {
        found.clear();
        self.entities.index(kind).search(&|aabb| aabb.overlaps(&area), &mut |id, pos| {
            if area.contains(pos) {
                found.push((0.0, id));
            }
        });
        sort(found);
    }

    /// What `body` meets first along a path: the map, or a body of the kind in `among` other than
    /// the entity named there. The map wins a tie, then the lowest id.
    pub(crate) fn cast(
        &mut self,
        body: Shape,
        from: DVec3,
        path: DVec3,
        among: Option<(KindId, EntityId)>,
    ) -> Option<(Contact, Option<EntityId>)> {
        let wall = self.schema.map.cast(body, from, path).map(|contact| (contact, None));
        let Some((kind, except)) = among else { return wall };
        let shape = self.schema.kind(kind).body.plus(body);
        // The margin keeps rounding in the index from hiding a graze.
        let reach = shape.reach() + 1e-3;
        let floor = |aabb: &Aabb| Some(aabb.grown(reach).entry(from, path)?.fraction);
        let contact = |pos: DVec3| shape.cast(from - pos, path);
        let rate = |id, pos| Some(contact(pos).filter(|_| id != except)?.fraction);
        let mut best = (wall.map_or(f64::INFINITY, |(wall, _)| wall.fraction), EntityId(0));
        self.entities.index(kind).lowest(from, &floor, &rate, &mut best);
        let met = self.get(best.1).and_then(|met| Some((contact(met.pos())?, Some(met.id))));
        met.or(wall)
    }

    /// As [`World::cast`], among bodies where they were at a moment. What `viewer` predicts, it
    /// saw where it is now.
    pub(crate) fn cast_at(
        &self,
        body: Shape,
        (from, path): (DVec3, DVec3),
        (kind, except): (KindId, EntityId),
        (moment, viewer): (f64, Option<EntityId>),
    ) -> Option<(Contact, Option<EntityId>)> {
        let wall = self.schema.map.cast(body, from, path).map(|contact| (contact, None));
        let shape = self.schema.kind(kind).body.plus(body);
        let met = self.all(kind).filter(|id| *id != except).filter_map(|id| {
            let entity = self.get(id)?;
            let ahead = entity.is_predicted_by(&self.schema, viewer);
            let pos = if ahead { entity.pos() } else { self.pose_at(id, moment)?.pos };
            Some((shape.cast(from - pos, path)?, Some(id)))
        });
        // The first of equals wins, which is the map and then the lowest id.
        wall.into_iter().chain(met).min_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction))
    }
}
