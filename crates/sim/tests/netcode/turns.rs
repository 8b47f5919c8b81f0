//! A turn-based room says next to nothing between turns, and its clock still runs on every screen.

use std::sync::LazyLock;

use tickroom_engine::EntityId;
use tickroom_rules::Build;
use tickroom_sim::Conditions;

use super::settled;

static QUIZ: LazyLock<Build> = LazyLock::new(|| crate::game("quiz"));

#[test]
fn a_quiet_room_sends_one_snapshot_a_second_and_is_sent_less() {
    let (mut sim, [ada]) = settled(&QUIZ, 1, Conditions::round_trip(40));
    let before = (sim.replica(ada).stats().snapshots, sim.client(ada).messages_sent);
    for _ in 0..240 {
        sim.run_ms(50);
        let behind = sim.host.world().tick().since(sim.replica(ada).drawn_tick());
        assert!((0..=3).contains(&behind), "{behind} ticks behind");
    }
    assert_eq!((sim.replica(ada).stats().snapshots - before.0, sim.client(ada).messages_sent - before.1), (12, 3));
}

#[test]
fn a_turn_and_a_timer_show_at_once() {
    let (mut sim, [ada, bob]) = settled(&QUIZ, 2, Conditions::round_trip(40));
    sim.run_ms(130);
    sim.command(ada, "ask", &[]);
    sim.run_ms(100);
    assert_eq!(sim.drawn(bob, EntityId::ROOM, "asked"), 1.0);
    assert_eq!(sim.screen(ada).replies.len(), 1);
    sim.run_ms(1300);
    assert_eq!(sim.drawn(bob, EntityId::ROOM, "expired"), 1.0);
}

#[test]
fn a_secret_turn_sends_the_others_nothing() {
    let received = |votes: bool| {
        let (mut sim, [ada, bob]) = settled(&QUIZ, 3, Conditions::round_trip(40));
        sim.client(bob).received = Some(Vec::new());
        sim.run_ms(330);
        votes.then(|| sim.command(ada, "vote", &[]));
        sim.run_ms(3000);
        sim.client(bob).received.take().unwrap()
    };
    assert_eq!(received(true), received(false));
}
