//! One step of one entity, run in the same way by a host and by a prediction.

use crate::calls::Role;
use crate::runner::{Invoker, Runner, Undone};
use crate::schema::Handler;
use crate::{DVec3, EntityId, Rows, Tick, World};

/// When a step's input was made, as against when it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Timing {
    /// How many ticks late its oldest press or pulse is.
    pub late_by: u8,
    /// How far back its player saw the others, in [`REWIND_STEPS`](crate::REWIND_STEPS).
    pub rewind: u16,
}

impl Invoker {
    /// Follows an entity's claim and runs its step, if its kind has them. A body of a `forward` kind that is given no
    /// input runs on its last.
    pub fn step(
        &mut self,
        world: &mut World,
        id: EntityId,
        input: Option<&Rows>,
        timing: Timing,
    ) -> Option<(Handler, u32, Result<(), Box<Undone>>)> {
        let (schema, entity) = (world.schema.clone(), world.get(id)?);
        let kind = schema.kind(entity.kind);
        let mut last = None;
        match (kind.last_input.map(usize::from), input) {
            (Some(first), Some(input)) => {
                let held: Vec<u32> = schema.input.released(&input.words).collect();
                world.set_words(id, first, &held);
            }
            (Some(first), None) => {
                let words = entity.row.words[first..][..schema.input.words.len()].to_vec();
                last = Some(Rows { len: 1, words, lists: Vec::new() });
            }
            (None, _) => {}
        }
        self.buffers.timing = timing;
        let input = input.or(last.as_ref());
        if let (Some(claims), Some(first), Some(input)) = (kind.claims, schema.claim, input) {
            world.follow_claim(id, claims, &input.words[first.into()..]);
        }
        let (step, argument) = (kind.handlers.step?, input.map(|input| (&schema.input, input)));
        let (units, result) = self.invoke(world, (step, Role::Step), id, argument);
        Some((step, units, result))
    }
}

/// Runs steps ahead of the host.
pub struct Predictor {
    invoker: Invoker,
}

impl Predictor {
    pub fn new(runner: Box<dyn Runner>) -> Predictor {
        Predictor { invoker: Invoker::new(runner) }
    }

    /// Runs one step as the host will at `tick`, and returns what it spawned. Nothing is committed,
    /// so a [`World::rollback`] takes it back. A step that fails here fails on the host too, which
    /// reports it.
    pub fn step(
        &mut self,
        world: &mut World,
        (id, tick): (EntityId, Tick),
        input: Option<&Rows>,
        timing: Timing,
    ) -> &[EntityId] {
        let confirmed = std::mem::replace(&mut world.tick, tick);
        let done = matches!(self.invoker.step(world, id, input, timing), Some((_, _, Ok(()))));
        world.tick = confirmed;
        self.invoker.buffers.logs.clear();
        if done { &self.invoker.buffers.spawned } else { &[] }
    }

    /// Where the last step that ran came down on the ground, and after how much of its tick.
    pub fn landing(&self) -> Option<(DVec3, f64)> {
        self.invoker.buffers.landing
    }
}
