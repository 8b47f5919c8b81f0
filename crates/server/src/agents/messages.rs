//! What an agent is told and what it says, as JSON.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tickroom_engine::schema::ai::{Minds, Vocabulary};
use tickroom_engine::{Intent, Notice, Objection, Offer};
use tickroom_room::Refusal;

use super::vocabulary::{describe, expected, phrase_json, read_arguments};
use super::{Seating, refusal};
use crate::values::word_json;

/// A goal or a line. It has no place for text.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Said {
    name: String,
    #[serde(default)]
    args: Map<String, Value>,
    /// The id of the ask that it answers.
    pub ask: Option<u32>,
}

impl Said {
    pub fn read(value: Value) -> Result<Said, Refusal> {
        serde_json::from_value(value).map_err(|error| {
            Refusal::BadMessage.worded(format!(
                "A goal or a line has a `name`, and may have `args` and `ask`: {error:.200}."
            ))
        })
    }

    pub(super) fn into_intent(self, of: &Vocabulary, is_goal: bool) -> Result<Intent, Refusal> {
        let word = of.find(&self.name).ok_or_else(|| unknown(of))?;
        let args = read_arguments(&of.words[word].args, &of.args, &self.args);
        let args = args.map_err(|why| refusal("bad-args", why, None))?;
        Ok(Intent { is_goal, name: self.name, args, ask: self.ask })
    }
}

fn unknown(of: &Vocabulary) -> Refusal {
    let names = Value::from_iter(of.words.iter().map(|word| &*word.name));
    refusal("unknown-name", format!("The game declares only {names}."), None)
}

pub(super) fn welcome(seating: &Seating, minds: &Minds) -> Value {
    json!({
        "type": "welcome", "room": &*seating.room, "seat": seating.seat.0, "resumed": seating.resumed,
        "about": seating.schema.ai.about,
        "goals": describe(&minds.goals), "lines": describe(&minds.lines), "asks": describe(&minds.asks),
    })
}

pub(super) fn notice(minds: &Minds, notice: Notice) -> Value {
    match notice {
        Notice::View { json, has_changed, goals, lines, goal, is_committed } => json!({
            "type": "view",
            "view": serde_json::from_str::<Value>(&json).unwrap_or_default(),
            "changed": has_changed,
            "goal": goal.map(|goal| phrase_json(&minds.goals, &goal)),
            "committed": is_committed,
            "goals": offers(&minds.goals, &goals),
            "lines": offers(&minds.lines, &lines),
        }),
        Notice::Goal { goal, status, is_committed } => {
            let goal = phrase_json(&minds.goals, &goal);
            json!({ "type": "goal", "name": goal["name"], "args": goal["args"], "status": status, "committed": is_committed })
        }
        Notice::Ask { id, ask, status, asker, body } => {
            let (ask, asker) =
                (phrase_json(&minds.asks, &ask), json!({ "seat": asker.0, "body": body }));
            json!({ "type": "ask", "id": id, "name": ask["name"], "args": ask["args"], "status": status, "asker": asker })
        }
        Notice::Ruled { .. } => unreachable!("a room gives a ruling to whoever waits for it"),
    }
}

/// By name, the words on offer, each with the values that the view lists for its arguments.
fn offers(of: &Vocabulary, offers: &[Offer]) -> Value {
    let describe = |offer: &Offer| {
        let word = &of.words[offer.word];
        let listed = word.args.iter().zip(&offer.listed).filter_map(|(argument, listed)| {
            let values =
                listed.as_ref()?.iter().map(|it| word_json(&of.args.words[argument.column], *it));
            Some((argument.name.clone(), values.collect()))
        });
        (word.name.clone(), Value::Object(listed.collect()))
    };
    Value::Object(offers.iter().map(describe).collect())
}

pub(super) fn objection(
    objection: Objection,
    (of, name): (&Vocabulary, &str),
    tick_rate: u32,
) -> Refusal {
    let argument = |at: usize| &of.words[of.find(name).expect("it has been read")].args[at];
    let wait = |ticks: u32| Some(Duration::from_secs(ticks.into()) / tick_rate);
    match objection {
        Objection::Unknown => unknown(of),
        Objection::Unfit(at) => refusal(
            "bad-args",
            format!("`{}` must be {}.", argument(at).name, expected(argument(at), &of.args)),
            None,
        ),
        Objection::Unavailable => {
            refusal("not-in-view", format!("The latest view does not offer `{name}`."), None)
        }
        Objection::Unseen(at) => refusal(
            "not-in-view",
            format!("The latest view does not list that `{}`.", argument(at).name),
            None,
        ),
        Objection::TooSoon(ticks) => refusal(
            "too-soon",
            "A goal may come once in 3 s, and a line once in 4 s and 8 times a minute.",
            wait(ticks),
        ),
        Objection::Committed(ticks) => refusal(
            "committed",
            "The goal that you have answers an ask, and is being carried through.",
            wait(ticks),
        ),
        Objection::AskClosed => refusal("ask-closed", "That ask is no longer open.", None),
    }
}

pub(super) fn failure(sort: &str, refusal: &Refusal) -> Value {
    let mut failure =
        json!({ "type": sort, "code": refusal.code(), "message": refusal.to_string() });
    if let Some(ms) = refusal.retry_ms() {
        failure["retryMs"] = ms.into();
    }
    failure
}
