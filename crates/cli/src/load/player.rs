//! One simulated player: a real replica, a real socket, and hands on the controls.

use std::io::ErrorKind;
use std::time::Duration;

use mio::net::TcpStream;
use tickroom_engine::DVec3;
use tickroom_room::{Refusal, Replica, Status, Time};
use tickroom_server::clock;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Bytes, Error, Message, WebSocket};

use super::hands::Hands;

/// tungstenite clears its whole buffer before each read, and the default is 128 KiB.
const READ_BUFFER_BYTES: usize = 4096;

pub struct Player {
    pub replica: Replica,
    pub inputs_sent: u64,
    /// How often it has lost its connection and come back.
    pub reconnects: u64,
    /// When the agenda next wakes this player.
    pub wake_at: Option<Time>,
    line: Line,
    lost_at: Option<Time>,
    hands: Hands,
}

enum Line {
    Open(Box<WebSocket<TcpStream>>),
    Dialling,
    Down,
}

/// Why a player is out of the game.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// The replica could not make sense of what the server sent.
    Undecodable,
    Other(String),
}

impl Player {
    pub fn new(stream: TcpStream, replica: Replica, hands: Hands) -> Player {
        let line = Line::open(stream);
        Player { replica, inputs_sent: 0, reconnects: 0, wake_at: None, line, lost_at: None, hands }
    }

    pub fn is_seated(&self) -> bool {
        matches!(self.replica.status(), Status::Playing)
    }

    pub fn body_position(&self) -> Option<DVec3> {
        Some(self.replica.world().body(self.replica.seat()?)?.pos())
    }

    pub fn due_at(&self) -> Time {
        self.replica.next_update_at().min(self.hands.turn_at())
    }

    pub fn receive(&mut self, now: Time) {
        while let Line::Open(socket) = &mut self.line {
            match socket.read() {
                Ok(Message::Binary(message)) => self.replica.handle_message(now, &message),
                Err(error) if is_blocked(&error) => return,
                Ok(Message::Close(_)) | Err(_) => self.hang_up(now),
                Ok(_) => {}
            }
        }
    }

    pub fn act(&mut self, now: Time, message: &mut Vec<u8>) {
        self.hands.advance(now);
        self.replica.update(now, &mut ());
        let sent = self.transmit(now, message);
        if sent > 0 && self.is_seated() {
            self.inputs_sent += sent;
            self.hands.frame_sent();
        }
        self.replica.set_input(now, self.hands.values());
    }

    /// Gives up the seat, so that the next run does not find it held.
    pub fn leave(&mut self, now: Time, message: &mut Vec<u8>) {
        self.replica.leave();
        self.transmit(now, message);
    }

    /// True when the player is to be given a new socket, by [`Player::handle_answer`].
    pub fn poll_dial(&mut self, now: Time) -> bool {
        let dials = self.replica.poll_reconnect(now) && !matches!(self.line, Line::Dialling);
        if dials {
            self.line = Line::Dialling;
        }
        dials
    }

    pub fn handle_answer(&mut self, now: Time, stream: Option<TcpStream>) {
        let Some(stream) = stream else { return self.hang_up(now) };
        self.line = Line::open(stream);
        self.replica.handle_connect(now);
    }

    /// Follows the replica's status. A browser would try for ever; this gives up after `patience`.
    pub fn check(&mut self, now: Time, patience: Duration) -> Result<(), Failure> {
        match self.replica.status() {
            Status::Closed(Some(Refusal::BadMessage)) => Err(Failure::Undecodable),
            Status::Closed(Some(refusal)) => Err(Failure::Other(describe(refusal))),
            Status::Closed(None) if matches!(self.line, Line::Open(_)) => Ok(()),
            Status::Closed(None) => Err(Failure::Other("left".into())),
            Status::Reconnecting(reason) => {
                if clock::between(*self.lost_at.get_or_insert(now), now) < patience {
                    return Ok(());
                }
                Err(Failure::Other(format!("gave up reconnecting after {}", describe(reason))))
            }
            Status::Connecting | Status::Playing | Status::Watching => {
                self.reconnects += u64::from(self.lost_at.take().is_some());
                Ok(())
            }
        }
    }

    /// Returns how many messages it sent.
    fn transmit(&mut self, now: Time, message: &mut Vec<u8>) -> u64 {
        let Line::Open(socket) = &mut self.line else { return 0 };
        let is_fatal = |result: Result<(), Error>| result.is_err_and(|error| !is_blocked(&error));
        let (mut sent, mut broken) = (0, false);
        message.clear();
        while self.replica.poll_transmit(message) {
            sent += 1;
            broken |= is_fatal(socket.write(Message::Binary(Bytes::copy_from_slice(message))));
            message.clear();
        }
        if broken || is_fatal(socket.flush()) {
            // A refusal may be waiting, and it says more than a failed write.
            self.receive(now);
            self.hang_up(now);
        }
        sent
    }

    fn hang_up(&mut self, now: Time) {
        self.line = Line::Down;
        self.replica.handle_disconnect(now);
    }
}

impl Line {
    fn open(stream: TcpStream) -> Line {
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        Line::Open(Box::new(WebSocket::from_raw_socket(stream, Role::Client, Some(config))))
    }
}

/// The text may be the server's, and is bound for a terminal.
fn describe(refusal: &Refusal) -> String {
    format!("{}: {}", refusal.code().escape_debug(), refusal.to_string().escape_debug())
}

fn is_blocked(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
}
