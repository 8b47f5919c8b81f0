//! The data folder: the files in it, and the lock that keeps a second server out.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{process, thread};

use tempfile::TempDir;

use super::StoreError;
use crate::cluster::NodeId;
use crate::log::printable;

/// A server that was killed a moment ago keeps its lock until the system has cleared it away.
const PATIENCE: Duration = Duration::from_millis(500);
const RETRY_GAP: Duration = Duration::from_millis(10);

pub(crate) const DATABASE: &str = "tickroom.db";

/// Apart from the lock, since Windows lets nobody else read a locked file.
const HOLDER: &str = "server.txt";

/// The folder has this if its data is in PostgreSQL. It names the last node that ran on it, if any has.
pub(super) const NODE: &str = "node.txt";

pub(crate) struct DataFolder {
    path: PathBuf,
    /// The system unlocks it when the process ends, however that happens.
    _lock: File,
    _temporary: Option<TempDir>,
}

impl DataFolder {
    /// Makes the folder if need be, and takes it. With no path, it takes a temporary one.
    pub fn take(path: Option<&Path>) -> Result<DataFolder, StoreError> {
        let (path, temporary) = match path {
            Some(path) => (path.to_owned(), None),
            None => {
                let made = tempfile::Builder::new().prefix("tickroom-").tempdir();
                let made = made.map_err(|error| unusable(&std::env::temp_dir(), error))?;
                (made.path().join("data"), Some(made))
            }
        };
        match create(&path).and_then(|()| lock(&path)) {
            Ok(Some(lock)) => Ok(DataFolder { path, _lock: lock, _temporary: temporary }),
            Ok(None) => Err(StoreError::InUse { holder: holder(&path), folder: path }),
            Err(error) => Err(unusable(&path, error)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn database(&self) -> PathBuf {
        self.path.join(DATABASE)
    }

    /// Whatever SQLite file a cluster's folder has is out of date.
    pub fn ensure_unshared(&self) -> Result<(), StoreError> {
        if self.path.join(NODE).exists() {
            Err(StoreError::Shared(self.path.clone()))
        } else {
            Ok(())
        }
    }

    pub(super) fn mark_shared(&self) -> Result<(), StoreError> {
        fs::write(self.path.join(NODE), "").map_err(|error| unusable(&self.path, error))
    }

    /// Notes this run's node, and returns the last run's, which the lock shows to have ended.
    pub fn succeed(&self, node: NodeId) -> Result<Option<NodeId>, StoreError> {
        let file = self.path.join(NODE);
        let former = fs::read_to_string(&file).ok().and_then(|text| text.parse().ok());
        fs::write(file, node.0.to_string()).map_err(|error| unusable(&self.path, error))?;
        Ok(former.map(NodeId))
    }

    /// Leaves word of who has the folder, for a second server to report.
    pub fn sign(&self, address: SocketAddr) -> Result<(), StoreError> {
        let holder = format!("process {}, which listens on {address}\n", process::id());
        fs::write(self.path.join(HOLDER), holder).map_err(|error| unusable(&self.path, error))
    }
}

pub(super) fn unusable(folder: &Path, error: io::Error) -> StoreError {
    StoreError::Folder { folder: folder.to_owned(), error }
}

/// Saves hold what players must not see, so a new folder is private and kept out of git.
pub(super) fn create(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    fs::write(path.join(".gitignore"), "*\n")
}

/// `None` if another server has it.
fn lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).write(true).truncate(false).open(path.join("lock"))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() > PATIENCE => return Ok(None),
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY_GAP),
        }
    }
}

fn holder(path: &Path) -> String {
    let signed = fs::read_to_string(path.join(HOLDER)).ok().filter(|text| !text.is_empty());
    signed.map_or_else(|| "another server".into(), |text| printable(&text))
}
