//! Sockets that are slow, silent, hasty or wrong.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use socket2::SockRef;
use tickroom_engine::Rows;
use tickroom_room::Refusal;
use tickroom_room::wire::{ClientMessage, MAX_CLIENT_MESSAGE};
use tickroom_server::Config;
use tungstenite::protocol::Role;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::{Message, WebSocket};

use crate::client::{Socket, open_socket, refusal_code};
use crate::fixture::Fixture;

pub const MAKE_NOISE: u16 = 0;
pub const NOTE: u16 = 1;
pub const HANDSHAKE: &[u8] = b"GET /dots/_tickroom/socket HTTP/1.1\r\nHost: localhost\r\n\
    Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

fn fragment(data: Data, payload: &[u8], is_final: bool) -> Message {
    Message::Frame(Frame::message(payload.to_vec(), OpCode::Data(data), is_final))
}

#[test]
fn a_reader_at_a_tenth_of_the_rate_skips_ahead_and_holds_up_nobody() {
    let fixture = Fixture::new();
    let mut slow = fixture.join(1, None);
    SockRef::from(slow.socket.get_ref()).set_recv_buffer_size(16 * 1024).unwrap();
    slow.room();
    let mut fast = fixture.join(2, None);
    fast.room();

    // From here on each snapshot takes 4 kB.
    fast.replica.command(MAKE_NOISE, &Rows { len: 1, ..Rows::default() }).unwrap();
    for _ in 0..40 {
        fast.play(10);
        slow.step();
    }
    assert!(fast.replica.stats().bytes_in > 1_000_000);

    let present = fast.replica.world().tick();
    let before = slow.replica.stats().bytes_in;
    slow.until(|replica| replica.world().tick() >= present);
    // This is all that the server and the kernel held for it, of the megabyte that it missed.
    let backlog = slow.replica.stats().bytes_in - before;
    assert!(backlog < 120_000, "it had to read {backlog} bytes to catch up");
}

#[test]
fn what_is_not_the_protocol_is_refused_before_and_after_the_hello() {
    let offences: [fn(&mut Socket); 6] = [
        |socket| socket.send(vec![0xff; 40].into()).unwrap(),
        |socket| socket.send(Vec::new().into()).unwrap(),
        |socket| socket.send("hello".into()).unwrap(),
        |socket| socket.get_mut().write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap(),
        // Only the header of a 4 GiB frame: the server must not wait for the rest.
        |socket| {
            let header = [0x82, 0xff, 0, 0, 0, 1, 0, 0, 0, 0, 1, 2, 3, 4];
            socket.get_mut().write_all(&header).unwrap();
        },
        // Fragments that each fit, of a message that never ends.
        |socket| {
            let half = [0; MAX_CLIENT_MESSAGE / 2];
            for data in [Data::Binary, Data::Continue, Data::Continue] {
                socket.send(fragment(data, &half, false)).unwrap();
            }
        },
    ];

    let fixture = Fixture::new();
    let mut neighbour = fixture.join(1, Some("den"));
    let codes = ["bad-message"; 4].into_iter().chain(["too-large"; 2]);
    for (offend, code) in offences.into_iter().zip(codes) {
        let mut stranger = open_socket(&fixture);
        offend(&mut stranger);
        assert_eq!(refusal_code(&mut stranger), code);

        let mut player = fixture.join(2, Some("den"));
        player.room();
        offend(&mut player.socket);
        assert_eq!(player.refusal(), code);
    }
    neighbour.play(5);
}

#[test]
fn bytes_sent_with_the_handshake_are_not_lost() {
    let fixture = Fixture::new();
    let (mut hello, mut leave) = (Vec::new(), Vec::new());
    fixture.hello(1, None).encode(&mut hello);
    ClientMessage::encode_leave(&mut leave);

    let mut burst = std::io::Cursor::new(Vec::new());
    burst.write_all(HANDSHAKE).unwrap();
    let mut writer = WebSocket::from_raw_socket(&mut burst, Role::Client, None);
    writer.send(fragment(Data::Binary, &hello[..5], false)).unwrap();
    writer.send(fragment(Data::Continue, &hello[5..], true)).unwrap();
    writer.send(leave.into()).unwrap();

    let mut stream = TcpStream::connect(fixture.server.address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    stream.write_all(burst.get_ref()).unwrap();
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).unwrap();

    // The handshake's answer, a welcome, and the close that the leave asked for.
    let body = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
    let frames = std::io::Cursor::new(answer.split_off(body));
    let mut reader = WebSocket::from_raw_socket(frames, Role::Client, None);
    assert_eq!(reader.read().unwrap().into_data()[0], 8);
    assert!(reader.read().unwrap().is_close());
}

#[test]
fn pings_are_answered_before_and_after_the_hello() {
    let fixture = Fixture::new();
    let mut player = fixture.join(1, None);
    player.room();

    for socket in [&mut open_socket(&fixture), &mut player.socket] {
        socket.send(Message::Ping("there?".into())).unwrap();
        let pong = (0..600).map(|_| socket.read().unwrap()).find(Message::is_pong);
        assert_eq!(pong, Some(Message::Pong("there?".into())));
    }
}

#[test]
fn a_socket_that_sends_no_hello_is_closed() {
    let config = Config { hello_timeout: Duration::from_millis(100), ..Config::default() };
    let fixture = Fixture::with(config);
    assert_eq!(refusal_code(&mut open_socket(&fixture)), "timed-out");
}

#[test]
fn answering_pings_keeps_a_socket_and_silence_loses_it_but_not_the_seat() {
    let config = Config { silence_timeout: Duration::from_millis(1500), ..Config::default() };
    let fixture = Fixture::with(config);
    let mut silent = fixture.join(1, None);
    let place = silent.place();

    // Like a hidden tab, this one sends nothing but pongs.
    let mut hidden = fixture.join(2, None);
    let messages = (0..1200).map(|_| hidden.socket.read().unwrap());
    assert_eq!(messages.filter(Message::is_ping).take(5).count(), 5);

    // Read without the WebSocket, which would answer the ping.
    let mut received = Vec::new();
    silent.socket.get_mut().read_to_end(&mut received).unwrap();
    let mut timed_out = Vec::new();
    Refusal::TimedOut.encode(&mut timed_out);
    assert!(received.windows(timed_out.len()).any(|bytes| bytes == timed_out));
    assert_eq!(fixture.join(1, None).place(), place);
}
