//! Gathers the triangles of meshes into one surface, in which each point and triangle occurs once.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3};
use tickroom_engine::limits::COORDINATE;

use super::accessor::Accessor;
use super::asset::Asset;
use super::model::{Fault, Primitive};
use crate::maps::draft::{MAX_SOLIDS, too_many};

/// Points are welded on this grid, which is coarser than the rounding of a file's 32-bit numbers
/// within a kilometre of the origin.
const STEPS_PER_METRE: f64 = 10_000.0;

/// Of one mesh, with a weight other than 0.
const MAX_SHAPE_KEYS: usize = 64;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// How many triangles have been read, whether or not they were kept.
#[derive(Default)]
pub(super) struct Tally(usize);

impl Tally {
    /// What has no triangles counts as one, since it too takes time.
    pub fn add(&mut self, triangles: usize) -> Fault<()> {
        self.0 += triangles.max(1);
        if self.0 > MAX_SOLIDS {
            let advice = "end the names of detailed objects with -nocol, and add simple ones";
            return Err(format!("{}; {advice}", too_many("triangles")));
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Surface {
    pub points: Vec<[f64; 3]>,
    pub triangles: Vec<[u32; 3]>,
    welded: HashMap<[i64; 3], u32>,
    /// With corners in order, since both sides are solid.
    taken: HashSet<[u32; 3]>,
}

impl Surface {
    pub fn add(
        &mut self,
        asset: &Asset,
        primitive: &Primitive,
        weights: &[f64],
        transform: DAffine3,
        tally: &mut Tally,
    ) -> Fault<()> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        let (TRIANGLES..=FAN, Some(&positions)) = (mode, primitive.attributes.get("POSITION"))
        else {
            return tally.add(0);
        };
        asset.refuse_compressed(&primitive.extensions)?;
        let positions = Accessor::<3>::new(asset, positions)?;
        let indices =
            primitive.indices.map(|index| Accessor::<1>::new(asset, index)).transpose()?;
        let keys = shape_keys(asset, primitive, weights)?;
        let corners = indices.as_ref().map_or(positions.count, |indices| indices.count);
        let count = if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) };
        tally.add(count as usize)?;

        // Most vertices are used several times. Primitives may share far more than they use.
        let mut known = vec![None; positions.count.min(corners) as usize];
        for at in 0..count {
            let mut triangle = match mode {
                STRIP => [at, at + 1 + at % 2, at + 2 - at % 2],
                FAN => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            for corner in &mut triangle {
                let vertex = match &indices {
                    Some(indices) => indices.get(*corner)?[0] as u32,
                    None => *corner,
                };
                if let Some(&Some(point)) = known.get(vertex as usize) {
                    *corner = point;
                    continue;
                }
                let mut point = DVec3::from(positions.get(vertex)?);
                for (key, weight) in &keys {
                    point += DVec3::from(key.get(vertex)?) * weight;
                }
                *corner = self.weld(transform.transform_point3(point))?;
                if let Some(slot) = known.get_mut(vertex as usize) {
                    *slot = Some(*corner);
                }
            }
            self.keep(triangle);
        }
        Ok(())
    }

    fn weld(&mut self, point: DVec3) -> Fault<u32> {
        if !point.is_finite() || point.abs().max_element() > COORDINATE {
            return Err(format!("it has a point at {point}, not within {COORDINATE} metres"));
        }
        let steps = point.to_array().map(|metres| (metres * STEPS_PER_METRE).round() as i64);
        Ok(*self.welded.entry(steps).or_insert_with(|| {
            self.points.push(steps.map(|steps| steps as f64 / STEPS_PER_METRE));
            self.points.len() as u32 - 1
        }))
    }

    fn keep(&mut self, triangle: [u32; 3]) {
        let [a, b, c] = triangle.map(|corner| DVec3::from(self.points[corner as usize]));
        // The least that a triangle on the grid can span is one square step.
        let has_area = (b - a).cross(c - a).length() * STEPS_PER_METRE * STEPS_PER_METRE > 0.5;
        let mut sorted = triangle;
        sorted.sort_unstable();
        if has_area && self.taken.insert(sorted) {
            self.triangles.push(triangle);
        }
    }
}

/// The morph targets that move the mesh as it is first drawn, and their weights.
fn shape_keys<'a>(
    asset: &'a Asset,
    primitive: &Primitive,
    weights: &[f64],
) -> Fault<Vec<(Accessor<'a, 3>, f64)>> {
    let mut keys = Vec::new();
    for (target, &weight) in primitive.targets.iter().zip(weights) {
        if let Some(&index) = target.get("POSITION").filter(|_| weight != 0.0) {
            keys.push((Accessor::new(asset, index)?, weight));
        }
    }
    if keys.len() > MAX_SHAPE_KEYS {
        return Err(format!("it mixes more than {MAX_SHAPE_KEYS} shape keys"));
    }
    Ok(keys)
}
