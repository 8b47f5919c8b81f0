//! The calls that issue agents' passes and revoke them.

use axum::extract::Path;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tickroom_room::PassId;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::audit::Detail;
use super::call::{Answer, Done, Given, InGame, done, in_minutes, one_line};
use super::{Failure, Routes};
use crate::agents::passes::{self, Pass};
use crate::players::{Problem, names};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_passes, issue_pass)).routes(routes!(revoke_pass))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PassSummary {
    id: u32,
    name: String,
    /// The only room that it is for.
    room: Option<String>,
    last_room: Option<String>,
    /// Milliseconds since 1970.
    at: i64,
    /// Null if it has no end.
    until: Option<i64>,
}

impl From<Pass> for PassSummary {
    fn from(Pass { id, name, room, last_room, at_ms, until_ms }: Pass) -> PassSummary {
        PassSummary { id: id.0, name, room, last_room, at: at_ms, until: until_ms }
    }
}

#[derive(Serialize, ToSchema)]
struct Passes {
    passes: Vec<PassSummary>,
}

/// Lists a game's passes, the newest first.
#[utoipa::path(
    get, path = "/games/{game}/passes", tag = "passes",
    params(InGame),
    responses((status = 200, description = "Done.", body = Passes)),
)]
async fn list_passes(InGame { game }: InGame) -> Answer<Passes> {
    let all = passes::all(&mut game.db(&mut game.services.store.reader().acquire().await?)).await?;
    Ok(Json(Passes { passes: all.into_iter().map(PassSummary::from).collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPass {
    /// What players see the agent as, beside the AI label.
    name: String,
    /// Default: any.
    room: Option<String>,
    /// How long it lasts. Default: until it is revoked.
    minutes: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct Issued {
    /// The secret that the agent joins with. It is shown only now.
    pass: String,
    #[serde(flatten)]
    summary: PassSummary,
}

/// Issues a pass, with which one outside program takes one seat as an AI.
#[utoipa::path(
    post, path = "/games/{game}/passes", tag = "passes",
    params(InGame),
    request_body = NewPass,
    responses((status = 200, description = "Done.", body = Issued)),
)]
async fn issue_pass(
    InGame { game }: InGame,
    Given(given): Given<NewPass>,
) -> Result<(Extension<Detail>, Json<Issued>), Failure> {
    let name = names::tidy(&given.name).map_err(Problem::from)?;
    let room = given.room.map(|room| one_line("room", &room, 64)).transpose()?;
    let (pass, secret) =
        game.issue_pass(name, room, given.minutes.map(in_minutes).transpose()?).await?;
    Ok((
        Extension(Detail(format!("pass {}", pass.id.0))),
        Json(Issued { pass: secret, summary: pass.into() }),
    ))
}

/// Revokes a pass. Its agent loses its seat at once.
#[utoipa::path(
    delete, path = "/games/{game}/passes/{pass}", tag = "passes",
    params(
        ("game" = String, Path, description = "The game's name."),
        ("pass" = u32, Path, description = "Its id."),
    ),
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn revoke_pass(
    InGame { game }: InGame,
    Path(segments): Path<(String, String)>,
) -> Answer<Done> {
    game.revoke_pass(PassId(
        segments.1.parse().map_err(|_| Failure::bad_request("a pass's id is a number"))?,
    ))
    .await?;
    done(1)
}
