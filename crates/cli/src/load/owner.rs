//! The server's own account of how late its ticks began, from the owner's listener.

use std::env;
use std::net::IpAddr;
use std::path::Path;

use miette::{IntoDiagnostic, Result, ensure, miette};
use tickroom_server::admin::OwnerToken;
use ureq::http::{StatusCode, Uri, header};

use super::report::{Lateness, Source};
use super::stopwatch::LATE;
use super::target::direct_agent;

const BUCKET: &str = "tickroom_tick_lateness_seconds_bucket{";
const TOKEN_VARIABLE: &str = "TICKROOM_TOKEN";
const ADDRESS_HELP: &str = "give --admin the owner's address that `tickroom serve` printed; \
    for a server on another machine, give this end of an SSH tunnel to it";
const TOKEN_HELP: &str = "the token is in owner.key in the server's data folder: \
    name that with --token-file, or put it in TICKROOM_TOKEN";

pub struct Owner {
    site: String,
    token: OwnerToken,
}

/// Each bound in milliseconds, rising, with the number of ticks that were at most that late.
pub struct Buckets(Vec<(f64, u64)>);

impl Owner {
    /// The token allows deploys and travels in the clear, so it may not leave this machine.
    pub fn new(url: &str, token_file: Option<&Path>) -> Result<Owner> {
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.scheme_str() == Some("http"));
        let site = uri.as_ref().and_then(Uri::authority).filter(|site| {
            let ip = site.host().trim_matches(['[', ']']).parse::<IpAddr>();
            let is_here = site.host() == "localhost" || ip.is_ok_and(|ip| ip.is_loopback());
            is_here && !site.as_str().contains('@')
        });
        let elsewhere =
            || miette!(help = ADDRESS_HELP, "--admin takes an http:// address on loopback");
        let site = site.ok_or_else(elsewhere)?.to_string();

        let (token, source) = match (token_file, env::var(TOKEN_VARIABLE)) {
            (Some(file), _) => (OwnerToken::read(file), file.display().to_string()),
            (None, Ok(text)) => (OwnerToken::parse(&text), TOKEN_VARIABLE.into()),
            (None, Err(_)) => {
                return Err(miette!(help = TOKEN_HELP, "--admin needs the owner's token"));
            }
        };
        let token =
            token.map_err(|error| miette!(help = TOKEN_HELP, "cannot use {source}: {error}"))?;
        Ok(Owner { site, token })
    }

    pub fn lateness(&self, game: &str) -> Result<Buckets> {
        let Owner { site, token } = self;
        let mut response = direct_agent()
            .get(format!("http://{site}/metrics"))
            .header(header::AUTHORIZATION, token.authorization())
            .call()
            .map_err(|error| miette!(help = ADDRESS_HELP, "cannot reach {site}: {error}"))?;
        let status = response.status();
        let help = if status == StatusCode::UNAUTHORIZED { TOKEN_HELP } else { ADDRESS_HELP };
        ensure!(status == StatusCode::OK, help = help, "{site} gives no metrics: {status}");
        let buckets =
            Buckets::parse(&response.body_mut().read_to_string().into_diagnostic()?, game);
        ensure!(!buckets.0.is_empty(), help = help, "{site} has no metrics of this game");
        Ok(buckets)
    }
}

impl Buckets {
    fn parse(metrics: &str, game: &str) -> Buckets {
        let of_game = format!("game=\"{game}\"");
        let bucket = |line: &str| {
            let (labels, count) = line.strip_prefix(BUCKET)?.rsplit_once("} ")?;
            let (_, bound) = labels.split_once("le=\"").filter(|_| labels.contains(&of_game))?;
            let seconds: f64 = bound.split('"').next()?.parse().ok()?;
            Some((seconds * 1000.0, count.parse().ok()?))
        };
        Buckets(metrics.lines().filter_map(bucket).collect())
    }

    /// `None` if the server counted no tick in between, or has restarted.
    pub fn since(&self, earlier: &Buckets) -> Option<Lateness> {
        let gained = |(&(bound, now), &(_, before)): (&(f64, u64), &(f64, u64))| {
            Some((bound, now.checked_sub(before)? as f64))
        };
        let buckets: Vec<_> = self.0.iter().zip(&earlier.0).map(gained).collect::<Option<_>>()?;
        let ticks = buckets.last().map(|(_, count)| *count).filter(|count| *count > 0.0)?;
        let bound_of = |share: f64| {
            buckets.iter().find(|(_, count)| count / ticks >= share).map(|(bound, _)| *bound)
        };
        let (_, on_time) = buckets.iter().rfind(|(bound, _)| *bound <= LATE.as_ms())?;
        Some(Lateness {
            source: Source::Server,
            median: bound_of(0.5)?,
            p99: bound_of(0.99)?,
            worst: bound_of(1.0)?,
            on_time: on_time / ticks,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buckets(counts: [u64; 4]) -> Buckets {
        let line = |(bound, count)| {
            format!(
                "{BUCKET}le=\"{bound}\",game=\"a\"}} {count}\n{BUCKET}le=\"{bound}\",game=\"ab\"}} 7\n"
            )
        };
        let bounds = ["0.001", "0.01", "0.05", "+Inf"];
        Buckets::parse(&String::from_iter(bounds.into_iter().zip(counts).map(line)), "a")
    }

    #[test]
    fn only_the_games_ticks_between_two_readings_count() {
        let before = buckets([0, 0, 500, 500]);
        let Lateness { median, p99, worst, on_time, .. } =
            buckets([600, 980, 1499, 1500]).since(&before).unwrap();
        assert_eq!([median, p99, worst, on_time], [1.0, 50.0, f64::INFINITY, 0.98]);
        assert!(before.since(&before).is_none());
        assert!(buckets([9, 9, 9, 9]).since(&before).is_none());
    }
}
