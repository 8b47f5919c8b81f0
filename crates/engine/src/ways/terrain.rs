//! Where one kind of body can stand, and whether it can get from one place to another.
//!
//! The answers come from the same casts and the same `slide` that will move the body, so no sort
//! of wall needs code of its own here. In 3D the body is a character, and keeps to the ground.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::order::sort_distinct;
use crate::space::{Aabb, Character, Contact, Obstacles, Shape, Slid, Solid, Tree, worn};
use crate::{EntityId, KindId, Schema, limits};

/// What a cast costs, with one more for each solid entity that is near it.
const CAST_UNITS: usize = 10;
/// Casts use a body that is this much smaller, so that they pass along a wall that it touches.
const HAIR: f64 = 1.0 / 8192.0;
const NARROWEST_DEFAULT_CELL: f64 = 0.5;
/// How far below a place in the air its ground is looked for.
const LONGEST_FALL: f64 = 64.0;
/// Keeps a ray that starts at a floor's own height above it.
const TOE: f64 = 1.0 / 64.0;
/// The most strides over which a straight way is followed.
const STRIDES: f64 = 256.0;

pub(super) struct Terrain {
    schema: Arc<Schema>,
    shape: Shape,
    /// `shape`, less a [`HAIR`].
    slim: Shape,
    pub character: Option<Character>,
    pub cell: f64,
    /// By id.
    solids: Vec<(EntityId, Solid)>,
    tree: Tree,
}

/// A part of a terrain, and a meter for the work that is done in it.
pub(super) struct Scene<'a> {
    terrain: &'a Terrain,
    live: Vec<(EntityId, Solid)>,
    units: &'a mut usize,
}

/// Whether a meter shows more than a handler has. From then on nothing is tried and everything is
/// blocked, so that even a heap of solid entities cannot make one call go on and on.
pub(super) fn is_spent(units: usize) -> bool {
    units > limits::HANDLER_UNITS as usize
}

impl Terrain {
    pub fn new(schema: Arc<Schema>, kind: KindId, cell: Option<f64>) -> Terrain {
        let body = &schema.kind(kind).body;
        let (shape, character, reach) = (body.shape, body.character, body.shape.reach());
        let width = 2.0 * reach.x.min(if character.is_some() { reach.z } else { reach.y });
        let cell = cell.unwrap_or(width.max(NARROWEST_DEFAULT_CELL));
        let (slim, tree) = (worn(shape, HAIR), Tree::default());
        Terrain { schema, shape, slim, character, cell, solids: Vec::new(), tree }
    }

    /// Whether every way is straight.
    pub fn is_bare(&self) -> bool {
        self.character.is_none() && self.solids.is_empty() && self.schema.map.walls.is_empty()
    }

    /// A vector as it is seen from above.
    #[inline]
    pub fn plan(&self, vector: DVec3) -> DVec2 {
        if self.character.is_some() { vector.xz() } else { vector.xy() }
    }

    #[inline]
    pub fn raise(&self, plan: DVec2, height: f64) -> DVec3 {
        match self.character {
            Some(how) => DVec3::new(plan.x, height * how.up.y, plan.y),
            None => plan.extend(0.0),
        }
    }

    /// From a character's centre to its feet.
    pub fn half_height(&self) -> f64 {
        self.shape.reach().y
    }

    /// How far from a path a scene takes in solid entities, at any height.
    pub fn margin(&self) -> f64 {
        self.plan(self.shape.reach()).max_element() + 1.5 * self.cell
    }

    pub fn solid(&self, id: EntityId) -> Option<&Solid> {
        let at = self.solids.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        Some(&self.solids[at].1)
    }

    /// Returns where solids have come or gone.
    pub fn set_solids(&mut self, solids: Vec<(EntityId, Solid)>) -> Vec<Aabb> {
        if solids == self.solids {
            return Vec::new();
        }
        let mut changed = Vec::new();
        for (these, those) in [(&solids, &self.solids), (&self.solids, &solids)] {
            let is_new = |entry: &&(EntityId, Solid)| {
                let at = those.binary_search_by_key(&entry.0, |(id, _)| *id);
                !at.is_ok_and(|at| those[at] == **entry)
            };
            changed.extend(these.iter().filter(is_new).map(|(_, solid)| solid.aabb()));
        }
        self.tree = Tree::new(solids.iter().map(|(_, solid)| solid.aabb()));
        self.solids = solids;
        changed
    }

    /// What lies along a line, less one entity.
    pub fn scene<'a>(
        &'a self,
        (from, to): (DVec3, DVec3),
        except: Option<EntityId>,
        units: &'a mut usize,
    ) -> Scene<'a> {
        let mut live = Vec::new();
        let reach = self.raise(DVec2::splat(self.margin()), 8.0 * limits::COORDINATE).abs();
        if !is_spent(*units) {
            self.tree.along(reach, (from, to - from), &mut |at| {
                live.extend(Some(self.solids[at]).filter(|(id, _)| Some(*id) != except));
                1.0
            });
        }
        sort_distinct(&mut live, |a, b| a.0.cmp(&b.0));
        Scene { terrain: self, live, units }
    }
}

