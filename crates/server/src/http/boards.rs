//! The routes of the boards' API, which `docs/boards-api.md` specifies.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::response::Response;

use super::players::{MOST_BYTES, carry_out, read_call, respond};
use super::{App, Target};
use crate::boards::{MAX_SUBMISSION_BYTES, Query, Viewer};

pub(super) async fn ticket(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    let lobby = Arc::clone(&target.game.lobby);
    let call = read_call(&app, target, request, MOST_BYTES).await;
    respond(async { carry_out(lobby.deal_ticket(call?)).await }.await)
}

pub(super) async fn submit(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    let lobby = Arc::clone(&target.game.lobby);
    let call = read_call(&app, target, request, MAX_SUBMISSION_BYTES).await;
    let call = call.inspect_err(|refusal| lobby.log_refusal(None, refusal));
    respond(async { carry_out(lobby.submit(call?)).await }.await)
}

pub(super) async fn scores(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    let (lobby, board) = (Arc::clone(&target.game.lobby), target.file.clone());
    let scores = async move {
        let query = Query::parse(request.uri().query())?;
        let viewer = match request.headers().contains_key(AUTHORIZATION) {
            true => Viewer::Player(
                lobby.who_calls(&read_call(&app, target, request, MOST_BYTES).await?).await?.player,
            ),
            false => Viewer::Anyone,
        };
        lobby.scores(&board, &query, viewer).await
    };
    // A first call under a site's sign-in merges its guest.
    respond(carry_out(scores).await)
}
