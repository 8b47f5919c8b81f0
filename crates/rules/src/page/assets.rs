//! Picks a view's files from its folder, other than the modules that it imports.
//!
//! Pages, styles and media are taken for what they are. A script or a data file might as well be a tool's
//! or a test's, so it is taken only if something that is served names it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode;
use unicode_normalization::UnicodeNormalization;

use super::mentions::{Mention, mentions};
use super::privacy::{self, Secrets};
use super::{Page, content_type, html};
use crate::error::Result;
use crate::folder::Folder;
use crate::source::SourceFile;

pub(super) type Documents = Vec<(html::Scripts, Arc<SourceFile>)>;

/// The files that are served only if the view names them: their real paths, by name.
pub(super) type Undecided = BTreeMap<String, PathBuf>;

impl Page {
    /// `tilesets` are files that were read as Tiled's. It calls them `.tsx`, as TypeScript may be.
    pub(super) fn add_assets(
        &mut self,
        folder: &Folder,
        secrets: &Secrets,
        tilesets: &[String],
    ) -> Result<(Documents, Undecided)> {
        let (mut documents, mut undecided) = (Documents::new(), Undecided::new());
        let (already_read, mut is_ours) = (folder.paths_read(), HashMap::new());
        for name in folder.list(privacy::is_no_asset) {
            let Some(path) = folder.find(&name) else { continue };
            let real_name = folder.name(&path);
            let mut around = Path::new(&real_name).ancestors().skip(1).filter_map(Path::to_str);
            let is_in_ours = around.any(|dir| {
                *is_ours
                    .entry(dir.to_owned())
                    .or_insert_with(|| privacy::is_written_by_us(folder, dir))
            });
            if is_in_ours
                || secrets.imports.contains(&path)
                || real_name.split('/').any(privacy::is_no_asset)
            {
                continue;
            }
            // The map, and what the steps import, reach browsers anyway.
            if !privacy::is_plainly_for_views(&name) && !already_read.contains(&path) {
                undecided.insert(name, path);
                continue;
            }
            let body = folder.read(&path)?;
            if name.ends_with(".html") {
                let file = SourceFile::new(&name, &String::from_utf8_lossy(&body));
                documents.push((html::scripts(&file.text), file));
            }
            self.insert(&name, &content_type(&name), body);
        }
        for name in tilesets.iter().filter(|name| name.to_ascii_lowercase().ends_with(".tsx")) {
            if let Some(path) = folder.find(name) {
                self.insert(&name.nfc().to_string(), "application/xml", folder.read(&path)?);
            }
        }
        Ok((documents, undecided))
    }

    /// Adds the files that the page names, then those that these name, and so on.
    pub(super) fn add_named(&mut self, folder: &Folder, mut undecided: Undecided) -> Result<()> {
        undecided.retain(|name, _| self.get(name).is_none());
        let mut unread = Vec::from_iter(self.authored().map(|(name, _)| name.to_owned()));
        // An address in a script starts from the script, or from a page that runs it.
        let pages = unread.iter().filter(|name| name.ends_with(".html"));
        let pages = BTreeSet::from_iter(
            pages.map(|name| name[..name.rfind('/').map_or(0, |at| at + 1)].to_owned()),
        );
        while let Some(name) = unread.pop().filter(|_| !undecided.is_empty()) {
            let body = Arc::clone(&self.files[&name].body);
            let Ok(text) = str::from_utf8(&body) else { continue };
            let bases = Vec::from_iter(pages.iter().chain([&name]).map(String::as_str));
            let is_markup = name.ends_with(".html") || name.ends_with(".css");
            for mention in BTreeSet::from_iter(mentions(text, is_markup, &bases)) {
                let named = match mention {
                    Mention::Path(path) => Vec::from_iter(undecided.remove_entry(&path)),
                    Mention::Pattern { start, end } => undecided
                        .extract_if(.., |it, _| it.starts_with(&start) && it.ends_with(&end))
                        .collect(),
                };
                for (name, path) in named {
                    self.insert(&name, &content_type(&name), folder.read(&path)?);
                    unread.push(name);
                }
            }
        }
        Ok(())
    }

    /// A static host compares names byte for byte. So a file whose accents the page spells in two
    /// characters, as a Mac may, is there under that spelling too.
    pub(super) fn add_decomposed_copies(&mut self) {
        let accented = Vec::from_iter(self.files.iter().filter(|(path, _)| !path.is_ascii()));
        if accented.is_empty() {
            return;
        }
        let texts =
            self.authored().map(|(_, body)| body).filter(|body| str::from_utf8(body).is_ok());
        let texts = Vec::from_iter(texts.map(|body| percent_decode(body).decode_utf8_lossy()));
        let as_spelt = |part: &str| {
            let decomposed = String::from_iter(part.nfd());
            if texts.iter().any(|text| text.contains(&decomposed)) {
                decomposed
            } else {
                part.into()
            }
        };
        let copies = accented.into_iter().map(|(path, file)| {
            (Vec::from_iter(path.split('/').map(as_spelt)).join("/"), file.clone())
        });
        let copies = Vec::from_iter(copies);
        self.files.extend(copies);
    }

    /// The paths and bodies of the files that are not the client's own.
    fn authored(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let is_client =
            |path: &str| path.starts_with("_tickroom/") && !path.starts_with("_tickroom/modules/");
        self.iter()
            .filter(move |(path, _)| !is_client(path))
            .map(|(path, file)| (path, &*file.body))
    }
}
