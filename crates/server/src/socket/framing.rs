//! WebSocket framing with no socket of its own, so that one state can follow a connection from the
//! HTTP runtime to a worker.
//!
//! tungstenite checks, unmasks and reassembles what comes in. It hands out slices of one small
//! buffer and reuses it once they are dropped, so a message costs no allocation. Outgoing frames
//! take only their header from it: its write buffer would keep the size of the largest snapshot,
//! in every socket.

use std::io::{self, ErrorKind, Read, Write};

use bytes::Bytes;
use tickroom_room::{Refusal, Time};
use tungstenite::error::ProtocolError;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};
use tungstenite::{Error, Message};

use super::meter::Meter;
use crate::guard::Limits;

/// Holds several input frames. tungstenite's default is 128 KiB a socket.
const READ_BUFFER_BYTES: usize = 256;

pub(crate) const BINARY: OpCode = OpCode::Data(Data::Binary);
pub(crate) const TEXT: OpCode = OpCode::Data(Data::Text);
pub(crate) const PING: OpCode = OpCode::Control(Control::Ping);
pub(crate) const CLOSE: OpCode = OpCode::Control(Control::Close);

/// The connection is over. Holds what to tell the peer, if the fault was theirs.
#[derive(Debug)]
pub(crate) struct Ended(pub Option<Refusal>);

impl From<io::Error> for Ended {
    fn from(_: io::Error) -> Ended {
        Ended(None)
    }
}

impl From<Refusal> for Ended {
    fn from(refusal: Refusal) -> Ended {
        Ended(Some(refusal))
    }
}

pub(crate) struct Framing {
    context: WebSocketContext,
    meter: Meter,
    /// The answer to the peer's latest ping. Earlier ones need none, so pings cannot pile up.
    pong: Vec<u8>,
    /// Whether a text message counts as one of bytes, and not as a mistake.
    pub takes_text: bool,
}

impl Framing {
    pub fn new(already_read: Vec<u8>, limits: &Limits) -> Framing {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_message_size(Some(limits.message_bytes))
            .max_frame_size(Some(limits.message_bytes));
        let context =
            WebSocketContext::from_partially_read(already_read, Role::Server, Some(config));
        Framing { context, meter: Meter::new(limits), pong: Vec::new(), takes_text: false }
    }

    /// The next binary message, or `None` once `read` reports `WouldBlock`.
    pub fn next_message(
        &mut self,
        now: Time,
        read: impl FnMut(&mut [u8]) -> io::Result<usize>,
    ) -> Result<Option<Bytes>, Ended> {
        let mut pipe = Pipe { read, bytes_read: 0, written: &mut self.pong };
        loop {
            let result = self.context.read(&mut pipe);
            if pipe.bytes_read > 0 {
                self.meter.count_bytes(std::mem::take(&mut pipe.bytes_read), now)?;
            }
            if result.is_ok() {
                self.meter.count_message(now)?;
            }
            return match result {
                Ok(Message::Binary(message)) => Ok(Some(message)),
                Ok(Message::Text(text)) if self.takes_text => Ok(Some(text.into())),
                Ok(Message::Ping(_) | Message::Pong(_)) => continue,
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
                Ok(Message::Close(_))
                | Err(
                    Error::Io(_) | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake),
                ) => Err(Ended(None)),
                Err(Error::Capacity(_)) => Err(Refusal::TooLarge.into()),
                Ok(_) | Err(_) => Err(Refusal::BadMessage.into()),
            };
        }
    }

    pub fn owes_pong(&self) -> bool {
        !self.pong.is_empty()
    }

    /// Moves the pong that the peer is owed, if any, to `out`.
    pub fn take_pong(&mut self, out: &mut Vec<u8>) {
        out.append(&mut self.pong);
    }
}

/// Reads from bytes that are already in memory, for [`Framing::next_message`]. Their end is not the
/// end of the connection.
pub(crate) fn read_or_block(from: &mut &[u8], into: &mut [u8]) -> io::Result<usize> {
    if from.is_empty() { Err(ErrorKind::WouldBlock.into()) } else { from.read(into) }
}

pub(crate) fn write_frame(opcode: OpCode, payload: &[u8], out: &mut Vec<u8>) {
    let header = FrameHeader { opcode, ..FrameHeader::default() };
    header.format(payload.len() as u64, out).expect("a vector takes any write");
    out.extend_from_slice(payload);
}

