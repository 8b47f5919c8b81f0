//! How the log is written to standard error.

use std::io;

use clap::ValueEnum;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::debug_fn;
use tracing_subscriber::prelude::*;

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
    // Libraries tell of every call, and of every notice from the database.
    let levels = Targets::new().with_default(Level::ERROR).with_target("tickroom", Level::INFO);
    match format {
        Format::Json => log.json().flatten_event(true).finish().with(levels).init(),
        Format::Text => {
            let fields = debug_fn(|out, field, value| match field.name() {
                "game" => write!(out, "{value:?}/"),
                "room" => write!(out, "{value:?}: "),
                _ => write!(out, "{value:?}"),
            });
            log.fmt_fields(fields).finish().with(levels).init();
        }
    }
}
