//! A forged score cannot land, and an honest one lands once.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tickroom_engine::{Record, Rows, Seat, Simulation};
use tickroom_room::Solo;
use tickroom_room::replay::{Replay, Start, Tape};

use super::{Arcade, encoded};
use crate::players::race;
use crate::survival::eventually;

fn refusal(code: &str) -> Result<Value, String> {
    Err(code.into())
}

#[test]
fn each_refusal_has_its_reason_is_logged_and_leaves_the_board_empty() {
    let arcade = Arcade::new(&[]);
    let ada = arcade.player();
    let refuse = |code: &str, change: &dyn Fn(&mut Value, &Value)| {
        let ticket = ada.ticket(json!({}));
        let honest = json!({ "ticket": ticket["ticket"], "run": encoded(&arcade.play(&ticket, 0, 5)), "score": 5 });
        let mut body = honest.clone();
        change(&mut body, &ticket);
        assert_eq!(ada.submit(&body), refusal(code));
        assert!(arcade.site.log("refused a run").contains(&code[4..]));
        (honest, body)
    };
    let run = |change: fn(&mut Replay)| {
        let arcade = &arcade;
        move |body: &mut Value, ticket: &Value| {
            let mut replay = arcade.play(ticket, 0, 5);
            change(&mut replay);
            body["run"] = encoded(&replay).into();
        }
    };

    let (honest, forged) = refuse("422 wrong-score", &|body, _| body["score"] = 6.into());
    assert_eq!(ada.submit(&forged), refusal("422 wrong-score"));
    assert_eq!(ada.submit(&honest), refusal("422 ticket-spent"));
    arcade.site.log("ticket-spent");
    refuse("422 wrong-score", &|body, _| body["score"] = 4.into());
    refuse("422 unknown-build", &run(|replay| replay.build[0] ^= 1));
    refuse("422 wrong-seed", &run(|replay| replay.start = Start::Seed([0; 32])));
    refuse("422 wrong-seed", &|body, _| body["run"] = arcade.honest(&ada, 5)["run"].take());
    refuse("422 unfinished", &run(|replay| replay.last.0 = 1));
    refuse("422 bad-run", &run(|replay| replay.tick_rate = 6000));
    refuse("422 bad-run", &|body, _| body["run"] = BASE64_STANDARD.encode("TKRP").into());
    refuse("422 bad-run", &|body, _| body["log"] = 1.into());
    refuse("413 too-large", &run(|replay| replay.last.0 = 60 * 60 * 60 * 7));
    refuse("413 too-large", &run(|replay| replay.pointer = vec![0; 2 << 20]));
    for idle_ms in [8000, 600_000] {
        refuse("422 too-soon", &|body, ticket| {
            body["run"] = encoded(&arcade.play(ticket, idle_ms, 5)).into()
        });
    }
    refuse("422 input-after-end", &|body, ticket| {
        body["run"] = encoded(&overrun(&arcade, ticket)).into()
    });
    refuse("400 bad-request", &|body, _| body["rank"] = 1.into());
    assert_eq!((arcade.board("best"), arcade.count("SELECT count(*) FROM replays")), (vec![], 0));
}

/// A run that ends with 5, and then says 500.
fn overrun(arcade: &Arcade, ticket: &Value) -> Replay {
    let (honest, schema, seat) = (arcade.play(ticket, 0, 5), &arcade.build.schema, Seat(0));
    let mut simulation = Simulation::new(schema.clone(), arcade.build.runner(), [0; 32]);
    let mut tape = Tape::from_seed(&mut simulation, [0; 32]);
    tape.add(
        schema,
        &[Record::Join { seat, name: Solo::NAME.into(), options: schema.options.init() }],
        &[],
    );
    for score in [5, 500] {
        let args = Rows { len: 1, words: vec![score], lists: Vec::new() };
        tape.add(schema, &[Record::Command { seat, ticket: 0, command: 0, args }], &[]);
    }
    Replay { records: tape.replay(&simulation).records, ..honest }
}

