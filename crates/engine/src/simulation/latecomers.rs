//! With `lateJoin: 'watch'`: the seats whose `join` waits for the end of a round.

use super::Simulation;
use crate::Seat;
use crate::schema::columns::{phase, seat};

impl Simulation {
    pub(super) fn is_waiting(&self, seat: Seat) -> bool {
        let found = self.schema.rounds.waiting.zip(self.world.seat(seat));
        found.is_some_and(|(column, holder)| holder.row.words[usize::from(column)] != 0)
    }

    /// Nobody is kept waiting for a round that only bots play.
    pub(super) fn look_after_latecomers(&mut self) {
        if self.schema.rounds.waiting.is_none() || !self.may_change_phase() {
            return;
        }
        let people =
            self.world.seats().filter(|(_, it)| it.row.words[seat::DRIVER] == seat::PERSON);
        let all_wait = people.map(|(seat, _)| self.is_waiting(seat)).min() == Some(true);
        if all_wait && self.world.is_round_under_way() {
            self.enter(phase::LOBBY, None);
        }
        if !self.world.is_round_under_way() {
            self.admit_latecomers();
        }
    }

    pub(super) fn admit_latecomers(&mut self) {
        let Some(column) = self.schema.rounds.waiting else { return };
        for seat in (0..self.schema.seats).map(Seat) {
            if let Some(holder) = self.world.seat(seat).filter(|_| self.is_waiting(seat)) {
                let holder = holder.id;
                self.world.set_word(holder, column.into(), 0);
                self.rule(self.schema.room_handlers.join, holder);
            }
        }
    }
}
