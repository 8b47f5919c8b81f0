//! Writing out what a feature stands for as an author would have declared it, and finding it again.

use serde_json::{Value, json};

use super::fields::{Fields, Place};
use super::json::{Node, Result, Source};
use super::kinds::DeclaredKinds;
use crate::KindId;

/// Stands for nothing among the values of a `oneOf`, so authors cannot have it.
pub(super) const NONE: &str = "none";

/// A copy of the declarations that is being added to.
pub(super) struct Additions<'a, 'j> {
    pub game: &'a Node<'j>,
    pub expanded: &'a mut Value,
}

impl Additions<'_, '_> {
    /// Adds a member to a part such as `seat` or `commands`, and returns its position there.
    pub fn add(&mut self, feature: &str, (part, key): (&str, &str), member: Value) -> Result<u16> {
        self.game.get(part).members()?;
        if let Some(taken) = self.game.get(part).get(key).given() {
            return taken.error(format!("is built in to `{feature}`; give it another name"));
        }
        self.expanded[part][key] = member;
        Ok(self.expanded[part].as_object().map_or(0, |members| members.len() as u16 - 1))
    }
}

pub(super) fn field(type_name: &str) -> Value {
    json!({ "type": type_name })
}

pub(super) fn one_of(values: &[&str]) -> Value {
    json!({ "type": "oneOf", "values": values })
}

/// [`NONE`], and then each of the names once.
pub(super) fn none_or<'n>(names: impl IntoIterator<Item = &'n str>) -> Value {
    let mut values = vec![NONE];
    for name in names {
        if !values.contains(&name) {
            values.push(name);
        }
    }
    one_of(&values)
}

pub(super) fn structure(fields: Value) -> Value {
    json!({ "type": "struct", "fields": fields })
}

/// A text that people or models read, or `""`.
pub(super) fn prose(node: &Node, most_chars: usize) -> Result<String> {
    let text = node.clone().given().map_or(Ok(""), |given| given.text())?;
    if text.chars().count() > most_chars {
        return node.error(format!("may have at most {most_chars} characters"));
    }
    Ok(text.into())
}

impl DeclaredKinds {
    pub fn word(&self, kind: KindId, name: &str) -> Option<usize> {
        self.kinds[kind.index()].layout.words.iter().position(|column| column.name == name)
    }

    pub fn list(&self, kind: KindId, name: &str) -> Option<usize> {
        self.kinds[kind.index()].layout.lists.iter().position(|column| column.name == name)
    }

    /// Adds fields that only the engine uses to the end of the seat's row. Returns their first word
    /// and their first list.
    pub fn hide_in_seat(&mut self, prefix: &str, declared: &Value) -> Result<(usize, usize)> {
        let seat = KindId::SEAT.index();
        let layout = &mut self.kinds[seat].layout;
        let first = (layout.words.len(), layout.lists.len());
        let mut fields = Fields { layout: std::mem::take(layout), score: None };
        fields.add_prefixed(prefix, &Node::root(declared, Source::Game), Place::HIDDEN)?;
        *layout = fields.layout;
        self.shapes[seat]["words"] = layout.words.len().into();
        Ok(first)
    }
}
