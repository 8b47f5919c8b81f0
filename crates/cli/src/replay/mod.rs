//! `tickroom replay`: finds a replay and its build, and runs the one through the other.

mod report;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use miette::{IntoDiagnostic, Report, Result, WrapErr, bail, miette};
use tickroom_room::replay::Replay;
use tickroom_rules::Build;
use tickroom_server::Shelf;

use crate::check::Problem;
use crate::data;
use crate::output::{say, say_json, tell_failure, write_file};

#[derive(Args)]
pub struct Options {
    /// A replay's file, or the id of one that a server keeps
    #[arg(value_name = "FILE")]
    replay: PathBuf,

    /// The game's folder, or the folder that `serve` was given
    #[arg(default_value = ".")]
    dir: PathBuf,

    #[command(flatten)]
    data: data::Whereabouts,

    #[command(flatten)]
    url: crate::cluster::Url,

    /// Use the rules in DIR as they are now, and not those that it was made with, as to try a fix
    #[arg(long)]
    current: bool,

    /// Also look for all that `tickroom check` does, such as lost writes and hidden state
    #[arg(long)]
    check: bool,

    /// Also write the replay to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Print the report, or the error, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let report = tell_failure(rerun(options), options.json)?;
    if options.json { say_json(&report) } else { say(&report) }?;
    match report.trouble() {
        Some(trouble) => Err(Report::msg(trouble)),
        None => Ok(()),
    }
}

fn rerun(options: &Options) -> Result<report::Report> {
    let Options { data, dir, .. } = options;
    let folders =
        [Some(data.folder(dir)?), data.dev_folder(dir), Some(data.folder(&dir.join(".."))?)];
    let mut folders = Vec::from_iter(folders.into_iter().flatten());
    folders.dedup();
    let shelves = folders.iter().filter_map(|folder| Shelf::open(folder).transpose());
    let shelves = options.url.database.as_ref().map(Shelf::shared).into_iter().chain(shelves);
    let mut shelves: Vec<Shelf> = shelves.collect::<Result<_, _>>().into_diagnostic()?;

    let file = read(&options.replay, &mut shelves)?;
    let replay = Replay::decode(&file)
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot read {}", options.replay.display()))?;
    if let Some(path) = &options.save {
        write_file(path, &file)?;
    }
    let build = match options.current {
        true => {
            Build::load(&options.dir).wrap_err("--current takes the rules of one game's folder")?
        }
        false => build_of(&replay, &options.dir, &mut shelves)?,
    };
    let report = report::Report::of(&replay, &build)?;
    if !options.check {
        return Ok(report);
    }
    let verdict = tickroom_sim::check::audit(&build, &replay).into_diagnostic()?;
    Ok(report.with(verdict.findings.iter().map(Problem::of).collect()))
}

fn read(name: &Path, shelves: &mut [Shelf]) -> Result<Vec<u8>> {
    if name.exists() {
        return fs::read(name)
            .into_diagnostic()
            .wrap_err(format!("cannot read {}", name.display()));
    }
    for shelf in shelves {
        if let Some(file) = shelf.replay(&name.to_string_lossy()).into_diagnostic()? {
            return Ok(file);
        }
    }
    let help = "for an id, name the folder that the server was given, or give its --data";
    bail!(help = help, "{} is neither a file nor the id of a replay that is kept", name.display())
}

fn build_of(replay: &Replay, dir: &Path, shelves: &mut [Shelf]) -> Result<Build> {
    let hash = format!("{:016x}", u64::from_be_bytes(replay.build));
    for shelf in shelves {
        if let Some(archive) = shelf.archive(&hash).into_diagnostic()? {
            return Ok(Build::from_archive(&archive)?);
        }
    }
    let found = match Build::load(dir) {
        Ok(build) if build.hash == replay.build => return Ok(build),
        Ok(build) => format!("has build {}", build.hash_hex()),
        Err(_) => "has no game that builds".into(),
    };
    let help = "name the game's folder after the file, give the --data of a server that ran that \
        build, or use the folder as it is with --current";
    Err(miette!(help = help, "the replay is of build {hash}, and {} {found}", dir.display()))
}
