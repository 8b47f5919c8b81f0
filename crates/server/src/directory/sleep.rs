//! Rooms that exist only as a save: how long they last, who may wake them, and how many fit.

use std::sync::Arc;
use std::time::Duration;

use tickroom_room::{PlayerId, Refusal, Time};

use super::{Directory, Listing, Opening, RoomId, State, Terms};
use crate::clock;
use crate::store::rooms::Label;
use crate::worker::WorkerId;

/// Whatever the game's own hold, a room waits this long after a restart or a deploy.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub(super) struct Sleep {
    /// `None` for a persistent room.
    pub ends_at: Option<Time>,
    /// Holds do not run out in a pause. Without this, absent players could fill a room for ever.
    pub seats_lapse_at: Time,
    bar: Option<Bar>,
}

/// Why a sleeping room is not woken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bar {
    DelayedUntil(Time),
    /// Until a deploy or a restart.
    Suspended,
}

impl Sleep {
    pub(super) fn refusal(&self, now: Time) -> Option<Refusal> {
        match self.bar? {
            Bar::DelayedUntil(until) => (now < until).then_some(Refusal::RoomDelayed),
            Bar::Suspended => Some(Refusal::RoomSuspended),
        }
    }
}

impl Directory {
    /// Lists a room that was found in the store. Of two that name a player, the later one has them.
    pub fn list_stored(&mut self, label: &Label, bytes: u64, bar: Option<Bar>, now: Time) {
        let kept_until = clock::after(now, self.config.keep_named.saturating_sub(label.age()));
        let ends_at = (!label.persistent).then_some(if label.automatic { now } else { kept_until });
        let state = State::Asleep(Sleep { ends_at, seats_lapse_at: kept_until, bar });
        let listing =
            Listing::new(Arc::clone(&label.name), label.automatic, label.persistent, state);
        let room = self.add(Listing { bytes, ..listing });
        for &player in &label.players {
            self.seat(room, player);
        }
    }

    /// When a room that pauses now will end, unless someone comes back.
    pub fn end_of_pause(&self, room: RoomId, now: Time) -> Option<Time> {
        let listing = self.rooms.get(&room).filter(|listing| !listing.persistent)?;
        let kept = if listing.automatic { Duration::ZERO } else { self.config.keep_named };
        Some(clock::after(now, kept.max(self.terms.hold)))
    }

    /// A room has left its worker. With no save to come back from, it ends.
    pub fn sleep(&mut self, room: RoomId, ends_at: Option<Time>, bar: Option<Bar>, now: Time) {
        if self.rooms.get(&room).is_some_and(|listing| listing.bytes == 0) {
            return self.end(room);
        }
        self.clear_visitors(room);
        let seats_lapse_at = clock::after(now, self.config.keep_named);
        let state = State::Asleep(Sleep { ends_at, seats_lapse_at, bar });
        self.update(room, |listing| listing.state = state);
    }

    /// The room in which a player has a seat, if it sleeps and may be woken.
    pub fn sleeping_home(&self, player: PlayerId, now: Time) -> Option<(RoomId, Arc<str>)> {
        let room = *self.homes.get(&player)?;
        let listing = &self.rooms[&room];
        listing.sleep()?.refusal(now).is_none().then(|| (room, Arc::clone(&listing.name)))
    }

    /// Fails if the player has a seat in a room that cannot be woken to see them off.
    pub fn check_exit(&self, player: PlayerId, now: Time) -> Result<(), Refusal> {
        let home = self.homes.get(&player).and_then(|room| self.rooms[room].sleep());
        home.and_then(|sleep| sleep.refusal(now)).map_or(Ok(()), Err)
    }

    pub fn one_player_of_each_overdue(&self, now: Time) -> Vec<PlayerId> {
        let overdue = self.endings.iter().take_while(|(ends_at, _)| *ends_at <= now);
        overdue.filter_map(|(_, room)| self.players(*room).pop()).collect()
    }

    /// Wakes a room that nobody is on the way to. `None` if it no longer sleeps.
    pub fn wake(&mut self, room: RoomId, worker: WorkerId) -> Option<Opening> {
        let ends_at = self.rooms.get(&room)?.sleep()?.ends_at;
        self.update(room, |listing| listing.state = State::Awake(worker));
        Some(Opening::Woken { ends_at })
    }

