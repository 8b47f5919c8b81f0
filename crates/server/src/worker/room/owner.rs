//! What the owner can do to a room.

use tickroom_room::{Host, Refusal};

use super::Room;
use crate::clock;
use crate::worker::Insight;

impl Room {
    pub fn inspect<T>(&self, read: impl FnOnce(&Host, &Insight) -> T) -> T {
        read(&self.host, &self.insight)
    }

    pub fn announce(&mut self, text: String) {
        self.host.announce(text);
    }

    /// Its players leave as they would by themselves, so that what rules save for them is kept.
    pub fn close(&mut self) {
        (self.is_closing, self.saver.is_awaited) = (true, true);
        let refusal = Refusal::RoomOver.worded("The game's owner has closed this room.");
        for player in Vec::from_iter(self.host.players()) {
            self.host.evict(clock::now(), player, refusal.clone());
        }
        self.agents.close_all(&refusal);
    }
}
