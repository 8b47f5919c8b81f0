//! Copies a data folder, whether or not a server is running on it.
//!
//! `VACUUM INTO` reads in one transaction, so the copy is the database as of one commit. Under a
//! write-ahead log a reader holds up no writer.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};
use tempfile::TempDir;

use super::folder::{self, DATABASE, NODE};
use crate::admin::OwnerToken;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("there is no database in {}", .0.display())]
    NoDatabase(PathBuf),
    #[error("the data of {} is in PostgreSQL", .0.display())]
    Shared(PathBuf),
    #[error("{} exists, and a backup replaces nothing", .0.display())]
    Exists(PathBuf),
    #[error("cannot write the backup: {0}")]
    Files(#[from] io::Error),
    #[error("cannot copy the database: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the copy of the database is damaged: {0}")]
    Damaged(String),
}

/// What a copy of the database holds.
#[derive(Debug, Serialize)]
pub struct Copied {
    pub bytes: u64,
    /// By table.
    pub rows: BTreeMap<String, i64>,
}

/// A backup in the making, hidden beside its destination. Dropping it leaves nothing behind.
pub struct Backup {
    data: PathBuf,
    out: PathBuf,
    draft: TempDir,
}

impl Backup {
    pub fn begin(data: &Path, out: &Path) -> Result<Backup, BackupError> {
        if data.join(NODE).try_exists()? {
            return Err(BackupError::Shared(data.to_owned()));
        }
        if !data.join(DATABASE).try_exists()? {
            return Err(BackupError::NoDatabase(data.to_owned()));
        }
        ensure_absent(out)?;
        // SQLite would take a relative path that starts with `file:` for a URI.
        let (data, out) = (std::path::absolute(data)?, std::path::absolute(out)?);
        let parent = out.parent().unwrap_or(&out);
        fs::create_dir_all(parent)?;
        let draft = tempfile::Builder::new().prefix(".tickroom-backup-").tempdir_in(parent)?;
        Ok(Backup { data, out, draft })
    }

    /// The slow part. It borrows nothing, so that the backup can be dropped meanwhile.
    pub fn copier(&self) -> impl FnOnce() -> Result<Copied, BackupError> + Send + use<> {
        let (from, to) = (self.data.clone(), self.folder());
        move || copy(&from, &to)
    }

    /// Puts the copy in place, all at once.
    pub fn finish(self) -> Result<(), BackupError> {
        sync_folder(&self.folder())?;
        // A rename replaces no file, and no folder that has anything in it.
        fs::rename(self.folder(), &self.out)?;
        Ok(self.out.parent().map_or(Ok(()), sync_folder)?)
    }

    fn folder(&self) -> PathBuf {
        self.draft.path().join("data")
    }
}

fn ensure_absent(out: &Path) -> Result<(), BackupError> {
    out.symlink_metadata().map_or(Ok(()), |_| Err(BackupError::Exists(out.to_owned())))
}

/// The folder's other files describe a running process, and a server makes its own.
fn copy(from: &Path, to: &Path) -> Result<Copied, BackupError> {
    folder::create(to)?;
    match fs::read(OwnerToken::path(from)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        token => {
            let mut file = create_private(&OwnerToken::path(to))?;
            file.write_all(&token?)?;
            file.sync_all()?;
        }
    }

    let database = to.join(DATABASE);
    let file = create_private(&database)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let rows = runtime.block_on(async {
        let name = database.to_str().ok_or_else(|| io::Error::other("its path is not UTF-8"))?;
        let mut source = read_only(&from.join(DATABASE)).connect().await?;
        sqlx::query("VACUUM INTO $1").bind(name).execute(&mut source).await?;
        source.close().await?;
        verify(&database).await
    })?;
    file.sync_all()?;
    Ok(Copied { bytes: file.metadata()?.len(), rows })
}

pub(crate) fn read_only(database: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(database).read_only(true).disable_statement_logging()
}

/// Checks every page and index, and counts each table's rows.
async fn verify(database: &Path) -> Result<BTreeMap<String, i64>, BackupError> {
    let mut copy = read_only(database).connect().await?;
    let verdict: String =
        sqlx::query_scalar("PRAGMA integrity_check(1)").fetch_one(&mut copy).await?;
    if verdict != "ok" {
        return Err(BackupError::Damaged(verdict));
    }
    let listing = "SELECT name FROM sqlite_schema WHERE type = 'table'";
    let mut rows = BTreeMap::new();
    for table in sqlx::query_scalar::<_, String>(listing).fetch_all(&mut copy).await? {
        let count = format!("SELECT count(*) FROM \"{}\"", table.replace('"', "\"\""));
        rows.insert(table, sqlx::query_scalar(AssertSqlSafe(count)).fetch_one(&mut copy).await?);
    }
    copy.close().await?;
    Ok(rows)
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Windows cannot open a folder as a file.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
