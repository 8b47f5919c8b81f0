//! The replays that a game keeps, with the [`editions`] that play them.

mod cache;
pub(crate) mod editions;
mod serving;
mod shelf;

use std::sync::Arc;

use tickroom_room::PlayerId;
use tickroom_room::replay::Replay;

pub(crate) use self::cache::Cache;
pub(crate) use self::editions::Edition;
pub use self::shelf::Shelf;
use crate::Release;
use crate::identity::random_hex;
use crate::lobby::Lobby;
use crate::players::Db;
use crate::players::tables::args;
use crate::store::rooms::wall_clock_ms;

/// A replay is `loose` while no entry needs it. Its bytes have a table of their own, so that changing
/// that does not rewrite them. Players get `shown`, and only the owner gets `records`.
pub(crate) const TABLES: &str = "
    CREATE TABLE replays (
        game TEXT NOT NULL,
        id TEXT NOT NULL,
        edition TEXT NOT NULL,
        kind TEXT NOT NULL,
        room TEXT NOT NULL,
        round BIGINT NOT NULL,
        player BYTEA NOT NULL,
        score DOUBLE PRECISION NOT NULL,
        seconds DOUBLE PRECISION NOT NULL,
        at_ms BIGINT NOT NULL,
        bytes BIGINT NOT NULL,
        loose BOOLEAN NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE INDEX replays_by_age ON replays (game, loose, at_ms, bytes);
    CREATE INDEX replays_by_edition ON replays (game, edition);
    CREATE INDEX replays_by_room ON replays (game, kind, room, at_ms);
    CREATE INDEX replays_by_player ON replays (game, player);
    CREATE TABLE replay_files (
        game TEXT NOT NULL,
        id TEXT NOT NULL,
        shown BYTEA NOT NULL,
        records BYTEA NOT NULL,
        PRIMARY KEY (game, id)
    );";

pub(crate) const BY_TIME: &str = "CREATE INDEX replays_by_time ON replays (game, at_ms, id);";

/// About what a replay takes besides its files.
const ROW_BYTES: usize = 512;
/// Rules that fail at once do so for every visitor, and the newest few say it all.
const MOST_FAILURES: i64 = 32;

pub(crate) enum Kind<'a> {
    /// With its player and score. It is shown as it is, since browsers have the rules anyway.
    Solo(PlayerId, f64),
    Log(PlayerId, f64),
    Round {
        room: &'a str,
        round: u32,
        film: &'a [u8],
    },
    Failure {
        room: &'a str,
    },
}

pub(crate) struct Kept<'a> {
    pub id: &'a str,
    pub edition: &'a str,
    pub kind: Kind<'a>,
    pub seconds: f64,
    pub file: &'a [u8],
}

/// Whoever has it may watch, so it cannot be guessed.
pub(crate) fn new_id() -> String {
    random_hex::<10>()
}

pub(crate) async fn write(db: &mut Db<'_>, kept: Kept<'_>) -> sqlx::Result<()> {
    let Kept { id, edition, kind, seconds, file } = kept;
    let none: &[u8] = &[];
    let (name, (room, round), (player, score), (shown, records)) = match &kind {
        Kind::Solo(player, score) => ("solo", ("", 0), (&player.0[..], *score), (file, none)),
        Kind::Log(player, score) => ("log", ("", 0), (&player.0[..], *score), (file, none)),
        Kind::Round { room, round, film } => ("round", (*room, *round), (none, 0.0), (*film, file)),
        Kind::Failure { room } => ("failure", (*room, 0), (none, 0.0), (none, file)),
    };
    let (round, bytes) = (i64::from(round), (ROW_BYTES + shown.len() + records.len()) as i64);
    let sql = "INSERT INTO replays VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, TRUE)";
    db.run(
        sql,
        args![id, edition, name, room, round, player, score, seconds, wall_clock_ms(), bytes],
    )
    .await?;
    db.run("INSERT INTO replay_files VALUES ($1, $2, $3, $4)", args![id, shown, records])
        .await
        .map(drop)
}

/// Call it whenever an entry has taken up this replay or let it go.
pub(crate) async fn review(db: &mut Db<'_>, id: &str) -> sqlx::Result<()> {
    let sql = "UPDATE replays SET loose = NOT EXISTS (
        SELECT 1 FROM entries WHERE game = $1 AND replay = $2) WHERE game = $1 AND id = $2";
    db.run(sql, args![id]).await.map(drop)
}

