//! A restored room has the future that the saved one had, and old saves keep opening.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Record, RestoreError, Rows, Seat, Simulation, Span, World};
use tickroom_room::{Epoch, Host, HostConfig, Time};
use tickroom_rules::Build;
use tickroom_sim::Conditions;
use xxhash_rust::xxh64::xxh64;

use crate::{CHURN, PLAINS, settled};

/// A room of `churn` in format 1. It is never rewritten: a new format gets a file of its own.
pub const GOLDEN: &[u8] = include_bytes!("churn-1.save");
/// The same room in the latest format.
const LATEST: &[u8] = include_bytes!("churn-2.save");

pub fn restore(build: &Build, save: &[u8]) -> Result<Host, RestoreError> {
    let (room, epoch) = ("sim".into(), Epoch(9));
    let config = HostConfig { room, seed: [0; 32], epoch, first_tick_at: Time(0), durable: true };
    Host::restore(build.schema.clone(), build.runner(), config, save)
}

/// A save without its checksum.
pub fn unsealed(save: &[u8]) -> Vec<u8> {
    save[..save.len() - 8].to_vec()
}

pub fn sealed(body: &[u8]) -> Vec<u8> {
    [body, &xxh64(body, 0).to_le_bytes()].concat()
}

fn random_record(world: &World, random: &mut ChaCha8Rng) -> Record {
    let (schema, seat) = (world.schema(), Seat(random.random_range(0..3)));
    match random.random_range(0..60) {
        0..=1 => Record::Join { seat, name: "Ada".into(), options: schema.options.init() },
        2 => Record::Leave { seat },
        3 => Record::Away { seat, away: random.random() },
        4..=12 => {
            let args = schema.commands[0].layout.init();
            Record::Command { seat, ticket: random.random(), command: 0, args }
        }
        _ => {
            let values = [(); 4].map(|()| random.random_range(-1..=1).into());
            let input = Rows::parse(&schema.input, &Span::whole(&schema.input), &mut &values[..]);
            let placement = world.seat(seat).map_or(0, |holder| holder.row.words[seat::PLACEMENT]);
            Record::Input {
                timing: Default::default(),
                seat,
                placement: placement as u8,
                input: input.unwrap(),
            }
        }
    }
}

#[test]
fn a_room_that_is_restored_into_a_new_vm_before_every_tick_plays_the_same() {
    let open = || Simulation::new(CHURN.schema.clone(), CHURN.runner(), [3; 32]);
    let (mut steady, mut restored, mut random) = (open(), open(), ChaCha8Rng::seed_from_u64(1));
    for tick in 1..=220 {
        let records = [(); 3].map(|()| random_record(steady.world(), &mut random));
        let (waiting, given) = records.split_at(1);
        steady.queue(waiting[0].clone());
        restored.queue(waiting[0].clone());

        let save = restored.save(Vec::new()).concat();
        let migrated;
        (restored, migrated) =
            Simulation::restore(CHURN.schema.clone(), CHURN.runner(), &save).unwrap();
        assert!(!migrated);

        let [expected, actual] = [&mut steady, &mut restored].map(|room| {
            let output = room.tick(given).clone();
            (room.world().hash(), output.effects, output.replies, output.work.rules)
        });
        assert_eq!(actual, expected, "tick {tick}");
    }
}

#[test]
fn a_big_rooms_save_encodes_only_what_has_changed_and_is_still_whole() {
    let (mut sim, [ada]) = settled(&PLAINS, 1, Conditions::round_trip(20));
    for _ in 0..3 {
        sim.command(ada, "sow", &[900.0, 0.0, 2.0, 1000.0, 500.0]);
    }
    sim.command(ada, "set", &[1.0, 0.0]);
    for round in 0..30 {
        sim.command(ada, "sow", &[900.0, 0.0, 2.0, 7.0, 500.0]);
        sim.run_ms(50 + 40 * round);
        let hash = sim.host.world().hash();
        assert_eq!(restore(&PLAINS, &sim.save()).unwrap().world().hash(), hash, "round {round}");
    }
    assert!(sim.host.world().entities().count() > 3000);

    let (mut room, _) =
        Simulation::restore(PLAINS.schema.clone(), PLAINS.runner(), &engine_save(&PLAINS)).unwrap();
    let before = room.save(Vec::new());
    room.tick(&[]);
    let shared =
        before.iter().zip(room.save(Vec::new())).filter(|(old, new)| Arc::ptr_eq(old, new)).count();
    assert!(shared >= 15 && before.len() - shared <= 3, "{shared} of {}", before.len());
}

/// A room with a thousand walls and nothing that moves.
fn engine_save(build: &Build) -> Vec<u8> {
    let mut room = Simulation::new(build.schema.clone(), build.runner(), [1; 32]);
    let (seat, command) =
        (Seat(0), build.schema.commands.iter().position(|it| it.name == "sow").unwrap());
    let mut args = build.schema.commands[command].layout.init();
    build.schema.commands[command].layout.store(
        0,
        &[900.0, 0.0, 2.0, 1100.0, 500.0],
        &mut args.words,
    );
    room.tick(&[
        Record::Join { seat, name: "Ada".into(), options: build.schema.options.init() },
        Record::Command { seat, ticket: 1, command: command as u16, args },
    ]);
    room.save(Vec::new()).concat()
}

#[test]
fn the_pinned_saves_open_and_are_written_in_the_latest_format() {
    let host = restore(&CHURN, GOLDEN).unwrap();
    assert!(host.is_paused() && host.players().len() == 2 && host.world().tick().0 > 170);
    assert!(host.save().to_bytes() == LATEST, "the format has changed, so its version must go up");
    assert!(restore(&CHURN, LATEST).unwrap().save().to_bytes() == LATEST);
}

#[test]
fn newer_and_damaged_saves_are_refused() {
    let refusal = |save: &[u8]| restore(&CHURN, save).err();
    let mut newer = unsealed(LATEST);
    newer[0] += 1;
    assert_eq!(refusal(&sealed(&newer)), Some(RestoreError::Newer(3)));
    let engines = Simulation::restore(CHURN.schema.clone(), CHURN.runner(), &[200, 0]);
    assert_eq!(engines.err(), Some(RestoreError::Newer(200)));

    for at in (0..GOLDEN.len()).step_by(7) {
        let mut flipped = GOLDEN.to_vec();
        flipped[at] ^= 1;
        for damaged in [&flipped, &GOLDEN[..at]] {
            assert_eq!(refusal(damaged), Some(RestoreError::Damaged), "byte {at}");
        }
    }
}

#[test]
fn lists_that_nest_without_end_are_refused() {
    // An empty row that holds one list, over and over.
    let bytes = [0, 0, 1].repeat(1_000_000);
    assert!(postcard::from_bytes::<Rows>(&bytes).is_err());
    // A version, a catalog's head and an unnamed table, whose columns hold one list, and so on.
    let save = [vec![1, 20, 6, 0, 0, 1, 0, 0], [0, 1, 0, 0, 0].repeat(1_000_000)].concat();
    let refusal = Simulation::restore(CHURN.schema.clone(), CHURN.runner(), &save).err();
    assert_eq!(refusal, Some(RestoreError::Damaged));
}

#[test]
#[ignore = "it makes the file to pin for a new format"]
fn write_a_save_to_pin() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/churn.save");
    std::fs::write(path, restore(&CHURN, GOLDEN).unwrap().save().to_bytes()).unwrap();
    println!("wrote {path}");
}
