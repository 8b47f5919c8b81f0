//! The seam between the engine and whatever executes an author's handlers.

use std::fmt;

use crate::calls::{Buffers, Context, HAS_RULES, Role};
use crate::schema::Handler;
use crate::{EntityId, Layout, Rows, Tick, World, limits};

/// What every invocation costs before its first statement.
const INVOCATION_UNITS: u32 = 20;

/// Executes handlers: an interpreter on a server, the page's own JavaScript engine in a browser.
pub trait Runner {
    /// Calls [`Context::begin`], then runs the handler, passing its engine calls to
    /// [`Context::call`]. The engine undoes the handler if it threw or used too many units.
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome;
}

#[derive(Clone, Copy, Debug)]
pub struct Invocation {
    pub handler: u32,
    /// The id of the entity or seat that the handler is about.
    pub subject: u32,
    pub tick: u32,
    /// The work units that the handler may use.
    pub units: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The work units that the script counted.
    pub units: u32,
    /// The error and where it was thrown, for the author to read.
    pub thrown: Option<String>,
    /// The runner itself failed, as when it ran out of memory; `thrown` says how.
    pub broke: bool,
}

/// A handler that was undone.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Its key path, such as `rules.kinds.runner.tick`.
    pub handler: String,
    pub tick: Tick,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Thrown(String),
    /// With where it was when it was stopped, if the script noticed.
    BudgetSpent(Option<String>),
    /// The runner failed, or the room outgrew its memory.
    Engine(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fault { handler, tick: Tick(tick), cause } = self;
        match cause {
            Cause::Thrown(error) => write!(f, "{handler} threw at tick {tick}: {error}"),
            Cause::Engine(error) => write!(f, "{handler} failed at tick {tick}: {error}"),
            Cause::BudgetSpent(place) => {
                write!(f, "{handler} was stopped at tick {tick}, with its work units spent")?;
                place.iter().try_for_each(|place| write!(f, ": {place}"))
            }
        }
    }
}

/// Why a handler's writes were undone.
pub(crate) enum Undone {
    Refused(String),
    Faulted(Fault),
}

/// A runner, with the buffers that its calls reuse.
pub(crate) struct Invoker {
    runner: Box<dyn Runner>,
    pub buffers: Buffers,
}

impl Invoker {
    pub fn new(runner: Box<dyn Runner>) -> Invoker {
        Invoker { runner, buffers: Buffers::default() }
    }

    /// Runs one handler, all or nothing, and returns the units that it cost.
    pub fn invoke(
        &mut self,
        world: &mut World,
        (handler, role): (Handler, Role),
        subject: EntityId,
        argument: Option<(&Layout, &Rows)>,
    ) -> (u32, Result<(), Box<Undone>>) {
        let (tick, size, limit) = (world.tick, world.size(), role.units());
        let invocation =
            Invocation { handler: handler.0, subject: subject.0, tick: tick.0, units: limit };
        let (outcome, (mark, engine_units, refusal)) = {
            let mut context = Context::new(world, &mut self.buffers, role, subject, argument);
            (self.runner.run(invocation, &mut context), context.finish())
        };
        let units = outcome.units.saturating_add(engine_units);

        let fault = |cause| {
            let handler = world.schema.handler_names[handler.0 as usize].clone();
            Err(Undone::Faulted(Fault { handler, tick, cause }).into())
        };
        let result = match (refusal, outcome.thrown) {
            (_, error) if outcome.broke => fault(Cause::Engine(error.unwrap_or_default())),
            (_, place) if units > limit => fault(Cause::BudgetSpent(place)),
            (Some(reason), _) => Err(Undone::Refused(reason).into()),
            (None, Some(error)) => fault(Cause::Thrown(error)),
            _ if HAS_RULES && role == Role::Look && world.mark() != mark => {
                fault(Cause::Thrown("a `view` may only read; change the room in `think`".into()))
            }
            _ if world.size() > size.max(limits::STATE_VALUES) => fault(Cause::Engine(format!(
                "a room holds at most {} values",
                limits::STATE_VALUES
            ))),
            (None, None) => Ok(()),
        };
        #[cfg(feature = "rules")]
        self.buffers.ways.conclude(result.is_err());
        if result.is_err() {
            world.rollback(mark, &mut |_, _| {});
        }
        (if outcome.broke { limit } else { units.min(limit) } + INVOCATION_UNITS, result)
    }
}
