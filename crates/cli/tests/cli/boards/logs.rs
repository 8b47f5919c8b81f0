//! Boards that check a game's own log format.

use serde_json::{Value, json};

use super::Arcade;
use crate::players::race;

const BOARDS: &str = "boards: { own: { verify(log, { seed }) {
    if (log.seed !== seed) throw new Error('that is another game');
    if (log.spin) for (;;);
    let sum = 0;
    for (let step = 0; step < (log.steps ?? 0); step++) sum += step % 3;
    return log.nothing ? 'many' : { score: log.moves.length + sum, seconds: log.seconds ?? 0 };
  } } }";

#[test]
fn a_log_earns_what_verify_says_in_the_sandbox_and_can_be_fetched() {
    let arcade = Arcade::declaring(BOARDS, &[]);
    let ada = arcade.player().named("Ada");
    let submit = |more: Value, score: Value| {
        let ticket = ada.ticket(json!({}));
        let mut log = json!({ "seed": ticket["seed"], "moves": "LLR" });
        log.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        ada.submit(&json!({ "ticket": ticket["ticket"], "log": log, "score": score }))
            .map(|verdict| (verdict, log))
    };
    for (more, score, code) in [
        (json!({}), json!(4), "422 wrong-score"),
        (json!({ "seed": -1 }), json!(3), "422 bad-run"),
        (json!({ "spin": true }), json!(3), "422 bad-run"),
        (json!({ "nothing": true }), Value::Null, "422 bad-run"),
        (json!({ "seconds": 600 }), json!(3), "422 too-soon"),
        (json!({ "moves": "L".repeat(2 << 20) }), Value::Null, "413 too-large"),
    ] {
        assert_eq!(submit(more, score).unwrap_err(), code);
    }
    let logged = arcade.site.log("that is another game");
    assert!(!logged.contains("game.ts"), "{logged}");

    // Far more than a handler may do.
    let (verdict, log) = submit(json!({ "steps": 900_000 }), Value::Null).unwrap();
    assert_eq!(arcade.board("own"), ["1 Ada 900003"]);
    let path = format!("replays/{}", verdict["replay"].as_str().unwrap());
    assert_eq!(arcade.get(&path).1["kind"], "log");
    assert_eq!(arcade.get(&format!("{path}/file")).1, json!({ "log": log, "seed": log["seed"] }));
}

#[test]
fn a_full_queue_says_busy_spends_nothing_and_holds_up_no_room() {
    let arcade = Arcade::declaring(BOARDS, &["--workers", "1"]);
    let mut page = arcade.player().join("den");
    let runs = Vec::from_iter((0..24).map(|_| {
        let player = arcade.player();
        let ticket = player.ticket(json!({}));
        let log = json!({ "seed": ticket["seed"], "moves": "", "steps": 600_000 });
        (player, json!({ "ticket": ticket["ticket"], "log": log }))
    }));
    let (tick, send) =
        (page.tick(), |at: usize| runs[at].0.send("POST", "submit", &runs[at].1.to_string()));
    let answers = std::thread::scope(|scope| {
        let sending = scope.spawn(|| race(runs.len(), send));
        page.until(|_| sending.is_finished());
        sending.join().unwrap()
    });
    assert!(page.tick() > tick + 3);
    let busy = Vec::from_iter(runs.iter().zip(&answers).filter(|(_, answer)| answer.0 != 200));
    assert!((1..=8).contains(&busy.len()), "{}", busy.len());
    for ((player, body), (status, answer)) in busy {
        assert_eq!((*status, &answer["error"]), (503, &json!("busy")));
        assert!(player.submit(body).is_ok());
    }
}
