//! The fixed solids of a game's map, and how a body moves among them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Aabb, Contact, Shape};

/// The gap that `slide` leaves to a wall. It is wider than the rounding of a stored position, so
/// a body that runs along a row of boxes never catches on their seams.
const SKIN: f64 = 1.0 / 1024.0;
/// The most surfaces that one `slide` turns along, or is pushed out of.
const TURNS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    bounds: Option<Aabb>,
    solids: Vec<Solid>,
    /// A tree of boxes over `solids`, in depth-first order.
    branches: Vec<Branch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solid {
    pub centre: DVec3,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Branch {
    aabb: Aabb,
    /// The first branch that is not below this one.
    skip_to: u32,
    /// Set on leaves.
    solid: Option<u32>,
}

/// The end of a `slide`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slid {
    pub pos: DVec3,
    /// The velocity, less its parts into the walls that were touched.
    pub vel: DVec3,
    pub touched: bool,
}

impl Solid {
    fn aabb(&self) -> Aabb {
        Aabb::around(self.centre, self.shape.reach())
    }
}

impl Map {
    pub fn new(bounds: Option<Aabb>, solids: Vec<Solid>) -> Map {
        let mut order: Vec<u32> = (0..solids.len() as u32).collect();
        let mut map = Map { bounds, solids, branches: Vec::new() };
        map.branch(&mut order);
        map
    }

    fn branch(&mut self, members: &mut [u32]) {
        let boxes = members.iter().map(|member| self.solids[*member as usize].aabb());
        let Some(aabb) = boxes.reduce(Aabb::joined) else { return };
        let at = self.branches.len();
        let solid = (members.len() == 1).then_some(members[0]);
        self.branches.push(Branch { aabb, skip_to: 0, solid });
        if solid.is_none() {
            let size = aabb.max - aabb.min;
            let axis = usize::from(size.y > size.x);
            let along = |member: &u32| self.solids[*member as usize].centre[axis];
            members.sort_by(|a, b| along(a).total_cmp(&along(b)));
            let (low, high) = members.split_at_mut(members.len() / 2);
            self.branch(low);
            self.branch(high);
        }
        self.branches[at].skip_to = self.branches.len() as u32;
    }

    /// Of the solids that `body` could meet along a path, the one that `measure` rates lowest.
    /// Ties go to the solid listed first, so the tree's shape never decides.
    fn lowest(
        &self,
        body: Shape,
        (from, path): (DVec3, DVec3),
        measure: impl Fn(Shape, DVec3) -> Option<(f64, DVec3)>,
    ) -> Option<(f64, DVec3)> {
        let mut best: Option<(f64, u32, DVec3)> = None;
        let mut at = 0;
        while let Some(branch) = self.branches.get(at) {
            if branch.aabb.grown(body.reach() + SKIN).entry(from, path).is_none() {
                at = branch.skip_to as usize;
                continue;
            }
            at += 1;
            let Some(index) = branch.solid else { continue };
            let solid = &self.solids[index as usize];
            if let Some((rating, normal)) = measure(solid.shape.plus(body), from - solid.centre)
                && best.is_none_or(|(lowest, first, _)| (rating, index) < (lowest, first))
            {
                best = Some((rating, index, normal));
            }
        }
        best.map(|(rating, _, normal)| (rating, normal))
    }

    /// Where `body` first meets a solid or the bounds along a path.
    pub fn cast(&self, body: Shape, from: DVec3, path: DVec3) -> Option<Contact> {
        let mut first = self.lowest(body, (from, path), |shape, from| {
            shape.cast(from, path).map(|contact| (contact.fraction, contact.normal))
        });
        if let Some(room) = self.room_for(body) {
            for axis in (0..3).filter(|axis| path[*axis] != 0.0) {
                let wall = if path[axis] > 0.0 { room.max[axis] } else { room.min[axis] };
                let fraction = ((wall - from[axis]) / path[axis]).max(0.0);
                if fraction <= 1.0 && first.is_none_or(|(earliest, _)| fraction < earliest) {
                    first = Some((fraction, DVec3::AXES[axis] * -path[axis].signum()));
                }
            }
        }
        first.map(|(fraction, normal)| Contact { fraction, normal })
    }

    /// Where the centre of `body` may be.
    fn room_for(&self, body: Shape) -> Option<Aabb> {
        let bounds = self.bounds?;
        let (room, middle) = (bounds.grown(-body.reach()), (bounds.min + bounds.max) / 2.0);
        Some(Aabb { min: room.min.min(middle), max: room.max.max(middle) })
    }

    /// Moves `body` along a path, turning along whatever it meets.
    pub fn slide(&self, body: Shape, from: DVec3, vel: DVec3, mut path: DVec3) -> Slid {
        let mut slid = Slid { pos: self.push_out(body, from), vel, touched: false };
        let mut previous = DVec3::ZERO;
        for _ in 0..TURNS {
            let Some(Contact { fraction, normal }) = self.cast(body, slid.pos, path) else {
                slid.pos += path;
                break;
            };
            let approach = -path.dot(normal);
            let free = if approach > 0.0 { (fraction - SKIN / approach).max(0.0) } else { 0.0 };
            slid.pos += path * free;
            slid.touched = true;
            path = along(path * (1.0 - free), normal, previous);
            slid.vel = along(slid.vel, normal, previous);
            previous = normal;
        }
        slid
    }

    /// Frees a body that rules put inside a solid or outside the bounds.
    fn push_out(&self, body: Shape, mut pos: DVec3) -> DVec3 {
        let room = self.room_for(body);
        let within = |pos: DVec3| room.map_or(pos, |room| pos.clamp(room.min, room.max));
        pos = within(pos);
        for _ in 0..TURNS {
            let deepest = self.lowest(body, (pos, DVec3::ZERO), |shape, point| {
                Some(shape.separation(point)).filter(|(distance, _)| *distance <= 0.0)
            });
            let Some((distance, normal)) = deepest else { break };
            pos = within(pos + normal * (SKIN - distance));
        }
        pos
    }
}

/// What is left of `motion` along a surface. If that leads back into the surface met before, only
/// the crease between the two is left, which in 2D is nothing.
fn along(motion: DVec3, normal: DVec3, previous: DVec3) -> DVec3 {
    let left = motion - normal * motion.dot(normal).min(0.0);
    if left.dot(previous) >= -1e-12 {
        return left;
    }
    let crease = normal.cross(previous).normalize_or_zero();
    crease * motion.dot(crease)
}
