//! A game, built: the steps from its folder to what a server and a browser run.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use oxc_allocator::Allocator;
use serde_json::Value;
use tickroom_engine::limits::{HANDLER_UNITS, VERIFY_UNITS};
use tickroom_engine::schema::scoring::Feed;
use tickroom_engine::{Declared, Runner, Schema, Source};
use xxhash_rust::xxh64::Xxh64;

use crate::bundle::{Bundler, Script, minify};
use crate::error::{BuildError, Result};
use crate::folder::Folder;
use crate::graph::{Graph, Location, ModuleId, RUNTIME_PREFIX, SDK_CLIENT};
use crate::maps::Map;
use crate::native::{HandlerReport, Mode, Native, Tiered};
use crate::page::{Client, Page, Secrets};
use crate::source::SourceFile;
use crate::sources::Sources;
use crate::vm::{Compiled, Image, Interpreter, Shared, Vm, call_declared};
use crate::{check, declaration_site};

const GAME: &str = "game.ts";
const STEPS: &str = "steps.ts";
const RULES: &str = "rules.ts";
/// A folder with only this is a relay game that declares nothing.
const PAGE: &str = "index.html";

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Serve,
    Export,
    Send,
}

pub struct Build {
    /// The hash of every source that the build read. It is the same on any machine, at any path and
    /// in any version of Tickroom.
    pub hash: [u8; 8],
    /// The hash of what browsers get: the declarations, the steps, the page and the embedded SDK.
    pub page_hash: [u8; 8],
    pub schema: Arc<Schema>,
    /// JSON that tells a script's runtime where each field is.
    pub shapes: String,
    /// The declarations, steps and rules, as the expression `(function ($link) { ... })`.
    pub host_script: String,
    /// The same without the rules and minified, for browsers.
    pub steps_script: String,
    pub page: Page,
    /// In a solo game or an export, `host_script` minified.
    solo_script: Option<String>,
    pub(crate) image: Arc<Image>,
    pub(crate) native: Arc<Native>,
    pub(crate) sources: Sources,
}

impl Build {
    pub const STACK_BYTES: usize = 64 << 20;

    /// Builds the game in the folder `dir`.
    pub fn load(dir: &Path) -> std::result::Result<Self, BuildError> {
        Self::new(Folder::on_disk(dir)?, Use::Serve)
    }

    /// The same with no machine code, which is much of a build's time, for a caller that only sends
    /// it or names it.
    pub fn uncompiled(dir: &Path) -> std::result::Result<Self, BuildError> {
        Self::new(Folder::on_disk(dir)?, Use::Send)
    }

    /// The same with a page for a static host, whose browsers get the rules.
    pub fn for_export(dir: &Path) -> std::result::Result<Self, BuildError> {
        Self::new(Folder::on_disk(dir)?, Use::Export)
    }

    /// Builds a game from the name and text of each of its files.
    pub fn from_files(files: &[(&str, &str)]) -> std::result::Result<Self, BuildError> {
        let files = files.iter().map(|(name, text)| (name, text.as_bytes()));
        Self::new(Folder::in_memory("/game", files), Use::Serve)
    }

    /// Builds again what [`Build::archive`] packed. It touches no file, whatever the bytes are.
    pub fn from_archive(archive: &[u8]) -> std::result::Result<Self, BuildError> {
        Self::new(Folder::archived(Sources::decode(archive)?), Use::Serve)
    }

    /// Every source that the build read, and nothing else.
    pub fn archive(&self) -> Vec<u8> {
        self.sources.encode()
    }

    /// The same in pieces. One that is a large file is the very bytes that the page has of it.
    pub fn archive_pieces(&self) -> Vec<Arc<[u8]>> {
        self.sources.encode_in_pieces()
    }

