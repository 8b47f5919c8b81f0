//! A gate's copy of the room, with each change encoded once for each audience that may know of it.
//!
//! Publishing costs what changed, and cutting what its reader is sent; neither costs the room's size.

use std::ops::Range;

use tickroom_engine::order::{SortedSet, sort_distinct};
use tickroom_engine::schema::{Audience, Visibility};
use tickroom_engine::{Edit, Entity, EntityId, KindId, Schema, Seat, Tick};

use super::effects::Effects;
use super::places::Places;
use super::published::{Cut, Party, Press, Published};
use super::roster::{Roster, Viewer};
use super::runs::{Part, Run, Runs, write_records};
use super::spot::Spot;
use crate::Bulletin;
use crate::host::bulletin::News;
use crate::wire::{self, Picks, Record, Writer};

pub(super) struct Frame {
    pub tick: Tick,
    round_over: bool,
    pub slots: Vec<Published>,
    /// By slot, in a game with a view.
    pub spots: Vec<Spot>,
    pub roster: Roster,
    pub places: Places,
    pub effects: Effects,
    /// This tick's encodings. They start with a removal.
    bits: Writer,
    removal: Range<usize>,
    /// The slots that have ever held an entity that everyone is sent.
    shared: SortedSet<u32>,
    /// Those of them with news in this tick, and that news as a reader who is up to date takes it.
    shared_news: Vec<u32>,
    runs: Runs,
    /// The slots to publish in the next tick whether they change or not.
    restless: Vec<u32>,
    /// The slots whose spots are to be made again.
    touched: Vec<u32>,
    /// Reused: one reader's runs, and whether each is among the joined ones.
    cut: Vec<(Run, bool)>,
}

impl Frame {
    pub fn new(schema: &Schema) -> Frame {
        Frame {
            tick: Tick(0),
            round_over: false,
            slots: Vec::new(),
            spots: Vec::new(),
            touched: Vec::new(),
            roster: Roster::default(),
            places: Places::new(schema),
            effects: Effects::default(),
            bits: Writer::default(),
            removal: 0..0,
            shared: SortedSet::default(),
            shared_news: Vec::new(),
            runs: Runs::default(),
            restless: Vec::new(),
            cut: Vec::new(),
        }
    }

    pub fn publish(&mut self, schema: &Schema, bulletin: &Bulletin) {
        let revealed = self.round_over != bulletin.round_over;
        (self.tick, self.round_over) = (bulletin.tick, bulletin.round_over);
        self.bits.clear();
        Record::Removal.write(&mut self.bits);
        self.removal = 0..self.bits.position();
        self.shared_news.clear();
        self.places.begin_tick();
        let teams_changed = self.roster.take_in(schema, bulletin, &self.slots);

        let restless = self.restless.len();
        for news in &bulletin.news {
            match news {
                News::Gone { slot } => self.replace(schema, *slot, None),
                News::Whole(entity) => self.replace(schema, entity.id.slot(), Some(entity)),
                News::Changed { slot, words, edits } => {
                    let words = &bulletin.words[words.clone()];
                    self.change(schema, *slot, Some(words), &bulletin.edits[edits.clone()]);
                }
            }
        }
        for at in 0..restless {
            let slot = self.restless[at];
            if self.slots[slot as usize].published_at != self.tick {
                self.change(schema, slot, None, &[]);
            }
        }
        self.restless.drain(..restless);
        if teams_changed {
            self.renew(schema, Visibility::Team);
        }
        if revealed {
            self.renew(schema, Visibility::Results);
        }
        self.gather_runs(schema);
        self.make_spots(schema);
        self.roster.rank(schema, self.tick, &self.slots);
        self.effects.publish(schema, &bulletin.effects, &self.slots);
    }

    fn replace(&mut self, schema: &Schema, slot: u32, entity: Option<&Entity>) {
        self.slots.resize_with(self.slots.len().max(slot as usize + 1), Published::default);
        let mut entity = entity.cloned();
        if let Some(room) = entity.as_mut().filter(|entity| entity.kind == KindId::ROOM) {
            self.roster.cut_results(schema, room);
        }
        let owner = entity.as_ref().map(|entity| self.roster.party_of(schema, entity));
        let (published, press) = (
            &mut self.slots[slot as usize],
            Press { schema, tick: self.tick, round_over: self.round_over, bits: &mut self.bits },
        );
        self.places.remove(published);
        published.replace(&press, entity, owner.unwrap_or_default());
        self.places.insert(published, self.tick);
        self.touched.push(slot);
        if published.is_shared || published.unshared_at == self.tick {
            self.shared.insert(slot);
            self.shared_news.push(slot);
        }
    }

    fn change(&mut self, schema: &Schema, slot: u32, words: Option<&[u32]>, edits: &[Edit]) {
        let mut press =
            Press { schema, tick: self.tick, round_over: self.round_over, bits: &mut self.bits };
        let published = &mut self.slots[slot as usize];
        let from = published.pos;
        published.change(&mut press, words, edits);
        if published.is_shared {
            self.shared_news.push(slot);
        } else {
            self.places.relocate(schema, (published, from));
            self.touched.push(slot);
            self.restless.extend(published.is_restless().then_some(slot));
        }
    }

