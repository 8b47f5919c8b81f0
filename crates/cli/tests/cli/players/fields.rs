//! Seat fields that rules save for a player.

use nix::sys::signal::Signal;
use serde_json::json;
use tickroom_room::wire::Hello;

use super::device::{Device, race};
use super::game::{Act, PERSISTENT, POT, serve};
use crate::survival::{eventually, refusal};

#[test]
fn every_type_is_stored_as_json_and_found_by_join() {
    let mut site = serve(&[]);
    let ada = Device::new(&site);
    let mut page = ada.join("den");
    assert_eq!(page.field("intact"), 0);
    page.act(Act::FillEveryType, 0);
    page.leave();
    ada.until_stored("server:exits", 1);
    for (field, value) in [
        ("small", json!(-5)),
        ("fix", json!(1.234)),
        ("flag", json!(false)),
        ("spot", json!({ "x": 1, "y": -2.5 })),
        ("hat", json!("fez")),
        ("deck", json!([{ "id": 1, "tags": ["a", "bc"] }, { "id": 2, "tags": [] }])),
        ("bag", json!({ "ash": { "count": 1, "note": "" }, "ore": { "count": 7, "note": "raw" } })),
        ("pet", json!({ "name": "Rex", "age": 3 })),
    ] {
        assert_eq!(ada.get(&format!("server:{field}")), value);
    }
    site.restart();
    assert_eq!(ada.at(&site).join("hall").field("intact"), 1);
}

#[test]
fn fields_follow_a_player_between_rooms_and_through_sleep_and_restart() {
    let mut site = serve(&[PERSISTENT, "saveSeconds: 30"]);
    let ada = Device::new(&site);
    let mut den = ada.join("den");
    den.act(Act::Earn, 5);
    let mut hall = ada.join("hall");
    assert_eq!((hall.field("found"), hall.field("exits")), (5, 1));
    assert_eq!(den.refusal(), "replaced");
    hall.act(Act::Earn, 2);
    drop(hall);

    site.restart();
    let ada = ada.at(&site);
    assert_eq!(ada.get("server:gold"), 7);
    ada.join("hall").act(Act::Earn, 1);

    // The hall sleeps with her seat in it, and what its `leave` writes still counts.
    site.restart();
    let ada = ada.at(&site);
    let mut den = ada.join("den");
    assert_eq!((den.field("found"), den.field("exits")), (8, 2));
    den.act(Act::Earn, 10);
    let _waker = Device::new(&site).join("hall");
    assert_eq!(ada.join("hall").field("found"), 18);
}

#[test]
fn leave_runs_for_those_whose_room_ends_without_them() {
    let mut site = serve(&["holdSeconds: 0.2"]);
    let (ada, ben) = (Device::new(&site), Device::new(&site));
    drop(ada.greet(Hello::default()).unwrap());
    ada.until_stored("server:exits", 1);

    // This room is asleep when its time runs out.
    let pages = [&ada, &ben].map(|device| device.greet(Hello::default()).unwrap());
    site.restart();
    drop(pages);
    ada.at(&site).until_stored("server:exits", 2);
    ben.at(&site).until_stored("server:exits", 1);
    site.until_saved(0);
}

#[test]
fn nobody_leaves_a_room_that_cannot_run_its_leave() {
    let mut site = serve(&[PERSISTENT]);
    let ada = Device::new(&site);
    let _page = ada.join("den");
    site.stop();
    site.execute(
        "CREATE TABLE good AS SELECT save FROM rooms; UPDATE rooms SET save = substr(save, 1, 1)",
    );
    site.start();
    for room in ["hall", "den", "hall"] {
        assert_eq!(refusal(ada.at(&site).try_join(room)), "room-suspended");
    }
    site.execute("UPDATE rooms SET save = (SELECT save FROM good)");
    site.restart();
    assert_eq!(ada.at(&site).join("hall").field("exits"), 1);
}

#[test]
fn a_read_that_fails_or_does_not_fit_is_not_a_new_player() {
    let site = serve(&[]);
    let ada = Device::new(&site);
    let mut page = ada.join("den");
    page.act(Act::Earn, 5);
    page.leave();
    ada.until_stored("server:exits", 1);

    site.execute("ALTER TABLE saves RENAME TO hidden");
    assert_eq!(refusal(ada.try_join("hall")), "saves-unavailable");
    assert_eq!(ada.failure("saves/get", json!({ "key": "a" })), "503 saves-unavailable");
    site.execute("ALTER TABLE hidden RENAME TO saves");
    for damage in [
        "UPDATE saves SET value = '\"lots\"' WHERE key = 'server:gold'",
        "UPDATE saves SET value = 'null' WHERE key = 'server:gold'",
        "UPDATE saves SET value = '1e12' WHERE key = 'server:gold'",
        "UPDATE saves SET value = '{' WHERE key = 'server:gold'",
    ] {
        site.execute(damage);
        assert_eq!(ada.try_join("hall").err().as_deref(), Some("saves-unavailable"), "{damage}");
        site.log("is kept out");
    }
    site.execute("UPDATE saves SET value = '5' WHERE key = 'server:gold'");
    assert_eq!(ada.join("hall").field("found"), 5);
}

#[test]
fn racing_joins_to_different_rooms_lose_no_write() {
    let site = serve(&[]);
    let devices = [(); 2].map(|()| Device::new(&site).user("ada"));
    let mut seats = 0;
    for round in 0..4 {
        let pages =
            race(6, |index| devices[index % 2].try_join(&format!("r{round}-{index}")).map(drop));
        // One that is replaced before its first snapshot has had a seat too.
        let codes: Vec<_> = pages.iter().filter_map(|page| page.as_ref().err()).collect();
        assert!(codes.iter().all(|code| *code == "replaced"), "{codes:?}");
        seats += pages.len() as u32;
    }
    assert_eq!(devices[0].join("last").field("exits"), seats);
}

#[test]
fn kills_neither_double_nor_lose_gold_that_is_changing_hands() {
    let mut site = serve(&[PERSISTENT, "saveSeconds: 0.05"]);
    let devices = [(); 3].map(|()| Device::new(&site));
    let mut first = devices[0].join("den");
    first.act(Act::Shuffle, 7);
    eventually(|| devices[0].get("server:gold").as_u64());
    let mut moments = fastrand::Rng::with_seed(7);
    for _ in 0..15 {
        let mut pages = Vec::from_iter(devices.iter().map(|device| device.at(&site).join("den")));
        pages[0].play(moments.u32(1..10));
        let mover = devices[2].at(&site);
        let _moved = match moments.u32(0..3) {
            0 => Some(mover.join("hall")),
            1 => pages.pop().map(|page| page.leave()).and(None),
            _ => None,
        };
        pages[0].play(moments.u32(0..6));
        site.end(Signal::SIGKILL);
        site.start();
    }

    let mut page = devices[0].at(&site).join("den");
    page.act(Act::Shuffle, 0);
    site.stop();
    let stored = "SELECT sum(CAST(value AS INTEGER)) FROM saves WHERE key = 'server:gold'";
    let [(gold,)] = site.query::<(i64,)>(stored)[..] else { panic!() };
    assert!(gold > 0 && page.shared("moves") > 30);
    assert_eq!(gold as u32 + page.shared("pot"), POT);
}
