//! All of a room's state. `writes` changes it, and `journal` takes changes back.

mod casts;
mod claims;
mod drafts;
mod effect;
mod entities;
mod events;
mod history;
mod journal;
mod queries;
mod writes;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use casts::Filter;
pub use effect::{Effect, Origin};
use entities::Entities;
pub use entities::Entity;
use events::Events;
pub(crate) use events::{Event, Sponsor};
pub(crate) use history::History;
pub use history::{Pose, REWIND_STEPS};
use journal::Undo;
pub use journal::{Changes, Mark};
pub(crate) use queries::Found;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::save::{State, StoredSlot};
use crate::schema::columns::{phase, room, seat, storage};
use crate::schema::matching::{Venue, contest};
use crate::schema::{Audience, Sight};
use crate::space::Tree;
use crate::{Edit, EntityId, KindId, Layout, Schema, Seat, Tick, ValueError};

#[derive(Clone, Debug)]
pub struct World {
    pub(crate) schema: Arc<Schema>,
    pub(crate) tick: Tick,
    pub(crate) effects: Vec<Effect>,
    /// Of the running handler.
    pub(crate) sponsor: Option<Sponsor>,
    entities: Entities,
    events: Events,
    history: History,
    /// A tree over where each trail in `history` has been, made when a tick first looks there.
    trails: Option<(Tree, Vec<EntityId>)>,
    last_event: u32,
    /// A cipher, so that the rolls that players see tell them nothing about the next.
    random: ChaCha8Rng,
    undo: Vec<Undo>,
    drafts: drafts::Drafts,
    changes: Changes,
}

impl World {
    /// A world with nothing in it, for a replica to fill.
    pub fn empty(schema: Arc<Schema>) -> World {
        World {
            entities: Entities::new(&schema),
            schema,
            tick: Tick(0),
            effects: Vec::new(),
            sponsor: None,
            events: Events::default(),
            history: History::default(),
            trails: None,
            last_event: 0,
            random: ChaCha8Rng::from_seed([0; 32]),
            undo: Vec::new(),
            drafts: Default::default(),
            changes: Changes::default(),
        }
    }

    /// A room before its first tick.
    pub fn new(schema: Arc<Schema>, seed: [u8; 32]) -> World {
        let mut world = World { random: ChaCha8Rng::from_seed(seed), ..World::empty(schema) };
        let mut row = world.layout(KindId::ROOM).init();
        row.words[room::STEP_SEED] = world.random.next_u32();
        world.spawn(KindId::ROOM, row);
        world.commit();
        world
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub fn layout(&self, kind: KindId) -> &Layout {
        &self.schema.kind(kind).layout
    }

    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// A living entity.
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.entities.find(id).and_then(|(entity, alive)| alive.then_some(entity))
    }

    /// A living entity, or one that was despawned since the last commit.
    #[inline]
    pub(crate) fn readable(&self, id: EntityId) -> Option<&Entity> {
        self.entities.find(id).map(|(entity, _)| entity)
    }

    pub fn in_slot(&self, slot: u32) -> Option<&Entity> {
        self.entities.slots.get(slot as usize).filter(|slot| slot.alive)?.entity.as_ref()
    }

