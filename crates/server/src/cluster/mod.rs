//! Several servers on one PostgreSQL database, as one service. `docs/cluster.md` is the manual.
//!
//! Each node is a whole server for the rooms that it has [`claims`] to. Claims last as long as the
//! node's lease, which [`membership`] renews and which every write checks. A socket that comes to
//! the wrong node finds the right one by [`routing`], and is passed on by [`steering`]. Nodes agree
//! on nothing among themselves: [`peers`] only carries players' traffic, and requests to an owner.

mod adoption;
mod answering;
mod claims;
pub(crate) mod deploys;
mod membership;
mod news;
mod peers;
mod players;
mod routing;
mod steering;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use tokio::net::TcpListener;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub(crate) use self::answering::Ask;
use self::claims::Claims;
pub(crate) use self::claims::{Hold, Key};
pub(crate) use self::membership::{Member, Tenure};
use self::membership::{Report, Roll};
pub(crate) use self::news::{News, Tiding};
pub(crate) use self::peers::Service;
pub(crate) use self::routing::Routed;
pub(crate) use self::steering::{Detour, Stage, Steering};
use crate::games::Games;
use crate::http::App;
use crate::identity::{random_hex, random_instance};
use crate::server::Services;
use crate::store::{DataFolder, Store};
use crate::{Database, StartError, StoreError};

/// A row of `nodes` is a lease, and a claim goes with it. `key` is what other nodes must show to it.
pub(crate) const TABLES: &str = r#"
    CREATE TABLE nodes (
        id BIGINT PRIMARY KEY,
        address TEXT NOT NULL,
        key TEXT NOT NULL,
        until TIMESTAMPTZ NOT NULL,
        report TEXT NOT NULL
    );
    CREATE TABLE claims (
        game TEXT NOT NULL,
        key TEXT NOT NULL,
        node BIGINT NOT NULL REFERENCES nodes ON DELETE CASCADE,
        PRIMARY KEY (game, key)
    );
    CREATE INDEX claims_by_node ON claims (node);"#;

const CLAIMING_CONNECTIONS: u32 = 6;

/// How a server takes part in a cluster.
#[derive(Clone, Debug)]
pub struct ClusterConfig {
    pub database: Database,
    /// Where other nodes connect. By default, a free port at the address from which the database is reached.
    pub peer_listen: Option<SocketAddr>,
    /// The `HOST:PORT` by which they reach that, if it differs.
    pub peer_address: Option<String>,
    /// How long a node that cannot reach the database goes on, and the others wait for it.
    pub lease: Duration,
}

/// One run of one server. It is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct NodeId(pub i64);

impl NodeId {
    /// What the database lists its sessions as.
    fn session(self) -> String {
        format!("tickroom {:016x}", self.0)
    }
}

pub(crate) struct Cluster {
    pub id: NodeId,
    pub tenure: Arc<Tenure>,
    /// Cancelled once other nodes have taken this one's lease.
    pub ousted: CancellationToken,
    games: Games,
    lease: Duration,
    key: String,
    pool: PgPool,
    /// Apart from the other, so that no rush of joins holds up the lease.
    lifeline: PgPool,
    roll: watch::Sender<Roll>,
    report: Mutex<Report>,
    /// Asks for a heartbeat now.
    pulse: Notify,
    /// The rooms sent to each node since its load was read.
    placed: Mutex<HashMap<NodeId, u32>>,
    /// When each last failed to answer.
    silent: Mutex<HashMap<NodeId, Instant>>,
    claims: Claims,
    /// The epochs as of which this node has every build, and no room is without a node.
    followed: tokio::sync::Mutex<u32>,
    settled: watch::Sender<u32>,
    routers: Mutex<HashMap<Service, Router>>,
    listener: Mutex<Option<TcpListener>>,
    /// Ends its dealings with other nodes.
    closing: CancellationToken,
}

impl Cluster {
    /// Opens the store and takes a lease. Nothing is sent here until [`Cluster::start`].
    pub async fn join(
        config: &ClusterConfig,
        (games, folder): (Games, &DataFolder),
        max_result_bytes: u64,
    ) -> Result<(Arc<Cluster>, Store), StartError> {
        let id = NodeId(random_instance());
        let database = config.database.as_session(&id.session(), config.lease / 2);
        let store = Store::shared(&database, id, max_result_bytes).await?;
        let (pool, lifeline) = (database.pool(CLAIMING_CONNECTIONS), database.pool(3));
        let (listener, address) = peers::listen(config, &pool).await?;
        let cluster = Arc::new(Cluster {
            id,
            tenure: Arc::new(Tenure::lapsed()),
            ousted: CancellationToken::new(),
            games,
            lease: config.lease,
            key: random_hex::<24>(),
            pool,
            lifeline,
            roll: watch::Sender::default(),
            report: Mutex::default(),
            pulse: Notify::new(),
            placed: Mutex::default(),
            silent: Mutex::default(),
            claims: Claims::default(),
            followed: tokio::sync::Mutex::default(),
            settled: watch::Sender::default(),
            routers: Mutex::default(),
            listener: Mutex::new(Some(listener)),
            closing: CancellationToken::new(),
        });
        cluster.enlist(&address, folder.succeed(id)?).await.map_err(StoreError::from)?;
        tracing::info!(
            "joined the cluster on {:?}; other nodes reach this one at {address}",
            config.database
        );
        Ok((cluster, store))
    }

    /// Takes up the rooms that no node has, and from then on its share of everything.
    pub async fn start(self: &Arc<Cluster>, services: &Services, app: Arc<App>) {
        let listener = self.listener.lock().take().expect("it starts once");
        self.spawn(Arc::clone(self).answer_peers(listener, services.clone(), app));
        self.spawn(Arc::clone(self).keep_listening());
        self.report.lock().is_ready = true;
        // If either fails, it is tried again in a moment.
        self.beat().await.ok();
        self.settle(services).await.ok();
        self.spawn(Arc::clone(self).keep_tending(services.clone()));
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.closing.clone().run_until_cancelled_owned(task));
    }

    /// Takes nothing more from other nodes. The lease goes on until [`Cluster::leave`].
    pub fn close(&self) {
        self.report.lock().is_ready = false;
        self.closing.cancel();
        self.pulse.notify_one();
    }

    /// Lets go of what would keep the server's parts alive.
    pub fn forget(&self) {
        self.routers.lock().clear();
        self.games.clear();
    }
}
