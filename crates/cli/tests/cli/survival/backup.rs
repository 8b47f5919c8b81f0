//! `tickroom backup`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;

use super::site::{Address, PERSISTENT, QUICK_ROUNDS, Site, eventually};

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn back_up(site: &Site, out: &str) -> Value {
    let report = site.scratch.run(&["backup", "dots", "--out", out, "--json"]).succeeded();
    serde_json::from_str(&report).unwrap()
}

#[test]
fn a_server_started_from_a_copy_of_a_writing_one_has_its_rooms() {
    let site = Site::serve(&[PERSISTENT, QUICK_ROUNDS], &[]);
    let rooms = ["den", "hall", "loft"];
    let pages: Vec<_> = (0..3).map(|guest| site.address.join(guest, Some(rooms[guest]))).collect();
    eventually(|| (site.query::<()>("SELECT DISTINCT room FROM results").len() == 3).then_some(()));
    site.execute(r#"CREATE TABLE "odd ""one" AS SELECT 1 AS n UNION SELECT 2"#);

    let results = |report: &Value| report["rows"]["results"].as_u64().unwrap();
    let (first, mut taken) = (back_up(&site, "copies/first"), 0);
    assert_eq!((&first["rows"]["rooms"], &first["rows"]["odd \"one"]), (&3.into(), &2.into()));
    eventually(|| {
        taken += 1;
        (results(&back_up(&site, &format!("copies/{taken}"))) > results(&first) + 9).then_some(())
    });
    assert_eq!(names_in(&site.scratch.path("copies")).len(), taken + 1);

    let copy = site.scratch.path("copies/first");
    assert_eq!(names_in(&copy), [".gitignore", "owner.key", "tickroom.db"]);
    for private in [copy.clone(), copy.join("owner.key"), copy.join("tickroom.db")] {
        assert_eq!(private.metadata().unwrap().permissions().mode() & 0o077, 0, "{private:?}");
    }
    let restored =
        site.scratch.start(&["serve", "dots", "--listen", "0", "--data", "copies/first"]);
    let address = Address::fetch(restored.stdout.next_with("http://"));
    for (guest, page) in pages.iter().enumerate() {
        assert_eq!(address.join(guest, None).place(), page.place());
    }
}

#[test]
fn a_stopped_server_is_copied_and_a_failure_leaves_nothing() {
    let mut site = Site::serve(&[PERSISTENT], &[]);
    site.address.join(0, Some("den")).play(2);
    site.stop();
    assert_eq!(back_up(&site, "copies/good")["rows"]["rooms"], 1);

    let scratch = &site.scratch;
    let database = fs::read(site.data().join("tickroom.db")).unwrap();
    scratch.write("torn/tickroom.db", "");
    fs::write(scratch.path("torn/tickroom.db"), &database[..database.len() / 2]).unwrap();
    for (args, reason) in [
        (&["dots", "--out", "copies/good"][..], "replaces nothing"),
        (&["dots", "--out", "dots/copy"], "would be served"),
        (&["--out", "copies/none"], "there is no database"),
        (&["--data", "torn", "--out", "copies/torn"], "cannot copy the database"),
    ] {
        let failed = scratch.run(&[&["backup", "--json"], args].concat());
        assert!(failed.stdout.starts_with(r#"{"ok":false"#), "{}", failed.stdout);
        failed.failed_with(reason);
    }
    assert_eq!(names_in(&scratch.path("copies")), ["good"]);
}
