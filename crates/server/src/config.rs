//! What the owner of a server can set.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use url::Url;

use crate::{Certificate, ClusterConfig, GameHosts, IceServers, Limits, Model, jwt};

#[derive(Clone, Debug)]
pub struct Config {
    /// Pages reload and show errors, each tab is its own guest, and the `Host` header is checked.
    pub dev: bool,
    /// Where players reach the site, ending in a slash.
    pub public_url: Option<Url>,
    /// With this, players' connections are TLS.
    pub certificate: Option<Arc<Certificate>>,
    /// Other sites whose pages may load a game's files and open its sockets.
    pub allowed_origins: Vec<AllowedOrigin>,
    /// The games that are served only at a host of their own.
    pub hosts: GameHosts,
    /// Verifies the tokens of the site's own sign-in, if it has one.
    pub sign_in: Option<Arc<jwt::Verifier>>,
    /// What the rendezvous tells the browsers of link rooms to connect through.
    pub ice: IceServers,
    /// What the built-in brain speaks to. Without one, games are on their floors.
    pub model: Option<Model>,
    /// Threads that run rooms.
    pub workers: NonZeroUsize,
    /// No new room opens while every worker is busy for more than this part of its time.
    pub max_load: f64,
    /// A room with more connections than this has them served by other workers.
    pub gate_above: usize,
    /// The data folder. Without one, all that is stored goes when the server does.
    pub data: Option<PathBuf>,
    /// With this, all is stored in PostgreSQL, and the servers that share it are one service.
    pub cluster: Option<ClusterConfig>,
    /// Rooms that are awake, in one game.
    pub max_rooms: usize,
    /// Named and persistent rooms in one game, awake or asleep.
    pub max_kept_rooms: usize,
    /// The saves of one game's rooms. No new room opens beyond half of this.
    pub max_saved_bytes: u64,
    /// The results of one game's rounds. The oldest make way.
    pub max_result_bytes: u64,
    /// One game's replays that no board entry needs. The oldest make way.
    pub max_replay_bytes: u64,
    /// How long after it is dealt a run's ticket can be spent.
    pub ticket_life: Duration,
    /// By one player, in one game.
    pub submissions_per_hour: NonZeroU32,
    /// How long a named room keeps its save and its seats once it has paused.
    pub keep_named: Duration,
    /// How long a room stays shut after the second crash in its code.
    pub crash_delay: Duration,
    /// How long a room has to run for its crashes to be forgotten.
    pub forgive_after: Duration,
    /// Watchers in one room.
    pub max_watchers: usize,
    /// What a peer may send, and how many may come.
    pub limits: Limits,
    /// How long a new socket has to send its hello.
    pub hello_timeout: Duration,
    /// How long a socket may send nothing at all. It is pinged after a third of this.
    pub silence_timeout: Duration,
}

impl Config {
    /// Such as `/play`, or empty.
    pub(crate) fn sub_path(&self) -> &str {
        self.public_url.as_ref().map_or("", |url| url.path().trim_end_matches('/'))
    }
}

impl Default for Config {
    fn default() -> Config {
        Config {
            dev: false,
            public_url: None,
            certificate: None,
            allowed_origins: Vec::new(),
            hosts: GameHosts::default(),
            sign_in: None,
            ice: IceServers::default(),
            model: None,
            workers: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            max_load: 0.8,
            gate_above: 256,
            data: None,
            cluster: None,
            max_rooms: 10_000,
            max_kept_rooms: 50_000,
            max_saved_bytes: 2 << 30,
            max_result_bytes: 256 << 20,
            max_replay_bytes: 1 << 30,
            ticket_life: Duration::from_secs(48 * 60 * 60),
            submissions_per_hour: NonZeroU32::new(60).expect("it is not zero"),
            keep_named: Duration::from_secs(24 * 60 * 60),
            crash_delay: Duration::from_secs(10),
            forgive_after: Duration::from_secs(60),
            max_watchers: 64,
            limits: Limits::default(),
            hello_timeout: Duration::from_secs(10),
            silence_timeout: Duration::from_secs(15),
        }
    }
}

/// An origin such as `https://example.com`, or `*` for every site.
#[derive(Clone, Debug, PartialEq)]
pub struct AllowedOrigin(String);

impl AllowedOrigin {
    pub(crate) fn matches(&self, origin: &HeaderValue) -> bool {
        self.0 == "*" || origin == self.0.as_str()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("an origin is a scheme and a host with no path, such as https://example.com, or * for any")]
pub struct InvalidOrigin;

impl FromStr for AllowedOrigin {
    type Err = InvalidOrigin;

    /// Keeps the form in which browsers send it: lower case, with no default port.
    fn from_str(text: &str) -> Result<AllowedOrigin, InvalidOrigin> {
        if text == "*" {
            return Ok(AllowedOrigin(text.into()));
        }
        let uri: Uri = text.to_ascii_lowercase().parse().map_err(|_| InvalidOrigin)?;
        let (Some(scheme), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(InvalidOrigin);
        };
        if uri.path() != "/" || uri.query().is_some() || authority.as_str().contains(['*', '@']) {
            return Err(InvalidOrigin);
        }
        let site = match (scheme, authority.port_u16()) {
            ("http", Some(80)) | ("https", Some(443)) => authority.host(),
            _ => authority.as_str(),
        };
        Ok(AllowedOrigin(format!("{scheme}://{site}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_are_kept_as_browsers_send_them() {
        for (typed, kept) in [
            ("https://Example.com/", Some("https://example.com")),
            ("https://example.com:443", Some("https://example.com")),
            ("http://localhost:5173", Some("http://localhost:5173")),
            ("example.com", None),
            ("https://example.com/game", None),
            ("https://*.example.com", None),
            ("", None),
        ] {
            let parsed = typed.parse::<AllowedOrigin>().ok();
            assert_eq!(parsed.as_ref().map(|origin| origin.0.as_str()), kept, "{typed}");
        }
    }
}
