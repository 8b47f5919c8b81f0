//! What a tick hands to the gates: copies of all that changed, and nothing that borrows the world.
//!
//! Making one is a copy of each changed entity's words, so that the thread that runs the rules does
//! as little else as it can.

use std::ops::Range;
use std::sync::Arc;

use tickroom_engine::schema::columns::room;
use tickroom_engine::{Edit, Effect, Entity, EntityId, Seat, Tick, TickOutput, Verdict, World};

use super::PeerId;
use crate::wire::{Ack, Said};

#[derive(Clone, Debug, Default)]
pub struct Bulletin {
    pub(crate) tick: Tick,
    pub(crate) round_over: bool,
    /// By rising slot.
    pub(crate) news: Vec<News>,
    /// What `news` points into.
    pub(crate) words: Vec<u32>,
    pub(crate) edits: Vec<Edit>,
    pub(crate) effects: Vec<Effect>,
    /// By seat.
    pub(crate) standings: Vec<Standing>,
    pub(crate) replies: Vec<(PeerId, u32, Verdict)>,
    pub(crate) talk: Vec<Arc<Said>>,
    /// The watchers who have chosen whom to follow.
    pub(crate) follows: Vec<(PeerId, Option<Seat>)>,
}

#[derive(Clone, Debug)]
pub(crate) enum News {
    Gone { slot: u32 },
    Whole(Box<Entity>),
    Changed { slot: u32, words: Range<usize>, edits: Range<usize> },
}

/// What a seat is told of its own input.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Standing {
    pub ack: Ack,
    pub allowance: u16,
    /// Until its join has happened, the seat and its body are someone else's.
    pub is_joining: bool,
}

impl Bulletin {
    /// The whole room, for a gate that knows nothing of it.
    pub(crate) fn whole(world: &World) -> Bulletin {
        let entities = world.entities().filter(|_| world.tick() > Tick(0));
        Bulletin {
            tick: world.tick(),
            round_over: world.is_round_over(),
            news: entities.map(|entity| News::Whole(Box::new(entity.clone()))).collect(),
            ..Bulletin::default()
        }
    }

    /// By slot, the entity that [`Bulletin::whole`] tells of.
    pub(crate) fn told_of(world: &World) -> Vec<EntityId> {
        let mut told = Vec::new();
        for entity in world.entities().filter(|_| world.tick() > Tick(0)) {
            told.resize(entity.id.slot() as usize, EntityId(0));
            told.push(entity.id);
        }
        told
    }

    /// Takes the tick that has just run. `told` has, by slot, the entity that the gates know there.
    pub(crate) fn report(&mut self, world: &World, output: &TickOutput, told: &mut Vec<EntityId>) {
        (self.tick, self.round_over) = (world.tick(), world.is_round_over());
        self.news.clear();
        self.words.clear();
        self.edits.clear();
        self.effects.clone_from(&output.effects);
        let mut edits = &output.changes.edits[..];
        for &slot in &output.changes.slots {
            let own = edits.iter().take_while(|(of, _)| of.slot() <= slot).count();
            let own = edits.split_off(..own).unwrap_or_default();
            told.resize(told.len().max(slot as usize + 1), EntityId(0));
            let entity = world.in_slot(slot);
            let id = entity.map_or(EntityId(0), |entity| entity.id);
            let is_new = std::mem::replace(&mut told[slot as usize], id) != id;
            // Gates cut a big room's results up, so they take them in one piece.
            let has_results = || {
                let is_results = |(_, edit): &(_, Edit)| edit.root_list() == room::RESULTS_LIST;
                id == EntityId::ROOM && world.schema().is_big() && own.iter().any(is_results)
            };
            self.news.push(match entity {
                None if is_new => News::Gone { slot },
                None => continue,
                Some(entity) if is_new || has_results() => News::Whole(Box::new(entity.clone())),
                Some(entity) => {
                    let starts = (self.words.len(), self.edits.len());
                    self.words.extend_from_slice(&entity.row.words);
                    let own = own.iter().filter(|(of, _)| *of == id);
                    self.edits.extend(own.map(|(_, edit)| edit.clone()));
                    let (words, edits) = (starts.0..self.words.len(), starts.1..self.edits.len());
                    News::Changed { slot, words, edits }
                }
            });
        }
    }
}
