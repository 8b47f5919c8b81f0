//! The database: its connections, the versions of its tables, and the epoch.
//!
//! No worker ever waits for it. Rooms put their saves and results in the [`queue`], which is
//! written in batches. Queries keep to the SQL that SQLite and PostgreSQL share.

pub(crate) mod backup;
mod blame;
pub(crate) mod builds;
mod folder;
mod queue;
pub(crate) mod results;
pub(crate) mod rooms;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, SqlSafeStr, Sqlite, SqlitePool};
use tickroom_room::Epoch;

pub(crate) use self::blame::{Marker, Markers};
pub(crate) use self::folder::{DATABASE, DataFolder};
use self::queue::Queue;
pub(crate) use self::queue::Receipt;
use self::turns::Turns;

pub(crate) type Transaction = sqlx::Transaction<'static, Sqlite>;

/// So that one long read, such as of a large save, holds up no join.
const READERS: u32 = 4;

const TABLES: &str = "
    CREATE TABLE server (epoch BIGINT NOT NULL, runs BIGINT NOT NULL);
    INSERT INTO server VALUES (0, 0);";

/// The statements that make each version from the one before. A released one never changes.
const MIGRATIONS: &[&[&str]] = &[
    &[TABLES, rooms::TABLES, results::TABLES, builds::TABLES],
    &[crate::players::TABLES],
    &[crate::players::ratings::TABLE],
    &[crate::replays::TABLES, crate::replays::editions::TABLES, crate::boards::TABLES],
    &[
        crate::players::sanctions::TABLE,
        crate::agents::passes::TABLE,
        crate::brain::spending::TABLE,
        crate::replays::BY_TIME,
        crate::admin::TABLES[0],
        crate::admin::TABLES[1],
    ],
];

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the data folder {} is in use by {holder}", folder.display())]
    InUse { folder: PathBuf, holder: String },
    #[error("cannot use the data folder {}: {error}", folder.display())]
    Folder { folder: PathBuf, error: std::io::Error },
    #[error("the database was made by a newer or different version of Tickroom")]
    OtherVersion,
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> StoreError {
        StoreError::Database(error)
    }
}

pub(crate) struct Store {
    /// One connection, so that whoever has it is the only writer.
    writer: SqlitePool,
    /// Reads go on while a write waits for the disk.
    reader: SqlitePool,
    queue: Queue,
    turns: Turns,
    epoch: AtomicU32,
    max_result_bytes: u64,
}

impl Store {
    /// Opens or makes the database, and brings its tables up to this version.
    pub async fn open(file: &Path, max_result_bytes: u64) -> Result<Store, StoreError> {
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

        let writer = pool.clone().connect_with(options.clone()).await?;
        migrator().run(&writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) | MigrateError::VersionMismatch(_) => {
                StoreError::OtherVersion
            }
            error => StoreError::Database(error.into()),
        })?;
        let reader = pool.max_connections(READERS).connect_with(options).await?;
        let (queue, epoch) = (Queue::default(), AtomicU32::new(0));
        Ok(Store { writer, reader, queue, turns: Turns::default(), epoch, max_result_bytes })
    }

    /// Raises the epoch, and settles the blame if the last run crashed. Returns the instances of
    /// the rooms that were blamed.
    pub async fn begin_run(&self, markers: &Markers) -> Result<Vec<i64>, StoreError> {
        let mut transaction = self.begin().await?;
        let run: i64 = sqlx::query_scalar("UPDATE server SET runs = runs + 1 RETURNING runs")
            .fetch_one(&mut *transaction)
            .await?;
        let suspects = markers.suspects(run - 1);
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

    pub fn reader(&self) -> &SqlitePool {
        &self.reader
    }

    /// Holds up every save until it ends, so keep it short. Its commit is synced.
    pub async fn begin(&self) -> sqlx::Result<Transaction> {
        self.writer.begin().await
    }

    /// For a transaction after which rooms may be at earlier ticks than players have seen.
    pub async fn commit_new_epoch(&self, mut transaction: Transaction) -> sqlx::Result<()> {
        let epoch = sqlx::query_scalar("UPDATE server SET epoch = epoch + 1 RETURNING epoch")
            .fetch_one(&mut *transaction)
            .await?;
        transaction.commit().await?;
        self.epoch.fetch_max(epoch, Ordering::Relaxed);
        Ok(())
    }

    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
    }
}

fn migrator() -> Migrator {
    let migration = |(version, statements): (i64, &&[&str])| {
        let sql = AssertSqlSafe(statements.concat()).into_sql_str();
        Migration::new(version, "tables".into(), MigrationType::Simple, sql, false)
    };
    Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect())
}
