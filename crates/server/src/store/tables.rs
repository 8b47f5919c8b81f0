//! The versions of the tables, which are the same in both databases.

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::{Pool, StoreError, builds, results, rooms};

const SERVER: &str = "
    CREATE TABLE server (epoch BIGINT NOT NULL, runs BIGINT NOT NULL);
    INSERT INTO server VALUES (0, 0);";

/// The statements that make each version from the one before. A released one never changes.
const MIGRATIONS: &[&[&str]] = &[
    &[SERVER, rooms::TABLES, results::TABLES, builds::TABLES],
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

/// Those that only PostgreSQL has, which are numbered from 1001.
const CLUSTER_MIGRATIONS: &[&[&str]] = &[&[crate::cluster::TABLES, builds::SEEN_FOLDERS]];

pub(super) async fn migrate(pool: &Pool) -> Result<(), StoreError> {
    let migrator = |versions: Vec<(i64, &&[&str])>, text: &str| {
        let migration = |(version, statements): (i64, &&[&str])| {
            let sql = AssertSqlSafe(statements.concat().replace(" TEXT", text)).into_sql_str();
            Migration::new(version, "tables".into(), MigrationType::Simple, sql, false)
        };
        Migrator::with_migrations(versions.into_iter().map(migration).collect())
    };
    let shared = (1..).zip(MIGRATIONS);
    let migrated = match pool {
        Pool::Sqlite(pool) => migrator(shared.collect(), " TEXT").run(pool).await,
        // Text is ordered by its bytes, as in SQLite, whatever the database's locale.
        Pool::Postgres(pool) => {
            let all = shared.chain((1001..).zip(CLUSTER_MIGRATIONS)).collect();
            migrator(all, " TEXT COLLATE \"C\"").run(pool).await
        }
    };
    migrated.map_err(|error| match error {
        MigrateError::VersionMissing(_) | MigrateError::VersionMismatch(_) => {
            StoreError::OtherVersion
        }
        error => StoreError::Database(error.into()),
    })
}
