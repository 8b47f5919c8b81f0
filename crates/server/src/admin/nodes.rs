//! The owner's calls in a cluster. One about a room goes to that room's node, and one about them all goes to every node.

use std::cmp::Reverse;
use std::sync::Arc;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{MatchedPath, RawPathParams, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::future::join_all;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::call::{PAGE, small_body};
use super::{Failure, Owner, Routes};
use crate::cluster::{Key, Service};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_nodes))
}

#[derive(Serialize, ToSchema)]
struct Node {
    /// Where the other nodes reach it.
    address: String,
    version: String,
    /// False while it starts or stops.
    ready: bool,
    /// Those that are awake.
    rooms: i64,
    players: i64,
    /// The part of its time that its least busy worker is.
    busy: f64,
}

#[derive(Serialize, ToSchema)]
struct Nodes {
    nodes: Vec<Node>,
}

/// Lists the nodes of the cluster. A server by itself has none.
#[utoipa::path(
    get, path = "/nodes", tag = "server",
    responses((status = 200, description = "Done.", body = Nodes)),
)]
async fn list_nodes(State(owner): State<Arc<Owner>>) -> Json<Nodes> {
    let members = owner.services.cluster.iter().flat_map(|cluster| cluster.members());
    let nodes = members.map(|member| {
        let (address, it) = (member.address, member.report);
        Node {
            address,
            version: it.version,
            ready: it.is_ready,
            rooms: it.rooms,
            players: it.players,
            busy: it.busy,
        }
    });
    Json(Nodes { nodes: nodes.collect() })
}

/// Adds one node's answer to the others'.
type Merge = fn(&mut Value, Value);

fn merge_for(route: &str) -> Option<Merge> {
    Some(match route {
        "/games" => |all, theirs| {
            for game in items(&mut all["games"]) {
                let same = theirs["games"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|it| it["game"] == game["game"]);
                for same in Vec::from_iter(same) {
                    ["rooms", "players", "watchers"]
                        .into_iter()
                        .for_each(|key| add(game, same, key));
                }
            }
        },
        "/games/{game}/rooms" => |all, theirs| {
            add(all, &theirs, "total");
            join(all, theirs, "rooms", |room| {
                (
                    room["tick"].is_null(),
                    Reverse(room["players"].as_i64()),
                    room["name"].to_string(),
                )
            });
        },
        "/games/{game}/errors" => |all, theirs| {
            join(all, theirs, "errors", |it| (Reverse(it["at"].as_i64()), it.to_string()))
        },
        "/games/{game}/players" => |all, theirs| {
            let has_more = !all["next"].is_null() || !theirs["next"].is_null();
            join(all, theirs, "players", |player| player["player"].to_string());
            let last = all["players"][PAGE - 1]["player"].clone();
            all["next"] = if has_more || !last.is_null() { last } else { Value::Null };
        },
        "/games/{game}/announce" => |all, theirs| add(all, &theirs, "count"),
        _ => return None,
    })
}

fn items(list: &mut Value) -> &mut Vec<Value> {
    list.as_array_mut().expect("the call gives a list")
}

fn add(all: &mut Value, theirs: &Value, key: &str) {
    all[key] = (all[key].as_i64().unwrap_or(0) + theirs[key].as_i64().unwrap_or(0)).into();
}

fn join<K: Ord>(all: &mut Value, mut theirs: Value, key: &str, order: fn(&Value) -> K) {
    let list = items(&mut all[key]);
    list.append(items(&mut theirs[key]));
    list.sort_by_cached_key(order);
    list.dedup_by_key(|item| order(item));
    list.truncate(PAGE);
}

/// Runs after the caller has been checked.
pub(super) async fn across_nodes(
    State(owner): State<Arc<Owner>>,
    route: MatchedPath,
    segments: RawPathParams,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let (merge, is_for_room) =
        (merge_for(route.as_str()), route.as_str().starts_with("/games/{game}/room"));
    let Some(cluster) = owner.services.cluster.as_ref().filter(|_| merge.is_some() || is_for_room)
    else {
        return Ok(next.run(request).await);
    };
    let (parts, body) = request.into_parts();
    let body = small_body(body).await?;
    let copy = || axum::http::Request::from_parts(parts.clone(), body.clone());
    let silent = |error| {
        Failure::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "failed",
            format!("a node does not answer, so try again: {error}"),
        )
    };

    let Some(merge) = merge else {
        let game = Arc::from(segments.iter().next().map_or("", |(_, game)| game));
        let mut query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let room = query.find(|(key, _)| key == "name").unwrap_or_default().1.replace('\0', "");
        return Ok(
            match cluster
                .owner(&game, Key::Room(room.into()))
                .await?
                .filter(|node| *node != cluster.id)
            {
                Some(node) => cluster
                    .forward(node, Service::Owner, copy())
                    .await
                    .map_err(silent)?
                    .map(Body::from),
                None => next.run(copy().map(Body::from)).await,
            },
        );
    };
    let theirs = join_all(
        cluster.others().into_iter().map(|node| cluster.forward(node, Service::Owner, copy())),
    );
    let (own, theirs) = tokio::join!(next.run(copy().map(Body::from)), theirs);
    let (head, own) = own.into_parts();
    let own =
        Response::from_parts(head, to_bytes(own, usize::MAX).await.map_err(Failure::bad_request)?);
    // A node that is away is left out, as its rooms are about to be elsewhere.
    let answers = [&own]
        .into_iter()
        .chain(theirs.iter().flatten())
        .filter(|answer| answer.status().is_success());
    let merged = answers.filter_map(|answer| serde_json::from_slice(answer.body()).ok()).reduce(
        |mut all, theirs| {
            merge(&mut all, theirs);
            all
        },
    );
    Ok(merged.map_or_else(|| own.map(Body::from), |all: Value| Json(all).into_response()))
}
