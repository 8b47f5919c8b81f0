//! A folder of files, on disk, in memory or archived, and how an import finds a file in it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use include_dir::{Dir, DirEntry, include_dir};
use oxc_resolver::{FileSystem, FileSystemOs, ResolveOptions, ResolverGeneric};
use walkdir::WalkDir;

use crate::error::{BuildError, Result};
use crate::files::Files;
use crate::source::SourceFile;
use crate::sources::{MAX_CLIMB, Sources};
use crate::spelling::{composed, composed_path, on_disk};

static SDK_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/src");
static SDK_MANIFEST: &[u8] = include_bytes!("../../../sdk/package.json");

pub(crate) static SDK: LazyLock<Folder> = LazyLock::new(|| Folder::in_memory("/sdk", sdk_files()));

/// The `tickroom` npm package that this binary embeds: each file's path and contents.
pub fn sdk_files() -> Vec<(String, &'static [u8])> {
    let mut files = vec![("package.json".to_owned(), SDK_MANIFEST)];
    let mut pending: Vec<_> = SDK_SOURCES.entries().iter().collect();
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(dir) => pending.extend(dir.entries()),
            DirEntry::File(file) => {
                files.push((format!("src/{}", slashed(file.path())), file.contents()));
            }
        }
    }
    files.sort();
    files
}

pub(crate) struct Folder {
    root: PathBuf,
    /// An archived folder has none: all that it can answer is in `seen`.
    tree: Option<Tree>,
    seen: Mutex<Sources>,
    /// What this build has asked to read. An archive's `seen` has everything from the start.
    read: Mutex<BTreeSet<PathBuf>>,
}

struct Tree {
    files: Files,
    resolver: ResolverGeneric<Files>,
}

impl Folder {
    pub fn on_disk(dir: &Path) -> Result<Self> {
        let root = dunce::canonicalize(dir).map_err(|error| {
            BuildError::new(format!("cannot open {}: {error}", dir.display()))
                .remedy("name the folder that holds game.ts")
        })?;
        let spelt = composed_path(&root);
        if !dunce::canonicalize(on_disk(&spelt)).is_ok_and(|found| found == root) {
            let message = format!(
                "another folder's path differs from {} only in how an accent is stored",
                dir.display()
            );
            return Err(BuildError::new(message).remedy("rename one of the two"));
        }
        Ok(Self::new(spelt, Files::Disk(FileSystemOs::new())))
    }

    pub fn in_memory<'f>(
        root: &str,
        files: impl IntoIterator<Item = (impl AsRef<Path>, &'f [u8])>,
    ) -> Self {
        let root = PathBuf::from(root);
        let files = files.into_iter().map(|(name, bytes)| (root.join(name), bytes.to_vec()));
        let files = Files::Memory(Arc::new(files.collect()));
        Self::new(root, files)
    }

    /// The root is deep enough for every name to climb, through folders that no name can spell.
    pub fn archived(sources: Sources) -> Self {
        let root = PathBuf::from("/\0".repeat(MAX_CLIMB + 1));
        Self { root, tree: None, seen: Mutex::new(sources), read: Mutex::default() }
    }

