//! Whose connection this is: the address that caps count by, and the one that a proxy reports.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// The only header that is read. A proxy passes on untouched those that it does not write, so
/// believing a second one would let clients choose their address.
pub(super) const FORWARDED_FOR: &str = "x-forwarded-for";

/// One subscriber: an IPv4 address, or an IPv6 /64, in which a machine may take any address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Address(IpAddr);

impl Address {
    pub fn of(ip: IpAddr) -> Address {
        Address(match ip.to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0, if self.0.is_ipv6() { "/64" } else { "" })
    }
}

/// A listener on `[::]` sees IPv4 peers as IPv6 addresses, hence the canonical form.
pub(super) fn is_within(ip: IpAddr, networks: &[IpNet]) -> bool {
    networks.iter().any(|network| network.contains(&ip.to_canonical()))
}

/// Each proxy appends the address that it heard from, so the list is believed from its right end
/// for as long as a trusted proxy wrote it. Whatever stands further left is the client's own claim.
pub(super) fn client_behind(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let lines = headers.get_all(FORWARDED_FOR).into_iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    let mut client = peer;
    while is_within(client, proxies)
        && let Some(hop) = hops.next().and_then(parse_hop)
    {
        client = hop;
    }
    client
}

/// Some proxies add the port, or brackets.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(hop.trim_ascii()).ok()?;
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    bare.parse().ok().or_else(|| Some(text.parse::<SocketAddr>().ok()?.ip()))
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;
    use crate::mutation::mutants;

    fn client(peer: &str, lines: &[&[u8]]) -> Option<String> {
        let mut headers = HeaderMap::new();
        for line in lines {
            headers.append(FORWARDED_FOR, HeaderValue::from_bytes(line).ok()?);
        }
        let proxies = ["10.0.0.0/8".parse().unwrap()];
        Some(Address::of(client_behind(peer.parse().unwrap(), &headers, &proxies)).to_string())
    }

    #[test]
    fn only_what_a_trusted_proxy_wrote_is_believed() {
        let cases: [(&str, &[&[u8]], &str); 11] = [
            ("192.0.2.1", &[b"192.0.2.9"], "192.0.2.1"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &[b"192.0.2.9, 192.0.2.2"], "192.0.2.2"),
            ("10.0.0.1", &[b"192.0.2.9", b"192.0.2.2 ,\t10.0.0.2"], "192.0.2.2"),
            ("10.0.0.1", &[b"\xff, 192.0.2.2:5000"], "192.0.2.2"),
            ("10.0.0.1", &[b"192.0.2.9, unknown"], "10.0.0.1"),
            ("10.0.0.1", &[b"192.0.2.9,"], "10.0.0.1"),
            ("::ffff:10.0.0.1", &[b"::ffff:192.0.2.2"], "192.0.2.2"),
            ("10.0.0.1", &[b"2001:db8:1:2:3:4:5:6"], "2001:db8:1:2::/64"),
            ("10.0.0.1", &[b"[2001:db8::1]"], "2001:db8::/64"),
            ("10.0.0.1", &[b"[2001:db8::1]:443"], "2001:db8::/64"),
        ];
        for (peer, lines, expected) in cases {
            assert_eq!(client(peer, lines).unwrap(), expected, "{peer} {lines:?}");
        }
    }

    #[test]
    fn no_mutated_claim_changes_the_address_that_the_proxy_appends() {
        let mut read = 0;
        for (seed, claim) in mutants(b"192.0.2.9, [2001:db8::1]:443, 10.0.0.2, ::1", 20_000) {
            // As the proxy's own entry it may give any address, but must not panic.
            let Some(_) = client("10.0.0.1", &[&claim]) else { continue };
            let appended = [&claim[..], b", 192.0.2.2"].concat();
            for lines in [&[&appended[..]][..], &[&claim, b"192.0.2.2"]] {
                assert_eq!(client("10.0.0.1", lines).unwrap(), "192.0.2.2", "seed {seed}");
            }
            assert_eq!(client("192.0.2.1", &[&claim]).unwrap(), "192.0.2.1", "seed {seed}");
            read += 1;
        }
        assert!(read > 5000, "only {read} mutants were headers");
    }
}
