//! How each handler runs, and how much of the interpreter's time it has taken.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use super::Native;
use super::exits::explain;
use super::ir::Exit;

#[derive(Clone, Debug)]
pub struct HandlerReport {
    /// Its key path, such as `rules.kinds.runner.tick`.
    pub name: String,
    /// `None` if it is compiled.
    pub interpreted: Option<Reason>,
    /// Whether its hasty version is what runs now.
    pub is_hasty: bool,
    /// How often the interpreter has run it, in any of the build's rooms, and for how long in all.
    pub interpreted_runs: u64,
    pub interpreted_time: Duration,
    /// Where and why compiled code last left a run to the interpreter, if in the game's own code.
    pub last_handed_over: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Reason {
    /// Such as `rules.ts:12:5`.
    pub place: Option<String>,
    pub what: String,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.what)
    }
}

#[derive(Default)]
pub(super) struct Tally {
    /// The handler has taken a rare way, so its hasty version is no longer tried.
    pub needs_whole: AtomicBool,
    runs: AtomicU64,
    nanoseconds: AtomicU64,
    exit: AtomicU32,
}

impl Tally {
    pub fn note_exit(&self, exit: Exit) {
        self.exit.store(exit, Relaxed);
    }

    pub fn note_interpreted(&self, time: Duration) {
        self.runs.fetch_add(1, Relaxed);
        self.nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
    }
}

impl Native {
    pub fn report(&self) -> Vec<HandlerReport> {
        let place =
            |at: u32| self.source.script.source_at(at as usize).map(|place| place.to_string());
        let handover = |exit: Exit| {
            let (at, cause) = explain(exit);
            Some(format!("{}: {cause}", place(at)?))
        };
        let handlers =
            self.source.schema.handler_names.iter().zip(&self.whole.handlers).zip(&self.tallies);
        handlers
            .enumerate()
            .map(|(at, ((name, entry), tally))| HandlerReport {
                is_hasty: !tally.needs_whole.load(Relaxed)
                    && self.hasty.get().is_some_and(|tier| tier.handlers[at].is_ok()),
                name: name.clone(),
                interpreted: entry.as_ref().err().map(|obstacle| Reason {
                    place: place(obstacle.at),
                    what: obstacle.what.clone(),
                }),
                interpreted_runs: tally.runs.load(Relaxed),
                interpreted_time: Duration::from_nanos(tally.nanoseconds.load(Relaxed)),
                last_handed_over: handover(tally.exit.load(Relaxed)),
            })
            .collect()
    }
}
