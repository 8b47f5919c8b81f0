//! Declaring `votes`.

use serde_json::{Value, json};

use super::additions::{Additions, NONE, field, none_or, prose, structure};
use super::json::{Node, Result};
use super::kinds::DeclaredKinds;
use crate::KindId;
use crate::schema::talk::{Topic, TopicSort, Votes};

const SKILLS: [&str; 3] = ["easy", "normal", "hard"];
const MOST_TOPICS: usize = 32;
const MOST_OPTIONS: usize = 16;

struct Declared<'j> {
    name: &'j str,
    sort: TopicSort,
    question: String,
    options: Vec<&'j str>,
    is_for_players: bool,
}

/// Returns what a page needs to know too. The columns are left to [`locate`].
pub(super) fn expand(to: &mut Additions) -> Result<(Option<Votes>, Value)> {
    let node = to.game.get("votes");
    let declared = node.members()?.into_iter().filter(|(_, topic)| topic.value != false);
    let declared = declared.map(|(name, node)| topic(name, &node)).collect::<Result<Vec<_>>>()?;
    match declared.len() {
        0 => return Ok((None, json!([]))),
        1..=MOST_TOPICS => {}
        _ => return node.error(format!("may have at most {MOST_TOPICS} topics")),
    }
    let has = |sort| declared.iter().any(|topic| topic.sort == sort);
    if has(TopicSort::Rematch) && to.expanded["rounds"].is_null() {
        return node.get("rematch").error("needs `rounds` or a `match`");
    }

    let name = none_or(declared.iter().map(|topic| topic.name));
    let choice = none_or(declared.iter().flat_map(|topic| topic.options.iter().copied()));
    let counts = json!({ "type": "list", "max": MOST_OPTIONS, "of": field("u16") });
    let poll = json!({
        "topic": name, "number": field("u32"), "endsAt": field("tick"), "voters": field("u16"),
        "caller": field("u16"), "counts": counts,
    });
    let result =
        json!({ "topic": name, "choice": choice, "voters": field("u16"), "counts": counts });
    let mut add = |place, member| to.add("votes", place, member);
    add(("shared", "vote"), structure(poll))?;
    add(("seat", "ballot"), json!({ "type": "u8", "visibility": "owner" }))?;
    if has(TopicSort::Skill) {
        add(
            ("shared", "botSkill"),
            json!({ "type": "oneOf", "values": SKILLS, "init": "normal" }),
        )?;
    }
    let first_command = add(("commands", "$call"), json!({ "topic": name }))?;
    add(("commands", "$cast"), json!({ "number": field("u32"), "option": field("u8") }))?;
    let first_event = add(("events", "$call"), json!({ "topic": name }))?;
    add(("events", "vote"), result.clone())?;
    let effect = add(("effects", "vote"), result)?;

    let choices = names(&choice);
    let topics = declared.iter().map(|topic| {
        let places = (0..).zip(&choices);
        let place_of = |option| places.clone().find(|(_, it)| *it == option).map(|(at, _)| at);
        let choices = topic.options.iter().filter_map(place_of).collect();
        Topic { sort: topic.sort, choices, is_for_players: topic.is_for_players }
    });
    let shape = declared.iter().map(|Declared { name, question, options, is_for_players, .. }| {
        json!({ "name": name, "question": question, "options": options, "players": is_for_players })
    });
    let votes = Votes {
        topics: topics.collect(),
        first_command,
        first_event,
        effect,
        poll: 0,
        counts: 0,
        bot_skill: None,
        ballot: 0,
        call_at: 0,
    };
    Ok((Some(votes), shape.collect()))
}

fn names(choice: &Value) -> Vec<&str> {
    choice["values"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn topic<'j>(name: &'j str, node: &Node<'j>) -> Result<Declared<'j>> {
    let (sort, usual, options) = match name {
        NONE => return node.error("stands for no vote; give the topic another name"),
        "rematch" => (TopicSort::Rematch, "Play again?", vec!["yes", "no"]),
        "skill" => (TopicSort::Skill, "How good should the bots be?", SKILLS.to_vec()),
        _ => (TopicSort::Own, "", node.get("options").names()?),
    };
    match sort {
        TopicSort::Own => node.only(&["question", "options", "calledBy"])?,
        _ if node.value == true => {}
        _ => node.only(&["question", "calledBy"])?,
    }
    if !(2..=MOST_OPTIONS).contains(&options.len()) || options.contains(&NONE) {
        return node
            .get("options")
            .expected(format!("2 to {MOST_OPTIONS} names other than 'none'"));
    }
    let question = Some(prose(&node.get("question"), 200)?).filter(|given| !given.is_empty());
    let question = question.unwrap_or_else(|| usual.into());
    if question.is_empty() {
        return node.get("question").expected("what players are asked");
    }
    let is_for_players = !node.get("calledBy").is_second_of(["players", "rules"])?;
    Ok(Declared { name, sort, question, options, is_for_players })
}

pub(super) fn locate(votes: &mut Votes, kinds: &mut DeclaredKinds) -> Result<()> {
    let added = "`expand` has added it";
    votes.poll = kinds.word(KindId::ROOM, "vote.topic").expect(added);
    votes.counts = kinds.list(KindId::ROOM, "vote.counts").expect(added);
    votes.bot_skill = kinds.word(KindId::ROOM, "botSkill");
    votes.ballot = kinds.word(KindId::SEAT, "ballot").expect(added);
    votes.call_at = kinds.hide_in_seat("$", &json!({ "callAt": field("tick") }))?.0;
    Ok(())
}
