//! What a player's own steps do, run ahead of the host.
//!
//! The replica's world holds the latest snapshot, and on top of it, uncommitted, the steps for the
//! ticks whose input is final, and on top of those one throwaway step for the open tick. A frame
//! takes back the throwaway step; a snapshot takes back everything, and the steps run again from
//! the host's exact values. Where that ends differently, the difference is drawn fading away.

mod figure;
mod ledger;
mod run;

use figure::{Figure, Frame};
use ledger::{Ledger, Window};
use tickroom_engine::order::{SortedMap, SortedSet, sort_by_key};
use tickroom_engine::schema::columns::entity::{BORN, BORN_LATE_BY};
use tickroom_engine::{Edit, Effect, Entity, EntityId, Mark, Predictor, Seat, Tick, World};

use super::input::Input;
use super::view::{Standing, View};
use crate::Time;
use crate::wire::{Header, Snapshot, Update};

#[derive(Default)]
pub(super) struct Prediction {
    predictor: Option<Predictor>,
    /// The id of the player's seat, and of its body.
    holder: Option<EntityId>,
    body: Option<EntityId>,
    /// The host's entities that are drawn from here.
    members: SortedSet<EntityId>,
    spawns: Ledger<Provisional>,
    effects: Ledger<Effect>,
    provisional_count: u32,
    /// Where the world is the latest snapshot, and where it is before the throwaway step.
    confirmed: Option<Mark>,
    before_throwaway: Option<Mark>,
    latest: Header,
    /// The last tick that has been stepped.
    reached: Tick,
    /// By the id that the view knows.
    figures: SortedMap<EntityId, Figure>,
    drawn_at: Time,
    /// What the view has yet to hear.
    news: Vec<News>,
    edits: Vec<(EntityId, Edit)>,
}

/// A predicted spawn. Its id in the world changes from run to run.
#[derive(Clone, Copy)]
struct Provisional {
    in_view: EntityId,
    in_world: EntityId,
}

enum News {
    Confirm { provisional: EntityId, id: EntityId },
    Effect(Tick, Effect, Standing),
}

impl Prediction {
    pub fn new(predictor: Option<Predictor>) -> Prediction {
        Prediction { predictor, ..Prediction::default() }
    }

    /// The world has been replaced, so there is nothing to take back. What is drawn stays until
    /// the next snapshot says what became of it.
    pub fn reconnect(&mut self) {
        *self = Prediction {
            predictor: self.predictor.take(),
            body: self.body,
            provisional_count: self.provisional_count,
            figures: std::mem::take(&mut self.figures),
            news: std::mem::take(&mut self.news),
            ..Prediction::default()
        };
    }

    pub fn body(&self) -> Option<EntityId> {
        self.body
    }

    pub fn holder(&self) -> Option<EntityId> {
        self.holder
    }

