//! `tickroom rendezvous`, and the one in `serve`.

use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tickroom_room::Refusal;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use crate::support::{Running, Scratch};

const SITE: &str = "https://game.test";

pub struct Guest(WebSocket<TcpStream>);

impl Guest {
    /// `host` is an address and a port.
    fn from_site(host: &str, origin: &str, topic: u8, name: u8) -> Guest {
        let mut request =
            format!("ws://{host}/_tickroom/rendezvous").into_client_request().unwrap();
        request.headers_mut().insert("origin", origin.parse().unwrap());
        let stream = TcpStream::connect(host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        let mut guest = Guest(tungstenite::client(request, stream).unwrap().0);
        guest.send([&[topic; 16][..], &[name; 6]].concat());
        guest
    }

    /// Also returns who is there.
    pub fn join(host: &str, topic: u8, name: u8) -> (Guest, Value) {
        let mut guest = Guest::from_site(host, SITE, topic, name);
        let present = guest.news()["present"].take();
        (guest, present)
    }

    pub fn send(&mut self, bytes: Vec<u8>) {
        // A socket that has been refused may be closed already.
        self.0.send(Message::binary(bytes)).ok();
    }

    pub fn read(&mut self) -> Message {
        std::iter::repeat_with(|| self.0.read().unwrap())
            .find(|it| *it != Message::text("{}"))
            .unwrap()
    }

    fn news(&mut self) -> Value {
        serde_json::from_slice(&self.read().into_data()).unwrap()
    }

    fn refusal(&mut self) -> String {
        Refusal::decode(&self.read().into_data()).unwrap().code().into()
    }
}

pub fn parcel(to: u8, bytes: &[u8]) -> Vec<u8> {
    [&[to; 6][..], &(bytes.len() as u16).to_be_bytes(), bytes].concat()
}

fn start(scratch: &Scratch, args: &[&str]) -> (Running, String) {
    let running =
        scratch.start(&[args, &["--listen", "127.0.0.1:0", "--allow-origin", SITE]].concat());
    let host = running.stdout.next_with("http://").split('/').nth(2).unwrap().trim().into();
    (running, host)
}

#[test]
fn it_passes_parcels_on_within_a_topic_and_tells_who_comes_and_goes() {
    let scratch = Scratch::with_games(&["dots"]);
    for command in [&["rendezvous"][..], &["serve", "dots"]] {
        let (_running, host) = start(&scratch, command);
        let [(mut ada, _), (mut bob, others), (mut eve, nobody)] =
            [(1, 0xa), (1, 0xb), (2, 0xe)].map(|(topic, name)| Guest::join(&host, topic, name));
        assert_eq!([others, nobody], [json!(["0a0a0a0a0a0a"]), json!([])]);
        assert_eq!(ada.news()["joined"], "0b0b0b0b0b0b");

        eve.send([parcel(0xa, b"astray"), parcel(0xe, b"back")].concat());
        eve.read();
        bob.send([parcel(0xa, b"one"), parcel(0xc, b"lost"), parcel(0xa, b"two")].concat());
        for word in [b"one", b"two"] {
            assert_eq!(ada.read().into_data(), [&[0xb; 6][..], word].concat());
        }
        drop(bob);
        assert_eq!(ada.news()["left"], "0b0b0b0b0b0b");
    }
}

#[test]
fn it_holds_peers_to_its_limits() {
    let scratch = Scratch::new();
    let (_running, host) =
        start(&scratch, &["rendezvous", "--messages-per-second", "5", "--burst-seconds", "1"]);
    assert_eq!(Guest::from_site(&host, "https://other.test", 1, 1).refusal(), "bad-origin");
    for (messages, code) in [
        (vec![vec![0; 70_000]], "too-large"),
        (vec![parcel(9, b"hi"); 50], "too-fast"),
        (vec![parcel(9, b"hi")[..9].to_vec()], "bad-message"),
    ] {
        let mut guest = Guest::join(&host, code.len() as u8, 1).0;
        messages.into_iter().for_each(|message| guest.send(message));
        assert_eq!(guest.refusal(), code);
    }
    let _crowd = Vec::from_iter((0..32).map(|name| Guest::join(&host, 3, name)));
    assert_eq!(Guest::from_site(&host, SITE, 3, 99).refusal(), "room-full");
}
