//! The games that a server has, to which a deploy may add while it runs.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::Game;

#[derive(Clone, Default)]
pub(crate) struct Games(Arc<RwLock<Vec<Arc<Game>>>>);

impl Games {
    pub fn add(&self, game: Arc<Game>) {
        self.0.write().push(game);
    }

    pub fn find(&self, name: &str) -> Option<Arc<Game>> {
        self.0.read().iter().find(|game| game.name() == name).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Game>> {
        self.0.read().clone()
    }
}
