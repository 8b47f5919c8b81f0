//! Kicks and bans, which are in the database and so outlast reconnects and restarts.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use tickroom_room::{PlayerId, Refusal};

use super::caller::{heir_of, ids_of};
use super::tables::{args, id_of};
use super::{Db, Players, Result, problem};
use crate::cluster::Tiding;
use crate::lobby::Lobby;
use crate::store::rooms::wall_clock_ms;

/// A ban is a bar from the room `''`, which stands for the whole game.
pub(crate) const TABLE: &str = "
    CREATE TABLE bars (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        room TEXT NOT NULL,
        at_ms BIGINT NOT NULL,
        until_ms BIGINT NOT NULL,
        reason TEXT NOT NULL,
        PRIMARY KEY (game, player, room)
    );
    CREATE INDEX bars_in_order ON bars (game, until_ms);
    CREATE INDEX players_by_name ON players (game, lower(name));";

/// The `until_ms` of a bar that has no end.
pub(crate) const FOR_GOOD: i64 = i64::MAX;

pub(crate) struct Bar {
    pub player: PlayerId,
    /// `None` for a ban.
    pub room: Option<String>,
    pub at_ms: i64,
    pub until_ms: i64,
    /// The player is told it.
    pub reason: String,
}

/// What stands against one player.
#[derive(Clone, Default)]
pub(crate) struct Sanctions {
    pub is_muted: bool,
    pub kicked_from: Vec<String>,
    ban: Option<Refusal>,
    /// How many had been changed in the game before these were read.
    changes: u64,
}

type Row = (Vec<u8>, String, i64, i64, String);

fn bar((player, room, at_ms, until_ms, reason): Row) -> Bar {
    Bar {
        player: id_of(&player),
        room: Some(room).filter(|room| !room.is_empty()),
        at_ms,
        until_ms,
        reason,
    }
}

fn told(refusal: Refusal, reason: &str) -> Refusal {
    if reason.is_empty() {
        refusal
    } else {
        refusal.worded(format!("{refusal} The reason: {reason}"))
    }
}

impl Sanctions {
    pub fn check_ban(&self) -> std::result::Result<(), Refusal> {
        self.ban.clone().map_or(Ok(()), Err)
    }
}

impl Players {
    /// One statement, since every join waits for it.
    pub(crate) async fn sanctions(
        &self,
        db: &mut Db<'_>,
        player: PlayerId,
    ) -> sqlx::Result<Sanctions> {
        let mut found =
            Sanctions { changes: self.sanctions_changed.load(SeqCst), ..Sanctions::default() };
        let sql =
            "SELECT room, reason FROM bars WHERE game = $1 AND player = $2 AND until_ms + 0 > $3
            UNION ALL SELECT NULL, '' FROM signers WHERE game = $1 AND player = $2 AND muted";
        for (room, reason) in
            db.all::<(Option<String>, String)>(sql, args![player, wall_clock_ms()]).await?
        {
            match room {
                None => found.is_muted = true,
                Some(room) if room.is_empty() => found.ban = Some(told(Refusal::Banned, &reason)),
                Some(room) => found.kicked_from.push(room),
            }
        }
        Ok(found)
    }

    pub(crate) fn are_current(&self, sanctions: &Sanctions) -> bool {
        self.sanctions_changed.load(SeqCst) == sanctions.changes
    }
}

/// Those that have not run out, the longest first.
pub(crate) async fn all(db: &mut Db<'_>, most: i64) -> sqlx::Result<Vec<Bar>> {
    let sql = "SELECT player, room, at_ms, until_ms, reason FROM bars
        WHERE game = $1 AND until_ms > $2 ORDER BY until_ms DESC LIMIT $3";
    Ok(db.all(sql, args![wall_clock_ms(), most]).await?.into_iter().map(bar).collect())
}

pub(crate) async fn of_player(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Vec<Bar>> {
    let sql = "SELECT player, room, at_ms, until_ms, reason FROM bars
        WHERE game = $1 AND player = $2 AND until_ms + 0 > $3";
    Ok(db.all(sql, args![player, wall_clock_ms()]).await?.into_iter().map(bar).collect())
}

async fn put(
    db: &mut Db<'_>,
    Bar { player, room, at_ms, until_ms, reason }: &Bar,
) -> sqlx::Result<()> {
    db.run("DELETE FROM bars WHERE game = $1 AND until_ms <= $2", args![wall_clock_ms()]).await?;
    let sql = "INSERT INTO bars VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (game, player, room) DO UPDATE SET at_ms = $4, until_ms = $5, reason = $6";
    let room = room.as_deref().unwrap_or_default();
    db.run(sql, args![*player, room, *at_ms, *until_ms, *reason]).await.map(drop)
}

/// They follow a guest to their account, or signing in would be the way out of them.
pub(super) async fn merge(db: &mut Db<'_>, guest: PlayerId, account: PlayerId) -> sqlx::Result<()> {
    let own = of_player(db, account).await?;
    for bar in of_player(db, guest).await? {
        if own.iter().all(|own| own.room != bar.room || own.until_ms < bar.until_ms) {
            put(db, &Bar { player: account, ..bar }).await?;
        }
    }
    db.run("DELETE FROM bars WHERE game = $1 AND player = $2", args![guest]).await.map(drop)
}

/// The player whom an id stands for now.
pub(crate) async fn living(db: &mut Db<'_>, id: PlayerId) -> Result<PlayerId> {
    heir_of(db, id).await?.map_or_else(|| problem("not-found", "This player has been deleted."), Ok)
}

impl Lobby {
    /// Every id under which a player may hold a seat, their own last.
    pub(crate) async fn ids_of(&self, id: PlayerId) -> Result<Vec<PlayerId>> {
        let mut connection = self.services.store.reader().acquire().await?;
        let db = &mut self.db(&mut connection);
        let player = living(db, id).await?;
        Ok(ids_of(db, player).await?)
    }

    /// Stores the bar and takes the player's seat, if it is there. Run it in a task of its own.
    pub(crate) async fn impose(self: &Arc<Lobby>, mut bar: Bar) -> Result<Bar> {
        let mut turn = self.services.store.turn().await?;
        let stored = async {
            let db = &mut self.db(turn.connection());
            bar.player = living(db, bar.player).await?;
            put(db, &bar).await?;
            Result::Ok(ids_of(db, bar.player).await?)
        };
        let stored = stored.await;
        let ids = turn.finish(stored).await?;
        let refusal =
            told(if bar.room.is_some() { Refusal::Kicked } else { Refusal::Banned }, &bar.reason);
        self.tell(&ids, bar.room.as_deref(), Tiding::evict(&refusal));
        Ok(bar)
    }

    /// Lifts a player's ban, or else all their kicks. Returns how many there were.
    pub(crate) async fn pardon(&self, id: PlayerId, is_ban: bool) -> Result<u64> {
        let player = *self.ids_of(id).await?.last().expect("their own is among them");
        let sql = "DELETE FROM bars WHERE game = $1 AND player = $2 AND (room = '') = $3";
        self.run_alone(sql, args![player, is_ban]).await
    }
}
