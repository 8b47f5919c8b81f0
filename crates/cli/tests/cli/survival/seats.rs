//! Who keeps which seat, through reconnects, pauses and restarts.

use nix::sys::signal::Signal;
use tickroom_room::wire::Hello;

use super::guest::{Guest, refusal};
use super::site::{Address, Site, eventually, game};

#[test]
fn a_resume_beside_the_old_socket_takes_over_and_no_leave_fires() {
    let site = Site::serve(&["holdSeconds: 0.2"], &[]);
    let mut old = site.address.join(1, None);
    let mut new = site.address.greet(old.resume()).unwrap();
    assert!(new.replica.welcome().unwrap().resumed);
    assert_eq!(new.place(), old.place());

    assert_eq!(old.refusal(), "replaced");
    drop(old);
    new.play(20);
    assert_eq!((new.joins_and_leaves(), new.shared("away")), ((1, 0), 0));
}

#[test]
fn a_seat_in_another_room_costs_the_first() {
    let mut site = Site::serve(&[], &[]);
    let mut friend = site.address.join(2, Some("den"));
    let mut first = site.address.join(1, Some("den"));
    let second = site.address.join(1, Some("attic"));

    assert_eq!(first.refusal(), "replaced");
    friend.until(|friend| friend.joins_and_leaves() == (2, 1));
    assert_eq!(refusal(site.address.greet(first.resume())), "replaced");

    let (first, second) = (first.vanish(), second.vanish());
    drop(friend);
    site.restart();
    assert_eq!(refusal(site.address.greet(first)), "replaced");
    assert_eq!(site.address.greet(second).unwrap().joins_and_leaves(), (1, 0));
}

#[test]
fn a_room_pauses_without_people_and_a_late_reconnect_cannot_revive_it() {
    let site = Site::serve(&["holdSeconds: 3"], &[]);
    let player = site.address.join(1, None);
    let mut watcher = site.address.watch(&player.room());
    let resume = player.vanish();

    assert_eq!(watcher.refusal(), "room-over");
    assert_eq!(watcher.joins_and_leaves(), (1, 0), "the hold ran out, so the room kept ticking");
    for _ in 0..2 {
        assert_eq!(refusal(site.address.greet(resume.clone())), "room-over");
    }
    site.until_saved(0);
}

#[test]
fn sigterm_with_a_hundred_rooms_loses_no_tick() {
    let mut site = Site::serve(&["seats: 1", "tickRate: 5", "saveSeconds: 600"], &[]);
    let hello = |guest: u128| Hello { token: guest.to_le_bytes(), ..Hello::default() };
    let mut guests: Vec<_> = (0..100).map(|n| site.address.knock(hello(n)).unwrap()).collect();
    guests.iter_mut().for_each(|guest| guest.play(1));
    site.address.join(100, None).play(3);

    site.signal(Signal::SIGTERM);
    let last_seen = |mut guest: Guest| {
        assert_eq!(guest.refusal(), "server-closing");
        (guest.resume(), guest.tick(), guest.epoch())
    };
    let seen: Vec<_> = guests.into_iter().map(last_seen).collect();
    assert!(site.server.child.wait().unwrap().success());

    site.start();
    let address = &site.address;
    std::thread::scope(|scope| {
        for (resume, tick, epoch) in seen {
            scope.spawn(move || {
                let back = address.greet(resume).unwrap();
                assert!(tick > 1 && back.epoch() > epoch);
                assert_eq!((back.found_tick(), back.joins_and_leaves()), (tick, (1, 0)));
            });
        }
    });
}

#[test]
fn after_a_crash_a_reload_finds_its_seat_with_or_without_the_rooms_name() {
    let mut site = Site::serve(&[], &[]);
    let rooms = [None, None, None, Some("den")];
    let mut guests: Vec<_> = (0..4).map(|guest| site.address.join(guest, rooms[guest])).collect();
    let all_seats = "SELECT sum(length(players)) / 16 FROM rooms";
    eventually(|| (site.query::<(Option<i64>,)>(all_seats) == [(Some(4),)]).then_some(()));
    site.end(Signal::SIGKILL);
    site.start();

    for (guest, before) in guests.iter_mut().enumerate().rev() {
        let name = (guest == 1).then(|| before.room());
        let back = site.address.join(guest, name.as_deref());
        assert_eq!(back.place(), before.place());
        assert!(back.found_tick() > 0 && back.joins_and_leaves().1 == 0);
    }
}

#[test]
fn dev_keeps_its_rooms_over_a_restart_and_shares_none_with_a_second_dev() {
    let mut site = Site::run(game(&[]), "dev", &[]);
    let room = site.address.join(1, None).room();
    site.restart();
    assert_eq!(site.address.join(1, None).room(), room);

    let (_second, url) = site.scratch.host("dev", "dots");
    assert_ne!(Address::fetch(url).join(1, None).room(), room);
}
