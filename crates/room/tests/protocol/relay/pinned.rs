//! A short session's frames and the save that it leaves, pinned. If they must change, so must
//! `wire::VERSION` or the save's.

use std::fmt::Write;

use super::*;

const PINNED: &str = include_str!("pinned.txt");

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn the_frames_and_the_save_are_as_pinned() {
    let (mut room, mut session) = (Room::of(2), String::new());
    for step in 0..3 {
        let leaves = vec![Leaf::Steps(Track::at(step * 300)), Leaf::Json(format!("\"{step}\""))];
        let doc = Doc { leaves, stamp: Track::at(step * 50), jumps: step as u8 / 2, ..at(0) };
        room.client(0).set(Key::Player(Seat(0)), doc);
        room.client(0).set(Key::Checkpoint, Doc::of("8".into()));
        let requests = [claim("ball", true, Some(at(6))), share("level", 7), message(None, "1")];
        room.ask(0, requests[step as usize].clone());

        let mut frame = Vec::new();
        let now = room.now + TICK;
        assert!(room.client(0).poll_transmit(now, &mut frame));
        writeln!(session, "up {}", hex(&frame)).unwrap();
        room.pages[0].up.push_back(frame);
        room.pages[1].is_frozen = true;
        room.run_ms(50);
        writeln!(session, "down {}", hex(room.pages[1].down.back().unwrap())).unwrap();
    }
    writeln!(session, "save {}", hex(&room.host.save().to_bytes())).unwrap();
    assert!(session.lines().eq(PINNED.lines()), "the session is now:\n{session}");
}

#[test]
fn the_pinned_save_opens() {
    let text = PINNED.lines().find_map(|line| line.strip_prefix("save ")).unwrap();
    let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
    let mut room = Room::of(0);
    room.restore(&Vec::from_iter((0..text.len()).step_by(2).map(byte)));
    room.join();
    assert_eq!(room.seen(0, &object("ball")), Some((Some(Seat(0)), Some(6))));
    assert_eq!(room.client(0).get(&Key::Checkpoint).unwrap().doc.shape, "8");
    assert_eq!(room.client(0).items().count(), 5);
}
