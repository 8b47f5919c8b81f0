//! The numbers that name things in a room.

use serde::{Deserialize, Serialize};

/// A room's step count. The first tick that runs is 1.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Tick(pub u32);

impl Tick {
    #[must_use]
    pub fn after(self, ticks: u32) -> Tick {
        Tick(self.0.saturating_add(ticks))
    }

    #[must_use]
    pub fn next(self) -> Tick {
        self.after(1)
    }

    /// How many ticks `earlier` lies behind; zero if it does not.
    pub fn since(self, earlier: Tick) -> u32 {
        self.0.saturating_sub(earlier.0)
    }
}

/// A player's place in a room, counted from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Seat(pub u16);

impl Seat {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A kind's position in [`Schema::kinds`](crate::Schema::kinds).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KindId(pub u16);

impl KindId {
    /// The one entity that holds the round and the `shared` fields.
    pub const ROOM: KindId = KindId(0);
    /// One entity for each occupied seat.
    pub const SEAT: KindId = KindId(1);

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Whether the author declared this kind. Only such entities have a pose.
    pub fn is_declared(self) -> bool {
        self > KindId::SEAT
    }
}

/// A slot and how many times it has been used, so that an id never names a second entity.
///
/// The slot takes the high bits: ordering by id is ordering by slot. No id is zero, which a `ref`
/// field stores for "none".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u32);

impl EntityId {
    pub const GENERATION_BITS: u32 = 12;
    pub const LAST_GENERATION: u32 = (1 << Self::GENERATION_BITS) - 1;
    pub const SLOTS: u32 = 1 << (32 - Self::GENERATION_BITS);
    pub const ROOM: EntityId = EntityId::new(0, 1);

    pub const fn new(slot: u32, generation: u32) -> EntityId {
        EntityId(slot << Self::GENERATION_BITS | generation)
    }

    pub fn slot(self) -> u32 {
        self.0 >> Self::GENERATION_BITS
    }

    pub fn generation(self) -> u32 {
        self.0 & Self::LAST_GENERATION
    }
}
