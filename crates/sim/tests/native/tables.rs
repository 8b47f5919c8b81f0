//! Tries a table of programs in one build, and lists those that do not run as expected.

use crate::harness::{Program, Trial, try_all};

#[derive(Clone, Copy, Default)]
pub struct Table<'a> {
    pub are_steps: bool,
    pub is_deep: bool,
    /// Functions and constants for the programs.
    pub module: &'a str,
}

impl Table<'_> {
    /// Every program must give the interpreter's results. `judge` says what else is wrong with one.
    #[track_caller]
    pub fn check(self, sources: &[&str], judge: impl Fn(usize, &Trial) -> Option<String>) {
        let program = |source: &&str| Program {
            source: source.to_string(),
            is_step: self.are_steps,
            seed: 1,
        };
        let programs: Vec<_> = sources.iter().map(program).collect();
        let trials = try_all(&programs, 2 + usize::from(self.is_deep), self.module);
        let failure = |(at, trial): (usize, &Trial)| {
            let how = trial.difference.clone().or_else(|| judge(at, trial))?;
            Some(format!("\n{}\n  {how}\n", sources[at]))
        };
        let failures: String = trials.iter().enumerate().filter_map(failure).collect();
        assert!(failures.is_empty(), "{failures}");
    }

    /// Each is compiled, prints something, and never needs the interpreter.
    #[track_caller]
    pub fn run_natively(self, sources: &[&str]) {
        self.check(sources, |_, Trial { report, lines, .. }| match &report.interpreted {
            Some(reason) => Some(format!("not compiled: {reason}")),
            None if report.interpreted_runs > 0 => {
                Some(format!("given up at {:?}: {:?}", report.last_handed_over, lines.last()))
            }
            None => lines.is_empty().then(|| "it printed nothing".into()),
        });
    }

    /// Each is compiled and gives its run up. The last line that it causes has the text given.
    #[track_caller]
    pub fn hand_over(self, cases: &[(&str, &str)]) {
        let sources: Vec<_> = cases.iter().map(|(source, _)| *source).collect();
        self.check(&sources, |at, Trial { report, lines, .. }| match &report.interpreted {
            Some(reason) => Some(format!("not compiled: {reason}")),
            None if report.interpreted_runs == 0 => Some("no run was given up".into()),
            None if lines.last().is_some_and(|line| line.contains(cases[at].1)) => None,
            None => Some(format!("it ended with {:?}", lines.last())),
        });
    }
}
