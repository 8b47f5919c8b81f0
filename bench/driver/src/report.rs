//! Medians, the choice of peer and the ratios, as a table or as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};

use crate::run::{Figures, Quality};
use crate::sides::Side;
use crate::workload::{Load, Per};

pub struct Report {
    workload: Load,
    runs: BTreeMap<Side, Vec<Figures>>,
    pub qualities: Vec<Quality>,
}

impl Report {
    pub fn new(workload: Load) -> Report {
        Report { workload, runs: BTreeMap::new(), qualities: Vec::new() }
    }

    pub fn add(&mut self, side: Side, figures: Figures) {
        self.runs.entry(side).or_default().push(figures);
    }

    /// A side that did not run has no key, nor has a ratio that needs it.
    pub fn to_json(&self) -> Value {
        let figures_json = |figures: Figures| {
            json!({
                "cpu_us": rounded(figures.cpu_us, 2),
                "bytes_per_s": rounded(figures.bytes_per_s, 1),
            })
        };
        let mut line = json!({ "workload": self.workload.name });
        for (side, figures) in self.medians() {
            line[side.key()] = figures_json(figures);
        }
        if let Some(square) = self.workload.square {
            line["players"] = self.workload.players().into();
            line["pile_up"] = square.piled_up.into();
        }
        for (key, _, figure) in self.quality() {
            line["ours"][key] = rounded(figure, 3).into();
        }
        if let Some((side, figures)) = self.peer() {
            line["peer"] = figures_json(figures);
            line["peer"]["runtime"] = side.key().into();
        }
        if let Some((cpu, bytes)) = self.ratios() {
            line["ratio"] = json!({ "cpu": rounded(cpu, 3), "bytes": rounded(bytes, 3) });
        }
        line
    }

    fn medians(&self) -> impl Iterator<Item = (Side, Figures)> {
        self.runs.iter().map(|(&side, runs)| {
            let cpu_us = median(runs.iter().map(|run| run.cpu_us));
            let bytes_per_s = median(runs.iter().map(|run| run.bytes_per_s));
            (side, Figures { cpu_us, bytes_per_s })
        })
    }

    /// Each figure's key, label and median. There are none outside a crowd.
    fn quality(&self) -> Vec<(&'static str, &'static str, f64)> {
        if self.qualities.is_empty() {
            return Vec::new();
        }
        let of = |figure: fn(&Quality) -> f64| median(self.qualities.iter().map(figure));
        let mut rows = vec![
            ("on_time", "share of ticks on time", of(|it| it.on_time)),
            ("lateness_p99_ms", "p99 lateness, at most, ms", of(|it| it.lateness_p99_ms)),
            ("arrival_p99_ms", "p99 lateness on arrival, ms", of(|it| it.arrival_p99_ms)),
            ("snapshot_share", "share of snapshots received", of(|it| it.snapshot_share)),
            ("entities_held", "entities that a replica holds", of(|it| it.entities_held)),
        ];
        let expected = self.workload.square.and_then(|it| it.in_view(self.workload.players()));
        rows.extend(expected.map(|count| ("entities_in_view", "in view, by the density", count)));
        rows
    }

    fn median_of(&self, wanted: Side) -> Option<Figures> {
        self.medians().find(|&(side, _)| side == wanted).map(|(_, figures)| figures)
    }

    /// Colyseus on whichever runtime used less CPU.
    fn peer(&self) -> Option<(Side, Figures)> {
        self.medians()
            .filter(|(side, _)| side.is_colyseus())
            .min_by(|(_, a), (_, b)| a.cpu_us.total_cmp(&b.cpu_us))
    }

