//! `tickroom console`: prints a link that signs a browser in to a running server's console.

use std::path::PathBuf;

use clap::Args;
use miette::Result;
use serde::Deserialize;
use ureq::http::Method;

use crate::deploy::owner::Destination;
use crate::output::say;

#[derive(Args)]
pub struct Options {
    /// The folder that `serve` or `dev` was given
    #[arg(default_value = ".")]
    dir: PathBuf,

    #[command(flatten)]
    destination: Destination,
}

/// The code is in the fragment, which a browser sends to no server and so to no proxy's log.
pub fn link(base: &str, code: &str) -> String {
    format!("{base}/#sign-in={code}")
}

pub fn run(Options { dir, destination }: &Options) -> Result<()> {
    #[derive(Deserialize)]
    struct Made {
        code: String,
    }
    let mut folders = vec![destination.data.folder(dir)?];
    folders.extend(destination.data.dev_folder(dir));
    let owner = destination.open(folders).map_err(|error| error.report)?;
    let made: Made =
        owner.ask(Method::POST, "/sign-in-links", &[]).map_err(|error| error.report)?;
    tracing::info!("it is good once, within an hour");
    say(link(&owner.base, &made.code))
}
