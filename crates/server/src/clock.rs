//! The process's monotonic clock, in the form that hosts and replicas take.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tickroom_room::Time;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn now() -> Time {
    after(Time(0), ORIGIN.elapsed())
}

pub fn after(time: Time, duration: Duration) -> Time {
    Time(time.0.saturating_add(duration.as_micros().try_into().unwrap_or(i64::MAX)))
}

/// Zero if `to` is the earlier.
pub fn between(from: Time, to: Time) -> Duration {
    Duration::from_micros(to.0.saturating_sub(from.0).try_into().unwrap_or(0))
}
