//! What a browser is given, and what it is not.

use tickroom_rules::Build;

use crate::{Files, assert_has, build, play};

const HTML: (&str, &str) = ("index.html", "<script type=\"module\" src=\"./view.ts\"></script>");

fn paths(build: &Build) -> Vec<&str> {
    build.page.iter().map(|(path, _)| path).collect()
}

fn text<'b>(build: &'b Build, path: &str) -> &'b str {
    std::str::from_utf8(&build.page.get(path).expect(path).body).unwrap()
}

#[track_caller]
fn check_refused(files: Files, expected: &[&str]) {
    assert_has(&play(&[&[HTML, ("rules.ts", "export default {};")], files].concat()), expected);
}

#[test]
fn serves_each_module_with_imports_that_a_browser_can_follow() {
    let view = "import { vec } from 'tickroom'; import { draw } from './ui/le dessin';
        import type rules from './rules'; import levels from './levels.json' with { type: 'json' };
        const size: number = 2; draw(vec, levels, size); import('./ui');";
    let build = build(&[
        HTML,
        ("view.ts", view),
        ("ui/le dessin.ts", "export { draw } from 'paint'; export * from './index.js';"),
        ("ui/index.ts", "export const ui = 1;"),
        ("levels.json", "[1]"),
        ("node_modules/paint/index.js", "export const draw = () => {};"),
    ])
    .unwrap();

    let imports = ["\"./_tickroom/index.js\"", "\"./ui/le%20dessin.ts\"", "\"./levels.json.js\";"];
    assert_has(text(&build, "view.ts"), &imports);
    assert_has(
        text(&build, "view.ts"),
        &["size = 2", "import(\"./ui/index.ts\")", "sourceMappingURL"],
    );
    assert_has(&build.page.get("view.ts").unwrap().content_type, &["text/javascript"]);
    assert_has(text(&build, "levels.json.js"), &["export default"]);
    assert_has(text(&build, "_tickroom/index.js"), &["as vec"]);

    let package = paths(&build).into_iter().find(|path| path.contains("modules/")).unwrap();
    assert_has(text(&build, "ui/le dessin.ts"), &[&format!("\"../{package}\""), "\"./index.ts\""]);
    assert!(!text(&build, package).contains("sourceMappingURL"));
}

#[test]
fn the_client_is_one_minified_module() {
    let view = "import { openRoom } from 'tickroom/client'; await openRoom();";
    let build = build(&[HTML, ("view.ts", view)]).unwrap();
    assert_eq!(
        paths(&build),
        [
            "_tickroom/client.js",
            "_tickroom/players.js",
            "_tickroom/replays.js",
            "_tickroom/talk.js",
            "index.html",
            "view.ts"
        ]
    );
    assert_has(text(&build, "_tickroom/client.js"), &["as openRoom", "./players.js"]);
    assert!(!text(&build, "_tickroom/client.js").contains("\n\t"));
}

#[test]
fn follows_inline_scripts_and_leaves_mapped_imports_to_the_browser() {
    let html = r#"<!-- é <script type="module" src="gone.ts"></script> -->
        <script type="importmap">{ "imports": { "three": "./3.js", "three/": "./3/" } }</script>
        <script type="module">import '../view'; import 'three';</script>
        <script>classic('<p>')</script>
        <SCRIPT TYPE=module>import 'three/orbit.js'; import 'data:text/javascript,';</SCRIPT>"#;
    let build = build(&[("more/play.html", html), ("view.ts", "")]).unwrap();
    assert_eq!(paths(&build), ["more/play.html", "view.ts"]);
    let served =
        ["\"../view.ts\"", "import \"three\";\n</script>", "\"three/orbit.js\"", "classic('<p>')"];
    assert_has(text(&build, "more/play.html"), &served);
}

#[test]
fn serves_assets_and_nothing_private() {
    let rules =
        "import a from './answers.json'; import b from './judge.js'; import c from './both.js';
        export default { start: () => [a, b, c] };";
    let mut files = vec![
        HTML,
        ("view.ts", "import './both.js';"),
        ("rules.ts", rules),
        ("answers.json", "[]"),
        ("judge.js", "export default 1;"),
        ("both.js", "export default 1;"),
    ];
    let private = ".env .git/config art/.notes unused.ts rules.ts~ rules.ts.orig #rules.ts# \
        package.json package-lock.json tsconfig.base.json node_modules/a/a.js server.key scores.db";
    files.extend(
        private.split_whitespace().chain(["art/é 1.png", "look.css"]).map(|name| (name, "{}")),
    );
    let build = build(&files).unwrap();
    assert_eq!(paths(&build), ["art/é 1.png", "both.js", "index.html", "look.css", "view.ts"]);
    assert_eq!(build.page.get("art/é 1.png").unwrap().content_type, "image/png");
    assert_eq!(build.page.get("look.css").unwrap().content_type, "text/css; charset=utf-8");
}

