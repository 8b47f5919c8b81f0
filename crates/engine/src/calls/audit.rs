//! Watching a handler's calls, for `tickroom check`: which writes lose information, and which line
//! makes a given write.
//!
//! A line is found by stopping the handler at it, as a spent budget does. No `catch` can hide that,
//! and the script reports where it was.

use super::{Answer, Args, CallError, Context, Op, span};
use crate::schema::{ListColumn, Message};
use crate::{EntityId, Layout, Rows, Scalar, Span, Timing, World, limits};

#[derive(Debug, Default)]
pub struct Audit {
    pub losses: Vec<Loss>,
    /// The handler is stopped at the first call that does this.
    pub trip: Option<Trip>,
    pub has_tripped: bool,
}

/// A number that was stored as another, beyond the precision that its type declares.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    /// With the kind or the message that has it, as in `tank.health`.
    pub field: String,
    pub given: f64,
    pub stored: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trip {
    LossIn(String),
    ChangeOf(EntityId, Part),
}

/// Of an entity's row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Existence,
    Word(usize),
    List(usize),
}

impl Part {
    /// Those in which two rows of one layout differ.
    pub fn differing<'r>(a: &'r Rows, b: &'r Rows) -> impl Iterator<Item = Part> + 'r {
        let words = (0..a.words.len()).filter(|at| a.words[*at] != b.words[*at]).map(Part::Word);
        words.chain((0..a.lists.len()).filter(|at| a.lists[*at] != b.lists[*at]).map(Part::List))
    }

    fn of(self, world: &World, id: EntityId) -> Option<Rows> {
        let row = &world.get(id)?.row;
        match self {
            Part::Existence => Some(Rows::default()),
            Part::Word(at) => Some(Rows { words: vec![*row.words.get(at)?], ..Rows::default() }),
            Part::List(at) => row.lists.get(at).cloned(),
        }
    }
}

fn loses(scalar: Scalar, given: f64) -> bool {
    match scalar {
        // A stick is clamped on purpose, and an angle wraps round.
        Scalar::Held | Scalar::Bit | Scalar::Press => given.is_nan(),
        Scalar::Angle => !given.is_finite(),
        Scalar::F32 => !(given as f32).is_finite(),
        Scalar::Coordinate => !(-limits::COORDINATE..=limits::COORDINATE).contains(&given),
        Scalar::Fix => given.is_nan() || (scalar.load(scalar.store(given)) - given).abs() > 0.001,
        Scalar::Ref | Scalar::Choice(_) | Scalar::Char | Scalar::Pulse => false,
        // Arithmetic such as 0.1 * 30 misses a whole number by a hair.
        _ => given.is_nan() || (scalar.load(scalar.store(given)) - given).abs() > 1e-6,
    }
}

/// Goes through a stream as [`Rows::parse`] is about to.
struct Sieve<'a> {
    owner: &'a str,
    stream: &'a [f64],
    losses: &'a mut Vec<Loss>,
}

impl Sieve<'_> {
    fn row(&mut self, layout: &Layout, span: &Span) -> Option<()> {
        for column in layout.words.get(span.words.clone())? {
            self.word(&column.name, column.scalar)?;
        }
        layout.lists.get(span.lists.clone())?.iter().try_for_each(|list| self.items(list))
    }

    fn items(&mut self, list: &ListColumn) -> Option<()> {
        let count = (*self.stream.split_off_first()? as u32).min(list.max);
        (0..count).try_for_each(|_| self.row(&list.item, &Span::whole(&list.item)))
    }

    fn word(&mut self, name: &str, scalar: Scalar) -> Option<()> {
        let given = *self.stream.split_off_first()?;
        if loses(scalar, given) {
            let (field, stored) = (format!("{}.{name}", self.owner), scalar.store(given));
            self.losses.push(Loss { field, given, stored: scalar.load(stored) });
        }
        Some(())
    }
}