#[test]
fn a_ticket_is_for_its_player_and_no_claim_in_it_can_be_changed() {
    let arcade = Arcade::new(&[]);
    let (ada, bob) = (arcade.player().named("Ada"), arcade.player());
    let honest = arcade.honest(&ada, 5);
    assert_eq!(bob.submit(&honest), refusal("422 wrong-player"));
    arcade.site.log("wrong-player");

    let parts = Vec::from_iter(honest["ticket"].as_str().unwrap().split('.'));
    let claims: Value =
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(parts[1]).unwrap()).unwrap();
    let names = Vec::from_iter(claims.as_object().unwrap().keys().map(String::as_str));
    assert_eq!(
        names,
        ["game", "player", "boards", "build", "edition", "seed", "issuedAt", "expiresAt"]
    );
    let with = |ticket: String| json!({ "ticket": ticket, "run": honest["run"], "score": 5 });
    for name in names {
        let mut forged = claims.clone();
        forged[name] = match &claims[name] {
            Value::String(text) => text.chars().rev().collect::<String>().into(),
            Value::Array(_) => json!([["today", 1]]),
            time => (time.as_i64().unwrap() - 1).into(),
        };
        let forged = BASE64_URL_SAFE_NO_PAD.encode(forged.to_string());
        assert_eq!(
            ada.submit(&with([parts[0], &forged, parts[2]].join("."))),
            refusal("422 bad-ticket")
        );
    }
    let unsigned = BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#);
    assert_eq!(ada.submit(&with(format!("{unsigned}.{}.", parts[1]))), refusal("422 bad-ticket"));

    // None of that has spent it, and nor does a name that is refused.
    let mut named = honest.clone();
    named["name"] = "Admin".into();
    assert_eq!(ada.submit(&named), refusal("422 name-reserved"));
    named["orOwnName"] = true.into();
    assert_eq!(ada.submit(&named).unwrap()["name"], "Ada");

    let stale = ada.send("POST", "ticket", r#"{"build":"0000000000000000"}"#);
    assert_eq!(stale.1["error"], "build-changed");
    assert_eq!(ada.send("POST", "ticket", r#"{"boards":["worst"]}"#).0, 404);
}

#[test]
fn a_run_counts_once_however_often_it_is_sent_and_through_a_crash() {
    let mut arcade = Arcade::new(&[]);
    let ada = arcade.player();
    let (body, later) = (arcade.honest(&ada, 5), arcade.honest(&ada, 6));
    let verdicts = race(12, |_| ada.submit(&body).unwrap());
    assert!(verdicts.iter().all(|verdict| *verdict == verdicts[0] && verdict["improved"] == true));
    arcade.site.end(Signal::SIGKILL);
    arcade.site.start();
    let ada = ada.at(&arcade.site);
    assert_eq!(ada.submit(&body).unwrap(), verdicts[0]);
    assert_eq!(arcade.count("SELECT count(*) FROM replays"), 1);

    // A verdict that cannot be stored spends nothing.
    arcade.site.execute("ALTER TABLE spans RENAME TO hidden");
    assert_eq!(ada.submit(&later), refusal("503 saves-unavailable"));
    arcade.site.execute("ALTER TABLE hidden RENAME TO spans");
    assert_eq!(ada.submit(&later).unwrap()["boards"]["best"]["best"], 6.0);
    assert_eq!(arcade.count("SELECT count(*) FROM replays"), 2);
}

#[test]
fn tickets_expire_and_a_player_has_so_many_submissions_an_hour() {
    let arcade = Arcade::new(&["--ticket-seconds", "2"]);
    let ada = arcade.player();
    let (sent, mut kept) = (arcade.honest(&ada, 1), arcade.honest(&ada, 2));
    let verdict = ada.submit(&sent);
    kept["name"] = "Admin".into();
    eventually(|| (ada.submit(&kept) == refusal("422 ticket-expired")).then_some(()));
    assert_eq!(ada.submit(&sent), verdict);

    let mut arcade = Arcade::new(&[]);
    let ada = arcade.player();
    let bodies = Vec::from_iter((0..61).map(|score| arcade.honest(&ada, score)));
    assert!(bodies[..60].iter().all(|body| ada.submit(body).is_ok()));
    arcade.site.restart();
    let ada = ada.at(&arcade.site);
    assert_eq!(ada.submit(&bodies[60]), refusal("429 too-many-runs"));
    assert!(ada.submit(&bodies[0]).is_ok());
    arcade.score(&arcade.player(), 1, "");
    arcade.site.execute("UPDATE verdicts SET at_ms = at_ms - 3600000");
    assert!(ada.submit(&bodies[60]).is_ok());
}

#[test]
fn the_limit_on_runs_holds_when_they_race_through_several_nodes() {
    let postgres = crate::cluster::Postgres::start();
    let arcades =
        [(); 3].map(|()| Arcade::new(&[]).on(&postgres, &["--submissions-per-hour", "2"]));
    let player = arcades[0].player();
    let runs = Vec::from_iter(
        arcades.iter().map(|it| (player.at(&it.site), it.honest(&player.at(&it.site), 5))),
    );
    let verdicts = crate::players::race(3, |at| runs[at].0.submit(&runs[at].1));
    assert_eq!(verdicts.iter().filter(|verdict| verdict.is_ok()).count(), 2, "{verdicts:?}");
}
