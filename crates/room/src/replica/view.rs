//! What a replica tells whoever draws it, and the blending of values between two ticks.

use std::f64::consts::{PI, TAU};

use tickroom_engine::schema::columns::entity::{PLACED, POS};
use tickroom_engine::{Edit, Effect, Entity, EntityId, KindId, Scalar, Schema, Tick, Verdict};

/// Receives only what changed, so drawing a frame costs what moves, not the room's size.
pub trait View {
    /// An entity appears or, if its id is known, is replaced whole.
    fn enter(&mut self, _entity: &Entity) {}
    fn leave(&mut self, _id: EntityId) {}
    /// An entity's words as they are to be drawn, one value for each column.
    fn values(&mut self, _id: EntityId, _values: &[f64]) {}
    /// Whether the others' values between two ticks are of use now. Between frames they are not.
    fn wants_glides(&self) -> bool {
        true
    }
    fn edit(&mut self, _id: EntityId, _kind: KindId, _edit: &Edit) {}
    /// The host's own entity takes the place of a predicted spawn, whose id had generation zero.
    fn confirm(&mut self, _provisional: EntityId, _id: EntityId) {}
    fn effect(&mut self, _tick: Tick, _effect: &Effect, _standing: Standing) {}
    fn reply(&mut self, _ticket: u32, _verdict: &Verdict) {}
    /// The seat was lost before this command was answered. It ran once, or not at all.
    fn reply_lost(&mut self, _ticket: u32) {}
}

/// How an effect stands to the prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// From the host, and not predicted.
    Plain,
    /// From the player's own step, ahead of the host. One of the next two follows.
    Predicted,
    Confirms,
    Retracted,
}

/// Draws nothing.
impl View for () {}

/// Whether anything moves smoothly from one row to the other. Nothing does across a teleport.
pub(super) fn glides(schema: &Schema, kind: KindId, from: &[u32], to: &[u32]) -> bool {
    let mut columns = schema.kind(kind).layout.words.iter().zip(from.iter().zip(to));
    !(kind.is_declared() && from[PLACED] != to[PLACED])
        && columns.any(|(column, (from, to))| column.smooth && from != to)
}

/// Fills `values` from `shown`, but with the smooth columns part of the way along `glide`, of
/// which `shown` is one end.
pub(super) fn blend(
    schema: &Schema,
    kind: KindId,
    shown: &[u32],
    glide: Option<(&[u32], &[u32], f64)>,
    values: &mut Vec<f64>,
) {
    values.clear();
    let columns = &schema.kind(kind).layout.words;
    values.extend(columns.iter().zip(shown).map(|(column, word)| column.scalar.load(*word)));
    let Some((from, to, fraction)) = glide else { return };
    for ((value, column), (from, to)) in values.iter_mut().zip(columns).zip(from.iter().zip(to)) {
        if from != to && column.smooth {
            let scalar = column.scalar;
            let (from, to) = (scalar.load(*from), scalar.load(*to));
            *value = wrapped(scalar, from + wrapped(scalar, to - from) * fraction);
        }
    }
    // A fall goes on at full speed until the moment of contact, and is then over.
    if let Some(landed) = schema.kind(kind).landed.map(usize::from)
        && from[landed] != to[landed]
        && to[landed] & 0xff != 0
    {
        let fallen = (fraction * 255.0 / f64::from(to[landed] & 0xff)).min(1.0);
        let [from, to] = [from, to].map(|words| Scalar::Coordinate.load(words[POS + 1]));
        values[POS + 1] = from + (to - from) * fallen;
    }
}

/// An angle, or a difference of angles, brought into [-π, π): the short way round.
pub(super) fn wrapped(scalar: Scalar, value: f64) -> f64 {
    if scalar == Scalar::Angle { value - TAU * ((value + PI) / TAU).floor() } else { value }
}
