//! A kind's body: what it moves as, and what others meet of it.

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::{Contact, Shape, Solid};
use crate::Pose;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub shape: Shape,
    /// Whether it stops other bodies, and every cast.
    pub solid: bool,
    /// Whether others meet it turned by its heading.
    pub turns: bool,
    pub character: Option<Character>,
    /// What casts hit in place of `shape`, if there are any.
    pub regions: Vec<Region>,
}

/// How a body walks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    /// Along y, or against it.
    pub up: DVec3,
    pub step_height: f64,
    /// The cosine of the steepest slope that is ground.
    pub flattest_wall: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub at: DVec3,
    pub shape: Shape,
}

/// What a heading does to a vector: it turns it in the plane, or in 3D about y.
pub fn turn(dimensions: u8, heading: f64) -> DMat3 {
    let (sin, cos) = libm::sincos(heading);
    match dimensions {
        2 => DMat3::from_cols(DVec3::new(cos, sin, 0.0), DVec3::new(-sin, cos, 0.0), DVec3::Z),
        _ => DMat3::from_cols(DVec3::new(cos, 0.0, -sin), DVec3::Y, DVec3::new(sin, 0.0, cos)),
    }
}

/// `None` for a shape that a turn leaves as it is.
fn turned(shape: Shape, turn: DMat3) -> Option<DMat3> {
    (turn * shape.half != shape.half).then_some(turn)
}

impl Body {
    pub(crate) fn is_sound(&self) -> bool {
        self.shape.is_sound() && self.regions.iter().all(|region| region.shape.is_sound())
    }

    pub fn is_point(&self) -> bool {
        self.shape == Shape::POINT && self.regions.is_empty()
    }

    /// How far from its centre anything can meet it, whatever its heading.
    pub fn reach(&self) -> DVec3 {
        let spun = |shape: Shape| shape.half.length() + shape.radius;
        let own = if self.turns { DVec3::splat(spun(self.shape)) } else { self.shape.reach() };
        let regions = self.regions.iter().map(|region| region.at.length() + spun(region.shape));
        own.max(DVec3::splat(regions.fold(0.0, f64::max)))
    }

    pub fn placed(&self, dimensions: u8, pose: Pose) -> Solid {
        let turn = self.turns.then(|| turned(self.shape, turn(dimensions, pose.heading)));
        Solid { centre: pose.pos, shape: self.shape, turn: turn.flatten() }
    }

    /// Where `other` first meets it along a path, and in which region: the first, of equals.
    pub fn cast(
        &self,
        (dimensions, pose): (u8, Pose),
        other: Shape,
        (from, path): (DVec3, DVec3),
    ) -> Option<(Contact, Option<usize>)> {
        if self.regions.is_empty() {
            return Some((self.placed(dimensions, pose).cast(other, from, path)?, None));
        }
        let turn = turn(dimensions, pose.heading);
        let met = self.regions.iter().enumerate().filter_map(|(index, &Region { at, shape })| {
            let solid = Solid { centre: pose.pos + turn * at, shape, turn: turned(shape, turn) };
            Some((solid.cast(other, from, path)?, Some(index)))
        });
        met.min_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction))
    }
}
