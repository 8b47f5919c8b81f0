//! The second half of a check: a desktop and a phone meet in one room, and play a round.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use miette::{Result, ensure};
use tickroom_engine::Schema;
use tickroom_rules::Build;
use tickroom_server::UPGRADE_HELP;

use super::report::{Browsers, Page, Problem};
use super::stack;
use super::visitor::{DESKTOP, PHONE, Visitor};
use crate::playground::Playground;

/// A queue may wait some time before it fills a match with bots.
const SEATING: Duration = Duration::from_secs(45);
/// How long a page that has shown an error still gets to take its seat.
const SEATING_AFTER_ERROR: Duration = Duration::from_secs(5);
/// Enough play for a frame rate and a picture.
const MOMENT: Duration = Duration::from_secs(3);
const BEAT: Duration = Duration::from_millis(100);
/// The id of the room of a solo run, which has no place for a second player.
const SOLO: &str = "solo";
/// Chromium's words for the server's answer to a handshake that has lost its headers on the way.
const NO_UPGRADE: &str = "WebSocket handshake: Unexpected response code: 400";

pub struct Plan<'a> {
    pub game: &'a str,
    pub site: &'a Playground,
    pub schema: &'a Schema,
    /// That of the page, if it is known.
    pub build: Option<&'a Build>,
    /// How long a round may take. Without it, none is waited for.
    pub patience: Option<Duration>,
    pub shots: Option<&'a Path>,
    pub seed: u64,
    pub is_stopped: &'a AtomicBool,
}

struct Pair<'a> {
    plan: &'a Plan<'a>,
    visitors: [Visitor; 2],
    shots: Vec<String>,
}

pub fn play(plan: &Plan) -> Result<(Browsers, Vec<Problem>)> {
    let visitors = [Visitor::new(DESKTOP, plan.seed)?, Visitor::new(PHONE, !plan.seed)?];
    let mut pair = Pair { plan, visitors, shots: Vec::new() };
    let mut url = plan.site.url.clone();
    // A room that was opened by name is never given to a stranger.
    if plan.schema.open_seats() > 1 && !url.query_pairs().any(|(name, _)| name == "room") {
        url.query_pairs_mut().append_pair("room", &format!("check-{:08x}", fastrand::u32(..)));
    }
    pair.visitors.iter_mut().try_for_each(|visitor| visitor.open(&url))?;

    let opened = Instant::now();
    pair.play_until(SEATING, |it| {
        it.seen.seated_ms.is_some()
            || (!it.errors.is_empty() && opened.elapsed() > SEATING_AFTER_ERROR)
    })?;
    let (mut problems, seated) = (pair.seating_problems(), Instant::now());
    let mut round_seconds = None;
    if problems.is_empty() {
        pair.play_until(MOMENT, |_| false)?;
        pair.photograph("playing")?;
    }
    if let Some(patience) = plan.patience.filter(|_| problems.is_empty()) {
        tracing::info!("{}: both browsers are seated, and wait for the round to end", plan.game);
        let has_failed =
            |it: &Visitor| !it.errors.is_empty() || it.seen.drops > 0 || it.has_reloaded;
        pair.play_until(patience.saturating_sub(MOMENT), |it| {
            it.seen.has_finished || has_failed(it)
        })?;
        if pair.visitors.iter().all(|visitor| visitor.seen.has_finished) {
            round_seconds = Some(seated.elapsed().as_secs_f64());
            // The page has yet to draw its results.
            pair.play_until(5 * BEAT, |_| false)?;
        } else if !pair.visitors.iter().any(has_failed) {
            let message = format!("no round finished within {} s", patience.as_secs());
            let remedy = "see that two players can start and end one; if it only takes longer, \
                give --seconds, or --seconds 0 not to wait";
            problems.push(Problem::plain("round", message).remedied_by(remedy));
        }
    }
    pair.photograph("end")?;
    // An error is often the cause of the rest.
    problems.splice(..0, pair.console_problems());
    problems.extend(pair.visitors.iter().filter_map(link_problem));
    let Pair { visitors, shots, .. } = pair;
    let (url, server) = (plan.site.url.to_string(), plan.site.sort);
    let pages = visitors.iter().map(Page::of).collect();
    let awaited_round = plan.patience.is_some();
    Ok((Browsers { url, server, pages, round_seconds, awaited_round, shots }, problems))
}

