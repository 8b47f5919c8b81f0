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
use tokio::sync::oneshot;

use self::trial::Trial;
use crate::cluster::deploys::Followers;
use crate::directory::Terms;
use crate::store::{builds, rooms};
use crate::worker::Order;
use crate::{Game, Release, StoreError, clock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// Refused if a persistent room cannot migrate, or a new room cannot start. With the build that the store already has as
    /// active, as at a restart, no save is touched.
    Deploy,
    /// To the build before the active one. A persistent room that cannot migrate back without loss
    /// returns to the save that was kept when that build was left.
    Rollback,
    /// Under `dev`: a deploy that ends the persistent rooms which would refuse it.
    Afresh,
}

/// This server's part in a switch.
pub(crate) enum Part {
    /// It records the build, once any other nodes have tried it.
    Leading,
    /// It says when its rooms stand still, and then waits to hear that the leader has done or has gone.
    Following { is_ready: oneshot::Sender<()>, decision: oneshot::Receiver<()> },
    /// The build has been recorded without it, so no room can refuse it.
    CatchingUp,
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

impl Switched {
    pub(crate) fn add(&mut self, other: Switched) {
        self.swapped += other.swapped;
        self.migrated += other.migrated;
        self.ended += other.ended;
        self.restored += other.restored;
        self.suspended += other.suspended;
        self.dropped.extend(other.dropped);
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SwitchError {
    /// On another node.
    #[error("{why}")]
    Elsewhere { is_refusal: bool, why: String },
    #[error("the persistent room `{room}` cannot migrate: {error}")]
    Refused { room: String, error: RestoreError },
    #[error("no new room could start: {0}")]
    CannotStart(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the server is shutting down")]
    Closing,
    #[error("the switch was stopped by a bug in Tickroom; please report the panic in the log")]
    Panicked,
}

impl SwitchError {
    /// Whether the fault is the build's, and not the server's.
    pub(crate) fn is_refusal(&self) -> bool {
        use SwitchError::{CannotStart, Elsewhere, Refused};
        matches!(self, Refused { .. } | CannotStart(_) | Elsewhere { is_refusal: true, .. })
    }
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
        self.switch_as(release, switch, Part::Leading).await
    }

    pub(crate) async fn switch_as(
        self: &Arc<Game>,
        release: Release,
        switch: Switch,
        part: Part,
    ) -> Result<Switched, SwitchError> {
        let game = Arc::clone(self);
        // A task of its own, because a caller that gave up half way would leave rooms frozen.
        let task = self.lobby.services.runtime.spawn(async move {
            let mut followers = Followers::default();
            let mut switched = run(&game, release.into(), (switch, part), &mut followers).await?;
            if let Some(cluster) = &game.lobby.services.cluster {
                followers.count(cluster, &mut switched).await;
            }
            Ok(switched)
        });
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

async fn run(
    game: &Game,
    to: Arc<Release>,
    (switch, part): (Switch, Part),
    followers: &mut Followers,
) -> Result<Switched, SwitchError> {
    let (lobby, workers) = (&game.lobby, &game.lobby.services.workers);
    let is_leading = matches!(part, Part::Leading);
    // Under `dev`, and with no build to fall back on, it is the page that shows the error.
    let replaces = game.release().is_some_and(|from| from.build.hash != to.build.hash);
    if switch == Switch::Deploy && is_leading && replaces && !lobby.services.config.dev {
        trial::start_a_room(&to).await?;
    }
    let site = game.site_of(&to).await.map_err(|_| SwitchError::Panicked)?;
    let mut door = lobby.door.write().await;
    if door.closed {
        return Err(SwitchError::Closing);
    }
    let history = builds::history(lobby.services.store.reader(), &lobby.game).await?;
    let active = history.into_iter().next().unwrap_or_default();
    let is_late = matches!(part, Part::CatchingUp);
    if is_late && active != to.build.hash_hex() {
        return Ok(Switched::default());
    }
    let changed = match &door.release {
        Some(from) => difference(from, &to),
        None if active == to.build.hash_hex() => Changed::Nothing,
        None => Changed::Declarations,
    };

    let mut trial = Trial::new(lobby, door.release.clone(), &to, (switch, !is_late));
    let recorded = async {
        if changed == Changed::Nothing {
            return Ok(());
        }
        let cluster = lobby.services.cluster.as_ref().filter(|_| is_leading);
        let asked = async {
            let Some(cluster) = cluster else { return Ok(()) };
            followers.ask(cluster, (game.name(), &to), switch).await
        };
        let tried =
            async { if changed == Changed::Declarations { trial.run().await } else { Ok(()) } };
        let (asked, tried) = tokio::join!(asked, tried);
        tried.and(asked)?;
        // What still waits is in the old form, and must not land on top of the new.
        lobby.services.store.flush().await?;
        if let Part::Following { is_ready, decision } = part {
            is_ready.send(()).ok();
            decision.await.ok();
        }
        let migration = (changed == Changed::Declarations).then_some((&trial, &*active));
        record(game, &to, is_leading.then_some(switch), migration).await
    };
    let recorded = recorded.await;
    followers.release().await;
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

/// Only the leader has a `switch`. `migration` has the trial, and the hash of the build that is being left.
async fn record(
    game: &Game,
    to: &Release,
    switch: Option<Switch>,
    migration: Option<(&Trial<'_>, &str)>,
) -> Result<(), SwitchError> {
    let store = &game.lobby.services.store;
    let mut transaction = store.begin().await?;
    match switch {
        // `dev` has no rollback, and a save there should not wait for all its assets to be synced.
        Some(_) if game.lobby.services.config.dev => {}
        Some(switch) => {
            builds::activate(&mut transaction, game.name(), &to.build, switch == Switch::Rollback)
                .await?
        }
        None if builds::top(&mut transaction, game.name()).await?.1 == to.build.hash_hex() => {}
        None => {
            return Err(SwitchError::Elsewhere {
                is_refusal: false,
                why: "the deploy was called off".into(),
            });
        }
    }
    if let Some((trial, left)) = migration {
        if switch.is_some() {
            rooms::keep(&mut transaction, game.name(), left).await?;
        }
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
