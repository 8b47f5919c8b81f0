//! The server's end of a relay room: it hears frames, decides who owns what, and cuts frames.

use serde::{Deserialize, Serialize};
use tickroom_engine::order::SortedMap;
use tickroom_engine::{Seat, Tick};

use super::election::{Fitness, Member, elect};
use super::feed::Feed;
use super::frames::write_seat;
use super::items::Items;
use super::mail::{Address, Mail};
use super::{Doc, Key, Leaf, Letter, Objection, Request, Track, limits};
use crate::PeerId;
use crate::wire::{Malformed, Reader, Tag, Writer};

/// This is part of the save format. Mail is not: a letter is for those who are there.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Hub {
    items: Items,
    members: SortedMap<Seat, Member>,
    host: Option<Seat>,
    #[serde(skip)]
    live: Live,
}

#[derive(Debug, Default)]
struct Live {
    /// Tells this hub's letters from those of the same numbers before a restore.
    run: u32,
    tick: Tick,
    feed: Feed,
    mail: Mail,
    listeners: SortedMap<PeerId, Listener>,
    /// Whether a save would differ from the last.
    has_changed: bool,
    /// Reused for each state that is read, and each frame that is written.
    doc: Doc,
    writer: Writer,
}

#[derive(Debug)]
struct Listener {
    /// `None` for a watcher.
    seat: Option<Seat>,
    resumed: bool,
    /// The last frame that it was sent, and the ticket and host that it was last told.
    seen: Option<u64>,
    told: Option<(u32, Option<Seat>)>,
    unread: u32,
}

impl Hub {
    /// Readies a hub that is new, or has been read from a save made at `tick`.
    pub(crate) fn start(&mut self, run: u32, tick: Tick) {
        (self.live.run, self.live.tick) = (run, tick);
        self.items.index();
        self.members.values_mut().for_each(|member| member.heard_at = tick);
    }

    pub(crate) fn holds_anything(&self) -> bool {
        self.items.slots.iter().flatten().any(|entry| !entry.item.doc.shape.is_empty())
    }

    pub(crate) fn admit(&mut self, peer: PeerId, seat: Option<Seat>, resumed: bool) {
        let (tick, mut unread) = (self.live.tick, self.live.mail.end());
        if let Some(seat) = seat {
            if !self.members.contains_key(&seat) {
                let key = Key::Player(seat);
                self.items.put(&key, &mut Doc::default(), false).ok();
                self.items.hand_over(&key, Some(seat));
            }
            let member =
                self.members.entry(seat).or_insert(Member { joined_at: tick, ..Member::default() });
            if !resumed {
                (member.last_ticket, member.unread) = (0, unread);
            }
            (member.is_connected, member.heard_at, unread) = (true, tick, member.unread);
        }
        self.live
            .listeners
            .insert(peer, Listener { seat, resumed, seen: None, told: None, unread });
    }

    pub(crate) fn dismiss(&mut self, peer: PeerId) {
        let seat = self.live.listeners.remove(&peer).and_then(|listener| listener.seat);
        if let Some(member) = seat.and_then(|seat| self.members.get_mut(&seat)) {
            member.is_connected = false;
        }
    }

    /// A seat has been given up. A room that is then empty forgets all, unless it `keeps`.
    pub(crate) fn vacate(&mut self, seat: Seat, tick_rate: u32, keeps: bool) {
        self.members.remove(&seat);
        self.items.remove(&Key::Player(seat));
        self.hold_election(tick_rate);
        self.items.bequeath(seat, self.host);
        if self.members.is_empty() && !keeps {
            self.items.keys(|_| true).iter().for_each(|key| self.items.remove(key));
        }
    }

    pub(crate) fn handle_tick(&mut self, tick: Tick, tick_rate: u32) {
        let latest = std::mem::replace(&mut self.live.tick, tick);
        self.hold_election(tick_rate);
        let host = self.host.and_then(|host| self.members.get(&host));
        if host.is_some_and(|host| host.fitness(tick, tick_rate) > Fitness::Silent) {
            for (seat, member) in self.members.iter_mut() {
                let is_silent = member.fitness(tick, tick_rate) == Fitness::Silent;
                if !std::mem::replace(&mut member.is_written_off, is_silent) && is_silent {
                    self.items.bequeath(*seat, self.host);
                }
            }
        }
        let oldest = Tick(tick.0.saturating_sub(limits::MAIL_SECONDS * tick_rate));
        self.live.mail.prune((oldest, latest), self.members.keys().copied());
        self.publish();
    }

    fn publish(&mut self) {
        self.live.has_changed |= !self.items.changed.is_empty();
        self.live.feed.publish(&mut self.items);
    }

    fn hold_election(&mut self, tick_rate: u32) {
        let elected = elect(&self.members, self.host, |it| it.fitness(self.live.tick, tick_rate));
        match std::mem::replace(&mut self.host, elected) {
            former if former == elected => {}
            Some(former) => self.items.bequeath(former, elected),
            None => {
                if self.items.get(&Key::Checkpoint).is_none() {
                    self.items.put(&Key::Checkpoint, &mut Doc::default(), false).ok();
                }
                self.items.hand_over(&Key::Checkpoint, elected);
            }
        }
    }

