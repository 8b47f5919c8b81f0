//! The console's files, which hold no data. Their sources are in `sdk/src/console`.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use tickroom_rules::bundle_sdk;

use super::Owner;
use crate::release::JAVASCRIPT;

const HTML: &str = include_str!("../../../../sdk/src/console/index.html");
const STYLE: &str = include_str!("../../../../sdk/src/console/style.css");
const ICON: &str = include_str!("../export/icon.svg");

static SCRIPT: LazyLock<String> =
    LazyLock::new(|| bundle_sdk("src/console/main.ts").expect("the embedded SDK builds"));

pub(super) fn routes() -> Router<Arc<Owner>> {
    let script = async || {
        let script = tokio::task::spawn_blocking(|| SCRIPT.as_str()).await;
        script.map(|script| ([(CONTENT_TYPE, JAVASCRIPT)], script)).map_err(super::Failure::from)
    };
    Router::new()
        .route("/", get(([(CONTENT_TYPE, "text/html; charset=utf-8")], HTML)))
        .route("/console.css", get(([(CONTENT_TYPE, "text/css; charset=utf-8")], STYLE)))
        .route("/console.svg", get(([(CONTENT_TYPE, "image/svg+xml")], ICON)))
        .route("/console.js", get(script))
}
