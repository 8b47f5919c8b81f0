//! Every body's shape, a box with rounded edges, and a point's path against it.
//!
//! A circle is such a box with no size, a capsule one with only a height, and a plain box one with
//! no radius. The sum of two is a third, so moving one against another is moving a point.

use glam::DVec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub half: DVec3,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

/// Where a path first meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The part of the path that is free, from 0 to 1.
    pub fraction: f64,
    pub normal: DVec3,
}

impl Aabb {
    pub fn around(centre: DVec3, reach: DVec3) -> Aabb {
        Aabb { min: centre - reach, max: centre + reach }
    }

    #[must_use]
    pub fn grown(self, by: DVec3) -> Aabb {
        Aabb { min: self.min - by, max: self.max + by }
    }

    #[must_use]
    pub fn joined(self, other: Aabb) -> Aabb {
        Aabb { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn overlaps(&self, other: &Aabb) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub fn distance_squared(&self, point: DVec3) -> f64 {
        point.max(self.min).min(self.max).distance_squared(point)
    }

    /// Where a path enters the box. From inside, that is at once and with no normal.
    pub fn entry(&self, from: DVec3, path: DVec3) -> Option<Contact> {
        let within = |passage: Passage, axis: usize| {
            let span = (self.min[axis] - from[axis], self.max[axis] - from[axis]);
            passage.within(DVec3::AXES[axis], span, path[axis])
        };
        (0..3).try_fold(Passage::WHOLE, within).map(|passage| passage.entry)
    }
}

/// The part of a path that is inside some slabs.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub entry: Contact,
    exit: f64,
}

impl Passage {
    pub const WHOLE: Passage =
        Passage { entry: Contact { fraction: 0.0, normal: DVec3::ZERO }, exit: 1.0 };

    /// What is left inside one more slab, given from the path's start. The path goes `speed` along
    /// its axis.
    pub fn within(mut self, axis: DVec3, (low, high): (f64, f64), speed: f64) -> Option<Passage> {
        if speed == 0.0 {
            return (low <= 0.0 && high >= 0.0).then_some(self);
        }
        let (near, far) = if speed > 0.0 { (low, high) } else { (high, low) };
        if near / speed >= self.entry.fraction {
            self.entry = Contact { fraction: near / speed, normal: axis * -speed.signum() };
        }
        self.exit = self.exit.min(far / speed);
        (self.entry.fraction <= self.exit).then_some(self)
    }
}

impl Shape {
    /// Whether a shape that was decoded has sizes that could have been declared.
    pub(crate) fn is_sound(&self) -> bool {
        let mut sizes = self.half.to_array().into_iter().chain([self.radius]);
        sizes.all(|size| (0.0..=2.0 * crate::limits::COORDINATE).contains(&size))
    }

    pub const POINT: Shape = Shape { half: DVec3::ZERO, radius: 0.0 };

    /// The places at which the centre of `other` would touch this shape.
    #[must_use]
    pub fn plus(self, other: Shape) -> Shape {
        Shape { half: self.half + other.half, radius: self.radius + other.radius }
    }

    pub fn reach(self) -> DVec3 {
        self.half + self.radius
    }

    /// How far a point, given from the shape's centre, is outside (negative: inside), and the
    /// shortest way out.
    pub fn separation(self, point: DVec3) -> (f64, DVec3) {
        let outside = point - point.clamp(-self.half, self.half);
        let distance = outside.length();
        if distance > 0.0 {
            return (distance - self.radius, outside / distance);
        }
        // A third axis with no thickness is one that the game does not have, or no better than x.
        let depth = self.half - point.abs();
        let axis =
            if self.half.z > 0.0 { depth.min_position() } else { usize::from(depth.y < depth.x) };
        let way_out = if point[axis] < 0.0 { -1.0 } else { 1.0 };
        (-depth[axis] - self.radius, DVec3::AXES[axis] * way_out)
    }

    /// Where a path, given from the shape's centre, first meets the shape. A path that starts
    /// inside meets it at once, unless it leads outwards, as every path from the centre does.
    pub fn cast(self, from: DVec3, path: DVec3) -> Option<Contact> {
        let entry = Aabb::around(DVec3::ZERO, self.reach()).entry(from, path)?;
        let (distance, normal) = self.separation(from);
        if distance <= 0.0 {
            let leads_inwards = path.dot(normal) < 0.0 && from != DVec3::ZERO;
            return leads_inwards.then_some(Contact { fraction: 0.0, normal });
        }
        if self.radius == 0.0 {
            return Some(entry);
        }
        let fraction = self.reach_radius(from, path, entry.fraction)?;
        Some(Contact { fraction, normal: self.separation(from + path * fraction).1 })
    }

    /// The squared distance to the inner box is one quadratic between any two crossings of its
    /// faces' planes. This solves each piece in turn for the radius.
    fn reach_radius(self, from: DVec3, path: DVec3, mut start: f64) -> Option<f64> {
        let crossings = [(self.half - from) / path, (-self.half - from) / path];
        loop {
            let later = crossings.iter().flat_map(DVec3::to_array).filter(|at| *at > start);
            let end = later.fold(1.0, f64::min);
            let middle = from + path * ((start + end) / 2.0);
            let nearest = middle.clamp(-self.half, self.half);
            let beyond = middle.cmpne(nearest);
            let offset = DVec3::select(beyond, from + path * start - nearest, DVec3::ZERO);
            let motion = DVec3::select(beyond, path, DVec3::ZERO);

            let (a, b) = (motion.length_squared(), offset.dot(motion));
            let c = offset.length_squared() - self.radius * self.radius;
            if c <= 0.0 {
                return Some(start);
            }
            if b < 0.0 && b * b >= a * c {
                let root = start + c / (-b + (b * b - a * c).sqrt());
                if root <= end {
                    return Some(root);
                }
            }
            if end >= 1.0 {
                return None;
            }
            start = end;
        }
    }
}
