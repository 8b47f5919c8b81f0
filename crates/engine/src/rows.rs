//! Stored values: rows of words and lists, and the edits that change them.
//!
//! An entity, a payload and the items of a list are all [`Rows`]. A script exchanges them as a
//! flat stream of numbers: a row's words, then each of its lists as a length and that many rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::order::sort_distinct;
use crate::schema::{Layout, ListColumn, ListForm};

/// `len` rows of one [`Layout`], stored row after row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rows {
    pub len: u32,
    pub words: Vec<u32>,
    #[serde(deserialize_with = "crate::nesting::bounded")]
    pub lists: Vec<Rows>,
}

/// The columns of one field within a row.
#[derive(Clone, Debug)]
pub struct Span {
    pub words: Range<usize>,
    pub lists: Range<usize>,
}

/// One level of a path into a row: an item of one of its lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descent {
    pub list: u16,
    pub item: u32,
}

/// A change to the row that `path` leads to. It costs what it changes, never a list's length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub path: Vec<Descent>,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Word { column: u16, word: u32 },
    Splice { list: u16, at: u32, remove: u32, insert: Rows },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("`{name}` holds at most {max} {unit}, and this would make it {len}")]
    TooLong { name: String, unit: &'static str, max: u32, len: u64 },
    #[error("`{0}` was given the same key twice")]
    DuplicateKey(String),
    #[error("the value does not have its declared shape")]
    Misshapen,
}

impl Descent {
    pub fn list(self) -> usize {
        self.list.into()
    }
}

impl Edit {
    /// The list of the entity's own row that it is in, or inside of.
    pub fn root_list(&self) -> usize {
        match (self.path.first(), &self.change) {
            (Some(step), _) => step.list(),
            (None, Change::Splice { list, .. }) => (*list).into(),
            (None, Change::Word { .. }) => unreachable!("an entity's own words are not edits"),
        }
    }

    /// How many values it inserts.
    pub fn size(&self) -> usize {
        match &self.change {
            Change::Word { .. } => 0,
            Change::Splice { insert, .. } => insert.size(),
        }
    }
}

impl Span {
    pub fn whole(layout: &Layout) -> Span {
        Span { words: 0..layout.words.len(), lists: 0..layout.lists.len() }
    }
}

impl ListColumn {
    pub fn check_len(&self, len: u64) -> Result<(), ValueError> {
        if len <= self.max.into() {
            return Ok(());
        }
        let unit = if self.form == ListForm::Text { "characters" } else { "items" };
        Err(ValueError::TooLong { name: self.name.clone(), unit, max: self.max, len })
    }
}

impl Rows {
    pub fn text(text: &str) -> Rows {
        let words: Vec<u32> = text.chars().map(u32::from).collect();
        Rows { len: words.len() as u32, words, lists: Vec::new() }
    }

    pub fn to_text(&self) -> String {
        let char = |word: &u32| char::from_u32(*word).unwrap_or(char::REPLACEMENT_CHARACTER);
        self.words.iter().map(char).collect()
    }

    pub fn words_of(&self, layout: &Layout, row: u32) -> &[u32] {
        &self.words[strided(row..row + 1, layout.words.len())]
    }

    pub fn lists_of(&self, layout: &Layout, row: u32) -> &[Rows] {
        &self.lists[strided(row..row + 1, layout.lists.len())]
    }

    /// How many words and lists these rows hold at any depth.
    pub fn size(&self) -> usize {
        self.words.len() + self.lists.iter().map(|list| 1 + list.size()).sum::<usize>()
    }

