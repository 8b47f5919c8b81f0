//! A guest signs in to an account that has progress of its own.

use serde_json::{Value, json};
use tickroom_room::wire::Hello;

use super::device::{Device, race};
use super::game::{Act, PERSISTENT, RECORDS, serve};

const SUMS: &str = "mergeSaves: { 'server:*': 'sum', coins: 'sum' }";

#[test]
fn each_rule_is_applied_once_and_the_rest_wait_as_conflicts() {
    let mut site = serve(&["mergeStats: { streak: 'guest', 'own*': (a, g) => a * g },
        mergeSaves: {
          account: 'account', guest: 'guest', 'newer*': 'newer', larger: 'larger', sum: 'sum',
          smaller: 'smaller', union: 'union', 'own:*': (a, g, key) => [a, g, key], wrong: 'sum',
          throws: () => { throw new Error('no way'); }, loops: () => { for (;;); }, void: () => {},
        }"]);
    let (account, guest) = (Device::new(&site).user("ada"), Device::new(&site));
    let item = |id: u32, by: &str| json!({ "id": id, "by": by });
    let (a, g) = (item(1, "account"), item(2, "guest"));
    let keys = [
        ("account", json!(1), json!(2), json!(1)),
        ("guest", json!(1), json!(2), json!(2)),
        ("larger", json!(1), json!(2), json!(2)),
        ("newer", json!(1), json!(2), json!(2)),
        ("own:a", json!(1), json!(2), json!([1, 2, "own:a"])),
        ("smaller", json!(1), json!(2), json!(1)),
        ("sum", json!(2), json!(2), json!(4)),
        ("throws", json!(1), json!(2), json!(1)),
        ("union", json!([a]), json!([item(1, "guest"), g]), json!([a, g])),
        ("unruled", json!(1), json!(2), json!(1)),
        ("void", json!(1), json!(2), json!(1)),
        ("wrong", json!("a"), json!("b"), json!("a")),
    ];
    for (key, ours, theirs, _) in &keys {
        account.write("set", key, ours.clone());
        guest.write("set", key, theirs.clone());
    }
    guest.write("set", "only", 1);
    guest.write("set", "newer2", 2);
    account.write("set", "newer2", 1);
    let stats =
        [("add", "jumps"), ("max", "best"), ("min", "lap"), ("max", "streak"), ("add", "own")];
    for (op, key) in stats {
        account.write(op, key, 5);
        guest.write(op, key, 3);
    }

    let (id, merged) = (guest.id(), guest.user("ada"));
    let report = json!({
        "guest": id, "moved": ["only"], "kept": ["account", "newer2", "smaller"],
        "merged": ["guest", "larger", "newer", "own:a", "sum", "union"],
        "conflicts": ["throws", "unruled", "void", "wrong"],
        "stats": ["best", "jumps", "lap", "own", "streak"], "records": 0,
    });
    assert_eq!(merged.ask("me")["merge"], report);
    site.log("no way");
    assert_eq!(guest.failure("me", json!({})), "401 signed-out");
    site.restart();
    let merged = merged.at(&site);
    for (key, .., value) in &keys {
        assert_eq!(&merged.get(key), value, "{key}");
    }
    let stats = json!({ "best": 5.0, "jumps": 8.0, "lap": 3.0, "own": 15.0, "streak": 3.0 });
    assert_eq!(merged.ask("stats/list")["stats"], stats);

    let conflicts = merged.ask("conflicts/list")["conflicts"].take();
    assert_eq!(json!([conflicts[1]["account"], conflicts[1]["guest"]]), json!([1, 2]));
    let choice = |at: usize, name: &str, value: Value| json!({ "id": conflicts[at]["id"], "version": conflicts[at]["version"], name: value });
    let resolve = |body| merged.call("conflicts/resolve", body);
    let theft = choice(0, "keep", json!("guest"));
    assert_eq!(Device::new(&site).failure("conflicts/resolve", theft), "422 not-found");
    resolve(choice(0, "keep", json!("account")));
    resolve(choice(1, "keep", json!("guest")));
    resolve(choice(2, "value", json!(7)));
    merged.write("set", "wrong", "c");
    for side in ["guest", "account"] {
        assert_eq!(resolve(choice(3, "keep", json!(side)))["conflict"]["value"], "c");
    }
    assert_eq!(["throws", "unruled", "void"].map(|key| merged.get(key)), [1, 2, 7]);
    assert_eq!(merged.ask("me")["conflicts"], 1);

    let endless = Device::new(&site);
    merged.write("set", "loops", 1);
    endless.write("set", "loops", 2);
    assert_eq!(endless.user("ada").ask("me")["merge"]["conflicts"], json!(["loops"]));
}

#[test]
fn racing_sign_ins_and_writes_merge_each_guest_once() {
    let site = serve(&[SUMS]);
    let guests = [(); 4].map(|()| Device::new(&site));
    let ids = guests.each_ref().map(Device::id);
    guests.iter().for_each(|guest| drop(guest.write("set", "coins", 10)));
    race(24, |index| {
        let (guest, account) = (&guests[index % 4], guests[index % 4].user("ada"));
        if index < 12 {
            return assert_eq!(account.ask("me")["merge"]["guest"], ids[index % 4]);
        }
        // An outbox, which sends again as the account whatever became of the first try.
        for count in 0..5 {
            let op = json!({ "id": format!("{index}-{count}"), "op": "add", "key": "jumps", "value": 1 });
            let batch = json!({ "player": ids[index % 4], "ops": [op] });
            assert!([200, 401].contains(&guest.try_call("saves/write", batch.clone()).0));
            account.call("saves/write", batch);
        }
    });
    let account = guests[0].user("ada");
    assert_eq!(account.get("coins"), 40);
    assert_eq!(account.ask("stats/list")["stats"]["jumps"], 60.0);
    assert_eq!(site.query::<()>("SELECT 1 FROM saves UNION ALL SELECT 1 FROM stats").len(), 2);
}

#[test]
fn a_seated_guest_keeps_the_seat_and_all_that_rules_wrote() {
    let site = serve(&[SUMS, "saveSeconds: 30"]);
    let (account, guest) = (Device::new(&site).user("ada"), Device::new(&site));
    account.call("rename", json!({ "name": "Ada" }));
    let mut elsewhere = account.join("hall");
    elsewhere.act(Act::Earn, 5000);
    let mut page = guest.join("den");
    page.act(Act::Mint, 1);

    let merged = guest.user("ada");
    merged.ask("me");
    assert_eq!(elsewhere.refusal(), "replaced");
    page.until(|page| page.roster() == ["Ada"]);
    let place = page.place();
    assert_eq!(merged.greet(page.vanish()).unwrap().place(), place);
    let mut page = merged.join("den");
    assert_eq!(page.place(), place);
    page.act(Act::Mint, 0);
    let minted = page.field("minted");
    let mut next = account.join("yard");
    assert_eq!((next.field("found"), next.field("exits")), (5000 + minted, 2));
}

#[test]
fn of_two_sleeping_seats_only_the_guests_outlasts_a_sign_in() {
    let mut site = serve(&[SUMS, PERSISTENT]);
    let (account, guest) = (Device::new(&site).user("ada"), Device::new(&site));
    account.join("hall").act(Act::Earn, 5);
    guest.join("den").act(Act::Earn, 2);
    site.restart();

    let mut page = guest.at(&site).user("ada").greet(Hello::default()).unwrap();
    assert_eq!((&*page.room(), page.field("gold"), page.field("exits")), ("den", 7, 1));
    assert_eq!(site.address.watch("hall").roster(), [""; 0]);
}

#[test]
fn joins_that_race_a_sign_in_find_the_merged_fields() {
    let site = serve(&[SUMS]);
    let account = Device::new(&site).user("ada");
    for round in 1..=8 {
        let guest = Device::new(&site);
        let mut page = guest.join("den");
        page.act(Act::Earn, 10);
        page.leave();
        guest.until_stored("server:exits", 1);
        race(2, |index| {
            if index == 0 {
                return drop(guest.user("ada").ask("me"));
            }
            let mut page = account.join("hall");
            page.act(Act::Earn, 1);
            page.leave();
        });
        account.until_stored("server:exits", 2 * round);
        assert_eq!(account.get("server:gold"), 11 * round);
    }
}

#[test]
fn a_conflict_over_a_saved_field_is_resolved_in_the_seat() {
    let site = serve(&[]);
    let (account, guest) = (Device::new(&site).user("ada"), Device::new(&site));
    account.join("hall").act(Act::Earn, 5);
    let mut page = guest.join("den");
    page.act(Act::Earn, 9);
    let merged = guest.user("ada");
    let conflict = merged.ask("conflicts/list")["conflicts"][0].take();
    page.until(|page| page.own("gold") == Some(5));

    let (id, version) = (&conflict["id"], &conflict["version"]);
    let forged = json!({ "id": id, "version": version, "value": 999 });
    assert_eq!(merged.failure("conflicts/resolve", forged), "422 server-key");
    merged.call("conflicts/resolve", json!({ "id": id, "version": version, "keep": "guest" }));
    page.act(Act::Earn, 1);
    merged.until_stored("server:gold", 10);
}

#[test]
fn results_from_before_during_and_after_a_sign_in_reach_the_account() {
    let site = serve(&[RECORDS]);
    let (account, guest) = (Device::new(&site).user("ada"), Device::new(&site));
    let mut page = account.join("hall");
    [1, 1, 1].into_iter().for_each(|score| page.finish(score));
    page.leave();
    let mut page = guest.join("den");
    page.finish(10);
    guest.until_rounds(1);
    page.until(|page| page.shown().is_none());
    std::thread::scope(|scope| {
        scope.spawn(|| guest.user("ada").ask("me"));
        page.finish(100);
    });
    assert_eq!(account.until_rounds(5)["recent"].as_array().unwrap().len(), 3);
    page.finish(1000);
    assert_eq!(account.until_rounds(6)["total"], 1113.0);
    assert_eq!(site.query::<()>("SELECT 1 FROM totals").len(), 1);
}
