//! The part of a tick that players predict: every body's step, then the steps of other things.

use super::{Record, Simulation};
use crate::order::sort_by_key;
use crate::schema::columns::{entity, seat};
use crate::space::turn;
use crate::{Entity, EntityId, Rows, Seat, Tick, Timing};

impl Simulation {
    /// Runs one step for each entity that has one, whatever the tick has spent. Only a body with its
    /// own timeline may take none, and make up for it later. What a step spawns takes its own first step in the next tick.
    pub(super) fn run_steps(&mut self, records: &[Record]) {
        self.inputs.clear();
        self.inputs.resize(self.schema.seats.into(), None);
        for (at, record) in records.iter().enumerate() {
            if let Record::Input { seat, .. } = record {
                self.inputs[seat.index()] = Some(at);
            }
        }
        let mut things: Vec<EntityId> = Vec::new();
        for (kind, declared) in self.schema.declared_kinds() {
            if !declared.player && declared.handlers.step.is_some() {
                things.extend(self.world.all(kind));
            }
        }
        // A replica cannot know the ids of what it spawns, but it does know the order.
        sort_by_key(&mut things, |id| {
            (self.world.get(*id).map(|thing| thing.row.words[entity::BORN]), *id)
        });

        self.run_late_steps();
        for seat in (0..self.schema.seats).map(Seat) {
            self.step_seat(seat, records);
        }
        for id in things {
            let owner = self.world.get(id).and_then(|thing| self.world.owner_of(thing));
            let rewind = owner
                .and_then(|seat| self.recorded(seat, records))
                .map_or(0, |(_, _, timing)| timing.rewind);
            self.step(id, None, Timing { late_by: 0, rewind });
        }
    }

    /// Each runs as at its own tick, which is how its player predicted it.
    fn run_late_steps(&mut self) {
        let now = self.world.tick;
        for record in std::mem::take(&mut self.late) {
            let Record::Late { seat, placement, input, by } = record else { continue };
            let holder = self.world.seat(seat).filter(|holder| self.keeps_own_time(holder));
            let (Some(holder), Some(body)) = (holder, self.world.body(seat)) else { continue };
            let mut rows = self.neutral_input.clone();
            if holder.row.words[seat::PLACEMENT] == u32::from(placement) {
                rows.words = input;
            }
            let body = body.id;
            self.world.tick = Tick(now.0.saturating_sub(by.into()));
            self.step(body, Some(&rows), Timing { late_by: by, rewind: 0 });
            self.world.tick = now;
        }
    }

    /// A solo run's input is never late.
    fn keeps_own_time(&self, holder: &Entity) -> bool {
        let words = &holder.row.words;
        let is_there = words[seat::DRIVER] == seat::PERSON && words[seat::AWAY] == 0;
        self.schema.own_timeline && !self.is_solo && is_there
    }

    fn recorded<'r>(&self, seat: Seat, records: &'r [Record]) -> Option<(u8, &'r Rows, Timing)> {
        match &records[(*self.inputs.get(seat.index())?)?] {
            Record::Input { placement, input, timing, .. } => Some((*placement, input, *timing)),
            _ => None,
        }
    }

    /// Whether `think` gives this seat's input.
    pub(super) fn is_thought_for(&self, holder: &Entity) -> bool {
        let words = &holder.row.words;
        let stands_in = words[seat::AWAY] != 0 && self.schema.survival.think_while_away;
        words[seat::DRIVER] != seat::PERSON || stands_in
    }

    fn step_seat(&mut self, seat: Seat, records: &[Record]) {
        let Some(holder) = self.world.seat(seat) else { return };
        if self.keeps_own_time(holder) && self.recorded(seat, records).is_none() {
            return;
        }
        let words = &holder.row.words;
        let recorded = self
            .recorded(seat, records)
            .filter(|(placement, ..)| words[seat::PLACEMENT] == u32::from(*placement));
        let thought = if self.is_thought_for(holder) { self.think(seat) } else { None };
        let Some(body) = self.world.body(seat).map(|body| body.id) else { return };
        match (thought, recorded) {
            (Some(input), _) => self.step(body, Some(&input), Timing::default()),
            (None, Some((_, input, timing))) => self.step(body, Some(input), timing),
            (None, None) => self.step(body, Some(&self.neutral_input.clone()), Timing::default()),
        }
    }

    fn step(&mut self, id: EntityId, input: Option<&Rows>, timing: Timing) {
        if let Some((step, units, result)) = self.invoker.step(&mut self.world, id, input, timing) {
            self.conclude(step, units, result);
        } else {
            self.world.commit();
        }
    }

    /// Moves what is carried to its carrier, so that rules find it where views draw it.
    pub(super) fn carry_attached(&mut self) {
        for (kind, declared) in self.schema.declared_kinds() {
            let Some(attach) = &declared.attach else { continue };
            for id in self.world.all(kind).collect::<Vec<_>>() {
                let to = self
                    .world
                    .get(id)
                    .map(|thing| EntityId(thing.row.words[usize::from(attach.column)]));
                let carrier = to
                    .and_then(|to| self.world.get(to))
                    .filter(|carrier| carrier.kind.is_declared() && carrier.id != id);
                let Some(carrier) = carrier else { continue };
                let heading = carrier.row.words[entity::HEADING];
                let pos = carrier.pos()
                    + turn(self.schema.dimensions, carrier.pose().heading) * attach.offset;
                self.world.set_vector(id, entity::POS, pos);
                self.world.set_word(id, entity::HEADING, heading);
            }
        }
    }
}
