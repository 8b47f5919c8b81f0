//! The calls that look inside one room. Each is a bounded piece of work for its worker, between ticks.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Entity, KindId, World};
use tickroom_room::{Host, Time};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::call::{Answer, Asked, InGame, PAGE};
use super::players::{PlayerSummary, summaries};
use super::rooms::{Named, RoomSummary, find};
use super::{Failure, Routes};
use crate::clock;
use crate::faults::RoomError;
use crate::values::row_json;
use crate::worker::Insight;

const MOST_SEATS: usize = 256;
const MOST_HANDLERS: usize = 10;
const MOST_DOTS: usize = 2000;
/// A page of entities ends once it has about this many numbers.
const MOST_VALUES: usize = 20_000;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(describe_room)).routes(routes!(read_state))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Second {
    seconds_ago: u32,
    /// The mean and the longest, with reads and writes.
    tick_ms: f64,
    worst_ms: f64,
    players: u16,
    sent_bytes: u32,
    received_bytes: u32,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HandlerCost {
    /// Its key path, or `players' commands`.
    handler: String,
    units_per_tick: u32,
    /// Of all the room's work, from 0 to 1.
    share: f32,
}

#[derive(Serialize, ToSchema)]
struct SeatSummary {
    seat: u16,
    name: String,
    /// `person`, `bot` or `ai`.
    driver: String,
    away: bool,
    /// For a person.
    player: Option<String>,
    /// For an outside agent.
    pass: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Message {
    /// Null for an announcement.
    seat: Option<u16>,
    name: String,
    /// `all`, `team` or `seats`.
    to: &'static str,
    text: String,
}

#[derive(Serialize, ToSchema)]
struct RoomDetail {
    room: RoomSummary,
    /// Up to 120 of the latest seconds in which it ran, oldest first.
    seconds: Vec<Second>,
    /// The costliest of the last ten seconds or so.
    handlers: Vec<HandlerCost>,
    errors: Vec<RoomError>,
    /// The first 256. There are none while it sleeps.
    seats: Vec<SeatSummary>,
    /// The first 256 people who hold seats.
    people: Vec<PlayerSummary>,
    /// The latest 50 messages, whoever heard them.
    chat: Vec<Message>,
}

impl RoomDetail {
    fn new(room: RoomSummary) -> RoomDetail {
        let (seconds, handlers, errors, seats, people, chat) = Default::default();
        RoomDetail { room, seconds, handlers, errors, seats, people, chat }
    }

    fn awake(room: RoomSummary, host: &Host, insight: &Insight) -> RoomDetail {
        let now = (clock::now().0 / Time::SECOND.0) as u32;
        let seconds = insight.samples.iter().map(|sample| Second {
            seconds_ago: now - sample.second,
            tick_ms: sample.tick_ms(),
            worst_ms: f64::from(sample.worst_us) / 1e3,
            players: sample.players,
            sent_bytes: sample.sent,
            received_bytes: sample.received,
        });
        let chat = host.chat_history().map(|said| Message {
            seat: said.seat.map(|seat| seat.0),
            name: said.name.clone(),
            to: said.audience(),
            text: said.text.clone(),
        });
        RoomDetail {
            seconds: seconds.collect(),
            handlers: costs(host, insight),
            seats: seats(host),
            chat: chat.collect(),
            ..RoomDetail::new(room.awake(host, insight))
        }
    }
}

fn costs(host: &Host, insight: &Insight) -> Vec<HandlerCost> {
    let names =
        host.world().schema().handler_names.iter().map(String::as_str).chain(["players' commands"]);
    let total: f32 = insight.units.iter().sum();
    let mut costs = Vec::from_iter(names.zip(&insight.units).filter(|(_, units)| **units >= 1.0));
    costs.sort_by(|a, b| b.1.total_cmp(a.1));
    let describe = |(name, units): (&str, &f32)| HandlerCost {
        handler: name.into(),
        units_per_tick: (units / insight.ticks).round() as u32,
        share: units / total,
    };
    costs.into_iter().take(MOST_HANDLERS).map(describe).collect()
}

fn seats(host: &Host) -> Vec<SeatSummary> {
    let (world, people) = (host.world(), Vec::from_iter(host.roster().take(MOST_SEATS)));
    let drivers = &world.layout(KindId::SEAT).words[seat::DRIVER].choices;
    let describe = |(index, holder): (tickroom_engine::Seat, &Entity)| SeatSummary {
        seat: index.0,
        name: holder.row.lists[seat::NAME_LIST].to_text(),
        driver: drivers[holder.row.words[seat::DRIVER] as usize].clone(),
        away: holder.row.words[seat::AWAY] != 0,
        player: people.iter().find(|(of, _)| *of == index).map(|(_, player)| hex::encode(player.0)),
        pass: host
            .agents()
            .find(|(of, pass)| *of == index && !pass.is_built_in())
            .map(|(_, pass)| pass.0),
    };
    world.seats().take(MOST_SEATS).map(describe).collect()
}

/// Tells of one room: what its ticks cost, its errors, who is in it and what they have said.
#[utoipa::path(
    get, path = "/games/{game}/room", tag = "rooms",
    params(InGame, Named),
    responses((status = 200, description = "Done.", body = RoomDetail)),
)]
async fn describe_room(
    InGame { game }: InGame,
    Asked(Named { name }): Asked<Named>,
) -> Answer<RoomDetail> {
    let overview = find(&game, &name)?;
    let summary = RoomSummary::new(&overview);
    let inspect = |host: &Host, insight: &Insight| RoomDetail::awake(summary, host, insight);
    let detail = async { game.services.workers.inspect(overview.place?, inspect).await }.await;
    let detail = detail.unwrap_or_else(|| RoomDetail::new(RoomSummary::new(&overview)));

    let mut ids = game.directory.lock().players(overview.id);
    let order = Vec::from_iter(detail.seats.iter().filter_map(|seat| seat.player.as_deref()));
    ids.retain(|id| order.is_empty() || order.contains(&&*hex::encode(id.0)));
    ids.sort();
    ids.truncate(MOST_SEATS);
    Ok(Json(RoomDetail {
        errors: game.faults.of(Some(&name)),
        people: summaries(&game, &ids).await?,
        ..detail
    }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Part {
    /// The room's name.
    name: String,
    /// A kind of the game's, `$seat`, or `$room` for the round and `shared`, which is the default.
    kind: Option<String>,
    /// How many of its entities to skip.
    offset: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct KindCount {
    kind: String,
    count: usize,
}

#[derive(Serialize, ToSchema)]
struct RoomState {
    tick: u32,
    kinds: Vec<KindCount>,
    /// Up to 100, by id, with every field, hidden or not. The engine's own start with `$`.
    #[schema(value_type = Vec<Object>)]
    entities: Vec<Value>,
    /// Up to 2,000 entities of any kind, as seen from above: a position in `kinds`, then two axes.
    #[schema(value_type = Vec<Vec<f32>>)]
    dots: Vec<(u16, f32, f32)>,
}

fn state(world: &World, kind: KindId, offset: usize) -> RoomState {
    let schema = world.schema();
    let kinds = (0..).map(KindId).zip(&schema.kinds);
    let kinds = kinds.map(|(kind, declared)| KindCount {
        kind: declared.name.clone(),
        count: world.all(kind).len(),
    });
    let mut values = 0;
    let entities =
        world.all(kind).skip(offset).take(PAGE).filter_map(|id| world.get(id)).map_while(
            |entity| {
                let mut described = serde_json::json!({ "id": entity.id.0 });
                let Value::Object(fields) =
                    (values < MOST_VALUES).then(|| row_json(world.layout(kind), &entity.row))?
                else {
                    return None;
                };
                values += entity.row.size();
                described.as_object_mut()?.extend(fields);
                Some(described)
            },
        );
    let placed = schema
        .declared_kinds()
        .flat_map(|(kind, _)| world.all(kind))
        .filter_map(|id| world.get(id));
    let dot = |entity: &Entity| {
        let pos = entity.pos().as_vec3();
        (entity.kind.0, pos.x, if schema.dimensions == 3 { pos.z } else { pos.y })
    };
    RoomState {
        tick: world.tick().0,
        kinds: kinds.collect(),
        entities: entities.collect(),
        dots: placed.take(MOST_DOTS).map(dot).collect(),
    }
}

/// Reads the state of a room that is awake, one kind at a time. Lists are cut at 256 items.
#[utoipa::path(
    get, path = "/games/{game}/room/state", tag = "rooms",
    params(InGame, Part),
    responses((status = 200, description = "Done.", body = RoomState)),
)]
async fn read_state(
    InGame { game }: InGame,
    Asked(Part { name, kind, offset }): Asked<Part>,
) -> Answer<RoomState> {
    let read = move |host: &Host, _: &Insight| {
        let kind = host.world().schema().kind_named(kind.as_deref().unwrap_or("$room"))?;
        Some(state(host.world(), kind, offset.unwrap_or(0)))
    };
    let place = find(&game, &name)?.place;
    let asleep = || {
        Failure::new(
            axum::http::StatusCode::CONFLICT,
            "asleep",
            "the room is asleep; watch it, and it wakes",
        )
    };
    let state =
        game.services.workers.inspect(place.ok_or_else(asleep)?, read).await.ok_or_else(asleep)?;
    state.map(Json).ok_or_else(|| Failure::not_found("the game has no such kind"))
}
