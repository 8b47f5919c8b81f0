//! Tries a game's next build on a new room and on every save, and decides each room's fate. It writes nothing.

use std::collections::HashSet;
use std::sync::Arc;

use tickroom_engine::{RestoreError, Simulation};
use tickroom_room::{Epoch, Host, HostConfig, Time};

use super::{Switch, SwitchError, Switched};
use crate::Release;
use crate::directory::{Directory, RoomId};
use crate::identity::random_instance;
use crate::lobby::Lobby;
use crate::log::printable;
use crate::store::rooms::{self, SavedRoom};
use crate::worker::Order;

pub(super) struct Trial<'a> {
    lobby: &'a Arc<Lobby>,
    from: Option<Arc<Release>>,
    to: &'a Arc<Release>,
    switch: Switch,
    may_refuse: bool,
    pub rewritten: Vec<(RoomId, SavedRoom)>,
    pub ended: Vec<(RoomId, Arc<str>)>,
    pub counts: Switched,
    /// Log lines, which are true only once the switch has happened.
    notes: Vec<String>,
}

impl<'a> Trial<'a> {
    pub fn new(
        lobby: &'a Arc<Lobby>,
        from: Option<Arc<Release>>,
        to: &'a Arc<Release>,
        (switch, may_refuse): (Switch, bool),
    ) -> Trial<'a> {
        let (rewritten, ended, notes) = (Vec::new(), Vec::new(), Vec::new());
        Trial {
            lobby,
            from,
            to,
            switch,
            may_refuse,
            rewritten,
            ended,
            counts: Switched::default(),
            notes,
        }
    }

    /// Leaves the rooms that are awake frozen. They play on while the sleeping ones are tried.
    pub async fn run(&mut self) -> Result<(), SwitchError> {
        let asleep = self.lobby.directory.lock().saved_rooms(false);
        for (room, name) in &asleep {
            self.try_room(*room, name).await?;
        }

        self.lobby.services.workers.order(self.lobby, Order::Freeze).await;
        let tried: HashSet<RoomId> = asleep.into_iter().map(|(room, _)| room).collect();
        let all = self.lobby.directory.lock().saved_rooms(true);
        for (room, name) in all.into_iter().filter(|(room, _)| !tried.contains(room)) {
            self.try_room(room, &name).await?;
        }
        Ok(())
    }

    /// For when the switch has been recorded, and every room sleeps.
    pub fn apply(&self, directory: &mut Directory, now: Time) {
        for (room, saved) in &self.rewritten {
            directory.rewritten(*room, saved.save.length() as u64, now);
        }
        for (room, _) in &self.ended {
            directory.end(*room);
        }
    }

    pub fn log(&self) {
        self.notes.iter().for_each(|note| tracing::warn!("{note}"));
    }

    async fn try_room(&mut self, room: RoomId, name: &Arc<str>) -> Result<(), SwitchError> {
        let saved = self.lobby.services.store.load(&self.lobby.game, name).await?;
        let error = match migrate(&saved, self.to).await? {
            Ok((migrated, dropped)) => {
                self.counts.dropped.extend(dropped);
                self.counts.migrated += 1;
                self.rewritten.push((room, migrated));
                return Ok(());
            }
            Err(error) => error,
        };

        let is_readable = !matches!(error, RestoreError::Damaged | RestoreError::Newer(_));
        let may_end = !saved.label.persistent || self.switch == Switch::Afresh;
        let fate = if is_readable && may_end {
            self.counts.ended += 1;
            self.ended.push((room, Arc::clone(name)));
            "room-over"
        } else if let Some(kept) = self.kept_save(&saved, is_readable).await? {
            self.counts.restored += 1;
            self.rewritten.push((room, kept));
            "returned to its kept save"
        } else if is_readable
            && self.may_refuse
            && self.switch == Switch::Deploy
            && self.opens_now(&saved).await?
        {
            return Err(SwitchError::Refused { room: printable(name), error });
        } else {
            self.counts.suspended += 1;
            "room-suspended, with its save untouched,"
        };
        let (room, build) = (self.lobby.address_of(name), self.to.build.hash_hex());
        self.notes
            .push(format!("{room}: {fate} in build {build}: {}", printable(&error.to_string())));
        Ok(())
    }

    async fn kept_save(
        &self,
        saved: &SavedRoom,
        is_readable: bool,
    ) -> Result<Option<SavedRoom>, SwitchError> {
        if self.switch != Switch::Rollback || !is_readable {
            return Ok(None);
        }
        let (reader, build) = (self.lobby.services.store.reader(), self.to.build.hash_hex());
        let Some(mut kept) = rooms::kept(reader, &saved.label, &build).await? else {
            return Ok(None);
        };
        // Its rounds will be numbered again, and their results are not those of the same numbers.
        kept.label.instance = random_instance();
        Ok(migrate(&kept, self.to).await?.ok().map(|(kept, _)| kept))
    }

    /// A room that the present build cannot open either must not stand in the way of every deploy.
    async fn opens_now(&self, saved: &SavedRoom) -> Result<bool, SwitchError> {
        let Some(from) = &self.from else { return Ok(true) };
        Ok(migrate(saved, from).await?.is_ok())
    }
}

/// Runs the author's `start`, on a thread.
pub(super) async fn start_a_room(release: &Arc<Release>) -> Result<(), SwitchError> {
    let release = Arc::clone(release);
    let task = tokio::task::spawn_blocking(move || {
        let mut room =
            Simulation::new(Arc::clone(&release.build.schema), release.runner(), [0; 32]);
        room.tick(&[]).failed_start.as_ref().map(ToString::to_string)
    });
    let fault = task.await.map_err(|_| SwitchError::Panicked)?;
    fault.map_or(Ok(()), |fault| Err(SwitchError::CannotStart(fault)))
}

/// The room as `release` would save it, and what that drops. This may run the author's `migrate`,
/// so it has a thread.
async fn migrate(
    saved: &SavedRoom,
    release: &Arc<Release>,
) -> Result<Result<(SavedRoom, Vec<String>), RestoreError>, SwitchError> {
    let (SavedRoom { mut label, save }, release) = (saved.clone(), Arc::clone(release));
    let task = tokio::task::spawn_blocking(move || {
        let schema = Arc::clone(&release.build.schema);
        label.persistent = schema.survival.persistent;
        let config = HostConfig {
            room: label.name.to_string(),
            seed: [0; 32],
            epoch: Epoch::default(),
            first_tick_at: Time(0),
            durable: true,
        };
        let host = Host::restore(schema, release.runner(), config, &save.to_bytes())?;
        Ok((SavedRoom { label, save: host.save() }, host.dropped().to_vec()))
    });
    task.await.map_err(|_| SwitchError::Panicked)
}
