//! What a tick could not afford, and so leaves for the next: nothing is dropped, and order is kept.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Record;
use crate::order::SortedMap;
use crate::{EntityId, KindId, Rows, Seat};

/// Part of a room's state, and so of the save format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Backlog {
    /// Joins, leaves and the like.
    pub seat_changes: VecDeque<Record>,
    pub commands: VecDeque<WaitingCommand>,
    /// The work units that a seat's commands have used and not yet earned back.
    pub debts: SortedMap<Seat, u32>,
    /// Where the kinds' `tick` handlers start, after a tick that could not afford them all.
    pub resume_at: Option<(KindId, EntityId)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WaitingCommand {
    pub seat: Seat,
    /// `None` if `think` gave it, so that nobody waits for a reply.
    pub ticket: Option<u64>,
    pub command: u16,
    pub args: Rows,
}

impl WaitingCommand {
    pub fn is_thought_of(&self, seat: Seat) -> bool {
        self.seat == seat && self.ticket.is_none()
    }
}
