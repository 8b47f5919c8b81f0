//! The round's phases, and its results.

use super::Simulation;
use crate::order::sort_by;
use crate::schema::columns::{phase, request, room, seat, storage};
use crate::{Entity, EntityId, KindId, Rows, Scalar, Seat, Tick};

impl Simulation {
    /// Before the tick's play: starts what is due to start.
    pub(super) fn open_round_phase(&mut self) {
        // A game that declares no rounds is born in its first.
        if self.world.tick == Tick(1) && self.world.room_word(room::PHASE) == phase::LIVE {
            self.rule(self.schema.room_handlers.round_start, EntityId::ROOM);
        }
        // A round that ran out in a tick with no units left ends now.
        self.end_round_by(Tick(self.world.tick.0 - 1));
        if !self.may_change_phase() {
            return;
        }
        let ready = self.schema.rounds.automatic && self.has_players() && self.starts_by_itself();
        match (self.world.room_word(room::PHASE), self.phase_ends_by(self.world.tick)) {
            (phase::LOBBY, _) | (phase::OVER, true) if ready => self.start_round(),
            (phase::OVER, true) => self.enter(phase::LOBBY, None),
            (phase::COUNTDOWN, true) => self.enter(phase::LIVE, self.live_ticks()),
            _ => {}
        }
        self.dismiss_bots();
    }

    pub(super) fn has_players(&self) -> bool {
        self.open_seats_taken() >= self.schema.rounds.min_players.into()
    }

    /// After the tick's play, so that a point scored in a round's last tick counts.
    pub(super) fn close_round_phase(&mut self) {
        self.end_round_by(self.world.tick);
    }

    /// Does what rules asked for, and ends a round whose time was up by `tick`.
    fn end_round_by(&mut self, tick: Tick) {
        if self.may_change_phase() {
            self.grant_request();
            let is_time_up =
                self.world.room_word(room::PHASE) == phase::LIVE && self.phase_ends_by(tick);
            if self.judge(is_time_up) {
                self.finish_round(true);
            } else if is_time_up {
                self.finish_round(false);
            }
        }
    }

    pub(super) fn may_change_phase(&self) -> bool {
        self.units_left > 0
            && self.world.room_word(room::STORAGE) != storage::PENDING
            && self.ending.is_none()
    }

    fn phase_ends_by(&self, tick: Tick) -> bool {
        (1..=tick.0).contains(&self.world.room_word(room::ENDS_AT))
    }

    /// Results that were late to reach the disk still become final, if they are still shown.
    pub(super) fn settle_results(&mut self, round: u32, stored: bool) {
        if round == self.world.room_word(room::NUMBER)
            && self.world.room_word(room::STORAGE) != storage::FINAL
        {
            // Views show no pending results, so a wait that ate the break would hide them for good.
            if self.world.room_word(room::STORAGE) == storage::PENDING
                && let Some(ticks) = self.schema.rounds.break_ticks
                && self.phase_ends_by(self.world.tick.after(ticks / 2))
            {
                self.enter(phase::OVER, Some(ticks));
            }
            let state = if stored { storage::FINAL } else { storage::UNSAVED };
            self.world.set_word(EntityId::ROOM, room::STORAGE, state);
        }
    }

    fn grant_request(&mut self) {
        let request = self.world.room_word(room::REQUEST);
        self.world.set_word(EntityId::ROOM, room::REQUEST, request::NONE);
        let under_way = self.world.is_round_under_way();
        match request {
            request::START => self.start_round(),
            request::LOBBY => self.enter(phase::LOBBY, None),
            request::FINISH_BY_SCORE if under_way => {
                let ranked = self.rank_sides_by_score();
                self.finish_round(ranked);
            }
            request::FINISH_BY_RANKING if under_way => self.finish_round(true),
            _ => {}
        }
    }

    /// After a restore: the phase has a timer just if the declarations now give it one.
    pub(crate) fn fit_phase_timer(&mut self) {
        let phase = self.world.room_word(room::PHASE);
        let ticks = match phase {
            phase::LIVE => self.live_ticks(),
            phase::OVER => self.schema.rounds.break_ticks,
            _ => return,
        };
        if ticks.is_some() != (self.world.room_word(room::ENDS_AT) != 0) {
            self.enter(phase, ticks);
        }
    }

