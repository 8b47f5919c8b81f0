//! `--ramp`: doubles the crowd until a step fails, then halves the gap between good and bad.

use std::collections::BTreeMap;
use std::fmt;

use miette::Result;
use serde::Serialize;

use super::report::{Limit, Report, list_refusals};
use super::session::Session;

/// The search ends when the first bad count is within one part in this many of the last good one.
const PRECISION: usize = 20;

#[derive(Default, Serialize)]
pub struct Capacity {
    event: &'static str,
    /// The most that passed.
    pub players: usize,
    /// The fewest that failed. `None` if the ramp reached its ceiling.
    pub ended: Option<Step>,
    steps: Vec<Step>,
    /// Over all the steps.
    refusals: BTreeMap<String, u64>,
    /// The window in which `players` passed.
    report: Option<Report>,
}

#[derive(Clone, Serialize)]
pub struct Step {
    players: usize,
    pub limit: Option<Limit>,
}

pub fn run(session: &mut Session, first: usize, ceiling: usize) -> Result<Capacity> {
    let mut capacity = Capacity { event: "capacity", ..Capacity::default() };
    let mut next = Some(first.min(ceiling));
    while let Some(size) = next {
        let mut report = capacity.try_size(session, size)?;
        // One hiccup of either machine should not set the capacity.
        if matches!(report.limit, Some(Limit::Late | Limit::Skipped | Limit::Generator)) {
            report = capacity.try_size(session, size)?;
        }
        if session.is_stopped() {
            break;
        }
        // A refusal shows how many fit, which saves searching for it.
        let fitted = matches!(report.limit, Some(Limit::Refused(_))).then_some(report.players);
        let fitted = fitted.filter(|fitted| (capacity.players..size).contains(fitted));
        if report.limit.is_some() {
            let players = fitted.map_or(size, |fitted| fitted + 1);
            capacity.ended = Some(Step { players, limit: report.limit });
        } else {
            (capacity.players, capacity.report) = (size, Some(report));
        }
        let bad = capacity.ended.as_ref().map(|step| step.players);
        next = fitted
            .filter(|fitted| *fitted > capacity.players)
            .or_else(|| next_size(capacity.players, bad, ceiling));
    }
    Ok(capacity)
}

fn next_size(good: usize, bad: Option<usize>, ceiling: usize) -> Option<usize> {
    match bad {
        None => (good < ceiling).then(|| (good * 2).min(ceiling)),
        Some(bad) => (bad - good > (good / PRECISION).max(1)).then(|| good.midpoint(bad)),
    }
}

impl Capacity {
    fn try_size(&mut self, session: &mut Session, size: usize) -> Result<Report> {
        session.crowd.failures.clear();
        session.crowd.commons.refusals.clear();
        session.resize(size)?;
        let report = session.measure()?;
        if report.decode_errors > 0 {
            session.check_failures(size)?;
        }
        for (code, count) in &report.refusals {
            *self.refusals.entry(code.clone()).or_default() += count;
        }
        let verdict = report.limit.as_ref().map_or("passed".into(), Limit::to_string);
        let lateness = report.tick_lateness_ms;
        session.progress.note(&format!("{size} players: {verdict}; lateness {lateness}"));
        if let Err(failures) = session.check_failures(size) {
            session.progress.note(&failures.to_string());
        }
        self.steps.push(Step { players: size, limit: report.limit.clone() });
        Ok(report)
    }
}

impl fmt::Display for Capacity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(report) = &self.report {
            writeln!(f, "{report}\n")?;
        }
        let (is_servers, ending) = match &self.ended {
            Some(Step { players, limit: Some(limit) }) => {
                (*limit != Limit::Generator, format!("at {players} players, {limit}"))
            }
            _ => (false, "at --max-players".into()),
        };
        let bound = if is_servers { "" } else { "at least " };
        writeln!(f, "capacity       {bound}{} players", self.players)?;
        writeln!(f, "ramp ended     {ending}")?;
        write!(f, "all refusals   {}", list_refusals(&self.refusals))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_ends_just_under_the_capacity_wherever_it_starts() {
        for (first, capacity) in [(100, 0), (100, 7), (100, 3456), (5000, 3456), (1, 20_000)] {
            let (mut good, mut bad, mut next) = (0, None, Some(first));
            while let Some(size) = next {
                if size <= capacity {
                    good = size
                } else {
                    bad = Some(size)
                }
                next = next_size(good, bad, 10_000);
            }
            let best = capacity.min(10_000);
            assert!((best - best / PRECISION..=best).contains(&good), "{good} for {capacity}");
        }
    }
}
