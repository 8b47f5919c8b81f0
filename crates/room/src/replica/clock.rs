//! A clock that follows the host's ticks at a distance, without ever jerking or running backwards.
//!
//! A replica has two. Its input clock runs ahead, so that entries arrive just before their tick;
//! its drawing clock runs behind, so that the next snapshot is there to interpolate towards. Each
//! is told, for some ticks, the local time that the tick turned out to correspond to. Those
//! samples do not depend on how the clock was set, so there is no feedback to oscillate.

use std::collections::VecDeque;

use tickroom_engine::Tick;
use tickroom_engine::order::sort_distinct;

use crate::Time;

/// How long a sample counts, if there are enough newer ones.
const WINDOW: Time = Time::from_ms(2500);
const FEWEST_SAMPLES: usize = 3;
/// The clock runs at most this much fast or slow.
const SLEW: f64 = 0.1;
/// It would close an error in this long, were there no such limit.
const EASE: Time = Time::from_ms(250);
/// Further off than this, it jumps forwards or stands still.
const LOST: Time = Time::from_ms(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// Reach each tick before its sampled time.
    Ahead,
    /// Reach each tick after it.
    Behind,
}

#[derive(Debug)]
pub(super) struct Clock {
    side: Side,
    tick_rate: u32,
    /// When each was taken, and the local time of tick 0 that it implies.
    samples: VecDeque<(Time, Time)>,
    /// The local time of tick 0 that the clock aims for.
    origin: Time,
    /// The last reading, and when it was made.
    reading: Option<(f64, Time)>,
    /// Whether tick 0 is at time 0, whatever is sampled.
    is_pinned: bool,
}

impl Clock {
    pub fn new(side: Side, tick_rate: u32) -> Clock {
        let samples = VecDeque::new();
        Clock { side, tick_rate, samples, origin: Time(0), reading: None, is_pinned: false }
    }

    /// For a host that keeps the same time.
    pub fn pinned(tick_rate: u32) -> Clock {
        Clock { is_pinned: true, ..Clock::new(Side::Ahead, tick_rate) }
    }

    /// Notes that `tick` corresponds to the local time `at`.
    pub fn sample(&mut self, now: Time, tick: Tick, at: Time) {
        if self.is_pinned {
            return;
        }
        self.samples.push_back((now, at - Time::of_ticks(tick.0.into(), self.tick_rate)));
        while self.samples.len() > FEWEST_SAMPLES && now - self.samples[0].0 > WINDOW {
            self.samples.pop_front();
        }
        // Aim beyond nine samples in ten, by a margin that grows with their spread.
        let sign = if self.side == Side::Ahead { -1 } else { 1 };
        let mut origins: Vec<i64> =
            self.samples.iter().map(|(_, origin)| origin.0 * sign).collect();
        sort_distinct(&mut origins, Ord::cmp);
        let (usual, bad) = (origins[origins.len() / 2], origins[origins.len() * 9 / 10]);
        let (least, most) = match self.side {
            // A page's next frame may hold an entry up for longer than its last ones did.
            Side::Ahead => (Time::from_ms(14), Time::from_ms(60)),
            Side::Behind => (Time::from_ms(4), Time::from_ms(40)),
        };
        let margin = (least.0 + (bad - usual) / 2).min(most.0);
        self.origin = Time((bad + margin) * sign);
    }

    /// The time in ticks, held to at most `limit`.
    pub fn read(&mut self, now: Time, limit: f64) -> f64 {
        let ticks = |time: Time| time.as_ticks(self.tick_rate);
        let target = ticks(now - self.origin);
        let (last, at) = self.reading.unwrap_or((target.min(limit), now));
        let elapsed = ticks(now - at).max(0.0);
        let error = target - (last + elapsed);
        let free = if error.abs() > ticks(LOST) {
            target
        } else {
            let pull = error * (elapsed / ticks(EASE)).min(1.0);
            // Not `clamp`, whose panic would bring the printing of floats into the Wasm.
            last + elapsed + pull.max(-SLEW * elapsed).min(SLEW * elapsed)
        };
        let position = free.min(limit).max(last);
        self.reading = Some((position, now.max(at)));
        position
    }

    /// About when the clock will read `position`.
    pub fn when(&self, position: f64) -> Option<Time> {
        let (last, at) = self.reading?;
        Some(at + Time(((position - last) * 1e6 / f64::from(self.tick_rate)).ceil() as i64))
    }
}
