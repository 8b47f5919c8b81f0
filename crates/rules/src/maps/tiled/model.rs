//! The parts of Tiled's files that bear on play, as its JSON format has them. Lengths are pixels.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::xml;
use crate::error::Result;
use crate::lists;
use crate::maps::files::{File, parse_json};
use crate::maps::role::Role;

/// Reads a `map`, `tileset` or `template`. Files of either format may refer to those of the other.
pub(super) fn read<T: DeserializeOwned>(file: &File, sort: &str) -> Result<T> {
    let source = file.text()?;
    let what = format!("Tiled {sort}");
    if !source.text.trim_start().starts_with('<') {
        return parse_json(&source, &what);
    }
    serde_json::from_value(xml::to_json(&source, sort)?)
        .map_err(|error| file.error(format!("this is not a valid {what}: {error}")))
}

#[derive(Deserialize)]
pub(super) struct Map {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
    pub tilewidth: f64,
    pub tileheight: f64,
    #[serde(default)]
    pub infinite: bool,
    #[serde(default)]
    pub properties: Properties,
    #[serde(default)]
    pub tilesets: Vec<Tileset>,
    #[serde(default)]
    pub layers: Vec<Layer>,
}

/// A tile layer, an object layer or a group, by which of its lists it fills.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub name: String,
    pub class: String,
    pub properties: Properties,
    pub offsetx: f64,
    pub offsety: f64,
    pub encoding: String,
    pub compression: String,
    pub width: u32,
    pub height: u32,
    pub data: Option<Data>,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
    pub layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: Data,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a layer's data must be text or a list of tile numbers")]
pub(super) enum Data {
    Text(String),
    Gids(Vec<u32>),
}

/// What is absent may come from a template.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub id: u32,
    pub template: Option<String>,
    pub name: Option<String>,
    /// Tiled 1.9 alone writes `class`.
    #[serde(alias = "type")]
    pub class: Option<String>,
    pub properties: Properties,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub rotation: Option<f64>,
    pub gid: Option<u32>,
    pub point: bool,
    pub ellipse: bool,
    pub capsule: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub text: Option<IgnoredAny>,
}

impl Object {
    pub fn over(&self, template: &Self) -> Self {
        let (own, base) = (self.clone(), template.clone());
        Self {
            name: own.name.or(base.name),
            class: own.class.filter(|class| !class.is_empty()).or(base.class),
            properties: Properties([own.properties.0, base.properties.0].concat()),
            width: own.width.or(base.width),
            height: own.height.or(base.height),
            rotation: own.rotation.or(base.rotation),
            gid: own.gid.or(base.gid),
            point: own.point || base.point,
            ellipse: own.ellipse || base.ellipse,
            capsule: own.capsule || base.capsule,
            polygon: own.polygon.or(base.polygon),
            polyline: own.polyline.or(base.polyline),
            text: own.text.or(base.text),
            ..own
        }
    }

    /// Its name and its class.
    pub fn labels(&self) -> [&str; 2] {
        [&self.name, &self.class].map(|label| label.as_deref().unwrap_or_default().trim())
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub tileset: Option<Tileset>,
    pub object: Object,
}

/// A tileset, or with `source` a reference to one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub firstgid: u32,
    pub source: Option<String>,
    pub name: String,
    pub class: String,
    pub properties: Properties,
    pub tilewidth: Option<f64>,
    pub tileheight: Option<f64>,
    pub tileoffset: Point,
    pub objectalignment: String,
    pub tilerendersize: String,
    pub fillmode: String,
    pub tiles: Vec<Tile>,
    /// Where JSON from before Tiled 1.2 has its tiles' properties.
    pub tileproperties: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: u32,
    #[serde(alias = "type")]
    pub class: String,
    pub properties: Properties,
    /// In a collection of images, the part of its image that the tile shows.
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub imagewidth: Option<f64>,
    pub imageheight: Option<f64>,
    /// What was drawn in the tile collision editor.
    pub objectgroup: Layer,
}

#[derive(Clone, Default, Deserialize)]
pub(super) struct Properties(Vec<Property>);

#[derive(Clone, Deserialize)]
struct Property {
    name: String,
    #[serde(default)]
    value: Value,
}

impl Properties {
    pub fn get(&self, name: &str) -> Option<&Value> {
        let found = self.0.iter().find(|property| property.name.trim().eq_ignore_ascii_case(name));
        found.map(|property| &property.value)
    }

    /// The role that these give, or else one of `labels`, a name or a class.
    pub fn role(&self, labels: &[&str]) -> std::result::Result<Option<Role>, String> {
        let by_label = || labels.iter().find_map(|label| labelled(label));
        Ok(Role::from_properties(|name| self.get(name))?.or_else(by_label))
    }
}

/// `Walls 2` and `CollisionLayer` are solid, but `wall art` is not.
fn labelled(label: &str) -> Option<Role> {
    let letters = label.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    match letters.trim_end_matches("layer").trim_end_matches('s') {
        word if lists("collision collider solid wall", word) => Some(Role::Solid),
        "zone" => Some(Role::Zone(None)),
        _ => None,
    }
}