    /// Parsing and the VM both recurse, and the caller's stack may be small, as on Windows.
    fn new(folder: Folder, to: Use) -> Result<Self> {
        std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(Self::STACK_BYTES);
            let thread = builder.spawn_scoped(scope, || Self::compile(folder, to));
            let thread = thread
                .map_err(|error| BuildError::new(format!("cannot start the build: {error}")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn compile(folder: Folder, to: Use) -> Result<Self> {
        let is_export = to == Use::Export;
        let Scripts { host, steps, for_compiler, secrets } = Scripts::new(&folder)?;
        let host_script = host.text.clone();
        let compiled = Compiled::new(host)?;
        let vm = Vm::load(&compiled)?;
        let (Declared { schema, shapes }, tilesets) = declare(&folder, &vm.describe()?)?;
        vm.start(&shapes)?;
        let client = match (is_export, schema.relay || schema.matching.is_some()) {
            (true, _) => Client::Exported,
            (_, true) => Client::Whole,
            _ => Client::Lean,
        };
        let page = Page::new(&folder, &secrets, tilesets, client)?;
        let sources = folder.into_sources();
        sources.check()?;

        let for_browsers =
            |script| minify(script).map(|text| text.trim_end_matches(';').to_owned());
        // The rules, which an export's pages run, have the steps in them.
        let steps_script = if is_export { "null".into() } else { for_browsers(&steps)? };
        let solo_script = (schema.scoring.solo || is_export)
            .then(|| for_browsers(&compiled.script))
            .transpose()?;

        let mut hasher = Xxh64::new(0);
        if solo_script.is_some() {
            // Browsers get the rules, and name the build in each run.
            digest(&mut hasher, &sources.hash());
        }
        digest(&mut hasher, &[schema.scoring.keeps_replays().into()]);
        digest(&mut hasher, steps_script.as_bytes());
        digest(&mut hasher, &schema.to_bytes());
        digest(&mut hasher, shapes.as_bytes());
        for (name, file) in page.iter() {
            digest(&mut hasher, name.as_bytes());
            digest(&mut hasher, &file.body);
        }
        let (schema, mode) =
            (Arc::new(schema), if to == Use::Serve { Mode::Fast } else { Mode::Off });
        Ok(Self {
            hash: sources.hash(),
            page_hash: hasher.digest().to_be_bytes(),
            native: Arc::new(Native::new(
                Arc::new(for_compiler),
                Arc::clone(&schema),
                &shapes,
                mode,
            )),
            schema,
            image: Arc::new(Image { compiled, shapes: shapes.clone() }),
            shapes,
            host_script,
            steps_script,
            page,
            solo_script,
            sources,
        })
    }

    /// A runner for one room that has this build's `schema`. It makes a VM when a handler first
    /// needs one, on a thread that should have at least Rust's default 2 MiB of stack.
    pub fn runner(&self) -> Box<dyn Runner> {
        self.tiered(Interpreter::new(Arc::clone(&self.image)))
    }

    /// A runner that shares its VM with the others of this build on this thread. Rules keep nothing
    /// in a VM, so a room cannot tell.
    pub fn shared_runner(&self) -> Box<dyn Runner> {
        self.tiered(Shared::new(&self.image))
    }

    fn tiered(&self, interpreter: impl Runner + 'static) -> Box<dyn Runner> {
        Box::new(Tiered { native: Arc::clone(&self.native), interpreter })
    }

    /// A runner that uses no compiled code, to compare the others with.
    pub fn interpreter(&self) -> Box<dyn Runner> {
        Box::new(Interpreter::new(Arc::clone(&self.image)))
    }

    /// Calls the function at `path` in what the game gave to `defineGame`, with a handler's limits
    /// and no world. It blocks, on a thread that should have at least 2 MiB of stack.
    pub fn call_declared(
        &self,
        path: &[&str],
        args: &[Value],
    ) -> std::result::Result<Value, String> {
        call_declared(&self.image, path, args, HANDLER_UNITS).map_err(|thrown| thrown.to_string())
    }

    /// The same for a board's `verify`, which has far more work units.
    pub fn verify_log(&self, board: &str, args: &[Value]) -> std::result::Result<Value, String> {
        call_declared(&self.image, &["boards", board, "verify"], args, VERIFY_UNITS)
            .map_err(|thrown| thrown.to_string())
    }

    /// Makes the handlers' hasty versions now. Otherwise they are made once the handlers have run often.
    pub fn hasten(&self) {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(Self::STACK_BYTES);
            thread.spawn_scoped(scope, || self.native.hasten()).ok();
        });
    }

    /// How each handler runs, in the order of the schema's `handler_names`.
    pub fn handlers(&self) -> Vec<HandlerReport> {
        self.native.report()
    }

    /// How long making the machine code took.
    pub fn compile_time(&self) -> std::time::Duration {
        self.native.compile_time
    }

    pub fn hash_hex(&self) -> String {
        hex(self.hash)
    }

    /// The ES module from which a browser learns the game. It says `page_hash` in its hello.
    pub fn game_module(&self, page_hash: [u8; 8], dev: bool) -> String {
        let Self { shapes, steps_script, .. } = self;
        let (hash, schema) = (hex(page_hash), BASE64_STANDARD.encode(self.schema.to_bytes()));
        format!(
            "export const build = '{hash}';\n\
             export const dev = {dev};\n\
             export const schema = '{schema}';\n\
             export const shapes = {shapes};\n\
             export const program = {steps_script};\n"
        )
    }

    /// The ES module with which a browser runs the rules, if the game lets it. Under `dev` the script
    /// stays readable, for the errors in a console.
    pub fn rules_module(&self, dev: bool) -> Option<String> {
        let script = self.solo_script.as_ref()?;
        Some(self.rules_module_of(if dev { &self.host_script } else { script }))
    }

    /// The same for any game, with a script that has its rules.
    pub fn rules_module_of(&self, script: &str) -> String {
        let schema =
            BASE64_STANDARD.encode([&self.hash[..], &self.schema.to_host_bytes()].concat());
        let is_ranked = self.schema.scoring.boards.iter().any(|board| board.feed == Feed::Solo);
        format!(
            "export const build = '{}';\n\
             export const isRanked = {is_ranked};\n\
             export const schema = '{schema}';\n\
             export const program = {script};\n",
            self.hash_hex()
        )
    }
}

impl fmt::Debug for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build").field("hash", &self.hash_hex()).finish_non_exhaustive()
    }
}

