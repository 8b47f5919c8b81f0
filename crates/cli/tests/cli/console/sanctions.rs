//! Kicks, mutes, bans and deletion.

use serde_json::{Value, json};
use tickroom_engine::Verdict;
use tickroom_room::wire::Hello;

use super::Owner;
use crate::players::{Device, race, serve};
use crate::survival::{Guest, Site, refusal};

fn path_of(device: &Device, action: &str) -> String {
    format!("players/{}{action}", device.id().as_str().unwrap())
}

fn may_chat(guest: &mut Guest) -> bool {
    guest.command("$chat", &[0.0, 2.0, b'N'.into(), b'o'.into()]) == Verdict::Done
}

#[test]
fn a_kick_keeps_a_player_out_of_that_room_through_a_restart_until_it_is_lifted() {
    let mut site = Site::serve(&[], &[]);
    let (owner, troll) = (Owner::of(&site), Device::new(&site));
    let (mut seat, host) = (troll.greet(Hello::default()).unwrap(), site.address.join(1, None));
    let (room, kick, resume) = (host.room(), path_of(&troll, "/kick"), seat.resume());
    assert_eq!(owner.call("POST", &kick, Value::Null)["room"], room);
    assert_eq!(seat.refusal(), "kicked");
    assert_eq!(refusal(troll.greet(resume)), "kicked");
    assert_ne!(troll.greet(Hello::default()).unwrap().room(), room);

    site.restart();
    let (owner, troll) = (Owner::of(&site), troll.at(&site));
    assert_eq!(refusal(troll.try_join(&room)), "kicked");
    assert_eq!(
        refusal(troll.greet(Hello { watch: true, room: Some(room.clone()), ..Hello::default() })),
        "kicked"
    );
    assert_eq!(owner.call("DELETE", &kick, Value::Null)["count"], 1);
    troll.join(&room);
    owner.call("POST", &kick, json!({ "minutes": 1e-9 }));
    crate::survival::eventually(|| troll.try_join(&room).ok());
}

#[test]
fn a_watcher_is_turned_away_from_one_room_by_a_kick_and_from_all_by_a_ban() {
    let site = Site::serve(&[], &[]);
    let (owner, troll) = (Owner::of(&site), Device::new(&site));
    let _hosts = [site.address.join(1, Some("a")), site.address.join(2, Some("b"))];
    let watch = |device: &Device, room: &str| {
        device.greet(Hello { watch: true, room: Some(room.into()), ..Hello::default() }).unwrap()
    };
    let (mut of_a, mut of_b) = (watch(&troll, "a"), watch(&troll, "b"));
    let mut bystander = watch(&troll.another(), "a");

    owner.call("POST", &path_of(&troll, "/kick"), json!({ "room": "a" }));
    assert_eq!(of_a.refusal(), "kicked");
    of_b.play(3);
    owner.call("POST", &path_of(&troll, "/ban"), Value::Null);
    assert_eq!(of_b.refusal(), "banned");
    bystander.play(3);
}

#[test]
fn a_ban_stops_every_watcher_who_is_on_their_way_in() {
    let site = Site::serve(&[], &[]);
    let (owner, _host) = (Owner::of(&site), site.address.join(1, Some("a")));
    let hello = Hello { watch: true, room: Some("a".into()), ..Hello::default() };
    for _ in 0..20 {
        let troll = Device::new(&site);
        troll.write("set", "level", 1);
        let ban = path_of(&troll, "/ban");
        race(9, |index| {
            if index == 0 {
                return drop(owner.call("POST", &ban, Value::Null));
            }
            // One who is cut off asks again, as a page does.
            let told = loop {
                match troll.greet(hello.clone()).map_or_else(|code| code, |mut it| it.refusal()) {
                    code if code == "connection-lost" => continue,
                    code => break code,
                }
            };
            assert_eq!(told, "banned");
        });
    }
}

#[test]
fn a_mute_takes_at_once_and_outlasts_a_reconnect_a_new_room_and_a_restart() {
    let mut site = Site::serve(&[], &[]);
    let (owner, troll) = (Owner::of(&site), Device::new(&site));
    let (mut seat, mute) = (troll.join("a"), path_of(&troll, "/mute"));
    assert!(may_chat(&mut seat));
    owner.call("POST", &mute, Value::Null);
    seat.play(2);
    assert!(!may_chat(&mut seat));
    assert!(!may_chat(&mut troll.join("a")));
    assert!(!may_chat(&mut troll.join("b")));

    site.restart();
    let mut seat = troll.at(&site).join("b");
    assert!(!may_chat(&mut seat));
    Owner::of(&site).call("DELETE", &mute, Value::Null);
    seat.play(2);
    assert!(may_chat(&mut seat));
}

#[test]
fn a_ban_follows_a_guest_to_their_account_and_leaves_them_their_data() {
    let site = serve(&[]);
    let (owner, guest) = (Owner::of(&site), Device::new(&site));
    guest.write("set", "level", 3);
    let (mut seat, ban) = (guest.join("a"), path_of(&guest, "/ban"));
    assert_eq!(owner.failure("POST", &ban, json!({ "minutes": 0 })), "400 bad-request");
    assert_eq!(owner.call("POST", &ban, json!({ "reason": "Spam" }))["until"], Value::Null);
    assert_eq!(seat.refusal(), "banned");

    let account = guest.user("troll");
    assert_eq!(account.get("level"), 3);
    let elsewhere = guest.another().user("troll");
    assert_eq!(refusal(elsewhere.try_join("b")), "banned");
    assert_eq!(elsewhere.send("POST", "ticket", "{}").1["error"], "banned");
    assert_eq!(owner.get("sanctions")["sanctions"][0]["player"], account.id());
    owner.call("DELETE", &ban, Value::Null);
    elsewhere.join("b");
}

#[test]
fn players_are_found_by_name_and_id_and_deleted_with_their_seats() {
    let site = Site::serve(&[], &[]);
    let (owner, ada) = (Owner::of(&site), Device::new(&site));
    let (quiet, saver) = (ada.another(), ada.another());
    ada.call("rename", json!({ "name": "Ada 100%" }));
    saver.write("set", "level", 3);
    let _seat = quiet.join("a");
    let found = |query: &str| {
        let players = owner.get(&format!("players?{query}"))["players"].take();
        Vec::from_iter(players.as_array().unwrap().iter().map(|it| it["player"].clone()))
    };
    assert_eq!(found("").len(), 3);
    assert_eq!(found("search=ada+1"), [ada.id()]);
    assert_eq!(found(&format!("search={}", saver.id().as_str().unwrap())), [saver.id()]);
    assert_eq!(found("search=%25"), [""; 0]);

    let (mut seat, path) = (saver.join("b"), path_of(&saver, ""));
    assert_eq!(owner.get(&path)["stored"]["saves"]["level"], 3);
    owner.call("DELETE", &path, Value::Null);
    assert_eq!(seat.refusal(), "signed-out");
    assert_eq!(
        (found("").len(), owner.failure("GET", &path, Value::Null)),
        (2, "404 not-found".into())
    );
}
