//! One seat's input as a timeline: entries that name their tick, and hold until the next.
//!
//! The timeline yields one input a tick however many entries arrive, so sending more, or sooner,
//! buys nothing.
//!
//! A late entry shows that for some ticks the host applied a `held` value that the player no
//! longer had. The difference is a debt, paid as fast as the control's range allows. Each entry
//! owes only its difference from the one before, over the ticks since it, so nothing is counted
//! twice however many arrive late together.
//!
//! With `timeline: 'own'` none of that is needed: there is an entry for every tick, and a tick's
//! step waits for it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tickroom_engine::{REWIND_STEPS, Scalar, Schema, Tick, Timing};

use crate::Time;
use crate::wire::{Ack, Entry};

/// Entries for ticks further off than this are dropped.
const EARLIEST: Time = Time::SECOND;
/// Presses and pulses later than this do not fire.
pub(crate) const LATEST_PRESS: Time = Time::from_ms(250);
/// Pulses that wait because their tick's list was full, at most.
const WAITING_PULSES: usize = 32;

/// This is part of the save format.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Timeline {
    pub ack: Ack,
    /// Entries whose tick is still to come.
    early: VecDeque<Entry>,
    /// The buffers of entries that have been applied, for later ones to use.
    #[serde(skip)]
    spare: Vec<Vec<u32>>,
    /// What holds now, with the presses that have yet to fire.
    current: Entry,
    /// The pulses that have yet to fire, with their columns, oldest first.
    pulses: Vec<(u16, u8)>,
    /// The oldest entry with a press or a pulse that has yet to fire: its tick and its rewind.
    acted_at: Option<(Tick, u16)>,
    /// By column: `held` steps that are owed.
    debts: Vec<i32>,
    /// Debts that the next ticks could not absorb are forgiven after this one.
    settle_by: Tick,
    /// The tick that was next when the player was last heard.
    heard_before: Tick,
    /// Input from before this tick has been written off, or on an own timeline has had its step.
    counted_from: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooEarly;

impl Timeline {
    /// `next` is the tick that runs next, here and below.
    pub fn new(schema: &Schema, next: Tick) -> Timeline {
        Timeline {
            // On an own timeline a replica tells from the ack which steps have been taken.
            ack: Ack { tick: Tick((next.0 - 1) * u32::from(schema.own_timeline)), lead_ms: 0 },
            early: VecDeque::new(),
            spare: Vec::new(),
            current: Entry { words: schema.input.init().words, ..Entry::default() },
            pulses: Vec::new(),
            acted_at: None,
            debts: vec![0; schema.input.words.len()],
            settle_by: next,
            heard_before: next,
            counted_from: next,
        }
    }

    /// Whether a timeline that was stored has this schema's input.
    pub fn fits(&self, schema: &Schema) -> bool {
        let debts_fit = self.debts.iter().all(|debt| debt.unsigned_abs() < 1 << 24);
        let mut entries = self.early.iter().chain([&self.current]);
        debts_fit
            && self.debts.len() == schema.input.words.len()
            && entries.all(|entry| schema.input.holds(&entry.words))
    }

    /// The seat has a new connection, whose entries may name ticks that the old one's did. If it is
    /// the same page, the input that it sent for ticks to come still stands until then.
    pub fn reconnect(&mut self, schema: &Schema, next: Tick, same_page: bool) {
        let mut early = std::mem::take(&mut self.early);
        early.retain(|entry| same_page && entry.tick >= next && !schema.own_timeline);
        *self = Timeline { early, ..Timeline::new(schema, next) };
    }

    /// Takes an entry that arrived `lead` before its tick was due.
    pub fn accept(
        &mut self,
        schema: &Schema,
        entry: &Entry,
        lead: Time,
        next: Tick,
    ) -> Result<(), TooEarly> {
        if lead > EARLIEST {
            return Err(TooEarly);
        }
        self.heard_before = next;
        if entry.tick <= self.ack.tick {
            return Ok(());
        }
        // A gate reads a little before the tick, so an entry can be in time and still miss it.
        let lead_ms = if entry.tick < next { lead.min(Time(-1)) } else { lead }.as_ms();
        self.ack = Ack { tick: entry.tick, lead_ms: lead_ms.floor() as i16 };
        while self.early.pop_back_if(|queued| queued.tick >= entry.tick).is_some() {}
        if schema.own_timeline && entry.tick < self.counted_from {
            return Ok(());
        }
        if entry.tick >= next || schema.own_timeline {
            let mut words = self.spare.pop().unwrap_or_default();
            words.clone_from(&entry.words);
            self.early.push_back(Entry { words, ..*entry });
            return Ok(());
        }
        let oldest = self.counted_from.max(Tick(next.0.saturating_sub(schema.tick_rate)));
        let missed = next.since(entry.tick.max(oldest));
        self.adopt(schema, entry, missed, lead + LATEST_PRESS >= Time(0));
        self.settle_by = next.after(schema.tick_rate);
        Ok(())
    }

