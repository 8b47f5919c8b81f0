//! A build as static files, which play offline and by link with no server of the game's.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::json;
use tickroom_rules::Build;
use xxhash_rust::xxh64::{Xxh64, xxh64};

use crate::release::HOST_WASM;

static LINK_WASM: &[u8] = include_bytes!(concat!(env!("TICKROOM_WASM"), "/tickroom_web_link.wasm"));

/// Where pages read the rendezvous's address from, unless they are given another place.
pub const RENDEZVOUS_FILE: &str = "rendezvous.json";
const MANIFEST: &str = "manifest.webmanifest";
const ICON: &str = "icon.svg";
/// At the top, since a service worker has no say above its own folder.
const WORKER: &str = "tickroom-worker.js";

pub struct Settings {
    /// For an installed app, if the page has no title.
    pub name: String,
    pub rendezvous: Option<String>,
    pub well_known: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("a game with no rules.ts needs a server to relay for it")]
    Relay,
    #[error("a game with a `match` needs a server for its queue and lobbies")]
    Match,
    #[error("the game has no index.html")]
    NoPage,
    #[error("the game has a {0}, which is a name that an export needs; rename it")]
    Taken(String),
}

/// By path. `build` must be from [`Build::for_export`].
pub fn files(build: &Build, settings: &Settings) -> Result<BTreeMap<String, Bytes>, ExportError> {
    let schema = &build.schema;
    match (schema.relay, &schema.matching, build.page.get("index.html")) {
        (true, ..) => return Err(ExportError::Relay),
        (_, Some(_), _) => return Err(ExportError::Match),
        (.., None) => return Err(ExportError::NoPage),
        _ => {}
    }
    let page = build
        .page
        .iter()
        .map(|(path, file)| (path.to_owned(), Bytes::from_owner(file.body.clone())));
    let mut files: BTreeMap<_, _> = page.collect();
    if let Some(taken) = [WORKER, RENDEZVOUS_FILE].iter().find(|path| files.contains_key(**path)) {
        return Err(ExportError::Taken((*taken).into()));
    }
    let manifest = manifest(build.page.title().unwrap_or_else(|| settings.name.clone()));
    files.entry(MANIFEST.into()).or_insert(manifest.into());
    files.entry(ICON.into()).or_insert(include_str!("icon.svg").into());

    let mut add = |path: &str, body: Bytes| files.insert(format!("_tickroom/{path}"), body);
    let hash = xxh64(&build.page_hash, xxh64(LINK_WASM, 0)).to_be_bytes();
    add("game.js", build.game_module(hash, false).into());
    add("rules.js", build.rules_module(false).expect("an export has its rules").into());
    let well_known = settings.well_known.as_deref().unwrap_or(RENDEZVOUS_FILE);
    let link = json!({ "wellKnown": well_known, "fallback": settings.rendezvous });
    add("link.js", format!("export default {link};\n").into());
    add("link.wasm", LINK_WASM.into());
    if schema.scoring.solo {
        add("host.wasm", HOST_WASM.into());
    } else if build.page.only_opens_rooms {
        files
            .retain(|path, _| !["_tickroom/players.js", "_tickroom/replays.js"].contains(&&**path));
    }

    files.insert(WORKER.into(), worker(&files).into());
    // The worker keeps none of these, so pages get them as they are now.
    files.insert(
        "_tickroom/build.json".into(),
        json!({ "build": hex::encode(hash) }).to_string().into(),
    );
    files.insert(
        RENDEZVOUS_FILE.into(),
        format!("{}\n", json!({ "url": settings.rendezvous })).into(),
    );
    // Without it, GitHub Pages leaves out folders whose names start with an underscore.
    files.insert(".nojekyll".into(), Bytes::new());
    Ok(files)
}

fn manifest(name: String) -> String {
    let icon = json!({ "src": ICON, "sizes": "any", "type": "image/svg+xml" });
    json!({ "name": name, "start_url": "./", "scope": "./", "display": "standalone", "icons": [icon] })
        .to_string()
}

/// It changes with any of the files, which is how a browser learns of a new version.
fn worker(files: &BTreeMap<String, Bytes>) -> String {
    let mut hasher = Xxh64::new(0);
    files.values().for_each(|body| hasher.update(&xxh64(body, 0).to_le_bytes()));
    let export = json!({ "version": format!("{:016x}", hasher.digest()), "paths": Vec::from_iter(files.keys()) });
    format!("const EXPORT = {export};\n{}", include_str!("worker.js"))
}
