//! Accepts connections, counts each with the guard, and speaks HTTP on it.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::guard::{Guard, Limits};
use crate::tls::{self, Certificate, Transport};

const MAX_HEADER_BYTES: usize = 64 * 1024;
/// Without a descriptor for it a connection stays in the backlog, so trying again at once would spin.
const ACCEPT_RETRY_GAP: Duration = Duration::from_millis(100);

/// Each request carries its connection's [`Pass`](crate::guard::Pass) as an extension.
pub(crate) async fn listen(
    listener: TcpListener,
    router: Router,
    limits: Limits,
    certificate: Option<Arc<Certificate>>,
) {
    let renewals = certificate.clone().map(|it| tokio::spawn(it.follow_renewals()));
    let _renewals = renewals.map(AbortOnDropHandle::new);
    let (acceptor, patience) = (certificate.map(tls::acceptor), limits.header_timeout);
    let routes = TowerToHyperService::new(router);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits.header_timeout);
    http.max_buf_size(MAX_HEADER_BYTES).max_header_size(MAX_HEADER_BYTES);
    let guard = Guard::new(limits);
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                wait_out(&error, &guard).await;
                continue;
            }
        };
        let Some(pass) = guard.accept(peer.ip()) else { continue };
        if configure(&stream).is_err() {
            continue;
        }
        let routes = routes.clone();
        let service = service_fn(move |mut request: Request<_>| {
            request.extensions_mut().insert(pass.clone());
            routes.call(request)
        });
        let (http, acceptor) = (http.clone(), acceptor.clone());
        // The service has the pass, so a connection counts during its handshake too.
        tokio::spawn(async move {
            let transport = match &acceptor {
                // Boxed, or every plain connection would carry room for a handshake.
                Some(acceptor) => {
                    Box::pin(timeout(patience, tls::accept(acceptor, stream))).await.ok()??
                }
                None => Transport::Left(stream),
            };
            http.serve_connection(TokioIo::new(transport), service).with_upgrades().await.ok()
        });
    }
}

fn configure(stream: &TcpStream) -> io::Result<()> {
    // hyper would wait for ever on a peer that asks for a file and takes none of it.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(stream).set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
    stream.set_nodelay(true)
}

async fn wait_out(error: &io::Error, guard: &Guard) {
    let peer_gave_up =
        matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset);
    if !peer_gave_up {
        guard.warn(
            format_args!("cannot accept connections: {error}"),
            "they wait until some close. Raise the limit on open files (ulimit -n)",
        );
        tokio::time::sleep(ACCEPT_RETRY_GAP).await;
    }
}