    pub(super) fn enter(&mut self, phase: u32, ticks: Option<u32>) {
        let ends_at = ticks.map_or(0, |ticks| self.world.tick.after(ticks).0);
        self.world.set_word(EntityId::ROOM, room::PHASE, phase);
        self.world.set_word(EntityId::ROOM, room::ENDS_AT, ends_at);
        self.world.commit();
    }

    pub(super) fn start_round(&mut self) {
        self.admit_latecomers();
        self.reset_match();
        let number = self.world.room_word(room::NUMBER).saturating_add(1);
        self.world.set_word(EntityId::ROOM, room::NUMBER, number);
        self.world.set_word(EntityId::ROOM, room::STORAGE, storage::FINAL);
        self.world.set_list(EntityId::ROOM, room::RESULTS_LIST, Rows::default());
        match self.schema.rounds.countdown_ticks {
            0 => self.enter(phase::LIVE, self.live_ticks()),
            ticks => self.enter(phase::COUNTDOWN, Some(ticks)),
        }
        self.rule(self.schema.room_handlers.round_start, EntityId::ROOM);
    }

    fn finish_round(&mut self, ranked: bool) {
        let results = self.results(ranked);
        self.note_ending(&results);
        self.take_readings();
        self.world.set_list(EntityId::ROOM, room::RESULTS_LIST, results);
        if self.durable {
            self.world.set_word(EntityId::ROOM, room::STORAGE, storage::PENDING);
            self.output.round_ended = true;
        }
        self.enter(phase::OVER, self.schema.rounds.break_ticks);
        self.rule(self.schema.room_handlers.round_over, EntityId::ROOM);
    }

    /// Every seat that played, best first. Equals share a place, and the places after them are skipped.
    fn results(&self, ranked: bool) -> Rows {
        let ranks = self.given_ranks();
        let badness =
            |seat: Seat| if ranked { ranks[seat.index()] } else { 0.0 - self.score(seat) };
        let playing = self.world.seats().filter(|(seat, _)| !self.is_waiting(*seat));
        let mut order: Vec<(f64, Seat, &Entity)> =
            playing.map(|(seat, holder)| (badness(seat), seat, holder)).collect();
        sort_by(&mut order, |a, b| a.0.total_cmp(&b.0));

        let item = &self.world.layout(KindId::ROOM).lists[room::RESULTS_LIST].item;
        let mut results = Rows { len: order.len() as u32, ..Rows::default() };
        for (badness, seat, holder) in &order {
            let place = 1 + order.partition_point(|other| other.0 < *badness);
            let team = holder.row.words[seat::TEAM];
            let mut words = [0; 4];
            item.store(
                0,
                &[seat.0.into(), team.into(), self.score(*seat), place as f64],
                &mut words,
            );
            results.words.extend(words);
            results.lists.push(holder.row.lists[seat::NAME_LIST].clone());
        }
        results
    }

    /// By seat, the rank that rules gave to `finish`. A seat that they left out comes last.
    fn given_ranks(&self) -> Vec<f64> {
        let mut ranks = vec![f64::INFINITY; self.schema.seats.into()];
        let ranking =
            self.world.get(EntityId::ROOM).map(|room| &room.row.lists[room::RANKING_LIST]);
        for pair in ranking.iter().flat_map(|ranking| ranking.words.chunks(2)) {
            if let Some(rank) = ranks.get_mut(pair[0] as usize) {
                *rank = rank.min(pair[1].into());
            }
        }
        ranks
    }

    /// Where the field marked `score` is, on the seat or on its body, and its type.
    pub(super) fn score_column(&self, seat: Seat) -> Option<(&Entity, usize, Scalar)> {
        [self.world.seat(seat), self.world.body(seat)].into_iter().flatten().find_map(|entity| {
            let kind = self.schema.kind(entity.kind);
            let column = usize::from(kind.score?);
            Some((entity, column, kind.layout.words[column].scalar))
        })
    }

    pub(super) fn score(&self, seat: Seat) -> f64 {
        let found = self.score_column(seat);
        found.map_or(0.0, |(entity, column, scalar)| scalar.load(entity.row.words[column]))
    }
}
