//! What every node has to hear, by the database's `NOTIFY`. None of it is the only record of anything.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sqlx::postgres::PgListener;
use tickroom_room::{Kickoff, PassId, PlayerId, Refusal};
use tokio::time::sleep;

use super::membership::BEAT_GAP;
use super::{Cluster, NodeId};
use crate::lobby::Lobby;
use crate::players::Invitation;
use crate::worker::Nudge;

/// An empty message says that the epoch has gone up.
pub(super) const CHANNEL: &str = "tickroom";

/// A [`Nudge`] that can travel.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Tiding {
    Rename(String),
    HangUp,
    Mute(bool),
    Evict { code: String, message: String },
    Begin(Kickoff),
}

impl Tiding {
    pub fn evict(refusal: &Refusal) -> Tiding {
        Tiding::Evict { code: refusal.code().into(), message: refusal.to_string() }
    }

    pub fn is_sanction(&self) -> bool {
        matches!(self, Tiding::Mute(_)) || self.bar().is_some()
    }

    /// What the player is told, if this is a kick or a ban.
    pub fn bar(&self) -> Option<Refusal> {
        let Nudge::Evict(refusal) = self.nudge() else { return None };
        let bars = [Refusal::Kicked, Refusal::Banned];
        bars.iter().any(|bar| bar.code() == refusal.code()).then_some(refusal)
    }

    pub fn nudge(&self) -> Nudge {
        match self.clone() {
            Tiding::Rename(name) => Nudge::Rename(name),
            Tiding::HangUp => Nudge::HangUp,
            Tiding::Mute(is_muted) => Nudge::Mute(is_muted),
            Tiding::Evict { code, message } => {
                Nudge::Evict(Refusal::Received { code, message, retry_ms: None })
            }
            Tiding::Begin(kickoff) => Nudge::Begin(kickoff),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum News {
    /// For whichever of these ids has a seat, in that room if one is named.
    Player {
        ids: Vec<PlayerId>,
        room: Option<String>,
        tiding: Tiding,
    },
    Invitation(Invitation),
    PassOpened(u32),
    PassRevoked(u32),
}

impl Lobby {
    /// Tells the other nodes, if there are any. It does not wait.
    pub(crate) fn spread(&self, news: News) {
        if let Some(cluster) = self.services.cluster.clone() {
            let message = serde_json::json!((cluster.id, &*self.game, news)).to_string();
            self.services.runtime.spawn(async move { cluster.notify(&message).await });
        }
    }

    async fn hear(&self, news: News) {
        match news {
            News::Player { ids, room, tiding } => self.tell_here(&ids, room.as_deref(), &tiding),
            News::Invitation(invitation) => self.players.deliver(invitation),
            News::PassOpened(pass) => self.note_opened_elsewhere(PassId(pass)).await,
            News::PassRevoked(pass) => self.shut_out(PassId(pass)).await,
        }
    }
}

impl Cluster {
    pub(super) async fn notify(&self, message: &str) {
        let sent = sqlx::query("SELECT pg_notify($1, $2)")
            .bind(CHANNEL)
            .bind(message)
            .execute(&self.pool)
            .await;
        if let Err(error) = sent {
            tracing::warn!("cannot tell the other nodes: {error}");
        }
    }

    pub(super) async fn keep_listening(self: Arc<Cluster>) {
        loop {
            // The heartbeat reports a database that is away.
            self.listen().await.ok();
            sleep(BEAT_GAP / 2).await;
        }
    }

    async fn listen(&self) -> sqlx::Result<()> {
        let mut listener = PgListener::connect_with(&self.lifeline).await?;
        listener.listen(CHANNEL).await?;
        loop {
            match serde_json::from_str::<(NodeId, String, News)>(listener.recv().await?.payload()) {
                Ok((from, game, news)) => {
                    if let Some(game) = self.games.find(&game).filter(|_| from != self.id) {
                        tokio::spawn(async move { game.lobby.hear(news).await });
                    }
                }
                Err(_) => self.pulse.notify_one(),
            }
        }
    }
}
