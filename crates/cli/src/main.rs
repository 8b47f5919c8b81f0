//! The `tickroom` command. What a script may want goes to stdout; logs and errors go to stderr.

mod admin;
mod backup;
mod build;
mod check;
mod cluster;
mod config;
mod console;
mod data;
mod deploy;
mod destination;
mod dev;
mod export;
mod game_hosts;
mod hosting;
mod hotspots;
mod lan;
mod limits;
mod load;
mod logs;
mod model;
mod moving;
mod new;
mod output;
mod playground;
mod rendezvous;
mod replay;
mod resident;
mod serve;
mod sign_in;
mod stop;
mod testing;
mod tls;
mod types;
mod values;

use clap::{Parser, Subcommand};
use miette::{MietteHandlerOpts, Result};

/// Makes a browser game multiplayer.
#[derive(Parser)]
#[command(version, after_help = "Start with: tickroom new my-game")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How the log is written
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    log_format: logs::Format,
}

#[derive(Subcommand)]
enum Command {
    /// Start a game from a template
    New(new::Options),
    /// Serve a game while you write it: pages reload on save, and show errors
    Dev(Box<dev::Options>),
    /// Play a game headless and in two browsers, and say what is wrong with it
    Check(check::Options),
    /// Serve one game, or a folder of games
    Serve(Box<serve::Options>),
    /// Send a game to a running server, whose matches go on; or roll it back
    Deploy(deploy::Options),
    /// Print a link that signs a browser in to a running server's console
    Console(console::Options),
    /// Copy a server's data, while it runs or not
    Backup(backup::Options),
    /// Copy a data folder into PostgreSQL, for a cluster to serve
    Move(moving::Options),
    /// Report what a game builds to
    Build(build::Options),
    /// Write a game as static files, which play offline and by invite link
    Export(export::Options),
    /// Let the browsers of exported games find each other
    Rendezvous(Box<rendezvous::Options>),
    /// Play a served game with many simulated players, and report what they saw
    Load(load::Options),
    /// Run a replay through the rules again, and report its results, errors and state hash
    Replay(replay::Options),
    /// Run the rooms of `tickroom/testing`
    #[command(hide = true)]
    Testing(testing::Options),
}

fn main() -> Result<()> {
    // Wrapping would split the paths and commands that people copy from a message.
    miette::set_hook(Box::new(|_| Box::new(MietteHandlerOpts::new().wrap_lines(false).build())))?;
    let (cli, warnings) = config::parse()?;
    logs::start(cli.log_format);
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    // Each socket takes a file descriptor, and a shell's usual limit is 256 or 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!("cannot raise the limit on open files, which caps players: {error}");
    }

    match cli.command {
        Command::New(options) => new::run(&options),
        Command::Dev(options) => dev::run(*options),
        Command::Check(options) => check::run(&options),
        Command::Serve(options) => serve::run(*options),
        Command::Deploy(options) => deploy::run(&options),
        Command::Console(options) => console::run(&options),
        Command::Backup(options) => backup::run(&options),
        Command::Move(options) => moving::run(&options),
        Command::Build(options) => build::run(&options),
        Command::Export(options) => export::run(&options),
        Command::Rendezvous(options) => rendezvous::run(*options),
        Command::Load(options) => load::run(&options),
        Command::Replay(options) => replay::run(&options),
        Command::Testing(options) => testing::run(&options),
    }
}
