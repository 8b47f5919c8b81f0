//! The caps as `serve` sets them, and a server that is paused or has no descriptors left.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tickroom_room::wire::Hello;
use tickroom_room::{Refusal, Replica, Status};
use tickroom_server::{Manifest, clock};
use tungstenite::Message;

use crate::support::{Player, Running, Scratch, get, open_socket};

const PATIENCE: Duration = Duration::from_secs(60);

type Socket = tungstenite::WebSocket<std::net::TcpStream>;

fn serve(scratch: &Scratch, options: &[&str]) -> (Running, String) {
    let server = scratch.start(&[&["serve", "dots", "--listen", "127.0.0.1:0"], options].concat());
    let url = server.stdout.next_with("http://");
    (server, url)
}

fn socket(url: &str) -> Socket {
    open_socket(&format!("{url}_tickroom/socket"))
}

fn manifest(url: &str) -> Manifest {
    Manifest::decode(&get(&format!("{url}{}", Manifest::PATH)).1).unwrap()
}

fn refusal_code(socket: &mut Socket) -> String {
    let refusal = (0..1200).find_map(|_| Refusal::decode(&socket.read().unwrap().into_data()));
    refusal.unwrap().code().to_owned()
}

#[test]
fn each_option_reaches_its_cap() {
    let scratch = Scratch::with_games(&["dots"]);
    let pings = vec![Message::Ping("".into()); 200];
    let long = vec![Message::binary(vec![0; 600])];
    for (options, messages, code) in [
        (&["--max-message-bytes", "512"][..], &long[..], "too-large"),
        (&["--bytes-per-second", "100", "--burst-seconds", "1"], &long, "too-fast"),
        (&["--messages-per-second", "1"], &pings, "too-fast"),
        (&["--hello-timeout", "1"], &[], "timed-out"),
    ] {
        let (_server, url) = serve(&scratch, options);
        let mut socket = socket(&url);
        messages.iter().for_each(|message| socket.write(message.clone()).unwrap());
        socket.flush().unwrap();
        assert_eq!(refusal_code(&mut socket), code, "{options:?}");
    }

    for (option, code) in
        [("--sockets-per-address", "too-many-sockets"), ("--max-sockets", "server-full")]
    {
        let (server, url) = serve(&scratch, &[option, "1"]);
        let _first = socket(&url);
        assert_eq!(refusal_code(&mut socket(&url)), code);
        server.stderr.next_with(option);
    }
}

#[test]
fn a_cap_that_is_set_holds_on_loopback_unless_that_is_exempt() {
    let scratch = Scratch::with_games(&["dots"]);
    let load = |options: &[&str]| {
        let (_server, url) = serve(&scratch, options);
        scratch.run(&["load", &url, "--players", "3", "--warmup", "0", "--seconds", "0"])
    };
    load(&["--guests-per-minute", "1"]).failed_with("2: too-many-guests");
    load(&["--guests-per-minute", "1", "--exempt", "127.0.0.0/8"]).succeeded();
}

#[test]
fn a_bad_value_is_told_what_a_good_one_is() {
    let scratch = Scratch::with_games(&["dots"]);
    for (option, value, hint) in [
        ("--trust-proxy", "nginx", "such as 10.0.0.0/8"),
        ("--burst-seconds", "0", "from 1 to 3600"),
        ("--max-message-bytes", "70000", "512..=65536"),
    ] {
        scratch.run(&["serve", "dots", option, value]).failed_with(hint);
    }
}

#[cfg(unix)]
mod unix {
    use std::net::TcpStream;
    use std::process::Command;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;
    use serde_json::Value;

    use super::*;

    fn signal(server: &Running, signal: Signal) {
        kill(Pid::from_raw(server.child.id() as i32), signal).unwrap();
    }

    /// A player whose replica must stay `Playing` on one socket.
    struct Steady {
        socket: Socket,
        replica: Replica,
    }

    impl Steady {
        fn join(url: &str, guest: u8) -> Steady {
            let Manifest { build, schema } = manifest(url);
            let hello = Hello { build, token: [guest; 16], ..Hello::default() };
            let socket = socket(url);
            socket.get_ref().set_read_timeout(Some(Duration::from_millis(5))).unwrap();
            Steady { socket, replica: Replica::new(Arc::clone(&schema), None, hello, clock::now()) }
        }

