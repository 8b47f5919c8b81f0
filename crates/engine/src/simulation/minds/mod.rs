//! The seats that take goals: companions, and whichever an agent holds.
//!
//! All that such a seat knows is in its row, so pace, goals and open asks outlast a reconnect, a
//! restart and a deploy, and a replay needs only the agent's records. Whoever is not there to decide
//! leaves that to the game's floor.

mod asks;
mod goals;
mod looks;
mod notice;
mod seating;

pub use looks::Offer;
pub use notice::{Intent, Notice, Objection};

use super::Simulation;
use crate::schema::ai::{Minds, Phrase, mind};
use crate::schema::columns::seat;
use crate::{Effect, Entity, Rows, Seat, Tick, limits};

/// One such seat, with the declarations that go for it.
#[derive(Clone, Copy)]
struct Mind<'s> {
    seat: Seat,
    of: &'s Minds,
}

impl Minds {
    fn has(&self, holder: &Entity) -> bool {
        let words = &holder.row.words;
        words[seat::DRIVER] == seat::AI || words[self.columns.companion] == 1
    }

    /// Of the agent that holds a seat.
    pub fn pass_in(&self, holder: &Entity) -> Option<u32> {
        Some(holder.row.words[self.columns.own + mind::PASS]).filter(|pass| *pass != 0)
    }

    pub fn goal_of(&self, holder: &Entity) -> Option<Phrase> {
        self.goals.phrase_at(&holder.row.words[self.columns.goal..])
    }

    /// Whether the goal answers an ask, so that only the answer to another can replace it.
    pub fn is_committed(&self, holder: &Entity) -> bool {
        self.goal_of(holder).is_some() && holder.row.words[self.columns.own + mind::CARRIED] == 1
    }
}

impl Simulation {
    pub(super) fn has_minds(&self) -> bool {
        let minds = self.schema.ai.minds.as_ref();
        minds.is_some_and(|minds| self.world.seats().any(|(_, holder)| minds.has(holder)))
    }

    /// Before the steps, so that `think` carries out in this tick what is decided in it.
    pub(super) fn run_minds(&mut self) {
        let schema = self.schema.clone();
        let Some(of) = &schema.ai.minds else { return };
        let seats = self.world.seats().filter(|(_, holder)| of.has(holder));
        for seat in Vec::from_iter(seats.map(|(seat, _)| seat)) {
            if self.units_left > 0 {
                self.run_mind(Mind { seat, of });
                self.world.commit();
            }
        }
    }

    fn run_mind(&mut self, it: Mind) {
        // A deploy has changed the vocabulary, so the arguments that the seat has may mean anything.
        if self
            .own_list(it, mind::FITS_LIST)
            .first()
            .is_some_and(|it_was| *it_was != it.of.fingerprint)
        {
            self.end_goal(it, goals::Status::Failed);
            if self.open_ask(it).is_some() {
                self.close_ask(it, asks::Status::Unanswered);
            }
            self.set_own(it, mind::LOOK_AT, 0);
        }
        if self.has_come(it, mind::GOAL_UNTIL) {
            self.end_goal(it, goals::Status::Expired);
        }
        if self.has_come(it, mind::LOOK_AT) {
            self.look(it);
        }
        let (holder, is_held) = (self.holder(it), self.is_held(it));
        if holder.row.words[it.of.columns.asked] == 1 {
            let patience = if is_held { limits::ANSWER_SECONDS } else { 0 };
            if self.ticks_after(it, mind::ASKED_AT, patience) == 0 {
                self.run_floor(it, true);
            }
        } else if !is_held && self.has_come(it, mind::GOAL_AT) {
            let has_changed = self.own(it, mind::HAS_CHANGED) == 1;
            if it.of.goal_of(holder).is_none() || (has_changed && !it.of.is_committed(holder)) {
                self.run_floor(it, false);
            }
        }
    }

    fn holder(&self, it: Mind) -> &Entity {
        self.world.seat(it.seat).expect("no handler can empty a seat")
    }

    /// Whether an agent is connected to it.
    fn is_held(&self, it: Mind) -> bool {
        let words = &self.holder(it).row.words;
        words[seat::DRIVER] == seat::AI && words[seat::AWAY] == 0
    }

    fn own(&self, it: Mind, word: usize) -> u32 {
        self.holder(it).row.words[it.of.columns.own + word]
    }

    fn set_own(&mut self, it: Mind, word: usize, value: u32) {
        self.set_seat_word(it.seat, it.of.columns.own + word, value);
    }

    fn own_list(&self, it: Mind, list: usize) -> &[u32] {
        &self.holder(it).row.lists[it.of.columns.own_lists + list].words
    }

    fn set_own_list(&mut self, it: Mind, list: usize, words: Vec<u32>) {
        let (id, list) = (self.holder(it).id, it.of.columns.own_lists + list);
        self.world.set_list(id, list, Rows { len: words.len() as u32, words, lists: Vec::new() });
    }

    fn has_come(&self, it: Mind, word: usize) -> bool {
        self.ticks_after(it, word, 0) == 0
    }

    /// How many ticks are left until so many seconds after the tick in this word.
    fn ticks_after(&self, it: Mind, word: usize, seconds: u32) -> u32 {
        self.ticks_until(self.own(it, word), seconds)
    }

    fn ticks_until(&self, from: u32, seconds: u32) -> u32 {
        Tick(from).after(seconds * self.schema.tick_rate).0.saturating_sub(self.world.tick.0)
    }

    fn set_own_in(&mut self, it: Mind, word: usize, seconds: u32) {
        self.set_own(it, word, self.world.tick.after(seconds * self.schema.tick_rate).0);
    }

    fn notify(&mut self, it: Mind, notice: Notice) {
        if self.is_held(it) {
            self.output.notices.push((it.seat, notice));
        }
    }

    /// Emits one of the effects from [`Minds::first_effect`] on. Where there are teams, what an AI
    /// plans and is asked is its team's secret.
    fn show(&mut self, it: Mind, effect: u16, head: &[u32], phrase: Vec<u32>) {
        let words = [&[it.seat.0.into()], head, &phrase].concat();
        let team = || self.world.teammates(it.seat).map(|(seat, _)| seat).collect();
        let effect = Effect {
            message: it.of.first_effect + effect,
            payload: Rows { len: 1, words, lists: Vec::new() },
            to: (self.schema.teams > 0).then(team),
            ..Effect::default()
        };
        self.world.effects.push(effect);
    }
}
