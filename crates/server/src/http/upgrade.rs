//! Turns a request into a WebSocket, and takes a player's from the hello to the lobby.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use tickroom_room::Refusal;
use tickroom_room::wire::Hello;
use tokio::net::TcpStream;
use tungstenite::handshake::server::create_response_with_body;

use super::{App, Target, access};
use crate::Game;
use crate::socket::{Ended, Opening};

pub(super) async fn play(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    accept(&Arc::clone(&app), request, |opening| greet(opening, app, target.game))
}

/// Answers the handshake, then runs `converse` on the socket.
pub(super) fn accept<F: Future<Output = ()> + Send>(
    app: &App,
    request: Request,
    converse: impl FnOnce(Opening) -> F + Send + 'static,
) -> Response {
    if !access::may_open_socket(request.headers(), &app.config) {
        let reason = "This page is on another origin. Start the server with --allow-origin.\n";
        return (StatusCode::FORBIDDEN, reason).into_response();
    }
    let Ok(response) = create_response_with_body(&request, Body::empty) else {
        return (StatusCode::BAD_REQUEST, "This address takes a WebSocket.\n").into_response();
    };
    tokio::spawn(async move {
        let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
        let parts = upgraded.downcast::<TokioIo<TcpStream>>().expect("the listener accepts TCP");
        let opening = Opening::new(parts.io.into_inner(), &parts.read_buf);
        drop(parts.read_buf);
        if let Ok(opening) = opening {
            converse(opening).await;
        }
    });
    response
}

async fn greet(mut opening: Opening, app: Arc<App>, game: Arc<Game>) {
    let hello = match tokio::time::timeout(app.config.hello_timeout, opening.receive()).await {
        Ok(Ok(message)) => Hello::decode(&message).map_err(Some),
        Ok(Err(Ended(refusal))) => Err(refusal),
        Err(_timeout) => Err(Some(Refusal::TimedOut)),
    };
    let Ok(socket) = opening.detach(app.config.silence_timeout, app.farewells.clone()) else {
        return;
    };
    match (hello, game.live()) {
        (Ok(hello), Some(live)) => live.lobby.admit(hello, socket),
        (Ok(_), None) => socket.close(Some(Refusal::BuildChanged)),
        (Err(refusal), _) => socket.close(refusal),
    }
}
