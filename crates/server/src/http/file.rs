//! One file in memory, and the response to a request for it: compressed, in part, or not at all.

use std::io::Write;
use std::ops::Bound;

use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use headers::{AcceptRanges, ContentRange, ETag, HeaderMapExt, IfNoneMatch, Range};
use tokio::sync::OnceCell;
use xxhash_rust::xxh64::xxh64;

/// How long a browser, or a cache on the way, may use its copy.
#[derive(Clone, Copy)]
pub(crate) enum Freshness {
    /// The address has the hash of what is there.
    ForEver,
    AskEachTime,
    KeepNothing,
}

pub(crate) struct File {
    pub body: Bytes,
    content_type: HeaderValue,
    compress: bool,
    /// Made on the first request, so that a rebuild does not wait for it.
    prepared: OnceCell<Prepared>,
}

struct Prepared {
    etag: ETag,
    gzipped: Option<Bytes>,
}

impl File {
    pub fn new(body: Bytes, content_type: &str, may_compress: bool) -> File {
        let compress = may_compress && is_compressible(content_type);
        let content_type = HeaderValue::from_str(content_type).expect("types are ASCII");
        File { body, content_type, compress, prepared: OnceCell::new() }
    }

    pub fn is_html(&self) -> bool {
        self.content_type.as_bytes().starts_with(b"text/html")
    }

    pub async fn respond(&self, request: &HeaderMap, freshness: Freshness) -> Response {
        let Prepared { etag, gzipped } = self.prepared.get_or_init(|| self.prepare()).await;

        let mut headers = HeaderMap::new();
        let control = match freshness {
            Freshness::ForEver => "public, max-age=31536000, immutable",
            Freshness::AskEachTime => "no-cache",
            Freshness::KeepNothing => "no-store",
        };
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(control));
        headers.typed_insert(etag.clone());
        headers.insert(header::VARY, HeaderValue::from_static("accept-encoding"));
        if request.typed_get::<IfNoneMatch>().is_some_and(|held| !held.precondition_passes(etag)) {
            return (StatusCode::NOT_MODIFIED, headers).into_response();
        }

        headers.typed_insert(AcceptRanges::bytes());
        headers.insert(header::CONTENT_TYPE, self.content_type.clone());
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        if let Some((range, part)) = self.requested_part(request) {
            headers.typed_insert(range);
            return (StatusCode::PARTIAL_CONTENT, headers, part).into_response();
        }
        match gzipped {
            Some(gzipped) if accepts_gzip(request) => {
                headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
                (headers, gzipped.clone()).into_response()
            }
            _ => (headers, self.body.clone()).into_response(),
        }
    }

    /// Safari plays no sound or video from a server that ignores ranges. A range that makes no
    /// sense may be ignored, and gets the whole file.
    fn requested_part(&self, request: &HeaderMap) -> Option<(ContentRange, Bytes)> {
        // A weak ETag can never satisfy `If-Range`.
        if request.contains_key(header::IF_RANGE) {
            return None;
        }
        let length = self.body.len() as u64;
        let (first, last) = match request.typed_get::<Range>()?.satisfiable_ranges(length).next()? {
            (Bound::Included(first), Bound::Included(last)) => (first, last),
            (Bound::Included(first), _) => (first, u64::MAX),
            _ => return None,
        };
        let last = Some(last.min(length.checked_sub(1)?)).filter(|last| first <= *last)?;
        let range = ContentRange::bytes(first..=last, length).ok()?;
        Some((range, self.body.slice(first as usize..=last as usize)))
    }

    async fn prepare(&self) -> Prepared {
        let (body, compress) = (self.body.clone(), self.compress);
        let work = move || Prepared {
            // Weak, because the plain and the compressed form share it.
            etag: format!("W/\"{:016x}\"", xxh64(&body, 0)).parse().expect("this is an ETag"),
            gzipped: compress.then(|| gzip(&body)).filter(|packed| packed.len() < body.len()),
        };
        tokio::task::spawn_blocking(work).await.expect("hashing and compressing do not fail")
    }
}

fn is_compressible(content_type: &str) -> bool {
    let packed_already = ["image/", "audio/", "video/", "font/woff"];
    content_type.contains("+xml")
        || !packed_already.iter().any(|kind| content_type.starts_with(kind))
}

/// Compresses a file as the server does.
pub fn gzip(body: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    let packed = encoder.write_all(body).and_then(|()| encoder.finish());
    packed.expect("a vector takes any write").into()
}

fn accepts_gzip(request: &HeaderMap) -> bool {
    let values = request.get_all(header::ACCEPT_ENCODING).into_iter();
    values.filter_map(|value| value.to_str().ok()).flat_map(|list| list.split(',')).any(|entry| {
        let (coding, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
        let refused = weight.trim().trim_start_matches("q=").parse() == Ok(0.0);
        coding.trim().eq_ignore_ascii_case("gzip") && !refused
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutation::mutants;

    fn request(name: header::HeaderName, value: &[u8]) -> Option<HeaderMap> {
        Some(HeaderMap::from_iter([(name, HeaderValue::from_bytes(value).ok()?)]))
    }

    #[test]
    fn a_mutated_range_gets_the_bytes_that_the_answer_names_or_the_whole_file() {
        let files = [0, 1, 200].map(|length| File::new((0..length).collect(), "a/b", false));
        let mut parts = 0;
        for valid in ["bytes=10-19", "bytes=-20, 5-", "bytes=0-18446744073709551615"] {
            for (seed, range) in mutants(valid.as_bytes(), 5000) {
                let Some(request) = request(header::RANGE, &range) else { continue };
                for file in &files {
                    let Some((named, part)) = file.requested_part(&request) else { continue };
                    let (first, last) = named.bytes_range().unwrap();
                    assert_eq!(named.bytes_len(), Some(file.body.len() as u64), "seed {seed}");
                    assert!(
                        part.iter().map(|byte| u64::from(*byte)).eq(first..=last),
                        "seed {seed}"
                    );
                    assert!(!part.is_empty(), "seed {seed}");
                    parts += 1;
                }
            }
        }
        assert!(parts > 500, "only {parts} mutants were ranges");
    }

    #[test]
    fn a_mutated_encoding_list_gets_gzip_only_if_it_names_it() {
        let mut accepted = 0;
        for (seed, list) in mutants(b"br;q=1.0, GZip; q=0.5, *;q=0", 5000) {
            if request(header::ACCEPT_ENCODING, &list).is_some_and(|request| accepts_gzip(&request))
            {
                assert!(
                    list.windows(4).any(|word| word.eq_ignore_ascii_case(b"gzip")),
                    "seed {seed}"
                );
                accepted += 1;
            }
        }
        assert!(accepted > 500, "only {accepted} mutants took gzip");
    }
}
