//! The flat form of a set of fields: which words and lists a row has.
//!
//! Structs and vectors dissolve into their members. A text is a list of code points, and a map is
//! a list of entries kept in key order, so storage, undo and the wire know only words and lists.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Scalar, Visibility};
use crate::{Descent, Rows};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub words: Vec<Column>,
    #[serde(deserialize_with = "crate::nesting::bounded")]
    pub lists: Vec<ListColumn>,
    /// The runs of words that each hold one `dir`.
    pub dirs: Vec<Range<u16>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The field's dotted path, such as `aim.x`. It is unique in its layout, and is what a
    /// migration goes by. The names of the engine's own columns start with `$`.
    pub name: String,
    pub scalar: Scalar,
    /// The values of a `oneOf`.
    pub choices: Vec<String>,
    pub init: u32,
    /// Views interpolate it.
    pub smooth: bool,
    pub visibility: Visibility,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListColumn {
    pub name: String,
    pub form: ListForm,
    pub max: u32,
    pub item: Layout,
    pub init: Rows,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ListForm {
    List,
    Text,
    /// Each item's first list is its key.
    Map,
}

impl Layout {
    /// One row with every field at its `init`.
    pub fn init(&self) -> Rows {
        Rows {
            len: 1,
            words: self.words.iter().map(|column| column.init).collect(),
            lists: self.lists.iter().map(|column| column.init.clone()).collect(),
        }
    }

    /// The layout of the rows that `path` leads to.
    pub fn descend(&self, path: &[Descent]) -> Option<&Layout> {
        path.iter().try_fold(self, |layout, step| Some(&layout.lists.get(step.list())?.item))
    }

    /// Rounds `values` into `words`, which are the columns from `first` on.
    pub fn store(&self, first: usize, values: &[f64], words: &mut [u32]) {
        for ((word, value), column) in words.iter_mut().zip(values).zip(&self.words[first..]) {
            *word = column.scalar.store(*value);
        }
        self.normalise_dirs(first, words);
    }

    pub(crate) fn normalise_dirs(&self, first: usize, words: &mut [u32]) {
        for dir in &self.dirs {
            let start = usize::from(dir.start).checked_sub(first);
            if let Some(axes) = start.and_then(|at| words.get_mut(at..at + dir.len())) {
                normalise(axes);
            }
        }
    }

    /// An input's words as they hold after its own tick, when its presses and pulses are over.
    pub fn released(&self, words: &[u32]) -> impl Iterator<Item = u32> {
        self.words
            .iter()
            .zip(words)
            .map(move |(column, word)| if column.scalar.is_momentary() { 0 } else { *word })
    }

    /// Whether one row's words are what some write could have stored.
    pub fn holds(&self, words: &[u32]) -> bool {
        let is_direction = |dir: &Range<u16>| {
            is_unit_or_zero(length_squared(&words[dir.start.into()..dir.end.into()]))
        };
        words.len() == self.words.len()
            && words.iter().zip(&self.words).all(|(word, column)| column.scalar.holds(*word))
            && self.dirs.iter().all(is_direction)
    }
}

fn length_squared(axes: &[u32]) -> f64 {
    axes.iter().map(|axis| Scalar::F32.load(*axis)).map(|axis| axis * axis).sum()
}

fn is_unit_or_zero(length_squared: f64) -> bool {
    length_squared == 0.0 || (length_squared - 1.0).abs() < 1e-6
}

/// Leaves a unit vector as it is, so that copying a `dir` never changes it.
fn normalise(axes: &mut [u32]) {
    let squared = length_squared(axes);
    if !is_unit_or_zero(squared) {
        for axis in axes {
            *axis = Scalar::F32.store(Scalar::F32.load(*axis) / squared.sqrt());
        }
    }
}
