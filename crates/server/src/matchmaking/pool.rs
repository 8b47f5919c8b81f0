//! Each ticket's way from the queue to a seat, and back.
//!
//! A player is in exactly one of four states: gathering
//! with their party, queued, booked, or none of these, which is playing.

use std::collections::HashMap;
use std::sync::Arc;

use tickroom_engine::schema::matching::Preset;
use tickroom_room::{Kickoff, PlayerId, Refusal, Time, venue};
use tokio::sync::watch;

use super::arenas::Arenas;
use super::bookings::{Bookings, Group};
use super::queue::{Format, Lineup, Party, Queue};
use super::refills::{clear, free_seats};
use super::tickets::{Lack, Ticket, Waiting, Word};
use crate::clock;
use crate::cluster::Tiding;
use crate::identity::random_name;
use crate::lobby::Lobby;

/// How long a pass may search, since rooms wait for its lock. The next goes on from there.
const PASS_BUDGET: Time = Time::from_ms(15);
/// Those further back than this are told their place only in every eighth pass.
const FRONT: usize = 100;

pub(super) struct Pool {
    pub format: Format,
    pub tickets: HashMap<PlayerId, Ticket>,
    gathering: HashMap<(String, usize), Vec<PlayerId>>,
    pub queue: Queue,
    pub bookings: Bookings,
    pub arenas: Arenas,
    last_number: u64,
    passes: u64,
    /// The parties that a pass had no time for, last first.
    untried: Vec<u64>,
}

impl Pool {
    pub fn new(format: Format) -> Pool {
        Pool {
            format,
            tickets: HashMap::new(),
            gathering: HashMap::new(),
            queue: Queue::new(format),
            bookings: Bookings::default(),
            arenas: Arenas::default(),
            last_number: 0,
            passes: 0,
            untried: Vec::new(),
        }
    }

    fn number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn tell(&self, player: PlayerId, word: Word) {
        if let Some(ticket) = self.tickets.get(&player) {
            ticket.word.send_if_modified(|last| std::mem::replace(last, word.clone()) != word);
        }
    }

    /// Takes a ticket, in place of any that the player had.
    pub fn issue(&mut self, lobby: &Lobby, player: PlayerId, ticket: Ticket) {
        self.tell(player, Word::Refused(Refusal::Replaced));
        self.withdraw(lobby, player);
        self.tickets.insert(player, ticket);
    }

    pub fn holds(&self, player: PlayerId, word: &watch::Receiver<Word>) -> bool {
        self.tickets.get(&player).is_some_and(|ticket| ticket.word.subscribe().same_channel(word))
    }

    /// Sends a player to a room that they may enter without a booking.
    pub fn direct(&mut self, player: PlayerId, room: Arc<str>) {
        let number = self.number();
        self.tell(player, Word::Room(room, number));
    }

    pub fn open_lobby(&mut self, lobby: &Lobby, player: PlayerId, code: &str) {
        let party = Party { members: vec![player], rating: 0, since: clock::now(), home: None };
        let room = venue::private(code, &random_name()).into();
        self.book(lobby, room, vec![vec![(0, party)]], None);
    }

    /// Puts a player with their party, and that in the queue once it is whole.
    pub fn enter(&mut self, lobby: &Lobby, player: PlayerId, home: Option<Arc<str>>) {
        let members = match self.tickets[&player].party.clone() {
            None => vec![player],
            Some(key) => {
                let members = self.gathering.entry(key.clone()).or_default();
                members.push(player);
                if members.len() < key.1 {
                    return self.tell_gathering(&key);
                }
                self.gathering.remove(&key).unwrap_or_default()
            }
        };
        let total: i32 = members.iter().map(|member| self.tickets[member].rating).sum();
        let rating = total / members.len() as i32;
        let number = self.number();
        self.enqueue(number, Party { members, rating, since: clock::now(), home });
        self.serve(lobby, number);
    }

    fn tell_gathering(&self, key: &(String, usize)) {
        let members = self.gathering.get(key).map_or(&[][..], |members| members);
        let waiting = Waiting { needed: key.1 - members.len(), ..Waiting::default() };
        members.iter().for_each(|member| self.tell(*member, Word::Waiting(waiting)));
    }

    fn enqueue(&mut self, number: u64, party: Party) {
        for member in &party.members {
            self.tickets.get_mut(member).expect("a party is of tickets").queued = Some(number);
        }
        self.queue.insert(number, party);
    }

    /// Finds a queued party a match, or tells it that it waits.
    fn serve(&mut self, lobby: &Lobby, number: u64) {
        self.try_match(lobby, number, clock::now());
        if let Some(party) = self.queue.get(number) {
            let behind = self.queue.players() - party.members.len();
            self.tell_place(party, if party.home.is_some() { 1 } else { behind + 1 });
        }
    }

    fn tell_place(&self, party: &Party, position: usize) {
        let (Format { min_players, seats, teams, .. }, queued) =
            (self.format, self.queue.players());
        // Teams that could start smaller first wait a while to be full.
        let wanted = if teams > 1 && queued >= min_players { seats } else { min_players };
        let needed = wanted.saturating_sub(queued);
        let waiting_for = if needed > 0 { Lack::Players } else { Lack::FairMatch };
        let waiting = Waiting { position: Some(position), waiting_for, needed };
        party.members.iter().for_each(|member| self.tell(*member, Word::Waiting(waiting)));
    }

