//! Reading `map.json`.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3, EulerRot, Vec2};
use serde_json::{Value, json};

use super::json::{DeclareError, Node, Result, Source};
use super::point_json;
use crate::limits::{COORDINATE, MAP_PIECES};
use crate::space::{Aabb, Map, Parts, Shape, Solid, Solids};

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
    let mut reader = Reader { dimensions, pieces: 0 };
    let mut keys = vec![
        "bounds",
        "boxes",
        reader.balls(),
        "polygons",
        "polylines",
        "zones",
        "spots",
        "$schema",
    ];
    keys.extend((dimensions == 3).then_some("meshes"));
    if let Some(deep) = ["spheres", "meshes"]
        .iter()
        .find_map(|key| root.get(key).given())
        .filter(|_| dimensions == 2)
    {
        return deep.error("needs `dimensions: 3` in game.ts");
    }
    root.only(&keys)?;
    let point = |node: &Node| node.point(dimensions, -COORDINATE);
    let shown = |point: DVec3| point_json(point, dimensions);
    let (walls, mut view) = reader.solids(&root)?;
    (view["bounds"], view["zones"], view["spots"]) = (Value::Null, json!({}), json!({}));

    let (mut bounds, mut zones) = (None, Vec::new());
    if let Some(node) = root.get("bounds").given() {
        node.only(&["min", "max"])?;
        let (min, max) = (point(&node.get("min"))?, point(&node.get("max"))?);
        if (0..dimensions.into()).any(|axis| min[axis] >= max[axis]) {
            return node.error("must have `min` below `max` on every axis");
        }
        view["bounds"] = json!({ "min": shown(min), "max": shown(max) });
        bounds = Some(Aabb { min, max });
    }

    for (name, node) in root.get("zones").members()? {
        node.only(&["boxes", reader.balls(), "polygons"])?;
        let (zone, mut shown) = reader.solids(&node)?;
        shown.as_object_mut().and_then(|keys| keys.remove("polylines"));
        view["zones"][name] = shown;
        zones.push(zone);
    }

    for (name, node) in root.get("spots").members()? {
        if node.value[0].is_number() || node.value.is_object() {
            return node.expected("a list of points, such as [[1, 2]], even if there is only one");
        }
        let spots =
            node.items()?.iter().map(|spot| point(spot).map(shown)).collect::<Result<_>>()?;
        view["spots"][name] = Value::Array(spots);
    }
    Ok((Map { bounds, walls, zones }, view))
}

/// Reads the solids of the walls and of each zone. Each method returns what it read, as views see it.
struct Reader {
    dimensions: u8,
    /// In the sets that are finished.
    pieces: usize,
}

type Read = fn(&Reader, &Node, &mut Parts) -> Result<Value>;

