//! Takes a game from one build to another, with all its rooms, awake or asleep.
//!
//! Nothing changes before the one transaction that records the new build. So a refusal leaves every
//! room playing, and a crash leaves the old build with the old saves or the new with the new.

mod trial;

use std::collections::BTreeSet;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickroom_engine::RestoreError;
use tickroom_room::Refusal;

use self::trial::Trial;
use crate::directory::Terms;
use crate::store::{builds, rooms};
use crate::worker::Order;
use crate::{Game, Release, StoreError, clock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// Refused if a persistent room cannot migrate. With the build that the store already has as
    /// active, as at a restart, no save is touched.
    Deploy,
    /// To the build before the active one. A persistent room that cannot migrate back without loss
    /// returns to the save that was kept when that build was left.
    Rollback,
    /// Under `dev`: a deploy that ends the persistent rooms which would refuse it.
    Afresh,
}

/// The most that differs between two builds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Changed {
    #[default]
    Nothing,
    Rules,
    /// The steps, the view, or anything else that browsers get.
    Page,
    /// The declarations or the map, so that saves have to migrate.
    Declarations,
}

/// What changed, and how many rooms met each fate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Switched {
    pub changed: Changed,
    /// Were awake, and go on with their state as it was.
    pub swapped: usize,
    pub migrated: usize,
    /// Matches that could not migrate.
    pub ended: usize,
    /// Went back to their kept saves, in a rollback.
    pub restored: usize,
    /// Cannot open under this build, and are left as they are for one that can open them.
    pub suspended: usize,
    /// The fields and kinds whose values a migrated match has lost.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub dropped: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SwitchError {
    #[error("the persistent room `{room}` cannot migrate: {error}")]
    Refused { room: String, error: RestoreError },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the server is shutting down")]
    Closing,
    #[error("the switch was stopped by a bug in Tickroom; please report the panic in the log")]
    Panicked,
}

impl From<sqlx::Error> for SwitchError {
    fn from(error: sqlx::Error) -> SwitchError {
        SwitchError::Store(error.into())
    }
}

impl Game {
    /// Serves this build from now on, or changes nothing. Joins wait meanwhile.
    pub async fn switch(
        self: &Arc<Game>,
        release: Release,
        switch: Switch,
    ) -> Result<Switched, SwitchError> {
        // A task of its own, because a caller that gave up half way would leave rooms frozen.
        let task = self.lobby.services.runtime.spawn(run(Arc::clone(self), release.into(), switch));
        match task.await {
            Ok(result) => result,
            Err(error) if error.is_panic() => Err(SwitchError::Panicked),
            Err(_) => Err(SwitchError::Closing),
        }
    }

    /// [`Game::switch`], for a thread that runs no tasks.
    pub fn switch_blocking(
        self: &Arc<Game>,
        release: Release,
        switch: Switch,
    ) -> Result<Switched, SwitchError> {
        self.lobby.services.runtime.block_on(self.switch(release, switch))
    }
}

async fn run(game: Arc<Game>, to: Arc<Release>, switch: Switch) -> Result<Switched, SwitchError> {
    let (lobby, workers) = (&game.lobby, &game.lobby.services.workers);
    let site = game.site_of(&to).await.map_err(|_| SwitchError::Panicked)?;
    let mut door = lobby.door.write().await;
    if door.closed {
        return Err(SwitchError::Closing);
    }
    let history = builds::history(lobby.services.store.reader(), &lobby.game).await?;
    let active = history.into_iter().next().unwrap_or_default();
    let changed = match &door.release {
        Some(from) => difference(from, &to),
        None if active == to.build.hash_hex() => Changed::Nothing,
        None => Changed::Declarations,
    };

    let mut trial = Trial::new(lobby, door.release.clone(), &to, switch);
    let recorded = match changed {
        Changed::Nothing => Ok(()),
        Changed::Rules | Changed::Page => record(&game, &to, switch, None).await,
        Changed::Declarations => match trial.run().await {
            Ok(()) => record(&game, &to, switch, Some((&trial, &active))).await,
            Err(error) => Err(error),
        },
    };
    if let Err(error) = recorded {
        workers.order(lobby, Order::Thaw).await;
        return Err(error);
    }

    // The new page is served before anyone is told to reload.
    let is_news = changed != Changed::Nothing || door.release.is_none();
    game.show(is_news.then(|| (Arc::clone(&to), site)));
    let awake = lobby.directory.lock().awake_rooms();
    let reloads = matches!(changed, Changed::Page | Changed::Declarations);
    if reloads {
        let ended: HashSet<_> = trial.ended.iter().map(|(room, _)| *room).collect();
        workers.order(lobby, Order::Shelve { refusal: Refusal::BuildChanged, ended }).await;
    } else if changed == Changed::Rules {
        workers.order(lobby, Order::ReplaceRules(Arc::clone(&to))).await;
    }

    trial.log();
    if reloads || door.release.is_none() {
        lobby.matchmaker.lock().reset(&to.build.schema);
    }
    let (mut directory, now) = (lobby.directory.lock(), clock::now());
    directory.set_terms(terms(&to));
    trial.apply(&mut directory, now);
    if changed != Changed::Nothing {
        directory.lift_suspensions();
    }
    if reloads || door.release.is_none() {
        directory.grant_grace(now);
    }
    if is_news {
        door.release = Some(Arc::clone(&to));
    }
    let swapped = if matches!(changed, Changed::Rules | Changed::Page) { awake } else { 0 };
    Ok(Switched { changed, swapped, ..trial.counts.clone() })
}

fn difference(from: &Release, to: &Release) -> Changed {
    if from.build.hash == to.build.hash {
        Changed::Nothing
    } else if !from.build.schema.stores_like(&to.build.schema) {
        Changed::Declarations
    } else if from.page_hash() != to.page_hash() {
        Changed::Page
    } else {
        Changed::Rules
    }
}

/// `migration` has the trial, and the hash of the build that is being left.
async fn record(
    game: &Game,
    to: &Release,
    switch: Switch,
    migration: Option<(&Trial<'_>, &str)>,
) -> Result<(), SwitchError> {
    let store = &game.lobby.services.store;
    // What still waits is in the old form, and must not land on top of the new.
    store.flush().await?;
    let mut transaction = store.begin().await?;
    // `dev` has no rollback, and a save there should not wait for all its assets to be synced.
    if !game.lobby.services.config.dev {
        let is_rollback = switch == Switch::Rollback;
        builds::activate(&mut transaction, game.name(), &to.build, is_rollback).await?;
    }
    if let Some((trial, left)) = migration {
        rooms::keep(&mut transaction, game.name(), left).await?;
        let saves: Vec<_> = trial.rewritten.iter().map(|(_, saved)| saved).collect();
        rooms::write(&mut transaction, &saves).await?;
        for (_, name) in &trial.ended {
            rooms::delete(&mut transaction, game.name(), name).await?;
        }
    }
    Ok(store.commit_new_epoch(transaction).await?)
}

fn terms(release: &Release) -> Terms {
    let schema = &release.build.schema;
    Terms {
        guests: release.build.schema.players.guests.map(usize::from),
        seats: schema.open_seats().into(),
        persistent: schema.survival.persistent,
        hold: Duration::from_millis(schema.survival.hold_ms.into()),
    }
}
