//! Turns a request into a WebSocket, and takes a player's from the hello to the lobby.

use std::sync::{Arc, Once};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::SEC_WEBSOCKET_KEY;
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use serde::{Deserialize, Serialize};
use tickroom_room::Refusal;
use tickroom_room::wire::{Hello, read_auth};
use tungstenite::handshake::server::create_response_with_body;

use super::{App, Target, access};
use crate::cluster::{Detour, Hold, Key, Stage, Steering};
use crate::guard::Pass;
use crate::socket::{Ended, Opening};
use crate::tls::Transport;
use crate::{Game, agents, matchmaking, rendezvous};

pub const UPGRADE_HELP: &str =
    "a proxy in front must pass on the Upgrade and Connection headers, over HTTP/1.1";

/// What a socket is for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Entrance {
    Play,
    Queue,
    Agent,
    Rendezvous,
}

/// With the game, unless it is the rendezvous.
type Wanted = (Entrance, Option<Arc<Game>>);

pub(super) async fn play(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    enter(app, (Entrance::Play, Some(target.game)), request)
}

pub(super) async fn queue(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    enter(app, (Entrance::Queue, Some(target.game)), request)
}

pub(super) async fn agent(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    enter(app, (Entrance::Agent, Some(target.game)), request)
}

pub(super) async fn meet(State(app): State<Arc<App>>, request: Request) -> Response {
    enter(app, (Entrance::Rendezvous, None), request)
}

fn enter(app: Arc<App>, wanted: Wanted, request: Request) -> Response {
    upgrade(&Arc::clone(&app), request, |opening| converse(app, wanted, opening, None))
}

/// Answers the handshake, then runs `converse` on the socket unless it is refused.
pub(super) fn accept<F: Future<Output = ()> + Send>(
    app: &App,
    request: Request,
    converse: impl FnOnce(Opening) -> F + Send + 'static,
) -> Response {
    if !access::may_open_socket(request.headers(), &app.config) {
        return access::refuse(&Refusal::BadOrigin);
    }
    upgrade(app, request, converse)
}

/// A browser tells a page nothing about a failed handshake. So a socket that is refused is opened
/// all the same, sent the refusal and closed, with nothing read from it.
fn upgrade<F: Future<Output = ()> + Send>(
    app: &App,
    mut request: Request,
    converse: impl FnOnce(Opening) -> F + Send + 'static,
) -> Response {
    let pass: Pass = request.extensions_mut().remove().expect("the listener gives each a pass");
    let Some(pass) = pass.for_socket(request.headers()) else {
        return access::refuse(&Refusal::TooManySockets);
    };
    let refusal = match access::may_open_socket(request.headers(), &app.config) {
        true => pass.refusal.clone(),
        false => Some(Refusal::BadOrigin),
    };
    let Ok(response) = create_response_with_body(&request, Body::empty) else {
        static WARNING: Once = Once::new();
        if request.headers().contains_key(SEC_WEBSOCKET_KEY) {
            WARNING.call_once(|| tracing::warn!("a WebSocket could not open: {UPGRADE_HELP}"));
        }
        return (StatusCode::BAD_REQUEST, "This address takes a WebSocket.\n").into_response();
    };
    let farewells = app.farewells.clone();
    tokio::spawn(async move {
        let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
        let parts = upgraded.downcast::<TokioIo<Transport>>().expect("the listener makes these");
        let opening = Opening::new(parts.io.into_inner(), &parts.read_buf, pass);
        drop(parts.read_buf);
        let Ok(opening) = opening else { return };
        match refusal {
            Some(refusal) => opening.close(Some(refusal), &farewells),
            None => converse(opening).await,
        }
    });
    response
}

