//! What a game declares about solo runs, replays and boards. Only a host and its server read it.

use serde::{Deserialize, Serialize};

use crate::KindId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    /// Whether a browser may run the rules for one player.
    pub solo: bool,
    /// A solo run goes on for at least this long after its round is over.
    pub settle_ticks: u32,
    /// Whether a server's rooms record their rounds.
    pub replays: bool,
    /// The numbers that are read of a seat when a round ends. The first is its score.
    pub gauges: Vec<Gauge>,
    pub boards: Vec<Board>,
}

/// Where a field is, in the seat and in each player kind that has it.
pub type Gauge = Vec<(KindId, u16)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub name: String,
    pub feed: Feed,
    pub lower_wins: bool,
    pub period: Period,
    /// How many past periods are kept.
    pub keep: u32,
    /// The gauge that is ranked, and one that must not be zero.
    pub gauge: usize,
    pub only: Option<usize>,
}

/// Where a board's scores come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feed {
    Solo,
    Rounds,
    /// The game's own `verify` function.
    Logs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Period {
    AllTime,
    Daily,
    Weekly,
}

impl Scoring {
    /// Whether anything that happens under this build may be watched later.
    pub fn keeps_replays(&self) -> bool {
        self.replays || !self.boards.is_empty()
    }

    pub fn board(&self, name: &str) -> Option<&Board> {
        self.boards.iter().find(|board| board.name == name)
    }
}

impl Board {
    /// `None` if these readings earn no entry. Where lower wins, a field that was never set would
    /// beat everyone, so zero counts only if `only` vouches for it.
    pub fn score(&self, readings: &[f64]) -> Option<f64> {
        let score = readings[self.gauge];
        let counts = match self.only {
            Some(only) => readings[only] != 0.0,
            None => !self.lower_wins || score != 0.0,
        };
        (counts && score.is_finite()).then_some(score)
    }
}
