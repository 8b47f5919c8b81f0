//! One seat for each player, across nodes: only the node that has their claim may seat them.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use tickroom_room::{PlayerId, Refusal};
use tokio::time::{Instant, sleep};
use xxhash_rust::xxh64::xxh64;

use super::routing::delayed;
use super::{Ask, Cluster, Hold, Key, NodeId};
use crate::lobby::Lobby;

const PATIENCE: Duration = Duration::from_secs(4);
const RETRY_GAP: Duration = Duration::from_millis(10);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Whereabouts {
    /// Where they hold a seat.
    pub room: Option<String>,
    pub is_playing: bool,
    /// `None` for this one.
    #[serde(skip)]
    pub node: Option<NodeId>,
}

impl Lobby {
    pub(super) fn has_use_for(&self, player: PlayerId) -> bool {
        self.directory.lock().has_seated(player)
            || self.players.has_fields_out(player)
            || self.players.is_playing(player)
    }

    /// Brings the claims to these ids here, with all that other nodes have yet to store for them. A seat
    /// elsewhere is taken from them, unless it is to be respected, which refuses them here.
    pub(crate) async fn gather(
        &self,
        ids: &[PlayerId],
        even_seated: bool,
    ) -> Result<Vec<Hold>, Refusal> {
        let Some(cluster) = &self.services.cluster else { return Ok(Vec::new()) };
        let (keys, deadline) =
            (Vec::from_iter(ids.iter().copied().map(Key::Player)), Instant::now() + PATIENCE);
        while Instant::now() < deadline {
            let taken = cluster.take(&self.game, &keys).await.map_err(delayed)?;
            let others = Vec::from_iter(
                ids.iter().zip(&taken).filter_map(|(id, it)| Some((*id, *it.as_ref().err()?))),
            );
            if others.is_empty() {
                return Ok(taken.into_iter().flatten().collect());
            }
            // Another node may be gathering the same player, and must not find half of them held.
            drop(taken);
            let ask = |(player, node)| {
                cluster.ask::<bool>(node, &self.game, Ask::LetGo { player, even_seated })
            };
            match try_join_all(others.into_iter().map(ask)).await {
                Ok(gone) if gone.contains(&false) && !even_seated => return Err(Refusal::Replaced),
                Ok(_) => {}
                Err(_) => sleep(5 * RETRY_GAP).await,
            }
        }
        Err(Refusal::SavesUnavailable)
    }

    /// False if this node keeps the player.
    pub(super) async fn let_go(
        self: &Arc<Lobby>,
        cluster: &Cluster,
        player: PlayerId,
        even_seated: bool,
    ) -> bool {
        let deadline = Instant::now() + PATIENCE;
        let is_seated = || self.directory.lock().has_seated(player);
        loop {
            let is_used = || is_seated() || self.players.has_fields_out(player);
            if cluster.give_up(&self.game, Key::Player(player), is_used).await.unwrap_or(false) {
                return true;
            } else if (is_seated() && !even_seated) || Instant::now() > deadline {
                return false;
            }
            if is_seated() {
                self.see_off_player(player).await;
            }
            sleep(RETRY_GAP).await;
        }
    }

    pub(super) fn whereabouts_here(&self, player: PlayerId) -> Whereabouts {
        let room = self.directory.lock().home_of(player).map(|room| room.to_string());
        Whereabouts { room, is_playing: self.players.is_playing(player), node: None }
    }

    /// For each of these ids. It fails if a node that may have one does not answer.
    pub(crate) async fn whereabouts(&self, ids: &[PlayerId]) -> Result<Vec<Whereabouts>, Refusal> {
        let mut all = Vec::from_iter(ids.iter().map(|id| self.whereabouts_here(*id)));
        let Some(cluster) = &self.services.cluster else { return Ok(all) };
        let keys = Vec::from_iter(ids.iter().copied().map(Key::Player));
        let owners = cluster.owners(&self.game, &keys).await.map_err(delayed)?;
        let mut nodes =
            Vec::from_iter(owners.iter().flatten().copied().filter(|node| *node != cluster.id));
        nodes.sort_by_key(|node| node.0);
        nodes.dedup();
        let ask = |node: &NodeId| {
            cluster.ask::<Vec<Whereabouts>>(*node, &self.game, Ask::Whereabouts(ids.to_vec()))
        };
        for (node, found) in
            nodes.iter().zip(try_join_all(nodes.iter().map(ask)).await.map_err(delayed)?)
        {
            let theirs = found.into_iter().enumerate().filter(|(at, _)| owners[*at] == Some(*node));
            theirs.for_each(|(at, found)| all[at] = Whereabouts { node: Some(*node), ..found });
        }
        Ok(all)
    }

    /// The same for showing, where a player whose node is away may as well have no seat.
    pub(crate) async fn known_whereabouts(&self, ids: &[PlayerId]) -> Vec<Whereabouts> {
        self.whereabouts(ids)
            .await
            .unwrap_or_else(|_| ids.iter().map(|id| self.whereabouts_here(*id)).collect())
    }

    /// The other node that is to take a device's call: the one at which its player sits, or else always the same.
    pub(crate) async fn node_for_call(&self, device: PlayerId, ids: &[PlayerId]) -> Option<NodeId> {
        let cluster = self.services.cluster.as_ref()?;
        if let Some(seated) =
            self.known_whereabouts(ids).await.into_iter().find(|it| it.room.is_some())
        {
            return seated.node;
        }
        let nodes = cluster
            .others()
            .into_iter()
            .filter(|node| !cluster.is_silent(*node))
            .chain([cluster.id]);
        nodes.max_by_key(|node| xxh64(&device.0, node.0 as u64)).filter(|node| *node != cluster.id)
    }
}
