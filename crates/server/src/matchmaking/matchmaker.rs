//! Each ticket's way from the queue to a seat, and back.
//!
//! Its lock is taken before the directory's. A player is in exactly one of four states: gathering
//! with their party, queued, booked, or none of these, which is playing.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use tickroom_engine::Schema;
use tickroom_engine::schema::matching::{Preset, Venue};
use tickroom_room::{Kickoff, PlayerId, Refusal, Summons, Time, venue};
use tokio::sync::watch;

use super::arenas::Arenas;
use super::bookings::{Bookings, Group};
use super::codes;
use super::queue::{Format, Lineup, Party, Queue};
use crate::clock;
use crate::directory::{Directory, Request, Visitor};
use crate::identity::random_name;
use crate::lobby::Lobby;
use crate::worker::Nudge;

/// Those further back than this are told their place only in every eighth pass.
const FRONT: usize = 100;

/// The latest word to a page.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Word {
    Waiting(Waiting),
    /// The number tells one booking of a room from the next.
    Room(Arc<str>, u64),
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Waiting {
    /// From 1. A party that is still gathering has none.
    position: Option<usize>,
    waiting_for: Lack,
    /// How many more it would take.
    needed: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Lack {
    #[default]
    Party,
    Players,
    /// There are enough, but not of the right ratings or party sizes.
    FairMatch,
}

pub(super) struct Ticket {
    pub word: watch::Sender<Word>,
    pub rating: i32,
    /// The secret that a party's members share, and how many they are.
    pub party: Option<(String, usize)>,
    /// Whether they would stay on as a duel's winner.
    pub stays: bool,
    /// Their party's number, while it is in the queue.
    pub queued: Option<u64>,
    /// When they were last booked while waiting in their room, as a winner.
    pub booked_at: Option<Time>,
}

impl Ticket {
    /// Their room may not have heard yet, and so still takes them to be waiting.
    fn was_just_booked(&self) -> bool {
        self.booked_at.is_some_and(|at| clock::now() - at < Time::from_ms(500))
    }
}

/// Empty for a game that declares no `match`.
#[derive(Default)]
pub(crate) struct Matchmaker(pub(super) Option<Pool>);

pub(super) struct Pool {
    pub format: Format,
    tickets: HashMap<PlayerId, Ticket>,
    gathering: HashMap<(String, usize), Vec<PlayerId>>,
    queue: Queue,
    bookings: Bookings,
    arenas: Arenas,
    last_number: u64,
    passes: u64,
}

impl Matchmaker {
    /// For a build that pages have to reload for. Those who are waiting are told so.
    pub fn reset(&mut self, schema: &Schema) {
        for ticket in self.0.iter().flat_map(|pool| pool.tickets.values()) {
            ticket.word.send_replace(Word::Refused(Refusal::BuildChanged));
        }
        self.0 = Format::of(schema).map(|format| Pool {
            format,
            tickets: HashMap::new(),
            gathering: HashMap::new(),
            queue: Queue::new(format),
            bookings: Bookings::default(),
            arenas: Arenas::default(),
            last_number: 0,
            passes: 0,
        });
    }

    /// Fails if the request is for one of matchmaking's rooms, and has no business there.
    pub fn check_entry(&self, directory: &Directory, request: Request) -> Result<(), Refusal> {
        let Some(name) = request.name else { return Ok(()) };
        let is_booked = |player| self.0.as_ref().is_some_and(|it| it.bookings.awaits(player, name));
        match (venue::of(name), request.visitor) {
            (Venue::Open, _) => Ok(()),
            (_, Visitor::Player(player)) if is_booked(player) => Ok(()),
            (Venue::Public, Visitor::Player(player)) if !directory.has_claim(name, player) => {
                Err(if request.resuming { Refusal::MatchOver } else { Refusal::MatchOff })
            }
            _ if directory.has_room(name) => Ok(()),
            _ => Err(Refusal::RoomOver),
        }
    }

    /// A request has had its place reserved.
    pub fn redeem(&mut self, request: Request) -> Summons {
        let (Some(pool), Some(name), Visitor::Player(player)) =
            (&mut self.0, request.name, request.visitor)
        else {
            return Summons::default();
        };
        let is_booked = pool.bookings.awaits(player, name);
        is_booked.then(|| pool.bookings.redeem(player)).flatten().unwrap_or_default()
    }

    /// Its room calls this on its own thread, so nothing happens in it meanwhile.
    pub fn room_is_open(&mut self, lobby: &Lobby, room: &Arc<str>, is_idle: bool) {
        self.0.iter_mut().for_each(|pool| pool.room_is_open(lobby, room, is_idle));
    }

    /// Does what is due with the passing of time.
    pub fn pass(&mut self, lobby: &Lobby) {
        self.0.iter_mut().for_each(|pool| pool.pass(lobby, clock::now()));
        lobby.metrics.queued.set(self.0.as_ref().map_or(0, |pool| pool.queue.players() as i64));
    }
}

impl Pool {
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

    pub fn open_lobby(&mut self, lobby: &Lobby, player: PlayerId) {
        let is_unused = |code: &String| lobby.directory.lock().room_with_code(code).is_none();
        let code = std::iter::repeat_with(codes::random).find(is_unused).expect("it is endless");
        let party = Party { members: vec![player], rating: 0, since: clock::now(), home: None };
        let room = venue::private(&code, &random_name()).into();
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
        let needed = self.format.min_players.saturating_sub(self.queue.players());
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
            if let Some(sitting) = lobby.directory.lock().sitting(&room) {
                let winner = parties[0].1.members[0];
                lobby.services.workers.nudge(sitting.place, winner, Nudge::Begin(kickoff));
            }
            return;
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

    fn room_is_open(&mut self, lobby: &Lobby, room: &Arc<str>, is_idle: bool) {
        let Some(sitting) = lobby.directory.lock().sitting(room) else { return };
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

    fn pass(&mut self, lobby: &Lobby, now: Time) {
        self.passes += 1;
        self.arenas.forget_silent(now);
        for player in self.bookings.overdue(now) {
            self.tell(player, Word::Refused(Refusal::TimedOut));
            self.withdraw(lobby, player);
        }
        for number in Vec::from_iter(self.queue.iter().map(|(number, _)| number)) {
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

fn free_seats(lobby: &Lobby, bookings: &Bookings, seats: usize) -> impl Fn(&str) -> usize {
    move |room| {
        seats.saturating_sub(lobby.directory.lock().headcount(room) + bookings.awaited_in(room))
    }
}

/// The word follows any join that is on its way, so a player who has only a reservation goes too.
fn clear(lobby: &Lobby, room: &str, refusal: Refusal, goes: impl Fn(&PlayerId) -> bool) {
    let directory = lobby.directory.lock();
    let Some(sitting) = directory.sitting(room) else { return };
    for player in sitting.players.into_iter().filter(goes) {
        lobby.services.workers.nudge(sitting.place, player, Nudge::Evict(refusal.clone()));
    }
}
