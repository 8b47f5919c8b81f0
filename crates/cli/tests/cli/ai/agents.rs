//! An outside program with a pass.

use serde_json::{Value, json};
use tickroom_engine::Verdict;
use tickroom_room::wire::Hello;

use super::{Agent, COMPANION, issue, seat_in, serve};
use crate::console::Owner;
use crate::survival::{Site, eventually};

fn guard(gate: u8) -> Value {
    json!({ "type": "goal", "name": "guard", "args": { "gate": gate, "stance": "loose" } })
}

#[test]
fn it_is_labelled_sees_only_its_view_and_says_only_what_fits_it() {
    let site = serve(COMPANION, &[]);
    let (owner, mut ada) = (Owner::of(&site), site.address.join(1, None));
    let (mut agent, welcome) = Agent::open(&site, &issue(&owner, Value::Null), None);
    assert_eq!(
        (&welcome["room"], &welcome["seat"], &welcome["resumed"]),
        (&json!(ada.room()), &json!(2), &json!(false))
    );
    assert_eq!(
        welcome["goals"]["guard"]["args"]["properties"]["stance"]["enum"],
        json!(["firm", "loose"])
    );
    let view = agent.next(&["view"]);
    assert_eq!(
        (&view["view"], &view["goals"]),
        (&json!({ "gates": [5, 7] }), &json!({ "guard": { "gate": [5, 7] } }))
    );
    let seat = seat_in(&owner, 2);
    assert_eq!((&seat["$driver"], &seat["$name"]), (&json!("ai"), &json!("Hal")));

    for (message, code) in [
        (guard(6), "not-in-view"),
        (json!({ "type": "goal", "name": "dance" }), "unknown-name"),
        (json!({ "type": "goal", "name": "guard", "args": { "gate": 5 } }), "bad-args"),
        (
            json!({ "type": "goal", "name": "guard", "args": { "gate": 500, "stance": "firm" } }),
            "bad-args",
        ),
        (json!({ "type": "line", "name": "hi", "args": { "text": "free" } }), "bad-args"),
        (json!({ "type": "line", "name": "hi", "text": "free" }), "bad-message"),
        (json!({ "type": "chat", "text": "free" }), "bad-message"),
    ] {
        assert_eq!(agent.say(message.clone())["code"], code, "{message}");
    }
    assert_eq!(
        agent.say(json!({ "type": "line", "name": "hi", "id": 4 })),
        json!({ "type": "ok", "id": 4 })
    );
    let early = agent.say(json!({ "type": "line", "name": "hi" }));
    assert!(
        early["code"] == "too-soon" && (1..=4000).contains(&early["retryMs"].as_u64().unwrap()),
        "{early}"
    );

    assert_eq!(ada.command("$ask", &[2.0, 1.0]), Verdict::Done);
    let (ask, mut answer) = (agent.next(&["ask"]), guard(7));
    assert_eq!((&ask["name"], &ask["asker"]["seat"]), (&json!("come"), &json!(0)));
    answer["ask"] = ask["id"].clone();
    assert_eq!(agent.say(answer)["type"], "ok");
    assert_eq!(
        seat_in(&owner, 2)["goal"],
        json!({ "name": "guard", "args": { "gate": 7, "stance": "loose" } })
    );
    assert_eq!(agent.say(guard(5))["code"], "committed");

    agent.send(json!({ "type": "leave" }));
    eventually(|| (seat_in(&owner, 2)["$driver"] == "bot").then_some(()));
}

#[test]
fn it_opens_no_room_and_its_room_ends_with_the_last_person() {
    let site = serve("", &[]);
    let pass = issue(&Owner::of(&site), Value::Null);
    for room in [None, Some("mine")] {
        assert_eq!(Agent::open(&site, &pass, room).1["code"], "no-room");
    }
    let ada = site.address.join(1, None);
    let (mut agent, welcome) = Agent::open(&site, &pass, None);
    assert_eq!(welcome["seat"], 1);
    ada.leave();
    assert_eq!(agent.next(&["error"])["code"], "room-over");
}

