//! The stages of a run: bringing the crowd to a size, letting it settle, and measuring it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use miette::{Result, miette};
use serde_json::json;
use tickroom_room::Replica;
use tickroom_room::wire::Hello;
use tickroom_server::clock;
use url::Url;

use super::Options;
use super::client::Client;
use super::crowd::Crowd;
use super::failure::Failure;
use super::hands::Hands;
use super::light::Light;
use super::owner::{Buckets, Owner};
use super::progress::Progress;
use super::report::Report;
use super::target::Target;
use super::window::Window;
use crate::output::say_json;

/// How often a stage looks at the crowd as a whole.
const REVIEW_GAP: Duration = Duration::from_millis(20);
/// So that no socket waits for its hello until the server gives up on it.
const MOST_JOINING: usize = 256;
/// Joining ends once nobody has got a seat or failed for this long.
const SEATING_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Session<'o> {
    pub crowd: Crowd,
    pub progress: Progress,
    options: &'o Options,
    target: Arc<Target>,
    owner: Option<Owner>,
    seeds: Rng,
    /// Keeps the rooms of `--per-room` apart from those of other runs.
    run_id: u32,
    is_stopped: Arc<AtomicBool>,
}

impl<'o> Session<'o> {
    pub fn new(url: &Url, owner: Option<Owner>, options: &'o Options) -> Result<Session<'o>> {
        let target = Arc::new(Target::fetch(url)?);
        // A wrong address or token should show before thousands have joined.
        owner.as_ref().map(|owner| owner.lateness(&target.game)).transpose()?;
        let is_stopped = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_stopped);
        crate::stop::on_signal(move || flag.store(true, Ordering::Relaxed))?;
        Ok(Session {
            is_stopped,
            crowd: Crowd::new(&target, options.patience),
            progress: Progress::new(options.quiet),
            seeds: Rng::with_seed(options.seed),
            run_id: fastrand::u32(..),
            options,
            target,
            owner,
        })
    }

    /// After Ctrl-C every stage ends at once, so there is a report and the seats are given up.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    /// Has players leave or join until there are `size`, less those who fail to.
    pub fn resize(&mut self, size: usize) -> Result<()> {
        self.crowd.dismiss_beyond(size);
        let (present, started_at) = (self.crowd.present().count(), clock::now());
        let mut newcomers = present..size;
        let (mut settled, mut deadline) = (None, clock::now());
        loop {
            if self.is_stopped() {
                newcomers.end = newcomers.start;
            }
            let seconds = clock::between(started_at, clock::now()).as_secs_f64();
            let due = (seconds * self.options.join_rate as f64).ceil() as usize;
            let room = MOST_JOINING.saturating_sub(self.crowd.unseated());
            let count = due.saturating_sub(newcomers.start - present).min(room);
            for place in newcomers.by_ref().take(count) {
                self.add_player(place, size)?;
            }
            let seated = self.crowd.seated();
            self.progress.show("joining", seated as f64 / size as f64, || {
                format!("{seated} of {size} players seated")
            });
            let count = seated + self.crowd.failed();
            if settled.replace(count) != Some(count) {
                deadline = clock::after(clock::now(), SEATING_TIMEOUT);
            }
            if (newcomers.is_empty() && self.crowd.unseated() == 0) || clock::now() > deadline {
                self.crowd.drop_unseated();
                return Ok(());
            }
            self.crowd.run_for(REVIEW_GAP);
        }
    }

