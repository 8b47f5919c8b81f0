//! What the owner can do about players and their scores.

use std::sync::Arc;

use axum::extract::{Path, RawQuery, State};
use axum::http::Method;
use axum::response::Response;

use super::deploys::Deploys;
use crate::boards::{Query, Viewer};
use crate::http::players::{carry_out, respond};
use crate::lobby::Lobby;
use crate::players::{Result, problem};

fn lobby_of(deploys: &Deploys, game: &str) -> Result<Arc<Lobby>> {
    let Some(game) = deploys.games.find(game) else {
        return problem("not-found", "No game has this name.");
    };
    Ok(Arc::clone(&game.lobby))
}

pub(super) async fn name(
    State(deploys): State<Arc<Deploys>>,
    Path((game, id)): Path<(String, String)>,
    name: String,
) -> Response {
    respond(carry_out(async move { lobby_of(&deploys, &game)?.name_player(id, name).await }).await)
}

pub(super) async fn mute(
    State(deploys): State<Arc<Deploys>>,
    Path((game, id)): Path<(String, String)>,
    method: Method,
) -> Response {
    let is_muted = method == Method::POST;
    respond(carry_out(async move { lobby_of(&deploys, &game)?.mute(&id, is_muted).await }).await)
}

pub(super) async fn muted(
    State(deploys): State<Arc<Deploys>>,
    Path(game): Path<String>,
) -> Response {
    respond(async { lobby_of(&deploys, &game)?.muted().await }.await)
}

pub(super) async fn scores(
    State(deploys): State<Arc<Deploys>>,
    Path((game, board)): Path<(String, String)>,
    RawQuery(query): RawQuery,
) -> Response {
    let scores = async {
        lobby_of(&deploys, &game)?
            .scores(&board, &Query::parse(query.as_deref())?, Viewer::Owner)
            .await
    };
    respond(scores.await)
}
