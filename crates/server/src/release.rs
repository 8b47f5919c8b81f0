//! A build in the form that a server holds it: what rooms run, and what browsers fetch.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use tickroom_engine::{Runner, Schema};
use tickroom_room::wire;
use tickroom_rules::Build;
use xxhash_rust::xxh64::xxh64;

use crate::http::File;

static REPLICA_WASM: &[u8] = include_bytes!(concat!(env!("TICKROOM_WASM"), "/tickroom_web.wasm"));
static RELAY_WASM: &[u8] =
    include_bytes!(concat!(env!("TICKROOM_WASM"), "/tickroom_web_relay.wasm"));

/// Stands for the server's own part of a page, so that an upgrade reloads pages as a deploy does.
static REPLICA_HASH: LazyLock<u64> =
    LazyLock::new(|| xxh64(REPLICA_WASM, xxh64(RELAY_WASM, wire::VERSION.into())));

type MakeRunner = dyn Fn(&Build) -> Box<dyn Runner> + Send + Sync;

pub struct Release {
    pub(crate) build: Build,
    make_runner: Box<MakeRunner>,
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
        Release { build, make_runner: Box::new(make_runner) }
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
        self.files(false).into_iter().map(|(path, file)| (path, file.body))
    }

    pub(crate) fn runner(&self) -> Box<dyn Runner> {
        (self.make_runner)(&self.build)
    }

    pub(crate) fn files(&self, dev: bool) -> BTreeMap<String, File> {
        let build = &self.build;
        let manifest = Manifest { build: self.page_hash(), schema: Arc::clone(&build.schema) };
        let game_module = build.game_module(manifest.build, dev);
        let ours = [
            ("_tickroom/game.js", "text/javascript; charset=utf-8", game_module.into()),
            ("_tickroom/replica.wasm", "application/wasm", Bytes::from_static(REPLICA_WASM)),
            (Manifest::PATH, "application/octet-stream", manifest.encode().into()),
        ];
        let relay = ("_tickroom/relay.wasm", "application/wasm", Bytes::from_static(RELAY_WASM));
        let page = build.page.iter().map(|(path, file)| {
            (path, file.content_type.as_str(), Bytes::from_owner(Arc::clone(&file.body)))
        });
        // Under `dev` the browser is near, and compressing would only delay each reload.
        page.chain(ours)
            .chain(build.schema.relay.then_some(relay))
            .map(|(path, content_type, body)| {
                (path.to_owned(), File::new(body, content_type, !dev))
            })
            .collect()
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
