//! The `map.json` that a conversion is writing, and what in the editor each shape came from.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DVec2, DVec3};
use serde::Serialize;
use tickroom_engine::limits::MAP_PIECES;

/// As many as the engine takes. Counting here stops a conversion before it has filled memory.
pub(super) const MAX_SOLIDS: usize = MAP_PIECES;

/// The thinnest shape that the engine takes, in metres.
pub(super) const THINNEST: f64 = 0.001;

const STEPS_PER_METRE: f64 = 1e6;

/// Such as `object 7 in the layer "Walls"`.
pub(super) type Origin = Rc<str>;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Shape {
    Box { at: [f64; 2], size: [f64; 2], angle: f64 },
    Circle { at: [f64; 2], radius: f64 },
    Polygon { points: Vec<[f64; 2]> },
    Polyline { points: Vec<[f64; 2]> },
    Cuboid { at: [f64; 3], size: [f64; 3], rotation: [f64; 3] },
    Sphere { at: [f64; 3], radius: f64 },
    Prism { points: Vec<[f64; 2]>, bottom: f64, top: f64 },
    Mesh { points: Vec<[f64; 3]>, triangles: Vec<[u32; 3]> },
}

impl Shape {
    /// The key of its list, and how many solids it counts as.
    fn listing(&self) -> (&'static str, usize) {
        match self {
            Self::Box { .. } | Self::Cuboid { .. } => ("boxes", 1),
            Self::Circle { .. } => ("circles", 1),
            Self::Sphere { .. } => ("spheres", 1),
            Self::Polygon { points } | Self::Prism { points, .. } => ("polygons", points.len()),
            Self::Polyline { points } => ("polylines", points.len() - 1),
            Self::Mesh { triangles, .. } => ("meshes", triangles.len()),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Bounds {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

type Shapes = BTreeMap<&'static str, Vec<Shape>>;

#[derive(Default, Serialize)]
struct Json {
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Bounds>,
    #[serde(flatten)]
    solids: Shapes,
    zones: BTreeMap<String, Shapes>,
    spots: BTreeMap<String, Vec<Vec<f64>>>,
}

#[derive(Default)]
pub(crate) struct Draft {
    json: Json,
    /// By zone, if any, and list.
    origins: BTreeMap<(Option<String>, String), Vec<Origin>>,
    solids: usize,
    spots: usize,
}

impl Draft {
    pub(super) fn bound(&mut self, bounds: Bounds) {
        self.json.bounds = Some(bounds);
    }

    /// Adds a solid, or a part of a zone.
    pub(super) fn add(
        &mut self,
        zone: Option<&str>,
        shape: Shape,
        origin: &Origin,
    ) -> Result<(), String> {
        let (list, solids) = shape.listing();
        self.solids += solids;
        if self.solids > MAX_SOLIDS {
            return Err(too_many("solids"));
        }
        let shapes = match zone {
            Some(name) => self.json.zones.entry(name.to_owned()).or_default(),
            None => &mut self.json.solids,
        };
        shapes.entry(list).or_default().push(shape);
        let origins = self.origins.entry((zone.map(str::to_owned), list.to_owned()));
        origins.or_default().push(Rc::clone(origin));
        Ok(())
    }

    pub(super) fn spot(&mut self, name: &str, at: &[f64]) -> Result<(), String> {
        self.spots += 1;
        if self.spots > MAX_SOLIDS {
            return Err(too_many("spots"));
        }
        self.json.spots.entry(name.to_owned()).or_default().push(at.to_vec());
        Ok(())
    }

    pub(super) fn has_solids(&self) -> bool {
        !self.json.solids.is_empty()
    }

    pub(super) fn take_json(&mut self) -> String {
        serde_json::to_string(&std::mem::take(&mut self.json)).expect("every key is a string")
    }

    /// What made the shape that `path` leads to, and the rest of the path.
    pub(super) fn origin<'p>(&self, path: &'p [String]) -> Option<(&str, &'p [String])> {
        let (zone, path) = match path {
            [first, name, rest @ ..] if first == "zones" => (Some(name.clone()), rest),
            _ => (None, path),
        };
        let [list, index, rest @ ..] = path else { return None };
        let origins = self.origins.get(&(zone, list.clone()))?;
        Some((origins.get(index.parse::<usize>().ok()?)?, rest))
    }
}

pub(super) fn too_many(what: &str) -> String {
    format!("the map has more than {MAX_SOLIDS} {what}")
}

/// Rounds away the noise of a transform, and the sign of a zero.
pub(super) fn tidy(metres: f64) -> f64 {
    (metres * STEPS_PER_METRE).round() / STEPS_PER_METRE + 0.0
}

pub(super) fn tidy2(point: DVec2) -> [f64; 2] {
    point.to_array().map(tidy)
}

pub(super) fn tidy3(point: DVec3) -> [f64; 3] {
    point.to_array().map(tidy)
}
