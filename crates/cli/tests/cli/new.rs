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
    assert!(printed.contains("cd 'my game'\n  npm install\n  tickroom dev"), "{printed}");
    scratch.run(&["build", "my game"]).failed_with("install the package with npm");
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
        .failed_with("possible values: arena, blocks, cards");
    assert!(!scratch.path("other").exists());
}
