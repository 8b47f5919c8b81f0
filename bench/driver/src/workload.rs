//! The table of workloads. Each has a game in `bench/games`.

use std::time::Duration;

use clap::ValueEnum;

use crate::sides::Side;

pub const TICK_RATE: u32 = 20;
pub const TICK: Duration = Duration::from_millis(1000 / TICK_RATE as u64);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Workload {
    Arena,
    Horde,
    Compute,
}

impl Workload {
    /// `None` for rules alone, with no sockets.
    pub fn load(self) -> Option<Load> {
        match self {
            Workload::Arena => Some(ARENA),
            Workload::Horde => Some(HORDE),
            Workload::Compute => None,
        }
    }

    pub fn has(self, side: Side) -> bool {
        self.load().is_some() || matches!(side, Side::Ours | Side::Node)
    }
}

/// A workload that is played over sockets. It also has a room in `bench/colyseus/workloads`.
#[derive(Clone, Copy)]
pub struct Load {
    pub name: &'static str,
    pub rooms: u32,
    /// Players in each room, which is also the most that the game seats.
    pub seats: u32,
    /// Entities in each room, besides the players' bodies, that never stand still.
    pub mobs: u32,
    /// Whether the game costs more as it goes on, so that every side must be measured at one age.
    pub ages: bool,
    pub cpu_per: Per,
}

/// What CPU time is divided by.
#[derive(Clone, Copy)]
pub enum Per {
    PlayerTick,
    RoomTick,
}

pub const ARENA: Load =
    Load { name: "arena", rooms: 25, seats: 8, mobs: 0, ages: false, cpu_per: Per::PlayerTick };
pub const HORDE: Load =
    Load { name: "horde", rooms: 1, seats: 8, mobs: 1000, ages: true, cpu_per: Per::RoomTick };

impl Load {
    pub fn players(&self) -> u32 {
        self.rooms * self.seats
    }
}
