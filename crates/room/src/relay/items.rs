//! A room's items: who owns each, and how much they all take.

use serde::{Deserialize, Serialize};
use tickroom_engine::Seat;
use tickroom_engine::order::{SortedMap, SortedSet};

use super::{Doc, Item, Key, Objection, limits};

/// This is part of the save format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Items {
    pub slots: Vec<Option<Entry>>,
    last_term: u32,
    #[serde(skip)]
    by_key: SortedMap<Key, usize>,
    #[serde(skip)]
    free: SortedSet<usize>,
    /// The count and the size of the objects and shared values.
    #[serde(skip)]
    load: (usize, usize),
    /// The slots that have changed since the last frame, some more than once.
    #[serde(skip)]
    pub changed: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub item: Item,
    /// Whether its owner has the same doc, and so may send changes to it.
    #[serde(skip)]
    pub is_in_step: bool,
}

/// What an item adds to the room's size. There is one checkpoint, and one state for each seat, so
/// their own limits bound those.
fn weight(key: &Key, doc: &Doc) -> Option<usize> {
    match key {
        Key::Object(name) | Key::Shared(name) => Some(name.len() + doc.size()),
        Key::Player(_) | Key::Checkpoint => None,
    }
}

impl Items {
    /// Rebuilds what a save leaves out.
    pub fn index(&mut self) {
        for (slot, entry) in self.slots.iter().enumerate() {
            let Some(Entry { item, .. }) = entry else {
                self.free.insert(slot);
                continue;
            };
            self.by_key.insert(item.key.clone(), slot);
            self.changed.push(slot);
            if let Some(bytes) = weight(&item.key, &item.doc) {
                self.load = (self.load.0 + 1, self.load.1 + bytes);
            }
        }
    }

    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.slots[*self.by_key.get(key)?].as_ref()
    }

    pub fn is_owned_by(&self, key: &Key, seat: Seat) -> bool {
        self.get(key).is_some_and(|entry| entry.item.owner == Some(seat))
    }

    pub fn keys(&self, wanted: impl Fn(&Item) -> bool) -> Vec<Key> {
        let items = self.slots.iter().flatten().map(|entry| &entry.item);
        items.filter(|item| wanted(item)).map(|item| item.key.clone()).collect()
    }

    fn change(&mut self, key: &Key) -> Option<&mut Entry> {
        let slot = *self.by_key.get(key)?;
        self.changed.push(slot);
        self.slots[slot].as_mut()
    }

    /// Gives an item this doc, and `doc` what it had. One that is new has no owner.
    pub fn put(&mut self, key: &Key, doc: &mut Doc, is_in_step: bool) -> Result<(), Objection> {
        if let Some(new) = weight(key, doc) {
            let old = self.get(key).and_then(|entry| weight(key, &entry.item.doc));
            let load =
                (self.load.0 + usize::from(old.is_none()), self.load.1 - old.unwrap_or(0) + new);
            if load.0 > limits::ITEMS || load.1 > limits::ROOM_BYTES {
                self.fall_out_of_step(key);
                return Err(Objection::Full);
            }
            self.load = load;
        }
        if let Some(entry) = self.change(key) {
            std::mem::swap(&mut entry.item.doc, doc);
            entry.is_in_step = is_in_step;
            return Ok(());
        }
        let (slot, doc) = (self.free.pop_first().unwrap_or(self.slots.len()), std::mem::take(doc));
        self.slots.resize_with(self.slots.len().max(slot + 1), || None);
        let item = Item { key: key.clone(), owner: None, term: self.new_term(), doc };
        self.slots[slot] = Some(Entry { item, is_in_step });
        self.by_key.insert(key.clone(), slot);
        self.changed.push(slot);
        Ok(())
    }

    fn fall_out_of_step(&mut self, key: &Key) {
        if let Some(Some(entry)) = self.by_key.get(key).map(|slot| &mut self.slots[*slot]) {
            entry.is_in_step = false;
        }
    }

    pub fn hand_over(&mut self, key: &Key, owner: Option<Seat>) {
        let term = self.new_term();
        if let Some(entry) = self.change(key) {
            (entry.item.owner, entry.item.term, entry.is_in_step) = (owner, term, false);
        }
    }

    /// Passes on a seat's objects and, if it has that, the checkpoint.
    pub fn bequeath(&mut self, from: Seat, to: Option<Seat>) {
        for key in self.keys(|item| item.owner == Some(from) && item.key != Key::Player(from)) {
            self.hand_over(&key, to);
        }
    }

    pub fn remove(&mut self, key: &Key) {
        let Some(slot) = self.by_key.remove(key) else { return };
        let bytes = self.slots[slot].take().and_then(|entry| weight(key, &entry.item.doc));
        if let Some(bytes) = bytes {
            self.load = (self.load.0 - 1, self.load.1 - bytes);
        }
        self.free.insert(slot);
        self.changed.push(slot);
    }

    fn new_term(&mut self) -> u32 {
        self.last_term = self.last_term.checked_add(1).unwrap_or(1);
        self.last_term
    }
}
