//! What passes between a room and an agent.

use serde::{Deserialize, Serialize};

use super::Offer;
use crate::Seat;
use crate::schema::ai::Phrase;

/// A goal or a line from an agent. It goes by name, so that it survives a deploy in the backlog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    pub is_goal: bool,
    pub name: String,
    /// In the order declared.
    pub args: Vec<f64>,
    /// The id of the ask that it answers.
    pub ask: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    View {
        /// `null` if the seat has no body, or its `view` failed.
        json: String,
        /// Whether any key in `rethinkOn` differs from the last view's.
        has_changed: bool,
        goals: Vec<Offer>,
        lines: Vec<Offer>,
        goal: Option<Phrase>,
        is_committed: bool,
    },
    Goal {
        goal: Phrase,
        status: &'static str,
        is_committed: bool,
    },
    Ask {
        id: u32,
        ask: Phrase,
        status: &'static str,
        asker: Seat,
        /// The id of the asker's body, as a view would name it.
        body: Option<u32>,
    },
    Ruled {
        ticket: u32,
        ruling: Result<(), Objection>,
    },
}

/// Why an [`Intent`] has changed nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    Unknown,
    /// The view does not allow the word just now.
    Unavailable,
    /// The argument at this position is not of its type or in its range.
    Unfit(usize),
    /// The argument at this position is not among those that the view lists.
    Unseen(usize),
    /// It may be tried again in this many ticks.
    TooSoon(u32),
    /// The goal answers an ask, and has this many ticks left.
    Committed(u32),
    AskClosed,
}
