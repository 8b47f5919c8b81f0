//! One entity on the wire: whole, or as a change from what the reader holds.
//!
//! What a player owns travels exactly, since prediction starts from it, and so does a solid thing,
//! which prediction runs into. Every other pose travels as a [`Motion`], in whole steps, and a
//! change sends only how far the position is from where the motion was heading. A stride is a change
//! that spans several ticks, through which the reader lets the entity coast.

use std::ops::Range;

use tickroom_engine::schema::columns::entity::{BORN_LATE_BY, HEADING, PLACED, POS, SEAT, VEL};
use tickroom_engine::schema::{Audience, Sight};
use tickroom_engine::{Edit, Entity, EntityId, KindId, Layout, Scalar, Schema, Tick};

use super::bits::{Malformed, Reader, Result, Writer};
use super::motion::Motion;
use super::values::{
    read_difference, read_edit, read_items, read_word, write_difference, write_edit, write_items,
    write_word,
};

fn write_steps(out: &mut Writer, schema: &Schema, (from, to): ([i32; 3], [i32; 3]), order: u32) {
    (0..schema.dimensions.into())
        .for_each(|axis: usize| out.int(to[axis].wrapping_sub(from[axis]), order));
}

fn read_steps(
    from: &mut Reader,
    schema: &Schema,
    mut steps: [i32; 3],
    order: u32,
) -> Result<[i32; 3]> {
    for axis in &mut steps[..schema.dimensions.into()] {
        *axis = axis.wrapping_add(from.int(order)?);
    }
    Ok(steps)
}

fn is_exact(schema: &Schema, kind: KindId, sight: Sight) -> bool {
    sight.audience == Audience::Owner || schema.kind(kind).is_exact()
}

/// The columns of an exact pose, velocity first.
fn pose_columns(schema: &Schema) -> impl Iterator<Item = usize> {
    let axes = usize::from(schema.dimensions);
    (VEL..VEL + axes).chain(POS..POS + axes).chain([HEADING])
}

/// What an exact pose's column is expected to be, given the new velocity in `new`.
fn expected_word(schema: &Schema, column: usize, old: &[u32], new: &[u32]) -> u32 {
    if column >= VEL {
        return old[column];
    }
    let [pos, vel] = [old[column], new[column + VEL]].map(|word| Scalar::Coordinate.load(word));
    Scalar::Coordinate.store(pos + vel / f64::from(schema.tick_rate))
}

/// The columns that travel word by word: all but the pose.
fn field_columns(layout: &Layout, kind: KindId) -> Range<usize> {
    (if kind.is_declared() { PLACED } else { 0 })..layout.words.len()
}

/// `tick` is the snapshot's, and `motion` the entity's at that tick. What is out of sight is written
/// as if it had its `init`.
pub fn write_absolute(
    out: &mut Writer,
    schema: &Schema,
    (entity, motion): (&Entity, &Motion),
    tick: Tick,
    sight: Sight,
) {
    let (layout, words) = (&schema.kind(entity.kind).layout, &entity.row.words);
    out.uint(entity.id.generation(), 1);
    out.uint(entity.kind.0.into(), 1);
    for column in field_columns(layout, entity.kind) {
        let declared = &layout.words[column];
        if out.flag(sight.sees(declared.visibility) && words[column] != declared.init) {
            write_word(out, layout.words[column].scalar, words[column]);
        }
    }
    for (column, items) in layout.lists.iter().zip(&entity.row.lists) {
        if out.flag(sight.sees(column.visibility) && *items != column.init) {
            write_items(out, column, items);
        }
    }
    if entity.kind.is_declared() && out.flag(is_exact(schema, entity.kind, sight)) {
        pose_columns(schema)
            .for_each(|column| write_word(out, layout.words[column].scalar, words[column]));
    } else if entity.kind.is_declared() {
        write_steps(out, schema, ([0; 3], motion.pos), 12);
        if out.flag(motion.vel != [0; 3]) {
            write_steps(out, schema, ([0; 3], motion.vel), 5);
        }
        if out.flag(motion.heading != 0) {
            out.bits(motion.heading.into(), 8);
        }
        if out.flag(motion.moved_at == tick) {
            write_steps(out, schema, ([0; 3], motion.drift), 5);
        }
    }
}

