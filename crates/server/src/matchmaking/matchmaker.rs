//! Matchmaking as the lobby and the rooms see it. Its lock is taken before the directory's.

use std::sync::Arc;

use tickroom_engine::Schema;
use tickroom_engine::schema::matching::Venue;
use tickroom_room::{PlayerId, Refusal, Summons, venue};

use super::pool::Pool;
use super::queue::Format;
use super::tickets::Word;
use crate::clock;
use crate::directory::{Directory, Request, Visitor};
use crate::lobby::Lobby;

/// Empty for a game that declares no `match`.
#[derive(Default)]
pub(crate) struct Matchmaker(pub(super) Option<Pool>);

impl Matchmaker {
    /// For a build that pages have to reload for. Those who are waiting are told so.
    pub fn reset(&mut self, schema: &Schema) {
        for ticket in self.0.iter().flat_map(|pool| pool.tickets.values()) {
            ticket.word.send_replace(Word::Refused(Refusal::BuildChanged));
        }
        self.0 = Format::of(schema).map(Pool::new);
    }

    /// Fails if the request is for one of matchmaking's rooms, and has no business there.
    pub fn check_entry(&self, directory: &Directory, request: Request) -> Result<(), Refusal> {
        let Some(name) = request.name else { return Ok(()) };
        let is_booked = |player| self.0.as_ref().is_some_and(|it| it.bookings.awaits(player, name));
        match (venue::of(name), request.visitor) {
            (Venue::Open, _) => Ok(()),
            (_, Visitor::Player(player)) if request.is_booked || is_booked(player) => Ok(()),
            (Venue::Public, Visitor::Player(player)) if !directory.has_claim(name, player) => {
                Err(if request.resuming { Refusal::MatchOver } else { Refusal::MatchOff })
            }
            _ if directory.has_room(name) => Ok(()),
            _ => Err(Refusal::RoomOver),
        }
    }

    /// A player has had their place in a room reserved. `None` if they were not booked there.
    pub fn redeem(&mut self, player: PlayerId, room: &str) -> Option<Summons> {
        self.0.as_mut().filter(|pool| pool.bookings.awaits(player, room))?.bookings.redeem(player)
    }

    pub fn room_is_open(&mut self, lobby: &Lobby, room: &Arc<str>, is_idle: bool) {
        self.0.iter_mut().for_each(|pool| pool.room_is_open(lobby, room, is_idle));
    }

    /// Does what is due with the passing of time. False if the game has no queue.
    pub fn pass(&mut self, lobby: &Lobby) -> bool {
        self.0.iter_mut().for_each(|pool| pool.pass(lobby, clock::now()));
        lobby.metrics.queued.set(self.0.as_ref().map_or(0, |pool| pool.queue.players() as i64));
        self.0.is_some()
    }
}
