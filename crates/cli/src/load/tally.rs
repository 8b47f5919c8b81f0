//! What the whole crowd has counted since a window opened.

use std::time::Duration;

use hdrhistogram::Histogram;
use tickroom_room::Time;

#[derive(Default)]
pub struct Tally {
    pub snapshots: u64,
    /// WebSocket payload, each way.
    pub bytes_in: u64,
    pub bytes_out: u64,
    pub inputs: u64,
    pub reconnects: u64,
    pub lateness: Times,
    pub confirmations: Times,
    /// The players' regular turns, and those that the generator came too late for.
    pub turns: u64,
    pub turns_missed: u64,
    pub slept: Duration,
}

/// Spans of time, kept to three figures.
pub struct Times(Histogram<u64>);

impl Default for Times {
    fn default() -> Times {
        Times(Histogram::new(3).expect("three figures are allowed"))
    }
}

impl Times {
    pub fn record(&mut self, time: Time) {
        self.0.record(time.0.max(0) as u64).expect("the histogram grows as needed");
    }

    pub fn quantile_ms(&self, quantile: f64) -> f64 {
        Time(self.0.value_at_quantile(quantile) as i64).as_ms()
    }

    /// 1 if there are none.
    pub fn share_under(&self, limit: Time) -> f64 {
        1.0 - self.0.count_between(limit.0 as u64, u64::MAX) as f64 / self.0.len().max(1) as f64
    }
}
