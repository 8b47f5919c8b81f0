//! Declaring `match`: a preset stands for seats, rounds, teams, fields and commands, which are
//! written out here as an author would have written them.

use serde_json::{Value, json};

use super::fields::{Fields, Place};
use super::json::{Node, Result};
use super::kinds::DeclaredKinds;
use super::{DAY_SECONDS, view};
use crate::schema::matching::{MatchColumns, Preset, Win};
use crate::schema::{Matching, Visibility};
use crate::{KindId, Scalar, limits};

const KEYS: &[&str] = &[
    "preset",
    "win",
    "minPlayers",
    "maxPlayers",
    "teamSize",
    "scoreTarget",
    "seconds",
    "countdownSeconds",
    "breakSeconds",
    "settings",
    "start",
    "rated",
    "botsAfterSeconds",
];
const PRESETS: [(&str, Preset); 4] = [
    ("duel", Preset::Duel),
    ("arena", Preset::Arena),
    ("teams", Preset::Teams),
    ("private", Preset::Private),
];
const WINS: [(&str, Win); 4] = [
    ("lastStanding", Win::LastStanding),
    ("firstToScore", Win::FirstToScore),
    ("highScoreInTime", Win::HighScoreInTime),
    ("firstToFinish", Win::FirstToFinish),
];
const MOST: u32 = limits::WHOLE_ROSTER as u32;
/// The time cap of a match that others may be queueing behind.
const USUAL_CAP_SECONDS: f64 = 300.0;

/// Checks `match`, and adds what it stands for to `expanded`, which is a copy of the declarations.
pub(super) fn expand(game: &Node, relay: bool, expanded: &mut Value) -> Result<Option<Matching>> {
    let Some(node) = game.get("match").given() else { return Ok(None) };
    node.only(KEYS)?;
    refuse_clashes(game, &node, relay)?;
    let preset = one_of(&node.get("preset"), &PRESETS)?;
    let (seats, min_players) = size(game, &node, preset, expanded)?;

    let settings = node.get("settings");
    Fields::default().add_all(&settings, Place::PLAIN)?;
    let has = |key: &str| node.get(key).given().or(settings.get(key).given()).is_some();
    let win = match node.get("win").given() {
        Some(win) => one_of(&win, &WINS)?,
        None if has("scoreTarget") => Win::FirstToScore,
        None if has("seconds") && !preset.is_closed() => Win::HighScoreInTime,
        None => Win::LastStanding,
    };
    match (win, has("scoreTarget"), has("seconds")) {
        (Win::FirstToScore, false, _) => return node.get("win").error("needs a `scoreTarget`"),
        (Win::HighScoreInTime, _, false) => return node.get("win").error("needs `seconds`"),
        (Win::FirstToScore, ..) | (_, false, _) => {}
        _ => return node.get("win").error("must be 'firstToScore' to have a `scoreTarget`"),
    }

    let number = |key: &str, least: f64, most: f64| {
        node.get(key).given().map(|given| given.number(least, most)).transpose()
    };
    let cap = preset.is_closed().then_some(USUAL_CAP_SECONDS);
    expanded["seats"] = seats.into();
    expanded["rounds"] = json!({
        "seconds": number("seconds", 0.1, DAY_SECONDS)?.or(cap),
        "countdownSeconds": number("countdownSeconds", 0.0, DAY_SECONDS)?,
        "breakSeconds": number("breakSeconds", 0.1, DAY_SECONDS)?.unwrap_or(3.0),
        "minPlayers": min_players,
    });
    let first_command = game.get("commands").members()?.len() as u16;
    add_fields(game, &settings, relay, expanded)?;

    let start = node.get("start");
    Ok(Some(Matching {
        preset,
        win,
        score_target: number("scoreTarget", 1e-3, 1e9)?,
        rated: node.get("rated").flag()?,
        bots_after_ms: number("botsAfterSeconds", 0.0, 3600.0)?.map(|wait| (wait * 1e3) as u32),
        leader_starts: start.is_second_of(["auto", "leader"])?
            || (start.value.is_null() && !settings.members()?.is_empty()),
        columns: MatchColumns::default(),
        first_command,
    }))
}

fn one_of<T: Copy>(node: &Node, choices: &[(&str, T)]) -> Result<T> {
    let names: Vec<String> = choices.iter().map(|(name, _)| format!("'{name}'")).collect();
    let chosen = choices.iter().find(|(name, _)| node.value == *name);
    chosen.map_or_else(|| node.expected(format!("one of {}", names.join(", "))), |it| Ok(it.1))
}

fn refuse_clashes(game: &Node, node: &Node, relay: bool) -> Result<()> {
    if let Some(rounds) = game.get("rounds").given() {
        return rounds.error("follows from `match`; give `seconds` and the others there");
    }
    if game.get("afterHold").value == "bot" {
        return game
            .get("afterHold")
            .error("cannot be 'bot' with a `match`, where leaving forfeits");
    }
    if game.get("lifetime").value == "persistent" {
        return game.get("lifetime").error("cannot be 'persistent' with a `match`");
    }
    let keep = game.get("bots").get("keep");
    if keep.value.as_f64().is_some_and(|keep| keep > 0.0) {
        return keep.error("must be 0 with a `match`; use `match.botsAfterSeconds`");
    }
    for key in ["rated", "botsAfterSeconds"] {
        if let Some(given) = node.get(key).given().filter(|given| given.value != false) {
            if relay {
                return given
                    .error("needs a rules.ts: in a relay game players report for themselves");
            }
            if node.get("preset").value == "private" {
                return given.error("is for the queue, and the 'private' preset has none");
            }
        }
    }
    Ok(())
}

