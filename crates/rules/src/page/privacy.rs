//! What a browser must never be given.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::error::Result;
use crate::graph::{Graph, Location, ModuleId};
use crate::lists;

/// Real paths, so that a link to a secret is a secret too.
pub(crate) struct Secrets {
    pub rules: Option<PathBuf>,
    /// The modules that only the rules use, `rules.ts` among them. A view that imports one of the
    /// others makes it public.
    pub imports: HashSet<PathBuf>,
}

impl Secrets {
    /// Fails if one of `public`, modules that a browser gets, imports `rules.ts`.
    pub fn refuse_import(
        &self,
        graph: &Graph,
        public: impl Iterator<Item = ModuleId>,
    ) -> Result<()> {
        let rules = self.rules.clone().and_then(|rules| graph.id_of(&Location::Game(rules)));
        let message = "browsers get this file, so it cannot import rules.ts";
        match rules.and_then(|rules| graph.error_at_import(public, rules, message)) {
            Some(error) => {
                Err(error
                    .remedy("move what both need into a file of its own, or use `import type`"))
            }
            None => Ok(()),
        }
    }
}

/// Files and folders that are not served even if a view imports them.
pub(super) fn is_private(name: &str) -> bool {
    const MANIFESTS: &str = "package.json package-lock.json npm-shrinkwrap.json yarn.lock \
        pnpm-lock.yaml pnpm-workspace.yaml bun.lock bun.lockb deno.json deno.lock";
    let name = name.to_ascii_lowercase();
    let is_config = name.starts_with("tsconfig") || name.starts_with("jsconfig");
    name.starts_with('.') || lists(MANIFESTS, &name) || (is_config && name.ends_with(".json"))
}

/// Files and folders that are no static assets. Any part of a name counts as an extension, and
/// editors' marks are ignored, which covers copies such as `rules.ts.orig` and `#rules.ts#`.
pub fn is_no_asset(name: &str) -> bool {
    const EXTENSIONS: &str = "ts tsx mts cts bak orig swp log toml pem key db db-wal db-shm sqlite \
        sqlite3 sqlite-wal sqlite-shm";
    let lowercase = name.to_ascii_lowercase();
    let mut extensions = lowercase.split('.').skip(1);
    is_private(name)
        || lists("node_modules _tickroom nohup.out", name)
        || name.ends_with(['~', '#'])
        || extensions.any(|extension| lists(EXTENSIONS, extension))
}

/// Whether a map may refer to the file at `path`: a static asset, or what may be a Tiled tileset.
pub(crate) fn is_map_asset(path: &str, is_tileset: bool) -> bool {
    let path = path.to_ascii_lowercase();
    let stem = path.strip_suffix(".tsx").filter(|_| is_tileset);
    !stem.unwrap_or(&path).split('/').any(is_no_asset)
}
