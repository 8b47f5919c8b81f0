//! One duel after another, each timed from its second player's first step to its being under way.

use std::net::TcpStream;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use tickroom_engine::Schema;
use tickroom_room::wire::{ClientMessage, Hello};
use tickroom_room::{Replica, Status, Time, relay};
use tungstenite::{Message, WebSocket};

use super::ticket::{Ticket, token_of, wish};
use crate::options::Options;
use crate::process::PATIENCE;
use crate::sides::served::{Served, dial};

/// Each trial's milliseconds.
pub fn run(options: &Options, game: &str, trials: u32) -> Result<Vec<f64>> {
    let served = Served::start(options, game, None, &[])?;
    let (build, schema) = served.manifest()?;
    let tick = Duration::from_secs(1) / schema.tick_rate;
    let (site, mut rng) = (Site { url: &served.url, build, schema }, Rng::with_seed(1));
    // A trial ends on a tick, so without a pause the next would always begin at one point of it.
    (0..trials as usize).map(|trial| site.time_duel(2 * trial, tick.mul_f64(rng.f64()))).collect()
}

struct Site<'s> {
    url: &'s str,
    build: [u8; 8],
    schema: Arc<Schema>,
}

/// A player whose round is under way.
struct Duellist {
    room: String,
    started_at: Instant,
    socket: WebSocket<TcpStream>,
    /// A page keeps its place in the queue open while it plays.
    _ticket: Ticket,
}

impl Site<'_> {
    /// Between the players numbered `first` and the next, who comes after `pause`.
    fn time_duel(&self, first: usize, pause: Duration) -> Result<f64> {
        let mut ticket = self.queue(first)?;
        ticket.await_word("position")?;
        let (queued_at, duellists) = thread::scope(|scope| {
            let waiting = scope.spawn(|| self.follow(first, ticket));
            thread::sleep(pause);
            let queued_at = Instant::now();
            let last = self.follow(first + 1, self.queue(first + 1)?)?;
            anyhow::Ok((queued_at, [waiting.join().expect("a player does not panic")?, last]))
        })?;
        let [one, other] = &duellists;
        ensure!(one.room == other.room, "two players who were alone did not meet");
        let elapsed = one.started_at.max(other.started_at) - queued_at;
        for mut duellist in duellists {
            let mut leave = Vec::new();
            ClientMessage::encode_leave(&mut leave);
            duellist.socket.send(Message::binary(leave))?;
        }
        Ok(elapsed.as_secs_f64() * 1e3)
    }

    /// As the SDK does, it sends the wish without waiting for an answer to the greeting.
    fn queue(&self, player: usize) -> Result<Ticket> {
        let mut ticket = Ticket::open(self.url, self.build, player)?;
        ticket.send(wish(None))?;
        Ok(ticket)
    }

    /// Joins the room that the queue names, and decodes snapshots until its round is under way.
    fn follow(&self, player: usize, mut ticket: Ticket) -> Result<Duellist> {
        let room = ticket.await_room()?;
        let (mut socket, opened_at) = (dial(self.url, "socket")?, Instant::now());
        let (build, token) = (self.build, token_of(player));
        let hello = Hello { build, token, room: Some(room.clone()), ..Hello::default() };
        let mut replica = Replica::new(Arc::clone(&self.schema), None, hello, Time(0));
        while *replica.status() != Status::Playing || !replica.world().is_round_under_way() {
            if let Status::Closed(Some(refusal)) | Status::Reconnecting(refusal) = replica.status()
            {
                bail!("a player was refused their room: {refusal}");
            }
            ensure!(opened_at.elapsed() < PATIENCE, "the round in {room} did not begin");
            let mut unsent = Vec::new();
            while replica.poll_transmit(&mut unsent) {
                socket.send(Message::binary(std::mem::take(&mut unsent)))?;
            }
            if let Message::Binary(message) = socket.read()?
                && !relay::is_frame(&message)
            {
                replica.handle_message(Time(opened_at.elapsed().as_micros() as i64), &message);
            }
        }
        Ok(Duellist { room, started_at: Instant::now(), socket, _ticket: ticket })
    }
}
