//! A game's latest errors, kept for the owner's console beyond the rooms that had them.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;

use crate::store::rooms::wall_clock_ms;

const MOST_KEPT: usize = 100;
const MOST_CHARS: usize = 4096;

/// The errors of one handler in one room.
#[derive(Clone, Serialize, ToSchema)]
pub(crate) struct RoomError {
    pub room: String,
    /// Empty if it is the room as a whole that has failed.
    pub handler: String,
    /// The latest, with its file, its line and the source there.
    pub text: String,
    pub count: u64,
    /// Milliseconds since 1970.
    pub at: i64,
}

#[derive(Default)]
pub(crate) struct Faults(Mutex<VecDeque<RoomError>>);

impl Faults {
    pub fn note(&self, (room, handler): (&str, &str), text: &str, count: u64) {
        let mut all = self.0.lock();
        let known = all.iter().position(|error| error.room == room && error.handler == handler);
        let count = count + known.and_then(|at| all.remove(at)).map_or(0, |error| error.count);
        let text = text.chars().take(MOST_CHARS).collect();
        all.push_front(RoomError {
            room: room.into(),
            handler: handler.into(),
            text,
            count,
            at: wall_clock_ms(),
        });
        all.truncate(MOST_KEPT);
    }

    /// The latest first.
    pub fn of(&self, room: Option<&str>) -> Vec<RoomError> {
        self.0
            .lock()
            .iter()
            .filter(|error| room.is_none_or(|room| error.room == room))
            .cloned()
            .collect()
    }
}
