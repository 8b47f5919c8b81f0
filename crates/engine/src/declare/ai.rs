//! Declaring `ai`: the seats that take goals, their vocabulary, and the questions for a model.

use serde_json::{Value, json};
use xxhash_rust::xxh64::xxh64;

use super::additions::{Additions, NONE, field, none_or, one_of, prose, structure};
use super::arguments::Arguments;
use super::fields::{Fields, Place};
use super::json::{Node, Result};
use super::kinds::DeclaredKinds;
use crate::schema::ai::{
    Ai, Argument, MindColumns, MindHandlers, Minds, Question, Vocabulary, Word,
};
use crate::schema::ticks;
use crate::{KindId, limits};

const SEAT_KEYS: [&str; 6] = ["companions", "names", "goals", "lines", "asks", "rethinkOn"];
const MOST_WORDS: usize = 32;
const MOST_COMPANIONS: u32 = 16;
/// The most values that an ask's number may have without a `from`, since each is a button.
const MOST_BUTTONS: f64 = 16.0;

/// Returns what a page needs to know too. The columns are left to [`locate`].
pub(super) fn expand(to: &mut Additions, relay: bool, tick_rate: u32) -> Result<(Ai, Value)> {
    let Some(node) = to.game.get("ai").given() else { return Ok(Default::default()) };
    node.only(&[&["about", "peopleOnly", "questions"], &SEAT_KEYS[..]].concat())?;
    let is_for_people = node.get("peopleOnly").flag()?;
    if relay && node.members()?.iter().any(|(key, _)| *key != "peopleOnly") {
        return node.error("needs a rules.ts, which gives an AI its view and its floor");
    }
    if let Some(given) = node.get("companions").given().filter(|it| is_for_people && it.value != 0)
    {
        return given.error("cannot go with `peopleOnly`");
    }
    let has_seats = !is_for_people && SEAT_KEYS.iter().any(|key| !node.get(key).value.is_null());
    let minds = has_seats.then(|| minds(to, &node)).transpose()?;

    let questions = node.get("questions").members()?;
    if questions.len() > MOST_WORDS {
        return node.get("questions").error(format!("may have at most {MOST_WORDS} names"));
    }
    let questions = questions.iter().map(|(name, node)| question(to, name, node, tick_rate));
    let questions = questions.collect::<Result<_>>()?;

    let captions = |part: &str, key: &str| {
        let words = node.value[part].as_object().into_iter().flatten();
        let caption = |(name, word): (&String, &Value)| {
            let args = word["args"].as_object().into_iter().flatten();
            let refs = args.filter(|(_, arg)| arg["type"] == "ref").map(|(name, _)| name);
            (name.clone(), json!({ "text": word[key], "refs": Vec::from_iter(refs) }))
        };
        Value::Object(words.map(caption).collect())
    };
    let shape = json!({ "say": captions("lines", "text"), "ask": captions("asks", "label") });
    let shape = if minds.is_some() { shape } else { Value::Null };
    Ok((Ai { about: prose(&node.get("about"), 4000)?, minds, questions }, shape))
}

fn minds(to: &mut Additions, node: &Node) -> Result<Minds> {
    let companions = node.get("companions").given();
    let companions = companions.map_or(Ok(0), |it| it.whole(0, MOST_COMPANIONS))? as u16;
    if companions > 0 && to.game.get("match").given().is_some() {
        return node
            .get("companions")
            .error("cannot go with a `match`, whose seats the queue fills");
    }
    if to.expanded["seats"].as_f64().is_some_and(|seats| seats <= companions.into()) {
        return node.get("companions").error("must leave at least one of the `seats` for a person");
    }
    node.get("rethinkOn").names()?;
    let (goals, goal) = vocabulary(&node.get("goals"), None)?;
    let (lines, line) = vocabulary(&node.get("lines"), Some("text"))?;
    let (asks, ask) = vocabulary(&node.get("asks"), Some("label"))?;

    let has_teams = to.expanded["teams"].as_array().is_some_and(|teams| !teams.is_empty());
    let for_team = |mut member: Value| {
        member["visibility"] = if has_teams { "team" } else { "public" }.into();
        member
    };
    let buttons =
        json!({ "type": "list", "max": limits::ASK_BUTTONS, "of": structure(ask.clone()) });
    let headed = |mut head: Value, phrase: &Value| {
        (head["name"], head["args"]) = (phrase["name"].clone(), phrase["args"].clone());
        head
    };
    let seat = field("u16");
    let mut add = |place, member| to.add("ai", place, member);
    add(("seat", "companion"), field("bit"))?;
    add(("seat", "goal"), for_team(structure(goal.clone())))?;
    add(("seat", "asked"), for_team(field("bit")))?;
    add(("seat", "asks"), for_team(buttons))?;
    let first_command = add(("commands", "$ask"), headed(json!({ "seat": seat }), &ask))?;
    add(("commands", "$report"), json!({ "failed": field("bit") }))?;
    let status = one_of(&["started", "done", "failed", "expired", "replaced"]);
    let head = json!({ "seat": seat, "status": status, "by": one_of(&["ai", "floor"]) });
    let first_effect = add(("effects", "goal"), headed(head, &goal))?;
    add(("effects", "say"), headed(json!({ "seat": seat }), &line))?;
    let status = one_of(&["open", "answered", "floor", "unanswered"]);
    let head = json!({ "seat": seat, "status": status, "asker": seat });
    add(("effects", "ask"), headed(head, &ask))?;

    let words = ["goals", "lines", "asks"].map(|part| node.value[part].to_string()).concat();
    Ok(Minds {
        companions,
        names: super::seat_names(&node.get("names"))?,
        goals,
        lines,
        asks,
        fingerprint: xxh64(words.as_bytes(), 0) as u32,
        columns: MindColumns::default(),
        first_command,
        first_effect,
        handlers: Vec::new(),
    })
}

