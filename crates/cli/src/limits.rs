//! The options of `serve` that cap what peers may do.

use std::net::IpAddr;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use clap::{Args, value_parser};
use ipnet::IpNet;
use tickroom_room::wire::MAX_CLIENT_MESSAGE;
use tickroom_server::{Config, Limits};

/// Descriptors that players never get: for the store, the owner's listener, and the connections
/// that are being told that the server is full.
const SPARE_DESCRIPTORS: u64 = 256;
/// Leaves room for a hello with the longest names.
const SMALLEST_MESSAGE_CAP: i64 = 512;
const LONGEST_SECONDS: u64 = 3600;

#[derive(Args)]
#[command(next_help_heading = "Limits on peers")]
#[group(id = "limits")]
pub struct Options {
    /// Believe X-Forwarded-For from this proxy: an address, or a network such as 10.0.0.0/8.
    /// Repeat it for several
    #[arg(long, value_name = "NET", value_parser = parse_network, value_delimiter = ',')]
    trust_proxy: Vec<IpNet>,

    /// Connections from one address, HTTP and WebSocket together [default: 8192]
    #[arg(long, value_name = "N")]
    sockets_per_address: Option<NonZeroUsize>,

    /// New guests from one address. A minute's worth may come at once [default: 1200]
    #[arg(long, value_name = "N")]
    guests_per_minute: Option<NonZeroU32>,

    /// Spare this address or network the two caps per address. Loopback is spared whenever
    /// neither is set
    #[arg(long, value_name = "NET", value_parser = parse_network, value_delimiter = ',')]
    exempt: Vec<IpNet>,

    /// Connections in all [default: what the limit on open files allows]
    #[arg(long, value_name = "N")]
    max_sockets: Option<NonZeroUsize>,

    /// The longest message from a client
    #[arg(long, value_name = "N", default_value_t = Limits::default().message_bytes as u32)]
    #[arg(value_parser = value_parser!(u32).range(SMALLEST_MESSAGE_CAP..=MAX_CLIENT_MESSAGE as i64))]
    max_message_bytes: u32,

    /// Messages that one socket may keep sending
    #[arg(long, value_name = "N", default_value_t = Limits::default().messages_per_second)]
    messages_per_second: NonZeroU32,

    /// Bytes that one socket may keep sending
    #[arg(long, value_name = "N", default_value_t = Limits::default().bytes_per_second)]
    bytes_per_second: NonZeroU32,

    /// How many seconds' worth of those two may arrive at once, as after a stall
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    #[arg(default_value_t = Limits::default().burst.as_secs())]
    burst_seconds: u64,

    /// Seconds that a TLS handshake or a request's headers may take, and that a connection may idle between requests
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    #[arg(default_value_t = Limits::default().header_timeout.as_secs())]
    header_timeout: u64,

    /// Seconds that a new WebSocket has to send its hello
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    #[arg(default_value_t = Config::default().hello_timeout.as_secs())]
    hello_timeout: u64,

    /// Seconds that a socket may send nothing, not even the answer to a ping
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    #[arg(default_value_t = Config::default().silence_timeout.as_secs())]
    silence_timeout: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Limits on peers")]
pub struct Submissions {
    /// Runs that one player may submit to a game's boards
    #[arg(long, value_name = "N", default_value_t = Config::default().submissions_per_hour)]
    submissions_per_hour: NonZeroU32,

    /// Seconds from the start of a run within which it must be submitted
    #[arg(long, value_name = "S", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Config::default().ticket_life.as_secs() as u32)]
    ticket_seconds: u32,
}

impl Submissions {
    pub fn apply_to(&self, config: &mut Config) {
        config.submissions_per_hour = self.submissions_per_hour;
        config.ticket_life = Duration::from_secs(self.ticket_seconds.into());
    }
}

impl Options {
    pub fn apply_to(&self, config: &mut Config) {
        let defaults = Limits::default();
        // Whoever sets a cap will try it from this machine, and must see it work.
        let mut exempt = self.exempt.clone();
        if self.sockets_per_address.is_none() && self.guests_per_minute.is_none() {
            exempt.extend(defaults.exempt);
        }
        config.hello_timeout = Duration::from_secs(self.hello_timeout);
        config.silence_timeout = Duration::from_secs(self.silence_timeout);
        config.limits = Limits {
            message_bytes: self.max_message_bytes as usize,
            messages_per_second: self.messages_per_second,
            bytes_per_second: self.bytes_per_second,
            burst: Duration::from_secs(self.burst_seconds),
            sockets: self.max_sockets.map_or_else(descriptors_for_sockets, usize::from),
            sockets_per_address: self
                .sockets_per_address
                .map_or(defaults.sockets_per_address, usize::from),
            guests_per_minute: self.guests_per_minute.unwrap_or(defaults.guests_per_minute),
            header_timeout: Duration::from_secs(self.header_timeout),
            trusted_proxies: self.trust_proxy.clone(),
            exempt,
        };
    }
}

fn descriptors_for_sockets() -> usize {
    // `main` has raised the limit, or said why it could not. Asking again is how to read it.
    let limit = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(u64::MAX);
    limit.saturating_sub(SPARE_DESCRIPTORS).max(limit / 4).try_into().unwrap_or(usize::MAX)
}

fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    let single = text.parse::<IpAddr>().map(|ip| IpNet::from(ip.to_canonical()));
    let hint = "give an IP address such as 127.0.0.1, or a network such as 10.0.0.0/8";
    single.or_else(|_| text.parse()).map_err(|_| hint)
}

fn parse_seconds(text: &str) -> Result<u64, String> {
    let seconds = text.parse().ok().filter(|seconds| (1..=LONGEST_SECONDS).contains(seconds));
    seconds.ok_or_else(|| format!("give a whole number of seconds from 1 to {LONGEST_SECONDS}"))
}
