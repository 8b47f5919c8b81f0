//! The calls that kick, ban and mute players, and that lift those.

use std::sync::Arc;

use axum::Json;
use serde::{Deserialize, Serialize};
use tickroom_engine::limits::CHAT_CHARS;
use tickroom_room::PlayerId;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::call::{Answer, Done, Given, InGame, OfPlayer, done, in_minutes, one_line};
use super::players::{PlayerSummary, summaries};
use super::{Failure, Routes};
use crate::boards;
use crate::lobby::Lobby;
use crate::players::Db;
use crate::players::caller::name_of;
use crate::players::sanctions::{self, Bar, FOR_GOOD};
use crate::store::rooms::wall_clock_ms;

const KICK_MINUTES: f64 = 60.0;
const MOST_LISTED: i64 = 1000;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(kick, lift_kicks))
        .routes(routes!(ban, lift_ban))
        .routes(routes!(mute, lift_mute))
        .routes(routes!(list_sanctions))
        .routes(routes!(list_muted))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Sanction {
    player: String,
    name: String,
    /// The room of a kick. Null for a ban.
    room: Option<String>,
    /// Milliseconds since 1970.
    at: i64,
    /// Null if it has no end.
    until: Option<i64>,
    reason: String,
}

pub(super) async fn described(db: &mut Db<'_>, bars: Vec<Bar>) -> sqlx::Result<Vec<Sanction>> {
    let mut all = Vec::new();
    for Bar { player, room, at_ms, until_ms, reason } in bars {
        let (name, until) =
            (name_of(db, player).await?, Some(until_ms).filter(|it| *it != FOR_GOOD));
        all.push(Sanction { player: hex::encode(player.0), name, room, at: at_ms, until, reason });
    }
    Ok(all)
}

async fn impose(
    game: &Arc<Lobby>,
    (player, room): (PlayerId, Option<String>),
    until_ms: i64,
    reason: Option<String>,
) -> Answer<Sanction> {
    let reason = reason.filter(|reason| !reason.trim().is_empty());
    let reason = reason
        .map(|it| one_line("reason", &it, CHAT_CHARS as usize))
        .transpose()?
        .unwrap_or_default();
    let bar = game.impose(Bar { player, room, at_ms: wall_clock_ms(), until_ms, reason }).await?;
    let mut connection = game.services.store.reader().acquire().await?;
    Ok(Json(described(&mut game.db(&mut connection), vec![bar]).await?.remove(0)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Kick {
    /// Default: the room in which they hold a seat.
    room: Option<String>,
    /// Default 60.
    minutes: Option<f64>,
    /// The player is told it.
    reason: Option<String>,
}

/// Takes a player's seat, and keeps them out of that room for a time.
#[utoipa::path(
    post, path = "/games/{game}/players/{player}/kick", tag = "sanctions",
    params(OfPlayer),
    request_body = Kick,
    responses((status = 200, description = "Done.", body = Sanction)),
)]
async fn kick(OfPlayer { game, player }: OfPlayer, Given(given): Given<Kick>) -> Answer<Sanction> {
    let ids = game.ids_of(player).await?;
    let home = game.known_whereabouts(&ids).await.into_iter().find_map(|found| found.room);
    let room = given
        .room
        .or(home)
        .ok_or_else(|| Failure::not_found("this player has no seat; name a `room`"))?;
    let until_ms = in_minutes(given.minutes.unwrap_or(KICK_MINUTES))?;
    impose(&game, (player, Some(one_line("room", &room, 64)?)), until_ms, given.reason).await
}

/// Lets a player back into every room that they have been kicked from.
#[utoipa::path(
    delete, path = "/games/{game}/players/{player}/kick", tag = "sanctions",
    params(OfPlayer),
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn lift_kicks(OfPlayer { game, player }: OfPlayer) -> Answer<Done> {
    done(game.pardon(player, false).await? as usize)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Ban {
    /// Default: for good.
    minutes: Option<f64>,
    /// The player is told it.
    reason: Option<String>,
}

/// Takes a player's seat, and keeps them out of the game's rooms, its queue and its boards.
#[utoipa::path(
    post, path = "/games/{game}/players/{player}/ban", tag = "sanctions",
    params(OfPlayer),
    request_body = Ban,
    responses((status = 200, description = "Done.", body = Sanction)),
)]
async fn ban(OfPlayer { game, player }: OfPlayer, Given(given): Given<Ban>) -> Answer<Sanction> {
    impose(&game, (player, None), given.minutes.map_or(Ok(FOR_GOOD), in_minutes)?, given.reason)
        .await
}

/// Lifts a ban.
#[utoipa::path(
    delete, path = "/games/{game}/players/{player}/ban", tag = "sanctions",
    params(OfPlayer),
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn lift_ban(OfPlayer { game, player }: OfPlayer) -> Answer<Done> {
    done(game.pardon(player, true).await? as usize)
}

#[derive(Serialize, ToSchema)]
struct Muting {
    ok: bool,
    muted: bool,
    /// How many entries they have on boards.
    entries: usize,
}

/// Keeps a player out of chat, and hides their entries on boards from everyone else.
#[utoipa::path(
    post, path = "/games/{game}/players/{player}/mute", tag = "sanctions",
    params(OfPlayer),
    responses((status = 200, description = "Done.", body = Muting)),
)]
async fn mute(OfPlayer { game, player }: OfPlayer) -> Answer<Muting> {
    Ok(Json(Muting { ok: true, muted: true, entries: game.mute(player, true).await? }))
}

/// Lifts a mute.
#[utoipa::path(
    delete, path = "/games/{game}/players/{player}/mute", tag = "sanctions",
    params(OfPlayer),
    responses((status = 200, description = "Done.", body = Muting)),
)]
async fn lift_mute(OfPlayer { game, player }: OfPlayer) -> Answer<Muting> {
    Ok(Json(Muting { ok: true, muted: false, entries: game.mute(player, false).await? }))
}

#[derive(Serialize, ToSchema)]
struct Sanctions {
    sanctions: Vec<Sanction>,
}

/// Lists up to 1,000 kicks and bans that have not run out, the longest first.
#[utoipa::path(
    get, path = "/games/{game}/sanctions", tag = "sanctions",
    params(InGame),
    responses((status = 200, description = "Done.", body = Sanctions)),
)]
async fn list_sanctions(InGame { game }: InGame) -> Answer<Sanctions> {
    let mut snapshot = game.services.store.reader().begin().await?;
    let db = &mut game.db(&mut snapshot);
    let bars = sanctions::all(db, MOST_LISTED).await?;
    Ok(Json(Sanctions { sanctions: described(db, bars).await? }))
}

#[derive(Serialize, ToSchema)]
struct Muted {
    muted: Vec<PlayerSummary>,
}

/// Lists up to 1,000 muted players.
#[utoipa::path(
    get, path = "/games/{game}/muted", tag = "sanctions",
    params(InGame),
    responses((status = 200, description = "Done.", body = Muted)),
)]
async fn list_muted(InGame { game }: InGame) -> Answer<Muted> {
    let ids = boards::muted(
        &mut game.db(&mut game.services.store.reader().acquire().await?),
        MOST_LISTED,
    )
    .await?;
    Ok(Json(Muted { muted: summaries(&game, &ids).await? }))
}
