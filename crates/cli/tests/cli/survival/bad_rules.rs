//! Rules that go wrong in one room.

use super::guest::refusal;
use super::site::{Mood, PERSISTENT, Site};

#[test]
fn an_endless_loop_and_a_memory_bomb_end_only_their_own_rooms() {
    let site = Site::serve(&[], &["--workers", "1"]);
    let mut healthy = site.address.join(0, Some("healthy"));
    let address = &site.address;
    // Returns how many ticks the sick room ran, and how many the healthy one ran meanwhile.
    let sicken = move |guest, room, mood| {
        let mut player = address.join(guest, Some(room));
        let (healthy_from, sick_from) =
            (address.watch("healthy").tick(), address.watch(room).tick());
        player.turn(mood);
        assert_eq!(player.refusal(), "room-over");
        assert_eq!(refusal(address.greet(player.resume())), "room-over");
        (player.tick() - sick_from, address.watch("healthy").tick() - healthy_from)
    };

    let (tick, snapshots) = (healthy.tick(), healthy.replica.stats().snapshots);
    std::thread::scope(|scope| {
        let rooms = [(1, "loop", Mood::Looping), (2, "bomb", Mood::Hoarding)];
        let threads =
            rooms.map(|(guest, room, mood)| scope.spawn(move || sicken(guest, room, mood)));
        healthy.until(|_| threads.iter().all(|thread| thread.is_finished()));
        for (sick, healthy) in threads.map(|thread| thread.join().unwrap()) {
            // The two rooms need not tick at the same instant.
            assert!(healthy + 1 >= sick, "{healthy} ticks beside {sick}");
        }
    });
    let sent = healthy.replica.stats().snapshots - snapshots;
    assert_eq!(sent, u64::from(healthy.tick() - tick), "a tick did not reach its player");

    let line = site.log("room-over in build ");
    assert!(line.contains("dots/") && line.ends_with("rules.kinds.dot.tick"), "{line}");
}

#[test]
fn a_persistent_room_that_fails_is_suspended_with_its_last_good_save() {
    // A save is due in every tick, the bad ones too.
    let mut site = Site::serve(&[PERSISTENT, "saveSeconds: 0.05"], &[]);
    let mut player = site.address.join(1, Some("world"));
    player.play(5);
    let healthy_until = player.tick();
    player.turn(Mood::Looping);

    assert_eq!(player.refusal(), "room-suspended");
    site.log("dots/world: room-suspended");
    assert_eq!(refusal(site.address.try_join(2, Some("world"))), "room-suspended");

    site.restart();
    let back = site.address.greet(player.resume()).unwrap();
    assert!(back.found_tick() >= healthy_until);
    assert_eq!((back.shared("mood"), back.joins_and_leaves()), (0, (1, 0)));
}
