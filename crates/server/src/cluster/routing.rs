//! Which node a socket belongs at. On a server by itself, that is always this one.

use std::sync::Arc;

use tickroom_room::wire::Hello;
use tickroom_room::{PlayerId, Refusal};
use tokio::sync::OwnedMutexGuard;

use super::{Cluster, Detour, Hold, Key, Member, NodeId, Stage};
use crate::agents::passes::Pass as AgentPass;
use crate::guard::Pass;
use crate::identity::{player_id, random_name};
use crate::lobby::Lobby;
use crate::players::Entrant;

/// Someone who has come to the right node.
pub(crate) struct Routed {
    pub entrant: Entrant,
    /// To be kept until the room has let them in.
    pub holds: Vec<Hold>,
    /// They are to open a room, which other newcomers wait for.
    pub placing: Option<OwnedMutexGuard<()>>,
}

/// The database or a node is away, which the log has from the heartbeat. The client tries again.
pub(super) fn delayed<E>(_: E) -> Refusal {
    Refusal::RoomDelayed.worded("The room cannot be reached just now, and will be back shortly.")
}

impl Cluster {
    /// A hold on what is here or, having no node, can be.
    pub async fn bring(&self, game: &Arc<str>, key: Key, stage: Stage) -> Result<Hold, Detour> {
        if !self.tenure.is_good() {
            return Err(delayed(()).into());
        } else if let Some(hold) = self.held(game, key.clone()) {
            return Ok(hold);
        }
        if stage < Stage::Placed {
            let owner = self.owner(game, key.clone()).await.map_err(delayed)?;
            self.stay_unless(owner.or_else(|| self.least_loaded(|_| true)), Stage::Placed)?;
        }
        self.take_one(game, key)
            .await
            .map_err(delayed)?
            .map_err(|node| Detour::Elsewhere(node, Stage::Placed))
    }

    fn stay_unless(&self, node: Option<NodeId>, stage: Stage) -> Result<(), Detour> {
        node.filter(|node| *node != self.id)
            .map_or(Ok(()), |node| Err(Detour::Elsewhere(node, stage)))
    }
}

impl Lobby {
    pub(crate) async fn route(
        self: &Arc<Lobby>,
        (hello, auth): (&Hello, Option<&str>),
        pass: &Pass,
        stage: Stage,
    ) -> Result<Routed, Detour> {
        let (device, cluster, mut holds) =
            (player_id(&hello.token), self.services.cluster.as_deref(), Vec::new());
        if let Some((cluster, name)) = cluster.zip(hello.room.as_deref()) {
            holds.push(self.bring_room(cluster, name.into(), stage).await?);
        }
        pass.admit_guest(device, self.directory.lock().has_seated(device))?;
        let choosing = cluster.filter(|_| hello.room.is_none());
        if let Some(cluster) = choosing {
            cluster.until_settled().await;
            // A first sign-in must happen where the guest sits.
            if auth.is_some() && stage == Stage::Entry {
                self.stays_home(&[device], &[]).await?;
            }
        }
        let (entrant, mut placing) = (self.identify(device, auth).await?, None);
        if let Some(cluster) = choosing {
            let is_home = match stage {
                _ if hello.watch => false,
                Stage::Entry => {
                    self.stays_home(&entrant.ids, &entrant.sanctions.kicked_from).await?
                }
                _ => self.directory.lock().has_seated(entrant.seated_as),
            };
            if !is_home {
                placing = self.place_newcomer(cluster, stage).await?;
            }
        }
        Ok(Routed { entrant, holds, placing })
    }

    async fn bring_room(
        &self,
        cluster: &Cluster,
        name: Arc<str>,
        stage: Stage,
    ) -> Result<Hold, Detour> {
        let hold = cluster.bring(&self.game, Key::Room(Arc::clone(&name)), stage).await?;
        self.list_claimed(cluster, vec![(name, Arc::clone(&hold))]).await.map_err(delayed)?;
        Ok(hold)
    }

    /// A name for an automatic room, which is this node's before anyone can be told it.
    pub(crate) async fn fresh_room(&self, cluster: &Cluster) -> Result<(Arc<str>, Hold), Refusal> {
        let name = Arc::<str>::from(random_name());
        let hold =
            self.bring_room(cluster, Arc::clone(&name), Stage::Placed).await.map_err(delayed)?;
        Ok((name, hold))
    }

    /// True if they have a seat here to go back to.
    async fn stays_home(&self, ids: &[PlayerId], kicked_from: &[String]) -> Result<bool, Detour> {
        let mut homes = self.whereabouts(ids).await?;
        homes.retain(|home| home.room.as_ref().is_some_and(|room| !kicked_from.contains(room)));
        match homes.iter().min_by_key(|home| home.node.is_some()).map(|home| home.node) {
            Some(Some(node)) => Err(Detour::Elsewhere(node, Stage::Entry)),
            home => Ok(home.is_some()),
        }
    }

    /// Newcomers all go to one node until its rooms are full, so that those who come together play together.
    async fn place_newcomer(
        &self,
        cluster: &Cluster,
        stage: Stage,
    ) -> Result<Option<OwnedMutexGuard<()>>, Detour> {
        let game = &self.game;
        let go_to = |host: Option<NodeId>| {
            let host = host.filter(|node| stage < Stage::Placed && !cluster.is_silent(*node));
            cluster.stay_unless(host, Stage::Newcomer)
        };
        let host = cluster.owner(game, Key::Newcomers).await.map_err(delayed)?;
        go_to(host)?;
        let turn = Arc::clone(&self.placing).lock_owned().await;
        // The claim of a node that has been chosen for the next room is in the database before it knows.
        let is_chosen = stage == Stage::Placed
            || (host == Some(cluster.id) && cluster.held(game, Key::Newcomers).is_none());
        go_to(cluster.take_one(game, Key::Newcomers).await.map_err(delayed)?.err())?;
        if self.directory.lock().has_vacancy() {
            return Ok(None);
        } else if !is_chosen {
            let has_vacancy = |it: &Member| {
                it.id != cluster.id && it.report.vacancies.iter().any(|it| **it == **game)
            };
            let next = cluster.least_loaded(has_vacancy).or_else(|| cluster.least_loaded(|_| true));
            if let Some(next) = next.filter(|node| *node != cluster.id) {
                cluster.hand_over(game, Key::Newcomers, next).await.map_err(delayed)?;
                return Err(Detour::Elsewhere(next, Stage::Placed));
            }
        }
        Ok(Some(turn))
    }

    /// The other node that has the room which an agent is for, or else rooms that it may join.
    pub(crate) async fn node_for_agent(
        &self,
        pass: &AgentPass,
        named: Option<&str>,
    ) -> Option<NodeId> {
        let (cluster, named) = (self.services.cluster.as_ref()?, pass.room.as_deref().or(named));
        let mut node = None;
        if let Some(room) = named.or(pass.last_room.as_deref()) {
            node = cluster.owner(&self.game, Key::Room(room.into())).await.ok()?;
        }
        if node.is_none() && named.is_none() && self.directory.lock().fullest_awake(1).is_empty() {
            node = cluster.owner(&self.game, Key::Newcomers).await.ok()?;
        }
        node.filter(|node| *node != cluster.id)
    }
}
