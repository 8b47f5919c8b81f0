//! A WebSocket while the HTTP runtime still has it.

use std::io::{self, ErrorKind};
use std::time::Duration;

use bytes::Bytes;
use socket2::SockRef;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::framing::{Framing, TEXT, write_frame};
use super::{Ended, Farewells, Pulse, Socket, os};
use crate::clock;

pub(crate) struct Opening {
    stream: TcpStream,
    framing: Framing,
    unsent: Vec<u8>,
}

impl Opening {
    pub fn new(stream: TcpStream, already_read: &[u8]) -> io::Result<Opening> {
        os::configure(SockRef::from(&stream))?;
        Ok(Opening { stream, framing: Framing::new(already_read.to_vec()), unsent: Vec::new() })
    }

    /// Waits for a binary message, and answers pings meanwhile. Nothing is lost if it is cancelled,
    /// and whatever follows the message stays in the framing or the kernel.
    pub async fn receive(&mut self) -> Result<Bytes, Ended> {
        loop {
            // One read a turn, so that a peer that floods cannot keep the thread to itself.
            let mut turn = Some(&self.stream);
            let read = |into: &mut [u8]| turn.take().ok_or(ErrorKind::WouldBlock)?.try_read(into);
            if let Some(message) = self.framing.next_message(read)? {
                return Ok(message);
            }
            self.framing.take_pong(&mut self.unsent);
            self.flush().await?;
            tokio::task::coop::consume_budget().await;
            self.stream.readable().await?;
        }
    }

    pub async fn send_text(&mut self, text: &str) -> io::Result<()> {
        write_frame(TEXT, text.as_bytes(), &mut self.unsent);
        self.flush().await
    }

    /// Takes the socket off the runtime's poller, so that its messages wake no thread.
    pub fn detach(self, silence_timeout: Duration, farewells: Farewells) -> io::Result<Socket> {
        Ok(Socket {
            stream: self.stream.into_std()?,
            framing: self.framing,
            unsent: self.unsent,
            pulse: Pulse::HeardAt(clock::now()),
            ping_after: silence_timeout / 3,
            farewells,
        })
    }

    async fn flush(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            let written = self.stream.write(&self.unsent).await?;
            self.unsent.drain(..written);
        }
        Ok(())
    }
}
