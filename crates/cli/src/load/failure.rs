//! Why a player is out of the game.

use std::fmt;
use std::io::{self, ErrorKind};

use tickroom_room::Refusal;
use tickroom_server::printable;

/// `EMFILE` on Linux and macOS, and `WSAEMFILE` on Windows.
const OUT_OF_DESCRIPTORS: [i32; 2] = [24, 10024];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// The client could not make sense of what the server sent.
    Undecodable,
    /// This machine has no descriptor or no port for another socket.
    Exhausted(String),
    Other(String),
}

impl Failure {
    pub fn of_dial(error: &io::Error) -> Failure {
        let is_ours = error.kind() == ErrorKind::AddrNotAvailable
            || error.raw_os_error().is_some_and(|code| OUT_OF_DESCRIPTORS.contains(&code));
        if is_ours {
            Failure::Exhausted(error.to_string())
        } else {
            Failure::Other(format!("cannot connect: {error}"))
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Undecodable => write!(f, "a message could not be decoded"),
            Failure::Exhausted(error) => {
                write!(f, "this machine can open no more sockets: {error}")
            }
            Failure::Other(reason) => write!(f, "{reason}"),
        }
    }
}

/// The text may be the server's, and is bound for a terminal.
pub fn describe(refusal: &Refusal) -> String {
    printable(&format!("{}: {refusal}", refusal.code()))
}
