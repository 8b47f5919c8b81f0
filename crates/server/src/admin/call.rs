//! What the calls share: reading a request's parts, with every mistake as a [`Failure`].

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tickroom_engine::is_one_line;
use tickroom_room::PlayerId;
use utoipa::{IntoParams, ToSchema};

use super::{Failure, Owner};
use crate::lobby::Lobby;
use crate::players::parse_id;

pub(super) type Answer<T> = Result<axum::Json<T>, Failure>;

pub(super) const MOST_BODY_BYTES: usize = 4096;
/// Of any list.
pub(super) const PAGE: usize = 100;

#[derive(Serialize, ToSchema)]
pub(super) struct Done {
    ok: bool,
    /// How many things it applied to.
    count: usize,
}

pub(super) fn done(count: usize) -> Answer<Done> {
    Ok(axum::Json(Done { ok: true, count }))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct InGame {
    /// The game's name.
    #[param(value_type = String)]
    pub game: Arc<Lobby>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct OfPlayer {
    /// The game's name.
    #[param(value_type = String)]
    pub game: Arc<Lobby>,
    /// A player's id: 32 hexadecimal digits.
    #[param(value_type = String)]
    pub player: PlayerId,
}

async fn segment(parts: &mut Parts, name: &str) -> Result<String, Failure> {
    let segments = Path::<HashMap<String, String>>::from_request_parts(parts, &()).await;
    Ok(segments.map_err(Failure::bad_request)?.0.remove(name).expect("the route has it"))
}

impl FromRequestParts<Arc<Owner>> for InGame {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, owner: &Arc<Owner>) -> Result<InGame, Failure> {
        let game = owner.games.find(&segment(parts, "game").await?);
        Ok(InGame {
            game: Arc::clone(
                &game.ok_or_else(|| Failure::not_found("no game has this name"))?.lobby,
            ),
        })
    }
}

impl FromRequestParts<Arc<Owner>> for OfPlayer {
    type Rejection = Failure;

    async fn from_request_parts(
        parts: &mut Parts,
        owner: &Arc<Owner>,
    ) -> Result<OfPlayer, Failure> {
        let InGame { game } = InGame::from_request_parts(parts, owner).await?;
        Ok(OfPlayer { game, player: parse_id(&segment(parts, "player").await?)? })
    }
}

/// The query string.
pub(super) struct Asked<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Asked<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Asked<T>, Failure> {
        Ok(Asked(Query::try_from_uri(&parts.uri).map_err(Failure::bad_request)?.0))
    }
}

/// A body of JSON, whatever its type is said to be. An empty one is `{}`.
pub(super) struct Given<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Given<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Given<T>, Failure> {
        let body = small_body(request.into_body()).await?;
        let given = serde_json::from_slice(if body.is_empty() { b"{}" } else { &body });
        given.map(Given).map_err(|error| {
            Failure::bad_request(format!("the body does not fit this call: {error}"))
        })
    }
}

pub(super) async fn small_body(body: axum::body::Body) -> Result<bytes::Bytes, Failure> {
    let read =
        tokio::time::timeout(std::time::Duration::from_secs(30), to_bytes(body, MOST_BODY_BYTES))
            .await;
    let error = || {
        Failure::bad_request(format!(
            "the body was longer than {MOST_BODY_BYTES} bytes, or broke off"
        ))
    };
    read.ok().and_then(Result::ok).ok_or_else(error)
}

/// A text that players are to be shown, trimmed.
pub(super) fn one_line(name: &str, text: &str, most_chars: usize) -> Result<String, Failure> {
    let error =
        || Failure::bad_request(format!("`{name}` is one line of 1 to {most_chars} characters"));
    is_one_line(text.trim(), most_chars).then(|| text.trim().to_owned()).ok_or_else(error)
}

/// The time so many minutes from now, in milliseconds since 1970.
pub(super) fn in_minutes(minutes: f64) -> Result<i64, Failure> {
    if !(minutes > 0.0 && minutes <= 1e8) {
        return Err(Failure::bad_request("`minutes` must be above 0, and at most 100,000,000"));
    }
    Ok(crate::store::rooms::wall_clock_ms() + (minutes * 60_000.0) as i64)
}
