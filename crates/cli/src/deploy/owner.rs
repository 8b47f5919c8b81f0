//! The way to a server's owner's listener: finding it and its token, and asking it things.

use std::env::{self, VarError};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde::de::DeserializeOwned;
use tickroom_server::admin::{Failure, OwnerToken, running_on};
use tickroom_server::http_client;
use ureq::Agent;
use ureq::http::{Method, Request, Uri, header};

use super::Error;
use crate::data::Whereabouts;

const TOKEN_VARIABLE: &str = "TICKROOM_TOKEN";
const ADDRESS_HELP: &str = "give --to the owner's address that `tickroom serve` printed, \
    or that of a proxy in front of it";

/// A deploy waits its turn, and then migrates every persistent room.
const TIMEOUT: Duration = Duration::from_secs(30 * 60);

#[derive(Args, Default)]
pub struct Destination {
    /// The server's owner's address [default: that of the server running on the data folder]
    #[arg(long, value_name = "URL")]
    to: Option<String>,

    /// Read the owner's token from this file, in place of TICKROOM_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,

    #[command(flatten)]
    pub data: Whereabouts,

    /// Send the token to another machine over plain HTTP, as inside a private network
    #[arg(long)]
    allow_http: bool,
}

pub struct Owner {
    /// With no slash at its end.
    pub base: String,
    token: OwnerToken,
    agent: Agent,
}

impl Destination {
    /// With this data folder's token, whatever the environment has.
    pub fn of_data(data: &Path) -> Destination {
        let token_file = Some(OwnerToken::path(data));
        Destination { token_file, ..Destination::default() }
    }

    /// `folders` are where a server on this machine might keep its data.
    pub fn open(&self, folders: Vec<PathBuf>) -> Result<Owner, Error> {
        let mut running = folders.iter().filter_map(|data| Some((running_on(data)?, data)));
        let named = self.to.as_deref().map(parse).transpose()?;
        let is_meant = |address| named.as_ref().is_none_or(|uri| leads_to(uri, address));
        let (uri, data) = match running.find(|(address, _)| is_meant(*address)) {
            // Its exact address, since another program may have the same port of `localhost`.
            Some((address, data)) => {
                (parse(&format!("http://{}", reachable(address)))?, Some(data))
            }
            None => (named.ok_or_else(|| no_server(&folders))?, None),
        };

        let is_here = data.is_some() || loopback_host(&uri);
        if !is_here && uri.scheme_str() == Some("http") && !self.allow_http {
            let help = "use https:// or an SSH tunnel; inside a private network, add --allow-http";
            let error = format!("plain HTTP would show the token to anyone on the way to {uri}");
            return Err(Error::new("insecure", error, help));
        }
        let token = self.token(data.map(PathBuf::as_path))?;
        let base = uri.to_string().trim_end_matches('/').to_owned();
        let agent = http_client(uri.scheme_str() == Some("https") && !is_here, TIMEOUT);
        Ok(Owner { base, token, agent })
    }

    /// A data folder's token goes only to the server that is running on that folder.
    fn token(&self, data: Option<&Path>) -> Result<OwnerToken, Error> {
        let help = "the token is in owner.key in the server's data folder: put it in \
            TICKROOM_TOKEN or name a --token-file, or on the server's machine give --data";
        let read = |file: &Path| (OwnerToken::read(file), file.display().to_string());
        let (token, source) = match (&self.token_file, env::var(TOKEN_VARIABLE), data) {
            (Some(file), ..) => read(file),
            (None, Ok(text), _) if !text.is_empty() => {
                (OwnerToken::parse(&text), TOKEN_VARIABLE.to_owned())
            }
            (None, Ok(_) | Err(VarError::NotPresent), Some(data)) => read(&OwnerToken::path(data)),
            _ => return Err(Error::new("no-token", "there is no token for this server", help)),
        };
        token.map_err(|error| Error::new("no-token", format!("cannot use {source}: {error}"), help))
    }
}