impl Reader {
    fn balls(&self) -> &'static str {
        if self.dimensions == 3 { "spheres" } else { "circles" }
    }

    fn solids(&mut self, node: &Node) -> Result<(Solids, Value)> {
        let (mut parts, mut view) = (Parts::default(), json!({}));
        let sorts: [(&str, Read); 5] = [
            ("boxes", Reader::block),
            (self.balls(), Reader::ball),
            ("polygons", Reader::polygon),
            ("polylines", Reader::polyline),
            ("meshes", Reader::mesh),
        ];
        for (key, read) in sorts {
            let items = node.get(key).items()?;
            self.make_room(&node.get(key), &parts, items.len())?;
            let shown =
                items.iter().map(|item| read(self, item, &mut parts)).collect::<Result<_>>()?;
            if key != "meshes" {
                view[key] = Value::Array(shown);
            }
        }
        self.make_room(node, &parts, 0)?;
        self.pieces += parts.pieces();
        Ok((parts.try_into().or_else(|_| node.error("reaches too far"))?, view))
    }

    fn make_room(&self, node: &Node, parts: &Parts, more: usize) -> Result<()> {
        if self.pieces + parts.pieces() + more > MAP_PIECES {
            return node.error(format!(
                "is too much: a map holds at most {MAP_PIECES} solids, edges and triangles"
            ));
        }
        Ok(())
    }

    fn block(&self, node: &Node, parts: &mut Parts) -> Result<Value> {
        let turned_by = if self.dimensions == 3 { "rotation" } else { "angle" };
        node.only(&["at", "size", turned_by])?;
        let centre = node.get("at").point(self.dimensions, -COORDINATE)?;
        let size = node.get("size").point(self.dimensions, SMALLEST)?;
        let (angles, shown) = match (node.get(turned_by).given(), self.dimensions) {
            (None, 2) => (DVec3::ZERO, json!(0.0)),
            (None, _) => (DVec3::ZERO, point_json(DVec3::ZERO, 3)),
            (Some(angle), 2) => {
                (DVec3::Z * angle.number(-COORDINATE, COORDINATE)?, angle.value.clone())
            }
            (Some(angles), _) => {
                angles.point(3, -COORDINATE).map(|angles| (angles, point_json(angles, 3)))?
            }
        };
        if angles.abs().max_element() > TAU + 0.01 {
            return node
                .get(turned_by)
                .error("is more than a whole turn; give radians, not degrees");
        }
        // A quarter turn leaves an exact zero, so that such a box is as good as an upright one.
        let axes = DMat3::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z).to_cols_array();
        let turn =
            DMat3::from_cols_array(&axes.map(|part| if part.abs() < 1e-12 { 0.0 } else { part }));
        let turn = (angles != DVec3::ZERO).then_some(turn);
        parts.solids.push(Solid { centre, shape: Shape { half: size / 2.0, radius: 0.0 }, turn });
        let [at, size] = [centre, size].map(|point| point_json(point, self.dimensions));
        Ok(json!({ "at": at, "size": size, turned_by: shown }))
    }

    fn ball(&self, node: &Node, parts: &mut Parts) -> Result<Value> {
        node.only(&["at", "radius"])?;
        let centre = node.get("at").point(self.dimensions, -COORDINATE)?;
        let radius = node.get("radius").number(SMALLEST, COORDINATE)?;
        parts.solids.push(Solid::upright(centre, Shape { half: DVec3::ZERO, radius }));
        Ok(json!({ "at": point_json(centre, self.dimensions), "radius": radius }))
    }

    /// At least `fewest` points and, in 3D, the heights between which they stand.
    fn outline(&self, node: &Node, parts: &Parts, fewest: usize, keys: &[&str]) -> Result<Outline> {
        let deep = self.dimensions == 3;
        node.only(&[keys, if deep { &["bottom", "top"] } else { &[] }].concat())?;
        let (axes, given) = (["x", if deep { "z" } else { "y" }], node.get("points").items()?);
        self.make_room(node, parts, given.len())?;
        let exact: Vec<DVec3> =
            given.iter().map(|point| point.vector(&axes, -COORDINATE)).collect::<Result<_>>()?;
        let mut points: Vec<Vec2> = exact.iter().map(|point| point.truncate().as_vec2()).collect();
        points.dedup();
        if points.len() < fewest {
            return node
                .get("points")
                .expected(format!("a list of at least {fewest} different points"));
        }
        let shown: Value =
            exact.iter().map(|point| json!({ axes[0]: point.x, axes[1]: point.y })).collect();
        let mut outline = Outline { points, span: None, view: json!({ "points": shown }) };
        if deep {
            let bottom = node.get("bottom").number(-COORDINATE, COORDINATE)?;
            let top = node.get("top").number(-COORDINATE, COORDINATE)?;
            if top - bottom < SMALLEST {
                return node.error("must have `bottom` below `top`");
            }
            outline.span = Some([bottom as f32, top as f32]);
            (outline.view["bottom"], outline.view["top"]) = (bottom.into(), top.into());
        }
        Ok(outline)
    }

    fn polygon(&self, node: &Node, parts: &mut Parts) -> Result<Value> {
        let Outline { points, span, view } = self.outline(node, parts, 3, &["points"])?;
        if !parts.add_polygon(&points, span) {
            return node.error("must enclose an area, and must not cross itself");
        }
        Ok(view)
    }

    fn polyline(&self, node: &Node, parts: &mut Parts) -> Result<Value> {
        let Outline { points, span, mut view } =
            self.outline(node, parts, 2, &["points", "radius"])?;
        let radius = node.get("radius").number_or(0.0, 0.0, COORDINATE)?;
        parts.add_polyline(&points, radius, span);
        view["radius"] = radius.into();
        Ok(view)
    }

    fn mesh(&self, node: &Node, parts: &mut Parts) -> Result<Value> {
        node.only(&["points", "triangles"])?;
        let (points, triangles) = (node.get("points").items()?, node.get("triangles").items()?);
        self.make_room(node, parts, triangles.len().max(points.len() / 3))?;
        if points.len() < 3 {
            return node.get("points").expected("a list of at least 3 points");
        }
        let last = points.len() as u32 - 1;
        let corners = |triangle: &Node| match triangle.items().as_deref() {
            Ok([a, b, c]) => Ok([a.whole(0, last)?, b.whole(0, last)?, c.whole(0, last)?]),
            _ => triangle.expected("three positions in `points`, such as [0, 1, 2]"),
        };
        let triangles: Vec<[u32; 3]> = triangles.iter().map(corners).collect::<Result<_>>()?;
        let points: Vec<DVec3> =
            points.iter().map(|point| point.point(3, -COORDINATE)).collect::<Result<_>>()?;
        parts.add_mesh(points.iter().map(|point| point.as_vec3()), &triangles);
        Ok(Value::Null)
    }
}

struct Outline {
    points: Vec<Vec2>,
    span: Option<[f32; 2]>,
    view: Value,
}
