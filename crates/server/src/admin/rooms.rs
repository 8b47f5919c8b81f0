//! The calls that find rooms, speak to them and close them.
//!
//! A room's name is in the query, since players choose names and a path cannot have one such as `..`.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use serde::{Deserialize, Serialize};
use tickroom_engine::limits::CHAT_CHARS;
use tickroom_engine::schema::columns::{phase, room};
use tickroom_room::Host;
use tokio::time::{sleep, timeout};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::call::{Answer, Asked, Done, Given, InGame, PAGE, done, one_line};
use super::{Failure, Routes};
use crate::directory::Overview;
use crate::lobby::Lobby;
use crate::players::Problem;
use crate::worker::Insight;

const CLOSING_PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_rooms)).routes(routes!(announce)).routes(routes!(close_room))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Named {
    /// The room's name.
    pub name: String,
}

pub(super) fn find(game: &Lobby, name: &str) -> Result<Overview, Failure> {
    game.directory
        .lock()
        .overview(name)
        .ok_or_else(|| Failure::not_found("no room has this name; it may have ended"))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct RoomSummary {
    name: String,
    /// `running`, `paused`, `asleep` or `suspended`.
    status: &'static str,
    persistent: bool,
    /// The people who hold seats, connected or not.
    players: usize,
    watchers: usize,
    saved_bytes: u64,
    /// This and the rest are null while it sleeps.
    tick: Option<u32>,
    phase: Option<&'static str>,
    round: Option<u32>,
    /// The mean of the last second, with reads and writes. Null unless it is running.
    tick_ms: Option<f64>,
}

impl RoomSummary {
    pub fn new(overview: &Overview) -> RoomSummary {
        RoomSummary {
            name: overview.name.to_string(),
            status: if overview.is_suspended { "suspended" } else { "asleep" },
            persistent: overview.is_persistent,
            players: overview.players,
            watchers: overview.watchers,
            saved_bytes: overview.saved_bytes,
            tick: None,
            phase: None,
            round: None,
            tick_ms: None,
        }
    }

    pub fn awake(self, host: &Host, insight: &Insight) -> RoomSummary {
        let world = host.world();
        RoomSummary {
            status: if host.is_paused() { "paused" } else { "running" },
            tick: Some(world.tick().0),
            phase: Some(phase::NAMES[world.room_word(room::PHASE) as usize]),
            round: Some(world.room_word(room::NUMBER)),
            tick_ms: insight.samples.back().map(|sample| sample.tick_ms()),
            ..self
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct RoomSearch {
    /// A part of the name.
    search: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Rooms {
    rooms: Vec<RoomSummary>,
    /// How many were found.
    total: usize,
}

/// Lists up to 100 rooms: those that are awake first, and among them the fullest.
#[utoipa::path(
    get, path = "/games/{game}/rooms", tag = "rooms",
    params(InGame, RoomSearch),
    responses((status = 200, description = "Done.", body = Rooms)),
)]
async fn list_rooms(InGame { game }: InGame, Asked(asked): Asked<RoomSearch>) -> Json<Rooms> {
    let (found, total) = game.directory.lock().overviews(&asked.search.unwrap_or_default(), PAGE);
    let asked = Vec::from_iter(found.iter().map(|overview| {
        let summary = RoomSummary::new(overview);
        overview.place.map(|place| {
            game.services.workers.inspect(place, |host, insight| summary.awake(host, insight))
        })
    }));
    let mut rooms = Vec::new();
    for (overview, asked) in found.iter().zip(asked) {
        let awake = async { asked?.await }.await;
        rooms.push(awake.unwrap_or_else(|| RoomSummary::new(overview)));
    }
    Json(Rooms { rooms, total })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Announcement {
    /// One line, of up to 200 characters.
    text: String,
    /// Without it, every room that is awake.
    room: Option<String>,
}

/// Shows a message to the players, whether or not the game has chat. `count` is of rooms.
#[utoipa::path(
    post, path = "/games/{game}/announce", tag = "rooms",
    params(InGame),
    request_body = Announcement,
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn announce(InGame { game }: InGame, Given(given): Given<Announcement>) -> Answer<Done> {
    let text = one_line("text", &given.text, CHAT_CHARS as usize)?;
    let places = match given.room {
        Some(room) => Vec::from_iter(find(&game, &room)?.place),
        None => game.directory.lock().awake_places(),
    };
    places.iter().for_each(|place| game.services.workers.announce(*place, text.clone()));
    done(places.len())
}

/// Ends a room and deletes its save, even a persistent room's. Its players keep their saved fields.
#[utoipa::path(
    delete, path = "/games/{game}/room", tag = "rooms",
    params(InGame, Named),
    responses((status = 200, description = "Done.", body = Done)),
)]
async fn close_room(InGame { game }: InGame, Asked(Named { name }): Asked<Named>) -> Answer<Done> {
    let closed = timeout(CLOSING_PATIENCE, close(&game, &name)).await;
    closed.map_err(|_| {
        Failure::new(
            axum::http::StatusCode::SERVICE_UNAVAILABLE,
            "failed",
            "the room has yet to close; try again",
        )
    })??;
    game.services.store.flush().await?;
    done(1)
}

/// With the door in hand, so that no deploy puts the room back to sleep meanwhile.
async fn close(game: &Arc<Lobby>, name: &str) -> Result<(), Failure> {
    let door = game.door.read().await;
    let (release, id) = (door.open_to(|_| true).map_err(Problem::from)?, find(game, name)?.id);
    let sleeper = game.directory.lock().players(id).pop();
    if let Some(player) = sleeper.filter(|_| release.build.schema.saves_on_leave()) {
        // A save that cannot be read is no reason to keep the room.
        game.leave_sleeping_room(release, player).await.ok();
    }
    loop {
        {
            let mut directory = game.directory.lock();
            match directory.overview(name).filter(|room| room.id == id).map(|room| room.place) {
                None => return Ok(()),
                Some(None) => directory.end(id),
                Some(Some(place)) => game.services.workers.close(place),
            }
        }
        sleep(Duration::from_millis(20)).await;
    }
}
