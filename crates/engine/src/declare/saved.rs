//! A saved field's value as a room streams it, and as the JSON that is stored for its player.

use serde_json::{Map, Value};

use super::AXES;
use super::init::{stream_lists, stream_words};
use super::json::{Node, Source};
use crate::schema::SavedField;
use crate::{KindId, Rows, Schema};

impl SavedField {
    /// Its value in a seat's row.
    pub fn stream(&self, schema: &Schema, row: &Rows) -> Vec<f64> {
        let mut stream = Vec::new();
        Rows::stream(
            &schema.kind(KindId::SEAT).layout,
            &row.words,
            &row.lists,
            &self.span(),
            &mut stream,
        );
        stream
    }

    /// The stream of a stored value, rounded as the field stores it, or why it does not fit.
    pub fn read_json(&self, schema: &Schema, value: &Value) -> Result<Vec<f64>, String> {
        let named = Value::from_iter([(self.name.as_str(), value.clone())]);
        let (shape, node) = (self.parsed_shape(), Node::root(&named, Source::Game).get(&self.name));
        let (layout, mut stream) = (&schema.kind(KindId::SEAT).layout, Vec::new());
        stream_words(&shape, &node, &mut stream)
            .and_then(|()| stream_lists(&shape, &node, &mut stream))
            .map_err(|error| error.message)?;
        let part = Rows::parse(layout, &self.span(), &mut &stream[..])
            .map_err(|error| error.to_string())?;
        let mut row = layout.init();
        row.words[self.words.clone()].copy_from_slice(&part.words);
        row.lists[self.lists.clone()].clone_from_slice(&part.lists);
        let stream = self.stream(schema, &row);
        match is_kept(value, &self.to_json(&stream)) {
            true => Ok(stream),
            false => Err(format!("`{}` has a number that is out of its type's range", self.name)),
        }
    }

    pub fn to_json(&self, stream: &[f64]) -> Value {
        let (mut words, mut lists) = stream.split_at(self.words.len());
        value_of(&self.parsed_shape(), &mut words, &mut lists)
    }

    fn parsed_shape(&self) -> Value {
        serde_json::from_str(&self.shape).expect("the engine wrote it")
    }
}

/// Whether every number has come through with no more than rounding.
fn is_kept(stored: &Value, held: &Value) -> bool {
    match stored {
        Value::Array(items) => items.iter().enumerate().all(|(at, item)| is_kept(item, &held[at])),
        Value::Object(members) => members.iter().all(|(key, member)| is_kept(member, &held[key])),
        _ => {
            let numbers = stored.as_f64().zip(held.as_f64());
            numbers
                .is_none_or(|(stored, held)| (stored - held).abs() < 1f64.max(stored.abs() * 1e-6))
        }
    }
}

fn next(stream: &mut &[f64]) -> f64 {
    *stream.split_off_first().expect("the stream has this shape")
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

fn text(stream: &mut &[f64]) -> String {
    let words = (0..next(stream) as usize).map(|_| next(stream) as u32).collect();
    Rows { words, ..Rows::default() }.to_text()
}

fn value_of(shape: &Value, words: &mut &[f64], lists: &mut &[f64]) -> Value {
    let item_words = |lists: &mut &[f64]| {
        let count = shape["item"]["words"].as_u64().unwrap_or(0);
        (0..count).map(|_| next(lists)).collect::<Vec<f64>>()
    };
    match shape["type"].as_str() {
        Some("struct") => {
            let members = shape["fields"].as_array().into_iter().flatten();
            members
                .map(|member| {
                    (member["key"].as_str().unwrap_or_default(), value_of(member, words, lists))
                })
                .collect()
        }
        Some("vec") => {
            let axes = AXES.iter().take(shape["words"].as_u64().unwrap_or(0) as usize);
            axes.map(|axis| (*axis, number(next(words)))).collect()
        }
        Some("text") => text(lists).into(),
        Some("list") => {
            let items = 0..next(lists) as usize;
            items.map(|_| value_of(&shape["item"], &mut &item_words(lists)[..], lists)).collect()
        }
        Some("map") => {
            let mut map = Map::new();
            for _ in 0..next(lists) as usize {
                let (own, key) = (item_words(lists), text(lists));
                map.insert(key, value_of(&shape["item"], &mut &own[..], lists));
            }
            map.into()
        }
        Some("bit") => (next(words) != 0.0).into(),
        Some("oneOf") => shape["values"][next(words) as usize].clone(),
        _ => number(next(words)),
    }
}
