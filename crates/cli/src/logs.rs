//! How the log is written to standard error.

use std::io;

use clap::ValueEnum;
use tracing_subscriber::fmt::format::debug_fn;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One object a line, with `timestamp`, `level`, `message` and, from a room, `game` and `room`
    Json,
}

pub fn start(format: Format) {
    let log = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    match format {
        Format::Json => log.json().flatten_event(true).init(),
        Format::Text => {
            let fields = debug_fn(|out, field, value| match field.name() {
                "game" => write!(out, "{value:?}/"),
                "room" => write!(out, "{value:?}: "),
                _ => write!(out, "{value:?}"),
            });
            log.fmt_fields(fields).init();
        }
    }
}