    /// Every living entity, by id.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        (0..self.entities.slots.len() as u32).filter_map(|slot| self.in_slot(slot))
    }

    /// The living entities of one kind, by id.
    pub fn all(&self, kind: KindId) -> impl ExactSizeIterator<Item = EntityId> {
        self.entities.of_kind(kind).iter().copied()
    }

    /// The entity that holds an occupied seat's columns.
    pub fn seat(&self, seat: Seat) -> Option<&Entity> {
        self.get(self.entities.seat(seat)?)
    }

    /// The occupied seats, in order.
    pub fn seats(&self) -> impl Iterator<Item = (Seat, &Entity)> {
        (0..self.schema.seats).map(Seat).filter_map(|seat| Some((seat, self.seat(seat)?)))
    }

    pub fn body(&self, seat: Seat) -> Option<&Entity> {
        self.get(EntityId(self.seat(seat)?.row.words[seat::BODY]))
    }

    /// The seat that owns an entity, while it is still taken by the same player.
    pub fn owner_of(&self, entity: &Entity) -> Option<Seat> {
        let holder = self.get(entity.owner()?).filter(|holder| holder.kind == KindId::SEAT)?;
        Some(Seat(holder.row.words[seat::INDEX] as u16))
    }

    /// The team of the seat with this id, in a game that has teams.
    pub fn team_of(&self, holder: Option<EntityId>) -> Option<u32> {
        let holder = self
            .get(holder?)
            .filter(|holder| holder.kind == KindId::SEAT && self.schema.teams > 0)?;
        Some(holder.row.words[seat::TEAM])
    }

    /// Not while its results wait for the disk: a crash could still take the room back into the
    /// round, with its secrets out.
    pub fn is_round_over(&self) -> bool {
        self.room_word(room::PHASE) == phase::OVER
            && self.room_word(room::STORAGE) != storage::PENDING
    }

    /// What the seat with the id `reader` is sent of an entity.
    pub(crate) fn sight(&self, entity: &Entity, reader: Option<EntityId>) -> Sight {
        let owner = entity.owner();
        let audience = Audience::of((owner, self.team_of(owner)), (reader, self.team_of(reader)));
        Sight { audience, round_over: self.is_round_over() }
    }

    /// The effects since the last call. A host's simulation takes them by itself.
    pub fn drain_effects(&mut self) -> impl Iterator<Item = Effect> {
        self.effects.drain(..)
    }

    pub fn is_round_under_way(&self) -> bool {
        matches!(self.room_word(room::PHASE), phase::COUNTDOWN | phase::LIVE)
    }

    /// One of the [`contest`] words, in a game that has a `match`.
    pub fn contest(&self, word: usize) -> Option<u32> {
        Some(self.room_word(self.schema.matching.as_ref()?.columns.contest + word))
    }

    pub fn is_at(&self, venue: Venue) -> bool {
        self.contest(contest::VENUE) == Some(venue as u32)
    }

    pub fn leader(&self) -> Option<Seat> {
        Some(Seat(self.contest(contest::LEADER)?.checked_sub(1)? as u16))
    }

    /// One of the [`room`] columns.
    pub fn room_word(&self, column: usize) -> u32 {
        self.get(EntityId::ROOM).map_or(0, |room| room.row.words[column])
    }

    /// One that is still waiting.
    pub(crate) fn event(&self, number: u32) -> Option<&Event> {
        self.events.get(number)
    }

    /// The number of the event that was sent last.
    pub(crate) fn last_event(&self) -> u32 {
        self.last_event
    }

    /// The soonest first.
    pub(crate) fn events_due(&self) -> impl Iterator<Item = Tick> {
        self.events.iter().map(|event| event.due)
    }

    /// How many values the room holds, as [`limits::STATE_VALUES`](crate::limits) counts them.
    pub(crate) fn size(&self) -> usize {
        self.entities.size + self.events.size
    }

    /// A fingerprint of all state, the same on every platform.
    pub fn hash(&self) -> u64 {
        let bytes = postcard::to_allocvec(&self.state()).expect("state has only sized collections");
        xxhash_rust::xxh64::xxh64(&bytes, 0)
    }

    pub(crate) fn state(&self) -> State<'_> {
        let slots = (0..self.slot_count()).map(|slot| self.stored_slot(slot)).collect();
        State { slots, ..self.state_but_slots() }
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.entities.slots.len()
    }

    pub(crate) fn stored_slot(&self, slot: usize) -> StoredSlot<'_> {
        let slot = &self.entities.slots[slot];
        let entity = slot.entity.as_ref().map(|entity| (entity.kind, Cow::Borrowed(&entity.row)));
        StoredSlot { generation: slot.generation, entity }
    }

    pub(crate) fn state_but_slots(&self) -> State<'_> {
        State {
            tick: self.tick,
            slots: Vec::new(),
            events: self.events.iter().map(Cow::Borrowed).collect(),
            history: Cow::Borrowed(&self.history),
            last_event: self.last_event,
            seed: self.random.get_seed(),
            random_position: self.random.get_word_pos(),
        }
    }

    /// The state must fit the schema.
    pub(crate) fn from_state(schema: Arc<Schema>, state: State) -> World {
        let mut world = World::empty(schema);
        (world.tick, world.last_event) = (state.tick, state.last_event);
        world.history = state.history.into_owned();
        world.random = ChaCha8Rng::from_seed(state.seed);
        world.random.set_word_pos(state.random_position);
        world.entities.slots.resize_with(state.slots.len(), Default::default);
        for (slot, StoredSlot { generation, entity }) in (0..).zip(state.slots) {
            let id = EntityId::new(slot, generation);
            match entity {
                Some((kind, row)) => {
                    world.entities.insert(Entity { id, kind, row: row.into_owned() })
                }
                None => world.entities.vacate(id, generation),
            }
        }
        if world.tick == Tick(0) {
            // Nothing has been published yet, so the first tick must report all of it.
            world.changes.slots = world.entities().map(|entity| entity.id.slot()).collect();
        }
        state.events.into_iter().for_each(|event| world.events.insert(event.into_owned()));
        world
    }

    /// Forgets the edits so far, for a caller that takes the world whole.
    pub(crate) fn forget_edits(&mut self) {
        self.changes.edits.clear();
    }
}

/// Writes that cannot be undone. No undoable write may be pending.
impl World {
    pub(crate) fn pop_due_event(&mut self, due_by: Tick) -> Option<Event> {
        self.events.pop_due(due_by)
    }

    /// Takes on a schema that stores alike. Its bodies may differ.
    pub(crate) fn set_schema(&mut self, schema: Arc<Schema>) {
        for (kind, _) in schema.declared_kinds().filter(|(_, kind)| kind.body.solid) {
            self.entities.index(kind);
        }
        (self.schema, self.trails) = (schema, None);
    }

    pub fn set_tick(&mut self, tick: Tick) {
        self.tick = tick;
    }

    /// Puts in an entity that a host described, in place of whatever has its slot.
    pub fn adopt(&mut self, entity: Entity) {
        self.forget(entity.id.slot());
        self.entities.insert(entity);
    }

    pub fn forget(&mut self, slot: u32) {
        if let Some(id) = self.in_slot(slot).map(|entity| entity.id) {
            self.entities.set_alive(id, false);
            // The host may use the slot again, so a predicted spawn must not.
            self.entities.vacate(id, EntityId::LAST_GENERATION);
        }
    }

    /// Overwrites all the words of a living entity.
    pub fn overwrite(&mut self, id: EntityId, words: &[u32]) {
        self.entities.known(id).row.words.copy_from_slice(words);
        self.entities.wrote(id, 0);
    }

    /// Edits a living entity's lists, and returns the inverse edit.
    pub fn apply(&mut self, id: EntityId, edit: Edit) -> Result<Edit, ValueError> {
        let (entity, added) = (self.entities.known(id), edit.size());
        let inverse = entity.row.apply(&self.schema.kind(entity.kind).layout, edit)?;
        self.entities.size = self.entities.size + added - inverse.size();
        Ok(inverse)
    }
}
