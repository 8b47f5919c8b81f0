//! Running a player's own step ahead of the host.

use crate::runner::{Invoker, Runner};
use crate::{EntityId, Rows, Tick, World};

pub struct Predictor {
    invoker: Invoker,
}

impl Predictor {
    pub fn new(runner: Box<dyn Runner>) -> Predictor {
        Predictor { invoker: Invoker::new(runner) }
    }

    /// Runs one step of `body` as the host will at `tick`. Nothing is committed, so a
    /// [`World::rollback`] takes it back. A step that fails here fails on the host too, which
    /// reports it.
    pub fn step(&mut self, world: &mut World, body: EntityId, tick: Tick, input: &Rows) {
        let confirmed = std::mem::replace(&mut world.tick, tick);
        let _ = self.invoker.step(world, body, input);
        world.tick = confirmed;
        self.invoker.buffers.logs.clear();
    }
}
