//! The players as their owner finds them, and removes them.

use std::sync::Arc;

use serde_json::Value;
use tickroom_room::{PlayerId, Refusal};

use super::caller::{Caller, Standing, is_guest};
use super::sanctions::living;
use super::tables::{args, id_of};
use super::{Db, Result, accounts};
use crate::lobby::Lobby;

/// Those who have stored anything, in the order of their ids. A guest who has not leaves no trace.
pub(crate) async fn page(db: &mut Db<'_>, after: &[u8], most: i64) -> sqlx::Result<Vec<PlayerId>> {
    let mut ids = Vec::new();
    for sql in [
        "SELECT player FROM players WHERE game = $1 AND player > $2 ORDER BY player LIMIT $3",
        "SELECT player FROM totals WHERE game = $1 AND player > $2 ORDER BY player LIMIT $3",
        "SELECT DISTINCT player FROM saves WHERE game = $1 AND player > $2 ORDER BY player LIMIT $3",
        "SELECT DISTINCT player FROM stats WHERE game = $1 AND player > $2 ORDER BY player LIMIT $3",
        "SELECT DISTINCT player FROM entries WHERE game = $1 AND player > $2 ORDER BY player LIMIT $3",
        "SELECT DISTINCT player FROM sessions WHERE game = $1 AND player > $2 ORDER BY player LIMIT $3",
    ] {
        ids.extend(
            db.all::<(Vec<u8>,)>(sql, args![after, most]).await?.iter().map(|(id,)| id_of(id)),
        );
    }
    ids.sort();
    ids.dedup();
    ids.truncate(most as usize);
    Ok(ids)
}

/// Those who have chosen a name that starts like this.
pub(crate) async fn named(db: &mut Db<'_>, start: &str, most: i64) -> sqlx::Result<Vec<PlayerId>> {
    let sql = "SELECT player FROM players
        WHERE game = $1 AND lower(name) >= $2 AND lower(name) < $3 ORDER BY lower(name) LIMIT $4";
    // The tables' `lower` changes only ASCII.
    let start = start.to_ascii_lowercase();
    let end = format!("{start}{}", char::MAX);
    Ok(db
        .all::<(Vec<u8>,)>(sql, args![start, end, most])
        .await?
        .iter()
        .map(|(id,)| id_of(id))
        .collect())
}

pub(crate) async fn has_account(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<bool> {
    Ok(!is_guest(db, player).await?)
}

/// All that they would get by exporting themselves, but for who they are.
pub(crate) async fn stored(db: &mut Db<'_>, player: PlayerId) -> Result<Value> {
    let mut stored = accounts::export(db, &as_caller(player)).await?;
    stored.as_object_mut().map(|stored| stored.shift_remove("player"));
    Ok(stored)
}

fn as_caller(player: PlayerId) -> Caller {
    Caller { device: player, player, standing: Standing::Guest, is_unmerged: false }
}

impl Lobby {
    /// As if they had deleted themselves. Run it in a task of its own.
    pub(crate) async fn delete_player(self: &Arc<Lobby>, id: PlayerId) -> Result<()> {
        let door = self.door.read().await;
        let (release, ids) = (door.open_to(|_| true)?, self.ids_of(id).await?);
        let mut turn = self.services.store.turn().await?;
        let deleted = async {
            let db = &mut self.db(turn.connection());
            let player = living(db, id).await?;
            Result::Ok(accounts::delete(db, &as_caller(player)).await?)
        };
        let deleted = deleted.await;
        turn.finish(deleted).await?;
        self.unseat(release, &ids, Refusal::SignedOut).await;
        Ok(())
    }
}
