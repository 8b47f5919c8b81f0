//! The table of rooms, with one save each, and that of the saves which are kept for a rollback.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row, SqliteConnection, SqlitePool};
use tickroom_room::{PlayerId, Save};

/// A save comes last in its row, so that listing the rooms does not read it.
pub(super) const TABLES: &str = "
    CREATE TABLE rooms (
        game TEXT NOT NULL,
        name TEXT NOT NULL,
        instance BIGINT NOT NULL,
        automatic BOOLEAN NOT NULL,
        persistent BOOLEAN NOT NULL,
        crashes INTEGER NOT NULL,
        recorded_round BIGINT,
        saved_at_ms BIGINT NOT NULL,
        players BYTEA NOT NULL,
        save BYTEA NOT NULL,
        PRIMARY KEY (game, name)
    );
    CREATE TABLE kept_saves (
        game TEXT NOT NULL,
        build TEXT NOT NULL,
        name TEXT NOT NULL,
        recorded_round BIGINT,
        save BYTEA NOT NULL,
        PRIMARY KEY (game, build, name)
    );";

/// Each statement costs a hop between threads, so one carries several rooms. Not many more, since
/// a statement of each size is kept.
const ROOMS_PER_STATEMENT: usize = 16;

/// What is known of a room without opening its save.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub game: Arc<str>,
    pub name: Arc<str>,
    /// Random and not zero. It tells this room from others that have had its name.
    pub instance: i64,
    /// Opened for whoever came next, so strangers may be sent there.
    pub automatic: bool,
    pub persistent: bool,
    /// How often the server has died in this room's code since its last healthy minute.
    pub crashes: u32,
    /// The last round whose result was queued with this save or an earlier one.
    pub recorded_round: Option<u32>,
    pub saved_at_ms: i64,
    pub players: Vec<PlayerId>,
}

#[derive(Clone)]
pub(crate) struct SavedRoom {
    pub label: Label,
    pub save: Save,
}

impl Label {
    /// By the wall clock, since no other outlasts a process.
    pub fn age(&self) -> Duration {
        Duration::from_millis((wall_clock_ms() - self.saved_at_ms).try_into().unwrap_or(0))
    }

    fn read(row: &SqliteRow) -> sqlx::Result<Label> {
        let players: &[u8] = row.try_get("players")?;
        Ok(Label {
            game: row.try_get::<&str, _>("game")?.into(),
            name: row.try_get::<&str, _>("name")?.into(),
            instance: row.try_get("instance")?,
            automatic: row.try_get::<i64, _>("automatic")? != 0,
            persistent: row.try_get::<i64, _>("persistent")? != 0,
            crashes: row.try_get("crashes")?,
            recorded_round: row.try_get("recorded_round")?,
            saved_at_ms: row.try_get("saved_at_ms")?,
            players: players.as_chunks().0.iter().copied().map(PlayerId).collect(),
        })
    }
}

pub(crate) fn wall_clock_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// Every room with the size of its save, the longest unsaved first.
pub(crate) async fn list(reader: &SqlitePool) -> sqlx::Result<Vec<(Label, u64)>> {
    let query = sqlx::query(
        "SELECT game, name, instance, automatic, persistent, crashes, recorded_round, saved_at_ms,
            players, length(save) AS bytes
        FROM rooms ORDER BY saved_at_ms",
    );
    query.try_map(|row| Ok((Label::read(&row)?, row.try_get("bytes")?))).fetch_all(reader).await
}

/// Only listed rooms are read, so a missing row is a failure like any other.
pub(super) async fn read(reader: &SqlitePool, game: &str, name: &str) -> sqlx::Result<SavedRoom> {
    let query = sqlx::query("SELECT * FROM rooms WHERE game = $1 AND name = $2");
    let row = query.bind(game).bind(name).fetch_one(reader).await?;
    Ok(SavedRoom { label: Label::read(&row)?, save: row.try_get::<&[u8], _>("save")?.into() })
}

pub(crate) async fn write(to: &mut SqliteConnection, rooms: &[&SavedRoom]) -> sqlx::Result<()> {
    for chunk in rooms.chunks(ROOMS_PER_STATEMENT) {
        let mut query = QueryBuilder::new("INSERT INTO rooms ");
        query.push_values(chunk, |mut row, SavedRoom { label, save }| {
            let players: Vec<u8> = label.players.iter().flat_map(|player| player.0).collect();
            row.push_bind(&*label.game)
                .push_bind(&*label.name)
                .push_bind(label.instance)
                .push_bind(label.automatic)
                .push_bind(label.persistent)
                .push_bind(label.crashes)
                .push_bind(label.recorded_round)
                .push_bind(label.saved_at_ms)
                .push_bind(players)
                .push_bind(save.to_bytes());
        });
        query.push(
            " ON CONFLICT (game, name) DO UPDATE SET
                instance = excluded.instance,
                automatic = excluded.automatic,
                persistent = excluded.persistent,
                crashes = excluded.crashes,
                recorded_round = excluded.recorded_round,
                saved_at_ms = excluded.saved_at_ms,
                players = excluded.players,
                save = excluded.save",
        );
        query.build().execute(&mut *to).await?;
    }
    Ok(())
}

pub(crate) async fn delete(to: &mut SqliteConnection, game: &str, name: &str) -> sqlx::Result<()> {
    let query = sqlx::query("DELETE FROM rooms WHERE game = $1 AND name = $2");
    query.bind(game).bind(name).execute(to).await.map(drop)
}

/// Counts a crash against the rooms that were running code.
///
/// If none was, then something outside kills this server, and earlier blame was bad luck. So a
/// healthy room is hurt only if kills land in its ticks several times in a row.
pub(super) async fn blame(to: &mut SqliteConnection, instances: &[i64]) -> sqlx::Result<()> {
    if instances.is_empty() {
        sqlx::query("UPDATE rooms SET crashes = 0 WHERE crashes > 0").execute(&mut *to).await?;
    }
    for instance in instances {
        let query = sqlx::query("UPDATE rooms SET crashes = crashes + 1 WHERE instance = $1");
        query.bind(instance).execute(&mut *to).await?;
    }
    Ok(())
}

/// Copies the saves of a game's persistent rooms as it leaves `build`, and drops the copies of any
/// other build to which no rollback leads.
pub(crate) async fn keep(to: &mut SqliteConnection, game: &str, build: &str) -> sqlx::Result<()> {
    let clear = sqlx::query(
        "DELETE FROM kept_saves WHERE game = $1
        AND (build = $2 OR build NOT IN (SELECT hash FROM history WHERE game = $1))",
    );
    clear.bind(game).bind(build).execute(&mut *to).await?;
    let copy = sqlx::query(
        "INSERT INTO kept_saves
        SELECT game, $2, name, recorded_round, save FROM rooms WHERE game = $1 AND persistent",
    );
    copy.bind(game).bind(build).execute(to).await.map(drop)
}

/// The room as it was when its game left `build`.
pub(crate) async fn kept(
    reader: &SqlitePool,
    label: &Label,
    build: &str,
) -> sqlx::Result<Option<SavedRoom>> {
    let query = sqlx::query_as(
        "SELECT recorded_round, save FROM kept_saves WHERE game = $1 AND build = $2 AND name = $3",
    );
    let row: Option<(Option<u32>, Vec<u8>)> =
        query.bind(&*label.game).bind(build).bind(&*label.name).fetch_optional(reader).await?;
    Ok(row.map(|(recorded_round, save)| SavedRoom {
        label: Label { recorded_round, ..label.clone() },
        save: save[..].into(),
    }))
}
