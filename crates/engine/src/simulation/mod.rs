//! The tick: which handlers run, and in what order. `docs/rules.md` gives authors this order.

mod backlog;
mod chat;
mod commands;
mod contest;
mod judge;
mod latecomers;
mod minds;
mod questions;
mod record;
mod round;
mod scores;
mod seats;
mod steps;
mod votes;

use std::cell::RefCell;
use std::sync::Arc;

pub(crate) use backlog::Backlog;
use backlog::WaitingCommand;
pub use chat::{Hearers, Speech};
pub use minds::{Intent, Notice, Objection, Offer};
pub use questions::{Lapse, Posed};
pub use record::{Record, Reply, TickOutput, Verdict, Work};
pub use scores::Ending;

use crate::calls::Role;
use crate::order::SortedSet;
use crate::runner::{Invoker, Runner, Undone};
use crate::save::{Former, Pages};
use crate::schema::columns::room;
use crate::schema::{Handler, Kind, KindHandlers};
use crate::{Cause, EntityId, Fault, KindId, Layout, Rows, Schema, Seat, Tick, World, limits};

pub struct Simulation {
    schema: Arc<Schema>,
    world: World,
    backlog: Backlog,
    pub(crate) pages: RefCell<Pages>,
    invoker: Invoker,
    output: TickOutput,
    /// Whether a round's results wait to be stored before they are final.
    durable: bool,
    is_solo: bool,
    ending: Option<Box<Ending>>,
    /// What has been queued since the last call of [`Simulation::take_queued`], if that is wanted.
    queued: Option<Vec<Record>>,
    /// What rules may still use in this tick.
    units_left: u32,
    /// The fields and kinds whose stored values the restore that made this room let go.
    pub(crate) dropped: Vec<String>,
    neutral_input: Rows,
    /// The `Late` records of the coming tick.
    late: Vec<Record>,
    /// Reused: by seat, the position of its `Input` record.
    inputs: Vec<Option<usize>>,
    /// Reused: the entities whose `tick` is still to run.
    due: Vec<(KindId, EntityId)>,
}

impl Simulation {
    pub fn new(schema: Arc<Schema>, runner: Box<dyn Runner>, seed: [u8; 32]) -> Simulation {
        Simulation::resume(World::new(schema, seed), Backlog::default(), runner)
    }

    pub(crate) fn resume(world: World, backlog: Backlog, runner: Box<dyn Runner>) -> Simulation {
        Simulation {
            schema: world.schema.clone(),
            neutral_input: world.schema.input.init(),
            world,
            backlog,
            pages: RefCell::default(),
            invoker: Invoker::new(runner),
            output: TickOutput::default(),
            durable: false,
            is_solo: false,
            ending: None,
            queued: None,
            units_left: 0,
            dropped: Vec::new(),
            late: Vec::new(),
            inputs: Vec::new(),
            due: Vec::new(),
        }
    }

    /// From now on a round's results are not final, and no new round starts, until a
    /// [`Record::Stored`] comes.
    pub fn await_storage(&mut self) {
        self.durable = true;
    }

    /// A copy that has been through a save.
    pub fn restarted(
        &self,
        schema: Arc<Schema>,
        runner: Box<dyn Runner>,
    ) -> Result<Simulation, crate::RestoreError> {
        let (restored, _) = Simulation::restore(schema, runner, &self.save(Vec::new()).concat())?;
        let (durable, is_solo, ending) = (self.durable, self.is_solo, self.ending.clone());
        Ok(Simulation { durable, is_solo, ending, ..restored })
    }

    pub fn awaits_storage(&self) -> bool {
        self.durable
    }

    /// Starts afresh, or stops, keeping a copy of each record that is queued.
    pub fn keep_queued(&mut self, keep: bool) {
        self.queued = keep.then(Vec::new);
    }

