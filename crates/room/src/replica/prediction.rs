//! The player's own body, run ahead of the host.
//!
//! The replica's world holds the latest snapshot, and on top of it, uncommitted, the steps for the
//! ticks whose input is final, and on top of those one throwaway step for the open tick. A frame
//! takes back the throwaway step; a snapshot takes back everything, and the steps run again from
//! the host's exact values. Where that ends differently, the difference is drawn fading away.

use tickroom_engine::schema::columns::entity::{HEADING, PLACED, POS, VEL};
use tickroom_engine::{Edit, Entity, EntityId, KindId, Mark, Predictor, Rows, Seat, Tick, World};

use super::input::Input;
use super::view::{View, blend, glides, wrapped};
use crate::Time;
use crate::wire::{Snapshot, Update};

/// A correction fades with about this time constant.
const FADE: Time = Time::from_ms(100);
/// What is left of a correction below this is dropped.
const INVISIBLE: f64 = 1e-4;

pub(super) struct Prediction {
    predictor: Option<Predictor>,
    body: Option<(EntityId, KindId)>,
    /// Where the world is the latest snapshot, and where it is before the throwaway step.
    confirmed: Option<Mark>,
    before_throwaway: Option<Mark>,
    /// The last tick that has been stepped.
    reached: Tick,
    /// No step goes past this, so that a host whose ticks make no sense cannot hang the page.
    horizon: Tick,
    /// By column: what is drawn, less what is predicted.
    errors: Vec<f64>,
    faded_at: Time,
    /// What the view has yet to hear about the body.
    news: Vec<News>,
    drawn: Vec<f64>,
    values: Vec<f64>,
}

enum News {
    Enter(Entity),
    Leave(EntityId),
    Edit(EntityId, KindId, Edit),
}

/// The body's words at the last predicted tick, before a snapshot replaced them.
pub(super) struct Guess(Option<Vec<u32>>);

impl Prediction {
    pub fn new(predictor: Option<Predictor>) -> Prediction {
        Prediction {
            predictor,
            body: None,
            confirmed: None,
            before_throwaway: None,
            reached: Tick(0),
            horizon: Tick(0),
            errors: Vec::new(),
            faded_at: Time(0),
            news: Vec::new(),
            drawn: Vec::new(),
            values: Vec::new(),
        }
    }

    /// The world has been replaced, so there is nothing to take back. The body stays drawn until
    /// the next snapshot says what became of it.
    pub fn reconnect(&mut self) {
        (self.confirmed, self.before_throwaway, self.reached) = (None, None, Tick(0));
        self.errors.fill(0.0);
    }

    pub fn body(&self) -> Option<EntityId> {
        self.body.map(|(id, _)| id)
    }

