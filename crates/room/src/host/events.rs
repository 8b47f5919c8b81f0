//! What a host tells its caller.

use tickroom_engine::{Fault, Notice, Posed, Rows};

use super::{PassId, PeerId, PlayerId, Recording, RoundResult};
use crate::Refusal;

#[derive(Clone, Debug, PartialEq)]
pub enum HostEvent {
    /// The host has forgotten this peer. Send it the refusal, if any, and close its connection.
    Closed {
        peer: PeerId,
        refusal: Option<Refusal>,
    },
    SeatFreed {
        player: PlayerId,
    },
    /// In a game with saved fields: the seat's row as its player left it.
    Departed {
        player: PlayerId,
        row: Option<Rows>,
    },
    /// This round's results were not stored in time, and its players are being told so.
    Unsaved {
        round: u32,
    },
    /// In a game that records its rounds, it comes just before each `RoundEnded` that is no repeat.
    Recorded(Box<Recording>),
    /// Store this and a [`Host::save`](super::Host::save) in one synced transaction, then call
    /// [`Host::handle_stored`](super::Host::handle_stored).
    /// A restored room repeats it if it never heard back.
    RoundEnded(RoundResult),
    /// A room that the queue fills could take players, if it has seats. It says so every second. One
    /// that `is_idle` has no match under way or about to be.
    Open {
        is_idle: bool,
    },
    /// For the agent with this pass.
    Notice {
        pass: PassId,
        notice: Notice,
    },
    /// Someone else has been given this agent's seat.
    Unseated {
        pass: PassId,
    },
    /// Put it to a model, and call [`Host::handle_answer`](super::Host::handle_answer).
    Question(Posed),
    /// The rules cannot go on, for this reason. Every peer has been closed and no tick will run.
    Failed(String),
    Fault(Fault),
    /// A line that a handler printed.
    Log(String),
}
