//! The tables of builds: archives by hash, each game's history, and what became of its folder.
//!
//! A history is a stack whose top is the active build. A deploy pushes and a rollback pops, so a
//! second rollback goes further back, and never returns to the build that was just taken down.

use sqlx::{SqliteConnection, SqlitePool};
use tickroom_rules::Build;

pub(super) const TABLES: &str = "
    CREATE TABLE builds (hash TEXT PRIMARY KEY, archive BYTEA NOT NULL);
    CREATE TABLE history (
        game TEXT NOT NULL,
        position BIGINT NOT NULL,
        hash TEXT NOT NULL,
        PRIMARY KEY (game, position)
    );
    CREATE TABLE folders (game TEXT PRIMARY KEY, hash TEXT, superseded BOOLEAN NOT NULL);";

/// A game's active build and the nine before it.
const KEPT_BUILDS: i64 = 10;

/// What is known of a game's folder on the server's machine.
#[derive(Clone, Default)]
pub(crate) struct FolderNote {
    /// What it built to when it was last loaded.
    pub hash: Option<String>,
    /// Whether a deploy or a rollback has come since it was adopted.
    pub superseded: bool,
}

/// Makes `build` the game's active one, as part of the caller's transaction. For a rollback it is
/// the second of [`history`].
pub(crate) async fn activate(
    to: &mut SqliteConnection,
    game: &str,
    build: &Build,
    is_rollback: bool,
) -> sqlx::Result<()> {
    let hash = build.hash_hex();
    let top = sqlx::query_as(
        "SELECT position, hash FROM history WHERE game = $1 ORDER BY position DESC LIMIT 1",
    );
    let top: Option<(i64, String)> = top.bind(game).fetch_optional(&mut *to).await?;
    let (position, active) = top.unwrap_or_default();
    if active == hash {
        return Ok(());
    }

    if is_rollback {
        let pop = sqlx::query("DELETE FROM history WHERE game = $1 AND position = $2");
        pop.bind(game).bind(position).execute(&mut *to).await?;
    } else {
        let known = sqlx::query("SELECT 1 FROM builds WHERE hash = $1").bind(&hash);
        if known.fetch_optional(&mut *to).await?.is_none() {
            let insert = sqlx::query("INSERT INTO builds VALUES ($1, $2)");
            insert.bind(&hash).bind(build.archive()).execute(&mut *to).await?;
        }
        let push = sqlx::query("INSERT INTO history VALUES ($1, $2, $3)");
        push.bind(game).bind(position + 1).bind(&hash).execute(&mut *to).await?;
        let trim = sqlx::query("DELETE FROM history WHERE game = $1 AND position <= $2");
        trim.bind(game).bind(position + 1 - KEPT_BUILDS).execute(&mut *to).await?;
    }
    let sweep = sqlx::query("DELETE FROM builds WHERE hash NOT IN (SELECT hash FROM history)");
    sweep.execute(to).await.map(drop)
}

/// The hashes of a game's builds, the active one first.
pub(crate) async fn history(reader: &SqlitePool, game: &str) -> sqlx::Result<Vec<String>> {
    let query = "SELECT hash FROM history WHERE game = $1 ORDER BY position DESC";
    sqlx::query_scalar(query).bind(game).fetch_all(reader).await
}

pub(crate) async fn archive(reader: &SqlitePool, hash: &str) -> sqlx::Result<Vec<u8>> {
    let query = sqlx::query_scalar("SELECT archive FROM builds WHERE hash = $1");
    query.bind(hash).fetch_one(reader).await
}

/// The games whose active build did not come from a folder, and so does not go with one.
pub(crate) async fn deployed_games(reader: &SqlitePool) -> sqlx::Result<Vec<String>> {
    let query = "SELECT DISTINCT game FROM history
        WHERE game NOT IN (SELECT game FROM folders WHERE NOT superseded) ORDER BY game";
    sqlx::query_scalar(query).fetch_all(reader).await
}

pub(crate) async fn folder(reader: &SqlitePool, game: &str) -> sqlx::Result<FolderNote> {
    let query = sqlx::query_as("SELECT hash, superseded FROM folders WHERE game = $1");
    let row: Option<(Option<String>, i64)> = query.bind(game).fetch_optional(reader).await?;
    let note = |(hash, superseded)| FolderNote { hash, superseded: superseded != 0 };
    Ok(row.map(note).unwrap_or_default())
}

pub(crate) async fn note_folder(
    to: &mut SqliteConnection,
    game: &str,
    FolderNote { hash, superseded }: FolderNote,
) -> sqlx::Result<()> {
    let query = sqlx::query(
        "INSERT INTO folders VALUES ($1, $2, $3)
        ON CONFLICT (game) DO UPDATE SET hash = excluded.hash, superseded = excluded.superseded",
    );
    query.bind(game).bind(hash).bind(superseded).execute(to).await.map(drop)
}
