//! Drawing for a host in the same page. Nothing can be late, so a tick shows as soon as it has run,
//! and only what moves is drawn on its way there.

use tickroom_engine::{EntityId, Schema, Tick};

use super::Scene;
use crate::replica::view::{View, blend, glides};
use crate::wire::Update;

/// What moved in one tick, each with the words that it had before.
#[derive(Debug, Default)]
pub(crate) struct Glides(Tick, Vec<(EntityId, Vec<u32>)>);

impl Scene {
    /// `fraction` of the time after `tick` has passed.
    pub fn draw_promptly(
        &mut self,
        schema: &Schema,
        (tick, fraction): (Tick, f64),
        moving: &mut Glides,
        view: &mut impl View,
    ) {
        self.clear_overdue(schema, view);
        if moving.0 != tick {
            self.draw_glides(
                schema,
                &std::mem::replace(moving, Glides(tick, Vec::new())),
                1.0,
                view,
            );
        }
        while let Some(snapshot) = self.waiting.pop_front() {
            for update in snapshot.updates.iter().filter(|_| snapshot.header.tick == tick) {
                if let Update::Changed { id, words, .. } = update
                    && let Some(Some(drawn)) = self.drawn.get(id.slot() as usize)
                    && glides(schema, drawn.kind, &drawn.words, words)
                {
                    moving.1.push((*id, drawn.words.clone()));
                }
            }
            self.show(schema, snapshot, view);
        }
        (self.tick, self.position) = (tick, f64::from(tick.0) - 1.0 + fraction);
        self.draw_glides(schema, moving, fraction, view);
    }

    fn draw_glides(
        &mut self,
        schema: &Schema,
        moving: &Glides,
        fraction: f64,
        view: &mut impl View,
    ) {
        for (id, from) in &moving.1 {
            if let Some(to) = &self.drawn[id.slot() as usize] {
                blend(
                    schema,
                    to.kind,
                    &to.words,
                    Some((from, &to.words, fraction)),
                    &mut self.values,
                );
                view.values(*id, &self.values);
            }
        }
    }
}
