//! Things that players have for as long as someone else keeps them alive.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tickroom_room::PlayerId;

pub(super) struct Register<T>(Mutex<HashMap<PlayerId, Weak<T>>>);

impl<T> Default for Register<T> {
    fn default() -> Register<T> {
        Register(Mutex::default())
    }
}

impl<T> Register<T> {
    pub fn get(&self, player: PlayerId) -> Option<Arc<T>> {
        self.0.lock().get(&player)?.upgrade()
    }

    /// Makes one, or else gives the one that there is as the error.
    pub fn make(&self, player: PlayerId, make: impl FnOnce() -> Arc<T>) -> Result<Arc<T>, Arc<T>> {
        let mut all = self.0.lock();
        if let Some(old) = all.get(&player).and_then(Weak::upgrade) {
            return Err(old);
        }
        if all.len() == all.capacity() {
            all.retain(|_, entry| entry.strong_count() > 0);
            let living = all.len();
            all.reserve(living);
        }
        let new = make();
        all.insert(player, Arc::downgrade(&new));
        Ok(new)
    }

    pub fn share(&self, player: PlayerId, make: impl FnOnce() -> Arc<T>) -> Arc<T> {
        self.make(player, make).unwrap_or_else(|old| old)
    }
}
