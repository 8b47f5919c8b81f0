//! A game's chat and votes. Only hosts know them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Talk {
    /// `None` if it is off.
    pub chat: Option<Chat>,
    pub votes: Option<Votes>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    /// Its arguments are a text, and whether that is for the speaker's team.
    pub command: u16,
    pub emotes: Vec<String>,
    pub lines: Vec<String>,
    pub takes_text: bool,
    /// Whether a server's own list of words applies, besides `blocked`.
    pub filters: bool,
    /// In lower case.
    pub blocked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Votes {
    pub topics: Vec<Topic>,
    /// The commands `$call` and `$cast`, in that order.
    pub first_command: u16,
    /// The events `$call` and `vote`, in that order.
    pub first_event: u16,
    pub effect: u16,
    /// In the room's row: the first of the [`poll`] words, and the list of counts.
    pub poll: usize,
    pub counts: usize,
    pub bot_skill: Option<usize>,
    /// In the seat's row: one more than the option that it has chosen, or zero.
    pub ballot: usize,
    /// In the seat's row: the first tick in which it may call another vote.
    pub call_at: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    pub sort: TopicSort,
    /// For each option, its position among the values of a result's `choice`.
    pub choices: Vec<u32>,
    pub is_for_players: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TopicSort {
    Rematch,
    Skill,
    Own,
}

/// The words of the vote that is open.
pub mod poll {
    /// One more than its position, or zero.
    pub const TOPIC: usize = 0;
    pub const NUMBER: usize = 1;
    pub const ENDS_AT: usize = 2;
    pub const VOTERS: usize = 3;
    /// One more than the seat that called it, or zero if rules did.
    pub const CALLER: usize = 4;
}
