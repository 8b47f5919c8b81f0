//! Socket calls where the kernel does not say when TCP bytes arrived: sockets are read often
//! instead, and an arrival is placed between two reads.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use socket2::SockRef;
use tickroom_room::Time;

use super::Reading;

/// An arrival time is wrong by at most half of this, at any tick rate.
pub(crate) const MAX_READ_GAP: Duration = Duration::from_millis(8);

/// This also counts bytes in flight, so it cannot be as small as a limit on unsent bytes.
const SEND_BUFFER_BYTES: usize = 32 * 1024;

pub(super) fn configure(stream: SockRef<'_>) -> io::Result<()> {
    stream.set_send_buffer_size(SEND_BUFFER_BYTES)
}

pub(super) fn receive(
    mut stream: &TcpStream,
    buffer: &mut [u8],
    reading: &Reading,
) -> io::Result<(usize, Time)> {
    Ok((stream.read(buffer)?, Time(reading.previous.0.midpoint(reading.now.0))))
}

pub(super) fn send(mut stream: &TcpStream, bytes: &[u8]) -> io::Result<usize> {
    stream.write(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock;
    use crate::socket::tests::pair;

    #[test]
    fn bytes_are_dated_between_two_reads() {
        let (client, server) = pair();
        configure(SockRef::from(&server)).unwrap();
        send(&client, b"abc").unwrap();

        let mut reading = Reading::since(Time(1000));
        reading.now = clock::after(reading.previous, MAX_READ_GAP);
        assert_eq!(receive(&server, &mut [0; 8], &reading).unwrap(), (3, Time(5000)));
    }
}
