//! Finding steps that a browser cannot predict. Each of one player's steps is run again on what
//! that player has been sent, with the same input. Their own body is exact, and all else is a
//! tick old, as on the best of links.
//!
//! A bump or a hit rightly surprises a player now and then. So only a field that is wrong as a
//! habit is a finding.

use std::collections::BTreeMap;

use tickroom_engine::schema::columns::{entity, seat};
use tickroom_engine::{
    Entity, EntityId, KindId, Layout, Part, Predictor, Scalar, Simulation, Tick, World,
};
use tickroom_room::replay::Onlooker;
use tickroom_rules::Build;

use super::finding::{name, show};
use super::spy::Step;

/// How long one player is followed.
const TURN_TICKS: u32 = 250;
/// A field is a finding if it is wrong this often: in all, in a share of the steps that change it,
/// and in a share of all steps.
const LEAST_MISSES: u64 = 10;
const SHARE_OF_CHANGES: f64 = 0.25;
const SHARE_OF_STEPS: f64 = 0.01;
/// Others' poses travel rounded, so what follows from them may be this far off.
const TOLERANCE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Culprit {
    /// It read something that its player knows otherwise.
    Step,
    /// It changed the body after the step.
    Rule,
}

pub(super) struct Miss {
    pub culprit: Culprit,
    pub body: (EntityId, KindId),
    pub part: Part,
    pub field: String,
    pub tick: Tick,
    pub count: u64,
    pub message: String,
}

#[derive(Default)]
struct Tally {
    /// By a step.
    changes: u64,
    misses: BTreeMap<Culprit, Miss>,
}

pub(super) struct Forecasts {
    predictor: Predictor,
    /// With the id of their seat.
    onlooker: Option<(EntityId, Onlooker)>,
    /// Their body as the last tick left it.
    body: Option<Entity>,
    turns: usize,
    tallies: BTreeMap<(KindId, Part), Tally>,
    steps: BTreeMap<KindId, u64>,
    pub steps_predicted: u64,
}