    fn new(root: PathBuf, files: Files) -> Self {
        let list = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect();
        let options = ResolveOptions {
            condition_names: list(&["browser", "import", "module", "default"]),
            main_fields: list(&["module", "main"]),
            extensions: list(&[".ts", ".tsx", ".mts", ".js", ".mjs", ".jsx", ".json"]),
            extension_alias: vec![
                (".js".to_owned(), list(&[".ts", ".tsx", ".js"])),
                (".mjs".to_owned(), list(&[".mts", ".mjs"])),
            ],
            builtin_modules: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let resolver = ResolverGeneric::new_with_file_system(files.clone(), options);
        Self {
            root,
            tree: Some(Tree { files, resolver }),
            seen: Mutex::default(),
            read: Mutex::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What has been read so far, and the ways that led to it.
    pub fn into_sources(self) -> Sources {
        let mut sources = self.seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        sources.prune();
        sources
    }

    fn seen(&self) -> MutexGuard<'_, Sources> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, name: &str) -> PathBuf {
        lexical(&self.root.join(name))
    }

    /// The real path of the file `name`, if the folder has one.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let wanted = self.path(&composed(name));
        let name = self.name(&wanted);
        let Some(Tree { files, .. }) = &self.tree else {
            let seen = self.seen();
            let real = seen.links.get(&name).unwrap_or(&name);
            return seen.files.contains_key(real).then(|| self.path(real));
        };
        let path = files.canonicalize(&wanted).ok()?;
        if path != wanted {
            self.seen().links.insert(name, self.name(&path));
        }
        files.metadata(&path).ok()?.is_file().then_some(path)
    }

    /// The real path of the file that `specifier` names in a module in `dir`.
    pub fn resolve(&self, dir: &Path, specifier: &str) -> Option<PathBuf> {
        let import = (self.name(dir), specifier.to_owned());
        let Some(Tree { resolver, .. }) = &self.tree else {
            return self.seen().imports.get(&import).map(|name| self.path(name));
        };
        let path = resolver.resolve(dir, &composed(specifier)).ok()?;
        let path = composed_path(path.path());
        self.seen().imports.insert(import, self.name(&path));
        Some(path)
    }

    /// A file is read once, so a build and its archive agree even if an editor saves meanwhile.
    pub fn read(&self, path: &Path) -> Result<Arc<[u8]>> {
        let name = self.name(path);
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        if let Some(contents) = self.seen().files.get(&name) {
            return Ok(Arc::clone(contents));
        }
        let tree = self.tree.as_ref().ok_or(io::ErrorKind::NotFound.into());
        let contents: Arc<[u8]> = tree
            .and_then(|tree| tree.files.read(path))
            .map_err(|error| BuildError::new(format!("cannot read {name}: {error}")))?
            .into();
        self.seen().files.insert(name, Arc::clone(&contents));
        Ok(contents)
    }

    pub fn paths_read(&self) -> BTreeSet<PathBuf> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn read_source(&self, path: &Path) -> Result<Arc<SourceFile>> {
        let name = self.name(path);
        match str::from_utf8(&self.read(path)?) {
            Ok(text) => Ok(SourceFile::new(name, text)),
            Err(_) => Err(BuildError::new(format!("{name} is not UTF-8 text"))
                .remedy("save it with the UTF-8 encoding")),
        }
    }

    /// The way from the folder to `path`.
    pub fn name(&self, path: &Path) -> String {
        let mut climb = String::new();
        for ancestor in self.root.ancestors() {
            if let Ok(rest) = path.strip_prefix(ancestor) {
                return climb + &slashed(rest);
            }
            climb += "../";
        }
        slashed(path)
    }

    /// The names of all files, sorted, except those that `skip` refuses by name or by a folder's
    /// name, and those behind a link that leads out of the folder.
    pub fn list(&self, skip: fn(&str) -> bool) -> Vec<String> {
        let paths: Vec<PathBuf> = match self.tree.as_ref().map(|tree| &tree.files) {
            None => {
                let seen = self.seen();
                let paths = seen.files.keys().chain(seen.links.keys()).map(|name| self.path(name));
                paths.filter(|path| path.starts_with(&self.root)).collect()
            }
            Some(Files::Memory(files)) => files.keys().cloned().collect(),
            Some(Files::Disk(_)) => {
                let enter = |entry: &walkdir::DirEntry| {
                    let inside = || {
                        let target = dunce::canonicalize(entry.path());
                        target.is_ok_and(|target| composed_path(&target).starts_with(&self.root))
                    };
                    let wanted = entry.file_name().to_str().is_some_and(|name| !skip(name));
                    entry.depth() == 0 || (wanted && (!entry.path_is_symlink() || inside()))
                };
                // A dangling link, a loop of links or a file that an editor just moved is no asset.
                let walk = WalkDir::new(on_disk(&self.root)).follow_links(true);
                let entries = walk.into_iter().filter_entry(enter).flatten();
                entries
                    .filter(|entry| entry.file_type().is_file())
                    .map(|e| composed_path(e.path()))
                    .collect()
            }
        };
        let names: BTreeSet<_> = paths.iter().map(|path| self.name(path)).collect();
        names.into_iter().filter(|name| !name.split('/').any(skip)).collect()
    }
}

fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// `path` with its `.` and `..` worked out, following no links.
pub(crate) fn lexical(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(result.pop()),
            Component::CurDir => {}
            other => result.push(other),
        }
    }
    result
}
