//! What anyone may have of replays. A failure's is the owner's alone, and so are a round's records.

use std::sync::Arc;

use serde_json::{Value, json};

use super::editions;
use crate::http::File;
use crate::lobby::Lobby;
use crate::players::tables::args;
use crate::players::{Db, Result, problem};

const MOST_LISTED: i64 = 50;

/// Its edition, kind, round, score, length and time.
type Row = (String, String, i64, f64, f64, i64);

async fn find(db: &mut Db<'_>, id: &str) -> Result<Row> {
    let sql = "SELECT edition, kind, round, score, seconds, at_ms FROM replays
        WHERE game = $1 AND id = $2 AND kind <> 'failure'";
    let found = db.one(sql, args![id]).await?;
    found.map_or_else(
        || problem("no-replay", "There is no such replay, or it is no longer kept."),
        Ok,
    )
}

async fn describe(db: &mut Db<'_>, id: &str) -> Result<Value> {
    let (edition, kind, round, score, seconds, at) = find(db, id).await?;
    let (is_round, page) = (kind == "round", editions::find(db, &edition, "index.html").await?);
    Ok(json!({
        "id": id, "kind": kind, "at": at, "seconds": seconds,
        "round": is_round.then_some(round), "score": (!is_round).then_some(score),
        "edition": editions::folder(&edition), "hosted": page.is_some(),
    }))
}

impl Lobby {
    pub(crate) async fn describe_replay(&self, id: &str) -> Result<Value> {
        describe(&mut self.db(&mut self.services.store.reader().acquire().await?), id).await
    }

    /// The newest first. Whoever knows a room's name may watch it live too.
    pub(crate) async fn rounds_of(&self, room: &str) -> Result<Value> {
        let mut snapshot = self.services.store.reader().begin().await?;
        let (db, mut replays) = (&mut self.db(&mut snapshot), Vec::new());
        let sql = "SELECT id FROM replays WHERE game = $1 AND kind = 'round' AND room = $2
            ORDER BY at_ms DESC LIMIT $3";
        for (id,) in db.all::<(String,)>(sql, args![room, MOST_LISTED]).await? {
            replays.push(describe(db, &id).await?);
        }
        Ok(json!({ "replays": replays }))
    }

    /// The folder of the edition that plays it, if that has a page.
    pub(crate) async fn page_of_replay(&self, id: &str) -> Option<String> {
        let replay =
            self.describe_replay(id).await.ok().filter(|replay| replay["hosted"] == true)?;
        replay["edition"].as_str().map(str::to_owned)
    }

    pub(crate) async fn replay_file(&self, id: &str) -> Result<Arc<File>> {
        let reader = self.services.store.reader();
        let (_, kind, ..) = find(&mut self.db(&mut reader.acquire().await?), id).await?;
        let read = async {
            let sql = "SELECT shown FROM replay_files WHERE game = $1 AND id = $2";
            let found = self.db(&mut reader.acquire().await?).one(sql, args![id]).await?;
            found.map(|(shown,)| shown).ok_or(sqlx::Error::RowNotFound)
        };
        let content_type =
            if kind == "log" { "application/json" } else { "application/octet-stream" };
        Ok(self.services.cache.get(format!("{}/{id}", self.game), content_type, read).await?)
    }

    pub(crate) async fn edition_file(
        &self,
        edition: &str,
        path: &str,
    ) -> sqlx::Result<Option<Arc<File>>> {
        let reader = self.services.store.reader();
        let found =
            editions::find(&mut self.db(&mut reader.acquire().await?), edition, path).await?;
        let Some((content_type, hash)) = found else { return Ok(None) };
        let read =
            async { editions::body(&mut self.db(&mut reader.acquire().await?), &hash).await };
        let key = format!("{}/{hash}/{content_type}", self.game);
        self.services.cache.get(key, &content_type, read).await.map(Some)
    }
}
