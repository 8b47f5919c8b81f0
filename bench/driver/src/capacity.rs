//! `capacity`: the most players that Tickroom serves on time from one core.

use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use crate::options::Options;
use crate::os;
use crate::sides::ours::{CROWD_REPLICAS, check_state};
use crate::sides::served::{Played, Served};
use crate::workload::{ARENA, Load, MOST_SEATS};

/// More than one core can generate.
const MOST_IN_ARENA: u32 = 8192;
/// The search ends when the gap is one part in this many, or `SMALLEST_GAP` players.
const PRECISION: u32 = 20;
const SMALLEST_GAP: u32 = 64;
/// Lateness is to decide, so the server may not turn rooms away to keep a reserve.
const SERVER_OPTIONS: [&str; 4] = ["--workers", "1", "--max-load", "100"];
const WARMUP_SECONDS: u32 = 2;
const SECONDS: u32 = 5;

#[derive(Serialize)]
pub struct Report {
    arena: Found,
    crowd: Found,
}

#[derive(Debug, PartialEq, Serialize)]
struct Found {
    players: u32,
    /// A `limit` of `tickroom load`, or else `seats` or `ceiling`.
    limit: String,
    /// The fewest players that failed.
    failed_at: Option<u32>,
}

pub fn measure(options: &Options) -> Result<Report> {
    let ceiling = options.players.unwrap_or(MOST_IN_ARENA);
    let in_arenas = |players: u32| Load { rooms: players.div_ceil(ARENA.seats), ..ARENA };
    let arena = search(ceiling, |players| judge(&in_arenas(players), options))?;
    let mut crowd =
        search(ceiling.min(MOST_SEATS), |players| judge(&Load::crowd(players, false), options))?;
    if crowd.players == MOST_SEATS {
        crowd.limit = "seats".into();
    }
    Ok(Report { arena, crowd })
}

/// Tries half the ceiling, then the ceiling, then halves the gap between good and bad. `judge` gives
/// the reason that a count fails. Counts below the ceiling fill whole arenas.
fn search(ceiling: u32, mut judge: impl FnMut(u32) -> Result<Option<String>>) -> Result<Found> {
    let mut found = Found { players: 0, limit: "ceiling".into(), failed_at: None };
    let between = |good: u32, bad| good.midpoint(bad).next_multiple_of(ARENA.seats);
    let mut players = between(0, ceiling);
    loop {
        match judge(players)? {
            Some(limit) => (found.limit, found.failed_at) = (limit, Some(players)),
            None => found.players = players,
        }
        let close_enough = (found.players / PRECISION).max(SMALLEST_GAP);
        players = match found.failed_at {
            None if found.players < ceiling => ceiling,
            Some(bad) if bad - found.players > close_enough => between(found.players, bad),
            _ => return Ok(found),
        };
    }
}

/// A step that nearly passes is run again, so that one hiccup of the machine does not decide.
fn judge(workload: &Load, options: &Options) -> Result<Option<String>> {
    let label = format!("capacity, {} of {}", workload.name, workload.players());
    let run = || {
        let (played, core) = step(workload, options).with_context(|| label.clone())?;
        eprintln!(
            "{label}: {}; {:.1}% of ticks on time, {:.0}% of the server's core",
            played.limit.as_deref().unwrap_or("passed"),
            played.tick_lateness_ms.on_time * 100.0,
            core * 100.0,
        );
        anyhow::Ok(played)
    };
    let first = run()?;
    let was_near = first.limit.is_some() && first.tick_lateness_ms.on_time >= 0.9;
    Ok(if was_near { run()?.limit } else { first.limit })
}

/// Also gives the share of its core that the server used.
fn step(workload: &Load, options: &Options) -> Result<(Played, f64)> {
    let start = || Served::start(options, workload.name, workload.square, &SERVER_OPTIONS);
    let served = os::on_core(0, start)?;
    let timing = options.timing(WARMUP_SECONDS, SECONDS);
    let load = || served.load(workload.players(), CROWD_REPLICAS, timing, &["--analogue"]);
    let (played, cpu) = served.measure(&os::on_core(1, load)?)?;
    if played.limit.is_none() {
        ensure!(played.tick_lateness_ms.source == "server", "the server counted no ticks");
        check_state(&played, workload)?;
    }
    let core = cpu.as_secs_f64() / played.seconds;
    Ok((played, core))
}

impl Report {
    pub fn to_json(&self) -> Value {
        json!({ "workload": "capacity", "ours": self })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:<30}{:>10}  what ended the search", "capacity: one core", "players")?;
        for (label, found) in [("in arena rooms", &self.arena), ("in one crowd room", &self.crowd)]
        {
            let reason = match found.limit.as_str() {
                "late" => "the server's ticks were late",
                "skipped" => "players missed snapshots",
                "lost" => "players lost their connections",
                "generator" => "the generator could not keep up; the server may hold more",
                "seats" => "a room has no more seats; the server may hold more",
                "ceiling" => "no more were tried; the server may hold more",
                refusal => refusal,
            };
            let at = found.failed_at.map(|players| format!("at {players}, ")).unwrap_or_default();
            writeln!(out, "{label:<30}{:>10}  {at}{reason}", found.players)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_names_the_nearest_limit() {
        let find = |server: u32, generator: u32| {
            let limits = [(generator, "generator"), (server, "late")];
            let judge = |players| limits.iter().find(|(most, _)| players > *most);
            let found = search(8192, |players| Ok(judge(players).map(|(_, why)| why.to_string())));
            found.map(|found| (found.players, found.limit)).unwrap()
        };
        assert_eq!(find(4700, 7000), (4608, "late".into()));
        assert_eq!(find(9000, 7000), (6912, "generator".into()));
        assert_eq!(find(9000, 9000), (8192, "ceiling".into()));
        assert_eq!(find(0, 9000), (0, "late".into()));
    }
}
