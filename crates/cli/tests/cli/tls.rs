//! `serve --tls-cert --tls-key`, through real sockets.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::{Value, json};
use socket2::SockRef;
use tickroom_room::Refusal;
use tickroom_room::wire::Hello;
use tickroom_server::Manifest;
use tungstenite::{Message, WebSocket};

use crate::support::{Running, Scratch, get, rules};

const FILES: [&str; 4] = ["--tls-cert", "cert.pem", "--tls-key", "key.pem"];

type Stream = StreamOwned<ClientConnection, TcpStream>;
type Socket = WebSocket<Stream>;

/// Writes a new certificate and its key, as Notepad would save them.
fn issue(scratch: &Scratch, cert: &str, key: &str) -> CertificateDer<'static> {
    let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    for (file, pem) in [(cert, made.cert.pem()), (key, made.signing_key.serialize_pem())] {
        scratch.write(file, &format!("\u{feff}{}", pem.replace('\n', "\r\n")));
    }
    made.cert.der().clone()
}

struct Secure {
    server: Running,
    address: String,
    trusted: CertificateDer<'static>,
    scratch: Scratch,
}

impl Secure {
    fn serve(scratch: Scratch, options: &[&str]) -> Secure {
        Secure::start(scratch, &[&["serve", "dots"], options].concat())
    }

    fn start(scratch: Scratch, command: &[&str]) -> Secure {
        let trusted = issue(&scratch, "cert.pem", "key.pem");
        let server = scratch.start(&[command, &["--listen", "0"], &FILES].concat());
        let address = server.stdout.next_with("https://").split('/').nth(2).unwrap().trim().into();
        Secure { server, address, trusted, scratch }
    }

    fn dial(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream
    }

    fn connect(&self) -> Stream {
        let mut roots = RootCertStore::empty();
        roots.add(self.trusted.clone()).unwrap();
        #[expect(deprecated, reason = "only one provider is built, so there is none to choose")]
        let config = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
        let connection = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap());
        StreamOwned::new(connection.unwrap(), self.dial())
    }

    /// The status line and the body.
    fn get(&self, path: &str) -> (String, Vec<u8>) {
        let (mut stream, mut answer) = (self.connect(), Vec::new());
        let request =
            format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let body =
            answer.split_off(answer.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
        (String::from_utf8_lossy(&answer[9..12]).into_owned(), body)
    }

    fn open(&self) -> Socket {
        tungstenite::client("wss://localhost/dots/_tickroom/socket", self.connect()).unwrap().0
    }

    fn join(&self, guest: u8) -> Socket {
        let build =
            Manifest::decode(&self.get(&format!("/dots/{}", Manifest::PATH)).1).unwrap().build;
        let (mut socket, mut hello) = (self.open(), Vec::new());
        Hello { build, token: [guest; 16], room: Some("den".into()), ..Hello::default() }
            .encode(&mut hello);
        socket.send(hello.into()).unwrap();
        take(&mut socket, 3);
        socket
    }
}

/// Reads so many messages, none of which is a refusal, and returns their bytes.
#[track_caller]
fn take(socket: &mut Socket, messages: usize) -> usize {
    let all = (0..messages).map(|_| socket.read().unwrap().into_data());
    all.inspect(|message| assert_eq!(Refusal::decode(message), None)).map(|it| it.len()).sum()
}

/// Reads up to the refusal, and checks that both the WebSocket and TLS are closed properly.
fn refusal(mut socket: Socket) -> String {
    let refusal = (0..2000).find_map(|_| Refusal::decode(&socket.read().unwrap().into_data()));
    assert!(socket.read().unwrap().is_close());
    assert_eq!(socket.get_mut().read(&mut [0]).unwrap(), 0);
    refusal.unwrap().code().to_owned()
}

/// Returns how many bytes came before the answer.
fn ping(socket: &mut Socket) -> usize {
    socket.send(Message::Ping("there?".into())).unwrap();
    let messages = std::iter::repeat_with(|| socket.read().unwrap()).take(2000);
    let mut before = 0;
    for message in messages {
        if message.is_pong() {
            return before;
        }
        before += message.len();
    }
    panic!("no pong came");
}