fn hex(hash: [u8; 8]) -> String {
    format!("{:016x}", u64::from_be_bytes(hash))
}

/// The length comes first, so that no two lists of parts read alike.
fn digest(hasher: &mut Xxh64, part: &[u8]) {
    hasher.update(&(part.len() as u64).to_le_bytes());
    hasher.update(part);
}

struct Scripts {
    host: Script,
    steps: Script,
    /// The host's, with what stands in for built-ins.
    for_compiler: Script,
    secrets: Secrets,
}

impl Scripts {
    fn new(folder: &Folder) -> Result<Self> {
        let has = |name| folder.find(name).is_some();
        if !has(GAME) && (has(RULES) || has(STEPS) || !has(PAGE)) {
            return Err(BuildError::new("the folder has no game.ts")
                .remedy("name a game's folder, or start a game with `tickroom new`"));
        }
        // Many a page has a script of this name, so only one that declares a game is a mistake.
        if let Some(script) = folder.find("game.js").filter(|_| !has(GAME))
            && folder.read_source(&script)?.text.contains("defineGame(")
        {
            return Err(BuildError::new("game.js declares a game, but only game.ts is read")
                .remedy("rename it to game.ts; plain JavaScript is fine in it"));
        }
        let allocator = Allocator::new();
        let mut graph = Graph::new(&allocator, folder, &|_| false);
        // The steps come first, so that nothing in their script depends on the rules.
        let steps = graph.add(Location::Entry, entry_point(folder, Purpose::Steps))?;
        let public = graph.reachable(steps);
        let host = graph.add(Location::Entry, entry_point(folder, Purpose::Host))?;
        let for_compiler = graph.add(Location::Entry, entry_point(folder, Purpose::Compiler))?;
        let secrets = Secrets { rules: folder.find(RULES), imports: game_files(&graph, &public) };
        refuse_misplaced_imports(&graph, &public, &secrets)?;

        for node in graph.nodes.iter().filter(|node| !node.location.is_trusted()) {
            check::check(&node.module)?;
        }
        let builtins = graph.id_of(&Location::sdk("src/runtime/builtins.ts"));
        let bundler = Bundler::new(graph, builtins)?;
        let [host, steps, for_compiler] =
            [host, steps, for_compiler].map(|entry| bundler.script(entry));
        Ok(Self { host, steps, for_compiler, secrets })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Steps,
    Host,
    Compiler,
}

fn entry_point(folder: &Folder, purpose: Purpose) -> Arc<SourceFile> {
    let optional = |name: &str, file: &str, wanted: bool| match folder.find(file) {
        Some(_) if wanted => format!("import {name} from './{file}';"),
        _ => format!("const {name} = undefined;"),
    };
    let (steps, rules) =
        (optional("steps", STEPS, true), optional("rules", RULES, purpose != Purpose::Steps));
    let game = match folder.find(GAME) {
        Some(_) => format!("import {{ game }} from './{GAME}';"),
        None => "const game = { declarations: {} };".into(),
    };
    let result = match purpose {
        Purpose::Compiler => format!(
            "import {{ native }} from '{RUNTIME_PREFIX}native/index'; export default {{ program, native }};"
        ),
        Purpose::Host => format!(
            "import {{ callDeclared }} from '{RUNTIME_PREFIX}declared';
             import {{ inspect }} from '{RUNTIME_PREFIX}inspection';
             program.inspect = (shapes) => inspect(shapes, extension);
             program.callDeclared = (json, units) => callDeclared(game.declarations, json, units);
             export default program;"
        ),
        Purpose::Steps => "export default program;".into(),
    };
    let extension = match purpose {
        Purpose::Steps => "const extension = undefined;".into(),
        _ => format!(
            "import {{ company }} from '{RUNTIME_PREFIX}company';
            const extension = company(game?.declarations);"
        ),
    };
    let text = format!(
        "import {{ seal }} from '{RUNTIME_PREFIX}builtins';
         import {{ boot }} from '{RUNTIME_PREFIX}boot';
         {game}
         {steps}
         {rules}
         {extension}
         seal();
         const program = boot(game, steps, rules, extension);
         {result}"
    );
    SourceFile::new("entry.js", &text)
}

/// The paths of the game's modules, other than those in `except`.
fn game_files(graph: &Graph, except: &[ModuleId]) -> HashSet<PathBuf> {
    let others = graph.nodes.iter().enumerate().filter(|(id, _)| !except.contains(id));
    let paths = others.filter_map(|(_, node)| match &node.location {
        Location::Game(path) => Some(path.clone()),
        _ => None,
    });
    paths.collect()
}

fn refuse_misplaced_imports(graph: &Graph, public: &[ModuleId], secrets: &Secrets) -> Result<()> {
    secrets.refuse_import(graph, public.iter().copied())?;
    let client = graph.id_of(&Location::sdk(SDK_CLIENT));
    let message = "rules cannot use `tickroom/client`: it is for views";
    match client.and_then(|client| graph.error_at_import(0..graph.nodes.len(), client, message)) {
        Some(error) => Err(error.remedy("import from 'tickroom', or use `import type`")),
        None => Ok(()),
    }
}

/// What the game declares, and the names of its map's tileset files.
fn declare(folder: &Folder, described: &str) -> Result<(Declared, Vec<String>)> {
    let source = |name: &str| folder.read_source(&folder.find(name).unwrap_or_else(|| name.into()));
    let json: Value = serde_json::from_str(described).unwrap_or_default();
    let dimensions = json["declarations"]["dimensions"].as_u64().unwrap_or(2);
    let map = match json["declarations"]["map"].as_str() {
        Some(name) if folder.find(name).is_none() => {
            let place = declaration_site::in_module(&source(GAME)?, Some("game"), &["map".into()]);
            return Err(BuildError::new(format!("cannot find the map `{name}`"))
                .at(place)
                .remedy("give its path from the game's folder, as './map.json' or './level.tmx'"));
        }
        name => name.map(|name| Map::load(folder, name, dimensions)).transpose()?,
    };

    let error = match tickroom_engine::declare(described, map.as_ref().map(Map::json)) {
        Ok(declared) => return Ok((declared, map.map(Map::into_tilesets).unwrap_or_default())),
        Err(error) => error,
    };
    let place = match (error.source, &map) {
        (Source::Map, Some(map)) => return Err(map.blame(error)),
        (Source::Steps, _) if folder.find(STEPS).is_some() => {
            declaration_site::in_module(&source(STEPS)?, None, &error.path)
        }
        (Source::Rules, _) if folder.find(RULES).is_some() => {
            declaration_site::in_module(&source(RULES)?, None, &error.path)
        }
        _ => declaration_site::in_module(&source(GAME)?, Some("game"), &error.path),
    };
    Err(BuildError::new(error.message).at(place))
}
