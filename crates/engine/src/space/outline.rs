//! Polygons and polylines. Each edge is a thin turned box, and a prism's ends are triangles. A
//! polygon also knows what is inside it.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

use super::{Aabb, Shape, Solid};

/// The surface of one polygon, as ranges of [`Parts`](super::Parts).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Outline {
    pub walls: Range<u32>,
    pub ends: Range<u32>,
}

/// One triangle of a polygon's inside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fill {
    pub outline: u32,
    pub corners: [Vec2; 3],
    /// In 3D, its bottom and top. The corners are then x and z.
    pub span: Option<[f32; 2]>,
}

impl Fill {
    pub fn aabb(&self) -> Aabb {
        let [a, b, c] = self.corners;
        let (min, max) = (a.min(b).min(c).as_dvec2(), a.max(b).max(c).as_dvec2());
        let Some([bottom, top]) = self.span else {
            return Aabb { min: min.extend(0.0), max: max.extend(0.0) };
        };
        Aabb {
            min: DVec3::new(min.x, bottom.into(), min.y),
            max: DVec3::new(max.x, top.into(), max.y),
        }
    }

    pub fn contains(&self, point: DVec3) -> bool {
        let flat = DVec2::new(point.x, if self.span.is_some() { point.z } else { point.y });
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec2() - flat);
        let sides = DVec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        self.aabb().contains(point) && (sides.min_element() >= 0.0 || sides.max_element() <= 0.0)
    }

    /// For a body whose centre is inside: how far it must go to be clear, and which way.
    pub fn way_out(&self, walls: &[Solid], body: Shape, at: DVec3) -> Option<(f64, DVec3)> {
        let sideways = walls.iter().map(|wall| wall.separation(Shape::POINT, at));
        let ends = self.span.into_iter().flat_map(|[bottom, top]| {
            [(f64::from(top) - at.y, DVec3::NEG_Y), (at.y - f64::from(bottom), DVec3::Y)]
        });
        let depth = |(distance, inwards): (f64, DVec3)| {
            (distance + body.half.dot(inwards.abs()) + body.radius, -inwards)
        };
        ends.chain(sideways).map(depth).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

#[cfg(feature = "declare")]
mod building {
    use glam::{DMat3, DVec3, Vec2, Vec3};

    use super::{Fill, Outline};
    use crate::space::hull::SEAM;
    use crate::space::{Parts, Shape, Solid};

    impl Parts {
        /// In 3D, `span` is its bottom and top, and the points are x and z.
        pub fn add_polyline(&mut self, points: &[Vec2], radius: f64, span: Option<[f32; 2]>) {
            for ends in points.windows(2).filter(|ends| ends[0] != ends[1]) {
                let (from, to) = (ends[0].as_dvec2(), ends[1].as_dvec2());
                let (middle, way) = ((from + to) / 2.0, (to - from).normalize());
                let half = DVec3::new(from.distance(to) / 2.0 + SEAM, SEAM, 0.0);
                let (centre, half, axes) = match span.map(|span| span.map(f64::from)) {
                    None => (
                        middle.extend(0.0),
                        half,
                        [way.extend(0.0), way.perp().extend(0.0), DVec3::Z],
                    ),
                    Some([bottom, top]) => (
                        DVec3::new(middle.x, (bottom + top) / 2.0, middle.y),
                        DVec3::new(half.x, ((top - bottom) / 2.0 - radius).max(SEAM), SEAM),
                        [DVec3::new(way.x, 0.0, way.y), DVec3::Y, DVec3::new(-way.y, 0.0, way.x)],
                    ),
                };
                let turn = Some(DMat3::from_cols(axes[0], axes[1], axes[2]));
                self.solids.push(Solid { centre, shape: Shape { half, radius }, turn });
            }
        }

        /// False if the outline encloses nothing, or does not enclose each place once.
        #[must_use]
        pub fn add_polygon(&mut self, points: &[Vec2], span: Option<[f32; 2]>) -> bool {
            let mut indexes: Vec<u32> = Vec::new();
            let exact = points.iter().map(|point| point.as_dvec2().to_array());
            earcut::Earcut::new().earcut(exact.clone(), &[], &mut indexes);
            if indexes.is_empty() || earcut::deviation(exact, &[], &indexes) > 1e-6 {
                return false;
            }
            let (triangles, _) = indexes.as_chunks::<3>();
            let (first_wall, first_end) = (self.solids.len() as u32, self.triangles.len() as u32);
            self.add_polyline(&[points, &points[..1]].concat(), 0.0, span);
            for height in span.into_iter().flatten() {
                let corners = points.iter().map(|point| Vec3::new(point.x, height, point.y));
                self.add_mesh(corners, triangles);
            }
            self.fills.extend(triangles.iter().map(|triangle| Fill {
                outline: self.outlines.len() as u32,
                corners: triangle.map(|at| points[at as usize]),
                span,
            }));
            self.outlines.push(Outline {
                walls: first_wall..self.solids.len() as u32,
                ends: first_end..self.triangles.len() as u32,
            });
            true
        }

        /// Triangles with no area are left out.
        pub fn add_mesh(&mut self, points: impl Iterator<Item = Vec3>, triangles: &[[u32; 3]]) {
            let first = self.points.len() as u32;
            self.points.extend(points);
            for triangle in triangles.iter().map(|triangle| triangle.map(|at| first + at)) {
                let [a, b, c] = triangle.map(|at| self.points[at as usize].as_dvec3());
                if (b - a).cross(c - a).length() > 1e-12 {
                    self.triangles.push(triangle);
                }
            }
        }
    }
}
