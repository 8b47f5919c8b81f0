//! What a tick publishes: the room as clients may know it, with each change encoded once.
//!
//! A frame owns a copy of what it describes and never borrows the simulation, so snapshots can be
//! cut from it anywhere. Publishing and cutting both cost what changed, not the room's size.

use std::ops::Range;

use tickroom_engine::schema::columns::{entity, seat};
use tickroom_engine::{
    Change, Edit, Entity, EntityId, KindId, Schema, Seat, Tick, TickOutput, World,
};

use crate::wire::{self, Audience, Motion, Record, Writer};

#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub tick: Tick,
    slots: Vec<Published>,
    /// This tick's changes, by rising slot.
    deltas: Vec<Delta>,
    /// The encodings that `deltas` and `effects` point into.
    bits: Writer,
    effects: Range<usize>,
    /// By seat.
    placements: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
struct Published {
    entity: Option<Entity>,
    motion: Motion,
    changed_at: Tick,
}

#[derive(Clone, Debug)]
struct Delta {
    slot: u32,
    /// The tick of the slot's change before this one. A reader must have seen it.
    builds_on: Tick,
    owner: Option<Seat>,
    for_owner: Range<usize>,
    for_others: Range<usize>,
}

impl Frame {
    /// Starts an empty frame off from a world that has already run.
    pub fn publish_whole(&mut self, world: &World) {
        if world.tick() > Tick(0) {
            let mut output = TickOutput::default();
            output.changes.slots = world.entities().map(|entity| entity.id.slot()).collect();
            self.publish(world, &output);
        }
    }

    /// Brings the frame up to the tick that has just run.
    pub fn publish(&mut self, world: &World, output: &TickOutput) {
        self.tick = world.tick();
        self.deltas.clear();
        self.bits.clear();
        self.placements.resize(world.schema().seats.into(), 0);
        let edits = &output.changes.edits;
        for &slot in &output.changes.slots {
            let entity = world.in_slot(slot);
            let id = entity.map_or(EntityId(0), |entity| entity.id);
            let own = edits.partition_point(|(of, _)| *of < id)
                ..edits.partition_point(|(of, _)| *of <= id);
            self.publish_slot(world.schema(), slot, entity, &edits[own]);
            if let Some(holder) = entity.filter(|entity| entity.kind == KindId::SEAT) {
                let words = &holder.row.words;
                self.placements[words[seat::INDEX] as usize] = words[seat::PLACEMENT] as u8;
            }
        }
        let start = self.bits.position();
        wire::write_effects(&mut self.bits, world.schema(), &output.effects);
        self.effects = start..self.bits.position();
    }

    fn publish_slot(
        &mut self,
        schema: &Schema,
        slot: u32,
        new: Option<&Entity>,
        edits: &[(EntityId, Edit)],
    ) {
        if self.slots.len() <= slot as usize {
            self.slots.resize_with(slot as usize + 1, Published::default);
        }
        let (tick, published) = (self.tick, &mut self.slots[slot as usize]);
        let owner = new.and_then(Entity::seat);
        let (for_owner, for_others) = match (&mut published.entity, new) {
            (None, None) => return,
            (Some(old), Some(new)) if old.id == new.id && worth_editing(new, edits) => {
                let layout = &schema.kind(new.kind).layout;
                let edits = edits.iter().map(|(_, edit)| edit);
                let sent: Vec<&Edit> =
                    edits.filter(|edit| !layout.lists[root_list(edit)].hidden).collect();
                let (was, words) = (published.motion, &new.row.words);
                let teleported = new.kind.is_declared()
                    && words[entity::PLACED] != old.row.words[entity::PLACED];
                published.motion = Motion::of(schema, new).following(&was, tick, teleported);

                let mut changed = false;
                let encodings = encode_for_each(&mut self.bits, owner, |out, audience| {
                    Record::Change.write(out);
                    let new = (&words[..], &published.motion, &sent[..]);
                    changed |= wire::write_change(out, schema, (old, &was), new, (tick, audience));
                });
                old.row.words.copy_from_slice(words);
                for edit in sent {
                    old.row.apply(layout, edit.clone()).expect("the world took the same edit");
                }
                if !changed {
                    // Readers hear nothing, so their motion stays as it was.
                    published.motion = was;
                    return;
                }
                encodings
            }
            _ => {
                published.entity = new.cloned();
                published.motion = new.map(|new| Motion::of(schema, new)).unwrap_or_default();
                encode_for_each(&mut self.bits, owner, |out, audience| {
                    published.write_whole(out, schema, tick, audience)
                })
            }
        };
        let builds_on = std::mem::replace(&mut published.changed_at, tick);
        self.deltas.push(Delta { slot, builds_on, owner, for_owner, for_others });
    }

