//! One slot of a frame: its entity as last published, and how each reader gets from what it holds
//! to that.
//!
//! A version is the tick of a change. Each audience has its own run of them, so one that may know
//! nothing of a change is sent no record of it, and not even its timing gets out.
//!
//! Far readers share a second, thinner run. Some versions are keys: those at which a reader that
//! had let the entity coast from the key before would be visibly wrong. A stride leads from one key
//! to the next. Keys are ordinary versions too, so a reader changes runs at any of them for free.

use std::hint::select_unpredictable;
use std::ops::Range;

use tickroom_engine::schema::columns::entity;
use tickroom_engine::schema::{Audience, Sight};
use tickroom_engine::{DVec3, Edit, Entity, EntityId, Schema, Tick};

use crate::wire::{self, Motion, Record, Writer};

/// The id of a seat, and its team.
pub(super) type Party = (Option<EntityId>, Option<u32>);

/// What a reader holds of an entity that it has not been sent.
pub(super) const UNKNOWN: Tick = Tick(0);

/// No reader holds this.
const NEVER: Tick = Tick(u32::MAX);

/// How far off a far entity may be drawn: this part of the view's radius, and at most these metres.
const TOLERANCE: (f64, f64) = (1.0 / 256.0, 0.1);

/// What every slot of a frame is published with.
pub(super) struct Press<'a> {
    pub schema: &'a Schema,
    pub tick: Tick,
    pub round_over: bool,
    /// This tick's encodings.
    pub bits: &'a mut Writer,
}

#[derive(Debug, Default)]
pub(super) struct Published {
    /// `None` for an empty slot.
    pub id: Option<EntityId>,
    pub pos: DVec3,
    /// How far its body reaches from `pos`.
    pub reach: f32,
    /// With no team unless the kind has fields for one, so that most are encoded twice at most.
    pub owner: Party,
    keyed_at: Tick,
    stride: Step,
    /// By audience.
    steps: [Step; 3],
    pub is_shared: bool,
    /// When the slot last lost an entity that everyone was sent.
    pub unshared_at: Tick,
    pub entered_at: Tick,
    pub published_at: Tick,
    pub entity: Option<Entity>,
    pub motion: Motion,
    /// For a kind that coasts: the words and the motion at the last key.
    key: Option<Box<(Vec<u32>, Motion)>>,
    /// By audience: the whole entity, if it has been encoded in that tick.
    wholes: [(Tick, Range<u32>); 3],
}

/// The newest version of a run. Its bits last for the tick that made it.
#[derive(Clone, Debug, Default)]
struct Step {
    version: Tick,
    /// [`UNKNOWN`] if there is no way to it but the whole entity.
    builds_on: Tick,
    bits: Range<u32>,
}

/// How to tell a reader of an entity.
#[derive(Clone, Debug)]
pub(super) enum Cut {
    Bits(Range<u32>),
    Whole,
}

/// The versions from which something leads to the newest, in one tick and for one audience.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ways {
    pub version: Tick,
    key: Tick,
    pub steps_from: Tick,
    pub strides_from: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Stay,
    Step,
    Stride,
    Whole,
}

impl Ways {
    /// A reader that holds the latest key waits for the next if it is far, or has left the steps.
    #[inline]
    pub fn from(&self, held: Tick, is_far: bool) -> Way {
        // Which it is cannot be foreseen, so nothing here branches.
        let (steps, strides) = (held == self.steps_from, held == self.strides_from);
        let stays = (held == self.version) | ((held == self.key) & (is_far | !steps));
        let moves = select_unpredictable(
            steps,
            Way::Step,
            select_unpredictable(strides, Way::Stride, Way::Whole),
        );
        select_unpredictable(stays, Way::Stay, moves)
    }
}

impl Published {
    /// Puts an entity in the slot, or empties it.
    pub fn replace(&mut self, press: &Press, entity: Option<Entity>, owner: Party) {
        let kind = entity.as_ref().map(|entity| press.schema.kind(entity.kind));
        let is_shared = kind.is_some_and(|kind| kind.always_seen);
        let placed = entity.as_ref().filter(|entity| entity.kind.is_declared());
        *self = Published {
            id: entity.as_ref().map(|entity| entity.id),
            pos: placed.map_or(DVec3::ZERO, Entity::pos),
            reach: kind.map_or(0.0, |kind| kind.body.reach().length() as f32),
            is_shared,
            unshared_at: if self.is_shared && !is_shared { press.tick } else { self.unshared_at },
            entered_at: press.tick,
            published_at: press.tick,
            motion: placed
                .map(|entity| Motion::of(press.schema, &entity.row.words))
                .unwrap_or_default(),
            key: kind.filter(|kind| placed.is_some() && kind.coasts()).map(|_| Box::default()),
            entity,
            ..Published::default()
        };
        self.renew(press.tick, owner);
    }

