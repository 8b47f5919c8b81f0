//! Reading `map.json`.

use glam::DVec3;
use serde_json::{Value, json};

use super::json::{DeclareError, Node, Result, Source};
use super::point_json;
use crate::limits::COORDINATE;
use crate::space::{Aabb, Map, Shape, Solid};

/// The thinnest solid, in metres.
pub(super) const SMALLEST: f64 = 0.001;

/// The map for the engine, and the same map as scripts and views see it.
pub(super) fn read(text: Option<&str>, dimensions: u8) -> Result<(Map, Value)> {
    let text = text.unwrap_or("{}").trim_start_matches('\u{feff}');
    let file: Value = serde_json::from_str(text).map_err(|error| DeclareError {
        source: Source::Map,
        path: Vec::new(),
        position: Some((error.line(), error.column())),
        message: format!("the map is not valid JSON: {error}"),
    })?;
    let root = Node::root(&file, Source::Map);
    root.only(&["bounds", "boxes", "circles", "spots", "$schema"])?;
    let point = |node: &Node| node.point(dimensions, -COORDINATE);
    let shown = |point: DVec3| point_json(point, dimensions);
    let mut view = json!({ "bounds": null, "spots": {} });

    let mut bounds = None;
    if let Some(node) = root.get("bounds").given() {
        node.only(&["min", "max"])?;
        let (min, max) = (point(&node.get("min"))?, point(&node.get("max"))?);
        if (0..dimensions.into()).any(|axis| min[axis] >= max[axis]) {
            return node.error("must have `min` below `max` on every axis");
        }
        view["bounds"] = json!({ "min": shown(min), "max": shown(max) });
        bounds = Some(Aabb { min, max });
    }

    let (mut solids, mut boxes, mut circles) = (Vec::new(), Vec::new(), Vec::new());
    for node in root.get("boxes").items()? {
        node.only(&["at", "size"])?;
        let (centre, size) =
            (point(&node.get("at"))?, node.get("size").point(dimensions, SMALLEST)?);
        solids.push(Solid { centre, shape: Shape { half: size / 2.0, radius: 0.0 } });
        boxes.push(json!({ "at": shown(centre), "size": shown(size) }));
    }
    for node in root.get("circles").items()? {
        node.only(&["at", "radius"])?;
        let (centre, radius) =
            (point(&node.get("at"))?, node.get("radius").number(SMALLEST, COORDINATE)?);
        solids.push(Solid { centre, shape: Shape { half: DVec3::ZERO, radius } });
        circles.push(json!({ "at": shown(centre), "radius": radius }));
    }
    view["boxes"] = boxes.into();
    view["circles"] = circles.into();

    for (name, node) in root.get("spots").members()? {
        if node.value[0].is_number() || node.value.is_object() {
            return node.expected("a list of points, such as [[1, 2]], even if there is only one");
        }
        let spots =
            node.items()?.iter().map(|spot| point(spot).map(shown)).collect::<Result<_>>()?;
        view["spots"][name] = Value::Array(spots);
    }
    Ok((Map::new(bounds, solids), view))
}
