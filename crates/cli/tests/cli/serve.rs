//! `tickroom serve`.

use std::net::TcpListener;

use crate::support::{Player, Scratch, get_text, rules};

#[test]
fn a_folder_of_games_is_served_on_the_port_that_is_printed() {
    let scratch = Scratch::with_games(&["games/a", "games/b"]);
    scratch.write("games/notes/todo.txt", "not a game");
    let (server, first) = scratch.host("serve", "games");
    let second = server.stdout.next_with("http://");
    assert!(first.starts_with("http://127.0.0.1:") && first.ends_with("/a/"), "{first}");

    assert_eq!(get_text(&second), "<!doctype html><p>first</p>");
    // One guest has a seat in each game, and neither replaces the other.
    let mut players = [&first, &second].map(|url| Player::join(url));
    assert_eq!(players.each_mut().map(|player| player.refusal_within(5)), [None, None]);
}

#[test]
fn it_says_why_it_cannot_start() {
    let scratch = Scratch::with_games(&["dots", "broken"]);
    scratch.write("broken/rules.ts", &rules("const = 1;"));
    scratch.write("empty/readme.txt", "");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();

    for (args, reason) in [
        (&["serve", "nowhere"][..], "nowhere is not a folder"),
        (&["serve", "empty"], "no game.ts or index.html in empty"),
        (&["serve", "."], "rules.ts:5"),
        (&["serve", "dots", "--listen", &taken], "pick another with --listen"),
        (&["dev", "dots", "--listen", &taken], "pick another with --listen"),
        (&["serve", "dots", "--listen", "99999"], "give a port"),
        (&["serve", "dots", "--allow-origin", "example.com"], "a scheme and a host"),
    ] {
        scratch.run(args).failed_with(reason);
    }
}

#[test]
fn a_handler_that_always_throws_is_logged_once_a_second_as_harmless_text() {
    let scratch = Scratch::with_games(&["dots"]);
    let throw = r"throw new Error(`at ${world.tick} \u001b[2J`);";
    scratch.write("dots/rules.ts", &rules(throw));
    let (server, url) = scratch.host("serve", "dots");
    let _player = Player::join(&url);

    let ticks = [(); 3].map(|()| {
        let line = server.stderr.next_with("rules.tick threw at tick ");
        assert!(line.ends_with(r"\u{1b}[2J"), "{line:?}");
        line.rsplit(' ').nth(1).unwrap().parse::<u32>().unwrap()
    });
    // Two seconds are 40 ticks, less any that the room was behind.
    assert!(ticks[2] - ticks[0] >= 20, "{ticks:?}");
    server.stderr.next_with("rules.ts:5");
}

#[cfg(unix)]
#[test]
fn a_stop_signal_tells_the_players_and_exits_cleanly() {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    let scratch = Scratch::with_games(&["dots"]);
    for (command, signal) in [("serve", Signal::SIGTERM), ("dev", Signal::SIGINT)] {
        let (mut server, url) = scratch.host(command, "dots");
        let mut player = Player::join(&url);

        kill(Pid::from_raw(server.child.id() as i32), signal).unwrap();
        assert_eq!(player.refusal_within(600).as_deref(), Some("server-closing"));
        drop(player);
        assert!(server.child.wait().unwrap().success());
    }
}
