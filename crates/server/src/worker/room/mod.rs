//! One room on its worker: its host, and what happens in and between its ticks.

mod agents;
mod life;
mod owner;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use tickroom_engine::{Cause, Fault};
use tickroom_room::relay::Hub;
use tickroom_room::{Admission, Host, HostEvent, PlayerId, Refusal, Summons, Time};

use self::agents::Agents;
use self::life::Pause;
pub(super) use self::life::{Departure, Next, WATCH_GAP};
use super::gates::Gates;
use super::links::Guest;
use super::load::Load;
use super::outpost::{OutpostId, Report};
use super::phases::Phase;
use super::saver::Saver;
use super::{Applicant, Insight, Nudge, Place, WorkerId};
use crate::boards::RecordedRound;
use crate::directory::RoomId;
use crate::lobby::{Lobby, visitor};
use crate::log::{Level, Log};
use crate::metrics::Counted;
use crate::socket::Buffers;
use crate::store::Marker;
use crate::{Release, clock};

const FAULT_LOG_GAP: Duration = Duration::from_secs(1);

/// What a worker lends to the room whose turn it is.
pub(super) struct Tools {
    pub worker: WorkerId,
    pub buffers: Buffers,
    pub log: Log,
    pub marker: Marker,
}

pub(super) struct Room {
    pub phase: Phase,
    /// A running mean of the time that a tick takes, with its reads and writes.
    pub tick_cost: Duration,
    /// Its entry in the worker's agenda.
    pub due_at: Option<Time>,
    pub lobby: Arc<Lobby>,
    id: RoomId,
    place: Place,
    release: Arc<Release>,
    host: Host,
    gates: Gates,
    agents: Agents,
    insight: Insight,
    saver: Saver,
    pause: Option<Pause>,
    /// The ticks before this time do nothing but count, so they wait for the room's next turn.
    dozes_until: Option<Time>,
    /// It does not doze before its next tick, which a newcomer or an unread socket is waiting for.
    is_alert: bool,
    /// Stands still while a deploy works on its save.
    frozen: bool,
    /// The owner has closed it, and it ends once its players have been seen off.
    is_closing: bool,
    /// Why the rules cannot go on.
    failure: Option<String>,
    /// Whether the last tick took longer than its period, by the clock.
    was_slow: bool,
    /// By handler: when its next fault may be logged, and how many have not been.
    faults: HashMap<String, (Time, u64)>,
    _load: Load,
    _counted: Counted,
}

impl Room {
    pub fn tick_rate(&self) -> u32 {
        self.release.build.schema.tick_rate
    }

    pub fn is_sick(&self) -> bool {
        self.was_slow || self.host.is_strained()
    }

    /// Asks the host, and tells the directory its answer.
    pub fn admit(
        &mut self,
        Applicant { joiner, holding, renames, summons, sanctions, holds: _holds }: Applicant,
    ) -> Result<Admission, Refusal> {
        let (visitor, player, watches) = (visitor(&joiner), joiner.player, joiner.watch);
        let was_seated = self.host.holds_seat(player);
        let name = (renames && was_seated && !watches).then(|| joiner.name.clone());
        // The seat that they were thought to be going back to may have just been freed.
        let has_fields = holding.is_some() || (was_seated && self.saver.holdings.has(player));
        let answer =
            match watches || has_fields || self.release.build.schema.players.saved.is_empty() {
                _ if self.is_closing => Err(Refusal::RoomOver),
                true => self.host.handle_join(clock::now(), joiner),
                false => Err(Refusal::SavesUnavailable),
            };
        if answer.is_ok() {
            self.host.handle_summons(player, summons);
        }
        if let Some(holding) = holding.filter(|_| answer.is_ok() || was_seated) {
            self.saver.holdings.take(holding, self.place, &mut self.host);
        }
        name.into_iter().for_each(|name| self.host.rename(player, name));
        let former = self.lobby.directory.lock().arrived(self.id, visitor, answer.is_ok());
        if let Some((room, worker)) = former {
            self.lobby.services.workers.evict(worker, room, player);
        }
        // A ban that came while they were on their way did not find them here.
        if answer.is_ok() && !self.lobby.players.are_current(&sanctions) {
            match watches {
                true => self.host.turn_away_watcher(player, &Refusal::ConnectionLost),
                false => self.host.hang_up_on(player),
            }
        }
        if answer.is_ok() && !watches {
            self.host.set_muted(player, sanctions.is_muted);
            (self.pause, self.saver.dirty, self.saver.eventful) = (None, true, true);
        }
        answer
    }

