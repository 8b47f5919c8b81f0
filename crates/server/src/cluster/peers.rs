//! Connecting to another node. A connection starts with that node's key and an errand, each a frame of JSON.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Request, Response};
use bytes::Bytes;
use hyper_util::rt::TokioIo;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use super::{Ask, Cluster, ClusterConfig, NodeId, Stage};
use crate::http::Entrance;
use crate::{StartError, StoreError};

const CONNECT_PATIENCE: Duration = Duration::from_secs(1);
const ASK_PATIENCE: Duration = Duration::from_secs(6);
const HTTP_PATIENCE: Duration = Duration::from_secs(40);
pub(super) const MOST_FRAME_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
pub(super) enum Errand {
    /// All that the client has sent since its handshake follows.
    Socket {
        entrance: Entrance,
        game: String,
        client: IpAddr,
        stage: Stage,
    },
    /// One HTTP request follows.
    Http(Service),
    Ask {
        game: String,
        ask: Ask,
    },
    /// The archive follows, with this many bytes.
    Deploy {
        game: String,
        leader: NodeId,
        is_rollback: bool,
        bytes: usize,
    },
}

/// The routes that a node answers for the others, which have checked the caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Service {
    Mcp,
    Owner,
}

/// Also returns the address for other nodes.
pub(super) async fn listen(
    config: &ClusterConfig,
    pool: &PgPool,
) -> Result<(TcpListener, String), StartError> {
    let seen_as = sqlx::query_scalar("SELECT host(inet_client_addr())").fetch_one(pool).await;
    let seen_as: Option<String> = seen_as.map_err(StoreError::from)?;
    let own = seen_as.and_then(|ip| ip.parse().ok()).unwrap_or(IpAddr::from(Ipv4Addr::LOCALHOST));
    let address = config.peer_listen.unwrap_or((own, 0).into());
    let failed = |error| StartError::Peers { address, error };
    let listener = crate::server::listen(address).map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    let reached =
        if bound.ip().is_unspecified() { SocketAddr::new(own, bound.port()) } else { bound };
    Ok((listener, config.peer_address.clone().unwrap_or(reached.to_string())))
}

pub(super) fn frame(value: &impl Serialize) -> Vec<u8> {
    let json = serde_json::to_vec(value).expect("it is plain data");
    [&(json.len() as u32).to_be_bytes(), &json[..]].concat()
}

pub(super) async fn read<T: DeserializeOwned>(
    from: &mut TcpStream,
    most_bytes: usize,
) -> io::Result<T> {
    let length = from.read_u32().await? as usize;
    let mut json = vec![0; length.min(most_bytes)];
    from.read_exact(&mut json).await?;
    Ok(serde_json::from_slice(&json)?)
}

impl Cluster {
    pub fn offer(&self, service: Service, router: Router) {
        self.routers.lock().insert(service, router);
    }

    pub(super) async fn dial(
        &self,
        node: NodeId,
        errand: &Errand,
        more: &[u8],
    ) -> io::Result<TcpStream> {
        let member = self.member(node).await.ok_or(io::ErrorKind::NotFound)?;
        let connected =
            async { timeout(CONNECT_PATIENCE, TcpStream::connect(&member.address)).await? }.await;
        let mut stream = connected.inspect_err(|error| {
            if !self.is_silent(node) {
                tracing::warn!("cannot reach the node at {}: {error}", member.address);
            }
            self.note_silence(node);
        })?;
        stream.set_nodelay(true)?;
        let opening = [&frame(&member.key), &frame(errand), more].concat();
        self.within(node, Duration::MAX, stream.write_all(&opening)).await?;
        Ok(stream)
    }

    /// It fails as soon as that node has lost its lease.
    pub(super) async fn within<T>(
        &self,
        node: NodeId,
        patience: Duration,
        work: impl Future<Output = io::Result<T>>,
    ) -> io::Result<T> {
        tokio::select! {
            biased;
            outcome = timeout(patience, work) => outcome.inspect_err(|_| self.note_silence(node))?,
            () = self.until_gone(node) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    pub async fn ask<T: DeserializeOwned>(
        &self,
        node: NodeId,
        game: &str,
        ask: Ask,
    ) -> io::Result<T> {
        let mut stream = self.dial(node, &Errand::Ask { game: game.into(), ask }, &[]).await?;
        self.within(node, ASK_PATIENCE, read(&mut stream, MOST_FRAME_BYTES)).await
    }

    pub async fn forward(
        &self,
        node: NodeId,
        service: Service,
        request: Request<Bytes>,
    ) -> io::Result<Response<Bytes>> {
        let stream = TokioIo::new(self.dial(node, &Errand::Http(service), &[]).await?);
        let exchange = async {
            let (mut sender, connection) =
                hyper::client::conn::http1::handshake(stream).await.map_err(io::Error::other)?;
            tokio::spawn(connection);
            let (parts, body) = sender
                .send_request(request.map(Body::from))
                .await
                .map_err(io::Error::other)?
                .into_parts();
            Ok(Response::from_parts(
                parts,
                to_bytes(Body::new(body), MOST_FRAME_BYTES).await.map_err(io::Error::other)?,
            ))
        };
        self.within(node, HTTP_PATIENCE, exchange).await
    }
}
