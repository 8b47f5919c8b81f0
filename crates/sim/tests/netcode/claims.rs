//! Bodies with `move: 'owner'`.

use tickroom_engine::Rows;
use tickroom_room::wire::{Hello, encode_options};
use tickroom_sim::{Conditions, Sim, Who};

use crate::{YARD, assert_near};

const MAX_SPEED: f64 = 8.0;

fn ghost(link: Conditions) -> (Sim<'static>, Who) {
    let mut sim = Sim::new(&YARD, 1);
    let options = encode_options(&YARD.schema, &Rows { len: 1, words: vec![1], lists: Vec::new() });
    let ada = sim.join_as(Hello { options, token: [7; _], ..Hello::default() }, link);
    sim.run_ms(3000);
    (sim, ada)
}

fn claim(sim: &mut Sim, who: Who, x: f64) {
    sim.input(who, &[("$claim", 1.0), ("$claim.x", x), ("$claim.heading", 1.0)]);
}

#[test]
fn the_host_follows_an_honest_claim_exactly_and_others_see_it() {
    let (mut sim, ada) = ghost(Conditions::round_trip(150).jitter(20));
    let (bob, body) = (sim.join(Conditions::round_trip(50)), sim.body(ada));
    for frame in 1..=120 {
        sim.frame(ada);
        claim(&mut sim, ada, f64::from(frame) / 8.0);
    }
    assert_near(sim.truth(body, "vel.x"), 7.5, 2.6);
    sim.run_ms(600);
    assert_eq!([sim.truth(body, "pos.x"), sim.truth(body, "vel.x")], [15.0, 0.0]);
    assert_eq!(sim.drawn(bob, body, "pos.x"), 15.0);
    assert_near(sim.drawn(bob, body, "heading"), 1.0, 0.02);
    assert_eq!(sim.replica(ada).stats().corrections, 0);
}

#[test]
fn no_claim_moves_a_body_faster_than_its_speed_and_a_quarter_second() {
    let (mut sim, ada) = ghost(Conditions::round_trip(60));
    let (body, mut trail) = (sim.body(ada), Vec::new());
    for turn in 0..200 {
        // It stands still for a long time, then claims to be far off, and tries that again and again.
        let here = sim.truth(body, "pos.x");
        claim(&mut sim, ada, if turn % 50 < 30 { here } else { 1e30 });
        sim.run_ms(50);
        trail.push(here);
    }
    let mut most_gained = 0.0f64;
    for (from, to) in (0..200).flat_map(|from| (from..200).map(move |to| (from, to))) {
        let seconds = (trail[to] - trail[from]).abs() / MAX_SPEED;
        most_gained = most_gained.max(seconds - (to - from) as f64 * 0.05);
    }
    assert_near(most_gained, 0.25, 1e-3);
}

#[test]
fn a_stalled_link_costs_an_honest_player_nothing_once_it_clears() {
    let (mut sim, ada) = ghost(Conditions::round_trip(60));
    for frame in 1..=90 {
        sim.frame(ada);
        claim(&mut sim, ada, f64::from(frame) / 10.0);
        if frame == 60 {
            sim.stall_upwards(ada, 200);
        }
    }
    assert!(sim.truth(sim.body(ada), "pos.x") > 9.0 - 6.0 * 0.15);
}

#[test]
fn a_claim_from_before_a_rule_placed_the_body_does_not_drag_it_back() {
    let (mut sim, ada) = ghost(Conditions::round_trip(200));
    claim(&mut sim, ada, 3.0);
    sim.run_ms(1000);
    sim.command(ada, "home", &[]);
    sim.run_ms(2000);
    assert_eq!(["pos.x", "pos.z"].map(|axis| sim.truth(sim.body(ada), axis)), [0.0, -9.0]);
}