    fn add_player(&mut self, place: usize, size: usize) -> Result<()> {
        let Session { options, target, run_id, .. } = self;
        // Tokens do not come from the seed, or two runs at once would take each other's seats.
        let mut token = [0; 16];
        getrandom::fill(&mut token).map_err(|error| miette!("cannot make a token: {error}"))?;
        let own_room = options.per_room.map(|each| format!("load-{run_id:x}-{}", place / each));
        let room = own_room.or_else(|| options.room.clone()).or_else(|| target.room.clone());
        let hello = Hello { build: target.build, token, room, ..Hello::default() };

        let (schema, now) = (Arc::clone(&target.schema), clock::now());
        let hands = Hands::new(&schema.input, self.seeds.u64(..), options.analogue, now);
        // Spread over the order of joining, which is also the order of a room's writes.
        let replicas = options.replicas.get().min(size);
        let decodes = place * replicas % size < replicas;
        // A turn-based game has little to decode, and a replica knows when to keep quiet in it.
        let client: Box<dyn Client> = if decodes || schema.is_turn_based() {
            Box::new(Replica::new(schema, None, hello, now))
        } else {
            Box::new(Light::new(schema, hello, now))
        };
        self.crowd.add(client, hands, decodes);
        Ok(())
    }

    /// Warms up, then measures one window.
    pub fn measure(&mut self) -> Result<Report> {
        self.crowd.players.iter_mut().flatten().for_each(|player| player.stopwatch.recalibrate());
        self.play(self.options.warmup, None);

        let before = self.ask_owner()?;
        let mut window = Window::open(&mut self.crowd);
        if self.options.json && !self.options.ramp {
            self.progress.around(|| say_json(&json!({ "event": "measuring" })))?;
        }
        self.play(self.options.seconds, Some(&mut window));
        let mut report = window.close(&self.crowd);
        if let Some(lateness) = self.ask_owner()?.and_then(|after| after.since(&before?)) {
            report.tick_lateness_ms = lateness;
        }
        let is_exhausted = self.crowd.failures.keys().any(|it| matches!(it, Failure::Exhausted(_)));
        report.limit = report.judge(is_exhausted, !self.target.schema.is_turn_based());
        Ok(report)
    }

    fn play(&mut self, duration: Duration, mut window: Option<&mut Window>) {
        let end = clock::after(clock::now(), duration);
        while clock::now() < end && !self.is_stopped() && self.crowd.present().next().is_some() {
            let (crowd, left) = (&self.crowd, clock::between(clock::now(), end));
            let done = 1.0 - left.div_duration_f64(duration);
            if let Some(window) = &mut window {
                window.watch(crowd);
                self.progress.show("measuring", done, || {
                    let late = crowd.commons.tally.lateness.quantile_ms(0.99);
                    let confirmed = crowd.commons.tally.confirmations.quantile_ms(0.99);
                    let players = crowd.seated();
                    format!(
                        "{players} players; p99 {late:.1} ms late, {confirmed:.0} ms to confirm"
                    )
                });
            } else {
                self.progress.show("warming up", done, || format!("{} players", crowd.seated()));
            }
            self.crowd.run_for(REVIEW_GAP.min(left));
        }
    }

    /// The crowd plays on while the answer is awaited.
    fn ask_owner(&mut self) -> Result<Option<Buckets>> {
        let Some(owner) = &self.owner else { return Ok(None) };
        thread::scope(|scope| {
            let request = scope.spawn(|| owner.lateness(&self.target.game));
            while !request.is_finished() {
                self.crowd.step();
            }
            request.join().expect("the request does not panic").map(Some)
        })
    }

    /// Whoever is reconnecting has yet to succeed or fail, and needs a socket to give up the seat.
    pub fn await_reconnects(&mut self) {
        while self.crowd.unseated() > 0 && !self.is_stopped() {
            self.crowd.run_for(REVIEW_GAP);
        }
    }

    /// An error that says why players failed, if any of `size` did.
    pub fn check_failures(&self, size: usize) -> Result<()> {
        let line = |(failure, count)| format!("\n{count}: {failure}");
        let reasons: String = self.crowd.failures.iter().map(line).collect();
        miette::ensure!(
            reasons.is_empty(),
            "{} of {size} players failed{reasons}",
            self.crowd.failed()
        );
        Ok(())
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.crowd.dismiss_beyond(0);
    }
}
