//! What becomes of a public room that has seats to fill.

use std::sync::Arc;

use tickroom_engine::schema::matching::Preset;
use tickroom_room::{PlayerId, Refusal};

use super::bookings::Bookings;
use super::pool::Pool;
use crate::clock;
use crate::cluster::Tiding;
use crate::lobby::Lobby;

impl Pool {
    pub fn room_is_open(&mut self, lobby: &Lobby, room: &Arc<str>, is_idle: bool) {
        let Some(sitting) = lobby.company(room) else { return };
        let is_waiting = is_idle && !sitting.is_awaited && self.bookings.awaited_in(room) == 0;
        if self.format.preset == Preset::Arena {
            let free_in = free_seats(lobby, &self.bookings, self.format.seats);
            let (places, has_bots) = (sitting.players.len(), self.format.bots_after.is_some());
            // Too few to play are better off where others are, or in the queue that leads to bots.
            if places == 0
                || is_waiting && (has_bots || self.arenas.has_other_for(room, places, free_in))
            {
                self.arenas.forget(room);
                return clear(lobby, room, Refusal::MatchOver, |_| true);
            }
            return self.arenas.note(room, None, clock::now());
        }
        match sitting.players[..] {
            _ if !is_waiting => {}
            [winner] if self.format.preset == Preset::Duel => match self.tickets.get(&winner) {
                // Their page is reconnecting, and will be asked about again.
                None => {}
                Some(ticket) if ticket.queued.is_some() || ticket.was_just_booked() => {}
                Some(_) if self.bookings.group_of(winner).is_some() => {}
                Some(ticket) if ticket.stays && ticket.party.is_none() => {
                    self.enter(lobby, winner, Some(Arc::clone(room)));
                }
                Some(_) => clear(lobby, room, Refusal::MatchOver, |_| true),
            },
            _ => clear(lobby, room, Refusal::MatchOver, |_| true),
        }
    }
}

pub(super) fn free_seats(
    lobby: &Lobby,
    bookings: &Bookings,
    seats: usize,
) -> impl Fn(&str) -> usize {
    move |room| seats.saturating_sub(lobby.headcount(room) + bookings.awaited_in(room))
}

pub(super) fn clear(lobby: &Lobby, room: &str, refusal: Refusal, goes: impl Fn(&PlayerId) -> bool) {
    let players = lobby.company(room).into_iter().flat_map(|company| company.players);
    lobby.nudge_in(room, players.filter(goes).collect(), Tiding::evict(&refusal));
}
