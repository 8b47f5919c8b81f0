//! How far back a seat's step may look.
//!
//! The host times the round trip itself: each input frame names the newest snapshot that its sender
//! had, and the host knows when that tick ran. A client can only make that look longer, and then it
//! meets the game's own limit.

use std::collections::VecDeque;

use tickroom_engine::order::select_nth;
use tickroom_engine::{REWIND_STEPS, Schema};

use crate::Time;

const WINDOW: Time = Time::from_ms(10_000);
/// For the time that a client draws others behind its newest snapshot.
const DRAWING: Time = Time::from_ms(150);
const LONGEST_WAIT: Time = Time::from_ms(250);
/// The round trip is rounded up to this, so that the allowance seldom changes under a prediction.
const GRAIN: Time = Time::from_ms(10);
const REVIEW: Time = Time::from_ms(250);

#[derive(Debug, Default)]
pub(super) struct RoundTrip {
    /// When each was taken, and how long it was.
    samples: VecDeque<(Time, Time)>,
    estimate: Time,
    reviewed_at: Option<Time>,
}

impl RoundTrip {
    /// A sample also holds the time until the client next had input to send, so the truth is
    /// among the lowest.
    pub fn sample(&mut self, now: Time, length: Time) {
        while self.samples.pop_front_if(|(at, _)| now - *at > WINDOW).is_some() {}
        self.samples.push_back((now, length.max(Time(0))));
        if self.reviewed_at.is_none_or(|at| now - at >= REVIEW) {
            let mut lengths: Vec<i64> = self.samples.iter().map(|(_, length)| length.0).collect();
            let tenth = lengths.len() / 10;
            let low = *select_nth(&mut lengths, tenth, Ord::cmp);
            (self.estimate, self.reviewed_at) =
                (Time((low + GRAIN.0 - 1) / GRAIN.0 * GRAIN.0), Some(now));
        }
    }

    /// In [`REWIND_STEPS`], for input that arrived `lead` before its tick.
    pub fn allowance(&self, schema: &Schema, lead: Time) -> u16 {
        let ticks = |time: Time| time.as_ticks(schema.tick_rate);
        let waited = ticks(lead).ceil().min(ticks(LONGEST_WAIT).floor()).max(1.0);
        let earned = (ticks(self.estimate + DRAWING) + waited) * f64::from(REWIND_STEPS);
        (earned as u16).min(schema.rewind.most)
    }
}
