//! Running one replay again under watch, and tracing what goes wrong in it to the author's lines.

use tickroom_engine::{Cause, Fault, Loss, Tick, Trip, Work, World, limits};
use tickroom_room::replay::{Replay, ReplayError, Rerun};
use tickroom_rules::{Auditable, Build, Site};

use super::forecasts::{Culprit, Forecasts, Miss};
use super::restores::{Difference, Restores};
use super::spy::{Spy, Suspects, Trap};
use super::{Finding, Sort, Verdict};

/// Tracing each costs a rerun, and nobody fixes more at once.
const MOST_FINDINGS: usize = 20;

const THROW: &str = "players can send any arguments at any time: check them, and turn the command \
    down with `world.refuse`";
const THROW_ELSEWHERE: &str = "a handler that throws is undone, and its tick goes on without it";
const FROZEN: &str = "vectors, and all that a module makes while it loads, are frozen: assign a \
    whole new value, and keep what must last in a declared field";
const BUDGET: &str = "see that every loop ends. If so, do less in one handler or one tick: search with \
    `world.near`, or spread the work over ticks with `world.unitsLeft`";
const NOT_A_NUMBER: &str = "look for a division by zero, an index that is out of range, or an \
    entity given where its `pos` was meant";
const FRACTION: &str = "declare it as `f.fix()` or `f.f32()`, or round it yourself";
const RANGE: &str = "declare a wider type, or clamp it yourself with `Math.min` and `Math.max`";
const HIDDEN: &str = "the rules remember something outside their fields, which a restart, a deploy \
    or a replay forgets: keep it in a declared field";
const STEP_GUESSES: &str = "the step depends on what a browser knows late, roughly or not at all, \
    such as other entities or `shared`: base it on `self`, its input and `world.tick`, or move \
    this part to a rule";
const RULE_MOVES: &str = "browsers run only steps: move this change into the kind's step";

struct Auditor<'a> {
    build: &'a Build,
    auditable: &'a Auditable,
    replay: &'a Replay,
    findings: Vec<Finding>,
}

pub(super) fn audit(
    build: &Build,
    auditable: &Auditable,
    replay: &Replay,
) -> Result<Verdict, ReplayError> {
    let mut auditor = Auditor { build, auditable, replay, findings: Vec::new() };
    let (runner, notes) = Spy::on(auditable.runner());
    let mut room = Rerun::new(build.schema.clone(), runner, replay)?;
    let (mut restores, mut forecasts) = (Restores::default(), Forecasts::new(build));
    while room.tick()?.is_some() {
        let (simulation, mut notes) = (room.simulation(), notes.borrow_mut());
        let (world, output) = (simulation.world(), simulation.output());
        output.faults.iter().for_each(|fault| auditor.note_fault(world, fault));
        if output.faults.is_empty() {
            auditor.note_work(world, &output.work);
        }
        for (handler, loss) in notes.losses.drain(..) {
            auditor.note_loss(world, handler, &loss)?;
        }
        if let Some(difference) = restores.follow(build, &room, (replay.first, replay.last))? {
            auditor.note_difference(world, difference)?;
        }
        notes.watched = forecasts.follow(simulation, &notes.steps);
        notes.steps.clear();
    }
    let (steps, steps_predicted) = (forecasts.steps(), forecasts.steps_predicted);
    for miss in forecasts.habits() {
        auditor.note_miss(room.simulation().world(), miss)?;
    }
    Ok(Verdict { findings: auditor.findings, steps, steps_predicted })
}

