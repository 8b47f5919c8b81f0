//! Taking up the rooms that have no node, and a node's other chores.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use xxhash_rust::xxh64::xxh64;

use super::membership::BEAT_GAP;
use super::{Cluster, Hold, Key};
use crate::SwitchError;
use crate::lobby::Lobby;
use crate::server::Services;
use crate::store::rooms;

const ROOMS_AT_ONCE: usize = 500;
/// How long the other nodes have to take their shares.
const SHARING_TIME: Duration = Duration::from_millis(150);
/// How long a claim that nothing uses is kept in case it is wanted again.
const LINGER: Duration = Duration::from_secs(5);
const SWEEP_GAP: Duration = Duration::from_secs(2);

impl Cluster {
    pub(super) async fn keep_tending(self: Arc<Cluster>, services: Services) {
        let (mut roll, mut swept_at) = (self.roll.subscribe(), Instant::now());
        loop {
            timeout(BEAT_GAP, roll.changed()).await.ok();
            self.describe(&services);
            // A failure here is the database's, which the heartbeat reports.
            if self.roll.borrow().epoch > *self.settled.borrow() {
                self.settle(&services).await.ok();
            }
            if swept_at.elapsed() >= SWEEP_GAP {
                self.sweep(&services).await.ok();
                swept_at = Instant::now();
            }
        }
    }

    fn describe(&self, services: &Services) {
        let games = self.games.all();
        let vacant = games.iter().filter(|game| game.lobby.directory.lock().has_vacancy());
        let vacancies = vacant.map(|game| game.name().to_owned()).collect();
        let mut report = self.report.lock();
        (report.load, report.vacancies) = (services.workers.mean_rank(), vacancies);
        (report.workers, report.busy) =
            (services.config.workers.get(), services.workers.loads().fold(1.0, f64::min));
        report.rooms = games.iter().map(|game| game.lobby.metrics.rooms.get()).sum();
        report.players = games.iter().map(|game| game.lobby.metrics.players.get()).sum();
    }

    async fn sweep(&self, services: &Services) -> sqlx::Result<()> {
        let is_spare = |(game, key): &(Arc<str>, Key), idle| {
            let lobby = || self.games.find(game).map(|game| Arc::clone(&game.lobby));
            idle >= LINGER
                && match key {
                    Key::Room(name) => {
                        !lobby().is_some_and(|it| it.directory.lock().has_room(name))
                            && !services.store.is_writing(game, name)
                    }
                    Key::Player(player) => !lobby().is_some_and(|it| it.has_use_for(*player)),
                    Key::Newcomers | Key::Queue => false,
                    Key::Topic(_) | Key::Deploy => true,
                }
        };
        self.give_up_all(is_spare).await
    }

    /// Follows any deploy, and sees that every stored room has a node. Each rise of the epoch may call for it.
    pub(super) async fn settle(&self, services: &Services) -> Result<(), SwitchError> {
        let epoch = self.follow_builds(services).await?;
        let nodes = Vec::from_iter(
            self.members().into_iter().filter(|it| it.report.is_ready && !self.is_silent(it.id)),
        );
        let is_mine = |name: &str| {
            let share = xxh64(name.as_bytes(), 0) as usize % nodes.len().max(1);
            nodes.get(share).is_none_or(|node| node.id == self.id)
        };
        if self.adopt_orphans(is_mine).await? {
            sleep(SHARING_TIME).await;
            self.adopt_orphans(|_| true).await?;
        }
        self.settled.send_replace(epoch);
        Ok(())
    }

    /// Until then a player whose room has no node yet would seem to have no seat.
    pub async fn until_settled(&self) {
        let (epoch, mut settled) = (self.roll.borrow().epoch, self.settled.subscribe());
        timeout(self.lease / 3, settled.wait_for(|settled| *settled >= epoch)).await.ok();
    }

    /// True if it has left any.
    pub(super) async fn adopt_orphans(
        &self,
        is_mine: impl Fn(&str) -> bool,
    ) -> Result<bool, SwitchError> {
        let orphans = self.orphans().await?;
        for game in self.games.all() {
            let own = orphans.iter().filter(|(of, name)| of == game.name() && is_mine(name));
            for names in
                Vec::from_iter(own.map(|(_, name)| Arc::<str>::from(&**name))).chunks(ROOMS_AT_ONCE)
            {
                let keys = Vec::from_iter(names.iter().cloned().map(Key::Room));
                let taken = self.take(&game.lobby.game, &keys).await?;
                let taken = names
                    .iter()
                    .zip(taken)
                    .filter_map(|(name, hold)| Some((Arc::clone(name), hold.ok()?)));
                game.lobby.list_claimed(self, taken.collect()).await?;
            }
        }
        Ok(orphans.iter().any(|(_, name)| !is_mine(name)))
    }
}

impl Lobby {
    /// Puts those of these rooms that have saves in the directory, with the players whom no other room has.
    pub(super) async fn list_claimed(
        &self,
        cluster: &Cluster,
        mut claimed: Vec<(Arc<str>, Hold)>,
    ) -> Result<(), SwitchError> {
        claimed.retain(|(_, hold)| !hold.is_listed.load(SeqCst));
        let names = Vec::from_iter(claimed.iter().map(|(name, _)| Arc::clone(name)));
        let (store, game) = (&self.services.store, &self.game);
        let mut stored = if names.is_empty() {
            Vec::new()
        } else {
            rooms::named(store.reader(), game, &names).await?
        };
        let mut holds = Vec::new();
        let mut ours = HashSet::new();
        if !stored.is_empty() {
            // A save must not be opened by an older build than the one that wrote it, or in an old epoch.
            cluster.follow_builds(&self.services).await?;
            let players =
                Vec::from_iter(stored.iter().flat_map(|(label, _)| label.players.iter().copied()));
            holds = cluster
                .take(game, &Vec::from_iter(players.iter().copied().map(Key::Player)))
                .await?;
            ours.extend(
                players
                    .iter()
                    .zip(&holds)
                    .filter(|(_, hold)| hold.is_ok())
                    .map(|(player, _)| *player),
            );
        }

        let _door = self.door.read().await;
        let _alone = self.adopting.lock();
        // Another join may have listed one meanwhile, and that room may even have ended.
        let unlisted = claimed.iter().filter(|(_, hold)| !hold.is_listed.load(SeqCst));
        let unlisted = HashSet::<_>::from_iter(unlisted.map(|(name, _)| name));
        stored.retain(|(label, _)| unlisted.contains(&label.name));
        for (mut label, bytes) in stored.into_iter().rev() {
            let seated = label.players.len();
            label.players.retain(|player| {
                ours.contains(player) && !self.directory.lock().has_seated(*player)
            });
            if label.players.len() < seated {
                store.relabel(game, &label.name, label.players.clone());
            }
            // One crash is forgiven anyway, and the count is cleared by a minute of play.
            self.list_stored(&label, bytes, label.crashes > 1);
            self.directory.lock().grant_grace_to(&label.name, crate::clock::now());
        }
        claimed.iter().for_each(|(_, hold)| hold.is_listed.store(true, SeqCst));
        drop(holds);
        Ok(())
    }
}
