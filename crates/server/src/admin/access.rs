//! Who may use the owner's listener: whoever has the token, and never a page in a browser.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt, Host};

use super::{Failure, OwnerToken};
use crate::http::is_local;

pub(super) struct Access {
    pub token: OwnerToken,
    /// The names that a proxy may pass on as `Host`.
    pub hosts: Vec<String>,
}

/// Runs before any of the request's body is read.
pub(super) async fn require_owner(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    access.check(request.headers())?;
    Ok(next.run(request).await)
}

impl Access {
    fn check(&self, headers: &HeaderMap) -> Result<(), Failure> {
        // Games run their authors' scripts, on this very host name, so no origin is trusted.
        if headers.contains_key(ORIGIN) || headers.contains_key("sec-fetch-site") {
            let error = "the owner's address does not answer browsers; use `tickroom deploy`";
            return Err(Failure::new(StatusCode::FORBIDDEN, "bad-origin", error));
        }
        if !headers.typed_get::<Host>().is_some_and(|host| self.answers_to(host.hostname())) {
            let error = "the server does not know itself by this name; \
                start it with `--admin-host NAME`";
            return Err(Failure::new(StatusCode::FORBIDDEN, "bad-host", error));
        }
        let offered = headers.typed_get::<Authorization<Bearer>>();
        if !offered.is_some_and(|offered| self.token.is(offered.token())) {
            let error = "this is not the owner's token, which is in owner.key in the server's \
                data folder";
            return Err(Failure::new(StatusCode::UNAUTHORIZED, "bad-token", error));
        }
        Ok(())
    }

    /// Any other name may be that of a site which has pointed its DNS at this machine.
    fn answers_to(&self, name: &str) -> bool {
        is_local(name) || self.hosts.iter().any(|host| host.eq_ignore_ascii_case(name))
    }
}
