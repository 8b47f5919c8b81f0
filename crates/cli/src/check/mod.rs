//! `tickroom check`: says whether a game works, first headless and then in two browsers.

mod browsers;
mod choice;
mod chromium;
mod report;
mod stack;
mod visitor;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use miette::{IntoDiagnostic, Result, WrapErr, ensure};
use tickroom_engine::Schema;
use tickroom_rules::Build;
use tickroom_server::Release;
use tickroom_sim::check::{TICKS, try_out};

pub use self::report::Problem;
use self::report::{Checked, Headless};
use crate::output::{say, say_json, tell_failure, write_file};
use crate::playground::{self, Playground, Sort};
use crate::{hosting, load, stop};

#[derive(Args)]
pub struct Options {
    /// A game's folder, a folder of games, or a game's address [default: the games here that
    /// differ from git's default branch, or all of them if none does]
    game: Option<PathBuf>,

    #[command(flatten)]
    playground: playground::Options,

    /// Open no browsers
    #[arg(long, conflicts_with_all = ["playground", "shots", "seconds"])]
    headless: bool,

    /// Keep pictures of both pages here
    #[arg(long, value_name = "DIR")]
    shots: Option<PathBuf>,

    /// How long the browsers wait for a round to finish. With 0 they only play for a moment
    /// [default: the round's length and 30 more, or 180 if it has none]
    #[arg(long, value_name = "S")]
    seconds: Option<u32>,

    /// How many ticks are played headless
    #[arg(long, value_name = "N", default_value_t = TICKS)]
    #[arg(value_parser = value_parser!(u32).range(100..=10_000_000))]
    ticks: u32,

    /// Decides all that the random players do
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,

    /// Print the report, or the error, as one line of JSON
    #[arg(long)]
    json: bool,
}

struct Checker<'o> {
    options: &'o Options,
    /// While there are browsers, a signal only sets `is_stopped`, so that they are closed.
    has_browsers: Arc<AtomicBool>,
    is_stopped: Arc<AtomicBool>,
}

pub fn run(options: &Options) -> Result<()> {
    let games = tell_failure(check_all(options), options.json)?;
    let failed = Vec::from_iter(games.iter().filter(|it| !it.ok).map(|it| it.game.as_str()));
    if options.json {
        say_json(&serde_json::json!({ "ok": failed.is_empty(), "games": games }))?;
    }
    ensure!(failed.is_empty(), "the check failed for {}", failed.join(", "));
    Ok(())
}

fn check_all(options: &Options) -> Result<Vec<Checked>> {
    let checker = Checker { options, has_browsers: Arc::default(), is_stopped: Arc::default() };
    let (has_browsers, is_stopped) = (checker.has_browsers.clone(), checker.is_stopped.clone());
    stop::on_signal(move || {
        is_stopped.store(true, Ordering::SeqCst);
        if !has_browsers.load(Ordering::SeqCst) {
            std::process::exit(130);
        }
    })?;

    let named = options.game.as_deref();
    let dir = named.unwrap_or(Path::new("."));
    let shown = |checked: Checked| if options.json { Ok(checked) } else { checked.say() };
    if let Some(site) = options.playground.given(dir)?.filter(|_| !hosting::is_game(dir)) {
        ensure!(!options.headless, "--headless needs a game's folder, since it runs the rules");
        ensure!(
            named.is_none_or(|game| game.to_string_lossy().contains("://")),
            "--url is for one game, and there is no game.ts in {}",
            dir.display()
        );
        return Ok(vec![shown(checker.check_site(&site)?)?]);
    }
    let folders = if named.is_some() { choice::all(dir)? } else { choice::changed(dir)? };
    folders.iter().map(|folder| shown(checker.check_folder(folder)?)).collect()
}

