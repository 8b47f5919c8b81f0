//! Places in rooms, and the rule that a player has a seat in only one of them.
//!
//! Whether a seat is a player's is decided here. A room that is awake is told at once when its
//! player sits down elsewhere, and one that is asleep finds out as it wakes.

use tickroom_room::PlayerId;

use super::{Directory, Request, RoomId, State, Visitor};
use crate::worker::{Place, WorkerId};

/// A player's hold on a seat. It lapses when they neither sit in it nor are on their way to it.
#[derive(Default)]
pub(super) struct Claim {
    seated: bool,
    arriving: usize,
    pub is_guest: bool,
}

impl Directory {
    pub fn has_seated(&self, player: PlayerId) -> bool {
        self.homes.contains_key(&player)
    }

    pub fn is_home(&self, player: PlayerId, room: RoomId) -> bool {
        self.homes.get(&player) == Some(&room)
    }

    /// Where a player's seat is, if its room is awake.
    pub fn place_of(&self, player: PlayerId) -> Option<Place> {
        let room = *self.homes.get(&player)?;
        if let State::Awake(worker) = self.rooms[&room].state { Some((worker, room)) } else { None }
    }

    /// They no longer count among their room's guests.
    pub fn signed_in(&mut self, player: PlayerId) {
        if let Some(&room) = self.homes.get(&player) {
            self.update_claim(room, player, |claim| claim.is_guest = false);
        }
    }

    /// A stored room's label does not say which of its players are guests.
    pub fn count_as_guest(&mut self, room: RoomId, player: PlayerId) {
        self.update_claim(room, player, |claim| claim.is_guest = true);
    }

    /// A reservation reached its room, whose host let the visitor in or did not. Returns the room
    /// that has to evict them, if they had a seat in another.
    pub fn arrived(
        &mut self,
        room: RoomId,
        visitor: Visitor,
        admitted: bool,
    ) -> Option<(RoomId, WorkerId)> {
        self.rooms.get_mut(&room)?.arriving -= 1;
        match visitor {
            Visitor::Watcher if admitted => {}
            Visitor::Watcher => self.watcher_left(room),
            Visitor::Player(player) => {
                let left = if admitted { self.seat(room, player) } else { None };
                self.update_claim(room, player, |claim| claim.arriving -= 1);
                return left;
            }
        }
        None
    }

    pub fn seat_freed(&mut self, room: RoomId, player: PlayerId) {
        self.forget_home(player, room);
        self.update_claim(room, player, |claim| claim.seated = false);
        // No node has all the labels at hand, to see which of two that name a player is the later.
        if let Some(listing) =
            self.rooms.get(&room).filter(|it| it.sleep().is_some() && self.config.cluster.is_some())
        {
            (self.amend_save)(&listing.name, Some(self.players(room)));
        }
    }

    /// Frees a player's seat if its room sleeps. The room finds out as it wakes.
    pub fn free_sleeping_seat(&mut self, player: PlayerId) {
        if let Some(room) =
            self.homes.get(&player).copied().filter(|room| self.rooms[room].sleep().is_some())
        {
            self.seat_freed(room, player);
        }
    }

    pub fn watcher_left(&mut self, room: RoomId) {
        if let Some(listing) = self.rooms.get_mut(&room) {
            listing.watchers -= 1;
        }
    }

    /// Takes the players of a save that has just been opened, which may be older than what is known
    /// here. Returns those whom the room has to evict.
    pub fn woke(&mut self, room: RoomId, mut saved: Vec<PlayerId>) -> Vec<PlayerId> {
        saved.sort();
        let mut absent = self.players(room);
        absent.retain(|player| saved.binary_search(player).is_err());
        for player in absent {
            self.seat_freed(room, player);
        }

        saved.retain(|&player| {
            let listing = self.rooms.get(&room);
            let has_space = listing.is_some_and(|listing| listing.has_seat_for(player, self.terms));
            // In a cluster, one who is not listed here may be seated at another node.
            if has_space && !self.has_seated(player) && self.config.cluster.is_none() {
                self.seat(room, player);
            }
            !self.is_home(player, room)
        });
        saved
    }

    /// Those whose one seat is in this room.
    pub fn players(&self, room: RoomId) -> Vec<PlayerId> {
        let claimants = self.rooms.get(&room).into_iter().flat_map(|room| room.players.keys());
        claimants.copied().filter(|player| self.is_home(*player, room)).collect()
    }

    pub(super) fn hold_place(&mut self, room: RoomId, request: Request) {
        let listing = self.rooms.get_mut(&room).expect("the room was just found or listed");
        listing.arriving += 1;
        match request.visitor {
            Visitor::Watcher => listing.watchers += 1,
            Visitor::Player(player) => {
                let claim = listing.players.entry(player).or_default();
                (claim.arriving, claim.is_guest) = (claim.arriving + 1, request.is_guest);
            }
        }
    }

    /// Frees a seat for a newcomer, in a full room that has slept so long that its seats lapsed.
    pub(super) fn vacate_for(&mut self, room: RoomId, visitor: Visitor) {
        if let Visitor::Player(newcomer) = visitor
            && !self.rooms[&room].has_seat_for(newcomer, self.terms)
            && let Some(&absent) = self.players(room).first()
        {
            self.seat_freed(room, absent);
        }
    }

    /// Returns the player's former room if it is awake. It keeps their claim until it has seen
    /// them off, since nobody else can have the seat before that.
    pub(super) fn seat(&mut self, room: RoomId, player: PlayerId) -> Option<(RoomId, WorkerId)> {
        self.update(room, |listing| listing.players.entry(player).or_default().seated = true);
        let former = self.homes.insert(player, room).filter(|former| *former != room)?;
        if let State::Awake(worker) = self.rooms[&former].state {
            return Some((former, worker));
        }
        self.seat_freed(former, player);
        None
    }

    pub(super) fn forget_home(&mut self, player: PlayerId, room: RoomId) {
        if self.is_home(player, room) {
            self.homes.remove(&player);
        }
    }

    fn update_claim(&mut self, room: RoomId, player: PlayerId, change: impl FnOnce(&mut Claim)) {
        self.update(room, |listing| {
            let Some(claim) = listing.players.get_mut(&player) else { return };
            change(claim);
            if !claim.seated && claim.arriving == 0 {
                listing.players.remove(&player);
            }
        });
    }

    /// For a room that leaves its worker: drops every place but the seats that are still its own.
    pub(super) fn clear_visitors(&mut self, room: RoomId) {
        let seated = |player| {
            let is_guest = self.rooms[&room].players[&player].is_guest;
            (player, Claim { seated: true, arriving: 0, is_guest })
        };
        let players = self.players(room).into_iter().map(seated).collect();
        self.update(room, |listing| {
            (listing.players, listing.watchers, listing.arriving) = (players, 0, 0);
        });
    }
}
