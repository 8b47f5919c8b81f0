//! The owner's listener: whom it answers, and where `tickroom deploy` will send a token.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::Value;
use tickroom_rules::{Build, MAX_ARCHIVE_BYTES};
use ureq::Agent;
use ureq::http::Request;

use super::site::{MATCH, Revision, Site, report};
use crate::support::{Running, Scratch, get, get_text};

const DATA: [&str; 2] = ["--data", "dots/.data"];
const TOKEN_FILE: &str = "dots/.data/owner.key";
const SECOND: Revision = Revision { page: "second", ..MATCH };

fn bearer(site: &Site) -> String {
    format!("Bearer {}", site.scratch.read(TOKEN_FILE).trim())
}

fn archive(site: &Site) -> Vec<u8> {
    SECOND.write(&site.scratch, "draft");
    Build::load(&site.scratch.path("draft")).unwrap().archive()
}

/// The status and the failure's code.
fn post(site: &Site, game: &str, headers: &[(&str, &str)], body: &[u8]) -> (u16, Value) {
    let agent: Agent =
        Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
    let mut request = Request::post(format!("{}games/{game}/builds", site.admin));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let mut response = agent.run(request.body(body).unwrap()).unwrap();
    assert!(!response.headers().contains_key("access-control-allow-origin"));
    let answer: Value =
        serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap();
    (response.status().as_u16(), answer["code"].clone())
}

#[test]
fn it_answers_the_token_alone_and_no_other_sites_page() {
    let site = Site::serve_with(MATCH, &[&DATA[..], &["--admin-host", "Deploy.example"]].concat());
    let (bearer, origin) = (bearer(&site), site.url.replace("/dots/", ""));
    let owner = ("authorization", &*bearer);
    let (short, long) = (&bearer[..bearer.len() - 1], format!("{bearer}0"));

    for (headers, status, code) in [
        (&[][..], 401, "bad-token"),
        (&[("authorization", short)], 401, "bad-token"),
        (&[("authorization", &long)], 401, "bad-token"),
        (&[owner, ("origin", &origin)], 403, "bad-origin"),
        (&[owner, ("origin", "null")], 403, "bad-origin"),
        (&[owner, ("sec-fetch-site", "same-site")], 403, "bad-origin"),
        (&[owner, ("host", "rebound.example")], 403, "bad-host"),
    ] {
        assert_eq!(post(&site, "dots", headers, b""), (status, code.into()));
    }
    assert_eq!(get(&format!("{origin}/games")).0, 404);
    let proxied = [owner, ("host", "deploy.example")];
    assert_eq!(post(&site, "dots", &proxied, &archive(&site)).0, 200);
    assert_eq!(get_text(&site.url), "second");
}

#[test]
fn the_token_is_private_and_lasts() {
    let site = Site::serve_with(MATCH, &DATA);
    let token = site.scratch.read(TOKEN_FILE);
    #[cfg(unix)]
    {
        let permissions = site.scratch.path(TOKEN_FILE).metadata().unwrap().permissions();
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600);
    }

    let site = Site::start(site.stop(), "dots", &DATA);
    assert_eq!(site.scratch.read(TOKEN_FILE), token);
    assert_eq!(get(&format!("{}.data/owner.key", site.url)).0, 404);
}

#[test]
fn bad_archives_and_names_change_nothing() {
    let site = Site::serve_with(MATCH, &DATA);
    let (bearer, good) = (bearer(&site), archive(&site));
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;

    for (game, body, code) in [
        ("dots", &b""[..], "bad-build"),
        ("dots", &good[..good.len() - 1], "bad-build"),
        ("dots", &flipped, "bad-build"),
        ("healthz", &good, "bad-name"),
        (".hidden", &good, "bad-name"),
        ("a%2Fb", &good, "bad-name"),
        ("a%0Ab", &good, "bad-name"),
    ] {
        assert_eq!(post(&site, game, &[("authorization", &bearer)], body).1, code, "{game}");
    }

    // The answer comes before any of the body is sent.
    let address = site.admin.trim_start_matches("http://").trim_end_matches('/');
    let mut stream = TcpStream::connect(address).unwrap();
    let length = MAX_ARCHIVE_BYTES + 1;
    let head = format!("Host: {address}\r\nAuthorization: {bearer}\r\nContent-Length: {length}");
    write!(stream, "POST /games/dots/builds HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
    assert_eq!(get_text(&site.url), "first");
}

#[test]
fn from_elsewhere_the_token_comes_from_the_environment_or_a_file() {
    let site = Site::serve_with(MATCH, &DATA);
    let laptop = Scratch::new();
    SECOND.write(&laptop, "dots");
    let args = ["deploy", "dots", "--to", &site.admin, "--json"];
    let with_token = |token: &str| {
        let deploy = Running::start(laptop.command(&args).env("TICKROOM_TOKEN", token));
        serde_json::from_str::<Value>(&deploy.stdout.next_with("{")).unwrap()
    };

    assert_eq!(report(laptop.run(&args))["code"], "no-token");
    assert_eq!(with_token(&"0".repeat(64))["code"], "bad-token");
    let token = site.scratch.read(TOKEN_FILE);
    assert_eq!(with_token(&token)["changed"], "page");
    laptop.write("token", &token);
    let again = laptop.run(&[&args[..], &["--token-file", "token"]].concat());
    assert_eq!(report(again)["changed"], "nothing");

    let players = ["deploy", "dots", "--to", &site.url, "--token-file", "token"];
    laptop.run(&players).failed_with("not as an owner's listener does");
}

#[test]
fn a_data_folders_token_goes_only_to_the_server_that_is_running_on_it() {
    let site = Site::serve_with(MATCH, &DATA);
    let stranger = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", stranger.local_addr().unwrap());
    let deploy = |scratch: &Scratch, to: &[&str]| {
        report(scratch.run(&[&["deploy", "dots", "--json"], &DATA[..], to].concat()))
    };

    assert_eq!(deploy(&site.scratch, &["--to", &site.admin])["ok"], true);
    assert_eq!(deploy(&site.scratch, &["--to", &url])["code"], "no-token");
    stranger.set_nonblocking(true).unwrap();
    assert_eq!(stranger.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    drop(site.server);
    assert_eq!(deploy(&site.scratch, &[])["code"], "no-server");
}
