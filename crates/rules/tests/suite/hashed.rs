//! How a page's HTML comes to name its files by their hashes.

use tickroom_rules::Hashed;

use crate::assert_has;

const FILES: [&str; 6] =
    ["view.ts", "é 1.css", "a.png", "lib/lib.js", "addons/a.js", "_tickroom/a.wasm"];

/// The page at `name`, with `#` for each hash.
fn rewritten(name: &str, html: &str) -> Option<String> {
    let hashed = Hashed::new(
        FILES.map(|name| (name, &b""[..])).into_iter().chain([(name, html.as_bytes())]),
    );
    hashed.page(name).map(|page| page.replace("ef46db3751d8e999", "#"))
}

#[test]
fn tags_and_an_import_map_lead_to_hashed_addresses() {
    let html = "\u{feff}<link rel=stylesheet href='../e\u{301} 1.css?a&amp;b'>\r\n\
        <script type=module async src=../view.ts></script><img alt='\"' src='../a.png'>\
        <a href=../a.png></a><img src=//cdn.example/a.png><img src=none.png>";
    assert_has(
        &rewritten("more/play.html", html).unwrap(),
        &[
            "<link href=\"../%C3%A9%201.#.css?a&amp;b\" rel=\"stylesheet\">\r\n<script type=\"importmap\">",
            r#""../_tickroom/a.wasm":"../_tickroom/a.#.wasm""#,
            r#""../view.ts":"../view.#.ts"}}</script><script async="" src="../view.#.ts" type="module">"#,
            r#"<img alt="&quot;" src="../a.#.png"><a href=../a.png></a><img src=//cdn.example/a.png><img src=none.png>"#,
        ],
    );
}

#[test]
fn an_authors_import_map_is_extended_and_gives_no_module_two_addresses() {
    let html = r#"<script type="importmap">{ "imports": { "lib": "./lib/lib.js", "lib/": "./addons/" } }</script>
        <script type="module" src="addons/a.js"></script>"#;
    let page = rewritten("index.html", html).unwrap();
    assert_has(
        &page,
        &[r#""lib":"./lib/lib.#.js","lib/":"./addons/""#, r#""./lib/lib.js":"./lib/lib.#.js""#],
    );
    assert!(page.matches("importmap").count() == 1 && !page.contains("addons/a.#"), "{page}");
}

#[test]
fn a_page_that_could_break_is_left_alone() {
    for tag in [
        "<base href=https://cdn.example/>",
        "<meta http-equiv=Content-Security-Policy content=\"script-src 'self'\">",
        "<script type=importmap>{ broken</script>",
        "<script type=importmap>{}</script><script type=importmap>{}</script>",
    ] {
        assert_eq!(
            rewritten("index.html", &format!("{tag}<script type=module src=view.ts></script>")),
            None
        );
    }
}
