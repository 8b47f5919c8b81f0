//! The tick: which handlers run, and in what order. `docs/rules.md` gives authors this order.

mod record;
mod round;
mod seats;

use std::sync::Arc;

pub use record::{Record, Reply, TickOutput, Verdict};

use crate::calls::Role;
use crate::runner::{Invoker, Runner, Undone};
use crate::schema::Handler;
use crate::schema::columns::seat;
use crate::{EntityId, KindId, Layout, Rows, Schema, Seat, Tick, World, limits};

pub struct Simulation {
    schema: Arc<Schema>,
    world: World,
    invoker: Invoker,
    output: TickOutput,
    /// What rules may still use in this tick.
    units_left: u32,
    /// Where the kinds' `tick` handlers start, after a tick that could not afford them all.
    resume_at: Option<(KindId, EntityId)>,
    neutral_input: Rows,
    /// Reused: by seat, the position of its `Input` record.
    inputs: Vec<Option<usize>>,
    /// Reused: the entities whose `tick` is still to run.
    due: Vec<(KindId, EntityId)>,
}

impl Simulation {
    pub fn new(schema: Arc<Schema>, runner: Box<dyn Runner>, seed: [u8; 32]) -> Simulation {
        Simulation {
            world: World::new(schema.clone(), seed),
            invoker: Invoker::new(runner),
            output: TickOutput::default(),
            units_left: 0,
            resume_at: None,
            neutral_input: schema.input.init(),
            inputs: Vec::new(),
            due: Vec::new(),
            schema,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// What the last tick did.
    pub fn output(&self) -> &TickOutput {
        &self.output
    }

    pub fn tick(&mut self, records: &[Record]) -> &TickOutput {
        self.world.tick = self.world.tick.next();
        self.units_left = limits::TICK_UNITS;
        self.output.replies.clear();
        self.output.faults.clear();

        if self.world.tick == Tick(1) {
            self.rule(self.schema.room_handlers.start, EntityId::ROOM);
        }
        self.change_seats(records);
        self.open_round_phase();
        for record in records {
            if let Record::Command { seat, ticket, command, args } = record {
                let verdict = self.command(*seat, *command, args);
                self.output.replies.push(Reply { seat: *seat, ticket: *ticket, verdict });
            }
        }
        self.step_seats(records);
        self.tick_entities();
        self.rule(self.schema.kind(KindId::ROOM).handlers.tick, EntityId::ROOM);
        self.deliver_events();
        self.close_round_phase();

        self.world.commit();
        self.world.take_changes(&mut self.output.changes);
        self.output.effects.clear();
        self.output.effects.append(&mut self.world.effects);
        self.output.logs.clear();
        self.output.logs.append(&mut self.invoker.buffers.logs);
        &self.output
    }

    /// Runs a handler that takes no argument, if the game has it.
    fn rule(&mut self, handler: Option<Handler>, subject: EntityId) {
        if let Some(handler) = handler {
            self.invoke((handler, Role::Rule), subject, None);
        }
    }

    fn invoke(
        &mut self,
        handler: (Handler, Role),
        subject: EntityId,
        argument: Option<(&Layout, &Rows)>,
    ) -> Verdict {
        self.world.commit();
        let (units, result) = self.invoker.invoke(&mut self.world, handler, subject, argument);
        self.units_left = self.units_left.saturating_sub(units);
        self.conclude(result)
    }

    fn conclude(&mut self, result: Result<(), Undone>) -> Verdict {
        self.world.commit();
        match result {
            Ok(()) => Verdict::Done,
            Err(Undone::Refused(reason)) => Verdict::Refused(reason),
            Err(Undone::Faulted(fault)) => {
                self.output.faults.push(fault);
                Verdict::Failed
            }
        }
    }

    fn command(&mut self, seat: Seat, command: u16, args: &Rows) -> Verdict {
        let (schema, command) = (self.schema.clone(), usize::from(command));
        let handler_of = |kind| schema.kind(kind).handlers.commands[command];
        let of_body =
            self.world.body(seat).and_then(|body| Some((handler_of(body.kind)?, body.id)));
        let of_room = || Some((handler_of(KindId::ROOM)?, self.world.seat(seat)?.id));
        let Some((handler, subject)) = of_body.or_else(of_room) else { return Verdict::Unhandled };
        let argument = (&schema.commands[command].layout, args);
        self.invoke((handler, Role::Command), subject, Some(argument))
    }

    /// Runs exactly one step for each body, whatever the records hold.
    fn step_seats(&mut self, records: &[Record]) {
        self.inputs.clear();
        self.inputs.resize(self.schema.seats.into(), None);
        for (at, record) in records.iter().enumerate() {
            if let Record::Input { seat, .. } = record {
                self.inputs[seat.index()] = Some(at);
            }
        }
        for seat in (0..self.schema.seats).map(Seat) {
            let Some(holder) = self.world.seat(seat) else { continue };
            let placed = holder.row.words[seat::PLACEMENT];
            let is_bot = holder.row.words[seat::DRIVER] == seat::BOT;
            let thought = if is_bot { self.think(seat) } else { None };
            let recorded = match self.inputs[seat.index()].map(|at| &records[at]) {
                Some(Record::Input { placement, input, .. }) if placed == u32::from(*placement) => {
                    Some(input)
                }
                _ => None,
            };
            let Some(body) = self.world.body(seat).map(|body| body.id) else { continue };
            let input = thought.as_ref().or(recorded).unwrap_or(&self.neutral_input);
            let result = self.invoker.step(&mut self.world, body, input);
            self.conclude(result);
        }
    }

    /// Asks a bot for its input, and runs the commands that it gave.
    fn think(&mut self, seat: Seat) -> Option<Rows> {
        let body = self.world.body(seat).filter(|_| self.units_left > 0)?;
        let (think, body) = (self.schema.kind(body.kind).handlers.think?, body.id);
        let verdict = self.invoke((think, Role::Think), body, None);
        let input = self.invoker.buffers.bot_input.take();
        let commands = std::mem::take(&mut self.invoker.buffers.bot_commands);
        if verdict != Verdict::Done {
            return None;
        }
        for (command, args) in commands {
            if self.units_left > 0 {
                self.command(seat, command, &args);
            }
        }
        input
    }

    /// Entities that are spawned meanwhile get their first `tick` in the next one.
    fn tick_entities(&mut self) {
        let mut due = std::mem::take(&mut self.due);
        due.clear();
        for (kind, declared) in (0..).map(KindId).zip(&self.schema.kinds) {
            if kind.is_declared() && declared.handlers.tick.is_some() {
                due.extend(self.world.all(kind).map(|id| (kind, id)));
            }
        }
        if let Some(skipped) = self.resume_at.take() {
            let first = due.partition_point(|entry| *entry < skipped);
            due.rotate_left(first);
        }
        for &(kind, id) in &due {
            if self.units_left == 0 {
                self.resume_at = Some((kind, id));
                break;
            }
            if self.world.get(id).is_some() {
                self.rule(self.schema.kind(kind).handlers.tick, id);
            }
        }
        self.due = due;
    }

    /// Events that the tick cannot afford wait, in order, for the next.
    fn deliver_events(&mut self) {
        let schema = self.schema.clone();
        while self.units_left > 0
            && let Some(event) = self.world.pop_due_event()
        {
            let message = usize::from(event.message);
            let target = self.world.get(event.target);
            if let Some(handler) = target.and_then(|to| schema.kind(to.kind).handlers.on[message]) {
                let argument = (&schema.events[message].layout, &event.payload);
                self.invoke((handler, Role::Rule), event.target, Some(argument));
            }
        }
    }
}
