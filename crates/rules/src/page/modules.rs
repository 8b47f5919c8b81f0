//! Prints a view's modules for a browser, each by itself, with imports that lead to its address.

use std::collections::HashMap;
use std::sync::OnceLock;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_span::Span;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::bundle::Bundler;
use crate::error::Result;
use crate::folder::SDK;
use crate::graph::{Graph, Location, ModuleId, SDK_CLIENT, SDK_INDEX};
use crate::template::Templates;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// How the client's source names each bundle that it loads on demand, and how a browser must.
const LAZY_IMPORTS: [(&str, &str); 3] = [
    ("../players/index", "./players.js"),
    ("../replays/index", "./replays.js"),
    ("../talk/index", "./talk.js"),
];

/// An entry point of the SDK, which a page gets as one minified module.
pub(super) struct SdkBundle {
    pub entry: &'static str,
    pub address: &'static str,
    code: OnceLock<String>,
}

pub(super) static SDK_BUNDLES: [SdkBundle; 5] = [
    SdkBundle { entry: SDK_CLIENT, address: "_tickroom/client.js", code: OnceLock::new() },
    SdkBundle { entry: SDK_INDEX, address: "_tickroom/index.js", code: OnceLock::new() },
    SdkBundle {
        entry: "src/players/index.ts",
        address: "_tickroom/players.js",
        code: OnceLock::new(),
    },
    SdkBundle {
        entry: "src/replays/index.ts",
        address: "_tickroom/replays.js",
        code: OnceLock::new(),
    },
    SdkBundle { entry: "src/talk/index.ts", address: "_tickroom/talk.js", code: OnceLock::new() },
];

/// The client of a game that has rules and no `match`.
pub(super) static LEAN_CLIENT: SdkBundle = SdkBundle {
    entry: "src/client/lean.ts",
    address: "_tickroom/client.js",
    code: OnceLock::new(),
};

pub(super) static EXPORTED_CLIENT: SdkBundle =
    SdkBundle { entry: "src/link/index.ts", address: "_tickroom/client.js", code: OnceLock::new() };

impl SdkBundle {
    /// The SDK is embedded, so one bundle serves every build of this process.
    pub fn code(&self) -> Result<&str> {
        if let Some(code) = self.code.get() {
            return Ok(code);
        }
        let code = bundle_sdk(self.entry)?;
        Ok(self.code.get_or_init(|| code))
    }
}

/// The whole client, by address, for a page that has its own copy and so was given none.
pub fn client_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    SDK_BUNDLES.iter().map(|bundle| (bundle.address, bundle.code().expect("the SDK builds")))
}

/// A file of the embedded SDK, such as `src/index.ts`, and all that it imports, as one module.
pub fn bundle_sdk(entry: &str) -> Result<String> {
    let allocator = Allocator::new();
    let lazy = |specifier: &str| LAZY_IMPORTS.iter().find(|(from, _)| *from == specifier);
    let is_lazy = |specifier: &str| lazy(specifier).is_some();
    let mut graph = Graph::new(&allocator, &SDK, &is_lazy);
    let entry = graph.load(Location::sdk(entry))?;
    for node in &mut graph.nodes {
        let requests = node.module.interface.requests.iter();
        let specifiers = requests
            .filter_map(|request| Some((request.span, lazy(&request.specifier)?.1.to_owned())))
            .collect();
        Rewriter { templates: Templates(&allocator), specifiers }
            .visit_program(&mut node.module.program);
    }
    Bundler::new(graph, None)?.minified_module(entry)
}

/// Prints module `id`, which is served at `addresses[id]`.
pub(super) fn print(
    graph: &mut Graph,
    id: ModuleId,
    addresses: &HashMap<ModuleId, String>,
    source_map: bool,
) -> String {
    let templates = Templates(graph.allocator);
    let node = &mut graph.nodes[id];
    let requests = node.module.interface.requests.iter().zip(&node.targets);
    let specifiers = requests.filter_map(|(request, target)| {
        Some((request.span, relative_url(&addresses[&id], addresses.get(target.as_ref()?)?)))
    });
    let mut rewriter = Rewriter { templates, specifiers: specifiers.collect() };
    rewriter.visit_program(&mut node.module.program);

    let file_name = addresses[&id].rsplit('/').next().unwrap_or_default();
    let source_map_path = source_map.then(|| file_name.into());
    let options = CodegenOptions { source_map_path, ..CodegenOptions::default() };
    let printed = Codegen::new().with_options(options).build(&node.module.program);
    match printed.map {
        Some(map) => format!("{}//# sourceMappingURL={}\n", printed.code, map.to_data_url()),
        None => printed.code,
    }
}

/// Relative, so that a page works below any prefix.
pub(super) fn relative_url(from: &str, to: &str) -> String {
    let (mut from, mut to) = (from, to);
    while let (Some((a, from_rest)), Some((b, to_rest))) =
        (from.split_once('/'), to.split_once('/'))
        && a == b
    {
        (from, to) = (from_rest, to_rest);
    }
    let climb = match from.matches('/').count() {
        0 => "./".to_owned(),
        levels => "../".repeat(levels),
    };
    format!("{climb}{}", utf8_percent_encode(to, ESCAPED))
}

/// Also drops `with { type: 'json' }`, since JSON is served as a script.
struct Rewriter<'a> {
    templates: Templates<'a>,
    specifiers: HashMap<Span, String>,
}

impl<'a> Rewriter<'a> {
    fn rewrite<T>(&self, source: &mut StringLiteral<'a>, attributes: &mut Option<T>) {
        if let Some(specifier) = self.specifiers.get(&source.span) {
            source.value = self.templates.0.alloc_str(specifier).into();
            source.raw = None;
            *attributes = None;
        }
    }
}

impl<'a> VisitMut<'a> for Rewriter<'a> {
    fn visit_import_declaration(&mut self, it: &mut ImportDeclaration<'a>) {
        self.rewrite(&mut it.source, &mut it.with_clause);
    }

    fn visit_export_all_declaration(&mut self, it: &mut ExportAllDeclaration<'a>) {
        self.rewrite(&mut it.source, &mut it.with_clause);
    }

    fn visit_export_from_declaration(&mut self, it: &mut ExportFromDeclaration<'a>) {
        self.rewrite(&mut it.source, &mut it.with_clause);
    }

    fn visit_import_expression(&mut self, it: &mut ImportExpression<'a>) {
        walk_mut::walk_import_expression(self, it);
        if let Expression::StringLiteral(source) = &mut it.source {
            self.rewrite(source, &mut it.options);
        }
    }
}
