//! The entities of a room, by slot, by kind, by seat and by place.
//!
//! This is raw storage that keeps its lookups in step. It remembers nothing for undo.

use glam::DVec3;

use crate::order::SortedSet;
use crate::schema::columns::{entity, seat};
use crate::space::Index;
use crate::{EntityId, KindId, Pose, Rows, Scalar, Schema, Seat};

#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    pub id: EntityId,
    pub kind: KindId,
    pub row: Rows,
}

impl Entity {
    pub fn pos(&self) -> DVec3 {
        self.vector(entity::POS)
    }

    pub fn vel(&self) -> DVec3 {
        self.vector(entity::VEL)
    }

    pub fn pose(&self) -> Pose {
        Pose { pos: self.pos(), heading: Scalar::Angle.load(self.row.words[entity::HEADING]) }
    }

    fn vector(&self, first: usize) -> DVec3 {
        let axis = |axis: usize| Scalar::Coordinate.load(self.row.words[first + axis]);
        DVec3::new(axis(0), axis(1), axis(2))
    }

    /// The id of the seat that owns it. A seat owns itself.
    pub fn owner(&self) -> Option<EntityId> {
        match self.kind {
            KindId::ROOM => None,
            KindId::SEAT => Some(self.id),
            _ => Some(EntityId(self.row.words[entity::OWNER])).filter(|owner| owner.0 != 0),
        }
    }

    /// Whether the player whose seat has this id draws it ahead of the host, and not behind.
    pub fn is_predicted_by(&self, schema: &Schema, holder: Option<EntityId>) -> bool {
        let kind = schema.kind(self.kind);
        let own = self.owner() == holder;
        let acts =
            || kind.player || kind.handlers.step.is_some() || self.row.words[entity::BORN] != 0;
        holder.is_some() && self.kind.is_declared() && (kind.forward || (own && acts()))
    }

    /// The seat whose body this is.
    pub fn seat(&self) -> Option<Seat> {
        let word = self.kind.is_declared().then(|| self.row.words[entity::SEAT])?;
        word.checked_sub(1).map(|index| Seat(index as u16))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Slot {
    /// Of the entity that is here, or was here last.
    pub generation: u32,
    /// A despawned entity stays until its handler is over, to be read or brought back.
    pub entity: Option<Entity>,
    pub alive: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Entities {
    pub slots: Vec<Slot>,
    /// Empty slots with generations left. The lowest is used first, so ids follow from the slots
    /// alone and stay small on the wire.
    free: SortedSet<u32>,
    by_kind: Vec<SortedSet<EntityId>>,
    /// Made when a kind is first searched, or from the start for a solid one.
    indexes: Vec<Option<Index>>,
    seats: Vec<Option<EntityId>>,
    dimensions: u8,
    /// Of all the living entities' rows.
    pub size: usize,
}

impl Entities {
    pub fn new(schema: &Schema) -> Entities {
        Entities {
            slots: Vec::new(),
            free: SortedSet::default(),
            by_kind: vec![SortedSet::default(); schema.kinds.len()],
            indexes: schema
                .kinds
                .iter()
                .map(|kind| kind.body.solid.then(|| Index::new(schema.dimensions, Vec::new())))
                .collect(),
            seats: vec![None; schema.seats.into()],
            dimensions: schema.dimensions,
            size: 0,
        }
    }

    /// The entity with this id, and whether it is alive.
    #[inline]
    pub fn find(&self, id: EntityId) -> Option<(&Entity, bool)> {
        let slot = self.slots.get(id.slot() as usize)?;
        Some((slot.entity.as_ref().filter(|entity| entity.id == id)?, slot.alive))
    }

    /// An entity that is known to be there.
    #[inline]
    pub fn known(&mut self, id: EntityId) -> &mut Entity {
        self.slots[id.slot() as usize].entity.as_mut().expect("the caller checked the id")
    }

    pub fn of_kind(&self, kind: KindId) -> &SortedSet<EntityId> {
        &self.by_kind[kind.index()]
    }

    /// How many are of the author's kinds.
    pub fn count(&self) -> usize {
        self.by_kind[KindId::SEAT.index() + 1..].iter().map(SortedSet::len).sum()
    }

    pub fn seat(&self, seat: Seat) -> Option<EntityId> {
        *self.seats.get(seat.index())?
    }

    pub fn next_id(&self) -> Option<EntityId> {
        let slot = self.free.first().copied().unwrap_or(self.slots.len() as u32);
        let generation = self.slots.get(slot as usize).map_or(0, |slot| slot.generation);
        (slot < EntityId::SLOTS).then(|| EntityId::new(slot, generation + 1))
    }

    /// Puts an entity in its slot, which must be empty.
    pub fn insert(&mut self, entity: Entity) {
        let id = entity.id;
        let at = id.slot() as usize;
        if self.slots.len() <= at {
            self.slots.resize_with(at + 1, Slot::default);
        }
        self.free.remove(&id.slot());
        self.slots[at] = Slot { generation: id.generation(), entity: Some(entity), alive: false };
        self.set_alive(id, true);
    }

    /// Takes back the latest `insert` of `next_id`, as if the id had never been given out.
    pub fn uninsert(&mut self, id: EntityId) {
        self.set_alive(id, false);
        if id.generation() == 1 {
            self.slots.pop();
        } else {
            self.vacate(id, id.generation() - 1);
        }
    }

    /// Empties the slot of an entity that is no longer alive.
    pub fn vacate(&mut self, id: EntityId, generation: u32) {
        self.slots[id.slot() as usize] = Slot { generation, entity: None, alive: false };
        if generation < EntityId::LAST_GENERATION {
            self.free.insert(id.slot());
        }
    }

    pub fn set_alive(&mut self, id: EntityId, alive: bool) {
        let slot = &mut self.slots[id.slot() as usize];
        slot.alive = alive;
        let entity = slot.entity.as_ref().expect("the caller checked the id");
        let kind = entity.kind.index();
        if alive {
            self.by_kind[kind].insert(id);
            self.size += entity.row.size();
        } else {
            self.by_kind[kind].remove(&id);
            self.size -= entity.row.size();
        }
        match &mut self.indexes[kind] {
            Some(index) if alive => index.insert(id, entity.pos()),
            Some(index) => index.remove(id),
            None => {}
        }
        if entity.kind == KindId::SEAT
            && let Some(seat) = self.seats.get_mut(entity.row.words[seat::INDEX] as usize)
        {
            *seat = alive.then_some(id);
        }
    }

    /// To be called after writing the columns from `first` on.
    #[inline]
    pub fn wrote(&mut self, id: EntityId, first: usize) {
        let slot = &self.slots[id.slot() as usize];
        if first < entity::VEL
            && let Some(entity) = slot.entity.as_ref().filter(|_| slot.alive)
            && let Some(index) = &mut self.indexes[entity.kind.index()]
        {
            index.relocate(id, entity.pos());
        }
    }

    /// The index of a kind that is solid or has been searched.
    pub fn indexed(&self, kind: KindId) -> Option<&Index> {
        self.indexes[kind.index()].as_ref()
    }

    pub fn index(&mut self, kind: KindId) -> &Index {
        self.indexes[kind.index()].get_or_insert_with(|| {
            let members = self.by_kind[kind.index()].iter();
            let entities = members.filter_map(|id| self.slots[id.slot() as usize].entity.as_ref());
            Index::new(self.dimensions, entities.map(|entity| (entity.id, entity.pos())).collect())
        })
    }
}
