//! Each kernel's median times and their ratio, and the geometric means, as a table or as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};

use super::{Kernel, name};
use crate::report::{median, rounded};
use crate::sides::Side;

/// Microseconds a tick in each run.
#[derive(Default)]
pub struct Report(BTreeMap<Kernel, BTreeMap<Side, Vec<f64>>>);

/// Microseconds a tick on each side that ran.
struct Row(BTreeMap<Side, f64>);

impl Report {
    pub fn add(&mut self, kernel: Kernel, side: Side, tick_us: f64) {
        self.0.entry(kernel).or_default().entry(side).or_default().push(tick_us);
    }

    /// The means have the keys that other workloads' figures do, and so does each kernel.
    pub fn to_json(&self) -> Value {
        let mut line = json!({ "workload": "compute" });
        self.means().write_json(&mut line);
        for (kernel, row) in self.rows() {
            row.write_json(&mut line["kernels"][kernel.name()]);
        }
        line
    }

    fn rows(&self) -> impl Iterator<Item = (Kernel, Row)> {
        self.0.iter().map(|(&kernel, sides)| {
            let medians = sides.iter().map(|(&side, runs)| (side, median(runs.iter().copied())));
            (kernel, Row(medians.collect()))
        })
    }

    fn means(&self) -> Row {
        let mut means = BTreeMap::new();
        for (side, tick_us) in self.rows().flat_map(|(_, row)| row.0) {
            *means.entry(side).or_insert(1.0) *= tick_us.powf(1.0 / self.0.len() as f64);
        }
        Row(means)
    }
}

impl Row {
    fn ratio(&self) -> Option<f64> {
        Some(self.0.get(&Side::Ours)? / self.0.get(&Side::Node)?)
    }

    fn write_json(&self, object: &mut Value) {
        for (&side, &tick_us) in &self.0 {
            object[side.key()] = json!({ "cpu_us": rounded(tick_us, 2) });
            if side == Side::Node {
                object["peer"] = json!({ "cpu_us": rounded(tick_us, 2), "runtime": side.key() });
            }
        }
        if let Some(ratio) = self.ratio() {
            object["ratio"] = json!({ "cpu": rounded(ratio, 3) });
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let means = self.means();
        write!(out, "{:<30}", "compute: µs a tick")?;
        means.0.keys().try_for_each(|&side| write!(out, "{:>12}", name(side)))?;
        writeln!(out, "{}", if means.ratio().is_some() { "       ratio" } else { "" })?;
        self.rows().try_for_each(|(kernel, row)| writeln!(out, "{kernel:<30}{row}"))?;
        writeln!(out, "{:<30}{means}", "geometric mean")
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .values()
            .copied()
            .chain(self.ratio())
            .try_for_each(|cell| write!(out, "{cell:>12.2}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report() -> Report {
        let mut report = Report::default();
        for (kernel, side, tick_us) in [
            (Kernel::Lines, Side::Ours, 2.0),
            (Kernel::Lines, Side::Node, 16.0),
            (Kernel::Flood, Side::Ours, 90.0),
            (Kernel::Flood, Side::Ours, 7.0),
            (Kernel::Flood, Side::Ours, 8.0),
            (Kernel::Flood, Side::Node, 4.0),
        ] {
            report.add(kernel, side, tick_us);
        }
        report
    }

    #[test]
    fn the_table_has_each_kernels_medians_and_their_geometric_means() {
        let expected = "\
compute: µs a tick                Tickroom        Node       ratio
flood                                 8.00        4.00        2.00
lines                                 2.00       16.00        0.12
geometric mean                        4.00        8.00        0.50
";
        assert_eq!(report().to_string(), expected);
    }

    #[test]
    fn json_has_the_means_at_the_top_and_the_kernels_below() {
        let line = report().to_json();
        assert_eq!(line["ours"], json!({ "cpu_us": 4.0 }));
        assert_eq!(line["peer"], json!({ "cpu_us": 8.0, "runtime": "node" }));
        assert_eq!(line["ratio"], json!({ "cpu": 0.5 }));
        assert_eq!(line["kernels"]["lines"]["ratio"], json!({ "cpu": 0.125 }));
    }
}
