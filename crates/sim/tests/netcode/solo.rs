//! Solo runs: what is played is what is verified and what is shown again, and nothing else passes.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::{Record, Rows, Seat, Simulation, Timing};
use tickroom_room::replay::{
    Flaw, Pointer, Projector, Replay, ReplayError, Rerun, Start, Tape, Touch, Verified, verify,
};
use tickroom_room::{Solo, Time};
use tickroom_rules::Build;
use tickroom_sim::Screen;

use crate::game_and;
use crate::replays::{picture, truth};

const SEED: [u8; 32] = [7; 32];
const GOLDEN: &[u8] = include_bytes!("churn-1.replay");
const ROUND: &str = "solo: true, rounds: { seconds: 6 },";

fn start(build: &Build) -> Solo {
    Solo::new(build.schema.clone(), [build.runner(), build.runner()], SEED, Vec::new()).unwrap()
}

/// Plays at random, with frames of any length, until the run has settled.
fn play(build: &Build, seed: u64) -> (Solo, Screen) {
    let (mut random, schema) = (ChaCha8Rng::seed_from_u64(seed), &build.schema);
    let (mut solo, mut screen) = (start(build), Screen::new(schema.clone()));
    while !solo.has_settled() {
        match random.random_range(0..40) {
            0..12 => {
                let value =
                    |_| [0.0, 1.0, random.random_range(-1.0..1.0)][random.random_range(0..3)];
                solo.set_input(&Vec::from_iter(schema.input.words.iter().map(value)));
            }
            12 if !schema.commands.is_empty() && solo.ending().is_none() => {
                let command = random.random_range(0..schema.commands.len());
                solo.command(command as u16, &schema.commands[command].layout.init());
            }
            13 => solo.release_controls(),
            14 => solo.advance(Time::from_ms(250)),
            15..20 => solo.point([random.random(), random.random()], Touch::Over),
            _ => {}
        }
        solo.advance(Time(random.random_range(0..25_000)));
        solo.draw(&mut screen);
    }
    solo.advance(Time::SECOND);
    solo.draw(&mut screen);
    (solo, screen)
}

fn judge(build: &Build, replay: Replay) -> Result<Verified, Flaw> {
    verify((build.schema.clone(), build.runner()), replay, SEED, || true)
}

#[test]
fn every_honest_run_verifies_to_its_own_state_and_is_shown_as_it_was_played() {
    for name in ["churn", "duel", "yard", "walk", "quiz", "plains"] {
        for (seed, rate) in [(1, 20), (2, 60), (3, 7)] {
            let build = game_and(name, &format!("{ROUND} tickRate: {rate},"));
            let (solo, played) = play(&build, seed);
            let replay = Replay::decode(&solo.replay().encode()).unwrap();
            let verified = judge(&build, replay.clone())
                .unwrap_or_else(|flaw| panic!("{name} {seed}: {flaw}"));
            assert_eq!(verified.replay, replay, "{name} {seed}");
            assert_eq!(verified.readings, solo.ending().unwrap().readings);

            let mut projector =
                Projector::of_run(build.schema.clone(), build.interpreter(), &replay).unwrap();
            let mut shown = Screen::new(build.schema.clone());
            projector.seek(1.0, &mut shown).unwrap();
            projector.play(replay.last.0.into(), &mut shown).unwrap();
            assert_eq!(picture(&shown), truth(projector.world()), "{name} {seed}");
            let lasting = |screen: &Screen| {
                Vec::from_iter(screen.entities.keys().copied().filter(|id| id.generation() > 0))
            };
            // A replay also shows what was beyond the player's view.
            let mut seen = lasting(&shown);
            seen.retain(|id| name != "plains" || played.entities.contains_key(id));
            assert_eq!(seen, lasting(&played), "{name} {seed}");
        }
    }
}

