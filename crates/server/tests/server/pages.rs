//! What HTTP serves, and to whom.

use std::io::Read;
use std::net::TcpStream;

use flate2::read::GzDecoder;
use tickroom_server::{Config, Release, Server, Switch};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Error, HandshakeError};
use ureq::Agent;
use ureq::http::Response;

use crate::fixture::{Fixture, SECRET, build};

pub fn get(server: &Server, path: &str, headers: &[(&str, &str)]) -> Response<Vec<u8>> {
    let config = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
    let mut request = Agent::from(config.build()).get(format!("http://{}{path}", server.address()));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    request.call().unwrap().map(|mut body| body.read_to_vec().unwrap())
}

pub fn header<'r>(response: &'r Response<Vec<u8>>, name: &str) -> Option<&'r str> {
    response.headers().get(name).map(|value| value.to_str().unwrap())
}

pub fn text(response: &Response<Vec<u8>>) -> String {
    String::from_utf8_lossy(response.body()).into_owned()
}

/// The status that a page at `origin` gets when it opens a socket.
fn socket_status(server: &Server, path: &str, origin: &str) -> u16 {
    let mut request = format!("ws://{}{path}", server.address()).into_client_request().unwrap();
    request.headers_mut().insert("origin", origin.parse().unwrap());
    match tungstenite::client(request, TcpStream::connect(server.address()).unwrap()) {
        Ok((_, response)) => response.status().as_u16(),
        Err(HandshakeError::Failure(Error::Http(response))) => response.status().as_u16(),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn short_addresses_lead_to_the_page_and_keep_the_query() {
    let Fixture { server, .. } = Fixture::new();
    for (path, location) in [
        ("/", "./dots/"),
        ("/?room=a%20b", "./dots/?room=a%20b"),
        ("/dots?room=den&watch", "./dots/?room=den&watch"),
    ] {
        assert_eq!(header(&get(&server, path, &[]), "location"), Some(location));
    }
    assert_eq!(text(&get(&server, "/healthz", &[])), "ok\n");
    assert_eq!(get(&server, "/other/", &[]).status(), 404);
    assert_eq!(get(&server, "/dots/_tickroom/socket", &[]).status(), 400);
}

#[test]
fn several_games_are_listed_with_their_names_as_text() {
    let mut server = Server::bind("127.0.0.1:0".parse().unwrap(), Config::default()).unwrap();
    for name in ["dots", "<b>é & \"co\""] {
        server.add_game(name).switch_blocking(Release::new(build(20, 0)), Switch::Deploy).unwrap();
    }
    server.start();

    let path = "/%3Cb%3E%C3%A9%20%26%20%22co%22/";
    let list = text(&get(&server, "/", &[]));
    assert!(list.contains("<a href=\"./dots/\">dots</a>"), "{list}");
    assert!(list.contains(&format!("<a href=\".{path}\">&lt;b&gt;é &amp; ")), "{list}");
    assert_eq!(get(&server, path, &[]).status(), 200);
}

#[test]
fn a_sub_path_may_be_left_on_a_request_or_taken_off() {
    let serve =
        |url: &str| Fixture::with(Config { public_url: url.parse().ok(), ..Config::default() });
    let Fixture { server, .. } = serve("https://site.example/play/");
    for (path, status, location) in [
        ("/play?room=a", 307, Some("/play/?room=a")),
        ("/play/", 307, Some("./dots/")),
        ("/play/dots/style.css", 200, None),
        ("/dots/style.css", 200, None),
        ("/playdots/style.css", 404, None),
    ] {
        let response = get(&server, path, &[]);
        assert_eq!((response.status().as_u16(), header(&response, "location")), (status, location));
    }
    let asked = get(&server, "/dots/style.css", &[("origin", "https://site.example")]);
    assert_eq!(header(&asked, "access-control-allow-origin"), Some("https://site.example"));

    let Fixture { server, .. } = serve("https://site.example/dots/");
    assert_eq!(get(&server, "/dots/style.css", &[]).status(), 200);
}

#[test]
fn files_have_their_types() {
    let Fixture { server, .. } = Fixture::new();
    for (path, content_type) in [
        ("", "text/html; charset=utf-8"),
        ("view.ts", "text/javascript; charset=utf-8"),
        ("style.css?v=2", "text/css; charset=utf-8"),
        ("art/hero%201.svg", "image/svg+xml"),
        ("_tickroom/game.js", "text/javascript; charset=utf-8"),
        ("_tickroom/replica.wasm", "application/wasm"),
    ] {
        let response = get(&server, &format!("/dots/{path}"), &[]);
        assert_eq!(response.status(), 200, "{path}");
        assert_eq!(header(&response, "content-type"), Some(content_type));
    }
    assert!(get(&server, "/dots/_tickroom/replica.wasm", &[]).body().starts_with(b"\0asm"));
}

#[test]
fn files_are_compressed_for_those_who_ask_and_served_in_parts() {
    let Fixture { server, .. } = Fixture::new();
    let fetch = |name, value| get(&server, "/dots/style.css", &[(name, value)]);
    let plain = fetch("accept-encoding", "br, gzip;q=0");
    assert_eq!(header(&plain, "content-encoding"), None);

    let packed = fetch("accept-encoding", "br, gzip;q=0.5");
    assert_eq!(header(&packed, "content-encoding"), Some("gzip"));
    let mut unpacked = Vec::new();
    GzDecoder::new(&packed.body()[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!(&unpacked, plain.body());

    for (range, part) in
        [("bytes=4-8", "color"), ("bytes=-7", "teal }\n"), ("bytes=1798-9999", "}\n")]
    {
        let response = fetch("range", range);
        assert_eq!((response.status().as_u16(), &*text(&response)), (206, part));
    }
    for nonsense in ["bytes=9-2", "bytes=5000-", "bytes=-0", "bytes=x"] {
        assert_eq!(fetch("range", nonsense).body(), plain.body());
    }
}

#[test]
fn a_file_is_sent_again_only_when_it_has_changed() {
    let Fixture { server, game, .. } = Fixture::new();
    let paths = ["/dots/view.ts", "/dots/style.css"];
    let held = paths.map(|path| (path, get(&server, path, &[])));
    let statuses = || {
        held.each_ref().map(|(path, response)| {
            get(&server, path, &[("if-none-match", header(response, "etag").unwrap())]).status()
        })
    };
    assert_eq!(statuses(), [304, 304]);
    game.switch_blocking(Release::new(build(60, 1)), Switch::Deploy).unwrap();
    assert_eq!(statuses(), [200, 304]);
}

#[test]
fn rules_and_private_files_are_never_served() {
    let Fixture { server, .. } = Fixture::new();
    for path in [
        "rules.ts",
        "rules.js",
        "RULES.TS",
        "./rules.ts",
        "art/../rules.ts",
        "art/%2e%2e/rules.ts",
        "..%2fdots%2frules.ts",
        ".env",
        "package.json",
        "art/",
        "_tickroom/host.js",
        "_tickroom/dev.js",
        "_tickroom/dev",
        "_tickroom/feel",
        "_tickroom/feel/page.js",
    ] {
        assert_eq!(get(&server, &format!("/dots/{path}"), &[]).status(), 404, "{path}");
    }

    let release = Release::new(build(60, 0));
    assert!(release.build().host_script.contains(SECRET));
    for (path, body) in release.public_files() {
        assert!(!String::from_utf8_lossy(&body).contains(SECRET), "{path}");
    }
}

#[test]
fn only_listed_origins_may_read_the_files() {
    let (listed, other) = ("https://view.example", "https://other.example");
    let closed = Fixture::new().server;
    let config = Config { allowed_origins: vec![listed.parse().unwrap()], ..Config::default() };
    let open = Fixture::with(config).server;

    for (server, origin, allowed) in [
        (&closed, listed, false),
        (&closed, "null", false),
        (&closed, "http://127.0.0.1:1", false),
        (&open, listed, true),
        (&open, other, false),
        (&open, "http://view.example", false),
    ] {
        let response = get(server, "/dots/_tickroom/game.js", &[("origin", origin)]);
        assert_eq!(header(&response, "access-control-allow-origin"), allowed.then_some(origin));
    }
}

#[test]
fn dev_answers_only_to_local_names_and_tells_no_other_site_its_errors() {
    let Fixture { server, .. } = Fixture::with(Config { dev: true, ..Config::default() });
    for (host, status) in [
        ("localhost:7420", 200),
        ("game.localhost", 200),
        ("[::1]:7420", 200),
        ("192.0.2.7:7420", 200),
        ("rebound.example:7420", 403),
        ("localhost.rebound.example", 403),
    ] {
        assert_eq!(get(&server, "/dots/", &[("host", host)]).status(), status, "{host}");
    }
    assert_eq!(socket_status(&server, "/dots/_tickroom/dev", "https://other.example"), 403);
}
