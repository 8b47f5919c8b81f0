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
//! interpreter runs the handler from the start.
#![allow(unsafe_code)]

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

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use oxc_allocator::Allocator;
use oxc_semantic::SemanticBuilder;
use tickroom_engine::{Context, Invocation, Outcome, Runner, Schema};

use self::lower::{Game, Obstacle, Table};
use self::machine::{Entry, Machine};
use self::probe::Probe;
use self::report::Tally;
pub use self::report::{HandlerReport, Reason};
use self::snapshot::Snapshot;
use self::texts::Texts;
use crate::bundle::Script;
use crate::module::parse;
use crate::source::SourceFile;

/// One build's compiled handlers.
pub(crate) struct Native {
    /// By handler.
    entries: Vec<Result<Entry, Obstacle>>,
    tallies: Vec<Tally>,
    pub compile_time: Duration,
    schema: Arc<Schema>,
    script: Arc<Script>,
    texts: Texts,
    /// What the entries refer to by address.
    _memory: Option<(Machine, Vec<Table>)>,
}

impl Native {
    /// A handler that cannot be compiled, for whatever reason, is left to the interpreter.
    pub fn new(script: Arc<Script>, schema: Arc<Schema>, shapes: &str, mode: Mode) -> Native {
        let started = Instant::now();
        let (mut texts, count) = (Texts::new(), schema.handler_names.len());
        let compiled = match mode {
            Mode::Off => Err("this build is not for running".into()),
            _ => compile_all(&script, &schema, shapes, mode == Mode::Audited, &mut texts),
        };
        let (entries, memory) = match compiled {
            Ok((entries, memory)) => (entries, Some(memory)),
            Err(what) => (vec![Err(Obstacle { at: 0, what }); count], None),
        };
        let tallies = entries.iter().map(|_| Tally::default()).collect();
        Native {
            entries,
            tallies,
            compile_time: started.elapsed(),
            schema,
            script,
            texts,
            _memory: memory,
        }
    }

    pub fn for_audit(&self, shapes: &str) -> Native {
        Native::new(Arc::clone(&self.script), Arc::clone(&self.schema), shapes, Mode::Audited)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Fast,
    /// Every write is left to the engine.
    Audited,
    Off,
}

type Compiled = (Vec<Result<Entry, Obstacle>>, (Machine, Vec<Table>));

fn compile_all(
    script: &Script,
    schema: &Schema,
    shapes: &str,
    is_audited: bool,
    texts: &mut Texts,
) -> Result<Compiled, String> {
    let (allocator, mut machine) = (Allocator::new(), Machine::new()?);
    let program = parse(&allocator, &SourceFile::new("rules.js", &script.text))
        .map_err(|error| error.to_string())?;
    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    let probe = Probe::new(script, &program, &scoping);
    let json = probe.take_snapshot(shapes).map_err(|error| error.to_string())?;
    let snapshot = Snapshot::read(&json, texts).map_err(|error| error.to_string())?;

    let (game, mut tables) =
        (Game { probe: &probe, snapshot: &snapshot, schema, is_audited }, Vec::new());
    let failed = |why: String| Obstacle { at: 0, what: format!("the compiler failed: {why}") };
    let compile = |handler: usize| {
        let attempt = AssertUnwindSafe(|| {
            let (code, used) = lower::handler(game, texts, handler)?;
            tables.extend(used);
            machine.add(&code).map_err(failed)
        });
        catch_unwind(attempt).unwrap_or_else(|_| Err(failed("it panicked".into())))
    };
    let functions: Vec<_> = (0..schema.handler_names.len()).map(compile).collect();
    machine.seal()?;
    let entries = functions.into_iter().map(|function| Ok(machine.entry(function?))).collect();
    Ok((entries, (machine, tables)))
}

/// Runs each handler as machine code if it can, and else with `interpreter`.
pub(crate) struct Tiered<R> {
    pub native: Arc<Native>,
    pub interpreter: R,
}

impl<R: Runner> Runner for Tiered<R> {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        let (native, handler) = (&*self.native, invocation.handler as usize);
        // Compiled code reads rows by this schema's layouts, so it must run in no other's room.
        if let (Ok(entry), true) =
            (&native.entries[handler], Arc::ptr_eq(context.schema(), &native.schema))
        {
            // SAFETY: all of these are this build's, which `native` keeps alive.
            match unsafe { frame::run(*entry, &native.texts, invocation, context) } {
                Ok(units) if units.saturating_add(context.units()) <= invocation.units => {
                    return Outcome { units, ..Outcome::default() };
                }
                result => native.tallies[handler].note_exit(result.err().unwrap_or(0)),
            }
            context.restart();
        }
        let started = Instant::now();
        let outcome = self.interpreter.run(invocation, context);
        native.tallies[handler].note_interpreted(started.elapsed());
        outcome
    }
}
