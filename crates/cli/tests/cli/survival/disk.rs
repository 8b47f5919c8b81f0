//! The data folder: who may use it, what may be in it, and a disk that fails.

use std::fs;
use std::path::Path;

use tickroom_engine::schema::columns::storage;

use super::guest::{Guest, refusal};
use super::site::{PERSISTENT, QUICK_ROUNDS, Site, game};
use crate::support::get;

/// The next round after `after` whose results are settled, and how.
fn next_settled(player: &mut Guest, after: u32) -> (u32, u32) {
    player.until(|player| {
        player.shown().is_some_and(|shown| shown.round > after && shown.storage != storage::PENDING)
    });
    player.shown().map(|shown| (shown.round, shown.storage)).unwrap()
}

#[test]
fn a_second_server_on_the_folder_exits_and_names_the_first() {
    let site = Site::serve(&[], &[]);
    let address = site.address.url.split('/').nth(2).unwrap();
    let mut player = site.address.join(1, None);

    let second = site.scratch.run(&["serve", "dots", "--listen", address]);
    second.failed_with("in use");
    second.failed_with(&site.pid().to_string());
    second.failed_with(address);
    player.play(3);
}

#[test]
fn the_data_folder_is_never_part_of_a_game() {
    let mut site = Site::serve(&[], &[]);
    let build = site.address.manifest.build;
    site.address.join(1, Some("den"));
    site.restart();

    assert_eq!(site.address.manifest.build, build);
    assert_eq!(get(&format!("{}.tickroom/data/tickroom.db", site.address.url)).0, 404);
    for inside in ["dots", "dots/saves", "elsewhere/../dots/saves"] {
        site.scratch.run(&["serve", "dots", "--data", inside]).failed_with("would be served");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_confirms_nothing_until_it_has_space() {
    use rlimit::{INFINITY, Resource, prlimit};

    let mut site = Site::serve(&[QUICK_ROUNDS], &[]);
    let limit_files = |site: &Site, bytes| {
        prlimit(site.pid().as_raw(), Resource::FSIZE, Some((bytes, INFINITY)), None).unwrap();
    };
    let mut player = site.address.join(1, Some("den"));
    assert_eq!(next_settled(&mut player, 0), (1, storage::FINAL));

    limit_files(&site, 0);
    site.log("cannot save");
    let [(stored,)] = site.query::<(i64,)>("SELECT max(round) FROM results")[..] else { panic!() };
    let stored = stored as u32;
    assert_eq!(next_settled(&mut player, stored), (stored + 1, storage::UNSAVED));
    player.until(|player| player.shown().is_some_and(|shown| shown.round == stored + 2));

    limit_files(&site, INFINITY);
    site.log("saving works again");
    let (round, settled) = next_settled(&mut player, stored + 2);
    assert_eq!(settled, storage::FINAL);
    assert!(site.query::<()>("SELECT 1 FROM results").len() >= round as usize);

    limit_files(&site, 0);
    site.log("cannot save");
    drop(player);
    assert!(!site.end(nix::sys::signal::Signal::SIGTERM).success());
    site.log("the last saves could not be stored");
}

#[test]
fn a_read_that_fails_is_not_a_missing_room() {
    let mut site = Site::serve(&[], &[]);
    site.address.join(1, Some("den"));
    site.restart();

    site.execute("ALTER TABLE rooms RENAME TO hidden");
    assert_eq!(refusal(site.address.try_join(2, Some("den"))), "room-delayed");
    site.log("dots/den: cannot read its save");
    site.execute("ALTER TABLE hidden RENAME TO rooms");
    assert_eq!(site.address.join(2, Some("den")).joins_and_leaves(), (2, 0));
}

#[test]
fn a_damaged_save_and_a_newer_database_are_refused_untouched() {
    let mut site = Site::serve(&[PERSISTENT], &[]);
    site.address.join(1, Some("world"));
    site.stop();
    site.execute("UPDATE rooms SET save = substr(save, 1, 40)");
    let damaged: Vec<(Vec<u8>,)> = site.query("SELECT save FROM rooms");

    site.start();
    assert_eq!(refusal(site.address.try_join(1, Some("world"))), "room-suspended");
    site.log("the save is damaged");
    site.stop();
    assert_eq!(site.query::<(Vec<u8>,)>("SELECT save FROM rooms"), damaged);

    site.execute("INSERT INTO _sqlx_migrations VALUES (999, 'future', 0, true, x'00', 0)");
    let before = fs::read(site.data().join("tickroom.db")).unwrap();
    site.scratch.run(&["serve", "dots", "--listen", "0"]).failed_with("newer");
    assert!(fs::read(site.data().join("tickroom.db")).unwrap() == before);
}

#[test]
fn the_oldest_results_make_way() {
    let mut site = Site::serve(&[QUICK_ROUNDS], &["--max-result-mib", "1"]);
    site.execute(
        "INSERT INTO results VALUES
            (1, 1, 'dots', 'old', 0, 500, '[]'),
            (1, 2, 'dots', 'recent', 0, 1048576 + 499, '[]'),
            (2, 1, 'cards', 'other', 0, 500, '[]')",
    );
    next_settled(&mut site.address.join(1, Some("new")), 0);
    site.stop();

    let rooms: Vec<(String,)> = site.query("SELECT DISTINCT room FROM results ORDER BY room");
    assert_eq!(rooms, ["new", "other", "recent"].map(|room| (room.to_owned(),)));
}

/// `golden.db` is a database of the first version, which every later one has to open. It was made
/// by this test with `TICKROOM_MAKE_GOLDEN` set. Once released it is never made again.
#[test]
fn the_golden_database_still_opens() {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/survival/golden.db");
    let declarations = [PERSISTENT, "rounds: { seconds: 0.1 }"];
    if std::env::var_os("TICKROOM_MAKE_GOLDEN").is_some() {
        let mut site = Site::serve(&declarations, &[]);
        let _first = site.address.join(1, Some("world"));
        next_settled(&mut site.address.join(2, Some("world")), 0);
        site.stop();
        fs::copy(site.data().join("tickroom.db"), &golden).unwrap();
    }

    let scratch = game(&declarations);
    scratch.write("dots/.tickroom/data/tickroom.db", "");
    fs::copy(golden, scratch.path("dots/.tickroom/data/tickroom.db")).unwrap();
    let site = Site::run(scratch, "serve", &[]);
    let mut back = site.address.join(2, None);
    assert_eq!(back.place(), ("world".into(), tickroom_engine::Seat(1)));
    assert_eq!(back.joins_and_leaves(), (2, 0));
    assert_eq!(next_settled(&mut back, 0), (1, storage::FINAL));
    assert_eq!(
        site.query::<(String, i64)>("SELECT room, round FROM results"),
        [("world".into(), 1)]
    );
}
