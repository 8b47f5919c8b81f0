//! Which rooms of one build are open, who has a place in each, and where a newcomer goes.
//!
//! A place is reserved here before the socket travels to its worker, and a room is delisted only
//! while nobody is on the way to it. So joins that race each other, or race a room's end, cannot
//! overfill a room, open two with one name or arrive at a room that has gone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};

use tickroom_room::{PlayerId, Refusal};

use crate::identity::random_name;
use crate::worker::WorkerId;

/// Never used twice in a process, as a room's name may be. An older room has a lower id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomId(u64);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Visitor {
    Player(PlayerId),
    Watcher,
}

#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub rooms: usize,
    pub seats: usize,
    pub watchers: usize,
}

#[derive(Debug)]
pub(crate) struct Reservation {
    pub room: RoomId,
    pub worker: WorkerId,
    /// The room's name, if it is new and its worker has yet to open it.
    pub opened: Option<String>,
}

struct Listing {
    name: String,
    /// Opened for whoever came next, so strangers may be sent here.
    automatic: bool,
    worker: WorkerId,
    players: HashMap<PlayerId, Claim>,
    watchers: usize,
    /// Sockets that have a reservation and have not reached the room.
    arriving: usize,
}

/// A player's hold on a seat. It lapses when they neither sit in it nor are on their way to it.
#[derive(Default)]
struct Claim {
    seated: bool,
    arriving: usize,
}

pub(crate) struct Directory {
    capacity: Capacity,
    rooms: BTreeMap<RoomId, Listing>,
    names: HashMap<String, RoomId>,
    /// The rooms in which each player has a claim, the latest one last.
    homes: HashMap<PlayerId, Vec<RoomId>>,
    closed: Option<Refusal>,
}

impl Directory {
    pub fn new(capacity: Capacity) -> Directory {
        Directory {
            capacity,
            rooms: BTreeMap::new(),
            names: HashMap::new(),
            homes: HashMap::new(),
            closed: None,
        }
    }

    /// Finds or lists a room, and holds a place in it until [`Directory::arrived`].
    pub fn reserve(
        &mut self,
        visitor: Visitor,
        name: Option<&str>,
        pick_worker: impl FnOnce() -> WorkerId,
    ) -> Result<Reservation, Refusal> {
        if let Some(refusal) = &self.closed {
            return Err(refusal.clone());
        }
        let found = match name {
            Some(name) => self.names.get(name).copied(),
            None => self.home(visitor).or_else(|| self.fullest_for(visitor)),
        };
        let room = match found {
            Some(room) => room,
            None => self.list(name, pick_worker())?,
        };

        let listing = self.rooms.get_mut(&room).expect("names and homes lead to listed rooms");
        listing.check_space(visitor, self.capacity)?;
        listing.arriving += 1;
        match visitor {
            Visitor::Watcher => listing.watchers += 1,
            Visitor::Player(player) => {
                listing.players.entry(player).or_default().arriving += 1;
                let homes = self.homes.entry(player).or_default();
                homes.retain(|home| *home != room);
                homes.push(room);
            }
        }
        let opened = found.is_none().then(|| listing.name.clone());
        Ok(Reservation { room, worker: listing.worker, opened })
    }

    /// A reservation reached its room, whose host let the visitor in or did not.
    pub fn arrived(&mut self, room: RoomId, visitor: Visitor, admitted: bool) {
        let Some(listing) = self.rooms.get_mut(&room) else { return };
        listing.arriving -= 1;
        match visitor {
            Visitor::Watcher if admitted => {}
            Visitor::Watcher => self.watcher_left(room),
            Visitor::Player(player) => self.update_claim(room, player, |claim| {
                claim.arriving -= 1;
                claim.seated |= admitted;
            }),
        }
    }

    pub fn has_seated(&self, player: PlayerId) -> bool {
        self.home(Visitor::Player(player)).is_some()
    }

    pub fn seat_freed(&mut self, room: RoomId, player: PlayerId) {
        self.update_claim(room, player, |claim| claim.seated = false);
    }

    pub fn watcher_left(&mut self, room: RoomId) {
        if let Some(listing) = self.rooms.get_mut(&room) {
            listing.watchers -= 1;
        }
    }

    /// Delists an empty room. Returns false if it must stay open for someone who is on the way.
    pub fn delist_unless_awaited(&mut self, room: RoomId) -> bool {
        let awaited = self.rooms.get(&room).is_some_and(|listing| listing.arriving > 0);
        if !awaited {
            self.delist(room);
        }
        !awaited
    }

    pub fn delist(&mut self, room: RoomId) {
        let Some(listing) = self.rooms.remove(&room) else { return };
        self.names.remove(&listing.name);
        for player in listing.players.into_keys() {
            self.forget_home(player, room);
        }
    }

    /// Refuses everyone from now on, and returns the rooms that have to be ended.
    pub fn close(&mut self, refusal: Refusal) -> Vec<(RoomId, WorkerId)> {
        self.closed = Some(refusal);
        self.rooms.iter().map(|(room, listing)| (*room, listing.worker)).collect()
    }

