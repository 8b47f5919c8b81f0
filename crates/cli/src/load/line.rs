//! An open WebSocket that costs one call to read and one to write. tungstenite's own would read
//! again to learn that there is no more, and keep a large buffer for each socket.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::TcpStream;

use rustls::ClientConnection;
use tickroom_room::Time;
use tickroom_server::clock;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};

use super::stamps;

/// What a socket keeps of the space that a first, whole snapshot took.
const KEPT_BYTES: usize = 8 * 1024;

pub struct Line {
    stream: TcpStream,
    tls: Option<Box<ClientConnection>>,
    unparsed: Vec<u8>,
    unsent: Vec<u8>,
    read_at: Time,
}

/// When the bytes of one read came.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// None of them had come by this time.
    pub after: Time,
    pub last: Time,
}

impl Line {
    pub fn open(stream: TcpStream, tls: Option<Box<ClientConnection>>) -> io::Result<Line> {
        stamps::configure(&stream)?;
        Ok(Line { stream, tls, unparsed: Vec::new(), unsent: Vec::new(), read_at: clock::now() })
    }

    /// Passes on each whole message. An error means that the connection is over.
    pub fn receive(
        &mut self,
        buffer: &mut [u8],
        mut deliver: impl FnMut(&[u8]),
    ) -> io::Result<Arrival> {
        let after = self.read_at;
        loop {
            let (length, age) = match stamps::receive(&self.stream, buffer) {
                Ok((0, _)) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(error) if is_transient(&error) => (0, None),
                read => read?,
            };
            let now = clock::now();
            self.read_at = now;
            self.take_in(&buffer[..length])?;
            self.parse(&mut deliver)?;
            if length < buffer.len() {
                let last =
                    age.map_or(after.0.midpoint(now.0), |age| now.0 - age.as_micros() as i64);
                return Ok(Arrival { after, last: Time(last).max(after) });
            }
        }
    }

    fn take_in(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        let Some(tls) = &mut self.tls else { return self.unparsed.write_all(bytes) };
        while !bytes.is_empty() && tls.read_tls(&mut bytes)? > 0 {
            let ready = tls.process_new_packets().map_err(io::Error::other)?;
            let mut plain = tls.reader().take(ready.plaintext_bytes_to_read() as u64);
            plain.read_to_end(&mut self.unparsed)?;
        }
        Ok(())
    }

    fn parse(&mut self, deliver: &mut impl FnMut(&[u8])) -> io::Result<()> {
        let mut rest = &self.unparsed[..];
        loop {
            let mut cursor = Cursor::new(rest);
            let frame = FrameHeader::parse(&mut cursor).map_err(io::Error::other)?;
            let Some((header, length)) = frame else { break };
            let behind_header = &rest[cursor.position() as usize..];
            let Some((payload, next)) = behind_header.split_at_checked(length as usize) else {
                break;
            };
            match header.opcode {
                OpCode::Data(Data::Binary) if header.is_final => deliver(payload),
                OpCode::Control(Control::Ping) => {
                    write_frame(OpCode::Control(Control::Pong), payload, &mut self.unsent);
                }
                _ => return Err(ErrorKind::ConnectionAborted.into()),
            }
            rest = next;
        }
        self.unparsed.drain(..self.unparsed.len() - rest.len());
        if self.unparsed.is_empty() {
            self.unparsed.shrink_to(KEPT_BYTES);
        }
        Ok(())
    }

    pub fn queue(&mut self, message: &[u8]) {
        write_frame(OpCode::Data(Data::Binary), message, &mut self.unsent);
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let Line { stream, unsent, .. } = self;
        let written = match &mut self.tls {
            None if unsent.is_empty() => Ok(()),
            None => stream.write(unsent).map(|length| drop(unsent.drain(..length))),
            Some(tls) => {
                let length = tls.writer().write(unsent)?;
                unsent.drain(..length);
                tls.write_tls(stream).map(drop)
            }
        };
        written.or_else(|error| if is_transient(&error) { Ok(()) } else { Err(error) })
    }
}

fn write_frame(opcode: OpCode, payload: &[u8], out: &mut Vec<u8>) {
    let mask = fastrand::u32(..).to_le_bytes();
    let header = FrameHeader { opcode, mask: Some(mask), ..FrameHeader::default() };
    header.format(payload.len() as u64, out).expect("a vector takes any bytes");
    out.extend(payload.iter().zip(mask.iter().cycle()).map(|(byte, mask)| byte ^ mask));
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