/// The seats, and the fewest players that start a match. It names the teams if the game has not.
fn size(game: &Node, node: &Node, preset: Preset, expanded: &mut Value) -> Result<(u32, u32)> {
    let team_size = node.get("teamSize").given();
    if let Some(given) =
        team_size.as_ref().filter(|_| [Preset::Duel, Preset::Arena].contains(&preset))
    {
        return given.error("is for the 'teams' and 'private' presets");
    }
    let has_teams = preset == Preset::Teams || team_size.is_some();
    let mut teams = game.get("teams").names()?.len() as u32;
    if has_teams && teams == 0 {
        (expanded["teams"], teams) = (json!(["red", "blue"]), 2);
    }
    if teams == 1 {
        return game.get("teams").error("must name at least two for a `match`");
    }

    let mut seats = match team_size {
        Some(size) => Some(size.whole(1, (MOST / teams).max(1))? * teams),
        None => (preset == Preset::Duel).then_some(2),
    };
    for given in [node.get("maxPlayers"), game.get("seats")].into_iter().filter_map(Node::given) {
        let most = given.whole(1, MOST)?;
        if let Some(seats) = seats.filter(|seats| *seats != most) {
            return given.error(format!("must be {seats} for this `match`, or be left out"));
        }
        if has_teams && most % teams != 0 {
            return given.error(format!("does not divide into {teams} equal teams"));
        }
        seats = Some(most);
    }
    let seats = seats.unwrap_or(match preset {
        Preset::Teams => 2 * teams,
        Preset::Private => 8,
        _ => 16,
    });
    let (least, usual) = match preset {
        Preset::Duel => (2, 2),
        Preset::Teams => (teams, seats),
        _ => (1, seats.min(2)),
    };
    let min_players = node.get("minPlayers").given().map(|given| given.whole(least, seats));
    Ok((seats, min_players.transpose()?.unwrap_or(usual)))
}

fn add_fields(game: &Node, settings: &Node, relay: bool, expanded: &mut Value) -> Result<()> {
    let bit = json!({ "type": "bit" });
    let choice = |values: &[&str]| json!({ "type": "oneOf", "values": values });
    let settings = settings.clone().given().map_or(json!({}), |given| given.value.clone());
    let contest = json!({
        "venue": choice(&["open", "private", "public"]),
        "leader": { "type": "u8" },
        "ending": choice(&["none", "won", "forfeit", "draw"]),
        "rated": bit,
        "sides": { "type": "u8" },
    });
    let mut added = vec![
        ("seat", "eliminated", bit.clone()),
        ("seat", "finished", bit),
        ("shared", "match", json!({ "type": "struct", "fields": contest })),
        ("commands", "$start", json!({})),
        ("commands", "$configure", settings.clone()),
    ];
    if settings != json!({}) {
        added.push(("shared", "settings", json!({ "type": "struct", "fields": settings })));
    }
    let kinds = game.get("kinds").members()?;
    let mut holders = kinds.iter().map(|(_, kind)| kind.get("fields")).chain([game.get("seat")]);
    let scores = |(_, field): &(&str, Node)| field.get("score").value == true;
    if !holders.any(|fields| fields.members().is_ok_and(|fields| fields.iter().any(scores))) {
        added.push(("seat", "score", json!({ "type": "i32", "score": true })));
    }
    if relay {
        let what = choice(&["eliminated", "score", "finish"]);
        let report =
            json!({ "round": { "type": "u32" }, "what": what, "score": { "type": "i32" } });
        added.push(("commands", "$report", report));
    }
    for (part, key, field) in added {
        game.get(part).members()?;
        match game.get(part).get(key).given() {
            Some(taken) if key == "score" => {
                return taken.error("needs `score: true` in a `match`");
            }
            Some(taken) => return taken.error("is built in to a `match`; give it another name"),
            None => expanded[part][key] = field,
        }
    }
    Ok(())
}

/// Finds the columns that [`expand`] asked for.
pub(super) fn locate(game: &Node, declared: &mut DeclaredKinds) -> Result<MatchColumns> {
    let (room, seat) = (KindId::ROOM.index(), KindId::SEAT.index());
    let out_at = ("$outAt", Scalar::Tick, Visibility::Host);
    let out_at = view::append(&mut declared.kinds[seat], &mut declared.shapes[seat], out_at).into();
    let member = |of: &Value, key: &str| {
        let mut members = of["fields"].as_array().into_iter().flatten();
        members.find(|member| member["key"] == key).cloned().unwrap_or_default()
    };
    let number = |shape: &Value, key: &str| shape[key].as_u64().unwrap_or(0) as usize;
    let word =
        |kind: usize, key: &str| number(&member(&declared.shapes[kind]["fields"], key), "word");

    let settings = member(&declared.shapes[room]["fields"], "settings");
    let range = |first, count| {
        number(&settings, first)..number(&settings, first) + number(&settings, count)
    };
    let overriding = |key: &str| match member(&settings, key) {
        Value::Null => Ok(None),
        shape if shape["type"] == "number" && shape["init"].as_f64() > Some(0.0) => {
            Ok(Some(number(&shape, "word")))
        }
        _ => {
            let field = game.get("match").get("settings").get(key);
            field.error("must be a number field with an `init` above 0, as the match goes by it")
        }
    };
    Ok(MatchColumns {
        contest: word(room, "match"),
        settings: (range("word", "words"), range("list", "lists")),
        seconds: overriding("seconds")?,
        score_target: overriding("scoreTarget")?,
        eliminated: word(seat, "eliminated"),
        finished: word(seat, "finished"),
        out_at,
    })
}

/// What a page needs to know.
pub(super) fn shape(game: &Node) -> Value {
    let min_players = game.get("rounds").get("minPlayers");
    json!({ "preset": game.get("match").get("preset").value, "minPlayers": min_players.value })
}
