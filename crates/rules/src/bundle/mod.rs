//! Joins a graph's modules in one scope, where an import is a plain variable.

mod hoist;
mod minify;
mod names;
mod script;
mod shake;

use std::collections::BTreeSet;
use std::sync::Arc;

use oxc_codegen::{Codegen, CodegenOptions, CommentOptions};

pub(crate) use self::minify::minify;
use self::names::Names;
use self::script::Origin;
pub(crate) use self::script::{Authorship, Script};
use crate::error::Result;
use crate::graph::{Binding, Graph, Location, ModuleId};
use crate::lower;
use crate::template::Templates;

/// A graph with every module printed, from which bundles are cut.
pub(crate) struct Bundler<'a> {
    graph: Graph<'a>,
    names: Names,
    chunks: Vec<Chunk>,
}

struct Chunk {
    code: String,
    /// Only the game's own code has one: other frames are left out of stack traces.
    origin: Option<Arc<Origin>>,
    is_trusted: bool,
    namespaces: BTreeSet<ModuleId>,
}

impl<'a> Bundler<'a> {
    /// Lowers the modules if the graph has the runtime's `builtins` for them to call.
    pub fn new(mut graph: Graph<'a>, builtins: Option<ModuleId>) -> Result<Self> {
        graph.verify_imports()?;
        let names = Names::assign(&graph, builtins);
        let ids = 0..graph.nodes.len();
        let chunks = ids.map(|id| print(&mut graph, &names, id, builtins.is_some())).collect();
        Ok(Self { graph, names, chunks })
    }

    /// The expression `(function ($link) { ... })`, which returns the default export of `entry`.
    pub fn script(&self, entry: ModuleId) -> Script {
        let mut script = Script::default();
        script.push_glue("(function ($link) {\n\"use strict\";\n");
        self.join(entry, &mut script, BTreeSet::new());
        let result = self.names.of(Binding::AnonymousDefault(entry));
        script.push_glue(&format!("return {result};\n}})"));
        script
    }

    /// A minified ES module with the exports of `entry`.
    pub fn minified_module(&self, entry: ModuleId) -> Result<String> {
        let exports = self.graph.exports(entry);
        let mut script = Script::default();
        self.join(entry, &mut script, namespaces_among(&exports).collect());
        for (name, binding) in &exports {
            script.push_glue(&format!("export {{ {} as {name} }};\n", self.names.of(*binding)));
        }
        minify(&script)
    }

    fn join(&self, entry: ModuleId, script: &mut Script, mut namespaces: BTreeSet<ModuleId>) {
        let chunks: Vec<_> =
            self.graph.reachable(entry).iter().map(|&id| &self.chunks[id]).collect();
        namespaces.extend(chunks.iter().flat_map(|chunk| &chunk.namespaces));

        // Namespace objects come first and have getters, so they work inside cycles.
        let mut pending: Vec<_> = namespaces.iter().copied().collect();
        while let Some(id) = pending.pop() {
            let exports = self.graph.exports(id);
            pending.extend(namespaces_among(&exports).filter(|&inner| namespaces.insert(inner)));
            let getters = exports.iter().map(|(name, binding)| {
                let key = serde_json::Value::from(name.as_str());
                format!(", get {key}() {{ return {}; }}", self.names.of(*binding))
            });
            let (name, getters) =
                (self.names.of(Binding::Namespace(id)), String::from_iter(getters));
            script.push_glue(&format!(
                "const {name} = Object.freeze({{ __proto__: null{getters} }});\n"
            ));
        }
        for chunk in chunks {
            script.push(&chunk.code, chunk.origin.clone(), chunk.is_trusted);
        }
    }
}

fn namespaces_among(exports: &[(String, Binding)]) -> impl Iterator<Item = ModuleId> {
    exports.iter().filter_map(|(_, binding)| match binding {
        Binding::Namespace(id) => Some(*id),
        _ => None,
    })
}

fn print(graph: &mut Graph, names: &Names, id: ModuleId, lowered: bool) -> Chunk {
    let templates = Templates(graph.allocator);
    let mut program = templates.take(&mut graph.nodes[id].module.program);
    let node = &graph.nodes[id];
    let mut scoping = node.module.scoping.clone_in_with_semantic_ids_with_another_arena();
    program.directives.clear();
    let hoisted = hoist::hoist(graph, names, id, &mut program, &mut scoping);

    // The client's bundle shares runtime files, but has none of the built-ins that lowering calls.
    if lowered && node.location.is_trusted() {
        lower::lower_trusted(templates, &scoping, &mut program);
    } else if lowered {
        lower::lower(templates, &scoping, &mut program, &hoisted.top_level);
    }

    let file = &node.module.file;
    let mapped = matches!(node.location, Location::Game(_)) && !file.name.ends_with(".json");
    let options = CodegenOptions {
        comments: CommentOptions::disabled(),
        source_map_path: mapped.then(|| file.name.clone().into()),
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).with_scoping(Some(scoping)).build(&program);
    let origin = printed.map.map(|map| Origin::new(Arc::clone(file), &map));
    Chunk {
        code: printed.code,
        origin,
        is_trusted: node.location.is_trusted(),
        namespaces: hoisted.namespaces,
    }
}