/// False if there is none, or an entry needs it.
pub(crate) async fn remove(db: &mut Db<'_>, id: &str) -> sqlx::Result<bool> {
    let is_gone =
        db.run("DELETE FROM replays WHERE game = $1 AND id = $2 AND loose", args![id]).await? > 0;
    if is_gone {
        db.run("DELETE FROM replay_files WHERE game = $1 AND id = $2", args![id]).await?;
    }
    Ok(is_gone)
}

/// Its id, kind, room, round, player, score, seconds, time, bytes and whether it is loose.
pub(crate) type Listed = (String, String, String, i64, Vec<u8>, f64, f64, i64, i64, bool);

/// The newest of those that come before this time and id.
pub(crate) async fn newest(
    db: &mut Db<'_>,
    (at_ms, id): (i64, &str),
    most: i64,
) -> sqlx::Result<Vec<Listed>> {
    let sql =
        "SELECT id, kind, room, round, player, score, seconds, at_ms, bytes, loose FROM replays
        WHERE game = $1 AND (at_ms, id) < ($2, $3) ORDER BY at_ms DESC, id DESC LIMIT $4";
    db.all(sql, args![at_ms, id, most]).await
}

/// The oldest of the loose ones that are beyond `most_bytes`, but no more than `count`.
pub(crate) async fn excess(
    db: &mut Db<'_>,
    most_bytes: u64,
    count: i64,
) -> sqlx::Result<Vec<String>> {
    let sql = "SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM replays WHERE game = $1 AND loose = TRUE";
    let mut over = db.count(sql, args![]).await? - i64::try_from(most_bytes).unwrap_or(i64::MAX);
    let sql =
        "SELECT id, bytes FROM replays WHERE game = $1 AND loose = TRUE ORDER BY at_ms LIMIT $2";
    let oldest: Vec<(String, i64)> = db.all(sql, args![if over > 0 { count } else { 0 }]).await?;
    let is_over = |(_, bytes): &(String, i64)| {
        over -= bytes;
        over + bytes > 0
    };
    Ok(oldest.into_iter().take_while(is_over).map(|(id, _)| id).collect())
}

impl Lobby {
    /// Stores the replay of a room that has failed, and returns its id. It does not wait, and does
    /// nothing while the disk is behind with others.
    pub(crate) fn keep_failure(
        self: &Arc<Lobby>,
        release: &Arc<Release>,
        room: &Arc<str>,
        replay: Replay,
        reason: String,
    ) -> Option<String> {
        let place = Arc::clone(&self.boards.failures).try_acquire_owned().ok()?;
        let (lobby, release, room, id) = (self.clone(), release.clone(), room.clone(), new_id());
        let replay = Replay { build: release.build.hash, failure: Some(reason), ..replay };
        let told = id.clone();
        self.services.runtime.spawn(async move {
            let stored = async {
                let mut turn = lobby.services.store.turn().await?;
                let db = &mut lobby.db(turn.connection());
                let written = write_failure(db, release.edition(), (&id, &room), &replay).await;
                turn.finish(written).await
            };
            if let Err(error) = stored.await {
                tracing::error!("{}: cannot store replay {id}: {error}", lobby.address_of(&room));
            }
            lobby.boards.note_growth();
            drop(place);
        });
        Some(told)
    }
}

async fn write_failure(
    db: &mut Db<'_>,
    edition: &Edition,
    (id, room): (&str, &str),
    replay: &Replay,
) -> sqlx::Result<()> {
    edition.keep(db, 0).await?;
    let (kind, seconds, file) = (Kind::Failure { room }, replay.seconds(), &replay.encode());
    write(db, Kept { id, edition: &edition.id, kind, seconds, file }).await?;
    // The sum keeps the planner from walking all of the game's replays in the order of time.
    let sql = "SELECT id FROM replays WHERE game = $1 AND kind = 'failure'
        ORDER BY at_ms + 0 DESC LIMIT 8 OFFSET $2";
    for (id,) in db.all::<(String,)>(sql, args![MOST_FAILURES]).await? {
        remove(db, &id).await?;
    }
    Ok(())
}
