//! Carries out deploys and rollbacks, one at a time.

use std::path::PathBuf;
use std::sync::Arc;

use axum::http::StatusCode;
use bytes::Bytes;
use tickroom_rules::Build;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use super::{Deployed, Failure};
use crate::builds::supersede_folder;
use crate::games::Games;
use crate::log::printable;
use crate::server::Services;
use crate::store::builds;
use crate::switch::Part;
use crate::{Release, Switch};

const MAX_NAME_BYTES: usize = 255;

/// From a game's name to its folder on this machine, if it has one now.
pub(super) type FindFolder = dyn Fn(&str) -> Option<PathBuf> + Send + Sync;

pub(super) enum Wish {
    Deploy { archive: Bytes },
    Rollback,
}

pub(super) struct Deploys {
    pub services: Services,
    pub games: Games,
    pub find_folder: Arc<FindFolder>,
    /// Held from reading a game's history to writing it. It also keeps builds to one core.
    pub turn: Mutex<()>,
}

impl Deploys {
    pub async fn grant(&self, game: &str, wish: Wish) -> Result<Deployed, Failure> {
        let outcome = self.run(game, wish).await;
        match &outcome {
            Ok(deployed) => tracing::info!("{}", printable(&deployed.to_string())),
            Err(Failure { error, .. }) => {
                tracing::warn!("{}", printable(&format!("{game}: {error}")))
            }
        }
        outcome
    }

    async fn run(&self, name: &str, wish: Wish) -> Result<Deployed, Failure> {
        let _turn = self.turn.lock().await;
        match &self.services.cluster {
            Some(cluster) => {
                cluster.in_deploy_turn(&self.services, self.run_alone(name, wish)).await
            }
            None => self.run_alone(name, wish).await,
        }
    }

    async fn run_alone(&self, name: &str, wish: Wish) -> Result<Deployed, Failure> {
        let history = builds::history(self.services.store.reader(), name).await?;
        let game = self.games.find(name);
        if let Err(error) = self.services.config.hosts.host_of(name) {
            return Err(Failure::new(StatusCode::BAD_REQUEST, "bad-name", error.to_string()));
        }
        let (archive, switch) = match wish {
            Wish::Deploy { .. } if game.is_none() && !is_fit_name(name) => {
                let error =
                    "a game's name is that of a folder which is not hidden, and not `healthz`";
                return Err(Failure::new(StatusCode::BAD_REQUEST, "bad-name", error));
            }
            Wish::Deploy { archive } => (archive, Switch::Deploy),
            Wish::Rollback => (self.earlier_archive(name, &history).await?, Switch::Rollback),
        };

        let build = spawn_blocking(move || Build::from_archive(&archive)).await??;
        let (hash, release) = (build.hash_hex(), Release::new(build));
        let previous = game.and(history.into_iter().next());
        let switched =
            self.games.install(&self.services, name, (release, switch), Part::Leading).await?;
        self.outlast_restarts(name).await?;
        let rollback = switch == Switch::Rollback;
        Ok(Deployed { ok: true, game: name.into(), rollback, build: hash, previous, switched })
    }

    async fn earlier_archive(&self, name: &str, history: &[String]) -> Result<Bytes, Failure> {
        match history {
            [] => {
                let error = format!("the server has no game `{name}`; name one with --game");
                Err(Failure::new(StatusCode::NOT_FOUND, "no-such-game", error))
            }
            [only] => {
                let error = format!("no build from before {only} is kept; deploy the one you want");
                Err(Failure::new(StatusCode::CONFLICT, "no-earlier-build", error))
            }
            [_, earlier, ..] => {
                Ok(builds::archive(self.services.store.reader(), earlier).await?.into())
            }
        }
    }

    /// Loads the game's folder, so that the next start finds no news in it.
    async fn outlast_restarts(&self, name: &str) -> Result<(), Failure> {
        let (find_folder, game) = (Arc::clone(&self.find_folder), name.to_owned());
        let load = move || Some(Build::uncompiled(&find_folder(&game)?).ok()?.hash_hex());
        let hash = spawn_blocking(load).await?;
        supersede_folder(&self.services, name, hash).await.map_err(|error| {
            let error = format!("the build is being served, but a restart may undo that: {error}");
            Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "failed", error)
        })
    }
}

fn is_fit_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && !name.contains(|c: char| c.is_control() || c == '/' || c == '\\')
        && name != "healthz"
}