    /// Makes an entry the current one, `missed` ticks after it should have been.
    fn adopt(&mut self, schema: &Schema, entry: &Entry, missed: u32, presses_fire: bool) {
        if entry.placement != self.current.placement {
            // What came before was for a body that has since been placed.
            self.go_neutral(schema);
            self.current.placement = entry.placement;
        }
        self.current.rewind = entry.rewind;
        if presses_fire && !schema.input.released(&entry.words).eq(entry.words.iter().copied()) {
            self.acted_at.get_or_insert((entry.tick, entry.rewind));
        }
        for (at, column) in schema.input.words.iter().enumerate() {
            let (held, new) = (&mut self.current.words[at], entry.words[at]);
            match column.scalar {
                Scalar::Press => *held |= new & u32::from(presses_fire),
                Scalar::Pulse => {
                    let room = if presses_fire {
                        WAITING_PULSES.saturating_sub(self.pulses.len())
                    } else {
                        0
                    };
                    self.pulses
                        .extend(Scalar::pulses(new).take(room).map(|value| (at as u16, value)));
                }
                Scalar::Held => {
                    self.debts[at] += (new as i32 - *held as i32) * missed as i32;
                    *held = new;
                }
                _ => *held = new,
            }
        }
    }

    fn go_neutral(&mut self, schema: &Schema) {
        for (word, column) in self.current.words.iter_mut().zip(&schema.input.words) {
            *word = column.init;
        }
        self.debts.fill(0);
        self.pulses.clear();
        self.acted_at = None;
    }

    /// On an own timeline: the next step that can be taken in `tick`. A tick that its player has
    /// passed over, or that can wait no longer, gets neutral input.
    pub fn take_own(&mut self, schema: &Schema, tick: Tick) -> Option<Entry> {
        let due = self.counted_from;
        let has_come = due <= tick && due <= self.ack.tick;
        if !has_come && due.after(schema.longest_lateness()) > tick {
            return None;
        }
        self.counted_from = due.next();
        let neutral = || Entry { tick: due, words: schema.input.init().words, ..Entry::default() };
        Some(self.early.pop_front_if(|entry| entry.tick == due).unwrap_or_else(neutral))
    }

    /// Puts the input for `tick` in `words`, and returns the placement count it was made under.
    pub fn take(&mut self, schema: &Schema, tick: Tick, words: &mut Vec<u32>) -> (u8, Timing) {
        if tick.since(self.heard_before) == schema.tick_rate {
            self.go_neutral(schema);
            self.counted_from = tick;
        }
        if let Some(entry) = self.early.pop_front_if(|entry| entry.tick <= tick) {
            self.adopt(schema, &entry, 0, true);
            self.spare.push(entry.words);
            if tick.since(self.heard_before) >= schema.tick_rate {
                // The silence goes on, so this entry holds for its own tick alone.
                self.heard_before = Tick(tick.next().0 - schema.tick_rate);
            }
        }
        if tick > self.settle_by {
            self.debts.fill(0);
        }
        words.clone_from(&self.current.words);
        for (at, column) in schema.input.words.iter().enumerate() {
            match column.scalar {
                Scalar::Press => self.current.words[at] = 0,
                Scalar::Pulse => {
                    let own = self.pulses.extract_if(.., |(column, _)| usize::from(*column) == at);
                    words[at] = Scalar::pulse_word(own.map(|(_, value)| value));
                }
                Scalar::Held if self.debts[at] != 0 => {
                    let owed = words[at] as i32 + self.debts[at];
                    let paid = owed.clamp(-Scalar::HELD_STEPS, Scalar::HELD_STEPS);
                    (words[at], self.debts[at]) = (paid as u32, owed - paid);
                }
                _ => {}
            }
        }
        let (acted_at, rewind) = self.acted_at.take().unwrap_or((tick, self.current.rewind));
        (self.current.placement, timing(tick, acted_at, rewind))
    }
}

/// For a step at `tick` that acts on what was meant for `acted_at`. Its player saw the others that
/// much longer ago.
pub(crate) fn timing(tick: Tick, acted_at: Tick, rewind: u16) -> Timing {
    let late_by = tick.since(acted_at).min(u8::MAX.into()) as u8;
    let extra = if rewind > 0 { u16::from(late_by) * REWIND_STEPS } else { 0 };
    Timing { late_by, rewind: rewind.saturating_add(extra) }
}
