//! Opens sockets on threads of its own, because a handshake blocks and the crowd must not.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use super::line::Line;
use super::target::Target;

/// Over a long round trip it takes several handshakes at once to connect a crowd.
const THREADS: usize = 8;

type Answer = (usize, io::Result<Line>);

pub struct Dialler {
    lines: Vec<Sender<usize>>,
    answers: Receiver<Answer>,
}

impl Dialler {
    pub fn new(target: &Arc<Target>) -> Dialler {
        let (answer, answers) = mpsc::channel();
        let start_line = |_| {
            let (line, callers) = mpsc::channel();
            let (target, answer) = (Arc::clone(target), answer.clone());
            thread::spawn(move || {
                callers.iter().try_for_each(|caller| answer.send((caller, target.connect())))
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
