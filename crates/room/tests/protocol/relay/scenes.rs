//! States, objects, shared values and mail.

use serde_json::json;
use tickroom_room::relay::limits;

use super::*;

#[test]
fn a_steady_walk_costs_a_few_bytes_a_tick_and_standing_still_none() {
    let (mut room, key) = (Room::of(2), Key::Player(Seat(0)));
    let walk = |room: &mut Room, steps: std::ops::Range<i32>, stride| {
        let before = [0, 1].map(|who| room.pages[who].bytes_in);
        for step in steps {
            let doc = Doc { stamp: Track::at(step * 50), ..at(step * stride) };
            assert!(room.client(0).set(key.clone(), doc));
            room.run_ms(50);
        }
        [0, 1].map(|who| room.pages[who].bytes_in - before[who])
    };
    walk(&mut room, 0..3, 300);
    assert_eq!(walk(&mut room, 3..103, 300), [0, 400]);
    assert_eq!(room.seen(1, &key), Some((Some(Seat(0)), Some(102 * 300))));
    walk(&mut room, 103..104, 0);
    assert_eq!(walk(&mut room, 104..200, 0), [0, 0]);
    assert!(!room.client(1).set(key, at(1)));
}

#[test]
fn of_claims_that_race_exactly_one_succeeds() {
    let mut room = Room::of(4);
    let race = |room: &mut Room, steal| {
        let tickets =
            [1, 2, 3].map(|who| room.ask(who, claim("ball", steal, Some(at(who as i32)))));
        room.run_ms(100);
        [1, 2, 3].map(|who| room.pages[who].answer(tickets[who - 1]).unwrap().is_none())
    };
    assert_eq!(room.settle(0, claim("ball", false, None)), None);
    assert_eq!(race(&mut room, false), [false; 3]);
    assert_eq!(race(&mut room, true), [true, false, false]);
    assert_eq!(room.seen(3, &object("ball")), Some((Some(Seat(1)), Some(1))));
    assert!(!room.client(0).set(object("ball"), at(9)));
    assert_eq!(room.settle(0, Request::Destroy { id: "ball".into() }), Some(Objection::NotYours));

    room.client(1).set(object("ball"), at(7));
    assert_eq!(room.settle(1, Request::Release { id: "ball".into(), doc: None }), None);
    assert_eq!(room.seen(0, &object("ball")), Some((None, Some(7))));
}

#[test]
fn a_late_claim_does_not_bring_back_what_was_destroyed_and_a_late_state_is_dropped() {
    let mut room = Room::of(3);
    for id in ["coin", "ball"] {
        room.settle(0, claim(id, false, Some(at(1))));
    }
    room.pages[0].is_delayed = true;
    room.client(0).set(object("ball"), at(2));
    room.pages[2].is_delayed = true;
    let late = room.ask(2, claim("coin", true, None));
    room.settle(1, claim("coin", true, None));
    room.settle(1, Request::Destroy { id: "coin".into() });
    room.settle(1, claim("ball", true, Some(at(3))));
    room.pages.iter_mut().for_each(|page| page.is_delayed = false);
    room.run_ms(200);
    assert_eq!(room.pages[2].answer(late), Some(Some(Objection::NotYours)));
    assert_eq!(room.seen(2, &object("coin")), None);
    assert_eq!(room.seen(0, &object("ball")), Some((Some(Seat(1)), Some(3))));
}

#[test]
fn mail_goes_to_whom_it_is_for_once_and_never_back() {
    let mut room = Room::of(3);
    room.ask(1, message(None, "all"));
    room.ask(1, message(Some(Seat(2)), "one"));
    room.ask(1, message(Some(Seat(1)), "self"));
    room.settle(1, Request::Input { json: "input".into(), repeat: false });
    let late = room.join();
    let mail = |who: usize| Vec::from_iter(room.pages[who].mail().into_iter().map(|it| it.1));
    assert_eq!([0, 1, 2, late].map(mail), [&["all", "input"][..], &[], &["all", "one"], &[]]);

    for kind in ["_ping", "$input", ""] {
        let request = Request::Send { to: None, kind: kind.into(), json: "1".into() };
        assert_eq!(room.client(0).request(request), None);
    }
}

