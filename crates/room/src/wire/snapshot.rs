//! A snapshot: what one reader is told about one tick.
//!
//! The host assembles it from parts that it encoded once (see `gate::frame`); this file has the
//! parts that are not entities, and the reader of the whole.

use tickroom_engine::schema::{Audience, Sight};
use tickroom_engine::{
    DVec3, Edit, Effect, Entity, EntityId, KindId, Origin, Schema, Seat, Tick, Verdict, World,
    limits,
};

use super::bits::{Malformed, Reader, Result, Writer};
use super::entity::{read_absolute, read_change, read_stride, write_change};
use super::motion::Motion;
use super::values::{read_row, write_row};
use super::{MAX_OPEN_COMMANDS, Refusal};

/// What a seat is told about its own input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub tick: Tick,
    pub ack: Ack,
    /// The seat's placement count, which its next entries must name.
    pub placement: u8,
    /// The most that the seat's steps are rewound, in `REWIND_STEPS`.
    pub allowance: u16,
}

/// The newest entry that the host has taken from a seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Ack {
    pub tick: Tick,
    /// How long before its tick it arrived. Negative if it was late.
    pub lead_ms: i16,
}

impl Header {
    /// The last tick for which the reader's body has taken its step.
    pub(crate) fn stepped(&self, schema: &Schema) -> Tick {
        let lateness = if schema.own_timeline { schema.longest_lateness() } else { 0 };
        Tick(self.tick.0 - self.tick.since(self.ack.tick).min(lateness))
    }

    /// Writes the start of a snapshot, given the header that the reader got last.
    pub(crate) fn write(&self, out: &mut Writer, last: &Header) {
        // Every other message starts with an even byte.
        out.flag(true);
        if out.flag(self.tick != last.tick.next()) {
            out.bits(self.tick.0.into(), 32);
        }
        if out.flag(self.ack != last.ack) {
            out.int(self.ack.tick.0.wrapping_sub(self.tick.0) as i32, 0);
            out.int(self.ack.lead_ms.wrapping_sub(last.ack.lead_ms).into(), 2);
        }
        if out.flag((self.placement, self.allowance) != (last.placement, last.allowance)) {
            out.bits(self.placement.into(), 8);
            out.uint(self.allowance.into(), 8);
        }
    }

    /// Reads the start of a snapshot and leaves the rest. `None` if the message is something else.
    pub fn peek(message: &[u8], last: &Header) -> Option<std::result::Result<Header, Refusal>> {
        let is_snapshot = Reader::new(message).flag() == Ok(true);
        is_snapshot.then(|| Ok(Header::read(&mut Reader::new(message), last)?))
    }

    fn read(from: &mut Reader, last: &Header) -> Result<Header> {
        let mut header = *last;
        from.flag()?;
        header.tick = from.optional(|from| from.bits(32))?.map_or(last.tick.next(), Tick);
        if from.flag()? {
            header.ack.tick = Tick(header.tick.0.wrapping_add_signed(from.int(0)?));
            header.ack.lead_ms = last.ack.lead_ms.wrapping_add(from.int(2)? as i16);
        }
        if from.flag()? {
            header.placement = from.bits(8)? as u8;
            header.allowance = from.uint(8)? as u16;
        }
        if header.tick > last.tick { Ok(header) } else { Err(Malformed) }
    }
}

/// What is said about one slot.
#[derive(Clone, Copy)]
pub(crate) enum Record {
    Change,
    Stride,
    Absolute,
    Removal,
}

impl Record {
    pub fn write_count(out: &mut Writer, count: usize) {
        out.uint(count as u32, 3);
    }

    /// Starts a record by skipping this many slots.
    pub fn write_gap(out: &mut Writer, gap: u32) {
        out.uint(gap, 1);
    }

    pub fn write(self, out: &mut Writer) {
        if out.flag(!matches!(self, Record::Change)) && out.flag(!matches!(self, Record::Stride)) {
            out.flag(matches!(self, Record::Removal));
        }
    }