    pub fn attach(&mut self, guest: Guest, tools: &mut Tools) {
        self.is_alert = true;
        self.gates.attach(guest, &mut self.host, &mut tools.buffers);
    }

    pub fn listen(&mut self, tools: &mut Tools) {
        if !self.frozen {
            self.saver.dirty |= !self.host.is_paused();
            self.gates.read(&mut self.host, &mut tools.buffers);
        }
    }

    pub fn handle_report(&mut self, from: OutpostId, report: &Report) {
        self.saver.dirty |= !self.host.is_paused();
        self.gates.handle_report(from, report, &mut self.host);
    }

    /// Runs the ticks that have passed while it dozed. It comes before anything else is done to the
    /// room, which would otherwise happen in the past.
    pub fn rouse(&mut self, tools: &Tools) {
        let Some(until) = self.dozes_until.take() else { return };
        let now = clock::now();
        while self.host.next_tick_at().is_some_and(|at| at < until && at <= now) {
            self.tick(tools);
        }
    }

    /// Frees the seat of a player who has sat down elsewhere, unless they have since come back.
    pub fn evict(&mut self, player: PlayerId) {
        if !self.lobby.directory.lock().is_home(player, self.id) {
            self.host.evict(clock::now(), player, Refusal::Replaced);
        }
    }

    pub fn handle_nudge(&mut self, player: PlayerId, nudge: Nudge) {
        match nudge {
            Nudge::Rename(name) => self.host.rename(player, name),
            Nudge::Mute(is_muted) => self.host.set_muted(player, is_muted),
            Nudge::HangUp => {
                self.saver.dirty = true;
                self.host.hang_up_on(player);
            }
            Nudge::Evict(refusal) => {
                self.saver.is_awaited = true;
                self.host.evict(clock::now(), player, refusal);
            }
            Nudge::TurnAway(refusal) => self.host.turn_away_watcher(player, &refusal),
            Nudge::Begin(kickoff) => {
                self.host.handle_summons(player, Summons { team: None, kickoff: Some(kickoff) });
            }
            Nudge::Reload(entries) => {
                self.saver.holdings.reload(player, &entries, self.place, &mut self.host)
            }
            Nudge::Pause(_done) => self.set_frozen(true),
            Nudge::Resume => self.set_frozen(false),
        }
    }

    pub fn handle_stored(&mut self, round: u32) {
        self.host.handle_stored(round);
    }

    pub fn replace_rules(&mut self, release: &Arc<Release>) {
        self.host.replace_rules(Arc::clone(&release.build.schema), release.runner());
        self.release = Arc::clone(release);
        self.insight.units.clear();
        self.insight.ticks = 0.0;
    }

    /// Reads the sockets and runs the tick that is due, then as many overdue ones as fit in `slice`.
    pub fn take_turn(&mut self, slice: Duration, tools: &mut Tools) {
        let turn_end = clock::after(clock::now(), slice);
        loop {
            let started = clock::now();
            self.listen(tools);
            self.handle_events(&tools.log);
            let lateness = match self.host.next_tick_at() {
                Some(due_at) if self.gates.ready_at(due_at) <= started => {
                    clock::between(due_at, started)
                }
                Some(_) => return,
                None => return self.gates.send(&mut self.host, &mut tools.buffers),
            };
            self.tick(tools);
            self.gates.send(&mut self.host, &mut tools.buffers);
            self.is_alert = false;

            let now = clock::now();
            let cost = clock::between(started, now);
            self.lobby.metrics.late_inputs.inc_by(self.host.take_late_inputs());
            self.insight.note_tick(now, cost, self.host.players().len(), &self.gates.traffic);
            self.wake_brain(now);
            self.tick_cost = (self.tick_cost * 7 + cost) / 8;
            self.lobby.metrics.tick_seconds.observe(cost.as_secs_f64());
            self.lobby.metrics.lateness_seconds.observe(lateness.as_secs_f64());
            let is_behind = self.host.next_tick_at().is_some_and(|due_at| due_at <= now);
            // A result is saved before anything else happens.
            let has_result = self.saver.result.is_some();
            if !is_behind || has_result || clock::after(now, self.tick_cost) > turn_end {
                return;
            }
        }
    }

