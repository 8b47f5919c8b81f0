//! `serve --game-host`. Every request goes to loopback, and only its `Host` header differs.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crate::support::{Running, Scratch};

struct Hosted {
    server: Running,
    address: String,
    scratch: Scratch,
}

impl Hosted {
    fn serve(options: &[&str]) -> Hosted {
        let scratch = Scratch::with_games(&["games/a", "games/b", "games/c"]);
        let server = scratch.start(&[&["serve", "games", "--listen", "0"], options].concat());
        let address = server.stdout.next_with("http://").split('/').nth(2).unwrap().to_owned();
        Hosted { server, address, scratch }
    }

    /// The status, and where it redirects to. Any of these requests would do to open a socket.
    fn ask(&self, host: &str, path: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request = format!(
            "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let lines = BufReader::new(stream).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let location = head.iter().find_map(|line| line.strip_prefix("location:"));
        format!("{}{}", head[0].split(' ').nth(1).unwrap(), location.unwrap_or_default())
    }

    #[track_caller]
    fn check(&self, cases: &[(&str, &str, &str)]) {
        for (host, path, answer) in cases {
            assert_eq!(self.ask(host, path), *answer, "{host}{path}");
        }
    }
}

#[test]
fn each_game_is_served_only_at_its_host() {
    let hosted = Hosted::serve(&["--game-host", "{game}.test", "--game-host", "c=See.test"]);
    hosted.check(&[
        ("a.test", "/a/", "200"),
        ("A.Test.:8080", "/a/_tickroom/game.js", "200"),
        ("a.test", "/a/_tickroom/socket", "101"),
        ("a.test", "/?room=den", "307 ./a/?room=den"),
        ("a.test", "/healthz", "200"),
        ("a.test", "/b/?room=den", "307 //b.test/b/?room=den"),
        ("a.test", "/%62/index.html", "307 //b.test/%62/index.html"),
        ("a.test", "/b/_tickroom/game.js", "404"),
        ("a.test", "/b/_tickroom/socket", "404"),
        ("localhost:8080", "/a", "307 //a.test:8080/a"),
        ("localhost", "/a/_tickroom/socket", "404"),
        ("localhost", "/", "200"),
        ("see.test", "/", "307 ./c/"),
        ("see.test", "/c/", "200"),
        ("c.test", "/c/", "307 //see.test/c/"),
        ("nothing.test", "/", "404"),
    ]);

    let admin = hosted.server.stdout.next_with("admin ").replace("admin ", "");
    let token = "games/.tickroom/data/owner.key";
    let deploy = ["deploy", "games/a", "--to", &admin, "--token-file", token, "--game"];
    hosted.scratch.run(&[&deploy[..], &["My Game"]].concat()).failed_with("lower-case letters");
    hosted.scratch.run(&[&deploy[..], &["d"]].concat()).succeeded();
    hosted.check(&[("d.test", "/d/", "200"), ("a.test", "/d/", "307 //d.test/d/")]);
}

#[test]
fn the_way_to_a_games_host_keeps_the_public_sub_path() {
    let hosted =
        Hosted::serve(&["--game-host", "{game}.test", "--public-url", "https://site.test/play"]);
    assert_eq!(hosted.server.stdout.next_with("public "), "public https://a.test/play/a/");
    hosted.check(&[("a.test", "/b/?room=den", "307 //b.test/play/b/?room=den")]);
}

#[test]
fn games_without_a_host_share_the_rest_and_the_log_says_so() {
    let hosted = Hosted::serve(&["--game-host", "a=a.test", "--game-host", "typo=b.test"]);
    hosted.server.stderr.next_with("names `typo`");
    let warning = hosted.server.stderr.next_with("share an origin");
    assert!(warning.contains("storage: b, c."), "{warning}");
    hosted.check(&[
        ("localhost", "/b/", "200"),
        ("a.test", "/b/", "404"),
        ("a.test.", "/b/", "404"),
        ("a.test", "/b/_tickroom/socket", "404"),
    ]);
}

#[test]
fn hosts_that_cannot_work_are_refused() {
    let scratch = Scratch::with_games(&["a", "My_Game"]);
    for (hosts, reason) in [
        (&["{game}.test"][..], "`My_Game` cannot be served at {game}.test"),
        (&["{game}.test", "My_Game=a.test"], "that is the host of `My_Game`"),
        (&["a=one.test", "b=one.test"], "one.test twice"),
        (&["a=one.test", "a=two.test"], "`a` twice"),
        (&["{game}.one.test", "{game}.two.test"], "twice"),
        (&["one.test"], "GAME=HOST"),
        (&["a=https://one.test"], "no scheme"),
        (&["{game}.test:80"], "port"),
    ] {
        let mut args = vec!["serve", ".", "--listen", "0"];
        args.extend(hosts.iter().flat_map(|host| ["--game-host", host]));
        scratch.run(&args).failed_with(reason);
    }
}
