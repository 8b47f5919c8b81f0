//! Everything that the player does not predict, drawn a little in the past.
//!
//! Snapshots wait here until the drawing clock reaches their tick. Until then the smooth columns
//! glide towards the next one; then its other fields, spawns, effects and replies show together.

mod prompt;

use std::collections::VecDeque;

pub(crate) use prompt::Glides;
use tickroom_engine::order::sort_distinct;
use tickroom_engine::{EntityId, KindId, Schema, Tick};

use super::clock::{Clock, Side};
use super::view::{Standing, View, blend, glides};
use crate::Time;
use crate::wire::{QUIET_SECONDS, Snapshot, Update};

#[derive(Debug)]
pub(crate) struct Scene {
    clock: Clock,
    waiting: VecDeque<Snapshot>,
    /// How many of them are from before this connection's first.
    overdue: usize,
    /// Whether that first one is next, and so is not glided towards.
    jump: bool,
    /// Whether the next snapshot is a connection's first, and so the whole room.
    starting: bool,
    /// By slot, as of `tick`.
    drawn: Vec<Option<Drawn>>,
    /// Of the last snapshot to come.
    newest: Tick,
    /// The newest tick that has been shown.
    pub tick: Tick,
    /// The drawing clock's last reading.
    pub position: f64,
    values: Vec<f64>,
}

#[derive(Debug)]
struct Drawn {
    id: EntityId,
    kind: KindId,
    words: Vec<u32>,
}

impl Scene {
    pub fn new(schema: &Schema) -> Scene {
        Scene {
            clock: Clock::new(Side::Behind, schema.tick_rate),
            waiting: VecDeque::new(),
            overdue: 0,
            jump: false,
            starting: true,
            drawn: Vec::new(),
            newest: Tick(0),
            tick: Tick(0),
            position: 0.0,
            values: Vec::new(),
        }
    }

    /// A new connection starts. What is drawn stays until its first snapshot says otherwise.
    pub fn reconnect(&mut self, schema: &Schema) {
        self.clock = Clock::new(Side::Behind, schema.tick_rate);
        self.overdue = self.waiting.len();
        self.starting = true;
    }

    /// Only ahead of a [`Scene::reconnect`], since later snapshots build on these.
    pub fn forget_waiting(&mut self) {
        self.waiting.clear();
    }

    /// What the seat with the id `own` predicts is left to the prediction.
    pub fn receive(
        &mut self,
        schema: &Schema,
        now: Time,
        mut snapshot: Snapshot,
        own: Option<EntityId>,
    ) {
        for update in &mut snapshot.updates {
            if let Update::Whole(entity) = update
                && entity.is_predicted_by(schema, own)
            {
                *update = Update::Removed { slot: entity.id.slot() };
            }
        }
        if std::mem::take(&mut self.starting) {
            self.waiting.push_back(self.removal_of_the_unnamed(&snapshot));
            (self.overdue, self.jump) = (self.waiting.len(), true);
        }
        // Gliding towards a tick starts one tick before it, and needs its snapshot by then.
        self.clock.sample(now, snapshot.header.tick, now + Time::of_ticks(1, schema.tick_rate));
        self.newest = snapshot.header.tick;
        self.waiting.push_back(snapshot);
    }

    /// Removes the entities, drawn or waiting, that a whole room no longer has.
    fn removal_of_the_unnamed(&self, whole: &Snapshot) -> Snapshot {
        let arrivals = |snapshot: &Snapshot| -> Vec<u32> {
            let slot = |update: &Update| {
                if let Update::Whole(entity) = update { Some(entity.id.slot()) } else { None }
            };
            snapshot.updates.iter().filter_map(slot).collect()
        };
        let mut named = arrivals(whole);
        sort_distinct(&mut named, Ord::cmp);
        let known = self
            .drawn
            .iter()
            .flatten()
            .map(|drawn| drawn.id.slot())
            .chain(self.waiting.iter().flat_map(arrivals));
        let unnamed = known.filter(|slot| named.binary_search(slot).is_err());
        let updates = unnamed.map(|slot| Update::Removed { slot }).collect();
        Snapshot { header: whole.header, updates, effects: Vec::new(), replies: Vec::new() }
    }

    /// When the next waiting snapshot is to be shown.
    pub fn next_due(&self) -> Option<Time> {
        self.clock.when(self.waiting.front()?.header.tick.0.into())
    }

