//! A deploy across nodes. Each tries the build on its own rooms and holds them still. If none refuses,
//! the leader records it, and each then does as the database says: no message decides it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tickroom_rules::Build;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

use super::peers::{Errand, MOST_FRAME_BYTES, frame, read};
use super::{Cluster, Key, NodeId};
use crate::builds::active_build;
use crate::server::Services;
use crate::store::builds;
use crate::switch::Part;
use crate::{Release, Switch, SwitchError, Switched};

/// For another deploy to end, and for a node to try all its saves.
const PATIENCE: Duration = Duration::from_secs(10 * 60);

/// A node's word on a build: nothing against it, or whether a room refused it and why.
type Vote = Result<(), (bool, String)>;

/// The other nodes, while they hold their rooms still. Dropping this lets them look at the database.
#[derive(Default)]
pub(crate) struct Followers(Vec<(NodeId, TcpStream)>);

impl Followers {
    pub async fn ask(
        &mut self,
        cluster: &Cluster,
        (game, release): (&str, &Release),
        switch: Switch,
    ) -> Result<(), SwitchError> {
        cluster.beat().await?;
        let archive = &release.build.archive();
        let is_rollback = switch == Switch::Rollback;
        let errand = &Errand::Deploy {
            game: game.into(),
            leader: cluster.id,
            is_rollback,
            bytes: archive.len(),
        };
        let ask = |node| async move {
            let mut stream = cluster.dial(node, errand, archive).await?;
            let vote: Vote =
                cluster.within(node, PATIENCE, read(&mut stream, MOST_FRAME_BYTES)).await?;
            io::Result::Ok(vote.map(|()| (node, stream)))
        };
        for answer in join_all(cluster.others().into_iter().map(ask)).await {
            let unanswered =
                |error| Err((false, format!("a node does not answer, so try again: {error}")));
            let follower = answer.unwrap_or_else(unanswered);
            self.0.push(
                follower.map_err(|(is_refusal, why)| SwitchError::Elsewhere { is_refusal, why })?,
            );
        }
        Ok(())
    }

    /// Call it when the build has been recorded, or will not be.
    pub async fn release(&mut self) {
        for (_, stream) in &mut self.0 {
            stream.write_all(&[0]).await.ok();
        }
    }

    /// Adds what became of their rooms. One that does not say follows by itself.
    pub async fn count(self, cluster: &Cluster, total: &mut Switched) {
        cluster.notify("").await;
        for (node, mut stream) in self.0 {
            if let Ok(theirs) =
                cluster.within(node, PATIENCE, read(&mut stream, MOST_FRAME_BYTES)).await
            {
                total.add(theirs);
            }
        }
    }
}

impl Cluster {
    /// Runs `deploy` while no other node does, with every build here and every room at some node.
    pub async fn in_deploy_turn<T, E: From<SwitchError>>(
        &self,
        services: &Services,
        deploy: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let (none, deadline) = (Arc::from(""), Instant::now() + PATIENCE);
        let hold = loop {
            match self.take_one(&none, Key::Deploy).await.map_err(SwitchError::from)? {
                Ok(hold) => break hold,
                Err(_) if Instant::now() < deadline => sleep(Duration::from_millis(50)).await,
                Err(_) => {
                    let why = "another deploy is under way".into();
                    return Err(SwitchError::Elsewhere { is_refusal: false, why }.into());
                }
            }
        };
        let outcome = async {
            self.follow_builds(services).await?;
            self.adopt_orphans(|_| true).await?;
            deploy.await
        };
        let outcome = outcome.await;
        drop(hold);
        // If this fails, the claim is swept up later.
        self.give_up(&none, Key::Deploy, || false).await.ok();
        outcome
    }

    /// Serves each game's active build, if it does not yet. Returns the epoch as of which that is so.
    pub async fn follow_builds(&self, services: &Services) -> Result<u32, SwitchError> {
        let epoch = services.store.learn_epoch().await?.0;
        let mut followed = self.followed.lock().await;
        if *followed < epoch {
            for (name, hash) in builds::active(services.store.reader()).await? {
                let served = self.games.find(&name).and_then(|game| game.release());
                if served.is_none_or(|release| release.build.hash_hex() != hash)
                    && let Some(build) = active_build(&services.store, &name).await?
                {
                    self.games
                        .install(
                            services,
                            &name,
                            (Release::new(build), Switch::Deploy),
                            Part::CatchingUp,
                        )
                        .await?;
                }
            }
            *followed = epoch;
        }
        Ok(epoch)
    }

    pub(super) async fn follow_deploy(
        &self,
        services: &Services,
        (leader, mut stream): (NodeId, TcpStream),
        (game, is_rollback, bytes): (&str, bool, usize),
    ) -> io::Result<()> {
        let mut archive = vec![0; bytes.min(tickroom_rules::MAX_ARCHIVE_BYTES)];
        stream.read_exact(&mut archive).await?;
        let build = match spawn_blocking(move || Build::from_archive(&archive)).await? {
            Ok(build) => build,
            Err(error) => {
                let why = format!("it does not build on another node: {}", error.render_plain());
                return stream.write_all(&frame(&Vote::Err((false, why)))).await;
            }
        };
        let ((is_ready, readiness), (decided, decision)) = (oneshot::channel(), oneshot::channel());
        let (part, switch) = (
            Part::Following { is_ready, decision },
            if is_rollback { Switch::Rollback } else { Switch::Deploy },
        );
        let switching = self.games.install(services, game, (Release::new(build), switch), part);
        let voting = async {
            if readiness.await.is_err() {
                return false;
            }
            // However the wait ends, the database has the answer.
            stream.write_all(&frame(&Vote::Ok(()))).await.ok();
            self.member(leader).await;
            self.within(leader, PATIENCE, stream.read_u8()).await.ok();
            decided.send(()).is_ok()
        };
        match tokio::join!(switching, voting) {
            (Ok(switched), true) => stream.write_all(&frame(&switched)).await,
            (Ok(switched), false) => {
                stream.write_all(&[frame(&Vote::Ok(())), frame(&switched)].concat()).await
            }
            (Err(_), true) => Ok(()),
            (Err(error), false) => {
                let is_refusal = error.is_refusal();
                stream.write_all(&frame(&Vote::Err((is_refusal, error.to_string())))).await
            }
        }
    }
}
