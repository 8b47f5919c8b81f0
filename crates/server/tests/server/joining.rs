//! Who ends up in which room.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Barrier;
use std::thread;

use tickroom_room::Status;
use tickroom_room::wire::Hello;
use tickroom_server::Config;

use crate::client::{Client, open_socket};
use crate::fixture::{Fixture, SEATS};

/// Has guests say hello at one instant. Gives each one's room and seat, or their refusal.
fn race(
    fixture: &Fixture,
    guests: usize,
    room: Option<&str>,
) -> Vec<Result<(String, u16), String>> {
    let start = Barrier::new(guests);
    thread::scope(|scope| {
        let racer = |guest| {
            let (socket, start) = (open_socket(fixture), &start);
            scope.spawn(move || {
                start.wait();
                let mut client = Client::greet_on(socket, fixture, fixture.hello(guest, room));
                Ok((client.outcome()?, client.replica.seat().unwrap().0))
            })
        };
        let racers: Vec<_> = (0..guests).map(racer).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    })
}

#[test]
fn simultaneous_strangers_fill_rooms_exactly() {
    let mut rooms: BTreeMap<String, BTreeSet<u16>> = BTreeMap::new();
    for (room, seat) in race(&Fixture::new(), 20 * SEATS, None).into_iter().map(Result::unwrap) {
        rooms.entry(room).or_default().insert(seat);
    }
    assert_eq!(rooms.values().map(BTreeSet::len).collect::<Vec<_>>(), [SEATS; 20]);
}

#[test]
fn simultaneous_joins_by_name_open_one_room_and_do_not_overfill_it() {
    let mut outcomes = race(&Fixture::new(), 40, Some("den"));
    outcomes.sort();
    assert_eq!(outcomes[..SEATS], [0, 1, 2].map(|seat| Ok(("den".to_owned(), seat))));
    assert!(outcomes[SEATS..].iter().all(|outcome| *outcome == Err("room-full".into())));
}

#[test]
fn friends_who_join_as_a_room_closes_land_together() {
    let fixture = Fixture::new();
    for round in 0..30 {
        let mut last = fixture.join(0, Some("den"));
        last.room();
        let sockets = [open_socket(&fixture), open_socket(&fixture)];
        // The socket is closed in the same turn that ends the room.
        last.leave();

        let mut guest = 2 * round;
        let friends = sockets.map(|socket| {
            guest += 1;
            Client::greet_on(socket, &fixture, fixture.hello(guest, Some("den")))
        });
        let together = friends.map(|mut friend| {
            friend.until_seated(2);
            friend
        });
        together.into_iter().for_each(Client::leave);
    }
}

#[test]
fn a_stranger_goes_to_the_fullest_room_with_space() {
    let fixture = Fixture::new();
    let mut first: Vec<_> = (0..SEATS).map(|guest| fixture.join(guest, None)).collect();
    let older = first.iter_mut().map(Client::room).next_back().unwrap();
    first.iter_mut().for_each(|client| client.until_seated(SEATS));
    let newer = fixture.join(10, None).room();
    assert_eq!(fixture.join(11, None).room(), newer);
    assert_ne!(older, newer);

    first.drain(1..).for_each(Client::leave);
    first[0].until_seated(1);
    assert_eq!(fixture.join(12, None).room(), newer);
    assert_eq!(fixture.join(13, None).room(), older);
}

#[test]
fn a_named_room_is_given_to_no_stranger_and_an_automatic_one_can_be_named() {
    let fixture = Fixture::new();
    assert_eq!(fixture.join(1, Some("den")).room(), "den");
    let mut stranger = fixture.join(2, None);
    let automatic = stranger.room();
    assert_ne!(automatic, "den");
    assert_eq!(fixture.watch(None).room(), automatic);

    assert_eq!(fixture.join(3, Some(&automatic)).room(), automatic);
    stranger.until_seated(2);
}

#[test]
fn a_reload_regains_the_seat_even_in_a_full_named_room() {
    let fixture = Fixture::new();
    let places: Vec<_> = (0..SEATS).map(|guest| fixture.join(guest, Some("den")).place()).collect();

    assert_eq!(fixture.join(9, Some("den")).outcome(), Err("room-full".into()));
    assert_eq!(fixture.join(1, None).place(), places[1]);
    assert_eq!(fixture.join(2, Some("den")).place(), places[2]);
    assert_eq!(fixture.join(0, Some("attic")).room(), "attic");
}

#[test]
fn a_second_tab_takes_over_the_seat() {
    let fixture = Fixture::new();
    let mut first = fixture.join(1, None);
    let place = first.place();

    let mut second = fixture.join(1, None);
    assert_eq!(second.place(), place);
    assert_eq!(first.refusal(), "replaced");
    second.play(10);
}

#[test]
fn watchers_take_no_seat_and_are_bounded() {
    let fixture = Fixture::with(Config { max_watchers: 2, ..Config::default() });
    let mut early = fixture.watch(None);
    let room = early.room();
    assert_eq!(*early.replica.status(), Status::Watching);
    for guest in 0..SEATS {
        assert_eq!(fixture.join(guest, None).room(), room);
    }
    assert_ne!(fixture.join(9, None).room(), room);

    let mut late = fixture.watch(None);
    assert_eq!(late.room(), room);
    late.until_seated(SEATS);
    assert_eq!(fixture.watch(Some(&room)).refusal(), "too-many-watchers");
    early.leave();
    assert_eq!(fixture.watch(Some(&room)).room(), room);
}

#[test]
fn a_guest_keeps_one_name_unless_they_give_their_own() {
    let fixture = Fixture::new();
    let name = fixture.join(1, Some("den")).name();
    assert_eq!(name.split(' ').count(), 2);
    assert_eq!(fixture.join(1, Some("attic")).name(), name);
    assert_ne!(fixture.join(2, Some("attic")).name(), name);

    let hello = Hello { name: Some("Zoë <b>".into()), ..fixture.hello(3, None) };
    assert_eq!(Client::greet(&fixture, hello).name(), "Zoë <b>");
}

#[test]
fn a_bad_hello_is_told_why_and_holds_no_seat() {
    let fixture = Fixture::new();
    let mut resident = fixture.join(0, Some("den"));
    resident.room();
    let good = |guest| fixture.hello(guest, Some("den"));
    for (hello, code) in [
        (Hello { build: [0; 8], ..good(1) }, "build-changed"),
        (Hello { options: vec![0xff; 9], ..good(2) }, "bad-options"),
        (Hello { name: Some("a\nb".into()), ..good(3) }, "bad-name"),
        (Hello { room: Some("x".repeat(500)), ..good(4) }, "bad-room-name"),
    ] {
        assert_eq!(Client::greet(&fixture, hello).refusal(), code);
    }

    assert_eq!([5, 6].map(|guest| fixture.join(guest, Some("den")).room()), ["den", "den"]);
}
