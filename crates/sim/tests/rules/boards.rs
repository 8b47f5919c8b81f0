//! What boards can declare, and which score a run or a round earns.

use tickroom_room::{Solo, Time};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim};

use crate::harness::Game;

const HERO: &str = "kinds: { hero: { player: true, fields: { score: f.i32({ score: true }), hat: f.oneOf(['fez']) } } },
    seat: { strokes: f.u8(), holed: f.bit() }, events: { land: { points: f.i32() } },";

#[test]
fn a_mistaken_declaration_is_named() {
    for (declares, expected) in [
        ("boards: { best: {} },", "needs `solo: true`, `rounds` or a `verify` function"),
        ("replays: true,", "needs `rounds` or a `match`"),
        ("solo: 'yes',", "true, or an object with `settleSeconds`"),
        ("solo: { settleSeconds: 11 },", "settleSeconds"),
        ("rounds: {}, boards: { best: { from: 'solo' } },", "needs `solo: true`"),
        ("solo: true, boards: { 'my best': {} },", "letters, digits"),
        ("solo: true, boards: { best: { period: 'day' } },", "'all', 'daily' or 'weekly'"),
        ("solo: true, boards: { best: { wins: 'low' } },", "lower"),
        ("solo: true, boards: { best: { keep: 5 } },", "needs a `period`"),
        ("solo: true, boards: { best: { order: 'asc' } },", "is not known here"),
        ("solo: true, boards: { best: { field: 'hat' } },", "names no number"),
        ("solo: true, boards: { best: { only: 'nothing' } },", "names no number"),
        ("boards: { best: { verify: 'check' } },", "a function"),
        ("boards: { best: { verify: () => 1, field: 'score' } },", "no use beside `verify`"),
        ("kinds: {}, solo: true, boards: { best: {} },", "needs a field with `score: true`"),
    ] {
        let error = Game { declares: &format!("{HERO} {declares}"), ..Game::default() }
            .try_build()
            .unwrap_err();
        assert!(error.contains(expected) && error.contains("game.ts"), "{declares}\n{error}");
    }
    let relay =
        "import { defineGame } from 'tickroom'; export const game = defineGame({ solo: true });";
    assert!(
        Build::from_files(&[("game.ts", relay)])
            .unwrap_err()
            .to_string()
            .contains("needs a rules.ts")
    );
}

/// The score of a run that has 10 points and ends in its third tick, and its last tick.
fn settle(solo: &str, at_the_end: &str, more_rules: &str) -> (f64, u32) {
    let rules = format!(
        "join: () => ({{ kind: 'hero', fields: {{ score: 10 }} }}),
        tick(world) {{ const hero = world.seats[0].body; if (world.tick === 3) {{ world.finish(); {at_the_end} }} }},
        on: {{ land({{ points }}, world) {{ world.seats[0].body.score += points; }} }}, {more_rules}"
    );
    let declares = format!("{HERO} solo: {solo}, rounds: {{ breakSeconds: 0 }},");
    let build = Game { declares: &declares, rules: &rules, ..Game::default() }.build();
    let mut solo =
        Solo::new(build.schema.clone(), [build.runner(), build.runner()], [0; 32], Vec::new())
            .unwrap();
    solo.advance(Time::from_ms(60_000));
    (solo.ending().unwrap().readings[0], solo.replay().last.0)
}

#[test]
fn a_run_earns_what_was_in_flight_at_its_end_and_keeps_what_round_over_clears() {
    let flying = "world.after(1, 'room', 'land', { points: 5 }); world.after(0.5, 'room', 'land', { points: -2 });";
    let clears = "roundOver(world) { world.seats[0].body.score = 0; },";
    let despawns = "roundOver(world) { world.despawn(world.seats[0].body); },";
    let drips = "kinds: { hero: { tick(self, world) { if (world.round.phase === 'over') self.score += 1; } } },";
    assert_eq!(settle("true", "", ""), (10.0, 3));
    assert_eq!(settle("true", flying, ""), (13.0, 23));
    assert_eq!(settle("true", flying, clears), (13.0, 23));
    assert_eq!(settle("true", "", despawns), (10.0, 3));
    assert_eq!(settle("true", "world.after(11, 'room', 'land', { points: 5 });", ""), (10.0, 3));
    assert_eq!(settle("true", "", drips), (10.0, 3));
    assert_eq!(settle("{ settleSeconds: 0.5 }", "", drips), (20.0, 13));
}

#[test]
fn a_round_marks_people_only_and_where_lower_wins_no_latecomer_or_idler() {
    let declares = format!(
        "{HERO} rounds: {{ seconds: 3, minPlayers: 4 }}, bots: {{ keep: 4 }}, boards: {{ best: {{}},
            fewest: {{ field: 'strokes', wins: 'lower' }}, holed: {{ field: 'strokes', wins: 'lower', only: 'holed' }} }},"
    );
    let rules = "join(seat) { seat.strokes = [3, 0, 1, 1][seat.index]; seat.holed = seat.index === 1; return { kind: 'hero', fields: { score: seat.index } }; },
        roundOver(world) { for (const seat of world.seats) seat.strokes = 99; },";
    let build = Game { declares: &declares, rules, ..Game::default() }.build();
    let mut sim = Sim::new(&build, 1);
    for wait_ms in [0, 1000, 0] {
        sim.join(Conditions::round_trip(0));
        sim.run_ms(wait_ms);
    }
    sim.run_ms(3000);
    let marks = sim.recordings[0].marks.iter().map(|mark| (mark.board, mark.seat.0, mark.score));
    assert_eq!(
        Vec::from_iter(marks),
        [(0, 0, 0.0), (0, 1, 1.0), (0, 2, 2.0), (1, 0, 3.0), (2, 1, 0.0)]
    );
}
