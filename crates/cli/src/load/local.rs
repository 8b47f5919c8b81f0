//! A server of `load`'s own, for a game that is given as a folder.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use miette::{IntoDiagnostic, Result, WrapErr};
use tickroom_server::admin::{Admin, OwnerToken};
use tickroom_server::{AdoptError, Config, Server};

use super::owner::Owner;
use crate::hosting;

/// Serves the game on loopback, with saves in a temporary folder, while `play` has its address.
pub fn serve(dir: &Path, play: impl FnOnce(&str, Owner) -> Result<()>) -> Result<()> {
    if !hosting::is_game(dir) {
        miette::bail!(help = "name one game's folder", "there is no game.ts in {}", dir.display());
    }
    let data = tempfile::tempdir().into_diagnostic().wrap_err("cannot make a data folder")?;
    let config = Config { data: Some(data.path().to_owned()), ..Config::default() };
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let mut server =
        Server::bind(address, config).map_err(|error| hosting::cannot_start(address, error))?;
    let admin = Admin::bind(&server, address, Vec::new()).into_diagnostic()?;
    let games = server.adopt(&hosting::games_in(dir)?).map_err(|error| match error {
        AdoptError::Build { error, .. } => miette::Report::new(error),
        AdoptError::Switch(error) => miette::Report::msg(error.to_string()),
    })?;
    let url = hosting::page_address(&server, &games[0], false);
    let token_file = OwnerToken::path(data.path());
    let owner = Owner::new(&format!("http://{}", admin.address()), Some(&token_file))?;
    server.start();
    let admin = admin.start(&server, |_| None);

    let played = play(&url, owner);
    drop(admin);
    played.and(hosting::stop(server))
}
