//! What a check has found, for a person and as JSON.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use tickroom_rules::Site;
use tickroom_server::printable;
use tickroom_sim::check::{Finding, Trial};

use super::visitor::Visitor;
use crate::playground::Sort;

#[derive(Serialize)]
pub struct Checked {
    pub ok: bool,
    pub game: String,
    pub build: Option<String>,
    pub headless: Option<Headless>,
    pub browsers: Option<Browsers>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Headless {
    seed: u64,
    ticks: u32,
    /// The rules were too broken to go on.
    stopped_early: bool,
    players: u32,
    pub rounds: u32,
    restarts: u32,
    /// The share of steps that ended as their player would have predicted, on a link one tick behind.
    predicted: Option<f64>,
    took_seconds: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Browsers {
    pub url: String,
    pub server: Sort,
    pub pages: Vec<Page>,
    /// From the seating until both had seen a round finish.
    pub round_seconds: Option<f64>,
    pub awaited_round: bool,
    pub shots: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    device: &'static str,
    room: Option<String>,
    seat: Option<u16>,
    seconds_to_seat: Option<f64>,
    frames_per_second: f64,
    longest_frame_ms: f64,
    console_errors: usize,
    link_held: bool,
}

#[derive(Default, Serialize)]
pub struct Problem {
    code: &'static str,
    message: String,
    remedy: Option<&'static str>,
    handler: Option<String>,
    field: Option<String>,
    tick: Option<u32>,
    count: Option<u64>,
    file: Option<String>,
    line: Option<usize>,
    excerpt: Option<String>,
    replay: Option<String>,
    /// The command that shows it again.
    reproduce: Option<String>,
}

impl Checked {
    pub fn new(game: String) -> Checked {
        let (build, headless, browsers) = (None, None, None);
        Checked { ok: true, game, build, headless, browsers, problems: Vec::new() }
    }

    pub fn with(mut self, problems: impl IntoIterator<Item = Problem>) -> Checked {
        self.problems.extend(problems);
        Checked { ok: self.problems.is_empty(), ..self }
    }
}

impl Headless {
    pub fn new(trial: &Trial, (seed, wanted_ticks): (u64, u32), took: Duration) -> Headless {
        let (&Trial { ticks, players, rounds, restarts, .. }, verdict) = (trial, &trial.verdict);
        let share = verdict.steps_predicted as f64 / verdict.steps as f64;
        let (predicted, took_seconds) = ((verdict.steps > 0).then_some(share), took.as_secs_f64());
        let stopped_early = ticks < wanted_ticks;
        Headless { seed, ticks, stopped_early, players, rounds, restarts, predicted, took_seconds }
    }
}

impl Page {
    pub fn of(Visitor { device, seen, has_reloaded, errors, .. }: &Visitor) -> Page {
        Page {
            device: device.name,
            room: seen.room.clone(),
            seat: seen.seat,
            seconds_to_seat: seen.seated_ms.map(|ms| ms / 1000.0),
            frames_per_second: 1000.0 * f64::from(seen.frames) / seen.played_ms.max(1.0),
            longest_frame_ms: seen.longest_frame_ms,
            console_errors: errors.len(),
            link_held: seen.seated_ms.is_some() && seen.drops == 0 && !has_reloaded,
        }
    }
}

impl Problem {
    pub fn plain(code: &'static str, message: String) -> Problem {
        Problem { code, message, ..Problem::default() }
    }

    pub fn of(finding: &Finding) -> Problem {
        Problem {
            remedy: Some(finding.remedy),
            handler: finding.handler.clone(),
            field: finding.field.clone(),
            tick: Some(finding.tick.0),
            count: Some(finding.count),
            ..Problem::plain(finding.sort.code(), finding.message.clone()).at(finding.site.as_ref())
        }
    }

    pub fn at(self, site: Option<&Site>) -> Problem {
        Problem {
            file: site.map(|site| site.file.clone()),
            line: site.map(|site| site.line),
            excerpt: site.map(|site| site.excerpt.clone()),
            ..self
        }
    }

    pub fn remedied_by(self, remedy: &'static str) -> Problem {
        Problem { remedy: Some(remedy), ..self }
    }

    pub fn reproduced_by(self, replay: &Path, game: &Path) -> Problem {
        let [replay, game] = [replay, game].map(|path| path.display().to_string());
        let by_npm = std::env::args_os().next().is_some_and(|name| name == "npx tickroom");
        let words = ["npx", "tickroom", "replay", "--check", &replay, &game];
        let reproduce = shlex::try_join(words.into_iter().skip(usize::from(!by_npm))).ok();
        Problem { replay: Some(replay), reproduce, ..self }
    }
}

fn counted(count: impl Into<u64>, thing: &str) -> String {
    match count.into() {
        1 => format!("1 {thing}"),
        count => format!("{count} {thing}s"),
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problems.iter().try_for_each(|problem| writeln!(f, "{problem}\n"))?;
        self.headless.iter().try_for_each(|headless| writeln!(f, "{headless}"))?;
        self.browsers.iter().try_for_each(|browsers| writeln!(f, "{browsers}"))?;
        let game = printable(&self.game);
        match (self.problems.len() as u64, &self.headless, &self.browsers) {
            (0, None, None) => writeln!(f, "{game} builds, and has no rules to run."),
            (0, _, None) => writeln!(f, "{game} passed headless."),
            (0, ..) => writeln!(f, "{game} passed."),
            (count, ..) => writeln!(f, "{game} FAILED, with {}.", counted(count, "problem")),
        }
    }
}

impl fmt::Display for Headless {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Headless { ticks, took_seconds, .. } = self;
        let counts = [(self.players, "player"), (self.rounds, "round"), (self.restarts, "restart")];
        let counts = counts.map(|(count, thing)| counted(count, thing)).join(", ");
        write!(f, "headless  {ticks} ticks in {took_seconds:.1} s: {counts}")?;
        let percent = self.predicted.map(|share| (share * 1000.0).floor() / 10.0);
        percent.iter().try_for_each(|percent| write!(f, "; {percent:.1}% of steps predicted"))?;
        write!(f, "{}", if self.stopped_early { "; stopped early" } else { "" })
    }
}

impl fmt::Display for Browsers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "browsers  {}, on {}", self.url, self.server.describe())?;
        for page in &self.pages {
            let (Page { device, frames_per_second, longest_frame_ms, .. }, errors) =
                (page, counted(page.console_errors as u64, "console error"));
            let Some(seconds) = page.seconds_to_seat else {
                writeln!(f, "{device:10}no seat, {errors}")?;
                continue;
            };
            let link = if page.link_held { "held" } else { "dropped" };
            write!(
                f,
                "{device:10}seated in {seconds:.2} s, {frames_per_second:.0} frames a second "
            )?;
            writeln!(f, "(longest {longest_frame_ms:.0} ms), {errors}, link {link}")?;
        }
        self.shots.iter().try_for_each(|shot| writeln!(f, "picture   {shot}"))?;
        match self.round_seconds {
            Some(seconds) => write!(f, "round     both saw it finish, after {seconds:.0} s"),
            None if self.awaited_round => write!(f, "round     none was seen to finish"),
            None => write!(f, "round     not waited for"),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, "{}:{line}: ", printable(file))?;
        }
        write!(f, "{}", self.code)?;
        self.handler.iter().try_for_each(|handler| write!(f, " in {}", printable(handler)))?;
        self.tick.iter().try_for_each(|tick| write!(f, " at tick {tick}"))?;
        if let Some(count) = self.count.filter(|count| *count > 1) {
            write!(f, " ({count} times)")?;
        }
        write!(f, ": {}", printable(self.message.trim_end()))?;
        self.excerpt.iter().try_for_each(|excerpt| write!(f, "\n{excerpt}"))?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "\n  help: {remedy}"))?;
        self.reproduce.iter().try_for_each(|command| write!(f, "\n  again: {}", printable(command)))
    }
}
