//! What a tick publishes: the room as clients may know it, with each change encoded once for each
//! audience that may know of it.
//!
//! A frame owns a copy of what it describes and never borrows the simulation, so snapshots can be
//! cut from it anywhere. Publishing and cutting both cost what changed, not the room's size.

use std::ops::Range;

use tickroom_engine::schema::columns::seat;
use tickroom_engine::schema::{Audience, Visibility};
use tickroom_engine::{Effect, Entity, EntityId, KindId, Schema, Seat, Tick, TickOutput, World};

use super::published::{Delta, Party, Published};
use super::runs::Runs;
use crate::wire::{self, Record, Writer};

#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub tick: Tick,
    round_over: bool,
    slots: Vec<Published>,
    /// This tick's changes, by rising slot.
    deltas: Vec<Delta>,
    /// `deltas` again, as a reader who is up to date takes them.
    runs: Runs,
    /// Without their payloads, which are in the bits.
    effects: Vec<(Effect, Range<usize>)>,
    /// The encodings that `deltas` and `effects` point into.
    bits: Writer,
    /// By seat.
    readers: Vec<Reader>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Reader {
    party: Party,
    body: Option<EntityId>,
    placement: u8,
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
        self.effects.clear();
        self.bits.clear();
        let regarded = self.kinds_seen_anew(world, &output.changes.slots);
        let mut slots = std::borrow::Cow::from(&output.changes.slots);
        if !regarded.is_empty() {
            let slots = slots.to_mut();
            slots.extend(regarded.iter().flat_map(|kind| world.all(*kind)).map(EntityId::slot));
            slots.sort_unstable();
            slots.dedup();
        }
        let edits = &output.changes.edits;
        for &slot in slots.iter() {
            let entity = world.in_slot(slot);
            let id = entity.map_or(EntityId(0), |entity| entity.id);
            let own = edits.partition_point(|(of, _)| *of < id)
                ..edits.partition_point(|(of, _)| *of <= id);
            if self.slots.len() <= slot as usize {
                self.slots.resize_with(slot as usize + 1, Published::default);
            }
            let whole = entity.is_some_and(|entity| regarded.contains(&entity.kind));
            let published = &mut self.slots[slot as usize];
            self.deltas.extend(published.publish(
                &mut self.bits,
                world,
                slot,
                (&edits[own], whole),
            ));
        }
        self.runs.gather(&self.deltas, &self.bits);
        for effect in &output.effects {
            let start = self.bits.position();
            wire::write_effect(&mut self.bits, world.schema(), effect);
            let reach = Effect { payload: Default::default(), to: effect.to.clone(), ..*effect };
            self.effects.push((reach, start..self.bits.position()));
        }
    }

    /// Takes in the seats and the phase, and returns the kinds of which someone may now know more
    /// or less than before. Their entities are sent whole.
    fn kinds_seen_anew(&mut self, world: &World, changed: &[u32]) -> Vec<KindId> {
        self.readers.resize(world.schema().seats.into(), Reader::default());
        let mut teams_changed = false;
        for holder in changed
            .iter()
            .filter_map(|slot| world.in_slot(*slot))
            .filter(|entity| entity.kind == KindId::SEAT)
        {
            let words = &holder.row.words;
            let (party, body) =
                ((Some(holder.id), world.team_of(Some(holder.id))), EntityId(words[seat::BODY]));
            let new = Reader {
                party,
                body: world.get(body).map(|body| body.id),
                placement: words[seat::PLACEMENT] as u8,
            };
            let old = std::mem::replace(&mut self.readers[words[seat::INDEX] as usize], new);
            teams_changed |= old.party.0 == party.0 && old.party != party;
        }
        let revealed =
            std::mem::replace(&mut self.round_over, world.is_round_over()) != world.is_round_over();
        let kinds = (0..).map(KindId).zip(&world.schema().kinds);
        let regarded = kinds.filter(|(_, kind)| {
            (teams_changed && kind.layout.has(Visibility::Team))
                || (revealed && kind.layout.has(Visibility::Results))
        });
        regarded.map(|(kind, _)| kind).collect()
    }

    pub fn placement(&self, seat: Seat) -> u8 {
        self.readers[seat.index()].placement
    }

    /// Writes the entities and effects of a snapshot, for a reader who has seen the tick `seen`.
    pub fn write(&self, out: &mut Writer, schema: &Schema, seat: Option<Seat>, seen: Tick) {
        let reader = seat.map(|seat| self.readers[seat.index()]).unwrap_or_default();
        if seen.next() == self.tick {
            self.runs.write(out, &self.deltas, &self.bits, reader.party);
        } else {
            self.write_catch_up(out, schema, reader.party, seen);
        }

        let body =
            || self.slots.get(reader.body?.slot() as usize)?.entity.as_ref().map(Entity::pos);
        let effects = self.effects.iter().filter(|(effect, _)| effect.reaches(seat, body()));
        wire::write_effect_count(out, effects.clone().count());
        for (effect, bits) in effects {
            wire::write_origin(
                out,
                effect.origin.filter(|origin| Some(origin.owner) == reader.party.0),
            );
            out.copy(&self.bits, bits.clone());
        }
    }

    /// An entity with a change that the reader missed is sent whole; the others as for anyone.
    fn write_catch_up(&self, out: &mut Writer, schema: &Schema, reader: Party, seen: Tick) {
        let news = (0..).zip(&self.slots).filter_map(|(slot, published)| {
            let audience = Audience::of(published.owner, reader);
            let is_news = published.changed_at(audience) > seen
                && (published.entity.is_some() || seen > Tick(0));
            is_news.then_some((slot, published, audience))
        });
        Record::write_count(out, news.clone().count());
        let mut next = 0;
        for (slot, published, audience) in news {
            Record::write_gap(out, slot - next);
            next = slot + 1;
            let delta = self.deltas.binary_search_by_key(&slot, |delta| delta.slot).ok();
            match delta.and_then(|at| self.deltas[at].part(reader)) {
                Some(part) if part.builds_on <= seen => out.copy(&self.bits, part.bits.clone()),
                _ => published.write_whole(out, schema, self.tick, (audience, self.round_over)),
            }
        }
    }
}