    fn read(from: &mut Reader) -> Result<Record> {
        Ok(match () {
            () if !from.flag()? => Record::Change,
            () if !from.flag()? => Record::Stride,
            () if !from.flag()? => Record::Absolute,
            () => Record::Removal,
        })
    }
}

/// Writes a change to the room that is nothing but this edit.
pub(crate) fn write_appending(out: &mut Writer, schema: &Schema, words: &[u32], edit: &Edit) {
    let (state, sight) =
        ((words, &Motion::default()), Sight { audience: Audience::Others, round_over: false });
    Record::Change.write(out);
    write_change(out, (schema, KindId::ROOM), (state, state), &[edit], (Tick(0), sight));
}

pub(crate) fn write_effect_count(out: &mut Writer, count: usize) {
    out.uint(count as u32, 0);
}

/// Starts an effect by saying whether the reader's own step made it.
pub(crate) fn write_origin(out: &mut Writer, own: Option<Origin>) {
    out.flag(own.is_some());
    own.iter().for_each(|origin| out.uint(origin.late_by.into(), 0));
}

pub(crate) fn write_effect(out: &mut Writer, schema: &Schema, effect: &Effect) {
    out.uint(effect.message.into(), 1);
    out.flag(effect.at.is_some());
    for axis in effect.at.iter().flat_map(DVec3::to_array).take(schema.dimensions.into()) {
        out.int((axis * schema.steps_per_metre).round() as i32, 12);
    }
    write_row(out, &schema.effects[usize::from(effect.message)].layout, &effect.payload, 0);
}

fn read_effect(from: &mut Reader, schema: &Schema, owner: EntityId) -> Result<Effect> {
    let origin = from.optional(|from| Ok(Origin { owner, late_by: from.uint(0)? as u8 }))?;
    let message = from.index(1, schema.effects.len())?;
    let at = from.optional(|from| {
        let mut at = DVec3::ZERO;
        for axis in 0..schema.dimensions.into() {
            at[axis] = f64::from(from.int(12)?) / schema.steps_per_metre;
        }
        Ok(at)
    })?;
    Ok(Effect {
        message: message as u16,
        at,
        payload: read_row(from, &schema.effects[message].layout)?,
        origin,
        ..Effect::default()
    })
}

pub(crate) fn write_replies(out: &mut Writer, replies: &[(u32, Verdict)]) {
    out.uint(replies.len() as u32, 0);
    for (ticket, verdict) in replies {
        out.uint(*ticket, 6);
        match verdict {
            Verdict::Done => out.bits(0, 2),
            Verdict::Unhandled => out.bits(1, 2),
            Verdict::Failed => out.bits(2, 2),
            Verdict::Refused(reason) => {
                out.bits(3, 2);
                out.sized_bytes(reason.as_bytes());
            }
        }
    }
}

fn read_reply(from: &mut Reader) -> Result<(u32, Verdict)> {
    let ticket = from.uint(6)?;
    let verdict = match from.bits(2)? {
        0 => Verdict::Done,
        1 => Verdict::Unhandled,
        2 => Verdict::Failed,
        _ => Verdict::Refused(from.text()?),
    };
    Ok((ticket, verdict))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub header: Header,
    pub updates: Vec<Update>,
    pub effects: Vec<Effect>,
    pub replies: Vec<(u32, Verdict)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Update {
    /// The entity that has this slot now, whatever had it before.
    Whole(Entity),
    Changed {
        id: EntityId,
        words: Vec<u32>,
        edits: Vec<Edit>,
    },
    Removed {
        slot: u32,
    },
}

/// What a reader must remember from one snapshot to the next, besides the world itself.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    pub header: Header,
    motions: Vec<Motion>,
    /// The slots whose entities go on moving unless a snapshot says otherwise.
    coasting: Vec<u32>,
}

