//! One game on a server: the build that it serves now, and the switch to the next.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tickroom_room::Refusal;
use tokio::sync::watch;

use crate::http::Site;
use crate::lobby::Lobby;
use crate::worker::Workers;
use crate::{Config, Release};

const RESERVED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub struct Game {
    name: Arc<str>,
    config: Arc<Config>,
    workers: Workers,
    pub(crate) state: watch::Sender<State>,
}

#[derive(Clone, Default)]
pub(crate) struct State {
    /// Absent until the game has built once.
    pub live: Option<Live>,
    pub build_error: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Live {
    pub site: Arc<Site>,
    pub lobby: Arc<Lobby>,
}

impl Game {
    pub(crate) fn new(name: &str, config: Arc<Config>, workers: Workers) -> Game {
        Game { name: name.into(), config, workers, state: watch::Sender::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The address of the game's page on its server: `/<game>/`.
    pub fn path(&self) -> String {
        format!("/{}/", utf8_percent_encode(&self.name, RESERVED_IN_URLS))
    }

    /// Serves this build from now on. If it differs from the last, that one's rooms end with
    /// `build-changed`, and this returns true.
    pub fn publish(&self, release: Release) -> bool {
        let hash = release.build.hash;
        if self.live().is_some_and(|live| live.lobby.release.build.hash == hash) {
            self.state.send_if_modified(|state| state.build_error.take().is_some());
            return false;
        }

        let site = Arc::new(Site::new(release.files(self.config.dev)));
        let lobby = Lobby::new(Arc::clone(&self.name), release, self.workers.clone(), &self.config);
        let live = Some(Live { site, lobby: Arc::new(lobby) });
        if let Some(replaced) = self.state.send_replace(State { live, build_error: None }).live {
            replaced.lobby.close(Refusal::BuildChanged);
        }
        true
    }

    /// Under `dev`, shows this text in the game's pages until the next [`Game::publish`].
    pub fn show_build_error(&self, text: String) {
        self.state.send_modify(|state| state.build_error = Some(text));
    }

    pub(crate) fn live(&self) -> Option<Live> {
        self.state.borrow().live.clone()
    }
}
