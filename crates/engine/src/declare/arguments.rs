//! Declaring what an AI may fill in: the arguments of words, and the picks of questions. None of
//! them can hold text.

use std::f64::consts::PI;

use serde_json::{Map, Value};

use super::additions::prose;
use super::fields::{Fields, Place};
use super::json::{Node, Result};
use crate::schema::ai::Argument;
use crate::{Layout, Scalar};

const MOST_ARGUMENTS: usize = 8;
/// What only an argument has, and a field does not.
const OWN_KEYS: [&str; 4] = ["about", "from", "min", "max"];

/// Arguments that share one row. Those of one name share a column.
#[derive(Default)]
pub(super) struct Arguments {
    /// As plain fields.
    pub declared: Map<String, Value>,
    fields: Fields,
}

impl Arguments {
    pub fn into_layout(self) -> Layout {
        self.fields.layout
    }

    /// `has_view` says whether there is a view for `from` to name a key of.
    pub fn add_all(&mut self, node: &Node, has_view: bool) -> Result<Vec<Argument>> {
        if node.members()?.len() > MOST_ARGUMENTS {
            return node.error(format!("may have at most {MOST_ARGUMENTS} members"));
        }
        node.members()?.iter().map(|(name, member)| self.add(name, member, has_view)).collect()
    }

    fn add(&mut self, name: &str, node: &Node, has_view: bool) -> Result<Argument> {
        let type_name = node.value["type"].as_str().unwrap_or_default();
        let is_number = "u8 u16 u32 i8 i16 i32 fix f32 angle".split(' ').any(|it| it == type_name);
        match type_name {
            "text" => return node.error("cannot be text: an AI picks, and never writes"),
            "ref" if !has_view => return node.error("cannot be a ref: a question has no view"),
            "ref" if node.get("from").value.is_null() => {
                return node.error("needs `from`: the key of the view that lists its entities");
            }
            "ref" | "bit" | "oneOf" => {}
            _ if is_number => {}
            _ => return node.expected("f.oneOf(), f.bit(), a number field or f.ref()"),
        }
        let mut keys = vec!["type", "init", "values", "about"];
        keys.extend(has_view.then_some("from"));
        keys.extend(["min", "max"].iter().filter(|_| is_number));
        node.only(&keys)?;

        let mut plain = node.value.clone();
        plain
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|key, _| !OWN_KEYS.contains(&&**key)));
        if self.declared.get(name).is_some_and(|first| *first != plain) {
            return node.error("must have the same type as the other argument of this name");
        }
        if self.declared.insert(name.into(), plain.clone()).is_none() {
            let member = Value::Object(Map::from_iter([(name.into(), plain)]));
            self.fields.add_all(&node.parent().standing_for(&member), Place::PLAIN)?;
        }
        let column = self.declared.keys().position(|key| key == name).expect("it is declared");

        let (lowest, highest) = range_of(self.fields.layout.words[column].scalar);
        let bound = |key: &str, usual: f64, least: f64| match type_name {
            "fix" | "f32" | "angle" => node.get(key).number_or(usual, least, highest),
            _ if node.get(key).value.as_f64().is_some_and(|it| it.fract() != 0.0) => {
                node.get(key).expected("a whole number")
            }
            _ => node.get(key).number_or(usual, least, highest),
        };
        let least = bound("min", lowest, lowest)?;
        let most = bound("max", highest, least)?;
        node.get("init")
            .given()
            .filter(|_| is_number)
            .map(|it| it.number(least, most))
            .transpose()?;
        let from =
            node.get("from").given().map(|from| from.text().map(String::from)).transpose()?;
        let about = prose(&node.get("about"), 500)?;
        Ok(Argument { name: name.into(), about, column, from, least, most })
    }
}

fn range_of(scalar: Scalar) -> (f64, f64) {
    match scalar {
        Scalar::Angle => (-PI, PI),
        Scalar::Bit => (0.0, 1.0),
        _ => {
            let nearest = |value: f64| scalar.load(scalar.store(value));
            (nearest(f64::MIN), nearest(f64::MAX))
        }
    }
}