    /// A room's rules have failed. A match ends, and a persistent room keeps its last save.
    pub fn fail(&mut self, room: RoomId, now: Time) {
        if self.rooms.get(&room).is_some_and(|listing| listing.persistent) {
            self.sleep(room, None, Some(Bar::Suspended), now);
        } else {
            self.end(room);
        }
    }

    /// A room's save cannot be opened. It stays as it is, but a match lets go of its players, who
    /// could otherwise not start another.
    pub fn refuse_save(&mut self, room: RoomId, ends_at: Option<Time>, now: Time) {
        self.sleep(room, ends_at, Some(Bar::Suspended), now);
        if ends_at.is_some() {
            self.players(room).into_iter().for_each(|player| self.seat_freed(room, player));
        }
    }

    pub fn is_suspended(&self, room: RoomId) -> bool {
        let sleep = self.rooms.get(&room).and_then(Listing::sleep);
        sleep.is_some_and(|sleep| sleep.bar == Some(Bar::Suspended))
    }

    pub fn lift_suspensions(&mut self) {
        for listing in self.rooms.values_mut() {
            if let State::Asleep(sleep) = &mut listing.state {
                sleep.bar.take_if(|bar| *bar == Bar::Suspended);
            }
        }
    }

    pub fn set_terms(&mut self, terms: Terms) {
        self.terms = terms;
    }

    /// Gives the players of every sleeping match time to come back.
    pub fn grant_grace(&mut self, now: Time) {
        self.endings.clone().into_iter().for_each(|(_, room)| self.wait_longer(room, now));
    }

    pub fn grant_grace_to(&mut self, name: &str, now: Time) {
        self.names.get(name).copied().into_iter().for_each(|room| self.wait_longer(room, now));
    }

    fn wait_longer(&mut self, room: RoomId, now: Time) {
        let grace = self.terms.hold.max(GRACE);
        self.update(room, |listing| {
            let State::Asleep(sleep) = &mut listing.state else { return };
            let opens_at = match sleep.bar {
                Some(Bar::DelayedUntil(until)) => until.max(now),
                _ => now,
            };
            sleep.ends_at = sleep.ends_at.map(|ends_at| ends_at.max(clock::after(opens_at, grace)));
        });
    }

    pub fn end_overdue(&mut self, now: Time) {
        while let Some(&(ends_at, room)) = self.endings.first()
            && ends_at <= now
        {
            self.end(room);
        }
    }

    /// The rooms that have a save: all of them, or only those asleep.
    pub fn saved_rooms(&self, awake_too: bool) -> Vec<(RoomId, Arc<str>)> {
        let counts =
            |listing: &Listing| listing.bytes > 0 && (awake_too || listing.sleep().is_some());
        let listings = self.rooms.iter().filter(|(_, listing)| counts(listing));
        listings.map(|(room, listing)| (*room, Arc::clone(&listing.name))).collect()
    }

    pub fn awake_rooms(&self) -> usize {
        self.awake
    }

    /// A deploy has rewritten a sleeping room's save, perhaps under another lifetime.
    pub fn rewritten(&mut self, room: RoomId, bytes: u64, now: Time) {
        let persistent = self.terms.persistent;
        self.update(room, |listing| (listing.bytes, listing.persistent) = (bytes, persistent));
        let latest = self.end_of_pause(room, now);
        self.update(room, |listing| {
            if let State::Asleep(sleep) = &mut listing.state {
                sleep.ends_at = latest.map(|latest| sleep.ends_at.unwrap_or(latest));
            }
        });
    }

    /// Accounts for a room's new save. False if it has grown beyond what the game may store.
    pub fn fit_save(&mut self, room: RoomId, bytes: u64) -> bool {
        let Some(listing) = self.rooms.get_mut(&room) else { return false };
        let total = self.bytes - listing.bytes + bytes;
        let fits = bytes <= listing.bytes || total <= self.config.max_saved_bytes;
        if fits {
            (self.bytes, listing.bytes) = (total, bytes);
        }
        fits
    }

    /// New rooms stop at half the bytes, which leaves the rest for those that exist to grow into.
    pub(super) fn make_space_for(&mut self, listing: &Listing) -> bool {
        while self.bytes >= self.config.max_saved_bytes / 2
            || (listing.is_kept() && self.kept >= self.config.max_kept_rooms)
        {
            let Some(&oldest) = self.spare.first() else { return false };
            self.end(oldest);
        }
        true
    }
}
