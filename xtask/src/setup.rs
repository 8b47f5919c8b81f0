//! Finds each tool that a task needs, and installs it if it is missing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::wasm_toolchain::{self, TARGET, Toolchain};
use crate::{Result, conda, shell};

/// conda-forge has no Wasm standard library for our oldest supported Rust, so this is the next.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
const CONDA_NODE: [&str; 1] = ["nodejs=26"];

/// A major and a minor version.
pub type NodeVersion = (u32, u32);

/// As `engines` in package.json says.
pub const OLDEST_NODE: NodeVersion = (20, 19);

pub fn wasm() -> Result<Toolchain> {
    if let Some(toolchain) = Toolchain::find() {
        return Ok(toolchain);
    }
    if conda::is_available() {
        conda::install(&wasm_folder()?, &CONDA_RUST, || Toolchain::find().is_some())?;
    } else {
        rustup(["target", "add", TARGET])?;
    }
    let toolchain = Toolchain::find();
    Ok(toolchain
        .ok_or(format!("{TARGET} was installed, but not for the `rustc` that is in use"))?)
}

pub fn release_binary() -> Result<PathBuf> {
    wasm()?;
    shell::build_release("tickroom")
}

fn wasm_folder() -> Result<PathBuf> {
    Ok(wasm_toolchain::cache_folder().ok_or("there is no cache folder; set HOME")?)
}

pub fn rustfmt_and_clippy() -> Result {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if shell::probe(shell::cargo().args([subcommand, "--version"])).is_none() {
            rustup(["component", "add", component])?;
        }
    }
    Ok(())
}

fn rustup(args @ [.., wanted]: [&str; 3]) -> Result {
    if shell::find_on_path("rustup").is_none() {
        let remedy = "add it the way that you installed Rust, or install Rust with rustup";
        return Err(format!("this Rust lacks {wanted}; {remedy}").into());
    }
    shell::install(shell::at_root(Command::new("rustup")).args(args))
}

/// Installs the npm packages of the checkout, which include those of the examples.
pub fn workspace_packages() -> Result<Node> {
    let node = Node::at_least(OLDEST_NODE)?;
    node.install_packages(shell::root())?;
    Ok(node)
}

/// Installs what `game` imports from npm, if it is an example. Most need nothing, and so no Node.
pub fn example_packages(game: &Path) -> Result {
    let examples = shell::root().join("examples").canonicalize()?;
    let is_example = game.canonicalize().is_ok_and(|game| game.starts_with(examples));
    let package = fs::read_to_string(game.join("package.json")).unwrap_or_default();
    if is_example && depends_on_npm(&package) {
        workspace_packages()?;
    }
    Ok(())
}

/// Whether a package.json lists any dependency but `tickroom`, which is inside the binary.
fn depends_on_npm(package: &str) -> bool {
    let listed = package.split("\"dependencies\"").nth(1).and_then(|rest| rest.split('}').next());
    let mut names = listed.unwrap_or_default().split('"').skip(1).step_by(4);
    names.any(|name| name != "tickroom")
}

/// A Node and its npm.
pub struct Node {
    pub program: PathBuf,
}

impl Node {
    /// The one on PATH if it is new enough, else conda-forge's.
    pub fn at_least(oldest: NodeVersion) -> Result<Node> {
        let works = |program: &Path| {
            let printed = shell::probe(Command::new(program).arg("--version"));
            printed.and_then(|text| parse_node_version(&text)).is_some_and(|found| found >= oldest)
        };
        if let Some(program) = shell::find_on_path("node").filter(|program| works(program)) {
            return Ok(Node { program });
        }

        let folder = wasm_folder()?.with_file_name("node");
        let program = folder.join(if cfg!(windows) { "node.exe" } else { "bin/node" });
        if !works(&program) {
            if !conda::is_available() {
                let (major, minor) = oldest;
                return Err(
                    format!("install Node {major}.{minor} or later, and put it on PATH").into()
                );
            }
            conda::install(&folder, &CONDA_NODE, || works(&program))?;
        }
        Ok(Node { program })
    }

