//! The bytes of one short session, pinned. If they must change, so must `wire::VERSION`.

use std::fmt::Write;

use tickroom_engine::{Op, Rows, Tick};
use tickroom_room::wire::{self, ClientMessage, Entry, Hello, InputFrame};
use tickroom_room::{Refusal, Time};

use crate::{COMMAND, Calls, EPOCH, ROCK, Reader, STEP, host, schema, tick, transmit};

fn rules(handler: u32, subject: f64, tick: u32, calls: &mut Calls) {
    // Ids follow from the order of spawning: the room, the seat, the pawn, the rock.
    let rock = f64::from(3 << 12 | 1);
    let (op, args) = match (handler, tick) {
        (STEP, _) => {
            let x = calls.io[0];
            calls.call(Op::SetVector, &[subject, 3.0, x * 6.0, 0.0]);
            (Op::Slide, vec![subject, x * 0.3, 0.0])
        }
        (COMMAND, _) => {
            calls.push(&[2.0, 110.0, 111.0]);
            (Op::Refuse, vec![])
        }
        (_, 1) => (Op::Spawn, vec![ROCK, -4.0, 0.5]),
        (_, 2) => {
            for column in (12..24).chain([28]) {
                calls.call(Op::Set, &[rock, column.into(), -1.25 * f64::from(column - 18).powi(3)]);
            }
            calls.push(&[1.0, 2.0, 0.5, -0.5]);
            (Op::Splice, vec![rock, 1.0, 0.0, 0.0])
        }
        (_, 3) => {
            calls.push(&[9.0]);
            calls.call(Op::Emit, &[0.0, 1.0, 3.0, 4.0]);
            calls.call(Op::Enter, &[1.0, 0.0]);
            calls.call(Op::Enter, &[0.0, 1.0]);
            (Op::Set, vec![rock, 0.0, 7.0])
        }
        _ => (Op::Despawn, vec![rock]),
    };
    assert!(!calls.call(op, &args).is_nan());
}

#[test]
fn the_wire_format_is_as_pinned() {
    let mut session = format!("version {}\n", wire::VERSION);
    let mut note = |name: &str, encode: &mut dyn FnMut(&mut Vec<u8>)| {
        let mut bytes = Vec::new();
        encode(&mut bytes);
        session.push_str(name);
        session.push(' ');
        bytes.iter().for_each(|byte| write!(session, "{byte:02x}").unwrap());
        session.push('\n');
        bytes
    };
    let (schema, room, name) = (schema(), Some("den".into()), Some("Ada".into()));
    let hello = Hello {
        build: [0xb0; 8],
        token: [0x70; 16],
        room,
        watch: false,
        name,
        options: vec![2],
        resume: Some(5),
    };
    note("hello", &mut |out| hello.encode(out));

    let mut host = host(|call, calls| rules(call.handler, call.subject.into(), call.tick, calls));
    let (mut player, mut watcher) =
        (Reader::join(&mut host, 1, false), Reader::join(&mut host, 2, true));
    note("welcome", &mut |out| player.welcome.encode(out));
    let entries = [Entry { tick: Tick(2), placement: 1, rewind: 70, words: vec![127, 1, 4] }];
    let input = note("input", &mut |out| {
        InputFrame::encode(&schema.input, (EPOCH, Some(Tick(0))), &entries, out)
    });
    let args = Rows { len: 1, words: vec![1f32.to_bits(), 0], lists: vec![Rows::text("hé")] };
    let command =
        note("command", &mut |out| ClientMessage::encode_command(&schema, (1, 0), &args, out));
    for message in [input, command] {
        host.handle_message(Time::from_ms(20), player.peer, &message);
    }
    for at in 1..=4 {
        tick(&mut host);
        let peer = player.peer;
        player.decode(&note(&format!("player-{at}"), &mut |out| *out = transmit(&mut host, peer)));
        if at > 1 {
            let peer = watcher.peer;
            watcher.decode(&note(&format!("watcher-{at}"), &mut |out| {
                *out = transmit(&mut host, peer)
            }));
        }
    }
    note("leave", &mut |out| ClientMessage::encode_leave(out));
    note("refusal", &mut |out| Refusal::RoomFull.encode(out));
    assert!(
        session.lines().eq(include_str!("golden.txt").lines()),
        "the session is now:\n{session}"
    );
}
