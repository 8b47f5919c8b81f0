//! What a running room has cost of late, for the owner's console.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use tickroom_engine::Work;
use tickroom_room::Time;

const MOST_SAMPLES: usize = 120;
/// What is left of the handlers' tallies after each second, so that they tell of the last ten or so.
const FADE: f32 = 0.9;

/// Bytes since the last sample. Outposts on other workers add to it.
#[derive(Default)]
pub(super) struct Traffic {
    pub sent: AtomicU32,
    pub received: AtomicU32,
}

/// The ticks of one second.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    /// On the server's clock.
    pub second: u32,
    pub ticks: u16,
    pub players: u16,
    /// With reads and writes.
    pub busy_us: u32,
    pub worst_us: u32,
    pub sent: u32,
    pub received: u32,
}

#[derive(Default)]
pub(crate) struct Insight {
    pub samples: VecDeque<Sample>,
    open: Sample,
    /// Work units: by handler, and then of players' commands.
    pub units: Vec<f32>,
    /// The ticks that those are of.
    pub ticks: f32,
}

impl Sample {
    pub fn tick_ms(&self) -> f64 {
        f64::from(self.busy_us / u32::from(self.ticks)) / 1e3
    }
}

impl Insight {
    pub(super) fn note_work(&mut self, work: &Work) {
        self.units.resize(work.rules.len() + 1, 0.0);
        for (tally, units) in self.units.iter_mut().zip(work.rules.iter().chain([&work.commands])) {
            *tally += *units as f32;
        }
        self.ticks += 1.0;
    }

    pub(super) fn note_tick(
        &mut self,
        now: Time,
        cost: Duration,
        players: usize,
        traffic: &Traffic,
    ) {
        let (second, cost_us) = ((now.0 / Time::SECOND.0) as u32, cost.as_micros() as u32);
        if second != self.open.second {
            if self.samples.len() == MOST_SAMPLES {
                self.samples.pop_front();
            }
            let (sent, received) =
                (traffic.sent.swap(0, Relaxed), traffic.received.swap(0, Relaxed));
            self.samples.extend((self.open.ticks > 0).then_some(Sample {
                sent,
                received,
                ..self.open
            }));
            self.open = Sample { second, ..Sample::default() };
            self.units.iter_mut().chain([&mut self.ticks]).for_each(|tally| *tally *= FADE);
        }
        let open = &mut self.open;
        (open.ticks, open.players) = (open.ticks.saturating_add(1), players as u16);
        (open.busy_us, open.worst_us) =
            (open.busy_us.saturating_add(cost_us), open.worst_us.max(cost_us));
    }
}
