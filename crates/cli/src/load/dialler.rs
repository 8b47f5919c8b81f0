//! Opens sockets on threads of its own, because a handshake blocks and the crowd must not.

use std::net::TcpStream;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use super::target::Target;

/// Over a long round trip it takes several handshakes at once to connect a crowd.
const THREADS: usize = 8;
/// Enough that a busy crowd, which seldom looks, is not kept waiting; and so few that no socket waits
/// for its hello until the server gives up on it.
const MOST_UNCLAIMED: usize = 256;

type Answer = (usize, Result<TcpStream, String>);

pub struct Dialler {
    lines: Vec<Sender<usize>>,
    answers: Receiver<Answer>,
}

impl Dialler {
    pub fn new(target: &Arc<Target>) -> Dialler {
        let (answer, answers) = mpsc::sync_channel(MOST_UNCLAIMED);
        let start_line = |_| {
            let (line, callers) = mpsc::channel();
            let (target, answer) = (Arc::clone(target), answer.clone());
            thread::spawn(move || {
                let connect = || target.connect().map_err(|error| error.to_string());
                callers.iter().try_for_each(|caller| answer.send((caller, connect())))
            });
            line
        };
        Dialler { lines: (0..THREADS).map(start_line).collect(), answers }
    }

    /// Asks for one socket, whose answer will carry the number `caller`.
    pub fn dial(&self, caller: usize) {
        self.lines[caller % THREADS].send(caller).expect("the threads outlive the dialler");
    }

    pub fn poll_answer(&self) -> Option<Answer> {
        self.answers.try_recv().ok()
    }
}
