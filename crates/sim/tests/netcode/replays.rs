//! A server room's recordings: its rounds, and how it failed.

use std::collections::BTreeMap;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::columns::{room, storage};
use tickroom_engine::{EntityId, Fault, Rows, World};
use tickroom_room::replay::{Projector, Replay, Rerun};
use tickroom_room::wire::{Hello, encode_options};
use tickroom_room::{Recording, Time, placings};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Screen, Sim, Who};

use crate::{game_and, settled};

type Picture = BTreeMap<EntityId, (Vec<f64>, Vec<Rows>)>;

pub fn picture(screen: &Screen) -> Picture {
    screen
        .entities
        .iter()
        .map(|(id, it)| (*id, (it.values.clone(), it.row.lists.clone())))
        .collect()
}

pub fn truth(world: &World) -> Picture {
    let mut screen = Screen::new(world.schema().clone());
    world.entities().for_each(|entity| tickroom_room::View::enter(&mut screen, entity));
    screen.entities.get_mut(&EntityId::ROOM).unwrap().values[room::STORAGE] = storage::FINAL.into();
    picture(&screen)
}

/// Checks that it reaches its own hash, and returns the rerun with the faults on the way.
#[track_caller]
fn rerun(build: &Build, replay: &Replay) -> (Rerun, Vec<Fault>) {
    let replay = Replay::decode(&replay.encode()).unwrap();
    let (mut rerun, mut faults) =
        (Rerun::new(build.schema.clone(), build.interpreter(), &replay).unwrap(), Vec::new());
    while let Some(output) = rerun.tick().unwrap() {
        faults.extend(output.faults.iter().cloned());
    }
    assert_eq!(rerun.simulation().world().hash(), replay.hash);
    (rerun, faults)
}

/// Everyone moves every control in every tick.
fn thrash(sim: &mut Sim, players: &[Who], random: &mut ChaCha8Rng, ticks: u32) {
    let schema = sim.host.world().schema().clone();
    for _ in 0..ticks {
        for who in players {
            let value = |column: &'_ tickroom_engine::schema::Column| {
                (column.name.clone(), random.random_range(-1.0..1.0_f64))
            };
            let values = Vec::from_iter(schema.input.words.iter().map(value));
            let is_stick = |name: &str| matches!(name, "x" | "y");
            let controls = values.iter().map(|(name, value)| {
                (name.as_str(), if is_stick(name) { *value } else { value.round().max(0.0) })
            });
            sim.input(*who, &Vec::from_iter(controls));
        }
        sim.run_ms(50);
    }
}

#[test]
fn each_round_reruns_to_its_state_through_late_input_joins_drops_and_a_restart() {
    for name in ["churn", "duel", "plains"] {
        let build = game_and(name, "replays: true, rounds: { seconds: 7, breakSeconds: 1 },");
        let link = Conditions { jitter: Time::from_ms(60), ..Conditions::round_trip(120) };
        let ((mut sim, [ada, bob]), mut random) =
            (settled(&build, 1, link), ChaCha8Rng::seed_from_u64(1));
        sim.stall(ada, 400);
        thrash(&mut sim, &[ada, bob], &mut random, 30);
        let cy = sim.join(link);
        sim.drop_link(bob);
        thrash(&mut sim, &[ada, bob, cy], &mut random, 130);
        let save = sim.save();
        sim.restart(&build, &save).unwrap();
        thrash(&mut sim, &[ada, bob, cy], &mut random, 200);
        sim.host.replace_rules(build.schema.clone(), build.runner());
        thrash(&mut sim, &[ada, bob, cy], &mut random, 120);

        assert!(sim.recordings.len() >= 3, "{name}");
        for Recording { replay, film, .. } in &sim.recordings {
            let (rerun, _) = rerun(&build, replay);
            let mut projector = Projector::of_film(build.schema.clone(), film.clone()).unwrap();
            projector.seek(f64::MAX, &mut ()).unwrap();
            let results = |world| Vec::from_iter(placings(world, |_| None));
            assert!(!results(projector.world()).is_empty());
            assert_eq!(results(projector.world()), results(rerun.simulation().world()), "{name}");
        }
    }
}