impl Checker<'_> {
    fn check_site(&self, site: &Playground) -> Result<Checked> {
        let target = load::Target::fetch(&site.url)?;
        self.visit(Checked::new(target.game), site, &target.schema, None)
    }

    fn check_folder(&self, dir: &Path) -> Result<Checked> {
        let mut checked = Checked::new(hosting::game_name(dir)?);
        let build = match Build::load(dir) {
            Ok(build) => build,
            Err(error) => return Ok(checked.with([Problem::plain("build", error.render_plain())])),
        };
        checked.build = Some(build.hash_hex());
        if !build.schema.relay {
            checked = checked.with(unhandled_commands(&build.schema));
            let (Options { seed, ticks, .. }, started) = (self.options, Instant::now());
            let trial = try_out(&build, *seed, *ticks).into_diagnostic()?;
            checked.headless = Some(Headless::new(&trial, (*seed, *ticks), started.elapsed()));
            checked = checked.with(keep_replays(dir, trial.verdict.findings)?);
        }
        if self.options.headless || !checked.ok {
            return Ok(checked);
        }
        let (site, release) = (self.options.playground.open(dir, &build)?, Release::new(build));
        let is_other = serves_other(&site, &release)
            .wrap_err("cannot tell whether the site has this folder's build")?;
        if is_other && site.owner.is_none() {
            let message = format!("{} serves another page than this folder builds", site.url);
            let remedy = "deploy this folder; or to check that site as it is, give its address in \
                place of the folder";
            checked = checked.with([Problem::plain("other-build", message).remedied_by(remedy)]);
        }
        let build = release.build();
        self.visit(checked, &site, &build.schema, Some(build).filter(|_| !is_other))
    }

    fn visit(
        &self,
        checked: Checked,
        site: &Playground,
        schema: &Schema,
        build: Option<&Build>,
    ) -> Result<Checked> {
        let rounds = &schema.rounds;
        let timed =
            rounds.live_ticks.map(|live| (live + rounds.countdown_ticks) / schema.tick_rate);
        let has_finished = checked.headless.as_ref().is_some_and(|headless| headless.rounds > 0);
        let usual = timed.map(|seconds| seconds + 30).or(has_finished.then_some(180));
        let patience = self.options.seconds.or(usual).filter(|seconds| *seconds > 0);
        let plan = browsers::Plan {
            game: &checked.game,
            site,
            schema,
            build,
            patience: patience.map(|seconds| Duration::from_secs(seconds.into())),
            shots: self.options.shots.as_deref(),
            seed: self.options.seed,
            is_stopped: &self.is_stopped,
        };
        self.has_browsers.store(true, Ordering::SeqCst);
        let played = browsers::play(&plan);
        self.has_browsers.store(false, Ordering::SeqCst);
        let (browsers, problems) = played?;
        Ok(Checked { browsers: Some(browsers), ..checked }.with(problems))
    }
}

fn serves_other(site: &Playground, release: &Release) -> Result<bool> {
    let served = match site.sort {
        // It may be a view that a bundler serves.
        Sort::Given => load::Target::find(&site.url)?,
        _ => Ok(load::Target::fetch(&site.url)?),
    };
    let served = served.inspect_err(|why| tracing::warn!("{why}, so its build is not compared"));
    Ok(served.is_ok_and(|served| served.build != release.page_hash()))
}

fn unhandled_commands(schema: &Schema) -> impl Iterator<Item = Problem> {
    let is_handled = |at: usize| schema.kinds.iter().any(|it| it.handlers.commands[at].is_some());
    let own = schema.commands.iter().enumerate().filter(|(_, it)| !it.name.starts_with('$'));
    own.filter(move |(at, _)| !is_handled(*at)).map(|(_, command)| {
        let message =
            format!("game.ts declares the command `{}`, and no rule takes it", command.name);
        Problem::plain("unhandled", message).remedied_by("add it to `commands` in rules.ts")
    })
}

/// Replaces those of the last check.
fn keep_replays(dir: &Path, findings: Vec<tickroom_sim::check::Finding>) -> Result<Vec<Problem>> {
    let folder = dir.strip_prefix(".").unwrap_or(dir).join(".tickroom").join("check");
    match fs::remove_dir_all(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        removed => removed.into_diagnostic().wrap_err("cannot remove the last check's replays")?,
    }
    let keep = |(number, finding): (u32, &tickroom_sim::check::Finding)| {
        let file = folder.join(format!("{number}-{}.replay", finding.sort.code()));
        write_file(&file, &finding.replay.encode())?;
        Ok(Problem::of(finding).reproduced_by(&file, dir))
    };
    (1..).zip(&findings).map(keep).collect()
}

impl Checked {
    fn say(self) -> Result<Checked> {
        say(&self).map(|()| self)
    }
}
