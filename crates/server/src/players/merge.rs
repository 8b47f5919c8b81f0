//! Gives an account all that a guest has, and keeps what no rule can settle for the player to.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tickroom_engine::schema::MergeRule;
use tickroom_room::PlayerId;

use super::caller::{chosen_name, set_name};
use super::combine::{combine, rule_for};
use super::problem::{Result, problem};
use super::saves::{self, Entry, SERVER, VALUE_BYTES};
use super::tables::{Db, args, new_version, stored_json};
use super::{friends, records};
use crate::Release;
use crate::log::printable;

/// A game's own functions hold up the database, so after this long the keys that are left conflict.
const FUNCTION_TIME: Duration = Duration::from_secs(1);

struct Merger<'a> {
    game: &'a str,
    release: &'a Arc<Release>,
    started: Instant,
}

/// Returns the report.
pub(super) async fn merge(
    db: &mut Db<'_>,
    release: &Arc<Release>,
    guest: PlayerId,
    account: PlayerId,
) -> Result<Value> {
    let merger = Merger { game: db.game, release, started: Instant::now() };
    let (mut moved, mut merged, mut kept, mut conflicts) = (vec![], vec![], vec![], vec![]);
    for theirs in saves::entries(db, guest, "").await? {
        let key = theirs.key.clone();
        let Some(ours) = saves::entry(db, account, &key).await? else {
            saves::put(db, account, &theirs).await?;
            moved.push(key);
            continue;
        };
        let values: [Value; 2] = [stored_json(&ours.value)?, stored_json(&theirs.value)?];
        let combined =
            merger.combine("mergeSaves", &key, &values, theirs.version > ours.version).await;
        let same = || {
            (values[0] == values[1] && rule_for(merger.rules("mergeSaves"), &key).is_none())
                .then(|| values[0].clone())
        };
        match combined.or_else(same).filter(|value| merger.fits(&key, value)) {
            Some(value) if value == values[0] => kept.push(key),
            Some(value) => {
                saves::put(
                    db,
                    account,
                    &Entry { version: new_version(), value: value.to_string(), ..ours },
                )
                .await?;
                merged.push(key);
            }
            None => {
                let sql = "INSERT INTO conflicts VALUES ($1, $2, $3, $4, $5)";
                db.run(sql, args![account, new_version(), key, theirs.value]).await?;
                conflicts.push(key);
            }
        }
    }
    let stats = merger.merge_stats(db, guest, account).await?;
    let records = records::merge(db, guest, account, release.build.schema.players.records).await?;
    super::ratings::merge(db, guest, account).await?;
    crate::boards::merge(db, guest, account).await?;
    super::sanctions::merge(db, guest, account).await?;

    if let (None, Some(name)) = (chosen_name(db, account).await?, chosen_name(db, guest).await?) {
        set_name(db, account, &name).await?;
    }
    for (_, friend) in friends::list(db, guest).await? {
        friends::part(db, guest, friend).await?;
        if friend != account {
            friends::join(db, account, friend).await?;
        }
    }
    // The guest's outbox may send an op again whose answer was lost.
    let sql = "INSERT INTO done_ops SELECT game, $3, id, version, result FROM done_ops
        WHERE game = $1 AND player = $2 ON CONFLICT DO NOTHING";
    db.run(sql, args![guest, account]).await?;
    super::accounts::clear_progress(db, guest).await?;
    db.run("UPDATE players SET name = NULL WHERE game = $1 AND player = $2", args![guest]).await?;
    Ok(json!({
        "guest": hex::encode(guest.0), "moved": moved, "merged": merged, "kept": kept,
        "conflicts": conflicts, "stats": stats, "records": records,
    }))
}

