//! Leaderboards, on which every score is one that the server has worked out from a replay.
//!
//! A solo run comes by [`tickets`], [`submissions`] and [`judging`], and a server's round with its
//! result. Both end as [`entries`], which [`order`] keeps countable.

mod entries;
mod judging;
mod order;
mod people;
mod removal;
mod rounds;
mod scores;
mod submissions;
mod tickets;
mod tidying;
mod verifiers;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tickroom_engine::schema::scoring::{Board, Period};
use tickroom_room::PlayerId;
use tokio::sync::{OnceCell, Semaphore};

pub(crate) use self::people::{delete, export, merge, muted};
pub(crate) use self::rounds::RecordedRound;
pub(crate) use self::scores::{Query, Viewer};
pub(crate) use self::submissions::MAX_SUBMISSION_BYTES;
pub(crate) use self::verifiers::Verifiers;
use crate::Release;
use crate::guard::{Bucket, Census};
use crate::lobby::Lobby;
use crate::players::caller::Caller;
use crate::players::{Call, Result, problem};

/// An entry's `key` is its score, negated where higher wins, and `seq` is the microsecond at which it
/// was accepted. An empty `alias` stands for the player's own name. A ticket is spent once it has a
/// verdict.
pub(crate) const TABLES: &str = "
    CREATE TABLE entries (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        board TEXT NOT NULL,
        period BIGINT NOT NULL,
        alias TEXT NOT NULL,
        key DOUBLE PRECISION NOT NULL,
        seq BIGINT NOT NULL,
        hidden BOOLEAN NOT NULL,
        replay TEXT NOT NULL,
        seat BIGINT NOT NULL,
        PRIMARY KEY (game, player, board, period, alias)
    );
    CREATE INDEX entries_in_order ON entries (game, board, period, hidden, key, seq);
    CREATE INDEX entries_by_replay ON entries (game, replay);
    CREATE TABLE spans (
        game TEXT NOT NULL,
        board TEXT NOT NULL,
        period BIGINT NOT NULL,
        key DOUBLE PRECISION NOT NULL,
        seq BIGINT NOT NULL,
        count BIGINT NOT NULL,
        PRIMARY KEY (game, board, period, key, seq)
    );
    CREATE TABLE signers (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        alias TEXT NOT NULL,
        muted BOOLEAN NOT NULL,
        PRIMARY KEY (game, player)
    );
    CREATE INDEX signers_muted ON signers (game, muted, player);
    CREATE TABLE verdicts (
        game TEXT NOT NULL,
        seed TEXT NOT NULL,
        player BYTEA NOT NULL,
        at_ms BIGINT NOT NULL,
        until_ms BIGINT NOT NULL,
        digest BYTEA NOT NULL,
        verdict TEXT NOT NULL,
        PRIMARY KEY (game, seed)
    );
    CREATE INDEX verdicts_by_player ON verdicts (game, player, at_ms);
    CREATE INDEX verdicts_in_order ON verdicts (game, until_ms);
    CREATE TABLE ticket_keys (game TEXT PRIMARY KEY, secret BYTEA NOT NULL);";

const HOUR_MS: i64 = 60 * 60 * 1000;
const DAY_MS: i64 = 24 * HOUR_MS;
/// Players decide how many runs are refused, and must not decide how fast the log grows.
const LOG_LINES_PER_SECOND: NonZeroU32 = NonZeroU32::new(5).unwrap();
const FAILURES_AT_ONCE: usize = 4;

/// What is known of one game's boards and replays without the database.
pub(crate) struct Boards {
    secret: OnceCell<Vec<u8>>,
    /// The players who have a run being judged.
    judging: Census<PlayerId>,
    /// The build before a deploy, for the runs that began on it.
    former: Mutex<Option<Arc<Release>>>,
    log_lines: Mutex<Bucket>,
    has_grown: AtomicBool,
    pub failures: Arc<Semaphore>,
}

impl Boards {
    pub fn new() -> Boards {
        let second = Duration::from_secs(1);
        Boards {
            secret: OnceCell::new(),
            judging: Census::default(),
            former: Mutex::default(),
            log_lines: Mutex::new(Bucket::new(LOG_LINES_PER_SECOND, second, 200 * second)),
            has_grown: AtomicBool::new(true),
            failures: Arc::new(Semaphore::new(FAILURES_AT_ONCE)),
        }
    }

    /// A replay is being stored, so an old one may have to make way.
    pub fn note_growth(&self) {
        self.has_grown.store(true, Ordering::Relaxed);
    }
}

impl Lobby {
    pub(crate) async fn who_calls(self: &Arc<Lobby>, call: &Call) -> Result<Caller> {
        self.players.count_call(call.device)?;
        self.caller(self.prove(call.device, call.auth.as_deref()).await?).await
    }

    /// The same for a call that would put them on a board.
    pub(crate) async fn who_competes(self: &Arc<Lobby>, call: &Call) -> Result<Caller> {
        let caller = self.who_calls(call).await?;
        let mut connection = self.services.store.reader().acquire().await?;
        let sanctions =
            self.players.sanctions(&mut self.db(&mut connection), caller.player).await?;
        sanctions.check_ban().map_or_else(|ban| problem("banned", ban.to_string()), |()| Ok(caller))
    }

    async fn release(&self) -> Result<Arc<Release>> {
        let door = self.door.read().await;
        let release = door.release.clone().filter(|_| !door.closed);
        Ok(release.ok_or(tickroom_room::Refusal::SavesUnavailable)?)
    }
}

/// One period of one board. A board whose order or period changes starts afresh, and has its old
/// entries again if it changes back.
#[derive(Clone, Debug, PartialEq)]
struct List {
    board: String,
    period: i64,
}

impl List {
    fn new(board: &Board, period: i64) -> List {
        List { board: format!("{} {} {}", board.name, wins(board), period_name(board)), period }
    }

    fn at(board: &Board, now_ms: i64) -> List {
        List::new(
            board,
            calendar(board).map_or(0, |(start, length)| (now_ms - start).div_euclid(length)),
        )
    }

    /// As the game declares it.
    fn name(&self) -> &str {
        self.board.split(' ').next().unwrap_or_default()
    }

    /// From a score to its key, and back.
    fn flip(&self, number: f64) -> f64 {
        // Adding zero makes plain zero of a negative one.
        0.0 + if self.board.contains(" lower ") { number } else { -number }
    }
}

/// When a board's period 0 began and how long each lasts. Weeks begin on Monday, in UTC.
fn calendar(board: &Board) -> Option<(i64, i64)> {
    match board.period {
        Period::AllTime => None,
        Period::Daily => Some((0, DAY_MS)),
        Period::Weekly => Some((-3 * DAY_MS, 7 * DAY_MS)),
    }
}

fn wins(board: &Board) -> &'static str {
    if board.lower_wins { "lower" } else { "higher" }
}

fn period_name(board: &Board) -> &'static str {
    match board.period {
        Period::AllTime => "all",
        Period::Daily => "daily",
        Period::Weekly => "weekly",
    }
}
