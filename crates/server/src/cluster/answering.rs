//! What a node does for the others.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use tickroom_room::PlayerId;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

use super::peers::{Errand, MOST_FRAME_BYTES, frame, read};
use super::{Cluster, NodeId, Tiding};
use crate::guard::Guard;
use crate::http::{self, App};
use crate::lobby::Lobby;
use crate::matchmaking::Opening as OpenRoom;
use crate::players::Call;
use crate::server::Services;
use crate::socket::Opening;
use crate::tls::Transport;

const KEY_PATIENCE: Duration = Duration::from_secs(5);
const KEY_BYTES: usize = 128;

/// A request to the node that has something. Each is answered by the method that it is named for.
#[derive(Serialize, Deserialize)]
pub(crate) enum Ask {
    LetGo { player: PlayerId, even_seated: bool },
    Whereabouts(Vec<PlayerId>),
    Call(Call),
    Redeem { player: PlayerId, room: String, node: NodeId },
    HearOpenings { rooms: Vec<OpenRoom>, node: NodeId },
    NudgeHere { room: String, players: Vec<PlayerId>, tiding: Tiding },
}

impl Cluster {
    pub(super) async fn answer_peers(
        self: Arc<Cluster>,
        listener: TcpListener,
        services: Services,
        app: Arc<App>,
    ) {
        let guard = Guard::new(services.config.limits.clone());
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            let (cluster, services, app, guard) =
                (self.clone(), services.clone(), app.clone(), guard.clone());
            // The node that asked finds out if it fails.
            tokio::spawn(async move { cluster.answer_peer(stream, &services, app, &guard).await });
        }
    }

    async fn answer_peer(
        &self,
        mut stream: TcpStream,
        services: &Services,
        app: Arc<App>,
        guard: &Arc<Guard>,
    ) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let key: String = timeout(KEY_PATIENCE, read(&mut stream, KEY_BYTES)).await??;
        if !bool::from(key.as_bytes().ct_eq(self.key.as_bytes())) {
            return Ok(());
        }
        match read(&mut stream, MOST_FRAME_BYTES).await? {
            Errand::Socket { entrance, game, client, stage } => {
                let opening = Opening::new(Transport::Left(stream), &[], guard.relayed(client))?;
                http::converse(app, (entrance, self.games.find(&game)), opening, Some(stage)).await;
            }
            Errand::Http(service) => {
                let router =
                    self.routers.lock().get(&service).cloned().ok_or(io::ErrorKind::NotFound)?;
                http1::Builder::new()
                    .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
                    .await
                    .ok();
            }
            Errand::Ask { game, ask } => {
                let game = self.games.find(&game).ok_or(io::ErrorKind::NotFound)?;
                stream.write_all(&frame(&game.lobby.answer_peer(self, ask).await)).await?;
            }
            Errand::Deploy { game, leader, is_rollback, bytes } => {
                self.follow_deploy(services, (leader, stream), (&game, is_rollback, bytes)).await?;
            }
        }
        Ok(())
    }
}

impl Lobby {
    async fn answer_peer(self: &Arc<Lobby>, cluster: &Cluster, ask: Ask) -> Value {
        match ask {
            Ask::LetGo { player, even_seated } => {
                json!(self.let_go(cluster, player, even_seated).await)
            }
            Ask::Whereabouts(players) => {
                Value::from_iter(players.iter().map(|id| json!(self.whereabouts_here(*id))))
            }
            Ask::Call(call) => json!(http::players::reply(Arc::clone(self).answer(call).await)),
            Ask::Redeem { player, room, node } => json!(self.redeem_for(node, player, &room)),
            Ask::HearOpenings { rooms, node } => {
                self.hear_openings(node, rooms);
                Value::Null
            }
            Ask::NudgeHere { room, players, tiding } => {
                // After any join that the queue has let through already.
                let _order = self.far_rooms.entering.lock().await;
                self.nudge_here(&room, &players, &tiding).into()
            }
        }
    }
}
