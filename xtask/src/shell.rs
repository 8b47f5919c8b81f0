//! Finds and runs programs.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;

/// The checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the checkout")
}

/// Cargo's output folder, wherever it is configured to be: this program is `debug/xtask` in it.
pub fn target_folder() -> Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(program.ancestors().nth(2).ok_or("xtask must be run as `cargo xtask`")?.to_owned())
}

/// A program that cargo has built, such as `debug/tickroom`.
pub fn built(path: &str) -> Result<PathBuf> {
    Ok(target_folder()?.join(path).with_extension(env::consts::EXE_EXTENSION))
}

/// Builds a package's program. One at a time, so that it has just the features of a user's build.
pub fn build_release(package: &str) -> Result<PathBuf> {
    run(cargo().args(["build", "--release", "--package", package]))?;
    built(&format!("release/{package}"))
}

/// The cargo that is running us, at the root of the checkout.
pub fn cargo() -> Command {
    at_root(Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into())))
}

/// Makes `command` run as if it were typed at the root of the checkout.
pub fn at_root(mut command: Command) -> Command {
    // `cargo run` sets these for xtask. Build scripts that watch them would run again each time
    // that someone went from `cargo xtask` to plain `cargo`.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command.current_dir(root());
    command
}

pub fn find_on_path(program: &str) -> Option<PathBuf> {
    let file = Path::new(program).with_extension(env::consts::EXE_EXTENSION);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}

/// Makes `command`, and all that it starts, prefer the programs that lie beside `program`.
pub fn prefer_siblings(command: &mut Command, program: &Path) -> Result {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = program.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&path));
    command.env("PATH", env::join_paths(folders)?);
    Ok(())
}

pub fn run(command: &mut Command) -> Result {
    let status = command.status().map_err(|error| cannot_start(command, &error))?;
    if !status.success() {
        return Err(format!("`{}` failed ({status})", describe(command)).into());
    }
    Ok(())
}

/// Runs an installer, keeping its chatter off standard output, where `bench --json` reports.
pub fn install(command: &mut Command) -> Result {
    eprintln!("Setting up: {}", describe(command));
    run(command.stdout(io::stderr()))
}

/// What `command` prints, or `None` if it is missing or fails.
pub fn probe(command: &mut Command) -> Option<String> {
    let output = command.stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Becomes `command`, so that signals sent to xtask reach it and its exit code is ours.
#[cfg(unix)]
pub fn hand_over(command: &mut Command) -> Result {
    let error = std::os::unix::process::CommandExt::exec(command);
    Err(cannot_start(command, &error).into())
}

#[cfg(not(unix))]
pub fn hand_over(command: &mut Command) -> Result {
    run(command)
}

fn cannot_start(command: &Command, error: &io::Error) -> String {
    format!("cannot start `{}`: {error}", describe(command))
}

fn describe(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<&OsStr> = [program].into_iter().chain(command.get_args()).collect();
    words.join(OsStr::new(" ")).display().to_string()
}