/// A game whose every snapshot takes 20 kB, which is more than one TLS record.
fn noisy() -> Scratch {
    let scratch = Scratch::with_games(&["dots"]);
    let declared =
        "seats: 4, tickRate: 60, shared: { a: noise, b: noise, c: noise, d: noise, e: noise },";
    let game = scratch.read("dots/game.ts").replace("seats: 4,", declared);
    scratch.write(
        "dots/game.ts",
        &game.replace("export", "const noise = f.list(f.u32(), 1000);\nexport"),
    );
    let tick =
        "const noise = Array.from({ length: 1000 }, () => world.random() * 4e9), it = world.shared;
        it.a = noise; it.b = noise; it.c = noise; it.d = noise; it.e = noise;";
    scratch.write("dots/rules.ts", &rules(tick));
    scratch
}

#[test]
fn pages_and_rooms_are_served_and_plain_http_is_told_why_not() {
    let site = Secure::serve(Scratch::with_games(&["dots"]), &[]);
    assert_eq!(site.get("/dots/"), ("200".into(), b"<!doctype html><p>first</p>".into()));
    let (status, body) = get(&format!("http://{}/dots/", site.address));
    assert!(status == 400 && body.starts_with(b"This port speaks HTTPS"));

    ping(&mut site.open());
    let (mut first, mut other) = (site.join(1), site.join(2));
    // A burst in one record, and then a message that spans several records and reads.
    (0..50).for_each(|_| first.write(Message::Pong(vec![0; 100].into())).unwrap());
    ping(&mut first);
    other.send(vec![0xff; 60_000].into()).unwrap();
    assert_eq!(refusal(other), "bad-message");
    let _again = site.join(1);
    assert_eq!(refusal(first), "replaced");
}

#[test]
fn a_reader_that_stalls_skips_ahead_and_holds_up_nobody() {
    let site = Secure::serve(noisy(), &["--silence-timeout", "600"]);
    let (mut slow, mut fast) = (site.join(1), site.join(2));
    SockRef::from(&slow.get_ref().sock).set_recv_buffer_size(64 * 1024).unwrap();
    assert!(take(&mut fast, 150) > 2_000_000);
    let backlog = ping(&mut slow);
    assert!(backlog < 500_000, "it had to read {backlog} bytes to catch up");
    take(&mut slow, 10);
}

