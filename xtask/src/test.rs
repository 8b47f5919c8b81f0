//! `cargo xtask test`: every check, in timed stages that stop at the first failure.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::setup::{self, Node};
use crate::wasm_toolchain::{TARGET, Toolchain};
use crate::{Result, shell};

const WASM_PACKAGES: [&str; 4] =
    ["tickroom-web", "tickroom-web-host", "tickroom-web-link", "tickroom-web-relay"];
const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

/// Those that are run again with PostgreSQL as the store, less what is about SQLite's own file.
const STORE_TESTS: &str =
    "players:: boards:: console:: survival::sleep matchmaking::ratings neither_cap
    --skip players::tables --skip tokens_are_in_no_file";

pub fn run() -> Result {
    let mut stages = Stages::default();
    let outcome = run_stages(&mut stages);
    stages.print_times();
    outcome
}

fn run_stages(stages: &mut Stages) -> Result {
    let (wasm, node) = stages.run("set-up", set_up)?;
    let cargo = |args: &[&str]| shell::run(shell::cargo().args(args));
    let npm = |script| shell::run(node.npm()?.args(["run", script]));

    stages.run("rustfmt", || cargo(&["fmt", "--all", "--check"]))?;
    stages.run("clippy", || {
        let everything = ["clippy", "--workspace", "--all-targets", "--all-features"];
        shell::run(shell::cargo().args(everything).args(DENY_WARNINGS))
    })?;
    stages.run("clippy for Wasm", || wasm_clippy(&wasm))?;
    stages.run("TypeScript lint", || npm("lint"))?;
    stages.run("TypeScript types", || npm("typecheck"))?;
    // This selects the same features as `cargo test --workspace`, so one build serves both it and
    // the browser tests. Building a single package would compile its dependencies again.
    stages.run("build", || cargo(&["build", "--workspace", "--bins", "--examples", "--tests"]))?;
    stages.run("Rust tests", || cargo(&["test", "--workspace", "--no-fail-fast"]))?;
    stages.run("store tests on PostgreSQL", || {
        let mut command = shell::cargo();
        command
            .args(["test", "--workspace", "--test", "cli", "--"])
            .args(STORE_TESTS.split_whitespace());
        shell::run(command.env("TEST_ON_POSTGRES", "1"))
    })?;
    stages.run("TypeScript tests", || npm("test"))?;
    let with_binaries = |script| {
        shell::run(
            node.npm()?
                .args(["run", script])
                .env("TICKROOM_BIN", shell::built("debug/tickroom")?)
                .env("TICKROOM_RECORD_BIN", shell::built("debug/examples/record")?),
        )
    };
    stages.run("browser tests", || with_binaries("test:browser"))?;
    stages.run("cargo install", || with_binaries("test:install"))
}

fn set_up() -> Result<(Toolchain, Node)> {
    setup::rustfmt_and_clippy()?;
    let wasm = setup::wasm()?;
    let node = setup::workspace_packages()?;
    setup::chromium()?;
    setup::firefox()?;
    setup::utilities()?;
    setup::coturn()?;
    setup::cluster_servers()?;
    Ok((wasm, node))
}

/// Lints the code that only a Wasm build compiles.
fn wasm_clippy(wasm: &Toolchain) -> Result {
    // `cargo clippy` would take whichever clippy is on PATH, which may be another toolchain's.
    let cargo = wasm.cargo();
    let program = Path::new(cargo.get_program()).with_file_name("cargo-clippy");
    if shell::probe(Command::new(&program).arg("--version")).is_none() {
        println!("Skipped: the toolchain that builds Wasm has no clippy.");
        return Ok(());
    }
    let mut clippy = shell::at_root(Command::new(program));
    for (name, value) in cargo.get_envs() {
        match value {
            Some(value) => clippy.env(name, value),
            None => clippy.env_remove(name),
        };
    }
    clippy.env("CARGO", cargo.get_program());
    clippy.args(["clippy", "--profile", "wasm", "--target", TARGET]);
    clippy.args(WASM_PACKAGES.iter().flat_map(|package| ["--package", package]));
    shell::run(clippy.args(DENY_WARNINGS))
}

#[derive(Default)]
struct Stages {
    finished: Vec<Stage>,
}

struct Stage {
    name: &'static str,
    time: Duration,
    passed: bool,
}

impl Stages {
    fn run<T>(&mut self, name: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        println!("\n==> {name}");
        let started = Instant::now();
        let outcome = work();
        self.finished.push(Stage { name, time: started.elapsed(), passed: outcome.is_ok() });
        outcome
    }

    fn print_times(&self) {
        println!();
        for Stage { name, time, passed } in &self.finished {
            let verdict = if *passed { "ok" } else { "FAILED" };
            println!("{name:<18}{:>7.1} s  {verdict}", time.as_secs_f64());
        }
        let total: Duration = self.finished.iter().map(|stage| stage.time).sum();
        println!("{:<18}{:>7.1} s", "total", total.as_secs_f64());
    }
}
