//! What a browser must never be given.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::error::Result;
use crate::folder::Folder;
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

/// Files and folders that are no static assets, even if a view names them. Any part of a name counts
/// as an extension, and editors' marks are ignored, which covers `rules.ts.orig` and `#rules.ts#`.
pub fn is_no_asset(name: &str) -> bool {
    const EXTENSIONS: &str = "ts tsx mts cts bak orig swp log toml env pem key crt cer der csr p12 \
        pfx jks db db-wal db-shm sqlite sqlite3 sqlite-wal sqlite-shm";
    const NAMES: &str = "node_modules _tickroom nohup.out test tests __tests__ __mocks__ \
        __snapshots__ coverage test-results readme readme.md readme.txt agents.md claude.md";
    const STEMS: &str = "dockerfile containerfile docker-compose id_rsa id_ecdsa id_ed25519";
    const CHECKS_PICTURES: &str =
        "-desktop-playing.png -desktop-end.png -phone-playing.png -phone-end.png";
    let lowercase = name.to_ascii_lowercase();
    let mut parts = lowercase.split('.');
    let is_tools = parts.next().is_some_and(|stem| lists(STEMS, stem));
    // `wall.spec.png` is a texture.
    let is_test =
        |part| lists("test spec", part) && (!is_media(name) || lowercase.ends_with(".html"));
    is_private(name)
        || is_tools
        || CHECKS_PICTURES.split(' ').any(|ending| lowercase.ends_with(ending))
        || lists(NAMES, &lowercase)
        || name.ends_with(['~', '#'])
        || parts.any(|part| lists(EXTENSIONS, part) || is_test(part))
}

/// Whether the file at `path` is served without being named, since code often makes up such names.
pub(super) fn is_plainly_for_views(path: &str) -> bool {
    is_media(path) || path.rsplit('/').skip(1).any(|folder| lists("assets public", folder))
}

fn is_media(name: &str) -> bool {
    const EXTENSIONS: &str = "html htm css wasm webmanifest \
        png apng jpg jpeg gif webp avif jxl svg ico cur bmp tga dds ktx ktx2 basis hdr exr \
        mp3 ogg oga opus wav flac aac m4a weba mid midi mp4 m4v webm ogv mov vtt \
        woff woff2 ttf otf fnt glb gltf bin obj mtl fbx dae ply stl vox vrm drc atlas skel riv";
    name.rsplit_once('.').is_some_and(|(_, last)| lists(EXTENSIONS, &last.to_ascii_lowercase()))
}

/// Whether the folder `dir` of a game is a server's data, a backup, or the output of `build` or `export`.
pub(super) fn is_written_by_us(folder: &Folder, dir: &str) -> bool {
    let marks = ["tickroom.db", "owner.key", "tickroom-build.json", "tickroom-worker.js"];
    !dir.is_empty() && marks.iter().any(|mark| folder.find(&format!("{dir}/{mark}")).is_some())
}

/// Whether a map may refer to the file at `path`: a static asset, or what may be a Tiled tileset.
pub(crate) fn is_map_asset(path: &str, is_tileset: bool) -> bool {
    let path = path.to_ascii_lowercase();
    let stem = path.strip_suffix(".tsx").filter(|_| is_tileset);
    !stem.unwrap_or(&path).split('/').any(is_no_asset)
}
