//! The owner's way to the replays and builds in a data folder, whether or not its server is running.

use std::path::Path;

use sqlx::SqliteConnection;
use tokio::runtime::Runtime;

use super::editions;
use crate::StoreError;
use crate::players::Db;
use crate::store::{DATABASE, backup};

pub struct Shelf {
    connection: SqliteConnection,
    runtime: Runtime,
}

impl Shelf {
    /// `None` if the folder has no database. It changes nothing there.
    pub fn open(data: &Path) -> Result<Option<Shelf>, StoreError> {
        let database = data.join(DATABASE);
        if !database.is_file() {
            return Ok(None);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.map_err(|error| StoreError::Folder { folder: data.into(), error })?;
        let connection = runtime.block_on(backup::read(&database))?;
        Ok(Some(Shelf { connection, runtime }))
    }

    /// The file of a solo run, a round or a failure, in any game.
    pub fn replay(&mut self, id: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let query = sqlx::query_scalar(
            "SELECT CASE WHEN length(records) > 0 THEN records ELSE shown END FROM replay_files
            WHERE game IN (SELECT game FROM editions) AND id = $1",
        );
        Ok(self.runtime.block_on(query.bind(id).fetch_optional(&mut self.connection))?)
    }

    /// What `Build::from_archive` takes.
    pub fn archive(&mut self, build: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let connection = &mut self.connection;
        self.runtime.block_on(async {
            let kept = sqlx::query_as("SELECT game, id FROM editions WHERE build = $1").bind(build);
            let kept: Option<(String, String)> = kept.fetch_optional(&mut *connection).await?;
            if let Some((game, edition)) = &kept {
                return Ok(Some(editions::archive(&mut Db { connection, game }, edition).await?));
            }
            let deployed = sqlx::query_scalar("SELECT archive FROM builds WHERE hash = $1");
            Ok(deployed.bind(build).fetch_optional(connection).await?)
        })
    }
}