#[test]
fn seeking_anywhere_shows_what_playing_there_did_and_no_effect() {
    for name in ["churn", "plains", "quiz"] {
        let build = game_and(name, "replays: true, rounds: { seconds: 12 },");
        let ((mut sim, players), mut random) =
            (settled::<3>(&build, 2, Conditions::round_trip(40)), ChaCha8Rng::seed_from_u64(2));
        thrash(&mut sim, &players, &mut random, 180);
        let open =
            || Projector::of_film(build.schema.clone(), sim.recordings[0].film.clone()).unwrap();
        let (mut projector, mut screen, mut pictures) =
            (open(), Screen::new(build.schema.clone()), Vec::new());
        let (first, last) = projector.span();
        projector.seek(first.0.into(), &mut screen).unwrap();
        for tick in first.0..=last.0 {
            projector.play(f64::from(tick) - 0.5, &mut screen).unwrap();
            projector.play(tick.into(), &mut screen).unwrap();
            pictures.push(picture(&screen));
        }
        assert!(name != "churn" || !screen.effects.is_empty());

        let (mut projector, mut screen) = (open(), Screen::new(build.schema.clone()));
        for _ in 0..40 {
            let tick = random.random_range(first.0..last.0);
            screen.effects.clear();
            projector.seek(tick.into(), &mut screen).unwrap();
            assert!(screen.effects.is_empty());
            assert!(picture(&screen) == pictures[(tick - first.0) as usize], "{name} at {tick}");
            projector.play(f64::from(tick) + 1.0, &mut screen).unwrap();
            assert!(
                picture(&screen) == pictures[(tick + 1 - first.0) as usize],
                "{name} after {tick}"
            );
            projector.play(f64::from(tick) + 1.5, &mut screen).unwrap();
        }
    }
}

#[test]
fn a_film_tells_only_the_secrets_that_results_do_and_no_recording_has_a_token() {
    let (build, token) = (game_and("secrets", "replays: true,"), *b"sixteen byte key");
    let record = |(secret, role): (f64, f64)| {
        let (mut sim, mut options) = (Sim::new(&build, 1), build.schema.options.init());
        build.schema.options.store(
            0,
            &[secret, secret + 1.0, role, secret + 2.0],
            &mut options.words,
        );
        let hello =
            Hello { token, options: encode_options(&build.schema, &options), ..Hello::default() };
        let ada = sim.join_as(hello, Conditions::round_trip(0));
        sim.run_ms(3000);
        sim.command(ada, "finish", &[]);
        sim.run_ms(200);
        sim.recordings.remove(0)
    };
    let [one, other, recast] = [(11.0, 5.0), (2503.0, 5.0), (11.0, 6.0)].map(record);
    assert_ne!(one.film, recast.film);
    assert_ne!(one.replay.hash, other.replay.hash);
    assert_eq!(one.film, other.film);
    assert!(!one.replay.encode().windows(8).any(|bytes| token.starts_with(bytes)));
}

#[test]
fn a_minute_of_coins_with_eight_restless_sticks_takes_at_most_30_kb() {
    let build =
        Build::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/coins")).unwrap();
    let (mut sim, mut random) = (Sim::new(&build, 1), ChaCha8Rng::seed_from_u64(1));
    let players = [(); 8].map(|()| sim.join(Conditions::round_trip(60)));
    thrash(&mut sim, &players, &mut random, 1220);
    let Recording { replay, marks, .. } = &sim.recordings[0];
    assert_eq!((replay.seconds(), marks.len()), (60.0, 8));
    let bytes = replay.encode().len();
    assert!((20_000..=30_000).contains(&bytes), "{bytes}");
}

#[test]
fn a_room_that_fails_leaves_a_replay_of_it_and_a_healthy_one_records_nothing() {
    let fail = |rules: &str| {
        let game =
            "import { defineGame } from 'tickroom'; export const game = defineGame({ seats: 1 });";
        let rules =
            format!("import {{ game }} from './game'; export default game.rules({{ {rules} }});");
        let build = Build::from_files(&[("game.ts", game), ("rules.ts", &rules)]).unwrap();
        let mut sim = Sim::new(&build, 1);
        sim.join(Conditions::round_trip(0));
        sim.run_ms(1000);
        assert_eq!(sim.host.replay().is_some(), sim.failure.is_some());
        sim.run_until(Time::from_ms(20_000));
        let (_, faults) = rerun(&build, &sim.host.replay().unwrap());
        assert!(sim.failure.is_some() && !faults.is_empty());
        let brief = |fault: &Fault| (fault.handler.clone(), fault.tick);
        assert_eq!(faults.last().map(brief), sim.faults.last().map(brief));
    };
    fail("start(world) { throw new Error(`unlucky ${world.random()}`); }");
    fail("tick(world) { if (world.tick > 200) Array(1e9); }");
}