impl Merger<'_> {
    fn rules(&self, section: &str) -> &[(String, MergeRule)] {
        let players = &self.release.build.schema.players;
        if section == "mergeSaves" { &players.merge_saves } else { &players.merge_stats }
    }

    /// `None` if no rule covers the key, or its rule fails. `values` has the account's first.
    async fn combine(
        &self,
        section: &'static str,
        key: &str,
        values: &[Value; 2],
        guest_is_newer: bool,
    ) -> Option<Value> {
        let (pattern, rule) = rule_for(self.rules(section), key)?.clone();
        if rule != MergeRule::Function {
            return combine(rule, &values[0], &values[1], guest_is_newer);
        }
        if self.started.elapsed() > FUNCTION_TIME {
            return None;
        }
        let (release, args) =
            (Arc::clone(self.release), [values[0].clone(), values[1].clone(), key.into()]);
        let called = tokio::task::spawn_blocking(move || {
            release.build.call_declared(&[section, &pattern], &args)
        });
        let report = |error: &String| {
            tracing::error!(
                "{}",
                printable(&format!("{}: `{section}` failed on {key}: {error}", self.game))
            );
        };
        called.await.ok()?.inspect_err(report).ok()
    }

    /// A value that its seat field cannot hold would keep the player out of every room.
    fn fits(&self, key: &str, value: &Value) -> bool {
        let schema = &self.release.build.schema;
        match key.strip_prefix(SERVER) {
            Some(name) => {
                let field = schema.players.saved.iter().find(|field| field.name == name);
                field.is_none_or(|field| field.read_json(schema, value).is_ok())
            }
            None => value.to_string().len() <= VALUE_BYTES,
        }
    }

    /// Without a rule that gives a number, a stat merges as it was last written: added, or the best.
    async fn merge_stats(
        &self,
        db: &mut Db<'_>,
        guest: PlayerId,
        account: PlayerId,
    ) -> sqlx::Result<Vec<String>> {
        let sql = "SELECT key, op, value, version FROM stats WHERE game = $1 AND player = $2 ORDER BY key";
        let ours: Vec<(String, String, f64, i64)> = db.all(sql, args![account]).await?;
        let mut names = Vec::new();
        for (key, verb, mut value, version) in
            db.all::<(String, String, f64, i64)>(sql, args![guest]).await?
        {
            if let Some((.., own, own_version)) = ours.iter().find(|(name, ..)| *name == key) {
                let values = [(*own).into(), value.into()];
                let ruled = self.combine("mergeStats", &key, &values, version > *own_version).await;
                value = ruled.and_then(|value| value.as_f64()).unwrap_or(match &*verb {
                    "max" => own.max(value),
                    "min" => own.min(value),
                    _ => (own + value).clamp(f64::MIN, f64::MAX),
                });
            }
            saves::put_stat(db, account, (&key, &verb), (value, version)).await?;
            names.push(key);
        }
        Ok(names)
    }
}

pub(super) async fn conflicts(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Value> {
    let sql = "SELECT id, key, value FROM conflicts WHERE game = $1 AND player = $2 ORDER BY id";
    let mut listed = Vec::new();
    for (id, key, guest) in db.all::<(i64, String, String)>(sql, args![player]).await? {
        let ours = saves::describe(saves::entry(db, player, &key).await?.as_ref())?;
        let guest: Value = stored_json(&guest)?;
        listed.push(json!({ "id": id.to_string(), "key": key, "guest": guest, "account": ours["value"], "version": ours["version"] }));
    }
    Ok(listed.into())
}

#[derive(Deserialize)]
pub(super) struct Resolution {
    id: String,
    version: i64,
    keep: Option<Side>,
    #[serde(default)]
    value: Value,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Account,
    Guest,
}

/// Whether it would change what a room may be holding.
pub(super) async fn changes_saved_field(
    db: &mut Db<'_>,
    player: PlayerId,
    resolution: &Resolution,
) -> Result<bool> {
    let conflict = resolution.conflict(db, player).await?;
    Ok(conflict.1.starts_with(SERVER) && matches!(resolution.keep, Some(Side::Guest)))
}

impl Resolution {
    /// Its id, its key and the guest's value.
    async fn conflict(&self, db: &mut Db<'_>, player: PlayerId) -> Result<(i64, String, String)> {
        let sql =
            "SELECT id, key, value FROM conflicts WHERE game = $1 AND player = $2 AND id = $3";
        let found = db.one(sql, args![player, self.id.parse::<i64>().unwrap_or(0)]).await?;
        found.map_or_else(|| problem("not-found", "This conflict has been resolved already."), Ok)
    }
}

pub(super) async fn resolve(
    db: &mut Db<'_>,
    player: PlayerId,
    resolution: &Resolution,
) -> Result<Value> {
    let (id, key, guest) = resolution.conflict(db, player).await?;
    let value = match resolution.keep {
        Some(Side::Account) => None,
        Some(Side::Guest) => Some(stored_json(&guest)?),
        None if key.starts_with(SERVER) => {
            return problem(
                "server-key",
                "For a key that rules write, choose the account's value or the guest's.",
            );
        }
        None => Some(resolution.value.clone()),
    };
    let result = match value {
        Some(value) => {
            saves::set(db, player, (&key, Some(resolution.version)), Some(&value)).await?
        }
        None => {
            let kept = saves::entry(db, player, &key).await?;
            if kept.as_ref().map_or(0, |kept| kept.version) == resolution.version {
                json!({ "version": resolution.version })
            } else {
                json!({ "conflict": saves::describe(kept.as_ref())? })
            }
        }
    };
    if result.get("conflict").is_none() {
        db.run(
            "DELETE FROM conflicts WHERE game = $1 AND player = $2 AND id = $3",
            args![player, id],
        )
        .await?;
    }
    Ok(result)
}
