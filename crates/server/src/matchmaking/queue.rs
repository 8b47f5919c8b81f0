//! The parties that are waiting, and which of them make a match. A player alone is a party of one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tickroom_engine::Schema;
use tickroom_engine::schema::matching::Preset;
use tickroom_room::{PlayerId, Time};

use super::lineup::{self, Pick, headcount};
use crate::clock;

/// How far apart ratings may be at first, and how much further for each second of waiting.
pub(super) const FIRST_REACH: f64 = 100.0;
const REACH_PER_SECOND: f64 = 50.0;
/// How long teams wait to be full before smaller ones will do.
const FILL_PATIENCE: Duration = Duration::from_secs(5);
/// How long a duel's winner waits for a challenger before another winner will do.
const WINNERS_PATIENCE: Duration = Duration::from_secs(2);

/// What the build that is being served declares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    pub preset: Preset,
    pub seats: usize,
    pub min_players: usize,
    /// One, unless the preset is `teams`.
    pub teams: usize,
    pub rated: bool,
    pub bots_after: Option<Duration>,
}

impl Format {
    pub fn of(schema: &Schema) -> Option<Format> {
        let matching = schema.matching.as_ref()?;
        Some(Format {
            preset: matching.preset,
            seats: schema.seats.into(),
            min_players: schema.rounds.min_players.into(),
            teams: if matching.preset == Preset::Teams { schema.teams.into() } else { 1 },
            rated: matching.rated,
            bots_after: matching.bots_after_ms.map(|ms| Duration::from_millis(ms.into())),
        })
    }

    pub fn team_size(&self) -> usize {
        self.seats / self.teams
    }

