//! The volume that a mesh or an empty encloses, as the shapes that a zone can have.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3, EulerRot};

use super::model::Fault;
use super::surface::Surface;
use crate::maps::draft::{Shape, THINNEST, tidy, tidy3};

/// An empty that Blender draws as a cube reaches one unit each way.
pub(super) fn of_empty(transform: DAffine3) -> Fault<Shape> {
    cuboid(transform.translation, transform.matrix3 * 2.0)
}

/// `surface` is in the world's space, and `transform` gives the axes of a box around it.
pub(super) fn of_mesh(surface: &Surface, transform: DAffine3) -> Fault<Vec<Shape>> {
    let points: Vec<_> = surface.points.iter().copied().map(DVec3::from).collect();
    let axes = square(transform.matrix3)?;
    let local: Vec<_> = points.iter().map(|&point| axes.transpose() * point).collect();
    let min = local.iter().copied().reduce(DVec3::min).ok_or("it has no faces")?;
    let max = local.iter().copied().fold(min, DVec3::max);
    let (middle, half) = ((min + max) / 2.0, (max - min) / 2.0);
    let centre = axes * middle;

    let is_corner = |point: &DVec3| (point - middle).abs().abs_diff_eq(half, THINNEST);
    if local.len() != 8 || !local.iter().all(is_corner) {
        if let Some(prisms) = prisms(surface) {
            return Ok(prisms);
        }
        let radius = points[0].distance(centre);
        let is_on_sphere = |point: &DVec3| (point.distance(centre) - radius).abs() < radius / 100.0;
        if half.min_element() > 0.8 * radius && points.iter().all(is_on_sphere) {
            let radius = half.max_element().max(radius);
            return Ok(vec![Shape::Sphere { at: tidy3(centre), radius: tidy(radius) }]);
        }
    }
    Ok(vec![cuboid(centre, axes * DMat3::from_diagonal(max - min))?])
}

/// If the surface is a floor plan pulled straight up, a prism under each triangle of its lid.
fn prisms(surface: &Surface) -> Option<Vec<Shape>> {
    let heights = surface.points.iter().map(|point| point[1]);
    let (bottom, top) = (heights.clone().reduce(f64::min)?, heights.reduce(f64::max)?);
    let plan = |height: f64| -> BTreeSet<_> {
        let level = surface.points.iter().filter(|point| point[1] == height);
        level.map(|point| [point[0].to_bits(), point[2].to_bits()]).collect()
    };
    let lid = plan(top);
    if top - bottom < THINNEST || 2 * lid.len() != surface.points.len() || lid != plan(bottom) {
        return None;
    }
    let triangles = surface.triangles.iter().map(|it| it.map(|at| surface.points[at as usize]));
    let lids = triangles.filter(|corners| corners.iter().all(|corner| corner[1] == top));
    let prisms: Vec<_> = lids
        .map(|lid| Shape::Prism { points: lid.map(|[x, _, z]| [x, z]).to_vec(), bottom, top })
        .collect();
    (!prisms.is_empty()).then_some(prisms)
}

/// `edges` are the box's three edges.
fn cuboid(centre: DVec3, edges: DMat3) -> Fault<Shape> {
    let size = DVec3::from([edges.x_axis, edges.y_axis, edges.z_axis].map(DVec3::length));
    if size.min_element() < THINNEST {
        return Err(flat());
    }
    let rotation = square(edges)?.to_euler(EulerRot::XYZ);
    // Welding has moved each corner a little.
    let size = (size / THINNEST).round() * THINNEST;
    Ok(Shape::Cuboid { at: tidy3(centre), size: tidy3(size), rotation: tidy3(rotation.into()) })
}

/// The rotation in a matrix, without its scale, skew or mirroring.
fn square(matrix: DMat3) -> Fault<DMat3> {
    let x = matrix.x_axis.try_normalize().ok_or_else(flat)?;
    let y = matrix.y_axis.reject_from_normalized(x).try_normalize().ok_or_else(flat)?;
    Ok(DMat3::from_cols(x, y, x.cross(y)))
}

fn flat() -> String {
    "it is flat, so nothing could be in its zone".to_owned()
}
