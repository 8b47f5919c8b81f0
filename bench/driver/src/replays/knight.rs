//! Runs of `knight` by a quick player, verified in this process and by a server.

use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::json;
use tickroom_engine::World;
use tickroom_room::replay::{Replay, Touch, verify};
use tickroom_room::{Solo, Time};
use tickroom_rules::Build;

use super::{Site, build, example};
use crate::options::Options;
use crate::report::{median, rounded};

const RUNS: u32 = 21;
const FRAME: Time = Time(1_000_000 / 60);
/// Four jumps a second.
const FRAMES_PER_JUMP: u32 = 15;

#[derive(Serialize)]
pub struct Report {
    median_seconds: f64,
    median_score: f64,
    median_bytes: f64,
    /// Times real time, from the file's bytes to the score: the median run, and the slowest.
    speed: f64,
    least_speed: f64,
    /// The whole HTTP call, with its commit.
    submit_ms: f64,
    submit_speed: f64,
}

pub fn measure(options: &Options) -> Result<Report> {
    let (build, site) = (build("knight")?, Site::start(options, &example("knight"))?);
    let (seconds, mut runs) = (options.seconds.unwrap_or(60), Vec::new());
    for player in 0..RUNS {
        let ticket = site.call(player, "ticket", Some(json!({})))?.0;
        let seed =
            hex::FromHex::from_hex(ticket["roomSeed"].as_str().context("there is no seed")?)?;
        runs.push((ticket, seed, play(&build, seed, seconds)?));
    }
    // A run may be no longer than the time since its ticket.
    thread::sleep(Duration::from_secs(seconds.into()));

    let mut rows = Vec::new();
    for (player, (ticket, seed, replay)) in (0..).zip(runs) {
        let (file, started) = (replay.encode(), Instant::now());
        let rules = (build.schema.clone(), build.shared_runner());
        let score = verify(rules, Replay::decode(&file)?, seed, || true)?.readings[0];
        let (took, length) = (started.elapsed().as_secs_f64(), replay.seconds());
        let body = json!({ "ticket": ticket["ticket"], "run": BASE64_STANDARD.encode(&file), "score": score });
        let (verdict, ms) = site.call(player, "submit", Some(body))?;
        ensure!(verdict["score"] == score, "the server answered {verdict}");
        rows.push([length, score, file.len() as f64, length / took, ms, length * 1e3 / ms]);
    }
    let middle = |at: usize, decimals| rounded(median(rows.iter().map(|row| row[at])), decimals);
    Ok(Report {
        median_seconds: middle(0, 1),
        median_score: middle(1, 0),
        median_bytes: middle(2, 0),
        speed: middle(3, 0),
        least_speed: rows.iter().map(|row| row[3]).fold(f64::MAX, f64::min).round(),
        submit_ms: middle(4, 2),
        submit_speed: middle(5, 0),
    })
}

/// Hunts the lowest pawn, with a pointer that never rests, and resigns if it lasts this long.
fn play(build: &Build, seed: [u8; 32], seconds: u32) -> Result<Replay> {
    let mut solo =
        Solo::new(build.schema.clone(), [build.runner(), build.runner()], seed, Vec::new())?;
    let (mut frames, mut at, mut aim) = (0, [0.5; 2], 0);
    while !solo.has_settled() {
        frames += 1;
        if frames % FRAMES_PER_JUMP == 0 {
            aim = next_square(solo.replica().world()).context("the knight has no move")?;
            solo.set_input(&[tickroom_engine::Scalar::pulse_word([aim as u8].into_iter()).into()]);
        }
        if frames == seconds * 60 && solo.ending().is_none() {
            solo.command(0, &build.schema.commands[0].layout.init());
        }
        at = [0, 1].map(|axis| at[axis] * 0.8 + f64::from([aim % 8, aim / 8][axis]) / 40.0);
        solo.point(at, Touch::Over);
        solo.advance(FRAME);
        solo.draw(&mut ());
    }
    Ok(Replay { build: build.hash, ..solo.replay() })
}

fn next_square(world: &World) -> Option<i32> {
    let squares = |name| {
        let kind = world.schema().kind_named(name)?;
        let column = world.layout(kind).words.iter().position(|column| column.name == "square")?;
        Some(Vec::from_iter(
            world.all(kind).filter_map(|id| Some(world.get(id)?.row.words[column] as i32)),
        ))
    };
    let (knight, pawns) = (*squares("knight")?.first()?, squares("pawn")?);
    let worth = |square: i32| pawns.contains(&square).then_some(100 + square);
    let prospect = |square: &i32| {
        let next = jumps(*square).filter_map(worth).max().unwrap_or(0);
        let later = jumps(*square).flat_map(jumps).filter_map(worth).max().unwrap_or(0);
        4 * worth(*square).unwrap_or(0) + 2 * next + later
    };
    jumps(knight).max_by_key(prospect)
}

fn jumps(from: i32) -> impl Iterator<Item = i32> {
    (0..64).filter(move |to: &i32| ((to % 8 - from % 8) * (to / 8 - from / 8)).abs() == 2)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Report {
            median_seconds,
            median_score,
            median_bytes,
            speed,
            least_speed,
            submit_ms,
            submit_speed,
        } = self;
        writeln!(
            f,
            "  knight: a run of {median_seconds} s scores {median_score} and takes {median_bytes} bytes"
        )?;
        writeln!(f, "    verified at {speed} times real time, and the slowest at {least_speed}")?;
        write!(f, "    submitted in {submit_ms} ms, which is {submit_speed} times real time")
    }
}
