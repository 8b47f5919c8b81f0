//! Checking what a script describes of itself, and turning it into a [`Schema`].

mod additions;
mod ai;
mod arguments;
mod body;
mod chat;
mod fields;
mod handlers;
mod init;
mod json;
mod kinds;
mod lateness;
mod map;
mod matching;
mod players;
mod saved;
mod scoring;
mod view;
mod votes;

use additions::Additions;
use fields::{Fields, Place};
use glam::DVec3;
pub use json::{DeclareError, Source};
use json::{Node, Result};
use serde_json::{Value, json};

use crate::schema::columns::entity;
use crate::schema::{
    Bots, CatalogBytes, Message, Rewind, RoomHandlers, Rounds, Survival, Talk, ticks,
};
use crate::{IO_LEN, KindId, Op, REWIND_STEPS, Schema, limits};

const AXES: [&str; 3] = ["x", "y", "z"];
const GAME_KEYS: &[&str] = &[
    "seats",
    "dimensions",
    "tickRate",
    "precision",
    "view",
    "map",
    "holdSeconds",
    "whileAway",
    "afterHold",
    "saveSeconds",
    "lifetime",
    "historySeconds",
    "rewindSeconds",
    "rounds",
    "match",
    "bots",
    "ai",
    "chat",
    "votes",
    "teams",
    "tune",
    "guests",
    "reservedNames",
    "records",
    "solo",
    "replays",
    "boards",
    "kinds",
    "shared",
    "seat",
    "options",
    "events",
    "commands",
    "effects",
    "mergeSaves",
    "mergeStats",
];
const EFFECT_MEMBERS: &[&str] = &["at", "tick", "predicted", "confirms", "effect"];
const RELAY_SEATS: u16 = 64;
/// A power of ten, so that numbers as people write them arrive as they were written.
const RELAY_PRECISION: f64 = 0.001;
const DAY_SECONDS: f64 = 86_400.0;
/// Of kinds, and of each sort of message.
const MOST_NAMES: usize = 1024;

#[derive(Clone, Debug)]
pub struct Declared {
    pub schema: Schema,
    /// JSON that tells scripts and views the schema's columns and the calls' numbers.
    pub shapes: String,
}

