//! The tables of builds: archives by hash, each game's history, and what became of its folder.
//!
//! A history is a stack whose top is the active build. A deploy pushes and a rollback pops, so a
//! second rollback goes further back, and never returns to the build that was just taken down.

use tickroom_rules::Build;

use super::{Connection, Pool, args};

pub(super) const TABLES: &str = "
    CREATE TABLE builds (hash TEXT PRIMARY KEY, archive BYTEA NOT NULL);
    CREATE TABLE history (
        game TEXT NOT NULL,
        position BIGINT NOT NULL,
        hash TEXT NOT NULL,
        PRIMARY KEY (game, position)
    );
    CREATE TABLE folders (game TEXT PRIMARY KEY, hash TEXT, superseded BOOLEAN NOT NULL);";

/// Each node has its own folders, so there a folder is news only the first time that any has it.
pub(super) const SEEN_FOLDERS: &str = "
    CREATE TABLE seen_folders (game TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (game, hash));";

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
    to: &mut Connection,
    game: &str,
    build: &Build,
    is_rollback: bool,
) -> sqlx::Result<()> {
    let hash = build.hash_hex();
    let (position, active) = top(to, game).await?;
    if active == hash {
        return Ok(());
    }
    if is_rollback {
        to.run("DELETE FROM history WHERE game = $1 AND position = $2", args![game, position])
            .await?;
    } else {
        if to.one::<()>("SELECT 1 FROM builds WHERE hash = $1", args![hash]).await?.is_none() {
            to.run("INSERT INTO builds VALUES ($1, $2)", args![hash, build.archive()]).await?;
        }
        to.run("INSERT INTO history VALUES ($1, $2, $3)", args![game, position + 1, hash]).await?;
        let trim = "DELETE FROM history WHERE game = $1 AND position <= $2";
        to.run(trim, args![game, position + 1 - KEPT_BUILDS]).await?;
    }
    to.run("DELETE FROM builds WHERE hash NOT IN (SELECT hash FROM history)", args![])
        .await
        .map(drop)
}

/// The position and the hash of a game's active build, or zero and nothing.
pub(crate) async fn top(from: &mut Connection, game: &str) -> sqlx::Result<(i64, String)> {
    let sql = "SELECT position, hash FROM history WHERE game = $1 ORDER BY position DESC LIMIT 1";
    Ok(from.one(sql, args![game]).await?.unwrap_or_default())
}

/// The hashes of a game's builds, the active one first.
pub(crate) async fn history(reader: &Pool, game: &str) -> sqlx::Result<Vec<String>> {
    let sql = "SELECT hash FROM history WHERE game = $1 ORDER BY position DESC";
    Ok(reader.all(sql, args![game]).await?.into_iter().map(|(hash,)| hash).collect())
}

/// Every game, with the hash of its active build.
pub(crate) async fn active(reader: &Pool) -> sqlx::Result<Vec<(String, String)>> {
    let sql = "SELECT game, hash FROM history
        WHERE (game, position) IN (SELECT game, max(position) FROM history GROUP BY game) ORDER BY game";
    reader.all(sql, args![]).await
}

pub(crate) async fn archive(reader: &Pool, hash: &str) -> sqlx::Result<Vec<u8>> {
    reader.acquire().await?.value("SELECT archive FROM builds WHERE hash = $1", args![hash]).await
}

/// The games whose active build did not come from a folder, and so does not go with one.
pub(crate) async fn deployed_games(reader: &Pool) -> sqlx::Result<Vec<String>> {
    let sql = "SELECT DISTINCT game FROM history
        WHERE game NOT IN (SELECT game FROM folders WHERE NOT superseded) ORDER BY game";
    Ok(reader.all(sql, args![]).await?.into_iter().map(|(game,)| game).collect())
}

pub(crate) async fn folder(reader: &Pool, game: &str) -> sqlx::Result<FolderNote> {
    let row =
        reader.one("SELECT hash, superseded FROM folders WHERE game = $1", args![game]).await?;
    Ok(row.map(|(hash, superseded)| FolderNote { hash, superseded }).unwrap_or_default())
}

pub(crate) async fn note_folder(
    to: &mut Connection,
    game: &str,
    note: FolderNote,
) -> sqlx::Result<()> {
    let sql = "INSERT INTO folders VALUES ($1, $2, $3)
        ON CONFLICT (game) DO UPDATE SET hash = excluded.hash, superseded = excluded.superseded";
    to.run(sql, args![game, note.hash, note.superseded]).await.map(drop)
}

pub(crate) async fn has_seen(
    reader: &Pool,
    game: &str,
    hash: &Option<String>,
) -> sqlx::Result<bool> {
    let sql = "SELECT 1 FROM seen_folders WHERE game = $1 AND hash = $2";
    Ok(reader.one::<()>(sql, args![game, *hash]).await?.is_some())
}

pub(crate) async fn note_seen(to: &mut Connection, game: &str, hash: &str) -> sqlx::Result<()> {
    to.run("INSERT INTO seen_folders VALUES ($1, $2) ON CONFLICT DO NOTHING", args![game, hash])
        .await
        .map(drop)
}
