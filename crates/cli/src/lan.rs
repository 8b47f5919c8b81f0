//! `dev --lan`: this machine's address on its network, as text and as a QR code.

use std::io::{self, IsTerminal};
use std::net::{IpAddr, SocketAddr};

use miette::{IntoDiagnostic, Result, WrapErr};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

use crate::output::say;

/// How the names of containers', virtual machines' and VPNs' interfaces start. No phone is on those.
const VIRTUAL: [&str; 13] = [
    "docker",
    "br-",
    "bridge",
    "veth",
    "virbr",
    "vmnet",
    "vmware",
    "vbox",
    "virtualbox",
    "tun",
    "utun",
    "wg",
    "tailscale",
];

/// Prints where others find `path` on a server that listens at `bound`.
pub fn announce(bound: SocketAddr, path: &str) -> Result<()> {
    let ips = if bound.ip().is_unspecified() { own_addresses()? } else { vec![bound.ip()] };
    let mut urls =
        ips.iter().map(|ip| format!("http://{}{path}", SocketAddr::new(*ip, bound.port())));
    let Some(url) = urls.next() else {
        tracing::warn!(
            "this machine is on no network, so no phone can reach it; join one and start again"
        );
        return Ok(());
    };
    say(format!("on your network: {url}"))?;
    urls.try_for_each(|other| say(format!("or, on another of this machine's networks: {other}")))?;
    say(qr_code(&url)?)?;
    tracing::info!("anyone on the network can play, and read the errors that quote your rules");
    Ok(())
}

/// The likeliest comes first.
fn own_addresses() -> Result<Vec<IpAddr>> {
    let interfaces = if_addrs::get_if_addrs()
        .into_diagnostic()
        .wrap_err("cannot list this machine's addresses; name one with --listen")?;
    let up = interfaces.iter().filter(|interface| interface.is_oper_up());
    Ok(ranked(up.map(|interface| (interface.name.as_str(), interface.ip()))))
}

fn ranked<'a>(interfaces: impl Iterator<Item = (&'a str, IpAddr)>) -> Vec<IpAddr> {
    let keyed = interfaces.filter_map(|(name, ip)| match ip {
        IpAddr::V4(v4) if !v4.is_loopback() && !v4.is_link_local() => {
            let is_virtual = VIRTUAL.iter().any(|start| name.to_lowercase().starts_with(start));
            let is_home = v4.octets().starts_with(&[192, 168]);
            Some(((is_virtual, !v4.is_private(), !is_home), ip))
        }
        _ => None,
    });
    let mut keyed = Vec::from_iter(keyed);
    keyed.sort_by_key(|(unlikeliness, _)| *unlikeliness);
    keyed.into_iter().map(|(_, ip)| ip).collect()
}

/// The characters are the code's light squares. A terminal is told to draw them white on black, since
/// not every camera reads a code in negative.
fn qr_code(url: &str) -> Result<String> {
    let code = QrCode::with_error_correction_level(url, EcLevel::L).into_diagnostic()?;
    let text = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    if !io::stdout().is_terminal() || std::env::var_os("NO_COLOR").is_some() {
        return Ok(text);
    }
    Ok(Vec::from_iter(text.lines().map(|line| format!("\x1b[97;40m{line}\x1b[0m"))).join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_network_comes_before_those_of_offices_containers_and_vpns() {
        let interfaces = [
            ("lo", "127.0.0.1"),
            ("vEthernet (WSL)", "192.168.80.1"),
            ("docker0", "172.17.0.1"),
            ("eth0", "10.1.2.3"),
            ("eth1", "169.254.3.4"),
            ("wlan0", "fe80::1"),
            ("wlan0", "192.168.1.20"),
        ];
        let found = ranked(interfaces.into_iter().map(|(name, ip)| (name, ip.parse().unwrap())));
        let found = Vec::from_iter(found.iter().map(IpAddr::to_string));
        assert_eq!(found, ["192.168.1.20", "10.1.2.3", "192.168.80.1", "172.17.0.1"]);
    }
}
