//! The games that a server has, to which a deploy may add while it runs.

use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::Mutex;

use crate::lobby::Lobby;
use crate::server::Services;
use crate::store::rooms;
use crate::switch::Part;
use crate::{Game, Release, Switch, SwitchError, Switched};

#[derive(Clone, Default)]
pub(crate) struct Games {
    all: Arc<RwLock<Vec<Arc<Game>>>>,
    adding: Arc<Mutex<()>>,
}

impl Games {
    pub fn add(&self, game: Arc<Game>) {
        self.all.write().push(game);
    }

    pub fn find(&self, name: &str) -> Option<Arc<Game>> {
        self.all.read().iter().find(|game| game.name() == name).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Game>> {
        self.all.read().clone()
    }

    pub fn clear(&self) {
        self.all.write().clear();
    }

    /// Switches a game to a build. A new one is added, once it has that build.
    pub async fn install(
        &self,
        services: &Services,
        name: &str,
        (release, switch): (Release, Switch),
        part: Part,
    ) -> Result<Switched, SwitchError> {
        let alone = self.adding.lock().await;
        if let Some(game) = self.find(name) {
            drop(alone);
            return game.switch_as(release, switch, part).await;
        }
        let lobby = Lobby::new(name.into(), services.clone());
        // Rooms may be stored from an earlier life. A cluster adopts them by itself.
        if services.cluster.is_none() {
            let stored = rooms::list(services.store.reader()).await?;
            for (label, bytes) in stored.iter().filter(|(label, _)| &*label.game == name) {
                lobby.list_stored(label, *bytes, false);
            }
        }
        let game = Arc::new(Game::new(lobby));
        let switched = game.switch_as(release, switch, part).await?;
        if game.release().is_some() {
            game.lobby.start_chores();
            self.add(game);
        }
        Ok(switched)
    }
}
