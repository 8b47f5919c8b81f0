//! The calls about games and their builds, and about the server as a whole.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use tickroom_rules::MAX_ARCHIVE_BYTES;
use tokio::time::timeout;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::call::{Answer, InGame};
use super::deploys::Wish;
use super::{Deployed, Failure, Owner, Routes};
use crate::faults::RoomError;
use crate::store::builds;
use crate::{Game, metrics};

/// The one route whose body is large.
pub(super) const BUILDS: &str = "/games/{game}/builds";
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(20 * 60);

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_games))
        .routes(routes!(list_builds, deploy))
        .routes(routes!(roll_back))
        .routes(routes!(list_errors))
        .routes(routes!(describe_model))
        .routes(routes!(measure))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GameSummary {
    game: String,
    /// The hash of the build that is served.
    build: Option<String>,
    /// Those that are awake.
    rooms: i64,
    /// Those who are connected.
    players: i64,
    watchers: i64,
    boards: Vec<String>,
    takes_agents: bool,
    /// Where its page is: at this host if it has its own, and else at any name of the server's.
    host: Option<String>,
    port: u16,
    path: String,
    /// Whether that port speaks TLS.
    secure: bool,
    /// The page's whole address, if the server has a `public-url`.
    url: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Games {
    ok: bool,
    games: Vec<GameSummary>,
}

/// Lists the games.
#[utoipa::path(
    get, path = "/games", tag = "games",
    responses((status = 200, description = "Done.", body = Games)),
)]
async fn list_games(State(owner): State<Arc<Owner>>) -> Json<Games> {
    let config = &owner.services.config;
    let describe = |game: Arc<Game>| {
        let (release, metrics) = (game.release(), &game.lobby.metrics);
        let schema = release.as_ref().map(|release| &release.build.schema);
        GameSummary {
            game: game.name().into(),
            build: release.as_ref().map(|release| release.build.hash_hex()),
            rooms: metrics.rooms.get(),
            players: metrics.players.get(),
            watchers: metrics.watchers.get(),
            boards: schema
                .iter()
                .flat_map(|it| &it.scoring.boards)
                .map(|it| it.name.clone())
                .collect(),
            takes_agents: schema.is_some_and(|schema| schema.ai.minds.is_some()),
            host: config.hosts.host_of(game.name()).ok().flatten(),
            port: owner.players_port,
            path: game.path(),
            secure: config.certificate.is_some(),
            url: game.public_url().map(String::from),
        }
    };
    Json(Games { ok: true, games: owner.games.all().into_iter().map(describe).collect() })
}

#[derive(Serialize, ToSchema)]
struct Builds {
    /// Hashes, the active one first. A rollback goes to the second.
    builds: Vec<String>,
}

/// Lists a game's last ten builds.
#[utoipa::path(
    get, path = BUILDS, tag = "games",
    params(InGame),
    responses((status = 200, description = "Done.", body = Builds)),
)]
async fn list_builds(InGame { game }: InGame) -> Answer<Builds> {
    Ok(Json(Builds { builds: builds::history(game.services.store.reader(), &game.game).await? }))
}

/// Deploys a build, as `tickroom deploy` does. The game is added if it is new.
#[utoipa::path(
    post, path = BUILDS, tag = "games",
    params(InGame),
    request_body(content = String, content_type = "application/octet-stream", description = "The archive of its sources."),
    responses((status = 200, description = "Done.", body = Deployed)),
)]
async fn deploy(
    State(owner): State<Arc<Owner>>,
    Path(game): Path<String>,
    body: Body,
) -> Result<Deployed, Failure> {
    let limit = format!("a build may have {} MiB", MAX_ARCHIVE_BYTES >> 20);
    if body.size_hint().lower() > MAX_ARCHIVE_BYTES as u64 {
        return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", limit));
    }
    let Ok(Ok(archive)) = timeout(UPLOAD_TIMEOUT, to_bytes(body, MAX_ARCHIVE_BYTES)).await else {
        let error = format!("the upload broke off, stalled or ran too long ({limit}); try again");
        return Err(Failure::new(StatusCode::BAD_REQUEST, "bad-build", error));
    };
    owner.deploys.grant(&game, Wish::Deploy { archive }).await
}

/// Returns a game to the build before its active one.
#[utoipa::path(
    post, path = "/games/{game}/rollback", tag = "games",
    params(InGame),
    responses((status = 200, description = "Done.", body = Deployed)),
)]
async fn roll_back(
    State(owner): State<Arc<Owner>>,
    Path(game): Path<String>,
) -> Result<Deployed, Failure> {
    owner.deploys.grant(&game, Wish::Rollback).await
}

#[derive(Serialize, ToSchema)]
struct Errors {
    errors: Vec<RoomError>,
}

/// Lists the latest errors in a game's rules since the server started, from rooms that have ended too.
#[utoipa::path(
    get, path = "/games/{game}/errors", tag = "games",
    params(InGame),
    responses((status = 200, description = "Done.", body = Errors)),
)]
async fn list_errors(InGame { game }: InGame) -> Json<Errors> {
    Json(Errors { errors: game.faults.of(None) })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ModelUse {
    name: String,
    /// Today in UTC, with what calls that are under way may come to.
    tokens: i64,
    daily_tokens: u64,
    cost: f64,
    daily_cost: Option<f64>,
    /// Why it is not being asked just now.
    trouble: Option<String>,
    /// Why a reply was last of no use.
    last_waste: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Brain {
    /// Null if none is configured.
    model: Option<ModelUse>,
}

/// Tells of the built-in brain's model, and what has been spent on it.
#[utoipa::path(
    get, path = "/model", tag = "server",
    responses((status = 200, description = "Done.", body = Brain)),
)]
async fn describe_model(State(owner): State<Arc<Owner>>) -> Answer<Brain> {
    let Some(brain) = &owner.services.brain else { return Ok(Json(Brain { model: None })) };
    let ((tokens, cost), model) = (brain.meter.today().await?, &brain.model);
    let (name, daily_tokens, daily_cost) =
        (model.name.clone(), model.daily_tokens, model.daily_cost);
    Ok(Json(Brain {
        model: Some(ModelUse {
            name,
            tokens,
            daily_tokens,
            cost,
            daily_cost,
            trouble: brain.trouble(),
            last_waste: brain.last_waste(),
        }),
    }))
}

/// Gives the metrics for Prometheus.
#[utoipa::path(
    get, path = "/metrics", tag = "server",
    responses((status = 200, description = "Done.", body = String, content_type = "application/openmetrics-text")),
)]
async fn measure(State(owner): State<Arc<Owner>>) -> impl IntoResponse {
    let services = &owner.services;
    let report = services.metrics.report(services.store.lag(), services.workers.loads());
    ([(CONTENT_TYPE, metrics::CONTENT_TYPE)], report)
}
