//! Deciding that a room's rules are past saving.
//!
//! Only the room's own work counts: its handlers' faults, and the processor time that the caller
//! measured for its ticks. Time on the clock never does, so a stalled or overloaded machine ends no
//! room. Nor do players' commands, so no player can.

use tickroom_engine::{Schema, Work};

use crate::Time;

/// How long every tick may have a handler stopped.
const STOPPED_LIMIT: Time = Time::from_ms(2000);
/// How long every tick may take longer than its period.
const SLOW_LIMIT: Time = Time::from_ms(5000);

#[derive(Debug, Default)]
pub(super) struct Health {
    stopped_for: Time,
    slow_for: Time,
    /// Whether the last tick has been reported slow.
    was_slow: bool,
}

impl Health {
    pub fn is_strained(&self) -> bool {
        self.stopped_for > Time(0) || self.slow_for > Time(0)
    }

    pub fn note_tick(&mut self, schema: &Schema, work: &Work) {
        // Rounded up, so that a whole number of ticks reaches the limit exactly.
        let period = Time::of_ticks(1, schema.tick_rate) + Time(1);
        self.stopped_for = if work.stopped.is_some() { self.stopped_for + period } else { Time(0) };
        if !std::mem::take(&mut self.was_slow) {
            self.slow_for = Time(0);
        }
    }

    /// `cpu` is the processor time of the tick that was noted last.
    pub fn note_cost(&mut self, schema: &Schema, work: &Work, cpu: Time) {
        let rules: u64 = work.rules.iter().sum();
        // Units differ in what they cost, so a tick that was mostly commands says too little.
        if work.commands > rules {
            return;
        }
        let own =
            Time((cpu.0 as f64 * rules as f64 / (rules + work.commands).max(1) as f64) as i64);
        let over = own - Time::of_ticks(1, schema.tick_rate);
        if over > Time(0) {
            self.was_slow = true;
            self.slow_for = self.slow_for + own;
            if work.stopped.is_some() {
                self.stopped_for = self.stopped_for + over;
            }
        }
    }

    /// Why the room must end, if it must.
    pub fn verdict(&self, schema: &Schema, work: &Work) -> Option<String> {
        if let Some(handler) = work.stopped.filter(|_| self.stopped_for >= STOPPED_LIMIT) {
            let name = &schema.handler_names[handler.0 as usize];
            return Some(format!(
                "a handler was stopped in every tick for 2 s; the last was {name}"
            ));
        }
        let costliest = (self.slow_for >= SLOW_LIMIT)
            .then(|| work.rules.iter().zip(&schema.handler_names).max())??;
        Some(format!(
            "every tick for 5 s took longer than its period; the costliest handler was {}",
            costliest.1
        ))
    }
}
