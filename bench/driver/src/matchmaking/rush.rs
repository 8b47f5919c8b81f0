//! Thousands ask for a match at once, and each waits to be told a room.

use std::collections::HashMap;
use std::ops::Range;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde::Serialize;

use super::ticket::{Ticket, wish};
use crate::options::Options;
use crate::process::PATIENCE;
use crate::sides::served::Served;

/// A handshake waits for its answer, so it takes several at once to keep the server busy.
const DIALLERS: usize = 8;

pub struct Preset {
    pub name: &'static str,
    pub game: &'static str,
    /// Each party's size is drawn from these.
    pub parties: &'static [usize],
}

/// `docs/benchmarks.md` describes these.
#[derive(Clone, Copy, Serialize)]
pub struct Rush {
    pub players: usize,
    pub rooms: usize,
    pub matched_ms: f64,
    pub sending_ms: f64,
    pub server_cpu_ms: f64,
    pub with_connecting_ms: f64,
}

/// Queues as many of `most` as fill whole rooms.
pub fn run(options: &Options, preset: &Preset, most: u32) -> Result<Rush> {
    // The first to greet holds back their wish until the last has, which no page does.
    let patience = PATIENCE.as_secs().to_string();
    let served = Served::start(options, preset.game, None, &["--hello-timeout", &patience])?;
    let (build, schema) = served.manifest()?;
    let seats = usize::from(schema.seats);
    let players = most as usize / seats * seats;

    let mut rng = Rng::with_seed(1);
    let parties = draw_parties(preset.parties, players, &mut rng);
    let mut wishes = Vec::new();
    for (number, party) in parties.iter().enumerate() {
        let named = (party.len() > 1).then(|| (format!("party-{number}"), party.len()));
        wishes.extend(party.clone().map(|player| (player, wish(named.clone()))));
    }
    // A party's members do not arrive together.
    rng.shuffle(&mut wishes);

    let dialled_at = Instant::now();
    let mut tickets = greet_all(&served.url, build, players)?;
    let (cpu_before, wished_at) = (served.server.cpu_time()?, Instant::now());
    for (player, wish) in &wishes {
        tickets[*player].send(wish.clone())?;
    }
    let sent_at = Instant::now();
    let mut rooms = vec![String::new(); players];
    for (player, _) in &wishes {
        rooms[*player] = tickets[*player].await_room()?;
    }
    let (matched_at, cpu_after) = (Instant::now(), served.server.cpu_time()?);
    // It would otherwise match again the opponents of each ticket that closes.
    drop(served);

    let ms = |from: Instant, to: Instant| (to - from).as_secs_f64() * 1e3;
    Ok(Rush {
        players,
        rooms: count_rooms(&rooms, &parties, seats)?,
        matched_ms: ms(wished_at, matched_at),
        sending_ms: ms(wished_at, sent_at),
        server_cpu_ms: (cpu_after - cpu_before).as_secs_f64() * 1e3,
        with_connecting_ms: ms(dialled_at, matched_at),
    })
}

/// Divides the players' numbers. A party that would not fit at the end is a player alone.
fn draw_parties(sizes: &[usize], players: usize, rng: &mut Rng) -> Vec<Range<usize>> {
    let (mut parties, mut next) = (Vec::new(), 0);
    while next < players {
        let size = rng.choice(sizes).filter(|size| next + **size <= players).unwrap_or(&1);
        parties.push(next..next + size);
        next += size;
    }
    parties
}

/// Returns once every player has been told their rating.
fn greet_all(url: &str, build: [u8; 8], players: usize) -> Result<Vec<Ticket>> {
    let greet = |share: usize| -> Result<Vec<Ticket>> {
        let numbers = players * share / DIALLERS..players * (share + 1) / DIALLERS;
        let opened = numbers.map(|player| Ticket::open(url, build, player));
        let mut tickets = opened.collect::<Result<Vec<_>>>()?;
        tickets.iter_mut().try_for_each(|ticket| ticket.await_word("rating").map(drop))?;
        Ok(tickets)
    };
    thread::scope(|scope| {
        let diallers = Vec::from_iter((0..DIALLERS).map(|share| scope.spawn(move || greet(share))));
        let mut tickets = Vec::new();
        for dialler in diallers {
            tickets.extend(dialler.join().expect("a dialler does not panic")?);
        }
        Ok(tickets)
    })
}

/// Takes each player's room. It is an error unless all are just full, and no party is split.
fn count_rooms(rooms: &[String], parties: &[Range<usize>], seats: usize) -> Result<usize> {
    let mut headcounts: HashMap<&str, usize> = HashMap::new();
    for party in parties {
        let room = &rooms[party.start];
        ensure!(rooms[party.clone()].iter().all(|it| it == room), "a party was split");
        *headcounts.entry(room).or_default() += party.len();
    }
    for (room, count) in &headcounts {
        ensure!(*count == seats, "{count} players were sent to {room}, which seats {seats}");
    }
    Ok(headcounts.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rooms_must_be_just_full_and_parties_whole() {
        let count = |rooms: [&str; 4]| {
            count_rooms(&rooms.map(String::from), &[0..2, 2..3, 3..4], 2)
                .map_err(|it| it.to_string())
        };
        assert_eq!(count(["a", "a", "b", "b"]), Ok(2));
        assert_eq!(count(["a", "b", "a", "b"]), Err("a party was split".into()));
        assert!(count(["a", "a", "a", "a"]).unwrap_err().starts_with("4 players were sent to a"));
        assert!(count(["a", "a", "b", "c"]).unwrap_err().starts_with("1 players"));
    }
}
