//! Measures Tickroom beside Colyseus and the socket floor. `docs/benchmarks.md` gives the method.

mod authenticator;
mod capacity;
mod census;
mod compute;
mod floor;
mod hands;
mod matchmaking;
mod memory;
mod options;
mod os;
mod players;
mod process;
mod replays;
mod report;
mod run;
mod sides;
mod workload;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crate::options::{Options, Role};
use crate::report::Report;
use crate::sides::Side;
use crate::workload::{Load, Workload};

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.role {
        Some(Role::Floor { players, tick_rate }) => floor::serve(*players, *tick_rate),
        Some(Role::Tethered { parent, program, args }) => os::exec_tethered(*parent, program, args),
        None if options.needs => {
            print_needs(&options);
            Ok(())
        }
        None => measure_all(&options),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Tells xtask what to set up, so that it need not understand the options.
fn print_needs(options: &Options) {
    for workload in options.workloads() {
        for side in options.sides(workload) {
            match (side, workload == Workload::Compute) {
                (Side::Ours, false) if options.tickroom.is_none() => println!("tickroom"),
                (Side::Node | Side::Bun, false) => println!("node\ncolyseus"),
                (Side::Node, true) => println!("node"),
                _ => {}
            }
        }
    }
}

fn measure_all(options: &Options) -> Result<()> {
    options.check()?;
    // The driver's own players need a descriptor each, and its children inherit the limit.
    rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
    for workload in options.workloads() {
        let sides = Vec::from_iter(options.sides(workload));
        let (line, table) = match (workload.load(options), workload) {
            (Some(load), _) => {
                measure(&load, &sides, options).map(|it| (it.to_json(), it.to_string()))
            }
            (None, Workload::Capacity) => {
                capacity::measure(options).map(|it| (it.to_json(), it.to_string()))
            }
            (None, Workload::Memory) => {
                memory::measure(&sides, options).map(|it| (it.to_json(), it.to_string()))
            }
            (None, Workload::Players) => {
                census::measure(options).map(|it| (it.to_json(), it.to_string()))
            }
            (None, Workload::Matchmaking) => {
                matchmaking::measure(options).map(|it| (it.to_json(), it.to_string()))
            }
            (None, Workload::Replays) => {
                replays::measure(options).map(|it| (it.to_json(), it.to_string()))
            }
            (None, _) => compute::measure(options).map(|it| (it.to_json(), it.to_string())),
        }?;
        if options.json {
            println!("{line}");
        } else {
            print!("{table}");
        }
    }
    Ok(())
}

/// Sides take turns within each repeat, so that a slow spell of the machine falls on all of them.
fn measure(workload: &Load, sides: &[Side], options: &Options) -> Result<Report> {
    let mut report = Report::new(*workload);
    for repeat in 1..=options.repeats {
        for &side in sides {
            let label = format!("{}, {side}, run {repeat} of {}", workload.name, options.repeats);
            let run = side.run(workload, options).with_context(|| label.clone())?;
            let figures = run.figures(&side.version_of(workload)).with_context(|| label.clone())?;
            eprintln!("{label}: {figures}");
            report.add(side, figures);
            report.qualities.extend(run.quality);
        }
    }
    Ok(report)
}
