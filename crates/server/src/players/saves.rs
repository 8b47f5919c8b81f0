//! A player's keys and stats, and the ops that change them.

use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::{FromRow, Row};
use tickroom_room::PlayerId;

use super::problem::{Result, problem};
use super::tables::{Db, args, new_version, stored_json};

/// Only rules write the keys that start with this.
pub(super) const SERVER: &str = "server:";
pub(super) const VALUE_BYTES: usize = 256 << 10;
const KEYS: i64 = 256;
const BYTES: i64 = 4 << 20;
const STATS: i64 = 256;
const KEY_CHARS: usize = 128;
const OPS_AT_ONCE: usize = 64;
const OP_ID_CHARS: usize = 32;
const REMEMBERED_OPS: i64 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub version: i64,
    /// As JSON.
    pub value: String,
}

impl<'r, R: Row> FromRow<'r, R> for Entry
where
    (String, i64, String): FromRow<'r, R>,
{
    fn from_row(row: &'r R) -> sqlx::Result<Entry> {
        <(String, i64, String)>::from_row(row).map(|(key, version, value)| Entry {
            key,
            version,
            value,
        })
    }
}

#[derive(Deserialize)]
pub(super) struct Op {
    id: String,
    op: Verb,
    key: String,
    #[serde(default)]
    value: Value,
    version: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Set,
    Remove,
    Add,
    Max,
    Min,
}

pub(super) async fn entry(
    db: &mut Db<'_>,
    player: PlayerId,
    key: &str,
) -> sqlx::Result<Option<Entry>> {
    let sql = "SELECT key, version, value FROM saves WHERE game = $1 AND player = $2 AND key = $3";
    db.one(sql, args![player, key]).await
}

/// Those whose keys start with `prefix`.
pub(super) async fn entries(
    db: &mut Db<'_>,
    player: PlayerId,
    prefix: &str,
) -> sqlx::Result<Vec<Entry>> {
    let sql = "SELECT key, version, value FROM saves WHERE game = $1 AND player = $2
        AND substr(key, 1, length($3)) = $3 ORDER BY key";
    db.all(sql, args![player, prefix]).await
}

pub(super) async fn put(db: &mut Db<'_>, player: PlayerId, entry: &Entry) -> sqlx::Result<()> {
    let sql = "INSERT INTO saves VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (game, player, key)
        DO UPDATE SET version = excluded.version, bytes = excluded.bytes, value = excluded.value";
    let bytes = entry.value.len() as i64;
    db.run(sql, args![player, entry.key, entry.version, bytes, entry.value]).await.map(drop)
}

pub(super) fn describe(entry: Option<&Entry>) -> sqlx::Result<Value> {
    let value: Option<Value> = entry.map(|entry| stored_json(&entry.value)).transpose()?;
    Ok(json!({ "value": value, "version": entry.map_or(0, |entry| entry.version) }))
}

