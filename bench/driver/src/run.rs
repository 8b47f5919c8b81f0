//! What one run counted, the checks that make it comparable, and the figures that follow.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::workload::{Load, Per};

/// How far a count may be from one a player a tick.
const TOLERANCE: f64 = 0.05;

/// Counted by the players.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Traffic {
    pub snapshots: u64,
    /// Payloads of the binary WebSocket messages received.
    pub bytes: u64,
    /// Input frames sent.
    pub inputs: u64,
}

impl Add for Traffic {
    type Output = Traffic;

    fn add(self, other: Traffic) -> Traffic {
        Traffic {
            snapshots: self.snapshots + other.snapshots,
            bytes: self.bytes + other.bytes,
            inputs: self.inputs + other.inputs,
        }
    }
}

impl Sub for Traffic {
    type Output = Traffic;

    fn sub(self, earlier: Traffic) -> Traffic {
        Traffic {
            snapshots: self.snapshots - earlier.snapshots,
            bytes: self.bytes - earlier.bytes,
            inputs: self.inputs - earlier.inputs,
        }
    }
}

/// One side's measured window.
#[derive(Default)]
pub struct Run {
    pub seconds: f64,
    pub server_cpu: Duration,
    pub traffic: Traffic,
    /// Rooms open at the end, on a side that has rooms.
    pub rooms: Option<u32>,
    /// The server's, at the end.
    pub resident_kib: u64,
    pub quality: Option<Quality>,
}

/// How well Tickroom served a crowd.
#[derive(Clone, Copy)]
pub struct Quality {
    /// By the server's histogram, so the upper bound of a bucket.
    pub lateness_p99_ms: f64,
    pub on_time: f64,
    /// Lateness again, by the snapshots' arrival.
    pub arrival_p99_ms: f64,
    pub snapshot_share: f64,
    pub entities_held: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figures {
    /// Server CPU for each snapshot received, or for a roomful of them: see [`Per`].
    pub cpu_us: f64,
    /// Bytes to a player in a second of ticks, so that missing a tick saves none.
    pub bytes_per_s: f64,
}

impl Run {
    /// Refuses a run that was not the workload, since its figures would compare with nothing.
    pub fn figures(&self, workload: &Load) -> Result<Figures> {
        if let Some(rooms) = self.rooms {
            ensure!(
                rooms == workload.rooms,
                "the players sat in {rooms} rooms instead of {}; the game must seat {}",
                workload.rooms,
                workload.seats,
            );
        }
        let Traffic { snapshots, bytes, inputs } = self.traffic;
        if self.quality.is_some() {
            // A crowd that is too big has fewer ticks, which its quality shows. Each must be a full one.
            ensure!(
                snapshots > 0 && inputs as f64 >= snapshots as f64 * (1.0 - TOLERANCE),
                "the generator sent only {inputs} input frames for {snapshots} snapshots",
            );
        } else {
            check_every_tick("snapshots received", snapshots, self.seconds, workload)?;
            check_every_tick("input frames sent", inputs, self.seconds, workload)?;
        }
        let ticks = match workload.cpu_per {
            Per::PlayerTick => snapshots as f64,
            Per::RoomTick => snapshots as f64 / f64::from(workload.seats),
        };
        Ok(Figures {
            cpu_us: self.server_cpu.as_secs_f64() * 1e6 / ticks,
            bytes_per_s: bytes as f64 / snapshots as f64 * f64::from(workload.tick_rate),
        })
    }
}

/// Checks that `count` is one for each player in each tick of `seconds`.
pub fn check_every_tick(what: &str, count: u64, seconds: f64, workload: &Load) -> Result<()> {
    let share =
        count as f64 / (seconds / workload.tick().as_secs_f64() * f64::from(workload.players()));
    ensure!(
        (share - 1.0).abs() <= TOLERANCE,
        "{what} came to {share:.2} a player a tick instead of 1; \
         if the machine was busy, try again when it is quiet",
    );
    Ok(())
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.1} µs, {:.0} B/s", self.cpu_us, self.bytes_per_s)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::{ARENA, HORDE};

    /// Ten seconds of this are 2,000 player-ticks.
    const SMALL: Load = Load { rooms: 2, seats: 5, ..ARENA };

    fn figures(snapshots: u64, inputs: u64, rooms: u32) -> Result<Figures> {
        let traffic = Traffic { snapshots, bytes: snapshots * 30, inputs };
        let server_cpu = Duration::from_millis(49);
        Run { seconds: 10.0, server_cpu, traffic, rooms: Some(rooms), ..Run::default() }
            .figures(&SMALL)
    }

    #[test]
    fn missed_snapshots_raise_the_cpu_figure_and_save_no_bytes() {
        let figures = figures(1960, 2000, 2).unwrap();
        assert_eq!(figures, Figures { cpu_us: 25.0, bytes_per_s: 600.0 });
    }

    #[test]
    fn a_hordes_cpu_is_the_whole_rooms_and_its_bytes_are_one_players() {
        let traffic = Traffic { snapshots: 1600, bytes: 1600 * 2000, inputs: 1600 };
        let server_cpu = Duration::from_millis(125);
        let run = Run { seconds: 10.0, server_cpu, traffic, rooms: Some(1), ..Run::default() };
        assert_eq!(run.figures(&HORDE).unwrap(), Figures { cpu_us: 625.0, bytes_per_s: 40_000.0 });
    }

    #[test]
    fn a_run_that_was_not_the_workload_is_refused() {
        for (snapshots, inputs, rooms, complaint) in [
            (0, 2000, 2, "snapshots received came to 0.00"),
            (1800, 2000, 2, "snapshots received came to 0.90"),
            (4000, 2000, 2, "snapshots received came to 2.00"),
            (2000, 400, 2, "input frames sent came to 0.20"),
            (2000, 2000, 3, "3 rooms instead of 2"),
        ] {
            let error = figures(snapshots, inputs, rooms).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
