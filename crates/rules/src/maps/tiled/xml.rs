//! Restates Tiled's XML formats as its JSON ones, so that one reader serves both.

use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value, json};

use crate::error::{BuildError, Result};
use crate::lists;
use crate::source::SourceFile;

const NUMBERS: &str =
    "id gid firstgid x y width height tilewidth tileheight offsetx offsety rotation";

/// About as deep as the JSON parser lets groups go.
const MAX_DEPTH: usize = 64;

/// `root` is the element that the file must consist of.
pub(super) fn to_json(source: &Arc<SourceFile>, root: &str) -> Result<Value> {
    // Early versions of Tiled wrote a doctype.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&source.text, options).map_err(|error| {
        let (line, column) = (error.pos().row as usize - 1, error.pos().col as usize - 1);
        BuildError::new(format!("this is not valid XML: {error}")).at(source.place_at(line, column))
    })?;
    let (reader, element) = (Reader(source), document.root_element());
    if !element.has_tag_name(root) {
        return Err(reader.error(element, format!("this is not a Tiled {root}")));
    }
    reader.element(element, 0)
}

struct Reader<'s>(&'s Arc<SourceFile>);

impl Reader<'_> {
    fn error(&self, node: Node, message: String) -> BuildError {
        let start = oxc_span::Span::empty(node.range().start as u32);
        BuildError::new(message).at(self.0.place(start))
    }

    fn element(&self, node: Node, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(self.error(node, format!("groups are nested more than {MAX_DEPTH} deep")));
        }
        let mut json = self.attributes(node)?;
        for child in node.children().filter(Node::is_element) {
            let whole = || self.element(child, depth + 1);
            match (node.tag_name().name(), child.tag_name().name()) {
                ("template", key @ ("tileset" | "object"))
                | ("tile", key @ "objectgroup")
                | ("tileset", key @ "tileoffset") => json[key] = whole()?,
                ("map", "tileset") => push(&mut json["tilesets"], whole()?),
                ("tileset", "tile") => push(&mut json["tiles"], whole()?),
                ("map" | "group", "layer" | "objectgroup" | "group") => {
                    push(&mut json["layers"], whole()?);
                }
                ("objectgroup", "object") => push(&mut json["objects"], whole()?),
                ("object", key @ ("point" | "ellipse" | "capsule" | "text")) => {
                    json[key] = true.into();
                }
                ("object", key @ ("polygon" | "polyline")) => json[key] = self.points(child)?,
                ("tile", "image") => {
                    let image = self.attributes(child)?;
                    json["imagewidth"] = image["width"].clone();
                    json["imageheight"] = image["height"].clone();
                }
                ("layer", "data") => self.data(child, &mut json)?,
                (_, "properties") => json["properties"] = properties(child),
                _ => {}
            }
        }
        Ok(json)
    }

    fn attributes(&self, node: Node) -> Result<Value> {
        let mut json = Map::new();
        for attribute in node.attributes() {
            let value = match (attribute.name(), attribute.value()) {
                (name, text) if lists(NUMBERS, name) => self.number(node, name, text)?,
                ("infinite", text) => (text == "1").into(),
                (_, text) => text.into(),
            };
            json.insert(attribute.name().to_owned(), value);
        }
        Ok(json.into())
    }

    fn number(&self, node: Node, name: &str, text: &str) -> Result<Value> {
        match (text.trim().parse::<i64>(), text.trim().parse::<f64>()) {
            (Ok(whole), _) => Ok(whole.into()),
            (_, Ok(number)) if number.is_finite() => Ok(number.into()),
            _ => Err(self.error(node, format!("`{name}` has {text:?} where a number should be"))),
        }
    }

    fn points(&self, node: Node) -> Result<Value> {
        let pairs = node.attribute("points").unwrap_or_default().split_whitespace();
        let points = pairs.map(|pair| {
            let (x, y) = pair.split_once(',').unwrap_or((pair, ""));
            let [x, y] = [x, y].map(|text| self.number(node, "points", text));
            Ok(json!({ "x": x?, "y": y? }))
        });
        points.collect()
    }

    fn data(&self, node: Node, layer: &mut Value) -> Result<()> {
        for key in ["encoding", "compression"] {
            layer[key] = node.attribute(key).unwrap_or_default().into();
        }
        let cells = |holder: Node| -> Result<Value> {
            if node.has_attribute("encoding") {
                let texts = holder.children().filter(Node::is_text).filter_map(|text| text.text());
                return Ok(texts.collect::<String>().into());
            }
            let tiles = holder.children().filter(|tile| tile.has_tag_name("tile"));
            tiles
                .map(|tile| self.number(tile, "gid", tile.attribute("gid").unwrap_or("0")))
                .collect()
        };
        for chunk in node.children().filter(|chunk| chunk.has_tag_name("chunk")) {
            let mut json = self.attributes(chunk)?;
            json["data"] = cells(chunk)?;
            push(&mut layer["chunks"], json);
        }
        if node.document().root_element().attribute("infinite") != Some("1") {
            layer["data"] = cells(node)?;
        }
        Ok(())
    }
}

fn properties(node: Node) -> Value {
    let properties = node.children().filter(|child| child.has_tag_name("property"));
    let pairs = properties.map(|property| {
        let text = property.attribute("value").or(property.text()).unwrap_or_default();
        let is_bool = property.attribute("type") == Some("bool");
        let value = if is_bool { Value::from(text == "true") } else { text.into() };
        json!({ "name": property.attribute("name").unwrap_or_default(), "value": value })
    });
    pairs.collect()
}

fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        _ => *list = Value::Array(vec![item]),
    }
}
