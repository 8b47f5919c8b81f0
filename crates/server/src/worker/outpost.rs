//! A gate that serves a room on another worker.
//!
//! It reads its sockets just before each of the room's ticks and posts what they had in one report.
//! The room waits a moment for that, so input reaches the same tick as it would directly. Then the
//! tick's bulletin comes back, and the outpost writes. Neither ever blocks on the other: an outpost
//! that falls behind skips snapshots, as a slow reader does.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tickroom_room::{Bulletin, PeerId, Refusal, Time};

use super::links::{Guest, Links};
use super::room::WATCH_GAP;
use super::{Mail, Place, Workers};
use crate::clock;
use crate::socket::{Buffers, MAX_READ_GAP};

/// It writes for this long, and then lets its worker's own rooms have their turns.
const SLICE: Duration = Duration::from_millis(2);
/// A tick that waited longer than this for the outpost is not sent: a newer one is on its way.
const STALE: Duration = Duration::from_millis(100);
/// Clients aim to be further ahead than this, so a read that is this early misses nothing.
const EARLIEST_READ: Duration = Duration::from_millis(10);

/// Never used twice, so that mail from before a room slept cannot be taken for news.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OutpostId(u64);

impl OutpostId {
    pub fn unused() -> OutpostId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        OutpostId(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// From a room to an outpost.
pub(super) enum Errand {
    /// What a new gate starts from.
    Start(Box<Bulletin>),
    Attach(Box<Guest>),
    Close(PeerId, Option<Refusal>),
    Tick {
        bulletin: Arc<Bulletin>,
        posted_at: Time,
        next_at: Option<Time>,
    },
    /// The room has paused, or woken.
    Expect(Option<Time>),
}

/// From an outpost to its room.
#[derive(Default)]
pub(super) struct Report {
    /// The time of the tick that this is the last report before.
    pub closes: Option<Time>,
    messages: Vec<(Time, PeerId, Range<usize>)>,
    bytes: Vec<u8>,
    pub gone: Vec<PeerId>,
    /// It has panicked, and all its connections are gone.
    pub has_failed: bool,
}

impl Report {
    pub fn failure() -> Report {
        Report { has_failed: true, ..Report::default() }
    }

    pub fn messages(&self) -> impl Iterator<Item = (Time, PeerId, &[u8])> {
        self.messages.iter().map(|(arrived, peer, at)| (*arrived, *peer, &self.bytes[at.clone()]))
    }
}

pub(super) struct Outpost {
    id: OutpostId,
    home: Place,
    workers: Workers,
    pub links: Links,
    next_tick_at: Option<Time>,
    has_reported: bool,
    read_cost: Duration,
    /// Of the last report, so that the next is allocated once.
    sizes: (usize, usize),
}

impl Outpost {
    pub fn new(id: OutpostId, home: Place, workers: Workers, links: Links) -> Outpost {
        let read_cost = Duration::ZERO;
        Outpost {
            id,
            home,
            workers,
            links,
            next_tick_at: None,
            has_reported: false,
            read_cost,
            sizes: (0, 0),
        }
    }

    pub fn run(&mut self, errand: Errand, buffers: &mut Buffers) {
        match errand {
            Errand::Start(bulletin) => self.links.publish(&bulletin),
            Errand::Attach(guest) => self.links.attach(*guest, buffers),
            Errand::Close(peer, refusal) => self.links.close(peer, refusal),
            Errand::Expect(at) => (self.next_tick_at, self.has_reported) = (at, false),
            Errand::Tick { bulletin, posted_at, next_at } => {
                if clock::between(posted_at, clock::now()) < STALE {
                    self.links.send_until(Time(i64::MAX), None, buffers);
                    self.links.start_sending();
                }
                self.links.publish(&bulletin);
                (self.next_tick_at, self.has_reported) = (next_at, false);
            }
        }
    }

    pub fn due_at(&self) -> Time {
        if self.links.is_sending() { Time(0) } else { self.read_due_at() }
    }

    fn read_due_at(&self) -> Time {
        let gap = if self.next_tick_at.is_some() { MAX_READ_GAP } else { WATCH_GAP };
        self.last_read_at().into_iter().fold(clock::after(self.links.read_at, gap), Time::min)
    }

    /// When to start the read that is to end as the tick comes.
    fn last_read_at(&self) -> Option<Time> {
        let early = clock::after(Time(0), self.read_cost.min(EARLIEST_READ));
        self.next_tick_at.filter(|_| !self.has_reported).map(|at| at - early)
    }

    pub fn take_turn(&mut self, buffers: &mut Buffers) {
        let now = clock::now();
        if now < self.read_due_at() {
            return self.links.send_until(clock::after(now, SLICE), None, buffers);
        }
        let closes = self.next_tick_at.filter(|_| self.last_read_at().is_some_and(|at| at <= now));
        let (mut messages, mut bytes) =
            (Vec::with_capacity(self.sizes.0), Vec::with_capacity(self.sizes.1));
        self.links.read(None, buffers, |arrived, peer, message| {
            messages.push((arrived, peer, bytes.len()..bytes.len() + message.len()));
            bytes.extend_from_slice(message);
        });
        self.read_cost = (self.read_cost * 7 + clock::between(now, clock::now())) / 8;
        self.has_reported |= closes.is_some();
        self.sizes = (messages.len(), bytes.len());
        let gone = std::mem::take(&mut self.links.gone);
        if closes.is_some() || !messages.is_empty() || !gone.is_empty() {
            self.report(Report { closes, messages, bytes, gone, has_failed: false });
        }
        if self.next_tick_at.is_none() {
            self.links.start_sending();
        }
    }

    pub fn report(&self, report: Report) {
        let (worker, room) = self.home;
        self.workers.post(worker, Mail::Report { room, from: self.id, report: Box::new(report) });
    }
}
