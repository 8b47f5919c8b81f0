//! Time as the caller tells it.

use std::ops::{Add, Sub};

/// Microseconds: a reading of any monotonic clock, or the span between two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

/// One run of a room's timeline. Input that names another epoch is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Epoch(pub u32);

impl Time {
    pub const SECOND: Time = Time::from_ms(1000);

    pub const fn from_ms(ms: i64) -> Time {
        Time(ms * 1000)
    }

    pub fn as_ms(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    /// How long this many ticks take. It does not drift, whatever the rate.
    pub fn of_ticks(ticks: i64, tick_rate: u32) -> Time {
        Time(ticks * Time::SECOND.0 / i64::from(tick_rate))
    }

    pub fn as_ticks(self, tick_rate: u32) -> f64 {
        self.0 as f64 * f64::from(tick_rate) / Time::SECOND.0 as f64
    }
}

impl Add for Time {
    type Output = Time;

    fn add(self, other: Time) -> Time {
        Time(self.0 + other.0)
    }
}

impl Sub for Time {
    type Output = Time;

    fn sub(self, other: Time) -> Time {
        Time(self.0 - other.0)
    }
}
