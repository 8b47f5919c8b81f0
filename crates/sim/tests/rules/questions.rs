//! `world.ask`: every question is settled exactly once, with picks that are in their ranges.

use tickroom_engine::{Lapse, Record};

use crate::harness::{Game, Room};

/// At one tick a second. The `mood` of a question says what its floor does.
const GAME: Game = Game {
    declares: "tickRate: 1,
        ai: { questions: { pace: {
          about: 'How hard?', seconds: 3, state: { mood: f.u8(), note: f.text(8) },
          picks: { wave: f.oneOf('calm', 'rush'), boss: f.bit(), heat: f.u8({ min: 2, max: 5 }) },
        } } },
        commands: { ask: { mood: f.u8() } }",
    rules: "commands: { ask(seat, { mood }, world) {
          const id = world.ask('pace', { mood, note: 'hi' });
          if (world.cancel(id)) console.log('cancelled');
          if (mood === 9) world.refuse('undone');
        } },
        questions: { pace: {
          floor({ mood }) {
            if (mood === 1) throw new Error('no');
            if (mood === 2) return { wave: 'storm' };
            return mood === 3 ? { heet: 3 } : { wave: 'rush', heat: 99 };
          },
          settled({ id, by, reason, picks, state }) { console.log(id, by, reason, picks.wave, picks.boss, picks.heat, state.note); },
        } }",
    steps: "",
    map: "",
    helpers: "",
};

/// After tick 1, in which question 1 was asked.
fn asked(mood: u8) -> Room {
    let mut room = GAME.open();
    let output = room.join(0, "Ada").command(0, "ask", &[mood.into()]).output();
    assert_eq!(
        Vec::from_iter(output.questions.iter().map(|posed| (posed.id, posed.state.words[0]))),
        [(1, mood.into())]
    );
    assert_eq!(output.logs, [""; 0]);
    room
}

fn answer(picks: &[f64]) -> Record {
    Record::Answer { question: 1, picks: Ok(picks.into()) }
}

#[test]
fn the_first_answer_settles_it_and_neither_a_second_nor_the_time_out_does_again() {
    let mut room = asked(0);
    room.record(answer(&[0.0, 1.0, 4.0]))
        .record(answer(&[1.0, 0.0, 3.0]))
        .expect_until(9, &["2: 1 model none calm true 4 hi"]);
}

#[test]
fn the_floor_settles_it_on_a_time_out_and_a_late_answer_is_ignored() {
    let mut room = asked(0).restored(&GAME.build()).unwrap();
    room.expect_until(4, &["4: 1 floor timeout rush false 5 hi"]);
    room.record(answer(&[0.0, 1.0, 4.0])).expect_until(9, &[]);
}

#[test]
fn the_floor_settles_it_with_no_model_or_after_any_bad_reply() {
    asked(0)
        .record(Record::Answer { question: 1, picks: Err(Lapse::NoModel) })
        .expect_until(9, &["2: 1 floor no-model rush false 5 hi"]);
    for picks in [
        &[2.0, 1.0, 4.0][..],
        &[0.0, 0.5, 4.0],
        &[0.0, 1.0, 1.0],
        &[0.0, 1.0, f64::NAN],
        &[0.0, 1.0],
        &[0.0, 1.0, 4.0, 4.0],
    ] {
        asked(0).record(answer(picks)).expect_until(9, &["2: 1 floor bad-reply rush false 5 hi"]);
    }
}

#[test]
fn a_floor_that_throws_or_picks_what_is_not_declared_leaves_the_defaults() {
    for (mood, error) in
        [(1, "Error: no"), (2, "takes one of 'calm', 'rush'"), (3, "has no 'heet'")]
    {
        let lines = asked(mood).record(answer(&[])).tick();
        assert_eq!(lines[0], "1 floor-error bad-reply calm false 2 hi");
        assert!(lines[1].contains(error), "{lines:?}");
    }
}

#[test]
fn a_question_is_undone_with_its_handler() {
    let mut room = GAME.open();
    assert_eq!(room.join(0, "Ada").command(0, "ask", &[9.0]).output().questions, []);
    room.expect_until(9, &[]);
}

#[test]
fn a_solo_run_settles_it_by_itself_in_the_next_tick() {
    let build = GAME.build();
    let mut simulation =
        tickroom_engine::Simulation::new(build.schema.clone(), build.runner(), [1; 32]);
    simulation.play_once();
    let seat = tickroom_engine::Seat(0);
    simulation.queue(Record::Join {
        seat,
        name: "Ada".into(),
        options: build.schema.options.init(),
    });
    let command = Record::Command {
        seat,
        ticket: 0,
        command: 0,
        args: build.schema.commands[0].layout.init(),
    };
    assert_eq!(simulation.tick(&[command]).questions, []);
    assert_eq!(simulation.tick(&[]).logs, ["1 floor no-model rush false 5 hi"]);
}
