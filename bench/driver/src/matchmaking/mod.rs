//! `matchmaking`: how long a long queue takes to match, and a duel to start.

mod rush;
mod start;
mod ticket;

use std::fmt;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use self::rush::{Preset, Rush};
use crate::options::Options;
use crate::report::{median, rounded};

const PLAYERS: u32 = 10_000;
const TRIALS: u32 = 300;

const PRESETS: [Preset; 3] = [
    Preset { name: "duel", game: "duel", parties: &[1] },
    // Sizes that divide each other can always be made into full teams, so nobody is left over.
    Preset { name: "teams", game: "teams", parties: &[1, 1, 1, 1, 2, 2, 4] },
    Preset { name: "arena", game: "melee", parties: &[1] },
];

/// Each kind of game, with its folder.
const DUELS: [(&str, &str); 2] = [("relay", "duel-relay"), ("rules", "duel")];

pub struct Report {
    /// The medians of each preset's runs.
    rushes: Vec<(&'static str, Rush)>,
    /// Every trial's milliseconds, in rising order.
    starts: Vec<(&'static str, Vec<f64>)>,
}

pub fn measure(options: &Options) -> Result<Report> {
    let mut report = Report { rushes: Vec::new(), starts: Vec::new() };
    for preset in &PRESETS {
        let mut runs = Vec::new();
        for repeat in 1..=options.repeats {
            let label =
                format!("matchmaking, {}, run {repeat} of {}", preset.name, options.repeats);
            let run = rush::run(options, preset, options.players.unwrap_or(PLAYERS));
            let run = run.with_context(|| label.clone())?;
            eprintln!("{label}: {:.0} ms", run.matched_ms);
            runs.push(run);
        }
        let of = |figure: fn(&Rush) -> f64| rounded(median(runs.iter().map(figure)), 1);
        let medians = Rush {
            matched_ms: of(|run| run.matched_ms),
            sending_ms: of(|run| run.sending_ms),
            server_cpu_ms: of(|run| run.server_cpu_ms),
            with_connecting_ms: of(|run| run.with_connecting_ms),
            ..runs[0]
        };
        report.rushes.push((preset.name, medians));
    }
    for (kind, game) in DUELS {
        let label = format!("matchmaking, starting duels of a {kind} game");
        eprintln!("{label}");
        let mut times =
            start::run(options, game, options.trials.unwrap_or(TRIALS)).context(label)?;
        times.sort_by(f64::total_cmp);
        report.starts.push((kind, times));
    }
    Ok(report)
}

/// The median, the 99th percentile and the greatest, each by nearest rank.
fn spread(sorted: &[f64]) -> [f64; 3] {
    [50, 99, 100].map(|percent| rounded(sorted[(sorted.len() * percent).div_ceil(100) - 1], 1))
}

impl Report {
    pub fn to_json(&self) -> Value {
        let rush = Value::from_iter(self.rushes.iter().map(|(name, rush)| (*name, json!(rush))));
        let start = Value::from_iter(self.starts.iter().map(|(kind, times)| {
            let ([median, p99, max], trials) = (spread(times), times.len());
            (*kind, json!({ "trials": trials, "median_ms": median, "p99_ms": p99, "max_ms": max }))
        }));
        json!({ "workload": "matchmaking", "ours": { "rush": rush, "start": start } })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut row = |label: &str, cells: &[&dyn fmt::Display]| {
            write!(out, "{label:<34}")?;
            cells.iter().try_for_each(|cell| write!(out, "{cell:>16}"))?;
            writeln!(out)
        };
        row(
            "matchmaking: ms for a rush",
            &[&"matched", &"sending", &"server CPU", &"with connecting"],
        )?;
        for (name, it) in &self.rushes {
            let label = format!("  {name}: {} in {} rooms", it.players, it.rooms);
            row(
                &label,
                &[&it.matched_ms, &it.sending_ms, &it.server_cpu_ms, &it.with_connecting_ms],
            )?;
        }
        row("matchmaking: ms to start a duel", &[&"median", &"p99", &"max"])?;
        for (kind, times) in &self.starts {
            let [median, p99, max] = spread(times);
            row(&format!("  {kind}: {} trials", times.len()), &[&median, &p99, &max])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        assert_eq!(spread(&Vec::from_iter((1..=300).map(f64::from))), [150.0, 297.0, 300.0]);
        assert_eq!(spread(&[7.0]), [7.0; 3]);
    }
}
