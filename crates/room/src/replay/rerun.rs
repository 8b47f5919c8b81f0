//! Running a replay's records through the rules again.

use std::sync::Arc;

use tickroom_engine::{Record, Runner, Schema, Simulation, Tick, TickOutput};

use super::tape::Playhead;
use super::{Replay, ReplayError, Start};
use crate::wire::Malformed;

pub struct Rerun {
    schema: Arc<Schema>,
    simulation: Simulation,
    playhead: Playhead,
    last: Tick,
}

impl Rerun {
    pub fn new(
        schema: Arc<Schema>,
        runner: Box<dyn Runner>,
        replay: &Replay,
    ) -> Result<Rerun, ReplayError> {
        let mut simulation = match &replay.start {
            Start::Seed(seed) => Simulation::new(schema.clone(), runner, *seed),
            Start::Save(save) => Simulation::restore(schema.clone(), runner, save)?.0,
        };
        if simulation.world().tick() != replay.first {
            return Err(ReplayError::Damaged);
        }
        if replay.is_solo {
            simulation.play_once();
        }
        if replay.is_durable {
            simulation.await_storage();
        }
        let playhead = Playhead::new(replay.records.clone())?;
        Ok(Rerun { schema, simulation, playhead, last: replay.last })
    }

    /// One that goes on from here as a server would after a restart.
    pub fn restored(&self, runner: Box<dyn Runner>) -> Result<Rerun, ReplayError> {
        let (schema, playhead) = (self.schema.clone(), self.playhead.clone());
        let simulation = self.simulation.restarted(schema.clone(), runner)?;
        Ok(Rerun { schema, simulation, playhead, last: self.last })
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Runs the next tick, unless the last has run.
    pub fn tick(&mut self) -> Result<Option<&TickOutput>, ReplayError> {
        if self.simulation.world().tick() >= self.last {
            return Ok(None);
        }
        self.checked_tick(|_, _| Ok::<_, ReplayError>(()))?;
        Ok(Some(self.simulation.output()))
    }

    /// Runs a tick, if `check` passes each of its records.
    pub(super) fn checked_tick<E: From<Malformed>>(
        &mut self,
        mut check: impl FnMut(&Simulation, &Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let Rerun { schema, simulation, playhead, .. } = self;
        let inputs = playhead
            .next(schema, |record| check(simulation, &record).map(|()| simulation.queue(record)))?;
        inputs.iter().try_for_each(|input| check(simulation, input))?;
        simulation.tick(inputs);
        Ok(())
    }

    pub(super) fn has_more_records(&self) -> bool {
        self.playhead.has_more()
    }
}
