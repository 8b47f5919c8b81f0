//! This node's lease, the others' as the database has them, and taking one that has run out.
//!
//! Only the database's clock decides that a lease is over. A node stops its rooms a little before,
//! by its own, and goes on if it can renew before any other has taken the lease away.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};

use super::news::CHANNEL;
use super::{Cluster, NodeId};
use crate::clock;

pub(super) const BEAT_GAP: Duration = Duration::from_millis(500);
/// About what a new room adds to a worker's rank.
const ROOM_LOAD: f64 = 1e-3;

/// Until when this server may run its rooms.
pub(crate) struct Tenure(AtomicI64);

impl Tenure {
    pub fn endless() -> Tenure {
        Tenure(i64::MAX.into())
    }

    pub(super) fn lapsed() -> Tenure {
        Tenure(i64::MIN.into())
    }

    pub fn is_good(&self) -> bool {
        clock::now().0 < self.0.load(Ordering::Relaxed)
    }
}

/// What a node says of itself with each heartbeat.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    pub is_ready: bool,
    /// The mean rank of its workers, and the part of its time that the least busy one is.
    pub load: f64,
    pub busy: f64,
    pub workers: usize,
    pub rooms: i64,
    pub players: i64,
    /// The games of which it has an automatic room with a free seat.
    pub vacancies: Vec<String>,
    /// The hash of its owner's token, which is good at any node.
    pub owner: String,
    pub version: String,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub id: NodeId,
    pub address: String,
    pub(super) key: String,
    pub report: Report,
    is_overdue: bool,
}

#[derive(Default)]
pub(super) struct Roll {
    /// By id.
    pub members: Vec<Member>,
    pub epoch: u32,
}

impl Cluster {
    /// `former` is known to be dead, so nobody need wait for its lease.
    pub(super) async fn enlist(
        self: &Arc<Cluster>,
        address: &str,
        former: Option<NodeId>,
    ) -> sqlx::Result<()> {
        if let Some(former) = former {
            self.strike_off(former, "TRUE").await?;
        }
        self.report.lock().version = env!("CARGO_PKG_VERSION").into();
        let insert = sqlx::query("INSERT INTO nodes VALUES ($1, $2, $3, now() + $4, '{}')");
        insert
            .bind(self.id.0)
            .bind(address)
            .bind(&self.key)
            .bind(self.lease)
            .execute(&self.lifeline)
            .await?;
        self.beat().await?;
        self.reap().await?;
        self.beat().await?;
        tokio::spawn(Arc::clone(self).keep_beating());
        Ok(())
    }

    /// Renews the lease, and reads everyone's.
    pub(super) async fn beat(&self) -> sqlx::Result<()> {
        let (sent_at, report) = (clock::now(), serde_json::json!(*self.report.lock()).to_string());
        let query = sqlx::query_as(
            "WITH renewed AS (UPDATE nodes SET until = now() + $2, report = $3 WHERE id = $1 RETURNING id)
            SELECT id, address, key, CASE WHEN id = $1 THEN $3 ELSE report END, until < now() AND id <> $1, epoch
            FROM nodes, server WHERE EXISTS (SELECT FROM renewed) ORDER BY id",
        );
        let query = query.bind(self.id.0).bind(self.lease).bind(report).fetch_all(&self.lifeline);
        let rows: Vec<(i64, String, String, String, bool, i64)> =
            timeout(self.lease / 2, query).await.map_err(std::io::Error::from)??;
        let Some(&(.., epoch)) = rows.first() else {
            self.tenure.0.store(i64::MIN, Ordering::Relaxed);
            self.ousted.cancel();
            return Ok(());
        };
        self.tenure
            .0
            .fetch_max(clock::after(sent_at, self.lease.mul_f64(0.95)).0, Ordering::Relaxed);
        let members = rows.into_iter().map(|(id, address, key, report, is_overdue, _)| {
            let report = serde_json::from_str(&report).unwrap_or_default();
            Member { id: NodeId(id), address, key, report, is_overdue }
        });
        self.roll.send_replace(Roll { members: members.collect(), epoch: epoch as u32 });
        self.placed.lock().values_mut().for_each(|rooms| *rooms /= 2);
        Ok(())
    }

    async fn keep_beating(self: Arc<Cluster>) {
        let (mut troubled_at, mut is_away, mut is_stopped) = (None::<Instant>, false, false);
        while !self.ousted.is_cancelled() {
            timeout(BEAT_GAP, self.pulse.notified()).await.ok();
            let beat = self.beat().await;
            match &beat {
                Err(error) if !is_away => {
                    tracing::error!("cannot renew this node's lease: {error}")
                }
                Ok(()) if is_away && self.tenure.is_good() => {
                    tracing::info!("the database is back")
                }
                _ => {}
            }
            is_away = beat.is_err();
            let was_stopped = std::mem::replace(&mut is_stopped, is_away && !self.tenure.is_good());
            if is_stopped && !was_stopped {
                tracing::error!(
                    "this node's lease has run out, so its rooms stand still until the database is back"
                );
            }
            troubled_at = is_away.then(Instant::now).or(troubled_at);
            // After an outage the others must have time to find the database again too.
            let is_steady = troubled_at.is_none_or(|at| at.elapsed() >= self.lease);
            if is_steady && self.members().iter().any(|member| member.is_overdue) {
                let cluster = Arc::clone(&self);
                tokio::spawn(async move { timeout(cluster.lease, cluster.reap()).await });
            }
        }
    }

