//! A player's devices, and the player as a whole: exporting them and deleting them.

use serde_json::{Value, json};
use tickroom_room::PlayerId;

use super::caller::Caller;
use super::problem::Result;
use super::tables::{Db, args, stored_json};
use super::{friends, merge, passkeys, records, saves};
use crate::boards;
use crate::store::rooms::wall_clock_ms;

/// Beyond this many, signing in signs the oldest out.
const MOST_SESSIONS: i64 = 32;

/// Binds a device to an account. One that is not `active` only sends on what comes for its guest.
pub(super) async fn bind(
    db: &mut Db<'_>,
    (device, account): (PlayerId, PlayerId),
    (active, label): (bool, &str),
    report: Option<&Value>,
) -> sqlx::Result<()> {
    let sql = "INSERT INTO sessions VALUES ($1, $2, $3, $4 = 1, $5, $6, nullif($7, ''))";
    let report = report.map(Value::to_string).unwrap_or_default();
    db.run(sql, args![device, account, i64::from(active), label, wall_clock_ms(), report]).await?;
    let sql = "UPDATE sessions SET active = FALSE WHERE game = $1 AND device IN (
        SELECT device FROM sessions WHERE game = $1 AND player = $2 AND active
        ORDER BY created_at_ms DESC LIMIT 1 OFFSET $3)";
    db.run(sql, args![account, MOST_SESSIONS]).await.map(drop)
}

pub(super) async fn sessions(db: &mut Db<'_>, caller: &Caller) -> sqlx::Result<Value> {
    let sql = "SELECT device, label, created_at_ms FROM sessions
        WHERE game = $1 AND player = $2 AND active ORDER BY created_at_ms";
    let rows: Vec<(Vec<u8>, String, i64)> = db.all(sql, args![caller.player]).await?;
    let describe = |(device, label, created_at): (Vec<u8>, String, i64)| {
        let (id, current) = (hex::encode(&device), device == caller.device.0);
        json!({ "id": id, "label": label, "createdAt": created_at, "current": current })
    };
    Ok(rows.into_iter().map(describe).collect())
}

/// Signs out one of the caller's devices or, with `None`, all but their own.
pub(super) async fn revoke(
    db: &mut Db<'_>,
    caller: &Caller,
    device: Option<PlayerId>,
) -> sqlx::Result<u64> {
    let sql = "UPDATE sessions SET active = FALSE, label = '', report = NULL
        WHERE game = $1 AND player = $2 AND active AND (device = $3) = ($4 = 1)";
    let (named, is_named) = (device.unwrap_or(caller.device), i64::from(device.is_some()));
    db.run(sql, args![caller.player, named, is_named]).await
}

pub(super) async fn export(db: &mut Db<'_>, caller: &Caller) -> Result<Value> {
    let player = caller.player;
    let mut values = serde_json::Map::new();
    for entry in saves::entries(db, player, "").await? {
        values.insert(entry.key, stored_json(&entry.value)?);
    }
    let friends = friends::list(db, player).await?.into_iter();
    let friends: Value =
        friends.map(|(name, id)| json!({ "id": hex::encode(id.0), "name": name })).collect();
    let (me, conflicts) = (caller.describe(db).await?, merge::conflicts(db, player).await?);
    let (stats, records) = (saves::stats(db, player).await?, records::describe(db, player).await?);
    let (passkeys, sessions) = (passkeys::list(db, player).await?, sessions(db, caller).await?);
    let scores = boards::export(db, player).await?;
    Ok(json!({
        "player": me, "saves": values, "conflicts": conflicts, "stats": stats, "records": records,
        "friends": friends, "passkeys": passkeys, "sessions": sessions, "scores": scores,
    }))
}

pub(super) async fn clear_progress(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<()> {
    for sql in [
        "DELETE FROM saves WHERE game = $1 AND player = $2",
        "DELETE FROM stats WHERE game = $1 AND player = $2",
        "DELETE FROM done_ops WHERE game = $1 AND player = $2",
        "DELETE FROM conflicts WHERE game = $1 AND player = $2",
        "DELETE FROM records WHERE game = $1 AND player = $2",
        "DELETE FROM totals WHERE game = $1 AND player = $2",
        "DELETE FROM ratings WHERE game = $1 AND player = $2",
    ] {
        db.run(sql, args![player]).await?;
    }
    Ok(())
}

/// All that stays is the hash of each token, so that neither it nor a late result brings them back.
pub(super) async fn delete(db: &mut Db<'_>, caller: &Caller) -> sqlx::Result<()> {
    let player = caller.player;
    for (_, friend) in friends::list(db, player).await? {
        friends::part(db, player, friend).await?;
    }
    clear_progress(db, player).await?;
    boards::delete(db, player).await?;
    for sql in [
        "DELETE FROM passkeys WHERE game = $1 AND player = $2",
        "DELETE FROM players WHERE game = $1 AND player IN (
            SELECT device FROM sessions WHERE game = $1 AND player = $2)",
        "DELETE FROM players WHERE game = $1 AND player = $2",
        "UPDATE sessions SET player = NULL, active = FALSE, label = '', created_at_ms = 0, report = NULL
            WHERE game = $1 AND player = $2",
        "INSERT INTO sessions VALUES ($1, $2, NULL, FALSE, '', 0, NULL) ON CONFLICT DO NOTHING",
    ] {
        db.run(sql, args![player]).await?;
    }
    Ok(())
}
