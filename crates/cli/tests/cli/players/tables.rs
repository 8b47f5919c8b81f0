//! The players' tables: their migration, and how their statements are run.

use std::fs;
use std::path::Path;

use super::device::Device;
use super::game::{serve, serve_folder, write_game};
use crate::support::Scratch;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn a_database_of_the_first_version_gains_them() {
    let (scratch, file) = (Scratch::new(), "dots/.tickroom/data/tickroom.db");
    write_game(&scratch, "dots", &[]);
    scratch.write(file, "");
    fs::copy(Path::new(CRATE).join("tests/cli/survival/golden.db"), scratch.path(file)).unwrap();
    let site = serve_folder(scratch);
    let ada = Device::new(&site);
    ada.write("set", "level", 3);
    assert_eq!(ada.get("level"), 3);
    assert_eq!(site.query::<(String,)>("SELECT room FROM results"), [("world".into(),)]);
}

#[test]
fn no_statement_walks_a_table_or_a_whole_game() {
    let (site, mut checked, mut walks) = (serve(&[]), 0, String::new());
    let verbs = ["SELECT ", "INSERT ", "UPDATE ", "DELETE "];
    let folders = ["players", "boards", "replays", "agents"]
        .map(|name| format!("{CRATE}/../server/src/{name}"));
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    // The shelf is for the owner's command, which is given no game.
    for file in files
        .map(|file| file.unwrap().path())
        .filter(|path| path.is_file() && !path.ends_with("shelf.rs"))
    {
        let source = fs::read_to_string(file).unwrap();
        for sql in source.split('"').filter(|text| verbs.iter().any(|verb| text.starts_with(verb)))
        {
            let plan = format!("EXPLAIN QUERY PLAN {sql}").replace("{places}", ", $2, $3").leak();
            for (.., step) in site.query::<(i64, i64, i64, String)>(plan) {
                let scans = step.starts_with("SCAN")
                    && !["VALUES CLAUSE", "CONSTANT ROW", "subquery", "summed"]
                        .iter()
                        .any(|it| step.contains(it));
                if scans || step.contains("(game=?)") {
                    walks += &format!("{sql}\n{step}\n");
                }
            }
            checked += 1;
        }
    }
    assert!(walks.is_empty(), "{walks}");
    assert!(checked > 50, "only {checked} statements were found");
}
