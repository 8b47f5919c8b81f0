//! The file system that a folder, and its resolver, read: the disk, or files in memory.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};

use crate::spelling::{composed_path, on_disk};

#[derive(Clone)]
pub(crate) enum Files {
    Disk(FileSystemOs),
    Memory(Arc<BTreeMap<PathBuf, Vec<u8>>>),
}

impl FileSystem for Files {
    fn new() -> Self {
        Self::Memory(Arc::default())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self {
            Self::Disk(disk) => disk.read(&on_disk(path)),
            Self::Memory(files) => files.get(path).cloned().ok_or(io::ErrorKind::NotFound.into()),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        FileSystemOs::validate_string(self.read(path)?)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self {
            Self::Disk(disk) => disk.metadata(&on_disk(path)),
            Self::Memory(files) => {
                let found = files.keys().find(|file| file.starts_with(path));
                let is_file = found.ok_or(io::ErrorKind::NotFound)? == path;
                Ok(FileMetadata::new(is_file, !is_file, false))
            }
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self {
            Self::Disk(disk) => disk.symlink_metadata(&on_disk(path)),
            Self::Memory(_) => self.metadata(path),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        match self {
            Self::Disk(disk) => disk.read_link(&on_disk(path)),
            Self::Memory(_) => Err(io::Error::from(io::ErrorKind::InvalidInput).into()),
        }
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        match self {
            Self::Disk(_) => dunce::canonicalize(on_disk(path)).map(|real| composed_path(&real)),
            Self::Memory(_) => Ok(path.to_owned()),
        }
    }
}
