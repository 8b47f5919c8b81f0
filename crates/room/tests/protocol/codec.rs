//! Properties of the codec: any history of writes arrives intact, and no bytes make a reader panic.

use std::cell::RefCell;
use std::rc::Rc;

use proptest::collection::vec;
use proptest::prelude::*;
use tickroom_engine::schema::columns::entity::{HEADING, PLACED};
use tickroom_engine::{Entity, Op, Rows, World};
use tickroom_room::wire::{ClientMessage, Hello, Welcome, encode_options};
use tickroom_room::{Joiner, PlayerId, Refusal, Time};

use crate::{
    Calls, Host, PAWN, ROCK, Reader, TICK, host, next_tick_at, schema, seeded, tick, transmit,
};

/// One thing that rules do, to the entity at `target` among all pawns and rocks.
#[derive(Clone, Debug)]
struct Write {
    target: usize,
    action: u8,
    small: u8,
    values: Vec<f64>,
}

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![4 => -3.0..3.0, 2 => -70_000.0..70_000.0, 1 => proptest::num::f64::ANY, 1 => Just(0.0)]
}

fn write() -> impl Strategy<Value = Write> {
    let parts = (0..8usize, 0..14u8, any::<u8>(), vec(number(), 2..6));
    parts.prop_map(|(target, action, small, values)| Write { target, action, small, values })
}

/// Writes that do not fit, such as a splice past the end, are refused and change nothing.
fn perform(calls: &mut Calls, Write { target, action, small, values }: &Write) {
    let mut ids = Vec::new();
    for kind in [PAWN, ROCK] {
        let count = calls.call(Op::All, &[kind]) as usize;
        ids.extend_from_slice(&calls.io[..count]);
    }
    let (id, [x, y]) = (ids[target % ids.len()], [values[0], values[1]]);
    let (at, remove) = (f64::from(small % 3), f64::from(small / 3 % 2));
    let items = [&[values.len() as f64], &values[..]].concat();
    let (op, args) = match action {
        0 => (Op::Spawn, vec![ROCK, x, y]),
        1 if target % ids.len() > 1 => (Op::Despawn, vec![id]),
        1 | 2 => (Op::Place, vec![id, x, y]),
        3 | 4 => (Op::Slide, vec![id, x, y]),
        5 => (Op::SetVector, vec![id, f64::from([0, 3, 24, 26][usize::from(small % 4)]), x, y]),
        6 => (Op::Set, vec![id, HEADING as f64, x]),
        7 | 8 => (Op::Set, vec![id, (12 + small % 12).into(), x]),
        9 => {
            calls.push(&items);
            (Op::Splice, vec![id, 0.0, at, remove])
        }
        10 => {
            calls.push(&[&[1.0], &items[..]].concat());
            (Op::Splice, vec![id, 1.0, at, remove])
        }
        11 => {
            calls.call(Op::Enter, &[1.0, at]);
            calls.call(Op::Enter, &[0.0, remove]);
            (Op::Set, vec![id, 0.0, x])
        }
        12 => {
            calls.push(&[&[2.0, 1.0, 98.0], &items[..], &[1.0, 97.0 + at, 0.0]].concat());
            (Op::Write, vec![id, 0.0, 0.0, 2.0, 1.0])
        }
        _ => {
            // So many edits that the entity is sent whole instead.
            for n in 0..100 {
                calls.push(&[1.0, x + f64::from(n)]);
                calls.call(Op::Splice, &[id, 0.0, 0.0, n.min(1).into()]);
            }
            (Op::Units, vec![])
        }
    };
    calls.call(op, &args);
}

/// A host with two players and a watcher, whose next tick performs what is put in the cell.
fn room() -> (Host, [Reader; 3], Rc<RefCell<Vec<Write>>>) {
    let writes = Rc::new(RefCell::new(Vec::new()));
    let due = writes.clone();
    let mut host = host(move |invocation, calls| {
        if invocation.handler == TICK {
            due.take().iter().for_each(|write| perform(calls, write));
        }
    });
    let readers = [1, 2, 3].map(|player| Reader::join(&mut host, player, player == 3));
    (host, readers, writes)
}

fn assert_mirrors(reader: &Reader, truth: &World) {
    let ids =
        |world: &World| world.entities().map(|entity| (entity.id, entity.kind)).collect::<Vec<_>>();
    assert_eq!(ids(&reader.world), ids(truth));
    for (seen, real) in
        reader.world.entities().zip(truth.entities()).filter(|(seen, _)| seen.kind.is_declared())
    {
        if real.seat().is_some() && real.seat() == reader.welcome.seat {
            assert_eq!(seen, real, "a player's own body is exact");
        }
        assert_eq!(
            (&seen.row.words[PLACED..], &seen.row.lists),
            (&real.row.words[PLACED..], &real.row.lists)
        );
        assert!((seen.pos() - real.pos()).abs().max_element() <= 0.5 / 256.0);
        assert!((seen.vel() - real.vel()).abs().max_element() <= 20.0 / 256.0);
        let heading = |entity: &Entity| entity.row.words[HEADING] as i16;
        assert!(heading(seen).wrapping_sub(heading(real)).unsigned_abs() <= 128);
    }
}

