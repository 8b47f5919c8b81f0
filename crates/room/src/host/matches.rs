//! A host's part in matchmaking: seating whom the queue sends, remembering who walked out, and
//! clearing the room when a match is over.

use serde::{Deserialize, Serialize};
use tickroom_engine::schema::columns::{phase, room, seat};
use tickroom_engine::schema::matching::{Ending, Preset, Venue, contest};
use tickroom_engine::{KindId, Record, Seat, World, limits};

use super::seats::Presence;
use super::{Host, HostEvent, Placing, PlayerId, RoundResult, results};
use crate::{Refusal, Time};

/// What the queue has decided for a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Summons {
    pub team: Option<u16>,
    /// Set for the player whose arrival starts the match.
    pub kickoff: Option<Kickoff>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Kickoff {
    /// Bots join until this many seats are taken.
    pub fill: u16,
    pub rated: bool,
}

/// Those who have left the latest round, with its number. This is part of the save format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Forfeits(u32, Vec<Placing>);

impl Forfeits {
    pub fn note(&mut self, world: &World, seat: Seat, player: PlayerId) {
        let counts = world.schema().matching.is_some() && world.is_round_under_way();
        let Some(holder) = world.seat(seat).filter(|_| counts) else { return };
        let round = world.room_word(room::NUMBER);
        let is_current = std::mem::replace(&mut self.0, round) == round;
        self.1.retain(|placing| is_current && placing.player != Some(player));
        if self.1.len() < limits::WHOLE_ROSTER.into() {
            let teams = &world.layout(KindId::SEAT).words[seat::TEAM].choices;
            self.1.push(Placing {
                seat,
                player: Some(player),
                name: holder.row.lists[seat::NAME_LIST].to_text(),
                team: Some(teams[holder.row.words[seat::TEAM] as usize].clone())
                    .filter(|_| world.schema().teams > 0),
                score: 0.0,
                place: 0,
                has_left: true,
            });
        }
    }

    /// Puts them last, unless they have come back.
    pub fn add_to(&self, result: &mut RoundResult) {
        let place = result.places.len() as u16 + 1;
        for placing in self.1.iter().filter(|_| self.0 == result.round) {
            if result.places.iter().all(|seated| seated.player != placing.player) {
                result.places.push(Placing { place, ..placing.clone() });
            }
        }
    }
}

impl Host {
    /// Call it just after the player's [`Host::handle_join`].
    pub fn handle_summons(&mut self, player: PlayerId, Summons { team, kickoff }: Summons) {
        if let Some((seat, team)) = self.seats.of(player).zip(team) {
            self.simulation.queue(Record::Team { seat, team });
        }
        if let Some(Kickoff { fill, rated }) = kickoff {
            self.simulation.queue(Record::Begin { fill, rated });
        }
    }

    /// After each tick. `was_over` says that a break ended in it, and `has_shrunk` that a seat was freed.
    pub(super) fn follow_match(&mut self, now: Time, was_over: bool, has_shrunk: bool) {
        let world = self.simulation.world();
        let Some(matching) = self.schema.matching.as_ref().filter(|_| world.is_at(Venue::Public))
        else {
            return;
        };
        let is_idle = world.room_word(room::PHASE) == phase::LOBBY
            && self.simulation.waiting_changes().next().is_none();
        let is_due = was_over || has_shrunk || world.tick().0.is_multiple_of(self.schema.tick_rate);
        let is_closed = matching.preset.is_closed();
        if is_closed && was_over && world.room_word(room::PHASE) == phase::LOBBY {
            let is_won = world.contest(contest::ENDING) != Some(Ending::Draw as u32);
            let first = results::placings(world, |_| None).next().map(|placing| placing.seat);
            let stays = first.filter(|_| is_won && matching.preset == Preset::Duel);
            let going = self.seats.occupants.iter().filter(|(seat, occupant)| {
                Some(**seat) != stays || !matches!(occupant.presence, Presence::Connected(_))
            });
            let before = self.events.len();
            for player in Vec::from_iter(going.map(|(_, occupant)| occupant.player)) {
                self.evict(now, player, Refusal::MatchOver);
            }
            self.farewells.extend(self.events.drain(before..));
        }
        let is_settled = self.seats.occupants.values().all(|it| it.presence != Presence::Leaving);
        if is_due && is_settled && (is_idle || !is_closed) {
            self.events.push_back(HostEvent::Open { is_idle });
        }
        if is_settled {
            self.events.extend(self.farewells.drain(..));
        }
    }
}