impl Pair<'_> {
    /// Until it holds for both, or the time is up.
    fn play_until(&mut self, longest: Duration, is_done: impl Fn(&Visitor) -> bool) -> Result<()> {
        let started = Instant::now();
        while !self.visitors.iter().all(&is_done) && started.elapsed() < longest {
            ensure!(!self.plan.is_stopped.load(Ordering::SeqCst), "the check was stopped");
            self.visitors.iter_mut().try_for_each(|visitor| visitor.play(self.plan.schema))?;
            thread::sleep(BEAT);
        }
        Ok(())
    }

    fn photograph(&mut self, moment: &str) -> Result<()> {
        let Some(folder) = self.plan.shots else { return Ok(()) };
        for visitor in &mut self.visitors {
            let name = format!("{}-{}-{moment}.png", self.plan.game, visitor.device.name);
            visitor.photograph(&folder.join(&name))?;
            self.shots.push(folder.join(name).display().to_string());
        }
        Ok(())
    }

    fn console_problems(&self) -> Vec<Problem> {
        let [desktop, phone] = self.visitors.each_ref().map(|visitor| &visitor.errors);
        let all = desktop.iter().chain(phone.iter().filter(|error| !desktop.contains(error)));
        let problem = |error: &String| {
            let shown_by = self.visitors.iter().filter(|visitor| visitor.errors.contains(error));
            let devices = Vec::from_iter(shown_by.map(|it| it.device.name)).join(" and ");
            let traced = self.plan.build.map(|it| stack::trace(error, &self.plan.site.url, it));
            let (error, site) = traced.unwrap_or((error.clone(), None));
            let problem =
                Problem::plain("console", format!("{devices}: {error}")).at(site.as_ref());
            if error.contains(NO_UPGRADE) { problem.remedied_by(UPGRADE_HELP) } else { problem }
        };
        all.map(problem).collect()
    }

    fn seating_problems(&self) -> Vec<Problem> {
        let unseated = self.visitors.iter().filter(|visitor| visitor.seen.seated_ms.is_none());
        let mut problems = Vec::from_iter(unseated.map(|Visitor { device, seen, errors, .. }| {
            let why = seen.trouble.as_deref().unwrap_or("its page opened no room");
            let remedy = "if the page has a menu, give each button on the way in a `data-check` \
                attribute, and it is clicked";
            let problem = Problem::plain("seat", format!("the {} got no seat: {why}", device.name));
            if seen.trouble.is_none() && errors.is_empty() { problem.remedied_by(remedy) } else { problem }
        }));
        if let [Some(one), Some(other)] = self.visitors.each_ref().map(|it| it.seen.room.as_ref())
            && one != other
            && one != SOLO
            && self.plan.schema.open_seats() > 1
        {
            let message = format!("the two are in different rooms, {one} and {other}");
            let remedy = "let `openRoom` take the room from the page's address, as invitations do";
            problems.push(Problem::plain("room", message).remedied_by(remedy));
        }
        problems
    }
}

fn link_problem(Visitor { device, seen, has_reloaded, .. }: &Visitor) -> Option<Problem> {
    let why = match has_reloaded {
        false => seen.trouble.as_deref().filter(|_| seen.drops > 0)?,
        true => "the page was loaded again, as it is after a deploy or a save under `dev`",
    };
    Some(Problem::plain("link", format!("the {} lost its link: {why}", device.name)))
}
