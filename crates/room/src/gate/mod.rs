//! The way out of a room: it takes the host's bulletins, and cuts a snapshot for each of its peers.
//!
//! A gate keeps its own copy of the room and shares nothing with the host. So it runs the same on
//! the host's thread and on another, and several can divide a room's peers between them.

mod effects;
mod frame;
mod interest;
mod looks;
mod places;
mod published;
mod roster;
mod runs;
mod spot;

use std::collections::VecDeque;
use std::sync::Arc;

use frame::Frame;
use interest::{Interest, Turn, Wants};
use looks::Looks;
use tickroom_engine::order::SortedMap;
use tickroom_engine::{Schema, Seat, Tick, Verdict};

use crate::host::MOST_OPEN;
use crate::host::bulletin::Standing;
use crate::wire::{self, Header, Picks, Said, Welcome, Writer};
use crate::{Admission, Bulletin, PeerId, Time};

/// A peer that is sent no snapshots, as in a paused room, hears from its gate this often.
const BEAT: Time = Time::from_ms(2000);
/// The records of first snapshots. In a rush of joins the rest wait for a later tick.
const FIRST_RECORDS_PER_SECOND: usize = 400_000;
pub struct Gate {
    schema: Arc<Schema>,
    frame: Frame,
    /// By seat.
    standings: Vec<Standing>,
    readers: SortedMap<PeerId, Reader>,
    overrun: Vec<PeerId>,
    talk: VecDeque<Arc<Said>>,
    /// The records of first snapshots since that time.
    firsts: (usize, Time),
    looks: Looks,
    /// Reused for each snapshot.
    writer: Writer,
    wants: Wants,
    effects: Vec<u32>,
}

struct Reader {
    /// `None` for a watcher.
    seat: Option<Seat>,
    /// Until it is sent, with the time of the tick that it names.
    welcome: Option<Box<(Welcome, Time)>>,
    /// A frame before this one knows nothing of this connection.
    first_tick: Tick,
    /// The header of the last snapshot that it was sent.
    sent: Header,
    sent_at: Time,
    /// The last frame that it has all the news of.
    seen: Tick,
    /// Kept until a snapshot goes out, however many are skipped.
    replies: Vec<(u32, Verdict)>,
    /// The serial of the last chat message that it has been offered, and of the last from before it came.
    heard: (u32, u32),
    follows: Option<Seat>,
    interest: Option<Box<Interest>>,
}

impl Gate {
    /// Give it [`Host::first_bulletin`](crate::Host::first_bulletin) first.
    pub fn new(schema: Arc<Schema>) -> Gate {
        Gate {
            frame: Frame::new(&schema),
            schema,
            standings: Vec::new(),
            readers: SortedMap::default(),
            overrun: Vec::new(),
            talk: VecDeque::new(),
            firsts: (0, Time(0)),
            looks: Looks::default(),
            writer: Writer::default(),
            wants: Wants::default(),
            effects: Vec::new(),
        }
    }

    pub fn admit(&mut self, Admission { peer, welcome, next_tick_at }: Admission) {
        let reader = Reader {
            seat: welcome.seat,
            first_tick: welcome.seat.map_or(Tick(1), |_| welcome.next_tick),
            welcome: Some(Box::new((welcome, next_tick_at))),
            sent: Header::default(),
            sent_at: Time(0),
            seen: Tick(0),
            replies: Vec::new(),
            heard: (0, self.talk.back().map_or(0, |said| said.serial)),
            follows: None,
            interest: self.schema.is_selective().then(|| Box::new(Interest::new(&self.schema))),
        };
        self.readers.insert(peer, reader);
    }

    pub fn dismiss(&mut self, peer: PeerId) {
        self.readers.remove(&peer);
    }

    pub fn handle_bulletin(&mut self, bulletin: &Bulletin) {
        self.frame.publish(&self.schema, bulletin);
        self.standings.clone_from(&bulletin.standings);
        for said in &bulletin.talk {
            // A gate that opens between two ticks has had what was said since the last.
            if self.talk.back().is_none_or(|last| last.serial < said.serial) {
                self.talk.pop_front_if(|first| said.serial - first.serial >= wire::HISTORY as u32);
                self.talk.push_back(said.clone());
            }
        }
        for (peer, seat) in &bulletin.follows {
            self.readers.get_mut(peer).into_iter().for_each(|reader| reader.follows = *seat);
        }
        for (peer, ticket, verdict) in &bulletin.replies {
            let Some(reader) = self.readers.get_mut(peer) else { continue };
            reader.replies.push((*ticket, verdict.clone()));
            if reader.replies.len() > MOST_OPEN {
                self.dismiss(*peer);
                self.overrun.push(*peer);
            }
        }
    }

    /// Tells the gate how long one tick's snapshots took to make and to write.
    pub fn handle_cost(&mut self, cost: Time) {
        self.looks.note_cost(cost.as_ticks(self.schema.tick_rate));
    }

    /// A peer that gives commands and reads no replies, which the gate has dismissed. Disconnect it
    /// with [`Refusal::TooManyCommands`](crate::Refusal).
    pub fn poll_overrun(&mut self) -> Option<PeerId> {
        self.overrun.pop()
    }

