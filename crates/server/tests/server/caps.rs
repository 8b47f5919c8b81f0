//! Each cap on peers, the code that it refuses with, and the honest traffic that it lets through.
//!
//! Every connection is on loopback. Other addresses are only text in `X-Forwarded-For`.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use tickroom_room::Status;
use tickroom_room::wire::{Hello, InputFrame};
use tickroom_server::{Config, Limits, Release};
use tungstenite::Message;
use tungstenite::client::IntoClientRequest;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};

use crate::client::{Client, PATIENCE, Socket, eventually, open_socket, refusal_code};
use crate::fixture::Fixture;

/// The defaults, with loopback capped like any other address.
fn limits() -> Limits {
    Limits { exempt: Vec::new(), ..Limits::default() }
}

fn behind_proxy() -> Limits {
    Limits { trusted_proxies: vec!["127.0.0.1/32".parse().unwrap()], ..limits() }
}

fn serve(limits: Limits) -> Fixture {
    Fixture::with(Config { limits, ..Config::default() })
}

fn connect(fixture: &Fixture) -> TcpStream {
    let stream = TcpStream::connect(fixture.server.address()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn socket_with(fixture: &Fixture, header: &'static str, value: &str) -> Socket {
    let url = format!("ws://{}/dots/_tickroom/socket", fixture.server.address());
    let mut request = url.into_client_request().unwrap();
    request.headers_mut().insert(header, value.parse().unwrap());
    tungstenite::client(request, connect(fixture)).unwrap().0
}

fn join_from(fixture: &Fixture, guest: usize, forwarded_for: &str) -> Client {
    let socket = socket_with(fixture, "x-forwarded-for", forwarded_for);
    Client::greet_on(socket, fixture, fixture.hello(guest, None))
}

/// All that the server sends before it closes the connection.
fn rest_of(mut stream: TcpStream) -> String {
    let mut answer = Vec::new();
    if let Err(error) = stream.read_to_end(&mut answer) {
        assert_eq!(error.kind(), ErrorKind::ConnectionReset);
    }
    String::from_utf8_lossy(&answer).into_owned()
}

fn ask_for_page(fixture: &Fixture) -> String {
    let mut stream = connect(fixture);
    stream.write_all(b"GET /dots/ HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    rest_of(stream)
}

/// An input frame with no entries, which a room accepts any number of.
fn empty_input(fixture: &Fixture, player: &Client) -> Message {
    let (epoch, mut frame) = (player.replica.welcome().unwrap().epoch, Vec::new());
    InputFrame::encode(&fixture.build.schema.input, (epoch, None), &[], &mut frame);
    frame.into()
}

fn flood(socket: &mut Socket, message: &Message, count: usize) {
    (0..count).for_each(|_| socket.write(message.clone()).unwrap());
    socket.flush().unwrap();
}

#[test]
fn a_message_over_the_cap_is_too_large_and_one_at_the_cap_is_read() {
    let fixture = serve(Limits { message_bytes: 512, ..limits() });
    for (length, code) in [(512, "bad-message"), (513, "too-large")] {
        let mut player = fixture.join(1, None);
        player.room();
        player.socket.send(vec![0xff; length].into()).unwrap();
        assert_eq!(player.refusal(), code);
    }
}

#[test]
fn a_flood_of_messages_is_too_fast_and_costs_only_its_own_socket() {
    let fixture = Fixture::new();
    let mut neighbour = fixture.join(1, Some("den"));
    let mut flooder = fixture.join(2, Some("den"));
    let place = flooder.place();

    let input = empty_input(&fixture, &flooder);
    flood(&mut flooder.socket, &input, 12_000);
    assert_eq!(flooder.refusal(), "too-fast");
    neighbour.play(5);
    assert_eq!(fixture.join(2, Some("den")).place(), place);
}

#[test]
fn frames_that_are_no_message_count_before_and_after_the_hello() {
    let fragment = |data| Message::Frame(Frame::message(Vec::new(), OpCode::Data(data), false));
    let (one, burst) = (1.try_into().unwrap(), Duration::from_secs(200));
    let few_messages = Limits { messages_per_second: one, burst, ..limits() };
    let few_bytes = Limits { bytes_per_second: one, burst, ..limits() };

    for (limits, first, rest) in [
        (few_messages, Message::Ping("".into()), Message::Pong("".into())),
        (few_bytes, fragment(Data::Binary), fragment(Data::Continue)),
    ] {
        let fixture = serve(limits);
        let mut player = fixture.join(1, None);
        player.room();
        for socket in [&mut open_socket(&fixture), &mut player.socket] {
            socket.write(first.clone()).unwrap();
            flood(socket, &rest, 400);
            assert_eq!(refusal_code(socket), "too-fast");
        }
    }
}

#[test]
fn connections_that_never_upgrade_count_and_a_closed_one_frees_its_place() {
    let roomy = Limits { header_timeout: 2 * PATIENCE, ..limits() };
    for (limits, code, status) in [
        (Limits { sockets_per_address: 2, ..roomy.clone() }, "too-many-sockets", 429),
        (Limits { sockets: 2, ..roomy }, "server-full", 503),
    ] {
        let fixture = serve(limits);
        let mut player = fixture.join(1, None);
        player.room();
        let idle = connect(&fixture);

        assert_eq!(fixture.join(2, None).refusal(), code);
        let answer = ask_for_page(&fixture);
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{answer}");
        assert!(answer.contains(&format!("\r\n\r\n{code}: ")), "{answer}");
        player.play(5);

        drop(idle);
        let _second = eventually(|| fixture.join(2, None).unless_refused());
        drop(player);
        eventually(|| fixture.join(3, None).unless_refused());
    }
}

#[test]
fn far_beyond_the_cap_connections_are_closed_unanswered() {
    let fixture =
        serve(Limits { sockets_per_address: 1, header_timeout: 2 * PATIENCE, ..limits() });
    let _idle: Vec<TcpStream> = (0..65).map(|_| connect(&fixture)).collect();
    assert_eq!(rest_of(connect(&fixture)), "");
}

#[test]
fn absent_and_dripping_headers_lose_the_connection() {
    let fixture = serve(Limits { header_timeout: Duration::from_millis(200), ..limits() });
    assert_eq!(rest_of(connect(&fixture)), "");

    // One byte for each read that times out, so it is never idle for as long as the limit.
    let mut dripping = connect(&fixture);
    dripping.set_read_timeout(Some(Duration::from_millis(20))).unwrap();
    dripping.write_all(b"GET /dots/ HTTP/1.1\r\nPadding: ").unwrap();
    eventually(|| {
        let is_over = dripping.write_all(b"x").is_err() || dripping.read(&mut [0]).is_ok();
        is_over.then_some(())
    });
}

#[test]
fn headers_just_over_the_cap_are_refused() {
    let fixture = Fixture::new();
    let mut stream = connect(&fixture);
    let request = format!("GET /dots/ HTTP/1.1\r\nPadding: {}\r\n\r\n", "x".repeat(64 * 1024));
    stream.write_all(request.as_bytes()).unwrap();
    let answer = rest_of(stream);
    // Closing with input unread is a reset, which may overtake the answer.
    assert!(answer.is_empty() || answer.starts_with("HTTP/1.1 431"), "{answer}");
}

#[test]
fn only_new_guests_are_counted() {
    let fixture = serve(Limits { guests_per_minute: 1.try_into().unwrap(), ..limits() });
    let mut first = fixture.join(1, Some("den"));
    first.room();
    assert_eq!(fixture.join(2, None).refusal(), "too-many-guests");
    assert_eq!(fixture.watch(Some("den")).refusal(), "too-many-guests");
    let pretender = Hello { resume: Some(1), ..fixture.hello(2, Some("den")) };
    assert_eq!(Client::greet(&fixture, pretender).refusal(), "too-many-guests");

    first.leave();
    assert_eq!(fixture.join(1, Some("attic")).room(), "attic");
}

#[test]
fn behind_a_trusted_proxy_each_forwarded_address_has_its_own_caps() {
    let one_guest = Limits { guests_per_minute: 1.try_into().unwrap(), ..behind_proxy() };
    let one_socket = Limits { sockets_per_address: 1, ..behind_proxy() };
    for (limits, code) in [(one_guest, "too-many-guests"), (one_socket, "too-many-sockets")] {
        let fixture = serve(limits);
        let visits = [
            ("192.0.2.1", true),
            ("192.0.2.2", true),
            ("192.0.2.3, 192.0.2.1", false),
            ("2001:db8:0:1::1", true),
            ("2001:db8:0:1::2", false),
            ("2001:db8:0:2::1", true),
        ];
        let mut seated = Vec::new();
        for (guest, (address, is_welcome)) in visits.into_iter().enumerate() {
            let mut client = join_from(&fixture, guest, address);
            if is_welcome {
                client.room();
                seated.push(client);
            } else {
                assert_eq!(client.refusal(), code, "{address}");
            }
        }
    }
}

#[test]
fn a_forwarded_address_from_anyone_else_is_ignored() {
    let trusted_proxies = vec!["192.0.2.0/24".parse().unwrap()];
    let fixture =
        serve(Limits { guests_per_minute: 1.try_into().unwrap(), trusted_proxies, ..limits() });
    join_from(&fixture, 1, "198.51.100.1").room();
    assert_eq!(join_from(&fixture, 2, "198.51.100.2").refusal(), "too-many-guests");
}

#[test]
fn by_default_loopback_has_no_caps_but_what_a_proxy_there_forwards_does() {
    let (guests_per_minute, exempt) = (1.try_into().unwrap(), Limits::default().exempt);
    let fixture = serve(Limits { guests_per_minute, exempt, ..behind_proxy() });
    (1..4).for_each(|guest| drop(fixture.join(guest, None).room()));
    join_from(&fixture, 4, "192.0.2.1").room();
    assert_eq!(join_from(&fixture, 5, "192.0.2.1").refusal(), "too-many-guests");
}

#[test]
fn a_page_on_another_site_can_read_why_it_gets_no_seat() {
    let allowed_origins = vec!["https://view.example".parse().unwrap()];
    let fixture = Fixture::with(Config { allowed_origins, ..Config::default() });
    let own = format!("http://{}", fixture.server.address());
    for (origin, expected) in [
        (&*own, Ok("den")),
        ("https://view.example", Ok("den")),
        ("http://view.example", Err("bad-origin")),
        ("https://other.example", Err("bad-origin")),
        ("http://127.0.0.1:1", Err("bad-origin")),
        ("null", Err("bad-origin")),
    ] {
        let socket = socket_with(&fixture, "origin", origin);
        let outcome = Client::greet_on(socket, &fixture, fixture.hello(1, Some("den"))).outcome();
        assert_eq!(outcome.as_deref().map_err(String::as_str), expected, "{origin}");
    }
}

#[test]
fn a_school_behind_one_address_joins_and_reconnects_together() {
    const PUPILS: usize = 1000;
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    // Nobody reads while the others join, so nobody answers a ping.
    let config = Config { limits: limits(), silence_timeout: 10 * PATIENCE, ..Config::default() };
    let fixture = Fixture::serving(config, 2, Release::new);

    let mut pupils: Vec<Client> = (0..PUPILS).map(|guest| fixture.join(guest, None)).collect();
    let places: Vec<_> = pupils.iter_mut().map(Client::place).collect();

    // The old sockets stay open, as they do when it is the school's link that failed.
    let come_back = |(guest, pupil): (usize, &Client)| {
        let welcome = pupil.replica.welcome().unwrap();
        let hello = fixture.hello(guest, Some(&welcome.room));
        Client::greet(&fixture, Hello { resume: Some(welcome.session), ..hello })
    };
    let mut returned: Vec<Client> = pupils.iter().enumerate().map(come_back).collect();
    for (pupil, place) in returned.iter_mut().zip(places) {
        assert_eq!(pupil.place(), place);
        assert_eq!(*pupil.replica.status(), Status::Playing);
    }
}