/// Serves a socket, here or through the node that it belongs at. `relayed` is for one that has been passed here.
pub(crate) async fn converse(
    app: Arc<App>,
    (entrance, game): Wanted,
    mut opening: Opening,
    relayed: Option<Stage>,
) {
    let name = game.as_ref().map_or("", |game| game.name()).to_owned();
    let mut steering =
        Steering::new(app.cluster.clone(), app.farewells.clone(), (entrance, name), relayed);
    if let (Entrance::Play, Some(game)) = (entrance, &game) {
        return greet(opening, &app, game, steering).await;
    }
    let _hold = loop {
        match route(&app, (entrance, game.as_deref()), &mut opening, steering.stage).await {
            Ok(hold) => break hold,
            Err(detour) => match steering.follow(opening, detour).await {
                Some(again) => opening = again,
                None => return,
            },
        }
    };
    steering.stay(&mut opening).await;
    let (opening, last_word) = match (entrance, game) {
        (Entrance::Queue, Some(game)) => matchmaking::serve(opening, game).await,
        (Entrance::Agent, Some(game)) => {
            agents::socket::serve(opening, Arc::clone(&game.lobby)).await
        }
        (Entrance::Rendezvous, _) => {
            let ended = rendezvous::attend(&mut opening, &app.topics, &app.config).await;
            return opening.close(ended.err().and_then(|Ended(refusal)| refusal), &app.farewells);
        }
        // This node has yet to hear of a new game.
        _ => (opening, None),
    };
    opening.close_with_text(last_word.map(|word| word.to_string()), &app.farewells);
}

/// A first message that makes no sense stays here, to be refused in the usual way.
async fn route(
    app: &App,
    wanted: (Entrance, Option<&Game>),
    opening: &mut Opening,
    stage: Stage,
) -> Result<Option<Hold>, Detour> {
    let Some(cluster) = &app.cluster else { return Ok(None) };
    match wanted {
        (Entrance::Queue, Some(game)) => {
            cluster.bring(&game.lobby.game, Key::Queue, stage).await.map(Some)
        }
        (Entrance::Rendezvous, _) => {
            let first = opening.peek(app.config.hello_timeout).await.unwrap_or_default();
            let Some(topic) = first.first_chunk() else { return Ok(None) };
            cluster.bring(&"".into(), Key::Topic(*topic), stage).await.map(Some)
        }
        (Entrance::Agent, Some(game)) if stage == Stage::Entry => {
            opening.take_text();
            let first = opening.peek(app.config.hello_timeout).await.unwrap_or_default();
            if let Ok(agents::socket::Greeting { pass, room }) = serde_json::from_slice(&first)
                && let Ok(pass) = game.lobby.find_pass(&pass).await
                && let Some(node) = game.lobby.node_for_agent(&pass, room.as_deref()).await
            {
                return Err(Detour::Elsewhere(node, Stage::Placed));
            }
            Ok(None)
        }
        _ => Ok(None),
    }
}

async fn greet(mut opening: Opening, app: &App, game: &Game, mut steering: Steering) {
    let mut auth = None;
    let greeting = async {
        let first = opening.receive().await?;
        auth = read_auth(&first).map(str::to_owned);
        if auth.is_some() { opening.receive().await } else { Ok(first) }
    };
    let hello = match tokio::time::timeout(app.config.hello_timeout, greeting).await {
        Ok(Ok(_)) if game.live().is_none() => Err(Some(Refusal::BuildChanged)),
        Ok(Ok(message)) => Hello::decode(&message).map_err(Some),
        Ok(Err(Ended(refusal))) => Err(refusal),
        Err(_timeout) => Err(Some(Refusal::TimedOut)),
    };
    let hello = match hello {
        Ok(hello) => hello,
        Err(refusal) => return steering.refuse(opening, refusal).await,
    };
    let routed = loop {
        match game.lobby.route((&hello, auth.as_deref()), &opening.pass, steering.stage).await {
            Ok(routed) => break routed,
            Err(detour) => match steering.follow(opening, detour).await {
                Some(again) => opening = again,
                None => return,
            },
        }
    };
    steering.stay(&mut opening).await;
    if let Ok(socket) = opening.detach(app.config.silence_timeout, app.farewells.clone()) {
        game.lobby.admit(hello, routed, socket);
    }
}
