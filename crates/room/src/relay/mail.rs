//! Letters on their way. Each is encoded once, and kept for a while, so that someone who is slow or
//! reconnecting still gets it.

use std::collections::VecDeque;

use tickroom_engine::order::SortedMap;
use tickroom_engine::{Seat, Tick};

use super::{Letter, limits};
use crate::wire::Writer;

#[derive(Clone, Copy, Debug)]
pub(super) enum Address {
    AllBut(Seat),
    Only(Seat),
}

impl Address {
    /// `None` is a watcher.
    pub fn includes(self, reader: Option<Seat>) -> bool {
        match self {
            Address::AllBut(seat) => reader != Some(seat),
            Address::Only(seat) => reader == Some(seat),
        }
    }
}

#[derive(Debug)]
struct Posted {
    to: Address,
    at: Tick,
    bits: Writer,
}

impl Posted {
    fn size(&self) -> usize {
        size_of::<Posted>() + self.bits.position() / 8
    }
}

#[derive(Debug, Default)]
pub(super) struct Mail {
    kept: VecDeque<Posted>,
    /// The number of the first that is kept.
    first: u32,
    bytes: usize,
    /// For each seat: one more than the last letter for it that has been let go.
    dropped: SortedMap<Seat, u32>,
}

impl Mail {
    /// The number that the next letter will have.
    pub fn end(&self) -> u32 {
        self.first + self.kept.len() as u32
    }

    pub fn post(&mut self, to: Address, at: Tick, letter: &Letter) {
        let mut posted = Posted { to, at, bits: Writer::default() };
        posted.bits.uint(self.end(), 8);
        letter.write(&mut posted.bits);
        self.bytes += posted.size();
        self.kept.push_back(posted);
    }

    /// Lets go of letters from before `oldest`, and of the oldest beyond the limit. Those from the
    /// `latest` tick stay, since nobody has had the chance to be sent them.
    pub fn prune(
        &mut self,
        (oldest, latest): (Tick, Tick),
        seats: impl Iterator<Item = Seat> + Clone,
    ) {
        while let Some(posted) = self.kept.pop_front_if(|posted| {
            posted.at < oldest || (self.bytes > limits::MAIL_BYTES && posted.at < latest)
        }) {
            (self.first, self.bytes) = (self.first + 1, self.bytes - posted.size());
            let readers = seats.clone().filter(|seat| posted.to.includes(Some(*seat)));
            self.dropped.extend(readers.map(|seat| (seat, self.first)));
        }
    }

    /// Whether a letter for this seat, from `unread` on, is no longer there to send.
    pub fn has_dropped(&self, seat: Option<Seat>, unread: u32) -> bool {
        unread < self.first && seat.and_then(|seat| self.dropped.get(&seat)) > Some(&unread)
    }

    /// Writes a reader's letters from `unread` on. True if there were any.
    pub fn write(&self, reader: Option<Seat>, unread: u32, out: &mut Writer) -> bool {
        let start = (unread.saturating_sub(self.first) as usize).min(self.kept.len());
        let mut any = false;
        for posted in self.kept.range(start..).filter(|posted| posted.to.includes(reader)) {
            any = out.flag(true);
            out.copy(&posted.bits, 0..posted.bits.position());
        }
        out.flag(false);
        any
    }
}
