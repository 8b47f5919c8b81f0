//! Reads that say when their bytes arrived, so that a socket need not be watched.

pub use platform::{MAX_READ_GAP, configure, receive};

#[cfg(target_os = "linux")]
mod platform {
    use std::io::{self, IoSliceMut};
    use std::net::TcpStream;
    use std::os::fd::AsRawFd;
    use std::time::{Duration, SystemTime};

    use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg, setsockopt, sockopt};
    use tickroom_room::Time;

    /// Short enough for the repeats by which a player in a slow room shows that they are there.
    pub const MAX_READ_GAP: Time = Time::from_ms(125);

    #[repr(align(8))]
    struct Control([u8; 64]);

    pub fn configure(stream: &TcpStream) -> io::Result<()> {
        Ok(setsockopt(stream, sockopt::ReceiveTimestampns, &true)?)
    }

    /// How many bytes were read, and the age of the last of them.
    pub fn receive(stream: &TcpStream, buffer: &mut [u8]) -> io::Result<(usize, Option<Duration>)> {
        let (mut control, mut buffers) = (Control([0; 64]), [IoSliceMut::new(buffer)]);
        let socket = stream.as_raw_fd();
        let read = recvmsg::<()>(socket, &mut buffers, Some(&mut control.0), MsgFlags::empty())?;
        let age = read.cmsgs()?.find_map(|message| match message {
            ControlMessageOwned::ScmTimestampns(stamp) => {
                (SystemTime::UNIX_EPOCH + Duration::from(stamp)).elapsed().ok()
            }
            _ => None,
        });
        Ok((read.bytes, age))
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io::{self, Read};
    use std::net::TcpStream;
    use std::time::Duration;

    use tickroom_room::Time;

    /// With no stamps an arrival is placed between two reads, so they must be close together.
    pub const MAX_READ_GAP: Time = Time::from_ms(5);

    pub fn configure(_stream: &TcpStream) -> io::Result<()> {
        Ok(())
    }

    pub fn receive(
        mut stream: &TcpStream,
        buffer: &mut [u8],
    ) -> io::Result<(usize, Option<Duration>)> {
        Ok((stream.read(buffer)?, None))
    }
}
