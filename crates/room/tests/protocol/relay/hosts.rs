//! Who is the host, and what its successor gets.

use super::*;

/// The first page is the host, with a crate and a checkpoint.
fn hosted() -> Room {
    let mut room = Room::of(3);
    room.settle(0, claim("crate", false, Some(at(1))));
    room.client(0).set(object("crate"), at(4));
    assert!(room.client(0).set(Key::Checkpoint, Doc::of("7".into())));
    room.run_ms(300);
    room
}

#[track_caller]
fn assert_hosts(room: &mut Room, who: usize) {
    let seat = room.seat(who);
    assert_eq!(room.client(2).host(), Some(seat));
    assert_eq!(room.seen(2, &object("crate")), Some((Some(seat), Some(4))));
    if who > 0 {
        assert_eq!(room.client(who).get(&Key::Checkpoint).unwrap().doc.shape, "7");
    }
}

#[test]
fn a_host_that_leaves_or_is_hidden_is_replaced_at_once() {
    let mut room = hosted();
    room.leave(0);
    assert_hosts(&mut room, 1);

    let mut room = hosted();
    [0, 1].into_iter().for_each(|who| room.client(who).set_hidden(true));
    room.run_ms(50);
    assert_hosts(&mut room, 2);
    // Among equals it stays where it is.
    room.client(2).set_hidden(true);
    room.run_ms(5000);
    assert_hosts(&mut room, 2);
}

#[test]
fn a_hitch_or_a_short_reconnect_changes_nothing() {
    let mut room = hosted();
    room.pages[0].is_frozen = true;
    room.run_ms(1500);
    room.pages[0].is_frozen = false;
    room.run_ms(100);
    room.cut(0);
    room.settle(1, Request::Input { json: "1".into(), repeat: false });
    room.run_ms(2000);
    room.connect(0);
    room.run_ms(5000);
    assert_hosts(&mut room, 0);
    assert_eq!(room.pages[0].mail(), [(Seat(1), "1")]);
    assert_eq!(room.pages[2].news.iter().filter(|news| matches!(news, News::Host(_))).count(), 1);
}

#[test]
fn a_host_that_stalls_is_replaced_and_what_it_then_sends_is_dropped() {
    let mut room = hosted();
    room.pages[0].is_delayed = true;
    assert!(room.client(0).set(Key::Checkpoint, Doc::of("stale".into())));
    assert!(room.client(0).set(object("crate"), at(99)));
    room.run_ms(3100);
    assert_hosts(&mut room, 1);

    room.pages[0].is_delayed = false;
    room.run_ms(500);
    assert_hosts(&mut room, 1);
    assert!(!room.client(0).set(Key::Checkpoint, Doc::default()));
    room.leave(1);
    room.run_ms(500);
    assert_hosts(&mut room, 0);
    assert_eq!(room.client(0).get(&Key::Checkpoint).unwrap().doc.shape, "7");
    room.leave(0);
    assert_hosts(&mut room, 2);
}

#[test]
fn the_objects_of_one_who_leaves_or_vanishes_pass_to_the_host() {
    let mut room = Room::of(3);
    room.settle(1, claim("one", false, None));
    room.settle(2, claim("two", false, None));
    room.leave(1);
    room.cut(2);
    let owners = |room: &Room| ["one", "two"].map(|id| room.seen(0, &object(id)).unwrap().0);
    room.run_ms(2000);
    assert_eq!(owners(&room), [Some(Seat(0)), Some(Seat(2))]);
    room.run_ms(1100);
    assert_eq!(owners(&room), [Some(Seat(0)); 2]);
    assert_eq!(room.seen(0, &Key::Player(Seat(1))), None);
}
