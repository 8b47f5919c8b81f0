//! `tickroom new`.

use serde_json::Value;

use crate::support::Scratch;

#[test]
fn a_new_game_builds_and_has_its_types() {
    let scratch = Scratch::new();
    let printed = scratch.run(&["new", "games/my game"]).succeeded();
    assert!(printed.contains("tickroom dev 'games/my game'"), "{printed}");
    assert!(!printed.contains("npm"), "{printed}");

    let report = scratch.run(&["build", "games/my game"]).succeeded();
    assert!(report.contains("view.ts") && !report.contains(".tickroom"), "{report}");

    let config: Value = serde_json::from_str(&scratch.read("games/my game/tsconfig.json")).unwrap();
    for module in ["tickroom", "tickroom/client"] {
        let path = config["compilerOptions"]["paths"][module][0].as_str().unwrap();
        assert!(scratch.path("games/my game").join(path).is_file(), "{path}");
    }
}

#[test]
fn a_template_with_dependencies_says_to_install_them_and_so_does_its_build() {
    let scratch = Scratch::new();
    let printed = scratch.run(&["new", "my game", "--template", "arena"]).succeeded();
    assert!(printed.contains("cd 'my game'\n  npm install\n  npm run dev"), "{printed}");
    scratch.run(&["build", "my game"]).failed_with("install the package with npm");
}

#[test]
fn the_guides_name_only_the_files_that_the_game_has() {
    let scratch = Scratch::new();
    scratch.run(&["new", "dots", "--template", "blank"]).succeeded();
    scratch.run(&["new", "duel", "--template", "sumo"]).succeeded();

    assert!(scratch.read("dots/README.md").starts_with("# dots\n"));
    assert!(!scratch.read("dots/README.md").contains("map.json"));
    let (with_rules, relay) = (scratch.read("dots/AGENTS.md"), scratch.read("duel/AGENTS.md"));
    assert!(with_rules.contains("\n- `steps.ts`") && !with_rules.contains("relay"), "{with_rules}");
    assert!(relay.contains("`relay.md`") && !relay.contains("steps"), "{relay}");
    assert!(with_rules.contains("\ntickroom check\n"), "{with_rules}");
    assert!(with_rules.contains("`.tickroom/sdk/docs`"), "{with_rules}");
    assert!(scratch.read("dots/.tickroom/sdk/docs/rules.md").contains("defineGame"));
}

#[test]
fn dev_mends_a_copy_of_the_package_that_is_outdated_or_missing() {
    let scratch = Scratch::new();
    scratch.run(&["new", "dots", "--template", "blank"]).succeeded();
    let (index, stale) = ("dots/.tickroom/sdk/js/index.js", "dots/.tickroom/sdk/js/old/gone.js");
    let fresh = scratch.read(index);

    scratch.write(index, "an older version");
    scratch.write(stale, "");
    drop(scratch.host("dev", "dots"));
    assert_eq!(scratch.read(index), fresh);
    assert!(!scratch.path(stale).exists());

    std::fs::remove_dir_all(scratch.path("dots/.tickroom/sdk")).unwrap();
    drop(scratch.host("dev", "dots"));
    assert_eq!(scratch.read(index), fresh);
}

#[test]
fn a_folder_with_files_or_an_unknown_template_is_refused_untouched() {
    let scratch = Scratch::new();
    scratch.write("taken/game.ts", "mine");
    scratch.run(&["new", "taken"]).failed_with("taken is not empty");
    scratch.run(&["new", "taken/game.ts"]).failed_with("as a folder");
    assert_eq!(scratch.read("taken/game.ts"), "mine");
    assert_eq!(scratch.path("taken").read_dir().unwrap().count(), 1);

    scratch
        .run(&["new", "other", "--template", "../coins"])
        .failed_with("possible values: arena, blank, blocks");
    assert!(!scratch.path("other").exists());
}