struct Pipe<'a, R> {
    read: R,
    bytes_read: usize,
    written: &'a mut Vec<u8>,
}

impl<R: FnMut(&mut [u8]) -> io::Result<usize>> Read for Pipe<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.read)(buffer).inspect(|length| self.bytes_read += length)
    }
}

impl<R> Write for Pipe<'_, R> {
    /// tungstenite writes each pong whole and by itself.
    fn write(&mut self, frame: &[u8]) -> io::Result<usize> {
        frame.clone_into(self.written);
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutation::mutants;

    /// A frame from a client, whose mask of zeroes leaves the payload as it is.
    fn masked(opcode: OpCode, payload: &[u8]) -> Vec<u8> {
        let header = FrameHeader { opcode, mask: Some([0; 4]), ..FrameHeader::default() };
        let mut frame = Vec::new();
        header.format(payload.len() as u64, &mut frame).unwrap();
        [&frame, payload].concat()
    }

    fn framing() -> Framing {
        Framing::new(Vec::new(), &Limits::default())
    }

    fn feed(framing: &mut Framing, mut bytes: &[u8]) -> Option<Bytes> {
        framing.next_message(Time(0), |into| read_or_block(&mut bytes, into)).unwrap()
    }

    #[test]
    fn messages_reuse_one_small_buffer() {
        let (mut framing, frame) = (framing(), masked(BINARY, b"an input"));
        let addresses = (0..5000).map(|_| feed(&mut framing, &frame).unwrap().as_ptr().addr());
        let addresses: std::collections::BTreeSet<usize> = addresses.collect();
        assert!(addresses.last().unwrap() - addresses.first().unwrap() < READ_BUFFER_BYTES);
    }

    #[test]
    fn a_flood_of_pings_is_owed_one_pong() {
        let mut framing = framing();
        let pings: Vec<u8> = (0..=200).flat_map(|count| masked(PING, &[count])).collect();
        assert_eq!(feed(&mut framing, &pings), None);

        let mut owed = Vec::new();
        framing.take_pong(&mut owed);
        assert_eq!(owed, [0x8a, 1, 200]);
    }

    /// The messages in a stream, how it ended if it did, and the pong owed if it did not.
    type Outcome = (Vec<Bytes>, Result<Vec<u8>, Option<Refusal>>);

    /// `early` came with the handshake, and the rest comes in `pieces`.
    fn read_all<'b>(early: &[u8], pieces: impl Iterator<Item = &'b [u8]>) -> Outcome {
        let limits = Limits { message_bytes: 300, ..Limits::default() };
        let (mut framing, mut messages) = (Framing::new(early.to_vec(), &limits), Vec::new());
        for mut piece in pieces.chain([&[][..]]) {
            loop {
                match framing.next_message(Time(0), |into| read_or_block(&mut piece, into)) {
                    Ok(Some(message)) => messages.push(message),
                    Ok(None) => break,
                    Err(Ended(refusal)) => return (messages, Err(refusal)),
                }
            }
        }
        (messages, Ok(framing.pong))
    }

    #[test]
    fn a_mutated_stream_is_bounded_and_reads_the_same_however_it_is_cut() {
        let mut first_half = masked(BINARY, &[7; 130]);
        first_half[0] &= 0x7f;
        let valid = [
            masked(BINARY, b"hello"),
            first_half,
            masked(PING, b"there?"),
            masked(OpCode::Data(Data::Continue), b"the rest"),
            masked(BINARY, b"input"),
        ];
        let mut endings = std::collections::BTreeSet::new();
        for (seed, stream) in mutants(&valid.concat(), 10_000) {
            let whole = read_all(&[], [&stream[..]].into_iter());
            let (early, rest) = stream.split_at(seed as usize % (stream.len() + 1));
            assert_eq!(read_all(early, rest.chunks(1 + seed as usize % 23)), whole, "seed {seed}");

            let (messages, ending) = whole;
            assert!(messages.iter().all(|message| message.len() <= 300), "seed {seed}");
            endings.insert(match ending {
                Ok(pong) if pong.is_empty() || pong.len() == 2 + usize::from(pong[1]) => {
                    "open".into()
                }
                Ok(pong) => panic!("seed {seed} is owed {pong:?}, which is not one frame"),
                Err(refusal) => {
                    refusal.map_or("closed".into(), |refusal| refusal.code().to_owned())
                }
            });
        }
        assert_eq!(Vec::from_iter(endings), ["bad-message", "closed", "open", "too-large"]);
    }
}