    /// Our CPU and our bytes, each over the peer's.
    fn ratios(&self) -> Option<(f64, f64)> {
        let ours = self.median_of(Side::Ours)?;
        let (_, peer) = self.peer()?;
        Some((ours.cpu_us / peer.cpu_us, ours.bytes_per_s / peer.bytes_per_s))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Load { name, rooms, seats, cpu_per, square, .. } = self.workload;
        let name = if square.is_some_and(|square| square.piled_up) { "pile-up" } else { name };
        let title = format!("{name}: {rooms} room{} of {seats}", if rooms == 1 { "" } else { "s" });
        let cpu_unit = match cpu_per {
            Per::PlayerTick => "µs a player-tick",
            Per::RoomTick => "µs a tick",
        };
        writeln!(out, "{title:<30}{cpu_unit:>18}{:>14}", "B/s a player")?;
        for (side, Figures { cpu_us, bytes_per_s }) in self.medians() {
            writeln!(out, "{side:<30}{cpu_us:>18.1}{bytes_per_s:>14.0}")?;
        }
        if let (Some((peer, _)), Some((cpu, bytes))) = (self.peer(), self.ratios()) {
            let label = format!("{} / {peer}", Side::Ours);
            writeln!(out, "{label:<30}{cpu:>18.2}{bytes:>14.2}")?;
        }
        if let (Some(ours), Some(floor)) = (self.median_of(Side::Ours), self.median_of(Side::Floor))
        {
            let label = format!("{} / {}", Side::Ours, Side::Floor);
            writeln!(out, "{label:<30}{:>18.2}", ours.cpu_us / floor.cpu_us)?;
        }
        for (_, label, figure) in self.quality() {
            writeln!(out, "  {label:<30}{figure:>16.2}")?;
        }
        let stretch = self.workload.for_colyseus().stretch;
        if stretch > 1 && self.peer().is_some() {
            writeln!(out, "Colyseus ticked at 1/{stretch} of the rate; its bytes are scaled up.")?;
        }
        Ok(())
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::ARENA;

    fn report(runs: &[(Side, f64, f64)]) -> Report {
        let mut report = Report::new(ARENA);
        for &(side, cpu_us, bytes_per_s) in runs {
            report.add(side, Figures { cpu_us, bytes_per_s });
        }
        report
    }

    #[test]
    fn the_peer_is_the_runtime_with_the_lower_median() {
        let line = report(&[
            (Side::Ours, 20.0, 600.0),
            (Side::Node, 30.0, 1000.0),
            (Side::Node, 70.0, 1000.0),
            (Side::Node, 60.0, 1000.0),
            (Side::Bun, 400.0, 1400.0),
            (Side::Bun, 39.0, 1600.0),
            (Side::Bun, 40.0, 1500.0),
            (Side::Floor, 8.0, 1200.0),
        ])
        .to_json();
        assert_eq!(
            line["peer"],
            json!({ "cpu_us": 40.0, "bytes_per_s": 1500.0, "runtime": "bun" })
        );
        assert_eq!(line["ratio"], json!({ "cpu": 0.5, "bytes": 0.4 }));
    }

    #[test]
    fn one_side_alone_has_no_peer_and_no_ratio() {
        let line = report(&[(Side::Ours, 20.0, 600.0), (Side::Ours, 21.0, 610.0)]).to_json();
        let ours = json!({ "cpu_us": 20.5, "bytes_per_s": 605.0 });
        assert_eq!(line, json!({ "workload": "arena", "ours": ours }));
    }

    #[test]
    fn the_table_shows_every_side_and_the_ratios() {
        let report = report(&[
            (Side::Floor, 8.0, 1200.0),
            (Side::Node, 50.0, 1500.0),
            (Side::Ours, 20.0, 450.0),
        ]);
        let expected = "\
arena: 25 rooms of 8            µs a player-tick  B/s a player
Tickroom                                    20.0           450
Colyseus on Node                            50.0          1500
socket floor                                 8.0          1200
Tickroom / Colyseus on Node                 0.40          0.30
Tickroom / socket floor                     2.50
";
        assert_eq!(report.to_string(), expected);
    }
}
