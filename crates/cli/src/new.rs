//! `tickroom new`: copies one of the embedded examples into a folder, and makes a project of it.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use miette::{IntoDiagnostic, Result, ensure};
use serde_json::{Map, Value, json};

use crate::output::{is_vacant, say, write_file};
use crate::{hosting, types};

static EXAMPLES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

const GUIDES: [(&str, &str); 2] =
    [("README.md", include_str!("new/readme.md")), ("AGENTS.md", include_str!("new/agents.md"))];

/// It names the TypeScript that the SDK is checked with.
const WORKSPACE: &[u8] = include_bytes!("../../../package.json");

/// For those that a template does not have.
const SCRIPTS: [(&str, &str); 4] = [
    ("dev", "tickroom dev"),
    ("check", "tickroom check"),
    ("test", "node --test"),
    ("typecheck", "tsc"),
];

const INSTALLED: &str = "node_modules/tickroom";

#[derive(Args)]
pub struct Options {
    /// The folder to make. Its name is the game's name
    dir: PathBuf,

    /// The example to start from
    #[arg(long, value_name = "NAME", default_value = "coins", value_parser = template_names())]
    template: String,
}

fn template_names() -> PossibleValuesParser {
    PossibleValuesParser::new(EXAMPLES.iter().filter_map(|(path, contents)| {
        let name = path.strip_suffix("/package.json")?;
        let description = parse(contents)["description"].as_str().map(str::to_owned);
        Some(PossibleValue::new(name).help(description.unwrap_or_default()))
    }))
}

pub fn run(Options { dir, template }: &Options) -> Result<()> {
    ensure!(
        is_vacant(dir)?,
        help = "name a new or an empty folder; nothing was changed",
        "{} is not empty",
        dir.display()
    );
    let project = Project::new(template);
    project.write(dir)?;

    let path = dir.to_string_lossy();
    let argument = shlex::try_quote(&path).into_diagnostic()?;
    let next = if project.needs_npm() {
        format!("cd {argument}\n  {}", project.start().join("\n  "))
    } else {
        format!("tickroom dev {argument}")
    };
    say(format!("Made {path} from the {template} template. Next:\n\n  {next}"))
}

struct Project {
    /// The template's.
    files: BTreeMap<&'static str, &'static [u8]>,
    package: Value,
    /// npm installed this binary, so it is on no PATH and the game must depend on the package.
    from_npm: bool,
}

impl Project {
    fn new(template: &str) -> Project {
        let files = BTreeMap::from_iter(EXAMPLES.iter().filter_map(|&(path, contents)| {
            Some((path.strip_prefix(template)?.strip_prefix('/')?, contents))
        }));
        let program = env::current_exe().unwrap_or_default();
        let from_npm = program.iter().any(|folder| folder == "node_modules");
        Project { package: parse(files["package.json"]), files, from_npm }
    }

    fn write(&self, dir: &Path) -> Result<()> {
        for (name, contents) in &self.files {
            write_file(&dir.join(name), contents)?;
        }
        types::write(dir)?;
        let write = |name: &str, text: String| write_file(&dir.join(name), text.as_bytes());
        write("package.json", format!("{:#}\n", self.package_json()))?;
        write("tsconfig.json", format!("{:#}\n", self.tsconfig()))?;
        write(".gitignore", self.gitignore())?;
        let game = hosting::game_name(dir)?;
        GUIDES.iter().try_for_each(|(name, text)| write(name, self.guide(name, text, &game)))
    }

    /// Whether it cannot be played before `npm install`.
    fn needs_npm(&self) -> bool {
        let dependencies = self.package["dependencies"].as_object();
        self.from_npm || dependencies.is_some_and(|all| all.keys().any(|name| name != "tickroom"))
    }

    /// The commands that play the game, in its folder.
    fn start(&self) -> &'static [&'static str] {
        if self.needs_npm() { &["npm install", "npm run dev"] } else { &["tickroom dev"] }
    }

    fn package_json(&self) -> Value {
        let mut package = self.package.clone();
        package["name"] = json!("game");
        package["dependencies"]["tickroom"] = match self.from_npm {
            true => json!(env!("CARGO_PKG_VERSION")),
            false => json!(types::dependency()),
        };
        package["devDependencies"]["typescript"] =
            parse(WORKSPACE)["devDependencies"]["typescript"].take();
        for (name, command) in SCRIPTS {
            if package["scripts"][name].is_null() {
                package["scripts"][name] = json!(command);
            }
        }
        package
    }

    /// In the repository, an example finds `tickroom` through the npm workspace. On its own it is
    /// pointed at its copy, which gives way to an installed package if it depends on one.
    fn tsconfig(&self) -> Value {
        let places = if self.from_npm { &[INSTALLED, types::FOLDER][..] } else { &[types::FOLDER] };
        let paths = types::entries().into_iter().map(|(key, source)| {
            let files = places.iter().map(|place| format!("./{place}/{source}"));
            (key.replacen('.', "tickroom", 1), files.collect())
        });
        let mut config = parse(self.files["tsconfig.json"]);
        config["compilerOptions"]["paths"] = Map::from_iter(paths).into();
        config
    }

    /// A game that depends on its copy of the package needs that in every clone.
    fn gitignore(&self) -> String {
        let mut lines = vec!["node_modules"];
        lines.extend(self.from_npm.then_some(".tickroom"));
        lines.extend(self.files.contains_key("vite.config.js").then_some(".site"));
        lines.join("\n") + "\n"
    }

    /// Fills in `text`, and adds the template's own file of that name. A line that starts with
    /// `?FILE ` is only for a game that has that file, and `?!FILE ` for one that has not.
    fn guide(&self, name: &str, text: &str, game: &str) -> String {
        let lines = text.lines().filter_map(|line| {
            let Some(marked) = line.strip_prefix('?') else { return Some(line) };
            let (file, rest) = marked.split_once(' ').unwrap_or((marked, ""));
            let has = self.files.contains_key(file.trim_start_matches('!'));
            (has != file.starts_with('!')).then_some(rest)
        });
        let mut text = Vec::from_iter(lines).join("\n") + "\n";
        if let Some(own) = self.files.get(name) {
            text = format!("{text}\n{}", String::from_utf8_lossy(own));
        }
        text.replace("{about}", self.package["description"].as_str().unwrap_or_default())
            .replace("{start}", &self.start().join("\n"))
            .replace("{tickroom}", if self.from_npm { "npx tickroom" } else { "tickroom" })
            .replace("{sdk}", if self.from_npm { INSTALLED } else { types::FOLDER })
            .replace("{game}", game)
    }
}

fn parse(embedded: &[u8]) -> Value {
    serde_json::from_slice(embedded).expect("the repository's JSON is valid")
}
