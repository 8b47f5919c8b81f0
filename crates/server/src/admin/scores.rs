//! The calls that read boards and replays, and remove from them.

use axum::Json;
use axum::extract::{Path, RawQuery};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::call::{Answer, Asked, Done, InGame, PAGE, done};
use super::{Failure, Routes};
use crate::boards::{Query, Viewer};
use crate::players::caller::name_of;
use crate::players::tables::id_of;
use crate::replays;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_board, remove_entry))
        .routes(routes!(list_replays))
        .routes(routes!(remove_replay))
}

/// Reads a board, as players do, and with each entry's `player`.
#[utoipa::path(
    get, path = "/games/{game}/scores/{board}", tag = "boards",
    params(
        ("game" = String, Path, description = "The game's name."),
        ("board" = String, Path, description = "The board's name."),
        ("limit" = Option<u32>, Query, description = "Up to 100. Default 10."),
        ("offset" = Option<u32>, Query, description = "How many of the best to skip."),
        ("ago" = Option<u32>, Query, description = "How many days or weeks back."),
    ),
    responses((status = 200, description = "Done.", body = Object)),
)]
async fn read_board(
    InGame { game }: InGame,
    Path(segments): Path<(String, String)>,
    RawQuery(query): RawQuery,
) -> Answer<Value> {
    Ok(Json(game.scores(&segments.1, &Query::parse(query.as_deref())?, Viewer::Owner).await?))
}

/// These two tell an entry from any other, and from a better one that has since replaced it.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct EntryKey {
    /// The entry's `replay`.
    replay: String,
    /// The entry's `seat`. Default 0.
    seat: Option<i64>,
}

/// Takes one entry off a board.
#[utoipa::path(
    delete, path = "/games/{game}/scores/{board}", tag = "boards",
    params(
        ("game" = String, Path, description = "The game's name."),
        ("board" = String, Path, description = "The board's name."),
        EntryKey,
    ),
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn remove_entry(
    InGame { game }: InGame,
    Path(segments): Path<(String, String)>,
    Asked(key): Asked<EntryKey>,
) -> Answer<Done> {
    done(game.strike(&key.replay, Some((&segments.1, key.seat.unwrap_or(0)))).await?)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ReplayPage {
    /// The `next` of the page before.
    before: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReplaySummary {
    id: String,
    /// `solo`, `log`, `round` or `failure`.
    kind: String,
    /// For a round or a failure.
    room: Option<String>,
    round: Option<i64>,
    /// These three are for a solo run or a log.
    player: Option<String>,
    name: Option<String>,
    score: Option<f64>,
    seconds: f64,
    /// Milliseconds since 1970.
    at: i64,
    bytes: i64,
    /// Whether it proves an entry on a board.
    on_board: bool,
}

#[derive(Serialize, ToSchema)]
struct Replays {
    replays: Vec<ReplaySummary>,
    /// Null on the last page.
    next: Option<String>,
}

/// Lists the newest 100 replays.
#[utoipa::path(
    get, path = "/games/{game}/replays", tag = "boards",
    params(InGame, ReplayPage),
    responses((status = 200, description = "Done.", body = Replays)),
)]
async fn list_replays(InGame { game }: InGame, Asked(page): Asked<ReplayPage>) -> Answer<Replays> {
    let before = page.before.as_deref().map_or(Some((i64::MAX, "")), |before| {
        before.split_once('-').and_then(|(at, id)| Some((at.parse().ok()?, id)))
    });
    let before = before.ok_or_else(|| Failure::bad_request("`before` is the `next` of a page"))?;
    let mut snapshot = game.services.store.reader().begin().await?;
    let (db, mut all) = (&mut game.db(&mut snapshot), Vec::new());
    for (id, kind, room, round, player, score, seconds, at, bytes, loose) in
        replays::newest(db, before, PAGE as i64).await?
    {
        let is_own = !player.is_empty();
        all.push(ReplaySummary {
            name: if is_own { Some(name_of(db, id_of(&player)).await?) } else { None },
            player: is_own.then(|| hex::encode(player)),
            score: is_own.then_some(score),
            room: (!is_own).then_some(room),
            round: (kind == "round").then_some(round),
            on_board: !loose,
            id,
            kind,
            seconds,
            at,
            bytes,
        });
    }
    let next = all.get(PAGE - 1).map(|last| format!("{}-{}", last.at, last.id));
    Ok(Json(Replays { replays: all, next }))
}

/// Deletes a replay, and with it every entry that it proves. `count` is of those.
#[utoipa::path(
    delete, path = "/games/{game}/replays/{replay}", tag = "boards",
    params(
        ("game" = String, Path, description = "The game's name."),
        ("replay" = String, Path, description = "Its id."),
    ),
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn remove_replay(
    InGame { game }: InGame,
    Path(segments): Path<(String, String)>,
) -> Answer<Done> {
    done(game.strike(&segments.1, None).await?)
}
