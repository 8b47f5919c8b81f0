//! `tickroom backup`: copies a server's data into a folder that `serve --data` can use.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;

use clap::Args;
use miette::{IntoDiagnostic, Report, Result, miette};
use serde_json::json;
use tickroom_server::{Backup, BackupError, Copied};

use crate::output::{say, say_json};
use crate::{data, hosting, stop};

#[derive(Args)]
pub struct Options {
    /// The folder that `serve` was given
    #[arg(default_value = ".")]
    dir: PathBuf,

    #[command(flatten)]
    data: data::Whereabouts,

    /// The folder to make. It must not exist
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Print the report, or the error, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let out = options.out.display().to_string();
    match back_up(options) {
        Ok(Copied { bytes, rows }) if options.json => {
            say_json(&json!({ "ok": true, "out": out, "bytes": bytes, "rows": rows }))
        }
        Ok(Copied { bytes, rows }) => {
            let rows: i64 = rows.values().sum();
            say(format!("copied {rows} rows ({bytes} bytes) to {out}, and checked the copy"))
        }
        Err(error) => {
            if options.json {
                say_json(&json!({ "ok": false, "error": error.to_string() }))?;
            }
            Err(error)
        }
    }
}

fn back_up(options: &Options) -> Result<Copied> {
    let games = hosting::games_in(&options.dir)?.into_iter().map(|(_, folder)| folder);
    data::ensure_unserved("the backup", &options.out, &games.collect::<Vec<_>>())?;
    let data = options.data.folder(&options.dir)?;

    // Ctrl-C has to come back here, so that the unfinished copy is removed.
    let (ending, ended) = mpsc::channel();
    let stopping = ending.clone();
    stop::on_signal(move || stopping.send(None).unwrap_or_default())?;

    let backup = Backup::begin(&data, &options.out).map_err(explain)?;
    let copy = backup.copier();
    thread::spawn(move || ending.send(Some(copy())).unwrap_or_default());
    let copied =
        ended.recv().into_diagnostic()?.ok_or_else(|| miette!("the backup was stopped"))?;
    copied.and_then(|copied| backup.finish().map(|()| copied)).map_err(explain)
}

fn explain(error: BackupError) -> Report {
    let help = match error {
        BackupError::NoDatabase(_) => "name the folder that `serve` was given, or give its --data",
        BackupError::Shared(_) => "back that up with pg_dump",
        BackupError::Exists(_) => "give --out a new name",
        _ => "see that the data can be read, and that --out can be written and its disk has space",
    };
    miette!(help = help, "{error}")
}
