//! Tickroom's side of `compute`: a room of `bench/games/compute`, ticked flat out with no sockets.

use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use tickroom_engine::{Record, Rows, Seat, Simulation, TickOutput};
use tickroom_rules::Build;

use super::{Kernel, Lap, Machine};
use crate::sides::in_bench;

const SEAT: Seat = Seat(0);

pub fn build() -> Result<Build> {
    Build::load(&in_bench("games/compute")).map_err(|error| anyhow!(error.render_plain()))
}

pub struct Room {
    simulation: Simulation,
    /// The arguments of `printChecksum`, which is the game's only command.
    no_args: Rows,
}

impl Room {
    pub fn open(build: &Build, kernel: Kernel) -> Result<Room> {
        let schema = &build.schema;
        let choice = schema.options.words[0].choices.iter().position(|name| name == kernel.name());
        let mut options = schema.options.init();
        options.words[0] = choice.context("the game has no such kernel")?.try_into()?;

        let mut room = Room {
            simulation: Simulation::new(schema.clone(), build.runner(), [0; 32]),
            no_args: schema.commands[0].layout.init(),
        };
        room.tick(&[Record::Join { seat: SEAT, name: "Player".into(), options }])?;
        Ok(room)
    }

    /// A handler that threw or ran out of units was undone, so its time would mean nothing.
    fn tick(&mut self, records: &[Record]) -> Result<&TickOutput> {
        let output = self.simulation.tick(records);
        if let Some(fault) = output.faults.first() {
            bail!("{fault}");
        }
        Ok(output)
    }

    fn checksum(&mut self) -> Result<u32> {
        let args = self.no_args.clone();
        let output = self.tick(&[Record::Command { seat: SEAT, ticket: 0, command: 0, args }])?;
        Ok(output.logs.first().context("the game printed no checksum")?.parse()?)
    }
}

impl Machine for Room {
    fn lap(&mut self, ticks: u32) -> Result<Lap> {
        let started_at = Instant::now();
        for _ in 0..ticks {
            self.tick(&[])?;
        }
        Ok(Lap { seconds: started_at.elapsed().as_secs_f64(), checksum: self.checksum()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The checksums are Node's: `echo 30 | node --import ./typescript.mjs compute.mjs KERNEL`.
    #[test]
    fn every_kernel_reaches_the_state_that_it_does_in_node() {
        let build = build().unwrap();
        for (kernel, in_node) in [
            (Kernel::Steering, 3_614_164_178),
            (Kernel::Flood, 1_269_713_919),
            (Kernel::Lines, 2_256_945_780),
            (Kernel::Targets, 821_910_863),
        ] {
            let lap = Room::open(&build, kernel).unwrap().lap(30).unwrap();
            assert_eq!(lap.checksum, in_node, "{kernel}");
        }
    }
}
