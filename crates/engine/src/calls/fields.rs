//! The calls that read and write fields, at the end of the path that `Enter` has built.

use super::{Answer, CallError, Context, Role};
use crate::schema::{ListColumn, Visibility};
use crate::{Change, Edit, Entity, EntityId, Layout, Rows, Span, World};

/// One row, wherever it is in an entity.
struct Row<'w> {
    layout: &'w Layout,
    words: &'w [u32],
    lists: &'w [Rows],
}

/// Finds the row at the end of `path`, and checks that it has the columns of `span` and that the
/// player of the entity that is `stepping`, if any, is sent them.
#[inline]
fn locate<'w>(
    world: &'w World,
    (id, path, span): (EntityId, &[crate::Descent], &Span),
    stepping: Option<EntityId>,
) -> Result<Row<'w>, CallError> {
    let entity = world.readable(id).ok_or(CallError::Despawned)?;
    let root = world.layout(entity.kind);
    let (layout, words, lists) = entity.row.descend(root, path).ok_or(CallError::Malformed)?;
    let columns = layout.words.get(span.words.clone()).ok_or(CallError::Malformed)?;
    let list_columns = layout.lists.get(span.lists.clone()).ok_or(CallError::Malformed)?;
    if let Some(stepping) = stepping {
        let stepping = || world.readable(stepping);
        // Every browser runs the step of a `forward` kind.
        let is_shared = || stepping().is_some_and(|own| world.schema.kind(own.kind).forward);
        let hidden = |visibility| {
            visibility != Visibility::Public
                && (is_shared()
                    || !world.sight(entity, stepping().and_then(Entity::owner)).sees(visibility))
        };
        let (columns, list_columns) = match path.first() {
            Some(step) => (&[][..], &root.lists[step.list()..][..1]),
            None => (columns, list_columns),
        };
        let words = columns.iter().map(|column| (&column.name, column.visibility));
        let mut all =
            words.chain(list_columns.iter().map(|column| (&column.name, column.visibility)));
        if let Some((name, _)) = all.find(|(_, visibility)| hidden(*visibility)) {
            let name = crate::save::field_of(name).to_owned();
            return Err(if is_shared() {
                CallError::NotPublic(name)
            } else {
                CallError::NotSent(name)
            });
        }
    }
    Ok(Row { layout, words, lists })
}

impl Context<'_> {
    #[inline]
    fn stepping(&self) -> Option<EntityId> {
        (self.role() == Role::Step).then_some(self.subject)
    }

    #[inline]
    fn row(&self, id: EntityId, span: &Span) -> Result<Row<'_>, CallError> {
        locate(self.world, (id, &self.buffers.path, span), self.stepping())
    }

    fn list(&self, id: EntityId, list: usize) -> Result<(&ListColumn, &Rows), CallError> {
        let row = self.row(id, &Span { words: 0..0, lists: list..list.saturating_add(1) })?;
        Ok((&row.layout.lists[list], &row.lists[list]))
    }

    pub(super) fn get(&self, id: EntityId, column: usize) -> Answer {
        let row = self.row(id, &Span { words: column..column.saturating_add(1), lists: 0..0 })?;
        Ok(row.layout.words[column].scalar.load(row.words[column]))
    }

    pub(super) fn read(&mut self, id: EntityId, span: &Span) -> Answer {
        let row = locate(self.world, (id, &self.buffers.path, span), self.stepping())?;
        Rows::stream(row.layout, row.words, row.lists, span, &mut self.buffers.to_script);
        Ok(0.0)
    }

    pub(super) fn length(&self, id: EntityId, list: usize) -> Answer {
        Ok(self.list(id, list)?.1.len.into())
    }

    pub(super) fn find(&self, id: EntityId, list: usize) -> Answer {
        let (column, entries) = self.list(id, list)?;
        let key: Vec<u32> = self.streamed_text().collect();
        Ok(entries.find(&column.item, &key).map_or_else(|at| -1.0 - f64::from(at), f64::from))
    }

    /// Writes a number or a vector.
    pub(super) fn set(&mut self, id: EntityId, first: usize, values: &[f64]) -> Answer {
        self.writable(id)?;
        let span = Span { words: first..first.saturating_add(values.len()), lists: 0..0 };
        let words = &mut [0; 3][..values.len()];
        self.row(id, &span)?.layout.store(first, values, words);
        self.store_words(id, first, words)
    }

    pub(super) fn write(&mut self, id: EntityId, span: &Span) -> Answer {
        self.writable(id)?;
        let layout = self.row(id, span)?.layout;
        let value = Rows::parse(layout, span, &mut &self.buffers.from_script[..])?;
        self.store_words(id, span.words.start, &value.words)?;
        for (list, items) in span.lists.clone().zip(value.lists) {
            let len = self.list(id, list)?.1.len;
            self.replace(id, list, 0..len, items)?;
        }
        Ok(0.0)
    }

    pub(super) fn splice(&mut self, id: EntityId, list: usize, at: u32, remove: u32) -> Answer {
        self.writable(id)?;
        let (column, _) = self.list(id, list)?;
        let items = Rows::parse_items(column, &mut &self.buffers.from_script[..])?;
        self.replace(id, list, at..at.saturating_add(remove), items)
    }

    fn store_words(&mut self, id: EntityId, first: usize, words: &[u32]) -> Answer {
        if self.buffers.path.is_empty() {
            self.world.set_words(id, first, words);
            return Ok(0.0);
        }
        if let [step] = self.buffers.path[..]
            && !words.is_empty()
        {
            let kind = self.world.readable(id).ok_or(CallError::Despawned)?.kind;
            let width = self.world.layout(kind).lists[step.list()].item.words.len();
            if let Some(all) = self.world.draft(id, step.list()) {
                all[step.item as usize * width + first..][..words.len()].copy_from_slice(words);
                return Ok(0.0);
            }
        }
        for (column, word) in (first as u16..).zip(words) {
            self.edit(id, Change::Word { column, word: *word })?;
        }
        Ok(0.0)
    }

    /// Replaces a run of items. Those at either end that stay the same are left alone, so that
    /// assigning a whole list sends only what differs.
    fn replace(
        &mut self,
        id: EntityId,
        list: usize,
        old: std::ops::Range<u32>,
        mut insert: Rows,
    ) -> Answer {
        let (column, items) = self.list(id, list)?;
        if old.end > items.len {
            return Err(CallError::Malformed);
        }
        let item = &column.item;
        let same = |stored: u32, new: u32| {
            items.words_of(item, stored) == insert.words_of(item, new)
                && items.lists_of(item, stored) == insert.lists_of(item, new)
        };
        let overlap = insert.len.min(old.len() as u32);
        let head = (0..overlap).take_while(|n| same(old.start + n, *n)).count() as u32;
        let tail = (1..=overlap - head).take_while(|n| same(old.end - n, insert.len - n));
        let tail = tail.count() as u32;
        let (at, remove) = (old.start + head, old.len() as u32 - head - tail);
        // Moving the items behind the splice is a plain copy, far cheaper than converting them.
        let moved = if remove == insert.len - head - tail { 0 } else { items.len - old.end };
        let units = moved as usize * (item.words.len() + item.lists.len()) / 64;

        insert.keep(item, head..insert.len - tail);
        self.charge(units + remove as usize);
        self.edit(id, Change::Splice { list: list as u16, at, remove, insert })
    }

    fn edit(&mut self, id: EntityId, change: Change) -> Answer {
        self.world.edit(id, Edit { path: self.buffers.path.clone(), change })?;
        Ok(0.0)
    }
}