impl Baseline {
    /// Reads a snapshot that was sent to `seat`, and brings `world` up to it.
    pub fn read(
        &mut self,
        bytes: &[u8],
        seat: Option<Seat>,
        world: &mut World,
    ) -> std::result::Result<Snapshot, Refusal> {
        let (from, schema) = (&mut Reader::new(bytes), world.schema().clone());
        self.header = Header::read(from, &self.header)?;
        world.set_tick(self.header.tick);
        let (mut updates, mut next) = (Vec::new(), 0);
        for _ in 0..from.count(3, usize::MAX)? {
            let slot = next + from.index(1, (EntityId::SLOTS - next) as usize)? as u32;
            updates.push(self.read_update(from, &schema, slot, world)?);
            next = slot + 1;
        }
        if schema.is_selective() {
            let width = from.bits(5)?;
            let mut moving = Vec::new();
            while let Some(slot) = from.bits(width)?.checked_sub(1) {
                let slot = Some(slot).filter(|slot| *slot < EntityId::SLOTS).ok_or(Malformed)?;
                updates.push(self.read_update(from, &schema, slot, world)?);
                moving.extend(self.coaster(&schema, slot, world).map(|_| slot));
            }
            self.coast(&schema, moving, world, &mut updates);
        }
        world.remember();
        let holder = seat.and_then(|seat| world.seat(seat)).map_or(EntityId(0), |holder| holder.id);
        let effects = 0..from.count(0, limits::EFFECTS_PER_TICK)?;
        let effects = effects.map(|_| read_effect(from, &schema, holder)).collect::<Result<_>>()?;
        let replies = 0..from.count(0, MAX_OPEN_COMMANDS)?;
        let replies = replies.map(|_| read_reply(from)).collect::<Result<_>>()?;
        from.finish()?;
        Ok(Snapshot { header: self.header, updates, effects, replies })
    }

    fn coaster<'w>(&self, schema: &Schema, slot: u32, world: &'w World) -> Option<&'w Entity> {
        let entity = world.in_slot(slot).filter(|entity| schema.kind(entity.kind).coasts())?;
        self.motions[slot as usize].is_moving().then_some(entity)
    }

    /// Moves on what this snapshot left out, as if it had been told of. So nothing after this, from
    /// a predicted ray to the drawing, can tell a far entity from a near one.
    fn coast(
        &mut self,
        schema: &Schema,
        moving: Vec<u32>,
        world: &mut World,
        updates: &mut Vec<Update>,
    ) {
        let tick = self.header.tick;
        for slot in std::mem::replace(&mut self.coasting, moving) {
            let motion = &self.motions[slot as usize];
            let Some(entity) = self.coaster(schema, slot, world).filter(|_| motion.moved_at < tick)
            else {
                continue;
            };
            let (id, mut words) = (entity.id, entity.row.words.clone());
            if motion.coast(schema, tick, &mut words) {
                self.coasting.push(slot);
            }
            world.overwrite(id, &words);
            updates.push(Update::Changed { id, words, edits: Vec::new() });
        }
    }

    fn read_update(
        &mut self,
        from: &mut Reader,
        schema: &Schema,
        slot: u32,
        world: &mut World,
    ) -> Result<Update> {
        let (at, tick) = (slot as usize, self.header.tick);
        match Record::read(from)? {
            Record::Removal => {
                world.forget(slot);
                Ok(Update::Removed { slot })
            }
            Record::Absolute => {
                let (entity, motion) = read_absolute(from, schema, slot, tick)?;
                self.motions.resize(self.motions.len().max(at + 1), Motion::default());
                self.motions[at] = motion;
                world.adopt(entity.clone());
                Ok(Update::Whole(entity))
            }
            record @ (Record::Change | Record::Stride) => {
                let old = world.in_slot(slot).ok_or(Malformed)?;
                let id = old.id;
                let read = if matches!(record, Record::Stride) { read_stride } else { read_change };
                let (words, edits) = read(from, schema, (old, &mut self.motions[at]), tick)?;
                world.overwrite(id, &words);
                for edit in &edits {
                    world.apply(id, edit.clone()).map_err(|_| Malformed)?;
                }
                Ok(Update::Changed { id, words, edits })
            }
        }
    }
}
