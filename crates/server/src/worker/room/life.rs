//! How a room comes to its worker, how long it stays, and what becomes of it when it goes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tickroom_engine::RestoreError;
use tickroom_room::{Host, HostConfig, Refusal, Time};

use super::{Agents, Room, Tools};
use crate::clock;
use crate::identity::{random_bytes, random_instance};
use crate::log::Level;
use crate::metrics::Counted;
use crate::store::rooms::Label;
use crate::worker::gates::Gates;
use crate::worker::load::Load;
use crate::worker::phases::Phase;
use crate::worker::saver::{Overgrown, Saver};
use crate::worker::{Insight, Origin, Plan};

/// How often a paused room attends to its watchers. Without any, it is not woken at all.
pub(in crate::worker) const WATCH_GAP: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(super) struct Pause {
    unload_at: Time,
    /// `None` for a persistent room.
    ends_at: Option<Time>,
}

pub(in crate::worker) enum Next {
    /// `None` if only mail can give it something to do.
    DueAt(Option<Time>),
    /// The directory knows that it has gone.
    Gone,
}

pub(in crate::worker) enum Departure {
    /// It is saved, and its players will find it again.
    Shelved(Refusal),
    Failed {
        refusal: Refusal,
        reason: String,
    },
}

impl Room {
    pub fn open(
        plan: &mut Plan,
        (phase, first_tick_at): (Phase, Time),
        load: Load,
        tools: &Tools,
    ) -> Result<Room, RestoreError> {
        let holdings = std::mem::take(&mut plan.holdings);
        let Plan { room: id, lobby, release, origin, .. } = &*plan;
        let schema = Arc::clone(&release.build.schema);
        let config = HostConfig {
            room: origin.name().into(),
            seed: random_bytes(),
            epoch: lobby.services.store.epoch(),
            first_tick_at,
            durable: true,
        };
        let (mut host, label, pause) = match origin {
            Origin::New { name, automatic } => {
                let label = Label {
                    game: Arc::clone(&lobby.game),
                    name: Arc::clone(name),
                    instance: random_instance(),
                    automatic: *automatic,
                    persistent: schema.survival.persistent,
                    crashes: 0,
                    recorded_round: None,
                    saved_at_ms: 0,
                    players: Vec::new(),
                };
                (Host::new(schema, release.runner(), config), label, None)
            }
            Origin::Saved { saved, ends_at } => {
                let restore =
                    || Host::restore(schema, release.runner(), config, &saved.save.to_bytes());
                let host = tools.marker.around(saved.label.instance, restore)?;
                // Unless a person comes in, it goes on with the pause that it slept in.
                let pause = Pause { unload_at: clock::now(), ends_at: *ends_at };
                (host, saved.label.clone(), Some(pause))
            }
        };

        host.set_censor(crate::censor::censor);
        if lobby.services.brain.is_some() {
            host.await_answers();
        }
        let has_save = pause.is_some();
        let mut room = Room {
            phase,
            tick_cost: Duration::ZERO,
            due_at: None,
            lobby: Arc::clone(lobby),
            id: *id,
            place: (tools.worker, *id),
            release: Arc::clone(release),
            saver: Saver::new(label, has_save, &host, lobby.services.config.forgive_after),
            host,
            gates: Gates::new(Arc::clone(lobby), (tools.worker, *id)),
            agents: Agents::new(),
            insight: Insight::default(),
            is_closing: false,
            dozes_until: None,
            is_alert: false,
            pause,
            frozen: false,
            failure: None,
            was_slow: false,
            faults: HashMap::new(),
            _load: load,
            _counted: Counted::new(&lobby.metrics.rooms),
        };
        for holding in holdings {
            room.saver.holdings.take(holding, room.place, &mut room.host);
        }
        if has_save {
            room.see_off_leavers(tools);
        }
        Ok(room)
    }

    /// The directory counts their seats as free, so the tick that frees them cannot wait.
    fn see_off_leavers(&mut self, tools: &Tools) {
        let leavers = self.lobby.directory.lock().woke(self.id, self.host.players().collect());
        for &player in &leavers {
            self.evict(player);
        }
        if !leavers.is_empty() {
            self.tick(tools);
        }
    }

