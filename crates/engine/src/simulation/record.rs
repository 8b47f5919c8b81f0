//! What goes into a tick, and what comes out.

use serde::{Deserialize, Serialize};

use super::{Intent, Lapse, Notice, Posed, Speech};
use crate::schema::Handler;
use crate::schema::matching::Venue;
use crate::{Changes, Effect, Fault, Rows, Seat, Timing};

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
    /// The seat's person is not coming back, and a bot takes over.
    Abandon {
        seat: Seat,
    },
    /// Whether the results of this round reached the disk in time.
    Stored {
        round: u32,
        stored: bool,
    },
    /// `ticket` comes back in the [`Reply`].
    Command {
        seat: Seat,
        ticket: u64,
        command: u16,
        args: Rows,
    },
    /// A seat's input for this tick, made under this placement count. Without one it is neutral,
    /// but a person who is there and has their own timeline takes no step.
    Input {
        seat: Seat,
        placement: u8,
        input: Rows,
        timing: Timing,
    },
    /// What is stored of the seat's player, by field, as a script would stream it. If their join is
    /// still waiting, its handler finds this in place.
    Saved {
        seat: Seat,
        values: Vec<(String, Vec<f64>)>,
    },
    Rename {
        seat: Seat,
        name: String,
    },
    /// How a room of a game with a `match` gets its players.
    Venue(Venue),
    /// Follows a `Join`, whose handler finds the seat in this team.
    Team {
        seat: Seat,
        team: u16,
    },
    /// The queue's players are all here. Bots join until `fill` seats are taken, and a round starts.
    Begin {
        fill: u16,
        rated: bool,
    },
    /// With `timeline: 'own'`: the step that a seat did not take, so many ticks before this one.
    Late {
        seat: Seat,
        placement: u8,
        input: Vec<u32>,
        by: u8,
    },
    /// The agent with this pass takes a seat. With pass 0 its agent gives it up.
    Agent {
        seat: Seat,
        pass: u32,
        name: String,
    },
    /// `ticket` comes back in a [`Notice::Ruled`].
    Intent {
        seat: Seat,
        pass: u32,
        ticket: u32,
        intent: Intent,
    },
    /// A model's picks for the question with this id, in the order declared.
    Answer {
        question: u32,
        picks: Result<Vec<f64>, Lapse>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct TickOutput {
    pub changes: Changes,
    pub effects: Vec<Effect>,
    pub replies: Vec<Reply>,
    /// In a game with saved fields: for each `Leave` and `Abandon`, the seat's row at the last.
    pub departures: Vec<Option<Rows>>,
    pub speeches: Vec<Speech>,
    /// For the agents in these seats, in order.
    pub notices: Vec<(Seat, Notice)>,
    /// The questions that rules have asked.
    pub questions: Vec<Posed>,
    pub faults: Vec<Fault>,
    /// What handlers printed.
    pub logs: Vec<String>,
    pub work: Work,
    /// Whether a round ended, with results that wait for [`Record::Stored`].
    pub round_ended: bool,
    /// If a round ended in a game that records them: each seat's numbers, by gauge.
    pub readings: Option<Vec<(Seat, Vec<f64>)>>,
    /// The fault, if the `start` handler had one.
    pub failed_start: Option<Fault>,
}

/// What a tick's handlers cost. Players' commands, with the events that they lead to, are kept
/// apart, so that they cannot make a room look unhealthy.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// Work units, by handler.
    pub rules: Vec<u64>,
    pub commands: u64,
    /// The last handler that spent its budget or broke its runner.
    pub stopped: Option<Handler>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub seat: Seat,
    pub ticket: u64,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Done,
    /// Rules refused it, for this reason.
    Refused(String),
    /// Neither the sender's body nor the room has a handler for it.
    Unhandled,
    /// Its handler threw or was stopped. The sender is not told why: an error may hold secrets.
    Failed,
}
