//! Which sites may use the server from a visitor's browser.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headers::{HeaderMapExt, Host, Origin};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::Config;

pub(super) fn cors(config: Arc<Config>) -> CorsLayer {
    let origins = AllowOrigin::predicate(move |origin, _| is_listed(origin, &config));
    CorsLayer::new().allow_methods([Method::GET, Method::HEAD]).allow_origin(origins)
}

/// Browsers apply no same-origin rule to WebSockets, so the server has to. A client that sends no
/// origin is not a browser, and could claim any.
pub(super) fn may_open_socket(headers: &HeaderMap, config: &Config) -> bool {
    headers.get(ORIGIN).is_none_or(|origin| is_same_origin(headers) || is_listed(origin, config))
}

fn is_listed(origin: &HeaderValue, config: &Config) -> bool {
    config.allowed_origins.iter().any(|allowed| allowed.matches(origin))
}

/// The scheme is not compared, because a proxy in front may have ended TLS.
fn is_same_origin(headers: &HeaderMap) -> bool {
    let (Some(origin), Some(host)) = (headers.typed_get::<Origin>(), headers.typed_get::<Host>())
    else {
        return false;
    };
    origin.hostname().eq_ignore_ascii_case(host.hostname()) && origin.port() == host.port()
}

/// Under `dev`, errors quote the rules' source. A site that points its own name at this machine
/// would count as the same origin, so only names that no outside DNS can supply are answered.
pub(super) async fn require_local_host(request: Request, next: Next) -> Response {
    if request.headers().typed_get::<Host>().is_some_and(|host| is_local(host.hostname())) {
        return next.run(request).await;
    }
    let reason = "`tickroom dev` answers only at localhost or an IP address. \
        To be reached by name, use `tickroom serve`.\n";
    (StatusCode::FORBIDDEN, reason).into_response()
}

fn is_local(hostname: &str) -> bool {
    hostname.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost"))
        || hostname.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
