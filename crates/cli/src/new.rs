//! `tickroom new`: copies one of the embedded examples into a folder.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::PossibleValuesParser;
use include_dir::{Dir, DirEntry, include_dir};
use miette::{IntoDiagnostic, Result, ensure};
use serde_json::{Value, json};

use crate::output::{is_vacant, say, write_file};
use crate::types;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../examples");

/// What npm and `tickroom dev` may have left in an example before this binary was built.
const LEFTOVERS: [&str; 2] = ["node_modules", ".tickroom"];

#[derive(Args)]
pub struct Options {
    /// The folder to make. Its name is the game's name
    dir: PathBuf,

    /// The example to start from
    #[arg(long, value_name = "NAME", default_value = "coins", value_parser = template_names())]
    template: String,
}

fn template_names() -> PossibleValuesParser {
    PossibleValuesParser::new(TEMPLATES.dirs().filter_map(|dir| dir.path().to_str()))
}

pub fn run(Options { dir, template }: &Options) -> Result<()> {
    ensure!(
        is_vacant(dir)?,
        help = "name a new or an empty folder; nothing was changed",
        "{} is not empty",
        dir.display()
    );
    copy(TEMPLATES.get_dir(template).expect("clap accepts only their names"), template, dir)?;
    types::write(dir)?;
    write_file(&dir.join(".gitignore"), b"node_modules\n")?;

    let path = dir.to_string_lossy();
    let argument = shlex::try_quote(&path).into_diagnostic()?;
    let next = if needs_npm(template)? {
        format!("cd {argument}\n  npm install\n  tickroom dev")
    } else {
        format!("tickroom dev {argument}")
    };
    say(format!("Made {path} from the {template} template. Next:\n\n  {next}"))
}

/// Whether a template depends on any package but `tickroom`, which is inside this binary.
fn needs_npm(template: &str) -> Result<bool> {
    let file = TEMPLATES.get_file(format!("{template}/package.json")).expect("each has one");
    let package: Value = serde_json::from_slice(file.contents()).into_diagnostic()?;
    let dependencies = package["dependencies"].as_object();
    Ok(dependencies.is_some_and(|all| all.keys().any(|name| name != "tickroom")))
}

fn copy(folder: &Dir, template: &str, dir: &Path) -> Result<()> {
    let is_source = |entry: &&DirEntry| !LEFTOVERS.iter().any(|name| entry.path().ends_with(name));
    for entry in folder.entries().iter().filter(is_source) {
        let name = entry.path().strip_prefix(template).expect("it is inside the template");
        match entry {
            DirEntry::Dir(inner) => copy(inner, template, dir)?,
            DirEntry::File(file) => write_file(&dir.join(name), &adapt(name, file.contents())?)?,
        }
    }
    Ok(())
}

/// In the repository, an example finds `tickroom` through the npm workspace. On its own it has to
/// be pointed at its copy.
fn adapt(name: &Path, contents: &[u8]) -> Result<Vec<u8>> {
    let edit: fn(&mut Value) = match name.to_str() {
        Some("package.json") => |package| {
            package["name"] = json!("game");
            package["dependencies"]["tickroom"] = json!(format!("file:{}", types::FOLDER));
        },
        Some("tsconfig.json") => |config| {
            let source = |file| [format!("./{}/src/{file}", types::FOLDER)];
            config["compilerOptions"]["paths"] = json!({
                "tickroom": source("index.ts"),
                "tickroom/client": source("client/index.ts"),
            });
        },
        _ => return Ok(contents.to_vec()),
    };
    let mut value = serde_json::from_slice(contents).into_diagnostic()?;
    edit(&mut value);
    Ok(format!("{value:#}\n").into_bytes())
}
