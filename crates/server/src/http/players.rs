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
use crate::cluster::Ask;
use crate::guard::Pass;
use crate::identity::player_id_of_text;
use crate::players::{Call, Problem, problem};

pub(super) const SITE_AUTH: HeaderName = HeaderName::from_static("tickroom-auth");
pub(super) const MOST_BYTES: usize = 1 << 20;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn call(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    let lobby = Arc::clone(&target.game.lobby);
    let call = read_call(&app, target, request, MOST_BYTES).await;
    let answered = async {
        let call = call?;
        if let Some((node, cluster)) = lobby.node_for(&call).await?.zip(app.cluster.as_ref()) {
            let reply = cluster.ask(node, &lobby.game, Ask::Call(call)).await;
            return reply.map_err(|_| Refusal::SavesUnavailable.into());
        }
        Ok(reply(carry_out(Arc::clone(&lobby).answer(call)).await))
    };
    send(answered.await.unwrap_or_else(|problem| reply(Err(problem))))
}

/// In a task of its own, as a write must not be cancelled by a caller who hangs up.
pub(super) async fn carry_out(
    call: impl Future<Output = Result<Value, Problem>> + Send + 'static,
) -> Result<Value, Problem> {
    tokio::spawn(call).await.unwrap_or_else(|_| Err(Refusal::SavesUnavailable.into()))
}

/// A status and a body.
pub(crate) fn reply(outcome: Result<Value, Problem>) -> (u16, Value) {
    outcome.map_or_else(
        |problem| (problem.status().as_u16(), problem.to_json()),
        |answer| (200, answer),
    )
}

pub(super) fn respond(outcome: Result<Value, Problem>) -> Response {
    send(reply(outcome))
}

fn send((status, body): (u16, Value)) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
    (status, [(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store")], body.to_string())
        .into_response()
}

pub(super) async fn read_call(
    app: &App,
    Target { game, file }: Target,
    request: Request,
    most_bytes: usize,
) -> Result<Call, Problem> {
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

    let Ok(Ok(body)) = tokio::time::timeout(UPLOAD_TIMEOUT, to_bytes(body, most_bytes)).await
    else {
        let most = most_bytes >> 20;
        return problem("too-large", format!("The body was longer than {most} MiB, or broke off."));
    };
    Ok(Call { name: file, body: body.into(), device, auth, origin, address: pass.address() })
}
