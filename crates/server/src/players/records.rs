//! Each player's rounds: the newest of them, and totals over all.

use serde_json::{Value, json};
use tickroom_room::{PlayerId, RoundResult};

use super::caller::heir_of;
use super::tables::{Db, args, new_version, stored_json};

pub(crate) struct Round<'a> {
    pub room: &'a str,
    pub ended_at_ms: i64,
    pub result: &'a RoundResult,
}

/// Rounds, wins, the best score and the sum of scores.
type Totals = (i64, i64, f64, f64);

/// Call it once for a round, in the transaction that stores its result.
pub(crate) async fn write(db: &mut Db<'_>, round: Round<'_>, keep: u32) -> sqlx::Result<()> {
    let Round { room, ended_at_ms, result } = round;
    let mut written = std::collections::HashSet::new();
    for placing in &result.places {
        let Some(id) = placing.player else { continue };
        // A guest may have signed in to an account that had a seat here too. The better one counts.
        let Some(player) = heir_of(db, id).await?.filter(|player| written.insert(*player)) else {
            continue;
        };
        let record = json!({
            "endedAt": ended_at_ms, "room": room, "round": result.round, "place": placing.place,
            "of": result.places.len(), "score": placing.score, "team": placing.team,
        });
        let sql = "INSERT INTO records VALUES ($1, $2, $3, $4)";
        db.run(sql, args![player, new_version(), record.to_string()]).await?;
        let has_won = placing.place == 1 && !result.is_draw;
        add(db, player, (1, has_won.into(), placing.score, placing.score)).await?;
        prune(db, player, keep).await?;
    }
    Ok(())
}

async fn add(
    db: &mut Db<'_>,
    player: PlayerId,
    (rounds, wins, best, total): Totals,
) -> sqlx::Result<()> {
    let sql = "INSERT INTO totals VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (game, player) DO UPDATE SET
        rounds = totals.rounds + $3, wins = totals.wins + $4, total = totals.total + $6,
        best = CASE WHEN totals.best > $5 THEN totals.best ELSE $5 END";
    db.run(sql, args![player, rounds, wins, best, total]).await.map(drop)
}

async fn prune(db: &mut Db<'_>, player: PlayerId, keep: u32) -> sqlx::Result<()> {
    let sql = "DELETE FROM records WHERE game = $1 AND player = $2 AND id <= (
        SELECT id FROM records WHERE game = $1 AND player = $2 ORDER BY id DESC LIMIT 1 OFFSET $3)";
    db.run(sql, args![player, i64::from(keep)]).await.map(drop)
}

async fn totals(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Option<Totals>> {
    db.one(
        "SELECT rounds, wins, best, total FROM totals WHERE game = $1 AND player = $2",
        args![player],
    )
    .await
}

pub(super) async fn describe(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Value> {
    let sql = "SELECT record FROM records WHERE game = $1 AND player = $2 ORDER BY id DESC";
    let recent: Vec<(String,)> = db.all(sql, args![player]).await?;
    let recent =
        recent.iter().map(|(record,)| stored_json(record)).collect::<sqlx::Result<Vec<Value>>>()?;
    let (rounds, wins, best, total) = totals(db, player).await?.unwrap_or_default();
    let best = (rounds > 0).then_some(best);
    let mut described =
        json!({ "rounds": rounds, "wins": wins, "best": best, "total": total, "recent": recent });
    if let Some(rating) = super::ratings::shown(db, player).await? {
        described["rating"] = rating.into();
    }
    Ok(described)
}

/// Returns how many rounds the account has gained.
pub(super) async fn merge(
    db: &mut Db<'_>,
    guest: PlayerId,
    account: PlayerId,
    keep: Option<u32>,
) -> sqlx::Result<i64> {
    let Some(totals) = totals(db, guest).await? else { return Ok(0) };
    db.run("UPDATE records SET player = $3 WHERE game = $1 AND player = $2", args![guest, account])
        .await?;
    add(db, account, totals).await?;
    if let Some(keep) = keep {
        prune(db, account, keep).await?;
    }
    Ok(totals.0)
}
