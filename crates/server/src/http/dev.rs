//! What `dev` adds to a page: a script that reloads it when it is outdated, and shows errors.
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

use super::{App, File, Target, upgrade};
use crate::game::BuildProblem;
use crate::socket::Opening;
use crate::{Game, Release};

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
    /// Whether to offer to start afresh. The page accepts by sending any message.
    afresh: bool,
}

impl Problem {
    fn of_build(BuildProblem { text, start_afresh }: BuildProblem) -> Problem {
        let afresh = start_afresh.is_some();
        let title =
            if afresh { "A stored room refuses this save" } else { "The game does not build" };
        Problem { title, text, afresh }
    }
}

/// A save of the rules alone leaves it as it was, and so reloads nothing.
fn version(release: &Release) -> String {
    format!("{:016x}", u64::from_be_bytes(release.page_hash()))
}

pub(super) async fn script() -> Response {
    let headers = [(CONTENT_TYPE, "text/javascript; charset=utf-8"), (CACHE_CONTROL, "no-store")];
    (headers, include_str!("dev.js")).into_response()
}

pub(super) fn page(game: &Game, release: &Release, file: &File) -> Response {
    with_scripts(&file.body, game, &version(release))
}

/// Stands in for the page of a game that has never built.
pub(super) fn waiting_page(game: &Game) -> Response {
    let page = b"<!doctype html><title>Tickroom</title><p>This game has not built yet.</p>";
    (StatusCode::SERVICE_UNAVAILABLE, with_scripts(page, game, "")).into_response()
}

/// Browsers move a tag that follows `</html>` into the body, so the page need not be parsed.
fn with_scripts(html: &[u8], game: &Game, version: &str) -> Response {
    let path = game.path();
    // The first is no module, so that it runs before the game's own modules.
    let tags = format!(
        "<script src=\"{path}_tickroom/feel/announce.js\"></script>\n\
         <script type=\"module\" src=\"{path}_tickroom/dev.js?{version}\"></script>\n"
    );
    ([(CACHE_CONTROL, "no-store")], Html([html, tags.as_bytes()].concat())).into_response()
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

        let of_fault = |text| Problem { title: "A handler failed", text, afresh: false };
        let problem = state.build_error.map(Problem::of_build).or(fault.map(of_fault));
        let version = live.map(|live| version(&live.release)).unwrap_or_default();
        let status = serde_json::to_string(&Status { version, problem }).expect("it is all text");
        if socket.send_text(&status).await.is_err() {
            return;
        }

        tokio::select! {
            _ = states.changed() => {}
            _ = faults.changed() => {}
            received = socket.receive() => {
                if received.is_err() {
                    return;
                }
                let problem = game.state.borrow().build_error.clone();
                if let Some(start_afresh) = problem.and_then(|problem| problem.start_afresh) {
                    start_afresh();
                }
            }
        }
    }
}
