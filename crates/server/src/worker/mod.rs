//! The threads that run rooms, as the rest of the server sees them: a mailbox and a load each.

mod phases;
mod room;
mod thread;

use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use tickroom_room::{Joiner, Refusal};

use self::phases::Phases;
use self::thread::Worker;
use crate::directory::RoomId;
use crate::lobby::Lobby;
use crate::log::Log;
use crate::socket::Socket;

/// The interpreter recurses on this stack. Only the part that is used takes memory.
const STACK_BYTES: usize = 16 << 20;

/// A room costs about as much as this many sockets, before anyone is in it.
const ROOM_WEIGHT: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WorkerId(usize);

enum Mail {
    Open { room: RoomId, name: String, lobby: Arc<Lobby>, load: Load },
    Join { room: RoomId, arrival: Box<Arrival> },
    End { room: RoomId, refusal: Refusal },
    Stop,
}

struct Arrival {
    joiner: Joiner,
    socket: Socket,
    load: Load,
}

/// A share of a worker's load. It counts from when it is posted until it is dropped, so a burst
/// of new rooms spreads out before any of them has run.
struct Load {
    total: Arc<AtomicUsize>,
    weight: usize,
}

impl Drop for Load {
    fn drop(&mut self) {
        self.total.fetch_sub(self.weight, Ordering::Relaxed);
    }
}

struct Mailbox {
    sender: mpsc::Sender<Mail>,
    load: Arc<AtomicUsize>,
}

#[derive(Clone)]
pub(crate) struct Workers(Arc<[Mailbox]>);

impl Workers {
    /// Returns the threads too. They end after [`Workers::stop`].
    pub fn start(count: NonZeroUsize) -> io::Result<(Workers, Vec<JoinHandle<()>>)> {
        let (log, log_thread) = Log::start()?;
        let mut threads = vec![log_thread];
        let mut mailboxes = Vec::new();
        for index in 0..count.get() {
            let (sender, mail) = mpsc::channel();
            let (phases, log) = (Phases::of_worker(index, count), log.clone());
            let thread = std::thread::Builder::new()
                .name(format!("worker-{index}"))
                .stack_size(STACK_BYTES)
                .spawn(move || Worker::new(phases, log).run(&mail))?;
            threads.push(thread);
            mailboxes.push(Mailbox { sender, load: Arc::default() });
        }
        Ok((Workers(mailboxes.into()), threads))
    }

    pub fn least_loaded(&self) -> WorkerId {
        let load = |index: &usize| self.0[*index].load.load(Ordering::Relaxed);
        WorkerId((0..self.0.len()).min_by_key(load).expect("there is at least one worker"))
    }

    pub fn open(&self, worker: WorkerId, room: RoomId, name: String, lobby: Arc<Lobby>) {
        let load = self.add_load(worker, ROOM_WEIGHT);
        self.post(worker, Mail::Open { room, name, lobby, load });
    }

    pub fn join(&self, worker: WorkerId, room: RoomId, joiner: Joiner, socket: Socket) {
        let arrival = Box::new(Arrival { joiner, socket, load: self.add_load(worker, 1) });
        self.post(worker, Mail::Join { room, arrival });
    }

    pub fn end(&self, worker: WorkerId, room: RoomId, refusal: Refusal) {
        self.post(worker, Mail::End { room, refusal });
    }

    pub fn stop(&self) {
        for index in 0..self.0.len() {
            self.post(WorkerId(index), Mail::Stop);
        }
    }

    fn add_load(&self, worker: WorkerId, weight: usize) -> Load {
        let total = Arc::clone(&self.0[worker.0].load);
        total.fetch_add(weight, Ordering::Relaxed);
        Load { total, weight }
    }

    fn post(&self, worker: WorkerId, mail: Mail) {
        // This fails only once the server has stopped, and dropping the mail closes its socket.
        self.0[worker.0].sender.send(mail).ok();
    }
}
