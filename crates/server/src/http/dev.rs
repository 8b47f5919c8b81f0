//! What `dev` adds to a page: a script that reloads it after a save and shows errors over it.
//!
//! The script hears from the server over a WebSocket. Server-sent events would each hold one of
//! the six HTTP connections that a browser allows to a host, and the seventh tab would hang.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use serde::Serialize;
use tokio::sync::watch;

use super::{App, File, Site, Target, upgrade};
use crate::Game;
use crate::socket::Opening;

/// The whole of what a page needs to know, so one that connects late has missed nothing.
#[derive(Serialize)]
struct Status {
    /// Empty until the game has built once.
    version: String,
    problem: Option<Problem>,
}

#[derive(Serialize)]
struct Problem {
    title: &'static str,
    text: String,
}

pub(super) async fn script() -> Response {
    let headers = [(CONTENT_TYPE, "text/javascript; charset=utf-8"), (CACHE_CONTROL, "no-store")];
    (headers, include_str!("dev.js")).into_response()
}

pub(super) fn page(game: &Game, site: &Site, file: &File) -> Response {
    with_script(&file.body, game, &site.version)
}

/// Stands in for the page of a game that has never built.
pub(super) fn waiting_page(game: &Game) -> Response {
    let page = b"<!doctype html><title>Tickroom</title><p>This game has not built yet.</p>";
    (StatusCode::SERVICE_UNAVAILABLE, with_script(page, game, "")).into_response()
}

/// Browsers move a tag that follows `</html>` into the body, so the page need not be parsed.
fn with_script(html: &[u8], game: &Game, version: &str) -> Response {
    let path = game.path();
    let tag =
        format!("<script type=\"module\" src=\"{path}_tickroom/dev.js?{version}\"></script>\n");
    ([(CACHE_CONTROL, "no-store")], Html([html, tag.as_bytes()].concat())).into_response()
}

pub(super) async fn events(
    State(app): State<Arc<App>>,
    target: Target,
    request: Request,
) -> Response {
    upgrade::accept(&app, request, |socket| send_statuses(socket, target.game))
}

async fn send_statuses(mut socket: Opening, game: Arc<Game>) {
    let mut states = game.state.subscribe();
    let no_faults = watch::Sender::new(None);
    loop {
        let state = states.borrow_and_update().clone();
        let live = state.live.as_ref();
        let mut faults = live.map_or(&no_faults, |live| &live.lobby.last_fault).subscribe();
        let fault = faults.borrow_and_update().clone();

        let problem = match (state.build_error, fault) {
            (Some(text), _) => Some(Problem { title: "The game does not build", text }),
            (None, Some(text)) => Some(Problem { title: "A handler failed", text }),
            (None, None) => None,
        };
        let version = live.map(|live| live.site.version.clone()).unwrap_or_default();
        let status = serde_json::to_string(&Status { version, problem }).expect("it is all text");
        if socket.send_text(&status).await.is_err() {
            return;
        }

        tokio::select! {
            _ = states.changed() => {}
            _ = faults.changed() => {}
            // The page sends nothing, so this is its goodbye.
            _ = socket.receive() => return,
        }
    }
}