#[test]
fn reopening_replaces_the_old_socket_and_an_early_retry_disturbs_nothing() {
    let site = serve(COMPANION, &[]);
    let (pass, _ada) = (issue(&Owner::of(&site), Value::Null), site.address.join(1, None));
    let (mut first, _) = Agent::open(&site, &pass, None);
    let (mut second, welcome) = Agent::open(&site, &pass, None);
    assert_eq!((&welcome["seat"], &welcome["resumed"]), (&json!(2), &json!(true)));
    assert_eq!(first.next(&["error"])["code"], "replaced");

    let early = Agent::open(&site, &pass, None).1;
    assert!(
        early["code"] == "agent-pace" && (1..=4000).contains(&early["retryMs"].as_u64().unwrap()),
        "{early}"
    );
    assert_eq!(second.say(guard(7))["type"], "ok");
    // Were each retry to count, the pass would never open.
    eventually(|| {
        Some(Agent::open(&site, &pass, None)).filter(|(_, first)| first["resumed"] == true)
    });
    assert_eq!(second.next(&["error"])["code"], "replaced");
}

#[test]
fn a_pass_finds_its_seat_and_its_goal_after_a_restart() {
    let mut site = serve(COMPANION, &[]);
    let (owner, mut ada) = (Owner::of(&site), site.address.join(1, Some("yard")));
    let pass = issue(&owner, Value::Null);
    let (mut agent, _) = Agent::open(&site, &pass, Some("yard"));
    ada.command("$ask", &[2.0, 1.0]);
    let mut answer = guard(7);
    answer["ask"] = agent.next(&["ask"])["id"].take();
    agent.say(answer);
    eventually(|| (owner.get("passes")["passes"][0]["lastRoom"] == "yard").then_some(()));

    site.restart();
    assert_eq!(agent.next(&["error"])["code"], "server-closing");
    let _ada = site.address.greet(ada.vanish()).unwrap();
    let (mut agent, welcome) = Agent::open(&site, &pass, None);
    assert_eq!((&welcome["room"], &welcome["resumed"]), (&json!("yard"), &json!(true)));
    assert_eq!(agent.next(&["view"])["goal"]["args"]["gate"], 7);
}

#[test]
fn a_pass_is_for_its_room_and_its_time_until_it_is_revoked() {
    let site = serve(COMPANION, &[]);
    let (owner, _ada) = (Owner::of(&site), site.address.join(1, Some("yard")));
    let bound = issue(&owner, json!({ "room": "yard" }));
    for (pass, room) in [(&json!({ "pass": "guess" }), None), (&bound, Some("hall"))] {
        assert_eq!(Agent::open(&site, pass, room).1["code"], "bad-pass");
    }
    let (mut agent, _) = Agent::open(&site, &bound, None);
    assert_eq!(
        Agent::open(&site, &issue(&owner, Value::Null), Some("yard")).1["code"],
        "room-full"
    );
    owner.call("DELETE", &format!("passes/{}", bound["id"]), Value::Null);
    assert_eq!(agent.next(&["error"])["code"], "bad-pass");
    assert_eq!(Agent::open(&site, &bound, None).1["code"], "bad-pass");

    let brief = issue(&owner, json!({ "minutes": 0.02 }));
    let (mut agent, first) = Agent::open(&site, &brief, Some("yard"));
    let last = if first["type"] == "error" { first } else { agent.next(&["error"]) };
    assert_eq!(last["code"], "bad-pass");
}

#[test]
fn a_game_that_declares_no_seats_for_it_is_for_people_only() {
    let site = Site::serve(&[], &[]);
    let (pass, _ada) =
        (issue(&Owner::of(&site), Value::Null), site.address.greet(Hello::default()));
    assert_eq!(Agent::open(&site, &pass, None).1["code"], "people-only");
}
