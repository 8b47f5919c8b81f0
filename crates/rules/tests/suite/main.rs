//! Builds small games and runs their first tick.

mod archive;
mod bundler;
mod checker;
mod declared;
mod engines;
mod errors;
mod hashed;
mod lowering;
mod maps;
mod metering;
mod page;
mod privacy;
mod sharing;
mod spelling;

use tickroom_engine::Simulation;
use tickroom_rules::Build;

type Files<'f> = &'f [(&'f str, &'f str)];

const GAME: &str = "import { defineGame } from 'tickroom';
export const game = defineGame({ seats: 2 });";

/// Builds `files`, with a `game.ts` that declares nothing unless they have their own.
fn build(files: Files) -> Result<Build, String> {
    Build::from_files(&[&[("game.ts", GAME)], files].concat()).map_err(|error| error.render_plain())
}

/// A `rules.ts` that starts with `module`, and prints `expression` as JSON in its first tick.
fn rules(module: &str, expression: &str) -> String {
    format!(
        "{module}\nexport default {{ start(world) {{ console.log(JSON.stringify({expression})); \
         }} }};"
    )
}

fn simulate(build: &Build) -> Simulation {
    Simulation::new(build.schema.clone(), build.runner(), [7; 32])
}

/// What the next tick prints, and then its faults.
fn tick(simulation: &mut Simulation) -> String {
    let output = simulation.tick(&[]);
    let faults = output.faults.iter().map(ToString::to_string);
    output.logs.iter().cloned().chain(faults).collect::<Vec<_>>().join("\n")
}

/// The build's error, or else the outcome of the first tick.
fn play(files: Files) -> String {
    build(files).map_or_else(|error| error, |build| tick(&mut simulate(&build)))
}

fn evaluate(module: &str, expression: &str) -> String {
    play(&[("rules.ts", &rules(module, expression))])
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected `{part}` in:\n{text}");
    }
}
