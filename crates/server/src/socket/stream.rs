//! A connection that is read on a schedule, or one that says when it has something.

use std::io;
use std::net::TcpStream;
use std::task::{Context, Waker};

use async_io::Async;

pub(super) enum Stream {
    Polled(TcpStream),
    Watched(Async<TcpStream>),
}

impl Stream {
    pub fn watched(self) -> io::Result<Stream> {
        Ok(Stream::Watched(Async::new_nonblocking(self.into_inner()?)?))
    }

    #[inline]
    pub fn get(&self) -> &TcpStream {
        match self {
            Stream::Polled(stream) => stream,
            Stream::Watched(stream) => stream.get_ref(),
        }
    }

    /// Whether it is worth a read. If not, `bell` is woken when it is.
    pub fn is_readable(&self, bell: &Waker) -> bool {
        match self {
            Stream::Polled(_) => true,
            Stream::Watched(stream) => {
                stream.poll_readable(&mut Context::from_waker(bell)).is_ready()
            }
        }
    }

    pub fn into_inner(self) -> io::Result<TcpStream> {
        match self {
            Stream::Polled(stream) => Ok(stream),
            Stream::Watched(stream) => stream.into_inner(),
        }
    }
}