/// Returns the fields of one phrase too. `caption` is the key of the text that players read.
fn vocabulary(node: &Node, caption: Option<&str>) -> Result<(Vocabulary, Value)> {
    if node.members()?.len() > MOST_WORDS {
        return node.error(format!("may have at most {MOST_WORDS} names"));
    }
    let (mut merged, mut words) = (Arguments::default(), Vec::new());
    for (name, word) in node.members()? {
        if name == NONE {
            return word.error("stands for nothing; give it another name");
        }
        word.only(&Vec::from_iter(["about", "args", "when"].into_iter().chain(caption)))?;
        word.get("when").given().map(|when| when.text()).transpose()?;
        let args = merged.add_all(&word.get("args"), true)?;
        let mut about = prose(&word.get("about"), 500)?;
        if let Some(caption) = caption.map(|key| word.get(key)) {
            let text = caption.text().and(prose(&caption, 200))?;
            let mut blanks = text.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
            if let Some((blank, _)) = blanks.find(|it| args.iter().all(|arg| arg.name != it.0)) {
                return caption.error(format!("has {{{blank}}}, which is none of its `args`"));
            }
            about = format!("\"{text}\" {about}").trim_end().into();
        }
        let is_endless = |arg: &&Argument| {
            let declared = &merged.declared[&arg.name]["type"];
            let is_fraction = ["fix", "f32", "angle"].iter().any(|name| declared == name);
            let is_many = declared != "oneOf" && arg.most - arg.least >= MOST_BUTTONS;
            caption == Some("label") && arg.from.is_none() && (is_fraction || is_many)
        };
        if let Some(arg) = args.iter().find(is_endless) {
            return word.get("args").get(&arg.name).error(format!(
                "has a button for each value, so it needs `from`, or a `min` and a `max` that leave at most {MOST_BUTTONS} whole numbers"
            ));
        }
        words.push(Word { name: name.into(), about, args });
    }
    let name = none_or(words.iter().map(|word| &*word.name));
    let phrase = json!({ "name": name, "args": structure(merged.declared.clone().into()) });
    Ok((Vocabulary { words, args: merged.into_layout() }, phrase))
}

fn question(to: &mut Additions, name: &str, node: &Node, tick_rate: u32) -> Result<Question> {
    node.only(&["about", "state", "picks", "seconds"])?;
    let about = node.get("about").text().and(prose(&node.get("about"), 2000))?;
    let seconds = node.get("seconds").number_or(5.0, 0.1, 120.0)?;
    Fields::default().add_all(&node.get("state"), Place::PLAIN)?;
    let mut arguments = Arguments::default();
    let picks = arguments.add_all(&node.get("picks"), false)?;
    if picks.is_empty() {
        return node.get("picks").expected("what is to be decided, such as { boss: f.bit() }");
    }

    let state = node.get("state").given().map_or(json!({}), |state| state.value.clone());
    let answer = json!({
        "id": field("u32"),
        "by": one_of(&["model", "floor", "floor-error"]),
        "reason": one_of(&[NONE, "no-model", "timeout", "bad-reply"]),
        "picks": structure(arguments.declared.clone().into()),
        "state": structure(state.clone()),
    });
    let event = to.add("ai", ("events", &format!("$question.{name}")), state)?;
    to.add("ai", ("events", &format!("$answer.{name}")), answer)?;
    let (timeout_ticks, layout) = (ticks(seconds, tick_rate).max(1), arguments.into_layout());
    Ok(Question { name: name.into(), about, timeout_ticks, picks, layout, event })
}

pub(super) fn locate(minds: &mut Minds, game: &Node, kinds: &mut DeclaredKinds) -> Result<()> {
    let (tick, bit, number) = (field("tick"), field("bit"), field("u32"));
    let own = json!({
        "pass": number, "lookAt": tick, "watched": number, "hasChanged": bit, "goalAt": tick,
        "goalUntil": tick, "carried": bit, "byFloor": bit, "askedAt": tick,
        "ask": structure(game.value["commands"]["$ask"].clone()),
        "said": { "type": "list", "max": limits::LINES_PER_MINUTE, "of": tick },
        "fits": { "type": "list", "max": limits::LIST_ITEMS, "of": number },
    });
    let (own, own_lists) = kinds.hide_in_seat("$mind.", &own)?;
    let added = "`expand` has added it";
    let word = |name| kinds.word(KindId::SEAT, name).expect(added);
    minds.columns = MindColumns {
        companion: word("companion"),
        goal: word("goal.name"),
        asked: word("asked"),
        asks: kinds.list(KindId::SEAT, "asks").expect(added),
        own,
        own_lists,
    };
    minds.handlers = vec![MindHandlers::default(); kinds.kinds.len()];
    Ok(())
}
