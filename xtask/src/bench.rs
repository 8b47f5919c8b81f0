//! `cargo xtask bench`: sets up what the driver in `bench/driver` asks for, then runs it.
//! The `client` workload is in `bench/client`.

use std::ffi::OsString;
use std::process::Command;

use crate::setup::{self, Node, NodeVersion};
use crate::{Result, shell};

/// The first that strips types unasked, which `compute` needs. Colyseus needs 22.
const OLDEST_NODE: NodeVersion = (22, 18);

pub fn run(args: &[OsString]) -> Result {
    if args.iter().any(|arg| arg == "client") {
        return shell::hand_over(&mut client(args)?);
    }

    // Optimised, since it is also the floor's server and runs the rules of `compute`.
    build_release("tickroom-bench")?;
    let program = shell::built("release/tickroom-bench")?;

    // Bad options and `--help` name no needs, so the driver answers them before anything is set up.
    let needs = shell::probe(Command::new(&program).arg("--needs").args(args)).unwrap_or_default();
    let needs = |wanted| needs.lines().any(|need| need == wanted);

    let mut driver = Command::new(&program);
    if needs("node") {
        let node = Node::at_least(OLDEST_NODE)?;
        if needs("colyseus") {
            node.install_packages(&shell::root().join("bench").join("colyseus"))?;
        }
        driver.arg("--node").arg(node.program);
    }
    if needs("tickroom") {
        setup::wasm()?;
        build_release("tickroom")?;
        driver.arg("--tickroom").arg(shell::built("release/tickroom")?);
    }
    driver.args(args);
    // With no workload and no option that only the driver knows, every workload is run.
    if args.iter().all(|arg| arg == "--json") {
        shell::run(&mut driver)?;
        return shell::hand_over(&mut client(args)?);
    }
    shell::hand_over(&mut driver)
}

/// This workload is measured in a browser, by a script of its own.
fn client(args: &[OsString]) -> Result<Command> {
    let options: Vec<_> = args.iter().filter(|arg| *arg != "client").collect();
    if options.iter().any(|option| *option != "--json") {
        return Err("the only option of `bench client` is `--json`".into());
    }
    let node = setup::workspace_packages()?;
    setup::chromium()?;
    setup::wasm()?;
    build_release("tickroom")?;
    let mut script = shell::at_root(Command::new(node.program));
    script.arg("bench/client/main.mjs").args(options);
    script.env("TICKROOM_BIN", shell::built("release/tickroom")?);
    Ok(script)
}

/// One package at a time, so that the product has just the features that a user's build has.
fn build_release(package: &str) -> Result {
    shell::run(shell::cargo().args(["build", "--release", "--package", package]))
}