impl Auditor<'_> {
    /// Counts one more of a finding. True if there is no need to add it.
    fn recount(&mut self, is_it: impl Fn(&Finding) -> bool) -> bool {
        let known = self.findings.iter_mut().find(|known| is_it(known));
        known.map(|known| known.count += 1).is_some() || self.findings.len() >= MOST_FINDINGS
    }

    /// With a replay that ends at `world`.
    fn finding(&self, world: &World, sort: Sort, message: String, remedy: &'static str) -> Finding {
        let (tick, build) = (world.tick(), self.build.hash);
        let replay = Replay { build, last: tick, hash: world.hash(), ..self.replay.clone() };
        let (handler, field, site) = (None, None, None);
        Finding { sort, handler, field, tick, count: 1, message, remedy, site, replay }
    }

    /// A finding that no line is known for is put at its handler.
    fn add(&mut self, finding: Finding, handler: Option<String>, site: Option<Site>) {
        let site = site.or_else(|| self.build.site_of(handler.as_ref()?));
        self.findings.push(Finding { handler, site, ..finding });
    }

    fn name(&self, handler: u32) -> &String {
        &self.build.schema.handler_names[handler as usize]
    }

    fn note_fault(&mut self, world: &World, Fault { handler, cause, .. }: &Fault) {
        let (sort, remedy, thrown) = match cause {
            Cause::Thrown(thrown) if thrown.contains("is read-only") => {
                (Sort::Throw, FROZEN, &**thrown)
            }
            Cause::Thrown(thrown) if handler.contains(".commands.") => {
                (Sort::Throw, THROW, &**thrown)
            }
            Cause::Thrown(thrown) => (Sort::Throw, THROW_ELSEWHERE, thrown.as_str()),
            Cause::Engine(thrown) => (Sort::Budget, BUDGET, thrown.as_str()),
            Cause::BudgetSpent(thrown) => (Sort::Budget, BUDGET, thrown.as_deref().unwrap_or("")),
        };
        let (message, site) = Site::in_thrown(thrown);
        let is_here = |it: &Finding| sort != Sort::Throw || site.is_none() || it.site == site;
        if !self
            .recount(|it| it.sort == sort && it.handler.as_ref() == Some(handler) && is_here(it))
        {
            let is_stop = matches!(cause, Cause::BudgetSpent(_));
            let message = if is_stop { "it spent all its work units" } else { message };
            self.add(
                self.finding(world, sort, message.into(), remedy),
                Some(handler.clone()),
                site,
            );
        }
    }

    fn note_work(&mut self, world: &World, work: &Work) {
        let names = &self.build.schema.handler_names;
        let rules = || work.rules.iter().zip(names).filter(|it| !it.1.starts_with("steps."));
        let is_spent = rules().map(|it| it.0).sum::<u64>() >= limits::TICK_UNITS.into();
        if let Some((units, handler)) = rules().max().filter(|_| is_spent)
            && !self.recount(|it| it.sort == Sort::Budget && it.handler.as_ref() == Some(handler))
        {
            let message = format!(
                "it took {units} of the tick's {} work units, so other work was put off",
                limits::TICK_UNITS
            );
            self.add(
                self.finding(world, Sort::Budget, message, BUDGET),
                Some(handler.clone()),
                None,
            );
        }
    }

    fn note_loss(&mut self, world: &World, handler: u32, loss: &Loss) -> Result<(), ReplayError> {
        let (Loss { field, given, stored }, name) = (loss, self.name(handler).clone());
        // The axes of one vector are one mistake.
        let whole = [".x", ".y", ".z"].iter().find_map(|axis| field.strip_suffix(axis));
        let whole = whole.unwrap_or(field);
        let is_it = |it: &Finding| {
            it.sort == Sort::LostWrite
                && it.handler.as_ref() == Some(&name)
                && it.field.as_deref() == Some(whole)
        };
        if self.recount(is_it) {
            return Ok(());
        }
        let remedy = match (given - stored).abs() {
            gap if !gap.is_finite() => NOT_A_NUMBER,
            gap if gap <= 0.5 => FRACTION,
            _ => RANGE,
        };
        let given = given.to_string().replace("inf", "Infinity");
        let message = format!("`{field}` was given {given}, and holds {stored}");
        let trap = Trap { trip: Trip::LossIn(field.clone()), suspects: Suspects::Only(handler) };
        let (_, site) = self.trace(world.tick(), &trap, None)?.unzip();
        let finding = self.finding(world, Sort::LostWrite, message, remedy);
        self.add(Finding { field: Some(whole.into()), ..finding }, Some(name), site.flatten());
        Ok(())
    }

    fn note_difference(&mut self, world: &World, found: Difference) -> Result<(), ReplayError> {
        let mut traced = None;
        if let Some((id, part)) = found.place {
            let trap = Trap { trip: Trip::ChangeOf(id, part), suspects: Suspects::All };
            traced = match self.trace(world.tick(), &trap, None)? {
                None => self.trace(world.tick(), &trap, Some(found.restored_at))?,
                traced => traced,
            };
        }
        let (handler, site) = traced.unzip();
        let finding = self.finding(world, Sort::HiddenState, found.message, HIDDEN);
        self.add(Finding { field: found.field, ..finding }, handler, site.flatten());
        Ok(())
    }

    /// A habit shows only in the whole replay, so `world` is its end.
    fn note_miss(&mut self, world: &World, miss: Miss) -> Result<(), ReplayError> {
        let Miss { culprit, body: (id, kind), part, field, tick, count, message } = miss;
        let step = self.build.schema.kind(kind).handlers.step.expect("its steps were watched").0;
        let (suspects, remedy) = match culprit {
            Culprit::Step => (Suspects::Only(step), STEP_GUESSES),
            Culprit::Rule => (Suspects::AllBut(step), RULE_MOVES),
        };
        let traced = self.trace(tick, &Trap { trip: Trip::ChangeOf(id, part), suspects }, None)?;
        let (handler, site) = traced.unwrap_or_else(|| (self.name(step).clone(), None));
        let finding = self.finding(world, Sort::Misprediction, message, remedy);
        self.add(Finding { field: Some(field), tick, count, ..finding }, Some(handler), site);
        Ok(())
    }

    /// Runs up to `tick` again, and says which handler sets off the trap in it, and where.
    fn trace(
        &self,
        tick: Tick,
        trap: &Trap,
        restore_at: Option<Tick>,
    ) -> Result<Option<(String, Option<Site>)>, ReplayError> {
        let (runner, mut notes) = Spy::on(self.auditable.runner());
        let mut room = Rerun::new(self.build.schema.clone(), runner, self.replay)?;
        for now in (self.replay.first.0..tick.0).map(Tick) {
            if Some(now) == restore_at {
                let runner;
                (runner, notes) = Spy::on(self.auditable.runner());
                room = room.restored(runner)?;
            }
            notes.borrow_mut().losses.clear();
            notes.borrow_mut().trap = (now.next() == tick).then(|| trap.clone());
            room.tick()?;
        }
        let caught = notes.borrow_mut().caught.take();
        Ok(caught.map(|(handler, thrown)| (self.name(handler).clone(), Site::in_thrown(&thrown).1)))
    }
}
