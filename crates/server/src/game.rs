//! One game on a server: its rooms' lobby, and the build that it serves now.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::watch;
use tokio::task::JoinError;
use url::Url;

use crate::Release;
use crate::http::Site;
use crate::lobby::Lobby;

const RESERVED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub struct Game {
    pub(crate) lobby: Arc<Lobby>,
    pub(crate) state: watch::Sender<State>,
}

#[derive(Clone, Default)]
pub(crate) struct State {
    /// Absent until the game has built once.
    pub live: Option<Live>,
    pub build_error: Option<BuildProblem>,
}

/// Why the last save under `dev` is not being served.
#[derive(Clone)]
pub(crate) struct BuildProblem {
    pub text: String,
    /// Present if rooms refused the build. It asks for the build without them.
    pub start_afresh: Option<Arc<dyn Fn() + Send + Sync>>,
}

#[derive(Clone)]
pub(crate) struct Live {
    pub release: Arc<Release>,
    pub site: Arc<Site>,
    pub lobby: Arc<Lobby>,
}

impl Game {
    pub(crate) fn new(lobby: Lobby) -> Game {
        Game { lobby: Arc::new(lobby), state: watch::Sender::default() }
    }

    pub fn name(&self) -> &str {
        &self.lobby.game
    }

    /// The address of the game's page on its server: `/<game>/`.
    pub fn path(&self) -> String {
        format!("/{}/", utf8_percent_encode(self.name(), RESERVED_IN_URLS))
    }

    /// Where players find its page, if the server has been told its public address.
    pub fn public_url(&self) -> Option<Url> {
        let config = &self.lobby.services.config;
        let mut url = config.public_url.as_ref()?.join(&format!(".{}", self.path())).ok()?;
        if let Ok(Some(host)) = config.hosts.host_of(self.name()) {
            url.set_host(Some(&host)).ok()?;
        }
        Some(url)
    }

    /// What is being served, once there has been a [`Game::switch`].
    pub fn release(&self) -> Option<Arc<Release>> {
        self.live().map(|live| live.release)
    }

    /// Under `dev`, shows this text in the game's pages until a [`Game::switch`] succeeds.
    pub fn show_build_error(&self, text: String) {
        let problem = BuildProblem { text, start_afresh: None };
        self.state.send_modify(|state| state.build_error = Some(problem));
    }

    /// The same for a build that a room refused. The pages get a button that calls `start_afresh`.
    pub fn show_refusal(&self, text: String, start_afresh: impl Fn() + Send + Sync + 'static) {
        let problem = BuildProblem { text, start_afresh: Some(Arc::new(start_afresh)) };
        self.state.send_modify(|state| state.build_error = Some(problem));
    }

    pub(crate) fn live(&self) -> Option<Live> {
        self.state.borrow().live.clone()
    }

    /// Hashing and compressing a site would hold up every request, so it has a thread.
    pub(crate) async fn site_of(&self, release: &Arc<Release>) -> Result<Site, JoinError> {
        let (release, dev) = (Arc::clone(release), self.lobby.services.config.dev);
        let before = self.live().map(|live| live.site);
        tokio::task::spawn_blocking(move || {
            if !dev && release.build.schema.scoring.keeps_replays() {
                release.edition();
            }
            if release.build.schema.talk.chat.as_ref().is_some_and(|it| it.takes_text && it.filters)
            {
                // Its first use builds its tables, which no tick should wait for.
                crate::censor::censor("ready");
            }
            Site::new(&release, dev, before.as_deref())
        })
        .await
    }

    /// Takes down the errors that pages show, and serves the new build if there is one.
    pub(crate) fn show(&self, new: Option<(Arc<Release>, Site)>) {
        let Some((release, site)) = new else {
            self.state.send_if_modified(|state| state.build_error.take().is_some());
            return;
        };
        let live = Live { release, site: Arc::new(site), lobby: Arc::clone(&self.lobby) };
        self.lobby.last_fault.send_replace(None);
        self.state.send_replace(State { live: Some(live), build_error: None });
    }
}
