//! Declaring who may play, and what is kept of each player.

use serde_json::Value;

use super::json::{Node, Result};
use crate::schema::{MergeRule, Players, SavedField};

const RULES: [(&str, MergeRule); 8] = [
    ("account", MergeRule::Account),
    ("guest", MergeRule::Guest),
    ("newer", MergeRule::Newer),
    ("larger", MergeRule::Larger),
    ("smaller", MergeRule::Smaller),
    ("sum", MergeRule::Sum),
    ("union", MergeRule::Union),
    // As a script describes one.
    ("a function", MergeRule::Function),
];
const USUAL_RECORDS: u32 = 100;
const MOST_SAVED_FIELDS: usize = 64;

/// `seat` is the shape of the seat's fields.
pub(super) fn declare(game: &Node, seats: u16, seat: &Value) -> Result<Players> {
    let guests = game.get("guests").given().map(|most| most.whole(0, seats.into())).transpose()?;
    let (saved, merge_saves) = (saved(&game.get("seat"), seat)?, rules(&game.get("mergeSaves"))?);
    for (pattern, _) in &merge_saves {
        let field = pattern.strip_prefix("server:").filter(|field| !field.ends_with('*'));
        if field.is_some_and(|field| saved.iter().all(|saved| saved.name != field)) {
            return game.get("mergeSaves").get(pattern).error("names no `saved` field of `seat`");
        }
    }
    Ok(Players {
        guests: guests.map(|most| most as u16),
        reserved_names: game.get("reservedNames").names()?.into_iter().map(String::from).collect(),
        records: records(game)?,
        merge_saves,
        merge_stats: rules(&game.get("mergeStats"))?,
        saved,
    })
}

fn records(game: &Node) -> Result<Option<u32>> {
    let Some(node) = game.get("records").given().filter(|node| node.value != false) else {
        return Ok(None);
    };
    if game.get("rounds").given().is_none() {
        return node.error("needs `rounds`, whose results it keeps");
    }
    if node.value == true {
        return Ok(Some(USUAL_RECORDS));
    }
    node.only(&["keep"])?;
    node.get("keep").whole(1, 1000).map(Some)
}

fn rules(node: &Node) -> Result<Vec<(String, MergeRule)>> {
    let rule = |(pattern, given): (&str, Node)| {
        if pattern.strip_suffix('*').unwrap_or(pattern).contains('*') {
            return given.error("may have a `*` only at its end");
        }
        match RULES.iter().find(|(name, _)| given.value == *name) {
            Some((_, rule)) => Ok((pattern.to_owned(), *rule)),
            None => given.expected(
                "'account', 'guest', 'newer', 'larger', 'smaller', 'sum', 'union' or a function",
            ),
        }
    };
    node.members()?.into_iter().map(rule).collect()
}

fn saved(node: &Node, seat: &Value) -> Result<Vec<SavedField>> {
    let (mut saved, shapes) = (Vec::new(), seat["fields"].as_array().into_iter().flatten());
    for ((name, field), shape) in node.members()?.into_iter().zip(shapes) {
        if !field.get("saved").flag()? {
            continue;
        }
        if is_bound_to_room(field.value) {
            return field.error(
                "cannot be `saved`: an f.ref() or an f.tick() means nothing in another room",
            );
        }
        if saved.len() == MOST_SAVED_FIELDS {
            return field.error(format!(
                "is one too many: {MOST_SAVED_FIELDS} can be `saved`; group some in an f.struct()"
            ));
        }
        let range = |first: &str, count: &str| {
            let [first, count] =
                [first, count].map(|key| shape[key].as_u64().unwrap_or(0) as usize);
            first..first + count
        };
        let (words, lists) = (range("word", "words"), range("list", "lists"));
        saved.push(SavedField { name: name.into(), words, lists, shape: shape.to_string() });
    }
    Ok(saved)
}

fn is_bound_to_room(field: &Value) -> bool {
    let members = field["fields"].as_object().into_iter().flat_map(|members| members.values());
    field["type"] == "ref"
        || field["type"] == "tick"
        || members.chain(field.get("of")).any(is_bound_to_room)
}
