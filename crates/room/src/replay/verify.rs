//! Judging a solo run from a browser, of which only the records are taken at their word.
//!
//! A forger can write any file, so each record must be one that a [`Solo`] could have
//! made. What is left to them is to choose their inputs, which is playing.

use std::sync::Arc;

use tickroom_engine::{Record, Runner, Schema, Seat, Simulation, Tick};

use super::{Pointer, Replay, ReplayError, Rerun, Start};
use crate::Solo;
use crate::wire::{MAX_OPEN_COMMANDS, Malformed};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error(transparent)]
    Unreadable(#[from] ReplayError),
    #[error("it is not a solo run of this game")]
    NotSolo,
    #[error("it does not start from its ticket's seed")]
    WrongSeed,
    #[error("tick {0} has a record that no player can make")]
    Impossible(u32),
    #[error("it has input after its end at tick {0}")]
    InputAfterEnd(u32),
    #[error("its round has not ended by its last tick")]
    Unfinished,
    #[error("it takes too long to check")]
    TooCostly,
}

impl From<Malformed> for Flaw {
    fn from(malformed: Malformed) -> Flaw {
        Flaw::Unreadable(malformed.into())
    }
}

#[derive(Debug)]
pub struct Verified {
    /// With the length and the hash that the records lead to, whatever it said.
    pub replay: Replay,
    /// By gauge; the first is the score.
    pub readings: Vec<f64>,
    /// How long the player played. The run may have settled sooner than in real time.
    pub played_seconds: f64,
}

/// `may_go_on` is asked before each tick.
pub fn verify(
    (schema, runner): (Arc<Schema>, Box<dyn Runner>),
    mut replay: Replay,
    seed: [u8; 32],
    mut may_go_on: impl FnMut() -> bool,
) -> Result<Verified, Flaw> {
    let is_plain = replay.is_solo && !replay.is_durable && replay.failure.is_none();
    if !is_plain || !schema.scoring.solo || replay.tick_rate != schema.tick_rate {
        return Err(Flaw::NotSolo);
    }
    if replay.start != Start::Seed(seed) {
        return Err(Flaw::WrongSeed);
    }
    Pointer::decode(&replay.pointer)?;
    let (mut rerun, mut joined) = (Rerun::new(schema.clone(), runner, &replay)?, false);
    while !rerun.simulation().has_settled() {
        if rerun.simulation().ending().is_none() && rerun.simulation().world().tick() >= replay.last
        {
            return Err(Flaw::Unfinished);
        }
        if !may_go_on() {
            return Err(Flaw::TooCostly);
        }
        rerun.checked_tick(|simulation, record| check(simulation, record, &mut joined))?;
        match rerun.simulation().ending() {
            _ if !joined => return Err(Flaw::Impossible(1)),
            Some(ending) if rerun.has_more_records() => {
                return Err(Flaw::InputAfterEnd(ending.at.0));
            }
            _ => {}
        }
    }
    let (world, ending) = (rerun.simulation().world(), rerun.simulation().ending());
    let ending = ending.ok_or(Flaw::Unfinished)?;
    (replay.last, replay.hash) = (world.tick(), world.hash());
    let played_seconds = f64::from(ending.at.since(Tick(1))) / f64::from(schema.tick_rate);
    Ok(Verified { replay, readings: ending.readings.clone(), played_seconds })
}

fn check(simulation: &Simulation, record: &Record, joined: &mut bool) -> Result<(), Flaw> {
    let world = simulation.world();
    let is_possible = match record {
        Record::Join { seat: Seat(0), name, .. } => {
            name == Solo::NAME && !std::mem::replace(joined, true)
        }
        Record::Command { seat: Seat(0), .. } => {
            world.tick() > Tick(0) && simulation.waiting_commands().count() < MAX_OPEN_COMMANDS
        }
        Record::Input { seat: Seat(0), timing, .. } => {
            timing.late_by == 0 && timing.rewind <= world.schema().rewind.most
        }
        _ => false,
    };
    is_possible.then_some(()).ok_or(Flaw::Impossible(world.tick().next().0))
}
