//! A shape in its place, turned or not.

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::hull::{Core, Hull};
use super::{Aabb, Contact, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solid {
    pub centre: DVec3,
    pub shape: Shape,
    /// Its own axes, unless they are the room's.
    pub turn: Option<DMat3>,
}

impl Solid {
    pub fn upright(centre: DVec3, shape: Shape) -> Solid {
        Solid { centre, shape, turn: None }
    }

    pub fn aabb(&self) -> Aabb {
        let half = self.turn.map_or(self.shape.half, |turn| turn.abs() * self.shape.half);
        Aabb::around(self.centre, half + self.shape.radius)
    }

    /// The sum with `body` in this solid's own axes, if the body lines up with them, as a sphere
    /// always does, and a capsule does with anything that is turned about y alone.
    fn plus(&self, turn: DMat3, body: Shape) -> Option<Shape> {
        let own = turn.transpose().abs();
        let lines_up = |axis| body.half[axis] == 0.0 || own.col(axis).element_sum() == 1.0;
        (0..3).all(lines_up).then(|| self.shape.plus(Shape { half: own * body.half, ..body }))
    }

    fn hull(&self, turn: DMat3, body: Shape, at: DVec3) -> Hull {
        Hull {
            core: Core::Box { centre: self.centre - at, turn, half: self.shape.half },
            around: Shape { radius: body.radius + self.shape.radius, ..body },
        }
    }

    /// Where `body` first meets it along a path. See [`Shape::cast`].
    pub fn cast(&self, body: Shape, from: DVec3, path: DVec3) -> Option<Contact> {
        let offset = from - self.centre;
        let Some(turn) = self.turn else { return self.shape.plus(body).cast(offset, path) };
        let Some(sum) = self.plus(turn, body) else {
            return self.hull(turn, body, from).cast(path);
        };
        let contact = sum.cast(turn.transpose() * offset, turn.transpose() * path)?;
        Some(Contact { normal: turn * contact.normal, ..contact })
    }

    /// How far `body` is outside it (negative: inside), and the shortest way out.
    pub fn separation(&self, body: Shape, at: DVec3) -> (f64, DVec3) {
        let offset = at - self.centre;
        let Some(turn) = self.turn else { return self.shape.plus(body).separation(offset) };
        let Some(sum) = self.plus(turn, body) else {
            return self.hull(turn, body, at).separation(DVec3::ZERO);
        };
        let (distance, way_out) = sum.separation(turn.transpose() * offset);
        (distance, turn * way_out)
    }
}
