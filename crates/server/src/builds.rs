//! Which build each game starts with: its folder's, or the one in the store.
//!
//! A folder is adopted only if it builds to something other than when it was last loaded. A deploy
//! and a rollback load it too, so whichever of the owner's acts came last is the one that stands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tickroom_rules::{Build, BuildError};

use crate::cluster::Cluster;
use crate::log::printable;
use crate::server::Services;
use crate::store::Store;
use crate::store::builds::{self, FolderNote};
use crate::switch::Part;
use crate::{Game, Release, Server, StoreError, Switch, SwitchError};

/// A game has a folder, and no build that can be served.
#[derive(Debug, thiserror::Error)]
pub enum AdoptError {
    #[error("{} does not build", folder.display())]
    Build { folder: PathBuf, error: BuildError },
    #[error(transparent)]
    Switch(#[from] SwitchError),
}

impl From<sqlx::Error> for AdoptError {
    fn from(error: sqlx::Error) -> AdoptError {
        AdoptError::Switch(error.into())
    }
}

impl Server {
    /// Adds the games of these names and folders, and then those that exist only by a deploy.
    pub fn adopt(&mut self, folders: &[(String, PathBuf)]) -> Result<Vec<Arc<Game>>, AdoptError> {
        let (runtime, store) = (self.services.runtime.clone(), Arc::clone(&self.services.store));
        if let Some(cluster) = &self.services.cluster {
            runtime.block_on(cluster.follow_builds(&self.services))?;
            for (name, folder) in folders {
                runtime.block_on(self.adopt_for_all(cluster, name, folder))?;
            }
            return Ok(self.games.all());
        }
        for (name, folder) in folders {
            runtime.block_on(adopt(&self.add_game(name), &store, folder))?;
        }
        for name in runtime.block_on(builds::deployed_games(store.reader()))? {
            if self.games.find(&name).is_none()
                && let Some(build) = runtime.block_on(active_build(&store, &name))?
            {
                self.add_game(&name).switch_blocking(Release::new(build), Switch::Deploy)?;
            }
        }
        Ok(self.games.all())
    }

    /// A folder that no node has had before is deployed to them all.
    async fn adopt_for_all(
        &self,
        cluster: &Cluster,
        name: &str,
        folder: &Path,
    ) -> Result<(), AdoptError> {
        let (services, shown) = (&self.services, printable(name));
        let build = match Build::load(folder) {
            Ok(build) => build,
            Err(error) if self.games.find(name).is_none() => {
                return Err(AdoptError::Build { folder: folder.into(), error });
            }
            Err(error) => {
                let error = printable(&error.render_plain());
                tracing::error!(
                    "{shown}: the stored build keeps serving; the folder does not build\n{error}"
                );
                return Ok(());
            }
        };
        let hash = Some(build.hash_hex());
        let is_news = async || {
            Ok::<_, AdoptError>(!builds::has_seen(services.store.reader(), name, &hash).await?)
        };
        let deploy = async {
            // Another node may have had the turn for this very folder.
            if is_news().await? {
                match self
                    .games
                    .install(services, name, (Release::new(build), Switch::Deploy), Part::Leading)
                    .await
                {
                    Ok(switched) => {
                        tracing::info!("{shown}: adopted the folder's build: {switched}")
                    }
                    Err(error) if error.is_refusal() => {
                        tracing::error!(
                            "{shown}: the stored build keeps serving; the folder is refused: {}",
                            printable(&error.to_string())
                        );
                    }
                    Err(error) => return Err(error.into()),
                }
                supersede_folder(services, name, hash.clone()).await.map_err(SwitchError::from)?;
            }
            Ok(())
        };
        if is_news().await? {
            cluster.in_deploy_turn(services, deploy).await
        } else {
            Ok(cluster.follow_builds(services).await.map(drop)?)
        }
    }
}

/// It blocks while it builds, which is harmless: it runs on the thread that starts the server.
async fn adopt(game: &Arc<Game>, store: &Store, folder: &Path) -> Result<(), AdoptError> {
    let name = printable(game.name());
    let loaded = Build::load(folder);
    let hash = loaded.as_ref().ok().map(Build::hash_hex);
    let note = builds::folder(store.reader(), game.name()).await?;
    let is_changed = hash != note.hash;

    // A folder that is the active build saves compiling that twice.
    let active = builds::history(store.reader(), game.name()).await?.into_iter().next();
    let is_active = hash.is_some() && hash == active;
    if !is_active && let Some(stored) = active_build(store, game.name()).await? {
        game.switch(Release::new(stored), Switch::Deploy).await?;
    }
    let serving = game.release().map(|release| release.build.hash_hex());

    let build = match (loaded, &serving) {
        (Err(error), None) => return Err(AdoptError::Build { folder: folder.into(), error }),
        (Err(error), Some(stored)) => {
            let error = printable(&error.render_plain());
            tracing::error!(
                "{name}: stored build {stored} keeps serving; the folder does not build\n{error}"
            );
            return Ok(());
        }
        (Ok(_), Some(stored)) if !is_changed => {
            tracing::info!(
                "{name}: serving stored build {stored}; the folder is as it was last loaded"
            );
            return Ok(());
        }
        (Ok(build), _) => build,
    };

    let new = build.hash_hex();
    let superseded = match (game.switch(Release::new(build), Switch::Deploy).await, serving) {
        (Ok(_), None) => note.superseded && is_active,
        (Ok(switched), Some(stored)) => {
            tracing::info!("{name}: adopted the folder's build {new} over {stored}: {switched}");
            false
        }
        // It is noted all the same, or it could come back over a later deploy.
        (Err(error), Some(stored)) if error.is_refusal() => {
            let error = printable(&error.to_string());
            tracing::error!(
                "{name}: stored build {stored} keeps serving; the folder is refused: {error}"
            );
            note.superseded
        }
        (Err(error), _) => return Err(error.into()),
    };
    if is_changed || superseded != note.superseded {
        note_folder(store, game.name(), FolderNote { hash, superseded }).await?;
    }
    Ok(())
}

/// `None` also if it no longer builds, as may happen after an upgrade of the server.
pub(crate) async fn active_build(store: &Store, game: &str) -> sqlx::Result<Option<Build>> {
    let Some(hash) = builds::history(store.reader(), game).await?.into_iter().next() else {
        return Ok(None);
    };
    let archive = builds::archive(store.reader(), &hash).await?;
    let built = tokio::task::spawn_blocking(move || Build::from_archive(&archive))
        .await
        .map_err(std::io::Error::from)?;
    if let Err(error) = &built {
        let (game, error) = (printable(game), printable(&error.render_plain()));
        tracing::error!("{game}: stored build {hash} no longer builds; deploy a new one\n{error}");
    }
    Ok(built.ok())
}

/// Records that a deploy or a rollback is later than the game's folder as that is now.
pub(crate) async fn supersede_folder(
    services: &Services,
    game: &str,
    hash: Option<String>,
) -> Result<(), StoreError> {
    let store = &services.store;
    if let Some(hash) = hash.as_ref().filter(|_| services.cluster.is_some()) {
        let mut transaction = store.begin().await?;
        builds::note_seen(&mut transaction, game, hash).await?;
        return Ok(transaction.commit().await?);
    }
    let hash = hash.or(builds::folder(store.reader(), game).await?.hash);
    Ok(note_folder(store, game, FolderNote { hash, superseded: true }).await?)
}

async fn note_folder(store: &Store, game: &str, note: FolderNote) -> sqlx::Result<()> {
    let mut transaction = store.begin().await?;
    builds::note_folder(&mut transaction, game, note).await?;
    transaction.commit().await
}
