//! Replays: a starting state and the records, from which the rules make all the rest.
//!
//! - A [`Tape`] writes the records as a room runs, and a [`Rerun`] feeds them to the rules again.
//! - [`verify`] reruns a solo run that nobody vouches for.
//! - A `Camera` keeps what one peer would have been sent. That film needs no rules and holds no
//!   secret, so it is all that players get of a server's round.
//! - A [`Projector`] draws a film at any moment. It makes a solo run's film as it goes.
//!
//! `docs/replay-format.md` specifies the file.

mod film;
mod onlooker;
mod pointer;
mod projector;
mod rerun;
mod tape;
mod verify;

pub(crate) use film::Camera;
pub use onlooker::Onlooker;
pub use pointer::{Pointer, Touch};
pub use projector::Projector;
pub use rerun::Rerun;
use serde::{Deserialize, Serialize};
pub use tape::Tape;
use tickroom_engine::{RestoreError, Tick};
pub use verify::{Flaw, Verified, verify};
use xxhash_rust::xxh64::xxh64;

use crate::wire::Malformed;

const MAGIC: &[u8; 4] = b"TKRP";
/// Goes up with any change to the format; every older one must still be read.
const VERSION: u8 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// The hash of the game's sources. A host does not know it, so its caller fills it in.
    pub build: [u8; 8],
    pub tick_rate: u32,
    pub is_solo: bool,
    /// Whether its rounds waited for their results to be stored.
    pub is_durable: bool,
    /// Why the room failed, if it did.
    pub failure: Option<String>,
    pub start: Start,
    /// The tick of the starting state, and the last that ran.
    pub first: Tick,
    pub last: Tick,
    /// Of the state after the last tick.
    pub hash: u64,
    /// What a [`Tape`] wrote.
    pub records: Vec<u8>,
    /// What a [`Pointer`] wrote.
    pub pointer: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Start {
    /// A new room.
    Seed([u8; 32]),
    /// The engine's save, which knows seats and no players.
    Save(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ReplayError {
    #[error("this is not a Tickroom replay")]
    Foreign,
    #[error("the replay is in format {0}, which is newer than this version of Tickroom reads")]
    Newer(u8),
    #[error("the replay is damaged")]
    Damaged,
    #[error("the replay's records do not fit the game's declarations")]
    Unfit,
    #[error("the replay's starting state does not open: {0}")]
    Start(#[from] RestoreError),
}

impl From<Malformed> for ReplayError {
    fn from(Malformed: Malformed) -> ReplayError {
        ReplayError::Unfit
    }
}

impl Replay {
    pub fn seconds(&self) -> f64 {
        f64::from(self.last.since(self.first)) / f64::from(self.tick_rate)
    }

    pub fn encode(&self) -> Vec<u8> {
        let head = [&MAGIC[..], &[VERSION]].concat();
        let mut bytes = postcard::to_extend(self, head).expect("it has only sized collections");
        bytes.extend(xxh64(&bytes, 0).to_le_bytes());
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Result<Replay, ReplayError> {
        match bytes.strip_prefix(MAGIC).ok_or(ReplayError::Foreign)?.first() {
            Some(&VERSION) => {}
            Some(&version) if version > VERSION => return Err(ReplayError::Newer(version)),
            _ => return Err(ReplayError::Damaged),
        }
        let (sealed, checksum) = bytes.split_last_chunk().ok_or(ReplayError::Damaged)?;
        let is_whole = u64::from_le_bytes(*checksum) == xxh64(sealed, 0);
        let body = sealed.get(MAGIC.len() + 1..).filter(|_| is_whole);
        match body.map(postcard::take_from_bytes::<Replay>) {
            Some(Ok((replay, []))) if replay.tick_rate > 0 && replay.first <= replay.last => {
                Ok(replay)
            }
            _ => Err(ReplayError::Damaged),
        }
    }
}
