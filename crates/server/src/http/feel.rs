//! The page on which `dev` shows players side by side. Its files are in `sdk/src/feel`.

use axum::extract::RawQuery;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use tickroom_rules::bundle_sdk;

use super::{Target, not_found};

const HTML: &str = include_str!("../../../../sdk/src/feel/index.html");
const STYLE: &str = include_str!("../../../../sdk/src/feel/style.css");

/// Every page of a game runs this. Outside a pane nobody is listening.
const ANNOUNCE: &str = "frameElement?.dispatchEvent(new Event('tickroom-page'));\n";

pub(super) async fn page(Target { game, .. }: Target) -> Response {
    respond("text/html", HTML.replace("{game}", &html_escape::encode_text(game.name())))
}

/// The page's addresses are relative, and would be wrong below a slash.
pub(super) async fn drop_slash(RawQuery(query): RawQuery) -> Redirect {
    Redirect::temporary(&query.map_or("../feel".into(), |query| format!("../feel?{query}")))
}

pub(super) async fn file(Target { file, .. }: Target) -> Response {
    let entry = match file.as_str() {
        "style.css" => return respond("text/css", STYLE.into()),
        "announce.js" => return respond("text/javascript", ANNOUNCE.into()),
        "page.js" => "src/feel/page.ts",
        "relay.js" => "src/feel/relay.ts",
        _ => return not_found("This page has no such file.\n"),
    };
    let bundling = tokio::task::spawn_blocking(move || bundle_sdk(entry).ok());
    respond("text/javascript", bundling.await.ok().flatten().expect("the embedded SDK builds"))
}

fn respond(content_type: &str, body: String) -> Response {
    let content_type = format!("{content_type}; charset=utf-8");
    ([(CONTENT_TYPE, content_type.as_str()), (CACHE_CONTROL, "no-store")], body).into_response()
}
