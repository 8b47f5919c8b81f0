//! The `compute` workload: the same kernels as a game's rules, and on plain objects in Node.

mod node;
mod report;
mod room;

use std::fmt;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Deserialize;

use self::node::Node;
use self::report::Report;
use self::room::Room;
use crate::options::Options;
use crate::sides::Side;
use crate::workload::Workload;

/// A kernel runs flat out, so a JIT soon finds the hot code.
const WARMUP_SECONDS: u32 = 2;
const SECONDS: u32 = 3;
/// Laps double in length up to this, so that a slow side is checked early and stops on time.
const LONGEST_LAP_TICKS: u32 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Kernel {
    Steering,
    Flood,
    Lines,
    Targets,
}

impl Kernel {
    /// Its name in the game, in Node's script and in JSON.
    fn name(self) -> &'static str {
        match self {
            Kernel::Steering => "steering",
            Kernel::Flood => "flood",
            Kernel::Lines => "lines",
            Kernel::Targets => "targets",
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// The time that some ticks took, and the checksum of the state after them.
#[derive(Deserialize)]
struct Lap {
    seconds: f64,
    checksum: u32,
}

/// One side, part of the way through one kernel.
trait Machine {
    fn lap(&mut self, ticks: u32) -> Result<Lap>;
}

/// Sides take turns at each kernel, so that a slow spell of the machine falls on both.
pub fn measure(options: &Options) -> Result<Report> {
    let kernels = options.kernel.as_ref().map_or(Kernel::value_variants(), std::slice::from_ref);
    let build = room::build()?;
    let mut report = Report::default();
    for &kernel in kernels {
        let mut checksums = Checksums::default();
        for repeat in 1..=options.repeats {
            for side in options.sides(Workload::Compute) {
                let label = format!(
                    "compute, {kernel}, {}, run {repeat} of {}",
                    name(side),
                    options.repeats
                );
                let mut run = || match side {
                    Side::Ours => time(Room::open(&build, kernel)?, &mut checksums, options),
                    _ => time(Node::start(&options.node, kernel)?, &mut checksums, options),
                };
                let tick_us = run().with_context(|| label.clone())?;
                eprintln!("{label}: {tick_us:.2} µs a tick");
                report.add(kernel, side, tick_us);
            }
        }
    }
    Ok(report)
}

fn name(side: Side) -> &'static str {
    if side == Side::Ours { "Tickroom" } else { "Node" }
}

/// Microseconds a tick, once warm. Every run has the same laps, so their checksums must agree.
fn time(mut machine: impl Machine, checksums: &mut Checksums, options: &Options) -> Result<f64> {
    let (mut number, mut lap_ticks) = (0, 1);
    let mut run_for = |wanted_seconds: u32| -> Result<f64> {
        let (mut seconds, mut ticks) = (0.0, 0.0);
        while seconds < wanted_seconds.into() {
            let lap = machine.lap(lap_ticks)?;
            checksums.check(number, lap.checksum)?;
            seconds += lap.seconds;
            ticks += f64::from(lap_ticks);
            number += 1;
            lap_ticks = LONGEST_LAP_TICKS.min(lap_ticks * 2);
        }
        Ok(seconds * 1e6 / ticks)
    };
    run_for(options.warmup.unwrap_or(WARMUP_SECONDS))?;
    run_for(options.seconds.unwrap_or(SECONDS))
}

/// One kernel's checksum after each lap, from the first run that got so far.
#[derive(Default)]
struct Checksums(Vec<u32>);

impl Checksums {
    fn check(&mut self, lap: usize, checksum: u32) -> Result<()> {
        if lap == self.0.len() {
            ensure!(self.0.last() != Some(&checksum), "the state stood still in lap {}", lap + 1);
            self.0.push(checksum);
        }
        let expected = self.0[lap];
        ensure!(
            checksum == expected,
            "the checksum after lap {} is {checksum}, but an earlier run's was {expected}",
            lap + 1,
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    /// Takes 1/64 s a tick, or twice that in its first 63. Its state goes up by `stride` a tick.
    struct Counter {
        ticks: u32,
        stride: u32,
    }

    impl Machine for Counter {
        fn lap(&mut self, ticks: u32) -> Result<Lap> {
            let cold_ticks = 63_u32.saturating_sub(self.ticks).min(ticks);
            self.ticks += ticks;
            let seconds = f64::from(ticks + cold_ticks) / 64.0;
            Ok(Lap { seconds, checksum: self.ticks * self.stride })
        }
    }

    fn time_counter(stride: u32, checksums: &mut Checksums) -> Result<f64> {
        let options = Options::parse_from(["bench", "--warmup", "1"]);
        time(Counter { ticks: 0, stride }, checksums, &options)
    }

    #[test]
    fn the_warm_up_is_left_out_of_the_time() {
        assert_eq!(time_counter(1, &mut Checksums::default()).unwrap(), 1e6 / 64.0);
    }

    #[test]
    fn a_run_that_does_other_work_or_none_is_refused() {
        let mut checksums = Checksums::default();
        time_counter(1, &mut checksums).unwrap();
        time_counter(1, &mut checksums).unwrap();
        let error = time_counter(2, &mut checksums).unwrap_err().to_string();
        assert_eq!(error, "the checksum after lap 1 is 2, but an earlier run's was 1");

        let error = time_counter(0, &mut Checksums::default()).unwrap_err().to_string();
        assert_eq!(error, "the state stood still in lap 2");
    }
}
