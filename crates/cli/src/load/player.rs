//! One simulated player: a real replica, a real socket, and hands on the controls.

use std::io::ErrorKind;

use mio::net::TcpStream;
use tickroom_engine::DVec3;
use tickroom_room::{Refusal, Replica, Status, Time};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Bytes, Error, Message, WebSocket};

use super::hands::Hands;

/// tungstenite clears its whole buffer before each read, and the default is 128 KiB.
const READ_BUFFER_BYTES: usize = 4096;

pub struct Player {
    pub replica: Replica,
    /// Messages sent, which once it is seated are all input frames.
    pub frames_sent: u64,
    /// When the agenda next wakes this player.
    pub wake_at: Option<Time>,
    socket: WebSocket<TcpStream>,
    hands: Hands,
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
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let socket = WebSocket::from_raw_socket(stream, Role::Client, Some(config));
        Player { replica, frames_sent: 0, wake_at: None, socket, hands }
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

    pub fn receive(&mut self, now: Time) -> Result<(), Failure> {
        loop {
            match self.socket.read() {
                Ok(Message::Binary(message)) => {
                    self.replica.handle_message(now, &message);
                    self.check_status()?;
                }
                Ok(Message::Close(_)) => return Err(Failure::Other("the server hung up".into())),
                Ok(_) => {}
                Err(error) => return unless_blocked(error),
            }
        }
    }

    pub fn act(&mut self, now: Time, message: &mut Vec<u8>) -> Result<(), Failure> {
        self.hands.advance(now);
        self.replica.update(now, &mut ());
        let sent_before = self.frames_sent;
        self.transmit(message)?;
        if self.frames_sent > sent_before {
            self.hands.frame_sent();
        }
        self.replica.set_input(now, self.hands.values());
        Ok(())
    }

    /// Gives up the seat, so that the next run does not find it held.
    pub fn leave(&mut self, message: &mut Vec<u8>) -> Result<(), Failure> {
        self.replica.leave();
        self.transmit(message)
    }

    fn transmit(&mut self, message: &mut Vec<u8>) -> Result<(), Failure> {
        message.clear();
        while self.replica.poll_transmit(message) {
            self.frames_sent += 1;
            let frame = Message::Binary(Bytes::copy_from_slice(message));
            self.socket.write(frame).or_else(unless_blocked)?;
            message.clear();
        }
        self.socket.flush().or_else(unless_blocked)
    }

    fn check_status(&self) -> Result<(), Failure> {
        match self.replica.status() {
            Status::Closed(Some(Refusal::Received { code, message })) => {
                let (code, message) = (code.escape_debug(), message.escape_debug());
                Err(Failure::Other(format!("{code}: {message}")))
            }
            Status::Closed(Some(_)) => Err(Failure::Undecodable),
            _ => Ok(()),
        }
    }
}

fn unless_blocked(error: Error) -> Result<(), Failure> {
    match error {
        Error::Io(error) if error.kind() == ErrorKind::WouldBlock => Ok(()),
        error => Err(Failure::Other(format!("the connection broke: {error}"))),
    }
}
