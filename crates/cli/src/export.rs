//! `tickroom export`: writes a game as a folder of static files.

use std::fs;
use std::path::{Component, Path, PathBuf};

use clap::Args;
use miette::{IntoDiagnostic, Result, WrapErr};
use serde_json::json;
use tickroom_rules::Build;
use tickroom_server::export::{self, Settings};
use tickroom_server::{gzip, rendezvous};
use url::Url;

use crate::destination;
use crate::hosting::game_name;
use crate::output::{say, say_json, tell_failure, write_file};

/// The paths that were written. It also marks a folder as ours to write over.
const LIST_FILE: &str = "_tickroom/files.json";

#[derive(Args)]
pub struct Options {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Where to write it: a new or empty folder, or that of an earlier export
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The server where players meet, such as https://meet.example.com. Without one, the game plays
    /// alone
    #[arg(long, value_name = "URL", value_parser = parse_rendezvous)]
    rendezvous: Option<String>,

    /// Have pages read the rendezvous's address from this file [default: the export's own
    /// rendezvous.json]
    #[arg(long, value_name = "URL")]
    well_known: Option<Url>,

    /// Print the report, or the error, as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let (files, bytes, gzipped) = tell_failure(write(options), options.json)?;
    if options.rendezvous.is_none() && options.well_known.is_none() {
        tracing::warn!(
            "nobody can be invited until there is a rendezvous; name one with --rendezvous"
        );
    }
    if options.json {
        return say_json(
            &json!({ "ok": true, "files": files, "bytes": bytes, "gzipped_bytes": gzipped }),
        );
    }
    say(format!(
        "Wrote {files} files to {}: {bytes} bytes, {gzipped} gzipped.",
        options.out.display()
    ))
}

/// Returns how many files it wrote, and their size as they are and gzipped.
fn write(options: &Options) -> Result<(usize, usize, usize)> {
    let settings = Settings {
        name: game_name(&options.dir)?,
        rendezvous: options.rendezvous.clone(),
        well_known: options.well_known.clone().map(String::from),
    };
    let out = destination::check(&options.out, &options.dir, LIST_FILE)?;
    let files = export::files(&Build::for_export(&options.dir)?, &settings)
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot export {}", settings.name))?;

    // What has left the game must not stay public, and what others have put here must stay.
    let earlier = fs::read(out.join(LIST_FILE)).unwrap_or_default();
    for path in serde_json::from_slice::<Vec<String>>(&earlier).unwrap_or_default() {
        let is_inside = Path::new(&path).components().all(|it| matches!(it, Component::Normal(_)));
        if is_inside && !files.contains_key(&path) && out.join(&path).exists() {
            fs::remove_file(out.join(&path))
                .into_diagnostic()
                .wrap_err(format!("cannot remove {path}"))?;
        }
    }
    write_file(&out.join(LIST_FILE), json!(Vec::from_iter(files.keys())).to_string().as_bytes())?;
    files.iter().try_for_each(|(path, body)| write_file(&out.join(path), body))?;
    let (bytes, gzipped) =
        files.values().fold((0, 0), |sums, body| (sums.0 + body.len(), sums.1 + gzip(body).len()));
    Ok((files.len(), bytes, gzipped))
}

/// Takes the server's address, or that of its socket.
fn parse_rendezvous(text: &str) -> Result<String, &'static str> {
    let hint = "give an address such as https://meet.example.com";
    let url = Url::parse(text).or(Err(hint))?;
    if !["http", "https", "ws", "wss"].contains(&url.scheme())
        || url.query().or(url.fragment()).is_some()
    {
        return Err(hint);
    }
    Ok(url.as_str().trim_end_matches('/').trim_end_matches(rendezvous::PATH).to_owned())
}