impl Context<'_> {
    /// Watches the calls from now on.
    pub fn start_audit(&mut self, audit: Box<Audit>) {
        self.audit = Some(audit);
    }

    /// A command that was refused is undone, so it has lost nothing.
    pub fn end_audit(&mut self) -> Box<Audit> {
        let mut audit = self.audit.take().unwrap_or_default();
        audit.losses.retain(|_| self.refusal.is_none());
        audit
    }

    pub fn world(&self) -> &World {
        self.world
    }

    /// What a player's step was given.
    pub fn input(&self) -> Option<(&Rows, Timing)> {
        let input = self.argument.filter(|_| self.role == super::Role::Step);
        input.map(|(_, input)| (input, self.buffers.timing))
    }

    #[cold]
    pub(super) fn dispatch_audited(&mut self, op: Op, args: &Args) -> Answer {
        let mut audit = self.audit.take().unwrap_or_default();
        let known = audit.losses.len();
        self.sift(op, args, &mut audit.losses);
        let watched = |context: &Self| match audit.trip {
            Some(Trip::ChangeOf(id, part)) => part.of(context.world, id),
            _ => None,
        };
        let before = watched(self);
        let answer = self.dispatch(op, args);
        let trips = match &audit.trip {
            Some(Trip::LossIn(field)) => audit.losses[known..].iter().any(|it| it.field == *field),
            _ => watched(self) != before,
        };
        audit.has_tripped |= trips;
        self.audit = Some(audit);
        if trips { Err(CallError::BudgetSpent) } else { answer }
    }

    /// `None` for a call that stores nothing, or is about to fail.
    fn sift(&self, op: Op, args: &Args, losses: &mut Vec<Loss>) -> Option<()> {
        let (schema, stream) = (&self.world.schema, &self.buffers.from_script[..]);
        let target = || {
            let kind = self.world.readable(EntityId(args[0] as u32))?.kind;
            Some((schema.name_of(kind), self.world.layout(kind).descend(&self.buffers.path)?))
        };
        let mut payload = |declared: &[Message], at: usize| {
            let Message { name, layout } = declared.get(args[at] as usize)?;
            Sieve { owner: name, stream, losses }.row(layout, &Span::whole(layout))
        };
        match op {
            Op::Send | Op::After => payload(&schema.events, 1),
            Op::SendArea => payload(&schema.events, 0),
            Op::Emit => payload(&schema.effects, 0),
            Op::Command => payload(&schema.commands, 0),
            Op::Steer => Sieve { owner: "input", stream, losses }
                .row(&schema.input, &Span::whole(&schema.input)),
            Op::Set | Op::SetVector | Op::SetVector3 => {
                let (count, first) = (op as usize - Op::Set as usize + 1, args[1] as usize);
                let ((owner, layout), words) = (target()?, first..first.saturating_add(count));
                Sieve { owner, stream: &args[2..], losses }
                    .row(layout, &Span { words, lists: 0..0 })
            }
            Op::Write => {
                let (owner, layout) = target()?;
                Sieve { owner, stream, losses }.row(layout, &span(args))
            }
            Op::Splice => {
                let (owner, layout) = target()?;
                Sieve { owner, stream, losses }.items(layout.lists.get(args[1] as usize)?)
            }
            Op::Place | Op::Slide | Op::Spawn | Op::Embody => {
                let kind = |at: usize| Some(&*schema.kinds.get(args[at] as usize)?.name);
                let (owner, stream) = match op {
                    Op::Spawn => (kind(0)?, &args[1..]),
                    Op::Embody => (kind(1)?, &args[2..]),
                    _ => (target()?.0, &args[1..]),
                };
                let mut sieve = Sieve { owner, stream, losses };
                let axes = &["pos.x", "pos.y", "pos.z"][..schema.dimensions.into()];
                axes.iter().try_for_each(|axis| sieve.word(axis, Scalar::Coordinate))
            }
            _ => None,
        }
    }
}