/// `described` is the JSON from a script's `describe()`: its declarations and handlers.
pub fn declare(described: &str, map_json: Option<&str>) -> Result<Declared> {
    let described: Value = serde_json::from_str(described).or_else(|error| {
        Node::root(&Value::Null, Source::Game).error(format!("cannot be read: {error}"))
    })?;
    let game = Node::root(&described["declarations"], Source::Game);
    game.only(GAME_KEYS)?;
    // Kinds and steps are of no use without rules, so a game that has them has yet to get its own.
    let relay = described["hasRules"] == false
        && described["handlers"] == json!([])
        && game.get("kinds").members()?.is_empty();
    let mut expanded = game.value.clone();
    let mut matching = matching::expand(&game, relay, &mut expanded)?;
    if scoring::is_solo(&game) && expanded["seats"].is_null() {
        expanded["seats"] = json!(1);
    }
    if relay {
        for (key, usual) in [("seats", json!(RELAY_SEATS)), ("precision", json!(RELAY_PRECISION))] {
            if expanded[key].is_null() {
                expanded[key] = usual;
            }
        }
    }
    let tick_rate = game.get("tickRate").given().map_or(Ok(20), |rate| rate.whole(1, 60))?;
    let additions = &mut Additions { game: &game, expanded: &mut expanded };
    lateness::expand(additions)?;
    let (mut ai, ai_shape) = ai::expand(additions, relay, tick_rate)?;
    let (mut votes, votes_shape) = votes::expand(additions)?;
    let (chat, chat_shape) = chat::expand(additions)?;
    let game = Node::root(&expanded, Source::Game);
    for key in ["kinds", "events", "commands", "effects"] {
        if game.get(key).members()?.len() > MOST_NAMES {
            return game.get(key).error(format!("may have at most {MOST_NAMES} names"));
        }
    }
    let dimensions = game.get("dimensions").given().map_or(Ok(2), |axes| axes.whole(2, 3))? as u8;
    let most_seats = if relay { limits::WHOLE_ROSTER } else { limits::SEATS };
    let seats = game.get("seats").whole(1, most_seats.into())? as u16;
    let precision = game.get("precision").number_or(1.0 / 256.0, 1.0 / 1024.0, 16.0)?;
    let teams = game.get("teams").names()?;
    if teams.len() > seats.into() || teams.len() > MOST_NAMES {
        return game.get("teams").error("has more teams than the room can seat");
    }
    for (_, number) in game.get("tune").members()? {
        number.value.as_f64().map_or_else(|| number.expected("a finite number"), Ok)?;
    }

    let mut kinds = kinds::declare(&game, dimensions, seats, ai.minds.is_some())?;
    let view = view::declare(&game, seats, &mut kinds)?;
    if let Some(matching) = &mut matching {
        matching.columns = matching::locate(&game, &mut kinds)?;
    }
    votes.iter_mut().try_for_each(|votes| votes::locate(votes, &mut kinds))?;
    ai.minds.iter_mut().try_for_each(|minds| ai::locate(minds, &game, &mut kinds))?;
    let (map, map_view) = map::read(map_json, dimensions)?;
    let whole_map = postcard::to_allocvec(&(&map, map_view.to_string()))
        .expect("a map has only sized collections");
    let map_fingerprint = xxhash_rust::xxh64::xxh64(&whole_map, 0);
    let zones: Vec<&String> =
        map_view["zones"].as_object().into_iter().flat_map(|zones| zones.keys()).collect();
    let mut options = Fields::default();
    let options_shape = options.add_all(&game.get("options"), Place::PLAIN)?;
    let (events, event_shapes) = messages(&game.get("events"), &[])?;
    let (commands, command_shapes) = messages(&game.get("commands"), &[])?;
    let (effects, effect_shapes) = messages(&game.get("effects"), EFFECT_MEMBERS)?;
    if let Some(taken) = ["retract", "placed", "enter", "leave"]
        .iter()
        .find_map(|name| game.get("effects").get(name).given())
    {
        return taken.error("is built in; give the effect another name");
    }
    let mut schema = Schema {
        seats,
        tick_rate,
        dimensions,
        steps_per_metre: 1.0 / precision,
        survival: survival(&game)?,
        rewind: rewind(&game, tick_rate)?,
        view,
        rounds: Rounds {
            waiting: lateness::waiting_column(&game, &kinds),
            ..rounds(&game.get("rounds"), seats - ai.companions(), tick_rate)?
        },
        own_timeline: lateness::has_own_timeline(&game, &kinds)?,
        bots: bots(&game.get("bots"), seats - ai.companions())?,
        teams: teams.len() as u16,
        scoring: scoring::declare(&game, &kinds.kinds, tick_rate, relay)?,
        kinds: kinds.kinds,
        input: kinds.input,
        claim: kinds.claim,
        options: options.layout,
        events,
        commands,
        effects,
        room_handlers: RoomHandlers::default(),
        handler_names: Vec::new(),
        map,
        map_fingerprint,
        relay,
        matching,
        players: players::declare(&game, seats, &kinds.shapes[KindId::SEAT.index()]["fields"])?,
        ai,
        talk: Talk { chat, votes },
        catalog: CatalogBytes::default(),
    };
    handlers::bind(&mut schema, &Node::root(&described["handlers"], Source::Rules))?;

    handlers::check_minds(&schema, &game)?;
    if relay && (schema.bots.keep > 0 || schema.survival.becomes_bot) {
        let asks = if schema.bots.keep > 0 { "bots" } else { "afterHold" };
        return game.get(asks).error("needs a rules.ts, whose `think` plays for a bot");
    }

    let calls = Op::ALL.iter().map(|op| (format!("{op:?}"), json!(*op as u32)));
    let columns = json!({
        "pos": entity::POS, "vel": entity::VEL, "heading": entity::HEADING,
        "placed": entity::PLACED, "seat": entity::SEAT, "owner": entity::OWNER,
        "score": schema.view.score, "headcount": schema.view.headcount,
    });
    let shapes = json!({
        "calls": calls.collect::<serde_json::Map<_, _>>(),
        "ioLength": IO_LEN,
        "columns": columns,
        "dimensions": dimensions,
        "tickRate": tick_rate,
        "solo": schema.scoring.solo,
        "claims": schema.claim.is_some(),
        "zones": zones,
        "tune": game.get("tune").given().map_or(json!({}), |tune| tune.value.clone()),
        "teams": teams,
        "kinds": kinds.shapes,
        "input": kinds.input_shape,
        "options": options_shape,
        "events": event_shapes,
        "commands": command_shapes,
        "effects": effect_shapes,
        "map": map_view,
        "match": schema.matching.as_ref().map(|_| matching::shape(&game)),
        "ai": ai_shape,
        "chat": chat_shape,
        "votes": votes_shape,
        "relay": relay.then(|| json!({ "stepsPerUnit": schema.steps_per_metre })),
    });
    Ok(Declared { schema, shapes: shapes.to_string() })
}

