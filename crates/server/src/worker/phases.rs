//! Decides where in the tick period a new room ticks.
//!
//! Rooms that tick at one instant share a wake-up and warm caches, but each makes the next one
//! late. So rooms are packed onto a phase until it holds a small budget of work, and only then is
//! another used. When all are full, a room goes to the lightest.

use std::num::NonZeroUsize;
use std::time::Duration;

use tickroom_room::Time;

const COUNT: usize = 8;

/// Eighths of the period, in an order that keeps those in use evenly apart.
const ORDER: [usize; COUNT] = [0, 4, 2, 6, 1, 5, 3, 7];

const BUDGET: Duration = Duration::from_millis(2);

/// What a room counts as until it is seen to cost more. A new one has yet to fill up.
const LEAST_ROOM_COST: Duration = Duration::from_micros(150);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Phase(usize);

pub(super) struct Phases {
    /// A fraction of the gap between phases, which keeps workers from all sending at once.
    stagger: f64,
}

impl Phases {
    pub fn of_worker(index: usize, workers: NonZeroUsize) -> Phases {
        Phases { stagger: index as f64 / workers.get() as f64 }
    }

    /// `rooms` gives the phase of each room at the same tick rate, and the time its tick takes.
    pub fn choose(rooms: impl Iterator<Item = (Phase, Duration)>) -> Phase {
        let mut costs = [Duration::ZERO; COUNT];
        for (Phase(index), cost) in rooms {
            costs[index] += cost.max(LEAST_ROOM_COST);
        }
        // Phases within the budget all tie, and the first of them wins.
        let fullness = |index: &usize| (costs[*index] >= BUDGET).then_some(costs[*index]);
        Phase(ORDER.into_iter().min_by_key(fullness).expect("there are phases"))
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
        let mut rooms = Vec::new();
        for _ in 0..count {
            rooms.push((Phases::choose(rooms.iter().copied()), cost));
        }
        std::array::from_fn(|index| rooms.iter().filter(|room| room.0 == Phase(index)).count())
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
