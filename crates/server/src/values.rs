//! Stored values as JSON, in the form that rules see them.

use serde_json::{Map, Value};
use tickroom_engine::schema::{Column, ListColumn, ListForm};
use tickroom_engine::{Layout, Rows, Scalar};

/// An inspector is not the way to read a longer list whole.
const MOST_ITEMS: u32 = 256;

pub(crate) fn word_json(column: &Column, word: u32) -> Value {
    match column.scalar {
        Scalar::Bit | Scalar::Press => (word != 0).into(),
        Scalar::Choice(_) => column.choices.get(word as usize).cloned().into(),
        Scalar::Ref if word == 0 => Value::Null,
        // By way of its shortest digits, or 0.1 would gain nine more.
        Scalar::F32 | Scalar::Coordinate => {
            number_json(f32::from_bits(word).to_string().parse().unwrap_or(0.0))
        }
        scalar => number_json(scalar.load(word)),
    }
}

/// A whole number has no `.0`.
pub(crate) fn number_json(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        (number as i64).into()
    } else {
        number.into()
    }
}

/// The first row of `rows`, as an object.
pub fn row_json(layout: &Layout, rows: &Rows) -> Value {
    let mut row = Value::Object(Map::new());
    fill(&mut row, (layout, ""), (&rows.words, &rows.lists), 0);
    row
}

/// The columns' names start with `prefix`, and so many of the lists are not to be shown.
fn fill(
    target: &mut Value,
    (layout, prefix): (&Layout, &str),
    (words, lists): (&[u32], &[Rows]),
    skip: usize,
) {
    let words = layout.words.iter().zip(words).map(|(it, word)| (&it.name, word_json(it, *word)));
    let lists = layout.lists.iter().zip(lists).map(|(it, items)| (&it.name, list_json(it, items)));
    for (name, value) in words.chain(lists.skip(skip)) {
        let keys =
            name.strip_prefix(prefix).unwrap_or(name).split('.').filter(|key| !key.is_empty());
        *keys.fold(&mut *target, |place, key| {
            // Only the engine's own columns have a name that is also the start of another's.
            if !place.is_object() {
                *place = Value::Object(Map::new());
            }
            &mut place[key]
        }) = value;
    }
}

fn list_json(column: &ListColumn, items: &Rows) -> Value {
    let (layout, prefix) = (&column.item, format!("{}[]", column.name));
    let item = |row: u32| {
        let mut item = Value::Null;
        let parts = (items.words_of(layout, row), items.lists_of(layout, row));
        fill(&mut item, (layout, &prefix), parts, (column.form == ListForm::Map).into());
        item
    };
    let rows = 0..items.len.min(MOST_ITEMS);
    let more = (items.len > MOST_ITEMS)
        .then(|| Value::from(format!("and {} more", items.len - MOST_ITEMS)));
    match column.form {
        ListForm::Text => items.to_text().into(),
        ListForm::List => rows.map(item).chain(more).collect(),
        ListForm::Map => {
            let entries = rows.map(|row| (items.lists_of(layout, row)[0].to_text(), item(row)));
            Value::Object(entries.chain(more.map(|more| ("…".into(), more))).collect())
        }
    }
}
