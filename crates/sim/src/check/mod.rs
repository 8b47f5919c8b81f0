//! The headless half of `tickroom check`.
//!
//! Random players play a room on a real host, which tapes it all. Each tape is then audited by
//! running it again. So every finding follows from a replay alone, and [`audit`] finds it there again.

mod audit;
mod finding;
mod forecasts;
mod play;
mod restores;
mod spy;

use std::panic::resume_unwind;
use std::sync::mpsc;
use std::thread;

pub use finding::{Finding, Sort};
use tickroom_room::replay::{Replay, ReplayError};
use tickroom_rules::Build;

pub const TICKS: u32 = 18_000;

#[derive(Debug, Default)]
pub struct Trial {
    /// Fewer than were asked for if the rules were too broken to go on.
    pub ticks: u32,
    pub players: u32,
    pub rounds: u32,
    /// Of the host, with its players in their seats.
    pub restarts: u32,
    pub verdict: Verdict,
}

#[derive(Debug, Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    /// The steps that were also run on what their player knew, and how many of those ended alike.
    pub steps: u64,
    pub steps_predicted: u64,
}

pub fn try_out(build: &Build, seed: u64, ticks: u32) -> Result<Trial, ReplayError> {
    let (tapes, taped) = mpsc::channel::<Replay>();
    let (trial, verdict) = beside(
        move || play::play(build, seed, ticks, |tape| tapes.send(tape).unwrap_or_default()),
        move || {
            let (auditable, mut all) = (build.auditable(), Verdict::default());
            for tape in taped {
                all.add(audit::audit(build, &auditable, &tape)?);
            }
            Ok::<_, ReplayError>(all)
        },
    );
    Ok(Trial { verdict: verdict?, ..trial? })
}

/// Runs a replay under `build`, and says what is wrong in it.
pub fn audit(build: &Build, replay: &Replay) -> Result<Verdict, ReplayError> {
    beside(|| (), || audit::audit(build, &build.auditable(), replay)).1
}

/// Runs both at once, on stacks that are deep enough for the compiler and the interpreter.
fn beside<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    let deep = || thread::Builder::new().stack_size(Build::STACK_BYTES);
    thread::scope(|scope| {
        let a = deep().spawn_scoped(scope, a).expect("a thread starts");
        let b = deep().spawn_scoped(scope, b).expect("a thread starts");
        (
            a.join().unwrap_or_else(|it| resume_unwind(it)),
            b.join().unwrap_or_else(|it| resume_unwind(it)),
        )
    })
}

impl Verdict {
    fn add(&mut self, other: Verdict) {
        self.steps += other.steps;
        self.steps_predicted += other.steps_predicted;
        for finding in other.findings {
            match self.findings.iter_mut().find(|known| known.is_like(&finding)) {
                Some(known) => known.count += finding.count,
                None => self.findings.push(finding),
            }
        }
    }
}
