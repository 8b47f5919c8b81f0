//! A WebSocket while the HTTP runtime still has it.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use socket2::SockRef;
use tickroom_room::Refusal;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf, split};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::farewell::hang_up;
use super::framing::{BINARY, Framing, TEXT, write_frame};
use super::{Ended, Farewells, Pulse, Socket, Stream, os};
use crate::clock;
use crate::guard::Pass;
use crate::tls::{self, Transport};

pub(crate) struct Opening {
    pub pass: Pass,
    stream: Transport,
    framing: Framing,
    unsent: Vec<u8>,
    /// All that the client has sent, until it is first answered.
    tape: Option<Vec<u8>>,
    peeked: Option<Result<Bytes, Ended>>,
}

impl Opening {
    pub fn new(stream: Transport, already_read: &[u8], pass: Pass) -> io::Result<Opening> {
        os::configure(SockRef::from(tls::tcp_of(&stream)))?;
        let framing = Framing::new(already_read.to_vec(), pass.limits());
        Ok(Opening {
            pass,
            stream,
            framing,
            unsent: Vec::new(),
            tape: Some(already_read.to_vec()),
            peeked: None,
        })
    }

    /// Waits for a binary message, and answers pings meanwhile. Nothing is lost if it is cancelled,
    /// and whatever follows the message stays in the framing or the kernel.
    pub async fn receive(&mut self) -> Result<Bytes, Ended> {
        if let Some(peeked) = self.peeked.take() {
            return peeked;
        }
        loop {
            if let Some(message) = poll_fn(|context| self.poll_turn(context)).await? {
                return Ok(message);
            }
            self.framing.take_pong(&mut self.unsent);
            self.flush().await?;
            tokio::task::coop::consume_budget().await;
        }
    }

    /// One read a turn, so that a peer that floods cannot keep the thread to itself.
    fn poll_turn(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Bytes>, Ended>> {
        let (mut turn, mut is_waiting) = (Some(&mut self.stream), false);
        let read = |into: &mut [u8]| {
            let (stream, mut into) =
                (turn.take().ok_or(ErrorKind::WouldBlock)?, ReadBuf::new(into));
            is_waiting = Pin::new(stream).poll_read(context, &mut into)?.is_pending();
            if is_waiting {
                return Err(ErrorKind::WouldBlock.into());
            }
            self.tape.iter_mut().for_each(|tape| tape.extend_from_slice(into.filled()));
            Ok(into.filled().len())
        };
        match self.framing.next_message(clock::now(), read) {
            Ok(None) if is_waiting && !self.framing.owes_pong() && self.unsent.is_empty() => {
                Poll::Pending
            }
            next => Poll::Ready(next),
        }
    }

    /// The next message, which is still to be received.
    pub async fn peek(&mut self, patience: Duration) -> Option<Bytes> {
        let next = timeout(patience, self.receive())
            .await
            .unwrap_or_else(|_| Err(Refusal::TimedOut.into()));
        self.peeked.insert(next).as_ref().ok().cloned()
    }

    pub fn tape(&self) -> &[u8] {
        self.tape.as_deref().unwrap_or_default()
    }

    /// Copies bytes to and from `peer` until either hangs up, or `ended` comes.
    pub async fn splice(self, mut peer: TcpStream, ended: impl Future<Output = ()>) {
        let Opening { pass: _counted, mut stream, .. } = self;
        let ((from_client, to_client), (from_peer, to_peer)) = (split(&mut stream), peer.split());
        // What the peer has sent last, such as a refusal, must not be lost to a failed write to it.
        let up = async {
            if pass_on(from_client, to_peer, 512).await.is_err() {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        };
        tokio::select! {
            () = up => {}
            _ = pass_on(from_peer, to_client, 4096) => {}
            () = ended => {}
        }
        drop(peer);
        hang_up(stream, &[]).await;
    }

    /// From now on a text message is received as its bytes.
    pub fn take_text(&mut self) {
        self.framing.takes_text = true;
    }

    pub async fn send_text(&mut self, text: &str) -> io::Result<()> {
        write_frame(TEXT, text.as_bytes(), &mut self.unsent);
        self.send_raw(&[]).await
    }

    pub async fn send_binary(&mut self, bytes: &[u8]) -> io::Result<()> {
        write_frame(BINARY, bytes, &mut self.unsent);
        self.send_raw(&[]).await
    }

    pub async fn send_raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.unsent.extend_from_slice(bytes);
        self.tape = None;
        self.flush().await
    }

    pub fn close_with_text(mut self, text: Option<String>, farewells: &Farewells) {
        text.iter().for_each(|text| write_frame(TEXT, text.as_bytes(), &mut self.unsent));
        self.close(None, farewells);
    }

    pub fn close(mut self, refusal: Option<Refusal>, farewells: &Farewells) {
        if let Ok(stream) = tls::detach(self.stream, &mut self.unsent) {
            farewells.say(stream, self.unsent, refusal, self.pass);
        }
    }

    /// Takes the socket off the runtime's poller, so that its messages wake no thread.
    pub fn detach(mut self, silence_timeout: Duration, farewells: Farewells) -> io::Result<Socket> {
        let (stream, tls) = tls::detach(self.stream, &mut self.unsent)?;
        Ok(Socket {
            stream: Stream::Polled(stream),
            tls,
            framing: self.framing,
            unsent: self.unsent,
            pulse: Pulse::HeardAt(clock::now()),
            ping_after: silence_timeout / 3,
            farewells,
            pass: self.pass,
        })
    }

    async fn flush(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            let written = self.stream.write(&self.unsent).await?;
            self.unsent.drain(..written);
        }
        self.stream.flush().await
    }
}

/// Copies until `from` ends or fails, and fails if `to` does. Each piece is flushed before the next is
/// read, so TLS's buffer holds nothing back and queues nothing for a slow reader.
async fn pass_on(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    piece_bytes: usize,
) -> io::Result<()> {
    let mut piece = vec![0; piece_bytes];
    while let Ok(length @ 1..) = from.read(&mut piece).await {
        to.write_all(&piece[..length]).await?;
        to.flush().await?;
    }
    Ok(())
}
