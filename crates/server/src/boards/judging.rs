//! Working out a submission's score in the sandbox. It blocks, and touches no database.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use cpu_time::ThreadTime;
use serde_json::{Value, json};
use tickroom_engine::limits::SETTLE_SECONDS;
use tickroom_engine::schema::scoring::{Board, Feed};
use tickroom_room::replay::{self, Flaw, Replay};

use super::List;
use super::tickets::Ticket;
use crate::Release;
use crate::players::{Problem, Result, problem};

pub(super) const MAX_RUN_BYTES: usize = 2 << 20;
const MAX_RUN_SECONDS: f64 = 6.0 * 60.0 * 60.0;
/// A run may take this much processor time to check, and this part of its own length besides.
const CPU: (Duration, f64) = (Duration::from_secs(10), 0.05);
/// Reading the thread's clock costs about as much as a light tick.
const TICKS_PER_LOOK: u32 = 64;
const REASON_CHARS: usize = 200;

/// What a player says that they did.
pub(super) struct Claim {
    pub ticket: Ticket,
    /// A replay in base64, or else a log.
    pub run: Option<String>,
    pub log: Option<Value>,
    pub score: Option<f64>,
    pub received_at_ms: i64,
}

pub(super) struct Judged {
    pub is_log: bool,
    pub score: f64,
    pub seconds: f64,
    /// What is kept to be watched.
    pub file: Vec<u8>,
    /// For each of the ticket's boards: its name, its list, and the score there if it earns one.
    pub marks: Vec<(String, List, Option<f64>)>,
}

/// `release` is of the ticket's build.
pub(super) fn judge(release: &Release, claim: &Claim) -> Result<Judged> {
    let scoring = &release.build.schema.scoring;
    let boards = claim.ticket.boards.iter().filter_map(|(name, period)| {
        scoring.board(name).map(|board| (board, List::new(board, *period)))
    });
    let boards: Vec<_> = boards.collect();
    let takes_logs = boards.iter().any(|(board, _)| board.feed == Feed::Logs);
    let judged = match (&claim.run, &claim.log) {
        (Some(run), None) if !takes_logs => judge_run(release, claim, run, boards)?,
        (None, Some(log)) if takes_logs => judge_log(release, claim, log, boards)?,
        _ if takes_logs => return problem("bad-run", "This ticket takes a `log`, and no `run`."),
        _ => return problem("bad-run", "This ticket takes a `run`, and no `log`."),
    };
    match claim.score {
        Some(claimed) if claimed != judged.score => {
            problem("wrong-score", format!("The run earns {}, and not {claimed}.", judged.score))
        }
        _ => Ok(judged),
    }
}

fn judge_run(
    release: &Release,
    claim: &Claim,
    run: &str,
    boards: Vec<(&Board, List)>,
) -> Result<Judged> {
    let Ok(file) = BASE64_STANDARD.decode(run) else {
        return problem("bad-run", "The run is not in base64.");
    };
    check_size(&file)?;
    let (build, replay) = (&release.build, Replay::decode(&file).map_err(|it| explain(it.into()))?);
    if replay.build != build.hash {
        let (theirs, ours) = (hex::encode(replay.build), build.hash_hex());
        return problem(
            "unknown-build",
            format!("The run is of build {theirs}, and its ticket of {ours}."),
        );
    }
    let seconds = replay.seconds();
    if seconds > MAX_RUN_SECONDS {
        return problem("too-large", "A run may last 6 hours.");
    }
    check_time(claim, seconds - f64::from(SETTLE_SECONDS) - 1.0)?;

    let (started, allowed, mut ticks) =
        (ThreadTime::now(), CPU.0 + Duration::from_secs_f64(seconds * CPU.1), 0);
    let may_go_on = || {
        ticks += 1;
        ticks % TICKS_PER_LOOK != 0 || started.elapsed() < allowed
    };
    let rules = (build.schema.clone(), release.runner());
    let verified =
        replay::verify(rules, replay, claim.ticket.room_seed(), may_go_on).map_err(explain)?;
    check_time(claim, verified.played_seconds)?;

    let mark =
        |(board, list): (&Board, List)| (board.name.clone(), list, board.score(&verified.readings));
    Ok(Judged {
        is_log: false,
        score: verified.readings[0],
        seconds: verified.replay.seconds(),
        file: verified.replay.encode(),
        marks: boards.into_iter().map(mark).collect(),
    })
}

fn judge_log(
    release: &Release,
    claim: &Claim,
    log: &Value,
    boards: Vec<(&Board, List)>,
) -> Result<Judged> {
    let seed = claim.ticket.short_seed();
    let file = json!({ "log": log, "seed": seed }).to_string().into_bytes();
    check_size(&file)?;
    let (args, mut marks, mut longest) =
        ([log.clone(), json!({ "seed": seed })], Vec::new(), 0.0_f64);
    for (board, list) in boards {
        // The rest of an error quotes the source.
        let answer = release.build.verify_log(&board.name, &args).or_else(|error| {
            let reason = error.lines().next().unwrap_or_default().chars().take(REASON_CHARS);
            problem("bad-run", format!("The game refused this log: {}", String::from_iter(reason)))
        })?;
        let Some(score) = answer.get("score").unwrap_or(&answer).as_f64() else {
            return problem("bad-run", "The game's `verify` gave no score for this log.");
        };
        longest = longest.max(answer["seconds"].as_f64().unwrap_or(0.0));
        marks.push((board.name.clone(), list, Some(score)));
    }
    check_time(claim, longest)?;
    let score = marks.iter().find_map(|(.., score)| *score).unwrap_or_default();
    Ok(Judged { is_log: true, score, seconds: longest, file, marks })
}

fn check_size(file: &[u8]) -> Result<()> {
    if file.len() > MAX_RUN_BYTES { problem("too-large", "A run may take 2 MiB.") } else { Ok(()) }
}

/// The slack is for a device's clock that runs fast.
fn check_time(claim: &Claim, played_seconds: f64) -> Result<()> {
    let passed = (claim.received_at_ms - claim.ticket.issued_at) as f64 / 1000.0;
    if played_seconds <= passed * 1.005 + 0.25 {
        return Ok(());
    }
    problem(
        "too-soon",
        format!("The run is longer than the {passed:.1} s since its ticket was dealt."),
    )
}

fn explain(flaw: Flaw) -> Problem {
    let code = match flaw {
        Flaw::InputAfterEnd(_) => "input-after-end",
        Flaw::Unfinished => "unfinished",
        Flaw::WrongSeed => "wrong-seed",
        Flaw::TooCostly => "too-large",
        Flaw::Unreadable(_) | Flaw::NotSolo | Flaw::Impossible(_) => "bad-run",
    };
    Problem { code, message: format!("The run was refused: {flaw}.") }
}
