//! Tracing an error in a page to the author's line. A browser counts lines in the module as served.

use percent_encoding::percent_decode_str;
use tickroom_rules::{Build, Site};
use url::Url;

/// The error with its frames in the author's terms, and the innermost of those.
pub fn trace(error: &str, page: &Url, build: &Build) -> (String, Option<Site>) {
    let mut innermost = None;
    let lines = error.lines().map(|line| match site_of(line, page, build) {
        Some(site) => {
            let frame = format!("    at {}:{}", site.file, site.line);
            innermost.get_or_insert(site);
            frame
        }
        None => line.to_owned(),
    });
    (Vec::from_iter(lines).join("\n"), innermost)
}

/// Reads `at draw (http://host/game/view.0123456789abcdef.ts:30:58)`.
fn site_of(frame: &str, page: &Url, build: &Build) -> Option<Site> {
    let (_, place) = frame.trim_end_matches(')').split_once(page.join("./").ok()?.as_str())?;
    let mut parts = place.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    let path = percent_decode_str(parts.next()?).decode_utf8().ok()?;
    let is_hash = |part: &str| part.len() == 16 && part.bytes().all(|it| it.is_ascii_hexdigit());
    let name = Vec::from_iter(path.split('.').filter(|part| !is_hash(part))).join(".");
    build.site_in_page(&name, line, column)
}
