//! What a game declares about its players beyond one room. Only a server reads it.

use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Players {
    /// The most guests in one room.
    pub guests: Option<u16>,
    pub reserved_names: Vec<String>,
    /// How many of each player's rounds are kept.
    pub records: Option<u32>,
    /// Each by a key, or by a prefix that ends in `*`.
    pub merge_saves: Vec<(String, MergeRule)>,
    pub merge_stats: Vec<(String, MergeRule)>,
    pub saved: Vec<SavedField>,
}

/// What a key becomes when a guest who has it signs in to an account that has it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeRule {
    Account,
    Guest,
    Newer,
    Larger,
    Smaller,
    Sum,
    Union,
    /// The game's own.
    Function,
}

/// A field of the seat that follows its player from room to room.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedField {
    pub name: String,
    /// Its columns.
    pub words: Range<usize>,
    pub lists: Range<usize>,
    /// As JSON.
    pub shape: String,
}

impl SavedField {
    pub fn span(&self) -> crate::Span {
        crate::Span { words: self.words.clone(), lists: self.lists.clone() }
    }
}