    pub fn placement(&self, seat: Seat) -> u8 {
        self.placements[seat.index()]
    }

    /// Writes the entities and effects of a snapshot, for a reader who has seen the tick `seen`.
    pub fn write(&self, out: &mut Writer, schema: &Schema, reader: Option<Seat>, seen: Tick) {
        if seen.next() == self.tick {
            write_records(
                out,
                self.deltas.iter().map(|delta| (delta.slot, delta)),
                |out, delta| {
                    self.write_delta(out, delta, reader);
                },
            );
        } else {
            self.write_catch_up(out, schema, reader, seen);
        }
        out.copy(&self.bits, self.effects.clone());
    }

    #[inline]
    fn write_delta(&self, out: &mut Writer, delta: &Delta, reader: Option<Seat>) {
        match Audience::of(delta.owner, reader) {
            Audience::Owner => out.copy(&self.bits, delta.for_owner.clone()),
            Audience::Others => out.copy(&self.bits, delta.for_others.clone()),
        }
    }

    /// An entity with a change that the reader missed is sent whole; the others as for anyone.
    fn write_catch_up(&self, out: &mut Writer, schema: &Schema, reader: Option<Seat>, seen: Tick) {
        let is_news = |published: &Published| {
            published.changed_at > seen && (published.entity.is_some() || seen > Tick(0))
        };
        let news = (0..).zip(&self.slots).filter(|(_, published)| is_news(published));
        write_records(
            out,
            news.map(|(slot, published)| (slot, (slot, published))),
            |out, (slot, published)| match self
                .deltas
                .binary_search_by_key(&slot, |delta| delta.slot)
                .map(|at| &self.deltas[at])
            {
                Ok(delta) if delta.builds_on <= seen => self.write_delta(out, delta, reader),
                _ => {
                    let owner = published.entity.as_ref().and_then(Entity::seat);
                    published.write_whole(out, schema, self.tick, Audience::of(owner, reader));
                }
            },
        );
    }
}

impl Published {
    fn write_whole(&self, out: &mut Writer, schema: &Schema, tick: Tick, audience: Audience) {
        let Some(entity) = &self.entity else { return Record::Removal.write(out) };
        Record::Absolute.write(out);
        wire::write_absolute(out, schema, (entity, &self.motion), tick, audience);
    }
}

#[inline]
fn write_records<T>(
    out: &mut Writer,
    records: impl Iterator<Item = (u32, T)> + Clone,
    write: impl Fn(&mut Writer, T),
) {
    Record::write_count(out, records.clone().count());
    let mut next = 0;
    for (slot, record) in records {
        Record::write_gap(out, slot - next);
        write(out, record);
        next = slot + 1;
    }
}

/// Where the owner's encoding lies, if there is an owner, and where the others'.
fn encode_for_each(
    bits: &mut Writer,
    owner: Option<Seat>,
    mut encode: impl FnMut(&mut Writer, Audience),
) -> (Range<usize>, Range<usize>) {
    let start = bits.position();
    if owner.is_some() {
        encode(bits, Audience::Owner);
    }
    let middle = bits.position();
    encode(bits, Audience::Others);
    (start..middle, middle..bits.position())
}

fn root_list(edit: &Edit) -> usize {
    match (edit.path.first(), &edit.change) {
        (Some(step), _) => step.list(),
        (None, Change::Splice { list, .. }) => (*list).into(),
        (None, Change::Word { .. }) => unreachable!("an entity's own words are not edits"),
    }
}

/// A tick may rewrite its lists many times over. Then the entity itself is shorter than the edits.
fn worth_editing(entity: &Entity, edits: &[(EntityId, Edit)]) -> bool {
    let edited: usize = edits.iter().map(|(_, edit)| 3 + edit.size()).sum();
    edited < 256 || edited < 2 * entity.row.size()
}
