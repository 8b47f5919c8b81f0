//! Companions and agents taking seats. A companion keeps its seat and its body whoever drives it.

use super::Mind;
use crate::schema::ai::{Minds, mind};
use crate::schema::columns::seat;
use crate::simulation::Simulation;
use crate::{Rows, Seat};

impl Simulation {
    /// Fills the top seats, and empties any that a deploy has taken from the companions.
    pub(in crate::simulation) fn seat_companions(&mut self) {
        let schema = self.schema.clone();
        let Some(of) = &schema.ai.minds else { return };
        let former = self.world.seats().filter(|(seat, holder)| {
            seat.0 < schema.open_seats() && holder.row.words[of.columns.companion] == 1
        });
        for seat in Vec::from_iter(former.map(|(seat, _)| seat)) {
            self.leave(seat);
        }
        for seat in (schema.open_seats()..schema.seats).map(Seat) {
            let is_spare = self.world.seat(seat).is_none_or(|holder| {
                holder.row.words[seat::DRIVER] == seat::BOT && !of.has(holder)
            });
            if is_spare && self.units_left > 0 {
                self.leave(seat);
                self.join(seat, seat::BOT, &self.companion_name(of, seat), &schema.options.init());
            }
        }
    }

    fn companion_name(&self, of: &Minds, seat: Seat) -> String {
        let at = usize::from(seat.0 - self.schema.open_seats());
        of.names.get(at).cloned().unwrap_or_else(|| format!("Companion {}", at + 1))
    }

    /// With an empty name, a companion keeps its own.
    pub(in crate::simulation) fn seat_agent(&mut self, seat: Seat, pass: u32, name: &str) {
        let schema = self.schema.clone();
        let Some(of) = schema.ai.minds.as_ref().filter(|_| seat.0 < schema.seats) else { return };
        let (it, is_companion) = (Mind { seat, of }, seat.0 >= schema.open_seats());
        if is_companion {
            self.seat_companions();
        }
        let holder = self.world.seat(seat);
        let resumes = holder.is_some_and(|holder| of.pass_in(holder) == Some(pass));
        if holder.is_some_and(|holder| holder.row.words[seat::DRIVER] == seat::PERSON) {
            return;
        } else if !is_companion && !resumes {
            self.leave(seat);
            if pass != 0 {
                self.join(seat, seat::AI, name, &schema.options.init());
            }
        }
        let Some(holder) = self.world.seat(seat).map(|holder| holder.id) else { return };

        let name =
            if name.is_empty() && is_companion { &self.companion_name(of, seat) } else { name };
        self.world.set_list(holder, seat::NAME_LIST, Rows::text(name));
        self.world.set_word(holder, seat::DRIVER, if pass == 0 { seat::BOT } else { seat::AI });
        self.world.set_word(holder, seat::AWAY, 0);
        self.set_own(it, mind::PASS, pass);
        // Whoever had the seat before does not count against a newcomer's pace.
        if !resumes {
            self.set_own(it, mind::LOOK_AT, 0);
            self.set_own(it, mind::GOAL_AT, 0);
        }
        self.repeat_ask(it);
    }
}
