//! `tickroom build`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, rules};

#[test]
fn the_report_says_what_the_game_is() {
    let scratch = Scratch::with_games(&["dots"]);
    let line = scratch.run(&["build", "dots", "--json"]).succeeded();
    let report: Value = serde_json::from_str(&line).unwrap();

    assert_eq!(report["kinds"], json!(["dot"]));
    let native = |name| json!({ "name": name, "native": true, "place": null, "reason": null });
    assert_eq!(report["handlers"], json!(["steps.dot", "rules.join", "rules.tick"].map(native)));
    let page = report["files"].as_array().unwrap().last().unwrap();
    assert_eq!((&page["path"], &page["bytes"]), (&json!("index.html"), &json!(27)));
    let hash = report["hash"].as_str().unwrap();
    assert!(scratch.run(&["build", "dots"]).succeeded().contains(hash));
}

#[test]
fn an_error_shows_its_file_line_and_source() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("dots/rules.ts", &rules("const started = Date.now();"));

    let finished = scratch.run(&["build", "dots", "--json"]);
    finished.failed_with("rules.ts:5");
    finished.failed_with("const started = Date.now();");
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(report["ok"], false);
    assert!(report["error"].as_str().unwrap().starts_with("rules.ts:5"));

    scratch.run(&["build", "nowhere"]).failed_with("nowhere");
}

#[test]
fn out_writes_the_build_and_replaces_only_an_earlier_one() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("dots/old.css", "old");
    scratch.run(&["build", "dots", "--out", "built"]).succeeded();
    assert!(scratch.read("built/public/_tickroom/game.js").contains("export const build"));
    assert!(scratch.path("built/host.js").is_file());
    assert_eq!(scratch.read("built/public/old.css"), "old");

    fs::remove_file(scratch.path("dots/old.css")).unwrap();
    scratch.run(&["build", "dots", "--out", "built"]).succeeded();
    assert!(!scratch.path("built/public/old.css").exists());

    scratch.write("site/public/mine.txt", "mine");
    scratch.run(&["build", "dots", "--out", "site"]).failed_with("is not empty");
    assert_eq!(scratch.read("site/public/mine.txt"), "mine");
}

#[test]
fn out_never_puts_the_rules_where_they_would_be_served() {
    let scratch = Scratch::with_games(&["dots"]);
    for out in ["dots/dist", "./dots/../dots/a/b", "new/../dots/dist", "dots/.a/../dist"] {
        assert!(!scratch.run(&["build", "dots", "--out", out]).status.success(), "{out}");
    }
    assert_eq!(scratch.path("dots").read_dir().unwrap().count(), 4);
    scratch.run(&["build", "dots", "--out", "dots/.build"]).succeeded();
}

#[test]
fn a_handler_that_is_interpreted_is_listed_with_its_line_and_reason() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("dots/rules.ts", &rules("const thing = { n: 1 }; delete thing.n;"));

    let report = scratch.run(&["build", "dots"]).succeeded();
    assert!(report.contains("rules.join  native"), "{report}");
    assert!(report.contains("rules.tick  interpreted: rules.ts:5:42: `delete`"), "{report}");
}

#[test]
fn a_page_alone_is_a_relay_game_unless_its_declarations_would_be_ignored() {
    let scratch = Scratch::new();
    scratch.write("page/index.html", "<!doctype html>");
    scratch.write("page/game.js", "console.log('drawing');");
    let report = scratch.run(&["build", "page"]).succeeded();
    assert!(report.contains("64 seats, 20 ticks a second, relayed"), "{report}");

    let game = "import { defineGame } from 'tickroom';
        export const game = defineGame({ match: { preset: 'arena', seconds: 9 } });";
    scratch.write("page/game.js", game);
    scratch.run(&["build", "page"]).failed_with("rename it to game.ts");
    scratch.write("page/game.ts", game);
    assert!(scratch.run(&["build", "page"]).succeeded().contains("Arena, won by HighScoreInTime"));
}
