//! Reaching the PostgreSQL database that several servers share.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

use super::StoreError;

const CONNECT_PATIENCE: Duration = Duration::from_secs(3);
/// A connection that has been idle for longer may not have heard of a restart.
const TRUSTED_IDLE: Duration = Duration::from_millis(750);

/// From a `postgres://` URL. It shows no password.
#[derive(Clone)]
pub struct Database(PgConnectOptions);

#[derive(Debug, thiserror::Error)]
#[error(
    "a database is a URL such as postgres://USER:PASSWORD@HOST/NAME, with any special characters percent-encoded"
)]
pub struct InvalidDatabase;

impl FromStr for Database {
    type Err = InvalidDatabase;

    fn from_str(url: &str) -> Result<Database, InvalidDatabase> {
        let url = Some(url.trim())
            .filter(|url| url.starts_with("postgres://") || url.starts_with("postgresql://"));
        let options: PgConnectOptions =
            url.and_then(|url| url.parse().ok()).ok_or(InvalidDatabase)?;
        Ok(Database(options.disable_statement_logging()))
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.0.get_database().unwrap_or(self.0.get_username());
        write!(f, "{name} at {}:{}", self.0.get_host(), self.0.get_port())
    }
}

impl Database {
    /// For one node, whose sessions the others know by this name. A transaction in which it falls
    /// silent is ended, so that a frozen node keeps no lock.
    pub(crate) fn as_session(&self, name: &str, silence: Duration) -> Database {
        let settings = [("idle_in_transaction_session_timeout", silence.as_millis())];
        Database(self.0.clone().application_name(name).options(settings))
    }

    /// A pool would go on trying, and then say only that it had timed out.
    pub(crate) async fn check(&self) -> Result<(), StoreError> {
        let unreachable = |error| StoreError::Unreachable { database: format!("{self:?}"), error };
        let connection = tokio::time::timeout(CONNECT_PATIENCE * 3, self.0.connect()).await;
        let connection =
            connection.map_err(|late| unreachable(std::io::Error::from(late).into()))?;
        Ok(connection.map_err(unreachable)?.close().await?)
    }

    pub(crate) fn pool(&self, most: u32) -> PgPool {
        PgPoolOptions::new()
            .max_connections(most)
            .acquire_timeout(CONNECT_PATIENCE)
            .test_before_acquire(false)
            .before_acquire(|connection, meta| {
                Box::pin(async move {
                    Ok(meta.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok())
                })
            })
            .connect_lazy_with(self.0.clone())
    }
}
