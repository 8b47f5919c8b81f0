//! `tickroom load`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{Running, Scratch};

fn load(scratch: &Scratch, url: &str, extra: &[&str]) -> Value {
    let args = ["load", url, "--players", "10", "--warmup", "0.5", "--seconds", "2", "--json"];
    let output = scratch.run(&[&args, extra].concat()).succeeded();
    let (first, last) = output.split_once('\n').unwrap();
    assert_eq!(first, r#"{"event":"measuring"}"#);
    serde_json::from_str(last).unwrap()
}

/// Serves with these options, and gives the game's address and the owner's.
fn serve(scratch: &Scratch, options: &[&str]) -> (Running, String, String) {
    let server = scratch.start(&[&["serve", "dots", "--listen", "127.0.0.1:0"], options].concat());
    let url = server.stdout.next_with("http://");
    let admin = server.stdout.next_with("admin ").replace("admin ", "");
    (server, url, admin)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[cfg(unix)]
#[test]
fn players_play_on_through_chat() {
    let site = crate::survival::Site::serve(&["seats: 10"], &[]);
    let (owner, args) = (
        crate::console::Owner::of(&site),
        "--players 10 --replicas 1 --warmup 0 --seconds 2 --json",
    );
    let mut run = site
        .scratch
        .start(&Vec::from_iter(["load", &site.address.url].into_iter().chain(args.split(' '))));
    run.stdout.next_with("measuring");
    assert_eq!(owner.call("POST", "announce", json!({ "text": "Hello" }))["count"], 1);
    assert!(
        run.stdout.next_with("done").contains(r#""decode_errors":0"#) && run.child.wait().is_ok()
    );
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
        assert_eq!(report["tick_lateness_ms"]["source"], "client");
        assert!(number(&report["tick_lateness_ms"]["worst"]) > 0.0, "{report}");
        assert!(number(&report["confirmation_ms"]["median"]) > 0.0, "{report}");
        assert_eq!(report["refusals"], json!({}));
    }
    let sent = |report: &Value| number(&report["bytes_sent_per_player_per_s"]);
    assert!(0.0 < sent(&keys) && sent(&keys) < sent(&stick), "{keys} {stick}");
}

#[test]
fn the_input_of_light_players_moves_their_bodies() {
    let scratch = Scratch::with_games(&["dots"]);
    let game = scratch.read("dots/game.ts").replace("seats: 4", "seats: 10, historySeconds: 1");
    scratch.write("dots/game.ts", &game);
    let (_server, url) = scratch.host("serve", "dots");

    let report = load(&scratch, &url, &["--replicas", "1", "--analogue"]);
    let counts = ["players", "replicas", "rooms", "moved", "entities_moved", "entities_held"];
    assert_eq!(counts.map(|name| number(&report[name])), [10.0, 1.0, 1.0, 1.0, 10.0, 10.0]);
    assert_eq!(load(&scratch, &url, &["--replicas", "1", "--per-room", "2"])["rooms"], 5);
}

fn with_relay_game() -> Scratch {
    let scratch = Scratch::new();
    let game = "import { defineGame } from 'tickroom';
export const game = defineGame({ seats: 5 });";
    scratch.write("poses/game.ts", game);
    scratch
}

#[test]
fn in_a_relay_game_each_players_pose_reaches_the_others_as_it_was_set() {
    let scratch = with_relay_game();
    let (_server, url) = scratch.host("serve", "poses");
    let counts = ["players", "replicas", "rooms", "moved", "entities_moved", "decode_errors"];

    let all = load(&scratch, &url, &[]);
    assert_eq!(counts.map(|name| all[name].as_u64().unwrap()), [10, 10, 2, 10, 10, 0]);
    // The one replica sees the four light players of its room, and nobody sees it.
    let one = load(&scratch, &url, &["--replicas", "1", "--per-room", "5"]);
    assert_eq!(counts.map(|name| one[name].as_u64().unwrap()), [10, 1, 2, 0, 4, 0]);
    for report in [&all, &one] {
        assert!(number(&report["poses"]["checked"]) > 0.0, "{report}");
        assert_eq!(report["poses"]["wrong"], 0);
        // The engine's own snapshots and soundings would come to about 20.
        assert!(number(&report["snapshots"]).min(number(&report["inputs"])) > 100.0, "{report}");
    }
}

#[test]
fn relay_players_go_on_posing_after_a_restart() {
    let scratch = with_relay_game();
    let (server, url) = scratch.host("serve", "poses");
    let args = ["load", &url, "--players", "4", "--replicas", "2", "--seconds", "8", "--json"];
    let load = scratch.start(&args);
    load.stdout.next_with("measuring");

    drop(server);
    let _server = scratch.start(&["serve", "poses", "--listen", url.split('/').nth(2).unwrap()]);
    let report: Value = serde_json::from_str(&load.stdout.next_with("done")).unwrap();
    let counts = ["players", "reconnects", "failed", "entities_moved"];
    assert_eq!(counts.map(|name| report[name].as_u64().unwrap()), [4, 4, 0, 4], "{report}");
    // A frame comes only when a pose has changed.
    assert!(number(&report["snapshots"]) > 100.0, "{report}");
    assert_eq!(report["poses"]["wrong"], 0);
}

#[test]
fn lateness_is_the_servers_own_if_its_owner_is_known() {
    let scratch = Scratch::with_games(&["dots"]);
    let own = scratch.run(&["load", "dots", "--players", "2", "--warmup", "0", "--seconds", "2"]);
    assert!(own.stderr.contains("measuring: 2 players"), "{}", own.stderr);
    assert!(own.succeeded().contains("by the server"));
    assert!(!scratch.path("dots/.tickroom/data").exists());

    let (_server, url, admin) = serve(&scratch, &[]);
    let owner = ["--admin", &admin, "--token-file", "dots/.tickroom/data/owner.key"];
    let report = load(&scratch, &url, &owner);
    assert_eq!(report["tick_lateness_ms"]["source"], "server");
    assert_eq!(report["snapshot_lateness_ms"]["source"], "client");

    scratch.write("wrong.key", &"0".repeat(64));
    let with_token = |admin: &str, file: &str| {
        scratch.run(&["load", &url, "--players", "1", "--admin", admin, "--token-file", file])
    };
    with_token(&admin, "wrong.key").failed_with("the token is in owner.key");
    with_token(&admin, "absent.key").failed_with("cannot use absent.key");
    with_token(&admin.replace("//", "//me@"), "wrong.key").failed_with("address on loopback");
}

/// A busy machine can fail any step, so only what follows from the steps is asserted.
#[test]
fn a_ramp_reports_its_best_step_and_what_ended_it() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_server, url, _) = serve(&scratch, &["--max-rooms", "3", "--max-load", "100"]);
    let args =
        ["load", &url, "--ramp", "--players", "20", "--warmup", "0", "--seconds", "1", "--json"];
    let finished = scratch.run(&args);
    let ramp: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert!(finished.stderr.contains("20 players: the server refused players with server-full"));
    assert_eq!(ramp["refusals"], json!({ "server-full": 8 }));

    let steps = ramp["steps"].as_array().unwrap();
    assert_eq!(steps[0], json!({ "players": 20, "limit": "server-full" }));
    assert_eq!(steps[1]["players"], 12);
    let passed = steps.iter().filter(|step| step["limit"].is_null());
    let best = passed.map(|step| step["players"].as_u64().unwrap()).max().unwrap_or(0);
    assert_eq!([&ramp["players"], &ramp["ended"]["players"]], [best, best + 1]);
    assert_eq!(ramp["ended"]["limit"] == "server-full", best == 12, "{ramp}");
    assert_eq!(ramp["report"]["players"].as_u64().unwrap_or(0), best);
}

