//! Which node has what. The table's key makes each claim the only one, and only its node gives it up.
//!
//! A claim that is held here needs no look at the database. It is given up once nothing uses it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;
use tickroom_room::PlayerId;
use tokio::sync::RwLock;
use tokio::time::Instant;

use super::{Cluster, NodeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// The right to run it, and to write its save.
    Room(Arc<str>),
    /// The right to seat them, and to write their saved fields.
    Player(PlayerId),
    /// The node that players who name no room go to first.
    Newcomers,
    Queue,
    /// These two are of no game.
    Topic([u8; 16]),
    Deploy,
}

impl Key {
    fn text(&self) -> String {
        match self {
            Key::Room(name) => format!("room {name}"),
            Key::Player(player) => format!("player {}", hex::encode(player.0)),
            Key::Newcomers => "newcomers".into(),
            Key::Queue => "queue".into(),
            Key::Topic(topic) => format!("topic {}", hex::encode(topic)),
            Key::Deploy => "deploy".into(),
        }
    }
}

/// A claim stays for as long as one of these is kept.
pub(crate) type Hold = Arc<Claim>;

#[derive(Default)]
pub(crate) struct Claim {
    /// For a room: whether its save, if it has one, is in the directory.
    pub(super) is_listed: AtomicBool,
}

type Name = (Arc<str>, Key);

#[derive(Default)]
pub(super) struct Claims {
    /// Each with when it was last asked for.
    held: Mutex<HashMap<Name, (Hold, Instant)>>,
    /// Those that the database may have under this node, though it does not hold them.
    strays: Mutex<Vec<Name>>,
    /// Shared while taking and alone while giving up, so that a deletion never overtakes a new claim.
    turn: RwLock<()>,
}

impl Cluster {
    pub fn held(&self, game: &Arc<str>, key: Key) -> Option<Hold> {
        let mut held = self.claims.held.lock();
        let (hold, asked_at) = held.get_mut(&(Arc::clone(game), key))?;
        *asked_at = Instant::now();
        Some(Arc::clone(hold))
    }

    /// For each key, the node that has it.
    pub async fn owners(&self, game: &str, keys: &[Key]) -> sqlx::Result<Vec<Option<NodeId>>> {
        let query = sqlx::query_scalar(
            "SELECT node FROM unnest($2) WITH ORDINALITY AS asked (key, place)
            LEFT JOIN claims ON game = $1 AND claims.key = asked.key ORDER BY place",
        );
        let query = query.bind(game).bind(Vec::from_iter(keys.iter().map(Key::text)));
        let nodes: Vec<Option<i64>> = query.fetch_all(&self.pool).await?;
        Ok(nodes.into_iter().map(|node| node.map(NodeId)).collect())
    }

    pub async fn owner(&self, game: &Arc<str>, key: Key) -> sqlx::Result<Option<NodeId>> {
        match self.held(game, key.clone()) {
            Some(_) => Ok(Some(self.id)),
            None => Ok(self.owners(game, &[key]).await?.pop().flatten()),
        }
    }

    /// For each key, a hold or else the node that has it.
    pub async fn take(
        &self,
        game: &Arc<str>,
        keys: &[Key],
    ) -> sqlx::Result<Vec<Result<Hold, NodeId>>> {
        let held = Vec::from_iter(keys.iter().map(|key| self.held(game, key.clone())));
        if held.iter().all(Option::is_some) {
            return Ok(held.into_iter().flatten().map(Ok).collect());
        }
        let _turn = self.claims.turn.read().await;
        let names = || keys.iter().map(|key| (Arc::clone(game), key.clone()));
        // In one order, so that two nodes never wait for each other.
        let query = sqlx::query_as(
            "INSERT INTO claims SELECT DISTINCT $1, key, $3 FROM unnest($2) AS key ORDER BY 2
            ON CONFLICT (game, key) DO UPDATE SET node = claims.node RETURNING key, node",
        );
        let query =
            query.bind(&**game).bind(Vec::from_iter(keys.iter().map(Key::text))).bind(self.id.0);
        let rows = query
            .fetch_all(&self.pool)
            .await
            .inspect_err(|_| self.claims.strays.lock().extend(names()))?;
        let (owners, mut held) = (HashMap::<String, i64>::from_iter(rows), self.claims.held.lock());
        let outcome = |name: Name| match NodeId(owners[&name.1.text()]) {
            node if node == self.id => {
                Ok(Arc::clone(&held.entry(name).or_insert((Hold::default(), Instant::now())).0))
            }
            node => Err(node),
        };
        Ok(names().map(outcome).collect())
    }

