//! The files that a browser may have: a game's HTML, the modules that it reaches, and its assets.

mod assets;
mod hashed;
mod html;
mod mentions;
mod modules;
mod privacy;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_span::Span;
use percent_encoding::percent_decode_str;

pub use self::hashed::Hashed;
use self::modules::{EXPORTED_CLIENT, LEAN_CLIENT, SDK_BUNDLES};
pub use self::modules::{bundle_sdk, client_files};
pub use self::privacy::is_no_asset;
pub(crate) use self::privacy::{Secrets, is_map_asset};
use crate::error::{BuildError, Result};
use crate::folder::{Folder, lexical};
use crate::graph::{Graph, Location, ModuleId, SDK_CLIENT};
use crate::lists;
use crate::source::SourceFile;
use crate::spelling::composed;

const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

/// Which form of `tickroom/client` a page gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Client {
    Whole,
    /// With no relay rooms or matchmaking.
    Lean,
    /// For link rooms. A static host types a file by its extension, so modules all end in `.js`.
    Exported,
}

/// Files by their decoded URL path below `/<game>/`, such as `index.html` or `art/hero 1.png`.
#[derive(Debug, Default)]
pub struct Page {
    files: BTreeMap<String, PageFile>,
    /// Whether the view takes nothing from the client that would fetch more of it.
    pub only_opens_rooms: bool,
}

#[derive(Debug, Clone)]
pub struct PageFile {
    /// The value of the `Content-Type` header.
    pub content_type: String,
    pub body: Arc<[u8]>,
}

impl Page {
    pub fn get(&self, path: &str) -> Option<&PageFile> {
        self.files.get(path)
    }

    /// Every file, in the order of their paths.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &PageFile)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file))
    }

    /// Of `index.html`.
    pub fn title(&self) -> Option<String> {
        html::title(&String::from_utf8_lossy(&self.get("index.html")?.body))
    }

    pub(crate) fn new(
        folder: &Folder,
        secrets: &Secrets,
        tilesets: Vec<String>,
        client: Client,
    ) -> Result<Self> {
        let mut page = Self::default();
        let (documents, undecided) = page.add_assets(folder, secrets, &tilesets)?;
        page.add_modules(folder, secrets, &documents, client)?;
        page.add_named(folder, undecided)?;
        if client == Client::Exported {
            page.add_decomposed_copies();
        }
        Ok(page)
    }

    fn insert(&mut self, path: &str, content_type: &str, body: impl Into<Arc<[u8]>>) {
        let file = PageFile { content_type: content_type.to_owned(), body: body.into() };
        self.files.insert(path.to_owned(), file);
    }

    fn add_modules(
        &mut self,
        folder: &Folder,
        secrets: &Secrets,
        documents: &[(html::Scripts, Arc<SourceFile>)],
        client: Client,
    ) -> Result<()> {
        let mapped: Vec<_> = documents.iter().flat_map(|(scripts, _)| &scripts.mapped).collect();
        let is_external = |specifier: &str| {
            let covers = |key: &&String| {
                *key == specifier || (key.ends_with('/') && specifier.starts_with(*key))
            };
            let is_ours = specifier.split('/').next() == Some("tickroom");
            is_url(specifier) || (!is_ours && mapped.iter().any(covers))
        };
        let allocator = Allocator::new();
        let mut graph = Graph::new(&allocator, folder, &is_external);

        let mut addresses = HashMap::new();
        let mut inline = Vec::new();
        for (scripts, document) in documents {
            refuse_classic_typescript(scripts, document)?;
            for (src, tag) in scripts.linked.iter().filter(|(src, _)| !is_url(src)) {
                load_linked(&mut graph, folder, secrets, document, src, tag)?;
            }
            for range in &scripts.inline {
                let location = Location::Game(folder.root().join(&document.name));
                let id = graph.add(location, inline_script(document, range))?;
                addresses.insert(id, document.name.clone());
                inline.push((id, document, range));
            }
        }
        secrets.refuse_import(&graph, 0..graph.nodes.len())?;
        graph.verify_imports()?;
        self.only_opens_rooms = only_opens_rooms(&graph);

        let files: Vec<_> =
            (0..graph.nodes.len()).filter(|id| !addresses.contains_key(id)).collect();
        let mut served = Vec::new();
        for id in files {
            if let Location::Game(path) = &graph.nodes[id].location {
                let (address, authored) = address_of(&graph, folder, id, path)?;
                let is_exported = client == Client::Exported;
                let suffix = if is_exported { script_suffix(&address) } else { "" };
                addresses.insert(id, address + suffix);
                served.push((id, authored && !is_exported));
            }
        }
        for bundle in &SDK_BUNDLES {
            if let Some(id) = graph.id_of(&Location::sdk(bundle.entry)) {
                let code = match client {
                    Client::Lean if bundle.entry == SDK_CLIENT => LEAN_CLIENT.code()?,
                    Client::Exported if bundle.entry == SDK_CLIENT => EXPORTED_CLIENT.code()?,
                    _ => bundle.code()?,
                };
                self.insert(bundle.address, JAVASCRIPT, code.as_bytes());
                addresses.insert(id, bundle.address.to_owned());
            }
        }

        for (id, authored) in served {
            let code = modules::print(&mut graph, id, &addresses, authored);
            self.insert(&addresses[&id], JAVASCRIPT, code.as_bytes());
        }
        let mut edits: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (id, document, range) in inline {
            let code = modules::print(&mut graph, id, &addresses, false);
            edits.entry(&document.name).or_default().push((range.clone(), code));
        }
        for (scripts, document) in documents {
            let mut edits = edits.remove(document.name.as_str()).unwrap_or_default();
            for (src, tag) in scripts.linked.iter().filter(|_| client == Client::Exported) {
                if let Some(path) = resolve(&document.name, src) {
                    let src = modules::relative_url(&document.name, &path) + script_suffix(&path);
                    edits.push((tag.clone(), format!("<script type=\"module\" src=\"{src}\">")));
                }
            }
            if !edits.is_empty() {
                let text = html::edited(&document.text, edits);
                self.insert(&document.name, &content_type(&document.name), text.as_bytes());
            }
        }
        Ok(())
    }
}

