//! `cargo xtask package`: makes a release archive and the npm package.

use std::ffi::OsString;

use crate::setup::{self, Node, OLDEST_NODE};
use crate::{Result, shell};

/// The work is in `packaging/main.mjs`, which needs no npm packages.
pub fn run(args: &[OsString]) -> Result {
    let mut script = Node::at_least(OLDEST_NODE)?.script("packaging/main.mjs")?;
    // Paths among the arguments start where the user is.
    script.current_dir(std::env::current_dir()?);
    let is_given = |option: &str| {
        args.iter().any(|arg| arg.to_string_lossy().split('=').next() == Some(option))
    };
    if !is_given("--out") {
        script.arg("--out").arg(shell::target_folder()?.join("package"));
    }
    if !["--binary", "--binaries", "--help"].into_iter().any(is_given) {
        script.arg("--binary").arg(setup::release_binary()?);
    }
    shell::hand_over(script.args(args))
}
