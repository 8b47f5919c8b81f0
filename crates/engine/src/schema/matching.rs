//! What a game declares under `match`. Only a host and its server read it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matching {
    pub preset: Preset,
    pub win: Win,
    pub score_target: Option<f64>,
    pub rated: bool,
    /// How long a player queues before bots make up the numbers.
    pub bots_after_ms: Option<u32>,
    /// Whether a private lobby waits for its leader to start it.
    pub leader_starts: bool,
    pub columns: MatchColumns,
    /// The first of the commands that the engine answers itself, in the order of [`own_command`].
    pub first_command: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preset {
    Duel,
    Arena,
    Teams,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Win {
    LastStanding,
    FirstToScore,
    HighScoreInTime,
    FirstToFinish,
}

/// Where a match keeps its state. They are fields like an author's, so they are saved, migrated and
/// sent as those are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatchColumns {
    /// The first of the room's [`contest`] words.
    pub contest: usize,
    /// The room's words and lists that hold a lobby's settings.
    pub settings: (Range<usize>, Range<usize>),
    /// The settings that take the place of the preset's own `seconds` and `scoreTarget`.
    pub seconds: Option<usize>,
    pub score_target: Option<usize>,
    /// Words of the seat.
    pub eliminated: usize,
    pub finished: usize,
    pub out_at: usize,
}

/// The room's words, from [`MatchColumns::contest`] on.
pub mod contest {
    /// A [`Venue`](super::Venue).
    pub const VENUE: usize = 0;
    /// One more than the leader's seat, or zero.
    pub const LEADER: usize = 1;
    /// An [`Ending`](super::Ending).
    pub const ENDING: usize = 2;
    pub const RATED: usize = 3;
    /// The most sides that this round has had at once.
    pub const SIDES: usize = 4;
}

pub mod own_command {
    pub const START: u16 = 0;
    pub const CONFIGURE: u16 = 1;
    /// Only in a relay game.
    pub const REPORT: u16 = 2;
}

/// How a room came to have its players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Venue {
    /// They joined it as any other room.
    Open,
    Private,
    /// The queue sent them.
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    None,
    Won,
    Forfeit,
    Draw,
}

impl Preset {
    /// Whether a public match is for those who began it alone, and its room is emptied afterwards.
    pub fn is_closed(self) -> bool {
        matches!(self, Preset::Duel | Preset::Teams)
    }
}
