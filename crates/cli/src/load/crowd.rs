//! Runs all the players on one thread. Each has a turn in every tick, at a moment of its own, in
//! which it reads once and writes once.
//!
//! The thread never waits on a socket. Over loopback, waking a reader is charged to the writer, so
//! the server would pay for something that remote players do not cost it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tickroom_room::Time;
use tickroom_server::clock;

use super::client::Client;
use super::dialler::Dialler;
use super::failure::Failure;
use super::hands::Hands;
use super::player::{Commons, Player};
use super::poser::Poser;
use super::target::Target;

/// The least time between two wake-ups of the thread, each of which serves all who are due.
const WAKE_GAP: Duration = Duration::from_millis(1);
const LEAVING_TIMEOUT: Duration = Duration::from_secs(5);

/// Its multiples spread evenly round a tick, however many there are.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

pub struct Crowd {
    /// A player who has gone leaves a gap, so that an index stays the same.
    pub players: Vec<Option<Player>>,
    pub failures: BTreeMap<Failure, usize>,
    pub commons: Commons,
    dialler: Dialler,
    /// How long a player goes on reconnecting.
    patience: Duration,
    agenda: BinaryHeap<Reverse<(Time, usize)>>,
    woken_at: Time,
}

impl Crowd {
    pub fn new(target: &Arc<Target>, patience: Duration) -> Crowd {
        Crowd {
            players: Vec::new(),
            failures: BTreeMap::new(),
            commons: Commons::new(Arc::clone(&target.schema)),
            dialler: Dialler::new(target),
            patience,
            agenda: BinaryHeap::new(),
            woken_at: clock::now(),
        }
    }

    /// In a relay game, `decodes` says whether the player reads the others' poses.
    pub fn add(&mut self, client: Box<dyn Client>, hands: Hands, decodes: bool) {
        let (index, gap) = (self.players.len(), self.commons.turn_gap.0);
        let phase = ((index as f64 * GOLDEN_RATIO).fract() * gap as f64) as i64;
        let first_turn_at = Time((clock::now().0 / gap + 1) * gap + phase);
        let schema = &self.commons.schema;
        let poser =
            schema.relay.then(|| Poser::new(schema, decodes, first_turn_at, hands.heading()));
        self.players.push(Some(Player::new(client, poser, hands, first_turn_at, schema.tick_rate)));
        self.dialler.dial(index);
    }

    pub fn present(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().flatten()
    }

    pub fn seated(&self) -> usize {
        self.present().filter(|player| player.is_seated()).count()
    }

    pub fn unseated(&self) -> usize {
        self.present().filter(|player| !player.is_seated()).count()
    }

    pub fn failed(&self) -> usize {
        self.failures.values().sum()
    }

    pub fn run_for(&mut self, duration: Duration) {
        let end = clock::after(clock::now(), duration);
        while clock::now() < end {
            self.step();
        }
    }

    /// Sleeps until the next wake-up, and serves whoever is due.
    pub fn step(&mut self) {
        let idle_from = clock::now();
        thread::sleep(clock::between(idle_from, clock::after(self.woken_at, WAKE_GAP)));
        self.woken_at = clock::now();
        self.commons.tally.slept += clock::between(idle_from, self.woken_at);

        while let Some((index, answer)) = self.dialler.poll_answer() {
            self.visit(index, |player, now, commons| player.handle_answer(now, answer, commons));
        }
        while let Some(&Reverse((due_at, index))) = self.agenda.peek()
            && due_at <= self.woken_at
        {
            self.agenda.pop();
            self.visit(index, |player, now, commons| {
                // An entry that an earlier one replaced is skipped.
                if player.wake_at.take_if(|wake_at| *wake_at == due_at).is_some() {
                    player.wake(now, commons);
                }
            });
        }
    }

    pub fn drop_unseated(&mut self) {
        for place in &mut self.players {
            if place.take_if(|player| !player.is_seated()).is_some() {
                *self.failures.entry(Failure::Other("no seat came in time".into())).or_default() +=
                    1;
            }
        }
    }

    /// Has all but the first `kept` leave, and gives the server a while to hang up on them.
    pub fn dismiss_beyond(&mut self, kept: usize) {
        let mut present = (0..self.players.len()).filter(|index| self.players[*index].is_some());
        let Some(first) = present.nth(kept) else { return };
        for index in first..self.players.len() {
            self.visit(index, Player::leave);
        }
        let deadline = clock::after(clock::now(), LEAVING_TIMEOUT);
        while self.players[first..].iter().any(Option::is_some) && clock::now() < deadline {
            self.step();
        }
        self.players[first..].fill_with(|| None);
    }

    /// Acts on a player, then notes that they have gone, or whether they need a socket and when
    /// they are next due.
    fn visit(&mut self, index: usize, act: impl FnOnce(&mut Player, Time, &mut Commons)) {
        let Some(player) = &mut self.players[index] else { return };
        let now = clock::now();
        act(player, now, &mut self.commons);
        if let Err(failure) = player.check(now, self.patience, &mut self.commons.tally) {
            *self.failures.entry(failure).or_default() += 1;
            self.players[index] = None;
            return;
        }
        if player.has_left() {
            self.players[index] = None;
            return;
        }
        if player.poll_dial(now) {
            self.dialler.dial(index);
        }
        let due_at = player.due_at();
        if player.wake_at.is_none_or(|wake_at| due_at < wake_at) {
            player.wake_at = Some(due_at);
            self.agenda.push(Reverse((due_at, index)));
        }
    }
}
