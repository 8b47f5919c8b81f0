//! Compiles handlers to machine code. `docs/native.md` explains the approach.
//!
//! ```text
//! script -> probe -> snapshot -+
//!    +-------------------------+-> lower -> ir -> emit -> machine
//! ```
//!
//! The input is the same lowered script that the interpreter and browsers run, runtime and all, so
//! work units and each `world` call are written once. Compiled code covers only what goes well. At
//! a throw, a spent budget or anything rare it gives the run up; the engine undoes it, and the
//! interpreter runs the handler from the start. A hasty version gives up sooner, to the whole one.

mod detours;
mod emit;
mod exits;
mod frame;
mod helpers;
mod ir;
mod lower;
mod machine;
mod probe;
mod report;
mod snapshot;
mod texts;
mod tier;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tickroom_engine::{Context, Invocation, Outcome, Runner, Schema};

use self::report::Tally;
pub use self::report::{HandlerReport, Reason};
pub(crate) use self::tier::Mode;
use self::tier::{Source, Tier};
use crate::Build;
use crate::bundle::Script;

/// The hasty versions are made after this many runs that would have gained from them. So they add
/// nothing to the time that a build takes to load.
const WARM_RUNS: u32 = 2000;

/// One build's compiled handlers.
pub(crate) struct Native {
    source: Source,
    whole: Tier,
    hasty: OnceLock<Tier>,
    warm_runs: AtomicU32,
    /// By handler.
    tallies: Vec<Tally>,
    pub compile_time: Duration,
}

impl Native {
    /// A handler that cannot be compiled is left to the interpreter.
    pub fn new(script: Arc<Script>, schema: Arc<Schema>, shapes: &str, mode: Mode) -> Native {
        Native::of(Source { script, schema, shapes: shapes.into() }, mode)
    }

    fn of(source: Source, mode: Mode) -> Native {
        let started = Instant::now();
        let whole = Tier::new(&source, mode, |_| true);
        Native {
            tallies: whole.handlers.iter().map(|_| Tally::default()).collect(),
            compile_time: started.elapsed(),
            hasty: OnceLock::new(),
            warm_runs: AtomicU32::new(0),
            source,
            whole,
        }
    }

    pub fn for_audit(&self) -> Native {
        Native::of(self.source.clone(), Mode::Audited)
    }

    /// Makes the hasty versions, on a thread with [`Build::STACK_BYTES`].
    pub fn hasten(&self) {
        self.hasty.get_or_init(|| Tier::new(&self.source, Mode::Hasty, |it| self.gains(it)));
    }

    fn gains(&self, handler: usize) -> bool {
        self.whole.handlers[handler].as_ref().is_ok_and(|it| it.gains_from_haste)
    }

    /// The hasty tier, if it is there and worth trying for this handler.
    #[inline]
    fn hasty_for(self: &Arc<Native>, handler: usize) -> Option<&Tier> {
        if !self.gains(handler) || self.tallies[handler].needs_whole.load(Relaxed) {
            return None;
        }
        let hasty = self.hasty.get();
        if hasty.is_none() && self.warm_runs.fetch_add(1, Relaxed) == WARM_RUNS {
            let (native, thread) = (Arc::clone(self), std::thread::Builder::new());
            // Without a thread, the whole versions go on serving.
            thread.stack_size(Build::STACK_BYTES).spawn(move || native.hasten()).ok();
        }
        hasty
    }
}

/// Runs each handler as machine code if it can, and else with `interpreter`.
pub(crate) struct Tiered<R> {
    pub native: Arc<Native>,
    pub interpreter: R,
}

impl<R: Runner> Runner for Tiered<R> {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        let (native, handler) = (&self.native, invocation.handler as usize);
        let hasty = native.hasty_for(handler).and_then(|tier| tier.run(invocation, context));
        if let Some(Ok(units)) = hasty {
            return Outcome { units, ..Outcome::default() };
        }
        let tally = &native.tallies[handler];
        match native.whole.run(invocation, context) {
            Some(Ok(units)) => {
                if hasty.is_some() {
                    tally.needs_whole.store(true, Relaxed);
                }
                return Outcome { units, ..Outcome::default() };
            }
            Some(Err(exit)) => tally.note_exit(exit),
            None => {}
        }
        let started = Instant::now();
        let outcome = self.interpreter.run(invocation, context);
        tally.note_interpreted(started.elapsed());
        outcome
    }
}