    /// npm at the root of the checkout, running scripts on this Node.
    pub fn npm(&self) -> Result<Command> {
        let mut npm = shell::at_root(Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }));
        shell::prefer_siblings(&mut npm, &self.program)?;
        Ok(npm)
    }

    /// Runs a file of the checkout, at its root. What the script starts gets this Node and its npm.
    pub fn script(&self, path: &str) -> Result<Command> {
        let mut node = shell::at_root(Command::new(&self.program));
        shell::prefer_siblings(&mut node, &self.program)?;
        node.arg(shell::root().join(path));
        Ok(node)
    }

    /// Installs the packages of `folder`, unless that was done since its lock file last changed.
    pub fn install_packages(&self, folder: &Path) -> Result {
        let modified = |file| fs::metadata(folder.join(file)).and_then(|file| file.modified()).ok();
        // npm writes this file last, so an interrupted install has none.
        if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
            return Ok(());
        }
        shell::install(self.npm()?.args(["ci", "--no-audit", "--no-fund"]).current_dir(folder))
    }
}

fn parse_node_version(printed: &str) -> Option<NodeVersion> {
    let mut numbers = printed.strip_prefix('v')?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// Makes sure that the browser tests will find a browser.
pub fn chromium() -> Result {
    if env::var_os("CHROMIUM").is_some() || shell::find_on_path("chromium").is_some() {
        return Ok(());
    }
    debian_package("chromium", "Chromium, or CHROMIUM set to the path of Chromium or Chrome")
}

/// The second browser engine, which must reach the same state as the first.
pub fn firefox() -> Result {
    let is_on_path = |name| shell::find_on_path(name).is_some();
    if env::var_os("FIREFOX").is_some() || is_on_path("firefox-esr") || is_on_path("firefox") {
        return Ok(());
    }
    debian_package("firefox-esr", "Firefox, or FIREFOX set to its path")
}

/// The TURN server that link rooms are tested through.
pub fn coturn() -> Result {
    if shell::find_on_path("turnserver").is_some() {
        return Ok(());
    }
    debian_package("coturn", "coturn's turnserver")
}

/// The database and the load balancer that clusters are tested with.
pub fn cluster_servers() -> Result {
    if shell::find_on_path("initdb").is_none() && !Path::new("/usr/lib/postgresql").exists() {
        debian_package("postgresql", "PostgreSQL's initdb and postgres")?;
    }
    if shell::find_on_path("nginx").is_none() && !Path::new("/usr/sbin/nginx").exists() {
        debian_package("nginx", "nginx")?;
    }
    Ok(())
}

/// The small programs that tests run: to pack an archive for Windows, make a certificate, set up a
/// network namespace and look for processes.
pub fn utilities() -> Result {
    let all = [("zip", "zip"), ("openssl", "openssl"), ("ip", "iproute2"), ("pgrep", "procps")];
    let mut missing = all.into_iter().filter(|(program, _)| shell::find_on_path(program).is_none());
    missing.try_for_each(|(program, package)| debian_package(package, program))
}

fn debian_package(name: &str, need: &str) -> Result {
    let is_root = shell::probe(Command::new("id").arg("-u")).is_some_and(|user| user == "0");
    if !is_root || shell::find_on_path("apt-get").is_none() {
        let help = format!("on Debian, `sudo apt-get install {name}`");
        return Err(format!("the tests need {need} ({help})").into());
    }
    shell::install(Command::new("apt-get").args(["update", "--quiet"]))?;
    shell::install(
        Command::new("apt-get")
            .args(["install", "--yes", "--quiet", "--no-install-recommends", name])
            .env("DEBIAN_FRONTEND", "noninteractive"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_example_with_other_dependencies_needs_npm() {
        assert!(depends_on_npm(include_str!("../../examples/arena/package.json")));
        assert!(!depends_on_npm(include_str!("../../examples/coins/package.json")));
        assert!(!depends_on_npm(""));
    }

    #[test]
    fn node_versions_are_read_as_numbers() {
        for (printed, version) in [
            ("v20.9.0", Some((20, 9))),
            ("v27.0.0-nightly1", Some((27, 0))),
            ("v22", None),
            ("not found", None),
        ] {
            assert_eq!(parse_node_version(printed), version, "{printed}");
        }
    }
}
