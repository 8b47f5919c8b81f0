//! A runner that takes notes on the handlers that it runs.

use std::cell::RefCell;
use std::rc::Rc;

use tickroom_engine::{
    Audit, Context, EntityId, Invocation, Loss, Outcome, Rows, Runner, Tick, Timing, Trip,
};

#[derive(Default)]
pub(super) struct Notes {
    /// Each with its handler.
    pub losses: Vec<(u32, Loss)>,
    /// The body whose steps are noted.
    pub watched: Option<EntityId>,
    pub steps: Vec<Step>,
    pub trap: Option<Trap>,
    /// The first handler that the trap stopped, and where it was.
    pub caught: Option<(u32, String)>,
}

pub(super) struct Step {
    pub tick: Tick,
    pub input: Rows,
    pub timing: Timing,
    pub before: Rows,
    pub after: Rows,
}

#[derive(Clone, Debug)]
pub(super) struct Trap {
    pub trip: Trip,
    pub suspects: Suspects,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Suspects {
    All,
    Only(u32),
    AllBut(u32),
}

pub(super) struct Spy {
    runner: Box<dyn Runner>,
    notes: Rc<RefCell<Notes>>,
    /// Reused.
    audit: Option<Box<Audit>>,
}

impl Spy {
    pub fn on(runner: Box<dyn Runner>) -> (Box<dyn Runner>, Rc<RefCell<Notes>>) {
        let notes = Rc::default();
        (Box::new(Spy { runner, notes: Rc::clone(&notes), audit: None }), notes)
    }
}

impl Runner for Spy {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        let (Invocation { handler, subject, tick, .. }, mut notes) =
            (invocation, self.notes.borrow_mut());
        let trap = notes.trap.as_ref().filter(|trap| match trap.suspects {
            Suspects::All => true,
            Suspects::Only(one) => handler == one,
            Suspects::AllBut(one) => handler != one,
        });
        let mut audit = self.audit.take().unwrap_or_default();
        audit.trip = trap.map(|trap| trap.trip.clone());
        context.start_audit(audit);

        let watched = notes.watched.filter(|body| body.0 == subject);
        let row = |context: &Context| Some(context.world().get(watched?)?.row.clone());
        let before = row(context);
        let outcome = self.runner.run(invocation, context);

        let audit = self.audit.insert(context.end_audit());
        if std::mem::take(&mut audit.has_tripped) {
            (notes.trap, notes.caught) = (None, Some(handler).zip(outcome.thrown.clone()));
        }
        let is_kept = outcome.thrown.is_none();
        notes.losses.extend(audit.losses.drain(..).filter(|_| is_kept).map(|loss| (handler, loss)));
        if let Some(before) = before.filter(|_| is_kept)
            && let (Some((input, timing)), Some(after)) = (context.input(), row(context))
        {
            let input = input.clone();
            notes.steps.push(Step { tick: Tick(tick), input, timing, before, after });
        }
        outcome
    }
}
