//! A player's end of a relay room. Browsers, the load generator and the tests all run this.

mod sending;

use std::collections::{BTreeMap, VecDeque};

use tickroom_engine::Seat;

use super::frames::read_seat;
use super::{Doc, Item, Key, Letter, Objection, Request, limits};
use crate::Time;
use crate::wire::{Malformed, Reader, Tag};

/// What a frame said, in order.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    /// The item in this slot is new or has changed.
    Item(usize),
    Gone(Key),
    Host(Option<Seat>),
    /// Never a refusal of a request.
    Letter(Letter),
    /// Some letters were let go before they could be sent.
    Missed,
    Answered {
        ticket: u32,
        objection: Option<Objection>,
    },
    /// The seat was lost meanwhile, so nobody can say whether this happened.
    Lost {
        ticket: u32,
    },
}

/// A state that this player writes.
struct Own {
    doc: Doc,
    /// What the hub has, if a change to that would be taken.
    sent: Option<Doc>,
    /// Since when it has been waiting to be sent.
    dirty: Option<u64>,
    /// The term in which it was written, unless that has yet to be granted.
    term: Option<u32>,
}

struct Open {
    ticket: u32,
    request: Request,
    objection: Option<Objection>,
}

#[derive(Default)]
pub struct Client {
    period: Time,
    /// Whether this connection has had its first frame.
    is_linked: bool,
    run: Option<u32>,
    seat: Option<Seat>,
    host: Option<Seat>,
    slots: Vec<Option<Item>>,
    by_key: BTreeMap<Key, usize>,
    own: BTreeMap<Key, Own>,
    sets: u64,
    open: VecDeque<Open>,
    open_bytes: usize,
    /// How many of `open` this connection has carried.
    carried: usize,
    last_ticket: u32,
    unread: u32,
    is_hidden: bool,
    beat_at: Time,
    states_at: Time,
    checkpoint_at: Time,
    /// No frame goes before this.
    free_at: Time,
    news: VecDeque<News>,
}

impl Client {
    pub fn new(tick_rate: u32) -> Client {
        Client { period: Time::of_ticks(1, tick_rate), ..Client::default() }
    }

    pub fn seat(&self) -> Option<Seat> {
        self.seat
    }

    pub fn host(&self) -> Option<Seat> {
        self.host
    }

    pub fn is_linked(&self) -> bool {
        self.is_linked
    }

    /// As the hub last told it. A player is not told their own changes.
    pub fn get(&self, key: &Key) -> Option<&Item> {
        self.in_slot(*self.by_key.get(key)?)
    }

    pub fn in_slot(&self, slot: usize) -> Option<&Item> {
        self.slots.get(slot)?.as_ref()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.slots.iter().flatten()
    }

    /// Whether this player may write an item, if all that they have asked for is granted.
    pub fn writes(&self, key: &Key) -> bool {
        let owner = match key {
            // One who is no longer the host hears no more of it.
            Key::Checkpoint => self.host,
            _ => self.get(key).and_then(|item| item.owner),
        };
        self.seat.is_some() && self.has_asked_for(key).unwrap_or(owner == self.seat)
    }

    /// Whether the last unanswered request about an object is a claim, if there is one.
    fn has_asked_for(&self, key: &Key) -> Option<bool> {
        let Key::Object(of) = key else { return None };
        self.open.iter().rev().find_map(|open| match &open.request {
            Request::Claim { id, .. } if id == of => Some(true),
            Request::Release { id, .. } | Request::Destroy { id } if id == of => Some(false),
            _ => None,
        })
    }

    /// False, with nothing done, if the item is not this player's or the doc is too large.
    pub fn set(&mut self, key: Key, doc: Doc) -> bool {
        if doc.size() > key.most_bytes() || !(self.own.contains_key(&key) || self.writes(&key)) {
            return false;
        }
        self.sets += 1;
        if !self.own.contains_key(&key) {
            let held = self.get(&key).filter(|_| self.has_asked_for(&key).is_none());
            let (term, dirty) = (held.map(|item| item.term), Some(self.sets));
            self.own.insert(key.clone(), Own { doc: Doc::default(), sent: None, dirty, term });
        }
        let own = self.own.get_mut(&key).expect("it is there now");
        if !own.doc.means(&doc) {
            own.dirty.get_or_insert(self.sets);
            own.doc = doc;
        }
        true
    }

    /// Returns the ticket that its answer will carry. `None` if it is not allowed, or too much is
    /// unanswered. A claim's `seen` and a release's `doc` are filled in here.
    pub fn request(&mut self, mut request: Request) -> Option<u32> {
        if self.seat.is_none() || !request.is_allowed() || self.open_bytes > limits::OPEN_BYTES {
            return None;
        }
        match &mut request {
            Request::Claim { id, seen, doc, .. } => {
                let key = Key::Object(id.clone());
                let destroy = Request::Destroy { id: id.clone() };
                let is_doomed = self.open.iter().any(|open| open.request == destroy);
                *seen = self.get(&key).filter(|_| !is_doomed).map_or(0, |item| item.term);
                if doc.is_some() {
                    self.own.remove(&key);
                }
            }
            Request::Release { id, doc } => {
                *doc = self.own.remove(&Key::Object(id.clone())).map(|own| own.doc);
            }
            Request::Destroy { id } => drop(self.own.remove(&Key::Object(id.clone()))),
            _ => {}
        }
        (self.last_ticket, self.open_bytes) =
            (self.last_ticket + 1, self.open_bytes + request.size());
        self.open.push_back(Open { ticket: self.last_ticket, request, objection: None });
        Some(self.last_ticket)
    }

