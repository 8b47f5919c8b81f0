//! How a shooter feels over each link, in virtual time. `docs/netcode.md` publishes the table that
//! `cargo test -p tickroom-sim --test netcode feel -- --nocapture` prints.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_room::{Standing, Time};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

use crate::{DUEL, duel_with, settled};

#[derive(Debug)]
struct Feel {
    /// Of the shooter's snapshots.
    corrected_percent: f64,
    /// Of the shots: the host confirmed the predicted hit or miss.
    agreed_percent: f64,
    /// Medians, from the press.
    confirmed_ms: f64,
    seen_ms: f64,
}

/// Runs until a screen has more effects than it had, and returns when that was.
fn run_noting(sim: &mut Sim, ms: i64, watched: [(Who, Standing); 2]) -> [Option<Time>; 2] {
    let from = watched.map(|(who, _)| sim.screen(who).effects.len());
    let mut times = [None; 2];
    for _ in 0..ms / 2 {
        sim.run_ms(2);
        for (at, (who, wanted)) in watched.into_iter().enumerate() {
            if sim.screen(who).effects[from[at]..].iter().any(|(.., standing)| *standing == wanted)
            {
                times[at].get_or_insert(sim.now);
            }
        }
        if times.iter().all(Option::is_some) {
            break;
        }
    }
    times
}

/// Both strafe at random, and one shoots up to a metre either side of where the other is drawn, so
/// about half of the shots hit.
fn measure(build: &Build, link: Conditions, shots: usize) -> Feel {
    let (mut sim, [ada, bob]) = settled(build, 1, link);
    let (mut random, before) = (ChaCha8Rng::seed_from_u64(1), sim.replica(ada).stats());
    let (mut agreed, mut hits, mut delays) = (0, 0, [Vec::new(), Vec::new()]);
    for _ in 0..shots {
        for who in [ada, bob] {
            let drift = sim.truth(sim.body(who), "pos.y") / 8.0;
            sim.input(who, &[("y", (random.random_range(-1.0..1.0) - drift).signum())]);
        }
        sim.run_ms(random.random_range(10..110));
        sim.frame(ada);
        let [own, target] = [ada, bob].map(|who| sim.drawn(ada, sim.body(who), "pos.y"));
        sim.input(ada, &[("aim", (target - own + random.random_range(-1.0..1.0)).atan2(10.0))]);
        sim.pulse(ada, "act", 0);
        let (pressed_at, first) = (sim.now, sim.screen(ada).effects.len());
        let times = run_noting(&mut sim, 2500, [(ada, Standing::Confirms), (bob, Standing::Plain)]);
        for (delays, time) in delays.iter_mut().zip(times) {
            delays.push(time.map_or(f64::INFINITY, |time| (time - pressed_at).as_ms()));
        }
        if let [(_, predicted, Standing::Predicted), (_, judged, Standing::Confirms)] =
            &sim.screen(ada).effects[first..]
        {
            agreed += usize::from(predicted.payload == judged.payload);
            hits += usize::from(judged.payload.words[0] != 0);
        }
    }
    assert!(link.loss > 0.0 || (shots / 4..shots * 3 / 4).contains(&hits), "{hits} hits");
    let [confirmed_ms, seen_ms] = delays.map(|mut delays| {
        delays.sort_by(f64::total_cmp);
        delays[shots / 2]
    });
    let after = sim.replica(ada).stats();
    let corrected = (after.corrections - before.corrections) as f64
        / (after.snapshots - before.snapshots) as f64;
    Feel {
        corrected_percent: corrected * 100.0,
        agreed_percent: agreed as f64 * 100.0 / shots as f64,
        confirmed_ms,
        seen_ms,
    }
}

fn print(link: &str, Feel { corrected_percent, agreed_percent, confirmed_ms, seen_ms }: &Feel) {
    println!(
        "| {link} | {corrected_percent:.1}% | {agreed_percent:.1}% | {confirmed_ms:.0} ms | {seen_ms:.0} ms |"
    );
}

#[test]
fn prediction_is_exact_on_any_link_that_loses_nothing() {
    let generous = duel_with("historySeconds: 1,", "historySeconds: 1, rewindSeconds: 0.5,");
    for round_trip in [50, 150, 300] {
        for loss in [0, 2, 10] {
            let feel = measure(
                &generous,
                Conditions::round_trip(round_trip).jitter(20).loss(f64::from(loss) / 100.0),
                100,
            );
            print(&format!("{round_trip} ms, 20 ms jitter, {loss}% loss"), &feel);
            assert_eq!(feel.corrected_percent == 0.0, loss == 0);
        }
    }
}

#[test]
fn predicted_hits_and_misses_agree_with_the_host() {
    let feel = measure(&DUEL, Conditions::round_trip(100).jitter(20), 1000);
    print("100 ms, 20 ms jitter", &feel);
    assert!(feel.agreed_percent >= 99.5, "{feel:?}");
}

#[test]
fn a_press_is_confirmed_and_seen_soon() {
    for (rate, confirmed_ms, seen_ms) in [(20, 150.0, 220.0), (60, 115.0, 150.0)] {
        let feel = measure(
            &duel_with("tickRate: 20", &format!("tickRate: {rate}")),
            Conditions::round_trip(90),
            100,
        );
        print(&format!("90 ms, {rate} ticks a second"), &feel);
        assert!(feel.confirmed_ms <= confirmed_ms && feel.seen_ms <= seen_ms, "{feel:?}");
    }
}
