//! Who may use the owner's listener: whoever has a token, and no page but the console's own.
//!
//! Games run their authors' scripts on this very host name, at another port. Cookies ignore ports, so
//! there are none: a token travels only in a header that a page has to set itself.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt, Host};

use super::{Failure, Owner, OwnerToken, sessions};
use crate::http::{is_local, is_same_origin};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

const HEADERS: [(HeaderName, &str); 6] = [
    (CONTENT_SECURITY_POLICY, POLICY),
    (CACHE_CONTROL, "no-store"),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub(super) struct Access {
    pub token: OwnerToken,
    /// The names that a proxy may pass on as `Host`.
    pub hosts: Vec<String>,
}

/// Who makes a call.
#[derive(Clone)]
pub(super) enum Actor {
    Token,
    /// With the session's id.
    Console(String),
}

/// For every request, the console's files included.
pub(super) async fn require_own_site(
    State(owner): State<Arc<Owner>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match owner.check_site(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Runs before any of the request's body is read.
pub(super) async fn require_owner(
    State(owner): State<Arc<Owner>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let is_of_another_node = |token: &str| {
        owner
            .services
            .cluster
            .as_ref()
            .is_some_and(|cluster| cluster.knows_owner(&OwnerToken::hash_of(token)))
    };
    let actor = match request.headers().typed_get::<Authorization<Bearer>>() {
        Some(offered)
            if owner.access.token.is(offered.token()) || is_of_another_node(offered.token()) =>
        {
            Some(Actor::Token)
        }
        Some(offered) => {
            sessions::find(&owner.services.store, offered.token()).await?.map(Actor::Console)
        }
        None => None,
    };
    let error = "this is not the owner's token, which is in owner.key in the server's data folder";
    request
        .extensions_mut()
        .insert(actor.ok_or_else(|| Failure::new(StatusCode::UNAUTHORIZED, "bad-token", error))?);
    Ok(next.run(request).await)
}

impl Owner {
    fn check_site(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let site = headers.get("sec-fetch-site");
        let is_foreign = site.is_some_and(|site| site != "same-origin" && site != "none")
            || (headers.contains_key(ORIGIN) && !is_same_origin(headers));
        // A game's pages have its host for their origin too.
        let is_shared = (site.is_some() || headers.contains_key(ORIGIN))
            && self.services.config.hosts.game_for(headers).is_some();
        if is_foreign || is_shared {
            let error = "the owner's address answers no other site's pages; to open the console, put its address in the address bar";
            return Err(Failure::new(StatusCode::FORBIDDEN, "bad-origin", error));
        }
        if !headers.typed_get::<Host>().is_some_and(|host| self.access.answers_to(host.hostname()))
        {
            let error =
                "the server does not know itself by this name; start it with `--admin-host NAME`";
            return Err(Failure::new(StatusCode::FORBIDDEN, "bad-host", error));
        }
        Ok(())
    }
}

impl Access {
    /// Any other name may be that of a site which has pointed its DNS at this machine.
    fn answers_to(&self, name: &str) -> bool {
        is_local(name) || self.hosts.iter().any(|host| host.eq_ignore_ascii_case(name))
    }
}
