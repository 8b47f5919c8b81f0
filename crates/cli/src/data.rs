//! Where `serve` and `dev` keep what they store, and the options that cap it.

use std::path::{Component, Path, PathBuf};

use clap::{Args, value_parser};
use miette::{IntoDiagnostic, Result, ensure};
use tickroom_server::Config;

use crate::{config, hosting};

const MIB: u64 = 1 << 20;

#[derive(Args)]
#[command(next_help_heading = "Storage")]
#[group(id = "storage")]
pub struct Options {
    /// The folder for saves, results and builds [default: .tickroom/data in the served folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Rooms that a game may have awake
    #[arg(long, value_name = "N", default_value_t = Config::default().max_rooms)]
    max_rooms: usize,

    /// Named and persistent rooms that a game may have, awake or asleep
    #[arg(long, value_name = "N", default_value_t = Config::default().max_kept_rooms)]
    max_kept_rooms: usize,

    /// What a game's saves may take. No new room opens beyond half of it
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u64).range(1..))]
    #[arg(default_value_t = Config::default().max_saved_bytes / MIB)]
    max_saved_mib: u64,

    /// What a game's results may take. The oldest make way
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u64).range(1..))]
    #[arg(default_value_t = Config::default().max_result_bytes / MIB)]
    max_result_mib: u64,

    /// What a game's replays may take, besides those that a board needs. The oldest make way
    #[arg(long, value_name = "MIB")]
    #[arg(default_value_t = Config::default().max_replay_bytes / MIB)]
    max_replay_mib: u64,
}

impl Options {
    /// `served` is the folder that the user named, and `games` are those of its games.
    pub fn apply_to(&self, config: &mut Config, served: &Path, games: &[PathBuf]) -> Result<()> {
        let folder = self.data.clone().unwrap_or_else(|| default_folder(served));
        ensure_unserved("the data folder", &folder, games)?;
        config.data = Some(folder);
        config.max_rooms = self.max_rooms;
        config.max_kept_rooms = self.max_kept_rooms;
        config.max_saved_bytes = self.max_saved_mib.saturating_mul(MIB);
        config.max_result_bytes = self.max_result_mib.saturating_mul(MIB);
        config.max_replay_bytes = self.max_replay_mib.saturating_mul(MIB);
        Ok(())
    }
}

/// How a command other than `serve` finds a server's data folder.
#[derive(Args, Default)]
pub struct Whereabouts {
    /// The server's data folder [default: the config file's, or .tickroom/data in the served folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// The server's config file [default: TICKROOM_CONFIG, or tickroom.toml in the served folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Whereabouts {
    /// Where `serve` keeps its data when it is given `served`.
    pub fn folder(&self, served: &Path) -> Result<PathBuf> {
        let named = match &self.data {
            Some(data) => Some(data.clone()),
            None => config::data(served, self.config.as_deref())?,
        };
        Ok(named.unwrap_or_else(|| default_folder(served)))
    }

    /// The same for `dev`, unless the flags name another server.
    pub fn dev_folder(&self, game: &Path) -> Option<PathBuf> {
        (self.data.is_none() && self.config.is_none()).then(|| dev_folder(game, 0))
    }
}

/// Like [`ensure_unserved`], but content with a file whose name is of a sort that no page is given.
pub fn ensure_withheld(what: &str, file: &Path, games: &[PathBuf]) -> Result<()> {
    let real = real_path(file)?;
    match real.file_name().and_then(|name| name.to_str()) {
        Some(name) if tickroom_rules::is_no_asset(name) => Ok(()),
        _ => ensure_unserved(what, file, games),
    }
}

/// Refuses a private `path` that is among the visible files of one of `games`.
pub fn ensure_unserved(what: &str, path: &Path, games: &[PathBuf]) -> Result<()> {
    let real = real_path(path)?;
    for game in games {
        let below = real.strip_prefix(hosting::existing_folder(game)?);
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        ensure!(
            below.ok().is_none_or(|below| below.iter().any(is_hidden)),
            help = "put it outside the game's folder, or start its name with a dot",
            "{what} {} would be served as part of {}",
            path.display(),
            game.display()
        );
    }
    Ok(())
}

/// Where `serve` keeps its data unless it is told otherwise.
fn default_folder(served: &Path) -> PathBuf {
    served.join(".tickroom").join("data")
}

/// The data folders of `dev`, in the order tried. Each `dev` that runs takes the first free one.
pub fn dev_folder(game: &Path, index: usize) -> PathBuf {
    let name = if index == 0 { "dev".into() } else { format!("dev-{}", index + 1) };
    game.join(".tickroom").join(name)
}

/// Where a path leads, with links followed as far as it exists.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).into_diagnostic()?.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => {
                real.push(name);
                real = dunce::canonicalize(&real).unwrap_or(real);
            }
            root => real.push(root),
        }
    }
    Ok(real)
}
