//! One worker's loop: sleep until a room is due or mail comes, and give each due room and
//! outpost its turn.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use tickroom_room::{Refusal, Time};

use super::links::Guest;
use super::load::{Load, Stopwatch};
use super::outpost::{Outpost, OutpostId, Report};
use super::phases::Phases;
use super::room::{Departure, Next, Room, Tools};
use super::{Arrival, Mail, Order, Origin, Plan};
use crate::clock;
use crate::cluster::Tenure;
use crate::directory::RoomId;
use crate::lobby::Lobby;
use crate::log::Level;
use crate::socket::Buffers;

/// A room that is behind may catch up for at least this long before the next has its turn.
const LEAST_TURN_SLICE: Duration = Duration::from_millis(2);

/// How long a burst of mail may keep due rooms waiting.
const MAIL_SLICE: Duration = Duration::from_millis(1);

/// How often a worker whose node has no lease looks whether it has one again.
const TENURE_GAP: Duration = Duration::from_millis(20);
const PANICKED: &str = "this is a bug in Tickroom; please report the panic above";

pub(super) struct Worker {
    rooms: HashMap<RoomId, Box<Room>>,
    /// At most one entry a room.
    agenda: BTreeSet<(Time, RoomId)>,
    due: Vec<RoomId>,
    outposts: BTreeMap<OutpostId, Box<Outpost>>,
    phases: Phases,
    tools: Tools,
}

impl Worker {
    pub fn new(phases: Phases, tools: Tools) -> Worker {
        Worker {
            rooms: HashMap::new(),
            agenda: BTreeSet::new(),
            due: Vec::new(),
            outposts: BTreeMap::new(),
            phases,
            tools,
        }
    }

