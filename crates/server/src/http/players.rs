//! The route of the players' API: from a request to a call, and from its outcome to a response.

use std::sync::Arc;
use std::time::Duration;

use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_TYPE, ORIGIN};
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tickroom_room::Refusal;

use super::{App, Target, access};
use crate::guard::Pass;
use crate::identity::player_id_of_text;
use crate::players::{Call, Problem, problem};

pub(super) const SITE_AUTH: HeaderName = HeaderName::from_static("tickroom-auth");
const MOST_BYTES: usize = 1 << 20;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn call(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    respond(answer(&app, target, request).await)
}

pub(crate) fn respond(outcome: Result<Value, Problem>) -> Response {
    let (status, body) = match outcome {
        Ok(answer) => (StatusCode::OK, answer),
        Err(problem) => (problem.status(), problem.to_json()),
    };
    (status, [(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store")], body.to_string())
        .into_response()
}

async fn answer(
    app: &App,
    Target { game, file }: Target,
    request: Request,
) -> Result<Value, Problem> {
    let (mut parts, body) = request.into_parts();
    if !access::may_open_socket(&parts.headers, &app.config) {
        return Err(Refusal::BadOrigin.into());
    }
    let header = |name| parts.headers.get(name)?.to_str().ok().map(str::to_owned);
    let device =
        header(AUTHORIZATION).and_then(|text| player_id_of_text(text.strip_prefix("Device ")?));
    let Some(device) = device else {
        return problem("bad-request", "Send `Authorization: Device` with the base64 of 16 bytes.");
    };
    let (auth, origin) = (header(SITE_AUTH), header(ORIGIN));
    let pass: Pass = parts.extensions.remove().expect("the listener gives each a pass");
    let pass = pass
        .for_socket(&parts.headers)
        .filter(|pass| pass.refusal.is_none())
        .ok_or(Refusal::TooManySockets)?;
    pass.admit_guest(device, game.lobby.directory.lock().has_seated(device))?;

    let Ok(Ok(body)) = tokio::time::timeout(UPLOAD_TIMEOUT, to_bytes(body, MOST_BYTES)).await
    else {
        return problem("too-large", "The body was longer than 1 MiB, or broke off.");
    };
    let answer = Arc::clone(&game.lobby).answer(Call { name: file, body, device, auth, origin });
    tokio::spawn(answer).await.unwrap_or_else(|_| Err(Refusal::SavesUnavailable.into()))
}
