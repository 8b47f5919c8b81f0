//! A fixed tree of boxes. Its shape never decides anything: callers break ties themselves.

use glam::{DVec3, Vec3};

use super::Aabb;

/// Keeps rounding from hiding a graze.
const MARGIN: f64 = 1.0 / 1024.0;
const NOT_A_LEAF: u32 = u32::MAX;

/// The branches, in depth-first order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tree(Vec<Branch>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Branch {
    min: Vec3,
    max: Vec3,
    /// The first branch that is not below this one.
    skip_to: u32,
    item: u32,
}

impl Tree {
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Tree {
        let leaf = |(item, aabb): (u32, Aabb)| Branch {
            min: aabb.min.as_vec3().map(f32::next_down),
            max: aabb.max.as_vec3().map(f32::next_up),
            skip_to: 0,
            item,
        };
        let mut leaves: Vec<Branch> = (0..).zip(boxes).map(leaf).collect();
        let mut tree = Tree(Vec::with_capacity(2 * leaves.len()));
        tree.grow(&mut leaves);
        tree
    }

    /// Splits across the middle of the leaves' centres, where they spread most.
    fn grow(&mut self, leaves: &mut [Branch]) {
        let Some(&(mut branch)) = leaves.first() else { return };
        let place = |leaf: &Branch| leaf.min + leaf.max;
        let (mut low, mut high) = (place(&branch), place(&branch));
        for leaf in &leaves[1..] {
            (branch.min, branch.max) = (branch.min.min(leaf.min), branch.max.max(leaf.max));
            (low, high) = (low.min(place(leaf)), high.max(place(leaf)));
            branch.item = NOT_A_LEAF;
        }
        let at = self.0.len();
        self.0.push(branch);
        if leaves.len() > 1 {
            let (axis, mut count) = ((high - low).max_position(), 0);
            for next in 0..leaves.len() {
                if 2.0 * place(&leaves[next])[axis] < low[axis] + high[axis] {
                    leaves.swap(count, next);
                    count += 1;
                }
            }
            let count = if count % leaves.len() == 0 { leaves.len() / 2 } else { count };
            let (before, after) = leaves.split_at_mut(count);
            self.grow(before);
            self.grow(after);
        }
        self.0[at].skip_to = self.0.len() as u32;
    }

    /// Calls `visit` with each item that something of this reach could meet along a path. It answers
    /// with the part of the path that is still of interest.
    pub fn along(
        &self,
        reach: DVec3,
        (from, path): (DVec3, DVec3),
        visit: &mut dyn FnMut(usize) -> f64,
    ) {
        let (near, far) = (from + reach + MARGIN, from - reach - MARGIN);
        // Finite, so that a zero times it is still a number.
        let per_metre = path.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let (mut at, mut wanted) = (0, 1.0f64);
        while let Some(branch) = self.0.get(at) {
            let one = (branch.min.as_dvec3() - near) * per_metre;
            let other = (branch.max.as_dvec3() - far) * per_metre;
            let (enters, leaves) = (one.min(other).max_element(), one.max(other).min_element());
            if enters > wanted || leaves < 0.0 || enters > leaves {
                at = branch.skip_to as usize;
                continue;
            }
            at += 1;
            if branch.item != NOT_A_LEAF {
                wanted = visit(branch.item as usize).min(1.0);
            }
        }
    }
}