    /// Follows up on whatever has just happened to the room: saves it if that is due, and says
    /// what is next.
    pub fn settle(&mut self, tools: &Tools) -> Next {
        self.handle_events(&tools.log);
        if self.frozen {
            return Next::DueAt(None);
        }
        if self.failure.is_none() && self.saver.is_due(&self.host) {
            self.save();
        }
        if let Some(reason) = self.failure.take() {
            self.depart(Departure::Failed { refusal: Refusal::RoomOver, reason }, tools);
            return Next::Gone;
        }
        self.gates.announce(self.host.next_tick_at());
        let Some(tick_at) = self.host.next_tick_at() else { return self.wait() };
        if self.gates.may_doze() && !self.is_alert {
            self.dozes_until = self.host.next_event_at();
        }
        let tick_at = self.dozes_until.unwrap_or(self.gates.ready_at(tick_at));
        Next::DueAt(Some(self.gates.read_due_at().map_or(tick_at, |read_at| read_at.min(tick_at))))
    }

    fn wait(&mut self) -> Next {
        self.host.rest();
        self.insight = Insight::default();
        let (now, mut directory) = (clock::now(), self.lobby.directory.lock());
        let hold = Duration::from_millis(self.release.build.schema.survival.hold_ms.into());
        let Pause { unload_at, ends_at } = *self.pause.get_or_insert_with(|| Pause {
            unload_at: clock::after(now, hold),
            ends_at: directory.end_of_pause(self.id, now),
        });
        if directory.is_awaited(self.id) {
            return Next::DueAt(None);
        }

        let is_deserted = self.saver.label.automatic && self.host.is_empty();
        let is_over =
            self.is_closing || ends_at.is_some_and(|ends_at| ends_at <= now || is_deserted);
        if is_over && self.host.players().len() > 0 && self.release.build.schema.saves_on_leave() {
            for player in Vec::from_iter(self.host.players()) {
                self.host.evict(now, player, Refusal::RoomOver);
            }
            Next::DueAt(self.host.next_tick_at())
        } else if is_over {
            directory.end(self.id);
            self.gates.close_all(&Refusal::RoomOver);
            self.agents.close_all(&Refusal::RoomOver);
            Next::Gone
        } else if !self.gates.is_empty() {
            // Mail does not put this off, or a stream of it would leave the watchers unheard.
            let kept = self.due_at.filter(|at| *at > now);
            Next::DueAt(kept.into_iter().chain([clock::after(now, WATCH_GAP)]).min())
        } else if unload_at <= now || self.host.is_empty() {
            directory.sleep(self.id, ends_at, None, now);
            Next::Gone
        } else {
            Next::DueAt(Some(unload_at))
        }
    }

    /// Saves the room and stops it, so that a deploy has its last word. Or lets it go on.
    pub fn set_frozen(&mut self, frozen: bool) {
        self.save_changes();
        // One that could not be saved fails as it settles.
        self.frozen = frozen && self.failure.is_none();
        self.is_alert = true;
    }

    /// Tells the directory, and everyone who is connected. The room must then be dropped.
    pub fn depart(&mut self, departure: Departure, tools: &Tools) {
        let now = clock::now();
        let refusal = match departure {
            Departure::Shelved(refusal) => {
                self.save_changes();
                let mut directory = self.lobby.directory.lock();
                let ends_at = match self.pause {
                    Some(pause) => pause.ends_at,
                    None => directory.end_of_pause(self.id, now),
                };
                directory.sleep(self.id, ends_at, None, now);
                refusal
            }
            Departure::Failed { refusal, reason } => {
                self.lobby.directory.lock().fail(self.id, now);
                let fate = match self.outlives_failure() {
                    true => "room-suspended, with its last good save,",
                    false => "room-over",
                };
                let mut text =
                    format!("{fate} in build {}: {reason}", self.release.build.hash_hex());
                let replay = self.host.replay().filter(|_| self.host.has_failed());
                let name = &self.saver.label.name;
                if let Some(id) =
                    replay.and_then(|it| self.lobby.keep_failure(&self.release, name, it, reason))
                {
                    text += &format!("\nTo see it happen again: tickroom replay {id}");
                }
                self.lobby.faults.note((&self.saver.label.name, ""), &text, 1);
                self.log(&tools.log, Level::Error, &text);
                self.explain(refusal)
            }
        };
        self.gates.close_all(&refusal);
        self.agents.close_all(&refusal);
    }

    fn save_changes(&mut self) {
        if self.saver.dirty && !self.frozen {
            self.save();
        }
    }

    fn save(&mut self) {
        if let Err(Overgrown) = self.saver.save(&self.host, &self.lobby, self.place) {
            let most = self.lobby.services.config.max_saved_bytes >> 20;
            self.failure = Some(format!(
                "the game's saves would take more than {most} MiB; raise --max-saved-mib"
            ));
        }
    }
}
