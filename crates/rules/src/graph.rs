//! The modules that some entry points reach, and what each import means.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_semantic::SymbolId;

use crate::error::{BuildError, Result};
use crate::folder::{Folder, SDK};
use crate::module::{Export, Import, Module};
use crate::source::SourceFile;

pub(crate) const SDK_INDEX: &str = "src/index.ts";
pub(crate) const SDK_CLIENT: &str = "src/client/index.ts";

/// Lets an entry point, and nothing else, import a file of the runtime.
pub(crate) const RUNTIME_PREFIX: &str = "runtime:";

const SCRIPT_EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "js", "mjs", "jsx", "cjs", "json"];

pub(crate) type ModuleId = usize;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Location {
    /// A file of the game, or of a package that it uses.
    Game(PathBuf),
    Sdk(PathBuf),
    /// A module that the compiler wrote, whose imports start from the game's folder.
    Entry,
}

impl Location {
    pub fn sdk(name: &str) -> Self {
        Self::Sdk(SDK.root().join(name))
    }

    /// Trusted code is neither checked nor metered, and is left out of stack traces.
    pub fn is_trusted(&self) -> bool {
        match self {
            Self::Game(_) => false,
            Self::Sdk(path) => path.starts_with(SDK.root().join("src/runtime")),
            Self::Entry => true,
        }
    }
}

/// The variable that an import finally stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Binding {
    Symbol(ModuleId, SymbolId),
    AnonymousDefault(ModuleId),
    Namespace(ModuleId),
    /// Something from a module that the graph leaves to the browser.
    External,
}

pub(crate) struct Node<'a> {
    pub location: Location,
    pub module: Module<'a>,
    /// For each request, the module that it names. `None` is left to the browser.
    pub targets: Vec<Option<ModuleId>>,
}

pub(crate) struct Graph<'a> {
    pub allocator: &'a Allocator,
    pub nodes: Vec<Node<'a>>,
    /// Every module after those that it imports, as far as cycles allow: the order they run in.
    pub order: Vec<ModuleId>,
    /// Tells which specifiers to leave to the browser.
    is_external: &'a dyn Fn(&str) -> bool,
    folder: &'a Folder,
    known: HashMap<Location, ModuleId>,
}

impl<'a> Graph<'a> {
    pub fn new(
        allocator: &'a Allocator,
        folder: &'a Folder,
        is_external: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let (nodes, order, known) = Default::default();
        Self { allocator, nodes, order, is_external, folder, known }
    }

    /// Adds the file at `location` and all that it imports.
    pub fn load(&mut self, location: Location) -> Result<ModuleId> {
        if let Some(&id) = self.known.get(&location) {
            return Ok(id);
        }
        let file = match &location {
            Location::Game(path) => self.folder.read_source(path)?,
            Location::Sdk(path) => {
                let file = SDK.read_source(path)?;
                SourceFile::new(format!("tickroom/{}", file.name), &file.text)
            }
            Location::Entry => unreachable!("an entry point has no file"),
        };
        self.known.insert(location.clone(), self.nodes.len());
        self.add(location, file)
    }

    /// Adds a module that is no file of its own, and all that it imports.
    pub fn add(&mut self, location: Location, file: Arc<SourceFile>) -> Result<ModuleId> {
        let id = self.nodes.len();
        let module = Module::new(self.allocator, file)?;
        let requests = module.interface.requests.len();
        self.nodes.push(Node { location, module, targets: Vec::new() });
        for request in 0..requests {
            let target = self.load_request(id, request)?;
            self.nodes[id].targets.push(target);
        }
        self.order.push(id);
        Ok(id)
    }

    pub fn id_of(&self, location: &Location) -> Option<ModuleId> {
        self.known.get(location).copied()
    }