impl Forecasts {
    pub fn new(build: &Build) -> Forecasts {
        Forecasts {
            predictor: Predictor::new(build.runner()),
            onlooker: None,
            body: None,
            turns: 0,
            tallies: BTreeMap::new(),
            steps: BTreeMap::new(),
            steps_predicted: 0,
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps.values().sum()
    }

    /// Takes a tick with the steps of the body that it last named, and names the next.
    pub fn follow(&mut self, simulation: &Simulation, steps: &[Step]) -> Option<EntityId> {
        let world = simulation.world();
        let plays = |holder: &Entity| {
            let words = &holder.row.words;
            let body = world.get(EntityId(words[seat::BODY]));
            let has_step =
                body.is_some_and(|it| world.schema().kind(it.kind).handlers.step.is_some());
            has_step && words[seat::DRIVER] == seat::PERSON && words[seat::AWAY] == 0
        };
        let followed = self.onlooker.take().filter(|(holder, _)| {
            world.get(*holder).is_some_and(plays) && !world.tick().0.is_multiple_of(TURN_TICKS)
        });
        self.onlooker = match followed {
            Some((holder, mut onlooker)) => {
                self.judge(world, &mut onlooker, steps);
                onlooker.follow(simulation);
                Some((holder, onlooker))
            }
            None => {
                let players = Vec::from_iter(world.seats().filter(|(_, holder)| plays(holder)));
                self.turns += 1;
                let (seat, holder) = players.get(self.turns % players.len().max(1))?;
                Some((holder.id, Onlooker::new(world, *seat)))
            }
        };
        self.body = world.body(self.onlooker.as_ref()?.1.seat).cloned();
        Some(self.body.as_ref()?.id)
    }

    fn judge(&mut self, world: &World, onlooker: &mut Onlooker, steps: &[Step]) -> Option<()> {
        let (body, known) = (world.body(onlooker.seat)?, &mut onlooker.world);
        let (first, last, schema) = (steps.first()?, steps.last()?, world.schema());
        let (sent, was) =
            (known.get(body.id)?.clone(), self.body.take().filter(|it| it.id == body.id)?);
        let placed = |words: &[u32]| words[entity::PLACED];
        if placed(&was.row.words) != placed(&first.before.words)
            || placed(&last.after.words) != placed(&body.row.words)
        {
            return None;
        }
        known.adopt(was.clone());
        let mark = known.mark();
        for Step { tick, input, timing, .. } in steps {
            self.predictor.step(known, (body.id, *tick), Some(input), *timing);
        }
        let guess = known.get(body.id).cloned();
        known.rollback(mark, &mut |_, _| {});
        known.adopt(sent);
        let (guess, stepped) = (guess?, Entity { row: last.after.clone(), ..body.clone() });

        let mut changed = Vec::from_iter(Part::differing(&first.before, &last.after));
        changed.extend(Part::differing(&was.row, &guess.row));
        changed.sort();
        changed.dedup();
        changed
            .iter()
            .for_each(|it| self.tallies.entry((body.kind, *it)).or_default().changes += 1);

        let (layout, mut is_right) = (world.layout(body.kind), true);
        for (culprit, ahead, host) in
            [(Culprit::Step, &guess, &stepped), (Culprit::Rule, &stepped, body)]
        {
            for part in Part::differing(&ahead.row, &host.row) {
                let is_pose = matches!(part, Part::Word(at) if at <= entity::HEADING);
                let counts = match culprit {
                    Culprit::Step => changed.contains(&part),
                    Culprit::Rule => is_pose || self.tallies.contains_key(&(body.kind, part)),
                };
                if !counts || is_negligible(layout, part, ahead, host) {
                    continue;
                }
                is_right &= !is_pose && culprit == Culprit::Rule;
                let misses = &mut self.tallies.entry((body.kind, part)).or_default().misses;
                let miss = misses.entry(culprit).or_insert_with(|| {
                    let [ahead, host] = [ahead, host].map(|it| show(schema, Some(it), part));
                    let field = name(schema, body, part);
                    let message = format!("`{field}` is predicted as {ahead}, and becomes {host}");
                    let (body, tick) = ((body.id, body.kind), world.tick());
                    Miss { culprit, body, part, field, tick, count: 0, message }
                });
                miss.count += 1;
            }
        }
        *self.steps.entry(body.kind).or_default() += 1;
        self.steps_predicted += u64::from(is_right);
        Some(())
    }

    /// For each kind and culprit, the first field that is wrong as a habit. The others usually
    /// follow from it.
    pub fn habits(self) -> Vec<Miss> {
        let mut habits = BTreeMap::<_, Miss>::new();
        for ((kind, _), Tally { changes, misses }) in self.tallies {
            let steps = self.steps[&kind];
            for mut miss in misses.into_values() {
                let chances = if miss.culprit == Culprit::Step { changes } else { steps };
                let least = (chances as f64 * SHARE_OF_CHANGES).max(steps as f64 * SHARE_OF_STEPS);
                let is_first =
                    habits.get(&(kind, miss.culprit)).is_none_or(|it| miss.tick < it.tick);
                if miss.count >= LEAST_MISSES && miss.count as f64 >= least && is_first {
                    let percent = (100 * miss.count).div_ceil(steps);
                    miss.message += &format!("; it is corrected after {percent}% of steps");
                    habits.insert((kind, miss.culprit), miss);
                }
            }
        }
        habits.into_values().collect()
    }
}

fn is_negligible(layout: &Layout, part: Part, a: &Entity, b: &Entity) -> bool {
    let Part::Word(at) = part else { return false };
    let column = &layout.words[at];
    let gap = (column.scalar.load(a.row.words[at]) - column.scalar.load(b.row.words[at])).abs();
    match column.scalar {
        _ if column.name.starts_with('$') => true,
        Scalar::Angle => gap.min(std::f64::consts::TAU - gap) < TOLERANCE,
        Scalar::Coordinate | Scalar::F32 | Scalar::Fix => gap < TOLERANCE,
        _ => false,
    }
}
