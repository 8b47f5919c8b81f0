//! When a client sends a frame, and what goes in it.

use std::collections::BTreeMap;

use super::{Client, Own};
use crate::Time;
use crate::relay::{Key, limits};
use crate::wire::{MAX_CLIENT_MESSAGE, Tag, Writer};

/// A frame goes at least this often, so that the hub can tell a page that has stalled.
const HEARTBEAT: Time = Time::from_ms(250);
const CHECKPOINT_GAP: Time = Time::from_ms(200);
/// Both are half of what a server lets a socket send.
const LEAST_GAP: Time = Time::from_ms(7);
const BYTES_PER_SECOND: i64 = 128 * 1024;
/// Nothing more is begun in a frame that is this long, so that the largest thing still fits.
const FULL_BITS: usize = (MAX_CLIENT_MESSAGE - limits::CHECKPOINT_BYTES - 1024) * 8;

impl Client {
    fn due_at(&self, key: &Key) -> Time {
        if *key == Key::Checkpoint {
            self.checkpoint_at.max(self.states_at)
        } else {
            self.states_at
        }
    }

    /// When [`Client::poll_transmit`] will next have a frame, unless something is set before that.
    pub fn next_transmit_at(&self) -> Option<Time> {
        let dirty = self.own.iter().filter(|(_, own)| own.dirty.is_some());
        let requests = (self.carried < self.open.len()).then_some(Time(0));
        let due =
            dirty.map(|(key, _)| self.due_at(key)).chain(requests).fold(self.beat_at, Time::min);
        (self.is_linked && self.seat.is_some()).then_some(due.max(self.free_at))
    }

    /// Appends a frame, if one is due. Requests go at once, and states once a tick.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> bool {
        if self.next_transmit_at().is_none_or(|at| now < at) {
            return false;
        }
        let mut writer = Writer::starting(Tag::Relay);
        writer.flag(self.is_hidden);
        writer.uint(self.unread, 8);
        while let Some(open) = self.open.get(self.carried).filter(|_| writer.position() < FULL_BITS)
        {
            writer.flag(true);
            writer.uint(open.ticket, 6);
            open.request.write(&mut writer);
            self.carried += 1;
        }
        writer.flag(false);
        // A state may rest on a claim that has yet to go.
        if self.carried == self.open.len() {
            self.write_states(now, &mut writer);
        }
        writer.flag(false);
        writer.finish(out);
        let cost = Time(writer.position() as i64 / 8 * Time::SECOND.0 / BYTES_PER_SECOND);
        (self.beat_at, self.free_at) = (now + HEARTBEAT, now + cost.max(LEAST_GAP));
        true
    }

    /// Those that have waited longest go first, so that none starves when not all fit.
    fn write_states(&mut self, now: Time, out: &mut Writer) {
        let mut due: BTreeMap<(u64, usize), Key> = BTreeMap::new();
        for (key, own) in self.own.iter().filter(|(key, _)| self.due_at(key) <= now) {
            due.extend(own.dirty.map(|since| ((since, due.len()), key.clone())));
        }
        for key in due.values() {
            if out.position() >= FULL_BITS {
                return;
            }
            let Some(Own { doc, sent, dirty, .. }) = self.own.get_mut(key) else { continue };
            out.flag(true);
            key.write(out);
            let base = sent.as_mut().filter(|sent| sent.is_shaped_like(doc));
            out.flag(base.is_some());
            if let Some(base) = base {
                out.uint(doc.leaves.len() as u32, 2);
                base.write_change(doc, out);
            } else {
                sent.insert(doc.clone()).write_whole(out);
            }
            *dirty = None;
            if *key == Key::Checkpoint {
                self.checkpoint_at = now + CHECKPOINT_GAP;
            }
        }
        if !due.is_empty() {
            self.states_at = (self.states_at + self.period).max(now + Time(self.period.0 / 2));
        }
    }
}
