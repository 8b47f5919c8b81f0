//! What becomes of a player's entries when they are muted, sign in, or are deleted.

use serde_json::{Value, json};
use tickroom_room::PlayerId;

use super::entries::{self, Entry};
use crate::cluster::Tiding;
use crate::lobby::Lobby;
use crate::players::sanctions::living;
use crate::players::tables::{args, id_of};
use crate::players::{Db, Result};
use crate::replays;

#[derive(Default)]
pub(super) struct Signer {
    /// What they signed their last run with. Empty for their own name.
    pub alias: String,
    pub is_muted: bool,
}

pub(super) async fn signer(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Signer> {
    let sql = "SELECT alias, muted FROM signers WHERE game = $1 AND player = $2";
    let found = db.one(sql, args![player]).await?;
    Ok(found.map(|(alias, is_muted)| Signer { alias, is_muted }).unwrap_or_default())
}

pub(super) async fn note_alias(db: &mut Db<'_>, player: PlayerId, alias: &str) -> sqlx::Result<()> {
    let sql = "INSERT INTO signers VALUES ($1, $2, $3, FALSE)
        ON CONFLICT (game, player) DO UPDATE SET alias = $3";
    db.run(sql, args![player, alias]).await.map(drop)
}

pub(super) async fn set_muted(
    db: &mut Db<'_>,
    player: PlayerId,
    is_muted: bool,
) -> sqlx::Result<()> {
    let sql = "INSERT INTO signers VALUES ($1, $2, '', $3)
        ON CONFLICT (game, player) DO UPDATE SET muted = $3";
    db.run(sql, args![player, is_muted]).await?;
    give(db, player, player, is_muted).await
}

/// Each entry keeps its place, and where the heir has one already the better stays.
async fn give(db: &mut Db<'_>, from: PlayerId, to: PlayerId, is_hidden: bool) -> sqlx::Result<()> {
    for entry in entries::of_player(db, from).await? {
        entries::remove(db, &entry).await?;
        entries::offer(db, Entry { player: to, is_hidden, ..entry }).await?;
    }
    Ok(())
}

/// A mute follows the guest too, or signing in would be the way out of it.
pub(crate) async fn merge(db: &mut Db<'_>, guest: PlayerId, account: PlayerId) -> sqlx::Result<()> {
    let (theirs, ours) = (signer(db, guest).await?, signer(db, account).await?);
    if theirs.is_muted && !ours.is_muted {
        set_muted(db, account, true).await?;
    }
    if !theirs.alias.is_empty() {
        note_alias(db, account, &theirs.alias).await?;
    }
    give(db, guest, account, theirs.is_muted || ours.is_muted).await?;
    for sql in [
        "UPDATE replays SET player = $3 WHERE game = $1 AND player = $2",
        "UPDATE verdicts SET player = $3 WHERE game = $1 AND player = $2",
    ] {
        db.run(sql, args![guest, account]).await?;
    }
    db.run("DELETE FROM signers WHERE game = $1 AND player = $2", args![guest]).await.map(drop)
}

/// Their tickets stay spent, in case their site begins the account again.
pub(crate) async fn delete(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<()> {
    for entry in entries::of_player(db, player).await? {
        entries::remove(db, &entry).await?;
    }
    for id in runs_of(db, player).await? {
        replays::remove(db, &id).await?;
    }
    for sql in [
        "UPDATE verdicts SET digest = player, verdict = '{}' WHERE game = $1 AND player = $2",
        "DELETE FROM signers WHERE game = $1 AND player = $2",
    ] {
        db.run(sql, args![player]).await?;
    }
    Ok(())
}

async fn runs_of(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Vec<String>> {
    let sql = "SELECT id FROM replays WHERE game = $1 AND player = $2";
    Ok(db.all(sql, args![player]).await?.into_iter().map(|(id,)| id).collect())
}

pub(crate) async fn export(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Value> {
    let describe = |entry: Entry| {
        json!({
            "board": entry.list.name(), "score": entry.score(),
            "alias": Some(&entry.alias).filter(|alias| !alias.is_empty()),
            "at": entry.place.1 / 1000, "replay": entry.replay,
        })
    };
    let entries: Value = entries::of_player(db, player).await?.into_iter().map(describe).collect();
    Ok(json!({ "entries": entries, "replays": runs_of(db, player).await? }))
}

/// By id. Boards leave these players out for the owner as for everyone else.
pub(crate) async fn muted(db: &mut Db<'_>, most: i64) -> sqlx::Result<Vec<PlayerId>> {
    let sql =
        "SELECT player FROM signers WHERE game = $1 AND muted = TRUE ORDER BY player LIMIT $2";
    Ok(db.all::<(Vec<u8>,)>(sql, args![most]).await?.iter().map(|(id,)| id_of(id)).collect())
}

impl Lobby {
    /// Keeps a player out of chat and hides their entries, of which it returns the number. Run it in
    /// a task of its own.
    pub(crate) async fn mute(&self, id: PlayerId, is_muted: bool) -> Result<usize> {
        let (ids, mut turn) = (self.ids_of(id).await?, self.services.store.turn().await?);
        let done = async {
            let db = &mut self.db(turn.connection());
            let player = living(db, id).await?;
            set_muted(db, player, is_muted).await?;
            Result::Ok(entries::of_player(db, player).await?.len())
        };
        let done = done.await;
        let entries = turn.finish(done).await?;
        self.tell(&ids, None, Tiding::Mute(is_muted));
        Ok(entries)
    }
}