    /// Whether anything that a save holds has changed since this was last asked.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.live.has_changed)
    }

    pub(crate) fn handle_frame(&mut self, seat: Seat, bytes: &[u8]) -> Result<(), Malformed> {
        let from = &mut Reader::starting(bytes, Tag::Relay)?;
        let member = self.members.get_mut(&seat).ok_or(Malformed)?;
        (member.is_hidden, member.heard_at) = (from.flag()?, self.live.tick);
        member.unread = member.unread.max(from.uint(8)?.min(self.live.mail.end()));
        while from.flag()? {
            let (ticket, request) = (from.uint(6)?, Request::read(from)?);
            let member = self.members.get_mut(&seat).ok_or(Malformed)?;
            if ticket > member.last_ticket {
                member.last_ticket = ticket;
                if let Err(objection) = self.grant(seat, request) {
                    self.post(Address::Only(seat), &Letter::Refused { ticket, objection });
                }
            }
        }
        while from.flag()? {
            self.read_state(seat, from)?;
        }
        from.finish()
    }

    /// A state is taken only from its item's owner, which for the checkpoint is the host.
    fn read_state(&mut self, seat: Seat, from: &mut Reader) -> Result<(), Malformed> {
        let (key, doc) = (Key::read(from)?, &mut self.live.doc);
        let mut own = self.items.get(&key).filter(|entry| entry.item.owner == Some(seat));
        if from.flag()? {
            let count = Doc::read_count(from)?;
            own = own.filter(|entry| entry.is_in_step && entry.item.doc.leaves.len() == count);
            match own {
                Some(entry) => doc.copy(&entry.item.doc),
                None => doc.leaves.resize(count, Leaf::Steps(Track::default())),
            }
            doc.read_change(from)?;
        } else {
            *doc = Doc::read_whole(from)?;
        }
        if own.is_none() {
            return Ok(());
        }
        if doc.size() > key.most_bytes() {
            return Err(Malformed);
        }
        if let Err(objection) = self.items.put(&key, doc, true) {
            self.post(Address::Only(seat), &Letter::Refused { ticket: 0, objection });
        }
        Ok(())
    }

    fn grant(&mut self, from: Seat, request: Request) -> Result<(), Objection> {
        let own = |items: &Items, id| {
            Some(Key::Object(id))
                .filter(|key| items.is_owned_by(key, from))
                .ok_or(Objection::NotYours)
        };
        match request {
            Request::Claim { id, seen, steal, doc } => self.claim(from, id, (seen, steal), doc)?,
            Request::Release { id, doc } => {
                let key = own(&self.items, id)?;
                let kept = doc.map_or(Ok(()), |mut doc| self.items.put(&key, &mut doc, false));
                self.items.hand_over(&key, None);
                kept?;
            }
            Request::Destroy { id } => self.items.remove(&own(&self.items, id)?),
            Request::Share { key, json: None } => self.items.remove(&Key::Shared(key)),
            Request::Share { key, json: Some(json) } => {
                self.items.put(&Key::Shared(key), &mut Doc::of(json), false)?;
            }
            Request::Send { to: Some(to), .. } if to == from => {}
            Request::Send { to, kind, json } => {
                let to = to.map_or(Address::AllBut(from), Address::Only);
                self.post(to, &Letter::Message { from, kind, json });
            }
            Request::Input { json, repeat } => {
                if let Some(host) = self.host {
                    self.post(Address::Only(host), &Letter::Input { from, json, repeat });
                }
            }
        }
        Ok(())
    }

    /// A theft names the term that it saw, so of two at once only the first succeeds. And a claim to
    /// something that has been destroyed meanwhile does not bring it back.
    fn claim(
        &mut self,
        seat: Seat,
        id: String,
        (seen, steal): (u32, bool),
        doc: Option<Doc>,
    ) -> Result<(), Objection> {
        let key = Key::Object(id);
        let held = self.items.get(&key).map(|entry| (entry.item.owner, entry.item.term));
        let doc = match held {
            None if seen == 0 => Some(doc.unwrap_or_default()),
            Some((Some(owner), _)) if owner == seat => doc,
            Some((None, _)) => doc,
            Some((_, term)) if steal && term == seen => doc,
            _ => return Err(Objection::NotYours),
        };
        if let Some(mut doc) = doc {
            self.items.put(&key, &mut doc, false)?;
        }
        if !self.items.is_owned_by(&key, seat) {
            self.items.hand_over(&key, Some(seat));
        }
        Ok(())
    }

    fn post(&mut self, to: Address, letter: &Letter) {
        self.live.mail.post(to, self.live.tick, letter);
    }

    /// Appends the peer's next frame, if there is any news for it. Ask only when its connection has
    /// nothing unsent, and only after its welcome.
    pub fn poll_transmit(&mut self, peer: PeerId, out: &mut Vec<u8>) -> bool {
        self.publish();
        let Live { feed, mail, listeners, writer, run, .. } = &mut self.live;
        let Some(listener) = listeners.get_mut(&peer) else { return false };
        let Listener { seat, seen, unread, .. } = *listener;

        writer.clear();
        writer.bits(Tag::Relay as u64, 8);
        if writer.flag(seen.is_none()) {
            writer.bits((*run).into(), 32);
            writer.flag(listener.resumed);
            write_seat(writer, seat);
        }
        let member = seat.and_then(|seat| self.members.get(&seat));
        let standing = (member.map_or(0, |member| member.last_ticket), self.host);
        let has_missed = mail.has_dropped(seat, unread);
        let mut any = writer.flag(listener.told.replace(standing) != Some(standing) || has_missed);
        if any {
            writer.uint(standing.0, 6);
            write_seat(writer, standing.1);
            writer.flag(has_missed);
        }
        any |= feed.write(seat, seen, writer);
        any |= mail.write(seat, unread, writer);
        (listener.seen, listener.unread) = (Some(feed.frame), mail.end());
        if any {
            writer.finish(out);
        }
        any
    }
}