    /// Follows `path` from the first row, to the layout, words and lists of the row at its end.
    pub fn descend<'a>(
        &'a self,
        mut layout: &'a Layout,
        path: &[Descent],
    ) -> Option<(&'a Layout, &'a [u32], &'a [Rows])> {
        let (mut rows, mut row) = (self, 0);
        for step in path {
            rows = rows.lists_of(layout, row).get(step.list()).filter(|to| step.item < to.len)?;
            (layout, row) = (&layout.lists[step.list()].item, step.item);
        }
        Some((layout, rows.words_of(layout, row), rows.lists_of(layout, row)))
    }

    /// Applies an edit to the first row and returns the edit that undoes it.
    pub fn apply(&mut self, mut layout: &Layout, edit: Edit) -> Result<Edit, ValueError> {
        self.descend(layout, &edit.path).ok_or(ValueError::Misshapen)?;
        let (mut rows, mut row) = (self, 0);
        for step in &edit.path {
            rows = &mut rows.lists[row * layout.lists.len() + step.list()];
            (layout, row) = (&layout.lists[step.list()].item, step.item as usize);
        }
        let change = match edit.change {
            Change::Word { column, word } => {
                layout.words.get(usize::from(column)).ok_or(ValueError::Misshapen)?;
                let stored = &mut rows.words[row * layout.words.len() + usize::from(column)];
                Change::Word { column, word: std::mem::replace(stored, word) }
            }
            Change::Splice { list, at, remove, insert } => {
                let column = layout.lists.get(usize::from(list)).ok_or(ValueError::Misshapen)?;
                let items = &mut rows.lists[row * layout.lists.len() + usize::from(list)];
                let inserted = insert.len;
                let removed = items.splice(column, at, remove, insert)?;
                Change::Splice { list, at, remove: inserted, insert: removed }
            }
        };
        Ok(Edit { path: edit.path, change })
    }

    fn splice(
        &mut self,
        column: &ListColumn,
        at: u32,
        remove: u32,
        insert: Rows,
    ) -> Result<Rows, ValueError> {
        let end = at.checked_add(remove).filter(|end| *end <= self.len);
        let range = at..end.ok_or(ValueError::Misshapen)?;
        column.check_len(u64::from(self.len - remove) + u64::from(insert.len))?;
        self.len = self.len - remove + insert.len;
        let words = strided(range.clone(), column.item.words.len());
        let lists = strided(range, column.item.lists.len());
        Ok(Rows {
            len: remove,
            words: self.words.splice(words, insert.words).collect(),
            lists: self.lists.splice(lists, insert.lists).collect(),
        })
    }

    /// Drops the rows outside a range.
    pub fn keep(&mut self, layout: &Layout, rows: Range<u32>) {
        fn keep<T>(values: &mut Vec<T>, range: Range<usize>) {
            values.truncate(range.end);
            values.drain(..range.start);
        }
        self.len = rows.len() as u32;
        keep(&mut self.words, strided(rows.clone(), layout.words.len()));
        keep(&mut self.lists, strided(rows, layout.lists.len()));
    }

    /// The key of a map's entry.
    pub fn key(&self, item: &Layout, row: u32) -> &[u32] {
        &self.lists_of(item, row)[0].words
    }

    /// Finds a key among a map's entries, or where it would go.
    pub fn find(&self, item: &Layout, key: &[u32]) -> Result<u32, u32> {
        let (mut low, mut high) = (0, self.len);
        while low < high {
            let middle = low + (high - low) / 2;
            match self.key(item, middle).cmp(key) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Ok(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Err(low)
    }

    /// Appends the first row, whole, to a stream.
    pub fn stream_row(&self, layout: &Layout, out: &mut Vec<f64>) {
        Rows::stream(layout, &self.words, &self.lists, &Span::whole(layout), out);
    }

    /// Appends the number of rows and then each row to a stream.
    pub fn stream_items(&self, item: &Layout, out: &mut Vec<f64>) {
        out.push(self.len.into());
        let span = Span::whole(item);
        for row in 0..self.len {
            Rows::stream(item, self.words_of(item, row), self.lists_of(item, row), &span, out);
        }
    }

    /// Appends one field of a row to a stream.
    pub fn stream(layout: &Layout, words: &[u32], lists: &[Rows], span: &Span, out: &mut Vec<f64>) {
        out.extend(span.words.clone().map(|at| layout.words[at].scalar.load(words[at])));
        for at in span.lists.clone() {
            lists[at].stream_items(&layout.lists[at].item, out);
        }
    }

    /// Takes one field off the front of a stream, rounded to its stored type, as a row of just
    /// that field's columns.
    pub fn parse(layout: &Layout, span: &Span, stream: &mut &[f64]) -> Result<Rows, ValueError> {
        let mut rows = Rows::default();
        rows.parse_onto(layout, span, stream)?;
        Ok(rows)
    }

    /// Takes a length and that many items off the front of a stream.
    pub fn parse_items(column: &ListColumn, stream: &mut &[f64]) -> Result<Rows, ValueError> {
        let len = *stream.split_off_first().ok_or(ValueError::Misshapen)? as u64;
        column.check_len(len)?;
        let (mut items, span) = (Rows::default(), Span::whole(&column.item));
        for _ in 0..len {
            items.parse_onto(&column.item, &span, stream)?;
        }
        if column.form == ListForm::Map { items.in_key_order(column) } else { Ok(items) }
    }

    fn parse_onto(
        &mut self,
        layout: &Layout,
        span: &Span,
        stream: &mut &[f64],
    ) -> Result<(), ValueError> {
        let values = stream.split_off(..span.words.len()).ok_or(ValueError::Misshapen)?;
        let start = self.words.len();
        self.words.resize(start + values.len(), 0);
        layout.store(span.words.start, values, &mut self.words[start..]);
        for column in &layout.lists[span.lists.clone()] {
            self.lists.push(Rows::parse_items(column, stream)?);
        }
        self.len += 1;
        Ok(())
    }

    fn in_key_order(self, column: &ListColumn) -> Result<Rows, ValueError> {
        let item = &column.item;
        let mut order: Vec<u32> = (0..self.len).collect();
        sort_distinct(&mut order, |a, b| self.key(item, *a).cmp(self.key(item, *b)));
        if order.windows(2).any(|pair| self.key(item, pair[0]) == self.key(item, pair[1])) {
            return Err(ValueError::DuplicateKey(column.name.clone()));
        }
        let mut sorted = Rows { len: self.len, ..Rows::default() };
        for row in order {
            sorted.words.extend_from_slice(self.words_of(item, row));
            sorted.lists.extend_from_slice(self.lists_of(item, row));
        }
        Ok(sorted)
    }
}

fn strided(rows: Range<u32>, stride: usize) -> Range<usize> {
    rows.start as usize * stride..rows.end as usize * stride
}
