//! One predicted entity as the view has it, with what is left of its corrections.

use tickroom_engine::schema::columns::entity::{HEADING, PLACED, POS, VEL};
use tickroom_engine::{DVec3, Entity, EntityId, KindId, Rows, Schema, World};

use crate::Time;
use crate::replica::view::{View, blend, glides, wrapped};

/// A correction fades with about this time constant.
const FADE: Time = Time::from_ms(100);
/// What is left of a correction below this is dropped.
const INVISIBLE: f64 = 1e-4;
/// A fading correction takes at most this part of a moving body's stride, so it never steps back.
const MOST_OF_STRIDE: f64 = 0.6;

#[derive(Debug)]
pub(super) struct Figure {
    pub kind: KindId,
    /// Whether the view must be given it whole.
    pub stale: bool,
    /// Its words at the last predicted tick, before a snapshot replaced them.
    pub guess: Option<Vec<u32>>,
    /// By column: what is drawn, less what is predicted.
    errors: Vec<f64>,
    drawn: Vec<f64>,
    /// For a provisional one, which is spawned anew in each run: the lists that the view has.
    lists: Vec<Rows>,
}

/// The moment that is being drawn.
#[derive(Clone, Copy)]
pub(super) struct Frame<'s> {
    pub world: &'s World,
    /// How much of the open tick has passed.
    pub fraction: f64,
    pub elapsed: Time,
}

fn vector(values: &[f64]) -> DVec3 {
    DVec3::from_slice(&values[POS..VEL])
}

impl Figure {
    pub fn new(entity: &Entity) -> Figure {
        let errors = vec![0.0; entity.row.words.len()];
        Figure {
            kind: entity.kind,
            stale: true,
            guess: None,
            errors,
            drawn: Vec::new(),
            lists: Vec::new(),
        }
    }

    /// The same figure, for the view to be given whole again.
    pub fn restaled(self) -> Figure {
        Figure { stale: true, ..self }
    }

    /// Takes up the difference between the guess and the same tick run again. True if the entity
    /// was moved or turned.
    pub fn correct(&mut self, schema: &Schema, entity: &Entity) -> bool {
        let words = &entity.row.words;
        let Some(guess) = self
            .guess
            .take()
            .filter(|guess| entity.kind == self.kind && guess[PLACED] == words[PLACED])
        else {
            self.errors.fill(0.0);
            return false;
        };
        let columns = schema.kind(self.kind).layout.words.iter().enumerate();
        for (at, column) in columns.filter(|(_, column)| column.smooth) {
            let error =
                self.errors[at] + column.scalar.load(guess[at]) - column.scalar.load(words[at]);
            self.errors[at] = wrapped(column.scalar, error);
        }
        guess[POS..VEL] != words[POS..VEL] || guess[HEADING] != words[HEADING]
    }

    /// Draws it under `id`, between its words at the last final tick and those that it has now.
    pub fn draw(
        &mut self,
        frame: Frame,
        (id, from): (EntityId, Option<&[u32]>),
        entity: &Entity,
        view: &mut impl View,
    ) {
        if id != entity.id && self.lists != entity.row.lists {
            self.lists.clone_from(&entity.row.lists);
            self.stale = true;
        }
        if std::mem::take(&mut self.stale) {
            view.enter(&Entity { id, ..entity.clone() });
            self.drawn.clear();
        }
        let (schema, to, mut values) = (&**frame.world.schema(), &entity.row.words[..], Vec::new());
        let from = from.filter(|from| glides(schema, self.kind, from, to));
        blend(schema, self.kind, to, from.map(|from| (from, to, frame.fraction)), &mut values);
        let start = |from: &[u32]| {
            DVec3::from_array([0, 1, 2].map(|axis| f32::from_bits(from[axis]).into()))
        };
        let per_tick = from.map_or(DVec3::ZERO, |from| entity.pos() - start(from));
        self.fade(frame, entity, vector(&values), per_tick);

        let columns = &schema.kind(self.kind).layout.words;
        for ((value, error), column) in values.iter_mut().zip(&self.errors).zip(columns) {
            *value = wrapped(column.scalar, *value + *error);
        }
        if values != self.drawn {
            view.values(id, &values);
            self.drawn = values;
        }
    }

    fn fade(
        &mut self,
        Frame { world, elapsed, .. }: Frame,
        entity: &Entity,
        pos: DVec3,
        per_tick: DVec3,
    ) {
        let (before, kept) =
            (vector(&self.errors), FADE.0 as f64 / (FADE.0 + elapsed.0.max(0)) as f64);
        for error in &mut self.errors {
            *error = if error.abs() < INVISIBLE { 0.0 } else { *error * kept };
        }
        if before == DVec3::ZERO {
            return;
        }
        let (mut error, ahead) = (vector(&self.errors), per_tick.normalize_or_zero());
        let stride = per_tick.length() * elapsed.as_ticks(world.schema().tick_rate).max(0.0);
        error += ahead * ((before - error).dot(ahead) - MOST_OF_STRIDE * stride).max(0.0);
        // Where the body was guessed to be may be on the far side of a wall from where it is.
        let (slid, _) = world.slide(entity, None, pos, error);
        if !slid.touches.is_empty() {
            error = slid.pos - pos;
        }
        self.errors[POS..VEL].copy_from_slice(&error.to_array());
    }
}
