//! Carrying stored rows over to a layout, column by column, by name.

use super::catalog::{Columns, Word, field_of};
use crate::order::SortedMap;
use crate::schema::{Column, ListColumn};
use crate::{Layout, Rows, Scalar, Tick};

/// What a conversion did to a field's stored values. The worse comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    /// The field is gone, or cannot hold all that it did.
    Dropped,
    /// The field is there, with a type that its values do not convert to.
    Retyped,
}

/// By the name that authors use, such as `runner.hp`.
pub(super) type Harms = SortedMap<String, Harm>;

pub(super) fn note(harms: &mut Harms, name: String, harm: Harm) {
    let worst = harms.entry(name).or_insert(harm);
    *worst = harm.max(*worst);
}

/// Keeps each moment as far from now, in seconds, when the tick rate changes.
#[derive(Clone, Copy)]
pub(super) struct Retiming {
    pub now: Tick,
    pub ratio: f64,
}

impl Retiming {
    /// Zero means "never set", and stays.
    pub fn apply(self, tick: u32) -> u32 {
        let now = f64::from(self.now.0);
        let moved = (now + (f64::from(tick) - now) * self.ratio).round() as u32;
        if tick == 0 { 0 } else { moved.max(1) }
    }
}

/// Where each stored column goes.
pub(super) struct Plan<'a> {
    from: &'a Columns,
    to: &'a Layout,
    words: Vec<Result<usize, Harm>>,
    lists: Vec<Result<(usize, Plan<'a>), Harm>>,
    retiming: Retiming,
}

impl<'a> Plan<'a> {
    pub fn new(from: &'a Columns, to: &'a Layout, retiming: Retiming) -> Plan<'a> {
        // A column with no counterpart is retyped if its name lives on, or is now a struct's.
        let lost = |name: &str| {
            let within = |inner: &str, outer: &str| {
                inner
                    .strip_prefix(outer)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            let mut names =
                to.words.iter().map(|c| &c.name).chain(to.lists.iter().map(|c| &c.name));
            if names.any(|new| within(new, name) || within(name, new)) {
                Harm::Retyped
            } else {
                Harm::Dropped
            }
        };
        let words = from.words.iter().map(|old| {
            let same =
                |new: &Column| new.name == old.name && family(new.scalar) == family(old.scalar);
            to.words.iter().position(same).ok_or_else(|| lost(&old.name))
        });
        let lists = from.lists.iter().map(|old| {
            let same = |new: &ListColumn| new.name == old.name && new.form == old.form;
            let at = to.lists.iter().position(same).ok_or_else(|| lost(&old.name))?;
            Ok((at, Plan::new(&old.item, &to.lists[at].item, retiming)))
        });
        Plan { from, to, words: words.collect(), lists: lists.collect(), retiming }
    }

    /// Converts one row, noting under `owner` the fields that did not carry over whole.
    pub fn convert(&self, row: &Rows, owner: &str, harms: &mut Harms) -> Rows {
        self.convert_row(row, 0, &mut |column, harm| {
            // The engine's own columns and the join options are not the author's stored values.
            if !column.starts_with('$') && !column.starts_with("options.") {
                note(harms, format!("{owner}.{}", field_of(column)), harm);
            }
        })
    }

    fn convert_row(&self, rows: &Rows, row: u32, harmed: &mut dyn FnMut(&str, Harm)) -> Rows {
        let ((words, lists), mut new) = (self.from.row(rows, row), self.to.init());
        for ((old, word), target) in self.from.words.iter().zip(words).zip(&self.words) {
            match *target {
                Ok(at) => {
                    let (converted, whole) = self.convert_word(old, *word, &self.to.words[at]);
                    new.words[at] = converted;
                    if !whole {
                        harmed(&old.name, Harm::Dropped);
                    }
                }
                Err(harm) if *word != old.init => harmed(&old.name, harm),
                Err(_) => {}
            }
        }
        if !self.to.dirs.is_empty() {
            let carried = new.words.clone();
            self.to.normalise_dirs(0, &mut new.words);
            for at in (0..carried.len()).filter(|at| carried[*at] != new.words[*at]) {
                harmed(&self.to.words[at].name, Harm::Dropped);
            }
        }
        for ((old, items), target) in self.from.lists.iter().zip(lists).zip(&self.lists) {
            match target {
                Ok((at, plan)) => {
                    let kept = items.len.min(self.to.lists[*at].max);
                    if kept < items.len {
                        harmed(&old.name, Harm::Dropped);
                    }
                    new.lists[*at] = Rows { len: kept, ..Rows::default() };
                    for item in 0..kept {
                        let item =
                            plan.convert_row(items, item, &mut |_, harm| harmed(&old.name, harm));
                        new.lists[*at].words.extend(item.words);
                        new.lists[*at].lists.extend(item.lists);
                    }
                }
                Err(harm) if items.len > 0 => harmed(&old.name, *harm),
                Err(_) => {}
            }
        }
        new
    }

    /// The new word, and whether the old one could be had back from it.
    fn convert_word(&self, old: &Word, word: u32, new: &Column) -> (u32, bool) {
        match (old.scalar, new.scalar) {
            (Scalar::Choice(_), _) => {
                let at =
                    new.choices.iter().position(|choice| *choice == old.choices[word as usize]);
                at.map_or((new.init, false), |at| (at as u32, true))
            }
            (Scalar::Tick, Scalar::Tick) => (self.retiming.apply(word), true),
            (from, to) => {
                let stored = to.store(from.load(word));
                (stored, from.store(to.load(stored)) == word)
            }
        }
    }
}

/// Values convert only within a family.
fn family(scalar: Scalar) -> u8 {
    match scalar {
        Scalar::Ref => 0,
        Scalar::Choice(_) => 1,
        Scalar::Char => 2,
        _ => 3,
    }
}
