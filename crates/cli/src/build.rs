//! `tickroom build`: checks a game, reports what it builds to, and can write that out.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use miette::{IntoDiagnostic, Result, WrapErr};
use serde::Serialize;
use serde_json::json;
use tickroom_engine::KindId;
use tickroom_rules::{Build, HandlerReport};
use tickroom_server::{Release, gzip};

use crate::destination;
use crate::hosting::game_name;
use crate::output::{say, say_json, write_file};

/// Also marks a folder as ours to write over.
const REPORT_FILE: &str = "tickroom-build.json";
const PUBLIC_FOLDER: &str = "public";

#[derive(Args)]
pub struct Options {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Write the build here: what browsers fetch in public/, and the rules in host.js
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Print the report, or the error, as one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    game: String,
    hash: String,
    seats: u16,
    tick_rate: u32,
    /// Whether the game has no rules, and so gets relay rooms.
    relay: bool,
    /// Its preset and how it is won.
    r#match: Option<String>,
    kinds: Vec<String>,
    handlers: Vec<Handler>,
    compile_ms: u128,
    host_script_bytes: usize,
    steps_script_bytes: usize,
    files: Vec<FileSize>,
}

#[derive(Serialize)]
struct Handler {
    name: String,
    native: bool,
    /// For one that is interpreted: where the obstacle is, and what.
    place: Option<String>,
    reason: Option<String>,
}

#[derive(Serialize)]
struct FileSize {
    path: String,
    bytes: usize,
    gzipped_bytes: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let release = match Build::load(&options.dir) {
        Ok(build) => Release::new(build),
        Err(error) => {
            if options.json {
                say_json(&json!({ "ok": false, "error": error.render_plain() }))?;
            }
            return Err(error.into());
        }
    };
    let report = Report::new(game_name(&options.dir)?, &release);
    if let Some(out) = &options.out {
        let out = destination::check(out, &options.dir, REPORT_FILE)?;
        write(&out, &release, &report)?;
    }
    if options.json { say_json(&report) } else { say(report) }
}

fn write(out: &Path, release: &Release, report: &Report) -> Result<()> {
    write_file(&out.join(REPORT_FILE), &serde_json::to_vec_pretty(report).into_diagnostic()?)?;
    write_file(&out.join("host.js"), release.build().host_script.as_bytes())?;

    // A file that has left the game must not stay public.
    let public = out.join(PUBLIC_FOLDER);
    if public.exists() {
        let failed = format!("cannot remove the earlier build in {}", public.display());
        fs::remove_dir_all(&public).into_diagnostic().wrap_err(failed)?;
    }
    release.public_files().try_for_each(|(path, body)| write_file(&public.join(path), &body))
}

impl Report {
    fn new(game: String, release: &Release) -> Report {
        let build = release.build();
        let schema = &build.schema;
        let kinds = (0..).map(KindId).zip(&schema.kinds).filter(|(id, _)| id.is_declared());
        let files = release.public_files().map(|(path, body)| FileSize {
            path,
            bytes: body.len(),
            gzipped_bytes: gzip(&body).len(),
        });
        Report {
            ok: true,
            game,
            hash: build.hash_hex(),
            seats: schema.seats,
            tick_rate: schema.tick_rate,
            relay: schema.relay,
            r#match: schema
                .matching
                .as_ref()
                .map(|it| format!("{:?}, won by {:?}", it.preset, it.win)),
            kinds: kinds.map(|(_, kind)| kind.name.clone()).collect(),
            handlers: build.handlers().into_iter().map(Handler::new).collect(),
            compile_ms: build.compile_time().as_millis(),
            host_script_bytes: build.host_script.len(),
            steps_script_bytes: build.steps_script.len(),
            files: files.collect(),
        }
    }
}

impl Handler {
    fn new(HandlerReport { name, interpreted, .. }: HandlerReport) -> Handler {
        let (place, reason) = interpreted.map(|reason| (reason.place, reason.what)).unzip();
        Handler { name, native: reason.is_none(), place: place.flatten(), reason }
    }

    fn line(&self, width: usize) -> String {
        let Handler { name, place, reason, .. } = self;
        match (place, reason) {
            (_, None) => format!("{name:width$}  native"),
            (None, Some(reason)) => format!("{name:width$}  interpreted: {reason}"),
            (Some(place), Some(reason)) => format!("{name:width$}  interpreted: {place}: {reason}"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |names: &[String], separator| match names {
            [] => "none".to_owned(),
            names => names.join(separator),
        };
        writeln!(f, "{} builds, as {}", self.game, self.hash)?;
        let sort = if self.relay { ", relayed with no rules" } else { "" };
        writeln!(f, "room      {} seats, {} ticks a second{sort}", self.seats, self.tick_rate)?;
        if let Some(played) = &self.r#match {
            writeln!(f, "match     {played}")?;
        }
        writeln!(f, "kinds     {}", list(&self.kinds, ", "))?;
        let width = self.handlers.iter().map(|handler| handler.name.chars().count()).max();
        let lines: Vec<_> =
            self.handlers.iter().map(|handler| handler.line(width.unwrap_or(0))).collect();
        writeln!(f, "handlers  {}", list(&lines, "\n          "))?;
        writeln!(f, "compiled  in {} ms", self.compile_ms)?;
        let (host, steps) = (self.host_script_bytes, self.steps_script_bytes);
        writeln!(f, "scripts   {host} bytes on the host, {steps} in a browser")?;

        write!(f, "\n{:>10}{:>10}  served file", "bytes", "gzipped")?;
        for FileSize { path, bytes, gzipped_bytes } in &self.files {
            write!(f, "\n{bytes:>10}{gzipped_bytes:>10}  {path}")?;
        }
        Ok(())
    }
}
