//! One slot of a frame: its entity as last published, and that tick's change for each audience.
//!
//! An audience that may know nothing of a change is sent no record of it, now or when catching up,
//! so not even its timing gets out.

use std::ops::Range;

use tickroom_engine::schema::columns::entity;
use tickroom_engine::schema::{Audience, Sight, Visibility};
use tickroom_engine::{Change, Edit, Entity, EntityId, Schema, Tick, World};

use crate::wire::{self, Motion, Record, Writer};

/// The id of a seat, and its team.
pub(super) type Party = (Option<EntityId>, Option<u32>);

const AUDIENCES: [Audience; 3] = [Audience::Owner, Audience::Team, Audience::Others];

#[derive(Clone, Debug, Default)]
pub(super) struct Published {
    pub entity: Option<Entity>,
    /// With no team unless the kind has fields for one, so that most are encoded twice at most.
    pub owner: Party,
    motion: Motion,
    /// By audience.
    changed_at: [Tick; 3],
}

#[derive(Clone, Debug)]
pub(super) struct Delta {
    pub slot: u32,
    owner: Party,
    /// By audience.
    parts: [Option<Part>; 3],
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub bits: Range<usize>,
    /// The tick of the change before this one. A reader must have seen it.
    pub builds_on: Tick,
}

impl Delta {
    /// What every reader gets, if the entity has no owner.
    pub fn common_part(&self) -> Option<&Part> {
        self.parts[Audience::Others as usize].as_ref().filter(|_| self.owner.0.is_none())
    }

    #[inline]
    pub fn part(&self, reader: Party) -> Option<&Part> {
        self.parts[Audience::of(self.owner, reader) as usize].as_ref()
    }
}

impl Published {
    pub fn changed_at(&self, audience: Audience) -> Tick {
        self.changed_at[audience as usize]
    }

    /// Takes over what the world has in `slot`, which has had `edits`, and encodes the change.
    /// With `whole`, it is sent as if it were new.
    pub fn publish(
        &mut self,
        bits: &mut Writer,
        world: &World,
        slot: u32,
        (edits, whole): (&[(EntityId, Edit)], bool),
    ) -> Option<Delta> {
        let (schema, tick, round_over) = (world.schema(), world.tick(), world.is_round_over());
        let parts = match (self.entity.take(), world.in_slot(slot)) {
            (None, None) => return None,
            (Some(mut old), Some(new)) if old.id == new.id && !whole => {
                let parts = self.encode_change(bits, world, (&old, new), edits);
                old.row.words.copy_from_slice(&new.row.words);
                for (_, edit) in edits {
                    let applied = old.row.apply(world.layout(new.kind), edit.clone());
                    applied.expect("the world took the same edit");
                }
                self.entity = Some(old);
                parts
            }
            (_, new) => {
                let owner = new.and_then(Entity::owner);
                let shares = new.is_some_and(|new| world.layout(new.kind).has(Visibility::Team));
                *self = Published {
                    entity: new.cloned(),
                    owner: (owner, world.team_of(owner).filter(|_| shares)),
                    motion: new.map(|new| Motion::of(schema, new)).unwrap_or_default(),
                    // A whole entity builds on nothing.
                    changed_at: [Tick(0); 3],
                };
                self.encode(bits, |out, audience| {
                    self.write_whole(out, schema, tick, (audience, round_over));
                    true
                })
            }
        };
        for (part, changed_at) in parts.iter().zip(&mut self.changed_at) {
            *changed_at = if part.is_some() { tick } else { *changed_at };
        }
        parts.iter().any(Option::is_some).then_some(Delta { slot, owner: self.owner, parts })
    }

    fn encode_change(
        &mut self,
        bits: &mut Writer,
        world: &World,
        (old, new): (&Entity, &Entity),
        edits: &[(EntityId, Edit)],
    ) -> [Option<Part>; 3] {
        let (schema, tick, round_over) = (world.schema(), world.tick(), world.is_round_over());
        let (was, words, layout) = (self.motion, &new.row.words, world.layout(new.kind));
        let teleported =
            new.kind.is_declared() && words[entity::PLACED] != old.row.words[entity::PLACED];
        self.motion = Motion::of(schema, new).following(&was, tick, teleported);
        self.encode(bits, |out, audience| {
            let (sight, edits) =
                (Sight { audience, round_over }, edits.iter().map(|(_, edit)| edit));
            let seen: Vec<&Edit> =
                edits.filter(|edit| sight.sees(layout.lists[root_list(edit)].visibility)).collect();
            if !worth_editing(new, sight, schema, &seen) {
                Record::Absolute.write(out);
                wire::write_absolute(out, schema, (new, &self.motion), tick, sight);
                return true;
            }
            Record::Change.write(out);
            wire::write_change(
                out,
                schema,
                (old, &was),
                (words, &self.motion, &seen),
                (tick, sight),
            )
        })
    }

    /// `write` says whether the audience is to hear of it.
    fn encode(
        &self,
        bits: &mut Writer,
        mut write: impl FnMut(&mut Writer, Audience) -> bool,
    ) -> [Option<Part>; 3] {
        let exists = [self.owner.0.is_some(), self.owner.1.is_some(), true];
        AUDIENCES.map(|audience| {
            let start = bits.position();
            let heard = exists[audience as usize] && write(bits, audience);
            heard.then(|| Part {
                bits: start..bits.position(),
                builds_on: self.changed_at(audience),
            })
        })
    }

    pub fn write_whole(
        &self,
        out: &mut Writer,
        schema: &Schema,
        tick: Tick,
        (audience, round_over): (Audience, bool),
    ) {
        let Some(entity) = &self.entity else { return Record::Removal.write(out) };
        Record::Absolute.write(out);
        wire::write_absolute(
            out,
            schema,
            (entity, &self.motion),
            tick,
            Sight { audience, round_over },
        );
    }
}

fn root_list(edit: &Edit) -> usize {
    match (edit.path.first(), &edit.change) {
        (Some(step), _) => step.list(),
        (None, Change::Splice { list, .. }) => (*list).into(),
        (None, Change::Word { .. }) => unreachable!("an entity's own words are not edits"),
    }
}

/// A tick may rewrite its lists many times over. Then the entity itself is shorter than the edits.
fn worth_editing(entity: &Entity, sight: Sight, schema: &Schema, edits: &[&Edit]) -> bool {
    let edited: usize = edits.iter().map(|edit| 3 + edit.size()).sum();
    let lists = schema.kind(entity.kind).layout.lists.iter().zip(&entity.row.lists);
    let seen = lists.filter(|(column, _)| sight.sees(column.visibility));
    edited < 256
        || edited
            < 2 * (entity.row.words.len() + seen.map(|(_, items)| items.size()).sum::<usize>())
}
