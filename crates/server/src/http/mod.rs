//! Routes requests.

mod access;
mod boards;
mod dev;
mod feel;
mod file;
mod hosts;
mod listener;
mod mcp;
pub(crate) mod players;
mod prefix;
mod replays;
mod site;
mod upgrade;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, RawQuery, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{any, get, post};
use axum::{Router, middleware};
use serde::Deserialize;
use tokio::net::TcpListener;
use unicode_normalization::UnicodeNormalization;

pub(crate) use self::access::{is_local, is_same_origin};
pub(crate) use self::file::File;
pub use self::file::gzip;
pub use self::hosts::{GameHost, GameHosts, InvalidHost};
pub(crate) use self::listener::listen;
pub(crate) use self::site::Site;
pub use self::upgrade::UPGRADE_HELP;
pub(crate) use self::upgrade::{Entrance, converse};
use crate::cluster::{Cluster, Service};
use crate::games::Games;
use crate::rendezvous::{self, Topics};
use crate::socket::Farewells;
use crate::{Config, Game};

const NO_SUCH_FILE: &str = "This game's page has no such file. A script or data file is served only if \
    the view names it, or if it is in a folder called assets or public.\n";

pub(crate) struct App {
    pub config: Arc<Config>,
    pub games: Games,
    pub farewells: Farewells,
    cluster: Option<Arc<Cluster>>,
    topics: Topics,
}

impl App {
    pub fn new(
        config: Arc<Config>,
        games: Games,
        farewells: Farewells,
        cluster: Option<Arc<Cluster>>,
    ) -> App {
        App { config, games, farewells, cluster, topics: Topics::default() }
    }
}

pub(crate) async fn serve(listener: TcpListener, app: Arc<App>) {
    if let Some(cluster) = &app.cluster {
        cluster.offer(
            Service::Mcp,
            Router::new().route(mcp::PATH, any(mcp::answer)).with_state(Arc::clone(&app)),
        );
    }
    let (limits, certificate) = (app.config.limits.clone(), app.config.certificate.clone());
    let mut router = router(Arc::clone(&app));
    if !app.config.sub_path().is_empty() {
        // A layer runs after its own router has picked a route, so this one needs a router around.
        let strip = middleware::from_fn_with_state(app, prefix::strip);
        router = Router::new().fallback_service(router).layer(strip);
    }
    listen(listener, router, limits, certificate).await;
}

/// A load balancer is to send nobody to a node whose rooms stand still.
async fn health(State(app): State<Arc<App>>) -> (StatusCode, &'static str) {
    match app.cluster.as_ref().is_none_or(|cluster| cluster.tenure.is_good()) {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "this node cannot reach the database\n"),
    }
}

fn router(app: Arc<App>) -> Router {
    let mut router = Router::new()
        .route("/", get(home))
        .route("/healthz", get(health))
        .route("/{game}", get(add_slash))
        .route("/{game}/", get(file))
        .route("/{game}/{*file}", get(file))
        .route("/{game}/_tickroom/players/{*file}", post(players::call))
        .route("/{game}/_tickroom/ticket", post(boards::ticket))
        .route("/{game}/_tickroom/submit", post(boards::submit))
        .route("/{game}/_tickroom/scores/{*file}", get(boards::scores))
        .route(mcp::PATH, any(mcp::call))
        .route("/{game}/_tickroom/replays", get(replays::list))
        .route("/{game}/_tickroom/replays/{*file}", get(replays::replay))
        .route("/{game}/_tickroom/editions/{*file}", get(replays::edition))
        // A page cannot read the status of a failed upgrade, so the socket refuses in its own way.
        .layer(middleware::from_fn(access::require_pass))
        .route(rendezvous::PATH, get(upgrade::meet))
        .route("/{game}/_tickroom/socket", get(upgrade::play))
        .route("/{game}/_tickroom/agent", get(upgrade::agent))
        .route("/{game}/_tickroom/queue", get(upgrade::queue));
    if app.config.dev {
        router = router
            .route("/{game}/_tickroom/dev.js", get(dev::script))
            .route("/{game}/_tickroom/dev", get(dev::events))
            .route("/{game}/_tickroom/feel", get(feel::page))
            .route("/{game}/_tickroom/feel/", get(feel::drop_slash))
            .route("/{game}/_tickroom/feel/{file}", get(feel::file))
            .layer(middleware::from_fn(access::require_local_host));
    }
    router.layer(access::cors(Arc::clone(&app.config))).with_state(app)
}

/// A request's place: the game that its path names, and the rest of the path. Every route under
/// a game takes one, since this is where a request to the wrong host is turned away.
struct Target {
    game: Arc<Game>,
    file: String,
}

impl FromRequestParts<Arc<App>> for Target {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Target, Response> {
        #[derive(Deserialize)]
        struct Segments {
            game: String,
            #[serde(default)]
            file: String,
        }

        let Path(Segments { game: name, file }) =
            Path::from_request_parts(parts, app).await.map_err(IntoResponse::into_response)?;
        match app.games.find(&name).or_else(|| app.games.find(&String::from_iter(name.nfc()))) {
            Some(game) => {
                let refusal = app.config.hosts.turn_away(game.name(), parts, app.config.sub_path());
                refusal.map_or(Ok(Target { game, file }), Err)
            }
            None => Err(not_found("No game has this name. The games here are listed at /.\n")),
        }
    }
}

async fn home(State(app): State<Arc<App>>, query: RawQuery, headers: HeaderMap) -> Response {
    if let Some(name) = app.config.hosts.game_for(&headers) {
        let game = app.games.find(&name);
        return game
            .map_or_else(|| not_found("No game has this host.\n"), |game| redirect(&game, query));
    }
    let games = app.games.all();
    if let [only] = &games[..] {
        return redirect(only, query);
    }
    let links: String = games
        .iter()
        .map(|game| {
            let name = html_escape::encode_text(game.name());
            format!("<li><a href=\".{}\">{name}</a></li>", game.path())
        })
        .collect();
    Html(include_str!("games.html").replace("<!-- games -->", &links)).into_response()
}

async fn add_slash(target: Target, query: RawQuery) -> Response {
    redirect(&target.game, query)
}

/// Temporary, because another game may be on this port tomorrow. Relative, for a proxy's sub-path.
fn redirect(game: &Game, RawQuery(query): RawQuery) -> Response {
    let query = query.map(|query| format!("?{query}")).unwrap_or_default();
    Redirect::temporary(&format!(".{}{query}", game.path())).into_response()
}

async fn file(
    State(app): State<Arc<App>>,
    Target { game, file }: Target,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Response {
    let path = with_index(&file);
    if path == "index.html"
        && let Some(detour) = replays::detour(&game, query.as_deref()).await
    {
        return detour;
    }
    let Some(live) = game.live() else {
        return dev::waiting_page(&game);
    };
    match live.site.get(&path) {
        Some((file, _)) if app.config.dev && file.is_html() => {
            dev::page(&game, &live.release, file)
        }
        Some((file, freshness)) => file.respond(&headers, freshness).await,
        None if path == "index.html" => not_found("This game has no page. Add an index.html.\n"),
        None => not_found(NO_SUCH_FILE),
    }
}

/// A build spells each accent as one character, and a page that was written on a Mac may not.
fn with_index(path: &str) -> String {
    let path = String::from_iter(path.nfc());
    if path.is_empty() || path.ends_with('/') { path + "index.html" } else { path }
}

fn not_found(reason: &'static str) -> Response {
    (StatusCode::NOT_FOUND, reason).into_response()
}