    pub fn take_queued(&mut self) -> Vec<Record> {
        self.queued.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Swaps the handlers for those of a build whose declarations are the same.
    pub fn replace_rules(&mut self, schema: Arc<Schema>, runner: Box<dyn Runner>) {
        assert!(schema.stores_like(&self.schema), "other declarations need a save and a restore");
        self.world.set_schema(schema.clone());
        self.schema = schema;
        self.invoker = Invoker::new(runner);
    }

    /// Runs the `migrate` handler, and returns the kinds and fields that it answered for.
    pub(crate) fn migrate(&mut self, former: Former) -> Result<SortedSet<String>, Fault> {
        let Some(handler) = self.schema.room_handlers.migrate else {
            return Ok(SortedSet::default());
        };
        self.invoker.buffers.former = Some(former);
        let (_, result) =
            self.invoker.invoke(&mut self.world, (handler, Role::Migrate), EntityId::ROOM, None);
        self.world.commit();
        self.world.forget_edits();
        match (result.map_err(|undone| *undone), self.invoker.buffers.former.take()) {
            (Err(Undone::Faulted(fault)), _) => Err(fault),
            (_, former) => Ok(former.map(|former| former.claimed).unwrap_or_default()),
        }
    }

    /// Lets a test read and change the room between two ticks, with all that a rule may do. No
    /// record has this, so no replay can follow it.
    #[cfg(feature = "audit")]
    pub fn intervene<T>(&mut self, act: impl FnOnce(&mut crate::Context<'_>) -> T) -> T {
        let Simulation { world, invoker, .. } = self;
        let buffers = &mut invoker.buffers;
        let result =
            act(&mut crate::Context::new(world, buffers, Role::Migrate, EntityId::ROOM, None));
        buffers.ways.conclude(false);
        world.commit();
        result
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub(crate) fn backlog(&self) -> &Backlog {
        &self.backlog
    }

    /// What the last tick did.
    pub fn output(&self) -> &TickOutput {
        &self.output
    }

    /// Takes a record for the next tick that can afford it. Input is not queued: it is for one tick.
    pub fn queue(&mut self, record: Record) {
        if self.ending.is_some() {
            return;
        }
        self.queued.iter_mut().for_each(|queued| queued.push(record.clone()));
        match record {
            Record::Input { .. } => {}
            Record::Late { .. } => self.late.push(record),
            Record::Command { seat, ticket, command, args } => {
                let ticket = Some(ticket);
                self.backlog.commands.push_back(WaitingCommand { seat, ticket, command, args });
            }
            Record::Saved { seat, .. } => {
                let changes = &mut self.backlog.seat_changes;
                let follows = |waiting: &Record| match waiting {
                    Record::Join { seat: of, .. }
                    | Record::Team { seat: of, .. }
                    | Record::Saved { seat: of, .. } => *of == seat,
                    _ => false,
                };
                let at = changes.iter().rposition(follows).map_or(changes.len(), |at| at + 1);
                changes.insert(at, record);
            }
            change => self.backlog.seat_changes.push_back(change),
        }
    }

    /// The joins, leaves and the like that have yet to happen.
    pub fn waiting_changes(&self) -> impl Iterator<Item = &Record> {
        self.backlog.seat_changes.iter()
    }

    /// The seat of each player's command that has yet to run.
    pub fn waiting_commands(&self) -> impl Iterator<Item = Seat> {
        self.backlog.commands.iter().filter_map(|waiting| waiting.ticket.and(Some(waiting.seat)))
    }

    /// The first tick that may run a handler or change anything, unless a record comes.
    pub fn next_eventful_tick(&self) -> Tick {
        let (world, backlog) = (&self.world, &self.backlog);
        let runs = |(kind, declared): (KindId, &Kind)| {
            let KindHandlers { step, tick, think, .. } = declared.handlers;
            let thinks =
                think.is_some() && world.seats().any(|(_, holder)| self.is_thought_for(holder));
            world.all(kind).next().is_some() && (step.is_some() || tick.is_some() || thinks)
        };
        // A change may be what the next phase was waiting for.
        let has_changed = !self.output.changes.slots.is_empty();
        let busy = has_changed
            || backlog.seat_changes.len() + backlog.commands.len() > 0
            || world.tick == Tick(0)
            || self.has_minds()
            || (0..).map(KindId).zip(&self.schema.kinds).any(runs);
        let phase_ends = Some(Tick(world.room_word(room::ENDS_AT))).filter(|at| *at > world.tick);
        let due = phase_ends
            .into_iter()
            .chain(world.events_due().next())
            .chain(self.vote_ends_at())
            .min();
        if busy { world.tick.next() } else { due.unwrap_or(Tick(u32::MAX)).max(world.tick.next()) }
    }

    /// Runs the next tick, on what is queued and on `records`.
    pub fn tick(&mut self, records: &[Record]) -> &TickOutput {
        let records = if self.ending.is_some() { &[] } else { records };
        for record in records.iter().filter(|record| !matches!(record, Record::Input { .. })) {
            self.queue(record.clone());
        }
        self.begin_tick();
        let last_event = self.world.last_event();
        if self.world.tick == Tick(1) {
            self.rule(self.schema.room_handlers.start, EntityId::ROOM);
            self.output.failed_start = self.output.faults.first().cloned();
        }
        self.change_seats();
        self.keep_leader();
        self.look_after_latecomers();
        self.open_round_phase();
        // Events that an earlier tick could not afford go before this tick's own work.
        self.deliver_events(Tick(self.world.tick.0 - 1));
        self.run_commands();
        self.count_votes();
        self.run_minds();
        self.run_steps(records);
        self.carry_attached();
        self.tick_entities();
        self.rule(self.schema.kind(KindId::ROOM).handlers.tick, EntityId::ROOM);
        self.deliver_events(self.world.tick);
        self.close_round_phase();

        self.carry_attached();
        self.tally_seats();
        self.follow_readings();
        self.pose_questions(last_event);
        self.world.commit();
        self.world.remember();
        self.world.take_changes(&mut self.output.changes);
        self.pages.get_mut().note(&self.output.changes.slots);
        self.output.effects.append(&mut self.world.effects);
        self.output.logs.append(&mut self.invoker.buffers.logs);
        &self.output
    }

    fn begin_tick(&mut self) {
        self.world.tick = self.world.tick.next();
        self.units_left = limits::TICK_UNITS;
        self.output.departures.clear();
        self.output.speeches.clear();
        self.output.notices.clear();
        self.output.questions.clear();
        self.output.readings = None;
        let TickOutput { effects, replies, faults, logs, work, round_ended, failed_start, .. } =
            &mut self.output;
        effects.clear();
        replies.clear();
        faults.clear();
        logs.clear();
        work.rules.clear();
        work.rules.resize(self.schema.handler_names.len(), 0);
        (work.commands, work.stopped, *round_ended, *failed_start) = (0, None, false, None);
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
        self.conclude(handler.0, units, result)
    }

    /// Runs a handler for the numbers that it yields.
    fn consult(
        &mut self,
        handler: (Handler, Role),
        subject: EntityId,
        argument: Option<(&Layout, &Rows)>,
    ) -> (Verdict, Vec<f64>) {
        self.invoker.buffers.yielded.clear();
        let verdict = self.invoke(handler, subject, argument);
        (verdict, std::mem::take(&mut self.invoker.buffers.yielded))
    }

    #[inline]
    fn conclude(
        &mut self,
        handler: Handler,
        units: u32,
        result: Result<(), Box<Undone>>,
    ) -> Verdict {
        self.world.commit();
        let work = &mut self.output.work;
        if let Some(sponsor) = self.world.sponsor {
            let debt = self.backlog.debts.entry(sponsor.seat).or_default();
            *debt = debt.saturating_add(units);
            work.commands += u64::from(units);
        } else {
            work.rules[handler.0 as usize] += u64::from(units);
        }
        result.map_or_else(|undone| self.note_undone(handler, *undone), |()| Verdict::Done)
    }

    #[cold]
    fn note_undone(&mut self, handler: Handler, undone: Undone) -> Verdict {
        match undone {
            Undone::Refused(reason) => Verdict::Refused(reason),
            Undone::Faulted(fault) => {
                if self.world.sponsor.is_none() && !matches!(fault.cause, Cause::Thrown(_)) {
                    self.output.work.stopped = Some(handler);
                }
                self.output.faults.push(fault);
                Verdict::Failed
            }
        }
    }

    /// Asks a bot for its input, and runs the commands that it gave. Those that the tick cannot
    /// afford wait, and the bot with them, so that they do not pile up.
    fn think(&mut self, seat: Seat) -> Option<Rows> {
        let waits = self.backlog.commands.iter().any(|waiting| waiting.is_thought_of(seat));
        let body = self.world.body(seat).filter(|_| self.units_left > 0 && !waits)?;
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
            } else {
                let waiting = WaitingCommand { seat, ticket: None, command, args };
                self.backlog.commands.push_back(waiting);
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
        if let Some(skipped) = self.backlog.resume_at.take() {
            let first = due.partition_point(|entry| *entry < skipped);
            due.rotate_left(first);
        }
        for &(kind, id) in &due {
            if self.units_left == 0 {
                self.backlog.resume_at = Some((kind, id));
                break;
            }
            if self.world.get(id).is_some() {
                self.rule(self.schema.kind(kind).handlers.tick, id);
            }
        }
        self.due = due;
    }

    /// Events that the tick cannot afford wait, in order, for the next.
    fn deliver_events(&mut self, due_by: Tick) {
        while self.units_left > 0
            && let Some(event) = self.world.pop_due_event(due_by)
        {
            let schema = self.schema.clone();
            if let Some(question) = schema.ai.question_of(event.message) {
                self.settle_question(question, event, Err(Lapse::Timeout));
                continue;
            }
            if let Some(votes) =
                schema.talk.votes.as_ref().filter(|it| it.first_event == event.message)
            {
                // `world.callVote` has told the rules whether another vote is in the way.
                self.call_vote(votes, event.payload.words[0], None).ok();
                self.world.commit();
                continue;
            }
            let message = usize::from(event.message);
            let target = self.world.get(event.target);
            if let Some(handler) = target.and_then(|to| schema.kind(to.kind).handlers.on[message]) {
                let argument = (&schema.events[message].layout, &event.payload);
                self.world.sponsor = event.sponsor;
                self.invoke((handler, Role::Rule), event.target, Some(argument));
                self.world.sponsor = None;
            }
        }
    }
}
