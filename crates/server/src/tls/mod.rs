//! TLS on the players' listener.
//!
//! The HTTP runtime makes the handshake and uses the connection through tokio-rustls. A worker gets
//! the bare TCP stream and a [`Session`] beside it, so it reads and writes just as it does without
//! TLS: one call each a tick, with the kernel's arrival times and its limit on unsent bytes.

mod certificate;
mod session;

use std::io;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;

pub use self::certificate::{Certificate, CertificateError};
pub(crate) use self::session::Session;
use crate::socket::hang_up;

/// The first byte of a TLS connection.
const HANDSHAKE_RECORD: u8 = 22;
const NOT_PLAIN: &[u8] =
    b"HTTP/1.1 400 Bad Request\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\n\
    This port speaks HTTPS. Start the address with https://.\n";

/// A connection while the HTTP runtime has it.
pub(crate) type Transport = Either<TcpStream, Box<TlsStream<TcpStream>>>;

pub fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "the post-quantum provider is a much larger C library to build")]
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(crate) fn acceptor(certificate: Arc<Certificate>) -> TlsAcceptor {
    let mut config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .expect("the provider has them")
        .with_no_client_auth()
        .with_cert_resolver(certificate);
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Arc::new(config).into()
}

/// `None` if the handshake fails, which is the peer's business and is not logged.
pub(crate) async fn accept(acceptor: &TlsAcceptor, stream: TcpStream) -> Option<Transport> {
    let mut first = [0];
    stream.peek(&mut first).await.ok()?;
    if first != [HANDSHAKE_RECORD] {
        hang_up(Either::Left(stream), NOT_PLAIN).await;
        return None;
    }
    Some(Either::Right(Box::new(acceptor.accept(stream).await.ok()?)))
}

pub(crate) fn tcp_of(transport: &Transport) -> &TcpStream {
    match transport {
        Either::Left(stream) => stream,
        Either::Right(stream) => stream.get_ref().0,
    }
}

/// Takes a connection off the runtime. `unsent` becomes the bytes that are to go on the wire.
pub(crate) fn detach(
    transport: Transport,
    unsent: &mut Vec<u8>,
) -> io::Result<(std::net::TcpStream, Option<Session>)> {
    match transport {
        Either::Left(stream) => Ok((stream.into_std()?, None)),
        Either::Right(stream) => {
            let (stream, connection) = stream.into_inner();
            let mut session = Session::new(connection);
            session.seal(unsent)?;
            Ok((stream.into_std()?, Some(session)))
        }
    }
}
