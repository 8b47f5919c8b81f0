//! `tickroom dev`.

use std::fs;
use std::net::TcpStream;

use serde_json::Value;
use tungstenite::WebSocket;

use crate::support::{Player, Scratch, get, get_text, open_socket, rules};

/// What the script that `dev` adds to a page hears.
struct Tab {
    socket: WebSocket<TcpStream>,
    status: Value,
}

impl Tab {
    fn open(url: &str) -> Tab {
        let mut tab =
            Tab { socket: open_socket(&format!("{url}_tickroom/dev")), status: Value::Null };
        tab.until(|status| !status.is_null());
        tab
    }

    fn until(&mut self, done: impl Fn(&Value) -> bool) {
        while !done(&self.status) {
            self.status = serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
        }
    }

    fn until_reload(&mut self) {
        let version = self.status["version"].clone();
        self.until(|status| status["version"] != version);
    }

    fn until_problem(&mut self, part: &str) {
        self.until(|status| status["problem"]["text"].as_str().is_some_and(|it| it.contains(part)));
    }
}

#[test]
fn a_save_of_the_page_reloads_every_tab() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_dev, url) = scratch.host("dev", "dots");
    assert!(url.starts_with("http://localhost:") && url.ends_with("/dots/"), "{url}");
    let mut tabs: Vec<Tab> = (0..10).map(|_| Tab::open(&url)).collect();
    let mut player = Player::join(&url);

    scratch.write("dots/index.html", "<p>second</p>");
    tabs.iter_mut().for_each(Tab::until_reload);
    assert_eq!(player.refusal_within(600).as_deref(), Some("build-changed"));

    tabs[0].until(|status| {
        let page = get_text(&url);
        let script = format!("/dots/_tickroom/dev.js?{}", status["version"].as_str().unwrap());
        page.starts_with("<p>second</p>") && page.contains(&script)
    });
    assert_eq!(get(&format!("{url}_tickroom/dev.js")).0, 200);
}

#[test]
fn atomic_saves_are_seen_again_and_again_and_in_new_folders() {
    let scratch = Scratch::with_games(&["dots"]);
    let (_dev, url) = scratch.host("dev", "dots");
    let mut tab = Tab::open(&url);

    for (name, text) in [("a.css", "1"), ("a.css", "2"), ("new/b.css", "3"), ("new/b.css", "4")] {
        let destination = scratch.path("dots").join(name);
        fs::create_dir_all(destination.parent().unwrap()).unwrap();
        scratch.write("dots/.saving", text);
        fs::rename(scratch.path("dots/.saving"), destination).unwrap();
        tab.until_reload();
        assert_eq!(get_text(&format!("{url}{name}")), text);
    }
}

#[test]
fn a_build_error_shows_while_the_last_good_build_plays_on() {
    let scratch = Scratch::with_games(&["dots"]);
    let (dev, url) = scratch.host("dev", "dots");
    let (mut tab, mut player) = (Tab::open(&url), Player::join(&url));
    let good = tab.status.clone();

    scratch.write("dots/rules.ts", &rules("const oops = ;"));
    tab.until_problem("const oops = ;");
    Tab::open(&url).until_problem("rules.ts:5");
    dev.stderr.next_with("rules.ts:5");
    assert_eq!(tab.status["version"], good["version"]);

    // Undoing the edit clears the error, and costs nobody their room.
    scratch.write("dots/rules.ts", &rules(""));
    tab.until(|status| status["problem"].is_null());
    assert_eq!(tab.status, good);
    assert_eq!(player.refusal_within(60), None);
}

#[test]
fn it_starts_with_a_broken_game_and_recovers() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("dots/rules.ts", &rules("const oops = ;"));
    let (_dev, url) = scratch.host("dev", "dots");
    assert!(get_text(&url).contains("_tickroom/dev.js"));
    let mut tab = Tab::open(&url);
    tab.until_problem("rules.ts:5");

    scratch.write("dots/rules.ts", &rules(""));
    tab.until_reload();
    assert!(tab.status["problem"].is_null());
    Player::join(&url);
}

#[test]
fn a_thrown_error_shows_until_the_next_build() {
    let scratch = Scratch::with_games(&["dots"]);
    scratch.write("dots/rules.ts", &rules("throw new Error('<b>no</b>');"));
    let (dev, url) = scratch.host("dev", "dots");
    let (mut tab, _player) = (Tab::open(&url), Player::join(&url));
    tab.until_problem("<b>no</b>");
    tab.until_problem("rules.ts:5");
    dev.stderr.next_with("<b>no</b>");

    // A save of the rules alone reloads nothing.
    let version = tab.status["version"].clone();
    scratch.write("dots/rules.ts", &rules(""));
    tab.until(|status| status["problem"].is_null());
    assert_eq!(tab.status["version"], version);
}

#[test]
fn a_second_one_takes_the_next_free_port() {
    let scratch = Scratch::with_games(&["dots"]);
    let servers = [(); 2].map(|()| scratch.start(&["dev", "dots"]));
    let [first, second] = servers.each_ref().map(|dev| dev.stdout.next_with("http://localhost:7"));
    assert_ne!(first, second);
    assert_eq!([get(&first).0, get(&second).0], [200, 200]);
}

#[test]
fn it_names_an_interpreted_handler_that_takes_the_time() {
    let scratch = Scratch::with_games(&["dots"]);
    let busy = "const seen = {}; while (world.unitsLeft > 5e4) seen[world.unitsLeft % 99] = true;";
    scratch.write("dots/rules.ts", &rules(busy));
    let (dev, url) = scratch.host("dev", "dots");
    let _player = Player::join(&url);

    let line = dev.stderr.next_with("of a core in the interpreter");
    assert!(line.contains("rules.tick") && line.contains("rules.ts:5"), "{line}");
}
