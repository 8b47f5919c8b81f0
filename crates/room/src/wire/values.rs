//! Words, rows and list edits on the wire. A reader accepts only what a write could have stored.

use tickroom_engine::schema::{ListColumn, ListForm};
use tickroom_engine::{Change, Descent, Edit, EntityId, Layout, Rows, Scalar};

use super::bits::{Malformed, Reader, Result, Writer};

fn choice_bits(count: u16) -> u32 {
    (count.max(2) - 1).ilog2() + 1
}

pub(crate) fn write_word(out: &mut Writer, scalar: Scalar, word: u32) {
    match scalar {
        Scalar::Bit | Scalar::Press => out.bits(word.into(), 1),
        Scalar::Choice(count) => out.bits(word.into(), choice_bits(count)),
        Scalar::Angle => out.bits(word.into(), 16),
        Scalar::Held => out.bits((word as u8).into(), 8),
        Scalar::Pulse => out.uint(word, 0),
        Scalar::Char => out.uint(word, 7),
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::Tick => out.uint(word, 3),
        Scalar::I8 | Scalar::I16 | Scalar::I32 => out.int(word as i32, 3),
        Scalar::Fix => out.int(word as i32, 10),
        Scalar::Ref => {
            out.uint(EntityId(word).slot(), 3);
            out.uint(EntityId(word).generation(), 1);
        }
        Scalar::F32 | Scalar::Coordinate => {
            if out.flag(word != 0) {
                out.bits(word.into(), 32);
            }
        }
    }
}

pub(crate) fn read_word(from: &mut Reader, scalar: Scalar) -> Result<u32> {
    let word = match scalar {
        Scalar::Bit | Scalar::Press => from.bits(1)?,
        Scalar::Choice(count) => from.bits(choice_bits(count))?,
        Scalar::Angle => from.bits(16)?,
        Scalar::Held => from.bits(8)? as i8 as u32,
        Scalar::Pulse => from.uint(0)?,
        Scalar::Char => from.uint(7)?,
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::Tick => from.uint(3)?,
        Scalar::I8 | Scalar::I16 | Scalar::I32 => from.int(3)? as u32,
        Scalar::Fix => from.int(10)? as u32,
        Scalar::Ref => {
            let slot = from.index(3, EntityId::SLOTS as usize)?;
            let generation = from.index(1, EntityId::LAST_GENERATION as usize + 1)?;
            EntityId::new(slot as u32, generation as u32).0
        }
        Scalar::F32 | Scalar::Coordinate => from.optional(|from| from.bits(32))?.unwrap_or(0),
    };
    checked(scalar, word)
}

fn checked(scalar: Scalar, word: u32) -> Result<u32> {
    if scalar.holds(word) { Ok(word) } else { Err(Malformed) }
}

/// Renumbers a float's bits so that near values are near numbers. It is its own inverse.
fn in_order(word: u32) -> u32 {
    if (word as i32) < 0 { word ^ i32::MAX as u32 } else { word }
}

/// Writes a word as its difference from one that the reader has.
pub(crate) fn write_difference(out: &mut Writer, scalar: Scalar, old: u32, new: u32) {
    match scalar {
        Scalar::F32 | Scalar::Coordinate => {
            if out.flag(new != old) {
                out.wide_int(in_order(new).wrapping_sub(in_order(old)) as i32);
            }
        }
        Scalar::Angle => out.int((new.wrapping_sub(old) as i16).into(), 8),
        Scalar::Fix => out.int(new.wrapping_sub(old) as i32, 7),
        Scalar::U8
        | Scalar::U16
        | Scalar::U32
        | Scalar::Tick
        | Scalar::I8
        | Scalar::I16
        | Scalar::I32 => {
            out.int(new.wrapping_sub(old) as i32, 2);
        }
        _ => write_word(out, scalar, new),
    }
}

pub(crate) fn read_difference(from: &mut Reader, scalar: Scalar, old: u32) -> Result<u32> {
    let word = match scalar {
        Scalar::F32 | Scalar::Coordinate => in_order(
            in_order(old).wrapping_add_signed(from.optional(Reader::wide_int)?.unwrap_or(0)),
        ),
        Scalar::Angle => (old.wrapping_add_signed(from.int(8)?) as u16).into(),
        Scalar::Fix => old.wrapping_add_signed(from.int(7)?),
        Scalar::U8
        | Scalar::U16
        | Scalar::U32
        | Scalar::Tick
        | Scalar::I8
        | Scalar::I16
        | Scalar::I32 => old.wrapping_add_signed(from.int(2)?),
        _ => return read_word(from, scalar),
    };
    checked(scalar, word)
}

