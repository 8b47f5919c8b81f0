//! What each kind of change does to a room and a page, whichever way the build arrives.

use serde_json::{Value, json};

use super::site::{MATCH, Revision, Site, WORLD};
use super::tab::Tab;
use crate::support::{Running, Scratch, get_text, open_socket};

enum Way {
    Deploy(Site),
    Restart(Site),
    Dev(Running, Scratch, String),
}

impl Way {
    fn each(first: Revision, scenario: fn(Way, Tab)) {
        let dev = || {
            let scratch = Scratch::new();
            first.write(&scratch, "dots");
            let (dev, url) = scratch.host("dev", "dots");
            Way::Dev(dev, scratch, url)
        };
        let ways: [&dyn Fn() -> Way; 3] =
            [&|| Way::Deploy(Site::serve(first)), &|| Way::Restart(Site::serve(first)), &dev];
        for (name, start) in ["deploy", "restart", "dev"].into_iter().zip(ways) {
            println!("by {name}");
            let way = start();
            let tab = Tab::open(way.url(), None, first.mark);
            scenario(way, tab);
        }
    }

    fn url(&self) -> &str {
        match self {
            Way::Deploy(site) | Way::Restart(site) => &site.url,
            Way::Dev(.., url) => url,
        }
    }

    /// `expected` is what a deploy's report must say, by JSON pointer.
    fn bring(self, revision: Revision, tab: &mut Tab, expected: Value) -> Way {
        let way = match self {
            Way::Deploy(site) => {
                let report = site.deploy(revision);
                for (pointer, value) in expected.as_object().unwrap() {
                    assert_eq!(report.pointer(pointer), Some(value), "{report}");
                }
                Way::Deploy(site)
            }
            Way::Restart(site) => {
                revision.write(&site.scratch, "dots");
                Way::Restart(site.restart())
            }
            Way::Dev(dev, scratch, url) => {
                revision.write(&scratch, "dots");
                Way::Dev(dev, scratch, url)
            }
        };
        tab.url = way.url().to_owned();
        way
    }

    /// What upset the page, apart from the reconnect that a restart must cost.
    fn reloads<'t>(&self, tab: &'t Tab) -> &'t [String] {
        match (self, tab.upsets.split_first()) {
            (Way::Restart(_), Some((first, rest))) if first == "reconnect" => rest,
            _ => &tab.upsets,
        }
    }

    fn log_line(&self, text: &str) -> String {
        match self {
            Way::Deploy(Site { server, .. })
            | Way::Restart(Site { server, .. })
            | Way::Dev(server, ..) => server.stderr.next_with(text),
        }
    }
}

/// The tab is where it was, in the room that began under the first rules.
#[track_caller]
fn assert_goes_on(tab: &mut Tab, before: &(String, tickroom_engine::Seat), coins: &str) {
    tab.play(30);
    assert_eq!((&tab.place(), tab.shared(coins)), (before, Some(100)));
}

#[test]
fn the_same_build_touches_nothing() {
    Way::each(MATCH, |way, mut tab| {
        let place = tab.place();
        let way = way.bring(MATCH, &mut tab, json!({ "/changed": "nothing", "/swapped": 0 }));
        assert_goes_on(&mut tab, &place, "coins");
        assert!(way.reloads(&tab).is_empty(), "{:?}", tab.upsets);
    });
}

#[test]
fn new_rules_leave_the_socket_and_the_page_alone() {
    Way::each(MATCH, |way, mut tab| {
        let served =
            |way: &Way| ["", "_tickroom/game.js"].map(|it| get_text(&(way.url().to_owned() + it)));
        let (place, page) = (tab.place(), served(&way));
        let report = json!({ "/changed": "rules", "/swapped": 1 });
        let way = way.bring(MATCH.marked(2), &mut tab, report);
        tab.until_mark(2);
        assert_goes_on(&mut tab, &place, "coins");
        assert!(way.reloads(&tab).is_empty(), "{:?}", tab.upsets);
        assert_eq!(served(&way), page);
    });
}

#[test]
fn a_new_view_costs_one_reload_to_the_same_seat() {
    Way::each(MATCH, |way, mut tab| {
        let place = tab.place();
        let next = Revision { page: "second", ..MATCH };
        let way = way.bring(next, &mut tab, json!({ "/changed": "page", "/swapped": 1 }));
        tab.until(|tab| !way.reloads(tab).is_empty());
        assert_goes_on(&mut tab, &place, "coins");
        assert_eq!(way.reloads(&tab), ["build-changed"]);
        assert!(get_text(way.url()).starts_with("second"));
    });
}

