//! The files that a browser may have from one build. They are all in memory: no request reaches
//! the disk, so no path can lead outside them.
//!
//! A file is at its own path, where a browser has to ask about it each time. What a page loads is also at
//! a path with its hash in it, where it never changes, and the page's HTML is made to name that one.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickroom_rules::Hashed;

use super::file::{File, Freshness};
use crate::Release;

/// How many earlier pages can still finish loading.
const EARLIER_PAGES: usize = 3;

type Files = BTreeMap<String, Arc<File>>;

pub(crate) struct Site {
    files: Files,
    /// By their hashed paths: this build's files, and then those of the builds before, newest first.
    hashed: Vec<Arc<Files>>,
}

impl Site {
    /// Under `dev` the browser is near, so nothing is hashed or compressed, which would delay each reload.
    pub fn new(release: &Release, dev: bool, before: Option<&Site>) -> Site {
        let contents = Vec::from_iter(release.contents(dev));
        let bodies = contents.iter().map(|(path, _, body)| (*path, &body[..]));
        let addresses = if dev { Hashed::default() } else { Hashed::new(bodies) };

        let (mut files, mut hashed) = (Files::new(), Files::new());
        for (path, content_type, body) in &contents {
            let body =
                addresses.page(path).map_or_else(|| body.clone(), |html| html.to_owned().into());
            let file = Arc::new(File::new(body, content_type, !dev));
            if let Some(address) = addresses.path_of(path) {
                hashed.insert(address.to_owned(), Arc::clone(&file));
            }
            files.insert((*path).to_owned(), file);
        }
        let earlier = before.iter().flat_map(|site| &site.hashed);
        let earlier = earlier.filter(|other| !other.keys().eq(hashed.keys())).take(EARLIER_PAGES);
        let earlier = Vec::from_iter(earlier.cloned());
        Site { files, hashed: [vec![Arc::new(hashed)], earlier].concat() }
    }

    pub fn get(&self, path: &str) -> Option<(&File, Freshness)> {
        if let Some(file) = self.files.get(path) {
            return Some((file, Freshness::AskEachTime));
        }
        if let Some(file) = self.hashed.iter().find_map(|files| files.get(path)) {
            return Some((file, Freshness::ForEver));
        }
        // The page is from before a restart, or from a node that is ahead of this one. Today's file
        // is its best chance, and must not be kept under that name.
        Some((self.files.get(&Hashed::plain_path(path)?)?, Freshness::KeepNothing))
    }
}
