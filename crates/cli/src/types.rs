//! A game's copy of the `tickroom` package: types for editors and `tsc` with no `npm install`,
//! JavaScript for Node and bundlers, and the docs. The npm package is this copy with a launcher.
//! Builds never read it: they use the sources inside this binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use miette::{IntoDiagnostic, Result, WrapErr};
use serde_json::{Map, Value, json};
use tickroom_rules::sdk_modules;

use crate::output::write_file;

/// Hidden, so that it is never served.
pub const FOLDER: &str = ".tickroom/sdk";

static DOCS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/docs.rs"));
const README: &[u8] = include_bytes!("../../../README.md");
const MANIFEST: &str = include_str!("../../../sdk/package.json");

/// The folders of the copy that hold nothing but what is written here.
const GENERATED: [&str; 3] = ["src", "js", "docs"];

/// What the npm package's launcher imports.
const BINARY_FINDER: &str = "src/testing/binary.ts";

/// A game's compiler options, however strict, are for its own code.
const UNCHECKED: &str = "// @ts-nocheck\n";

/// What a game's package.json says to depend on its copy.
pub fn dependency() -> String {
    format!("file:{FOLDER}")
}

fn manifest() -> Map<String, Value> {
    serde_json::from_str(MANIFEST).expect("the SDK's package.json is an object")
}

/// The keys of the package's `exports` with their sources, such as `.` and `src/index.ts`.
pub fn entries() -> Vec<(String, String)> {
    let exports: BTreeMap<String, String> =
        serde_json::from_value(manifest()["exports"].clone()).expect("each export is one file");
    exports.into_iter().map(|(key, file)| (key, file.trim_start_matches("./").to_owned())).collect()
}

/// Not `dist`, which many a .gitignore would keep out of a game's repository.
fn compiled(source: &str) -> String {
    format!("js/{}.js", source.trim_start_matches("src/").trim_end_matches(".ts"))
}

fn files() -> Result<BTreeMap<String, Vec<u8>>> {
    let (mut exports, mut sources) = (Map::new(), vec![BINARY_FINDER.to_owned()]);
    for (key, source) in entries() {
        let (types, script) = (format!("./{source}"), format!("./{}", compiled(&source)));
        exports.insert(key, json!({ "types": types, "default": script }));
        sources.push(source);
    }
    exports.insert("./package.json".to_owned(), json!("./package.json"));
    let mut package = manifest();
    package.shift_remove("scripts");
    package["exports"] = exports.into();

    let mut files = BTreeMap::from([
        ("package.json".to_owned(), format!("{:#}\n", Value::from(package)).into_bytes()),
        ("README.md".to_owned(), README.to_vec()),
    ]);
    files.extend(DOCS.iter().map(|(name, text)| (format!("docs/{name}"), text.to_vec())));
    for (source, module) in sdk_modules(sources)? {
        files.insert(compiled(&source), module.javascript.into_bytes());
        files.insert(source, format!("{UNCHECKED}{}", module.typescript).into_bytes());
    }
    Ok(files)
}

/// Touches only the files that differ, so that editors and bundlers see no change where none is.
pub fn write(game: &Path) -> Result<()> {
    let copy = game.join(FOLDER);
    let files = BTreeMap::from_iter(files()?.into_iter().map(|(name, it)| (copy.join(name), it)));
    for folder in GENERATED {
        remove_others(&copy.join(folder), &files)?;
    }
    for (path, contents) in files {
        if !fs::read(&path).is_ok_and(|present| present == contents) {
            write_file(&path, &contents)?;
        }
    }
    Ok(())
}

/// Removes what another version left in `folder`.
fn remove_others(folder: &Path, wanted: &BTreeMap<PathBuf, Vec<u8>>) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_others(&path, wanted)?;
        } else if !wanted.contains_key(&path) {
            fs::remove_file(&path)
                .into_diagnostic()
                .wrap_err_with(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(())
}

/// Brings the copy up to date with this binary, in a game that has one or has lost the one that
/// it depends on.
pub fn refresh(game: &Path) -> Result<()> {
    let package = fs::read_to_string(game.join("package.json")).unwrap_or_default();
    if game.join(FOLDER).is_dir() || package.contains(&dependency()) { write(game) } else { Ok(()) }
}
