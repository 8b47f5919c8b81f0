//! `tickroom deploy`: sends builds to a running server, or has it go back to the ones before.

pub mod owner;

use std::path::PathBuf;

use clap::Args;
use miette::{Report, miette};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::IgnoredAny;
use serde_json::json;
use tickroom_rules::Build;
use tickroom_server::admin::{Deployed, Failure};
use unicode_normalization::UnicodeNormalization;
use ureq::http::Method;

use self::owner::Destination;
use crate::hosting;
use crate::output::{say, say_json};

#[derive(Args)]
#[command(after_help = "On the server's machine it needs no options. From another, give --to, \
    and put the contents of the data folder's owner.key in TICKROOM_TOKEN.")]
pub struct Options {
    /// A game's folder, or a folder of them
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// The game's name on the server, or which one of a folder of games [default: its folder's]
    #[arg(long, value_name = "NAME")]
    game: Option<String>,

    /// Send nothing, and return the game to its previous build
    #[arg(long)]
    rollback: bool,

    /// Print each game's report, or the error, as one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    destination: Destination,
}

/// A failure as a script gets it, and as a person does.
pub struct Error {
    code: String,
    text: String,
    pub report: Report,
}

impl Error {
    fn new(code: &str, text: impl Into<String>, help: &str) -> Error {
        let text = text.into();
        Error { code: code.into(), report: miette!(help = help, "{text}"), text }
    }
}

impl From<Failure> for Error {
    fn from(Failure { code, error, .. }: Failure) -> Error {
        let is_harmless = |c: &char| *c == '\n' || !c.is_control();
        let report = miette!("{}", String::from_iter(error.chars().filter(is_harmless)));
        Error { code, text: error, report }
    }
}

impl From<Report> for Error {
    fn from(report: Report) -> Error {
        Error { code: "failed".into(), text: report.to_string(), report }
    }
}

pub fn run(options: &Options) -> miette::Result<()> {
    deploy(options).or_else(|Error { code, text, report }| {
        if options.json {
            say_json(&json!({ "ok": false, "code": code, "error": text }))?;
        }
        Err(report)
    })
}

fn deploy(options: &Options) -> Result<(), Error> {
    // All are built before any is sent, so a mistake in one game changes none.
    let requests: Vec<(String, Vec<u8>)> = chosen_games(options)?
        .iter()
        .map(|game| request(game, options))
        .collect::<Result<_, _>>()?;

    // The server may be serving this folder, the one around it, or the current one.
    let served = [options.dir.clone(), options.dir.join(".."), ".".into()];
    let folders = served.iter().map(|dir| options.destination.data.folder(dir));
    let owner = options.destination.open(folders.collect::<Result<_, _>>()?)?;
    // A server that turns an upload away hangs up on it, and its reason would be lost.
    owner.ask::<IgnoredAny>(Method::GET, "/games", &[])?;
    for (path, body) in requests {
        let deployed: Deployed = owner.ask(Method::POST, &path, &body)?;
        if options.json { say_json(&deployed) } else { say(deployed) }?;
    }
    Ok(())
}

/// A game's name on the server, and its folder here.
type Chosen = (String, PathBuf);

fn request((name, dir): &Chosen, options: &Options) -> Result<(String, Vec<u8>), Error> {
    let game = utf8_percent_encode(name, NON_ALPHANUMERIC);
    if options.rollback {
        return Ok((format!("/games/{game}/rollback"), Vec::new()));
    }
    let build = Build::uncompiled(dir).map_err(|error| Error {
        code: "bad-build".into(),
        text: error.render_plain(),
        report: Report::new(error).wrap_err(format!("{name} does not build, so nothing was sent")),
    })?;
    Ok((format!("/games/{game}/builds"), build.archive()))
}

fn chosen_games(Options { dir, game, rollback, .. }: &Options) -> Result<Vec<Chosen>, Error> {
    let game = game.as_ref().map(|name| String::from_iter(name.nfc()));
    if let Some(name) = &game
        && (*rollback || hosting::is_game(dir))
    {
        return Ok(vec![(name.clone(), dir.clone())]);
    }

    let mut games = hosting::games_in(dir)?;
    if games.is_empty() {
        return Err(hosting::no_games(dir).into());
    }
    games.retain(|(name, _)| game.as_ref().is_none_or(|wanted| wanted == name));
    let help = "name one of its games with --game";
    match games.len() {
        0 => Err(Error::new("no-such-game", format!("{} has no such game", dir.display()), help)),
        // The last deploy may have changed only one of them, and the others would go back further.
        2.. if *rollback => Err(Error::new("no-such-game", "a rollback takes one game", help)),
        _ => Ok(games),
    }
}
