//! Prediction in 3D: among solid entities, and at a landing.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::DVec3;
use tickroom_room::Standing;
use tickroom_sim::{Conditions, Sim, Who};

use crate::{YARD, assert_near, settled};

const STANDING: f64 = 0.9;

fn press(sim: &mut Sim, who: Who, name: &str) {
    sim.input(who, &[(name, 1.0)]);
    sim.input(who, &[(name, 0.0)]);
}

#[test]
fn prediction_is_exact_over_every_sort_of_solid_and_among_cover_built_just_now() {
    for round_trip in [50, 300] {
        let (mut sim, [ada]) = settled(&YARD, 1, Conditions::round_trip(round_trip).jitter(20));
        let (mut random, mut highest, mut built) = (ChaCha8Rng::seed_from_u64(2), 0.0f64, 0);
        for _ in 0..150 {
            let [x, z, yaw] = [(); 3].map(|()| random.random_range(-3.0..3.0));
            sim.input(ada, &[("x", x), ("z", z), ("yaw", yaw)]);
            if random.random_bool(0.4) {
                press(&mut sim, ada, "jump");
            } else if built < 12 {
                press(&mut sim, ada, "build");
                built += 1;
            }
            sim.run_ms(random.random_range(50..700));
            if sim.truth(sim.body(ada), "grounded") == 1.0 {
                highest = highest.max(sim.truth(sim.body(ada), "pos.y"));
            }
        }
        assert!(highest > STANDING + 0.8, "it never stood on anything: {highest}");
        assert_eq!(sim.replica(ada).stats().corrections, 0, "at {round_trip} ms");
    }
}

#[test]
fn cover_that_another_player_built_is_predicted_exactly() {
    let (mut sim, [ada, bob]) = settled(&YARD, 2, Conditions::round_trip(150));
    sim.input(bob, &[("yaw", -1.4321)]);
    press(&mut sim, bob, "build");
    sim.run_ms(500);
    sim.input(ada, &[("x", -0.3)]);
    sim.run_ms(2000);
    let [x, z] = ["pos.x", "pos.z"].map(|axis| sim.truth(sim.body(ada), axis));
    assert!(x > -2.0 && z.abs() > 0.1, "it did not slide along the cover: {x}, {z}");
    assert_eq!(sim.replica(ada).stats().corrections, 0);
}

#[test]
fn a_correction_never_draws_a_body_inside_cover() {
    let mut corrections = 0;
    for wait_ms in [0, 60, 120, 180] {
        let (mut sim, [ada, bob]) = settled(&YARD, 3, Conditions::round_trip(300));
        sim.input(bob, &[("yaw", -std::f64::consts::FRAC_PI_2)]);
        sim.input(ada, &[("x", -1.0)]);
        sim.run_ms(wait_ms);
        // Ada runs through the place before she can know that Bob has built there.
        press(&mut sim, bob, "build");
        let (cover, body) = (YARD.schema.kind_named("cover").unwrap(), sim.body(ada));
        for _ in 0..90 {
            sim.frame(ada);
            let world = sim.replica(ada).world();
            let at = DVec3::from_array(
                ["pos.x", "pos.y", "pos.z"].map(|axis| sim.drawn(ada, body, axis)),
            );
            for built in world.all(cover).filter_map(|id| world.get(id)) {
                assert!((at.x - built.pos().x).abs() > 0.54, "drawn at {at}, after {wait_ms} ms");
            }
        }
        corrections += sim.replica(ada).stats().corrections;
    }
    assert!(corrections > 0);
}

#[test]
fn a_landing_is_drawn_at_the_moment_of_contact() {
    for seed in 0..4 {
        let (mut sim, [ada, bob]) = settled(&YARD, seed, Conditions::round_trip(100));
        let body = sim.body(ada);
        for who in [ada, bob] {
            sim.run_ms(1000 + 7 * seed as i64);
            press(&mut sim, ada, "jump");
            let landings = |sim: &Sim| {
                sim.screen(ada)
                    .effects
                    .iter()
                    .filter(|(.., standing)| *standing == Standing::Predicted)
                    .count()
            };
            let (before, mut heights, mut heard_at) = (landings(&sim), Vec::new(), None);
            for frame in 0..80 {
                sim.frame(who);
                heights.push(sim.drawn(who, body, "pos.y") - STANDING);
                heard_at = heard_at.or((landings(&sim) > before).then_some(frame));
            }
            let down = heights.iter().rposition(|height| *height > 0.006).unwrap() + 1;
            // Gliding evenly over the tick of the landing would slow the last frames of the fall.
            for fall in heights[down - 4..down].windows(2) {
                assert!(
                    (fall[0] - fall[1]) * 60.0 > 6.0,
                    "seed {seed}: {:?}",
                    &heights[down - 5..=down]
                );
            }
            assert!(heights[down - 1] * 60.0 < 9.0, "seed {seed}: it jumped down");
            if who == ada {
                assert_near(heard_at.unwrap() as f64, down as f64, 1.0);
                assert_eq!(landings(&sim), before + 1);
            }
        }
    }
}
