//! The table of workloads. Each has a game in `bench/games` and a room in `bench/colyseus/workloads`.

use std::time::Duration;

use clap::ValueEnum;
use clap::builder::PossibleValue;

pub const TICK_RATE: u32 = 20;
pub const TICK: Duration = Duration::from_millis(1000 / TICK_RATE as u64);

#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    pub rooms: u32,
    /// Players in each room, which is also the most that the game seats.
    pub seats: u32,
}

static WORKLOADS: [Workload; 1] = [Workload { name: "arena", rooms: 25, seats: 8 }];

impl Workload {
    pub fn players(&self) -> u32 {
        self.rooms * self.seats
    }
}

impl ValueEnum for Workload {
    fn value_variants<'a>() -> &'a [Self] {
        &WORKLOADS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name))
    }
}
