//! The writes that can be undone. Each takes the id of a living entity.

use glam::DVec3;
use rand_chacha::rand_core::Rng;

use super::journal::Undo;
use super::{Entity, Event, Sponsor, World};
use crate::schema::columns::{entity, seat};
use crate::{Change, Edit, EntityId, KindId, Rows, Scalar, Seat, ValueError, limits};

impl World {
    /// `None` if the room is at its limit of entities.
    pub(crate) fn spawn(&mut self, kind: KindId, row: Rows) -> Option<EntityId> {
        let full = kind.is_declared() && self.entities.count() >= limits::ENTITIES as usize;
        let id = self.entities.next_id().filter(|_| !full)?;
        self.entities.insert(Entity { id, kind, row });
        self.undo.push(Undo::Spawn(id));
        Some(id)
    }

    pub(crate) fn despawn(&mut self, id: EntityId) {
        if let Some(seat) = self.entities.known(id).seat() {
            self.set_body(seat, None);
            if let (Some(first), Some(holder)) =
                (self.schema.view.vantage, self.entities.seat(seat))
            {
                let pos = &self.entities.known(id).row.words[entity::POS..];
                let words = [1, pos[0], pos[1], pos[2]];
                self.set_words(holder, first.into(), &words);
            }
        }
        self.entities.set_alive(id, false);
        self.undo.push(Undo::Despawn(id));
    }

    pub(crate) fn set_body(&mut self, seat: Seat, body: Option<EntityId>) {
        if let Some(holder) = self.entities.seat(seat) {
            self.set_word(holder, seat::BODY, body.map_or(0, |id| id.0));
            self.count_up(holder, seat::PLACEMENT);
        }
    }

    /// Teleports an entity. With `by_surprise`, input that its player made before is void.
    pub(crate) fn place(&mut self, id: EntityId, at: DVec3, by_surprise: bool) {
        self.set_vector(id, entity::POS, at);
        self.set_vector(id, entity::VEL, DVec3::ZERO);
        self.count_up(id, entity::PLACED);
        let seat = self.entities.known(id).seat().filter(|_| by_surprise);
        if let Some(holder) = seat.and_then(|seat| self.entities.seat(seat)) {
            self.count_up(holder, seat::PLACEMENT);
        }
    }

    fn count_up(&mut self, id: EntityId, column: usize) {
        let count = self.entities.known(id).row.words[column] as u8;
        self.set_word(id, column, count.wrapping_add(1).into());
    }

    pub(crate) fn set_vector(&mut self, id: EntityId, first: usize, vector: DVec3) {
        self.set_words(id, first, &vector.to_array().map(|axis| Scalar::Coordinate.store(axis)));
    }

    pub(crate) fn set_word(&mut self, id: EntityId, column: usize, word: u32) {
        self.set_words(id, column, &[word]);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn set_words(&mut self, id: EntityId, first: usize, words: &[u32]) {
        let stored = &mut self.entities.known(id).row.words[first..first + words.len()];
        for (offset, (stored, word)) in stored.iter_mut().zip(words).enumerate() {
            if stored != word {
                let (column, word) = ((first + offset) as u16, std::mem::replace(stored, *word));
                self.undo.push(Undo::Word { id, column, word });
            }
        }
        self.entities.wrote(id, first);
    }

    /// Changes a list, or something inside one.
    pub(crate) fn edit(&mut self, id: EntityId, edit: Edit) -> Result<(), ValueError> {
        self.close_drafts();
        let inverse = self.apply(id, edit.clone())?;
        if inverse != edit {
            self.undo.push(Undo::Edit { id, inverse: Box::new(inverse) });
            self.changes.edits.push((id, edit));
        }
        Ok(())
    }

    /// Replaces one of the engine's own lists.
    pub(crate) fn set_list(&mut self, id: EntityId, list: usize, insert: Rows) {
        let remove = self.entities.known(id).row.lists[list].len;
        let change = Change::Splice { list: list as u16, at: 0, remove, insert };
        self.edit(id, Edit { path: Vec::new(), change }).expect("the engine's lists fit");
    }

    /// Queues an event and returns its number, or `None` if the queue is at its limit.
    pub(crate) fn send(
        &mut self,
        target: EntityId,
        message: u16,
        payload: Rows,
        delay_ticks: u32,
    ) -> Option<u32> {
        if self.events.len() >= limits::QUEUED_EVENTS {
            return None;
        }
        // Zero is what a field holds before it is given a timer.
        let number = self.last_event.wrapping_add(1).max(1);
        let due = self.tick.after(delay_ticks);
        self.last_event = number;
        let sponsor = self.sponsor.and_then(Sponsor::of_next_link);
        self.events.insert(Event { number, due, target, message, payload, sponsor });
        self.undo.push(Undo::Send(number));
        Some(number)
    }

    pub(crate) fn cancel(&mut self, number: u32) -> bool {
        let Some(event) = self.events.remove(number) else { return false };
        self.undo.push(Undo::Cancel(Box::new(event)));
        true
    }

    pub(crate) fn random_bits(&mut self) -> u64 {
        self.random.next_u64()
    }
}
