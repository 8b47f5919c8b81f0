//! Deciding a match. A side is a team in a game that has teams, and else a seat.

use super::Simulation;
use crate::order::SortedMap;
use crate::schema::columns::{phase, room, seat};
use crate::schema::matching::{Ending, Win, contest};
use crate::{EntityId, Rows, Seat};

#[derive(Default)]
pub(super) struct Side {
    seats: Vec<Seat>,
    score: f64,
    is_standing: bool,
    has_finished: bool,
    /// The tick in which its last member went out.
    out_at: u32,
}

impl Simulation {
    pub(super) fn sides(&self) -> Vec<Side> {
        let Some(matching) = &self.schema.matching else { return Vec::new() };
        let mut sides = SortedMap::<u32, Side>::default();
        for (seat, holder) in self.world.seats() {
            let (words, columns) = (&holder.row.words, &matching.columns);
            let side = sides.entry(self.side_of(seat.0.into(), words[seat::TEAM])).or_default();
            side.seats.push(seat);
            side.score += self.score(seat);
            side.is_standing |= words[columns.eliminated] == 0;
            side.has_finished |= words[columns.finished] == 1;
            side.out_at = side.out_at.max(words[columns.out_at]);
        }
        sides.into_values().collect()
    }

    fn side_of(&self, seat: u32, team: u32) -> u32 {
        if self.schema.teams > 0 { team } else { seat }
    }

    /// True if the match is decided, and its ranking has been written.
    pub(super) fn judge(&mut self, is_time_up: bool) -> bool {
        if self.schema.matching.is_none() || !self.world.is_round_under_way() {
            return false;
        }
        let schema = self.schema.clone();
        let matching = schema.matching.as_ref().expect("it was there a moment ago");
        let columns = &matching.columns;
        for seat in (0..schema.seats).map(Seat) {
            let Some(words) = self.world.seat(seat).map(|holder| &holder.row.words) else {
                continue;
            };
            let is_out = words[columns.eliminated] == 1;
            if is_out != (words[columns.out_at] != 0) {
                self.set_seat_word(
                    seat,
                    columns.out_at,
                    if is_out { self.world.tick.0 } else { 0 },
                );
            }
        }
        let sides = self.sides();
        let most = self.world.contest(contest::SIDES).unwrap_or(0).max(sides.len() as u32);
        self.set_contest(contest::SIDES, most);

        let target = self.setting(columns.score_target).or(matching.score_target);
        let merit = |side: &Side| match matching.win {
            Win::LastStanding if side.is_standing => f64::INFINITY,
            Win::LastStanding => side.out_at.into(),
            Win::FirstToScore | Win::HighScoreInTime => side.score,
            Win::FirstToFinish => u8::from(side.has_finished).into(),
        };
        let standing = sides.iter().filter(|side| side.is_standing).count();
        let is_decided = match matching.win {
            Win::LastStanding => standing == 0 || (standing == 1 && most > 1),
            Win::FirstToScore => {
                target.is_some_and(|target| sides.iter().any(|side| side.score >= target))
            }
            Win::HighScoreInTime => is_time_up,
            Win::FirstToFinish => sides.iter().any(|side| side.has_finished),
        };
        let needs_rivals = schema.rounds.min_players > 1 || matching.win == Win::LastStanding;
        let ending = match sides.len() {
            0 => Ending::Draw,
            1 if most > 1 && needs_rivals => Ending::Forfeit,
            _ if self.world.room_word(room::PHASE) != phase::LIVE => return false,
            // Whether it was won or tied follows from the results.
            _ if is_decided => Ending::None,
            _ if is_time_up => Ending::Draw,
            _ => return false,
        };
        self.set_contest(contest::ENDING, ending as u32);
        // Being ahead at the cap is not winning.
        let is_level = ending == Ending::Draw && matching.win == Win::FirstToScore;
        self.rank(&sides, |side| if is_level { 0.0 } else { merit(side) });
        true
    }

    /// For rules that end a match themselves. False in a game that has none.
    pub(super) fn rank_sides_by_score(&mut self) -> bool {
        if self.schema.matching.is_some() {
            self.rank(&self.sides(), |side| side.score);
        }
        self.schema.matching.is_some()
    }

    fn rank(&mut self, sides: &[Side], merit: impl Fn(&Side) -> f64) {
        let mut ranking = Rows::default();
        for side in sides {
            let rank = sides.iter().filter(|other| merit(other) > merit(side)).count() as u32;
            ranking.words.extend(side.seats.iter().flat_map(|seat| [seat.0.into(), rank]));
            ranking.len += side.seats.len() as u32;
        }
        self.world.set_list(EntityId::ROOM, room::RANKING_LIST, ranking);
    }

    /// A match that has no ending yet is won if one side has first place to itself.
    pub(super) fn note_ending(&mut self, results: &Rows) {
        if self.world.contest(contest::ENDING) == Some(Ending::None as u32) {
            let firsts = results.words.as_chunks().0.iter().filter(|[_, _, _, place]| *place == 1);
            let mut firsts = firsts.map(|&[seat, team, ..]| self.side_of(seat, team));
            let is_won = firsts.next().is_some_and(|first| firsts.all(|other| other == first));
            let ending = if is_won { Ending::Won } else { Ending::Draw };
            self.set_contest(contest::ENDING, ending as u32);
        }
    }
}
