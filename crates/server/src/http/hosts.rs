//! A host name per game. Pages on one origin share their browser storage, where tokens are kept.

use std::str::FromStr;

use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use headers::{HeaderMapExt, Host};

const GAME: &str = "{game}";

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidHost(String);

/// `{game}.example.com` for every game, or `coins=coins.example.com` for one.
#[derive(Clone, Debug)]
pub struct GameHost {
    game: Option<String>,
    /// In lower case. It has `{game}` in it if there is no `game`.
    host: String,
}

impl FromStr for GameHost {
    type Err = InvalidHost;

    fn from_str(text: &str) -> Result<GameHost, InvalidHost> {
        let (game, host) = text.rsplit_once('=').map_or((None, text), |(a, b)| (Some(a), b));
        let host = host.to_ascii_lowercase();
        let is_fit = match game {
            Some(game) => !game.is_empty() && is_host_name(&host),
            None => host.contains(GAME) && is_host_name(&host.replacen(GAME, "a", 1)),
        };
        let help = "give {game}.example.com, or GAME=HOST such as coins=coins.example.com, with \
            no scheme, port or path";
        let parsed = GameHost { game: game.map(str::to_owned), host };
        is_fit.then_some(parsed).ok_or_else(|| InvalidHost(help.into()))
    }
}

fn is_host_name(name: &str) -> bool {
    name.len() <= 253 && name.split('.').all(is_label)
}

/// Capitals are refused, or `Coins` and `coins` would share a host.
fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.trim_matches('-') == label
        && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Which game has which host. No two games have the same one.
#[derive(Clone, Debug, Default)]
pub struct GameHosts {
    /// Games and their hosts.
    named: Vec<(String, String)>,
    /// For every other game.
    pattern: Option<String>,
}

impl GameHosts {
    pub fn new(all: Vec<GameHost>) -> Result<GameHosts, InvalidHost> {
        let mut hosts = GameHosts::default();
        for GameHost { game, host } in all {
            let twice = match &game {
                None if hosts.pattern.is_some() => "a pattern with {game}".to_owned(),
                Some(game) if hosts.named.iter().any(|(other, _)| other == game) => {
                    format!("the game `{game}`")
                }
                Some(_) if hosts.named.iter().any(|(_, other)| *other == host) => host,
                Some(game) => {
                    hosts.named.push((game.clone(), host));
                    continue;
                }
                None => {
                    hosts.pattern = Some(host);
                    continue;
                }
            };
            return Err(InvalidHost(format!("--game-host is given {twice} twice")));
        }
        Ok(hosts)
    }

    /// The games that were given a host by name.
    pub fn named_games(&self) -> impl Iterator<Item = &str> {
        self.named.iter().map(|(game, _)| game.as_str())
    }

    /// The only host at which `game` is served, if it has one.
    pub fn host_of(&self, game: &str) -> Result<Option<String>, InvalidHost> {
        if let Some((_, host)) = self.named.iter().find(|(name, _)| name == game) {
            return Ok(Some(host.clone()));
        }
        let Some(pattern) = &self.pattern else { return Ok(None) };
        let host = pattern.replace(GAME, game);
        let why = match self.game_at(&host) {
            _ if !is_label(game) || !is_host_name(&host) => {
                "a name in a host is up to 63 lower-case letters, digits and inner hyphens".into()
            }
            Some(other) if other != game => format!("that is the host of `{other}`"),
            _ => return Ok(Some(host)),
        };
        Err(InvalidHost(format!(
            "the game `{game}` cannot be served at {pattern}: {why}. Rename it, or add \
             --game-host '{game}=HOST'"
        )))
    }

    /// The game for which `host` is kept, whether or not the server has it.
    fn game_at<'a>(&'a self, host: &'a str) -> Option<&'a str> {
        let named = self.named.iter().find(|(_, own)| own == host);
        named.map(|(game, _)| game.as_str()).or_else(|| {
            let (before, after) = self.pattern.as_ref()?.split_once(GAME)?;
            host.strip_prefix(before)?.strip_suffix(after).filter(|game| is_label(game))
        })
    }

    /// The game for which a request's host is kept.
    pub(crate) fn game_for(&self, headers: &HeaderMap) -> Option<String> {
        self.game_at(&host_name(headers)).map(str::to_owned)
    }

    /// The answer to a request for `game`, if it came to the wrong host.
    pub(super) fn turn_away(
        &self,
        game: &str,
        request: &Parts,
        sub_path: &str,
    ) -> Option<Response> {
        let asked = host_name(&request.headers);
        let reason = match self.host_of(game) {
            Ok(None) if self.game_at(&asked).is_none() => return None,
            Ok(Some(own)) if own == asked => return None,
            Ok(Some(own)) if is_for_page(request) => {
                return Some(redirect(&own, sub_path, request));
            }
            Ok(Some(own)) => format!("This game is served only at {own}.\n"),
            Ok(None) => "This host serves another game.\n".into(),
            Err(error) => format!("{error}\n"),
        };
        Some((StatusCode::NOT_FOUND, reason).into_response())
    }
}

fn host_name(headers: &HeaderMap) -> String {
    let host = headers.typed_get::<Host>();
    host.map(|host| host.hostname().trim_end_matches('.').to_ascii_lowercase()).unwrap_or_default()
}

fn is_for_page(request: &Parts) -> bool {
    let file = request.uri.path().splitn(3, '/').nth(2).unwrap_or_default();
    matches!(request.method, Method::GET | Method::HEAD)
        && !file.starts_with("_tickroom/")
        && (file.is_empty() || file.ends_with('/') || file.ends_with(".html"))
}

/// Keeps the port and leaves the scheme to the browser, since a proxy in front may have ended TLS.
fn redirect(host: &str, sub_path: &str, request: &Parts) -> Response {
    let port = request.headers.typed_get::<Host>().and_then(|asked| asked.port());
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    let rest = request.uri.path_and_query().map_or("/", |rest| rest.as_str());
    Redirect::temporary(&format!("//{host}{port}{sub_path}{rest}")).into_response()
}