    pub fn set_hidden(&mut self, hidden: bool) {
        if std::mem::replace(&mut self.is_hidden, hidden) != hidden {
            (self.beat_at, self.checkpoint_at, self.states_at, self.free_at) = Default::default();
        }
    }

    /// The connection has gone. Nothing is sent until the next has had its first frame.
    pub fn handle_disconnect(&mut self) {
        self.is_linked = false;
    }

    pub fn poll_news(&mut self) -> Option<News> {
        self.news.pop_front()
    }

    /// An error means that the connection is of no more use.
    pub fn handle_frame(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        let from = &mut Reader::starting(bytes, Tag::Relay)?;
        let mut former = BTreeMap::new();
        if from.flag()? {
            self.relink((from.bits(32)?, from.flag()?, read_seat(from)?));
            (former, self.slots) = (std::mem::take(&mut self.by_key), Vec::new());
        }
        let standing = from.optional(|from| Ok((from.uint(6)?, read_seat(from)?, from.flag()?)))?;
        let mut has_owners_changed = standing.is_some();
        while from.flag()? {
            let slot = from.index(3, 2 * limits::ITEMS)?;
            if from.flag()? {
                self.slots
                    .get_mut(slot)
                    .and_then(Option::as_mut)
                    .ok_or(Malformed)?
                    .doc
                    .read_change(from)?;
                self.news.push_back(News::Item(slot));
            } else {
                self.replace(slot, from.optional(Item::read)?, &mut former);
                has_owners_changed = true;
            }
        }
        let gone = former.into_keys().filter(|key| !self.by_key.contains_key(key));
        self.news.extend(gone.map(News::Gone));

        let (answered, host, has_missed) = standing.unwrap_or((0, self.host, false));
        if std::mem::replace(&mut self.host, host) != host {
            self.news.push_back(News::Host(host));
        }
        self.news.extend(has_missed.then_some(News::Missed));
        while from.flag()? {
            let (number, letter) = (from.uint(8)?, Letter::read(from)?);
            if number >= self.unread {
                self.unread = number.saturating_add(1);
                self.take_letter(letter);
            }
        }
        while let Some(Open { ticket, objection, .. }) = self.close_if(|it| it.ticket <= answered) {
            self.news.push_back(News::Answered { ticket, objection });
        }
        if has_owners_changed {
            let lost = Vec::from_iter(self.own.keys().filter(|key| !self.writes(key)).cloned());
            lost.iter().for_each(|key| drop(self.own.remove(key)));
        }
        from.finish()
    }

    fn relink(&mut self, (run, resumed, seat): (u32, bool, Option<Seat>)) {
        if self.run.replace(run) != Some(run) {
            self.unread = 0;
        }
        while let Some(Open { ticket, .. }) = self.close_if(|_| !resumed) {
            self.news.push_back(News::Lost { ticket });
        }
        let own = self.seat.and_then(|former| self.own.remove(&Key::Player(former)));
        self.own.extend(seat.map(Key::Player).zip(own));
        (self.seat, self.is_linked, self.carried, self.beat_at) = (seat, true, 0, Time(0));
    }

    fn close_if(&mut self, is_done: impl Fn(&Open) -> bool) -> Option<Open> {
        let open = self.open.pop_front_if(|open| is_done(open))?;
        self.open_bytes -= open.request.size();
        self.carried = self.carried.saturating_sub(1);
        Some(open)
    }

    /// An item may move between slots within a frame, so what it displaces is only `former` so far.
    fn replace(&mut self, slot: usize, item: Option<Item>, former: &mut BTreeMap<Key, usize>) {
        self.slots.resize(self.slots.len().max(slot + 1), None);
        if let Some(Item { key, .. }) = self.slots[slot].take()
            && self.by_key.get(&key) == Some(&slot)
        {
            self.by_key.remove(&key);
            former.insert(key, slot);
        }
        if let Some(item) = item {
            // An owner is sent an item only when the hub has started afresh with it.
            if let Some(own) = self.own.get_mut(&item.key) {
                (own.sent, own.dirty) = (None, Some(0));
                // Someone else has had it since, and what they wrote is newer.
                let is_stale = own.term.is_some_and(|term| term != item.term);
                own.term = (item.owner == self.seat).then_some(item.term);
                if is_stale && !matches!(item.key, Key::Player(_)) {
                    self.own.remove(&item.key);
                }
            }
            self.by_key.insert(item.key.clone(), slot);
            self.slots[slot] = Some(item);
            self.news.push_back(News::Item(slot));
        }
    }

    fn take_letter(&mut self, letter: Letter) {
        match letter {
            Letter::Refused { ticket: 0, .. } => {
                self.own.values_mut().for_each(|own| own.sent = None);
                self.news.push_back(News::Letter(letter));
            }
            Letter::Refused { ticket, objection } => {
                let at = self.open.binary_search_by_key(&ticket, |open| open.ticket);
                at.into_iter().for_each(|at| self.open[at].objection = Some(objection));
            }
            letter => self.news.push_back(News::Letter(letter)),
        }
    }
}
