//! Lag compensation: shots are judged where their shooter saw the target, within limits.

use tickroom_engine::Tick;
use tickroom_room::wire::{Entry, InputFrame};
use tickroom_room::{Epoch, Standing};
use tickroom_sim::{Conditions, Sim, Who};

use super::{settled};
use crate::{DUEL, assert_near, duel_with};

/// Ada is at the origin. Bob, 10 m away, runs across her view at 6 m/s.
fn crossing(sim: &mut Sim, bob: Who) {
    sim.command(bob, "put", &[10.0, -12.0, 1.0]);
    sim.run_ms(1000);
    sim.input(bob, &[("y", 1.0)]);
    sim.run_ms(2000);
}

fn host_says_hit(sim: &Sim, who: Who) -> bool {
    let mut verdicts =
        sim.screen(who).effects.iter().filter(|(.., standing)| *standing != Standing::Predicted);
    verdicts.next_back().expect("a shot").1.payload.words[0] != 0
}

fn shoot_where_drawn(sim: &mut Sim, ada: Who, bob: Who) -> bool {
    sim.frame(ada);
    sim.input(ada, &[("aim", sim.drawn(ada, sim.body(bob), "pos.y").atan2(10.0))]);
    sim.pulse(ada, "act", 0);
    // Turning away within the tick changes nothing.
    sim.input(ada, &[("aim", 3.0)]);
    sim.run_ms(1000);
    host_says_hit(sim, ada)
}

#[test]
fn a_shot_at_where_the_target_is_drawn_hits_only_with_history() {
    let plain = duel_with("historySeconds: 1,", "");
    for (build, hits) in [(&*DUEL, true), (&plain, false)] {
        let (mut sim, [ada, bob]) = settled(build, 1, Conditions::round_trip(100));
        crossing(&mut sim, bob);
        assert_eq!(shoot_where_drawn(&mut sim, ada, bob), hits);
    }
}

#[test]
fn a_link_beyond_the_games_limit_is_not_rewound_further() {
    let generous = duel_with("historySeconds: 1,", "historySeconds: 1, rewindSeconds: 0.6,");
    for (build, hits) in [(&*DUEL, false), (&generous, true)] {
        let (mut sim, [ada, bob]) = settled(build, 2, Conditions::round_trip(360));
        crossing(&mut sim, bob);
        assert_eq!(shoot_where_drawn(&mut sim, ada, bob), hits);
    }
}

/// How many ms into the past the centre of Bob's body is for a client that claims an endless
/// rewind, and in every frame names the snapshot from `feigned` ticks before its newest.
fn rewind_granted_ms(build: &tickroom_rules::Build, feigned: u32) -> f64 {
    let hits = |ms: &i32| {
        let (mut sim, [ada, bob]) = settled(build, 3, Conditions::round_trip(20));
        sim.command(bob, "put", &[10.0, -70.0, 1.0]);
        sim.run_ms(200);
        sim.input(bob, &[("y", 1.0)]);
        let now = sim.now;
        sim.client(ada).replica.set_hidden(now, true);
        for round in 0..=230 {
            sim.run_until(sim.host.next_tick_at().unwrap());
            let newest = sim.host.world().tick();
            let y = sim.truth(sim.body(bob), "pos.y") + 0.3 - 0.006 * f64::from(*ms);
            let mut words = vec![0; 4];
            build.schema.input.store(
                0,
                &[0.0, 0.0, y.atan2(10.0), (round == 230).into()],
                &mut words,
            );
            let (entry, mut frame) =
                (Entry { tick: newest.next(), placement: 1, rewind: u16::MAX, words }, Vec::new());
            InputFrame::encode(
                &build.schema.input,
                (Epoch(1), Some(Tick(newest.0 - feigned))),
                &[entry],
                &mut frame,
            );
            sim.send_as(ada, frame);
        }
        sim.run_ms(300);
        host_says_hit(&sim, ada)
    };
    // The body is 1 m, and so 167 ms, wide.
    let found: Vec<i32> = (100..=700).step_by(50).filter(hits).collect();
    f64::from(found.iter().sum::<i32>()) / found.len() as f64
}

#[test]
fn a_client_that_lies_gains_no_more_than_the_cap() {
    let generous = duel_with("historySeconds: 1,", "historySeconds: 1, rewindSeconds: 0.5,");
    // 10 ms of link, 150 ms, and one tick of waiting.
    assert_near(rewind_granted_ms(&generous, 0), 210.0, 26.0);
    assert_near(rewind_granted_ms(&generous, 40), 500.0, 26.0);
}

#[test]
fn rules_look_back_between_ticks_but_never_through_a_place_or_a_new_round() {
    let (mut sim, [ada]) = settled(&DUEL, 4, Conditions::round_trip(20));
    let probe = |sim: &mut Sim, ago: f64| {
        sim.command(ada, "probe", &[ago]);
        sim.run_ms(100);
        sim.logs.pop().unwrap()
    };
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(2000);
    // A command runs before its tick's steps, so the body is still where the last tick left it.
    assert_eq!(probe(&mut sim, 5.5), "1.35 true false");
    assert_eq!(probe(&mut sim, 500.0), "5.7 true false");
    sim.input(ada, &[("x", 0.0)]);
    sim.run_ms(100);
    sim.command(ada, "restart", &[]);
    sim.run_ms(100);
    assert_eq!(probe(&mut sim, 15.0), "0 true true");
    sim.command(ada, "put", &[-20.0, 0.0, 1.0]);
    assert_eq!(probe(&mut sim, 15.0), "0 true true");
    assert_eq!(probe(&mut sim, 15.0), "0 true true");
}