    pub fn run(mut self, mailbox: &Receiver<Mail>, mut stopwatch: Stopwatch, tenure: &Tenure) {
        loop {
            let due_at = if tenure.is_good() {
                self.run_due_rooms();
                self.run_due_outposts();
                let outposts = self.outposts.values().map(|outpost| outpost.due_at());
                outposts.chain(self.agenda.first().map(|(due_at, _)| *due_at)).min()
            } else {
                Some(clock::after(clock::now(), TENURE_GAP))
            };
            let first = match stopwatch.wait(due_at, |longest| mailbox.recv_timeout(longest)) {
                Ok(mail) => mail,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let slice_end = clock::after(clock::now(), MAIL_SLICE);
            for mail in [first].into_iter().chain(mailbox.try_iter()) {
                if self.handle(mail).is_break() {
                    return;
                }
                if clock::now() >= slice_end {
                    break;
                }
            }
        }
    }

    fn handle(&mut self, mail: Mail) -> ControlFlow<()> {
        match mail {
            Mail::Open { plan, load } => self.open(*plan, load),
            Mail::Join { room, arrival, load } => self.join(room, *arrival, load),
            Mail::Nudge { room, player, nudge } => {
                self.attend(room, |room, _| room.handle_nudge(player, nudge));
            }
            Mail::Evict { room, player } => self.attend(room, |room, _| room.evict(player)),
            Mail::Visit { room, visit } => self.attend(room, |room, _| visit(room)),
            Mail::Stored { room, round } => self.attend(room, |room, _| room.handle_stored(round)),
            Mail::Ring { room } => self.attend(room, Room::listen),
            Mail::Report { room, from, report } => {
                self.attend(room, |room, _| room.handle_report(from, &report));
            }
            Mail::OpenOutpost { id, outpost } => drop(self.outposts.insert(id, outpost)),
            Mail::Errand { id, errand } => {
                self.with_outpost(id, |outpost, buffers| outpost.run(errand, buffers));
            }
            Mail::ShutOutpost { id, refusal } => {
                self.outposts
                    .remove(&id)
                    .into_iter()
                    .for_each(|outpost| outpost.links.close_all(&refusal));
            }
            Mail::Order { lobby, order, _done } => self.obey(&lobby, &order),
            Mail::Stop => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    /// Gives one turn to each room that is due now. A room that is still behind afterwards waits
    /// for the next round, so it cannot starve the others or the mail.
    fn run_due_rooms(&mut self) {
        let now = clock::now();
        let mut due = std::mem::take(&mut self.due);
        due.extend(self.agenda.iter().take_while(|(at, _)| *at <= now).map(|(_, id)| *id));
        // The heaviest room takes a whole tick however long that is, so the others may have as much.
        let costs = due.iter().map(|id| self.rooms[id].tick_cost);
        let slice = costs.fold(LEAST_TURN_SLICE, Duration::max);
        due.sort_by_key(|id| self.rooms[id].is_sick());

        for &id in &due {
            self.with_room(id, |room, tools| room.take_turn(slice, tools));
        }
        // Saves come after everyone's snapshots.
        for id in due.drain(..) {
            self.settle(id);
        }
        self.due = due;
    }

    fn run_due_outposts(&mut self) {
        let now = clock::now();
        let due = self.outposts.iter().filter(|(_, outpost)| outpost.due_at() <= now);
        for id in due.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.with_outpost(id, Outpost::take_turn);
        }
    }

    /// The players of one that panics reconnect, and their room goes on.
    fn with_outpost(&mut self, id: OutpostId, act: impl FnOnce(&mut Outpost, &mut Buffers)) {
        let Some(outpost) = self.outposts.get_mut(&id) else { return };
        if contain(|| act(outpost, &mut self.tools.buffers)).is_none() {
            outpost.report(Report::failure());
            contain(|| drop(self.outposts.remove(&id)));
        }
    }

    /// The join that the room is opened for comes next, and settles it.
    fn open(&mut self, mut plan: Plan, load: Load) {
        let tick_rate = plan.release.build.schema.tick_rate;
        let rooms = self.rooms.values().map(|room| (room.tick_rate(), room.phase, room.tick_cost));
        let phase = self.phases.choose(tick_rate, clock::now(), rooms);
        let first_tick_at = self.phases.next_tick(phase, tick_rate, clock::now());

        let reason =
            match contain(|| Room::open(&mut plan, (phase, first_tick_at), load, &self.tools)) {
                Some(Ok(room)) => return drop(self.rooms.insert(plan.room, Box::new(room))),
                Some(Err(error)) => format!("its save is left as it is: {error}"),
                None => PANICKED.into(),
            };
        let text = format!("the room cannot open; {reason}");
        self.tools.log.write(Level::Error, &plan.lobby.game, plan.origin.name(), &text);
        let mut directory = plan.lobby.directory.lock();
        match plan.origin {
            Origin::New { .. } => directory.end(plan.room),
            Origin::Saved { ends_at, .. } => {
                directory.refuse_save(plan.room, ends_at, clock::now())
            }
        }
    }

    fn join(&mut self, id: RoomId, arrival: Arrival, load: Load) {
        let Arrival { lobby, applicant, socket, presence } = arrival;
        let resuming = applicant.joiner.resume.is_some();
        // The socket stays out here until the host has answered, so it is told even of a panic.
        match self.with_room(id, |room, _| room.admit(applicant)) {
            Some(Ok(admission)) => {
                self.with_room(id, |room, tools| {
                    room.attach(Guest { admission, socket, load, presence }, tools)
                });
            }
            Some(Err(refusal)) => socket.close(Some(refusal)),
            None if lobby.directory.lock().is_suspended(id) => {
                socket.close(Some(Refusal::RoomSuspended));
            }
            None if resuming => socket.close(Some(Refusal::RoomOver)),
            None => socket.close(Some(Refusal::HostFailed)),
        }
        self.settle(id);
    }

    fn obey(&mut self, lobby: &Arc<Lobby>, order: &Order) {
        let rooms = self.rooms.iter().filter(|(_, room)| Arc::ptr_eq(&room.lobby, lobby));
        for id in rooms.map(|(id, _)| *id).collect::<Vec<_>>() {
            match order {
                Order::Freeze => self.attend(id, |room, _| room.set_frozen(true)),
                Order::Thaw => self.attend(id, |room, _| room.set_frozen(false)),
                Order::ReplaceRules(to) => self.attend(id, |room, _| room.replace_rules(to)),
                Order::Shelve { refusal, ended } => {
                    let refusal = if ended.contains(&id) { &Refusal::RoomOver } else { refusal };
                    let departure = Departure::Shelved(refusal.clone());
                    self.with_room(id, |room, tools| room.depart(departure, tools));
                    self.remove(id);
                }
            }
        }
    }

    fn attend(&mut self, id: RoomId, act: impl FnOnce(&mut Room, &mut Tools)) {
        self.with_room(id, act);
        self.settle(id);
    }

    fn settle(&mut self, id: RoomId) {
        match self.with_room(id, |room, tools| room.settle(tools)) {
            Some(Next::DueAt(due_at)) => self.schedule(id, due_at),
            Some(Next::Gone) => self.remove(id),
            None => {}
        }
    }

    fn schedule(&mut self, id: RoomId, due_at: Option<Time>) {
        let Some(room) = self.rooms.get_mut(&id) else { return };
        if let Some(before) = std::mem::replace(&mut room.due_at, due_at) {
            self.agenda.remove(&(before, id));
        }
        self.agenda.extend(due_at.map(|due_at| (due_at, id)));
    }

    fn remove(&mut self, id: RoomId) {
        self.schedule(id, None);
        // After one panic, dropping the host may well cause another.
        contain(|| drop(self.rooms.remove(&id)));
    }

    /// Returns `None` if the room has gone, or if it panics, which makes it fail.
    fn with_room<T>(
        &mut self,
        id: RoomId,
        act: impl FnOnce(&mut Room, &mut Tools) -> T,
    ) -> Option<T> {
        let room = self.rooms.get_mut(&id)?;
        let result = contain(|| {
            room.rouse(&self.tools);
            act(room, &mut self.tools)
        });
        if result.is_none() {
            let failed =
                Departure::Failed { refusal: Refusal::HostFailed, reason: PANICKED.into() };
            contain(|| room.depart(failed, &self.tools));
            self.remove(id);
        }
        result
    }
}

/// A room that panics is never run again, and the buffers that it shares are cleared before each
/// use, so nothing sees what it left half done.
fn contain<T>(act: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(act)).ok()
}
