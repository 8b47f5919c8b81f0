//! The players' tables, and the one way to query them.
//!
//! Every key starts with the game and then a player or a secret, so no call can reach another game's
//! rows, and none costs more as a table grows.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::SystemTime;

use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{FromRow, Sqlite, SqliteConnection};
use tickroom_room::PlayerId;

/// A guest has no row anywhere until they store something. A session's `device` is the hash of a
/// token, and so also the id of the guest that had it: the row sends on whatever comes late for that
/// guest, and stays after a sign-out so that the token cannot be the guest again.
pub(crate) const TABLES: &str = "
    CREATE TABLE players (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        name TEXT,
        code TEXT,
        PRIMARY KEY (game, player)
    );
    CREATE UNIQUE INDEX players_by_code ON players (game, code) WHERE code IS NOT NULL;
    CREATE TABLE sessions (
        game TEXT NOT NULL,
        device BYTEA NOT NULL,
        player BYTEA,
        active BOOLEAN NOT NULL,
        label TEXT NOT NULL,
        created_at_ms BIGINT NOT NULL,
        report TEXT,
        PRIMARY KEY (game, device)
    );
    CREATE INDEX sessions_by_player ON sessions (game, player, created_at_ms);
    CREATE TABLE passkeys (
        game TEXT NOT NULL,
        id BYTEA NOT NULL,
        player BYTEA NOT NULL,
        label TEXT NOT NULL,
        created_at_ms BIGINT NOT NULL,
        used_at_ms BIGINT NOT NULL,
        passkey TEXT NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE INDEX passkeys_by_player ON passkeys (game, player, created_at_ms);
    CREATE TABLE saves (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        key TEXT NOT NULL,
        version BIGINT NOT NULL,
        bytes BIGINT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (game, player, key)
    );
    CREATE TABLE stats (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        key TEXT NOT NULL,
        version BIGINT NOT NULL,
        op TEXT NOT NULL,
        value DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (game, player, key)
    );
    CREATE TABLE done_ops (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        id TEXT NOT NULL,
        version BIGINT NOT NULL,
        result TEXT NOT NULL,
        PRIMARY KEY (game, player, id)
    );
    CREATE INDEX done_ops_in_order ON done_ops (game, player, version);
    CREATE TABLE conflicts (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        id BIGINT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (game, player, id)
    );
    CREATE TABLE records (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        id BIGINT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (game, player, id)
    );
    CREATE TABLE totals (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        rounds BIGINT NOT NULL,
        wins BIGINT NOT NULL,
        best DOUBLE PRECISION NOT NULL,
        total DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (game, player)
    );
    CREATE TABLE friends (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        friend BYTEA NOT NULL,
        PRIMARY KEY (game, player, friend)
    );";

/// A connection, for one game.
pub(crate) struct Db<'a> {
    pub connection: &'a mut SqliteConnection,
    pub game: &'a str,
}

/// A parameter. In every statement `$1` is the game, and these are from `$2` on.
#[derive(Clone, Copy)]
pub(crate) enum Arg<'a> {
    Bytes(&'a [u8]),
    Text(&'a str),
    Whole(i64),
    Number(f64),
}

impl<'a> From<&'a PlayerId> for Arg<'a> {
    fn from(player: &'a PlayerId) -> Arg<'a> {
        Arg::Bytes(&player.0)
    }
}

impl<'a> From<&&'a str> for Arg<'a> {
    fn from(text: &&'a str) -> Arg<'a> {
        Arg::Text(text)
    }
}

impl<'a> From<&'a String> for Arg<'a> {
    fn from(text: &'a String) -> Arg<'a> {
        Arg::Text(text)
    }
}

impl From<&i64> for Arg<'_> {
    fn from(whole: &i64) -> Self {
        Arg::Whole(*whole)
    }
}

impl From<&f64> for Arg<'_> {
    fn from(number: &f64) -> Self {
        Arg::Number(*number)
    }
}

impl<'a> From<&&'a [u8]> for Arg<'a> {
    fn from(bytes: &&'a [u8]) -> Arg<'a> {
        Arg::Bytes(bytes)
    }
}

impl<'a> From<&'a Vec<u8>> for Arg<'a> {
    fn from(bytes: &'a Vec<u8>) -> Arg<'a> {
        Arg::Bytes(bytes)
    }
}

macro_rules! args {
    ($($arg:expr),*) => { &[$($crate::players::tables::Arg::from(&$arg)),*] };
}
pub(crate) use args;

impl Db<'_> {
    fn query(&self, sql: &'static str, args: &[Arg]) -> Query<'static, Sqlite, SqliteArguments> {
        args.iter().fold(sqlx::query(sql).bind(self.game), |query, arg| match *arg {
            Arg::Bytes(bytes) => query.bind(bytes),
            Arg::Text(text) => query.bind(text),
            Arg::Whole(whole) => query.bind(whole),
            Arg::Number(number) => query.bind(number),
        })
    }

    /// Returns how many rows it changed.
    pub(crate) async fn run(&mut self, sql: &'static str, args: &[Arg<'_>]) -> sqlx::Result<u64> {
        Ok(self.query(sql, args).execute(&mut *self.connection).await?.rows_affected())
    }

    pub(crate) async fn all<Row>(
        &mut self,
        sql: &'static str,
        args: &[Arg<'_>],
    ) -> sqlx::Result<Vec<Row>>
    where
        Row: for<'r> FromRow<'r, SqliteRow>,
    {
        self.query(sql, args)
            .fetch_all(&mut *self.connection)
            .await?
            .iter()
            .map(Row::from_row)
            .collect()
    }

    pub(crate) async fn one<Row>(
        &mut self,
        sql: &'static str,
        args: &[Arg<'_>],
    ) -> sqlx::Result<Option<Row>>
    where
        Row: for<'r> FromRow<'r, SqliteRow>,
    {
        Ok(self.all(sql, args).await?.pop())
    }

    pub(crate) async fn count(&mut self, sql: &'static str, args: &[Arg<'_>]) -> sqlx::Result<i64> {
        Ok(self.one(sql, args).await?.map_or(0, |(count,)| count))
    }
}

pub(crate) fn id_of(bytes: &[u8]) -> PlayerId {
    PlayerId(bytes.first_chunk().copied().unwrap_or_default())
}

/// The time in microseconds, made later than every one before. So a version is never used twice,
/// says when it was written, and can be chosen by a room before the disk has seen it.
pub(crate) fn new_version() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as i64);
    LAST.fetch_max(now, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// Parses what this module stored.
pub(crate) fn stored_json<T: serde::de::DeserializeOwned>(text: &str) -> sqlx::Result<T> {
    serde_json::from_str(text).map_err(|error| sqlx::Error::Decode(error.into()))
}
