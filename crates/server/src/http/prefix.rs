//! The sub-path of the site's public address, for a proxy that leaves it on each request.
//!
//! The server's own links and redirects are relative, so they hold below any sub-path.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use percent_encoding::percent_decode_str;

use super::App;

pub(super) async fn strip(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Response {
    let prefix = app.config.sub_path();
    // With a game of the same name, the two could not be told apart, and the proxy has to strip it.
    let first = percent_decode_str(prefix.split('/').nth(1).unwrap_or_default());
    let is_a_game = app.games.find(&first.decode_utf8_lossy()).is_some();
    let rest = request.uri().path_and_query().and_then(|asked| asked.as_str().strip_prefix(prefix));
    match rest.filter(|_| !is_a_game) {
        Some(query) if query.is_empty() || query.starts_with('?') => {
            return Redirect::temporary(&format!("{prefix}/{query}")).into_response();
        }
        Some(rest) if rest.starts_with('/') => {
            *request.uri_mut() = rest.parse().expect("the end of a path is a path");
        }
        _ => {}
    }
    next.run(request).await
}