        fn step(&mut self) {
            while let Ok(message) = self.socket.read() {
                if let Message::Binary(message) = message {
                    self.replica.handle_message(clock::now(), &message);
                }
            }
            self.replica.update(clock::now(), &mut ());
            let mut message = Vec::new();
            while self.replica.poll_transmit(&mut message) {
                self.socket.send(std::mem::take(&mut message).into()).unwrap();
            }
            let status = self.replica.status();
            assert!(matches!(status, Status::Connecting | Status::Playing), "{status:?}");
        }

        fn x(&self) -> f64 {
            self.replica.world().body(self.replica.seat().unwrap()).unwrap().pos().x
        }

        /// Input arrives in time but not far ahead, and the others are drawn close behind.
        fn is_in_step(&self) -> bool {
            let stats = self.replica.stats();
            (1..250_000).contains(&stats.lead.0) && stats.delay.0 < 300_000
        }
    }

    #[track_caller]
    fn play_until(players: &mut [Steady], done: impl Fn(&Steady) -> bool) {
        let started = Instant::now();
        while !players.iter().all(&done) {
            let stats: Vec<_> = players.iter().map(|player| player.replica.stats()).collect();
            assert!(started.elapsed() < PATIENCE, "{stats:?}");
            players.iter_mut().for_each(Steady::step);
        }
    }

    #[test]
    fn a_pause_of_three_seconds_drops_nobody_and_clocks_recover() {
        let scratch = Scratch::with_games(&["dots"]);
        let (server, url) = serve(&scratch, &[]);
        let mut players = [1, 2].map(|guest| Steady::join(&url, guest));
        play_until(&mut players, Steady::is_in_step);

        signal(&server, Signal::SIGSTOP);
        let paused = Instant::now();
        play_until(&mut players, |_| paused.elapsed() >= Duration::from_secs(3));
        signal(&server, Signal::SIGCONT);

        // A second of new input has been played, so the clocks' readings are from after the pause.
        for player in &mut players {
            player.replica.set_input(clock::now(), &[1.0, 0.0]);
        }
        play_until(&mut players, |player| player.x() > 1.0 && player.is_in_step());
    }

    #[test]
    fn after_a_restart_those_who_hold_seats_are_not_new_guests() {
        let scratch = Scratch::with_games(&["dots"]);
        let (mut server, url) = serve(&scratch, &[]);
        let args = ["load", &url, "--players", "40", "--warmup", "0", "--seconds", "5", "--json"];
        let mut load = scratch.start(&[&args[..], &["--patience", "60"]].concat());
        load.stdout.next_with("measuring");

        signal(&server, Signal::SIGTERM);
        server.child.wait().unwrap();
        let address = url.split('/').nth(2).unwrap();
        let _server =
            scratch.start(&["serve", "dots", "--listen", address, "--guests-per-minute", "1"]);

        let report: Value = serde_json::from_str(&load.stdout.next_with("done")).unwrap();
        let count = |name: &str| report[name].as_u64().unwrap();
        assert_eq!(count("reconnects") + count("reconnecting"), 40, "{report}");
        assert!(load.child.wait().unwrap().success());
    }

    /// Serves with a soft limit of 32 open files, and a hard one of 200.
    fn serve_with_few_files(scratch: &Scratch, options: &[&str]) -> (Running, String) {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"ulimit -Sn 32 && ulimit -Hn 200 && exec "$@""#, "sh"]);
        shell.args([env!("CARGO_BIN_EXE_tickroom"), "serve", "dots", "--listen", "127.0.0.1:0"]);
        let server = Running::start(shell.args(options).current_dir(scratch.path(".")));
        let url = server.stdout.next_with("http://");
        (server, url)
    }

    #[test]
    fn the_limit_on_open_files_is_raised_and_players_are_refused_short_of_it() {
        let scratch = Scratch::with_games(&["dots"]);
        let (_server, url) = serve_with_few_files(&scratch, &[]);
        let _sockets: Vec<Socket> = (0..50).map(|_| socket(&url)).collect();
        assert_eq!(refusal_code(&mut socket(&url)), "server-full");
    }

    #[test]
    fn with_no_descriptor_left_play_goes_on_and_joining_resumes_later() {
        let scratch = Scratch::with_games(&["dots"]);
        let (server, url) = serve_with_few_files(&scratch, &["--max-sockets", "1000"]);
        let mut player = Player::join(&url);

        let connect = |_| TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
        let idle: Vec<TcpStream> = (0..200).map(connect).collect();
        server.stderr.next_with("cannot accept connections");
        assert_eq!(player.refusal_within(20), None);

        drop(idle);
        Player::join(&url);
    }
}
