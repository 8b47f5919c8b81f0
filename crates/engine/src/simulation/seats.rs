//! People and bots taking seats and leaving them.

use super::{Record, Simulation};
use crate::schema::columns::seat;
use crate::schema::matching::contest;
use crate::{EntityId, KindId, Rows, Seat, limits};

impl Simulation {
    pub(super) fn change_seats(&mut self) {
        let mut turns = limits::SEAT_CHANGES_PER_SECOND / self.schema.tick_rate;
        while self.units_left > 0
            && turns > 0
            && let Some(record) = self.backlog.seat_changes.pop_front()
        {
            turns -= u32::from(matches!(record, Record::Join { .. } | Record::Leave { .. }));
            match record {
                Record::Join { seat, name, options } => {
                    self.leave(seat);
                    self.join(seat, seat::PERSON, &name, &options);
                }
                Record::Leave { seat } => {
                    let row = self.leave(seat);
                    self.note_departure(row);
                }
                Record::Saved { seat, values } => self.load_saved(seat, &values),
                Record::Rename { seat, name } => {
                    let fits = name.chars().count() <= limits::NAME_CHARS as usize;
                    if let Some(holder) = self.world.seat(seat).filter(|_| fits) {
                        self.world.set_list(holder.id, seat::NAME_LIST, Rows::text(&name));
                    }
                }
                Record::Away { seat, away } => self.set_seat_word(seat, seat::AWAY, away.into()),
                Record::Abandon { seat } => {
                    self.note_departure(self.world.seat(seat).map(|holder| holder.row.clone()));
                    self.set_seat_word(seat, seat::AWAY, 0);
                    self.set_seat_word(seat, seat::DRIVER, seat::BOT);
                }
                Record::Stored { round, stored } => self.settle_results(round, stored),
                Record::Venue(venue) => self.set_contest(contest::VENUE, venue as u32),
                Record::Begin { fill, rated } => self.begin_match(fill, rated),
                Record::Agent { seat, pass, name } => self.seat_agent(seat, pass, &name),
                Record::Intent { seat, pass, ticket, intent } => {
                    self.take_intent(seat, pass, ticket, &intent)
                }
                Record::Answer { question, picks } => self.take_answer(question, picks),
                Record::Team { .. }
                | Record::Command { .. }
                | Record::Input { .. }
                | Record::Late { .. } => {}
            }
        }
        self.seat_companions();
        self.add_bots(self.schema.bots.keep);
    }

    /// Companions do not count.
    pub(super) fn open_seats_taken(&self) -> usize {
        let top = (self.schema.open_seats()..self.schema.seats).map(Seat);
        self.world.all(KindId::SEAT).len() - top.filter_map(|seat| self.world.seat(seat)).count()
    }

    pub(super) fn is_person(&self, seat: Seat) -> bool {
        self.world.seat(seat).is_some_and(|holder| holder.row.words[seat::DRIVER] == seat::PERSON)
    }

    /// Until this many seats are taken.
    pub(super) fn add_bots(&mut self, fill: u16) {
        while self.units_left > 0 && self.open_seats_taken() < fill.into() {
            let mut seats = (0..self.schema.open_seats()).map(Seat);
            let Some(seat) = seats.find(|seat| self.world.seat(*seat).is_none()) else { break };
            if !self.join(seat, seat::BOT, &self.bot_name(seat), &self.schema.options.init()) {
                break;
            }
        }
        self.world.commit();
    }

    /// Keeps the words that stand in for bodies and seats that a player is not sent.
    pub(super) fn tally_seats(&mut self) {
        if let Some(column) = self.schema.view.headcount {
            let taken = self.world.all(KindId::SEAT).len() as u32;
            self.world.set_word(EntityId::ROOM, column.into(), taken);
        }
        let Some(column) = self.schema.view.score else { return };
        for seat in (0..self.schema.seats).map(Seat) {
            let score = self.world.body(seat).and_then(|body| {
                Some(body.row.words[usize::from(self.schema.kind(body.kind).score?)])
            });
            self.set_seat_word(seat, column.into(), score.unwrap_or(0));
        }
    }

    pub(super) fn set_seat_word(&mut self, seat: Seat, column: usize, word: u32) {
        if let Some(holder) = self.world.seat(seat) {
            self.world.set_word(holder.id, column, word);
        }
    }