    fn load_request(&mut self, id: ModuleId, request: usize) -> Result<Option<ModuleId>> {
        let Node { location, module, .. } = &self.nodes[id];
        let request = &module.interface.requests[request];
        let (specifier, place) = (request.specifier.clone(), module.file.place(request.span));
        if (self.is_external)(&specifier) {
            return Ok(None);
        }
        let location = self.locate(location, &specifier).map_err(|e| e.at(place.clone()))?;
        let target = self.load(location)?;
        if self.nodes[target].module.is_common_js() {
            return Err(BuildError::new(format!("`{specifier}` is a CommonJS module"))
                .at(place)
                .remedy("use a package, or a build of it, that is an ES module"));
        }
        Ok(Some(target))
    }

    fn locate(&self, importer: &Location, specifier: &str) -> Result<Location> {
        let parent = |path: &Path| path.parent().unwrap_or(path).to_owned();
        let found = match (importer, specifier) {
            (_, "tickroom") => return Ok(Location::sdk(SDK_INDEX)),
            (_, "tickroom/client") => return Ok(Location::sdk(SDK_CLIENT)),
            (_, other) if other.starts_with("tickroom/") => {
                return Err(BuildError::new(format!("cannot find `{other}`"))
                    .remedy("import from 'tickroom' or 'tickroom/client'"));
            }
            (Location::Sdk(path), _) => SDK.resolve(&parent(path), specifier).map(Location::Sdk),
            (Location::Game(path), _) => {
                self.folder.resolve(&parent(path), specifier).map(Location::Game)
            }
            (Location::Entry, _) => match specifier.strip_prefix(RUNTIME_PREFIX) {
                Some(name) => Some(Location::sdk(&format!("src/runtime/{name}.ts"))),
                None => self.folder.find(specifier).map(Location::Game),
            },
        };
        match found {
            Some(Location::Game(path)) if !is_script(&path) => {
                Err(BuildError::new(format!("`{specifier}` is not a script or JSON"))
                    .remedy("a page loads styles with <link>, and other files by their address"))
            }
            Some(location) => Ok(location),
            None => {
                let remedy = match specifier.starts_with(['.', '/']) {
                    true => "check the spelling; a path starts from the file that imports it",
                    false => "install the package with npm, or start a file's path with ./",
                };
                Err(BuildError::new(format!("cannot find `{specifier}`")).remedy(remedy))
            }
        }
    }

    /// Fails on an import of a name that is not exported, and on an assignment to an import.
    pub fn verify_imports(&self) -> Result<()> {
        for (id, Node { module, location, targets }) in self.nodes.iter().enumerate() {
            let interface = &module.interface;
            let forwarded = interface.exports.values().filter_map(|export| match export {
                Export::Forwarded(import) => Some(import),
                _ => None,
            });
            for import in interface.imports.values().chain(forwarded) {
                if let (None, Some(target)) = (self.import(id, import), targets[import.request]) {
                    let error = self.missing_export(target, import);
                    let written = *location != Location::Entry;
                    return Err(if written {
                        error.at(module.file.place(import.span))
                    } else {
                        error
                    });
                }
            }
            for (&symbol, import) in &interface.imports {
                if module.scoping.get_resolved_references(symbol).any(|r| r.is_write()) {
                    let error = module.error(import.span, "an import cannot be assigned to");
                    return Err(error.remedy("copy it into a variable of your own"));
                }
            }
        }
        Ok(())
    }

    fn missing_export(&self, target: ModuleId, import: &Import) -> BuildError {
        let file = &self.nodes[target].module.file;
        let name = import.name.as_deref().unwrap_or_default();
        let remedy = match name {
            _ if file.name.ends_with(".json") => "JSON has only a default export".to_owned(),
            "openRoom" => "import it from 'tickroom/client'".to_owned(),
            "default" => format!("write `export default ...` in {}", file.name),
            _ => format!("check the spelling, or write `export const {name} = ...` there"),
        };
        BuildError::new(format!("{} does not export `{name}`", file.name))
            .at(file.place_at(0, 0))
            .remedy(remedy)
    }

