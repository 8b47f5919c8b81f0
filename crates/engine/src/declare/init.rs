//! Reading an `init` into the stream of numbers that a script would write for it.

use serde_json::Value;

use super::json::{Node, Result};
use crate::limits;

/// Streams the words of a value.
pub(super) fn stream_words(shape: &Value, value: &Node, out: &mut Vec<f64>) -> Result<()> {
    match shape["type"].as_str() {
        Some("struct") => {
            each_member(shape, value, |shape, value| stream_words(shape, value, out))?
        }
        Some("vec") => {
            let dimensions = if shape["words"] == 3 { 3 } else { 2 };
            let point = value.point(dimensions, -limits::COORDINATE)?;
            out.extend(&point.to_array()[..dimensions.into()]);
        }
        Some("text" | "list" | "map") => {}
        _ => out.push(scalar_value(shape, value)?),
    }
    Ok(())
}

/// Streams the lists in a value.
pub(super) fn stream_lists(shape: &Value, value: &Node, out: &mut Vec<f64>) -> Result<()> {
    let text = |text: &str, out: &mut Vec<f64>| {
        out.push(text.chars().count() as f64);
        out.extend(text.chars().map(|char| f64::from(u32::from(char))));
    };
    let items = match shape["type"].as_str() {
        Some("struct") => {
            return each_member(shape, value, |shape, value| stream_lists(shape, value, out));
        }
        Some("text") => return value.text().map(|value| text(value, out)),
        Some("list") => value.items()?.into_iter().map(|item| (None, item)).collect::<Vec<_>>(),
        Some("map") => value.members()?.into_iter().map(|(key, item)| (Some(key), item)).collect(),
        _ => return Ok(()),
    };
    out.push(items.len() as f64);
    for (key, item) in items {
        stream_words(&shape["item"], &item, out)?;
        if let Some(key) = key {
            text(key, out);
        }
        stream_lists(&shape["item"], &item, out)?;
    }
    Ok(())
}

/// Visits a struct's members, with the `init` of any that the value leaves out.
fn each_member(
    shape: &Value,
    value: &Node,
    mut visit: impl FnMut(&Value, &Node) -> Result<()>,
) -> Result<()> {
    let members = shape["fields"].as_array().map_or(&[][..], Vec::as_slice);
    let keys: Vec<&str> = members.iter().filter_map(|member| member["key"].as_str()).collect();
    value.only(&keys)?;
    for (member, key) in members.iter().zip(keys) {
        let init = Node::root(&member["init"], super::Source::Game);
        visit(member, &value.get(key).given().unwrap_or(init))?;
    }
    Ok(())
}

pub(super) fn scalar_value(shape: &Value, value: &Node) -> Result<f64> {
    match shape["type"].as_str() {
        Some("bit") => Ok(u8::from(value.flag()?).into()),
        Some("ref") if value.value.is_null() => Ok(0.0),
        Some("ref") => value.error("cannot be set: no entity exists yet"),
        Some("oneOf") => {
            let mut values = shape["values"].as_array().into_iter().flatten();
            let at = values.position(|known| known == value.value);
            at.map_or_else(
                || value.expected(format!("one of {}", shape["values"])),
                |at| Ok(at as f64),
            )
        }
        _ => value.value.as_f64().map_or_else(|| value.expected("a number"), Ok),
    }
}