/// For each tick: the writes, and which readers are sent its snapshot.
fn history() -> impl Strategy<Value = Vec<(Vec<Write>, [bool; 3])>> {
    vec((vec(write(), 0..8), prop::array::uniform3(prop::bool::weighted(0.7))), 1..40)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn readers_mirror_the_host_whichever_snapshots_they_miss(history in history()) {
        let (mut host, mut readers, writes) = room();
        for (due, sent) in history {
            writes.replace(due);
            tick(&mut host);
            for (reader, _) in readers.iter_mut().zip(sent).filter(|(_, sent)| *sent) {
                reader.read(&mut host);
                assert_mirrors(reader, host.world());
            }
        }
    }

    #[test]
    fn a_damaged_snapshot_is_read_or_refused_without_a_panic(
        history in history(),
        flips in vec((any::<prop::sample::Index>(), 0..8u8), 8),
    ) {
        let (mut host, [mut reader, ..], writes) = room();
        for (due, _) in history {
            writes.replace(due);
            tick(&mut host);
            let bytes = transmit(&mut host, reader.peer);
            let read = |bytes: &[u8]| reader.baseline.clone().read(bytes, reader.welcome.seat, &mut reader.world.clone());
            prop_assert_eq!(read(&bytes[..bytes.len() - 1]).err(), Some(Refusal::BadMessage));
            for (at, bit) in &flips {
                let mut damaged = bytes.clone();
                *at.get_mut(&mut damaged) ^= 1 << bit;
                let _ = read(&damaged);
            }
            reader.decode(&bytes);
        }
    }

    #[test]
    fn any_bytes_from_a_client_are_taken_or_refused_without_a_panic(
        messages in vec((0..6u8, vec(any::<u8>(), 0..40)), 40),
    ) {
        let (mut host, _, _) = room();
        for (tag, rest) in messages {
            let bytes = [&[tag * 2], &rest[..]].concat();
            let _ = (Hello::decode(&bytes), Refusal::decode(&bytes), Welcome::decode(host.world().schema(), &bytes));
            let reader = Reader::join(&mut host, 1, false);
            let now = next_tick_at(&host);
            host.handle_message(now, reader.peer, &bytes);
            tick(&mut host);
        }
        prop_assert_eq!(host.world().tick().0, 40);
    }

    #[test]
    fn a_hello_survives_the_wire(
        token: [u8; 16],
        watch: bool,
        room in prop::option::of("[a-z0-9é😀/<>]{1,64}"),
        name in prop::option::of("[A-Za-z漢]{1,24}"),
        options in vec(any::<u8>(), 0..40),
    ) {
        let (hello, mut bytes) = (Hello { build: [5; 8], token, room, watch, name, options, resume: None }, Vec::new());
        hello.encode(&mut bytes);
        prop_assert_eq!(Hello::decode(&bytes), Ok(hello));
    }
}

#[test]
fn a_hello_is_refused_for_the_first_thing_wrong_with_it() {
    let check = |room: &str, name: &str| {
        let (hello, mut bytes) = (
            Hello { room: Some(room.into()), name: Some(name.into()), ..Hello::default() },
            Vec::new(),
        );
        hello.encode(&mut bytes);
        let refusal = Hello::decode(&bytes).err();
        bytes[1] += 1;
        assert_eq!(Hello::decode(&bytes), Err(Refusal::WrongVersion));
        refusal
    };
    assert_eq!(check(" den ", "Ada"), None);
    assert_eq!(check(&"r".repeat(65), ""), Some(Refusal::BadRoomName));
    for name in ["", "  ", "a\nb", "\u{202e}adA", &"n".repeat(25)] {
        assert_eq!(check("den", name), Some(Refusal::BadName), "{name:?}");
    }
}

#[test]
fn a_command_that_no_write_could_have_made_is_refused() {
    let schema = schema();
    let check = |text: &str, way: [f32; 2]| {
        let (args, mut bytes) = (
            Rows { len: 1, words: way.map(f32::to_bits).into(), lists: vec![Rows::text(text)] },
            Vec::new(),
        );
        ClientMessage::encode_command(&schema, (1, 0), &args, &mut bytes);
        ClientMessage::decode(&schema, &bytes).is_ok()
    };
    assert!(check("twelve chars", [0.6, 0.8]));
    assert!(!check("thirteen char", [0.6, 0.8]));
    assert!(!check("", [6.0, 8.0]));
    assert!(!check("", [f32::NAN, 0.0]));
}

#[test]
fn join_options_reach_the_rules_and_no_reader() {
    let (mut host, [mut other, ..], _) = room();
    let options = Rows { len: 1, words: Vec::new(), lists: vec![Rows::text("swordfish")] };
    let joiner = |options| Joiner {
        player: PlayerId([8; 16]),
        name: "Bob".into(),
        watch: false,
        options,
        resume: None,
    };
    assert_eq!(host.handle_join(Time(0), joiner(vec![0xfe])).err(), Some(Refusal::BadOptions));
    host.handle_join(Time(0), joiner(encode_options(&schema(), &options))).unwrap();
    tick(&mut host);
    other.read(&mut host);
    let knows =
        |world: &World| world.entities().any(|entity| entity.row.lists.contains(&options.lists[0]));
    assert!(knows(host.world()) && !knows(&other.world));
}