    /// Has every reader sent it whole, as when who may know what has changed.
    pub fn renew(&mut self, tick: Tick, owner: Party) {
        let step = Step { version: tick, builds_on: UNKNOWN, bits: 0..0 };
        (self.owner, self.steps) = (owner, [step.clone(), step.clone(), step.clone()]);
        if let (Some(key), Some(entity)) = (&mut self.key, &self.entity) {
            **key = (entity.row.words.clone(), self.motion);
            (self.stride, self.keyed_at) = (step, tick);
        }
    }

    /// Encodes the entity's change. With no `words`, it has stayed as it was.
    pub fn change(&mut self, press: &mut Press, words: Option<&[u32]>, edits: &[Edit]) {
        let (schema, tick) = (press.schema, press.tick);
        let Some(held) = &mut self.entity else { return };
        let (kind, layout, was) = (held.kind, &schema.kind(held.kind).layout, self.motion);
        for edit in edits {
            held.row.apply(layout, edit.clone()).expect("the world took the same edit");
        }
        let (old, new) = (&held.row.words[..], words.unwrap_or(&held.row.words));
        let teleported = kind.is_declared() && new[entity::PLACED] != old[entity::PLACED];
        if kind.is_declared() {
            self.motion = Motion::of(schema, new).following(&was, tick, teleported);
        }
        // Unless they are told that it has stopped, readers let it coast.
        let stopped = self.key.is_some() && was.is_moving() && !self.motion.is_moving();

        let exists = [self.owner.0.is_some(), self.owner.1.is_some(), true];
        let mut public_edits = Vec::new();
        for audience in [Audience::Owner, Audience::Team, Audience::Others] {
            if !exists[audience as usize] {
                continue;
            }
            let sight = Sight { audience, round_over: press.round_over };
            let is_seen = |edit: &&Edit| sight.sees(layout.lists[edit.root_list()].visibility);
            public_edits = edits.iter().filter(is_seen).collect();
            let step = &mut self.steps[audience as usize];
            if !worth_editing(held, sight, schema, &public_edits) {
                *step = Step { version: tick, builds_on: UNKNOWN, bits: 0..0 };
                continue;
            }
            let (start, states) =
                (press.bits.position() as u32, ((old, &was), (new, &self.motion)));
            Record::Change.write(press.bits);
            let is_news = wire::write_change(
                press.bits,
                (schema, kind),
                states,
                &public_edits,
                (tick, sight),
            );
            if is_news || (stopped && audience != Audience::Owner) {
                let bits = start..press.bits.position() as u32;
                *step = Step { version: tick, builds_on: step.version, bits };
            }
        }
        if let Some(words) = words {
            held.row.words.copy_from_slice(words);
        }
        self.published_at = tick;
        if kind.is_declared() {
            self.pos = held.pos();
        }
        if self.key.is_some() {
            self.make_key(press, &public_edits, teleported);
        }
    }

    /// Makes the newest version a key, if it is time for one. Only what everyone may know decides.
    fn make_key(&mut self, press: &mut Press, edits: &[&Edit], teleported: bool) {
        let Press { schema, tick, round_over, .. } = *press;
        let step = self.step(Audience::Others).clone();
        let (Some(key), Some(entity)) = (&mut self.key, &self.entity) else { return };
        let metres = (schema.view.radius.unwrap_or(0.0) * TOLERANCE.0).min(TOLERANCE.1);
        let is_due = teleported
            || !edits.is_empty()
            || tick.since(self.keyed_at) >= wire::longest_stride(schema)
            || self.motion.strays_from(&key.1, tick, (metres * schema.steps_per_metre).max(2.0));
        if !is_due || step.version == self.stride.version {
            return;
        }
        let start = press.bits.position() as u32;
        let builds_on = if step.builds_on == UNKNOWN { UNKNOWN } else { self.stride.version };
        if builds_on != UNKNOWN {
            let states = ((&key.0[..], &key.1), (&entity.row.words[..], &self.motion));
            let sight = Sight { audience: Audience::Others, round_over };
            Record::Stride.write(press.bits);
            wire::write_stride(press.bits, (schema, entity.kind), states, edits, (tick, sight));
        }
        let bits = start..press.bits.position() as u32;
        (self.stride, self.keyed_at) = (Step { version: step.version, builds_on, bits }, tick);
        key.0.copy_from_slice(&entity.row.words);
        key.1 = self.motion;
    }

