//! The owner's way to the replays and builds in a database, whether or not its server is running.

use std::path::Path;

use sqlx::SqlitePool;
use tokio::runtime::Runtime;

use super::editions;
use crate::players::Db;
use crate::store::{DATABASE, Pool, args, backup};
use crate::{Database, StoreError};

pub struct Shelf {
    pool: Pool,
    runtime: Runtime,
}

impl Shelf {
    /// `None` if the folder has no database. It changes nothing there.
    pub fn open(data: &Path) -> Result<Option<Shelf>, StoreError> {
        let file = data.join(DATABASE);
        let connect =
            async { Ok(Pool::Sqlite(SqlitePool::connect_with(backup::read_only(&file)).await?)) };
        file.is_file().then(|| Shelf::on(connect)).transpose()
    }

    pub fn shared(database: &Database) -> Result<Shelf, StoreError> {
        Shelf::on(async { database.check().await.map(|()| Pool::Postgres(database.pool(1))) })
    }

    fn on(pool: impl Future<Output = Result<Pool, StoreError>>) -> Result<Shelf, StoreError> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(sqlx::Error::from)?;
        Ok(Shelf { pool: runtime.block_on(pool)?, runtime })
    }

    /// The file of a solo run, a round or a failure, in any game.
    pub fn replay(&mut self, id: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let sql =
            "SELECT CASE WHEN length(records) > 0 THEN records ELSE shown END FROM replay_files
            WHERE game IN (SELECT game FROM editions) AND id = $1";
        Ok(self.runtime.block_on(self.pool.one(sql, args![id]))?.map(|(file,)| file))
    }

    /// What `Build::from_archive` takes.
    pub fn archive(&mut self, build: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.runtime.block_on(async {
            let connection = &mut self.pool.acquire().await?;
            let sql = "SELECT game, id FROM editions WHERE build = $1";
            if let Some((game, edition)) =
                &connection.one::<(String, String)>(sql, args![build]).await?
            {
                return Ok(Some(editions::archive(&mut Db { connection, game }, edition).await?));
            }
            let deployed =
                connection.one("SELECT archive FROM builds WHERE hash = $1", args![build]).await?;
            Ok(deployed.map(|(archive,)| archive))
        })
    }
}
