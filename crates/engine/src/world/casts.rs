//! What a ray or a moving body meets: the map, and entities where they are or once were.

use glam::DVec3;

use super::World;
use crate::order::sort_distinct;
use crate::space::{Aabb, Character, Contact, Obstacles, Shape, Slid, Solid};
use crate::{Entity, EntityId, KindId};

/// Keeps rounding in an index from hiding a graze.
const MARGIN: f64 = 1e-3;

/// What a cast may hit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    pub map: bool,
    /// Every solid kind, besides `kinds`.
    pub solids: bool,
    pub kinds: Vec<KindId>,
    /// In order.
    pub except: Vec<EntityId>,
    /// The past moment to look at.
    pub moment: Option<f64>,
    /// The seat that is looking. What it predicts, it saw where it is now.
    pub viewer: Option<EntityId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub contact: Contact,
    pub entity: Option<EntityId>,
    pub region: Option<usize>,
}

impl World {
    /// What `shape` meets first along a path. The map wins a tie, then the lowest id.
    pub(crate) fn cast(
        &mut self,
        shape: Shape,
        (from, path): (DVec3, DVec3),
        filter: &Filter,
    ) -> Option<Hit> {
        let schema = self.schema.clone();
        let wanted = |kind: KindId| {
            (filter.solids && schema.kind(kind).body.solid) || filter.kinds.contains(&kind)
        };
        let wall = filter.map.then(|| schema.map.cast(shape, from, path)).flatten();
        let mut best = (wall.map_or(f64::INFINITY, |wall| wall.fraction), EntityId(0));
        let hit = |world: &World, id: EntityId| {
            let entity = world.get(id).filter(|entity| wanted(entity.kind))?;
            filter.except.binary_search(&id).err()?;
            let moment = filter.moment.filter(|_| !entity.is_predicted_by(&schema, filter.viewer));
            let pose = moment.map_or(Some(entity.pose()), |moment| world.pose_at(id, moment))?;
            let body = &schema.kind(entity.kind).body;
            let (contact, region) = body.cast((schema.dimensions, pose), shape, (from, path))?;
            Some(Hit { contact, entity: Some(id), region })
        };

        // A past pose is either the present one, which the index finds, or is on a trail.
        let mut any = false;
        for (kind, declared) in schema.declared_kinds().filter(|(kind, _)| wanted(*kind)) {
            let reach = declared.body.reach() + shape.reach() + MARGIN;
            let floor = |aabb: &Aabb| Some(aabb.grown(reach).entry(from, path)?.fraction);
            self.entities.index(kind);
            let rate = |id, pos| {
                floor(&Aabb::around(pos, DVec3::ZERO))?;
                Some(hit(self, id)?.contact.fraction)
            };
            self.entities.indexed(kind)?.lowest(from, &floor, &rate, &mut best);
            any = true;
        }
        if any && filter.moment.is_some() {
            self.survey_trails();
            let (tree, ids) = self.trails.as_ref()?;
            tree.along(shape.reach(), (from, path), &mut |trail| {
                let met = hit(self, ids[trail]).map(|hit| (hit.contact.fraction, ids[trail]));
                best = met.filter(|met| *met < best).unwrap_or(best);
                best.0
            });
        }
        hit(self, best.1).or(wall.map(|contact| Hit { contact, entity: None, region: None }))
    }

    /// Slides an entity's body from a place, without moving the entity. Also returns how many solid
    /// entities were within its reach.
    pub fn slide(
        &self,
        mover: &Entity,
        character: Option<Character>,
        from: DVec3,
        path: DVec3,
    ) -> (Slid, usize) {
        let shape = self.schema.kind(mover.kind).body.shape;
        // A character may rise as steeply as the ground does. Twice the body's size leaves room for
        // being pushed out of something first.
        let travel = character
            .map_or(path.length(), |how| (path.length() + how.step_height) / how.flattest_wall);
        let live = self.solids_near(mover.id, from, 2.0 * shape.reach() + travel);
        let obstacles = Obstacles { map: &self.schema.map, live: &live };
        (obstacles.slide((shape, character), from, mover.vel(), path), live.len())
    }

    fn solids_near(&self, except: EntityId, at: DVec3, reach: DVec3) -> Vec<(EntityId, Solid)> {
        let mut live = Vec::new();
        for (kind, declared) in self.schema.declared_kinds().filter(|(_, kind)| kind.body.solid) {
            let area = Aabb::around(at, reach + 2.0 * declared.body.reach());
            let Some(index) = self.entities.indexed(kind) else { continue };
            index.search(&area, &mut |items| {
                let near = items.iter().filter(|(id, pos)| *id != except && area.contains(*pos));
                for entity in near.filter_map(|(id, _)| self.get(*id)) {
                    live.push((
                        entity.id,
                        declared.body.placed(self.schema.dimensions, entity.pose()),
                    ));
                }
            });
        }
        sort_distinct(&mut live, |a, b| a.0.cmp(&b.0));
        live
    }
}