#[test]
fn what_rules_do_in_a_tick_is_drawn_as_soon_as_it_has_run() {
    let files = [
        ("game.ts", "import { defineGame, f } from 'tickroom';
            export const game = defineGame({ solo: true, shared: { pings: f.u8() }, commands: { ping: {} }, kinds: { drift: {} } });"),
        ("rules.ts", "import { game } from './game';
            export default game.rules({
              start(world) { world.spawn('drift'); },
              commands: { ping(seat, args, world) { world.shared.pings += 1; } },
              kinds: { drift: { tick(self, world) { self.pos = { x: world.tick, y: 0 }; } } },
            });"),
    ];
    let build = Build::from_files(&files).unwrap();
    let (mut solo, mut screen) = (start(&build), Screen::new(build.schema.clone()));
    solo.advance(Time::from_ms(149));
    solo.command(0, &Rows { len: 1, ..Rows::default() });
    solo.advance(Time::from_ms(26));
    solo.draw(&mut screen);
    let [room, _seat, drift] =
        [0, 2, 1].map(|at| &screen.entities.values().nth(at).unwrap().values);
    assert_eq!((room.last(), screen.replies.len()), (Some(&1.0), 1));
    crate::assert_near(drift[0], 3.5, 0.001);
}

/// A run of three ticks and a command that ends it, with `extra` given to one of them.
fn forge(build: &Build, at: u32, extra: &[Record]) -> Replay {
    let mut simulation = Simulation::new(build.schema.clone(), build.runner(), SEED);
    let mut tape = Tape::from_seed(&mut simulation, SEED);
    simulation.play_once();
    for tick in 1..=5 {
        let mut records = Vec::from_iter((tick == 1).then(|| join(build, 0, Solo::NAME)));
        records.extend((tick == 3).then(|| command(0)));
        records.extend(extra.iter().filter(|_| tick == at).cloned());
        let (inputs, queued): (Vec<_>, Vec<_>) =
            records.iter().cloned().partition(|it| matches!(it, Record::Input { .. }));
        tape.add(&build.schema, &queued, &inputs);
        simulation.tick(&records);
    }
    tape.replay(&simulation)
}

fn join(build: &Build, seat: u16, name: &str) -> Record {
    Record::Join { seat: Seat(seat), name: name.into(), options: build.schema.options.init() }
}

fn command(command: u16) -> Record {
    Record::Command { seat: Seat(0), ticket: 0, command, args: Rows { len: 1, ..Rows::default() } }
}

#[test]
fn a_record_that_no_player_could_make_is_refused() {
    let build = game_and("secrets", "solo: true,");
    let input = |seat, late_by, rewind| Record::Input {
        seat: Seat(seat),
        placement: 0,
        input: build.schema.input.init(),
        timing: Timing { late_by, rewind },
    };
    let flaw = |at, extra: &[Record]| judge(&build, forge(&build, at, extra)).err();
    assert_eq!(flaw(2, &vec![command(2); 64]), None);
    let seat = Seat(0);
    for extra in [
        vec![join(&build, 1, Solo::NAME)],
        vec![join(&build, 0, Solo::NAME)],
        vec![Record::Saved { seat, values: Vec::new() }],
        vec![Record::Abandon { seat }],
        vec![Record::Away { seat, away: true }],
        vec![Record::Rename { seat, name: "Admin".into() }],
        vec![Record::Stored { round: 1, stored: true }],
        vec![input(1, 0, 0)],
        vec![input(0, 1, 0)],
        vec![input(0, 0, 1)],
        vec![command(2); 65],
    ] {
        assert_eq!(flaw(2, &extra), Some(Flaw::Impossible(2)), "{:?}", extra[0]);
    }
    for extra in [command(2), input(0, 0, 0)] {
        assert_eq!(flaw(4, &[extra]), Some(Flaw::InputAfterEnd(3)));
    }
    let mut ticks = 0..2;
    let cut_short =
        verify((build.schema.clone(), build.runner()), forge(&build, 0, &[]), SEED, || {
            ticks.next().is_some()
        });
    assert_eq!(cut_short.err(), Some(Flaw::TooCostly));
}

#[test]
fn no_change_to_a_file_earns_what_its_records_do_not() {
    let build = game_and("churn", ROUND);
    let honest = play(&build, 4).0.replay();
    let earned = judge(&build, honest.clone()).unwrap().readings;
    let changed = |change: &dyn Fn(&mut Replay)| {
        let mut replay = honest.clone();
        change(&mut replay);
        judge(&build, replay)
    };
    let rich = Start::Save(
        Rerun::new(build.schema.clone(), build.runner(), &honest)
            .unwrap()
            .simulation()
            .save(Vec::new())
            .concat(),
    );
    assert_eq!(changed(&|it| it.start = rich.clone()).err(), Some(Flaw::WrongSeed));
    assert_eq!(changed(&|it| it.start = Start::Seed([8; 32])).err(), Some(Flaw::WrongSeed));
    assert_eq!(changed(&|it| it.tick_rate *= 2).err(), Some(Flaw::NotSolo));
    assert_eq!(changed(&|it| it.is_solo = false).err(), Some(Flaw::NotSolo));
    assert_eq!(changed(&|it| it.is_durable = true).err(), Some(Flaw::NotSolo));
    assert_eq!(changed(&|it| it.failure = Some("text".into())).err(), Some(Flaw::NotSolo));
    assert_eq!(changed(&|it| it.first.0 = 50).err(), Some(ReplayError::Damaged.into()));
    assert_eq!(changed(&|it| it.last.0 = 50).err(), Some(Flaw::Unfinished));
    assert_eq!(changed(&|it| it.pointer = vec![255; 9]).err(), Some(ReplayError::Unfit.into()));
    assert_eq!(changed(&|it| (it.last.0, it.hash) = (9999, 1)).unwrap().replay, honest);
    assert_eq!(changed(&|it| it.pointer.clear()).unwrap().readings, earned);

    let (mut random, mut accepted) = (ChaCha8Rng::seed_from_u64(1), 0);
    for round in 0..400 {
        let mut forged = honest.clone();
        for _ in 0..=round % 3 {
            let at = random.random_range(0..forged.records.len());
            forged.records[at] ^= 1 << random.random_range(0..8);
        }
        let Ok(Verified { replay, readings, .. }) = judge(&build, forged) else { continue };
        let mut rerun = Rerun::new(build.schema.clone(), build.interpreter(), &replay).unwrap();
        while rerun.tick().unwrap().is_some() {}
        assert_eq!(rerun.simulation().ending().unwrap().readings, readings, "round {round}");
        assert_eq!(rerun.simulation().world().hash(), replay.hash, "round {round}");
        accepted += 1;
    }
    assert!((20..380).contains(&accepted), "{accepted} were other ways to play");
}

#[test]
fn the_pointer_is_silent_while_idle_holds_its_place_and_keeps_a_quick_click() {
    let (mut pointer, at) = (Pointer::default(), Time::from_ms);
    pointer.add(at(100), [0.25, 0.5], Touch::Over);
    let resting = pointer.encode();
    (101..60_000).for_each(|ms| pointer.add(at(ms), [0.25, 0.5], Touch::Over));
    assert_eq!(pointer.encode(), resting);
    for ms in 0..1000 {
        pointer.add(at(60_000 + ms), [0.5 + ms as f64 / 4000.0, 0.5], Touch::Over);
    }
    pointer.add(at(70_001), [0.75, 0.5], Touch::Down);
    pointer.add(at(70_002), [0.75, 0.5], Touch::Over);

    let bytes = pointer.encode();
    assert!(bytes.len() < 90, "{} bytes for a second of movement", bytes.len());
    let pointer = Pointer::decode(&bytes).unwrap();
    assert_eq!(pointer.at(at(50)).1, Touch::Away);
    assert_eq!(pointer.at(at(59_900)), ([0.25, 0.5], Touch::Over));
    crate::assert_near(pointer.at(at(60_510)).0[0], 0.6275, 0.001);
    assert_eq!(
        [69_990, 70_040, 70_080].map(|ms| pointer.at(at(ms)).1),
        [Touch::Over, Touch::Down, Touch::Over]
    );
}

#[test]
fn the_pinned_file_reaches_its_state_and_newer_or_damaged_ones_are_refused() {
    let (build, replay) = (game_and("churn", ROUND), Replay::decode(GOLDEN).unwrap());
    assert_eq!(judge(&build, replay.clone()).unwrap().replay, replay);
    assert_eq!(replay.encode(), GOLDEN);

    let mut newer = GOLDEN.to_vec();
    newer[4] += 1;
    assert_eq!(Replay::decode(&newer), Err(ReplayError::Newer(2)));
    assert_eq!(Replay::decode(b"{}"), Err(ReplayError::Foreign));
    for at in 5..GOLDEN.len() {
        let mut flipped = GOLDEN.to_vec();
        flipped[at] ^= 1;
        for damaged in [&flipped, &GOLDEN[..at]] {
            assert_eq!(Replay::decode(damaged), Err(ReplayError::Damaged), "byte {at}");
        }
    }
}

#[test]
#[ignore = "it makes the file to pin for a new format"]
fn write_a_replay_to_pin() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/churn.replay");
    std::fs::write(path, play(&game_and("churn", ROUND), 1).0.replay().encode()).unwrap();
    println!("wrote {path}");
}
