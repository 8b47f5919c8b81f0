//! The owner's listener, for deploys and metrics. It shares no port and no route with players.

mod access;
mod deploys;
mod players;
mod report;
mod token;

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};
use serde_json::json;
use tickroom_rules::MAX_ARCHIVE_BYTES;
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use self::access::Access;
use self::deploys::{Deploys, Wish};
pub use self::report::{Deployed, Failure};
pub use self::token::{OwnerToken, running_on};
use crate::{Limits, Server, http, metrics};

const UPLOAD_TIMEOUT: Duration = Duration::from_secs(20 * 60);

#[derive(Debug, thiserror::Error)]
pub enum AdminError {
    #[error("cannot listen for the owner on {address}: {error}")]
    Listen { address: SocketAddr, error: io::Error },
    #[error("cannot use the owner's token in {}: {error}", file.display())]
    Token { file: PathBuf, error: io::Error },
    #[error("cannot record the owner's address in the data folder: {0}")]
    Announce(io::Error),
}

/// The owner's listener, bound. Connections wait until [`Admin::start`].
pub struct Admin {
    address: SocketAddr,
    listener: TcpListener,
    access: Access,
    announcement: File,
}

/// The listener takes connections until this is dropped.
pub struct Listening {
    _announcement: File,
    _accepting: AbortOnDropHandle<()>,
}

impl Admin {
    /// Takes the address, and makes the token if the data folder has none. `hosts` are the names,
    /// other than `localhost`, by which the listener may be reached.
    pub fn bind(
        server: &Server,
        address: SocketAddr,
        hosts: Vec<String>,
    ) -> Result<Admin, AdminError> {
        let cannot_listen = |error| AdminError::Listen { address, error };
        let listener = server.services.runtime.block_on(TcpListener::bind(address));
        let listener = listener.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;

        let data = server.folder.path();
        let file = Admin::token_file(server);
        let token =
            OwnerToken::read_or_make(&file).map_err(|error| AdminError::Token { file, error })?;
        let announcement = token::announce(data, address).map_err(AdminError::Announce)?;
        Ok(Admin { address, listener, access: Access { token, hosts }, announcement })
    }

    pub fn token_file(server: &Server) -> PathBuf {
        OwnerToken::path(server.folder.path())
    }

    /// The real address, also when port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// `find_folder` gives the folder that the next start would load a game from.
    pub fn start(
        self,
        server: &Server,
        find_folder: impl Fn(&str) -> Option<PathBuf> + Send + Sync + 'static,
    ) -> Listening {
        let deploys = Deploys {
            services: server.services.clone(),
            games: server.games.clone(),
            find_folder: Arc::new(find_folder),
            turn: Mutex::default(),
        };
        let router = Router::new()
            .route("/games", get(list))
            .route("/metrics", get(measure))
            .route("/games/{game}/builds", post(deploy))
            .route("/games/{game}/rollback", post(roll_back))
            .route("/games/{game}/players/{id}/name", post(players::name))
            .route("/games/{game}/muted", get(players::muted))
            .route("/games/{game}/players/{id}/mute", post(players::mute).delete(players::mute))
            .route("/games/{game}/scores/{board}", get(players::scores))
            .layer(middleware::from_fn_with_state(Arc::new(self.access), access::require_owner))
            .with_state(Arc::new(deploys));
        let accepting = http::listen(self.listener, router, Limits::default());
        let accepting = AbortOnDropHandle::new(server.services.runtime.spawn(accepting));
        Listening { _announcement: self.announcement, _accepting: accepting }
    }
}

async fn list(State(deploys): State<Arc<Deploys>>) -> Response {
    let games = deploys.games.all().into_iter().map(|game| {
        let build = game.release().map(|release| release.build.hash_hex());
        json!({ "game": game.name(), "build": build })
    });
    report::json(&json!({ "ok": true, "games": Vec::from_iter(games) }))
}

async fn measure(State(deploys): State<Arc<Deploys>>) -> impl IntoResponse {
    let services = &deploys.services;
    let report = services.metrics.report(services.store.lag(), services.workers.loads());
    ([(CONTENT_TYPE, metrics::CONTENT_TYPE)], report)
}

async fn deploy(
    State(deploys): State<Arc<Deploys>>,
    Path(game): Path<String>,
    body: Body,
) -> Result<Deployed, Failure> {
    let limit = format!("a build may have {} MiB", MAX_ARCHIVE_BYTES >> 20);
    if body.size_hint().lower() > MAX_ARCHIVE_BYTES as u64 {
        return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", limit));
    }
    let Ok(Ok(archive)) = timeout(UPLOAD_TIMEOUT, to_bytes(body, MAX_ARCHIVE_BYTES)).await else {
        let error = format!("the upload broke off, stalled or ran too long ({limit}); try again");
        return Err(Failure::new(StatusCode::BAD_REQUEST, "bad-build", error));
    };
    deploys.grant(game, Wish::Deploy { archive }).await
}

async fn roll_back(
    State(deploys): State<Arc<Deploys>>,
    Path(game): Path<String>,
) -> Result<Deployed, Failure> {
    deploys.grant(game, Wish::Rollback).await
}
