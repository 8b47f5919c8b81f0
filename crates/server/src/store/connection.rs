//! A connection to either database, and the one way to query it.

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, PgPool, Postgres, SqlSafeStr, Sqlite, SqlitePool, Transaction};
use tickroom_room::PlayerId;

/// A network that drops packets ends no statement by itself.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(crate) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// Dropping one that has a transaction open rolls that back.
pub(crate) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
    InSqlite(Transaction<'static, Sqlite>),
    InPostgres(Transaction<'static, Postgres>),
}

/// PostgreSQL is strict: a `BOOLEAN` is a `bool`, and a sum must be cast to `BIGINT`.
pub(crate) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send
{
}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send> Row for T {}

/// A statement's parameter.
#[derive(Clone, Copy)]
pub(crate) enum Arg<'a> {
    Bytes(&'a [u8]),
    Text(Option<&'a str>),
    Whole(Option<i64>),
    Number(f64),
    Truth(bool),
}

macro_rules! arg_from {
    ($($value:ident: $type:ty => $arg:expr,)*) => {$(
        impl<'a> From<&'a $type> for Arg<'a> {
            fn from($value: &'a $type) -> Arg<'a> {
                $arg
            }
        }
    )*};
}

arg_from! {
    player: PlayerId => Arg::Bytes(&player.0),
    bytes: &[u8] => Arg::Bytes(bytes),
    bytes: Vec<u8> => Arg::Bytes(bytes),
    text: str => Arg::Text(Some(text)),
    text: &str => Arg::Text(Some(text)),
    text: String => Arg::Text(Some(text)),
    text: Option<String> => Arg::Text(text.as_deref()),
    whole: i64 => Arg::Whole(Some(*whole)),
    whole: u32 => Arg::Whole(Some((*whole).into())),
    whole: Option<u32> => Arg::Whole(whole.map(i64::from)),
    number: f64 => Arg::Number(*number),
    truth: bool => Arg::Truth(*truth),
}

macro_rules! args {
    ($($arg:expr),* $(,)?) => { &[$($crate::store::Arg::from(&$arg)),*] };
}
pub(crate) use args;

/// Binds the arguments and evaluates `$body`, which is compiled for each database.
macro_rules! on_either {
    ($connection:expr, $sql:expr, $args:expr, |$query:ident, $to:ident| $body:expr) => {
        match $connection {
            Connection::Sqlite($to) => on_either!(@ $sql, $args, $query, $to, $body),
            Connection::InSqlite($to) => on_either!(@ $sql, $args, $query, $to, $body),
            Connection::Postgres($to) => on_either!(@ $sql, $args, $query, $to, in_time(async { $body }).await),
            Connection::InPostgres($to) => on_either!(@ $sql, $args, $query, $to, in_time(async { $body }).await),
        }
    };
    (@ $sql:expr, $args:expr, $query:ident, $to:ident, $body:expr) => {{
        let $query = $args.iter().fold(sqlx::query($sql), |query, arg| match *arg {
            Arg::Bytes(bytes) => query.bind(bytes),
            // PostgreSQL takes no NUL. None is ever stored, so this only keeps a search for one from failing.
            Arg::Text(Some(text)) if text.contains('\0') => query.bind(text.replace('\0', "\u{fffd}")),
            Arg::Text(text) => query.bind(text),
            Arg::Whole(whole) => query.bind(whole),
            Arg::Number(number) => query.bind(number),
            Arg::Truth(truth) => query.bind(truth),
        });
        let $to = &mut **$to;
        $body
    }};
}

fn decode<Raw: sqlx::Row, R: for<'r> FromRow<'r, Raw>>(rows: Vec<Raw>) -> sqlx::Result<Vec<R>> {
    rows.iter().map(R::from_row).collect()
}

async fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    tokio::time::timeout(PATIENCE, work).await.map_err(std::io::Error::from)?
}

impl Connection {
    /// Returns how many rows it changed.
    pub async fn run(&mut self, sql: impl SqlSafeStr, args: &[Arg<'_>]) -> sqlx::Result<u64> {
        on_either!(self, sql, args, |query, to| query
            .execute(to)
            .await
            .map(|done| done.rows_affected()))
    }

    pub async fn all<R: Row>(
        &mut self,
        sql: impl SqlSafeStr,
        args: &[Arg<'_>],
    ) -> sqlx::Result<Vec<R>> {
        on_either!(self, sql, args, |query, to| decode(query.fetch_all(to).await?))
    }

    pub async fn one<R: Row>(
        &mut self,
        sql: impl SqlSafeStr,
        args: &[Arg<'_>],
    ) -> sqlx::Result<Option<R>> {
        Ok(self.all(sql, args).await?.pop())
    }

    /// The one value of a row that must be there.
    pub async fn value<T>(&mut self, sql: &'static str, args: &[Arg<'_>]) -> sqlx::Result<T>
    where
        (T,): Row,
    {
        self.one(sql, args).await?.map(|(value,)| value).ok_or(sqlx::Error::RowNotFound)
    }

    pub async fn commit(self) -> sqlx::Result<()> {
        match self {
            Connection::InSqlite(transaction) => transaction.commit().await,
            Connection::InPostgres(transaction) => in_time(transaction.commit()).await,
            _ => unreachable!("only a transaction is committed"),
        }
    }
}

impl Pool {
    pub async fn acquire(&self) -> sqlx::Result<Connection> {
        match self {
            Pool::Sqlite(pool) => pool.acquire().await.map(Connection::Sqlite),
            Pool::Postgres(pool) => pool.acquire().await.map(Connection::Postgres),
        }
    }

    /// All that it reads is of one moment.
    pub async fn begin(&self) -> sqlx::Result<Connection> {
        self.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }

    pub(super) async fn begin_with(&self, on_postgres: &'static str) -> sqlx::Result<Connection> {
        match self {
            Pool::Sqlite(pool) => pool.begin().await.map(Connection::InSqlite),
            Pool::Postgres(pool) => {
                in_time(pool.begin_with(on_postgres)).await.map(Connection::InPostgres)
            }
        }
    }

    pub async fn all<R: Row>(&self, sql: &'static str, args: &[Arg<'_>]) -> sqlx::Result<Vec<R>> {
        self.acquire().await?.all(sql, args).await
    }

    pub async fn one<R: Row>(
        &self,
        sql: &'static str,
        args: &[Arg<'_>],
    ) -> sqlx::Result<Option<R>> {
        Ok(self.all(sql, args).await?.pop())
    }

    pub async fn close(&self) {
        match self {
            Pool::Sqlite(pool) => pool.close().await,
            // One that hangs must not hold up a stop.
            Pool::Postgres(pool) => {
                tokio::time::timeout(Duration::from_secs(1), pool.close()).await.unwrap_or_default()
            }
        }
    }
}
