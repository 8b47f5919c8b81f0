//! How busy a worker is: what it has measured of itself, and what has been sent to it since.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tickroom_room::Time;

use crate::clock;

const WINDOW: Duration = Duration::from_millis(250);
/// About the part of a core that one playing socket takes, and the most that one is expected to.
const USUAL_SOCKET: f64 = 1e-4;
const DEAREST_SOCKET: f64 = 4e-4;

#[derive(Default)]
pub(super) struct Meter {
    /// Sockets, and rooms by their worth in sockets.
    weight: AtomicUsize,
    /// The part of its time that the worker was not waiting, as the bits of an `f32`.
    busy: AtomicU32,
    weight_when_measured: AtomicUsize,
}

impl Meter {
    pub fn busy(&self) -> f64 {
        f32::from_bits(self.busy.load(Relaxed)).into()
    }

    /// How busy it will be once what it has just been sent is running.
    pub fn projected(&self) -> f64 {
        let (busy, then) = (self.busy(), self.weight_when_measured.load(Relaxed));
        let each = (busy / then.max(1) as f64).min(DEAREST_SOCKET);
        busy + each * self.weight.load(Relaxed).saturating_sub(then) as f64
    }

    /// For choosing between workers. The weight spreads a burst of rooms before any of them has run,
    /// and settles what a little noise in the measurement otherwise would.
    pub fn rank(&self) -> f64 {
        (self.busy() * 8.0).floor() / 8.0 + USUAL_SOCKET * self.weight.load(Relaxed) as f64
    }
}

/// A share of a worker's weight. It counts from when it is posted until it is dropped.
pub(super) struct Load {
    meter: Arc<Meter>,
    weight: usize,
}

impl Load {
    pub fn new(meter: &Arc<Meter>, weight: usize) -> Load {
        meter.weight.fetch_add(weight, Relaxed);
        Load { meter: Arc::clone(meter), weight }
    }

    pub fn move_to(&mut self, meter: &Arc<Meter>) {
        *self = Load::new(meter, self.weight);
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.meter.weight.fetch_sub(self.weight, Relaxed);
    }
}

/// The worker's end of its meter. It goes by the wall clock, so time that other programs take from
/// the worker counts too: ticks are late either way.
pub(super) struct Stopwatch {
    meter: Arc<Meter>,
    since: Time,
    waited: Duration,
}

impl Stopwatch {
    pub fn new(meter: Arc<Meter>) -> Stopwatch {
        Stopwatch { meter, since: clock::now(), waited: Duration::ZERO }
    }

    /// Calls `wait` with how long it may take: until `due_at`, or until a reading would go stale.
    pub fn wait<T>(&mut self, due_at: Option<Time>, wait: impl FnOnce(Duration) -> T) -> T {
        let started = clock::now();
        let span = clock::between(self.since, started);
        if span >= WINDOW {
            let busy = 1.0 - self.waited.div_duration_f64(span);
            // One slow window, as when a build is compiled, is not yet a full server.
            let kept = 0.6f64.powf(span.div_duration_f64(WINDOW));
            let smoothed = (self.meter.busy() * kept + busy * (1.0 - kept)) as f32;
            self.meter.busy.store(smoothed.to_bits(), Relaxed);
            self.meter.weight_when_measured.store(self.meter.weight.load(Relaxed), Relaxed);
            (self.since, self.waited) = (started, Duration::ZERO);
        }
        let longest = if self.meter.busy() > 0.01 { WINDOW } else { Duration::MAX };
        let result = wait(due_at.map_or(longest, |at| clock::between(started, at).min(longest)));
        self.waited += clock::between(started, clock::now());
        result
    }
}
