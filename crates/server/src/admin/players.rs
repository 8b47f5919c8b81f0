//! The calls that find players, name them and delete them.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tickroom_room::PlayerId;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::call::{Answer, Asked, Done, InGame, OfPlayer, PAGE, done};
use super::sanctions::{Sanction, described};
use super::{Failure, Routes};
use crate::identity::guest_name;
use crate::lobby::Lobby;
use crate::players::caller::{heir_of, name_of};
use crate::players::sanctions::{living, of_player};
use crate::players::{census, parse_id};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_players))
        .routes(routes!(describe_player, delete_player))
        .routes(routes!(name_player))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct PlayerSummary {
    /// A guest's id stands for the account that they have since signed in to.
    pub player: String,
    /// Their own. In a room they may play under another.
    name: String,
    has_account: bool,
    /// Where they hold a seat.
    room: Option<String>,
    muted: bool,
    banned: bool,
}

/// Those who have been deleted are left out.
pub(super) async fn summaries(
    game: &Lobby,
    ids: &[PlayerId],
) -> Result<Vec<PlayerSummary>, Failure> {
    let found = game.known_whereabouts(ids).await;
    let mut snapshot = game.services.store.reader().begin().await?;
    let (db, mut all) = (&mut game.db(&mut snapshot), Vec::new());
    for (&id, found) in ids.iter().zip(found) {
        let Some(player) = heir_of(db, id).await? else { continue };
        let (sanctions, name) =
            (game.players.sanctions(db, player).await?, name_of(db, player).await?);
        let has_account = census::has_account(db, player).await?;
        let room = found.room;
        let (muted, banned) = (sanctions.is_muted, sanctions.check_ban().is_err());
        all.push(PlayerSummary {
            player: hex::encode(id.0),
            name,
            has_account,
            room,
            muted,
            banned,
        });
    }
    Ok(all)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct PlayerSearch {
    /// An id, or the start of a name. A guest who has chosen no name is found only while seated.
    search: Option<String>,
    /// Without `search`: the `next` of the page before.
    after: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Players {
    players: Vec<PlayerSummary>,
    /// Null on the last page.
    next: Option<String>,
}

/// Lists up to 100 players, by id: those who are seated, and those for whom anything is stored.
#[utoipa::path(
    get, path = "/games/{game}/players", tag = "players",
    params(InGame, PlayerSearch),
    responses((status = 200, description = "Done.", body = Players)),
)]
async fn list_players(
    InGame { game }: InGame,
    Asked(asked): Asked<PlayerSearch>,
) -> Answer<Players> {
    let (search, after) =
        (asked.search.unwrap_or_default(), asked.after.as_deref().map(parse_id).transpose()?);
    let (search, mut ids) = (search.trim(), game.directory.lock().seated());
    let mut connection = game.services.store.reader().acquire().await?;
    let db = &mut game.db(&mut connection);
    if let Ok(id) = parse_id(search) {
        ids = vec![id];
    } else if search.is_empty() {
        ids.retain(|id| Some(*id) > after);
        ids.extend(census::page(db, after.as_ref().map_or(&[], |id| &id.0), PAGE as i64).await?);
    } else {
        let start = search.to_lowercase();
        ids.retain(|id| guest_name(*id).to_lowercase().starts_with(&start));
        ids.extend(census::named(db, search, PAGE as i64).await?);
    }
    drop(connection);
    ids.sort_unstable();
    ids.dedup();
    ids.truncate(PAGE);
    let next = ids.get(PAGE - 1).filter(|_| search.is_empty()).map(|id| hex::encode(id.0));
    Ok(Json(Players { players: summaries(&game, &ids).await?, next }))
}

#[derive(Serialize, ToSchema)]
struct PlayerDetail {
    player: PlayerSummary,
    sanctions: Vec<Sanction>,
    /// What they would get by exporting their data.
    #[schema(value_type = Object)]
    stored: Value,
}

/// Tells of one player.
#[utoipa::path(
    get, path = "/games/{game}/players/{player}", tag = "players",
    params(OfPlayer),
    responses((status = 200, description = "Done.", body = PlayerDetail)),
)]
async fn describe_player(OfPlayer { game, player: id }: OfPlayer) -> Answer<PlayerDetail> {
    let mut summaries = summaries(&game, &game.ids_of(id).await?).await?;
    let room = summaries.iter().find_map(|summary| summary.room.clone());
    let own = summaries.pop().ok_or_else(|| Failure::not_found("this player has been deleted"))?;
    let mut snapshot = game.services.store.reader().begin().await?;
    let db = &mut game.db(&mut snapshot);
    let player = living(db, id).await?;
    let bars = of_player(db, player).await?;
    let (sanctions, stored) = (described(db, bars).await?, census::stored(db, player).await?);
    Ok(Json(PlayerDetail { player: PlayerSummary { room, ..own }, sanctions, stored }))
}

/// Deletes a player with their saves, scores and solo replays, and takes their seat. A ban stays.
#[utoipa::path(
    delete, path = "/games/{game}/players/{player}", tag = "players",
    params(OfPlayer),
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn delete_player(OfPlayer { game, player }: OfPlayer) -> Answer<Done> {
    game.delete_player(player).await?;
    done(1)
}

#[derive(Serialize, ToSchema)]
struct Renamed {
    ok: bool,
    name: String,
}

/// Gives a player any name, reserved or not.
#[utoipa::path(
    post, path = "/games/{game}/players/{player}/name", tag = "players",
    params(OfPlayer),
    request_body(content = String, content_type = "text/plain"),
    responses((status = 200, description = "Done.", body = Renamed)),
)]
async fn name_player(OfPlayer { game, player }: OfPlayer, name: String) -> Answer<Renamed> {
    Ok(Json(Renamed { ok: true, name: game.name_player(player, name).await? }))
}
