//! `tickroom load`.

use serde_json::Value;

use crate::support::Scratch;

fn load(scratch: &Scratch, url: &str, extra: &[&str]) -> Value {
    let args = ["load", url, "--players", "10", "--warmup", "0.5", "--seconds", "2", "--json"];
    let output = scratch.run(&[&args, extra].concat()).succeeded();
    let (first, last) = output.split_once('\n').unwrap();
    assert_eq!(first, r#"{"event":"measuring"}"#);
    serde_json::from_str(last).unwrap()
}

#[test]
fn players_are_seated_move_and_give_their_seats_back() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_server, url) = scratch.host("serve", "dots");

    let keys = load(&scratch, &url, &[]);
    let stick = load(&scratch, url.trim_end_matches("dots/"), &["--analogue"]);
    for report in [&keys, &stick] {
        assert_eq!(report["event"], "done");
        let counts = ["players", "rooms", "moved", "entities_moved", "decode_errors", "reconnects"];
        assert_eq!(counts.map(|name| report[name].as_u64().unwrap()), [10, 3, 10, 10, 0, 0]);
    }

    let per_snapshot =
        |report: &Value| report["inputs"].as_f64().unwrap() / report["snapshots"].as_f64().unwrap();
    assert!((0.1..0.5).contains(&per_snapshot(&keys)), "{keys}");
    assert!((0.7..1.3).contains(&per_snapshot(&stick)), "{stick}");
}

#[test]
fn players_who_fail_make_it_fail_with_their_reason() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_server, url) = scratch.host("serve", "dots");

    let args =
        ["load", &url, "--players", "6", "--room", "den", "--warmup", "0", "--seconds", "0.2"];
    let finished = scratch.run(&args);
    assert!(finished.stdout.contains("4 seated, 2 failed"), "{}", finished.stdout);
    finished.failed_with("2: room-full");

    let other_game = url.replace("dots", "other");
    scratch.run(&["load", &other_game, "--players", "1"]).failed_with("serves no game");
    scratch.run(&["load", "dots", "--players", "1"]).failed_with("not an http:// address");
    scratch.run(&["load", &url, "--players", "1", "--seconds", "NaN"]).failed_with("of seconds");
}

#[test]
fn a_server_that_stays_dead_makes_it_fail_once_its_patience_is_over() {
    let scratch = Scratch::with_games(&["dots"]);
    let (server, url) = scratch.host("serve", "dots");
    let args = ["load", &url, "--players", "2", "--seconds", "600", "--patience", "1", "--json"];
    let mut load = scratch.start(&args);
    load.stdout.next_with("measuring");

    drop(server);
    load.stderr.next_with("2 of 2 players failed");
    load.stderr.next_with("2: gave up reconnecting after connection-lost");
    assert!(!load.child.wait().unwrap().success());
}
