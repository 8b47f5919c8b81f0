//! The client's half of the input timeline: which entries to make, and when to send them.

use std::collections::VecDeque;

use tickroom_engine::{Layout, REWIND_STEPS, Scalar, Schema, Tick, Timing};

use super::clock::{Clock, Side};
use super::controls::Controls;
use crate::Time;
use crate::host::timeline::{LATEST_PRESS, timing};
use crate::wire::{Entry, Header, MAX_FRAME_ENTRIES};

/// An unchanged input is sent this often, so that the host knows that the player is there.
const HEARTBEAT: Time = Time::from_ms(250);
/// An entry's time of sending is kept this long for its ack.
const ACK_PATIENCE_SECONDS: u32 = 30;

/// A rewind this near to the last entry's needs no entry of its own.
const REWIND_SLACK: u16 = REWIND_STEPS / 16;

/// A page that is this late with an entry has had a hitch, which is not worth leading by.
const LONGEST_FRAME: Time = Time::from_ms(150);

#[derive(Clone, Copy, Debug)]
struct Sent {
    at: Time,
    /// How long after its tick had ended, because the page was busy drawing.
    late_by: Time,
}

#[derive(Debug)]
pub(super) struct Input {
    pub clock: Clock,
    pub controls: Controls,
    /// The newest tick whose input is final.
    pub closed: Tick,
    /// The entries that the host has yet to run or acknowledge.
    made: VecDeque<(Entry, Sent)>,
    unsent: Vec<Entry>,
    /// How far behind the open tick the others were drawn at its first action, or else as it began.
    rewind: u16,
    /// The input clock's last reading, less the drawing clock's at the same moment.
    ahead: f64,
    last_sent_at: Time,
    hidden: bool,
}

impl Input {
    pub fn new(schema: &Schema, now: Time) -> Input {
        Input {
            clock: Clock::new(Side::Ahead, schema.tick_rate),
            controls: Controls::new(&schema.input),
            closed: Tick(0),
            made: VecDeque::new(),
            unsent: Vec::new(),
            rewind: 0,
            ahead: 0.0,
            last_sent_at: now,
            hidden: false,
        }
    }

    /// Starts afresh at `next_tick`, on a new connection. The controls stay as they are held.
    pub fn reconnect(&mut self, schema: &Schema, now: Time, next_tick: Tick) {
        let fresh = Input {
            closed: Tick(next_tick.0.saturating_sub(1)),
            hidden: self.hidden,
            ..Input::new(schema, now)
        };
        let old = std::mem::replace(self, fresh);
        self.controls.hold_as(old.controls);
    }

    /// Closes the ticks that have passed. `latest` is the newest snapshot's header.
    pub fn advance(&mut self, schema: &Schema, now: Time, latest: &Header) {
        if self.hidden {
            return;
        }
        // The host is at least at `latest`, so this limit keeps entries from being too early.
        let limit = f64::from(latest.tick.0) + f64::from(schema.tick_rate.max(2));
        let mut due = self.clock.when(f64::from(self.closed.0) + 1.0).unwrap_or(now);
        let position = self.clock.read(now, limit);
        let newest = Tick(position as u32);
        // Ticks that passed long ago, as in a tab that slept, get no input of their own.
        self.closed = self.closed.max(Tick(newest.0.saturating_sub(schema.tick_rate)));
        while self.closed < newest {
            let words = self.controls.close(&schema.input);
            self.closed = self.closed.next();
            let entry = Entry {
                tick: self.closed,
                placement: latest.placement,
                rewind: self.rewind,
                words,
            };
            let period = Time::of_ticks(1, schema.tick_rate);
            let heartbeat_due = now - self.last_sent_at + Time(period.0 / 2) >= HEARTBEAT;
            if heartbeat_due || schema.own_timeline || !self.already_holds(&schema.input, &entry) {
                let late_by = (now - due).clamp(Time(0), LONGEST_FRAME);
                self.make(entry, Sent { at: now, late_by });
            }
            due = due + period;
            self.aim(schema, 1.0 + self.ahead);
        }
        self.controls.pass(&schema.input, position - f64::from(self.closed.0));
        // In a slow room, or while the clock waits for snapshots, the newest entry is repeated.
        if now >= self.repeat_at(schema)
            && let Some((entry, _)) = self.made.back()
        {
            self.unsent.push(entry.clone());
            self.last_sent_at = now;
        }
    }

    /// Notes the tick, with its fraction, that the others have just been drawn at.
    pub fn see(&mut self, drawn: f64) {
        self.ahead = f64::from(self.closed.0) + self.controls.elapsed() - drawn;
    }

    /// `drawn` is the tick that the player has before their eyes.
    pub fn set(&mut self, schema: &Schema, values: &[f64], drawn: f64) {
        if !self.hidden && self.controls.set(&schema.input, values) {
            self.aim(schema, f64::from(self.closed.next().0) - drawn);
        }
    }

    fn aim(&mut self, schema: &Schema, ticks_behind: f64) {
        let rewind =
            ((ticks_behind * f64::from(REWIND_STEPS)).round() as u16).min(schema.rewind.most);
        let last = self.made.back().map_or(0, |(entry, _)| entry.rewind);
        self.rewind = if rewind.abs_diff(last) <= REWIND_SLACK { last } else { rewind };
    }

    fn repeat_at(&self, schema: &Schema) -> Time {
        let period = Time::of_ticks(1, schema.tick_rate);
        self.last_sent_at + HEARTBEAT + if period > HEARTBEAT { Time(0) } else { period }
    }

    fn already_holds(&self, layout: &Layout, entry: &Entry) -> bool {
        self.made.back().is_some_and(|(last, _)| {
            (last.placement, last.rewind) == (entry.placement, entry.rewind)
                && layout.released(&last.words).eq(entry.words.iter().copied())
        })
    }

