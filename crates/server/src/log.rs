//! Carries what rooms have to say to `tracing`, on a thread of its own so that a slow terminal or
//! a full pipe never holds up a tick.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

const MAX_WAITING_LINES: usize = 1024;
const MAX_LINE_CHARS: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Info,
    Error,
}

struct Line {
    level: Level,
    game: String,
    room: String,
    text: String,
}

#[derive(Clone)]
pub(crate) struct Log {
    lines: mpsc::SyncSender<Line>,
    dropped: Arc<AtomicUsize>,
}

impl Log {
    /// The thread ends when the last clone of the log is dropped.
    pub fn start() -> io::Result<(Log, JoinHandle<()>)> {
        let (lines, waiting) = mpsc::sync_channel(MAX_WAITING_LINES);
        let log = Log { lines, dropped: Arc::default() };
        let dropped = Arc::clone(&log.dropped);
        let thread = thread::Builder::new().name("log".into()).spawn(move || {
            for Line { level, game, room, text } in waiting {
                match level {
                    Level::Info => tracing::info!(%game, %room, message = %text),
                    Level::Error => tracing::error!(%game, %room, message = %text),
                }
                let count = dropped.swap(0, Ordering::Relaxed);
                if count > 0 {
                    tracing::warn!("dropped {count} lines: rooms log faster than the output takes");
                }
            }
        })?;
        Ok((log, thread))
    }

    pub fn write(&self, level: Level, game: &str, room: &str, text: &str) {
        let [game, room, text] = [game, room, text].map(printable);
        if self.lines.try_send(Line { level, game, room, text }).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// Makes text from rules or players safe for a terminal. Control characters are escaped, and lines
/// after the first are marked so that they cannot pass for log entries of their own.
pub fn printable(text: &str) -> String {
    let mut safe = String::new();
    let mut characters = text.trim_end_matches('\n').chars();
    for character in characters.by_ref().take(MAX_LINE_CHARS) {
        match character {
            '\n' => safe.push_str("\n    | "),
            // These reorder or break a line without being control characters.
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                safe.extend(character.escape_default());
            }
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    if characters.next().is_some() {
        safe.push('…');
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_drive_a_terminal_or_forge_a_line() {
        assert_eq!(printable("a\x1b[2J\rb\nERROR é\n"), "a\\u{1b}[2J\\rb\n    | ERROR é");
        assert_eq!(printable("a\u{202e}b"), "a\\u{202e}b");
        assert_eq!(printable(&"é".repeat(5000)).chars().count(), MAX_LINE_CHARS + 1);
    }
}