fn messages(node: &Node, reserved: &[&str]) -> Result<(Vec<Message>, Vec<Value>)> {
    let declare = |(name, declared): (&str, Node)| {
        if let Some(taken) = reserved.iter().find_map(|key| declared.get(key).given()) {
            return taken.error("is built in; give the field another name");
        }
        let mut fields = Fields::default();
        let mut shape = fields.add_all(&declared, Place::PLAIN)?;
        shape["name"] = name.into();
        Ok((Message { name: name.into(), layout: fields.layout }, shape))
    };
    node.members()?.into_iter().map(declare).collect()
}

fn rounds(node: &Node, seats: u16, tick_rate: u32) -> Result<Rounds> {
    node.only(&["seconds", "breakSeconds", "countdownSeconds", "minPlayers", "start", "lateJoin"])?;
    let duration = |key: &str, least: f64| {
        let seconds = node.get(key).given().map(|seconds| seconds.number(least, DAY_SECONDS));
        seconds.map(|seconds| Ok(ticks(seconds?, tick_rate))).transpose()
    };
    let min_players = match node.get("minPlayers").given() {
        Some(least) => least.whole(0, seats.into())? as u16,
        None => (!node.value.is_null()).into(),
    };
    let automatic = !node.get("start").is_second_of(["auto", "manual"])?;
    Ok(Rounds {
        live_ticks: duration("seconds", 0.1)?.map(|ticks| ticks.max(1)),
        break_ticks: duration("breakSeconds", 0.0)?,
        countdown_ticks: duration("countdownSeconds", 0.0)?.unwrap_or(0),
        min_players,
        automatic,
        waiting: None,
    })
}

fn survival(game: &Node) -> Result<Survival> {
    let ms = |key: &str, default: f64, least: f64| {
        let seconds = game.get(key).number_or(default, least, DAY_SECONDS)?;
        Ok((seconds * 1000.0) as u32)
    };
    Ok(Survival {
        hold_ms: ms("holdSeconds", 60.0, 0.0)?,
        think_while_away: game.get("whileAway").is_second_of(["idle", "think"])?,
        becomes_bot: game.get("afterHold").is_second_of(["leave", "bot"])?,
        save_ms: ms("saveSeconds", 1.0, 0.05)?,
        persistent: game.get("lifetime").is_second_of(["match", "persistent"])?,
    })
}

fn rewind(game: &Node, tick_rate: u32) -> Result<Rewind> {
    let history = game.get("historySeconds").number_or(0.0, 0.0, 2.0)?;
    let most = match game.get("rewindSeconds").given() {
        Some(given) if given.number(0.0, 2.0)? > history => {
            return given.error("needs a `historySeconds` that is at least as long");
        }
        Some(given) => given.number(0.0, 2.0)?,
        None => history.min(0.25),
    };
    let in_ticks = |seconds: f64| seconds * f64::from(tick_rate);
    Ok(Rewind {
        history_ticks: in_ticks(history).ceil() as u32,
        most: (in_ticks(most) * f64::from(REWIND_STEPS)) as u16,
    })
}

fn bots(node: &Node, seats: u16) -> Result<Bots> {
    if node.value.is_null() {
        return Ok(Bots::default());
    }
    node.only(&["keep", "names"])?;
    let names = seat_names(&node.get("names"))?;
    Ok(Bots { keep: node.get("keep").whole(0, seats.into())? as u16, names })
}

fn seat_names(node: &Node) -> Result<Vec<String>> {
    for name in node.items()? {
        if !(1..=limits::NAME_CHARS as usize).contains(&name.text()?.chars().count()) {
            return name.error(format!("must have from 1 to {} characters", limits::NAME_CHARS));
        }
    }
    Ok(node.names()?.into_iter().map(String::from).collect())
}

fn point_json(point: DVec3, dimensions: u8) -> Value {
    let axes = AXES.iter().zip(point.to_array()).take(dimensions.into());
    Value::Object(axes.map(|(name, axis)| (name.to_string(), json!(axis))).collect())
}
