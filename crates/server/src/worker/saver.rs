//! When a room is saved, and what goes with the save.

use std::sync::Arc;
use std::time::Duration;

use tickroom_engine::Tick;
use tickroom_room::{Host, RoundResult, Time};

use super::Place;
use super::holdings::Holdings;
use crate::boards::RecordedRound;
use crate::clock;
use crate::lobby::Lobby;
use crate::store::Receipt;
use crate::store::results::Outcome;
use crate::store::rooms::{Label, SavedRoom, wall_clock_ms};

/// The longest that a routine save waits for others to share its transaction.
const LINGER: Duration = Duration::from_millis(250);

/// Strain that has not ended a room by now is not going to, so saving goes on.
const LONGEST_STRAIN_SECONDS: u32 = 10;

/// A turn-based room in which only the clock has moved is saved this seldom.
const QUIET_SECONDS: u32 = 10;

/// The save would take the game beyond the bytes that it may store.
pub(super) struct Overgrown;

pub(super) struct Saver {
    pub label: Label,
    /// Whether the room has changed since its last save.
    pub dirty: bool,
    /// Whether that is by more than the count of its ticks.
    pub eventful: bool,
    /// Whether the store has any save of the room.
    pub has_save: bool,
    /// A round that has ended since the last save.
    pub result: Option<RoundResult>,
    pub recorded: Option<RecordedRound>,
    pub holdings: Holdings,
    /// Whether a join elsewhere is waiting for what a leaver wrote here.
    pub is_awaited: bool,
    due_at: Tick,
    /// When the room will have run long enough for its crashes to be forgotten.
    forgiven_at: Tick,
}

impl Saver {
    pub fn new(label: Label, has_save: bool, host: &Host, forgive_after: Duration) -> Saver {
        let world = host.world();
        let forgiven_at = world.tick().after(world.schema().ticks(forgive_after.as_secs_f64()));
        let due_at = next_turn(&label, host, 1.0);
        Saver {
            label,
            dirty: !has_save,
            eventful: false,
            has_save,
            result: None,
            recorded: None,
            holdings: Holdings::default(),
            is_awaited: false,
            due_at,
            forgiven_at,
        }
    }

    pub fn is_due(&self, host: &Host) -> bool {
        let (tick, tick_rate) = (host.world().tick(), host.world().schema().tick_rate);
        // A strained room may be about to fail, and then its last save has to be a good one.
        let strain = if host.is_strained() { LONGEST_STRAIN_SECONDS } else { 0 };
        let is_quiet = !self.eventful && host.world().schema().is_turn_based();
        let wait = strain.max(if is_quiet { QUIET_SECONDS } else { 0 });
        // A save would forget whose seat is being given up, and so what they last wrote.
        self.is_urgent(host)
            || (tick >= self.due_at.after(wait * tick_rate) && !host.is_seeing_off())
    }

    fn is_urgent(&self, host: &Host) -> bool {
        let is_first = !self.has_save && host.world().tick() > Tick(0);
        let has_leaver = self.is_awaited && self.holdings.has_parting();
        is_first || has_leaver || self.result.is_some() || (self.dirty && host.is_paused())
    }

    pub fn save(
        &mut self,
        host: &Host,
        lobby: &Lobby,
        (worker, room): Place,
    ) -> Result<(), Overgrown> {
        let gap = Duration::from_millis(host.world().schema().survival.save_ms.into());
        let patience = if self.is_urgent(host) { Duration::ZERO } else { LINGER.min(gap / 4) };
        let save = host.save();
        self.label.players = {
            let mut directory = lobby.directory.lock();
            if !directory.fit_save(room, save.length() as u64) {
                return Err(Overgrown);
            }
            directory.players(room)
        };
        self.label.saved_at_ms = wall_clock_ms();
        if host.world().tick() >= self.forgiven_at {
            self.label.crashes = 0;
        }

        let store = &lobby.services.store;
        let recorded = self.recorded.take().inspect(|_| lobby.boards.note_growth());
        // A result that the store has no space for is never confirmed, and so shows as unsaved.
        let receipt = self.result.take().filter(|_| store.takes_results()).map(|result| {
            let (round, workers) = (result.round, lobby.services.workers.clone());
            let is_new = self.label.recorded_round.replace(round) != Some(round);
            Receipt {
                outcome: is_new.then(|| {
                    Arc::new(Outcome::new(
                        &self.label,
                        result,
                        host.world().schema().players.records,
                        recorded,
                    ))
                }),
                confirm: Box::new(move || workers.confirm(worker, room, round)),
            }
        });
        store.save(
            SavedRoom { label: self.label.clone(), save },
            (receipt, self.holdings.deposits(host)),
            patience,
        );
        self.due_at = next_turn(&self.label, host, lobby.services.workers.meter(worker).busy());
        (self.dirty, self.has_save) = (false, true);
        (self.eventful, self.is_awaited) = (false, false);
        Ok(())
    }
}

fn next_turn(label: &Label, host: &Host, busy: f64) -> Tick {
    let (tick, schema) = (host.world().tick(), host.world().schema());
    let gap = schema.ticks(f64::from(schema.survival.save_ms) / 1000.0).max(1);
    // A tick's time is rounded, and may be a microsecond before its whole number.
    let now = host.next_tick_at().unwrap_or_else(clock::now) + Time(2);
    let now = now.as_ticks(schema.tick_rate) as u64 as u32;
    tick.after(ticks_to_turn((now, gap), label.instance as u32, busy))
}

/// `now` counts the ticks of the server's own clock, and `lot` is random. The rooms of a worker that
/// has time take their turns close together, and so share one transaction. Those of a busy one spread
/// theirs over the whole gap.
fn ticks_to_turn((now, gap): (u32, u32), lot: u32, busy: f64) -> u32 {
    let fifths = (busy * 10.0).ceil().clamp(1.0, 5.0) as u32;
    let turn = lot % (gap * fifths / 5).max(1);
    gap - (now % gap + gap - turn) % gap
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn saves_bunch_on_an_idle_worker_and_spread_on_a_busy_one() {
        let turns = |busy| {
            BTreeSet::from_iter((0..400).map(|room| {
                let now = 1000 + 7 * room;
                let wait = ticks_to_turn((now, 20), room, busy);
                assert!((1..=20).contains(&wait));
                (now + wait) % 20
            }))
        };
        assert_eq!(turns(0.03), BTreeSet::from_iter(0..4));
        assert_eq!(turns(0.6), BTreeSet::from_iter(0..20));
    }
}
