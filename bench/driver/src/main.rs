//! Measures Tickroom beside Colyseus and the socket floor. `docs/benchmarks.md` gives the method.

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

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::options::{Options, Role};
use crate::report::Report;
use crate::sides::Side;
use crate::workload::Workload;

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
    for side in options.sides() {
        match side {
            Side::Ours if options.tickroom.is_none() => println!("tickroom"),
            Side::Node | Side::Bun => println!("colyseus"),
            Side::Ours | Side::Floor => {}
        }
    }
}

fn measure_all(options: &Options) -> Result<()> {
    let workloads =
        options.workload.as_ref().map_or(Workload::value_variants(), std::slice::from_ref);
    for workload in workloads {
        let report = measure(workload, options)?;
        if options.json {
            println!("{}", report.to_json());
        } else {
            print!("{report}");
        }
    }
    Ok(())
}

/// Sides take turns within each repeat, so that a slow spell of the machine falls on all of them.
fn measure(workload: &Workload, options: &Options) -> Result<Report> {
    let mut report = Report::new(*workload);
    for repeat in 1..=options.repeats {
        for side in options.sides() {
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