    fn words<'w>(&self, world: &'w World) -> Option<&'w [u32]> {
        Some(&world.get(self.body()?)?.row.words)
    }

    fn take_back(&mut self, world: &mut World, mark: Option<Mark>) {
        let Some(mark) = mark else { return };
        world.rollback(mark, &mut |of, edit| {
            if let Some((id, kind)) = self.body.filter(|(id, _)| *id == of) {
                self.news.push(News::Edit(id, kind, edit.clone()));
            }
        });
    }

    fn take_back_throwaway(&mut self, world: &mut World) {
        let mark = self.before_throwaway.take();
        self.take_back(world, mark);
    }

    /// Returns the world to the latest snapshot, for the next to be read into it.
    pub fn rewind(&mut self, world: &mut World) -> Guess {
        self.take_back_throwaway(world);
        let guess = Guess(self.words(world).map(<[u32]>::to_vec));
        let mark = self.confirmed.take();
        self.take_back(world, mark);
        guess
    }

    /// Steps from a new snapshot up to where the prediction was. True if the body is corrected.
    pub fn replay(
        &mut self,
        world: &mut World,
        (snapshot, seat): (&Snapshot, Seat),
        input: &Input,
        Guess(guess): Guess,
    ) -> bool {
        let same_body = self.follow(world, snapshot, seat);
        self.horizon = snapshot.header.tick.after(2 * world.schema().tick_rate + 2);
        let reached = std::mem::replace(&mut self.reached, snapshot.header.tick);
        self.step_to(world, reached, input, snapshot.header.placement);

        let (Some(guess), Some(words), Some((_, kind))) = (guess, self.words(world), self.body)
        else {
            return false;
        };
        if !same_body || guess.len() != words.len() || guess[PLACED] != words[PLACED] {
            self.errors.fill(0.0);
            return false;
        }
        for (at, column) in
            world.layout(kind).words.iter().enumerate().filter(|(_, column)| column.smooth)
        {
            let error =
                self.errors[at] + column.scalar.load(guess[at]) - column.scalar.load(words[at]);
            self.errors[at] = wrapped(column.scalar, error);
        }
        let was_predicted = self.predictor.is_some() && reached >= snapshot.header.tick;
        was_predicted && (guess[POS..VEL] != words[POS..VEL] || guess[HEADING] != words[HEADING])
    }

    /// Notes what a snapshot did to the body. False if the seat has another body now.
    fn follow(&mut self, world: &World, snapshot: &Snapshot, seat: Seat) -> bool {
        let body = world.body(seat).filter(|body| body.seat() == Some(seat));
        let old = std::mem::replace(&mut self.body, body.map(|body| (body.id, body.kind)));
        if old != self.body {
            self.news.extend(old.map(|(id, _)| News::Leave(id)));
            self.news.extend(body.cloned().map(News::Enter));
            self.errors = vec![0.0; body.map_or(0, |body| body.row.words.len())];
            self.drawn.clear();
            return false;
        }
        let Some(body) = body else { return true };
        for update in &snapshot.updates {
            match update {
                Update::Whole(entity) if entity.id == body.id => {
                    self.news.push(News::Enter(entity.clone()));
                    self.drawn.clear();
                }
                Update::Changed { id, edits, .. } if *id == body.id => {
                    self.news
                        .extend(edits.iter().map(|edit| News::Edit(*id, body.kind, edit.clone())));
                }
                _ => {}
            }
        }
        true
    }

    fn step_to(&mut self, world: &mut World, tick: Tick, input: &Input, placement: u8) {
        while self.reached < tick.min(self.horizon) {
            self.reached = self.reached.next();
            if self.predictor.is_some() {
                let words = input.at(&world.schema().input, self.reached, placement);
                self.step(world, self.reached, words);
            }
        }
    }

    fn step(&mut self, world: &mut World, tick: Tick, words: Vec<u32>) {
        let (Some(predictor), Some((id, kind))) = (&mut self.predictor, self.body) else { return };
        self.confirmed.get_or_insert_with(|| world.mark());
        predictor.step(world, id, tick, &Rows { len: 1, words, lists: Vec::new() });
        let own = world.drain_edits().filter(|(of, _)| *of == id);
        self.news.extend(own.map(|(_, edit)| News::Edit(id, kind, edit)));
    }

    pub fn tell(&mut self, view: &mut impl View) {
        for news in self.news.drain(..) {
            match news {
                News::Enter(entity) => view.enter(&entity),
                News::Leave(id) => view.leave(id),
                News::Edit(id, kind, edit) => view.edit(id, kind, &edit),
            }
        }
    }

    /// Draws the body between the last final tick and the open one.
    pub fn draw(
        &mut self,
        world: &mut World,
        now: Time,
        (input, placement): (&Input, u8),
        view: &mut impl View,
    ) {
        let schema = world.schema().clone();
        self.take_back_throwaway(world);
        self.step_to(world, input.closed, input, placement);
        let from = self.words(world).map(<[u32]>::to_vec);
        if self.reached == input.closed && !input.is_hidden() {
            self.confirmed.get_or_insert_with(|| world.mark());
            self.before_throwaway = Some(world.mark());
            self.step(world, self.reached.next(), input.controls.so_far(&schema.input));
        }
        self.tell(view);
        let elapsed = now - std::mem::replace(&mut self.faded_at, now);
        let (Some(from), Some(to), Some((id, kind))) = (from, self.words(world), self.body) else {
            return;
        };
        let glide =
            glides(&schema, kind, &from, to).then_some((&from[..], to, input.controls.elapsed()));
        blend(&schema, kind, to, glide, &mut self.values);

        let kept = FADE.0 as f64 / (FADE.0 + elapsed.0.max(0)) as f64;
        let columns = &schema.kind(kind).layout.words;
        for ((value, error), column) in self.values.iter_mut().zip(&mut self.errors).zip(columns) {
            *error = if error.abs() < INVISIBLE { 0.0 } else { *error * kept };
            *value = wrapped(column.scalar, *value + *error);
        }
        if self.values != self.drawn {
            view.values(id, &self.values);
            std::mem::swap(&mut self.values, &mut self.drawn);
        }
    }
}