#[cfg(unix)]
#[test]
fn a_generator_that_runs_out_of_sockets_does_not_blame_the_server() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_server, url) = scratch.host("serve", "dots");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -n 32 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_tickroom")]);
    let load = Running::start(shell.args(["load", &url, "--players", "50", "--seconds", "0"]));
    assert!(load.stdout.next_with("verdict").contains("the generator itself could not keep up"));
    load.stderr.next_with("this machine can open no more sockets");
}

#[test]
fn players_who_fail_make_it_fail_with_their_reason() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_server, url) = scratch.host("serve", "dots");

    let args =
        ["load", &url, "--players", "6", "--room", "den", "--warmup", "0", "--seconds", "0.2"];
    let finished = scratch.run(&args);
    assert!(finished.stdout.contains("4 seated, 2 failed"), "{}", finished.stdout);
    assert!(finished.stdout.contains("refusals       2 room-full"), "{}", finished.stdout);
    finished.failed_with("2: room-full");

    let other_game = url.replace("dots", "other");
    scratch.run(&["load", &other_game, "--players", "1"]).failed_with("serves no game");
    scratch.run(&["load", "spots", "--players", "1"]).failed_with("no game.ts in spots");
    scratch.run(&["load", ".", "--players", "1"]).failed_with("no game.ts");
    scratch.run(&["load", &url, "--ramp", "--seconds", "0"]).failed_with("at least 1");
    scratch.run(&["load", &url, "--players", "1", "--seconds", "NaN"]).failed_with("of seconds");
}

