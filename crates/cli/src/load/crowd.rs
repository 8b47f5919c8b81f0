//! Runs all the players on one thread, visiting each when its socket or its clock says so.
//!
//! The thread never waits on a socket. Over loopback, waking a reader is charged to the writer, so
//! the server would pay for something that remote players do not cost it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io;
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use mio::{Events, Interest, Poll, Token};
use tickroom_room::{Replica, Time};
use tickroom_server::clock;

use super::dialler::Dialler;
use super::hands::Hands;
use super::player::{Failure, Player};

/// How often sockets and clocks are looked at, and so the most that this adds to a round trip.
const POLL_GAP: Duration = Duration::from_millis(1);

pub struct Crowd {
    /// A player who has failed leaves a gap, so that an index stays the same.
    pub players: Vec<Option<Player>>,
    pub failures: BTreeMap<Failure, usize>,
    dialler: Dialler,
    /// How long a player goes on reconnecting.
    patience: Duration,
    agenda: BinaryHeap<Reverse<(Time, usize)>>,
    /// If set, each socket is read once in this period, at its own moment, and never watched.
    read_every: Option<Time>,
    poll: Poll,
    polled_at: Time,
    events: Events,
    message: Vec<u8>,
}

impl Crowd {
    pub fn new(
        size: usize,
        dialler: Dialler,
        patience: Duration,
        read_every: Option<Time>,
    ) -> io::Result<Crowd> {
        Ok(Crowd {
            players: Vec::new(),
            failures: BTreeMap::new(),
            dialler,
            patience,
            agenda: BinaryHeap::new(),
            read_every,
            poll: Poll::new()?,
            polled_at: clock::now(),
            // One poll has to report every socket, or a player left unread would hear silence.
            events: Events::with_capacity(size),
            message: Vec::new(),
        })
    }

    pub fn add(&mut self, stream: TcpStream, replica: Replica, hands: Hands) -> io::Result<()> {
        let index = self.players.len();
        let stream = self.register(index, stream)?;
        self.players.push(Some(Player::new(stream, replica, hands)));
        self.visit(index, |player, message| player.act(clock::now(), message));
        Ok(())
    }

    pub fn add_failure(&mut self, failure: Failure) {
        *self.failures.entry(failure).or_default() += 1;
    }

    pub fn present(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().flatten()
    }

    pub fn seated(&self) -> usize {
        self.present().filter(|player| player.is_seated()).count()
    }

    pub fn failed(&self) -> usize {
        self.failures.values().sum()
    }

    pub fn run_until(&mut self, end: Time) -> io::Result<()> {
        while clock::now() < end {
            self.receive()?;
            self.hand_out_sockets()?;
            self.wake_due_players();
        }
        Ok(())
    }

    pub fn drop_unseated(&mut self) {
        for index in 0..self.players.len() {
            if self.players[index].take_if(|player| !player.is_seated()).is_some() {
                self.add_failure(Failure::Other("no seat came in time".into()));
            }
        }
    }

    /// Has everyone leave, and waits until the server has hung up on them or `deadline` comes.
    pub fn disperse(mut self, deadline: Time) -> io::Result<()> {
        for index in 0..self.players.len() {
            self.visit(index, |player, message| player.leave(clock::now(), message));
        }
        while self.present().next().is_some() && clock::now() < deadline {
            self.receive()?;
        }
        Ok(())
    }

    fn register(&self, index: usize, stream: TcpStream) -> io::Result<mio::net::TcpStream> {
        let mut stream = mio::net::TcpStream::from_std(stream);
        if self.read_every.is_none() {
            self.poll.registry().register(&mut stream, Token(index), Interest::READABLE)?;
        }
        Ok(stream)
    }

    fn hand_out_sockets(&mut self) -> io::Result<()> {
        while let Some((index, answer)) = self.dialler.poll_answer() {
            let stream = answer.ok().map(|stream| self.register(index, stream)).transpose()?;
            self.visit(index, |player, message| {
                player.handle_answer(clock::now(), stream);
                player.act(clock::now(), message);
            });
        }
        Ok(())
    }

    fn receive(&mut self) -> io::Result<()> {
        thread::sleep(clock::between(clock::now(), clock::after(self.polled_at, POLL_GAP)));
        match self.poll.poll(&mut self.events, Some(Duration::ZERO)) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(()),
            result => result?,
        }
        let mut ready: Vec<usize> = self.events.iter().map(|event| event.token().0).collect();
        // One time for all: waiting for the others to be decoded is no part of a round trip.
        let now = clock::now();
        if let Some(period) = self.read_every {
            let count = self.players.len();
            let turn = |at: Time| (at.0 as u128 * count as u128 / period.0 as u128) as usize;
            ready.extend((turn(self.polled_at)..turn(now)).take(count).map(|turn| turn % count));
        }
        self.polled_at = now;
        for index in ready {
            self.visit(index, |player, message| {
                player.receive(now);
                player.act(clock::now(), message);
            });
        }
        Ok(())
    }

    fn wake_due_players(&mut self) {
        let now = clock::now();
        while let Some(&Reverse((due_at, index))) = self.agenda.peek()
            && due_at <= now
        {
            self.agenda.pop();
            self.visit(index, |player, message| {
                // An entry that an earlier one replaced is skipped.
                if player.wake_at.take_if(|wake_at| *wake_at == due_at).is_some() {
                    player.act(clock::now(), message);
                }
            });
        }
    }

    /// Acts on a player, then notes their failure, or whether they need a socket and when they are next due.
    fn visit(&mut self, index: usize, act: impl FnOnce(&mut Player, &mut Vec<u8>)) {
        let Some(player) = &mut self.players[index] else { return };
        act(player, &mut self.message);
        let now = clock::now();
        if let Err(failure) = player.check(now, self.patience) {
            self.players[index] = None;
            return self.add_failure(failure);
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
