//! Lists the files that the binary embeds: the templates, and the docs that a game gets a copy of.
//! `include_dir!` would also take what npm and `tickroom dev` leave in an example, tokens included.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed("examples", |name| !name.starts_with('.') && name != "node_modules")?;
    embed("docs", |name| name.ends_with(".md"))
}

/// Writes `FOLDER.rs`: a slice of each wanted file's path and contents, in the order of the paths.
fn embed(folder: &str, is_wanted: fn(&str) -> bool) -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let package = variable("CARGO_MANIFEST_DIR");
    let root = package.ancestors().nth(2).expect("this is crates/cli").join(folder);
    println!("cargo::rerun-if-changed=../../{folder}");

    let mut rows = Vec::new();
    list(&root, "", is_wanted, &mut rows)?;
    rows.sort();
    fs::write(variable("OUT_DIR").join(format!("{folder}.rs")), format!("&[{}]", rows.join(",\n")))
}

fn list(
    folder: &Path,
    prefix: &str,
    is_wanted: fn(&str) -> bool,
    rows: &mut Vec<String>,
) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let Some(name) = entry.file_name().into_string().ok().filter(|name| is_wanted(name)) else {
            continue;
        };
        let (name, path) = (format!("{prefix}{name}"), entry.path());
        if path.is_dir() {
            list(&path, &format!("{name}/"), is_wanted, rows)?;
        } else {
            rows.push(format!("({name:?}, include_bytes!({path:?}))"));
        }
    }
    Ok(())
}
