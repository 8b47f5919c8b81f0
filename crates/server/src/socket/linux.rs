//! Socket calls on Linux, where the kernel records when bytes arrived.

use std::io::{self, IoSliceMut};
use std::net::TcpStream;
use std::os::fd::AsRawFd;
use std::time::{Duration, SystemTime};

use nix::libc::{MSG_EOR, MSG_NOSIGNAL};
use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg, setsockopt, sockopt};
use socket2::SockRef;
use tickroom_room::Time;

use super::Reading;

/// A read reports one time, that of its last bytes. Only rooms slower than 10 ticks a second need
/// reads between ticks to keep that time near the truth for the earlier ones.
pub(crate) const MAX_READ_GAP: Duration = Duration::from_millis(100);

/// The kernel refuses a write while it holds this much that it could not send yet.
const MAX_UNSENT_BYTES: u32 = 512;

/// Room for one timestamp, aligned as a control message must be.
#[repr(align(8))]
struct Control([u8; 64]);

pub(super) fn configure(stream: SockRef<'_>) -> io::Result<()> {
    stream.set_tcp_notsent_lowat(MAX_UNSENT_BYTES)?;
    Ok(setsockopt(&*stream, sockopt::ReceiveTimestampns, &true)?)
}

pub(super) fn receive(
    stream: &TcpStream,
    buffer: &mut [u8],
    reading: &Reading,
) -> io::Result<(usize, Time)> {
    let mut control = Control([0; 64]);
    let mut buffers = [IoSliceMut::new(buffer)];
    let received =
        recvmsg::<()>(stream.as_raw_fd(), &mut buffers, Some(&mut control.0), MsgFlags::empty())?;
    let arrived = match received.cmsgs()?.next() {
        Some(ControlMessageOwned::ScmTimestampns(stamp)) => {
            time_of(SystemTime::UNIX_EPOCH + Duration::from(stamp), reading)
        }
        _ => reading.now,
    };
    Ok((received.bytes, arrived))
}

/// Stamps are in wall-clock time, which can jump. Only their age is used, and the bytes cannot be
/// older than the read before.
fn time_of(stamp: SystemTime, reading: &Reading) -> Time {
    let age = reading.wall_clock.duration_since(stamp).unwrap_or_default();
    Time(reading.now.0.saturating_sub(age.as_micros() as i64).max(reading.previous.0))
}

pub(super) fn send(stream: &TcpStream, bytes: &[u8]) -> io::Result<usize> {
    // Without MSG_EOR the kernel adds writes to its last unsent packet, up to 64 KiB, and never
    // looks at the limit on unsent bytes.
    SockRef::from(stream).send_with_flags(bytes, MSG_EOR | MSG_NOSIGNAL)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::clock;
    use crate::socket::tests::pair;

    #[test]
    fn bytes_are_dated_when_they_arrived_and_not_when_they_are_read() {
        let (mut client, server) = pair();
        configure(SockRef::from(&server)).unwrap();

        // The kernel turns stamping on in the background, so the first few may go without.
        let deadline = clock::after(clock::now(), Duration::from_secs(10));
        while clock::now() < deadline {
            let sent = clock::now();
            client.write_all(b"x").unwrap();
            server.peek(&mut [0]).unwrap();

            let mut reading = Reading::since(sent);
            let seen = reading.now;
            reading.now = clock::after(seen, Duration::from_secs(60));
            reading.wall_clock += Duration::from_secs(60);
            let (_, arrived) = receive(&server, &mut [0], &reading).unwrap();
            if sent < arrived && arrived <= seen {
                return;
            }
        }
        panic!("no read was dated by its arrival");
    }

    #[test]
    fn the_kernel_keeps_little_for_a_peer_that_does_not_read() {
        let (client, server) = pair();
        SockRef::from(&client).set_recv_buffer_size(4096).unwrap();
        configure(SockRef::from(&server)).unwrap();
        server.set_nodelay(true).unwrap();
        server.set_nonblocking(true).unwrap();

        let written: usize = std::iter::from_fn(|| send(&server, &[0; 50]).ok()).sum();
        let delivered = client.peek(&mut vec![0; 1 << 20]).unwrap();
        assert!(written - delivered < 8192, "{written} written and {delivered} delivered");
    }
}
