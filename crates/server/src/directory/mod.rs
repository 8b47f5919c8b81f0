//! Every room of one game, awake or asleep: who has a place in each, and where a newcomer goes.
//!
//! A place is reserved here before the socket travels to its worker, and a room sleeps or ends only
//! while nobody is on the way to it. So joins that race each other, or race a room's end, cannot
//! overfill a room, open two with one name or arrive at a room that has gone. And since sleeping
//! rooms are listed too, the disk is never asked whether a room exists.

mod matches;
mod overview;
mod seats;
mod sleep;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tickroom_engine::schema::matching::Venue;
use tickroom_room::{PlayerId, Refusal, Time, venue};

pub(crate) use self::overview::Overview;
use self::seats::Claim;
pub(crate) use self::sleep::Bar;
use self::sleep::Sleep;
use crate::Config;
use crate::identity::random_name;
use crate::worker::WorkerId;

/// Never used twice in a process, as a room's name may be. An older room has a lower id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomId(u64);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Visitor {
    Player(PlayerId),
    Watcher,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub visitor: Visitor,
    pub name: Option<&'a str>,
    /// An automatic reconnect, which opens no room and takes nobody from another.
    pub resuming: bool,
    pub is_guest: bool,
    pub kicked_from: &'a [String],
    /// The sleeping room whose save the caller has at hand.
    pub loaded: Option<RoomId>,
    /// In a cluster: a name that this node has claimed, for an automatic room to open under.
    pub fresh_name: Option<&'a str>,
    /// Whether a queue on another node has sent them.
    pub is_booked: bool,
}

/// What the build that is being served declares.
#[derive(Clone, Copy, Default)]
pub(crate) struct Terms {
    pub seats: usize,
    pub guests: Option<usize>,
    pub persistent: bool,
    pub hold: Duration,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    Reserved {
        room: RoomId,
        worker: WorkerId,
        opening: Option<Opening>,
    },
    /// Read this room's save, and ask again.
    Load {
        room: RoomId,
        name: Arc<str>,
    },
    /// Claim a fresh name, and ask again.
    Name,
}

/// How a worker is to open a room that it does not have yet.
#[derive(Debug, PartialEq)]
pub(crate) enum Opening {
    New { name: Arc<str>, automatic: bool },
    Woken { ends_at: Option<Time> },
}

enum State {
    Awake(WorkerId),
    Asleep(Sleep),
}

struct Listing {
    name: Arc<str>,
    /// Nobody chose its name, so it ends with its players. Strangers may be sent here.
    automatic: bool,
    persistent: bool,
    state: State,
    /// The size of its save, or zero while it has none.
    bytes: u64,
    players: HashMap<PlayerId, Claim>,
    watchers: usize,
    /// Sockets that have a reservation and have not reached the room.
    arriving: usize,
}

/// Given the players that a sleeping room still has, it stores those, and without any list it deletes the save.
/// It is called under the directory's lock, so that this is queued before anything of the next room to have that name.
pub(crate) type AmendSave = Box<dyn Fn(&Arc<str>, Option<Vec<PlayerId>>) + Send>;

pub(crate) struct Directory {
    config: Arc<Config>,
    terms: Terms,
    amend_save: AmendSave,
    rooms: HashMap<RoomId, Listing>,
    names: HashMap<Arc<str>, RoomId>,
    /// Private lobbies, by invite code.
    codes: HashMap<Box<str>, RoomId>,
    /// The one room in which each player has a seat.
    homes: HashMap<PlayerId, RoomId>,

    // All that follows is derived from `rooms`, by `insert` and `remove`.
    automatic: BTreeSet<RoomId>,
    /// Sleeping matches, by when they end.
    endings: BTreeSet<(Time, RoomId)>,
    /// Sleeping matches in which nobody has a seat. They make way when the store is full.
    spare: BTreeSet<RoomId>,
    awake: usize,
    /// Rooms that outlast their players: named or persistent ones.
    kept: usize,
    bytes: u64,
}

impl Directory {
    pub fn new(config: Arc<Config>, amend_save: AmendSave) -> Directory {
        Directory {
            config,
            terms: Terms::default(),
            amend_save,
            rooms: HashMap::new(),
            names: HashMap::new(),
            codes: HashMap::new(),
            homes: HashMap::new(),
            automatic: BTreeSet::new(),
            endings: BTreeSet::new(),
            spare: BTreeSet::new(),
            awake: 0,
            kept: 0,
            bytes: 0,
        }
    }

