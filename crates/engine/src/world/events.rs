//! Events that wait to be delivered. A timer is an event that is due later.

use serde::{Deserialize, Serialize};

use crate::order::SortedMap;
use crate::{EntityId, Rows, Seat, Tick};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Event {
    /// Counts up as events are sent, and is the number that `cancel` takes.
    pub number: u32,
    pub due: Tick,
    pub target: EntityId,
    /// A position in `Schema::events`.
    pub message: u16,
    pub payload: Rows,
    pub sponsor: Option<Sponsor>,
}

/// The seat whose command led to some work, and so pays for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sponsor {
    pub seat: Seat,
    /// How many more events in a chain it pays for. A chain that goes on, such as a game's clock
    /// that a command has started, becomes the room's own work.
    pub links: u8,
}

impl Sponsor {
    pub fn of_next_link(self) -> Option<Sponsor> {
        Some(Sponsor { links: self.links.checked_sub(1)?, ..self })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Events {
    queue: SortedMap<(Tick, u32), Event>,
    due_by_number: SortedMap<u32, Tick>,
    /// Of all the payloads.
    pub size: usize,
}

impl Events {
    pub fn len(&self) -> usize {
        self.queue.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Event> {
        self.queue.values()
    }

    pub fn get(&self, number: u32) -> Option<&Event> {
        self.queue.get(&(*self.due_by_number.get(&number)?, number))
    }

    pub fn insert(&mut self, event: Event) {
        self.remove(event.number);
        self.size += event.payload.size();
        self.due_by_number.insert(event.number, event.due);
        self.queue.insert((event.due, event.number), event);
    }

    pub fn remove(&mut self, number: u32) -> Option<Event> {
        let due = self.due_by_number.remove(&number)?;
        self.queue.remove(&(due, number)).inspect(|event| self.size -= event.payload.size())
    }

    pub fn pop_due(&mut self, now: Tick) -> Option<Event> {
        let (&(due, number), _) = self.queue.first_key_value()?;
        if due <= now { self.remove(number) } else { None }
    }
}
