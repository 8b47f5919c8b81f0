//! `tickroom load`: joins a game with many players, lets them play, and reports.

mod client;
mod crowd;
mod dialler;
mod failure;
mod hands;
mod light;
mod line;
mod owner;
mod player;
mod poser;
mod progress;
mod ramp;
mod report;
mod session;
mod stamps;
mod stopwatch;
mod tally;
mod target;
mod window;

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use miette::{Result, bail, ensure};
use serde::Serialize;
use tickroom_rules::Build;
use url::Url;

use self::owner::Owner;
use self::report::Limit;
use self::session::Session;
pub use self::target::Target;
use crate::output::{say, say_json};
use crate::{hosting, playground};

const LONGEST_RUN_SECONDS: f64 = 86_400.0;
const MOST_PLAYERS: usize = 100_000;
const FIRST_RAMP_STEP: usize = 100;

#[derive(Args)]
pub struct Options {
    /// The game's folder, or its address, such as http://127.0.0.1:7420/coins/
    #[arg(default_value = ".")]
    game: PathBuf,

    #[command(flatten)]
    playground: playground::Options,

    /// How many players join; with --ramp, how many at first [default with --ramp: 100]
    #[arg(long, value_name = "N", value_parser = players(), required_unless_present = "ramp")]
    players: Option<usize>,

    /// Find the most players with whom 99% of ticks are under 10 ms late
    #[arg(long)]
    ramp: bool,

    /// Where a ramp stops [default: 100000]
    #[arg(long, value_name = "N", value_parser = players(), requires = "ramp")]
    max_players: Option<usize>,

    /// The most players that join in a second
    #[arg(long, value_name = "N", value_parser = players(), default_value = "1000")]
    join_rate: usize,

    /// How many of the players decode every snapshot. The rest read only its header
    #[arg(long, value_name = "N", default_value = "32")]
    replicas: NonZeroUsize,

    /// How long to measure, in each step of a ramp
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    seconds: Duration,

    /// How long to play between the last join and the start of measuring
    #[arg(long, value_name = "S", default_value = "2", value_parser = parse_seconds)]
    warmup: Duration,

    /// How long a player who has lost the connection goes on reconnecting
    #[arg(long, value_name = "S", default_value = "15", value_parser = parse_seconds)]
    patience: Duration,

    /// Join this room, and not the fullest ones with space
    #[arg(long, value_name = "NAME")]
    room: Option<String>,

    /// Open a named room for every N players, and not the fullest ones with space
    #[arg(long, value_name = "N", value_parser = players(), conflicts_with = "room")]
    per_room: Option<usize>,

    /// Send an input frame every tick, as an analogue stick does
    #[arg(long)]
    analogue: bool,

    /// The server's owner's address, to take tick lateness from its own metrics
    #[arg(long, value_name = "URL")]
    admin: Option<String>,

    /// Read the owner's token from this file, in place of TICKROOM_TOKEN
    #[arg(long, value_name = "FILE", requires = "admin")]
    token_file: Option<PathBuf>,

    /// Decides when and where the players turn
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,

    /// Print the results as one line of JSON. Without --ramp, a line before it marks the start of
    /// measuring
    #[arg(long)]
    json: bool,

    /// Show no progress
    #[arg(long)]
    quiet: bool,
}

fn players() -> RangedU64ValueParser<usize> {
    (1..=MOST_PLAYERS as u64).into()
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=LONGEST_RUN_SECONDS).contains(seconds));
    let hint = || format!("give a number of seconds from 0 to {LONGEST_RUN_SECONDS}");
    seconds.map(Duration::from_secs_f64).ok_or_else(hint)
}

pub fn run(options: &Options) -> Result<()> {
    find_and_play(options).inspect_err(|error| {
        if options.json {
            say_json(&serde_json::json!({ "event": "error", "error": error.to_string() })).ok();
        }
    })
}

fn find_and_play(options: &Options) -> Result<()> {
    ensure!(
        !options.ramp || options.seconds >= Duration::from_secs(1),
        "a ramp needs --seconds of at least 1, to judge its steps"
    );
    let Options { game, playground, admin, token_file, .. } = options;
    let site = match playground.given(game)? {
        Some(site) => site,
        None => {
            ensure!(
                hosting::is_game(game),
                help = "name one game's folder, or its http:// or https:// address",
                "there is no game.ts in {}",
                game.display()
            );
            playground.open(game, &Build::uncompiled(game)?)?
        }
    };
    if !options.quiet {
        tracing::info!("playing {}, on {}", site.url, site.sort.describe());
    }
    let owner = match (&site.owner, admin) {
        (Some(_), Some(_)) => bail!("--admin is for a game that is given by --url or --live"),
        (Some((address, file)), None) => {
            Some(Owner::new(&format!("http://{address}"), Some(file))?)
        }
        (None, admin) => {
            admin.as_ref().map(|url| Owner::new(url, token_file.as_deref())).transpose()?
        }
    };
    play(&site.url, owner, options)
}

fn play(url: &Url, owner: Option<Owner>, options: &Options) -> Result<()> {
    let mut session = Session::new(url, owner, options)?;
    let size = options.players.unwrap_or(FIRST_RAMP_STEP);
    if options.ramp {
        let capacity = ramp::run(&mut session, size, options.max_players.unwrap_or(MOST_PLAYERS))?;
        session.progress.around(|| print(&capacity, options))?;
        ensure!(capacity.players > 0, "no step of the ramp passed");
        let was_lost = capacity.ended.is_some_and(|step| step.limit == Some(Limit::Lost));
        ensure!(!was_lost, "the ramp ended because {}", Limit::Lost);
        return Ok(());
    }
    session.resize(size)?;
    if session.crowd.seated() > 0 {
        let report = session.measure()?;
        session.progress.around(|| print(&report, options))?;
        session.await_reconnects();
    }
    session.check_failures(size)
}

fn print(results: &(impl Display + Serialize), options: &Options) -> Result<()> {
    if options.json { say_json(results) } else { say(results) }
}