impl Owner {
    pub fn ask<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &[u8],
    ) -> Result<T, Error> {
        let Owner { base, token, agent } = self;
        let lost = |error: ureq::Error| {
            let help = match method {
                Method::GET => ADDRESS_HELP,
                _ => "the server may have gone on with it: its log says which build it serves",
            };
            Error::new("unreachable", format!("no answer from {base}: {error}"), help)
        };
        let request = Request::builder()
            .method(&method)
            .uri(format!("{base}{path}"))
            .header(header::AUTHORIZATION, token.authorization())
            .body(body);
        let mut response = agent.run(request.map_err(|error| lost(error.into()))?).map_err(lost)?;
        let (status, answer) =
            (response.status(), response.body_mut().read_to_vec().map_err(lost)?);

        let understood = match status.is_success() {
            true => serde_json::from_slice(&answer).map(Ok),
            false => serde_json::from_slice::<Failure>(&answer).map(|it| Err(it.into())),
        };
        understood.unwrap_or_else(|_| {
            let help = match status.as_u16() {
                413 => "let the proxy in front of the server pass larger requests",
                _ => ADDRESS_HELP,
            };
            let error = format!("{base} answered {status}, and not as an owner's listener does");
            Err(Error::new("unreachable", error, help))
        })
    }
}

/// An http:// or https:// address with no password and no query.
pub fn plain_url(url: &str) -> Option<Uri> {
    url.parse().ok().filter(|uri: &Uri| {
        matches!(uri.scheme_str(), Some("http" | "https"))
            && uri.authority().is_some_and(|authority| !authority.as_str().contains('@'))
            && uri.query().is_none()
    })
}

/// The error does not repeat the address, in case someone has put a token in it.
fn parse(url: &str) -> Result<Uri, Error> {
    plain_url(url).ok_or_else(|| {
        let error = "--to takes an http:// or https:// address with no password and no query";
        Error::new("bad-address", error, ADDRESS_HELP)
    })
}

fn no_server(folders: &[PathBuf]) -> Error {
    if let Some(data) = folders.iter().find(|data| data.is_dir()) {
        let help = "start `tickroom serve`, or give another data folder with --data; for another \
            machine, give --to";
        return Error::new(
            "no-server",
            format!("found no running server on {}", data.display()),
            help,
        );
    }
    let help = "give its data folder with --data, which by default is .tickroom/data in the folder \
        that it serves; for another machine, give --to";
    Error::new("no-server", "found no running server for this folder", help)
}

fn ip_of(uri: &Uri) -> Option<IpAddr> {
    match uri.host()? {
        host if host.eq_ignore_ascii_case("localhost") => Some(Ipv4Addr::LOCALHOST.into()),
        host => host.trim_matches(['[', ']']).parse().ok(),
    }
}

pub fn loopback_host(uri: &Uri) -> bool {
    ip_of(uri).is_some_and(|ip| ip.is_loopback())
}

fn leads_to(uri: &Uri, listener: SocketAddr) -> bool {
    let listener = reachable(listener);
    ip_of(uri) == Some(listener.ip()) && uri.port_u16() == Some(listener.port())
}

/// Where this machine finds a listener that may be bound to all of its addresses.
pub fn reachable(listener: SocketAddr) -> SocketAddr {
    match listener.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, listener.port()).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, listener.port()).into(),
        _ => listener,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Opening connects to nothing, and with no token file it ends in `no-token` at the latest.
    #[test]
    fn plain_http_leaves_the_machine_only_when_asked() {
        for (url, allow_http, code) in [
            ("http://games.example:7421", false, "insecure"),
            ("http://localhost.example", false, "insecure"),
            ("http://192.0.2.1", false, "insecure"),
            ("http://games.example:7421", true, "no-token"),
            ("https://games.example/admin/", false, "no-token"),
            ("http://localhost:7421", false, "no-token"),
            ("http://[::1]:7421", false, "no-token"),
            ("https://me:secret@games.example", false, "bad-address"),
            ("https://games.example/?token=secret", false, "bad-address"),
            ("games.example", false, "bad-address"),
        ] {
            let (to, token_file) = (Some(url.to_owned()), Some(PathBuf::new()));
            let destination =
                Destination { to, token_file, data: Whereabouts::default(), allow_http };
            assert_eq!(destination.open(Vec::new()).err().unwrap().code, code, "{url}");
        }
    }
}
