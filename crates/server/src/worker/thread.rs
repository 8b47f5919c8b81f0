//! One worker's loop: sleep until a room is due or mail comes, and give each due room its turn.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use tickroom_room::{Refusal, Time};

use super::phases::Phases;
use super::room::{Next, Room, Tools};
use super::{Arrival, Load, Mail};
use crate::clock;
use crate::directory::RoomId;
use crate::lobby::Lobby;
use crate::log::{Level, Log};
use crate::socket::Buffers;

/// A room that is behind may catch up for at least this long before the next has its turn.
const LEAST_TURN_SLICE: Duration = Duration::from_millis(2);

/// How long a burst of joins may keep due rooms waiting.
const MAIL_SLICE: Duration = Duration::from_millis(2);

const PANICKED: &str = "the room ended because of a bug in Tickroom; please report the panic above";

pub(super) struct Worker {
    rooms: HashMap<RoomId, Box<Room>>,
    /// One entry a room. That of a room which has ended is dropped when it comes due.
    agenda: BinaryHeap<Reverse<(Time, RoomId)>>,
    due: Vec<RoomId>,
    phases: Phases,
    tools: Tools,
}

impl Worker {
    pub fn new(phases: Phases, log: Log) -> Worker {
        Worker {
            rooms: HashMap::new(),
            agenda: BinaryHeap::new(),
            due: Vec::new(),
            phases,
            tools: Tools { buffers: Buffers::new(), log },
        }
    }

    pub fn run(mut self, mailbox: &Receiver<Mail>) {
        loop {
            self.run_due_rooms();

            let wait = match self.agenda.peek() {
                Some(Reverse((due_at, _))) => clock::between(clock::now(), *due_at),
                None => Duration::MAX,
            };
            let first = match mailbox.recv_timeout(wait) {
                Ok(mail) => mail,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let slice_end = clock::after(clock::now(), MAIL_SLICE);
            for mail in [first].into_iter().chain(mailbox.try_iter()) {
                match mail {
                    Mail::Open { room, name, lobby, load } => self.open(room, &name, &lobby, load),
                    Mail::Join { room, arrival } => self.join(room, *arrival),
                    Mail::End { room, refusal } => self.end(room, refusal),
                    Mail::Stop => return,
                }
                if clock::now() >= slice_end {
                    break;
                }
            }
        }
    }

    /// Gives one turn to each room that is due now. A room that is still behind afterwards waits
    /// for the next round, so it cannot starve the others or the mail.
    fn run_due_rooms(&mut self) {
        let now = clock::now();
        let mut due = std::mem::take(&mut self.due);
        while let Some(&Reverse((due_at, id))) = self.agenda.peek()
            && due_at <= now
        {
            self.agenda.pop();
            due.push(id);
        }
        // The heaviest room takes a whole tick however long that is, so the others may have as much.
        let costs = due.iter().filter_map(|id| self.rooms.get(id)).map(|room| room.tick_cost);
        let slice = costs.fold(LEAST_TURN_SLICE, Duration::max);
        for id in due.drain(..) {
            match self.with_room(id, |room, tools| room.take_turn(slice, tools)) {
                Some(Next::DueAt(due_at)) => self.agenda.push(Reverse((due_at, id))),
                Some(Next::Delisted) => {
                    contain(|| drop(self.rooms.remove(&id)));
                }
                None => {}
            }
        }
        self.due = due;
    }

    fn open(&mut self, id: RoomId, name: &str, lobby: &Arc<Lobby>, load: Load) {
        let tick_rate = lobby.tick_rate();
        let alike = self.rooms.values().filter(|room| room.tick_rate() == tick_rate);
        let phase = Phases::choose(alike.map(|room| (room.phase, room.tick_cost)));
        let first_tick_at = self.phases.next_tick(phase, tick_rate, clock::now());

        match contain(|| Room::new(id, name, Arc::clone(lobby), phase, first_tick_at, load)) {
            Some(room) => {
                self.agenda.push(Reverse((room.due_at(), id)));
                self.rooms.insert(id, Box::new(room));
            }
            None => {
                self.tools.log.write(Level::Error, &lobby.game, name, PANICKED);
                lobby.directory.lock().delist(id);
            }
        }
    }

    fn join(&mut self, id: RoomId, Arrival { joiner, socket, load }: Arrival) {
        // The socket stays out here until the host has answered, so it is told even of a panic.
        match self.with_room(id, |room, _| room.admit(joiner)) {
            Some(Ok(admission)) => {
                self.with_room(id, |room, tools| room.attach(admission, socket, load, tools));
            }
            Some(Err(refusal)) => socket.close(Some(refusal)),
            None => socket.close(Some(Refusal::HostFailed)),
        }
    }

    fn end(&mut self, id: RoomId, refusal: Refusal) {
        if let Some(room) = self.rooms.remove(&id) {
            // After one panic, dropping the host may well cause another.
            contain(|| room.end(refusal));
        }
    }

    /// Returns `None` if the room has ended, or if it panics, which ends it.
    fn with_room<T>(
        &mut self,
        id: RoomId,
        act: impl FnOnce(&mut Room, &mut Tools) -> T,
    ) -> Option<T> {
        let room = self.rooms.get_mut(&id)?;
        let result = contain(|| act(room, &mut self.tools));
        if result.is_none() {
            room.log(&self.tools.log, Level::Error, PANICKED);
            self.end(id, Refusal::HostFailed);
        }
        result
    }
}

/// A room that panics is never run again, and the buffers that it shares are cleared before each
/// use, so nothing sees what it left half done.
fn contain<T>(act: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(act)).ok()
}
