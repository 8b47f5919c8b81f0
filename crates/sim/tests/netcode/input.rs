//! From a player's controls to the host's steps.

use tickroom_room::Time;
use tickroom_sim::Conditions;

use super::{walkers};
use crate::{assert_near};

#[test]
fn a_tap_moves_the_same_distance_wherever_the_tick_edges_fall() {
    for offset_ms in (0..50).step_by(7) {
        let (mut sim, [ada]) = walkers(1, Conditions::round_trip(80));
        sim.run_ms(offset_ms);
        sim.input(ada, &[("x", 1.0)]);
        sim.run_ms(60);
        sim.input(ada, &[("x", 0.0)]);
        sim.run_ms(500);
        assert_near(sim.truth(sim.body(ada), "pos.x"), 0.6, 0.005);
    }
}

#[test]
fn a_tap_inside_a_stall_still_moves_its_distance_once() {
    let (mut sim, [ada]) = walkers(2, Conditions::round_trip(80));
    sim.stall(ada, 400);
    sim.run_ms(30);
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(170);
    sim.input(ada, &[("x", 0.0)]);
    sim.run_ms(2000);
    assert_near(sim.truth(sim.body(ada), "pos.x"), 1.7, 0.01);
}

#[test]
fn the_host_counts_inputs_that_a_stall_has_made_late() {
    let (mut sim, [ada]) = walkers(2, Conditions::round_trip(80));
    sim.host.take_late_inputs();
    sim.run_ms(1000);
    assert_eq!(sim.host.take_late_inputs(), 0);
    sim.stall(ada, 400);
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(1000);
    assert!(sim.host.take_late_inputs() > 0);
}

#[test]
fn a_press_shorter_than_a_frame_fires_once_and_holding_it_does_not_repeat() {
    let (mut sim, [ada]) = walkers(3, Conditions::round_trip(80));
    sim.input(ada, &[("jump", 1.0)]);
    sim.input(ada, &[("jump", 0.0)]);
    sim.run_ms(300);
    assert_eq!(sim.truth(sim.body(ada), "jumps"), 1.0);
    for _ in 0..60 {
        sim.input(ada, &[("jump", 1.0)]);
        sim.frame(ada);
    }
    assert_eq!(sim.truth(sim.body(ada), "jumps"), 2.0);
}

#[test]
fn an_unchanged_input_is_sent_four_times_a_second() {
    let (mut sim, [ada]) = walkers(4, Conditions::round_trip(80));
    sim.input(ada, &[("x", 0.3)]);
    sim.run_ms(500);
    let before = sim.client(ada).messages_sent;
    sim.run_ms(10_000);
    assert_near((sim.client(ada).messages_sent - before) as f64, 40.0, 1.0);
}

#[test]
fn a_hidden_tab_sends_one_neutral_entry_and_stops() {
    let (mut sim, [ada]) = walkers(5, Conditions::round_trip(80));
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(1000);
    let (now, before) = (sim.now, sim.client(ada).messages_sent);
    sim.client(ada).replica.set_hidden(now, true);
    sim.run_ms(20_000);
    assert_eq!(sim.client(ada).messages_sent, before + 1);
    let rest = sim.truth(sim.body(ada), "pos.x");
    assert_near(rest, 10.0, 0.55);

    let now = sim.now;
    sim.client(ada).replica.set_hidden(now, false);
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(1000);
    sim.input(ada, &[("x", 0.0)]);
    sim.run_ms(1000);
    assert_near(sim.truth(sim.body(ada), "pos.x"), rest + 10.0, 0.2);
}

#[test]
fn input_made_before_a_place_does_not_move_the_placed_body() {
    let (mut sim, [ada]) = walkers(6, Conditions::round_trip(300));
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(1000);
    sim.command(ada, "teleport", &[-50.0]);
    // The key is still down for some ticks after the host has placed the body.
    sim.run_ms(250);
    sim.input(ada, &[("x", 0.0)]);
    sim.run_ms(2000);
    assert_eq!(sim.truth(sim.body(ada), "pos.x"), -50.0);
    assert_eq!(sim.drawn(ada, sim.body(ada), "pos.x"), -50.0);
}

#[test]
fn a_key_held_through_a_place_moves_the_body_again() {
    let (mut sim, [ada]) = walkers(7, Conditions::round_trip(100));
    sim.input(ada, &[("x", 1.0)]);
    sim.command(ada, "teleport", &[-50.0]);
    sim.run_ms(1000);
    assert_near(sim.truth(sim.body(ada), "pos.x"), -42.0, 1.0);
}

#[test]
fn the_clock_follows_the_lead_when_the_link_gets_slower_and_faster() {
    let (mut sim, [ada]) = walkers(8, Conditions::round_trip(40));
    for round_trip in [40, 400, 150, 20] {
        sim.client(ada).conditions = Conditions::round_trip(round_trip);
        sim.run_ms(8000);
        let stats = sim.replica(ada).stats();
        assert_near(stats.lead.as_ms(), 14.0, 4.0);
        assert_near(stats.round_trip.as_ms(), round_trip as f64, 4.0);
    }
}

#[test]
fn clocks_recover_from_a_pause_of_the_host() {
    let (mut sim, [ada]) = walkers(9, Conditions::round_trip(60));
    let tick = sim.host.world().tick();
    sim.pause_host(3000);
    sim.run_ms(3001);
    assert_near(sim.host.world().tick().since(tick).into(), 21.0, 1.0);
    sim.run_ms(6000);
    let stats = sim.replica(ada).stats();
    assert_near(stats.lead.as_ms(), 14.0, 4.0);
    assert!(stats.delay < Time::from_ms(70), "{stats:?}");
}
