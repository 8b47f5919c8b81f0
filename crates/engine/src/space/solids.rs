//! Many fixed solids, as a map's walls or one of its zones, and where a body meets them.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::hull::{Core, Hull};
use super::outline::{Fill, Outline};
use super::{Aabb, Contact, Shape, Solid, Tree};
use crate::limits::COORDINATE;

/// What a build stores. A piece's number is its place in `solids` and then `triangles`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    pub solids: Vec<Solid>,
    pub(super) points: Vec<Vec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) outlines: Vec<Outline>,
    pub(super) fills: Vec<Fill>,
}

/// Parts, with the trees that are grown over them when they are loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Solids {
    parts: Parts,
    #[serde(skip)]
    pieces: Tree,
    #[serde(skip)]
    fills: Tree,
}

impl From<Vec<Solid>> for Parts {
    fn from(solids: Vec<Solid>) -> Parts {
        Parts { solids, ..Parts::default() }
    }
}

impl Parts {
    pub fn pieces(&self) -> usize {
        self.solids.len() + self.triangles.len()
    }

    fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|at| self.points[at as usize].as_dvec3())
    }

    fn boxes(&self) -> impl Iterator<Item = Aabb> {
        let triangles = (0..self.triangles.len()).map(|at| self.corners(at));
        let around = |[a, b, c]: [DVec3; 3]| Aabb { min: a.min(b).min(c), max: a.max(b).max(c) };
        self.solids.iter().map(Solid::aabb).chain(triangles.map(around))
    }

    /// Whether parts that were decoded can be searched.
    fn are_sound(&self) -> bool {
        let everywhere = Aabb::around(DVec3::ZERO, DVec3::splat(4.0 * COORDINATE));
        let mut boxes = self.boxes().chain(self.fills.iter().map(Fill::aabb));
        let has_walls = |outline: &Outline| {
            self.solids.get(outline.walls.start as usize..outline.walls.end as usize).is_some()
        };
        self.triangles.as_flattened().iter().all(|at| (*at as usize) < self.points.len())
            && self.outlines.iter().all(has_walls)
            && self.fills.iter().all(|fill| (fill.outline as usize) < self.outlines.len())
            && self.solids.iter().all(|solid| solid.shape.is_sound())
            && boxes.all(|aabb| everywhere.contains(aabb.min) && everywhere.contains(aabb.max))
    }
}

impl TryFrom<Parts> for Solids {
    type Error = &'static str;

    fn try_from(parts: Parts) -> Result<Solids, &'static str> {
        if !parts.are_sound() {
            return Err("not a map");
        }
        let (pieces, fills) =
            (Tree::new(parts.boxes()), Tree::new(parts.fills.iter().map(Fill::aabb)));
        Ok(Solids { parts, pieces, fills })
    }
}

/// The lowest rating so far, with its piece and a normal. Ties go to the piece listed first.
struct Lowest(Option<(f64, usize, DVec3)>);

impl Lowest {
    /// Returns the lowest rating.
    fn offer(&mut self, piece: usize, offer: Option<(f64, DVec3)>) -> f64 {
        if let Some((rating, normal)) = offer
            && self.0.is_none_or(|(lowest, first, _)| (rating, piece) < (lowest, first))
        {
            self.0 = Some((rating, piece, normal));
        }
        self.0.map_or(f64::INFINITY, |(rating, ..)| rating)
    }
}

impl Solids {
    pub fn is_empty(&self) -> bool {
        self.parts.pieces() == 0
    }

    fn hull(&self, piece: usize, body: Shape, at: DVec3) -> Hull {
        let corners = self.parts.corners(piece - self.parts.solids.len());
        Hull { core: Core::Triangle(corners.map(|corner| corner - at)), around: body }
    }

    /// The first fill that holds a point.
    fn fill_at(&self, at: DVec3) -> Option<&Fill> {
        let mut first = usize::MAX;
        self.fills.along(DVec3::ZERO, (at, DVec3::ZERO), &mut |fill| {
            if self.parts.fills[fill].contains(at) {
                first = first.min(fill);
            }
            1.0
        });
        self.parts.fills.get(first)
    }

    /// The polygon that holds a body's centre, with the body's depth in it and the way out.
    fn polygon_at(&self, body: Shape, at: DVec3) -> Option<(&Outline, (f64, DVec3))> {
        let fill = self.fill_at(at)?;
        let outline = &self.parts.outlines[fill.outline as usize];
        let walls = &self.parts.solids[outline.walls.start as usize..outline.walls.end as usize];
        Some((outline, fill.way_out(walls, body, at)?))
    }

    /// Where `body` first meets one along a path.
    pub fn cast(&self, body: Shape, from: DVec3, path: DVec3) -> Option<Contact> {
        // A path from a polygon's very surface is for that surface to judge.
        let inside = self.polygon_at(body, from).filter(|(_, (depth, _))| *depth > 1e-6);
        if let Some((_, (_, normal))) = inside.filter(|(_, (_, normal))| path.dot(*normal) < 0.0) {
            return Some(Contact { fraction: 0.0, normal });
        }
        let is_being_left = |piece: usize| {
            inside.is_some_and(|(outline, _)| match piece.checked_sub(self.parts.solids.len()) {
                Some(triangle) => outline.ends.contains(&(triangle as u32)),
                None => outline.walls.contains(&(piece as u32)),
            })
        };
        let mut first = Lowest(None);
        self.pieces.along(body.reach(), (from, path), &mut |piece| {
            let contact = match self.parts.solids.get(piece) {
                _ if is_being_left(piece) => None,
                Some(solid) => solid.cast(body, from, path),
                None => self.hull(piece, body, from).cast(path),
            };
            first.offer(piece, contact.map(|contact| (contact.fraction, contact.normal)))
        });
        first.0.map(|(fraction, _, normal)| Contact { fraction, normal })
    }

    /// How far `body` is inside the one that it overlaps most, and the shortest way out.
    pub fn overlap(&self, body: Shape, at: DVec3) -> Option<(f64, DVec3)> {
        self.polygon_at(body, at).map(|(_, way_out)| way_out).or_else(|| self.touching(body, at))
    }

    fn touching(&self, body: Shape, at: DVec3) -> Option<(f64, DVec3)> {
        let mut deepest = Lowest(None);
        self.pieces.along(body.reach(), (at, DVec3::ZERO), &mut |piece| {
            let separation = match self.parts.solids.get(piece) {
                Some(solid) => Some(solid.separation(body, at)),
                None => self.hull(piece, body, at).overlap(),
            };
            deepest.offer(piece, separation.filter(|(distance, _)| *distance <= 0.0));
            1.0
        });
        deepest.0.map(|(distance, _, normal)| (-distance, normal))
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.fill_at(point).is_some() || self.touching(Shape::POINT, point).is_some()
    }
}
