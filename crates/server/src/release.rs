//! A build in the form that a server holds it: what rooms run, and what browsers fetch.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use bytes::Bytes;
use tickroom_engine::{Runner, Schema};
use tickroom_room::wire;
use tickroom_rules::Build;
use xxhash_rust::xxh64::xxh64;

use crate::replays::Edition;

pub(crate) const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const WASM: &str = "application/wasm";

static REPLICA_WASM: &[u8] = include_bytes!(concat!(env!("TICKROOM_WASM"), "/tickroom_web.wasm"));
pub(crate) static HOST_WASM: &[u8] =
    include_bytes!(concat!(env!("TICKROOM_WASM"), "/tickroom_web_host.wasm"));
static RELAY_WASM: &[u8] =
    include_bytes!(concat!(env!("TICKROOM_WASM"), "/tickroom_web_relay.wasm"));

/// Stands for the server's own part of a page, so that an upgrade reloads pages as a deploy does.
static REPLICA_HASH: LazyLock<u64> = LazyLock::new(|| {
    let modules = [REPLICA_WASM, RELAY_WASM, HOST_WASM];
    modules.iter().fold(wire::VERSION.into(), |hash, module| xxh64(module, hash))
});

type MakeRunner = dyn Fn(&Build) -> Box<dyn Runner> + Send + Sync;

pub struct Release {
    pub(crate) build: Build,
    make_runner: Box<MakeRunner>,
    edition: OnceLock<Edition>,
}

impl Release {
    pub fn new(build: Build) -> Release {
        Release::with_runner(build, Build::shared_runner)
    }

    /// A release whose rooms each run their handlers on what `make_runner` returns.
    pub fn with_runner(
        build: Build,
        make_runner: impl Fn(&Build) -> Box<dyn Runner> + Send + Sync + 'static,
    ) -> Release {
        Release { build, make_runner: Box::new(make_runner), edition: OnceLock::new() }
    }

    pub fn build(&self) -> &Build {
        &self.build
    }

    /// What a page says in its hello. It changes with anything that a browser gets, and with
    /// nothing else.
    pub fn page_hash(&self) -> [u8; 8] {
        xxh64(&self.build.page_hash, *REPLICA_HASH).to_be_bytes()
    }

    /// Everything that is served below `/<game>/`, by path.
    pub fn public_files(&self) -> impl Iterator<Item = (String, Bytes)> {
        let files = self.contents(false).map(|(path, _, body)| (path.to_owned(), body));
        BTreeMap::from_iter(files).into_iter()
    }

    pub(crate) fn runner(&self) -> Box<dyn Runner> {
        (self.make_runner)(&self.build)
    }

    /// Whether the game has a page here, as one whose view is on another site may not.
    pub(crate) fn is_hosted(&self) -> bool {
        self.build.page.get("index.html").is_some()
    }

    /// What is kept of it for as long as any replay needs that.
    pub(crate) fn edition(&self) -> &Edition {
        self.edition.get_or_init(|| Edition::of(self))
    }

    /// Each file's path, type and body.
    pub(crate) fn contents(&self, dev: bool) -> impl Iterator<Item = (&str, &str, Bytes)> {
        let (build, schema) = (&self.build, &self.build.schema);
        let manifest = Manifest { build: self.page_hash(), schema: Arc::clone(schema) };
        let wasm = |path, module| (path, WASM, Bytes::from_static(module));
        let ours = [
            Some(("_tickroom/game.js", JAVASCRIPT, build.game_module(manifest.build, dev).into())),
            Some(wasm("_tickroom/replica.wasm", REPLICA_WASM)),
            Some((Manifest::PATH, "application/octet-stream", manifest.encode().into())),
            schema.relay.then(|| wasm("_tickroom/relay.wasm", RELAY_WASM)),
            (schema.scoring.solo || schema.scoring.keeps_replays())
                .then(|| wasm("_tickroom/host.wasm", HOST_WASM)),
            build.rules_module(dev).map(|module| ("_tickroom/rules.js", JAVASCRIPT, module.into())),
        ];
        let page = build.page.iter().map(|(path, file)| {
            (path, file.content_type.as_str(), Bytes::from_owner(Arc::clone(&file.body)))
        });
        page.chain(ours.into_iter().flatten())
    }
}

/// The part of `_tickroom/game.js` that a client with no JavaScript needs in order to join.
pub struct Manifest {
    pub build: [u8; 8],
    pub schema: Arc<Schema>,
}

impl Manifest {
    /// Below `/<game>/`.
    pub const PATH: &str = "_tickroom/manifest.bin";

    pub fn decode(bytes: &[u8]) -> Option<Manifest> {
        let (build, schema) = bytes.split_first_chunk()?;
        Some(Manifest { build: *build, schema: Arc::new(Schema::from_bytes(schema).ok()?) })
    }

    fn encode(&self) -> Vec<u8> {
        [&self.build[..], &self.schema.to_bytes()].concat()
    }
}
