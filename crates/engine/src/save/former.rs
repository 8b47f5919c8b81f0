//! A room as it was stored, for the `migrate` handler to read.

use super::catalog::{Catalog, Columns, Table, field_of};
use crate::order::SortedSet;
use crate::schema::ListForm;
use crate::{Entity, EntityId, Rows, Scalar};

/// How a value is marked in the stream. `sdk/src/runtime/former.ts` reads it.
#[derive(Clone, Copy)]
enum Tag {
    Number,
    Bit,
    Ref,
    Text,
    List,
    Map,
}

pub(crate) struct Former {
    pub catalog: Catalog,
    /// By id, with their stored kinds.
    pub entities: Vec<Entity>,
    /// The kinds and fields that the handler has read or dropped, and so answers for.
    pub claimed: SortedSet<String>,
}

impl Former {
    fn table(&self, owner: &str) -> Option<&Table> {
        self.catalog.kinds.iter().find(|table| table.owner() == owner)
    }

    /// Whether there was a kind such as `coin`, or a field such as `coin.value`.
    pub fn has(&self, name: &str) -> bool {
        let Some((owner, field)) = name.split_once('.') else { return self.table(name).is_some() };
        self.table(owner).is_some_and(|Table { columns, .. }| {
            let mut names =
                columns.words.iter().map(|c| &c.name).chain(columns.lists.iter().map(|c| &c.name));
            names.any(|column| field_of(column) == field)
        })
    }

    pub fn stream_ids(&mut self, kind: &str, out: &mut Vec<f64>) {
        let members = self
            .entities
            .iter()
            .filter(|entity| self.catalog.kinds[entity.kind.index()].name == kind);
        out.extend(members.map(|entity| f64::from(entity.id.0)));
        self.claimed.insert(kind.into());
    }

    /// The error is the name of what was not there.
    pub fn stream_field(
        &mut self,
        id: EntityId,
        field: &str,
        out: &mut Vec<f64>,
    ) -> Result<(), String> {
        let at = self.entities.binary_search_by_key(&id, |entity| entity.id);
        let entity = &self.entities[at.map_err(|_| format!("entity with the id {}", id.0))?];
        let table = &self.catalog.kinds[entity.kind.index()];
        let name = format!("{}.{field}", table.owner());
        if !self.has(&name) {
            return Err(format!("field `{name}`"));
        }
        stream_value(&table.columns, (&entity.row, 0), field, self.catalog.dimensions, out);
        self.claimed.insert(name);
        Ok(())
    }
}

fn stream_text(points: impl Iterator<Item = u32> + Clone, out: &mut Vec<f64>) {
    out.push(points.clone().count() as f64);
    out.extend(points.map(f64::from));
}

/// Streams the columns at or under the path `name`: for each a 1, the rest of its path, a tag and
/// its value; then a 0.
fn stream_value(
    columns: &Columns,
    (rows, row): (&Rows, u32),
    name: &str,
    dimensions: u8,
    out: &mut Vec<f64>,
) {
    let start = |column: &str, tag: Tag, out: &mut Vec<f64>| {
        let rest =
            column.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.'));
        let Some(rest) = rest.filter(|_| dimensions == 3 || !matches!(column, "pos.z" | "vel.z"))
        else {
            return false;
        };
        out.push(1.0);
        stream_text(rest.chars().map(u32::from), out);
        out.push(f64::from(tag as u8));
        true
    };
    let (words, lists) = columns.row(rows, row);
    for (column, word) in columns.words.iter().zip(words) {
        let tag = match column.scalar {
            Scalar::Bit => Tag::Bit,
            Scalar::Ref => Tag::Ref,
            Scalar::Choice(_) => Tag::Text,
            _ => Tag::Number,
        };
        match (start(&column.name, tag, out), tag) {
            (false, _) => {}
            (true, Tag::Text) => {
                stream_text(column.choices[*word as usize].chars().map(u32::from), out)
            }
            (true, _) => out.push(column.scalar.load(*word)),
        }
    }
    for (column, items) in columns.lists.iter().zip(lists) {
        match column.form {
            ListForm::Text if start(&column.name, Tag::Text, out) => {
                stream_text(items.words.iter().copied(), out)
            }
            ListForm::Text => {}
            form if start(
                &column.name,
                if form == ListForm::Map { Tag::Map } else { Tag::List },
                out,
            ) =>
            {
                let item_name = format!("{}[]", column.name);
                out.push(items.len.into());
                for item in 0..items.len {
                    if form == ListForm::Map {
                        stream_text(column.item.row(items, item).1[0].words.iter().copied(), out);
                    }
                    stream_value(&column.item, (items, item), &item_name, dimensions, out);
                }
            }
            _ => {}
        }
    }
    out.push(0.0);
}
