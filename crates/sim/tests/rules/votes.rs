//! Votes: who calls them, who has a say, when they end and what comes of them.

use tickroom_engine::{Record, Seat};

use crate::harness::{Game, Room};

const REMATCH: f64 = 1.0;
const SKILL: f64 = 2.0;
const MAP: f64 = 3.0;

const GAME: Game = Game {
    declares: "tickRate: 1, rounds: {}, bots: { keep: 4 }, commands: { finish: {}, pickMap: {} },
        votes: { rematch: true, skill: true, map: { question: 'Where?', options: ['ice', 'easy'], calledBy: 'rules' } }",
    rules: "commands: {
          finish(seat, args, world) { world.finish(); },
          pickMap(seat, args, world) { console.log(world.callVote('map')); },
        },
        roundStart(world) { console.log('round', world.round.number); },
        on: { vote({ topic, choice, counts, voters }, world) { console.log(topic, choice, counts.join(), voters, world.shared.botSkill); } }",
    steps: "",
    map: "",
    helpers: "",
};

/// After tick 1, with three people and a bot.
fn three() -> Room {
    let mut room = GAME.open();
    room.join(0, "Ada").join(1, "Bob").join(2, "Cy").expect(&["round 1"]);
    room
}

impl Room {
    fn cast(&mut self, seat: u16, option: u8) -> &mut Room {
        self.command(seat, "$cast", &[1.0, option.into()])
    }

    fn refuses(&mut self, reason: &str) {
        self.expect(&[&format!("-> Refused({reason:?})")]);
    }
}

#[test]
fn it_ends_once_every_person_who_is_there_has_voted() {
    let mut room = three();
    room.command(0, "$call", &[SKILL]).cast(0, 0).cast(0, 2).cast(1, 2).expect(&["-> Done"; 4]);
    room.restored(&GAME.build())
        .unwrap()
        .cast(2, 0)
        .expect(&["skill hard 1,0,2 3 hard", "-> Done"]);
    room.record(Record::Away { seat: Seat(2), away: true }).expect(&["skill hard 0,0,2 2 hard"]);
}

#[test]
fn it_ends_after_15_s_and_a_tie_or_silence_decides_nothing() {
    let mut room = three();
    room.command(0, "$call", &[SKILL]).cast(0, 0).cast(1, 2).tick();
    room.expect_until(20, &["17: skill none 1,0,1 3 normal"]);
    room.command(1, "$call", &[SKILL])
        .expect_until(40, &["21: -> Done", "36: skill none 0,0,0 3 normal"]);
}

#[test]
fn a_rematch_is_for_after_a_round_and_starts_the_next_if_it_is_won() {
    for (option, outcome) in
        [(0, &["rematch yes 2,1 3 normal", "round 2"][..]), (1, &["rematch no 0,3 3 normal"])]
    {
        let mut room = three();
        room.command(0, "$call", &[REMATCH]).refuses("There can be no rematch just now.");
        room.command(0, "finish", &[]).tick();
        room.command(0, "$call", &[REMATCH])
            .cast(0, option)
            .cast(1, option)
            .cast(2, 1)
            .expect(&[outcome, &["-> Done"; 4]].concat());
    }
}

#[test]
fn rules_call_their_own_and_what_does_not_fit_is_refused() {
    let mut room = three();
    room.command(0, "$call", &[MAP]).refuses("Only the game calls this vote.");
    room.command(0, "$call", &[0.0]).refuses("There is no such vote.");
    room.cast(0, 0).refuses("That vote is over.");
    room.command(0, "pickMap", &[]).expect(&["true", "-> Done"]);
    room.command(0, "pickMap", &[]).expect(&["false", "-> Done"]);
    room.command(1, "$call", &[SKILL]).refuses("Another vote is under way.");
    room.cast(0, 2).refuses("That is not one of the options.");
    room.cast(3, 0).refuses("Only people vote.");
    assert_eq!(room.cast(0, 1).cast(1, 1).cast(2, 0).tick()[0], "map easy 1,2 3 normal");

    room.command(1, "$call", &[SKILL]).tick();
    room.cast(0, 0).refuses("That vote is over.");
    room.expect_until(30, &["26: skill none 0,0,0 3 normal"]);
    room.command(1, "$call", &[SKILL]).refuses("You have just called a vote. Wait a little.");
}
