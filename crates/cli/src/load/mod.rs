//! `tickroom load`: joins a served game with many players, lets them play, and reports.

mod crowd;
mod dialler;
mod hands;
mod player;
mod target;
mod window;

use std::sync::Arc;
use std::time::Duration;

use clap::{Args, value_parser};
use miette::{IntoDiagnostic, Result, miette};
use serde_json::json;
use tickroom_room::wire::Hello;
use tickroom_room::{Replica, Time};
use tickroom_server::clock;

use self::crowd::Crowd;
use self::dialler::Dialler;
use self::hands::Hands;
use self::player::Failure;
use self::target::Target;
use self::window::Window;
use crate::output::{say, say_json};

const JOIN_POLL_GAP: Duration = Duration::from_millis(5);
const SEATING_TIMEOUT: Duration = Duration::from_secs(15);
const LEAVING_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_RUN_SECONDS: f64 = 86_400.0;

#[derive(Args)]
pub struct Options {
    /// The game's address, such as http://127.0.0.1:7420/coins/
    url: String,

    /// How many players join
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    players: u32,

    /// How long to measure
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

    /// Send an input frame every tick, as an analogue stick does
    #[arg(long)]
    analogue: bool,

    /// Read each socket once a tick, at its own moment, and not as soon as it has data. On the
    /// server's own machine this disturbs it less, but adds up to a tick to the round trips
    #[arg(long)]
    unhurried: bool,

    /// Decides when and where the players turn
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,

    /// Print one line of JSON as measuring starts, and one with the results as it ends
    #[arg(long)]
    json: bool,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=LONGEST_RUN_SECONDS).contains(seconds));
    let hint = || format!("give a number of seconds from 0 to {LONGEST_RUN_SECONDS}");
    seconds.map(Duration::from_secs_f64).ok_or_else(hint)
}

pub fn run(options: &Options) -> Result<()> {
    let target = Arc::new(Target::fetch(&options.url)?);
    let read_every = options.unhurried.then(|| Time::of_ticks(1, target.schema.tick_rate));
    let mut crowd =
        Crowd::new(options.players as usize, Dialler::new(&target), options.patience, read_every)
            .into_diagnostic()?;
    join(&mut crowd, &target, options)?;
    if crowd.present().next().is_some() {
        play(&mut crowd, options)?;
    }
    let verdict = verdict(&crowd, options.players);
    crowd.disperse(clock::after(clock::now(), LEAVING_TIMEOUT)).into_diagnostic()?;
    verdict
}

fn join(crowd: &mut Crowd, target: &Arc<Target>, options: &Options) -> Result<()> {
    let dialler = Dialler::new(target);
    (0..options.players as usize).for_each(|player| dialler.dial(player));
    let mut seeds = fastrand::Rng::with_seed(options.seed);
    let mut connecting = options.players;
    let mut deadline = clock::now();
    loop {
        while let Some((_, connection)) = dialler.poll_answer() {
            connecting -= 1;
            let now = clock::now();
            deadline = clock::after(now, SEATING_TIMEOUT);
            match connection {
                Ok(stream) => {
                    let schema = &target.schema;
                    let replica =
                        Replica::new(Arc::clone(schema), None, hello(target, options)?, now);
                    let hands = Hands::new(&schema.input, seeds.u64(..), options.analogue, now);
                    crowd.add(stream, replica, hands).into_diagnostic()?;
                }
                Err(error) => crowd.add_failure(Failure::Other(format!("cannot connect: {error}"))),
            }
        }
        crowd.run_until(clock::after(clock::now(), JOIN_POLL_GAP)).into_diagnostic()?;

        let settled =
            || crowd.present().all(|player| player.is_seated()) || clock::now() > deadline;
        if connecting == 0 && settled() {
            crowd.drop_unseated();
            return Ok(());
        }
    }
}

fn hello(target: &Target, options: &Options) -> Result<Hello> {
    // Tokens do not come from the seed, or two runs at once would take each other's seats.
    let mut token = [0; 16];
    getrandom::fill(&mut token).map_err(|error| miette!("cannot make a token: {error}"))?;
    let room = options.room.clone().or_else(|| target.room.clone());
    Ok(Hello {
        resume: None,
        build: target.build,
        token,
        room,
        watch: false,
        name: None,
        options: Vec::new(),
    })
}

fn play(crowd: &mut Crowd, options: &Options) -> Result<()> {
    crowd.run_until(clock::after(clock::now(), options.warmup)).into_diagnostic()?;

    let mut window = Window::open(crowd);
    let end = clock::after(clock::now(), options.seconds);
    if options.json {
        say_json(&json!({ "event": "measuring" }))?;
    } else {
        tracing::info!("{} players are seated; measuring", crowd.present().count());
    }
    while clock::now() < end && crowd.present().next().is_some() {
        let sample_at = clock::after(clock::now(), Window::SAMPLE_GAP);
        crowd.run_until(sample_at.min(end)).into_diagnostic()?;
        window.sample(crowd);
    }
    let report = window.close(crowd);
    if options.json { say_json(&report) } else { say(report) }?;

    // Whoever is reconnecting has yet to succeed or fail, and needs a socket to give up the seat.
    while crowd.seated() < crowd.present().count() {
        crowd.run_until(clock::after(clock::now(), JOIN_POLL_GAP)).into_diagnostic()?;
    }
    Ok(())
}

fn verdict(crowd: &Crowd, players: u32) -> Result<()> {
    if crowd.failures.is_empty() {
        return Ok(());
    }
    let line = |(failure, count)| match failure {
        &Failure::Undecodable => format!("\n{count}: a message could not be decoded"),
        Failure::Other(reason) => format!("\n{count}: {reason}"),
    };
    let reasons: String = crowd.failures.iter().map(line).collect();
    Err(miette!("{} of {players} players failed{reasons}", crowd.failed()))
}
