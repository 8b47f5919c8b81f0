//! Measures Tickroom beside Colyseus and the socket floor. `docs/benchmarks.md` gives the method.

mod compute;
mod floor;
mod options;
mod os;
mod players;
mod process;
mod report;
mod run;
mod sides;
mod workload;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::options::{Options, Role};
use crate::report::Report;
use crate::sides::Side;
use crate::workload::Load;

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.role {
        Some(Role::Floor { players }) => floor::serve(*players),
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
            match (side, workload.load()) {
                (Side::Ours, Some(_)) if options.tickroom.is_none() => println!("tickroom"),
                (Side::Node | Side::Bun, Some(_)) => println!("node\ncolyseus"),
                (Side::Node, None) => println!("node"),
                _ => {}
            }
        }
    }
}

fn measure_all(options: &Options) -> Result<()> {
    ensure!(
        options.workloads().next().is_some(),
        "nothing to run: only `compute` has kernels, and its sides are `ours` and `node`",
    );
    for workload in options.workloads() {
        let (line, table) = match workload.load() {
            Some(load) => {
                let report = measure(&load, &Vec::from_iter(options.sides(workload)), options)?;
                (report.to_json(), report.to_string())
            }
            None => {
                let report = compute::measure(options)?;
                (report.to_json(), report.to_string())
            }
        };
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
            let figures = side
                .run(workload, options)
                .and_then(|run| run.figures(workload))
                .with_context(|| label.clone())?;
            eprintln!("{label}: {figures}");
            report.add(side, figures);
        }
    }
    Ok(report)
}