    /// Finds, wakes or lists a room, and holds a place in it until [`Directory::arrived`].
    pub fn reserve(
        &mut self,
        request: Request,
        now: Time,
        pick_worker: impl FnOnce() -> Result<WorkerId, Refusal>,
    ) -> Result<Answer, Refusal> {
        let Some(room) = self.find(request, now)? else {
            let worker = pick_worker()?;
            if self.config.cluster.is_some() && request.name.or(request.fresh_name).is_none() {
                return Ok(Answer::Name);
            }
            let (room, name) = self.list(request, worker)?;
            self.hold_place(room, request);
            let opening = Some(Opening::New { name, automatic: self.rooms[&room].automatic });
            return Ok(Answer::Reserved { room, worker, opening });
        };

        let listing = &self.rooms[&room];
        self.check_entry(listing, request, now)?;
        let (worker, opening) = match listing.state {
            State::Awake(worker) => (worker, None),
            State::Asleep(_) if self.awake >= self.config.max_rooms => {
                return Err(Refusal::ServerFull);
            }
            State::Asleep(_) if request.loaded != Some(room) => {
                return Ok(Answer::Load { room, name: Arc::clone(&listing.name) });
            }
            State::Asleep(Sleep { ends_at, .. }) => {
                let worker = pick_worker()?;
                self.update(room, |listing| listing.state = State::Awake(worker));
                self.vacate_for(room, request.visitor);
                (worker, Some(Opening::Woken { ends_at }))
            }
        };
        self.hold_place(room, request);
        Ok(Answer::Reserved { room, worker, opening })
    }

    /// The room that a request would take its player back to. It fails as reserving would for a room
    /// that is there, so that nobody gives up one seat for another that they cannot have.
    pub fn returns_to(&self, request: Request, now: Time) -> Result<Option<RoomId>, Refusal> {
        let Some(room) = self.find(request, now)? else { return Ok(None) };
        self.check_entry(&self.rooms[&room], request, now)?;
        Ok(Some(room).filter(|room| matches!(request.visitor, Visitor::Player(player) if self.is_home(player, *room))))
    }

    /// Whether someone is on the way to this room, so that it must stay awake.
    pub fn is_awaited(&self, room: RoomId) -> bool {
        self.rooms.get(&room).is_some_and(|listing| listing.arriving > 0)
    }

    /// Forgets a room, and its save.
    pub fn end(&mut self, room: RoomId) {
        let Some(listing) = self.remove(room) else { return };
        self.names.remove(&listing.name);
        venue::code_of(&listing.name).and_then(|code| self.codes.remove(code));
        for player in listing.players.into_keys() {
            self.forget_home(player, room);
        }
        if listing.bytes > 0 {
            (self.amend_save)(&listing.name, None);
        }
    }

    fn find(&self, request: Request, now: Time) -> Result<Option<RoomId>, Refusal> {
        let home = match request.visitor {
            Visitor::Player(player) => self.homes.get(&player).copied(),
            Visitor::Watcher => None,
        };
        let Some(name) = request.name else {
            let home = home.filter(|home| !request.is_kicked_from(&self.rooms[home].name));
            return Ok(home.or_else(|| self.fullest_for(request, now)));
        };
        let named = self.names.get(name).copied();
        match request.resuming {
            _ if request.is_kicked_from(name) => Err(Refusal::Kicked),
            true if home.is_some() && home != named => Err(Refusal::Replaced),
            true if named.is_none() => Err(Refusal::RoomOver),
            _ => Ok(named),
        }
    }

    /// Whether an automatic room that is awake has a free seat.
    pub fn has_vacancy(&self) -> bool {
        let mut listings = self.automatic.iter().map(|room| &self.rooms[room]);
        listings
            .any(|listing| listing.sleep().is_none() && listing.players.len() < self.terms.seats)
    }

    fn fullest_for(&self, request: Request, now: Time) -> Option<RoomId> {
        // A watcher came to see a game, so a full gallery is no reason to open an empty room.
        let suits = |listing: &Listing| {
            matches!(
                self.check_entry(listing, request, now),
                Ok(()) | Err(Refusal::TooManyWatchers)
            )
        };
        let listings = self.automatic.iter().map(|room| (*room, &self.rooms[room]));
        listings
            .filter(|(_, listing)| suits(listing) && !request.is_kicked_from(&listing.name))
            .max_by_key(|(room, listing)| {
                (listing.sleep().is_none(), listing.players.len(), Reverse(*room))
            })
            .map(|(room, _)| room)
    }

