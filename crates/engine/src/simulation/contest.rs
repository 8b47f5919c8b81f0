//! A round as a match: who may start it, its lobby's leader and settings, and players' own reports.
//! Each function does nothing in a game that declares no `match`.

use super::{Simulation, Verdict};
use crate::schema::Matching;
use crate::schema::columns::{phase, room, seat};
use crate::schema::matching::{Ending, MatchColumns, Venue, contest, own_command};
use crate::{Entity, EntityId, KindId, Rows, Scalar, Seat};

impl Simulation {
    pub(super) fn set_contest(&mut self, word: usize, value: u32) {
        if let Some(matching) = &self.schema.matching {
            self.world.set_word(EntityId::ROOM, matching.columns.contest + word, value);
        }
    }

    fn is_closed_match(&self) -> bool {
        let matching = self.schema.matching.as_ref();
        matching.is_some_and(|it| it.preset.is_closed()) && self.world.is_at(Venue::Public)
    }

    fn is_in_lobby(&self) -> bool {
        self.world.room_word(room::PHASE) == phase::LOBBY
    }

    pub(super) fn starts_by_itself(&self) -> bool {
        let has_leader = self.schema.matching.as_ref().is_some_and(|it| it.leader_starts);
        let waits = has_leader && self.world.is_at(Venue::Private) && self.is_in_lobby();
        !waits && !self.is_closed_match()
    }

    pub(super) fn begin_match(&mut self, fill: u16, rated: bool) {
        self.set_contest(contest::RATED, rated.into());
        self.add_bots(fill);
        // At once, so that a player who leaves in this very tick forfeits.
        if self.is_in_lobby() && self.has_players() {
            self.start_round();
        }
    }

    /// Those that made up a closed match's numbers go when it is over.
    pub(super) fn dismiss_bots(&mut self) {
        if self.is_closed_match() && self.is_in_lobby() {
            let is_bot =
                |(_, holder): &(Seat, &Entity)| holder.row.words[seat::DRIVER] == seat::BOT;
            for bot in Vec::from_iter(self.world.seats().filter(is_bot).map(|(seat, _)| seat)) {
                self.leave(bot);
            }
        }
    }

    /// Gives a lobby that has no leader the first person in it, one who is connected if any is.
    pub(super) fn keep_leader(&mut self) {
        if self.world.contest(contest::LEADER) != Some(0) || self.world.is_at(Venue::Public) {
            return;
        }
        let people =
            self.world.seats().filter(|(_, holder)| holder.row.words[seat::DRIVER] == seat::PERSON);
        if let Some((seat, _)) = people.min_by_key(|(_, holder)| holder.row.words[seat::AWAY]) {
            self.set_contest(contest::LEADER, u32::from(seat.0) + 1);
        }
    }

    /// A setting's value, if it is above zero.
    pub(super) fn setting(&self, column: Option<usize>) -> Option<f64> {
        let scalar = self.world.layout(KindId::ROOM).words[column?].scalar;
        Some(scalar.load(self.world.room_word(column?))).filter(|value| *value > 0.0)
    }

    pub(super) fn live_ticks(&self) -> Option<u32> {
        let set = self.schema.matching.as_ref().and_then(|it| self.setting(it.columns.seconds));
        set.map(|seconds| self.schema.ticks(seconds.min(1e6)).max(1))
            .or(self.schema.rounds.live_ticks)
    }

    pub(super) fn reset_match(&mut self) {
        let schema = self.schema.clone();
        let Some(Matching { columns, .. }) = &schema.matching else { return };
        for seat in (0..schema.seats).map(Seat) {
            for column in [columns.eliminated, columns.finished, columns.out_at] {
                self.set_seat_word(seat, column, 0);
            }
            self.set_score(seat, 0.0);
        }
        self.set_contest(contest::ENDING, Ending::None as u32);
        self.set_contest(contest::SIDES, self.sides().len() as u32);
    }

    fn set_score(&mut self, seat: Seat, score: f64) {
        if let Some((entity, column, scalar)) = self.score_column(seat) {
            self.world.set_word(entity.id, column, scalar.store(score));
        }
    }

    /// `None` if the command is the author's.
    pub(super) fn match_command(
        &mut self,
        seat: Seat,
        command: u16,
        args: &Rows,
    ) -> Option<Verdict> {
        let schema = self.schema.clone();
        let matching = schema.matching.as_ref()?;
        let own = command.checked_sub(matching.first_command);
        let count = own_command::REPORT + u16::from(schema.relay);
        let done = match own.filter(|own| *own < count)? {
            own_command::REPORT => self.take_report(matching, seat, args),
            _ if self.world.leader() != Some(seat) => Err("Only the lobby's leader can do that."),
            _ if self.world.is_round_under_way() => Err("A match is under way."),
            own_command::START if !self.has_players() => Err("There are not enough players yet."),
            own_command::START if !self.may_change_phase() => Err("The last match is being saved."),
            own_command::START => {
                self.start_round();
                Ok(())
            }
            other => {
                debug_assert_eq!(other, own_command::CONFIGURE);
                self.configure(&matching.columns, args)
            }
        };
        Some(self.verdict_of(done))
    }

    fn configure(&mut self, columns: &MatchColumns, args: &Rows) -> Result<(), &'static str> {
        let (words, lists) = columns.settings.clone();
        let layout = self.world.layout(KindId::ROOM);
        let given =
            |column: usize| layout.words[column].scalar.load(args.words[column - words.start]);
        if columns
            .seconds
            .into_iter()
            .chain(columns.score_target)
            .any(|column| given(column) <= 0.0)
        {
            return Err("The time and the score to play to must be above 0.");
        }
        self.world.set_words(EntityId::ROOM, words.start, &args.words);
        for (list, items) in lists.zip(&args.lists) {
            self.world.set_list(EntityId::ROOM, list, items.clone());
        }
        Ok(())
    }

    /// A report names its round, so that one which was slow to come cannot count in the next.
    fn take_report(
        &mut self,
        matching: &Matching,
        seat: Seat,
        args: &Rows,
    ) -> Result<(), &'static str> {
        let (columns, [round, what, score]) =
            (&matching.columns, [0, 1, 2].map(|word| args.words[word]));
        let now = [room::PHASE, room::NUMBER].map(|word| self.world.room_word(word));
        if now != [phase::LIVE, round] {
            return Err("That match is not being played.");
        }
        if self.world.seat(seat).is_none_or(|holder| holder.row.words[columns.eliminated] == 1) {
            return Err("You are out of this match.");
        }
        match what {
            0 => self.set_seat_word(seat, columns.eliminated, 1),
            1 => self.set_score(seat, Scalar::I32.load(score)),
            _ => self.set_seat_word(seat, columns.finished, 1),
        }
        Ok(())
    }
}
