//! What becomes of a dropped player's body, and of results on their way to the disk.

use tickroom_engine::schema::columns::{room, storage};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

use crate::harness::Game;

fn seated<const N: usize>(build: &Build) -> (Sim<'_>, [Who; N]) {
    let mut sim = Sim::new(build, 1);
    let players = [(); N].map(|()| sim.join(Conditions::round_trip(0)));
    sim.run_ms(300);
    (sim, players)
}

#[test]
fn a_dropped_players_body_idles_or_thinks_and_then_leaves_or_becomes_a_bot() {
    let cases = [
        ("", "person away 0, leave"),
        ("whileAway: 'think',", "person away 1, leave"),
        ("afterHold: 'bot',", "person away 0, bot here 1"),
    ];
    for (declared, expected) in cases {
        let build = Game {
            declares: &format!(
                "holdSeconds: 2, {declared} kinds: {{ hero: {{ player: true, input: {{ x: f.held() }} }} }},"
            ),
            steps: "hero({ seat }, { x }) {
              if (seat.index === 0) console.log(seat.driver, seat.away ? 'away' : 'here', x);
            }",
            rules: "
                join: () => ({ kind: 'hero' }),
                leave() { console.log('leave'); },
                kinds: { hero: { think: () => ({ x: 1 }) } },",
            ..Game::default()
        }
        .build();
        let (mut sim, [ada, _]) = seated(&build);
        sim.input(ada, &[("x", -1.0)]);
        sim.run_ms(300);
        assert_eq!(sim.logs.drain(..).next_back().unwrap(), "person here -1");
        sim.cut(ada);
        sim.run_ms(3000);
        assert_eq!(sim.logs.iter().filter(|line| line.contains("away")).count(), 40);
        sim.logs.dedup();
        assert_eq!((sim.logs.join(", "), sim.host.players().len()), (expected.into(), 1));
    }
}

fn rounds(break_seconds: u32) -> Build {
    let declares = format!(
        "rounds: {{ seconds: 1, breakSeconds: {break_seconds} }}, seat: {{ points: f.u8({{ score: true }}) }},"
    );
    let rules = "join(seat) { seat.points = 3 + seat.index; }";
    Game { declares: &declares, rules, ..Game::default() }.build()
}

/// A room in which round 1 has just ended, and the disk has not answered.
fn pending(build: &Build) -> Sim<'_> {
    let (mut sim, [_, _]) = seated(build);
    sim.disk_works = false;
    while sim.unstored.is_empty() {
        sim.run_ms(10);
    }
    sim
}

fn shown(sim: &Sim) -> (u32, &'static str) {
    let word = |column| sim.host.world().room_word(column);
    (word(room::NUMBER), storage::NAMES[word(room::STORAGE) as usize])
}

#[test]
fn results_are_pending_until_stored_and_the_next_round_waits_for_that() {
    let build = rounds(3);
    let mut sim = pending(&build);
    let places = sim.unstored[0].places.iter().map(|at| (at.place, at.score, at.player.is_some()));
    assert_eq!(places.collect::<Vec<_>>(), [(1, 4.0, true), (2, 3.0, true)]);
    assert_eq!(shown(&sim), (1, "pending"));
    sim.host.handle_stored(1);
    sim.run_ms(50);
    assert_eq!(shown(&sim), (1, "final"));

    let mut sim = pending(&build);
    sim.run_ms(4000);
    assert_eq!(shown(&sim), (1, "pending"));
    sim.host.handle_stored(1);
    sim.run_ms(2900);
    assert_eq!(shown(&sim), (1, "final"), "late results still get their break");
    sim.run_ms(200);
    assert_eq!((shown(&sim), sim.unstored.len()), ((2, "final"), 1));
}

#[test]
fn after_five_seconds_results_are_unsaved_and_a_late_answer_still_counts() {
    let build = rounds(8);
    let mut sim = pending(&build);
    sim.run_ms(4950);
    assert_eq!(shown(&sim), (1, "pending"));
    sim.run_ms(50);
    assert_eq!(shown(&sim), (1, "unsaved"));
    sim.host.handle_stored(1);
    sim.run_ms(50);
    assert_eq!(shown(&sim), (1, "final"));
}

#[test]
fn play_goes_on_without_a_disk_and_one_rounds_answer_confirms_no_other() {
    let build = rounds(1);
    let mut sim = pending(&build);
    sim.run_ms(7500);
    sim.host.handle_stored(1);
    sim.run_ms(50);
    assert_eq!((shown(&sim), sim.unstored.len()), ((2, "pending"), 2));
    sim.run_ms(6000);
    assert_eq!(shown(&sim).0, 3);
}

#[test]
fn a_restored_room_asks_again_for_results_that_it_never_saw_stored() {
    let build = rounds(8);
    let mut sim = pending(&build);
    sim.restart(&build, &sim.save()).unwrap();
    sim.run_ms(500);
    assert_eq!((shown(&sim), &sim.unstored[1]), ((1, "pending"), &sim.unstored[0]));

    sim.host.handle_stored(1);
    sim.run_ms(50);
    sim.restart(&build, &sim.save()).unwrap();
    sim.run_ms(500);
    assert_eq!((shown(&sim), sim.unstored.len()), ((1, "final"), 2));
}
