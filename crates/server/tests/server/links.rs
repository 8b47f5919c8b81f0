//! Honest players on links that stall, go silent, or break while they join.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use socket2::SockRef;
use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Rows, Seat};
use tickroom_room::Replica;
use tickroom_room::wire::MAX_OPEN_COMMANDS;
use tickroom_server::{Config, Limits, clock};
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

use crate::client::{Client, eventually, open_socket};
use crate::fixture::Fixture;
use crate::sockets::{HANDSHAKE, MAKE_NOISE, NOTE};

fn is_away(replica: &Replica, seat: Seat) -> bool {
    replica.world().seat(seat).is_some_and(|seat| seat.row.words[seat::AWAY] != 0)
}

/// Commands run in order, so once this one has had its effect all earlier ones have been read.
fn play_until_heard(player: &mut Client) {
    let quiet = player.replica.stats().bytes_in;
    player.replica.command(MAKE_NOISE, &Rows { len: 1, ..Rows::default() }).unwrap();
    player.until(|replica| replica.stats().bytes_in > quiet + 100_000);
}

#[test]
fn a_link_that_goes_silent_leaves_its_seat_away_and_held() {
    let config = Config { silence_timeout: Duration::from_secs(3), ..Config::default() };
    let fixture = Fixture::with(config);
    let mut silent = fixture.join(1, None);
    let (room, seat) = silent.place();
    let mut friend = fixture.join(2, None);

    friend.until(|replica| is_away(replica, seat));
    friend.play(30);
    assert!(is_away(&friend.replica, seat));

    let mut returned = fixture.join(1, None);
    assert_eq!(returned.place(), (room, seat));
    friend.until(|replica| !is_away(replica, seat));
    assert_eq!(friend.replica.world().seats().count(), 2);
}

#[test]
fn a_stall_that_delivers_ten_seconds_of_input_at_once_is_no_offence() {
    let fixture = Fixture::new();
    let mut player = fixture.join(1, None);
    player.room();

    // The stick moves on every tick, and nothing that the replica sends gets through.
    let mut held_up: Vec<Message> = Vec::new();
    while held_up.len() < 10 * 60 {
        if let Message::Binary(message) = player.socket.read().unwrap() {
            player.replica.handle_message(clock::now(), &message);
        }
        player.replica.set_input(clock::now(), &[(held_up.len() % 20) as f64 / 20.0, 0.0]);
        let mut message = Vec::new();
        while player.replica.poll_transmit(&mut message) {
            held_up.push(std::mem::take(&mut message).into());
        }
    }

    held_up.into_iter().for_each(|message| player.socket.write(message).unwrap());
    player.socket.flush().unwrap();
    play_until_heard(&mut player);
    player.until(|replica| replica.stats().lead.0 > 0);
}

#[test]
fn every_command_that_may_be_open_can_be_sent_at_once_at_nearly_the_largest_size() {
    let fixture = Fixture::new();
    let mut player = fixture.join(1, None);
    player.room();

    let text = Rows { len: 60_000, words: vec![u32::from('a'); 60_000], lists: Vec::new() };
    let note = Rows { len: 1, words: Vec::new(), lists: vec![text] };
    for _ in 0..MAX_OPEN_COMMANDS {
        player.replica.command(NOTE, &note).unwrap();
    }
    play_until_heard(&mut player);
}

/// Sends `bytes` and hangs up: politely, or with a reset that the server may see at any point.
fn send_and_vanish(fixture: &Fixture, bytes: &[u8], reset: bool) {
    let mut stream = TcpStream::connect(fixture.server.address()).unwrap();
    SockRef::from(&stream).set_linger(reset.then_some(Duration::ZERO)).unwrap();
    stream.write_all(bytes).unwrap();
}

fn framed_hello(fixture: &Fixture, guest: usize) -> Vec<u8> {
    let mut hello = Vec::new();
    fixture.hello(guest, Some("den")).encode(&mut hello);
    let mut writer =
        WebSocket::from_raw_socket(std::io::Cursor::new(Vec::new()), Role::Client, None);
    writer.send(hello.into()).unwrap();
    writer.get_ref().get_ref().clone()
}

#[test]
fn a_disconnect_at_any_stage_of_joining_leaves_no_ghost() {
    const SOCKETS: usize = 20;
    let fixture = Fixture::with(Config {
        limits: Limits { sockets: SOCKETS, ..Limits::default() },
        ..Config::default()
    });
    let mut friend = fixture.join(1, Some("den"));
    friend.room();
    let hello = framed_hello(&fixture, 2);
    let whole = [HANDSHAKE, &hello].concat();

    // Short of a whole hello, nobody has been here.
    for length in [0, 20, HANDSHAKE.len(), HANDSHAKE.len() + 1, whole.len() - 1] {
        send_and_vanish(&fixture, &whole[..length], false);
        send_and_vanish(&fixture, &whole[..length], true);
        friend.play(3);
        assert_eq!(friend.replica.world().seats().count(), 1, "after {length} bytes");
    }

    // From there on it is one seat that is away, however often and whenever the link breaks.
    send_and_vanish(&fixture, &whole, false);
    send_and_vanish(&fixture, &whole, true);
    for messages_read in 0..3 {
        let mut socket = open_socket(&fixture);
        socket.get_mut().write_all(&hello).unwrap();
        (0..messages_read).for_each(|_| drop(socket.read()));
        drop(socket);
        friend.play(3);
    }
    let mut returned = fixture.join(2, Some("den"));
    let (_, seat) = returned.place();
    drop(returned);
    friend.until(|replica| is_away(replica, seat));
    assert_eq!(friend.replica.world().seats().count(), 2);

    // Neither a place in the room nor a place among the sockets is left reserved.
    let mut returned = fixture.join(2, Some("den"));
    returned.room();
    returned.leave();
    friend.until_seated(1);
    let sit = |guest| {
        let room = (guest < 5).then_some("den");
        eventually(|| fixture.join(guest, room).unless_refused())
    };
    let _others: Vec<Client> = (3..).take(SOCKETS - 1).map(sit).collect();
    friend.until_seated(3);
}
