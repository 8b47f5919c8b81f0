//! `tickroom serve`: builds games once, and serves them until it is told to stop.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use clap::Args;
use miette::{IntoDiagnostic, Result, WrapErr, ensure};
use tickroom_rules::Build;
use tickroom_server::{Config, Release, Server, Switch};

use crate::hosting::{self, DEFAULT_ADDRESS, Network};
use crate::output::say;
use crate::stop;

#[derive(Args)]
pub struct Options {
    /// A game's folder, or a folder of them
    dir: PathBuf,

    #[command(flatten)]
    network: Network,

    /// Threads that run rooms [default: one a core]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroUsize>,

    // Last, because their headings in the help run on to any option after them.
    #[command(flatten)]
    storage: crate::data::Options,

    #[command(flatten)]
    limits: crate::limits::Options,
}

pub fn run(options: Options) -> Result<()> {
    let mut releases = Vec::new();
    let folders = game_folders(&options.dir)?;
    for dir in &folders {
        let build = Build::load(dir).wrap_err(format!("{} does not build", dir.display()))?;
        releases.push((hosting::game_name(dir)?, Release::new(build)));
    }

    let (stopping, stopped) = mpsc::channel();
    stop::on_signal(move || stopping.send(()).unwrap_or_default())?;

    let mut config =
        Config { allowed_origins: options.network.allowed_origins, ..Config::default() };
    options.limits.apply_to(&mut config);
    options.storage.apply_to(&mut config, &options.dir, &folders)?;
    config.workers = options.workers.unwrap_or(config.workers);
    let address = options.network.listen.unwrap_or(DEFAULT_ADDRESS);
    let mut server =
        Server::bind(address, config).map_err(|error| hosting::cannot_start(address, error))?;
    for (name, release) in releases {
        let game = server.add_game(&name);
        game.switch_blocking(release, Switch::Deploy).into_diagnostic()?;
        say(hosting::page_address(&server, &game, false))?;
    }
    server.start();
    tracing::info!("listening on {}", server.address());

    stopped.recv().into_diagnostic()?;
    hosting::stop(server)
}

fn game_folders(dir: &Path) -> Result<Vec<PathBuf>> {
    let is_game = |folder: &Path| folder.join("game.ts").is_file();
    hosting::existing_folder(dir)?;
    if is_game(dir) {
        return Ok(vec![dir.to_owned()]);
    }

    let entries = fs::read_dir(dir)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .into_diagnostic()
        .wrap_err(format!("cannot list {}", dir.display()))?;
    let mut folders: Vec<PathBuf> = entries
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .filter(|folder| is_game(folder))
        .collect();
    folders.sort();
    ensure!(
        !folders.is_empty(),
        help = "start a game with `tickroom new`",
        "there is no game.ts in {}, or in any folder directly inside it",
        dir.display()
    );
    Ok(folders)
}