fn only_opens_rooms(graph: &Graph) -> bool {
    let client = graph.id_of(&Location::sdk(SDK_CLIENT));
    let is_plain = |name: &str| lists("openRoom RoomError configure", name);
    graph.nodes.iter().filter(|node| matches!(node.location, Location::Game(_))).all(|node| {
        let requests = node.targets.iter().enumerate();
        requests.filter(|(_, target)| target.is_some() && **target == client).all(|(request, _)| {
            let imports = node.module.interface.imports.values().filter(|it| it.request == request);
            // A request with no names is an `import()` or a re-export, which may be of anything.
            imports.map(|it| it.name.as_deref().is_some_and(is_plain)).min() == Some(true)
        })
    })
}

fn script_suffix(address: &str) -> &'static str {
    if address.ends_with(".js") { "" } else { ".js" }
}

fn is_url(specifier: &str) -> bool {
    ["https:", "http:", "data:", "blob:", "//"].iter().any(|start| specifier.starts_with(start))
}

fn content_type(name: &str) -> String {
    let guess = mime_guess::from_path(name).first_or_octet_stream();
    match guess.type_() {
        mime_guess::mime::TEXT => format!("{guess}; charset=utf-8"),
        _ => guess.to_string(),
    }
}

/// The script at `range` of a document, preceded by blanks that keep its lines and columns.
fn inline_script(document: &SourceFile, range: &Range<usize>) -> Arc<SourceFile> {
    let blanks = document.text[..range.start].chars().map(|c| if c == '\n' { c } else { ' ' });
    SourceFile::new(&document.name, &(String::from_iter(blanks) + &document.text[range.clone()]))
}

/// Only modules are compiled and served, so such a tag would leave a blank page and no error.
fn refuse_classic_typescript(scripts: &html::Scripts, document: &Arc<SourceFile>) -> Result<()> {
    let is_typescript = |src: &str| {
        let extension = path_of(src).rsplit_once('.').map(|(_, last)| last.to_ascii_lowercase());
        !is_url(src) && extension.is_some_and(|extension| lists("ts tsx mts", &extension))
    };
    let Some((src, tag)) = scripts.classic.iter().find(|(src, _)| is_typescript(src)) else {
        return Ok(());
    };
    let message = format!("`{src}` is TypeScript, which a page can load only as a module");
    let remedy = format!("write <script type=\"module\" src=\"{src}\"></script>");
    Err(error_at_tag(document, tag, message).remedy(remedy))
}

