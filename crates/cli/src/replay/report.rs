//! What running a replay again shows.

use std::fmt;
use std::time::Instant;

use miette::{IntoDiagnostic, Result};
use serde::Serialize;
use tickroom_room::replay::{Replay, Rerun};
use tickroom_room::{Placing, placings};
use tickroom_rules::Build;
use tickroom_server::printable;

use crate::check::Problem;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    ok: bool,
    build: String,
    ticks: u32,
    seconds: f64,
    /// How long the rerun took.
    took_seconds: f64,
    /// Of a solo run that ended.
    score: Option<f64>,
    results: Vec<Standing>,
    hash: String,
    /// Whether that is the hash that it was recorded with. `None` under other rules.
    same_state: Option<bool>,
    /// The first of each handler, with how many it had.
    errors: Vec<HandlerError>,
    /// Why its room was ended, as it was recorded.
    failure: Option<String>,
    costliest_handler: Option<String>,
    /// With `--check`.
    #[serde(skip_serializing_if = "Option::is_none")]
    problems: Option<Vec<Problem>>,
}

#[derive(Serialize)]
struct Standing {
    place: u16,
    seat: u16,
    name: String,
    team: Option<String>,
    score: f64,
}

#[derive(Serialize)]
struct HandlerError {
    handler: String,
    count: u64,
    first: String,
}

impl Report {
    pub fn of(replay: &Replay, build: &Build) -> Result<Report> {
        let (started, schema) = (Instant::now(), &build.schema);
        let mut rerun = Rerun::new(schema.clone(), build.runner(), replay).into_diagnostic()?;
        let (mut errors, mut units) =
            (Vec::<HandlerError>::new(), vec![0; schema.handler_names.len()]);
        while let Some(output) = rerun.tick().into_diagnostic()? {
            units.iter_mut().zip(&output.work.rules).for_each(|(sum, units)| *sum += units);
            for fault in &output.faults {
                match errors.iter_mut().find(|error| error.handler == fault.handler) {
                    Some(error) => error.count += 1,
                    None => {
                        let (handler, first) = (fault.handler.clone(), fault.to_string());
                        errors.push(HandlerError { handler, count: 1, first });
                    }
                }
            }
        }
        let (simulation, took_seconds) = (rerun.simulation(), started.elapsed().as_secs_f64());
        let hash = simulation.world().hash();
        let same_state = (build.hash == replay.build).then_some(hash == replay.hash);
        let standing = |Placing { place, seat, name, team, score, .. }| Standing {
            place,
            seat: seat.0,
            name,
            team,
            score,
        };
        Ok(Report {
            ok: errors.is_empty() && same_state != Some(false),
            build: build.hash_hex(),
            ticks: replay.last.since(replay.first),
            seconds: replay.seconds(),
            took_seconds,
            score: simulation.ending().map(|ending| ending.readings[0]),
            results: placings(simulation.world(), |_| None).map(standing).collect(),
            hash: format!("{hash:016x}"),
            same_state,
            errors,
            failure: replay.failure.clone(),
            costliest_handler: units.iter().zip(&schema.handler_names).max().map(|it| it.1.clone()),
            problems: None,
        })
    }

    /// Those that were found include the handlers' errors.
    pub fn with(self, problems: Vec<Problem>) -> Report {
        Report { ok: self.ok && problems.is_empty(), problems: Some(problems), ..self }
    }

    /// Why the command is to fail.
    pub fn trouble(&self) -> Option<&'static str> {
        let trouble = match self.same_state {
            Some(false) => "the replay no longer leads to the state that it was recorded with",
            _ if self.errors.is_empty() => "the check found problems in this replay",
            _ => "handlers failed in this replay",
        };
        (!self.ok).then_some(trouble)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { build, ticks, seconds, hash, .. } = self;
        let took_ms = self.took_seconds * 1000.0;
        writeln!(f, "Ran {ticks} ticks ({seconds:.1} s) of build {build} in {took_ms:.1} ms.")?;
        for Standing { place, name, team, score, .. } in &self.results {
            let team = team.as_ref().map(|team| format!(" ({team})")).unwrap_or_default();
            writeln!(f, "{place:>4}. {}: {score}", printable(&format!("{name}{team}")))?;
        }
        self.score.iter().try_for_each(|score| writeln!(f, "Score: {score}"))?;
        self.problems.iter().flatten().try_for_each(|problem| writeln!(f, "{problem}"))?;
        for HandlerError { count, first, .. } in
            self.errors.iter().filter(|_| self.problems.is_none())
        {
            writeln!(f, "{}", printable(first))?;
            if *count > 1 {
                writeln!(f, "    and {} more times", count - 1)?;
            }
        }
        if let Some(failure) = &self.failure {
            writeln!(f, "Its room failed when it was recorded: {}", printable(failure))?;
            self.costliest_handler
                .iter()
                .try_for_each(|name| writeln!(f, "Costliest handler: {name}"))?;
        }
        let verdict = match self.same_state {
            Some(true) => "as recorded",
            Some(false) => "NOT as recorded",
            None => "under other rules than it was recorded with",
        };
        write!(f, "State hash: {hash}, {verdict}")
    }
}
