//! `cargo xtask`: takes a fresh clone to a running game, a test run, a measurement or a package.
//!
//! It has no dependencies, because it is compiled before anything else can happen.

mod bench;
mod conda;
mod package;
mod setup;
mod shell;
mod test;
#[path = "../../crates/server/wasm_toolchain.rs"]
mod wasm_toolchain;

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

/// An error is a message for the person at the terminal.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask <TASK>

Each task first sets up what it needs.

  dev [DIR] [OPTIONS]         Build, then run `tickroom dev` on DIR [default: examples/coins]
  test                        Run every formatter check, linter and test
  bench [WORKLOAD] [--json]   Measure Tickroom beside Colyseus; `bench --help` has more options
  bench client [--json]       Measure a page's download, and its netcode time a frame
  bench calls [OPTIONS]       Time each command, HTTP call and SDK call, on small and large inputs
  soak [OPTIONS]              Play all types of room for a long time, through restarts and deploys
  package [OPTIONS]           Make a release archive and the npm package; see `package --help`";

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1);
    let task = args.next().unwrap_or_else(|| "help".into());
    let args: Vec<OsString> = args.collect();
    let outcome = match task.to_str() {
        Some("dev") => dev(&args),
        Some("test") if args.is_empty() => test::run(),
        Some("test") => {
            Err("`test` takes no arguments; to run some tests, use `cargo test`".into())
        }
        Some("bench") => bench::run(&args),
        Some("soak") => bench::soak(&args),
        Some("package") => package::run(&args),
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(format!("there is no task `{}`\n\n{USAGE}", task.display()).into()),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn dev(args: &[OsString]) -> Result {
    setup::wasm()?;
    shell::run(shell::cargo().args(["build", "--package", "tickroom"]))?;

    let mut tickroom = Command::new(shell::built("debug/tickroom")?);
    tickroom.arg("dev");
    let names_a_game = args.first().is_some_and(|arg| !arg.as_encoded_bytes().starts_with(b"-"));
    if names_a_game {
        setup::example_packages(args[0].as_ref())?;
    } else {
        tickroom.arg(shell::root().join("examples").join("coins"));
    }
    shell::hand_over(tickroom.args(args))
}
