//! The fixed solids of a game's map, and where a body meets them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Aabb, Contact, Shape};

/// Keeps rounding in the tree of boxes from hiding a graze.
const MARGIN: f64 = 1.0 / 1024.0;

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

    /// Whether a map that was decoded can be searched.
    pub(crate) fn is_sound(&self) -> bool {
        let leads_on = |(at, branch): (usize, &Branch)| {
            branch.skip_to as usize > at
                && branch.solid.is_none_or(|solid| (solid as usize) < self.solids.len())
        };
        let is_place = |at: DVec3| at.abs().cmple(DVec3::splat(crate::limits::COORDINATE)).all();
        self.bounds.is_none_or(|bounds| is_place(bounds.min) && is_place(bounds.max))
            && self.solids.iter().all(|solid| is_place(solid.centre) && solid.shape.is_sound())
            && self.branches.iter().enumerate().all(leads_on)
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
            if branch.aabb.grown(body.reach() + MARGIN).entry(from, path).is_none() {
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

    /// The nearest place to `pos` at which `body` is within the bounds.
    pub(super) fn confine(&self, body: Shape, pos: DVec3) -> DVec3 {
        self.room_for(body).map_or(pos, |room| pos.clamp(room.min, room.max))
    }

    /// How far `body` is inside the solid that it overlaps most, and the shortest way out.
    pub(super) fn overlap(&self, body: Shape, pos: DVec3) -> Option<(f64, DVec3)> {
        let deepest = self.lowest(body, (pos, DVec3::ZERO), |shape, point| {
            Some(shape.separation(point)).filter(|(distance, _)| *distance <= 0.0)
        });
        deepest.map(|(distance, normal)| (-distance, normal))
    }
}
