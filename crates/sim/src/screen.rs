//! A view that remembers what it was told to draw.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickroom_engine::{Edit, Effect, Entity, EntityId, KindId, Rows, Schema, Tick, Verdict};
use tickroom_room::{Standing, View};

#[derive(Debug)]
pub struct Screen {
    schema: Arc<Schema>,
    pub entities: BTreeMap<EntityId, Drawn>,
    pub effects: Vec<(Tick, Effect, Standing)>,
    pub replies: Vec<(u32, Verdict)>,
    pub lost_replies: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Drawn {
    pub kind: KindId,
    /// By column.
    pub values: Vec<f64>,
    /// Only its lists are kept up to date.
    pub row: Rows,
}

impl Screen {
    pub fn new(schema: Arc<Schema>) -> Screen {
        Screen {
            schema,
            entities: BTreeMap::new(),
            effects: Vec::new(),
            replies: Vec::new(),
            lost_replies: Vec::new(),
        }
    }

    fn drawn(&mut self, id: EntityId) -> &mut Drawn {
        self.entities.get_mut(&id).expect("a replica draws only what has entered")
    }
}

impl View for Screen {
    fn enter(&mut self, Entity { id, kind, row }: &Entity) {
        let columns = self.schema.kind(*kind).layout.words.iter().zip(&row.words);
        let values = columns.map(|(column, word)| column.scalar.load(*word)).collect();
        let old = self.entities.insert(*id, Drawn { kind: *kind, values, row: row.clone() });
        assert!(old.is_none_or(|old| old.kind == *kind), "an entity keeps its kind");
    }

    fn leave(&mut self, id: EntityId) {
        self.entities.remove(&id).expect("only what has entered leaves");
    }

    fn values(&mut self, id: EntityId, values: &[f64]) {
        self.drawn(id).values.copy_from_slice(values);
    }

    fn edit(&mut self, id: EntityId, kind: KindId, edit: &Edit) {
        let schema = self.schema.clone();
        let applied = self.drawn(id).row.apply(&schema.kind(kind).layout, edit.clone());
        applied.expect("an edit fits what was drawn before");
    }

    fn confirm(&mut self, provisional: EntityId, id: EntityId) {
        let drawn = self.entities.remove(&provisional).expect("only what is drawn is confirmed");
        assert!(self.entities.insert(id, drawn).is_none(), "an entity is drawn once");
    }

    fn effect(&mut self, tick: Tick, effect: &Effect, standing: Standing) {
        self.effects.push((tick, effect.clone(), standing));
    }

    fn reply_lost(&mut self, ticket: u32) {
        self.lost_replies.push(ticket);
    }

    fn reply(&mut self, ticket: u32, verdict: &Verdict) {
        self.replies.push((ticket, verdict.clone()));
    }
}
