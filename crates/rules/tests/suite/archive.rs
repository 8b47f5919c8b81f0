//! A build's two hashes, and its archive.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tickroom_rules::Build;

use crate::{Files, GAME, build, rules, simulate, tick};

const PAGE: &str = r#"<script type="module" src="./view.ts"></script>"#;

fn served(build: &Build) -> Vec<(String, Vec<u8>)> {
    let page = build.page.iter().map(|(path, file)| (path.to_owned(), file.body.to_vec()));
    page.chain([("game.js".to_owned(), build.game_module(build.page_hash, false).into())]).collect()
}

fn holds(archive: &[u8], text: &str) -> bool {
    archive.windows(text.len()).any(|window| window == text.as_bytes())
}

/// A game that imports a package above it, a file beside it and a hidden file of its own.
fn write_project(root: &Path) {
    let module = "import { a } from 'alpha'; import { b } from '../../lib/b';
        import c from './.private/c.json';";
    let files = [
        ("games/dots/game.ts", GAME),
        ("games/dots/rules.ts", &rules(module, "[a, b, c]")),
        ("games/dots/.private/c.json", "3"),
        ("games/dots/index.html", PAGE),
        ("games/dots/view.ts", "import { a } from 'alpha'; alert(a);"),
        ("games/dots/art/a.svg", "<svg/>"),
        ("games/dots/.env", "UNREAD"),
        ("games/dots/server.key", "UNREAD"),
        ("games/dots/notes.ts", "UNREAD"),
        ("lib/b.ts", "export const b = 2;"),
        ("lib/other.ts", "UNREAD"),
        ("node_modules/alpha/package.json", r#"{ "exports": "./esm/a.js", "author": "UNREAD" }"#),
        ("node_modules/alpha/esm/a.js", "export const a = 1;"),
    ];
    for (name, text) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    #[cfg(unix)]
    for (link, target) in [("pictures", "art"), ("env.txt", ".env"), ("out", "../../lib")] {
        std::os::unix::fs::symlink(target, root.join("games/dots").join(link)).unwrap();
    }
}

#[test]
fn an_archive_builds_the_same_game_when_its_folder_is_gone() {
    let root = TempDir::new().unwrap();
    write_project(root.path());
    let original = Build::load(&root.path().join("games/dots")).unwrap();
    let archive = original.archive();
    drop(root);

    let unpacked = Build::from_archive(&archive).unwrap();
    assert_eq!((unpacked.hash, unpacked.page_hash), (original.hash, original.page_hash));
    assert_eq!(served(&unpacked), served(&original));
    assert_eq!(unpacked.host_script, original.host_script);
    assert_eq!(unpacked.archive(), archive);
    assert_eq!(tick(&mut simulate(&unpacked)), "[1,2,3]");
    assert!(holds(&archive, "<svg/>") && !holds(&archive, "UNREAD") && !holds(&archive, ".env"));
}

#[test]
fn an_archive_does_not_depend_on_where_its_folder_was() {
    let root = TempDir::new().unwrap();
    let [here, there] = ["here", "some/where/else"].map(|place| {
        write_project(&root.path().join(place));
        Build::load(&root.path().join(place).join("games/dots")).unwrap().archive()
    });
    assert_eq!(here, there);
}

#[test]
fn only_what_browsers_get_changes_the_page() {
    let game = "import { defineGame, f } from 'tickroom';
        export const game = defineGame({ seats: 2, kinds: { dot: { player: true } } });";
    let steps = "const speed = 1; export default { dot(self) { self.pos.x += speed; } };";
    let base = [
        ("game.ts", game),
        ("steps.ts", steps),
        ("rules.ts", "export default {};"),
        ("index.html", PAGE),
        ("view.ts", "import 'tickroom/client';"),
    ];
    let edited = |edit: Files| build(&[&base, edit].concat()).unwrap();
    let before = edited(&[]);

    let rules_edits: [Files; 4] = [
        &[("rules.ts", "// A comment.\nexport default {};")],
        &[("rules.ts", "const speed = 2; export default { tick() { console.log(speed); } };")],
        &[("rules.ts", "export default { migrate() {}, kinds: { dot: { think() {} } } };")],
        &[
            ("rules.ts", "import * as all from './a.json'; export default { tick: () => all };"),
            ("a.json", "1"),
        ],
    ];
    for edit in rules_edits {
        let after = edited(edit);
        assert_ne!(after.hash, before.hash, "{edit:?}");
        assert_eq!(after.page_hash, before.page_hash, "{edit:?}");
        assert!(served(&after) == served(&before), "{edit:?}");
    }

    let page_edits = [
        ("game.ts", &*game.replace("seats: 2", "seats: 3")),
        ("steps.ts", &steps.replace("= 1", "= 2")),
        ("view.ts", "alert(1);"),
        ("a.png", ""),
    ];
    for edit in page_edits {
        assert_ne!(edited(&[edit]).page_hash, before.page_hash, "{edit:?}");
    }
}