    /// What the top-level `symbol` of module `id` stands for: itself, unless it is an import.
    pub fn binding(&self, id: ModuleId, symbol: SymbolId) -> Option<Binding> {
        self.follow_symbol(id, symbol, &mut Vec::new())
    }

    pub fn export(&self, id: ModuleId, name: &str) -> Option<Binding> {
        self.follow_export(id, name, &mut Vec::new())
    }

    /// All that module `id` exports, by name.
    pub fn exports(&self, id: ModuleId) -> Vec<(String, Binding)> {
        let mut names = BTreeSet::new();
        let mut modules = vec![id];
        let mut next = 0;
        while let Some(node) = modules.get(next).map(|&id| &self.nodes[id]) {
            names.extend(node.module.interface.exports.keys());
            for target in node.module.interface.stars.iter().filter_map(|&r| node.targets[r]) {
                if !modules.contains(&target) {
                    modules.push(target);
                }
            }
            next += 1;
        }
        names.into_iter().filter_map(|name| Some((name.clone(), self.export(id, name)?))).collect()
    }

    fn import(&self, id: ModuleId, import: &Import) -> Option<Binding> {
        self.follow_import(id, import, &mut Vec::new())
    }

    fn follow_symbol(&self, id: ModuleId, symbol: SymbolId, seen: &mut Seen) -> Option<Binding> {
        match self.nodes[id].module.interface.imports.get(&symbol) {
            Some(import) => self.follow_import(id, import, seen),
            None => Some(Binding::Symbol(id, symbol)),
        }
    }

    fn follow_import(&self, id: ModuleId, import: &Import, seen: &mut Seen) -> Option<Binding> {
        match (self.nodes[id].targets[import.request], &import.name) {
            (None, _) => Some(Binding::External),
            (Some(target), None) => Some(Binding::Namespace(target)),
            (Some(target), Some(name)) => self.follow_export(target, name, seen),
        }
    }

    fn follow_export(&self, id: ModuleId, name: &str, seen: &mut Seen) -> Option<Binding> {
        if seen.iter().any(|(module, export)| *module == id && export == name) {
            return None;
        }
        seen.push((id, name.to_owned()));
        let Node { module, targets, .. } = &self.nodes[id];
        match module.interface.exports.get(name) {
            Some(Export::Local(symbol)) => self.follow_symbol(id, *symbol, seen),
            Some(Export::Anonymous) => Some(Binding::AnonymousDefault(id)),
            Some(Export::Forwarded(import)) => self.follow_import(id, import, seen),
            None if name == "default" => None,
            None => {
                let found = module.interface.stars.iter().filter_map(|&star| match targets[star] {
                    Some(target) => self.follow_export(target, name, seen),
                    None => Some(Binding::External),
                });
                // A name that two `export *` provide is exported by neither.
                let mut found: BTreeSet<_> = found.collect();
                let first = found.pop_first()?;
                found.iter().all(|other| *other == Binding::External).then_some(first)
            }
        }
    }

    /// The modules that `entry` needs, itself included, in the order they run.
    pub fn reachable(&self, entry: ModuleId) -> Vec<ModuleId> {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = vec![entry];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                pending.extend(self.nodes[id].targets.iter().flatten());
            }
        }
        self.order.iter().copied().filter(|&id| reached[id]).collect()
    }

    /// An error at the first import of `target` by one of `importers`, if there is such an import.
    pub fn error_at_import(
        &self,
        importers: impl IntoIterator<Item = ModuleId>,
        target: ModuleId,
        message: &str,
    ) -> Option<BuildError> {
        importers.into_iter().find_map(|id| {
            let Node { module, targets, .. } = &self.nodes[id];
            let request = targets.iter().position(|&other| other == Some(target))?;
            Some(module.error(module.interface.requests[request].span, message))
        })
    }
}

/// The exports that a lookup has passed through, which ends cycles of re-exports.
type Seen = Vec<(ModuleId, String)>;

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| SCRIPT_EXTENSIONS.iter().any(|e| extension == *e))
}