    pub fn log(&self, log: &Log, level: Level, text: &str) {
        log.write(level, &self.lobby.game, &self.saver.label.name, text);
    }

    fn tick(&mut self, tools: &Tools) {
        // The thread's clock costs system calls, so it is read only once the wall clock hints at
        // trouble. Unlike that one, it does not run while the machine is busy with other things.
        let cpu = self.was_slow.then(ThreadTime::now);
        let started = clock::now();
        tools.marker.around(self.saver.label.instance, || self.host.handle_tick(started));
        self.was_slow = clock::now() - started > Time::of_ticks(1, self.tick_rate());
        if let Some(cpu) = cpu {
            self.host.handle_tick_cost(clock::after(Time(0), cpu.elapsed()));
        }
        self.insight.note_work(self.host.work());
        self.saver.dirty = true;
        self.saver.eventful |= !self.host.was_uneventful();
        self.saver.eventful |= self.host.hub().is_some_and(Hub::take_changed);
        self.handle_events(&tools.log);
        self.gates.publish(&self.host);
    }

    fn handle_events(&mut self, log: &Log) {
        while let Some(event) = self.host.poll_event() {
            match event {
                HostEvent::Closed { peer, refusal } => {
                    let refusal = refusal.map(|refusal| self.explain(refusal));
                    self.gates.close(peer, refusal);
                }
                HostEvent::SeatFreed { player } => {
                    self.lobby.directory.lock().seat_freed(self.id, player);
                }
                HostEvent::Departed { player, row } => {
                    self.saver.holdings.see_off(player, row.as_ref(), &self.release.build.schema);
                }
                HostEvent::Unsaved { round } => {
                    let text = format!(
                        "record-unsaved: round {round}'s results have not reached the disk, and its players are told so"
                    );
                    self.log(log, Level::Error, &text);
                }
                HostEvent::Open { is_idle } => {
                    self.lobby.room_is_open(&self.saver.label.name, is_idle);
                }
                HostEvent::Recorded(recording) => {
                    self.saver.recorded = Some(RecordedRound::new(*recording, &self.release));
                }
                HostEvent::RoundEnded(result) => self.saver.result = Some(result),
                HostEvent::Notice { pass, notice } => self.tell_agent(pass, notice),
                HostEvent::Unseated { pass } => self.agents.close(pass, Refusal::SeatTaken),
                HostEvent::Question(posed) => self.put_question(posed),
                HostEvent::Failed(reason) => self.failure = Some(reason),
                HostEvent::Fault(fault) => self.report(&fault, log),
                HostEvent::Log(text) => self.log(log, Level::Info, &text),
            }
        }
    }

    /// What is the end of a match only suspends a persistent room.
    fn explain(&self, refusal: Refusal) -> Refusal {
        match refusal {
            Refusal::RoomOver if self.outlives_failure() => Refusal::RoomSuspended,
            refusal => refusal,
        }
    }

    fn outlives_failure(&self) -> bool {
        self.saver.label.persistent && self.saver.has_save
    }

    fn report(&mut self, fault: &Fault, log: &Log) {
        match fault.cause {
            Cause::BudgetSpent(_) => self.lobby.metrics.budget_stops.inc(),
            Cause::Thrown(_) | Cause::Engine(_) => self.lobby.metrics.handler_errors.inc(),
        };
        let now = clock::now();
        let (next_at, unlogged) = self.faults.entry(fault.handler.clone()).or_default();
        *unlogged += 1;
        if now < *next_at {
            return;
        }
        *next_at = clock::after(now, FAULT_LOG_GAP);
        let text = fault.to_string();
        self.lobby.faults.note(
            (&self.saver.label.name, &fault.handler),
            &text,
            std::mem::take(unlogged),
        );
        self.log(log, Level::Error, &text);
        self.lobby.last_fault.send_replace(Some(text));
    }
}
