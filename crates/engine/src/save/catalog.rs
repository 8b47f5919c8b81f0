//! What a save says about its own columns, so that any later build can read it by name.
//!
//! These types are part of the save format. They are kept apart from [`Layout`] so that the schema
//! is free to change.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::schema::{ListForm, Message};
use crate::{Layout, Rows, Scalar, Schema};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Catalog {
    pub tick_rate: u32,
    pub seats: u16,
    pub dimensions: u8,
    pub persistent: bool,
    /// A fingerprint of the map.
    pub map: u64,
    pub kinds: Vec<Table>,
    pub events: Vec<Table>,
    pub commands: Vec<Table>,
    pub options: Columns,
    pub input: Columns,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub name: String,
    pub player: bool,
    pub columns: Columns,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Columns {
    pub words: Vec<Word>,
    #[serde(deserialize_with = "crate::nesting::bounded")]
    pub lists: Vec<List>,
    pub dirs: Vec<Range<u16>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Word {
    pub name: String,
    pub scalar: Scalar,
    pub choices: Vec<String>,
    pub init: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct List {
    pub name: String,
    pub form: ListForm,
    pub max: u32,
    pub item: Columns,
}

impl Catalog {
    pub fn of(schema: &Schema) -> Catalog {
        let table = |name: &String, player, layout| Table {
            name: name.clone(),
            player,
            columns: Columns::of(layout),
        };
        let messages = |declared: &[Message]| {
            let table = |message: &Message| Table {
                name: message.name.clone(),
                player: false,
                columns: Columns::of(&message.layout),
            };
            declared.iter().map(table).collect()
        };
        Catalog {
            tick_rate: schema.tick_rate,
            seats: schema.seats,
            dimensions: schema.dimensions,
            persistent: schema.survival.persistent,
            map: schema.map_fingerprint,
            kinds: schema
                .kinds
                .iter()
                .map(|kind| table(&kind.name, kind.player, &kind.layout))
                .collect(),
            events: messages(&schema.events),
            commands: messages(&schema.commands),
            options: Columns::of(&schema.options),
            input: Columns::of(&schema.input),
        }
    }
}

impl Table {
    /// What authors call it.
    pub fn owner(&self) -> &str {
        match &*self.name {
            "$room" => "shared",
            "$seat" => "seat",
            name => name,
        }
    }
}

impl Columns {
    fn of(layout: &Layout) -> Columns {
        let words = layout.words.iter().map(|column| Word {
            name: column.name.clone(),
            scalar: column.scalar,
            choices: column.choices.clone(),
            init: column.init,
        });
        let lists = layout.lists.iter().map(|column| List {
            name: column.name.clone(),
            form: column.form,
            max: column.max,
            item: Columns::of(&column.item),
        });
        Columns { words: words.collect(), lists: lists.collect(), dirs: layout.dirs.clone() }
    }

    pub fn row<'r>(&self, rows: &'r Rows, row: u32) -> (&'r [u32], &'r [Rows]) {
        let (words, lists, row) = (self.words.len(), self.lists.len(), row as usize);
        (&rows.words[row * words..][..words], &rows.lists[row * lists..][..lists])
    }

    /// Whether stored rows are as these columns describe them, so that reading them cannot fail.
    pub fn describe(&self, rows: &Rows) -> bool {
        let fits =
            |stored: usize, columns: usize| stored as u64 == u64::from(rows.len) * columns as u64;
        let holds = |(word, column): (&u32, &Word)| {
            column.scalar.holds(*word)
                && (!matches!(column.scalar, Scalar::Choice(_))
                    || (*word as usize) < column.choices.len())
        };
        let is_keyed =
            |list: &List| list.item.lists.first().is_some_and(|key| key.form == ListForm::Text);
        rows.len <= crate::limits::LIST_ITEMS
            && fits(rows.words.len(), self.words.len())
            && fits(rows.lists.len(), self.lists.len())
            && rows.words.iter().zip(self.words.iter().cycle()).all(holds)
            && rows.lists.iter().zip(self.lists.iter().cycle()).all(|(items, list)| {
                (list.form != ListForm::Map || is_keyed(list)) && list.item.describe(items)
            })
    }
}

/// The declared field that a column belongs to: `hand` for `hand[].rank`.
pub(crate) fn field_of(column: &str) -> &str {
    let field = column.split(['.', '[']).next().unwrap_or(column);
    field.strip_suffix(" key").unwrap_or(field)
}
