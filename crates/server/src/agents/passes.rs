//! The passes that the owner has issued. Only the hash of each secret is kept.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use tickroom_room::{PassId, Refusal};

use super::bad_pass;
use crate::identity::{random_bytes, random_hex};
use crate::lobby::Lobby;
use crate::players::tables::args;
use crate::players::{Db, Problem, Result, problem};
use crate::store::rooms::wall_clock_ms;

/// An empty `room` is any, and an `until_ms` of 0 is for good.
pub(crate) const TABLE: &str = "
    CREATE TABLE passes (
        game TEXT NOT NULL,
        id BIGINT NOT NULL,
        hash BYTEA NOT NULL,
        name TEXT NOT NULL,
        room TEXT NOT NULL,
        last_room TEXT NOT NULL,
        at_ms BIGINT NOT NULL,
        until_ms BIGINT NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE UNIQUE INDEX passes_by_hash ON passes (game, hash);";

const MOST_PASSES: usize = 1000;

#[derive(Clone)]
pub(crate) struct Pass {
    pub id: PassId,
    pub name: String,
    /// The only room that it is for.
    pub room: Option<String>,
    pub last_room: Option<String>,
    pub at_ms: i64,
    pub until_ms: Option<i64>,
}

type Row = (i64, String, String, String, i64, i64);

fn pass((id, name, room, last_room, at_ms, until_ms): Row) -> Pass {
    let given = |text: String| Some(text).filter(|text| !text.is_empty());
    let (room, last_room, until_ms) =
        (given(room), given(last_room), Some(until_ms).filter(|it| *it > 0));
    Pass { id: PassId(id as u32), name, room, last_room, at_ms, until_ms }
}

fn hash(secret: &str) -> Vec<u8> {
    Sha256::digest(secret.trim()).to_vec()
}

pub(crate) async fn all(db: &mut Db<'_>) -> sqlx::Result<Vec<Pass>> {
    let sql = "SELECT id, name, room, last_room, at_ms, until_ms FROM passes
        WHERE game = $1 AND id > 0 ORDER BY at_ms DESC";
    Ok(db.all(sql, args![]).await?.into_iter().map(pass).collect())
}

impl Lobby {
    /// Returns the secret too. Run it in a task of its own, as with any write.
    pub(crate) async fn issue_pass(
        &self,
        name: String,
        room: Option<String>,
        until_ms: Option<i64>,
    ) -> Result<(Pass, String)> {
        // Below the built-in brain's numbers, and never zero.
        let id = PassId((u32::from_le_bytes(random_bytes()) >> 1).max(1));
        let pass = Pass { id, name, room, last_room: None, at_ms: wall_clock_ms(), until_ms };
        let secret = format!("pass_{}", random_hex::<24>());
        let issue = async |db: &mut Db<'_>| {
            if all(db).await?.len() >= MOST_PASSES {
                return problem(
                    "too-many-passes",
                    format!("A game has at most {MOST_PASSES} passes. Revoke one."),
                );
            }
            let sql = "INSERT INTO passes VALUES ($1, $2, $3, $4, $5, '', $6, $7)";
            let (id, room) = (i64::from(id.0), pass.room.clone().unwrap_or_default());
            let until_ms = until_ms.unwrap_or(0);
            Ok(db.run(sql, args![id, hash(&secret), pass.name, room, pass.at_ms, until_ms]).await?)
        };
        let mut turn = self.services.store.turn().await?;
        let issued = issue(&mut self.db(turn.connection())).await;
        turn.finish(issued).await?;
        Ok((pass, secret))
    }

    /// Its agent loses its seat at once.
    pub(crate) async fn revoke_pass(&self, id: PassId) -> Result<()> {
        let sql = "DELETE FROM passes WHERE game = $1 AND id = $2";
        if self.run_alone(sql, args![i64::from(id.0)]).await? == 0 {
            return problem("not-found", "This game has no such pass.");
        }
        self.shut_out(id).await;
        self.spread(crate::cluster::News::PassRevoked(id.0));
        Ok(())
    }

    pub(crate) async fn find_pass(&self, secret: &str) -> std::result::Result<Pass, Refusal> {
        let sql = "SELECT id, name, room, last_room, at_ms, until_ms FROM passes
            WHERE game = $1 AND hash = $2";
        let mut connection = self.services.store.reader().acquire().await.map_err(Problem::from)?;
        let found = self.db(&mut connection).one(sql, args![hash(secret)]).await;
        let is_good = |pass: &Pass| pass.until_ms.is_none_or(|until| wall_clock_ms() < until);
        found.map_err(Problem::from)?.map(pass).filter(is_good).ok_or_else(bad_pass)
    }

    /// So that the pass finds its seat after a restart, and from any node.
    pub(super) async fn remember_room(self: &Arc<Lobby>, pass: PassId, room: Arc<str>) {
        let lobby = Arc::clone(self);
        let remember = async move {
            let sql = "UPDATE passes SET last_room = $3 WHERE game = $1 AND id = $2";
            lobby.run_alone(sql, args![pass.0, *room]).await
        };
        // A failure has been logged, and the agent can still name its room.
        tokio::spawn(remember).await.ok();
    }
}
