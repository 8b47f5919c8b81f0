//! The caps that a server's owner can set, and why the defaults are what they are.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::Duration;

use ipnet::IpNet;
use tickroom_room::wire::MAX_CLIENT_MESSAGE;

#[derive(Clone, Debug)]
pub struct Limits {
    /// The longest message from a client, and so the longest frame.
    pub message_bytes: usize,
    /// What one socket may keep sending. Pings and pongs count.
    pub messages_per_second: NonZeroU32,
    pub bytes_per_second: NonZeroU32,
    /// How long a stretch of those two rates may arrive at once, as it does after a stall.
    pub burst: Duration,
    /// Connections to the server, whether or not they have become WebSockets.
    pub sockets: usize,
    /// Those of them that come from one address.
    pub sockets_per_address: usize,
    /// Guests from one address whom the server does not know. A minute's worth may come at once.
    pub guests_per_minute: NonZeroU32,
    /// How long a connection may take over a request's headers, or sit idle between requests.
    pub header_timeout: Duration,
    /// Peers whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpNet>,
    /// Addresses that the two caps per address leave alone.
    pub exempt: Vec<IpNet>,
}

impl Default for Limits {
    fn default() -> Limits {
        let rate = |count| NonZeroU32::new(count).expect("no default is zero");
        let network = |ip: IpAddr, prefix| IpNet::new_assert(ip, prefix);
        Limits {
            message_bytes: MAX_CLIENT_MESSAGE,
            // An input frame at each of 60 ticks, and a command at each frame of a 240 Hz screen.
            messages_per_second: rate(300),
            // The burst then holds all the commands that may be open, each of the largest size.
            bytes_per_second: rate(256 * 1024),
            burst: Duration::from_secs(20),
            sockets: usize::MAX,
            // 1,000 browsers, each with six connections for the page, a socket that has died
            // without closing, and the one that replaces it.
            sockets_per_address: 8192,
            guests_per_minute: rate(1200),
            header_timeout: Duration::from_secs(10),
            trusted_proxies: Vec::new(),
            exempt: vec![
                network(Ipv4Addr::LOCALHOST.into(), 8),
                network(Ipv6Addr::LOCALHOST.into(), 128),
            ],
        }
    }
}
