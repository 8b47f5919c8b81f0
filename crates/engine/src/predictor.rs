//! Running a player's own step ahead of the host.

use crate::calls::Role;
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
        let schema = world.schema.clone();
        let Some(step) = world.get(body).and_then(|body| schema.kind(body.kind).handlers.step)
        else {
            return;
        };
        let confirmed = std::mem::replace(&mut world.tick, tick);
        let _ = self.invoker.invoke(world, (step, Role::Step), body, Some((&schema.input, input)));
        world.tick = confirmed;
        self.invoker.buffers.logs.clear();
    }
}
