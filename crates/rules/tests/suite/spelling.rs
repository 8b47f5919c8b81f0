//! Folders as people save them: CRLF, a byte-order mark, spaces, and accents in either of their forms.

use std::fs;

use tempfile::TempDir;
use tickroom_rules::{Build, BuildError};

use crate::{Files, assert_has, simulate, tick};

const FORMS: [&str; 2] = ["\u{e9}", "e\u{301}"];

/// Each `é` takes the form `on_disk` in a path, and `in_text` in a file.
fn saved(
    files: Files,
    (on_disk, in_text): (&str, &str),
    load: fn(&std::path::Path) -> Result<Build, BuildError>,
) -> Result<Build, String> {
    let home = TempDir::new().unwrap();
    let game = home.path().join("Mes jeux d'été/Café 2".replace('é', on_disk));
    for (name, text) in [("game.ts", crate::GAME)].iter().chain(files) {
        let path = game.join(name.replace('é', on_disk));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("\u{feff}{}", text.replace('é', in_text).replace('\n', "\r\n")))
            .unwrap();
    }
    load(&game).map_err(|error| error.render_plain())
}

fn each_spelling() -> impl Iterator<Item = (&'static str, &'static str)> {
    FORMS.into_iter().flat_map(|on_disk| FORMS.map(|in_text| (on_disk, in_text)))
}

const WHOLE_GAME: Files = &[
    (
        "game.ts",
        "import { defineGame } from 'tickroom';\nexport const game = defineGame({ seats: 1, map: './cartes é/pré 1.json' });",
    ),
    ("cartes é/pré 1.json", "{\n}"),
    (
        "rules.ts",
        "import n from './données/réponse 1.json';\nimport { m } from '../commun é';\nexport default { start() { console.log(n + m); } };",
    ),
    ("données/réponse 1.json", "40\n"),
    ("../commun é.ts", "export const m = 2;"),
    ("index.html", "<script type=module src='vue é.ts'></script>\n<img src='été/héros 1.png'>"),
    (
        "vue é.ts",
        "import './écran/dé';\nfetch('données/réponse 1.json');\nfetch('données/thé.txt');",
    ),
    ("écran/dé.ts", ""),
    ("données/thé.txt", ""),
    ("été/héros 1.png", ""),
];

#[test]
fn a_game_builds_and_deploys_alike_however_its_names_are_spelt() {
    for spelling in each_spelling() {
        let build = saved(WHOLE_GAME, spelling, Build::load).unwrap();
        assert_eq!(tick(&mut simulate(&build)), "42");
        let paths = Vec::from_iter(build.page.iter().map(|(path, _)| path));
        let expected = [
            "cartes é/pré 1.json",
            "données/thé.txt",
            "index.html",
            "vue é.ts",
            "écran/dé.ts",
            "été/héros 1.png",
        ];
        assert_eq!(paths, expected, "{spelling:?}");
        let deployed = Build::from_archive(&build.archive()).unwrap();
        assert_eq!(
            (deployed.hash, deployed.page_hash),
            (build.hash, build.page_hash),
            "{spelling:?}"
        );
    }
}

#[test]
fn an_export_has_each_file_under_the_spelling_that_its_page_asks_for() {
    for (on_disk, in_text) in each_spelling() {
        let page = saved(WHOLE_GAME, (on_disk, in_text), Build::for_export).unwrap().page;
        assert!(page.get(&"été/héros 1.png".replace('é', in_text)).is_some());
        let html = String::from_utf8_lossy(&page.get("index.html").unwrap().body).into_owned();
        assert!(
            html.contains("./vue%20%C3%A9.ts.js") && page.get("vue é.ts.js").is_some(),
            "{html}"
        );
    }
}

#[test]
fn errors_have_the_line_and_column_that_an_editor_shows() {
    let with_map = ("game.ts", WHOLE_GAME[0].1);
    let cases: [(Files, &str); 6] = [
        (&[("rules.ts", "const = 1;")], "rules.ts:1:7"),
        (
            &[("rules.ts", "import './dé 1';"), ("dé 1.ts", "\n\n/* ééé */ const = 1;")],
            "dé 1.ts:3:17",
        ),
        (
            &[("rules.ts", "import './dé.json';"), ("dé.json", "{\n\"ééé\": ?,\n\"a\": 1}")],
            "dé.json:2:8",
        ),
        (
            &[with_map, ("cartes é/pré 1.json", "{\n\"spots\": { \"ééé\": ?, \"a\": [] }\n}")],
            "pré 1.json:2:19",
        ),
        (&[("index.html", "<p>\n<p>ééé<script type=module>const = 1</script>")], "index.html:2:33"),
        (
            &[
                (
                    "rules.ts",
                    "import { fail } from './dé 1';\nexport default { start() { fail(); } };",
                ),
                ("dé 1.ts", "export function fail() {\n  /* ééé */ throw new Error('no');\n}"),
            ],
            "dé 1.ts:2:",
        ),
    ];
    for (files, place) in cases {
        let outcome = saved(files, (FORMS[1], FORMS[0]), Build::load);
        assert_has(
            &outcome.map_or_else(|error| error, |build| tick(&mut simulate(&build))),
            &[place],
        );
    }
}