#[test]
fn new_declarations_migrate_by_name_and_by_handler() {
    Way::each(MATCH, |way, mut tab| {
        let place = tab.place();
        let fields = "lives: f.u8({ init: 3 }), gold: f.u32()";
        let next = Revision { fields, ..MATCH.with_gold_for_coins() };
        let report = json!({ "/changed": "declarations", "/migrated": 1 });
        let way = way.bring(next, &mut tab, report);
        tab.until(|tab| tab.shared("lives") == Some(3));
        assert_goes_on(&mut tab, &place, "gold");
        assert_eq!(way.reloads(&tab), ["build-changed"]);
    });
}

#[test]
fn a_match_that_cannot_migrate_ends_and_the_page_gets_a_fresh_room() {
    Way::each(MATCH, |way, mut tab| {
        let (room, _) = tab.place();
        let next = Revision { fields: "coins: f.text(8)", start: "", ..MATCH };
        let way = way.bring(next, &mut tab, json!({ "/ok": true, "/ended": 1 }));
        tab.until(|tab| tab.shared("coins").is_none());
        assert_ne!(tab.place().0, room);
        match (&way, way.reloads(&tab)) {
            (Way::Restart(_), reloads) => assert_eq!(reloads.len(), 1, "{reloads:?}"),
            (_, reloads) => assert_eq!(reloads, ["room-over"]),
        }
    });
}

#[test]
fn a_build_that_would_lose_a_persistent_rooms_values_is_refused() {
    Way::each(WORLD, |way, mut tab| {
        let place = tab.place();
        let report = json!({ "/ok": false, "/code": "refused" });
        let way = way.bring(WORLD.without_coins(), &mut tab, report);
        way.log_line("`shared.coins`");
        assert_goes_on(&mut tab, &place, "coins");
        assert!(way.reloads(&tab).is_empty(), "{:?}", tab.upsets);

        let way = way.bring(WORLD.with_gold_for_coins(), &mut tab, json!({ "/migrated": 1 }));
        tab.until(|tab| tab.shared("gold").is_some());
        assert_goes_on(&mut tab, &place, "gold");
        drop(way);
    });
}

#[test]
fn sleeping_rooms_refuse_and_migrate_too() {
    let site = Site::serve(WORLD);
    for room in ["north", "south"] {
        Tab::open(&site.url, Some(room), 1).leave();
    }
    let site = site.restart();

    let refusal = site.deploy(WORLD.without_coins());
    assert!(refusal["error"].as_str().unwrap().contains("`shared.coins`"), "{refusal}");
    assert_eq!(site.deploy(WORLD.with_gold_for_coins())["migrated"], 2);
    for room in ["north", "south"] {
        assert_eq!(Tab::open(&site.url, Some(room), 1).shared("gold"), Some(100));
    }
}

#[test]
fn under_dev_a_refusal_shows_in_the_page_which_can_start_afresh() {
    let scratch = Scratch::new();
    WORLD.write(&scratch, "dots");
    let (dev, url) = scratch.host("dev", "dots");
    let mut tab = Tab::open(&url, Some("den"), 1);
    let mut script = open_socket(&format!("{url}_tickroom/dev"));

    WORLD.without_coins().write(&scratch, "dots");
    let problem = loop {
        let status: Value = serde_json::from_slice(&script.read().unwrap().into_data()).unwrap();
        if status["problem"]["afresh"] == true {
            break status["problem"]["text"].to_string();
        }
    };
    assert!(problem.contains("`shared.coins`"), "{problem}");
    dev.stderr.next_with("Start afresh");

    script.send(b"afresh".to_vec().into()).unwrap();
    tab.until(|tab| tab.shared("gold") == Some(0));
}

#[test]
fn a_deploy_names_the_values_that_a_match_loses() {
    Way::each(MATCH, |way, mut tab| {
        let report = json!({ "/migrated": 1, "/dropped": ["shared.coins"] });
        let way = way.bring(MATCH.without_coins(), &mut tab, report);
        tab.until(|tab| !way.reloads(tab).is_empty());
        assert_eq!(tab.shared("coins"), None);
    });
}