    fn make(&mut self, entry: Entry, sent: Sent) {
        self.unsent.push(entry.clone());
        self.made.push_back((entry, sent));
        self.last_sent_at = sent.at;
    }

    /// A hidden tab lets go of its controls, says so once, and is silent until it is shown.
    pub fn set_hidden(&mut self, schema: &Schema, now: Time, hidden: bool, latest: &Header) {
        if hidden && !self.hidden {
            self.controls = Controls::new(&schema.input);
            self.closed = self.closed.next();
            let words = schema.input.init().words;
            self.make(
                Entry { tick: self.closed, placement: latest.placement, rewind: 0, words },
                Sent { at: now, late_by: Time(0) },
            );
        }
        self.hidden = hidden;
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    /// When `advance` next has something to do.
    pub fn next_due(&self, schema: &Schema) -> Option<Time> {
        let tick_ends = self.clock.when(f64::from(self.closed.0) + 1.0).filter(|_| !self.hidden)?;
        Some(if self.made.is_empty() { tick_ends } else { tick_ends.min(self.repeat_at(schema)) })
    }

    /// The input that the host will apply at `tick`, if every entry arrives by the next.
    pub fn at(&self, schema: &Schema, tick: Tick, latest: &Header) -> (Vec<u32>, Timing) {
        let holding =
            self.made.iter().rev().map(|(entry, _)| entry).find(|entry| entry.tick <= tick);
        match holding.filter(|entry| entry.placement == latest.placement) {
            Some(entry) if schema.own_timeline => {
                let words = (entry.tick == tick).then(|| entry.words.clone());
                (words.unwrap_or_else(|| schema.input.init().words), Timing::default())
            }
            Some(entry) if entry.tick == tick => {
                self.with_late(schema, tick, latest, (entry.words.clone(), entry.rewind))
            }
            Some(entry) => self.with_late(
                schema,
                tick,
                latest,
                (schema.input.released(&entry.words).collect(), entry.rewind),
            ),
            None => (schema.input.init().words, Timing::default()),
        }
    }

    /// The open tick's input as it stands.
    pub fn open(&self, schema: &Schema, latest: &Header) -> (Vec<u32>, Timing) {
        self.with_late(
            schema,
            self.closed.next(),
            latest,
            (self.controls.so_far(&schema.input), self.rewind),
        )
    }

    /// Adds to the tick after the latest snapshot the presses and pulses that the host has yet to
    /// get, as the host will. Without them a late shot would vanish until it was confirmed.
    fn with_late(
        &self,
        schema: &Schema,
        tick: Tick,
        latest: &Header,
        (mut words, rewind): (Vec<u32>, u16),
    ) -> (Vec<u32>, Timing) {
        let patience = LATEST_PRESS.as_ticks(schema.tick_rate) as u32;
        let is_late = |entry: &&Entry| {
            let unheard =
                tick == latest.tick.next() && latest.ack.tick < entry.tick && entry.tick < tick;
            unheard
                && !schema.own_timeline
                && latest.tick.since(entry.tick) <= patience
                && entry.placement == latest.placement
        };
        let mut acted = (tick, rewind);
        for entry in self.made.iter().rev().map(|(entry, _)| entry).filter(is_late) {
            for ((word, late), column) in
                words.iter_mut().zip(&entry.words).zip(&schema.input.words)
            {
                *word = match column.scalar {
                    Scalar::Press if *late != 0 => 1,
                    Scalar::Pulse if *late != 0 => {
                        Scalar::pulse_word(Scalar::pulses(*late).chain(Scalar::pulses(*word)))
                    }
                    _ => continue,
                };
                acted = (entry.tick, entry.rewind);
            }
        }
        let timing = timing(tick, acted.0, acted.1);
        (words, Timing { rewind: timing.rewind.min(latest.allowance), ..timing })
    }

    /// The last tick for which the host has run all the input that it will ever get.
    pub fn settled(&self, latest: &Header) -> Tick {
        let unheard =
            self.made.iter().map(|(entry, _)| entry.tick).find(|tick| *tick > latest.ack.tick);
        unheard.map_or(latest.tick, |tick| latest.tick.min(Tick(tick.0 - 1)))
    }

    /// Steers the clock by a new ack, and returns the round trip that it shows.
    pub fn acknowledge(&mut self, schema: &Schema, now: Time, header: &Header) -> Option<Time> {
        let (_, sent) = self.made.iter().find(|(entry, _)| entry.tick == header.ack.tick)?;
        // Had the entry left at this time, it would have arrived just as its tick ran.
        let deadline = sent.at + Time::from_ms(header.ack.lead_ms.into());
        self.clock.sample(now, header.ack.tick, deadline - sent.late_by);
        let ticks_since = i64::from(header.tick.0) - i64::from(header.ack.tick.0);
        Some((now - deadline - Time::of_ticks(ticks_since, schema.tick_rate)).max(Time(0)))
    }

    /// Forgets the entries that neither a replay nor an ack will need.
    pub fn prune(&mut self, schema: &Schema, header: &Header) {
        let stale = Tick(header.tick.0.saturating_sub(ACK_PATIENCE_SECONDS * schema.tick_rate));
        let done = header.tick.min(header.ack.tick).max(stale);
        while self.made.get(1).is_some_and(|(next, _)| next.tick <= done) {
            self.made.pop_front();
        }
    }

    /// The entries for one input message.
    pub fn take_unsent(&mut self) -> Vec<Entry> {
        self.unsent.drain(..self.unsent.len().min(MAX_FRAME_ENTRIES)).collect()
    }
}
