//! Passing a client's socket on to another node.
//!
//! The node that the client reached replays there all that the client has sent, and then copies bytes
//! both ways. The other first says whether the socket stays, so it is never passed on twice over.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickroom_room::Refusal;
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep};

use super::peers::{Errand, frame, read};
use super::routing::delayed;
use super::{Cluster, NodeId};
use crate::http::Entrance;
use crate::socket::{Farewells, Opening};

/// Less than a client's patience with a silent link.
const PATIENCE: Duration = Duration::from_secs(4);
const VERDICT_PATIENCE: Duration = Duration::from_secs(3);
const RETRY_GAP: Duration = Duration::from_millis(20);
const VERDICT_BYTES: usize = 256;

/// How much of the choice of a node has been made.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) enum Stage {
    Entry,
    /// They have no seat, and have been sent to where newcomers go.
    Newcomer,
    /// If what they want has no node yet, it is to have this one.
    Placed,
}

pub(crate) enum Detour {
    Refused(Refusal),
    Elsewhere(NodeId, Stage),
}

impl From<Refusal> for Detour {
    fn from(refusal: Refusal) -> Detour {
        Detour::Refused(refusal)
    }
}

/// Where the socket is to go, if not here.
type Verdict = Option<(NodeId, Stage)>;

/// One socket's way to its node.
pub(crate) struct Steering {
    pub stage: Stage,
    cluster: Option<Arc<Cluster>>,
    farewells: Farewells,
    wanted: (Entrance, String),
    /// Whether it has come from another node, which waits for a verdict.
    is_relayed: bool,
    deadline: Option<Instant>,
}

impl Steering {
    /// `relayed` is the stage at which another node has sent it.
    pub fn new(
        cluster: Option<Arc<Cluster>>,
        farewells: Farewells,
        wanted: (Entrance, String),
        relayed: Option<Stage>,
    ) -> Steering {
        let (stage, is_relayed) = (relayed.unwrap_or(Stage::Entry), relayed.is_some());
        Steering { stage, cluster, farewells, wanted, is_relayed, deadline: None }
    }

    /// Call it before anything is sent to a socket that is not passed on.
    pub async fn stay(&self, socket: &mut Opening) {
        if self.is_relayed {
            // The next write fails too.
            socket.send_raw(&frame(&Verdict::None)).await.ok();
        }
    }

    pub async fn refuse(&self, mut socket: Opening, refusal: Option<Refusal>) {
        self.stay(&mut socket).await;
        // The others speak text, and their clients try again when they are hung up on.
        let is_understood = matches!(self.wanted.0, Entrance::Play | Entrance::Rendezvous);
        socket.close(refusal.filter(|_| is_understood), &self.farewells);
    }

    /// Returns the socket if it has to be routed again. Otherwise it returns when the socket has closed.
    pub async fn follow(&mut self, mut socket: Opening, mut detour: Detour) -> Option<Opening> {
        let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + PATIENCE);
        loop {
            let (node, stage) = match detour {
                Detour::Elsewhere(..) if Instant::now() > deadline => {
                    break self.refuse(socket, Some(delayed(()))).await;
                }
                Detour::Refused(refusal) => break self.refuse(socket, Some(refusal)).await,
                Detour::Elsewhere(node, stage) if self.is_relayed => {
                    break socket.send_raw(&frame(&Some((node, stage)))).await.unwrap_or_default();
                }
                Detour::Elsewhere(node, stage) => (node, stage),
            };
            let cluster =
                Arc::clone(self.cluster.as_ref().expect("only a cluster has other nodes"));
            if node == cluster.id {
                self.stage = stage;
                return Some(socket);
            }
            match self.offer(&cluster, &socket, (node, stage)).await {
                Ok((_, Some((node, stage)))) => detour = Detour::Elsewhere(node, stage),
                Ok((peer, None)) => break socket.splice(peer, cluster.until_gone(node)).await,
                // It has stopped or died, and what it had will soon have another node.
                Err(_) => {
                    sleep(RETRY_GAP).await;
                    self.stage = Stage::Entry;
                    return Some(socket);
                }
            }
        }
        None
    }

    async fn offer(
        &self,
        cluster: &Cluster,
        socket: &Opening,
        (node, stage): (NodeId, Stage),
    ) -> io::Result<(TcpStream, Verdict)> {
        let (entrance, game) = self.wanted.clone();
        let errand = Errand::Socket { entrance, game, client: socket.pass.client(), stage };
        let mut peer = cluster.dial(node, &errand, socket.tape()).await?;
        let verdict =
            cluster.within(node, VERDICT_PATIENCE, read(&mut peer, VERDICT_BYTES)).await?;
        Ok((peer, verdict))
    }
}