    /// Takes a player out of whatever they are waiting for. A seat in a match that has begun stays.
    pub fn withdraw(&mut self, lobby: &Lobby, player: PlayerId) {
        let Some(ticket) = self.tickets.remove(&player) else { return };
        if let Some(key) = &ticket.party
            && let Some(members) = self.gathering.get_mut(key)
        {
            members.retain(|member| *member != player);
            if members.is_empty() {
                self.gathering.remove(key);
            }
            self.tell_gathering(key);
        }
        if let Some(party) = ticket.queued.and_then(|number| self.queue.remove(number)) {
            self.regather(lobby, &party);
        }
        if self.bookings.group_of(player).is_some_and(|group| group.is_closed) {
            let group = self.bookings.call_off(player).expect("they have a group");
            self.disband(lobby, group);
        } else {
            self.bookings.stop_awaiting(player);
        }
    }

    /// For a party that has lost a member.
    fn regather(&mut self, lobby: &Lobby, party: &Party) {
        for member in &party.members {
            if let Some(ticket) = self.tickets.get_mut(member) {
                ticket.queued = None;
                self.enter(lobby, *member, None);
            }
        }
    }

    /// Those who have reached the room are sent out again, and all get their places back.
    fn disband(&mut self, lobby: &Lobby, group: Group) {
        let stays = |player: &PlayerId| {
            let is_host = |party: &Party| party.home.as_ref() == Some(&group.room);
            group.parties.iter().any(|(_, party)| is_host(party) && party.members.contains(player))
        };
        clear(lobby, &group.room, Refusal::MatchOff, |player| !stays(player));
        let (whole, broken): (Vec<_>, Vec<_>) =
            group.parties.into_iter().partition(|(_, party)| {
                party.members.iter().all(|member| self.tickets.contains_key(member))
            });
        // One who was moving to another winner's room may have left their own by now.
        let mut numbers = Vec::new();
        for (number, mut party) in whole {
            party.home.take_if(|home| *home != group.room);
            self.enqueue(number, party);
            numbers.push(number);
        }
        numbers.into_iter().for_each(|number| self.serve(lobby, number));
        broken.iter().for_each(|(_, party)| self.regather(lobby, party));
    }

    fn try_match(&mut self, lobby: &Lobby, number: u64, now: Time) {
        let Some(party) = self.queue.get(number) else { return };
        let Format { preset, seats, rated, .. } = self.format;
        if preset == Preset::Arena {
            let (places, reach) = (party.members.len(), (party.rating, party.reach(now)));
            let free_in = free_seats(lobby, &self.bookings, seats);
            if let Some(room) = self.arenas.find(places, reach, free_in) {
                let party = self.queue.remove(number).expect("it was there a moment ago");
                return self.book(lobby, room, vec![vec![(number, party)]], None);
            }
        }
        let rating = party.rating;
        let Some(Lineup { teams, fill }) = self.queue.take_match(number, now) else { return };
        let mut parties = teams.iter().flatten().map(|(_, party)| party);
        // Friends who play each other could trade wins.
        let rated = rated && (preset == Preset::Arena || parties.clone().count() > 1);
        let home = parties.find_map(|party| party.home.clone());
        let room = home.unwrap_or_else(|| venue::public(&random_name()).into());
        if preset == Preset::Arena {
            self.arenas.note(&room, Some(rating), now);
        }
        self.book(lobby, room, teams, Some(Kickoff { fill: fill as u16, rated }));
    }

    fn book(
        &mut self,
        lobby: &Lobby,
        room: Arc<str>,
        teams: Vec<Vec<(u64, Party)>>,
        kickoff: Option<Kickoff>,
    ) {
        let (mut awaited, mut parties) = (HashMap::new(), Vec::new());
        let (booking, has_teams) = (self.number(), teams.len() > 1);
        for (team, members) in (0..).zip(teams) {
            for (number, party) in members {
                for &member in &party.members {
                    let ticket = self.tickets.get_mut(&member).expect("a party is of tickets");
                    ticket.queued = None;
                    ticket.booked_at = party.home.is_some().then(clock::now);
                    self.tell(member, Word::Room(Arc::clone(&room), booking));
                    if party.home.as_ref() != Some(&room) {
                        awaited.insert(member, has_teams.then_some(team));
                    }
                }
                parties.push((number, party));
            }
        }
        // A winner who is to meet a bot has nobody to wait for.
        if let (true, Some(kickoff)) = (awaited.is_empty(), kickoff) {
            return lobby.nudge_in(&room, vec![parties[0].1.members[0]], Tiding::Begin(kickoff));
        }
        let is_closed = kickoff.is_some() && self.format.preset.is_closed();
        self.bookings.add(Group {
            room,
            parties,
            awaited,
            kickoff,
            is_closed,
            made_at: clock::now(),
        });
    }

    pub fn pass(&mut self, lobby: &Lobby, now: Time) {
        self.passes += 1;
        self.arenas.forget_silent(now);
        for player in self.bookings.overdue(now) {
            self.tell(player, Word::Refused(Refusal::TimedOut));
            self.withdraw(lobby, player);
        }
        if self.untried.is_empty() {
            self.untried.extend(self.queue.iter().map(|(number, _)| number));
            self.untried.reverse();
        }
        while let Some(number) = self.untried.pop_if(|_| clock::now() - now < PASS_BUDGET) {
            self.try_match(lobby, number, now);
        }
        let mut position = 1;
        for (_, party) in self.queue.iter() {
            if position <= FRONT || self.passes.is_multiple_of(8) {
                self.tell_place(party, position);
            }
            position += party.members.len();
        }
    }
}
