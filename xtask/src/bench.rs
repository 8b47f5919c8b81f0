//! `cargo xtask bench`: sets up what the driver in `bench/driver` asks for, then runs it.
//! `bench client`, `bench calls` and `soak` are scripts in folders of those names beside it.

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
    if let Some((_, options)) = args.split_first().filter(|(workload, _)| *workload == "calls") {
        return shell::hand_over(&mut script("calls", options)?);
    }

    // Optimised, since it is also the floor's server and runs the rules of `compute`.
    let program = shell::build_release("tickroom-bench")?;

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
        driver.arg("--tickroom").arg(setup::release_binary()?);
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
    script("client", options)
}

pub fn soak(args: &[OsString]) -> Result {
    shell::hand_over(&mut script("soak", args)?)
}

/// `bench/NAME/main.mjs`, with a browser and the release binary to use.
fn script<'a>(name: &str, args: impl IntoIterator<Item = &'a OsString>) -> Result<Command> {
    let node = setup::workspace_packages()?;
    setup::chromium()?;
    let mut script = node.script(&format!("bench/{name}/main.mjs"))?;
    script.args(args).env("TICKROOM_BIN", setup::release_binary()?);
    Ok(script)
}