    /// Every predicted entity that is alive, with the id that the view knows it by.
    fn living<'w>(&self, world: &'w World) -> Vec<(EntityId, &'w Entity)> {
        let spawns = self.spawns.claimed().into_iter().map(|spawn| (spawn.in_view, spawn.in_world));
        let all = self.members.iter().map(|id| (*id, *id)).chain(spawns);
        all.filter_map(|(in_view, id)| Some((in_view, world.get(id)?))).collect()
    }

    /// Undoes the steps after `tick`, which began at `mark`.
    fn take_back(&mut self, world: &mut World, mark: Option<Mark>, tick: Tick) {
        let Some(mark) = mark else { return };
        world.rollback(mark, &mut |of, edit| {
            if self.members.contains(&of) {
                self.edits.push((of, edit.clone()));
            }
        });
        self.spawns.release_after(tick);
        self.effects.release_after(tick);
    }

    fn take_back_throwaway(&mut self, world: &mut World) {
        let mark = self.before_throwaway.take();
        self.take_back(world, mark, self.reached);
    }

    /// Returns the world to the latest snapshot, for the next to be read into it.
    pub fn rewind(&mut self, world: &mut World) {
        self.take_back_throwaway(world);
        for (id, entity) in self.living(world) {
            if let Some(figure) =
                self.figures.get_mut(&id).filter(|figure| figure.kind == entity.kind)
            {
                figure.guess = Some(entity.row.words.clone());
            }
        }
        let mark = self.confirmed.take();
        self.take_back(world, mark, Tick(0));
    }

    /// Steps from a new snapshot up to where the prediction was, taking out of the snapshot the
    /// effects of the player's own steps. True if the body is corrected.
    pub fn replay(
        &mut self,
        world: &mut World,
        snapshot: &mut Snapshot,
        seat: Seat,
        input: &Input,
    ) -> bool {
        let skipped = std::mem::replace(&mut self.latest, snapshot.header).tick.next()
            != snapshot.header.tick;
        self.holder = world.seat(seat).map(|holder| holder.id);
        self.follow(world, snapshot);
        self.body = world.body(seat).map(|body| body.id).filter(|body| self.members.contains(body));
        self.match_effects(snapshot);

        let settled = input.settled(&self.latest);
        self.spawns.expire(settled).for_each(drop);
        // A snapshot that was skipped took its effects with it, so their absence says nothing.
        let retracted = self.effects.expire(settled).filter(|_| !skipped);
        self.news.extend(
            retracted.map(|(tick, effect)| News::Effect(tick, effect, Standing::Retracted)),
        );

        let reached = std::mem::replace(&mut self.reached, self.latest.stepped(world.schema()));
        self.run_to(world, reached, input);
        let mut corrected = false;
        for (id, entity) in self.living(world) {
            let moved = self
                .figures
                .get_mut(&id)
                .is_some_and(|figure| figure.correct(world.schema(), entity));
            corrected |= moved && Some(id) == self.body;
        }
        corrected && self.predictor.is_some() && reached >= self.latest.tick
    }

    /// Notes what a snapshot did to the predicted entities.
    fn follow(&mut self, world: &World, snapshot: &Snapshot) {
        let mut born = Vec::new();
        for update in &snapshot.updates {
            match update {
                Update::Whole(entity) if entity.is_predicted_by(world.schema(), self.holder) => {
                    let words = &entity.row.words;
                    if self.members.insert(entity.id)
                        && words[BORN] != 0
                        && entity.owner() == self.holder
                    {
                        born.push((
                            Window { tick: Tick(words[BORN]), late_by: words[BORN_LATE_BY] as u8 },
                            entity,
                        ));
                    }
                    if let Some(figure) = self.figures.get_mut(&entity.id) {
                        figure.stale = true;
                    }
                }
                Update::Changed { id, edits, .. } if self.members.contains(id) => {
                    self.edits.extend(edits.iter().map(|edit| (*id, edit.clone())));
                }
                _ => {}
            }
        }
        self.members.retain(|id| {
            world.get(*id).is_some_and(|entity| entity.is_predicted_by(world.schema(), self.holder))
        });

        // Within one tick, ids rise in the order of spawning.
        sort_by_key(&mut born, |(window, _)| window.tick);
        for (window, entity) in born {
            let provisional = self.spawns.confirm(window, entity.kind.0).map(|spawn| spawn.in_view);
            if let Some((provisional, figure)) = provisional
                .filter(|_| !self.figures.contains_key(&entity.id))
                .and_then(|id| Some((id, self.figures.remove(&id)?)))
            {
                self.figures.insert(entity.id, figure.restaled());
                self.news.push(News::Confirm { provisional, id: entity.id });
            }
        }
    }

    /// The effects of the player's own steps are on the body's timeline, so they do not wait.
    fn match_effects(&mut self, snapshot: &mut Snapshot) {
        let tick = snapshot.header.tick;
        for effect in snapshot.effects.extract_if(.., |effect| effect.origin.is_some()) {
            let window = Window { tick, late_by: effect.origin.map_or(0, |origin| origin.late_by) };
            let forecast = self.effects.confirm(window, effect.message);
            let standing = if forecast.is_some() { Standing::Confirms } else { Standing::Plain };
            self.news.push(News::Effect(tick, effect, standing));
        }
    }

    pub fn tell(&mut self, view: &mut impl View) {
        for news in self.news.drain(..) {
            match news {
                News::Confirm { provisional, id } => view.confirm(provisional, id),
                News::Effect(tick, effect, standing) => view.effect(tick, &effect, standing),
            }
        }
    }

    /// Draws everything between the last final tick and the open one.
    pub fn draw(&mut self, world: &mut World, now: Time, input: &Input, view: &mut impl View) {
        self.take_back_throwaway(world);
        self.run_to(world, input.closed, input);
        let mut from = SortedMap::default();
        for (id, entity) in self.living(world) {
            from.insert(id, entity.row.words.clone());
        }
        if self.reached == input.closed && !input.is_hidden() && self.predictor.is_some() {
            self.before_throwaway = Some(self.mark(world));
            let open = input.open(world.schema(), &self.latest);
            self.run(world, (self.reached.next(), input.controls.elapsed()), open);
        }
        self.tell(view);

        let living = self.living(world);
        let mut kinds = SortedMap::default();
        for (id, entity) in &living {
            kinds.insert(*id, entity.kind);
        }
        self.figures.retain(|id, figure| {
            let stays = kinds.get(id) == Some(&figure.kind);
            if !stays {
                view.leave(*id);
            }
            stays
        });
        for (id, edit) in self.edits.drain(..) {
            if let Some(figure) = self.figures.get(&id).filter(|figure| !figure.stale) {
                view.edit(id, figure.kind, &edit);
            }
        }
        let elapsed = now - std::mem::replace(&mut self.drawn_at, now);
        let frame = Frame { world, fraction: input.controls.elapsed(), elapsed };
        for (id, entity) in living {
            let figure = self.figures.entry(id).or_insert_with(|| Figure::new(entity));
            figure.draw(frame, (id, from.get(&id).map(Vec::as_slice)), entity, view);
        }
    }
}
