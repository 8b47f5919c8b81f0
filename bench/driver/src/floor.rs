//! The floor's server: one read and one write a socket a tick, on one thread, and no game.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::protocol::frame::{Frame, FrameHeader};

use crate::players::{STATE_PATCH, sleep_until};

/// About the size of a small room's snapshot. Sizes this small do not change what a write costs.
const SNAPSHOT_BYTES: usize = 60;

static INPUTS_READ: AtomicU64 = AtomicU64::new(0);

/// Waits for `players` sockets, then ticks until it is killed or one of them closes.
pub fn serve(players: u32, tick_rate: u32) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    println!("{}", json!({ "listening": listener.local_addr()? }));
    let mut sockets =
        (0..players).map(|_| Socket::accept(&listener)).collect::<Result<Vec<_>>>()?;
    thread::spawn(answer_census);

    let mut snapshot = Vec::new();
    Frame::message(vec![STATE_PATCH; SNAPSHOT_BYTES], OpCode::Data(Data::Binary), true)
        .format(&mut snapshot)?;
    let mut scratch = [0; 4096];
    let mut next_tick_at = Instant::now();
    loop {
        next_tick_at += Duration::from_secs(1) / tick_rate;
        sleep_until(next_tick_at);
        // A game needs everyone's input before it has anything to write.
        for socket in &mut sockets {
            INPUTS_READ.fetch_add(socket.read_frames(&mut scratch)?, Ordering::Relaxed);
        }
        for socket in &mut sockets {
            socket.stream.write_all(&snapshot)?;
        }
    }
}

fn answer_census() {
    for _ in io::stdin().lines().map_while(Result::ok) {
        println!("{}", json!({ "inputs": INPUTS_READ.load(Ordering::Relaxed) }));
    }
}

/// A bare stream after the handshake: tungstenite would read again to learn that there is no more.
struct Socket {
    stream: TcpStream,
    unparsed: Vec<u8>,
}

impl Socket {
    fn accept(listener: &TcpListener) -> Result<Socket> {
        let stream = tungstenite::accept(listener.accept()?.0)?.into_inner();
        stream.set_nodelay(true)?;
        stream.set_nonblocking(true)?;
        Ok(Socket { stream, unparsed: Vec::new() })
    }

    /// Makes one read, and returns the number of frames that it completed.
    fn read_frames(&mut self, scratch: &mut [u8]) -> Result<u64> {
        let length = match self.stream.read(scratch) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(0),
            read => read?,
        };
        ensure!(length > 0, "a player left the floor's server");
        self.unparsed.extend_from_slice(&scratch[..length]);
        take_frames(&mut self.unparsed)
    }
}

/// Removes the whole frames at the start of `bytes`, and counts them.
fn take_frames(bytes: &mut Vec<u8>) -> Result<u64> {
    let mut cursor = Cursor::new(&*bytes);
    let (mut frames, mut taken) = (0, 0);
    while let Some((_, payload_length)) = FrameHeader::parse(&mut cursor)? {
        let end = cursor.position().saturating_add(payload_length);
        if end > bytes.len() as u64 {
            break;
        }
        cursor.set_position(end);
        frames += 1;
        taken = end as usize;
    }
    bytes.drain(..taken);
    Ok(frames)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_counted_once_wherever_the_reads_divide_them() {
        let masked_frame = [0x82, 0x82, 1, 2, 3, 4, 9, 9];
        let stream = masked_frame.repeat(3);
        for read_length in 1..=stream.len() {
            let (mut unparsed, mut frames) = (Vec::new(), 0);
            for read in stream.chunks(read_length) {
                unparsed.extend_from_slice(read);
                frames += take_frames(&mut unparsed).unwrap();
            }
            assert_eq!((frames, unparsed.len()), (3, 0), "reads of {read_length}");
        }
    }
}