/// Writes one row of `rows`. A row with no columns is one bit, so that every item takes one.
pub(crate) fn write_row(out: &mut Writer, layout: &Layout, rows: &Rows, row: u32) {
    if layout.words.is_empty() && layout.lists.is_empty() {
        out.flag(false);
    }
    for (column, word) in layout.words.iter().zip(rows.words_of(layout, row)) {
        write_word(out, column.scalar, *word);
    }
    for (column, items) in layout.lists.iter().zip(rows.lists_of(layout, row)) {
        write_items(out, column, items);
    }
}

pub(crate) fn read_row(from: &mut Reader, layout: &Layout) -> Result<Rows> {
    let mut row = Rows::default();
    read_row_onto(from, layout, &mut row)?;
    Ok(row)
}

fn read_row_onto(from: &mut Reader, layout: &Layout, rows: &mut Rows) -> Result<()> {
    if layout.words.is_empty() && layout.lists.is_empty() {
        from.flag()?;
    }
    for column in &layout.words {
        rows.words.push(read_word(from, column.scalar)?);
    }
    for column in &layout.lists {
        rows.lists.push(read_items(from, column)?);
    }
    rows.len += 1;
    let sound = layout.dirs.is_empty() || layout.holds(rows.words_of(layout, rows.len - 1));
    if sound { Ok(()) } else { Err(Malformed) }
}

pub(super) fn write_items(out: &mut Writer, column: &ListColumn, items: &Rows) {
    out.uint(items.len, 1);
    (0..items.len).for_each(|row| write_row(out, &column.item, items, row));
}

pub(super) fn read_items(from: &mut Reader, column: &ListColumn) -> Result<Rows> {
    let (mut items, item) = (Rows::default(), &column.item);
    for row in 0..from.count(1, column.max as usize)? as u32 {
        read_row_onto(from, item, &mut items)?;
        if column.form == ListForm::Map
            && row > 0
            && items.key(item, row - 1) >= items.key(item, row)
        {
            return Err(Malformed);
        }
    }
    Ok(items)
}

pub(super) fn write_edit(out: &mut Writer, layout: &Layout, edit: &Edit) {
    out.uint(edit.path.len() as u32, 0);
    for step in &edit.path {
        out.uint(step.list.into(), 0);
        out.uint(step.item, 4);
    }
    let layout = layout.descend(&edit.path).expect("the edit was applied to this layout");
    out.flag(matches!(edit.change, Change::Splice { .. }));
    match &edit.change {
        Change::Word { column, word } => {
            out.uint((*column).into(), 0);
            write_word(out, layout.words[usize::from(*column)].scalar, *word);
        }
        Change::Splice { list, at, remove, insert } => {
            out.uint((*list).into(), 0);
            out.uint(*at, 4);
            out.uint(*remove, 0);
            write_items(out, &layout.lists[usize::from(*list)], insert);
        }
    }
}

pub(super) fn read_edit(from: &mut Reader, mut layout: &Layout) -> Result<Edit> {
    let mut path = Vec::new();
    for _ in 0..from.count(0, usize::MAX)? {
        let list = from.index(0, layout.lists.len())?;
        path.push(Descent { list: list as u16, item: from.uint(4)? });
        layout = &layout.lists[list].item;
    }
    let change = if from.flag()? {
        let list = from.index(0, layout.lists.len())?;
        let (at, remove) = (from.uint(4)?, from.uint(0)?);
        Change::Splice {
            list: list as u16,
            at,
            remove,
            insert: read_items(from, &layout.lists[list])?,
        }
    } else if path.is_empty() {
        // An entity's own words travel as differences, never as edits.
        return Err(Malformed);
    } else {
        let column = from.index(0, layout.words.len())?;
        Change::Word { column: column as u16, word: read_word(from, layout.words[column].scalar)? }
    };
    Ok(Edit { path, change })
}