    fn home(&self, visitor: Visitor) -> Option<RoomId> {
        match visitor {
            Visitor::Player(player) => self.homes.get(&player)?.last().copied(),
            Visitor::Watcher => None,
        }
    }

    fn fullest_for(&self, visitor: Visitor) -> Option<RoomId> {
        // A watcher came to see a game, so a full gallery is no reason to open an empty room.
        let suits = |listing: &Listing| {
            matches!(visitor, Visitor::Watcher)
                || listing.check_space(visitor, self.capacity).is_ok()
        };
        self.rooms
            .iter()
            .filter(|(_, listing)| listing.automatic && suits(listing))
            .max_by_key(|(room, listing)| (listing.players.len(), Reverse(**room)))
            .map(|(room, _)| *room)
    }

    fn list(&mut self, name: Option<&str>, worker: WorkerId) -> Result<RoomId, Refusal> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        if self.rooms.len() >= self.capacity.rooms {
            return Err(Refusal::ServerFull);
        }
        let room = RoomId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let listing = Listing {
            name: name.map_or_else(|| self.unused_name(), str::to_owned),
            automatic: name.is_none(),
            worker,
            players: HashMap::new(),
            watchers: 0,
            arriving: 0,
        };
        self.names.insert(listing.name.clone(), room);
        self.rooms.insert(room, listing);
        Ok(room)
    }

    fn unused_name(&self) -> String {
        loop {
            let name = random_name();
            if !self.names.contains_key(&name) {
                return name;
            }
        }
    }

    fn update_claim(&mut self, room: RoomId, player: PlayerId, update: impl FnOnce(&mut Claim)) {
        let Some(listing) = self.rooms.get_mut(&room) else { return };
        let Some(claim) = listing.players.get_mut(&player) else { return };
        update(claim);
        if !claim.seated && claim.arriving == 0 {
            listing.players.remove(&player);
            self.forget_home(player, room);
        }
    }

    fn forget_home(&mut self, player: PlayerId, room: RoomId) {
        let Some(homes) = self.homes.get_mut(&player) else { return };
        homes.retain(|home| *home != room);
        if homes.is_empty() {
            self.homes.remove(&player);
        }
    }
}

impl Listing {
    fn check_space(&self, visitor: Visitor, capacity: Capacity) -> Result<(), Refusal> {
        match visitor {
            Visitor::Watcher if self.watchers < capacity.watchers => Ok(()),
            Visitor::Watcher => Err(Refusal::TooManyWatchers),
            Visitor::Player(_) if self.players.len() < capacity.seats => Ok(()),
            Visitor::Player(player) if self.players.contains_key(&player) => Ok(()),
            Visitor::Player(_) => Err(Refusal::RoomFull),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANN: PlayerId = PlayerId([1; 16]);
    const BEN: PlayerId = PlayerId([2; 16]);

    fn one_seat_rooms() -> Directory {
        Directory::new(Capacity { rooms: 2, seats: 1, watchers: 1 })
    }

    fn reserve(
        directory: &mut Directory,
        player: PlayerId,
        name: Option<&str>,
    ) -> Result<RoomId, Refusal> {
        Ok(directory.reserve(Visitor::Player(player), name, WorkerId::default)?.room)
    }

    fn seat(directory: &mut Directory, player: PlayerId, name: Option<&str>) -> RoomId {
        let room = reserve(directory, player, name).unwrap();
        directory.arrived(room, Visitor::Player(player), true);
        room
    }

    #[test]
    fn an_empty_room_stays_open_for_someone_on_the_way() {
        let mut directory = one_seat_rooms();
        let room = seat(&mut directory, ANN, Some("den"));
        directory.seat_freed(room, ANN);

        assert_eq!(reserve(&mut directory, BEN, Some("den")), Ok(room));
        assert!(!directory.delist_unless_awaited(room));

        directory.arrived(room, Visitor::Player(BEN), false);
        assert!(directory.delist_unless_awaited(room));
        assert!(directory.names.is_empty() && directory.homes.is_empty());
    }

    #[test]
    fn a_seat_that_expires_while_its_player_returns_is_still_theirs() {
        let mut directory = one_seat_rooms();
        let room = seat(&mut directory, ANN, Some("den"));

        assert_eq!(reserve(&mut directory, ANN, None), Ok(room));
        directory.seat_freed(room, ANN);
        assert_eq!(reserve(&mut directory, BEN, Some("den")), Err(Refusal::RoomFull));
    }

    #[test]
    fn a_refused_join_costs_no_seat_that_was_held_before() {
        let mut directory = one_seat_rooms();
        let home = seat(&mut directory, ANN, Some("den"));
        for name in ["den", "attic"] {
            let room = reserve(&mut directory, ANN, Some(name)).unwrap();
            directory.arrived(room, Visitor::Player(ANN), false);
        }

        assert_eq!(reserve(&mut directory, ANN, None), Ok(home));
    }

    #[test]
    fn a_closed_directory_refuses_latecomers() {
        let mut directory = one_seat_rooms();
        let room = seat(&mut directory, ANN, None);

        assert_eq!(directory.close(Refusal::BuildChanged), [(room, WorkerId::default())]);
        assert_eq!(reserve(&mut directory, BEN, None), Err(Refusal::BuildChanged));
    }
}
