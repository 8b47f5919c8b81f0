//! Runs the driver itself, with real sockets and child processes.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

fn driver(workload: &str) -> Command {
    // Written before any test starts a child: a file that a fork holds open cannot be executed.
    LazyLock::force(&FAKE_TICKROOM);
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickroom-bench"));
    command.args([workload, "--repeats", "1", "--warmup", "1", "--json"]);
    command
}

/// Stands in for the product. `load` reports `$DONE`, or goes on for ever if there is none.
static FAKE_TICKROOM: LazyLock<PathBuf> = LazyLock::new(|| {
    let script = r#"#!/bin/sh
if [ "$1" = serve ]; then
    echo 'http://127.0.0.1:4321/arena/'
    echo 'admin http://127.0.0.1:4322/'
    [ ! -f "$2/square.ts" ] || cat "$2/square.ts" >&2
else
    echo "$@" >&2
    echo '{"event":"measuring"}'
    [ -z "$DONE" ] || echo "$DONE"
fi
exec sleep 600
"#;
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fake-tickroom");
    fs::write(&path, script).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
});

fn driver_on_fake(workload: &str) -> Command {
    let mut command = driver(workload);
    command.args(["--only", "ours", "--tickroom"]).arg(&*FAKE_TICKROOM);
    command
}

/// What `load` reports of a good `arena`, with these changes.
fn done(changes: Value) -> String {
    let lateness = json!({ "source": "server", "p99": 2.5, "on_time": 1 });
    let mut done = json!({
        "event": "done", "seconds": 10, "snapshots": 40_000, "bytes": 1_200_000, "inputs": 40_000,
        "players": 200, "replicas": 200, "rooms": 25, "moved": 200, "entities_moved": 200,
        "entities_held": 40, "snapshot_share": 1, "limit": null,
        "tick_lateness_ms": lateness, "snapshot_lateness_ms": lateness,
    });
    done.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    done.to_string()
}

fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn report(output: &Output) -> Value {
    assert!(output.status.success(), "{}", errors(output));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_floor_is_measured_over_real_sockets() {
    let output = driver("arena").args(["--only", "floor", "--seconds", "5"]).output().unwrap();
    let floor = &report(&output)["floor"];
    assert_eq!(floor["bytes_per_s"], 1200.0);
    assert!(floor["cpu_us"].as_f64().unwrap() > 0.1, "{floor}");
}

#[test]
fn ours_is_loaded_at_the_port_that_it_printed() {
    let output = driver_on_fake("arena").env("DONE", done(json!({}))).output().unwrap();
    assert_eq!(report(&output)["ours"]["bytes_per_s"], 600.0);
    let load = "load http://127.0.0.1:4321/arena/ --players 200 --replicas 200 --warmup 1";
    assert!(errors(&output).contains(load), "{}", errors(&output));
}

#[test]
fn a_game_that_stands_still_gives_no_figures() {
    let output = driver_on_fake("arena").env("DONE", done(json!({ "moved": 0 }))).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(errors(&output).contains("only 0 of 200 players moved"), "{}", errors(&output));
}

#[test]
fn a_horde_is_measured_only_if_its_mobs_move() {
    let run = |entities_moved: u32| {
        let done = done(json!({
            "snapshots": 1600, "bytes": 1_600_000, "inputs": 1600, "players": 8, "replicas": 8,
            "rooms": 1, "moved": 8, "entities_moved": entities_moved,
        }));
        driver_on_fake("horde").env("DONE", done).output().unwrap()
    };
    assert_eq!(report(&run(1008))["ours"]["bytes_per_s"], 20_000.0);
    let complaint = errors(&run(508));
    assert!(complaint.contains("only 500 of 1000 mobs moved"), "{complaint}");
}

#[test]
fn a_crowds_square_follows_its_size_and_its_views_must_fit_the_density() {
    let run = |entities_held: u32, extra: &[&str]| {
        let done = done(json!({ "players": 400, "rooms": 1, "entities_held": entities_held }));
        let mut driver = driver_on_fake("crowd");
        driver.args(["--players", "400"]).args(extra).env("DONE", done).output().unwrap()
    };
    let even = run(45, &[]);
    assert!(errors(&even).contains("SIDE = 200;"), "{}", errors(&even));
    assert_eq!(report(&even)["ours"]["entities_held"], 45.0);
    assert_eq!(report(&even)["ours"]["lateness_p99_ms"], 2.5);

    let complaint = errors(&run(400, &[]));
    assert!(complaint.contains("held 400.0 entities, where the density gives 42.9"), "{complaint}");

    let piled = run(400, &["--pile-up"]);
    assert!(errors(&piled).contains("SIDE = 5;"), "{}", errors(&piled));
    assert_eq!(report(&piled)["pile_up"], true);
}

#[test]
fn the_floor_of_relay_ticks_15_times_a_second() {
    let output = driver("relay").args(["--only", "floor", "--seconds", "5"]).output().unwrap();
    assert_eq!(report(&output)["floor"]["bytes_per_s"], 900.0);
}

#[test]
fn a_relay_is_measured_only_if_every_pose_arrives_as_it_was_set() {
    let run = |entities_held: u32, wrong: u32| {
        let done = done(json!({
            "snapshots": 24_000, "bytes": 1_920_000, "inputs": 24_000, "players": 160,
            "replicas": 160, "rooms": 10, "moved": 160, "entities_held": entities_held,
            "poses": { "checked": 900, "wrong": wrong },
        }));
        driver_on_fake("relay").env("DONE", done).output().unwrap()
    };
    assert_eq!(report(&run(15, 0))["ours"]["bytes_per_s"], 1200.0);
    assert!(errors(&run(15, 2)).contains("2 of 900 decoded poses were wrong"));
    assert!(errors(&run(14, 0)).contains("held 14.0 of 15 poses"));
}

/// `cargo test --workspace` builds the product beside the driver.
#[test]
fn matchmaking_fills_rooms_and_starts_duels_on_the_real_server() {
    let tickroom = Path::new(env!("CARGO_BIN_EXE_tickroom-bench")).with_file_name("tickroom");
    let mut driver = driver("matchmaking");
    driver.args(["--players", "100", "--trials", "3", "--tickroom"]).arg(tickroom);
    let ours = &report(&driver.output().unwrap())["ours"];
    let number = |value: &Value| value.as_f64().unwrap();

    for (preset, players, rooms) in [("duel", 100, 50), ("teams", 96, 12), ("arena", 96, 6)] {
        let rush = &ours["rush"][preset];
        assert_eq!([&rush["players"], &rush["rooms"]], [players, rooms]);
        assert!(number(&rush["matched_ms"]) < number(&rush["with_connecting_ms"]), "{rush}");
    }
    for start in [&ours["start"]["relay"], &ours["start"]["rules"]] {
        assert_eq!(start["trials"], 3);
        let [median, max] = ["median_ms", "max_ms"].map(|key| number(&start[key]));
        assert!(0.0 < median && median <= max, "{start}");
    }
}

#[test]
fn replays_submits_real_runs_and_reads_a_filled_board() {
    let tickroom = Path::new(env!("CARGO_BIN_EXE_tickroom-bench")).with_file_name("tickroom");
    let mut driver = driver("replays");
    driver.args(["--players", "9000", "--seconds", "3", "--tickroom"]).arg(tickroom);
    let report = report(&driver.output().unwrap());
    assert!(report["knight"]["median_score"].as_f64().unwrap() > 0.0, "{report}");
    assert!(
        report["coins"]["sticks"]["replay_bytes"].as_u64()
            < report["coins"]["noise"]["replay_bytes"].as_u64()
    );
    assert_eq!(report["boards"]["many"], 9000);
}

#[test]
fn options_of_another_workload_are_refused() {
    for (workload, args, complaint) in [
        ("arena", &["--players", "100"][..], "is for `crowd`, `capacity`, `players`, `replays`"),
        ("relay", &["--trials", "5"], "is for `matchmaking`"),
        ("capacity", &["--pile-up"], "is for `crowd`"),
        ("crowd", &["--players", "5000"], "at most 4096"),
    ] {
        let output = driver(workload).args(args).output().unwrap();
        assert!(errors(&output).contains(complaint), "{}", errors(&output));
    }
}

#[test]
fn one_kernel_runs_alone_for_a_profiler() {
    let args = ["--only", "ours", "--kernel", "lines", "--seconds", "2"];
    let line = report(&driver("compute").args(args).output().unwrap());
    assert!(line["ours"]["cpu_us"].as_f64().unwrap() > 0.0, "{line}");
    assert_eq!(line["kernels"], json!({ "lines": { "ours": line["ours"] } }));
}

#[test]
fn options_that_leave_nothing_to_run_are_refused() {
    for (workload, args) in [("compute", ["--only", "bun"]), ("horde", ["--kernel", "flood"])] {
        let output = driver(workload).args(args).output().unwrap();
        assert!(!output.status.success());
        assert!(errors(&output).contains("nothing to run"), "{}", errors(&output));
    }
}

#[test]
fn a_missing_binary_is_named() {
    let output =
        driver("arena").args(["--only", "ours", "--tickroom", "/no/such"]).output().unwrap();
    assert!(!output.status.success());
    assert!(errors(&output).contains("cannot run /no/such"), "{}", errors(&output));
}

#[test]
fn children_end_even_when_the_driver_is_killed() {
    let mut driver = driver_on_fake("arena").stderr(Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(driver.stderr.take().unwrap());
    let mut line = String::new();
    errors.read_line(&mut line).unwrap();
    assert!(line.starts_with("load "), "{line}");

    driver.kill().unwrap();
    driver.wait().unwrap();

    // Both children hold this pipe, so it ends only once they have.
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(errors.read_to_end(&mut Vec::new())));
    let limit = Duration::from_secs(30);
    ended.recv_timeout(limit).expect("a child outlived the driver").unwrap();
}
