//! The outline of a Tiled object, and the engine's shape for it as it is flipped and turned.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2};

use super::model::{Object, Point};
use crate::maps::draft::{Shape, THINNEST, tidy, tidy2};

/// Of the polygon that stands for an ellipse. It strays from it by under 0.5% of the radius.
const ELLIPSE_CORNERS: u32 = 32;

#[derive(Clone)]
pub(super) struct Figure {
    pub form: Form,
    pub transform: DAffine2,
}

/// Those with a size reach from the origin to it.
#[derive(Clone)]
pub(super) enum Form {
    Point,
    Rectangle(DVec2),
    Ellipse(DVec2),
    Capsule(DVec2),
    Polygon(Vec<DVec2>),
    Polyline(Vec<DVec2>),
}

/// From an object's own space to its layer's. It turns about its position, not its centre.
pub(super) fn pose(object: &Object) -> DAffine2 {
    let angle = object.rotation.unwrap_or_default().to_radians();
    DAffine2::from_angle_translation(angle, DVec2::new(object.x, object.y))
}

impl Figure {
    pub fn rectangle(size: DVec2) -> Self {
        Self { form: Form::Rectangle(size), transform: DAffine2::IDENTITY }
    }

    pub fn of(object: &Object) -> Self {
        let points = |points: &[Point]| points.iter().map(|at| DVec2::new(at.x, at.y)).collect();
        let size = DVec2::new(object.width.unwrap_or_default(), object.height.unwrap_or_default());
        let form = match (&object.polygon, &object.polyline) {
            (Some(polygon), _) => Form::Polygon(points(polygon)),
            (_, Some(polyline)) => Form::Polyline(points(polyline)),
            // A click with the rectangle tool makes an object with no size.
            _ if object.point || size == DVec2::ZERO => Form::Point,
            _ if object.ellipse => Form::Ellipse(size),
            _ if object.capsule => Form::Capsule(size),
            _ => Form::Rectangle(size),
        };
        Self { form, transform: pose(object) }
    }

    pub fn within(self, outer: DAffine2) -> Self {
        Self { transform: outer * self.transform, ..self }
    }

    /// The corners of a line, and otherwise the centre.
    pub fn spots(&self) -> Vec<DVec2> {
        let points = match &self.form {
            Form::Point => vec![DVec2::ZERO],
            Form::Rectangle(size) | Form::Ellipse(size) | Form::Capsule(size) => vec![size / 2.0],
            Form::Polygon(points) | Form::Polyline(points) => points.clone(),
        };
        points.into_iter().map(|point| self.transform.transform_point2(point)).collect()
    }

    /// The least and greatest corner, if this is a box that lies along the axes.
    pub fn upright(&self) -> Option<[DVec2; 2]> {
        let Some(Shape::Box { angle: 0.0, .. }) = self.shape() else { return None };
        let Form::Rectangle(size) = self.form else { return None };
        let (near, far) = (self.transform.translation, self.transform.transform_point2(size));
        Some([near.min(far), near.max(far)])
    }

    /// A figure with no area gives a polyline, and one with no length gives nothing.
    pub fn shape(&self) -> Option<Shape> {
        let size = match &self.form {
            Form::Point => return None,
            Form::Polygon(points) => return self.outline(points, true),
            Form::Polyline(points) => return self.outline(points, false),
            Form::Rectangle(size) | Form::Ellipse(size) | Form::Capsule(size) => *size,
        };
        let (across, down) = (self.transform.x_axis * size.x, self.transform.y_axis * size.y);
        let (width, height) = (across.length(), down.length());
        if width.min(height) < 2.0 * THINNEST {
            return self.outline(&[DVec2::ZERO, size], false);
        }
        let at = tidy2(self.transform.transform_point2(size / 2.0));
        let is_skewed = tidy(across.dot(down) / (width * height)) != 0.0;
        match self.form {
            Form::Rectangle(_) if is_skewed => {
                self.outline(&[DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)], true)
            }
            Form::Rectangle(_) if tidy2(across).contains(&0.0) => {
                Some(Shape::Box { at, size: tidy2((across + down).abs()), angle: 0.0 })
            }
            Form::Rectangle(_) => {
                let angle = libm::atan2(across.y, across.x);
                Some(Shape::Box { at, size: [width, height].map(tidy), angle })
            }
            _ if !is_skewed && (width - height).abs() < THINNEST && self.is_round(size) => {
                Some(Shape::Circle { at, radius: tidy(width / 2.0) })
            }
            Form::Capsule(_) => {
                self.outline(&rounded(size, DVec2::splat(size.min_element() / 2.0)), true)
            }
            _ => self.outline(&rounded(size, size / 2.0), true),
        }
    }

    fn is_round(&self, size: DVec2) -> bool {
        matches!(self.form, Form::Ellipse(_)) || size.x == size.y
    }

    fn outline(&self, points: &[DVec2], is_filled: bool) -> Option<Shape> {
        let is_same = |a: &DVec2, b: &DVec2| a.distance(*b) < THINNEST;
        let mut points: Vec<_> =
            points.iter().map(|&point| self.transform.transform_point2(point)).collect();
        // A double click repeats a point, and some close an outline by ending on its start.
        points.dedup_by(|a, b| is_same(a, b));
        if is_filled && points.len() > 1 && is_same(&points[0], &points[points.len() - 1]) {
            points.pop();
        }
        let [first, second, ..] = points[..] else { return None };
        let way = (second - first).normalize();
        let has_area = points.iter().any(|&point| way.perp_dot(point - first).abs() >= THINNEST);
        let points = points.into_iter().map(tidy2).collect();
        Some(if is_filled && has_area {
            Shape::Polygon { points }
        } else {
            Shape::Polyline { points }
        })
    }
}

/// The outline of a rectangle whose corners are quarters of an ellipse.
fn rounded(size: DVec2, radii: DVec2) -> Vec<DVec2> {
    let (steps, inner) = (ELLIPSE_CORNERS / 4, size / 2.0 - radii);
    let sides = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(DVec2::from);
    let quarters = (0..).zip(sides).flat_map(|(quarter, side)| {
        (0..=steps).map(move |step| {
            let turn = f64::from(quarter * steps + step) / f64::from(ELLIPSE_CORNERS);
            size / 2.0 + inner * side + radii * DVec2::from_angle(turn * TAU)
        })
    });
    quarters.collect()
}
