//! A body against a triangle or a turned box, where their sum is no longer a box.
//!
//! The sum is still convex, so moving the body is still moving a point against one shape. A sharp
//! sum is where a few slabs overlap, which gives exact faces. A rounded one is approached by its
//! distance, which cannot overshoot a convex shape.

use glam::{DMat3, DVec3};

use super::nearest::nearest;
use super::shape::Passage;
use super::{Contact, Shape};

/// Below this radius a sum is taken as sharp: so short a distance has no reliable direction.
const SHARP: f64 = 1e-4;
/// More than rounding can move a surface, anywhere in a room. Edges are this much too long, so no
/// ray slips between neighbours, and a face wins any tie with its own edge.
pub(super) const SEAM: f64 = 1e-8;
/// A body this little below the middle of a floor is still freed upwards.
const BUOYANCY: f64 = 0.01;
const ADVANCES: usize = 32;

pub(super) enum Core {
    Box { centre: DVec3, turn: DMat3, half: DVec3 },
    Triangle([DVec3; 3]),
}

/// The places at which a body's centre would touch a core, measured from where that centre is.
pub(super) struct Hull {
    pub core: Core,
    /// The body, with the core's own radius added.
    pub around: Shape,
}

/// What a hull covers of one axis.
struct Slab {
    axis: DVec3,
    low: f64,
    high: f64,
    is_face: bool,
}

fn corner(half: DVec3, towards: DVec3) -> DVec3 {
    DVec3::select(towards.cmplt(DVec3::ZERO), -half, half)
}

impl Hull {
    /// Without the radius.
    fn furthest(&self, towards: DVec3) -> DVec3 {
        let of_core = match self.core {
            Core::Box { centre, turn, half } => {
                centre + turn * corner(half, turn.transpose() * towards)
            }
            Core::Triangle([a, b, c]) => {
                let better = |a: DVec3, b: DVec3| if (b - a).dot(towards) > 0.0 { b } else { a };
                better(better(a, b), c)
            }
        };
        of_core + corner(self.around.half, towards)
    }

    fn slab(&self, axis: DVec3, is_face: bool) -> Option<Slab> {
        let axis = axis.try_normalize()?;
        let reach = self.around.radius + if is_face { 0.0 } else { SEAM };
        // Along a triangle's own normal, rounding may put these the wrong way round.
        let [one, other] = [-axis, axis].map(|way| self.furthest(way).dot(axis));
        Some(Slab { axis, low: one.min(other) - reach, high: one.max(other) + reach, is_face })
    }

    /// The slabs along the core's own faces. They hold the hull, and turn most paths away.
    fn faces(&self) -> impl Iterator<Item = Slab> {
        let axes = match self.core {
            // A box with no depth is a 2D game's, which has no such axis.
            Core::Box { turn, half, .. } => {
                [turn.x_axis, turn.y_axis, if half.z > 0.0 { turn.z_axis } else { DVec3::ZERO }]
            }
            Core::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a);
                [if normal.y < 0.0 { -normal } else { normal }, DVec3::ZERO, DVec3::ZERO]
            }
        };
        axes.into_iter().filter_map(|axis| self.slab(axis, true))
    }

    /// Every slab that a sharp hull has.
    fn slabs(&self) -> impl Iterator<Item = Slab> {
        let (edges, count) = match self.core {
            Core::Box { half, .. } if half.z == 0.0 => ([DVec3::ZERO; 3], 2),
            Core::Box { turn, .. } => ([turn.x_axis, turn.y_axis, turn.z_axis], 12),
            Core::Triangle([a, b, c]) => ([b - a, c - b, a - c], 12),
        };
        let axis = move |at: usize| match at / 3 {
            0 => DVec3::AXES[at],
            edge => edges[edge - 1].cross(DVec3::AXES[at % 3]),
        };
        self.faces().chain((0..count).filter_map(move |at| self.slab(axis(at), false)))
    }

    /// How far a point is outside (negative: inside), and the shortest way out. Outside a sharp
    /// hull, the distance may fall short.
    pub fn separation(&self, point: DVec3) -> (f64, DVec3) {
        if self.around.radius >= SHARP {
            let furthest = |towards| self.furthest(towards) - point;
            let inwards = nearest(furthest, furthest(DVec3::ONE));
            let distance = inwards.length();
            if distance > SEAM {
                return (distance - self.around.radius, -inwards / distance);
            }
        }
        let mut best = (f64::NEG_INFINITY, f64::NEG_INFINITY, DVec3::Y);
        for Slab { axis, low, high, is_face } in self.slabs() {
            let (above, below) = (point.dot(axis) - high, low - point.dot(axis));
            let in_mesh = matches!(self.core, Core::Triangle(_)) && above.max(below) < 0.0;
            let bias = if in_mesh && is_face { BUOYANCY.min((high - low) / 2.0) } else { 0.0 };
            let (gap, way) = if above + bias >= below { (above, axis) } else { (below, -axis) };
            // Past a triangle's edge there is likely to be another, so its face is the better way.
            let rating = if in_mesh && !is_face { 4.0 * gap } else { gap };
            if rating > best.0 {
                best = (rating, gap, way);
            }
        }
        (best.1, best.2)
    }

    /// The origin's `separation`, unless it is plainly outside.
    pub fn overlap(&self) -> Option<(f64, DVec3)> {
        entry(self.faces(), DVec3::ZERO).map(|_| self.separation(DVec3::ZERO))
    }

    /// As [`Shape::cast`], from the origin.
    pub fn cast(&self, path: DVec3) -> Option<Contact> {
        let mut fraction = entry(self.faces(), path)?.fraction;
        if self.around.radius < SHARP {
            return self.cast_sharp(path);
        }
        for _ in 0..ADVANCES {
            let (gap, normal) = self.separation(path * fraction);
            let approach = -path.dot(normal);
            if approach <= 0.0 {
                break;
            }
            if gap <= SEAM / 10.0 {
                return Some(Contact { fraction, normal });
            }
            fraction += gap / approach;
            if fraction > 1.0 {
                break;
            }
        }
        None
    }

    fn cast_sharp(&self, path: DVec3) -> Option<Contact> {
        // Both sides of a triangle are outside, so a ray may start on one and go either way.
        let starts_on = |face: Slab| face.low.abs().max(face.high.abs()) < SEAM;
        if matches!(self.core, Core::Triangle(_)) && self.faces().all(starts_on) {
            return None;
        }
        let contact = entry(self.slabs(), path)?;
        if contact.fraction > 0.0 {
            return Some(contact);
        }
        let normal = self.separation(DVec3::ZERO).1;
        (path.dot(normal) < 0.0).then_some(Contact { fraction: 0.0, normal })
    }
}

/// Where a path from the origin is first in all of the slabs.
fn entry(slabs: impl Iterator<Item = Slab>, path: DVec3) -> Option<Contact> {
    let mut passage = Passage::WHOLE;
    for Slab { axis, low, high, .. } in slabs {
        passage = passage.within(axis, (low, high), path.dot(axis))?;
    }
    Some(passage.entry)
}
