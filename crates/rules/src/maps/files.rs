//! A map's files. They lie in the game's folder, where `tickroom dev` watches and a view can fetch.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::error::{BuildError, Result};
use crate::folder::{Folder, lexical};
use crate::page::is_map_asset;
use crate::source::SourceFile;

pub(super) struct File<'f> {
    /// The way from the game's folder, following no links, as a browser asks for it.
    pub name: String,
    folder: &'f Folder,
    real_path: PathBuf,
}

impl<'f> File<'f> {
    pub fn map(folder: &'f Folder, name: &str) -> Result<Self> {
        Self::find(folder, &folder.root().join(name)).map_err(|fault| {
            BuildError::new(format!("the map `{name}` {fault}"))
                .remedy("keep the map in the game's folder")
        })
    }

    /// The file that this one refers to. Maps are often downloaded, and what one reads goes to
    /// every player, so it cannot refer to a file that the page withholds.
    pub fn beside(&self, what: &str, reference: &str) -> Result<Self> {
        let folder = self.folder;
        let mut path = folder.root().join(&self.name);
        path.pop();
        let found = Self::find(folder, &path.join(reference.replace('\\', "/"))).and_then(|file| {
            let is_public = [&file.name, &folder.name(&file.real_path)]
                .into_iter()
                .all(|name| is_map_asset(name, what == "tileset"));
            is_public.then_some(file).ok_or("is a file that browsers are not given")
        });
        found.map_err(|fault| {
            self.error(format!("the {what} {reference:?} {fault}")).remedy(format!(
                "keep the {what} in the game's folder, and save the map from there"
            ))
        })
    }

    fn find(folder: &'f Folder, path: &Path) -> std::result::Result<Self, &'static str> {
        let path = lexical(path);
        if !path.starts_with(folder.root()) {
            return Err("is outside the game's folder");
        }
        let name = folder.name(&path);
        let real_path = folder.find(&name).ok_or("is missing")?;
        if !real_path.starts_with(folder.root()) {
            return Err("is a link that leaves the game's folder");
        }
        Ok(Self { name, folder, real_path })
    }

    pub fn bytes(&self) -> Result<Arc<[u8]>> {
        self.folder.read(&self.real_path)
    }

    pub fn text(&self) -> Result<Arc<SourceFile>> {
        let source = self.folder.read_source(&self.real_path)?;
        if source.text.trim().is_empty() {
            return Err(self.error("the file is empty").remedy("save it again"));
        }
        Ok(source)
    }

    pub fn error(&self, message: impl Display) -> BuildError {
        BuildError::new(format!("{}: {message}", self.name))
    }
}

/// Parses JSON, where `what` is the sort of file that it should be.
pub(super) fn parse_json<T: DeserializeOwned>(source: &Arc<SourceFile>, what: &str) -> Result<T> {
    serde_json::from_str(&source.text).map_err(|error| {
        BuildError::new(format!("this is not a valid {what}: {error}"))
            .at(source.place_in_json(error.line(), error.column()))
            .remedy("save it again from a current version of its editor")
    })
}