#[test]
fn a_proxy_with_no_server_behind_it_is_not_taken_for_a_wrong_address() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/dots/", proxy.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in proxy.incoming().flatten() {
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            let answer = "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n";
            stream.write_all(answer.as_bytes()).unwrap();
        }
    });
    Scratch::new().run(&["load", &url, "--players", "1"]).failed_with("out of service: 502");
}

#[test]
fn a_refusal_is_quoted_as_it_was_written() {
    let scratch = Scratch::with_games(&["dots"]);
    let rules = crate::support::rules("throw new Error('no \"map\"');").replace("tick(", "start(");
    scratch.write("dots/rules.ts", &rules);
    let finished =
        scratch.run(&["load", "dots", "--players", "1", "--warmup", "0", "--seconds", "0.2"]);
    finished.failed_with(r#"The game's rules could not start: Error: no "map""#);
}

#[test]
fn a_server_that_stays_dead_makes_it_fail_once_its_patience_is_over() {
    let scratch = Scratch::with_games(&["dots"]);
    let (server, url) = scratch.host("serve", "dots");
    let args = ["load", &url, "--players", "2", "--seconds", "600", "--patience", "1", "--json"];
    let mut load = scratch.start(&[&args[..], &["--replicas", "1"]].concat());
    load.stdout.next_with("measuring");

    drop(server);
    load.stderr.next_with("2 of 2 players failed");
    load.stderr.next_with("2: gave up reconnecting after connection-lost");
    assert!(!load.child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_with_a_report_and_gives_the_seats_back() {
    use nix::sys::signal::{Signal, kill};
    let scratch = Scratch::with_games(&["dots"]);
    let (_server, url) = scratch.host("serve", "dots");
    let args = ["--players", "4", "--room", "den", "--warmup", "0", "--json"];
    let mut first = scratch.start(&[&["load", &url, "--seconds", "3600"], &args[..]].concat());
    first.stdout.next_with("measuring");
    kill(nix::unistd::Pid::from_raw(first.child.id() as i32), Signal::SIGINT).unwrap();
    assert!(first.stdout.next_with("done").contains(r#""players":4"#));
    assert!(first.child.wait().unwrap().success());

    // The room has four seats, which would otherwise be held for a minute.
    let again = [&["load", &url, "--seconds", "0"], &args[..]].concat();
    crate::survival::eventually(|| {
        scratch.command(&again).output().unwrap().status.success().then_some(())
    });
}
