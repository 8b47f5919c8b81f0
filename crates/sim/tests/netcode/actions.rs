//! What a step spawns and emits, from the frame that it is predicted in to the host's word on it.

use tickroom_engine::{EntityId, Rows};
use tickroom_room::Standing;
use tickroom_room::wire::{Hello, encode_options};
use tickroom_sim::{Conditions, Sim, Who};

use super::{settled, new_sim};
use crate::{DUEL, assert_near};

const SHOOT: u8 = 0;
const ROCKET: u8 = 1;
const BUILD: u8 = 2;

fn drawn(sim: &Sim, who: Who, kind: &str) -> Vec<EntityId> {
    let kind = DUEL.schema.kind_named(kind).unwrap();
    sim.screen(who)
        .entities
        .iter()
        .filter(|(_, drawn)| drawn.kind == kind)
        .map(|(id, _)| *id)
        .collect()
}

fn standings(sim: &Sim, who: Who) -> Vec<Standing> {
    sim.screen(who).effects.iter().map(|(.., standing)| *standing).collect()
}

fn acts(sim: &Sim, who: Who) -> Vec<u32> {
    sim.host.world().get(sim.body(who)).unwrap().row.lists[0].words.clone()
}

#[test]
fn a_predicted_spawn_shows_on_the_next_frame_and_gives_way_with_no_gap_and_no_double() {
    for stall_ms in [0, 120, 260] {
        let (mut sim, [ada, bob]) = settled(&DUEL, 1, Conditions::round_trip(150));
        sim.frame(ada);
        sim.stall_upwards(ada, stall_ms);
        sim.pulse(ada, "act", BUILD);
        let mut provisional = Vec::new();
        for _ in 0..60 {
            sim.frame(ada);
            let [wall] = drawn(&sim, ada, "wall")[..] else {
                panic!("{:?}", drawn(&sim, ada, "wall"))
            };
            assert_eq!(
                (
                    sim.drawn(ada, wall, "pos.x"),
                    &sim.screen(ada).entities[&wall].row.lists[0].words[..]
                ),
                (1.0, &[7][..])
            );
            provisional.push(wall.generation() == 0);
        }
        provisional.dedup();
        assert_eq!(provisional, [true, false]);
        assert_eq!(drawn(&sim, bob, "wall"), drawn(&sim, ada, "wall"));
    }
}

#[test]
fn a_rocket_flies_at_once_and_evenly_through_its_confirmation() {
    let (mut sim, [ada, bob]) = settled(&DUEL, 2, Conditions::round_trip(300));
    sim.pulse(ada, "act", ROCKET);
    sim.pulse(ada, "act", ROCKET);
    sim.run_ms(60);
    let mut last = None;
    for _ in 0..80 {
        sim.frame(ada);
        let rockets = drawn(&sim, ada, "rocket");
        let xs: Vec<f64> = rockets.iter().map(|rocket| sim.drawn(ada, *rocket, "pos.x")).collect();
        assert_eq!(xs, [xs[0]; 2]);
        last.replace(xs[0])
            .into_iter()
            .for_each(|last: f64| assert_near(xs[0] - last, 20.0 / 60.0, 0.04));
    }
    sim.run_ms(1000);
    assert!(drawn(&sim, ada, "rocket").is_empty());
    assert_eq!(
        standings(&sim, ada),
        [Standing::Predicted, Standing::Predicted, Standing::Confirms, Standing::Confirms]
    );
    assert_eq!(standings(&sim, bob), [Standing::Plain; 2]);
}

#[test]
fn what_the_host_does_not_bear_out_is_retracted() {
    let (mut sim, [ada]) = settled(&DUEL, 3, Conditions::round_trip(200));
    sim.command(ada, "disarm", &[]);
    sim.run_ms(60);
    sim.pulse(ada, "act", SHOOT);
    sim.pulse(ada, "act", BUILD);
    sim.frame(ada);
    assert_eq!(
        (standings(&sim, ada), drawn(&sim, ada, "wall").len()),
        (vec![Standing::Predicted], 1)
    );
    sim.run_ms(1000);
    assert_eq!(
        (standings(&sim, ada), drawn(&sim, ada, "wall").len()),
        (vec![Standing::Predicted, Standing::Retracted], 0)
    );
}