impl Scene<'_> {
    fn obstacles(&mut self, casts: usize) -> Obstacles<'_> {
        *self.units += casts * (CAST_UNITS + self.live.len());
        Obstacles { map: &self.terrain.schema.map, live: &self.live }
    }

    fn cast(&mut self, shape: Shape, from: DVec3, path: DVec3) -> Option<Contact> {
        self.obstacles(1).cast(shape, from, path).map(|(contact, _)| contact)
    }

    fn slide(&mut self, from: DVec3, wish: DVec3) -> Slid {
        let Terrain { shape, character, .. } = *self.terrain;
        let casts = if character.is_some() { 5 } else { 1 };
        self.obstacles(casts).slide((shape, character), from, DVec3::ZERO, wish)
    }

    pub fn fits(&mut self, at: DVec3) -> bool {
        let slim = self.terrain.slim;
        let Obstacles { map, live } = self.obstacles(1);
        map.walls.overlap(slim, at).is_none()
            && live.iter().all(|(_, solid)| solid.separation(slim, at).0 > 0.0)
    }

    /// How far below a point there is ground, if that is the first thing within `depth`.
    fn ground_below(&mut self, how: Character, from: DVec3, depth: f64) -> Option<f64> {
        let Contact { fraction, normal } = self.cast(Shape::POINT, from, -how.up * depth)?;
        let is_ground = fraction > 0.0 && normal.dot(how.up) >= how.flattest_wall;
        (is_ground && !is_spent(*self.units)).then_some(fraction * depth)
    }

    /// Where a body that is put at a point comes to rest: out of the walls, and on the ground.
    pub fn settle(&mut self, at: DVec3) -> DVec3 {
        let Some(how) = self.terrain.character else { return self.slide(at, DVec3::ZERO).pos };
        let (above, half) = (at + how.up * TOE, self.terrain.half_height());
        let lift = self.ground_below(how, above, half).map_or(0.0, |depth| half + TOE - depth);
        let slid = self.slide(above + how.up * lift, -how.up * LONGEST_FALL);
        if slid.ground.is_some() { slid.pos } else { at }
    }

    /// Where the body can stand at or beside a point. A character looks for ground down to `depth`.
    pub fn footing(&mut self, at: DVec3, depth: f64) -> Option<DVec3> {
        let slid = match self.terrain.character {
            Some(how) => {
                let rise = self.terrain.half_height() + TOE - self.ground_below(how, at, depth)?;
                let fall = how.step_height + self.terrain.half_height() + 2.0 * TOE;
                Some(self.slide(at + how.up * rise, -how.up * fall))
                    .filter(|slid| slid.ground.is_some())?
            }
            None => self.slide(at, DVec3::ZERO),
        };
        self.fits(slid.pos).then_some(slid.pos)
    }

    /// Whether the body touches nothing on a straight line, which for a character is on even ground.
    pub fn is_clear(&mut self, from: DVec3, to: DVec3) -> bool {
        if is_spent(*self.units) {
            return false;
        }
        let Terrain { slim, character, cell, .. } = *self.terrain;
        let Some(how) = character else { return self.cast(slim, from, to - from).is_none() };
        // Together these two leave no bump that is as high as a step.
        let (lift, unevenness) = (how.step_height / 2.0, how.step_height / 4.0 + TOE);
        let strides = (2.0 * from.distance(to) / cell).ceil().max(2.0);
        if strides > STRIDES || self.cast(slim, from + how.up * lift, to - from).is_some() {
            return false;
        }
        let depth = 2.0 * self.terrain.half_height() + unevenness;
        let Some(first) = self.ground_below(how, from, depth) else { return false };
        (1..=strides as u32).all(|stride| {
            let below = self.ground_below(how, from.lerp(to, f64::from(stride) / strides), depth);
            below.is_some_and(|below| (below - first).abs() <= unevenness)
        })
    }

    /// Whether a body that keeps heading for `to` gets there, with each stride taking it at least
    /// `pace` of its length nearer. This is how it climbs steps, and slips through a narrow door.
    pub fn slides_to(&mut self, mut from: DVec3, to: DVec3, pace: f64) -> bool {
        let terrain = self.terrain;
        for _ in 0..STRIDES as u32 / 8 {
            let left = terrain.plan(to - from);
            if left.length() < TOE {
                return (to - from).length() <= terrain.half_height().max(2.0 * TOE);
            }
            if is_spent(*self.units) {
                return false;
            }
            let stride = left.clamp_length_max(terrain.cell / 2.0);
            let slid = self.slide(from, terrain.raise(stride, -TOE));
            let gain = left.length() - terrain.plan(to - slid.pos).length();
            let has_fallen = terrain.character.is_some() && slid.ground.is_none();
            if has_fallen || gain < pace * stride.length() {
                return false;
            }
            from = slid.pos;
        }
        false
    }

    /// Whether heading for a place that is near gets the body there.
    pub fn leads(&mut self, from: DVec3, to: DVec3) -> bool {
        self.is_clear(from, to) || self.slides_to(from, to, 0.05)
    }

    /// Whether a way that is not clear is fit for a link. This asks much more than [`Scene::leads`],
    /// so that a body that is a little off the link, or part of the way along it, is not sent back.
    pub fn slips(&mut self, from: DVec3, to: DVec3) -> bool {
        self.slides_to(from, to, 0.5) && self.slides_to(to, from, 0.5)
    }
}
