//! A room's votes, one at a time. Only the people who are connected have a say.

use super::{Simulation, Verdict};
use crate::schema::columns::{request, room, seat};
use crate::schema::matching::Venue;
use crate::schema::talk::{TopicSort, Votes, poll};
use crate::{Effect, EntityId, Rows, Seat, Tick, limits};

type Outcome = Result<(), &'static str>;

impl Simulation {
    /// `None` if the command is not about votes.
    pub(super) fn vote_command(
        &mut self,
        seat: Seat,
        command: u16,
        args: &Rows,
    ) -> Option<Verdict> {
        let schema = self.schema.clone();
        let votes = schema.talk.votes.as_ref()?;
        let outcome = match command.checked_sub(votes.first_command)? {
            0 | 1 if !self.is_person(seat) => Err("Only people vote."),
            0 => self.call_vote(votes, args.words[0], Some(seat)),
            1 => self.cast(votes, seat, args.words[0], args.words[1]),
            _ => return None,
        };
        Some(self.verdict_of(outcome))
    }

    /// `topic` is one more than a position. Without a `caller`, rules have called it.
    pub(super) fn call_vote(&mut self, votes: &Votes, topic: u32, caller: Option<Seat>) -> Outcome {
        let declared = (topic as usize).checked_sub(1).and_then(|at| votes.topics.get(at));
        let declared = declared.ok_or("There is no such vote.")?;
        let (now, rate) = (self.world.tick, self.schema.tick_rate);
        let holder = caller.and_then(|seat| self.world.seat(seat));
        if self.world.room_word(votes.poll + poll::TOPIC) != 0 {
            return Err("Another vote is under way.");
        } else if holder.is_some() && !declared.is_for_players {
            return Err("Only the game calls this vote.");
        } else if declared.sort == TopicSort::Rematch && !self.may_rematch() {
            return Err("There can be no rematch just now.");
        } else if holder.is_some_and(|holder| holder.row.words[votes.call_at] > now.0) {
            return Err("You have just called a vote. Wait a little.");
        }

        let number = self.world.room_word(votes.poll + poll::NUMBER).wrapping_add(1);
        let ends_at = now.after(limits::VOTE_SECONDS * rate).0;
        let words = [topic, number, ends_at, 0, caller.map_or(0, |seat| u32::from(seat.0) + 1)];
        self.world.set_words(EntityId::ROOM, votes.poll, &words);
        for seat in (0..self.schema.seats).map(Seat) {
            self.set_seat_word(seat, votes.ballot, 0);
        }
        if let Some(seat) = caller {
            self.set_seat_word(seat, votes.call_at, now.after(limits::CALL_GAP_SECONDS * rate).0);
        }
        Ok(())
    }

    /// In the queue's matches, the queue says who plays next.
    fn may_rematch(&self) -> bool {
        !self.world.is_round_under_way() && !self.world.is_at(Venue::Public)
    }

    /// A ballot names its vote, so that one which was slow to come cannot count in the next.
    fn cast(&mut self, votes: &Votes, seat: Seat, number: u32, option: u32) -> Outcome {
        let topic = self.open_topic(votes).map(|at| &votes.topics[at]);
        let topic = topic.filter(|_| number == self.world.room_word(votes.poll + poll::NUMBER));
        if option as usize >= topic.ok_or("That vote is over.")?.choices.len() {
            return Err("That is not one of the options.");
        }
        self.set_seat_word(seat, votes.ballot, option + 1);
        Ok(())
    }

    fn open_topic(&self, votes: &Votes) -> Option<usize> {
        (self.world.room_word(votes.poll + poll::TOPIC) as usize).checked_sub(1)
    }

    pub(super) fn vote_ends_at(&self) -> Option<Tick> {
        let votes = self.schema.talk.votes.as_ref()?;
        self.open_topic(votes).map(|_| Tick(self.world.room_word(votes.poll + poll::ENDS_AT)))
    }

    /// Counts the open vote, and closes it if its time is up or all have voted.
    pub(super) fn count_votes(&mut self) {
        let Some(ends_at) = self.vote_ends_at() else { return };
        let schema = self.schema.clone();
        let votes = schema.talk.votes.as_ref().expect("one is open");
        let at = self.open_topic(votes).expect("one is open");
        let topic = &votes.topics[at];

        let (mut counts, mut voters) = (vec![0; topic.choices.len()], 0);
        for (_, holder) in self.world.seats() {
            let words = &holder.row.words;
            let chosen = (words[votes.ballot] as usize).checked_sub(1);
            let count = chosen.and_then(|option| counts.get_mut(option));
            if words[seat::DRIVER] == seat::PERSON && (count.is_some() || words[seat::AWAY] == 0) {
                voters += 1;
                count.into_iter().for_each(|count| *count += 1);
            }
        }
        let counts = Rows { len: counts.len() as u32, words: counts, lists: Vec::new() };
        self.world.set_word(EntityId::ROOM, votes.poll + poll::VOTERS, voters);
        self.world.set_list(EntityId::ROOM, votes.counts, counts.clone());

        let is_moot = topic.sort == TopicSort::Rematch && !self.may_rematch();
        let is_over = ends_at <= self.world.tick || counts.words.iter().sum::<u32>() == voters;
        // A round cannot start while the last one's results are on their way to the disk.
        let must_wait = topic.sort == TopicSort::Rematch && !self.may_change_phase();
        if is_moot || (is_over && !must_wait) {
            let winner = sole_leader(&counts.words).filter(|_| !is_moot);
            let choice = winner.map_or(0, |option| topic.choices[option]);
            let result =
                Rows { len: 1, words: vec![at as u32 + 1, choice, voters], lists: vec![counts] };
            self.close_vote(votes, (topic.sort, winner), result);
        }
        self.world.commit();
    }

    fn close_vote(&mut self, votes: &Votes, outcome: (TopicSort, Option<usize>), result: Rows) {
        self.world.set_word(EntityId::ROOM, votes.poll + poll::TOPIC, 0);
        match (outcome, votes.bot_skill) {
            ((TopicSort::Rematch, Some(0)), _) if self.has_players() => {
                self.world.set_word(EntityId::ROOM, room::REQUEST, request::START);
            }
            ((TopicSort::Skill, Some(skill)), Some(column)) => {
                self.world.set_word(EntityId::ROOM, column, skill as u32);
            }
            _ => {}
        }
        self.world.send(EntityId::ROOM, votes.first_event + 1, result.clone(), 0);
        self.world.effects.push(Effect {
            message: votes.effect,
            payload: result,
            ..Effect::default()
        });
    }
}

/// The option with the most votes, unless there is a tie or nobody has voted.
fn sole_leader(counts: &[u32]) -> Option<usize> {
    let most = counts.iter().max().filter(|most| **most > 0)?;
    let mut leaders = (0..counts.len()).filter(|at| counts[*at] == *most);
    leaders.next().filter(|_| leaders.next().is_none())
}
