//! Reads the text of keys from a file or a URL, within limits on size and time.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::http::Uri;

use crate::http_client;

const MAX_BYTES: usize = 256 << 10;

pub(super) enum Source {
    File(PathBuf),
    Url(Uri),
}

impl Source {
    pub fn new(location: &str) -> Result<Source, String> {
        if !location.contains("://") {
            return Ok(Source::File(location.into()));
        }
        let uri: Uri = location.parse().map_err(|_| "its URL is not well formed")?;
        match uri.scheme_str() {
            Some("https") => Ok(Source::Url(uri)),
            Some("http") if is_loopback(&uri) => Ok(Source::Url(uri)),
            _ => Err("its URL must be https, or http to this machine's loopback address".into()),
        }
    }

    pub fn read(&self, timeout: Duration) -> Result<String, String> {
        let uri = match self {
            Source::File(path) => return read_file(path),
            Source::Url(uri) => uri,
        };
        let request = http_client(!is_loopback(uri), timeout).get(uri);
        let response = request.call().map_err(|why| why.to_string())?;
        match response.status() {
            status if status.is_success() => read_text(response.into_body().into_reader()),
            status if status.is_redirection() => Err("it redirects; give the final URL".into()),
            status => Err(format!("the answer was {status}")),
        }
    }
}

/// Leaves out the parts of a URL that may hold a password.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::File(path) => path.display().fmt(f),
            Source::Url(uri) => write!(f, "{}{}", uri.host().unwrap_or_default(), uri.path()),
        }
    }
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default();
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

pub(super) fn read_file(path: &Path) -> Result<String, String> {
    read_text(File::open(path).map_err(|why| why.to_string())?)
}

/// The same text whichever editor or shell saved it. Windows PowerShell's `>` writes UTF-16.
fn read_text(reader: impl Read) -> Result<String, String> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|why| why.to_string())?;
    if bytes.len() > MAX_BYTES {
        return Err(format!("it is larger than {} KiB", MAX_BYTES >> 10));
    }
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok()
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    let text = text.ok_or("it is not text")?;
    Ok(text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"))
}
