//! Moving a body along the map's walls and solid entities.

use glam::DVec3;

use super::{Character, Contact, Map, Shape, Solid};
use crate::EntityId;

/// The most surfaces that one move turns along, or is pushed out of.
pub(super) const TURNS: usize = 4;

/// What a body can run into.
#[derive(Clone, Copy)]
pub struct Obstacles<'a> {
    pub map: &'a Map,
    /// The solid entities within its reach, by id.
    pub live: &'a [(EntityId, Solid)],
}

/// The end of a `slide`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slid {
    pub pos: DVec3,
    /// The velocity, less its parts into what was touched.
    pub vel: DVec3,
    /// Each surface once, in the order met.
    pub touches: Vec<Touch>,
    /// Which of them a character ends up standing on.
    pub ground: Option<usize>,
    /// If it came down on that from the air: after how much of the move.
    pub landed: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// The body's centre.
    pub at: DVec3,
    pub normal: DVec3,
    /// How fast the velocity that it started with leads into the surface.
    pub speed: f64,
    pub entity: Option<EntityId>,
}

/// Where a path is stopped, just short of a surface.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub at: DVec3,
    /// Where it would have touched.
    pub touching: DVec3,
    /// The part of the path that was taken.
    pub taken: f64,
    pub normal: DVec3,
    pub entity: Option<EntityId>,
}

/// A slide under way.
pub(super) struct Mover<'a> {
    pub obstacles: Obstacles<'a>,
    pub body: Shape,
    first_vel: DVec3,
    pub slid: Slid,
}

/// The most that storing a position near `at` moves it along one axis.
fn rounding(at: DVec3) -> f64 {
    at.abs().max_element().max(1.0) * f64::from(f32::EPSILON) / 2.0
}

/// The gap that `slide` leaves to a wall. Rounding cannot close it, so a body that runs along a
/// row of boxes never catches on their seams.
pub(super) fn skin(at: DVec3) -> f64 {
    (3.0 * rounding(at)).max(1.0 / 1024.0)
}

/// `body` made `hair` smaller, so that it fits a corridor of exactly its own width, and rounded by
/// as much. So a corner never ties with the face beside it at a seam, and even a point is too thick
/// for rounding to carry it through a wall.
pub(crate) fn worn(body: Shape, hair: f64) -> Shape {
    let half = (body.half - 2.0 * hair).max(DVec3::ZERO);
    Shape { half, radius: (body.radius - hair).max(hair) }
}

impl Obstacles<'_> {
    /// Moves `body` along a path, turning along whatever it meets, or walking if it is a character.
    pub fn slide(
        self,
        (body, character): (Shape, Option<Character>),
        from: DVec3,
        vel: DVec3,
        wish: DVec3,
    ) -> Slid {
        let body = worn(body, 2.0 * rounding(from));
        let slid = Slid { pos: self.push_out(body, from), vel, ..Slid::default() };
        let mut mover = Mover { obstacles: self, body, first_vel: vel, slid };
        match character {
            Some(character) => mover.walk(character, wish),
            None => mover.glance(wish),
        }
        mover.slid
    }

    /// The map wins a tie, then the lowest id.
    pub(crate) fn cast(
        self,
        body: Shape,
        from: DVec3,
        path: DVec3,
    ) -> Option<(Contact, Option<EntityId>)> {
        let wall = self.map.cast(body, from, path).map(|contact| (contact, None));
        let live = self
            .live
            .iter()
            .filter_map(|(id, solid)| Some((solid.cast(body, from, path)?, Some(*id))));
        wall.into_iter().chain(live).min_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction))
    }

    /// Frees a body that is inside something, or outside the bounds.
    fn push_out(self, body: Shape, mut pos: DVec3) -> DVec3 {
        pos = self.map.confine(body, pos);
        for turn in 0..TURNS {
            let Some((depth, way_out)) = self.map.walls.overlap(body, pos) else { break };
            // A second solid may mean a wedge, where a gap would be room to squeeze further in.
            let gap = if turn == 0 { skin(pos) } else { 1e-9 };
            pos = self.map.confine(body, pos + way_out * (depth + gap));
        }
        for (_, solid) in self.live {
            let (distance, way_out) = solid.separation(body, pos);
            if distance <= 0.0 {
                // An entity may press a body against a wall, but never through it.
                let obstacles = Obstacles { live: &[], ..self };
                let slid = Slid { pos, ..Slid::default() };
                let mut pushed = Mover { obstacles, body, first_vel: DVec3::ZERO, slid };
                pushed.glance(way_out * (skin(pos) - distance));
                pos = pushed.slid.pos;
            }
        }
        pos
    }
}

impl Mover<'_> {
    /// `None` if the path is clear.
    pub fn stop(&self, from: DVec3, path: DVec3) -> Option<Stop> {
        let (Contact { fraction, normal }, entity) = self.obstacles.cast(self.body, from, path)?;
        let touching = from + path * fraction;
        let (approach, gap) = (-path.dot(normal), skin(touching));
        let taken = if approach > 0.0 { (fraction - gap / approach).max(0.0) } else { 0.0 };
        Some(Stop { at: from + path * taken, touching, taken, normal, entity })
    }

    /// Moves as far along a path as it can.
    pub fn advance(&mut self, path: DVec3) -> Option<Stop> {
        let stop = self.stop(self.slid.pos, path);
        self.slid.pos = stop.map_or(self.slid.pos + path, |stop| stop.at);
        stop
    }

    /// Reports a surface, and returns its place among the touches.
    pub fn touch(&mut self, Stop { at, normal, entity, .. }: Stop) -> usize {
        let touches = &mut self.slid.touches;
        let same = |known: &Touch| known.entity == entity && known.normal.dot(normal) > 1.0 - 1e-9;
        touches.iter().position(same).unwrap_or_else(|| {
            let speed = (-self.first_vel.dot(normal)).max(0.0);
            touches.push(Touch { at, normal, speed, entity });
            touches.len() - 1
        })
    }

    fn glance(&mut self, mut wish: DVec3) {
        let (mut path, mut previous) = (wish, DVec3::ZERO);
        for _ in 0..TURNS {
            let Some(stop) = self.advance(path) else { break };
            self.touch(stop);
            // Each turn starts from what was asked for. Turning the last turn's path would carry
            // a body up the far side of a valley, to fall back in the next tick.
            wish *= 1.0 - stop.taken;
            path = along(wish, stop.normal, previous);
            self.slid.vel = along(self.slid.vel, stop.normal, previous);
            previous = stop.normal;
        }
    }
}

/// What is left of `motion` along a surface. If that leads back into the surface met before, only
/// the crease between the two is left, which in 2D is nothing.
pub(super) fn along(motion: DVec3, normal: DVec3, previous: DVec3) -> DVec3 {
    let left = motion - normal * motion.dot(normal).min(0.0);
    if left.dot(previous) >= -1e-12 {
        return left;
    }
    let crease = normal.cross(previous).normalize_or_zero();
    crease * motion.dot(crease)
}
