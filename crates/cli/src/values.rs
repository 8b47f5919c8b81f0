//! Parsers for the values of options that may have a password in them.

use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, Command};
use url::Url;

/// Parses as its function does. Unlike clap's own, its error does not repeat the value.
#[derive(Clone)]
pub struct Discreet<T>(pub fn(&str) -> Result<T, String>);

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Discreet<T> {
    type Value = T;

    fn parse_ref(&self, cli: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<T, clap::Error> {
        self.0.parse_ref(cli, arg, value).map_err(|mut error| {
            error.insert(ContextKind::InvalidValue, ContextValue::String("…".into()));
            error
        })
    }
}

/// The result ends in a slash, so that a game's name can be joined to it.
pub fn parse_public_url(text: &str) -> Result<Url, String> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
    };
    let hint = "give an address such as https://example.com/play/, with no password and no query";
    let mut url = Url::parse(text).ok().filter(is_plain).ok_or(hint)?;
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}
