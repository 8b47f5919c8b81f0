//! A reader's part of a big room's roster: the leaders, and whoever's body it holds. Its own seat
//! is among the things that it owns. A watcher gets them all.

use tickroom_engine::schema::columns::seat;
use tickroom_engine::{EntityId, KindId};

use super::known::{Held, Shelf};
use super::{Picking, want_whole};
use crate::gate::published::UNKNOWN;

impl Picking<'_, '_> {
    fn has_whole_roster(&self) -> bool {
        self.schema.kind(KindId::SEAT).always_seen
    }

    pub(super) fn review_seats(&mut self) {
        let (watches, looks) = (self.turn.viewer.seat.is_none(), self.turn.looks);
        if self.frame.roster.changed_at > self.turn.seen {
            self.interest.unsettle_seats();
        }
        if self.has_whole_roster() || self.interest.seat_laps == 0 {
            return;
        }
        // Their news ranks with that of the things that are just beyond the near ones.
        let distance_squared =
            (self.schema.view.radius.unwrap_or(0.0) * self.interest.near).powi(2);
        let window = self.interest.seats.window(looks);
        let mut at = window.start;
        for _ in 0..2 * looks {
            if at == window.end {
                break;
            }
            let Some(&held) = self.interest.known.on(Shelf::Seats).get(at) else { break };
            let holder = self.frame.get(held.id).and_then(|published| published.entity.as_ref());
            let stays = holder.is_some_and(|holder| {
                let body = EntityId(holder.row.words[seat::BODY]);
                (body.0 != 0 && self.interest.known.has(body.slot()))
                    || watches
                    || self.frame.roster.leaders.contains(&held.id)
            });
            if stays {
                self.want_news(held, (Shelf::Seats, at), (distance_squared, false));
                at += 1;
            } else {
                self.forget(Shelf::Seats, at);
            }
        }
        let (length, passed) = (self.interest.known.count(Shelf::Seats), at - window.start);
        let mut is_settled = self.interest.seats.advance(passed, length) && at >= length;

        if watches {
            let full = self.wants.list.len() + looks;
            for id in self.frame.roster.viewers.iter().filter_map(|viewer| viewer.party.0) {
                let is_missing = !self.interest.known.is_on(Shelf::Seats, id.slot());
                let Some(holder) = is_missing.then(|| self.frame.get(id)).flatten() else {
                    continue;
                };
                is_settled = false;
                if !self.interest.known.has(id.slot()) && self.wants.list.len() < full {
                    want_whole(self.wants, holder, self.turn.viewer, 0.0);
                }
            }
        }
        self.interest.seat_laps -= u8::from(is_settled);
    }

    /// Follows the leaving of an entity that may have been a body.
    pub(super) fn see_off_seat_of(&mut self, id: EntityId) {
        let Some(body) = self.frame.get(id).and_then(|published| published.entity.as_ref()) else {
            // Whose it was is no longer known.
            self.interest.unsettle_seats();
            return;
        };
        let holder = body
            .seat()
            .and(body.owner())
            .filter(|holder| !self.frame.roster.leaders.contains(holder));
        let seats = self.interest.known.on(Shelf::Seats);
        if let Some(at) = holder.and_then(|holder| seats.iter().position(|held| held.id == holder))
        {
            self.forget(Shelf::Seats, at);
        }
    }

    /// A body is never sent without its seat, so a view always has a name to draw over it.
    pub(super) fn introduce_seats(&mut self) {
        if self.has_whole_roster() {
            return;
        }
        let (start, mut ids) = (self.picks.out.position(), std::mem::take(&mut self.newcomers));
        ids.retain_mut(|id| {
            let body = self.frame.get(*id).and_then(|published| published.entity.as_ref());
            let holder = body.filter(|body| body.seat().is_some()).and_then(|body| body.owner());
            holder.map(|holder| *id = holder).is_some()
        });
        if self.frame.roster.leaders_changed_at > self.turn.seen {
            ids.extend(&self.frame.roster.leaders);
        }
        let own = self.turn.viewer.party.0;
        for id in ids.into_iter().filter(|id| Some(*id) != own) {
            let known = &mut self.interest.known;
            let is_held = known.is_on(Shelf::Seats, id.slot())
                && known.on(Shelf::Seats).iter().any(|held| held.id == id);
            if !is_held && self.frame.get(id).is_some() {
                let version = self.send_news(Held { id, version: UNKNOWN });
                self.interest.known.put(Shelf::Seats, Held { id, version });
            }
        }
        self.interest.budget.spend(self.picks.out.position() - start);
    }
}
