//! Copies a data folder's database into PostgreSQL, in one transaction.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, PgConnection, SqlitePool};

use super::{DATABASE, DataFolder, Database, Pool, Store, StoreError, tables};

const CHUNK_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("there is no database in {}", .0.display())]
    NoDatabase(PathBuf),
    #[error("the database {0:?} has been used already, and a move replaces nothing")]
    Used(Box<Database>),
    #[error("only {copied} of the {rows} rows of `{table}` arrived, so nothing was moved")]
    Short { table: String, rows: u64, copied: u64 },
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<sqlx::Error> for MoveError {
    fn from(error: sqlx::Error) -> MoveError {
        MoveError::Store(error.into())
    }
}

/// Returns how many rows each table has. No server may be running on the folder, which keeps its copy.
pub fn move_data(data: &Path, database: &Database) -> Result<BTreeMap<String, u64>, MoveError> {
    if !data.join(DATABASE).is_file() {
        return Err(MoveError::NoDatabase(data.into()));
    }
    let folder = DataFolder::take(Some(data))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| super::folder::unusable(data, error))?.block_on(async {
        database.check().await?;
        let (source, target) = (Store::on_disk(&folder.database(), 0).await?, database.pool(1));
        tables::migrate(&Pool::Postgres(target.clone())).await?;
        let Pool::Sqlite(from) = source.reader() else { unreachable!("it is on the disk") };

        let mut transaction = target.begin().await?;
        let unused = sqlx::query("DELETE FROM server WHERE epoch = 0").execute(&mut *transaction).await?;
        if unused.rows_affected() == 0 {
            return Err(MoveError::Used(database.clone().into()));
        }
        let listing = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '*sql[ix]*'";
        let mut counts = BTreeMap::new();
        for table in sqlx::query_scalar::<_, String>(listing).fetch_all(from).await? {
            counts.insert(table.clone(), copy_table(from, &mut transaction, table).await?);
        }
        // A folder that a deploy has superseded must not come back as news.
        let seen = "INSERT INTO seen_folders SELECT game, hash FROM folders WHERE hash IS NOT NULL; ANALYZE";
        sqlx::raw_sql(seen).execute(&mut *transaction).await?;
        transaction.commit().await?;
        source.close().await;
        folder.mark_shared()?;
        Ok(counts)
    })
}

/// SQLite writes each row as the line of CSV that PostgreSQL reads.
async fn copy_table(
    from: &SqlitePool,
    to: &mut PgConnection,
    table: String,
) -> Result<u64, MoveError> {
    let columns =
        sqlx::query_as("SELECT name, type FROM pragma_table_info($1) ORDER BY cid").bind(&table);
    let columns: Vec<(String, String)> = columns.fetch_all(from).await?;
    let cell = |(name, sort): &(String, String)| {
        let text = match &**sort {
            "TEXT" => format!(r#"'"' || replace("{name}", '"', '""') || '"'"#),
            "BYTEA" => format!(r#"'\x' || hex("{name}")"#),
            _ => format!(r#"quote("{name}")"#),
        };
        format!(r#"iif("{name}" IS NULL, '', {text})"#)
    };
    let line = Vec::from_iter(columns.iter().map(cell)).join(" || ',' || ");
    let mut lines =
        sqlx::query_scalar::<_, String>(AssertSqlSafe(format!("SELECT {line} FROM {table}")))
            .fetch(from);

    let mut copy = to.copy_in_raw(&format!("COPY {table} FROM STDIN (FORMAT csv)")).await?;
    let (mut chunk, mut rows) = (Vec::new(), 0);
    while let Some(line) = lines.try_next().await? {
        chunk.extend(line.bytes().chain(*b"\n"));
        rows += 1;
        if chunk.len() >= CHUNK_BYTES {
            copy.send(std::mem::take(&mut chunk)).await?;
        }
    }
    copy.send(chunk).await?;
    let copied = copy.finish().await?;
    if copied == rows { Ok(rows) } else { Err(MoveError::Short { table, rows, copied }) }
}
