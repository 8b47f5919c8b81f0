//! Finding the entities that not everyone is sent: by where they are, and by whose they are.

use tickroom_engine::order::SortedSet;
use tickroom_engine::space::Index;
use tickroom_engine::{DVec3, EntityId, KindId, Schema, Tick};

use super::published::Published;

/// In metres a second. Anything faster has been moved by a rule, and will not go on like that.
const FASTEST: f64 = 100.0;

pub(super) struct Places {
    pub layers: Vec<Layer>,
    /// By kind, its place among the layers.
    layer_of: Vec<Option<usize>>,
    /// Each with its owner first.
    owned: SortedSet<(EntityId, EntityId)>,
    /// When someone last came to own something.
    pub gained_at: Tick,
}

/// One kind.
pub(super) struct Layer {
    pub kind: KindId,
    pub index: Index,
    pub reach: f64,
    pub is_solid: bool,
    /// Those that have appeared, jumped or moved fast in this tick, which cannot wait for a survey.
    pub sudden: Option<Index>,
    noted: Vec<(EntityId, DVec3)>,
    /// For a solid kind: the highest speed in this tick.
    pub fastest: f64,
}

impl Places {
    pub fn new(schema: &Schema) -> Places {
        let (mut layers, mut layer_of) = (Vec::new(), vec![None; schema.kinds.len()]);
        for (kind, declared) in schema.declared_kinds().filter(|(_, kind)| !kind.always_seen) {
            layer_of[kind.index()] = Some(layers.len());
            layers.push(Layer {
                kind,
                index: Index::new(schema.dimensions, Vec::new()),
                reach: declared.body.reach().length(),
                is_solid: declared.body.solid,
                sudden: None,
                noted: Vec::new(),
                fastest: 0.0,
            });
        }
        Places { layers, layer_of, owned: SortedSet::default(), gained_at: Tick(0) }
    }

    pub fn begin_tick(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.fastest = 0.0);
    }

    pub fn end_tick(&mut self, schema: &Schema) {
        for layer in &mut self.layers {
            let noted = Some(std::mem::take(&mut layer.noted)).filter(|noted| !noted.is_empty());
            layer.sudden = noted.map(|noted| Index::new(schema.dimensions, noted));
        }
    }

    fn layer(&mut self, published: &Published) -> Option<(&mut Layer, EntityId)> {
        let entity = published.entity.as_ref()?;
        Some((&mut self.layers[self.layer_of[entity.kind.index()]?], entity.id))
    }

    pub fn insert(&mut self, published: &Published, tick: Tick) {
        if let Some((layer, id)) = self.layer(published) {
            layer.index.insert(id, published.pos);
            layer.noted.push((id, published.pos));
        }
        if let Some(pair) = published.owner.0.zip(published.id).filter(|_| !published.is_shared) {
            self.owned.insert(pair);
            self.gained_at = tick;
        }
    }

    pub fn remove(&mut self, published: &Published) {
        if let Some((layer, id)) = self.layer(published) {
            layer.index.remove(id);
        }
        if let Some(pair) = published.owner.0.zip(published.id) {
            self.owned.remove(&pair);
        }
    }

    pub fn relocate(&mut self, schema: &Schema, (published, from): (&Published, DVec3)) {
        if let Some((layer, id)) = self.layer(published) {
            layer.index.relocate(id, published.pos);
            let (ticks, slack) = survey_pace(schema);
            if from.distance_squared(published.pos) * f64::from(ticks * ticks) > slack * slack {
                layer.noted.push((id, published.pos));
            }
            if layer.is_solid {
                layer.fastest = layer.fastest.max(speed_of(schema, published));
            }
        }
    }

    pub fn owned_by(&self, owner: EntityId) -> impl Iterator<Item = EntityId> {
        self.owned.range((owner, EntityId(0))..=(owner, EntityId(u32::MAX))).map(|(_, id)| *id)
    }
}

/// A reader looks all round for what has walked into view after this many ticks, or once it has
/// itself moved this far. Nothing that waits for that moves further meanwhile.
pub(super) fn survey_pace(schema: &Schema) -> (u32, f64) {
    ((schema.tick_rate * 3 / 20).max(1), schema.view.radius.unwrap_or(0.0) / 25.0)
}

pub(super) fn speed_of(schema: &Schema, published: &Published) -> f64 {
    published.motion.speed(schema).min(FASTEST)
}
