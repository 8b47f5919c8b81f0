//! The players' tables, and the one way to query them.
//!
//! Every key starts with the game and then a player or a secret, so no call can reach another game's
//! rows, and none costs more as a table grows.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::SystemTime;

use sqlx::SqlSafeStr;
use tickroom_room::PlayerId;

pub(crate) use crate::store::{Arg, args};
use crate::store::{Connection, Row};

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

/// A connection, for one game. In every statement `$1` is the game, and the arguments are from `$2` on.
pub(crate) struct Db<'a> {
    pub connection: &'a mut Connection,
    pub game: &'a str,
}

impl Db<'_> {
    /// Returns how many rows it changed.
    pub(crate) async fn run(&mut self, sql: &'static str, args: &[Arg<'_>]) -> sqlx::Result<u64> {
        self.connection.run(sql, &[args![self.game], args].concat()).await
    }

    pub(crate) async fn all<R: Row>(
        &mut self,
        sql: impl SqlSafeStr,
        args: &[Arg<'_>],
    ) -> sqlx::Result<Vec<R>> {
        self.connection.all(sql, &[args![self.game], args].concat()).await
    }

    pub(crate) async fn one<R: Row>(
        &mut self,
        sql: &'static str,
        args: &[Arg<'_>],
    ) -> sqlx::Result<Option<R>> {
        Ok(self.all(sql, args).await?.pop())
    }

    pub(crate) async fn has(&mut self, sql: &'static str, args: &[Arg<'_>]) -> sqlx::Result<bool> {
        Ok(self.one::<()>(sql, args).await?.is_some())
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
