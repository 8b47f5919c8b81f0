//! Which server `check` and `load` play on. Real players are on the live site, so it is that only
//! when asked for.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use clap::Args;
use miette::{IntoDiagnostic, Report, Result, WrapErr, ensure, miette};
use serde_json::Value;
use tempfile::TempDir;
use tickroom_rules::Build;
use tickroom_server::admin::{Admin, Listening, OwnerToken, running_on};
use tickroom_server::{AdoptError, Config, Server};
use ureq::http::Method;
use url::Url;

use crate::deploy::owner::{Destination, reachable};
use crate::{config, data, hosting};

#[derive(Args)]
#[group(id = "playground", multiple = false)]
pub struct Options {
    /// Play the game at this address [default: this folder's build, on the dev server that runs it,
    /// or else on a server that is started and stopped for it]
    #[arg(long, value_name = "URL")]
    url: Option<String>,

    /// Play on the live site, which is `public-url` in tickroom.toml
    #[arg(long)]
    live: bool,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    Given,
    Live,
    Dev,
    Own,
}

pub struct Playground {
    /// Of the game's page.
    pub url: Url,
    pub sort: Sort,
    /// The owner's address and the token's file, for a server on this machine.
    pub owner: Option<(SocketAddr, PathBuf)>,
    /// Dropping it stops it. It is inside this process, so it cannot outlive that either.
    _own: Option<(Listening, Server, TempDir)>,
}

impl Options {
    /// The server that the user has given by its address, here or in place of a game's folder.
    pub fn given(&self, game: &Path) -> Result<Option<Playground>> {
        let named = game.to_str().filter(|game| game.contains("://"));
        ensure!(
            named.is_none() || (self.url.is_none() && !self.live),
            "give the game's address or its folder with --url or --live, and not both"
        );
        let Some(text) = self.url.as_deref().or(named) else { return Ok(None) };
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let help = "give the address of the game's page, such as http://localhost:7420/coins/";
        let url = url.ok_or_else(|| miette!(help = help, "{text} is not a web address"))?;
        Ok(Some(Playground { url, sort: Sort::Given, owner: None, _own: None }))
    }

    /// For the game in `dir`, which builds to `build`.
    pub fn open(&self, dir: &Path, build: &Build) -> Result<Playground> {
        if let Some(given) = self.given(dir)? {
            return Ok(given);
        }
        if self.live {
            return live(dir);
        }
        let folders = (0..).map(|at| data::dev_folder(dir, at)).take_while(|it| it.exists());
        folders.into_iter().find_map(|data| dev(&data, build)).map_or_else(|| own(dir), Ok)
    }
}

fn live(dir: &Path) -> Result<Playground> {
    let help = "set `public-url` in tickroom.toml, or give the game's address with --url";
    let mut url = config::public_url(dir)?
        .ok_or_else(|| miette!(help = help, "this folder does not say where its live site is"))?;
    let name = hosting::game_name(dir)?;
    url.path_segments_mut().expect("it is a web address").pop_if_empty().extend([&name, ""]);
    Ok(Playground { url, sort: Sort::Live, owner: None, _own: None })
}

/// Not one that still serves an earlier build, as it does while a save cannot migrate its rooms.
fn dev(data: &Path, build: &Build) -> Option<Playground> {
    let (address, token) = (reachable(running_on(data)?), OwnerToken::path(data));
    let owner = Destination::of_data(data).open(vec![data.to_owned()]).ok()?;
    let listed: Value = owner.ask(Method::GET, "/games", &[]).ok()?;
    let game = listed["games"].as_array()?.iter().find(|game| game["build"] == build.hash_hex())?;
    let url =
        format!("http://localhost:{}{}", game["port"], game["path"].as_str()?).parse().ok()?;
    Some(Playground { url, sort: Sort::Dev, owner: Some((address, token)), _own: None })
}

fn own(dir: &Path) -> Result<Playground> {
    let data = tempfile::tempdir().into_diagnostic().wrap_err("cannot make a data folder")?;
    let config = Config { data: Some(data.path().to_owned()), ..Config::default() };
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let mut server =
        Server::bind(address, config).map_err(|error| hosting::cannot_start(address, error))?;
    let admin = Admin::bind(&server, address, Vec::new()).into_diagnostic()?;
    let games = server.adopt(&hosting::games_in(dir)?).map_err(|error| match error {
        AdoptError::Build { error, .. } => Report::new(error),
        AdoptError::Switch(error) => Report::msg(error.to_string()),
    })?;
    let url = hosting::page_address(&server, &games[0], true).parse().into_diagnostic()?;
    let owner = Some((admin.address(), OwnerToken::path(data.path())));
    server.start();
    let admin = admin.start(&server, |_| None);
    Ok(Playground { url, sort: Sort::Own, owner, _own: Some((admin, server, data)) })
}

impl Sort {
    pub fn describe(self) -> &'static str {
        match self {
            Sort::Given => "the address that was given",
            Sort::Live => "the live site",
            Sort::Dev => "the running dev server",
            Sort::Own => "a server of its own",
        }
    }
}