    /// Whether the next tick has something to say of it even if it does not change.
    pub fn is_restless(&self) -> bool {
        let has_left_key = self.stride.version != self.step(Audience::Others).version;
        self.key.is_some() && (has_left_key || self.motion.is_moving())
    }

    fn step(&self, audience: Audience) -> &Step {
        &self.steps[audience as usize]
    }

    pub fn version(&self, audience: Audience) -> Tick {
        self.step(audience).version
    }

    /// What to send a reader that has been sent every version up to the tick `seen`.
    #[inline]
    pub fn since(&self, audience: Audience, seen: Tick, tick: Tick) -> Option<Cut> {
        let Step { version, builds_on, bits } = self.step(audience);
        let follows = *version == tick && *builds_on != UNKNOWN && *builds_on <= seen;
        (*version > seen).then(|| if follows { Cut::Bits(bits.clone()) } else { Cut::Whole })
    }

    #[inline]
    pub fn ways(&self, audience: Audience, tick: Tick) -> Ways {
        let (step, strides) =
            (self.step(audience), audience == Audience::Others && self.key.is_some());
        let from = |step: &Step, is_open: bool| {
            if is_open && step.builds_on != UNKNOWN { step.builds_on } else { NEVER }
        };
        Ways {
            version: step.version,
            key: if strides { self.stride.version } else { NEVER },
            steps_from: from(step, step.version == tick),
            strides_from: from(&self.stride, strides && self.keyed_at == tick),
        }
    }

    /// The bits of this tick's step and of its stride, for whichever [`Published::ways`] offers.
    pub fn encodings(&self, audience: Audience) -> [Range<u32>; 2] {
        [self.step(audience).bits.clone(), self.stride.bits.clone()]
    }

    /// What to send a reader that holds this version, if anything is due.
    #[inline]
    pub fn after(&self, audience: Audience, held: Tick, tick: Tick, is_far: bool) -> Option<Cut> {
        let [step, stride] = self.encodings(audience);
        match self.ways(audience, tick).from(held, is_far) {
            Way::Stay => None,
            Way::Step => Some(Cut::Bits(step)),
            Way::Stride => Some(Cut::Bits(stride)),
            Way::Whole => Some(Cut::Whole),
        }
    }

    /// About how many bits a cut takes, without encoding anything.
    #[inline]
    pub fn length(&self, cut: &Cut, audience: Audience) -> usize {
        const USUAL_WHOLE: usize = 160;
        match cut {
            Cut::Bits(bits) => bits.len(),
            Cut::Whole => self.wholes[audience as usize].1.len().max(USUAL_WHOLE),
        }
    }

    /// Where a cut is in the press's bits. A whole entity is encoded for the first to need it.
    #[inline]
    pub fn bits(&mut self, cut: Cut, audience: Audience, press: &mut Press) -> Range<usize> {
        let bits = match cut {
            Cut::Bits(bits) => bits,
            Cut::Whole => self.whole(audience, press),
        };
        bits.start as usize..bits.end as usize
    }

    fn whole(&mut self, audience: Audience, press: &mut Press) -> Range<u32> {
        let (made_at, bits) = &mut self.wholes[audience as usize];
        if std::mem::replace(made_at, press.tick) != press.tick {
            let (start, sight) =
                (press.bits.position(), Sight { audience, round_over: press.round_over });
            let entity = self.entity.as_ref().expect("only what is there is sent whole");
            Record::Absolute.write(press.bits);
            wire::write_absolute(
                press.bits,
                press.schema,
                (entity, &self.motion),
                press.tick,
                sight,
            );
            *bits = start as u32..press.bits.position() as u32;
        }
        bits.clone()
    }
}

/// A tick may rewrite its lists many times over. Then the entity itself is shorter than the edits.
fn worth_editing(entity: &Entity, sight: Sight, schema: &Schema, edits: &[&Edit]) -> bool {
    let edited: usize = edits.iter().map(|edit| 3 + edit.size()).sum();
    let lists = schema.kind(entity.kind).layout.lists.iter().zip(&entity.row.lists);
    let seen = lists.filter(|(column, _)| sight.sees(column.visibility));
    edited < 256
        || edited
            < 2 * (entity.row.words.len() + seen.map(|(_, items)| items.size()).sum::<usize>())
}
