//! `tickroom rendezvous`, and the options that `serve` has for its own.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;

use clap::Args;
use miette::{IntoDiagnostic, Result, WrapErr, ensure};
use tickroom_server::rendezvous::Rendezvous;
use tickroom_server::{Config, IceServers};

use crate::hosting::{self, DEFAULT_ADDRESS, Network};
use crate::output::say;
use crate::{data, stop};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    network: Network,

    #[command(flatten)]
    tls: crate::tls::Options,

    #[command(flatten)]
    ice: Ice,

    #[command(flatten)]
    limits: crate::limits::Options,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Link rooms")]
pub struct Ice {
    /// A STUN server for browsers, such as stun:example.com:3478. Repeat it for several
    #[arg(long, value_name = "URL", value_parser = |url: &str| parse_ice(url, "stun"))]
    stun: Vec<String>,

    /// A TURN server for browsers, such as turn:example.com:3478. Repeat it for several
    #[arg(long, value_name = "URL", value_parser = |url: &str| parse_ice(url, "turn"))]
    #[arg(requires = "turn_secret_file")]
    turn: Vec<String>,

    /// A file with coturn's static-auth-secret
    #[arg(long, value_name = "FILE", requires = "turn")]
    turn_secret_file: Option<PathBuf>,
}

impl Ice {
    /// `games` are the folders that are served.
    pub fn servers(self, games: &[PathBuf]) -> Result<IceServers> {
        let mut secret = String::new();
        if let Some(file) = &self.turn_secret_file {
            data::ensure_unserved("the TURN secret", file, games)?;
            let text = fs::read_to_string(file)
                .into_diagnostic()
                .wrap_err(format!("cannot read {}", file.display()))?;
            secret = text.trim_start_matches('\u{feff}').trim().into();
            ensure!(!secret.is_empty(), "{} has no secret in it", file.display());
        }
        Ok(IceServers { stun: self.stun, turn: self.turn, secret })
    }
}

/// A browser that is given one bad address makes no direct connection at all.
fn parse_ice(url: &str, scheme: &str) -> Result<String, String> {
    let host = url
        .strip_prefix(scheme)
        .and_then(|rest| rest.strip_prefix("s:").or(rest.strip_prefix(':')));
    host.filter(|host| !host.is_empty() && !host.contains(['/', ' ', '@']))
        .map(|_| url.into())
        .ok_or(format!("give an address such as {scheme}:example.com:3478"))
}

pub fn run(options: Options) -> Result<()> {
    let (stopping, stopped) = mpsc::channel();
    stop::on_signal(move || stopping.send(()).unwrap_or_default())?;

    let allowed_origins = options.network.allowed_origins;
    if allowed_origins.is_empty() {
        tracing::warn!("no other site's pages may meet here; name the game's with --allow-origin");
    }
    let mut config =
        Config { allowed_origins, ice: options.ice.servers(&[])?, ..Config::default() };
    options.limits.apply_to(&mut config);
    config.certificate = options.tls.certificate(&[])?;
    let scheme = if config.certificate.is_some() { "https" } else { "http" };
    let address = options.network.listen.unwrap_or(DEFAULT_ADDRESS);
    let rendezvous = Rendezvous::start(address, config)
        .map_err(|error| hosting::cannot_start(address, error))?;
    say(format!("{scheme}://{}", rendezvous.address()))?;
    stopped.recv().into_diagnostic()
}
