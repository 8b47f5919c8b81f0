//! Names, who may come in, and a player's export and deletion.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tickroom_room::wire::Hello;

use super::device::{Device, post};
use super::game::{Act, RECORDS, serve, serve_folder, write_game};
use crate::support::Scratch;
use crate::survival::{Address, refusal};

#[test]
fn names_are_checked_and_shown_live_and_the_owner_may_give_any() {
    let site = serve(&["reservedNames: ['Game Master']"]);
    let (ada, bob) = (Device::new(&site), Device::new(&site));
    let named = |name: &str| Hello { name: Some(name.into()), ..Hello::default() };
    let me = ada.ask("me");
    let friendly = me["name"].as_str().unwrap();
    assert_eq!((friendly.split(' ').count(), &me["account"]), (2, &json!(null)));

    for name in ["Admin", "the gamemaster"] {
        assert_eq!(ada.failure("rename", json!({ "name": name })), "422 name-reserved");
        assert_eq!(refusal(ada.greet(named(name))), "name-reserved");
    }
    for name in ["", "a\nb", "a\u{202e}b", &"愛".repeat(25)] {
        assert_eq!(ada.failure("rename", json!({ "name": name })), "422 bad-name");
    }
    let _seat = ada.greet(Hello::default()).unwrap();
    let mut other = bob.greet(named("Bob")).unwrap();
    other.until(|page| page.roster() == [friendly, "Bob"]);
    let longest = "愛".repeat(24);
    assert_eq!(ada.call("rename", json!({ "name": longest }))["name"], longest);
    other.until(|page| page.roster() == [&longest, "Bob"]);

    let owner = site.server.stdout.next_with("admin ").replace("admin ", "");
    let url = format!("{owner}games/dots/players/{}/name", me["id"].as_str().unwrap());
    let key = fs::read_to_string(site.data().join("owner.key")).unwrap();
    assert_eq!(post(&url, &[], "Admin").0, 401);
    assert_eq!(post(&url, &[("authorization", format!("Bearer {}", key.trim()))], "Admin").0, 200);
    other.until(|page| page.roster() == ["Admin", "Bob"]);
    ada.greet(named("Admin")).unwrap();
}

#[test]
fn a_site_names_its_new_accounts_and_its_tokens_are_checked() {
    let site = serve(&[]);
    let name_of = |claims| Device::new(&site).with_claims(claims).ask("me")["name"].take();
    assert_eq!(name_of(json!({ "sub": "ada", "player_name": "Ada L" })), "Ada L");
    assert_eq!(name_of(json!({ "sub": "ada", "player_name": "Other" })), "Ada L");
    assert_ne!(name_of(json!({ "sub": "ida", "name": "Ida Real" })), "Ida Real");
    assert_ne!(name_of(json!({ "sub": "eve", "player_name": "Admin" })), "Admin");

    for (claim, value) in [("game", json!("cards")), ("iss", json!("else")), ("exp", json!(5))] {
        let device = Device::new(&site).with_claims(json!({ "sub": "ada", claim: value }));
        assert_eq!(device.failure("me", json!({})), "401 bad-auth");
        assert_eq!(refusal(device.try_join("den")), "bad-auth");
    }
}

#[test]
fn tokens_are_in_no_file_and_no_log() {
    let mut site = serve(&[RECORDS]);
    let guest = Device::new(&site);
    let account = guest.user("ada");
    guest.write("set", "note", "in the clear");
    guest.join("den").act(Act::Finish, 1);
    account.join("den").act(Act::Earn, 1);
    site.stop();

    let mut written = (site.server.stdout.rest() + &site.server.stderr.rest()).into_bytes();
    for file in fs::read_dir(site.data()).unwrap() {
        written.extend(fs::read(file.unwrap().path()).unwrap_or_default());
    }
    let has = |part: &[u8]| written.windows(part.len()).any(|window| window == part);
    assert!(has(b"in the clear") && !has(&guest.token));
    let hex = format!("{:032x}", u128::from_be_bytes(guest.token));
    for text in [hex, BASE64_STANDARD.encode(guest.token), account.auth.unwrap()] {
        assert!(!has(text.as_bytes()), "{text}");
    }
}

#[test]
fn a_game_caps_its_guests_or_takes_none() {
    let site = serve(&["guests: 1"]);
    let [first, second, third] = [(); 3].map(|()| Device::new(&site));
    let _seat = first.join("den");
    assert_eq!(refusal(second.try_join("den")), "guests-full");
    let _seats = (first.join("den"), third.user("cy").join("den"));
    first.user("ada").ask("me");
    second.join("den");

    let site = serve(&["guests: 0"]);
    let device = Device::new(&site);
    assert_eq!(refusal(device.try_join("den")), "account-required");
    device.user("ada").join("den");
}

