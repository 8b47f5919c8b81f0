//! The option that gives games host names of their own, and what the log says about it.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use miette::{IntoDiagnostic, Result};
use tickroom_server::{Game, GameHost, GameHosts};

#[derive(Args, Clone)]
#[group(id = "game_hosts")]
pub struct Options {
    /// Serve each game only at a host of its own, so that none can read another's browser storage:
    /// {game}.example.com for all, or coins=coins.example.com for one. Repeat it for several
    #[arg(long, value_name = "HOST")]
    game_host: Vec<GameHost>,
}

impl Options {
    /// Fails if one of the `games` that were found cannot have its host.
    pub fn hosts(self, games: &[(String, PathBuf)]) -> Result<GameHosts> {
        let hosts = GameHosts::new(self.game_host).into_diagnostic()?;
        for (name, _) in games {
            hosts.host_of(name).into_diagnostic()?;
        }
        Ok(hosts)
    }
}

/// `games` also has those that came by a deploy.
pub fn report(hosts: &GameHosts, games: &[Arc<Game>]) -> Result<()> {
    let mut sharing = Vec::new();
    for name in games.iter().map(|game| game.name()) {
        match hosts.host_of(name).into_diagnostic()? {
            Some(host) => tracing::info!("{name} is served only at {host}"),
            None => sharing.push(name),
        }
    }
    for name in hosts.named_games().filter(|name| games.iter().all(|game| game.name() != *name)) {
        tracing::warn!("--game-host names `{name}`, and there is no such game yet");
    }
    if sharing.len() > 1 {
        tracing::warn!(
            "these games share an origin, so each can read the others' browser storage: {}. \
             --game-host keeps them apart",
            sharing.join(", ")
        );
    }
    Ok(())
}
