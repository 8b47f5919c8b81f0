//! Which of a folder's files are the view's.

use tickroom_rules::Build;

use crate::build;

const HTML: &str =
    "<script type=module src=./view.ts></script><script src=old/classic.js></script>";

/// Builds a game with `files`, in which nothing is written, and returns those of them that are served.
fn served<'f>(view: &str, files: &'f str) -> Vec<&'f str> {
    let own = [("index.html", HTML), ("view.ts", view)];
    let all = Vec::from_iter(files.split_whitespace().map(|name| (name, "")).chain(own));
    let build = build(&all).unwrap();
    let archived = Build::from_archive(&build.archive()).unwrap();
    assert_eq!(archived.page_hash, build.page_hash, "a deploy serves the same");
    files.split_whitespace().filter(|name| build.page.get(name).is_some()).collect()
}

#[test]
fn what_belongs_to_tools_tests_and_servers_is_not_served() {
    let files = "README.md AGENTS.md NOTES.md LICENSE Dockerfile compose.yaml tickroom.service \
        vite.config.js vitest.config.mjs eslint.config.js scripts/publish.sh server/config.json \
        rules.test.js rules.test.ts helpers.js fixture.json tests/shot.png coverage/index.html \
        tickroom.toml privkey.pem site.crt prod.env \
        data/tickroom.db data/server.txt data/builds/a.bin out/tickroom-build.json out/public/a.png";
    assert_eq!(served("fetch('./config.json'); fetch(`${name}.json`);", files), [""; 0]);
}

#[test]
fn naming_a_private_file_or_putting_it_among_the_assets_does_not_serve_it() {
    let files = "assets/README.md assets/a.test.js assets/site.key assets/.env assets/old/owner.key \
        assets/old/server.txt AGENTS.md Dockerfile tickroom.toml view.test.js page.test.html";
    let view = String::from_iter(files.split_whitespace().map(|name| format!("fetch('{name}');")));
    assert_eq!(served(&view, files), [""; 0]);
}

#[test]
fn media_and_folders_of_assets_are_served_unnamed() {
    let files = "art/a.PNG art/wall.spec.png b.ogg c.glb d.woff2 assets/e.json game/public/f.dat";
    assert_eq!(served("", files), Vec::from_iter(files.split(' ')));
}

#[test]
fn scripts_and_data_are_served_if_the_view_names_them() {
    let files = "old/classic.js worker.js l'été.json level1.json level1.txt maps/a.tmj maps/b/c.tmj \
        lib/a.js lib/spare.js";
    for (view, expected) in [
        ("", &[][..]),
        ("new Worker(new URL('./worker.js', import.meta.url));", &["worker.js"]),
        ("fetch(\"l'été.json\");", &["l'été.json"]),
        ("fetch('l%27%C3%A9t%C3%A9.json?v=2');", &["l'été.json"]),
        ("fetch(`level1.txt?v=${now}`);", &["level1.txt"]),
        ("fetch(`level${n}.json`);", &["level1.json"]),
        ("fetch(`./maps/${name}`);", &["maps/a.tmj", "maps/b/c.tmj"]),
        ("fetch('maps/b/' + name);", &["maps/b/c.tmj"]),
        ("fetch(`${folder}/c.tmj`);", &["maps/b/c.tmj"]),
        ("import './lib/a.js'; alert('l' + n);", &["lib/a.js"]),
    ] {
        assert_eq!(served(view, files), [&["old/classic.js"], expected].concat(), "{view}");
    }
}

#[test]
fn a_named_file_names_others_and_the_map_needs_no_naming() {
    let game = "import { defineGame } from 'tickroom';
        export const game = defineGame({ seats: 1, map: './map.json' });";
    let html = r#"<script type="importmap">{ "imports": { "lib": "./vendor/lib.js" } }</script>"#;
    let build = build(&[
        ("game.ts", game),
        ("map.json", "{}"),
        ("index.html", html),
        ("vendor/lib.js", "export * from './core.js';"),
        ("vendor/core.js", ""),
        ("vendor/build.js", ""),
    ]);
    let build = build.unwrap();
    let paths = Vec::from_iter(build.page.iter().map(|(path, _)| path));
    assert_eq!(paths, ["index.html", "map.json", "vendor/core.js", "vendor/lib.js"]);
}
