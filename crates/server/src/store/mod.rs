//! The database: its connections, the order of its writers, and the epoch.
//!
//! No worker ever waits for it. Rooms put their saves and results in the [`queue`], which is
//! written in batches. Queries keep to the SQL that SQLite and PostgreSQL share.

pub(crate) mod backup;
mod blame;
pub(crate) mod builds;
mod connection;
mod folder;
mod postgres;
mod queue;
pub(crate) mod results;
pub(crate) mod rooms;
mod tables;
pub(crate) mod transfer;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::ConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use tickroom_room::Epoch;

pub(crate) use self::blame::{Marker, Markers};
pub(crate) use self::connection::{Arg, Connection, Pool, Row, args};
pub(crate) use self::folder::{DATABASE, DataFolder};
pub use self::postgres::{Database, InvalidDatabase};
use self::queue::Queue;
pub(crate) use self::queue::Receipt;
use self::turns::Turns;
use crate::cluster::NodeId;

/// So that one long read, such as of a large save, holds up no join.
const READERS: u32 = 4;
/// Players' writes, rooms' saves and a deploy, and one to spare.
const POSTGRES_WRITERS: u32 = 4;
/// The key of PostgreSQL's advisory lock: "tickroom".
const WRITE_LOCK: i64 = i64::from_be_bytes(*b"tickroom");

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the data folder {} is in use by {holder}", folder.display())]
    InUse { folder: PathBuf, holder: String },
    #[error("cannot use the data folder {}: {error}", folder.display())]
    Folder { folder: PathBuf, error: std::io::Error },
    #[error("the data of {} is in PostgreSQL", .0.display())]
    Shared(PathBuf),
    #[error("the database was made by a newer or different version of Tickroom")]
    OtherVersion,
    #[error("cannot connect to the database {database}: {error}")]
    Unreachable { database: String, error: sqlx::Error },
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> StoreError {
        StoreError::Database(error)
    }
}

pub(crate) struct Store {
    /// For SQLite one connection, so that whoever has it is the only writer.
    writer: Pool,
    /// Reads go on while a write waits for the disk.
    reader: Pool,
    /// On PostgreSQL: the node without whose lease nothing is written.
    node: Option<NodeId>,
    queue: Queue,
    turns: Turns,
    epoch: AtomicU32,
    max_result_bytes: u64,
}

impl Store {
    /// Opens or makes the database, and brings its tables up to this version.
    pub async fn on_disk(file: &Path, max_result_bytes: u64) -> Result<Store, StoreError> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .disable_statement_logging()
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            // The log that a large deploy leaves behind shrinks back to this.
            .pragma("journal_size_limit", "16777216");
        let pool = SqlitePoolOptions::new()
            .max_connections(1)
            .test_before_acquire(false)
            .idle_timeout(None)
            .max_lifetime(None);
        let writer = Pool::Sqlite(pool.clone().connect_with(options.clone()).await?);
        tables::migrate(&writer).await?;
        let reader = Pool::Sqlite(pool.max_connections(READERS).connect_with(options).await?);
        Ok(Store::new((writer, reader), None, max_result_bytes))
    }

    /// The same on PostgreSQL. Nothing can be written until `node` has enlisted.
    pub async fn shared(
        database: &Database,
        node: NodeId,
        max_result_bytes: u64,
    ) -> Result<Store, StoreError> {
        database.check().await?;
        let [writer, reader] =
            [POSTGRES_WRITERS, 2 * READERS].map(|most| Pool::Postgres(database.pool(most)));
        tables::migrate(&writer).await?;
        Ok(Store::new((writer, reader), Some(node), max_result_bytes))
    }

    fn new((writer, reader): (Pool, Pool), node: Option<NodeId>, max_result_bytes: u64) -> Store {
        let (queue, turns, epoch) = Default::default();
        Store { writer, reader, node, queue, turns, epoch, max_result_bytes }
    }

    /// Raises the epoch, and settles the blame if the last run crashed. Returns the instances of
    /// the rooms that were blamed.
    pub async fn begin_run(&self, markers: &Markers) -> Result<Vec<i64>, StoreError> {
        let mut transaction = self.begin().await?;
        let run: i64 =
            transaction.value("UPDATE server SET runs = runs + 1 RETURNING runs", args![]).await?;
        let suspects = match self.node {
            None => markers.suspects(|last| last == run - 1),
            // Other nodes' runs have come between, and how this one died says nothing of their rooms.
            Some(_) => markers.suspects(|_| true).filter(|rooms| !rooms.is_empty()),
        };
        if let Some(suspects) = &suspects {
            rooms::blame(&mut transaction, suspects).await?;
        }
        self.commit_new_epoch(transaction).await?;
        markers.begin_run(run);
        Ok(suspects.unwrap_or_default())
    }

    pub fn epoch(&self) -> Epoch {
        Epoch(self.epoch.load(Ordering::Relaxed))
    }

    /// Reads the epoch, which another node may have raised.
    pub async fn learn_epoch(&self) -> sqlx::Result<Epoch> {
        let epoch: i64 =
            self.reader.acquire().await?.value("SELECT epoch FROM server", args![]).await?;
        self.epoch.fetch_max(epoch as u32, Ordering::Relaxed);
        Ok(Epoch(epoch as u32))
    }

    pub fn reader(&self) -> &Pool {
        &self.reader
    }

    /// Holds up every other such transaction, on any node, so keep it short. Its commit is synced.
    pub async fn begin(&self) -> sqlx::Result<Connection> {
        let mut transaction = self.begin_fenced().await?;
        self.lock(&mut transaction, true).await?;
        Ok(transaction)
    }

    /// For the saves of this node's own rooms. The lease cannot be taken until it ends, and it fails if that has been.
    async fn begin_fenced(&self) -> sqlx::Result<Connection> {
        let mut transaction =
            self.writer.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        if let Some(NodeId(node)) = self.node {
            let lease = transaction
                .one::<()>("SELECT 1 FROM nodes WHERE id = $1 FOR KEY SHARE", args![node])
                .await?;
            lease.ok_or_else(|| {
                sqlx::Error::InvalidArgument("this node has lost its lease".into())
            })?;
        }
        Ok(transaction)
    }

    /// Saved fields need not be written alone, since only one node at a time has a player's.
    async fn lock(&self, transaction: &mut Connection, is_alone: bool) -> sqlx::Result<()> {
        if self.node.is_some() {
            let sql = if is_alone {
                "SELECT pg_advisory_xact_lock($1)"
            } else {
                "SELECT pg_advisory_xact_lock_shared($1)"
            };
            transaction.run(sql, args![WRITE_LOCK]).await?;
        }
        Ok(())
    }

    /// For a transaction after which rooms may be at earlier ticks than players have seen.
    pub async fn commit_new_epoch(&self, mut transaction: Connection) -> sqlx::Result<()> {
        let epoch: i64 = transaction
            .value("UPDATE server SET epoch = epoch + 1 RETURNING epoch", args![])
            .await?;
        transaction.commit().await?;
        self.epoch.fetch_max(epoch as u32, Ordering::Relaxed);
        Ok(())
    }

    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}
