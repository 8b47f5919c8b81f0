//! Rooms that leave memory, and come back. With `--max-rooms 1`, a room that opens proves that the
//! one before it has gone.

use std::thread;

use tickroom_room::wire::Hello;

use super::guest::refusal;
use super::site::{PERSISTENT, Site, eventually};

const ONE_AWAKE: &[&str] = &["--max-rooms", "1"];

#[test]
fn a_named_room_is_unloaded_and_wakes_on_the_same_tick_with_its_seats() {
    let site = Site::serve(&["holdSeconds: 0.5"], ONE_AWAKE);
    let mut host = site.address.join(1, Some("den"));
    host.play(5);
    let (place, seen, resume) = (host.place(), host.tick(), host.vanish());
    site.address.join_when_free(2, Some("attic")).leave();

    let watch = Hello { watch: true, resume: None, ..resume.clone() };
    let paused_at = eventually(|| site.address.greet(watch.clone()).ok()).tick();
    let back = site.address.greet(resume).unwrap();
    assert!(paused_at >= seen);
    assert_eq!((back.place(), back.found_tick()), (place, paused_at));
    assert_eq!(back.joins_and_leaves(), (1, 0));
}

#[test]
fn a_stranger_wakes_an_automatic_persistent_room() {
    let mut site = Site::serve(&[PERSISTENT], &[]);
    let founder = site.address.join(1, None);
    let room = founder.room();
    founder.leave();
    site.restart();

    let stranger = site.address.join(2, None);
    assert_eq!((stranger.room(), stranger.joins_and_leaves()), (room, (2, 1)));
}

#[test]
fn a_seat_that_was_given_up_in_a_sleeping_room_goes_to_the_next_to_come() {
    let mut site = Site::serve(&["seats: 1"], &[]);
    site.address.join(1, Some("den"));
    site.restart();
    assert_eq!(refusal(site.address.try_join(2, Some("den"))), "room-full");

    let _elsewhere = site.address.join(1, Some("attic"));
    assert_eq!(site.address.join(2, Some("den")).joins_and_leaves(), (2, 1));
}

#[test]
fn joins_that_race_a_rooms_sleep_are_all_counted() {
    let site = Site::serve(&[PERSISTENT, "seats: 64", "tickRate: 60"], &[]);
    let address = &site.address;
    thread::scope(|scope| {
        for first in [0, 100] {
            scope.spawn(move || {
                (first..first + 40).for_each(|n| address.join(n, Some("w")).leave())
            });
        }
    });
    let mut last = site.address.join(999, Some("w"));
    last.until(|last| last.joins_and_leaves() == (81, 80));
}

#[test]
fn the_cap_on_kept_rooms_refuses_and_destroys_nothing() {
    let mut site = Site::serve(&[PERSISTENT], &["--max-kept-rooms", "1"]);
    site.address.join(1, Some("world")).leave();
    site.restart();

    assert_eq!(refusal(site.address.try_join(2, Some("other"))), "server-full");
    assert_eq!(site.address.join(2, Some("world")).joins_and_leaves(), (2, 1));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_level_over_ten_thousand_rooms() {
    use std::collections::HashSet;
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicUsize, Ordering};

    let site = Site::serve(&["seats: 1", "tickRate: 60"], &[]);
    let (rooms, guests) = (Mutex::new(HashSet::new()), AtomicUsize::new(0));
    let address = &site.address;
    let resident_kib_after = |count: usize| -> usize {
        let visit = || {
            while rooms.lock().unwrap().len() < count {
                let guest = address.join(guests.fetch_add(1, Ordering::Relaxed), None);
                rooms.lock().unwrap().insert(guest.room());
                guest.leave();
            }
        };
        thread::scope(|scope| (0..24).for_each(|_| drop(scope.spawn(visit))));
        site.until_saved(0);
        let status = std::fs::read_to_string(format!("/proc/{}/status", site.pid())).unwrap();
        let (_, resident) = status.split_once("VmRSS:").unwrap();
        resident.split_whitespace().next().unwrap().parse().unwrap()
    };

    // Caches and the allocator's pools fill during the first half.
    let resident = [2500, 5000, 7500, 10_000].map(resident_kib_after);
    println!("KiB after each quarter: {resident:?}");
    assert!(resident[3] < resident[1] + 4000, "{resident:?}");
}
