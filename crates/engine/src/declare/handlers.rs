//! Matching the functions in `steps.ts` and `rules.ts` to what `game.ts` declares.

use serde_json::Value;

use super::json::{Node, Result, Source};
use crate::schema::ai::Question;
use crate::schema::{Handler, Message};
use crate::{KindId, Schema};

const ROOM_KEYS: &[&str] = &[
    "start",
    "join",
    "leave",
    "tick",
    "roundStart",
    "roundOver",
    "migrate",
    "on",
    "commands",
    "kinds",
    "chat",
    "questions",
];
const KIND_KEYS: &[&str] = &["tick", "think", "view", "floor", "on", "commands"];

/// `table` lists each function's key path, starting with `steps` or `rules`.
pub(super) fn bind(schema: &mut Schema, table: &Node) -> Result<()> {
    for kind in &mut schema.kinds {
        kind.handlers.on = vec![None; schema.events.len()];
        kind.handlers.commands = vec![None; schema.commands.len()];
    }
    for (handler, entry) in (0..).map(Handler).zip(table.items()?) {
        let keys = entry.items()?.iter().map(Node::text).collect::<Result<Vec<_>>>()?;
        *slot(schema, &keys)? = Some(handler);
        schema.handler_names.push(keys.join("."));
    }
    Ok(())
}

/// An AI with no view could do nothing, and a question with no floor would need a model.
pub(super) fn check_minds(schema: &Schema, game: &Node) -> Result<()> {
    let node = game.get("ai");
    if schema.ai.minds.as_ref().is_some_and(|it| it.handlers.iter().all(|it| it.view.is_none())) {
        return node.error("has seats for an AI, so a player kind in rules.ts needs a `view`");
    }
    let on = &schema.kind(KindId::ROOM).handlers.on;
    match schema.ai.questions.iter().find(|it| on[usize::from(it.event)].is_none()) {
        Some(Question { name, .. }) => node.get("questions").get(name).error(format!(
            "needs `questions.{name}.floor` in rules.ts, which decides when no model does"
        )),
        None => Ok(()),
    }
}

fn slot<'s>(schema: &'s mut Schema, keys: &[&str]) -> Result<&'s mut Option<Handler>> {
    let source = if keys.first() == Some(&"steps") { Source::Steps } else { Source::Rules };
    let keys = keys.get(1..).unwrap_or_default();
    // The node of the first `depth` keys, for complaints.
    let at = |depth: usize| {
        keys.iter().take(depth).fold(Node::root(&Value::Null, source), |node, key| node.get(key))
    };
    let (kind, depth, known) = match (source, keys) {
        (Source::Steps, [name, ..]) => (declared_kind(schema, name, &at(1))?, 1, &[][..]),
        (_, ["kinds", name, ..]) => (declared_kind(schema, name, &at(2))?, 2, KIND_KEYS),
        _ => (KindId::ROOM, 0, ROOM_KEYS),
    };
    let Schema { kinds, room_handlers: room, events, commands, ai, talk, .. } = schema;
    let mind = ai.minds.as_mut().map(|minds| &mut minds.handlers[kind.index()]);
    let kind = &mut kinds[kind.index()];
    let needs_player = |what: &str| {
        at(keys.len())
            .error(format!("needs `player: true` on the kind: only a seat's body has {what}"))
    };
    Ok(match &keys[depth..] {
        [] if source == Source::Steps => &mut kind.handlers.step,
        _ if source == Source::Steps => return at(1).error("must be a function"),
        ["think"] if depth > 0 && !kind.player => return needs_player("`think`"),
        ["commands", _] if depth > 0 && !kind.player => return needs_player("commands"),
        ["think"] if depth > 0 => &mut kind.handlers.think,
        ["view" | "floor"] if depth > 0 && !kind.player => return needs_player("an AI"),
        [key @ ("view" | "floor")] if depth > 0 => match mind {
            Some(mind) if *key == "view" => &mut mind.view,
            Some(mind) => &mut mind.floor,
            None => return at(keys.len()).error("needs `ai` in game.ts, with seats for an AI"),
        },
        ["chat"] if depth == 0 => match &talk.chat {
            Some(chat) => &mut kind.handlers.commands[usize::from(chat.command)],
            None => return at(1).error("never runs, since game.ts has `chat: 'off'`"),
        },
        ["questions", name, rest @ ..] if depth == 0 => {
            let Some(question) = ai.questions.iter().find(|it| it.name == *name) else {
                return at(2).unknown(&Vec::from_iter(ai.questions.iter().map(|it| &*it.name)));
            };
            match rest {
                ["floor"] => &mut kind.handlers.on[usize::from(question.event)],
                ["settled"] => &mut kind.handlers.on[usize::from(question.event) + 1],
                [] => return at(2).error("must be an object of handlers"),
                _ => return at(3).unknown(&["floor", "settled"]),
            }
        }
        ["tick"] => &mut kind.handlers.tick,
        ["on", name] => &mut kind.handlers.on[message(events, name, &at(depth + 2))?],
        ["commands", name] => &mut kind.handlers.commands[message(commands, name, &at(depth + 2))?],
        ["start"] if depth == 0 => &mut room.start,
        ["join"] if depth == 0 => &mut room.join,
        ["leave"] if depth == 0 => &mut room.leave,
        ["roundStart"] if depth == 0 => &mut room.round_start,
        ["migrate"] if depth == 0 => &mut room.migrate,
        ["roundOver"] if depth == 0 => &mut room.round_over,
        [] | ["on" | "commands" | "kinds" | "questions"] => {
            return at(keys.len()).error("must be an object of handlers");
        }
        [key, ..] if known.contains(key) => return at(keys.len() - 1).error("must be a function"),
        _ => return at(depth + 1).unknown(known),
    })
}

fn declared_kind(schema: &Schema, name: &str, node: &Node) -> Result<KindId> {
    let names = || schema.kinds[2..].iter().map(|kind| &*kind.name).collect::<Vec<_>>();
    schema
        .kind_named(name)
        .filter(|kind| kind.is_declared())
        .map_or_else(|| node.unknown(&names()), Ok)
}

fn message(declared: &[Message], name: &str, node: &Node) -> Result<usize> {
    let names: Vec<&str> = declared.iter().map(|message| &*message.name).collect();
    let found = names.iter().position(|known| *known == name && !name.starts_with('$'));
    found.map_or_else(|| node.unknown(&names), Ok)
}
