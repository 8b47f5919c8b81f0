//! `tickroom move`, and mistakes in naming a database.

use serde_json::json;

use super::Postgres;
use crate::console::Owner;
use crate::players::{Act, Device, write_game};
use crate::support::Scratch;
use crate::survival::{PERSISTENT, Site, eventually};

#[test]
fn a_data_folder_moves_whole_and_only_into_an_unused_database() {
    let scratch = Scratch::new();
    write_game(
        &scratch,
        "dots",
        &[PERSISTENT, "rounds: { breakSeconds: 0.1 }, records: true, boards: { best: {} }"],
    );
    let mut site = Site::on(None, scratch, ("serve", "127.0.0.1:0"), &[]);
    let ada = Device::new(&site).named("Ada \"O'Neil\", é");
    let mut page = ada.join("a \\ \"den\"");
    ada.write("set", "level", json!({ "text": "one\n\"two\",\\.\u{0}", "empty": "" }));
    ada.call(
        "saves/write",
        json!({ "ops": [{ "id": "x", "op": "add", "key": "odd", "value": 0.1 + 0.2 }] }),
    );
    page.act(Act::Earn, 25);
    page.act(Act::Finish, 7);
    eventually(|| site.query::<()>("SELECT 1 FROM entries").pop());
    site.scratch.write("dots/index.html", "<p>deployed");
    site.scratch.run(&["deploy", "dots"]).succeeded();
    let seen = |site: &Site| {
        let owner = Owner::of(site);
        (
            ada.at(site).call("export", json!({})),
            ["scores/best", "builds", "replays", "/audit"].map(|path| owner.get(path)),
        )
    };
    let (before, postgres) = (seen(&site), Postgres::start());

    let command = ["move", "dots", "--database", &postgres.url];
    site.scratch.run(&command).failed_with("stop that server");
    site.stop();
    assert!(site.scratch.run(&command).succeeded().contains("copied"));
    site.scratch.run(&command).failed_with("has been used already");
    site.scratch.run(&["backup", "dots", "--out", "stale"]).failed_with("pg_dump");
    site.scratch.run(&["serve", "dots", "--listen", "127.0.0.1:0"]).failed_with("give --database");

    let site = Site::on(
        Some(postgres.clone()),
        site.scratch,
        ("serve", "127.0.0.1:0"),
        &["--data", "new"],
    );
    std::fs::copy(site.scratch.path("new/owner.key"), site.data().join("owner.key")).unwrap();
    assert_eq!(seen(&site), before);
    let mut page = ada.at(&site).join("a \\ \"den\"");
    assert_eq!((page.field("gold"), page.field("acts")), (25, 2));
    let replay = before.1[0]["entries"][0]["replay"].as_str().unwrap();
    site.replay(&[replay, "--data", "new"]).succeeded();
}

#[test]
fn a_mistaken_database_is_named_and_its_password_is_not() {
    let scratch = Scratch::with_games(&["dots"]);
    let nowhere = format!("postgres://me:hunter2@{}/games", super::free_address());
    for (url, error) in [
        ("mysql://me:hunter2@localhost/games", "a database is a URL"),
        (&nowhere, "cannot connect"),
    ] {
        let outcome = scratch.run(&["serve", "dots", "--listen", "127.0.0.1:0", "--database", url]);
        outcome.failed_with(error);
        assert!(!outcome.stderr.contains("hunter2"));
    }
    let peers = ["--peer-listen", "0", "--peer-address", "127.0.0.1"];
    scratch
        .run(&[&["serve", "dots", "--database", &nowhere][..], &peers].concat())
        .failed_with("a host and a port");
}