pub(super) fn read_absolute(
    from: &mut Reader,
    schema: &Schema,
    slot: u32,
    tick: Tick,
) -> Result<(Entity, Motion)> {
    let generation = from.index(1, EntityId::LAST_GENERATION as usize + 1)? as u32;
    let kind = KindId(from.index(1, schema.kinds.len())? as u16);
    let layout = &schema.kind(kind).layout;
    let mut entity = Entity { id: EntityId::new(slot, generation), kind, row: layout.init() };
    if generation == 0 || (kind == KindId::ROOM) != (entity.id == EntityId::ROOM) {
        return Err(Malformed);
    }
    for column in field_columns(layout, kind) {
        if from.flag()? {
            entity.row.words[column] = read_word(from, layout.words[column].scalar)?;
        }
    }
    for (column, items) in layout.lists.iter().zip(&mut entity.row.lists) {
        if from.flag()? {
            *items = read_items(from, column)?;
        }
    }
    let mut motion = Motion { exact: kind.is_declared() && from.flag()?, ..Motion::default() };
    if motion.exact {
        for column in pose_columns(schema) {
            entity.row.words[column] = read_word(from, layout.words[column].scalar)?;
        }
    } else if kind.is_declared() {
        motion.pos = read_steps(from, schema, [0; 3], 12)?;
        motion.vel = from.optional(|from| read_steps(from, schema, [0; 3], 5))?.unwrap_or_default();
        motion.heading = from.optional(|from| from.bits(8))?.unwrap_or(0) as u8;
        if let Some(drift) = from.optional(|from| read_steps(from, schema, [0; 3], 5))? {
            (motion.drift, motion.moved_at) = (drift, tick);
        }
        motion.store(schema, &mut entity.row.words);
    }
    Ok((entity, motion))
}

/// An entity's words and motion at one tick.
pub type State<'a> = (&'a [u32], &'a Motion);

/// Writes what became of an entity in `tick`, and says whether that is anything at all.
pub fn write_change(
    out: &mut Writer,
    (schema, kind): (&Schema, KindId),
    ((old, was), (new, motion)): (State, State),
    edits: &[&Edit],
    (tick, sight): (Tick, Sight),
) -> bool {
    let layout = &schema.kind(kind).layout;
    let exact = is_exact(schema, kind, sight);
    let moved = kind.is_declared()
        && out.flag(if exact { old[..PLACED] != new[..PLACED] } else { !motion.same_pose(was) });
    if moved && exact {
        for column in pose_columns(schema) {
            let expected = expected_word(schema, column, old, new);
            write_difference(out, layout.words[column].scalar, expected, new[column]);
        }
    } else if moved {
        if out.flag(motion.vel != was.vel) {
            write_steps(out, schema, (was.vel, motion.vel), 2);
        }
        write_steps(out, schema, (was.expected(motion.vel, tick), motion.pos), 0);
        write_turn(out, (was.heading, motion.heading), 2);
    }
    write_fields(out, (layout, kind), (old, new), edits, sight) || moved
}

/// Writes what has become of an entity by `tick`, for a reader who has let it coast.
pub fn write_stride(
    out: &mut Writer,
    (schema, kind): (&Schema, KindId),
    ((old, was), (new, motion)): (State, State),
    edits: &[&Edit],
    (tick, sight): (Tick, Sight),
) {
    if out.flag(motion.vel != was.vel) {
        write_steps(out, schema, (was.vel, motion.vel), 4);
    }
    write_steps(out, schema, (was.coasted(tick), motion.pos), 4);
    write_steps(out, schema, (was.expected_drift(motion.vel), motion.drift), 0);
    write_turn(out, (was.heading, motion.heading), 3);
    write_fields(out, (&schema.kind(kind).layout, kind), (old, new), edits, sight);
}

fn write_turn(out: &mut Writer, (from, to): (u8, u8), order: u32) {
    if out.flag(to != from) {
        out.int((to.wrapping_sub(from) as i8).into(), order);
    }
}

