//! Runs Tickroom as a user does: `tickroom serve`, played by `tickroom load`.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{Timing, in_bench};
use crate::process::{PATIENCE, Process};
use crate::run::{Run, Traffic};
use crate::workload::Load;

/// A line of `tickroom load --json`.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Measuring,
    Done {
        seconds: f64,
        #[serde(flatten)]
        traffic: Traffic,
        rooms: u32,
        /// Players whose decoded body moved while they were measured.
        moved: u32,
        /// Bodies included.
        entities_moved: u32,
    },
}

pub fn run(tickroom: Option<&Path>, workload: &Load, timing: Timing) -> Result<Run> {
    let tickroom =
        tickroom.context("name the binary with --tickroom, or run `cargo xtask bench`")?;
    let data = tempfile::tempdir()?;
    let server = Process::start(
        "`tickroom serve`",
        Command::new(tickroom)
            .arg("serve")
            .arg(in_bench("games").join(workload.name))
            .arg("--data")
            .arg(data.path())
            .args(["--listen", "127.0.0.1:0"]),
    )?;
    let port = loop {
        if let Some(port) = printed_port(&server.read_line(PATIENCE)?) {
            break port;
        }
    };
    let load = Process::start(
        "`tickroom load`",
        Command::new(tickroom)
            .args(["load", &format!("http://127.0.0.1:{port}/{}/", workload.name)])
            .args(["--players", &workload.players().to_string()])
            .args(["--warmup", &timing.warmup_seconds.to_string()])
            .args(["--seconds", &timing.seconds.to_string()])
            .args(["--analogue", "--unhurried", "--json"]),
    )?;
    let event_after = |seconds: u32| load.read_json(Duration::from_secs(seconds.into()) + PATIENCE);

    let Event::Measuring = event_after(timing.warmup_seconds)? else {
        bail!("`tickroom load` finished without measuring");
    };
    let cpu_at_start = server.cpu_time()?;
    let Event::Done { seconds, traffic, rooms, moved, entities_moved } =
        event_after(timing.seconds)?
    else {
        bail!("`tickroom load` began measuring twice");
    };
    let server_cpu = server.cpu_time()? - cpu_at_start;

    // A player who keeps steering into a corner stands still, so a few may not have moved.
    let players = workload.players();
    ensure!(moved >= players * 9 / 10, "only {moved} of {players} players moved");
    let (mobs, mobs_moved) = (workload.rooms * workload.mobs, entities_moved.saturating_sub(moved));
    ensure!(mobs_moved >= mobs * 99 / 100, "only {mobs_moved} of {mobs} mobs moved");
    Ok(Run { seconds, server_cpu, traffic, rooms: Some(rooms) })
}

/// The port of the address in a line that `tickroom serve` printed.
fn printed_port(line: &str) -> Option<u16> {
    let (_, address) = line.split_once("http://")?;
    let (_, after_host) = address.split_once(':')?;
    after_host.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}