    fn check_entry(&self, listing: &Listing, request: Request, now: Time) -> Result<(), Refusal> {
        if let Some(refusal) = listing.sleep().and_then(|sleep| sleep.refusal(now)) {
            return Err(refusal);
        }
        let seats_lapsed = listing.sleep().is_some_and(|sleep| sleep.seats_lapse_at <= now);
        let guests = || listing.players.values().filter(|claim| claim.is_guest).count();
        let is_at_guest_cap = || {
            request.is_guest
                && !seats_lapsed
                && self.terms.guests.is_some_and(|most| guests() >= most)
        };
        match request.visitor {
            Visitor::Player(player)
                if !listing.players.contains_key(&player) && is_at_guest_cap() =>
            {
                Err(Refusal::GuestsFull)
            }
            Visitor::Watcher if listing.watchers < self.config.max_watchers => Ok(()),
            Visitor::Watcher => Err(Refusal::TooManyWatchers),
            Visitor::Player(player) if listing.has_seat_for(player, self.terms) => Ok(()),
            Visitor::Player(_) if seats_lapsed => Ok(()),
            Visitor::Player(_) => Err(Refusal::RoomFull),
        }
    }

    fn list(
        &mut self,
        Request { name, fresh_name, .. }: Request,
        worker: WorkerId,
    ) -> Result<(RoomId, Arc<str>), Refusal> {
        let automatic = name.is_none_or(|name| venue::of(name) == Venue::Public);
        let name: Arc<str> =
            name.or(fresh_name).map_or_else(|| self.unused_name().into(), Arc::from);
        let (persistent, state) = (self.terms.persistent, State::Awake(worker));
        let listing = Listing::new(Arc::clone(&name), automatic, persistent, state);
        if self.awake >= self.config.max_rooms || !self.make_space_for(&listing) {
            return Err(Refusal::ServerFull);
        }
        Ok((self.add(listing), name))
    }

    fn unused_name(&self) -> String {
        loop {
            let name = random_name();
            if !self.names.contains_key(&*name) {
                return name;
            }
        }
    }

    fn add(&mut self, listing: Listing) -> RoomId {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let room = RoomId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        self.names.insert(Arc::clone(&listing.name), room);
        self.codes.extend(venue::code_of(&listing.name).map(|code| (code.into(), room)));
        self.insert(room, listing);
        room
    }

    /// Changes a listing, and with it all that is derived.
    fn update(&mut self, room: RoomId, change: impl FnOnce(&mut Listing)) {
        if let Some(mut listing) = self.remove(room) {
            change(&mut listing);
            self.insert(room, listing);
        }
    }

    fn insert(&mut self, room: RoomId, listing: Listing) {
        let takes_anyone = listing.automatic && venue::of(&listing.name) == Venue::Open;
        self.automatic.extend(takes_anyone.then_some(room));
        if let Some(ends_at) = listing.ends_at() {
            self.endings.insert((ends_at, room));
            self.spare.extend(listing.players.is_empty().then_some(room));
        }
        self.awake += usize::from(listing.sleep().is_none());
        self.kept += usize::from(listing.is_kept());
        self.bytes += listing.bytes;
        self.rooms.insert(room, listing);
    }

    fn remove(&mut self, room: RoomId) -> Option<Listing> {
        let listing = self.rooms.remove(&room)?;
        self.automatic.remove(&room);
        if let Some(ends_at) = listing.ends_at() {
            self.endings.remove(&(ends_at, room));
            self.spare.remove(&room);
        }
        self.awake -= usize::from(listing.sleep().is_none());
        self.kept -= usize::from(listing.is_kept());
        self.bytes -= listing.bytes;
        Some(listing)
    }
}

impl Request<'_> {
    fn is_kicked_from(&self, room: &str) -> bool {
        self.kicked_from.iter().any(|barred| barred == room)
    }
}

impl Listing {
    fn new(name: Arc<str>, automatic: bool, persistent: bool, state: State) -> Listing {
        let players = HashMap::new();
        Listing { name, automatic, persistent, state, bytes: 0, players, watchers: 0, arriving: 0 }
    }

    fn sleep(&self) -> Option<&Sleep> {
        match &self.state {
            State::Awake(_) => None,
            State::Asleep(sleep) => Some(sleep),
        }
    }

    fn ends_at(&self) -> Option<Time> {
        self.sleep()?.ends_at
    }

    fn is_kept(&self) -> bool {
        self.persistent || !self.automatic
    }

    fn has_seat_for(&self, player: PlayerId, terms: Terms) -> bool {
        self.players.len() < terms.seats || self.players.contains_key(&player)
    }
}
