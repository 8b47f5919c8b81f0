//! What goes into a tick, and what comes out.

use serde::{Deserialize, Serialize};

use crate::{Changes, Effect, Fault, Rows, Seat};

/// Something that reaches the simulation from outside. The same records give the same state.
///
/// Rows must have the layout that the schema declares for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Record {
    /// A person takes a seat. Whoever has it leaves first.
    Join {
        seat: Seat,
        name: String,
        options: Rows,
    },
    Leave {
        seat: Seat,
    },
    Away {
        seat: Seat,
        away: bool,
    },
    /// `ticket` comes back in the [`Reply`].
    Command {
        seat: Seat,
        ticket: u32,
        command: u16,
        args: Rows,
    },
    /// A seat's input for this tick, made under this placement count. Without one it is neutral.
    Input {
        seat: Seat,
        placement: u8,
        input: Rows,
    },
}

#[derive(Clone, Debug, Default)]
pub struct TickOutput {
    pub changes: Changes,
    pub effects: Vec<Effect>,
    pub replies: Vec<Reply>,
    pub faults: Vec<Fault>,
    /// What handlers printed.
    pub logs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub seat: Seat,
    pub ticket: u32,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Done,
    /// Rules refused it, for this reason.
    Refused(String),
    /// Neither the sender's body nor the room has a handler for it.
    Unhandled,
    /// Its handler threw or was stopped. The sender is not told why: an error may hold secrets.
    Failed,
}
