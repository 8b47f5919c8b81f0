//! A value that a script threw, told in terms of the author's own files.

use std::fmt::{self, Display};

use rquickjs::Value;

use super::link::text_of;
use super::quickjs::SCRIPT_NAME;
use crate::bundle::Script;
use crate::error::BuildError;
use crate::source::Place;

pub(crate) const FRAME_PREFIX: &str = "\n    at ";
const MAX_FRAMES: usize = 8;
const OVERDUE: &str = "the rules ran for too long: work on smaller arrays and strings";

pub(crate) struct Thrown {
    message: String,
    /// Innermost first, and only those in the game's files and its packages.
    frames: Vec<Place>,
    /// The VM reached a limit of its own, so what it holds can no longer be trusted.
    pub fatal: bool,
}

impl Thrown {
    pub fn fatal(message: impl Into<String>) -> Self {
        Self { message: message.into(), frames: Vec::new(), fatal: true }
    }

    pub fn new(value: &Value, script: &Script) -> Self {
        const OUT_OF_MEMORY: &str = "the rules ran out of memory: build smaller arrays and strings";

        let Some(error) = value.as_object() else {
            // QuickJS throws null when it has no memory left for an error.
            return Self::fatal(if value.is_null() {
                OUT_OF_MEMORY.into()
            } else {
                text_of(value)
            });
        };
        let read = |key: &str| match error.get::<_, Value>(key) {
            Ok(text) if text.is_string() => text_of(&text),
            _ => String::new(),
        };
        let (name, message) = (read("name"), read("message"));
        let stack = error.get::<_, String>("stack").unwrap_or_default();
        let mut frames: Vec<_> = stack.lines().filter_map(|line| frame(line, script)).collect();
        frames.dedup_by(|a, b| a.file.name == b.file.name && a.line() == b.line());
        frames.truncate(MAX_FRAMES);

        let limit = match (name.as_str(), message.as_str()) {
            ("InternalError", "out of memory" | "string too long") => Some(OUT_OF_MEMORY),
            ("InternalError", "interrupted") => Some(OVERDUE),
            ("RangeError", "Maximum call stack size exceeded") => {
                Some("the rules ran out of stack: use a loop and a list, not recursion")
            }
            _ => None,
        };
        let message = limit.map_or_else(|| format!("{name}: {message}"), str::to_owned);
        Self { message, frames, fatal: limit.is_some() }
    }

    /// Puts the blame on time, which may have shown itself as a failed allocation.
    pub fn into_overdue(self) -> Self {
        Self { frames: self.frames, ..Self::fatal(OVERDUE) }
    }

    /// The frame to show the source of: the author's own, if there is one.
    fn culprit(&self) -> Option<&Place> {
        let own = self.frames.iter().find(|frame| !frame.file.name.contains("node_modules/"));
        own.or(self.frames.first())
    }
}

/// Reads `at name (script:line:column)`.
fn frame(line: &str, script: &Script) -> Option<Place> {
    let (_, position) = line.rsplit_once(SCRIPT_NAME.to_str().ok()?)?;
    let (line, column) = position.trim_matches([':', ')']).split_once(':')?;
    script.source_of(line.parse().ok()?, column.parse().ok()?)
}

impl Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for frame in &self.frames {
            write!(f, "{FRAME_PREFIX}{frame}")?;
        }
        self.culprit().map_or(Ok(()), |culprit| write!(f, "\n{}", culprit.excerpt()))
    }
}

impl From<Thrown> for BuildError {
    fn from(thrown: Thrown) -> Self {
        let error = Self::new(format!("the game failed while loading: {}", thrown.message));
        match thrown.culprit() {
            Some(place) => error.at(place.clone()),
            None => error,
        }
    }
}
