//! Running one predicted tick: the same steps, in the same order, as the host.

use tickroom_engine::order::sort_by_key;
use tickroom_engine::schema::columns::entity::BORN;
use tickroom_engine::{Entity, EntityId, Mark, Rows, Tick, Timing, World};

use super::ledger::Window;
use super::{News, Prediction, Provisional};
use crate::replica::input::Input;
use crate::replica::view::Standing;

impl Prediction {
    pub(super) fn mark(&mut self, world: &World) -> Mark {
        self.confirmed.get_or_insert_with(|| world.mark());
        world.mark()
    }

    pub(super) fn run_to(&mut self, world: &mut World, tick: Tick, input: &Input) {
        // The limit is so that a host whose ticks make no sense cannot hang the page.
        let horizon = self.latest.tick.after(2 * world.schema().tick_rate + 2);
        while self.reached < tick.min(horizon) {
            self.reached = self.reached.next();
            if self.predictor.is_some() {
                self.run(
                    world,
                    (self.reached, 1.0),
                    input.at(world.schema(), self.reached, &self.latest),
                );
            }
        }
    }

    /// `elapsed` is how much of the tick has been drawn.
    pub(super) fn run(
        &mut self,
        world: &mut World,
        (tick, elapsed): (Tick, f64),
        (words, timing): (Vec<u32>, Timing),
    ) {
        self.mark(world);
        let mut due = self.living(world);
        sort_by_key(&mut due, |(_, entity)| match entity.seat() {
            Some(seat) => (false, seat.0.into()),
            None => (true, entity.row.words[BORN]),
        });
        let due: Vec<_> =
            due.into_iter().map(|(_, entity)| (entity.id, entity.owner() == self.holder)).collect();
        let input = Rows { len: 1, words, lists: Vec::new() };
        for (id, own) in due {
            match (Some(id) == self.body, own) {
                (true, _) => self.step(world, (id, tick, elapsed), Some(&input), timing),
                // On an own timeline the body alone can be behind the snapshot.
                _ if tick <= self.latest.tick => {}
                (_, true) => {
                    self.step(world, (id, tick, elapsed), None, Timing { late_by: 0, ..timing })
                }
                _ => self.step(world, (id, tick, elapsed), None, Timing::default()),
            }
        }
    }

    /// What the steps of others' entities emit and spawn is left for the host to report.
    fn step(
        &mut self,
        world: &mut World,
        (id, tick, elapsed): (EntityId, Tick, f64),
        input: Option<&Rows>,
        timing: Timing,
    ) {
        let Some(predictor) = &mut self.predictor else { return };
        let window = Window { tick, late_by: timing.late_by };
        let spawned =
            predictor.step(world, (id, tick), input, timing).iter().filter_map(|id| world.get(*id));
        for entity in spawned.filter(|entity| entity.owner() == self.holder) {
            let spawn = self.spawns.claim(window, entity.kind.0, || {
                // No real id has generation zero.
                self.provisional_count = self.provisional_count % (EntityId::SLOTS - 1) + 1;
                Provisional {
                    in_view: EntityId::new(self.provisional_count, 0),
                    in_world: entity.id,
                }
            });
            spawn.in_world = entity.id;
        }
        self.edits.extend(world.drain_edits().filter(|(of, _)| self.members.contains(of)));

        let body = self.body.and_then(|body| world.get(body));
        let (seat, pos) = (
            self.holder.and_then(|holder| world.owner_of(world.get(holder)?)),
            body.map(Entity::pos),
        );
        // A landing that is yet to be drawn is left for a later run of this tick.
        let ahead =
            predictor.landing().filter(|(_, fraction)| *fraction > elapsed).map(|(at, _)| at);
        for effect in world.drain_effects().filter(|effect| ahead.is_none() || effect.at != ahead) {
            if effect.origin.map(|origin| origin.owner) == self.holder && effect.reaches(seat, pos)
            {
                self.effects.claim(window, effect.message, || {
                    self.news.push(News::Effect(tick, effect.clone(), Standing::Predicted));
                    effect
                });
            }
        }
    }
}
