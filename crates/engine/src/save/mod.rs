//! Saving a room's state, and restoring it under the same build or another.
//!
//! A save is a version byte, a [`Catalog`] of its columns, and the state. Restoring always goes by
//! name, so the path that a deploy needs is the one that every restore exercises.

mod catalog;
mod convert;
mod former;
mod migration;
mod pages;

use std::borrow::Cow;
use std::sync::Arc;

use catalog::Catalog;
pub(crate) use catalog::field_of;
pub(crate) use former::Former;
pub(crate) use pages::Pages;
use serde::{Deserialize, Serialize};

use crate::simulation::Backlog;
use crate::world::{Event, History};
use crate::{EntityId, Fault, KindId, Rows, Runner, Schema, Simulation, Tick};

/// Goes up with any change to the format; every older one must still be read.
pub const SAVE_VERSION: u8 = 1;

/// Everything that decides a room's future.
#[derive(Serialize, Deserialize)]
pub(crate) struct State<'a> {
    pub tick: Tick,
    pub slots: Vec<StoredSlot<'a>>,
    pub events: Vec<Cow<'a, Event>>,
    pub history: Cow<'a, History>,
    pub last_event: u32,
    pub seed: [u8; 32],
    pub random_position: u128,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSlot<'a> {
    pub generation: u32,
    pub entity: Option<(KindId, Cow<'a, Rows>)>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RestoreError {
    #[error("the save is in format {0}, which is newer than this version of Tickroom reads")]
    Newer(u8),
    #[error("the save is damaged")]
    Damaged,
    #[error("seat {0} is taken, and `seats` no longer reaches it")]
    SeatGone(u16),
    #[error(
        "`{0}` cannot take its stored values, being gone or of another type; in `migrate`, read them with `old`, or call `old.drop('{0}')`"
    )]
    Retyped(String),
    #[error(
        "stored values of `{0}` would be dropped; in `migrate`, read them with `old`, or call `old.drop('{0}')`"
    )]
    Dropped(String),
    #[error("it holds a relay room's state, which a game with rules has no place for")]
    NoRelay,
    #[error("{0}")]
    Handler(Fault),
}

impl Schema {
    /// Whether a room's state means the same under both, so that it needs no migration.
    pub fn stores_like(&self, other: &Schema) -> bool {
        self.relay == other.relay && Catalog::of(self) == Catalog::of(other)
    }
}

impl Simulation {
    /// The whole room, with the records that wait, after the bytes `open`. Call it between ticks. The
    /// save is all the parts in a row, which a caller can leave to another thread to join.
    pub fn save(&self, mut open: Vec<u8>) -> Vec<Arc<[u8]>> {
        let (world, backlog) = (self.world(), self.backlog());
        let schema = world.schema();
        let catalog = schema.catalog.0.get_or_init(|| {
            postcard::to_allocvec(&Catalog::of(schema))
                .expect("a catalog has only sized collections")
        });
        open.push(SAVE_VERSION);
        open.extend_from_slice(catalog);
        let State { tick, slots: _, events, history, last_event, seed, random_position } =
            world.state_but_slots();
        let mut parts = Vec::new();
        append(&mut open, &(tick, world.slot_count()));
        self.pages.borrow_mut().write(world, &mut open, &mut parts);
        append(&mut open, &(events, history, last_event, seed, random_position, backlog));
        parts.push(open.into());
        parts
    }

    /// What the restore that made this room let go, by the names that authors use.
    pub fn dropped(&self) -> &[String] {
        &self.dropped
    }

    /// Opens a save under a schema. If the declarations or the map have changed, the state is
    /// carried over by name and the `migrate` handler runs; the flag says so.
    pub fn restore(
        schema: Arc<Schema>,
        runner: Box<dyn Runner>,
        save: &[u8],
    ) -> Result<(Simulation, bool), RestoreError> {
        let (catalog, state, backlog): (Catalog, State, Backlog) = match save.split_first() {
            Some((&SAVE_VERSION, rest)) => {
                postcard::from_bytes(rest).map_err(|_| RestoreError::Damaged)?
            }
            Some((&version, _)) if version > SAVE_VERSION => {
                return Err(RestoreError::Newer(version));
            }
            _ => return Err(RestoreError::Damaged),
        };
        let changed = catalog != Catalog::of(&schema);
        let strict = catalog.persistent || schema.survival.persistent;
        let (world, backlog, former, mut harms) =
            migration::migrate(&schema, catalog, state, backlog)?;
        let mut simulation = Simulation::resume(world, backlog, runner);
        simulation.fit_phase_timer();
        if changed {
            let claimed = simulation.migrate(former).map_err(RestoreError::Handler)?;
            harms.retain(|name, _| !claimed.contains(name));
        }
        simulation.dropped = harms.keys().cloned().collect();
        match harms.into_iter().max_by_key(|(_, harm)| *harm) {
            Some((name, convert::Harm::Retyped)) => Err(RestoreError::Retyped(name)),
            Some((name, convert::Harm::Dropped)) if strict => Err(RestoreError::Dropped(name)),
            _ => Ok((simulation, changed)),
        }
    }
}

fn append(out: &mut Vec<u8>, value: &impl Serialize) {
    *out =
        postcard::to_extend(value, std::mem::take(out)).expect("state has only sized collections");
}

impl State<'_> {
    fn id(&self, slot: usize) -> EntityId {
        EntityId::new(slot as u32, self.slots[slot].generation)
    }
}