    pub fn takes_party_of(&self, size: usize) -> bool {
        size == self.seats || (1..=self.team_size()).contains(&size)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Party {
    pub members: Vec<PlayerId>,
    /// Its members' mean, or zero in a game that is not rated.
    pub rating: i32,
    pub since: Time,
    /// The room in which a duel's winner is waiting.
    pub home: Option<Arc<str>>,
}

impl Party {
    pub fn reach(&self, now: Time) -> i32 {
        (FIRST_REACH + REACH_PER_SECOND * clock::between(self.since, now).as_secs_f64()) as i32
    }
}

/// Parties that have left the queue to play together, each with its number.
#[derive(Debug)]
pub(super) struct Lineup {
    pub teams: Vec<Vec<(u64, Party)>>,
    /// Bots join until this many seats are taken.
    pub fill: usize,
}

/// Whether they are winners in their rooms, and their size.
type Shelf = (bool, usize);

pub(super) struct Queue {
    format: Format,
    /// By number, and so the longest waiting first.
    parties: BTreeMap<u64, Party>,
    /// Each by rating, then by number.
    shelves: BTreeMap<Shelf, BTreeSet<(i32, u64)>>,
    players: usize,
}

fn shelf_of(party: &Party) -> Shelf {
    (party.home.is_some(), party.members.len())
}

impl Queue {
    pub fn new(format: Format) -> Queue {
        Queue { format, parties: BTreeMap::new(), shelves: BTreeMap::new(), players: 0 }
    }

    pub fn players(&self) -> usize {
        self.players
    }

    pub fn get(&self, number: u64) -> Option<&Party> {
        self.parties.get(&number)
    }

    /// In the order in which they are served.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Party)> {
        let all = self.parties.iter().map(|(number, party)| (*number, party));
        all.clone().filter(|it| it.1.home.is_some()).chain(all.filter(|it| it.1.home.is_none()))
    }

    pub fn insert(&mut self, number: u64, party: Party) {
        self.shelves.entry(shelf_of(&party)).or_default().insert((party.rating, number));
        self.players += party.members.len();
        self.parties.insert(number, party);
    }

    pub fn remove(&mut self, number: u64) -> Option<Party> {
        let party = self.parties.remove(&number)?;
        self.shelves.get_mut(&shelf_of(&party))?.remove(&(party.rating, number));
        self.players -= party.members.len();
        Some(party)
    }

    /// Takes a match with this party in it out of the queue, if there is one.
    pub fn take_match(&mut self, number: u64, now: Time) -> Option<Lineup> {
        let (party, format) = (self.parties.get(&number)?, self.format);
        let (waited, size) = (clock::between(party.since, now), format.team_size());
        let candidates = self.candidates(number, party, now);
        let with_bots = format.bots_after.is_some_and(|after| waited >= after);

        let (teams, fill) = if party.members.len() == format.seats {
            (vec![vec![candidates[0]]], 0)
        } else if format.preset == Preset::Teams {
            let smallest = format.min_players.div_ceil(format.teams);
            let mut sizes = (if waited >= FILL_PATIENCE { smallest } else { size }..=size).rev();
            match sizes.find_map(|size| lineup::fill(&candidates, format.teams, size)) {
                Some(teams) => (teams, 0),
                None if with_bots => {
                    (lineup::spread(&candidates, format.teams, size), format.seats)
                }
                None => return None,
            }
        } else {
            let teams = lineup::spread(&candidates, 1, size);
            match headcount(&teams[0]) >= format.min_players {
                true => (teams, 0),
                false if with_bots => (teams, format.min_players),
                false => return None,
            }
        };
        let mut take = |pick: Pick| Some((pick.party, self.remove(pick.party)?));
        let teams = teams.into_iter().map(|team| team.into_iter().filter_map(&mut take).collect());
        Some(Lineup { teams: teams.collect(), fill })
    }

    /// The party itself, then those within its reach: the nearest in rating, then the longest waiting.
    /// It looks at no more of each size than a match could take, however long the queue is.
    fn candidates(&self, number: u64, party: &Party, now: Time) -> Vec<Pick> {
        let (rating, reach) = (party.rating, party.reach(now));
        let is_choosy = party.home.is_some() && clock::between(party.since, now) < WINNERS_PATIENCE;
        let mut found = Vec::new();
        for (&(has_home, size), shelf) in &self.shelves {
            if has_home && is_choosy {
                continue;
            }
            let most = self.format.seats / size;
            let above =
                shelf.range((rating, 0)..=(rating.saturating_add(reach), u64::MAX)).take(most);
            let below =
                shelf.range((rating.saturating_sub(reach), 0)..(rating, 0)).rev().take(most);
            // A newcomer goes to a winner who is waiting, and a winner would rather have a newcomer.
            let is_second_best = has_home == party.home.is_some();
            for &(other, of) in above.chain(below).filter(|(_, of)| *of != number) {
                let pick = Pick { party: of, size, rating: other };
                found.push(((is_second_best, other.abs_diff(rating), of), pick));
            }
        }
        found.sort_by_key(|(order, _)| *order);
        let own = Pick { party: number, size: party.members.len(), rating };
        [own].into_iter().chain(found.into_iter().map(|(_, pick)| pick)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue(
        preset: Preset,
        (min_players, seats): (usize, usize),
        parties: &[(usize, i32)],
    ) -> Queue {
        let teams = if preset == Preset::Teams { 2 } else { 1 };
        let bots_after = Some(Duration::from_secs(30));
        let mut queue =
            Queue::new(Format { preset, seats, min_players, teams, rated: true, bots_after });
        for (number, &(size, rating)) in (0..).zip(parties) {
            let members = vec![PlayerId([number as u8; 16]); size];
            queue.insert(number, Party { members, rating, since: Time(0), home: None });
        }
        queue
    }

    /// The parties in each team, and how many seats bots fill up to.
    fn take(queue: &mut Queue, number: u64, seconds: i64) -> Option<(Vec<Vec<u64>>, usize)> {
        let lineup = queue.take_match(number, Time::from_ms(1000 * seconds))?;
        let numbers = |team: &Vec<(u64, Party)>| team.iter().map(|it| it.0).collect();
        Some((lineup.teams.iter().map(numbers).collect(), lineup.fill))
    }

    #[test]
    fn the_search_takes_the_nearest_rating_widens_and_ends_with_bots() {
        let parties = [(1, 1000), (1, 1090), (1, 950), (1, 1690), (1, 9000)];
        let mut queue = queue(Preset::Duel, (2, 2), &parties);
        assert_eq!(take(&mut queue, 0, 0), Some((vec![vec![0, 2]], 0)));
        assert_eq!(take(&mut queue, 1, 9), None);
        assert_eq!(take(&mut queue, 1, 10), Some((vec![vec![1, 3]], 0)));
        assert_eq!(take(&mut queue, 4, 29), None);
        assert_eq!(take(&mut queue, 4, 30), Some((vec![vec![4]], 2)));
        assert_eq!(queue.players(), 0);
    }

    #[test]
    fn teams_are_equal_and_smaller_ones_do_after_a_wait() {
        let mut queue = queue(Preset::Teams, (4, 6), &[(1, 0), (2, 0), (1, 0), (1, 0)]);
        assert_eq!(take(&mut queue, 0, 4), None);
        assert_eq!(take(&mut queue, 0, 5), Some((vec![vec![0, 2], vec![1]], 0)));
        assert_eq!(take(&mut queue, 3, 30), Some((vec![vec![3], vec![]], 6)));
    }

    #[test]
    fn a_winner_gets_the_next_in_line_and_another_winner_only_if_there_is_none() {
        let mut queue = queue(Preset::Duel, (2, 2), &[(1, 0), (1, 0), (1, 0), (1, 0), (1, 0)]);
        for number in [0, 1, 4] {
            let party = queue.remove(number).unwrap();
            queue.insert(number, Party { home: Some("room".into()), ..party });
        }
        assert_eq!(take(&mut queue, 4, 0), Some((vec![vec![4, 2]], 0)));
        queue.remove(3);
        assert_eq!(take(&mut queue, 0, 1), None);
        assert_eq!(take(&mut queue, 0, 2), Some((vec![vec![0, 1]], 0)));
    }
}