    /// Shows what is left of earlier connections. It comes before the prediction draws, since an id
    /// may pass from here to there when a room has gone back to a save.
    pub fn clear_overdue(&mut self, schema: &Schema, view: &mut impl View) {
        for _ in 0..std::mem::take(&mut self.overdue) {
            if let Some(snapshot) = self.waiting.pop_front() {
                self.show(schema, snapshot, view);
            }
        }
    }

    pub fn draw(&mut self, schema: &Schema, now: Time, view: &mut impl View) {
        // In a turn-based game a tick passes without a word unless something happens in it.
        let unannounced = u32::from(schema.is_turn_based()) * QUIET_SECONDS * schema.tick_rate;
        if !self.starting {
            self.position = self.clock.read(now, self.newest.after(unannounced).0.into());
        }
        self.draw_to_position(schema, view);
    }

    pub fn draw_to_position(&mut self, schema: &Schema, view: &mut impl View) {
        while let Some(snapshot) = self.waiting.pop_front() {
            // A snapshot with nothing to glide towards need not wait, so a game of cards answers
            // at once even at one tick a second.
            let tick = f64::from(snapshot.header.tick.0);
            if !std::mem::take(&mut self.jump)
                && tick > self.position
                && self.glide(schema, &snapshot, view)
            {
                self.waiting.push_front(snapshot);
                break;
            }
            self.show(schema, snapshot, view);
        }
        if schema.is_turn_based() && self.waiting.is_empty() && !self.starting {
            self.tick = self.tick.max(Tick(self.position as u32));
        }
    }

    /// Draws the way towards a snapshot. False if nothing in it moves.
    fn glide(&mut self, schema: &Schema, next: &Snapshot, view: &mut impl View) -> bool {
        let span = f64::from(next.header.tick.since(self.tick));
        let fraction = ((self.position - f64::from(self.tick.0)) / span).max(0.0);
        let mut any = false;
        for update in &next.updates {
            let (id, to) = match update {
                Update::Changed { id, words, .. } => (*id, words),
                Update::Whole(entity) => (entity.id, &entity.row.words),
                Update::Removed { .. } => continue,
            };
            let drawn = self.drawn.get(id.slot() as usize).and_then(Option::as_ref);
            if let Some(Drawn { kind, words, .. }) = drawn.filter(|drawn| drawn.id == id)
                && words.len() == to.len()
                && glides(schema, *kind, words, to)
            {
                if !view.wants_glides() {
                    return true;
                }
                blend(schema, *kind, words, Some((words, to, fraction)), &mut self.values);
                view.values(id, &self.values);
                any = true;
            }
        }
        any
    }

    fn show(&mut self, schema: &Schema, snapshot: Snapshot, view: &mut impl View) {
        self.tick = snapshot.header.tick;
        for update in snapshot.updates {
            match update {
                Update::Removed { slot } => self.vacate(slot, None, view),
                Update::Whole(entity) => {
                    let (id, kind, slot) = (entity.id, entity.kind, entity.id.slot() as usize);
                    self.vacate(id.slot(), Some((id, kind)), view);
                    view.enter(&entity);
                    self.drawn.resize_with(self.drawn.len().max(slot + 1), || None);
                    self.drawn[slot] = Some(Drawn { id, kind, words: entity.row.words });
                }
                Update::Changed { id, words, edits } => {
                    let Some(Some(drawn)) = self.drawn.get_mut(id.slot() as usize) else {
                        continue;
                    };
                    edits.iter().for_each(|edit| view.edit(id, drawn.kind, edit));
                    blend(schema, drawn.kind, &words, None, &mut self.values);
                    view.values(id, &self.values);
                    drawn.words = words;
                }
            }
        }
        snapshot.effects.iter().for_each(|effect| view.effect(self.tick, effect, Standing::Plain));
        snapshot.replies.iter().for_each(|(ticket, verdict)| view.reply(*ticket, verdict));
    }

    /// Empties a slot. Its entity leaves the view, unless it is the `successor`. A room that has gone
    /// back to a save may give the same id to another kind.
    fn vacate(&mut self, slot: u32, successor: Option<(EntityId, KindId)>, view: &mut impl View) {
        let drawn = self.drawn.get_mut(slot as usize).and_then(Option::take);
        if let Some(drawn) = drawn.filter(|drawn| Some((drawn.id, drawn.kind)) != successor) {
            view.leave(drawn.id);
        }
    }
}