#[test]
fn a_handshake_counts_against_the_caps_and_must_not_linger() {
    let options = ["--sockets-per-address", "1", "--header-timeout", "600"];
    let capped = Secure::serve(Scratch::with_games(&["dots"]), &options);
    let _silent = capped.dial();
    assert_eq!(capped.get("/dots/").0, "429");
    assert_eq!(refusal(capped.open()), "too-many-sockets");

    let options = ["--header-timeout", "1", "--hello-timeout", "1"];
    let hasty = Secure::serve(Scratch::with_games(&["dots"]), &options);
    for start in [&[][..], &[22, 3, 1, 2, 0, 1]] {
        let mut stream = hasty.dial();
        stream.write_all(start).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
    assert_eq!(refusal(hasty.open()), "timed-out");
}

#[test]
fn a_renewed_certificate_is_used_once_its_key_is_there_and_players_stay() {
    let mut site = Secure::serve(Scratch::with_games(&["dots"]), &["--silence-timeout", "600"]);
    let mut player = site.join(1);

    let renewed = issue(&site.scratch, "cert.pem", "next.pem");
    site.server.stderr.next_with("the certificate in use stays");
    assert_eq!(site.get("/healthz").0, "200");

    std::fs::rename(site.scratch.path("next.pem"), site.scratch.path("key.pem")).unwrap();
    site.server.stderr.next_with("now using the new certificate");
    site.trusted = renewed;
    assert_eq!(site.get("/healthz").0, "200");
    ping(&mut player);
}

#[test]
fn files_that_cannot_work_stop_the_start_and_are_named() {
    let scratch = Scratch::with_games(&["dots"]);
    issue(&scratch, "cert.pem", "key.pem");
    issue(&scratch, "other.pem", "dots/secret.txt");
    scratch.write("other-key.pem", &scratch.read("dots/secret.txt"));
    scratch.write("locked.pem", &scratch.read("key.pem").replace("PRIVATE", "ENCRYPTED PRIVATE"));
    for (cert, key, reason) in [
        ("none.pem", "key.pem", "cannot read none.pem"),
        ("cert.pem", "none.pem", "cannot read none.pem"),
        ("key.pem", "cert.pem", "key.pem has no valid certificate"),
        (
            "cert.pem",
            "locked.pem",
            "locked.pem has no private key in PEM, or has one with a passphrase",
        ),
        (
            "cert.pem",
            "other-key.pem",
            "other-key.pem is not that of the first certificate in cert.pem",
        ),
        ("other.pem", "dots/secret.txt", "would be served"),
    ] {
        scratch.run(&["serve", "dots", "--tls-cert", cert, "--tls-key", key]).failed_with(reason);
    }
    scratch.run(&["serve", "dots", "--tls-cert", "cert.pem"]).failed_with("--tls-key");
    let plain = ["serve", "dots", "--public-url", "http://example.com/"];
    scratch.run(&[&plain[..], &FILES].concat()).failed_with("plain HTTP address");
}

#[test]
fn a_lone_rendezvous_takes_peers_over_tls() {
    let secure = Secure::start(Scratch::new(), &["rendezvous"]);
    let url = "wss://localhost/_tickroom/rendezvous";
    let present = |name: u8| {
        let mut socket = tungstenite::client(url, secure.connect()).unwrap().0;
        socket.send(Message::binary([&[1; 16][..], &[name; 6]].concat())).unwrap();
        let mut news: Value = serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap();
        (news["present"].take(), socket)
    };
    let (nobody, _first) = present(0xa);
    assert_eq!([nobody, present(0xb).0], [json!([]), json!(["0a0a0a0a0a0a"])]);
}

#[cfg(unix)]
#[test]
fn a_socket_is_passed_on_to_the_node_that_has_its_room() {
    let postgres = crate::cluster::Postgres::start();
    let options = ["--database", &postgres.url, "--silence-timeout", "600"];
    let [one, other] = [(); 2].map(|()| Secure::serve(noisy(), &options));
    // Whichever node has the room, one of each pair is passed on.
    let mut players = [one.join(1), other.join(2)];
    for player in &mut players {
        assert!(take(player, 20) > 300_000);
        ping(player);
    }
    let _again = [other.join(1), one.join(2)];
    assert_eq!(players.map(refusal), ["replaced"; 2]);
}

/// Other systems keep the certificates that they trust elsewhere.
#[cfg(target_os = "linux")]
#[test]
fn load_plays_over_tls_if_it_trusts_the_certificate() {
    let secure = Secure::serve(Scratch::with_games(&["dots"]), &[]);
    let (scratch, port) = (&secure.scratch, secure.address.rsplit(':').next().unwrap());
    let url = format!("https://localhost:{port}/");
    let args = ["load", &url, "--players", "4", "--warmup", "0", "--seconds", "1", "--analogue"];
    scratch.run(&args).failed_with("certificate");

    scratch.write("trusted.pem", scratch.read("cert.pem").trim_start_matches('\u{feff}'));
    let output = scratch.command(&args).env("SSL_CERT_FILE", "trusted.pem").output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && printed.contains("4 seated, 0 failed"), "{printed}");
}

#[test]
fn a_check_does_not_pass_a_site_whose_build_it_cannot_read() {
    let secure = Secure::serve(Scratch::with_games(&["dots"]), &[]);
    let (scratch, port) = (&secure.scratch, secure.address.rsplit(':').next().unwrap());
    scratch.write("dots/tickroom.toml", &format!("public-url = 'https://localhost:{port}/'"));
    for site in ["--live", &format!("--url=https://localhost:{port}/dots/")] {
        scratch.run(&["check", "dots", "--ticks", "100", site]).failed_with("certificate");
    }
}
