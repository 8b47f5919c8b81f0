//! Finding entities by place. Every result is ordered by distance or id, never by the index.

#[cfg(test)]
mod tests;

use glam::DVec3;

use super::World;
use crate::order::sort_distinct;
use crate::space::Aabb;
use crate::{EntityId, KindId};

/// Entities with the number that they are ordered by.
pub(crate) type Found = Vec<(f64, EntityId)>;

fn sort(found: &mut Found) {
    // The numbers are never negative, so their bits are in the same order.
    let key =
        |(number, id): &(f64, EntityId)| u128::from(number.to_bits()) << 32 | u128::from(id.0);
    sort_distinct(found, |a, b| key(a).cmp(&key(b)));
}

impl World {
    /// The entities whose centres are within `radius`, nearest first.
    pub(crate) fn near(&mut self, kind: KindId, at: DVec3, radius: f64, found: &mut Found) {
        let limit = radius * radius.abs();
        // Rounding may put an entity within the radius that is a hair beyond it.
        let area = Aabb::around(at, DVec3::splat(radius * (1.0 + 1e-9) + 1e-9));
        found.clear();
        self.entities.index(kind).search(&area, &mut |items| {
            for items in items.chunks(32) {
                // Which are near is too even a chance to branch on.
                let mut near = items.iter().rev().fold(0u32, |near, (_, pos)| {
                    near << 1 | u32::from(pos.distance_squared(at) <= limit)
                });
                while near != 0 {
                    let (id, pos) = items[near.trailing_zeros() as usize];
                    found.push((pos.distance_squared(at), id));
                    near &= near - 1;
                }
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
        self.entities.index(kind).search(&area, &mut |items| {
            found.extend(
                items.iter().filter(|(_, pos)| area.contains(*pos)).map(|(id, _)| (0.0, *id)),
            );
        });
        sort(found);
    }
}
