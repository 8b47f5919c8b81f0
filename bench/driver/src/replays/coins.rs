//! A round of `coins` with eight players, on a virtual clock.

use std::f64::consts::TAU;
use std::fmt;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;
use tickroom_room::replay::Rerun;
use tickroom_sim::{Conditions, Sim};

use super::build;

#[derive(Serialize)]
pub struct Report {
    #[serde(skip)]
    pub hands: &'static str,
    replay_bytes: usize,
    film_bytes: usize,
    /// Times real time.
    rerun_speed: f64,
}

pub fn measure() -> Result<Vec<Report>> {
    ["keys", "sticks", "noise"].into_iter().map(play).collect()
}

/// Players turn every 0.5 to 1.5 s: at once with keys, and easing round with sticks. Noise is a new
/// direction in every tick.
fn play(hands: &'static str) -> Result<Report> {
    let (build, mut random) = (build("coins")?, fastrand::Rng::with_seed(1));
    let mut sim = Sim::new(&build, 1);
    let mut players =
        [(); 8].map(|()| (sim.join(Conditions::round_trip(60)), 0, [0.0; 2], [0.0; 2]));
    for tick in 0..1240 {
        for (who, turns_at, aim, held) in &mut players {
            if tick >= *turns_at || hands == "noise" {
                let (sin, cos) = (random.f64() * TAU).sin_cos();
                (*turns_at, *aim) = (tick + random.u32(10..30), [cos, sin]);
            }
            *held = [0, 1].map(|axis| match hands {
                "keys" => aim[axis].round(),
                "sticks" => held[axis] + (aim[axis] - held[axis]) / 4.0,
                _ => aim[axis],
            });
            sim.input(
                *who,
                &[("x", held[0]), ("y", held[1]), ("dash", (random.u32(..40) == 0).into())],
            );
        }
        sim.run_ms(50);
    }
    let (recording, started) = (sim.recordings.first().context("no round ended")?, Instant::now());
    let mut rerun = Rerun::new(build.schema.clone(), build.runner(), &recording.replay)?;
    while rerun.tick()?.is_some() {}
    let rerun_speed = (recording.replay.seconds() / started.elapsed().as_secs_f64()).round();
    Ok(Report {
        hands,
        replay_bytes: recording.replay.encode().len(),
        film_bytes: recording.film.len(),
        rerun_speed,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Report { hands, replay_bytes, film_bytes, rerun_speed } = self;
        write!(
            f,
            "  coins, {hands}: replay {replay_bytes} bytes, film {film_bytes}, rerun at {rerun_speed} times real time"
        )
    }
}
