//! Closes sockets on the HTTP runtime, so that a worker never waits for a peer.

use std::time::Duration;

use tickroom_room::Refusal;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio_util::task::TaskTracker;
use tungstenite::protocol::frame::coding::CloseCode;

use super::framing::{BINARY, CLOSE, write_frame};
use crate::guard::Pass;
use crate::tls::{Session, Transport};

/// How long a peer has to take its last message and hang up.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Farewells {
    runtime: Handle,
    tasks: TaskTracker,
}

impl Farewells {
    pub fn new(runtime: Handle) -> Farewells {
        Farewells { runtime, tasks: TaskTracker::new() }
    }

    /// `unsent` is the rest of a write, as it goes on the wire, and has to go first.
    pub fn say(
        &self,
        (stream, tls): (std::net::TcpStream, Option<Session>),
        mut unsent: Vec<u8>,
        refusal: Option<Refusal>,
        pass: Pass,
    ) {
        let mut last = Vec::new();
        if let Some(refusal) = refusal {
            let mut message = Vec::new();
            refusal.encode(&mut message);
            write_frame(BINARY, &message, &mut last);
        }
        write_frame(CLOSE, &u16::from(CloseCode::Normal).to_be_bytes(), &mut last);
        if tls.is_none_or(|session| session.seal_last(&mut last).is_ok()) {
            unsent.append(&mut last);
        }
        let farewell = async move {
            if let Ok(stream) = TcpStream::from_std(stream) {
                hang_up(Transport::Left(stream), &unsent).await;
            }
            // A socket counts for as long as it holds a descriptor.
            drop(pass);
        };
        self.tasks.spawn_on(farewell, &self.runtime);
    }

    pub async fn finish(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}

pub(crate) async fn hang_up(mut stream: Transport, last_bytes: &[u8]) {
    let parting = async {
        stream.write_all(last_bytes).await?;
        stream.shutdown().await?;
        // Closing with input unread resets the connection, and a reset can discard the refusal before
        // the peer has read it.
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    tokio::time::timeout(LINGER, parting).await.ok();
}
