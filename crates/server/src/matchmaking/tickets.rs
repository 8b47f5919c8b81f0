//! A page's place with the matchmaker, and what the page is told.

use std::sync::Arc;

use serde::Serialize;
use tickroom_room::{Refusal, Time};
use tokio::sync::watch;

use crate::clock;

/// The latest word to a page.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Word {
    Waiting(Waiting),
    /// The number tells one booking of a room from the next.
    Room(Arc<str>, u64),
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Waiting {
    /// From 1. A party that is still gathering has none.
    pub position: Option<usize>,
    pub waiting_for: Lack,
    /// How many more it would take.
    pub needed: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Lack {
    #[default]
    Party,
    Players,
    /// There are enough, but not of the right ratings or party sizes.
    FairMatch,
}

pub(super) struct Ticket {
    pub word: watch::Sender<Word>,
    pub rating: i32,
    /// The secret that a party's members share, and how many they are.
    pub party: Option<(String, usize)>,
    /// Whether they would stay on as a duel's winner.
    pub stays: bool,
    /// Their party's number, while it is in the queue.
    pub queued: Option<u64>,
    /// When they were last booked while waiting in their room, as a winner.
    pub booked_at: Option<Time>,
}

impl Ticket {
    /// Their room may not have heard yet, and so still takes them to be waiting.
    pub fn was_just_booked(&self) -> bool {
        self.booked_at.is_some_and(|at| clock::now() - at < Time::from_ms(500))
    }
}