fn error_at_tag(document: &Arc<SourceFile>, tag: &Range<usize>, message: String) -> BuildError {
    BuildError::new(message).at(document.place(Span::new(tag.start as u32, tag.end as u32)))
}

/// An address without its query and fragment.
fn path_of(src: &str) -> &str {
    src.split(['?', '#']).next().unwrap_or(src)
}

/// The path that a relative address in `document` leads to, if it stays in the game.
fn resolve(document: &str, address: &str) -> Option<String> {
    if address.starts_with('/') || is_url(address) {
        return None;
    }
    let address = percent_decode_str(path_of(address)).decode_utf8_lossy();
    let mut parts = Vec::from_iter(document.split('/'));
    parts.pop();
    for part in address.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(composed(&parts.join("/")).into_owned())
}

/// Loads the module that a `<script src>` names. A browser will ask for exactly that path.
fn load_linked(
    graph: &mut Graph,
    folder: &Folder,
    secrets: &Secrets,
    document: &Arc<SourceFile>,
    src: &str,
    tag: &Range<usize>,
) -> Result<()> {
    let refuse =
        |message: String, remedy: &str| Err(error_at_tag(document, tag, message).remedy(remedy));
    if src.starts_with('/') {
        let message = format!("`{src}` is outside the game's page, which is served at /<game>/");
        return refuse(message, "write a relative path, such as ./view.ts");
    }
    let path = percent_decode_str(path_of(src)).decode_utf8_lossy();
    let wanted = lexical(&folder.root().join(&document.name).with_file_name(&*composed(&path)));
    let name = folder.name(&wanted);
    match folder.find(&name) {
        None => refuse(format!("cannot find `{src}`"), "give the file's path, with its extension"),
        found if found == secrets.rules => {
            refuse("a page cannot load rules.ts".to_owned(), "load the view: ./view.ts")
        }
        Some(path)
            if path != wanted
                || name.starts_with("../")
                || name.split('/').any(privacy::is_private) =>
        {
            let message = format!("`{src}` is hidden, a link, or outside the game's folder");
            refuse(message, "move the file into the folder")
        }
        Some(path) => graph.load(Location::Game(path)).map(drop),
    }
}

/// Where module `id` is served, and whether it is the author's own and so gets a source map.
fn address_of(graph: &Graph, folder: &Folder, id: ModuleId, path: &Path) -> Result<(String, bool)> {
    let name = folder.name(path);
    let is_json = name.ends_with(".json");
    let suffix = if is_json { ".js" } else { "" };
    let outside = name.starts_with("../") || Path::new(&name).is_absolute();
    let in_package = name.split('/').any(|part| part == "node_modules");

    let hidden = name.split('/').any(|part| part != ".." && privacy::is_private(part));
    if !in_package && (hidden || (outside && is_reached_by_link(graph, id, folder))) {
        let message = "a page cannot have hidden files, manifests, or links that leave the folder";
        let error = graph.error_at_import(0..graph.nodes.len(), id, message);
        let error = error.unwrap_or_else(|| BuildError::new(message));
        return Err(error.remedy("put what the view needs in an ordinary file of the game"));
    }
    if in_package || outside {
        let file_name = name.rsplit('/').next().unwrap_or_default();
        return Ok((format!("_tickroom/modules/{id}/{file_name}{suffix}"), false));
    }
    Ok((format!("{name}{suffix}"), !is_json))
}

/// Whether a path that seems to stay inside the folder leads to module `id`, which is outside it.
/// A package, or a path that climbs out with `..`, is something that the author asked for.
fn is_reached_by_link(graph: &Graph, id: ModuleId, folder: &Folder) -> bool {
    graph.nodes.iter().any(|node| {
        let Location::Game(importer) = &node.location else { return false };
        let mut requests = node.module.interface.requests.iter().zip(&node.targets);
        requests.any(|(request, target)| {
            *target == Some(id)
                && request.specifier.starts_with(['.', '/'])
                && lexical(&importer.with_file_name(&request.specifier)).starts_with(folder.root())
        })
    })
}