    /// Takes the leases that have run out, unless it is the database that has only just started.
    async fn reap(&self) -> sqlx::Result<()> {
        for member in self.members().into_iter().filter(|member| member.is_overdue) {
            let overdue = "until < now() AND pg_postmaster_start_time() < now() - $2";
            // A frozen node may be in the middle of a write, which holds its lease.
            let cut_off = format!(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity, nodes
                WHERE id = $1 AND {overdue} AND application_name = $3 AND usename = current_user"
            );
            let cut_off =
                sqlx::query(sqlx::AssertSqlSafe(cut_off)).bind(member.id.0).bind(self.lease);
            cut_off.bind(member.id.session()).execute(&self.pool).await?;
            if self.strike_off(member.id, overdue).await? {
                tracing::warn!(
                    "the node at {} has lost its lease, and its rooms go to the others",
                    member.address
                );
            }
        }
        Ok(())
    }

    /// Gives the lease up, and with it every claim. Call it once all saves have been written.
    pub async fn leave(&self) -> sqlx::Result<()> {
        self.tenure.0.store(i64::MIN, Ordering::Relaxed);
        self.strike_off(self.id, "TRUE").await.map(drop)
    }

    /// Its rooms may come back at earlier ticks than players have seen, so the epoch goes up.
    async fn strike_off(&self, node: NodeId, condition: &str) -> sqlx::Result<bool> {
        let sql = format!(
            "WITH gone AS (DELETE FROM nodes WHERE id = $1 AND {condition} RETURNING id)
            UPDATE server SET epoch = epoch + 1 FROM gone RETURNING pg_notify('{CHANNEL}', '')"
        );
        let query = sqlx::query(sqlx::AssertSqlSafe(sql)).bind(node.0).bind(self.lease);
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }

    pub fn members(&self) -> Vec<Member> {
        self.roll.borrow().members.clone()
    }

    /// Those that are serving, but for this one.
    pub fn others(&self) -> Vec<NodeId> {
        let others = self.members().into_iter().filter(|it| it.report.is_ready && it.id != self.id);
        others.map(|member| member.id).collect()
    }

    /// It may have joined since the last heartbeat.
    pub(super) async fn member(&self, node: NodeId) -> Option<Member> {
        let find = || self.roll.borrow().members.iter().find(|member| member.id == node).cloned();
        if find().is_none() {
            self.beat().await.ok();
        }
        find()
    }

    pub(super) async fn until_gone(&self, node: NodeId) {
        let mut roll = self.roll.subscribe();
        roll.wait_for(|roll| roll.members.iter().all(|member| member.id != node)).await.ok();
    }

    pub(super) fn is_silent(&self, node: NodeId) -> bool {
        self.silent.lock().get(&node).is_some_and(|at| at.elapsed() < self.lease)
    }

    pub(super) fn note_silence(&self, node: NodeId) {
        let mut silent = self.silent.lock();
        silent.retain(|_, at| at.elapsed() < self.lease);
        silent.insert(node, Instant::now());
    }

    /// The least loaded of the nodes that suit.
    pub(super) fn least_loaded(&self, suits: impl Fn(&Member) -> bool) -> Option<NodeId> {
        let (roll, mut placed) = (self.roll.borrow(), self.placed.lock());
        let load = |it: &Member| {
            let sent = placed.get(&it.id).copied().unwrap_or(0);
            it.report.load + ROOM_LOAD * f64::from(sent) / it.report.workers.max(1) as f64
        };
        let is_fit = |it: &&Member| {
            it.report.is_ready && !it.is_overdue && !self.is_silent(it.id) && suits(it)
        };
        // On a tie this node, which saves passing the socket on.
        let order = |a: &&Member, b: &&Member| {
            load(a).total_cmp(&load(b)).then((a.id != self.id).cmp(&(b.id != self.id)))
        };
        let node = roll.members.iter().filter(is_fit).min_by(order)?.id;
        placed.retain(|_, rooms| *rooms > 0);
        *placed.entry(node).or_default() += 1;
        Some(node)
    }

    pub fn set_owner(&self, token_hash: String) {
        self.report.lock().owner = token_hash;
    }

    pub fn knows_owner(&self, token_hash: &str) -> bool {
        self.roll.borrow().members.iter().any(|member| member.report.owner == token_hash)
    }
}
