//! The table of rooms, with one save each, and that of the saves which are kept for a rollback.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sqlx::AssertSqlSafe;
use tickroom_room::{PlayerId, Save};

use super::{Arg, Connection, Pool, args};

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

    fn read<T>(row: LabelAnd<T>) -> (Label, T) {
        let (
            game,
            name,
            instance,
            automatic,
            persistent,
            crashes,
            round,
            saved_at_ms,
            players,
            last,
        ) = row;
        let label = Label {
            game: game.into(),
            name: name.into(),
            instance,
            automatic,
            persistent,
            crashes: crashes as u32,
            recorded_round: round.map(|round| round as u32),
            saved_at_ms,
            players: players.as_chunks().0.iter().copied().map(PlayerId).collect(),
        };
        (label, last)
    }
}

/// A row of the table, with anything in place of the save.
type LabelAnd<T> = (String, String, i64, bool, bool, i32, Option<i64>, i64, Vec<u8>, T);

const LABELS: &str =
    "SELECT game, name, instance, automatic, persistent, crashes, recorded_round, saved_at_ms,
    players, CAST(length(save) AS BIGINT) FROM rooms";

fn bytes_of(players: &[PlayerId]) -> Vec<u8> {
    players.iter().flat_map(|player| player.0).collect()
}

pub(crate) fn wall_clock_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// Every room with the size of its save, the longest unsaved first.
pub(crate) async fn list(reader: &Pool) -> sqlx::Result<Vec<(Label, u64)>> {
    labels(reader, "", args![]).await
}

/// The same for those of a game's rooms that have these names. It is for PostgreSQL.
pub(crate) async fn named(
    reader: &Pool,
    game: &str,
    names: &[Arc<str>],
) -> sqlx::Result<Vec<(Label, u64)>> {
    // A name is one line.
    labels(
        reader,
        "WHERE game = $1 AND name = ANY(string_to_array($2, chr(10)))",
        args![game, names.join("\n")],
    )
    .await
}

async fn labels(
    reader: &Pool,
    filter: &'static str,
    args: &[Arg<'_>],
) -> sqlx::Result<Vec<(Label, u64)>> {
    let sql = AssertSqlSafe(format!("{LABELS} {filter} ORDER BY saved_at_ms"));
    let rows: Vec<LabelAnd<i64>> = reader.acquire().await?.all(sql, args).await?;
    Ok(rows.into_iter().map(Label::read).map(|(label, bytes)| (label, bytes as u64)).collect())
}

/// The name of a room that starts in this way.
pub(crate) async fn starting(
    reader: &Pool,
    game: &str,
    start: &str,
) -> sqlx::Result<Option<String>> {
    let sql = "SELECT name FROM rooms WHERE game = $1 AND name >= $2 AND name < $3 LIMIT 1";
    Ok(reader
        .one(sql, args![game, start, format!("{start}{}", char::MAX)])
        .await?
        .map(|(name,)| name))
}

/// Only listed rooms are read, so a missing row is a failure like any other.
pub(super) async fn read(reader: &Pool, game: &str, name: &str) -> sqlx::Result<SavedRoom> {
    let row =
        reader.one("SELECT * FROM rooms WHERE game = $1 AND name = $2", args![game, name]).await?;
    let (label, save) = Label::read::<Vec<u8>>(row.ok_or(sqlx::Error::RowNotFound)?);
    Ok(SavedRoom { label, save: save[..].into() })
}

pub(crate) async fn write(to: &mut Connection, rooms: &[&SavedRoom]) -> sqlx::Result<()> {
    const COLUMNS: usize = 10;
    for chunk in rooms.chunks(ROOMS_PER_STATEMENT) {
        let blobs = Vec::from_iter(
            chunk.iter().map(|room| (bytes_of(&room.label.players), room.save.to_bytes())),
        );
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        for (SavedRoom { label: it, .. }, (players, save)) in chunk.iter().zip(&blobs) {
            let places = Vec::from_iter((1..=COLUMNS).map(|at| format!("${}", values.len() + at)));
            rows.push(format!("({})", places.join(", ")));
            let row: &[Arg; COLUMNS] = args![
                *it.game,
                *it.name,
                it.instance,
                it.automatic,
                it.persistent,
                it.crashes,
                it.recorded_round,
                it.saved_at_ms,
                *players,
                *save,
            ];
            values.extend_from_slice(row);
        }
        let sql = format!(
            "INSERT INTO rooms VALUES {} ON CONFLICT (game, name) DO UPDATE SET
                instance = excluded.instance,
                automatic = excluded.automatic,
                persistent = excluded.persistent,
                crashes = excluded.crashes,
                recorded_round = excluded.recorded_round,
                saved_at_ms = excluded.saved_at_ms,
                players = excluded.players,
                save = excluded.save",
            rows.join(", ")
        );
        to.run(AssertSqlSafe(sql), &values).await?;
    }
    Ok(())
}

pub(super) async fn relabel(
    to: &mut Connection,
    game: &str,
    name: &str,
    players: &[PlayerId],
) -> sqlx::Result<()> {
    let sql = "UPDATE rooms SET players = $3 WHERE game = $1 AND name = $2";
    to.run(sql, args![game, name, bytes_of(players)]).await.map(drop)
}

pub(crate) async fn delete(to: &mut Connection, game: &str, name: &str) -> sqlx::Result<()> {
    to.run("DELETE FROM rooms WHERE game = $1 AND name = $2", args![game, name]).await.map(drop)
}

/// Counts a crash against the rooms that were running code.
///
/// If none was, then something outside kills this server, and earlier blame was bad luck. So a
/// healthy room is hurt only if kills land in its ticks several times in a row.
pub(super) async fn blame(to: &mut Connection, instances: &[i64]) -> sqlx::Result<()> {
    if instances.is_empty() {
        to.run("UPDATE rooms SET crashes = 0 WHERE crashes > 0", args![]).await?;
    }
    for instance in instances {
        to.run("UPDATE rooms SET crashes = crashes + 1 WHERE instance = $1", args![*instance])
            .await?;
    }
    Ok(())
}

/// Copies the saves of a game's persistent rooms as it leaves `build`, and drops the copies of any
/// other build to which no rollback leads.
pub(crate) async fn keep(to: &mut Connection, game: &str, build: &str) -> sqlx::Result<()> {
    let clear = "DELETE FROM kept_saves WHERE game = $1
        AND (build = $2 OR build NOT IN (SELECT hash FROM history WHERE game = $1))";
    to.run(clear, args![game, build]).await?;
    let copy = "INSERT INTO kept_saves
        SELECT game, $2, name, recorded_round, save FROM rooms WHERE game = $1 AND persistent";
    to.run(copy, args![game, build]).await.map(drop)
}

/// The room as it was when its game left `build`.
pub(crate) async fn kept(
    reader: &Pool,
    label: &Label,
    build: &str,
) -> sqlx::Result<Option<SavedRoom>> {
    let sql =
        "SELECT recorded_round, save FROM kept_saves WHERE game = $1 AND build = $2 AND name = $3";
    let row: Option<(Option<i64>, Vec<u8>)> =
        reader.one(sql, args![*label.game, build, *label.name]).await?;
    Ok(row.map(|(round, save)| SavedRoom {
        label: Label { recorded_round: round.map(|round| round as u32), ..label.clone() },
        save: save[..].into(),
    }))
}
