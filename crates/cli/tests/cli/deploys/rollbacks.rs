//! `tickroom deploy --rollback`, and the history behind it.

use std::thread;

use serde_json::Value;

use super::site::{DATA, MATCH, Revision, Site, WORLD, report};
use super::tab::Tab;

#[test]
fn each_rollback_goes_one_build_further_back() {
    let site = Site::serve(MATCH);
    let mut tab = Tab::open(&site.url, None, 1);
    let [second, third] = [2, 3].map(|mark| site.deploy(MATCH.marked(mark)));
    assert_eq!(third["previous"], second["build"]);
    // The same build again is no step in the history.
    site.deploy(MATCH.marked(3));
    tab.until_mark(3);

    assert_eq!(site.roll_back()["build"], second["build"]);
    tab.until_mark(2);
    assert_eq!(site.roll_back()["build"], second["previous"]);
    tab.until_mark(1);
    assert_eq!(site.roll_back()["code"], "no-earlier-build");
    assert!(tab.upsets.is_empty(), "{:?}", tab.upsets);
}

#[test]
fn a_rollback_keeps_progress_where_it_can() {
    let site = Site::serve(WORLD);
    let mut tab = Tab::open(&site.url, Some("den"), 1);
    let migrate = "world.shared.coins = 555;";
    site.deploy(Revision { fields: "coins: f.u32(), unused: f.u8()", migrate, ..WORLD });
    tab.until(|tab| tab.shared("coins") == Some(555));

    assert_eq!(site.roll_back()["restored"], 0);
    tab.until(|tab| tab.shared("unused").is_none());
    assert_eq!(tab.shared("coins"), Some(555));
}

#[test]
fn a_rollback_that_would_lose_values_restores_the_kept_saves() {
    let site = Site::serve(WORLD);
    Tab::open(&site.url, Some("asleep"), 1).leave();
    let mut tab = Tab::open(&site.url, Some("den"), 1);
    site.deploy(WORLD.with_gold_for_coins());
    tab.until(|tab| tab.shared("gold") == Some(100));

    let site = site.kill_and_restart();
    tab.url = site.url.clone();
    let said = site.scratch.run(&["deploy", "dots", "--rollback"]).succeeded();
    assert!(said.contains("2 rooms put back"), "{said}");
    tab.until(|tab| tab.shared("coins") == Some(100));
    assert_eq!(Tab::open(&site.url, Some("asleep"), 1).shared("coins"), Some(100));
}

#[test]
fn deploys_at_once_take_turns_and_ten_builds_are_kept() {
    let site = Site::serve(MATCH);
    let scratch = &site.scratch;
    let drafts: Vec<String> = (2..13).map(|mark| format!("draft{mark}")).collect();
    (2..).zip(&drafts).for_each(|(mark, draft)| MATCH.marked(mark).write(scratch, draft));
    let deploy =
        |draft| report(scratch.run(&["deploy", draft, "--game", "dots", "--data", DATA, "--json"]));
    let reports: Vec<Value> = thread::scope(|scope| {
        let running: Vec<_> = drafts.iter().map(|draft| scope.spawn(|| deploy(draft))).collect();
        running.into_iter().map(|deploy| deploy.join().unwrap()).collect()
    });

    // The reports make one chain, which rollbacks walk back along.
    for _ in 0..9 {
        let back = site.roll_back();
        let undone = reports.iter().find(|report| report["build"] == back["previous"]).unwrap();
        assert_eq!(back["build"], undone["previous"]);
    }
    assert_eq!(site.roll_back()["code"], "no-earlier-build");
}
