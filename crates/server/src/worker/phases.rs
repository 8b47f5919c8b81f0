//! Decides where in the tick period a new room ticks.
//!
//! Rooms that tick at one instant share a wake-up and warm caches, but each makes the next one
//! late. So rooms are packed onto a phase until it holds a small budget of work, and only then is
//! another used. When all are full, a room goes to the lightest.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use tickroom_room::Time;

use crate::clock;

const COUNT: usize = 8;

/// Eighths of the period, in an order that keeps those in use evenly apart.
const ORDER: [usize; COUNT] = [0, 4, 2, 6, 1, 5, 3, 7];

const BUDGET: Duration = Duration::from_millis(2);

/// What a room counts as until it is seen to cost more. A new one has yet to fill up.
const LEAST_ROOM_COST: Duration = Duration::from_micros(150);

/// The rooms are gone through this often at most, so opening thousands costs no more for each.
const RECOUNT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Phase(usize);

pub(super) struct Phases {
    /// A fraction of the gap between phases, which keeps workers from all sending at once.
    stagger: f64,
    /// By tick rate, the work in each phase.
    costs: BTreeMap<u32, [Duration; COUNT]>,
    counted_at: Time,
}

impl Phases {
    pub fn of_worker(index: usize, workers: NonZeroUsize) -> Phases {
        Phases {
            stagger: index as f64 / workers.get() as f64,
            costs: BTreeMap::new(),
            counted_at: Time(0),
        }
    }

    /// `rooms` gives each room's tick rate and phase, and the time that its tick takes.
    pub fn choose(
        &mut self,
        tick_rate: u32,
        now: Time,
        rooms: impl Iterator<Item = (u32, Phase, Duration)>,
    ) -> Phase {
        if clock::between(self.counted_at, now) >= RECOUNT {
            (self.costs, self.counted_at) = (BTreeMap::new(), now);
            for (tick_rate, Phase(index), cost) in rooms {
                self.costs.entry(tick_rate).or_default()[index] += cost.max(LEAST_ROOM_COST);
            }
        }
        let costs = self.costs.entry(tick_rate).or_default();
        // Phases within the budget all tie, and the first of them wins.
        let fullness = |index: &usize| (costs[*index] >= BUDGET).then_some(costs[*index]);
        let index = ORDER.into_iter().min_by_key(fullness).expect("there are phases");
        costs[index] += LEAST_ROOM_COST;
        Phase(index)
    }

    /// The next time after `now` that a room on this phase ticks.
    pub fn next_tick(&self, phase: Phase, tick_rate: u32, now: Time) -> Time {
        let period_us = 1e6 / f64::from(tick_rate);
        let offset = (phase.0 as f64 + self.stagger) / COUNT as f64;
        let periods = (now.0 as f64 / period_us - offset).floor() + 1.0;
        Time(((periods + offset) * period_us).round() as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rooms_per_phase(count: usize, cost: Duration) -> [usize; COUNT] {
        let (mut phases, mut rooms) = (Phases::of_worker(0, NonZeroUsize::MIN), Vec::new());
        for second in 0..count as i64 {
            let phase = phases.choose(20, Time::from_ms(1000 * second), rooms.iter().copied());
            rooms.push((20, phase, cost));
        }
        std::array::from_fn(|index| rooms.iter().filter(|room| room.1 == Phase(index)).count())
    }

    #[test]
    fn light_rooms_share_phases_and_heavy_ones_spread() {
        assert_eq!(rooms_per_phase(20, Duration::ZERO), [14, 0, 0, 0, 6, 0, 0, 0]);
        assert_eq!(rooms_per_phase(4, Duration::from_millis(3)), [1, 0, 1, 0, 1, 0, 1, 0]);
        assert_eq!(rooms_per_phase(400, Duration::ZERO), [50; COUNT]);
    }

    #[test]
    fn rooms_opened_at_different_times_tick_together() {
        let phases = Phases::of_worker(1, NonZeroUsize::new(2).unwrap());
        assert_eq!(phases.next_tick(Phase(4), 20, Time(0)), Time(28_125));
        assert_eq!(phases.next_tick(Phase(4), 20, Time(1_030_000)), Time(1_078_125));
    }
}