fn read_turn(from: &mut Reader, heading: u8, order: u32) -> Result<u8> {
    Ok(heading.wrapping_add(from.optional(|from| from.int(order))?.unwrap_or(0) as u8))
}

/// Says whether any changed.
#[inline]
fn write_fields(
    out: &mut Writer,
    (layout, kind): (&Layout, KindId),
    (old, new): (&[u32], &[u32]),
    edits: &[&Edit],
    sight: Sight,
) -> bool {
    let changed = field_columns(layout, kind).filter(|column| {
        old[*column] != new[*column] && sight.sees(layout.words[*column].visibility)
    });
    let count = changed.clone().count();
    if !out.flag(count > 0 || !edits.is_empty()) {
        return false;
    }
    out.uint(count as u32, 1);
    let mut next = field_columns(layout, kind).start;
    for column in changed {
        out.uint((column - next) as u32, 1);
        write_difference(out, layout.words[column].scalar, old[column], new[column]);
        next = column + 1;
    }
    out.uint(edits.len() as u32, 0);
    edits.iter().for_each(|edit| write_edit(out, layout, edit));
    true
}

/// Returns the entity's new words, and the edits to its lists.
pub(super) fn read_change(
    from: &mut Reader,
    schema: &Schema,
    (old, motion): (&Entity, &mut Motion),
    tick: Tick,
) -> Result<(Vec<u32>, Vec<Edit>)> {
    let (layout, declared) = (&schema.kind(old.kind).layout, old.kind.is_declared());
    let (mut words, was) = (old.row.words.clone(), *motion);
    let moved = declared && from.flag()?;
    if moved && was.exact {
        for column in pose_columns(schema) {
            let expected = expected_word(schema, column, &old.row.words, &words);
            words[column] = read_difference(from, layout.words[column].scalar, expected)?;
        }
    } else if moved {
        if from.flag()? {
            motion.vel = read_steps(from, schema, was.vel, 2)?;
        }
        motion.pos = read_steps(from, schema, was.expected(motion.vel, tick), 0)?;
        motion.heading = read_turn(from, was.heading, 2)?;
        motion.store(schema, &mut words);
    }
    let edits = read_fields(from, (layout, old), &mut words)?;
    if declared {
        *motion = motion.following(&was, tick, words[PLACED] != old.row.words[PLACED]);
    }
    Ok((words, edits))
}

/// As [`read_change`].
pub(super) fn read_stride(
    from: &mut Reader,
    schema: &Schema,
    (old, motion): (&Entity, &mut Motion),
    tick: Tick,
) -> Result<(Vec<u32>, Vec<Edit>)> {
    let (mut words, was) = (old.row.words.clone(), *motion);
    if !old.kind.is_declared() || was.exact {
        return Err(Malformed);
    }
    if from.flag()? {
        motion.vel = read_steps(from, schema, was.vel, 4)?;
    }
    motion.pos = read_steps(from, schema, was.coasted(tick), 4)?;
    motion.drift = read_steps(from, schema, was.expected_drift(motion.vel), 0)?;
    motion.moved_at = if motion.is_moving() { tick } else { Tick(0) };
    motion.heading = read_turn(from, was.heading, 3)?;
    motion.store(schema, &mut words);
    let edits = read_fields(from, (&schema.kind(old.kind).layout, old), &mut words)?;
    Ok((words, edits))
}

#[inline]
fn read_fields(
    from: &mut Reader,
    (layout, old): (&Layout, &Entity),
    words: &mut [u32],
) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    if !from.flag()? {
        return Ok(edits);
    }
    let mut next = field_columns(layout, old.kind).start;
    for _ in 0..from.count(1, words.len())? {
        let column = next + from.index(1, words.len() - next)?;
        words[column] = read_difference(from, layout.words[column].scalar, words[column])?;
        next = column + 1;
    }
    for _ in 0..from.count(0, usize::MAX)? {
        edits.push(read_edit(from, layout)?);
    }
    let fixed = SEAT..=BORN_LATE_BY;
    let is_sound = !old.kind.is_declared() || words[fixed.clone()] == old.row.words[fixed];
    if is_sound { Ok(edits) } else { Err(Malformed) }
}