#[test]
fn a_seated_player_is_exported_and_deleted_and_can_begin_again() {
    let mut site = serve(&[RECORDS]);
    let (ada, friend) = (Device::new(&site).user("ada"), Device::new(&site));
    ada.write("set", "level", 3);
    ada.write("add", "jumps", 2);
    ada.befriend(&friend);
    let mut page = ada.join("den");
    page.act(Act::Earn, 5);
    page.act(Act::Finish, 9);
    ada.until_stored("server:gold", 5);
    ada.until_rounds(1);
    let all = ada.ask("export");
    assert_eq!(all["saves"], json!({ "level": 3, "server:gold": 5 }));
    assert_eq!((&all["stats"]["jumps"], &all["records"]["best"]), (&json!(2.0), &json!(9.0)));
    assert_eq!(all["friends"][0]["id"], friend.id());

    page.act(Act::Mint, 1);
    ada.ask("delete");
    assert_eq!(page.refusal(), "signed-out");
    assert_eq!(ada.failure("me", json!({})), "401 signed-out");
    assert_eq!(refusal(ada.try_join("den")), "signed-out");
    site.restart();
    let left = "SELECT 1 FROM saves UNION SELECT 2 FROM stats UNION SELECT 3 FROM records
        UNION SELECT 4 FROM totals UNION SELECT 5 FROM friends UNION SELECT 6 FROM done_ops
        UNION SELECT 7 FROM players WHERE name IS NOT NULL";
    assert_eq!(site.query::<(i64,)>(left), []);

    // A device that has been another user's has no guest to merge.
    let shared = Device::new(&site);
    shared.user("bob").ask("me");
    let again = shared.user("ada");
    let mut page = again.join("hall");
    page.act(Act::Earn, 2);
    again.until_stored("server:gold", 2);

    // Nor does a seat in a sleeping room bring back what was deleted.
    site.restart();
    again.at(&site).ask("delete");
    assert_eq!(Device::new(&site).user("ada").join("hall").field("gold"), 0);
}

#[test]
fn no_player_reaches_another_and_no_game_another() {
    let scratch = Scratch::new();
    write_game(&scratch, "dots/dots", &[]);
    write_game(&scratch, "dots/duel", &[]);
    let site = serve_folder(scratch);
    let at = |game: &str, device: &Device| {
        let origin: Vec<_> = site.address.url.split('/').take(3).collect();
        let address = Address::fetch(format!("{}/{game}/", origin.join("/")));
        Device { address, ..device.clone() }
    };
    let (ada, eve) = (at("dots", &Device::new(&site)), at("dots", &Device::new(&site)));
    ada.write("set", "diary", "mine");
    ada.write("add", "jumps", 1);
    ada.join("den").act(Act::Earn, 5);
    ada.until_stored("server:gold", 5);
    let code = ada.ask("friends/code");

    let op = json!({ "id": "1", "op": "set", "key": "diary", "value": "forged" });
    let forged = json!({ "player": ada.id(), "ops": [op] });
    assert_eq!(eve.failure("saves/write", forged), "422 not-found");
    assert_eq!(eve.failure("sessions/revoke", json!({ "id": ada.id() })), "422 not-found");
    // An id is public, so it must not work as a token.
    let token = u128::from_str_radix(ada.id().as_str().unwrap(), 16).unwrap().to_be_bytes();
    let elsewhere = at("duel", &ada);
    assert_eq!(elsewhere.failure("friends/add", code), "422 not-found");
    assert_eq!(elsewhere.user("ada").failure("me", json!({})), "401 bad-auth");
    for other in [Device { token, ..eve.clone() }, eve, elsewhere] {
        let all = other.ask("export");
        assert_eq!((&all["saves"], &all["stats"]), (&json!({}), &json!({})));
        assert_eq!(other.join("den").field("found"), 0);
        other.write("set", "diary", "theirs");
        other.ask("delete");
        assert_eq!(other.failure("me", json!({})), "401 signed-out");
    }
    assert_eq!(ada.get("diary"), "mine");
}

#[test]
fn guests_who_are_away_count_against_the_cap_after_a_restart() {
    let mut site = serve(&["guests: 2"]);
    let [ada, ben, cat, dan] = [(); 4].map(|()| Device::new(&site));
    let _pages = [ada.join("den"), ben.user("ben").join("den")];
    site.restart();
    let _page = cat.at(&site).join("den");
    assert_eq!(dan.at(&site).try_join("den").err().as_deref(), Some("guests-full"));
}
