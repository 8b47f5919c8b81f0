//! The game under load: where it is, what it declares, and how to open a socket to it.

use std::io;
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use miette::{IntoDiagnostic, Result, WrapErr, ensure, miette};
use percent_encoding::percent_decode_str;
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection};
use rustls_platform_verifier::BuilderVerifierExt;
use tickroom_engine::Schema;
use tickroom_server::{Manifest, UPGRADE_HELP, http_client, tls_provider};
use tungstenite::HandshakeError;
use ureq::Agent;
use ureq::http::{StatusCode, header};
use url::Url;

use super::line::Line;

const TIMEOUT: Duration = Duration::from_secs(10);
const URL_HELP: &str = "give the address of the game's page, such as http://127.0.0.1:7420/coins/";
const TRUST_HELP: &str = "this machine does not trust the site's certificate. On Linux, name it or \
    its issuer's in SSL_CERT_FILE; one that signs itself must be made with \
    `openssl req -addext basicConstraints=CA:FALSE`";
/// From a site's front page to its only game, and on to that game's own host.
const MOST_REDIRECTS: usize = 3;

pub struct Target {
    pub game: String,
    pub build: [u8; 8],
    pub schema: Arc<Schema>,
    /// From the address's `?room=`.
    pub room: Option<String>,
    addresses: Vec<SocketAddr>,
    socket_url: String,
    tls: Option<(Arc<ClientConfig>, ServerName<'static>)>,
}

impl Target {
    pub fn fetch(given: &Url) -> Result<Target> {
        Target::find(given)?.map_err(|why| miette!(help = URL_HELP, "{why}"))
    }

    /// The inner error is for a site that answers, and is not a game's server.
    pub fn find(given: &Url) -> Result<Result<Target, String>> {
        let (agent, mut page) = (direct_agent(), given.clone());
        let get = |url: &Url| {
            let response = agent.get(url.as_str()).call().map_err(|error| {
                let help =
                    if error.to_string().contains("certificate") { TRUST_HELP } else { URL_HELP };
                miette!(help = help, "cannot reach {}: {error}", url.authority())
            })?;
            let status = response.status();
            ensure!(
                !status.is_server_error(),
                help = "see that the server is running, and that any proxy in front can reach it",
                "{given} is out of service: {status}"
            );
            Ok(response)
        };
        for _ in 0..MOST_REDIRECTS {
            let response = get(&page)?;
            let Some(to) = response.headers().get(header::LOCATION) else { break };
            page = page.join(to.to_str().into_diagnostic()?).into_diagnostic()?;
        }
        let folder = page.join("./").into_diagnostic()?;
        let Some(game) = folder.path_segments().and_then(|mut all| all.nth_back(1)) else {
            return Ok(Err(format!("{given} does not name one game")));
        };

        let mut response = get(&folder.join(Manifest::PATH).into_diagnostic()?)?;
        let status = response.status();
        if status != StatusCode::OK {
            return Ok(Err(format!("{given} serves no game: {status}")));
        }
        // A single-page site has its page at every address.
        if response.body().mime_type() == Some("text/html") {
            return Ok(Err(format!("{given} serves a page, and no game")));
        }
        let bytes = response.body_mut().read_to_vec().into_diagnostic()?;
        let manifest = Manifest::decode(&bytes).ok_or_else(|| {
            let help = "use the same version of tickroom as the server";
            miette!(help = help, "cannot read what {given} declares")
        })?;

        let addresses = folder.socket_addrs(|| None).into_diagnostic();
        Ok(Ok(Target {
            game: percent_decode_str(game).decode_utf8_lossy().into_owned(),
            build: manifest.build,
            schema: manifest.schema,
            room: given.query_pairs().find(|(name, _)| name == "room").map(|(_, it)| it.into()),
            addresses: addresses.wrap_err(format!("cannot find {}", folder.authority()))?,
            socket_url: format!("{folder}_tickroom/socket").replacen("http", "ws", 1),
            tls: (folder.scheme() == "https").then(|| tls_for(&folder)).transpose()?,
        }))
    }

    /// Returns a non-blocking line on which the handshakes are done. The server speaks only after
    /// the hello, so they cannot have read past their own end.
    pub fn connect(&self) -> io::Result<Line> {
        let mut stream = TcpStream::connect(&self.addresses[..])?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        let tls = self.tls.clone().map(|(config, name)| ClientConnection::new(config, name));
        let mut tls = tls.transpose().map_err(io::Error::other)?.map(Box::new);
        match tls.as_deref_mut() {
            Some(tls) => self.upgrade(rustls::Stream::new(tls, &mut stream))?,
            None => self.upgrade(&stream)?,
        }
        stream.set_nonblocking(true)?;
        Line::open(stream, tls)
    }

    fn upgrade(&self, stream: impl io::Read + io::Write) -> io::Result<()> {
        let upgraded = tungstenite::client(&self.socket_url, stream);
        upgraded.map(drop).map_err(|error| match &error {
            HandshakeError::Failure(tungstenite::Error::Http(answer))
                if answer.status() == StatusCode::BAD_REQUEST =>
            {
                io::Error::other(format!("{error}; {UPGRADE_HELP}"))
            }
            _ => io::Error::other(error.to_string()),
        })
    }
}

fn tls_for(url: &Url) -> Result<(Arc<ClientConfig>, ServerName<'static>)> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let config =
        ClientConfig::builder_with_provider(tls_provider()).with_safe_default_protocol_versions();
    let config = config.and_then(BuilderVerifierExt::with_platform_verifier).into_diagnostic()?;
    Ok((Arc::new(config.with_no_client_auth()), host.try_into().into_diagnostic()?))
}

/// The sockets go straight to the server, so requests should too.
pub fn direct_agent() -> Agent {
    http_client(false, TIMEOUT)
}