#[test]
fn a_broken_view_is_a_build_error() {
    check_refused(&[("view.ts", "\nconst a = ;")], &["view.ts:2:11"]);
    check_refused(&[("view.ts", "\nimport './none';")], &["view.ts:2:8", "cannot find"]);
    check_refused(
        &[("view.ts", "\nimport { vex } from 'tickroom'; vex();")],
        &["view.ts:2:10", "`vex`"],
    );
    check_refused(&[], &["index.html:1:1", "cannot find `./view.ts`"]);
    check_refused(
        &[("index.html", "<p>\n<script type=module>let = = 1</script>")],
        &["index.html:2:"],
    );
    check_refused(&[("index.html", "<script type=module src=/view.ts></script>")], &["relative"]);
}

#[test]
fn typescript_in_a_script_that_is_no_module_is_a_build_error() {
    for (attributes, src) in [
        ("", "./view.ts"),
        ("defer", "view.ts?v=2"),
        ("type=text/javascript", "./view.ts"),
        ("type=text/typescript", "./view.ts"),
    ] {
        let html = format!("<p>\r\n<p>\r\n  <script {attributes} src='{src}'></script>");
        let remedy = format!("<script type=\"module\" src=\"{src}\">");
        check_refused(&[("index.html", &html), ("view.ts", "")], &["index.html:3:3", &remedy]);
    }
    let html = "<script src=old.js?from=a.ts></script><script src=//cdn.example/a.ts></script>";
    build(&[("index.html", html), ("old.js", "")]).unwrap();
}

#[test]
fn a_view_cannot_import_what_is_private() {
    check_refused(
        &[("view.ts", "\nimport './rules';")],
        &["view.ts:2:8", "cannot import rules.ts"],
    );
    check_refused(
        &[("view.ts", "import('./rules.js');")],
        &["view.ts:1:8", "cannot import rules.ts"],
    );
    check_refused(
        &[("index.html", "<script type=module src=rules.ts></script>")],
        &["cannot load rules.ts"],
    );
    check_refused(
        &[("view.ts", "import './.keys.json';"), (".keys.json", "1")],
        &["view.ts:1:8", "hidden"],
    );
}

#[cfg(unix)]
#[test]
fn links_lead_neither_out_of_the_folder_nor_to_secrets() {
    let outside = tempfile::tempdir().unwrap();
    let folder = outside.path().join("game");
    std::fs::create_dir(&folder).unwrap();
    let files =
        [("game.ts", crate::GAME), ("rules.ts", "export default {};"), HTML, ("view.ts", "")];
    for (name, text) in files.into_iter().chain([(".env", ""), ("a.css", ""), ("../far.js", "")]) {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let links = [
        ("b.css", "a.css"),
        ("c.css", "rules.ts"),
        ("d.css", ".env"),
        ("e.js", "../far.js"),
        ("f.css", "../far.js"),
    ];
    for (link, target) in links.into_iter().chain([("up", ".."), ("again", "."), ("lost", "none")])
    {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
    }
    assert_eq!(paths(&Build::load(&folder).unwrap()), ["a.css", "b.css", "index.html", "view.ts"]);

    std::fs::write(folder.join("view.ts"), "import './e.js';").unwrap();
    assert_has(
        &Build::load(&folder).unwrap_err().render_plain(),
        &["view.ts:1:8", "leave the folder"],
    );
}

#[test]
fn the_hash_covers_everything() {
    let game = "import { defineGame } from 'tickroom';
        export const game = defineGame({ seats: 1, map: './.map.json' });";
    let files = [
        ("game.ts", game),
        ("rules.ts", "export default {};"),
        (".map.json", "{}"),
        HTML,
        ("view.ts", ""),
        ("a.png", ""),
    ];
    let hash = |change: Files| build(&[&files, change].concat()).unwrap().hash;
    assert_eq!(hash(&[]), hash(&[("notes.ts", "")]));
    let changes = [
        ("rules.ts", "\nexport default {};"),
        ("steps.ts", "export default {};"),
        (".map.json", r#"{ "spots": { "a": [[0, 0]] } }"#),
        ("view.ts", "alert(1);"),
        ("a.png", "1"),
        ("b.png", ""),
    ];
    for change in changes {
        assert_ne!(hash(&[]), hash(&[change]), "{change:?}");
    }
}
