//! Turns a request into a WebSocket, and takes a player's from the hello to the lobby.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use tickroom_room::wire::{Hello, read_auth};
use tickroom_room::{PlayerId, Refusal};
use tokio::net::TcpStream;
use tungstenite::handshake::server::create_response_with_body;

use super::{App, Target, access};
use crate::guard::Pass;
use crate::identity::player_id;
use crate::socket::{Ended, Opening};
use crate::{Game, agents, matchmaking, rendezvous};

pub(super) async fn play(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    upgrade(&Arc::clone(&app), request, |opening| greet(opening, app, target.game))
}

pub(super) async fn queue(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    let farewells = app.farewells.clone();
    upgrade(&app, request, |opening| async move {
        let (opening, last_word) = matchmaking::serve(opening, target.game).await;
        opening.close_with_text(last_word.map(|word| word.to_string()), &farewells);
    })
}

pub(super) async fn agent(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    let (farewells, lobby) = (app.farewells.clone(), Arc::clone(&target.game.lobby));
    upgrade(&app, request, |opening| async move {
        let (opening, last_word) = agents::socket::serve(opening, lobby).await;
        opening.close_with_text(last_word.map(|word| word.to_string()), &farewells);
    })
}

pub(super) async fn meet(State(app): State<Arc<App>>, request: Request) -> Response {
    upgrade(&Arc::clone(&app), request, |mut opening| async move {
        let ended = rendezvous::attend(&mut opening, &app.topics, &app.config).await;
        opening.close(ended.err().and_then(|Ended(refusal)| refusal), &app.farewells);
    })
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
        return (StatusCode::BAD_REQUEST, "This address takes a WebSocket.\n").into_response();
    };
    let farewells = app.farewells.clone();
    tokio::spawn(async move {
        let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
        let parts = upgraded.downcast::<TokioIo<TcpStream>>().expect("the listener accepts TCP");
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

async fn greet(mut opening: Opening, app: Arc<App>, game: Arc<Game>) {
    let mut auth = None;
    let greeting = async {
        let first = opening.receive().await?;
        auth = read_auth(&first).map(str::to_owned);
        if auth.is_some() { opening.receive().await } else { Ok(first) }
    };
    let hello = match tokio::time::timeout(app.config.hello_timeout, greeting).await {
        Ok(Ok(message)) => Hello::decode(&message).map_err(Some),
        Ok(Err(Ended(refusal))) => Err(refusal),
        Err(_timeout) => Err(Some(Refusal::TimedOut)),
    };
    let hello = hello.and_then(|hello| {
        let player = player_id(&hello.token);
        opening.pass.admit_guest(player, holds_seat(&game, player))?;
        Ok(hello)
    });
    let Ok(socket) = opening.detach(app.config.silence_timeout, app.farewells.clone()) else {
        return;
    };
    match (hello, game.live()) {
        (Ok(hello), Some(live)) => live.lobby.admit(hello, auth, socket),
        (Ok(_), None) => socket.close(Some(Refusal::BuildChanged)),
        (Err(refusal), _) => socket.close(refusal),
    }
}

fn holds_seat(game: &Game, player: PlayerId) -> bool {
    game.live().is_some_and(|live| live.lobby.directory.lock().has_seated(player))
}
