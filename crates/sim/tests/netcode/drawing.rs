//! What a player sees: their own body predicted, and the others interpolated.

use std::f64::consts::PI;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::EntityId;
use tickroom_sim::{Conditions, Sim, Who};

use crate::{assert_near, walkers};

/// How a column changes from frame to frame.
fn strides(sim: &mut Sim, who: Who, (id, column): (EntityId, &str), frames: usize) -> Vec<f64> {
    sim.frame(who);
    let stride = |_| {
        let before = sim.drawn(who, id, column);
        sim.frame(who);
        sim.drawn(who, id, column) - before
    };
    (0..frames).map(stride).collect()
}

#[test]
fn the_own_body_answers_on_the_very_next_frame() {
    for seed in 0..6 {
        let (mut sim, [ada]) = walkers(seed, Conditions::round_trip(300));
        sim.frame(ada);
        sim.input(ada, &[("x", 1.0), ("jump", 1.0)]);
        sim.frame(ada);
        let body = sim.body(ada);
        assert_near(sim.drawn(ada, body, "pos.x"), 10.0 / 60.0, 0.02);
        assert_eq!(sim.drawn(ada, body, "jumps"), 1.0);
        assert_eq!(sim.screen(ada).entities[&body].row.lists[0].len, 1);
        assert_eq!(sim.truth(body, "pos.x"), 0.0);
    }
}

#[test]
fn prediction_is_exact_while_input_is_on_time() {
    for round_trip in [20, 150, 300] {
        let (mut sim, [ada]) = walkers(1, Conditions::round_trip(round_trip).jitter(20));
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..300 {
            let [x, aim] = [(); 2].map(|()| random.random_range(-3.0..3.0));
            sim.input(ada, &[("x", x), ("aim", aim), ("jump", random.random_range(0..2).into())]);
            sim.run_ms(random.random_range(5..120));
        }
        assert!(sim.truth(sim.body(ada), "jumps") > 40.0);
        assert_eq!(sim.replica(ada).stats().corrections, 0, "at {round_trip} ms");
    }
}

#[test]
fn a_page_that_draws_slowly_leads_by_more_and_is_still_predicted_exactly() {
    for frame_ms in [33, 66, 110] {
        let (mut sim, [ada]) = walkers(1, Conditions::round_trip(20));
        sim.client(ada).slow_frame = Some(tickroom_room::Time::from_ms(frame_ms));
        let mut corrections = Vec::new();
        for turn in 0..60 {
            sim.run_ms(410);
            sim.frame(ada);
            sim.input(ada, &[("x", f64::from(turn % 2 * 2 - 1))]);
            corrections.push(sim.replica(ada).stats().corrections);
        }
        assert_eq!(corrections[59], corrections[10], "with frames of {frame_ms} ms");
    }
}

#[test]
fn steady_running_is_drawn_evenly_for_the_runner_and_for_others() {
    let (mut sim, [ada, bob]) = walkers(2, Conditions::round_trip(100).jitter(30));
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(1000);
    let body = sim.body(ada);
    for who in [ada, bob] {
        for stride in strides(&mut sim, who, (body, "pos.x"), 600) {
            assert_near(stride, 10.0 / 60.0, 0.02);
        }
    }
}

#[test]
fn the_delay_grows_with_jitter_and_shrinks_again() {
    let (mut sim, [ada, bob]) = walkers(3, Conditions::round_trip(60));
    sim.input(ada, &[("x", 1.0)]);
    let body = sim.body(ada);
    let mut metres_behind = |link| {
        sim.client(bob).conditions = link;
        sim.run_ms(6000);
        sim.frame(bob);
        let truth = sim.truth(body, "pos.x") + 0.5
            - (sim.host.next_tick_at().unwrap() - sim.now).as_ms() / 100.0;
        truth - sim.drawn(bob, body, "pos.x")
    };
    // At 10 m/s: 30 ms of link, one tick, and the margin.
    assert_near(metres_behind(Conditions::round_trip(60)), 0.84, 0.03);
    assert!(metres_behind(Conditions::round_trip(60).jitter(120)) > 1.8);
    assert_near(metres_behind(Conditions::round_trip(60)), 0.84, 0.03);
}

#[test]
fn a_correction_is_smoothed_and_a_place_is_not() {
    let (mut sim, [ada, bob]) = walkers(4, Conditions::round_trip(100));
    let body = sim.body(ada);
    sim.command(ada, "shove", &[2.0]);
    let shoved = strides(&mut sim, ada, (body, "pos.x"), 120);
    assert!(shoved.iter().all(|stride| (0.0..0.4).contains(stride)), "{shoved:?}");
    assert_eq!(sim.drawn(ada, body, "pos.x"), 2.0);

    for (who, x) in [(ada, 12.0), (bob, 22.0)] {
        sim.command(ada, "teleport", &[x]);
        let mut placed = strides(&mut sim, who, (body, "pos.x"), 60);
        placed.retain(|stride| *stride != 0.0);
        assert_eq!(placed, [10.0]);
    }
}

#[test]
fn a_heading_turns_the_short_way() {
    let (mut sim, [ada, bob]) = walkers(5, Conditions::round_trip(100));
    sim.input(ada, &[("aim", PI - 0.3)]);
    sim.run_ms(1000);
    sim.input(ada, &[("aim", 0.3 - PI)]);
    let body = sim.body(ada);
    let mut between = 0;
    for _ in 0..40 {
        sim.frame(bob);
        let headings = [ada, bob].map(|who| sim.drawn(who, body, "heading").abs());
        assert!(headings.iter().all(|heading| *heading > PI - 0.32), "{headings:?}");
        between += u32::from(headings[1] > PI - 0.25);
    }
    assert!(between > 0);
}

#[test]
fn a_smooth_field_glides_and_a_plain_one_steps() {
    let (mut sim, [ada, bob]) = walkers(6, Conditions::round_trip(100));
    let body = sim.body(ada);
    sim.command(ada, "shine", &[3.0]);
    let glow = strides(&mut sim, bob, (body, "glow"), 40);
    assert!(glow.iter().filter(|stride| **stride > 0.0).count() >= 3, "{glow:?}");
    assert_eq!(sim.drawn(bob, body, "glow"), 3.0);

    sim.input(ada, &[("x", 1.0)]);
    assert!(strides(&mut sim, bob, (body, "steps"), 40).iter().all(|stride| stride.fract() == 0.0));
}

#[test]
fn an_effect_plays_once_when_its_tick_is_drawn() {
    let (mut sim, [ada, bob]) = walkers(7, Conditions::round_trip(100));
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(500);
    sim.input(ada, &[("jump", 1.0)]);
    let body = sim.body(ada);
    while sim.screen(bob).effects.is_empty() {
        assert_eq!(sim.drawn(bob, body, "jumps"), 0.0);
        sim.frame(bob);
    }
    let (tick, effect, _) = sim.screen(bob).effects[0].clone();
    assert_eq!(tick, sim.replica(bob).drawn_tick());
    assert_eq!((effect.payload.words[0], sim.drawn(bob, body, "jumps")), (body.0, 1.0));
    assert_near(sim.drawn(bob, body, "pos.x"), effect.at.unwrap().x + 0.6, 0.11);
    sim.run_ms(1000);
    assert_eq!([ada, bob].map(|who| sim.screen(who).effects.len()), [2, 1]);
}