    /// Someone may now know more or less of such fields than before, so their entities go whole.
    fn renew(&mut self, schema: &Schema, visibility: Visibility) {
        let kinds: Vec<bool> =
            schema.kinds.iter().map(|kind| kind.layout.has(visibility)).collect();
        for (slot, published) in (0..).zip(&mut self.slots) {
            if let Some(entity) =
                published.entity.as_ref().filter(|entity| kinds[entity.kind.index()])
            {
                published.renew(self.tick, self.roster.party_of(schema, entity));
                self.shared_news.extend(published.is_shared.then_some(slot));
                self.touched.push(slot);
            }
        }
        self.roster.changed_at = self.tick;
        sort_distinct(&mut self.shared_news, Ord::cmp);
        self.shared_news.dedup();
    }

    fn make_spots(&mut self, schema: &Schema) {
        let touched = self.touched.drain(..);
        if schema.view.radius.is_some() {
            self.spots.resize(self.slots.len(), Spot::default());
            for slot in touched.map(|slot| slot as usize) {
                self.spots[slot] =
                    Spot::of(&self.slots[slot], (self.tick, self.slots.len()), &self.bits);
            }
            self.places.end_tick(schema);
        }
    }

    fn gather_runs(&mut self, schema: &Schema) {
        self.runs.clear();
        let before = Tick(self.tick.0.saturating_sub(1));
        for at in 0..self.shared_news.len() {
            let slot = self.shared_news[at];
            let published = &self.slots[slot as usize];
            if published.is_shared && published.owner.0.is_some() {
                self.runs.parts.push(Part::Owned { slot });
            } else if let Some(bits) = self.shared_record(schema, slot, Party::default(), before) {
                self.runs.push_common(slot, &self.bits, bits);
            }
        }
    }

    /// The record, if any, for a reader who has seen the tick `seen`.
    #[inline]
    fn shared_record(
        &mut self,
        schema: &Schema,
        slot: u32,
        reader: Party,
        seen: Tick,
    ) -> Option<Range<usize>> {
        let published = &self.slots[slot as usize];
        if !published.is_shared {
            return (published.unshared_at > seen && seen > Tick(0)).then(|| self.removal.clone());
        }
        let audience = Audience::of(published.owner, reader);
        let cut = published.since(audience, seen, self.tick)?;
        Some(self.bits_of(schema, slot, cut, audience))
    }

    #[inline]
    fn bits_of(
        &mut self,
        schema: &Schema,
        slot: u32,
        cut: Cut,
        audience: Audience,
    ) -> Range<usize> {
        let mut press =
            Press { schema, tick: self.tick, round_over: self.round_over, bits: &mut self.bits };
        self.slots[slot as usize].bits(cut, audience, &mut press)
    }

    /// Writes the records of the entities that everyone is sent. Returns how many there are, and
    /// whether the room's own is whole.
    pub fn write_shared(
        &mut self,
        out: &mut Writer,
        schema: &Schema,
        reader: Party,
        seen: Tick,
    ) -> (usize, bool) {
        let mut cut = std::mem::take(&mut self.cut);
        cut.clear();
        let single = |frame: &mut Frame, slot| {
            let bits = frame.shared_record(schema, slot, reader, seen)?;
            Some((Run::single(slot, bits), false))
        };
        if seen.next() == self.tick && seen > Tick(0) {
            for at in 0..self.runs.parts.len() {
                cut.extend(match &self.runs.parts[at] {
                    Part::Common(run) => Some((run.clone(), true)),
                    &Part::Owned { slot } => single(self, slot),
                });
            }
        } else {
            let shared = std::mem::take(&mut self.shared);
            cut.extend(shared.iter().filter_map(|slot| single(self, *slot)));
            self.shared = shared;
        }
        let source = |is_joined: bool| if is_joined { &self.runs.joined } else { &self.bits };
        let count =
            write_records(out, cut.iter().map(|(run, is_joined)| (run, source(*is_joined))));
        self.cut = cut;
        let room =
            self.slots[EntityId::ROOM.slot() as usize].since(Audience::Others, seen, self.tick);
        (count, matches!(room, Some(Cut::Whole)))
    }

    #[inline]
    pub fn write_cut(
        &mut self,
        picks: &mut Picks,
        schema: &Schema,
        (slot, cut, audience): (u32, Cut, Audience),
    ) {
        let bits = self.bits_of(schema, slot, cut, audience);
        picks.about(slot).copy(&self.bits, bits);
    }

    /// Adds to a big room's results, which the reader has just been sent, its own place.
    pub fn write_own_results(&self, picks: &mut Picks, schema: &Schema, seat: Option<Seat>) {
        let slot = EntityId::ROOM.slot();
        if let (Some(edit), Some(room)) =
            (self.roster.own_results(schema, seat), &self.slots[slot as usize].entity)
        {
            wire::write_appending(picks.about(slot), schema, &room.row.words, &edit);
        }
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Published> {
        self.slots.get(id.slot() as usize).filter(|published| published.id == Some(id))
    }

    pub fn body_of(&self, viewer: Viewer) -> Option<&Published> {
        self.get(viewer.body?)
    }
}
