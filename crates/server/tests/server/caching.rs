//! Hashed addresses, through deploys and rollbacks.

use tickroom_server::{Config, Release, Server, Switch};

use crate::fixture::{Fixture, build};
use crate::pages::{get, header, text};

const FOR_EVER: &str = "public, max-age=31536000, immutable";

/// Where the page's import map leads `./<path>`.
fn address_of(server: &Server, path: &str) -> String {
    let page = text(&get(server, "/dots/", &[]));
    let rest = page.split_once(&format!("\"./{path}\":\"./")).expect(&page).1;
    format!("/dots/{}", rest.split('"').next().unwrap())
}

/// The revision of the view at `address`, and how long it may be kept.
fn view_at(server: &Server, address: &str) -> (char, String) {
    let response = get(server, address, &[]);
    let revision = text(&response).chars().find(char::is_ascii_digit).unwrap();
    (revision, header(&response, "cache-control").unwrap().to_owned())
}

#[test]
fn a_page_from_an_earlier_build_still_gets_its_own_files() {
    let Fixture { server, game, .. } = Fixture::new();
    let deploy =
        |revision| game.switch_blocking(Release::new(build(60, revision)), Switch::Deploy).unwrap();
    let [first, wasm] = ["view.ts", "_tickroom/replica.wasm"].map(|path| address_of(&server, path));
    assert_eq!(header(&get(&server, "/dots/", &[]), "cache-control"), Some("no-cache"));
    let packed = get(&server, &wasm, &[("accept-encoding", "gzip")]);
    assert_eq!(
        ["cache-control", "content-encoding"].map(|it| header(&packed, it)),
        [Some(FOR_EVER), Some("gzip")]
    );

    for revision in 1..=3 {
        deploy(revision);
    }
    assert_eq!(view_at(&server, &address_of(&server, "view.ts")), ('3', FOR_EVER.into()));
    assert_eq!(view_at(&server, &first), ('0', FOR_EVER.into()));
    assert_eq!(view_at(&server, "/dots/view.ts"), ('3', "no-cache".into()));
    assert_eq!(address_of(&server, "_tickroom/replica.wasm"), wasm);

    deploy(4);
    assert_eq!(view_at(&server, &first), ('4', "no-store".into()));
    deploy(0);
    assert_eq!(address_of(&server, "view.ts"), first);
    assert_eq!(view_at(&server, &first), ('0', FOR_EVER.into()));
    assert_eq!(get(&server, &first.replace("view", "rules"), &[]).status(), 404);
}

#[test]
fn dev_hashes_nothing() {
    let Fixture { server, .. } = Fixture::with(Config { dev: true, ..Config::default() });
    let page = text(&get(&server, "/dots/", &[]));
    assert!(page.contains("src=\"./view.ts\"") && !page.contains("importmap"), "{page}");
}
