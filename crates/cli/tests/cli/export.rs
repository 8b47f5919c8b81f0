//! `tickroom export`.

use std::collections::BTreeMap;
use std::fs;

use crate::support::Scratch;

fn exported(scratch: &Scratch, out: &str) -> BTreeMap<String, Vec<u8>> {
    let paths: Vec<String> =
        serde_json::from_str(&scratch.read(&format!("{out}/_tickroom/files.json"))).unwrap();
    let read = |path: String| (path.clone(), fs::read(scratch.path(out).join(path)).unwrap());
    paths.into_iter().map(read).collect()
}

#[test]
fn the_same_source_gives_the_same_bytes_and_any_static_host_can_type_them() {
    let files = ["here", "else where/far"].map(|folder| {
        let (scratch, game) = (Scratch::new(), format!("{folder}/dots"));
        scratch.run(&["new", &game]).succeeded();
        scratch
            .run(&["export", &game, "--out", "site", "--rendezvous", "https://meet.test/"])
            .succeeded();
        exported(&scratch, "site")
    });
    assert!(files[0] == files[1]);
    let text = |path: &str| String::from_utf8_lossy(&files[0][path]).into_owned();
    assert!(files[0].keys().all(|path| !path.ends_with(".ts")), "{:?}", files[0].keys());
    assert!(text("index.html").contains(r#"src="./view.ts.js""#));
    assert!(!text("view.ts.js").contains("sourceMappingURL"));
    assert_eq!(text("rendezvous.json").trim(), r#"{"url":"https://meet.test"}"#);
}

#[test]
fn exporting_again_removes_its_own_old_files_and_no_others() {
    let scratch = Scratch::new();
    scratch.run(&["new", "dots"]).succeeded();
    scratch.write("dots/old.css", "");
    scratch.run(&["export", "dots", "--out", "site"]).succeeded();
    assert!(scratch.path("site/old.css").exists());
    scratch.write("site/CNAME", "dots.test");
    fs::remove_file(scratch.path("dots/old.css")).unwrap();
    scratch.run(&["export", "dots", "--out", "site"]).succeeded();
    assert!(!scratch.path("site/old.css").exists());
    assert_eq!(scratch.read("site/CNAME"), "dots.test");
}

#[test]
fn what_cannot_be_exported_says_why_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.run(&["new", "dots"]).succeeded();
    scratch.write("relay/index.html", "<p>No rules</p>");
    scratch.write("taken/notes.txt", "mine");
    for (args, why) in [
        (&["relay", "--out", "site"][..], "needs a server to relay"),
        (&["dots", "--out", "taken"], "is not empty"),
        (&["dots", "--out", "dots/site"], "inside the game"),
        (&["dots", "--out", "site", "--rendezvous", "meet.test"], "such as https://"),
    ] {
        scratch.run(&[&["export"], args].concat()).failed_with(why);
    }
    assert!(!scratch.path("site").exists() && !scratch.path("dots/site").exists());
}
