//! A WebSocket while the HTTP runtime still has it.

use std::io::{self, ErrorKind};
use std::time::Duration;

use bytes::Bytes;
use socket2::SockRef;
use tickroom_room::Refusal;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::framing::{BINARY, Framing, TEXT, write_frame};
use super::{Ended, Farewells, Pulse, Socket, Stream, os};
use crate::clock;
use crate::guard::Pass;

pub(crate) struct Opening {
    pub pass: Pass,
    stream: TcpStream,
    framing: Framing,
    unsent: Vec<u8>,
}

impl Opening {
    pub fn new(stream: TcpStream, already_read: &[u8], pass: Pass) -> io::Result<Opening> {
        os::configure(SockRef::from(&stream))?;
        let framing = Framing::new(already_read.to_vec(), pass.limits());
        Ok(Opening { pass, stream, framing, unsent: Vec::new() })
    }

    /// Waits for a binary message, and answers pings meanwhile. Nothing is lost if it is cancelled,
    /// and whatever follows the message stays in the framing or the kernel.
    pub async fn receive(&mut self) -> Result<Bytes, Ended> {
        loop {
            // One read a turn, so that a peer that floods cannot keep the thread to itself.
            let mut turn = Some(&self.stream);
            let read = |into: &mut [u8]| turn.take().ok_or(ErrorKind::WouldBlock)?.try_read(into);
            if let Some(message) = self.framing.next_message(clock::now(), read)? {
                return Ok(message);
            }
            self.framing.take_pong(&mut self.unsent);
            self.flush().await?;
            tokio::task::coop::consume_budget().await;
            self.stream.readable().await?;
        }
    }

    /// From now on a text message is received as its bytes.
    pub fn take_text(&mut self) {
        self.framing.takes_text = true;
    }

    pub async fn send_text(&mut self, text: &str) -> io::Result<()> {
        write_frame(TEXT, text.as_bytes(), &mut self.unsent);
        self.flush().await
    }

    pub async fn send_binary(&mut self, bytes: &[u8]) -> io::Result<()> {
        write_frame(BINARY, bytes, &mut self.unsent);
        self.flush().await
    }

    pub fn close_with_text(mut self, text: Option<String>, farewells: &Farewells) {
        text.iter().for_each(|text| write_frame(TEXT, text.as_bytes(), &mut self.unsent));
        self.close(None, farewells);
    }

    pub fn close(self, refusal: Option<Refusal>, farewells: &Farewells) {
        if let Ok(stream) = self.stream.into_std() {
            farewells.say(stream, self.unsent, refusal, self.pass);
        }
    }

    /// Takes the socket off the runtime's poller, so that its messages wake no thread.
    pub fn detach(self, silence_timeout: Duration, farewells: Farewells) -> io::Result<Socket> {
        Ok(Socket {
            stream: Stream::Polled(self.stream.into_std()?),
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
        Ok(())
    }
}
