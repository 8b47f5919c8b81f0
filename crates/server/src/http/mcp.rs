//! The route of the MCP server, whose calls go to the node that has the agent's room.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::response::Response;
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};
use serde_json::Value;
use tickroom_room::Refusal;

use super::{App, Target, access};
use crate::agents::mcp;
use crate::cluster::Service;

pub(super) const PATH: &str = "/{game}/_tickroom/mcp";

pub(super) async fn call(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    if !access::may_open_socket(request.headers(), &app.config) {
        return access::refuse(&Refusal::BadOrigin);
    }
    let lobby = &target.game.lobby;
    if let Some(cluster) = &app.cluster
        && let Some(offered) = request.headers().typed_get::<Authorization<Bearer>>()
        && let Ok(pass) = lobby.find_pass(offered.token()).await
    {
        let (parts, body) = request.into_parts();
        let Ok(body) = to_bytes(body, mcp::MOST_BYTES).await else {
            return access::refuse(&Refusal::TooLarge);
        };
        let message: Value = serde_json::from_slice(&body).unwrap_or_default();
        let request = axum::http::Request::from_parts(parts, body);
        return match lobby
            .node_for_agent(&pass, message["params"]["arguments"]["room"].as_str())
            .await
        {
            Some(node) => match cluster.forward(node, Service::Mcp, request).await {
                Ok(response) => response.map(Body::from),
                Err(_) => access::refuse(&Refusal::RoomDelayed),
            },
            None => answer(target, request.map(Body::from)).await,
        };
    }
    answer(target, request).await
}

pub(super) async fn answer(target: Target, request: Request) -> Response {
    mcp::serve(Arc::clone(&target.game.lobby), request).await
}
