//! Finding entities by place. Every result is ordered by distance or id, never by the index.

#[cfg(test)]
mod tests;

use glam::DVec3;

use super::World;
use crate::space::Aabb;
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
}
