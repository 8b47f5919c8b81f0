//! One compilation of a build's handlers, with all that its machine code refers to.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_semantic::SemanticBuilder;
use tickroom_engine::{Context, Invocation, Schema};

use super::frame;
use super::ir::Exit;
use super::lower::{self, Game, Obstacle, Table};
use super::machine::{Entry, Machine};
use super::probe::Probe;
use super::snapshot::Snapshot;
use super::texts::Texts;
use crate::bundle::Script;
use crate::module::parse;
use crate::source::SourceFile;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Fast,
    /// It gives a run up at each rare way, and so has tighter loops.
    Hasty,
    /// Every write is left to the engine.
    Audited,
    Off,
}

#[derive(Clone)]
pub(super) struct Source {
    pub script: Arc<Script>,
    pub schema: Arc<Schema>,
    pub shapes: Arc<str>,
}

#[derive(Clone)]
pub(super) struct Compiled {
    entry: Entry,
    pub gains_from_haste: bool,
}

pub(super) struct Tier {
    pub handlers: Vec<Result<Compiled, Obstacle>>,
    schema: Arc<Schema>,
    texts: Texts,
    /// What the entries refer to by address.
    _memory: Option<(Machine, Vec<Table>)>,
}

impl Tier {
    /// A handler that cannot be compiled, for whatever reason, has an obstacle in its place.
    pub fn new(source: &Source, mode: Mode, is_wanted: impl Fn(usize) -> bool) -> Tier {
        Tier::compile(source, mode, is_wanted).unwrap_or_else(|what| Tier {
            handlers: vec![Err(Obstacle { at: 0, what }); source.schema.handler_names.len()],
            schema: Arc::clone(&source.schema),
            texts: Texts::new(),
            _memory: None,
        })
    }

    fn compile(
        Source { script, schema, shapes }: &Source,
        mode: Mode,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<Tier, String> {
        if mode == Mode::Off {
            return Err("this build is not for running".into());
        }
        let (allocator, mut machine, mut texts) = (Allocator::new(), Machine::new()?, Texts::new());
        let program = parse(&allocator, &SourceFile::new("rules.js", &script.text))
            .map_err(|error| error.to_string())?;
        let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
        let probe = Probe::new(script, &program, &scoping);
        let json = probe.take_snapshot(shapes).map_err(|error| error.to_string())?;
        let snapshot = Snapshot::read(&json, &mut texts).map_err(|error| error.to_string())?;

        let (is_audited, is_hasty) = (mode == Mode::Audited, mode == Mode::Hasty);
        let game = Game { probe: &probe, snapshot: &snapshot, schema, is_audited, is_hasty };
        let mut tables = Vec::new();
        let failed = |why: String| Obstacle { at: 0, what: format!("the compiler failed: {why}") };
        let compile = |handler: usize| {
            if !is_wanted(handler) {
                return Err(Obstacle { at: 0, what: "it is not wanted".into() });
            }
            let attempt = AssertUnwindSafe(|| {
                let lowered = lower::handler(game, &mut texts, handler)?;
                tables.extend(lowered.tables);
                Ok((machine.add(&lowered.code).map_err(failed)?, lowered.gains_from_haste))
            });
            catch_unwind(attempt).unwrap_or_else(|_| Err(failed("it panicked".into())))
        };
        let functions: Vec<_> = (0..schema.handler_names.len()).map(compile).collect();
        machine.seal()?;
        let mut locate =
            |(id, gains_from_haste)| Compiled { entry: machine.entry(id), gains_from_haste };
        let handlers = functions.into_iter().map(|function| function.map(&mut locate)).collect();
        Ok(Tier { handlers, schema: Arc::clone(schema), texts, _memory: Some((machine, tables)) })
    }

    /// The units that a run has counted, or where it was given up and undone. `None` with no code for it.
    #[inline(always)]
    pub fn run(
        &self,
        invocation: Invocation,
        context: &mut Context<'_>,
    ) -> Option<Result<u32, Exit>> {
        let compiled = self.handlers[invocation.handler as usize].as_ref().ok()?;
        // Compiled code reads rows by this schema's layouts, so it must run in no other's room.
        if !Arc::ptr_eq(context.schema(), &self.schema) {
            return None;
        }
        // SAFETY: the entry and the texts are this tier's, which keeps the machine and tables alive.
        Some(match unsafe { frame::run(compiled.entry, &self.texts, invocation, context) } {
            Ok(units) if units.saturating_add(context.units()) <= invocation.units => Ok(units),
            result => {
                context.restart();
                Err(result.err().unwrap_or(0))
            }
        })
    }
}