    pub async fn take_one(&self, game: &Arc<str>, key: Key) -> sqlx::Result<Result<Hold, NodeId>> {
        Ok(self.take(game, &[key]).await?.remove(0))
    }

    /// Gives up one claim, unless it has a hold or `is_used`. True if this node no longer has it.
    pub async fn give_up(
        &self,
        game: &Arc<str>,
        key: Key,
        is_used: impl Fn() -> bool,
    ) -> sqlx::Result<bool> {
        let (_turn, name) = (self.claims.turn.write().await, (Arc::clone(game), key));
        {
            let mut held = self.claims.held.lock();
            if held.get(&name).is_some_and(|(hold, _)| Arc::strong_count(hold) > 1 || is_used()) {
                return Ok(false);
            }
            held.remove(&name);
        }
        self.delete(vec![name]).await.map(|()| true)
    }

    /// For a claim that guards no data, and so needs no word with the node that gets it.
    pub(super) async fn hand_over(
        &self,
        game: &Arc<str>,
        key: Key,
        to: NodeId,
    ) -> sqlx::Result<()> {
        let _turn = self.claims.turn.write().await;
        let query =
            sqlx::query("UPDATE claims SET node = $4 WHERE game = $1 AND key = $2 AND node = $3");
        let query = query.bind(&**game).bind(key.text()).bind(self.id.0).bind(to.0);
        self.claims.held.lock().remove(&(Arc::clone(game), key));
        query.execute(&self.pool).await.map(drop)
    }

    /// Gives up all that have no hold and that `is_spare`, given how long ago each was asked for.
    pub(super) async fn give_up_all(
        &self,
        is_spare: impl Fn(&Name, Duration) -> bool,
    ) -> sqlx::Result<()> {
        let _turn = self.claims.turn.write().await;
        let mut names = std::mem::take(&mut *self.claims.strays.lock());
        {
            let mut held = self.claims.held.lock();
            names.retain(|name| !held.contains_key(name));
            let spare = held.extract_if(|name, (hold, at)| {
                Arc::strong_count(hold) == 1 && is_spare(name, at.elapsed())
            });
            names.extend(spare.map(|(name, _)| name));
        }
        if names.is_empty() { Ok(()) } else { self.delete(names).await }
    }

    async fn delete(&self, names: Vec<Name>) -> sqlx::Result<()> {
        let (games, keys): (Vec<&str>, Vec<String>) =
            names.iter().map(|(game, key)| (&**game, key.text())).unzip();
        let query = sqlx::query(
            "DELETE FROM claims WHERE node = $3 AND (game, key) IN (SELECT * FROM unnest($1, $2))",
        );
        let deleted = query.bind(games).bind(keys).bind(self.id.0).execute(&self.pool).await;
        deleted.map(drop).inspect_err(|_| self.claims.strays.lock().extend(names))
    }

    /// The stored rooms that no node has, each with its game, the latest saved first.
    pub(super) async fn orphans(&self) -> sqlx::Result<Vec<(String, String)>> {
        let sql = "SELECT game, name FROM rooms WHERE NOT EXISTS (
            SELECT FROM claims WHERE claims.game = rooms.game AND key = 'room ' || name) ORDER BY saved_at_ms DESC";
        sqlx::query_as(sql).fetch_all(&self.pool).await
    }
}
