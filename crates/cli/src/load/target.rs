//! The game under load: where it is, what it declares, and how to open a socket to it.

use std::io;
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use miette::{IntoDiagnostic, Result, WrapErr, ensure, miette};
use percent_encoding::percent_decode_str;
use tickroom_engine::Schema;
use tickroom_server::Manifest;
use ureq::Agent;
use ureq::http::{StatusCode, Uri, header};

const TIMEOUT: Duration = Duration::from_secs(10);
const URL_HELP: &str = "give the address that `tickroom serve` printed, such as \
    http://127.0.0.1:7420/coins/; `load` speaks plain HTTP, so go round any TLS proxy";

pub struct Target {
    pub game: String,
    pub build: [u8; 8],
    pub schema: Arc<Schema>,
    /// From the address's `?room=`.
    pub room: Option<String>,
    addresses: Vec<SocketAddr>,
    socket_url: String,
}

impl Target {
    pub fn fetch(url: &str) -> Result<Target> {
        let invalid =
            || miette!(help = URL_HELP, "{url} is neither an http:// address nor a folder");
        let uri: Uri = url.parse().map_err(|_| invalid())?;
        let site =
            uri.authority().filter(|_| uri.scheme_str() == Some("http")).ok_or_else(invalid)?;

        let agent = direct_agent();
        let get = |path: &str| {
            let response = agent.get(format!("http://{site}{path}")).call();
            response.map_err(|error| miette!(help = URL_HELP, "cannot reach {site}: {error}"))
        };

        let mut path = uri.path().to_owned();
        if path == "/" {
            let home = get("/")?;
            let only_game = home.headers().get(header::LOCATION).and_then(|to| to.to_str().ok());
            let unnamed = || miette!(help = URL_HELP, "{url} does not name one game");
            path = only_game.ok_or_else(unnamed)?.to_owned();
        }
        let game = path.trim_end_matches('/');
        let mut response = get(&format!("{game}/{}", Manifest::PATH))?;
        let status = response.status();
        ensure!(status == StatusCode::OK, help = URL_HELP, "{url} serves no game: {status}");
        let bytes = response.body_mut().read_to_vec().into_diagnostic()?;
        let manifest = Manifest::decode(&bytes).ok_or_else(|| {
            let help = "run `load` with the same version of tickroom as the server";
            miette!(help = help, "cannot read what {url} declares")
        })?;

        let addresses = format!("{}:{}", site.host(), site.port_u16().unwrap_or(80))
            .to_socket_addrs()
            .into_diagnostic()
            .wrap_err(format!("cannot find {site}"))?;
        let mut query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        Ok(Target {
            game: percent_decode_str(game.trim_start_matches('/')).decode_utf8_lossy().into_owned(),
            build: manifest.build,
            schema: manifest.schema,
            room: query.find(|(name, _)| name == "room").map(|(_, room)| room.into_owned()),
            addresses: addresses.collect(),
            socket_url: format!("ws://{site}{game}/_tickroom/socket"),
        })
    }

    /// Returns a non-blocking stream on which the WebSocket handshake is done. The server speaks
    /// only after the hello, so the handshake cannot have read past its own end.
    pub fn connect(&self) -> io::Result<TcpStream> {
        let stream = TcpStream::connect(&self.addresses[..])?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        tungstenite::client(&self.socket_url, &stream)
            .map_err(|error| io::Error::other(error.to_string()))?;
        stream.set_nonblocking(true)?;
        Ok(stream)
    }
}

/// The sockets go straight to the server, so requests should too.
pub fn direct_agent() -> Agent {
    let config = Agent::config_builder().proxy(None).timeout_global(Some(TIMEOUT));
    config.max_redirects(0).http_status_as_error(false).build().into()
}