/// The keys and bytes that count against the quota, which rules' keys do not.
async fn usage(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<(i64, i64)> {
    let sql = "SELECT count(*), CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM saves WHERE game = $1 AND player = $2
        AND substr(key, 1, length($3)) <> $3";
    Ok(db.one(sql, args![player, SERVER]).await?.unwrap_or_default())
}

pub(super) async fn list(db: &mut Db<'_>, player: PlayerId, prefix: &str) -> Result<Value> {
    let sql = "SELECT key, version, bytes FROM saves WHERE game = $1 AND player = $2
        AND substr(key, 1, length($3)) = $3 ORDER BY key";
    let rows: Vec<(String, i64, i64)> = db.all(sql, args![player, prefix]).await?;
    let describe = |(key, version, bytes): &(String, i64, i64)| json!({ "key": key, "version": version, "bytes": bytes, "updatedAt": version / 1000 });
    let (listed, (keys, bytes)) =
        (Value::from_iter(rows.iter().map(describe)), usage(db, player).await?);
    Ok(
        json!({ "keys": listed, "quota": { "keys": KEYS, "bytes": BYTES }, "used": { "keys": keys, "bytes": bytes } }),
    )
}

pub(super) async fn stats(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Value> {
    let sql = "SELECT key, value FROM stats WHERE game = $1 AND player = $2 ORDER BY key";
    Ok(db.all::<(String, f64)>(sql, args![player]).await?.into_iter().collect())
}

/// Returns each op's result. A fault in one is its result; only the database fails them all.
pub(super) async fn write(db: &mut Db<'_>, player: PlayerId, ops: &[Op]) -> Result<Value> {
    if ops.len() > OPS_AT_ONCE || ops.iter().any(|op| !(1..=OP_ID_CHARS).contains(&op.id.len())) {
        return problem(
            "bad-request",
            format!(
                "Send at most {OPS_AT_ONCE} ops, each with an id of 1 to {OP_ID_CHARS} characters."
            ),
        );
    }
    let mut results = Vec::new();
    for op in ops {
        let sql = "SELECT result FROM done_ops WHERE game = $1 AND player = $2 AND id = $3";
        if let Some((result,)) = db.one::<(String,)>(sql, args![player, op.id]).await? {
            results.push(stored_json(&result)?);
            continue;
        }
        results.push(match apply(db, player, op).await {
            Ok(result) if result.get("conflict").is_some() => result,
            Ok(result) => {
                let sql = "INSERT INTO done_ops VALUES ($1, $2, $3, $4, $5)";
                db.run(sql, args![player, op.id, new_version(), result.to_string()]).await?;
                result
            }
            Err(fault) if fault.status().is_client_error() => fault.to_json(),
            Err(failure) => return Err(failure),
        });
    }
    let sql = "DELETE FROM done_ops WHERE game = $1 AND player = $2 AND version <= (
        SELECT version FROM done_ops WHERE game = $1 AND player = $2 ORDER BY version DESC LIMIT 1 OFFSET $3)";
    db.run(sql, args![player, REMEMBERED_OPS]).await?;
    Ok(results.into())
}

async fn apply(db: &mut Db<'_>, player: PlayerId, op: &Op) -> Result<Value> {
    if !(1..=KEY_CHARS).contains(&op.key.chars().count()) || op.key.contains(char::is_control) {
        return problem("bad-key", format!("A key has 1 to {KEY_CHARS} characters, on one line."));
    }
    if op.key.starts_with(SERVER) {
        return problem(
            "server-key",
            format!("Only the game's rules write keys that start with `{SERVER}`."),
        );
    }
    match op.op {
        Verb::Set => set(db, player, (&op.key, op.version), Some(&op.value)).await,
        Verb::Remove => set(db, player, (&op.key, op.version), None).await,
        Verb::Add => count(db, player, op, "add", |old, new| old + new).await,
        Verb::Max => count(db, player, op, "max", f64::max).await,
        Verb::Min => count(db, player, op, "min", f64::min).await,
    }
}

pub(super) async fn set(
    db: &mut Db<'_>,
    player: PlayerId,
    (key, expected): (&str, Option<i64>),
    value: Option<&Value>,
) -> Result<Value> {
    let old = entry(db, player, key).await?;
    if expected.is_some_and(|expected| expected != old.as_ref().map_or(0, |old| old.version)) {
        return Ok(json!({ "conflict": describe(old.as_ref())? }));
    }
    let Some(value) = value.map(Value::to_string) else {
        db.run(
            "DELETE FROM saves WHERE game = $1 AND player = $2 AND key = $3",
            args![player, key],
        )
        .await?;
        return Ok(json!({ "version": 0 }));
    };
    if !key.starts_with(SERVER) {
        if value.len() > VALUE_BYTES {
            return problem(
                "too-large",
                format!("A value may take {} KiB as JSON.", VALUE_BYTES >> 10),
            );
        }
        // A merge may leave a player over their quota, and they can still make things smaller.
        let (keys, bytes) = usage(db, player).await?;
        let growth = value.len() as i64 - old.as_ref().map_or(0, |old| old.value.len() as i64);
        if (old.is_none() && keys >= KEYS) || (growth > 0 && bytes + growth > BYTES) {
            return problem(
                "quota",
                format!("A player may keep {KEYS} keys, of {} MiB in all.", BYTES >> 20),
            );
        }
    }
    let version = new_version();
    put(db, player, &Entry { key: key.into(), version, value }).await?;
    Ok(json!({ "version": version }))
}

async fn count(
    db: &mut Db<'_>,
    player: PlayerId,
    op: &Op,
    verb: &str,
    fold: fn(f64, f64) -> f64,
) -> Result<Value> {
    let sql = "SELECT value FROM stats WHERE game = $1 AND player = $2 AND key = $3";
    let old: Option<(f64,)> = db.one(sql, args![player, op.key]).await?;
    let value = op.value.as_f64().map(|new| old.map_or(new, |(old,)| fold(old, new)));
    let Some(value) = value.filter(|value| value.is_finite()) else {
        return problem("bad-value", "A stat is a finite number.");
    };
    let sql = "SELECT count(*) FROM stats WHERE game = $1 AND player = $2";
    if old.is_none() && db.count(sql, args![player]).await? >= STATS {
        return problem("quota", format!("A player may keep {STATS} stats."));
    }
    put_stat(db, player, (&op.key, verb), (value, new_version())).await?;
    Ok(json!({ "value": value }))
}

pub(super) async fn put_stat(
    db: &mut Db<'_>,
    player: PlayerId,
    (key, verb): (&str, &str),
    (value, version): (f64, i64),
) -> sqlx::Result<()> {
    let sql = "INSERT INTO stats VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (game, player, key)
        DO UPDATE SET version = excluded.version, op = excluded.op, value = excluded.value";
    db.run(sql, args![player, key, version, verb, value]).await.map(drop)
}
