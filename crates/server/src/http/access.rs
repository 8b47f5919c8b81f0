//! Which requests are turned away: those from other sites' pages, and those over a cap.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, CONNECTION, CONTENT_TYPE, ORIGIN, RETRY_AFTER};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headers::{HeaderMapExt, Host, Origin};
use tickroom_room::Refusal;
use tower_http::cors::{AllowOrigin, CorsLayer};
use url::Url;

use crate::Config;
use crate::guard::Pass;

pub(super) async fn require_pass(
    Extension(pass): Extension<Pass>,
    request: Request,
    next: Next,
) -> Response {
    match &pass.refusal {
        Some(refusal) => refuse(refusal),
        None => next.run(request).await,
    }
}

/// A refusal as an HTTP response, whose body starts with the code.
pub(super) fn refuse(refusal: &Refusal) -> Response {
    let text = format!("{}: {refusal}\n", refusal.code());
    let status = match refusal {
        Refusal::BadOrigin => return (StatusCode::FORBIDDEN, text).into_response(),
        Refusal::TooManySockets => StatusCode::TOO_MANY_REQUESTS,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, [(CONNECTION, "close"), (RETRY_AFTER, "5")], text).into_response()
}

pub(super) fn cors(config: Arc<Config>) -> CorsLayer {
    let origins = AllowOrigin::predicate(move |origin, _| is_listed(origin, &config));
    CorsLayer::new()
        .allow_methods([Method::GET, Method::HEAD, Method::POST])
        .allow_headers([AUTHORIZATION, CONTENT_TYPE, super::players::SITE_AUTH])
        .max_age(Duration::from_secs(3600))
        .allow_origin(origins)
}

/// Browsers apply no same-origin rule to WebSockets, so the server has to. A client that sends no
/// origin is not a browser, and could claim any.
pub(super) fn may_open_socket(headers: &HeaderMap, config: &Config) -> bool {
    headers.get(ORIGIN).is_none_or(|origin| is_same_origin(headers) || is_listed(origin, config))
}

fn is_listed(origin: &HeaderValue, config: &Config) -> bool {
    // A proxy may not pass on the host, or the port, at which it was reached.
    let is_public = |url: &Url| *origin == url.origin().ascii_serialization();
    config.allowed_origins.iter().any(|allowed| allowed.matches(origin))
        || config.public_url.as_ref().is_some_and(is_public)
}

/// The scheme is not compared, because a proxy in front may have ended TLS.
pub(crate) fn is_same_origin(headers: &HeaderMap) -> bool {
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

pub(crate) fn is_local(hostname: &str) -> bool {
    hostname.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost"))
        || hostname.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
