//! The audit log: every call that is not a read, with who made it and how it went.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::access::Actor;
use super::call::{Answer, Asked, PAGE, small_body};
use super::{Failure, Owner, Routes, games};
use crate::log::printable;
use crate::players::tables::new_version;
use crate::store::{Store, args};

/// An `id` is the microsecond of the call.
pub(super) const TABLE: &str = "
    CREATE TABLE audit (
        id BIGINT PRIMARY KEY,
        actor TEXT NOT NULL,
        method TEXT NOT NULL,
        path TEXT NOT NULL,
        detail TEXT NOT NULL,
        status BIGINT NOT NULL
    );";

const KEPT_MICROSECONDS: i64 = 400 * 24 * 60 * 60 * 1_000_000;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit))
}

/// What a response adds to its entry, for a call whose body is not kept.
#[derive(Clone)]
pub(super) struct Detail(pub String);

#[derive(Serialize, ToSchema)]
pub(super) struct Action {
    pub id: i64,
    /// Milliseconds since 1970.
    pub at: i64,
    /// `token`, or `console` and the id of its session.
    pub actor: String,
    pub method: String,
    /// With its query.
    pub path: String,
    /// The request's body, and what came of it where the path does not say.
    pub detail: String,
    pub status: u16,
}

impl Action {
    pub fn new(actor: &Actor, method: &Method, path: String) -> Action {
        let actor = match actor {
            Actor::Token => "token".into(),
            Actor::Console(session) => format!("console {session}"),
        };
        let (id, status) = (new_version(), StatusCode::OK.as_u16());
        Action {
            id,
            at: id / 1000,
            actor,
            method: method.to_string(),
            path,
            detail: String::new(),
            status,
        }
    }

    /// What is done is done, so an entry that cannot be stored goes to the server's log.
    pub async fn keep(&self, store: &Store) {
        let Action { id, actor, method, path, detail, status, .. } = self;
        let kept = async {
            let mut turn = store.turn().await?;
            let written = async {
                let to = turn.connection();
                to.run("DELETE FROM audit WHERE id < $1", args![id - KEPT_MICROSECONDS]).await?;
                let sql = "INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6)";
                to.run(sql, args![*id, *actor, *method, *path, *detail, i64::from(*status)]).await
            };
            let written = written.await;
            turn.finish(written).await
        };
        if let Err(error) = kept.await {
            let action = printable(&format!("{actor}: {method} {path} {detail} -> {status}"));
            tracing::error!("the audit log cannot take this ({error}): {action}");
        }
    }
}

/// Runs an action in a task of its own, so that it is finished and logged even if the owner hangs up.
pub(super) async fn record(
    State(owner): State<Arc<Owner>>,
    Extension(actor): Extension<Actor>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if request.method().is_safe() {
        return Ok(next.run(request).await);
    }
    let (parts, mut body) = request.into_parts();
    let path = parts.uri.path_and_query().map_or("", |path| path.as_str());
    let mut action = Action::new(&actor, &parts.method, path.into());
    if parts.extensions.get::<MatchedPath>().is_none_or(|route| route.as_str() != games::BUILDS) {
        let bytes = small_body(body).await?;
        (action.detail, body) =
            (String::from_utf8_lossy(&bytes).replace('\0', ""), Body::from(bytes));
    }
    let task = tokio::spawn(async move {
        let response = next.run(Request::from_parts(parts, body)).await;
        action.status = response.status().as_u16();
        if let Some(Detail(detail)) = response.extensions().get() {
            action.detail = format!("{} {detail}", action.detail).trim().into();
        }
        action.keep(&owner.services.store).await;
        response
    });
    Ok(task.await?.into_response())
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Page {
    /// The `id` of the last entry of the page before.
    before: Option<i64>,
}

#[derive(Serialize, ToSchema)]
struct Actions {
    actions: Vec<Action>,
}

/// Lists the latest 100 actions. They are kept for 400 days.
#[utoipa::path(
    get, path = "/audit", tag = "audit",
    params(Page),
    responses((status = 200, description = "Done.", body = Actions)),
)]
async fn list_audit(State(owner): State<Arc<Owner>>, Asked(page): Asked<Page>) -> Answer<Actions> {
    let sql = "SELECT * FROM audit WHERE id < $1 ORDER BY id DESC LIMIT $2";
    let action = |(id, actor, method, path, detail, status): (i64, _, _, _, _, i64)| Action {
        id,
        at: id / 1000,
        actor,
        method,
        path,
        detail,
        status: status as u16,
    };
    let rows = owner
        .services
        .store
        .reader()
        .all(sql, args![page.before.unwrap_or(i64::MAX), PAGE as i64])
        .await?;
    Ok(Json(Actions { actions: rows.into_iter().map(action).collect() }))
}
