//! Random programs give the same results as machine code and in the interpreter.
//!
//! `TICKROOM_PROGRAMS` is how many to try, and `TICKROOM_FIRST_SEED` where to start:
//!
//! ```text
//! TICKROOM_PROGRAMS=1000000 cargo test --release --test native random_programs -- --nocapture
//! ```

use std::collections::BTreeMap;
use std::time::Instant;

use crate::generator::Generated;
use crate::harness::{Trial, try_all};

/// Seeds in one build. Builds are in 2D and 3D by turns.
const BATCH: u64 = 50;

fn setting(name: &str, otherwise: u64) -> u64 {
    std::env::var(name).map_or(otherwise, |value| value.parse().expect(name))
}

fn try_generated(generated: &[Generated], dimensions: usize) -> Vec<Trial> {
    try_all(&Vec::from_iter(generated.iter().map(Generated::program)), dimensions, "")
}

fn failure(trial: &Trial) -> Option<String> {
    let refusal = trial.report.interpreted.as_ref().map(|reason| reason.what.clone());
    trial.difference.clone().or(refusal.filter(|what| what.starts_with("the compiler failed")))
}

/// The smallest program that still fails, and how it does.
fn shrink(mut program: Generated, mut how: String, dimensions: usize) -> String {
    let smaller = |some: &[Generated]| {
        let trials = try_generated(some, dimensions);
        some.iter().zip(&trials).find_map(|(it, trial)| Some((it.clone(), failure(trial)?)))
    };
    while let Some(found) = program.simpler().chunks(12).find_map(smaller) {
        (program, how) = found;
    }
    format!("{}\n{how}", program.program().source)
}

#[derive(Default)]
struct Tally {
    programs: u64,
    compiled: u64,
    /// Of the programs that are compiled.
    runs: u64,
    given_up: u64,
    refusals: BTreeMap<String, u64>,
}

impl Tally {
    fn add(&mut self, Trial { report, runs, .. }: &Trial) {
        self.programs += 1;
        if let Some(reason) = &report.interpreted {
            *self.refusals.entry(reason.what.clone()).or_default() += 1;
            return;
        }
        self.compiled += 1;
        self.runs += runs;
        self.given_up += report.interpreted_runs;
    }

    /// The percentages of programs that were compiled, and of their runs that machine code finished.
    fn shares(&self) -> [f64; 2] {
        [(self.compiled, self.programs), (self.runs - self.given_up, self.runs)]
            .map(|(part, whole)| 100.0 * part as f64 / whole as f64)
    }
}

#[test]
fn random_programs_run_as_in_the_interpreter() {
    let first = setting("TICKROOM_FIRST_SEED", 0);
    let end = first + setting("TICKROOM_PROGRAMS", 250);
    let (mut tally, mut failed, started) = (Tally::default(), Vec::new(), Instant::now());
    for batch in first / BATCH..end.div_ceil(BATCH) {
        let seeds = (batch * BATCH).max(first)..((batch + 1) * BATCH).min(end);
        let generated: Vec<_> = seeds.clone().map(Generated::new).collect();
        let dimensions = 2 + batch as usize % 2;
        let trials = try_generated(&generated, dimensions);
        for ((seed, program), trial) in seeds.clone().zip(generated).zip(&trials) {
            tally.add(trial);
            if let Some(how) = failure(trial) {
                println!("seed {seed} fails:\n{}\n", shrink(program, how, dimensions));
                failed.push(seed);
            }
        }
        if (batch + 1) % 20 == 0 || seeds.end == end {
            let ([compiled, finished], seconds) = (tally.shares(), started.elapsed().as_secs());
            println!(
                "seeds {first}..{} in {seconds} s: {compiled:.1}% compiled, {finished:.1}% of {} \
                 runs finished in machine code, {} failed",
                seeds.end,
                tally.runs,
                failed.len()
            );
        }
        assert!(failed.len() < 20, "seeds that fail: {failed:?}");
    }
    println!("not compiled: {:#?}", tally.refusals);
    assert!(failed.is_empty(), "seeds that fail: {failed:?}");
    let [compiled, finished] = tally.shares();
    assert!(tally.programs < 100 || (compiled > 97.0 && finished > 85.0), "too little was tried");
}