#[test]
fn a_late_pulse_runs_on_the_next_tick_and_a_later_one_is_retracted() {
    for (stall_ms, then, done) in [(260, Standing::Confirms, 1), (450, Standing::Retracted, 0)] {
        let (mut sim, [ada]) = settled(&DUEL, 4, Conditions::round_trip(100));
        sim.stall_upwards(ada, stall_ms);
        sim.pulse(ada, "act", SHOOT);
        sim.run_ms(1500);
        assert_eq!(
            (standings(&sim, ada), acts(&sim, ada).len()),
            (vec![Standing::Predicted, then], done)
        );
    }
}

#[test]
fn pulses_are_never_merged_and_keep_their_order() {
    for stall_ms in [0, 200] {
        let (mut sim, [ada]) = settled(&DUEL, 5, Conditions::round_trip(100));
        sim.stall_upwards(ada, stall_ms);
        for value in [9, 9, 254, 7, 5, 6, 6] {
            sim.pulse(ada, "act", value);
        }
        sim.run_ms(1000);
        assert_eq!(acts(&sim, ada), [9, 9, 254, 7, 5, 6, 6]);
    }
}

#[test]
fn a_forward_kind_is_drawn_at_the_local_tick() {
    let mut sim = new_sim(&DUEL, 6);
    let options = encode_options(&DUEL.schema, &Rows { len: 1, words: vec![1], lists: Vec::new() });
    let [ada, bob] = [1, 2].map(|player| {
        sim.join_as(
            Hello { token: [player; 16], options: options.clone(), ..Hello::default() },
            Conditions::round_trip(200),
        )
    });
    sim.run_ms(3000);
    for who in [ada, bob] {
        sim.input(who, &[("y", 1.0)]);
    }
    sim.run_ms(2000);
    // They started level, so each sees them level: interpolation would put the other 2.7 m behind.
    for who in [ada, bob] {
        sim.frame(who);
        let [y, other] = [ada, bob].map(|of| sim.drawn(who, sim.body(of), "pos.y"));
        assert!(y > 15.0);
        assert_near(y, other, 0.05);
    }
}

#[test]
fn the_host_keeps_an_attached_thing_on_its_carrier() {
    let (mut sim, [ada]) = settled(&DUEL, 7, Conditions::round_trip(60));
    sim.command(ada, "carry", &[]);
    sim.input(ada, &[("x", 1.0), ("aim", std::f64::consts::FRAC_PI_2)]);
    sim.run_ms(1000);
    let (flag, body) = (drawn(&sim, ada, "flag")[0], sim.body(ada));
    assert_eq!(
        [sim.truth(flag, "pos.x"), sim.truth(flag, "pos.y")],
        [sim.truth(body, "pos.x"), -1.0]
    );
}

#[test]
fn a_correction_never_steps_a_runner_backwards() {
    let (mut sim, [ada]) = settled(&DUEL, 8, Conditions::round_trip(100));
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(1000);
    sim.command(ada, "put", &[3.0, 0.0, 0.0]);
    let (body, mut last) = (sim.body(ada), 0.0);
    for _ in 0..150 {
        sim.frame(ada);
        let x = sim.drawn(ada, body, "pos.x");
        assert!(x > std::mem::replace(&mut last, x));
    }
    assert_eq!(sim.replica(ada).stats().corrections, 1);
    assert_near(last, sim.truth(body, "pos.x") + 0.5, 0.4);
}

#[test]
fn a_correction_never_draws_a_body_inside_a_wall() {
    let (mut sim, [ada]) = settled(&DUEL, 9, Conditions::round_trip(100));
    sim.command(ada, "put", &[-48.0, 0.0, 1.0]);
    sim.run_ms(500);
    sim.command(ada, "put", &[-52.0, 0.0, 0.0]);
    let body = sim.body(ada);
    for _ in 0..120 {
        sim.frame(ada);
        assert!((sim.drawn(ada, body, "pos.x") + 50.0).abs() >= 1.0);
    }
    assert_eq!(sim.drawn(ada, body, "pos.x"), -52.0);
}
