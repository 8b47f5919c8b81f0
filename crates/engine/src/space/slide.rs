//! Moving a body along the map's walls.

use glam::DVec3;

use super::{Contact, Map, Shape};

/// The most surfaces that one `slide` turns along, or is pushed out of.
const TURNS: usize = 4;

/// The end of a `slide`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slid {
    pub pos: DVec3,
    /// The velocity, less its parts into the walls that were touched.
    pub vel: DVec3,
    pub touched: bool,
}

/// The most that storing a position near `at` moves it along one axis.
fn rounding(at: DVec3) -> f64 {
    at.abs().max_element().max(1.0) * f64::from(f32::EPSILON) / 2.0
}

/// The gap that `slide` leaves to a wall. Rounding cannot close it, so a body that runs along a
/// row of boxes never catches on their seams.
fn skin(at: DVec3) -> f64 {
    (3.0 * rounding(at)).max(1.0 / 1024.0)
}

/// `body` made `hair` smaller, so that it fits a corridor of exactly its own width, and rounded by
/// as much. So a corner never ties with the face beside it at a seam, and even a point is too thick
/// for rounding to carry it through a wall.
fn worn(body: Shape, hair: f64) -> Shape {
    let half = (body.half - 2.0 * hair).max(DVec3::ZERO);
    Shape { half, radius: (body.radius - hair).max(hair) }
}

impl Map {
    /// Moves `body` along a path, turning along whatever it meets.
    pub fn slide(&self, body: Shape, from: DVec3, vel: DVec3, mut wish: DVec3) -> Slid {
        let body = worn(body, 2.0 * rounding(from));
        let mut slid = Slid { pos: self.push_out(body, from), vel, touched: false };
        let (mut path, mut previous) = (wish, DVec3::ZERO);
        for _ in 0..TURNS {
            let Some(Contact { fraction, normal }) = self.cast(body, slid.pos, path) else {
                slid.pos += path;
                break;
            };
            let (approach, gap) = (-path.dot(normal), skin(slid.pos + path * fraction));
            let free = if approach > 0.0 { (fraction - gap / approach).max(0.0) } else { 0.0 };
            slid.pos += path * free;
            slid.touched = true;

            // Each turn starts from what was asked for. Turning the last turn's path would carry
            // a body up the far side of a valley, to fall back in the next tick.
            wish *= 1.0 - free;
            path = along(wish, normal, previous);
            slid.vel = along(slid.vel, normal, previous);
            previous = normal;
        }
        slid
    }

    /// Frees a body that rules put inside a solid or outside the bounds.
    fn push_out(&self, body: Shape, mut pos: DVec3) -> DVec3 {
        pos = self.confine(body, pos);
        for turn in 0..TURNS {
            let Some((depth, way_out)) = self.overlap(body, pos) else { break };
            // A second solid may mean a wedge, where a gap would be room to squeeze further in.
            let gap = if turn == 0 { skin(pos) } else { 1e-9 };
            pos = self.confine(body, pos + way_out * (depth + gap));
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
