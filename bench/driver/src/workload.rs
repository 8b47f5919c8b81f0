//! The table of workloads. Each has a game in `bench/games`.

use std::f64::consts::PI;
use std::time::Duration;

use clap::ValueEnum;

use crate::options::Options;
use crate::sides::Side;

pub const MOST_SEATS: u32 = 4096;
const CROWD: u32 = 1000;
const AREA_EACH_M2: f64 = 100.0;
const VIEW_RADIUS_M: f64 = 40.0;
const PILE_SIDE_M: f64 = 5.0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Workload {
    Arena,
    Crowd,
    Horde,
    Relay,
    Compute,
    Capacity,
    Memory,
    Players,
    Matchmaking,
    Replays,
}

impl Workload {
    /// `None` for those that have a method of their own.
    pub fn load(self, options: &Options) -> Option<Load> {
        match self {
            Workload::Arena => Some(ARENA),
            Workload::Crowd => Some(Load::crowd(options.players.unwrap_or(CROWD), options.pile_up)),
            Workload::Horde => Some(HORDE),
            Workload::Relay => Some(RELAY),
            Workload::Compute
            | Workload::Capacity
            | Workload::Memory
            | Workload::Players
            | Workload::Matchmaking
            | Workload::Replays => None,
        }
    }

    pub fn has(self, side: Side, options: &Options) -> bool {
        match self {
            Workload::Arena | Workload::Horde | Workload::Relay => true,
            // Beyond this, Colyseus would need minutes for enough ticks to measure.
            Workload::Crowd => {
                !side.is_colyseus()
                    || (!options.pile_up && options.players.unwrap_or(CROWD) <= CROWD)
            }
            Workload::Compute => matches!(side, Side::Ours | Side::Node),
            Workload::Capacity | Workload::Players | Workload::Matchmaking | Workload::Replays => {
                side == Side::Ours
            }
            Workload::Memory => side != Side::Floor,
        }
    }
}

/// A workload that is played over sockets. It also has a room in `bench/colyseus/workloads`.
#[derive(Clone, Copy)]
pub struct Load {
    pub name: &'static str,
    pub rooms: u32,
    /// Players in each room, which outside a crowd is also the most that the game seats.
    pub seats: u32,
    pub tick_rate: u32,
    /// Whether the players say where they are, and the server runs no game.
    pub is_relay: bool,
    /// Entities in each room, besides the players' bodies, that never stand still.
    pub mobs: u32,
    /// Whether the game's cost changes as it goes on, so that every side must be measured at one age.
    pub ages: bool,
    pub cpu_per: Per,
    /// Where a crowd plays.
    pub square: Option<Square>,
    /// How many times longer than usual a tick lasts, for a server that cannot fit one in its period.
    pub stretch: u32,
}

#[derive(Clone, Copy)]
pub struct Square {
    pub side_m: f64,
    pub piled_up: bool,
}

impl Square {
    /// How many of an even crowd one of them sees, on average. In a pile-up, the server may choose.
    pub fn in_view(self, players: u32) -> Option<f64> {
        // The chance that two random points of a unit square are within `reach`, for up to 1.
        let reach = VIEW_RADIUS_M / self.side_m;
        let chance = PI * reach.powi(2) - 8.0 / 3.0 * reach.powi(3) + reach.powi(4) / 2.0;
        (!self.piled_up).then(|| 1.0 + f64::from(players - 1) * chance)
    }
}

/// What CPU time is divided by.
#[derive(Clone, Copy)]
pub enum Per {
    PlayerTick,
    RoomTick,
}

pub const ARENA: Load = Load {
    name: "arena",
    rooms: 25,
    seats: 8,
    tick_rate: 20,
    is_relay: false,
    mobs: 0,
    ages: false,
    cpu_per: Per::PlayerTick,
    square: None,
    stretch: 1,
};
pub const HORDE: Load =
    Load { name: "horde", rooms: 1, mobs: 1000, ages: true, cpu_per: Per::RoomTick, ..ARENA };
pub const RELAY: Load = Load {
    name: "relay",
    rooms: 10,
    seats: 16,
    tick_rate: 15,
    is_relay: true,
    ages: true,
    ..ARENA
};

impl Load {
    pub fn crowd(players: u32, piled_up: bool) -> Load {
        let side_m =
            if piled_up { PILE_SIDE_M } else { (f64::from(players) * AREA_EACH_M2).sqrt() };
        Load {
            name: "crowd",
            rooms: 1,
            seats: players,
            square: Some(Square { side_m, piled_up }),
            ..ARENA
        }
    }

    /// A tick of Colyseus holds about this many of a crowd, with time to spare.
    pub fn for_colyseus(self) -> Load {
        const FIT: u32 = 250;
        Load { stretch: self.seats.div_ceil(FIT), ..self }
    }

    pub fn players(&self) -> u32 {
        self.rooms * self.seats
    }

    pub fn tick(&self) -> Duration {
        Duration::from_secs(1) * self.stretch / self.tick_rate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_in_view_is_that_of_random_points() {
        let mut rng = fastrand::Rng::with_seed(1);
        for players in [100, 1000] {
            let square = Load::crowd(players, false).square.unwrap();
            let mut offset = || (rng.f64() - rng.f64()) * square.side_m;
            let near = (0..200_000).filter(|_| offset().hypot(offset()) <= VIEW_RADIUS_M).count();
            let counted = 1.0 + f64::from(players - 1) * near as f64 / 200_000.0;
            assert!((square.in_view(players).unwrap() / counted - 1.0).abs() < 0.03, "{counted}");
        }
    }
}
