//! The routes of replays, and of the editions that play them.

use axum::extract::{RawQuery, Request};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use super::file::Freshness;
use super::players::respond;
use super::{Target, not_found, with_index};
use crate::Game;
use crate::players::Problem;

pub(super) async fn list(target: Target, RawQuery(query): RawQuery) -> Response {
    respond(
        target.game.lobby.rounds_of(&parameter(query.as_deref(), "room").unwrap_or_default()).await,
    )
}

pub(super) async fn replay(Target { game, file }: Target, headers: HeaderMap) -> Response {
    let Some(id) = file.strip_suffix("/file") else {
        return respond(game.lobby.describe_replay(&file).await);
    };
    match game.lobby.replay_file(id).await {
        Ok(file) => file.respond(&headers, Freshness::AskEachTime).await,
        Err(problem) => respond(Err(problem)),
    }
}

pub(super) async fn edition(Target { game, file }: Target, request: Request) -> Response {
    let (edition, path) = file.split_once('/').unwrap_or_default();
    let (path, query) = (with_index(path), request.uri().query());
    // An old page can only show replays. For anything else its links lead to the game of today.
    if path == "index.html" && parameter(query, "replay").is_none() {
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        return Redirect::temporary(&format!("../../../{query}")).into_response();
    }
    match game.lobby.edition_file(edition, &path).await {
        Ok(Some(file)) => file.respond(request.headers(), Freshness::ForEver).await,
        Ok(None) => not_found("No build that is kept has this file.\n"),
        Err(error) => respond(Err(Problem::from(error))),
    }
}

/// Sends a replay's link to the page that it was played on, whatever has been deployed since.
pub(super) async fn detour(game: &Game, query: Option<&str>) -> Option<Response> {
    let folder = game.lobby.page_of_replay(&parameter(query, "replay")?).await?;
    Some(Redirect::temporary(&format!("./{folder}?{}", query?)).into_response())
}

fn parameter(query: Option<&str>, name: &str) -> Option<String> {
    let mut pairs = form_urlencoded::parse(query?.as_bytes());
    pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
