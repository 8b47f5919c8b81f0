//! A player's socket as its worker uses it: never blocking, one read and one write a tick.

mod farewell;
mod framing;
#[cfg(target_os = "linux")]
mod linux;
mod meter;
mod opening;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;
mod stream;

use std::io::{self, ErrorKind};
use std::task::Waker;
use std::time::Duration;

use tickroom_room::{Refusal, Time};

pub(crate) use self::farewell::{Farewells, hang_up};
pub(crate) use self::framing::Ended;
use self::framing::{BINARY, Framing, PING, read_or_block, write_frame};
#[cfg(target_os = "linux")]
use self::linux as os;
pub(crate) use self::opening::Opening;
pub(crate) use self::os::MAX_READ_GAP;
#[cfg(not(target_os = "linux"))]
use self::portable as os;
use self::stream::Stream;
use crate::clock;
use crate::guard::Pass;
use crate::tls::Session;

/// The most that one read takes. The rest waits in the kernel, and TCP holds the sender back.
const MAX_READ_BYTES: usize = 16 * 1024;

/// One worker's scratch space. Sockets share it, so it stays in cache and an idle one holds none.
pub(crate) struct Buffers {
    incoming: Box<[u8]>,
    /// For a caller to gather messages in.
    pub messages: Vec<u8>,
    outgoing: Vec<u8>,
}

impl Buffers {
    pub fn new() -> Buffers {
        let incoming = vec![0; MAX_READ_BYTES].into();
        Buffers { incoming, messages: Vec::new(), outgoing: Vec::new() }
    }
}

/// When a room's sockets are being read, and when they were read before.
pub(crate) struct Reading {
    pub now: Time,
    previous: Time,
    #[cfg(target_os = "linux")]
    wall_clock: std::time::SystemTime,
}

impl Reading {
    pub fn since(previous: Time) -> Reading {
        Reading {
            #[cfg(target_os = "linux")]
            wall_clock: std::time::SystemTime::now(),
            now: clock::now(),
            previous,
        }
    }
}

enum Pulse {
    HeardAt(Time),
    /// The wait is counted from the ping, so a stall of our own drops nobody.
    Pinged {
        at: Time,
        written: bool,
    },
}

pub(crate) struct Socket {
    stream: Stream,
    tls: Option<Session>,
    framing: Framing,
    /// The tail of one write that the kernel did not take. With TLS it is already sealed.
    unsent: Vec<u8>,
    pulse: Pulse,
    /// A third of the silence that ends the socket.
    ping_after: Duration,
    farewells: Farewells,
    pass: Pass,
}

impl Socket {
    /// Makes it one that can wake a `bell`.
    pub fn watched(self) -> io::Result<Socket> {
        Ok(Socket { stream: self.stream.watched()?, ..self })
    }

    /// Reads once, and passes on each whole message with the time it arrived. With a `bell`, it reads
    /// only if something has come, and wakes that when more does.
    pub fn receive(
        &mut self,
        (reading, bell): (&Reading, Option<&Waker>),
        buffers: &mut Buffers,
        mut deliver: impl FnMut(Time, &[u8]),
    ) -> Result<(), Ended> {
        let received = match bell.is_none_or(|bell| self.stream.is_readable(bell)) {
            true => os::receive(self.stream.get(), &mut buffers.incoming, reading),
            false => Err(ErrorKind::WouldBlock.into()),
        };
        let (length, arrived) = match received {
            Ok((0, _)) => return Err(Ended(None)),
            Ok(received) => received,
            Err(error) if is_transient(&error) => (0, reading.now),
            Err(error) => return Err(error.into()),
        };
        // Asking again is what sets the bell for the next time.
        if let Some(bell) = bell.filter(|bell| self.stream.is_readable(bell)) {
            bell.wake_by_ref();
        }

        // Even with nothing new there can be messages that came in behind the hello.
        let mut unread = &buffers.incoming[..length];
        let mut read = |into: &mut [u8]| match &mut self.tls {
            Some(session) => session.open(&mut unread, into),
            None => read_or_block(&mut unread, into),
        };
        while let Some(message) = self.framing.next_message(reading.now, &mut read)? {
            deliver(arrived, &message);
        }

        if length > 0 {
            self.pulse = Pulse::HeardAt(reading.now);
        }
        self.check_pulse(reading.now)
    }

    /// Writes once. A socket that is backed up must be given no messages, which is empty ones.
    pub fn send(&mut self, messages: [&[u8]; 3], buffers: &mut Buffers) -> Result<(), Ended> {
        if !self.unsent.is_empty() {
            let written = self.write(&self.unsent)?;
            if written > 0 {
                self.unsent = self.unsent.split_off(written);
            }
            return Ok(());
        }

        let outgoing = &mut buffers.outgoing;
        outgoing.clear();
        for message in messages.into_iter().filter(|message| !message.is_empty()) {
            write_frame(BINARY, message, outgoing);
        }
        self.framing.take_pong(outgoing);
        if let Pulse::Pinged { written: written @ false, .. } = &mut self.pulse {
            write_frame(PING, &[], outgoing);
            *written = true;
        }
        if !outgoing.is_empty() {
            if let Some(session) = &mut self.tls {
                session.seal(outgoing)?;
            }
            let written = self.write(outgoing)?;
            self.unsent.extend_from_slice(&outgoing[written..]);
        }
        Ok(())
    }

    pub fn is_backed_up(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Sends the refusal, if any, and closes. Returns at once.
    pub fn close(self, refusal: Option<Refusal>) {
        if let Ok(stream) = self.stream.into_inner() {
            self.farewells.say((stream, self.tls), self.unsent, refusal, self.pass);
        }
    }

    fn check_pulse(&mut self, now: Time) -> Result<(), Ended> {
        match self.pulse {
            Pulse::HeardAt(at) if clock::between(at, now) >= self.ping_after => {
                self.pulse = Pulse::Pinged { at: now, written: false };
                Ok(())
            }
            Pulse::Pinged { at, .. } if clock::between(at, now) >= self.ping_after * 2 => {
                Err(Ended(Some(Refusal::TimedOut)))
            }
            _ => Ok(()),
        }
    }

    fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        match os::send(self.stream.get(), bytes) {
            Err(error) if is_transient(&error) => Ok(0),
            result => result,
        }
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    /// The two ends of a loopback connection: the client's, then the server's.
    pub fn pair() -> (TcpStream, TcpStream) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        (client, listener.accept().unwrap().0)
    }
}