    /// Whether a peer has been sent its first snapshot.
    pub fn has_briefed(&self, peer: PeerId) -> bool {
        self.readers.get(&peer).is_some_and(|reader| reader.seen > Tick(0))
    }

    /// Appends a message with the chat that a peer has yet to hear, if there is any. What was said
    /// before it came is a message of its own.
    #[inline]
    pub fn poll_talk(&mut self, peer: PeerId, out: &mut Vec<u8>) -> bool {
        let Some(latest) = self.talk.back().map(|said| said.serial) else { return false };
        let reader = self.readers.get_mut(&peer).filter(|reader| reader.seen > Tick(0));
        let Some(reader) = reader.filter(|reader| reader.heard.0 < latest) else { return false };
        let (holder, start) = (self.frame.roster.viewer(reader.seat).party.0, out.len());
        for (last, are_old) in [(reader.heard.1, true), (latest, false)] {
            if out.len() == start && reader.heard.0 < last {
                let serials = reader.heard.0 + 1..=last;
                let due = self
                    .talk
                    .iter()
                    .filter(|it| serials.contains(&it.serial) && it.reaches(holder));
                Said::encode(due.map(|said| &**said), are_old, out);
                reader.heard.0 = last;
            }
        }
        out.len() > start
    }

    /// Appends the peer's next message, if it has one: its welcome, or the latest snapshot.
    ///
    /// Nothing queues up. A peer that is not asked for a while is brought up to date in one
    /// snapshot, so ask only when its connection has nothing unsent.
    pub fn poll_transmit(&mut self, now: Time, peer: PeerId, out: &mut Vec<u8>) -> bool {
        let Gate { schema, frame, writer, firsts, .. } = self;
        let tick_rate = schema.tick_rate as usize;
        let turns_a_second = tick_rate * self.readers.len();
        let Some(reader) = self.readers.get_mut(&peer) else { return false };
        if let Some(welcome) = reader.welcome.take() {
            Welcome { next_tick_in: welcome.1 - now, ..welcome.0 }.encode(out);
            reader.sent_at = now;
            return true;
        }

        let standing = reader.seat.and_then(|seat| self.standings.get(seat.index()));
        let Standing { ack, allowance, is_joining } = standing.copied().unwrap_or_default();
        let is_first = reader.seen == Tick(0);
        if is_first && now - firsts.1 >= Time::of_ticks(1, 2 * schema.tick_rate) {
            *firsts = (0, now);
        }
        let must_wait = || {
            is_joining
                || frame.tick < reader.first_tick
                || firsts.0 > FIRST_RECORDS_PER_SECOND / tick_rate
        };
        if frame.tick > reader.seen && !(is_first && must_wait()) {
            let viewer = frame.roster.viewer(reader.seat);
            let header = Header { tick: frame.tick, ack, placement: viewer.placement, allowance };
            writer.clear();
            header.write(writer, &reader.sent);
            let in_view = reader.interest.as_ref().map_or(0, |interest| interest.in_view());
            let looks = self.looks.grant(turns_a_second, in_view, reader.seat.is_none());
            let turn = Turn { viewer, seen: reader.seen, looks };
            let scratch = (&mut self.wants, &mut self.effects);
            let told = reader.write_news(writer, (schema, frame), turn, scratch);
            firsts.0 += if is_first { told } else { 0 };
            reader.seen = frame.tick;

            let gap = wire::QUIET_SECONDS * schema.tick_rate;
            let is_due = header.tick.0 / gap > reader.sent.tick.0 / gap;
            if told > 0 || is_due || !schema.is_turn_based() {
                writer.finish(out);
                (reader.sent, reader.sent_at) = (header, now);
                return true;
            }
        }
        let beats = now - reader.sent_at >= BEAT;
        if beats {
            out.extend(wire::BEAT);
            reader.sent_at = now;
        }
        beats
    }
}

impl Reader {
    /// Writes a snapshot after its header. Returns how many records, effects and replies it has.
    fn write_news(
        &mut self,
        out: &mut Writer,
        (schema, frame): (&Schema, &mut Frame),
        turn: Turn,
        (wants, effects): (&mut Wants, &mut Vec<u32>),
    ) -> usize {
        let Turn { viewer, seen, looks } = turn;
        let (mut told, has_room) = frame.write_shared(out, schema, viewer.party, seen);
        let body = frame.body_of(viewer).map(|body| body.pos);
        if let Some(interest) = &mut self.interest {
            let mut picks = Picks::begin(out, frame.slots.len());
            if has_room {
                frame.write_own_results(&mut picks, schema, self.seat);
            }
            interest.begin(frame, turn, self.follows);
            let outlook = (body, interest.centre(), looks);
            let spent = frame.effects.select(viewer, outlook, interest.spare_bits() / 2, effects);
            interest.spend(spent);
            interest.pick(&mut picks, (schema, frame), turn, wants);
            told += picks.end();
        } else {
            frame.effects.select(viewer, (body, None, looks), 0, effects);
        }
        frame.effects.write(out, viewer, effects);

        let replies = self.replies.len().min(wire::MAX_OPEN_COMMANDS);
        wire::write_replies(out, &self.replies[..replies]);
        self.replies.drain(..replies);
        told + effects.len() + replies
    }
}