#[test]
fn mail_that_waits_too_long_is_said_to_be_missed() {
    let mut room = Room::with(json!({ "holdSeconds": 300 }), 3);
    [1, 2].into_iter().for_each(|who| room.cut(who));
    room.settle(0, message(Some(Seat(1)), "old"));
    room.run_ms(61_000);
    room.settle(0, message(None, "new"));
    [1, 2].into_iter().for_each(|who| room.connect(who));
    room.run_ms(100);
    let heard = |page: &Page| (page.news.contains(&News::Missed), page.mail().len());
    assert_eq!([heard(&room.pages[1]), heard(&room.pages[2])], [(true, 1), (false, 1)]);
}

#[test]
fn a_late_joiner_and_a_restored_room_have_everything() {
    let mut room = Room::of(2);
    room.client(1).set(Key::Player(Seat(1)), at(5));
    room.ask(1, claim("ball", false, Some(at(6))));
    room.client(0).set(Key::Checkpoint, Doc::of("8".into()));
    room.settle(0, share("level", 7));
    let save = room.host.save().to_bytes();
    room.restore(&save);
    let late = room.join();
    assert_eq!(room.seen(late, &Key::Player(Seat(1))), Some((Some(Seat(1)), Some(5))));
    assert_eq!(room.seen(late, &object("ball")), Some((Some(Seat(1)), Some(6))));
    assert_eq!(room.client(late).get(&Key::Shared("level".into())).unwrap().doc.shape, "7");
    assert_eq!(room.client(late).get(&Key::Checkpoint), None);

    // Nobody else comes back, so it is theirs to carry on.
    room.run_ms(3100);
    assert_eq!(room.client(late).get(&Key::Checkpoint).unwrap().doc.shape, "8");
    assert_eq!(room.seen(late, &object("ball")), Some((Some(Seat(2)), Some(6))));
}

#[test]
fn an_empty_room_keeps_its_state_only_if_it_is_persistent() {
    for (lifetime, items) in [("match", 2), ("persistent", 4)] {
        let mut room = Room::with(json!({ "lifetime": lifetime }), 1);
        room.ask(0, claim("ball", false, None));
        room.settle(0, share("level", 7));
        room.leave(0);
        let next = room.join();
        assert_eq!(room.client(next).items().count(), items, "{lifetime}");
    }
}

#[test]
fn a_full_room_refuses_more_and_loses_nothing() {
    let (mut room, value) = (Room::of(2), "7".repeat(limits::VALUE_BYTES));
    assert_eq!(room.client(0).request(share("long", value.clone() + "7")), None);
    room.settle(0, claim("ball", false, Some(at(1))));
    let fit = (0..200).take_while(|key| room.settle(0, share(&key.to_string(), &value)).is_none());
    assert_eq!(fit.count(), 127);

    let grown = Doc { shape: value[9..].into(), ..at(2) };
    room.client(0).set(object("ball"), grown);
    room.run_ms(500);
    let refusal = News::Letter(Letter::Refused { ticket: 0, objection: Objection::Full });
    assert!(room.pages[0].news.contains(&refusal));
    assert_eq!(room.seen(1, &object("ball")).unwrap().1, Some(1));
    room.client(0).set(object("ball"), at(3));
    room.settle(0, Request::Share { key: "0".into(), json: None });
    assert_eq!(room.settle(0, share("more", &value)), None);
    assert_eq!(room.seen(1, &object("ball")).unwrap().1, Some(3));
}

#[test]
fn more_objects_than_a_frame_holds_all_get_their_turn() {
    let mut room = Room::of(2);
    let ids = Vec::from_iter((0..4000).map(|id| format!("mob-{id}")));
    ids.iter().for_each(|id| _ = room.ask(0, claim(id, false, Some(at(0)))));
    room.run_ms(2000);
    for step in 1..=60 {
        ids.iter().for_each(|id| assert!(room.client(0).set(object(id), at(step))));
        room.run_ms(50);
    }
    assert!(ids.iter().all(|id| room.seen(1, &object(id)).unwrap().1 > Some(45)));
    assert_eq!(room.refusals, [""; 0]);
}
