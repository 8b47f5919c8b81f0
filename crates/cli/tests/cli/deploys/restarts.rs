//! Which build a server starts with.

use std::fs;

use super::site::{MATCH, Revision, Site, WORLD, report};
use super::tab::Tab;
use crate::support::{Scratch, get, get_text};

fn paged(page: &'static str) -> Revision {
    Revision { page, ..MATCH }
}

#[test]
fn a_restart_keeps_a_deploy_until_the_folder_changes() {
    let site = Site::serve(MATCH);
    site.deploy(paged("deployed"));
    let site = site.kill_and_restart();
    assert_eq!(get_text(&site.url), "deployed");

    // Saving the same text again is no change.
    MATCH.write(&site.scratch, "dots");
    let site = site.restart();
    assert_eq!(get_text(&site.url), "deployed");

    paged("edited").write(&site.scratch, "dots");
    let site = site.restart();
    assert_eq!(get_text(&site.url), "edited");
    site.roll_back();
    let site = site.restart();
    assert_eq!(get_text(&site.url), "deployed");
}

#[test]
fn a_restart_keeps_the_rollback_of_the_folders_own_deploy() {
    let site = Site::serve(MATCH);
    paged("bad").write(&site.scratch, "dots");
    let said = site.scratch.run(&["deploy", "dots"]).succeeded();
    assert!(said.starts_with("dots: deployed ") && said.contains("pages reload"), "{said}");
    site.roll_back();

    let site = site.kill_and_restart();
    assert_eq!(get_text(&site.url), "first");
}

#[test]
fn a_folder_that_does_not_build_leaves_the_stored_build_serving() {
    let site = Site::serve(MATCH);
    site.scratch.write("dots/rules.ts", "const = 1;");
    site.scratch.run(&["deploy", "dots"]).failed_with("rules.ts:1");

    let site = site.restart();
    site.server.stderr.next_with("keeps serving");
    site.server.stderr.next_with("rules.ts:1");
    Tab::open(&site.url, None, 1);
}

#[test]
fn a_build_in_which_no_room_could_start_is_refused_by_a_deploy_and_by_a_restart() {
    let site = Site::serve(MATCH);
    Revision { start: "world.spots('nope');", ..paged("broken") }.write(&site.scratch, "dots");
    let refused = site.scratch.run(&["deploy", "dots"]);
    refused.failed_with("no new room could start");
    refused.failed_with("rules.ts:4");
    assert_eq!(get_text(&site.url), "first");

    let site = site.restart();
    site.server.stderr.next_with("keeps serving");
    assert_eq!(get_text(&site.url), "first");
    Tab::open(&site.url, None, 1);

    site.stop().run(&["deploy", "dots"]).failed_with("found no running server on");
}

#[test]
fn a_refused_folder_does_not_come_back_over_a_later_deploy() {
    let site = Site::serve(WORLD);
    Tab::open(&site.url, Some("den"), 1).leave();
    WORLD.without_coins().write(&site.scratch, "dots");
    let site = site.restart();
    site.server.stderr.next_with("keeps serving");

    // From here the folder would be accepted, since no room has coins left to lose.
    site.deploy(Revision { page: "deployed", ..WORLD.with_gold_for_coins() });
    let site = site.restart();
    assert_eq!(get_text(&site.url), "deployed");
}

#[test]
fn deployed_games_come_back_and_a_removed_folders_game_does_not() {
    let scratch = Scratch::new();
    for dir in ["games/dots", "games/old", "drafts/dots", "drafts/new game"] {
        MATCH.write(&scratch, dir);
    }
    let site = Site::start(scratch, "games", &[]);
    let reports = site
        .scratch
        .run(&["deploy", "drafts", "--to", &site.admin, "--data", "games/.tickroom/data", "--json"])
        .succeeded();
    let changes = reports.lines().map(serde_json::from_str::<serde_json::Value>);
    let changes: Vec<_> = changes.map(|report| report.unwrap()["changed"].clone()).collect();
    assert_eq!(changes, ["nothing", "declarations"]);
    Tab::open(&site.url.replace("dots", "new%20game"), None, 1);

    let scratch = site.stop();
    fs::remove_dir_all(scratch.path("games/old")).unwrap();
    fs::remove_dir_all(scratch.path("drafts")).unwrap();
    let site = Site::start(scratch, "games", &[]);
    Tab::open(&site.url.replace("dots", "new%20game"), None, 1);
    assert_eq!(get(&site.url.replace("dots", "old")).0, 404);
    let unknown = site.scratch.run(&["deploy", "games", "--rollback", "--game", "nil", "--json"]);
    assert_eq!(report(unknown)["code"], "no-such-game");
}