    /// False if the room has run out of entity ids.
    pub(super) fn join(&mut self, seat: Seat, driver: u32, name: &str, options: &Rows) -> bool {
        let mut row = self.world.layout(KindId::SEAT).init();
        row.words[seat::INDEX] = seat.0.into();
        row.words[seat::DRIVER] = driver;
        row.words[seat::TEAM] = self.given_team(seat).unwrap_or_else(|| self.smallest_team());
        row.words[seat::OPTIONS..][..options.words.len()].copy_from_slice(&options.words);
        if let Some(minds) = &self.schema.ai.minds {
            let is_companion = driver != seat::PERSON && seat.0 >= self.schema.open_seats();
            row.words[minds.columns.companion] = is_companion.into();
        }
        row.lists[seat::NAME_LIST] = Rows::text(name);
        row.lists[seat::OPTION_LISTS..][..options.lists.len()].clone_from_slice(&options.lists);
        let Some(holder) = self.world.spawn(KindId::SEAT, row) else { return false };
        let is_theirs =
            |record: &mut Record| matches!(record, Record::Saved { seat: of, .. } if *of == seat);
        while let Some(Record::Saved { values, .. }) =
            self.backlog.seat_changes.pop_front_if(is_theirs)
        {
            self.load_saved(seat, &values);
        }
        match self.schema.rounds.waiting {
            Some(column) if driver == seat::PERSON && self.world.is_round_under_way() => {
                self.world.set_word(holder, column.into(), 1);
            }
            _ => self.rule(self.schema.room_handlers.join, holder),
        }
        true
    }

    fn given_team(&mut self, seat: Seat) -> Option<u32> {
        let is_theirs =
            |record: &mut Record| matches!(record, Record::Team { seat: of, .. } if *of == seat);
        match self.backlog.seat_changes.pop_front_if(is_theirs)? {
            Record::Team { team, .. } if team < self.schema.teams => Some(team.into()),
            _ => None,
        }
    }

    /// A value that waited through a change of the declarations may no longer fit, and is let go.
    fn load_saved(&mut self, seat: Seat, values: &[(String, Vec<f64>)]) {
        let Some(holder) = self.world.seat(seat).map(|holder| holder.id) else { return };
        for (name, stream) in values {
            let field = self.schema.players.saved.iter().find(|field| field.name == *name);
            let layout = &self.schema.kind(KindId::SEAT).layout;
            let parsed =
                field.map(|field| (field, Rows::parse(layout, &field.span(), &mut &stream[..])));
            if let Some((field, Ok(value))) = parsed {
                self.world.set_words(holder, field.words.start, &value.words);
                for (list, items) in field.lists.clone().zip(value.lists) {
                    self.world.set_list(holder, list, items);
                }
            }
        }
    }

    fn note_departure(&mut self, row: Option<Rows>) {
        if !self.schema.players.saved.is_empty() {
            self.output.departures.push(row);
        }
    }

    /// Returns the seat's row as the `leave` handler left it.
    pub(super) fn leave(&mut self, seat: Seat) -> Option<Rows> {
        let holder = self.world.seat(seat)?.id;
        if self.world.leader() == Some(seat) {
            self.set_contest(contest::LEADER, 0);
        }
        if !self.is_waiting(seat) {
            self.rule(self.schema.room_handlers.leave, holder);
        }
        let row = self.world.get(holder).map(|holder| holder.row.clone());
        if let Some(body) = self.world.body(seat) {
            self.world.despawn(body.id);
        }
        self.world.despawn(holder);
        self.backlog.debts.remove(&seat);
        self.backlog.commands.retain(|waiting| !waiting.is_thought_of(seat));
        self.world.commit();
        row
    }

    /// The team with the fewest seats; among those, with the fewest people; then the first.
    fn smallest_team(&self) -> u32 {
        let mut sizes = vec![(0, 0); self.schema.teams.into()];
        if sizes.is_empty() {
            return 0;
        }
        for (_, holder) in self.world.seats() {
            let (seats, people) = &mut sizes[holder.row.words[seat::TEAM] as usize];
            *seats += 1;
            *people += u32::from(holder.row.words[seat::DRIVER] == seat::PERSON);
        }
        (0..sizes.len()).min_by_key(|team| sizes[*team]).unwrap_or(0) as u32
    }

    /// The first declared name that nobody in the room has.
    fn bot_name(&self, seat: Seat) -> String {
        let unused = |name: &&String| {
            let name = Rows::text(name);
            self.world.seats().all(|(_, holder)| holder.row.lists[seat::NAME_LIST] != name)
        };
        let declared = self.schema.bots.names.iter().find(unused);
        declared.cloned().unwrap_or_else(|| format!("Bot {}", seat.0 + 1))
    }
}
