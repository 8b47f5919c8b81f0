//! Keeps a published key set up to date.
//!
//! One thread does all the fetching, so there is one fetch at a time, a slow issuer holds up none
//! of the runtime's threads, and a player who hangs up cancels nothing.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::key::Key;
use super::source::Source;
use crate::log::printable;

#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// Between fetches that nobody asked for. A withdrawn key works for this long.
    pub period: Duration,
    /// The least time between fetches, since anyone can send an unknown `kid`.
    pub gap: Duration,
    pub timeout: Duration,
}

impl Default for Pace {
    fn default() -> Pace {
        let seconds = Duration::from_secs;
        Pace { period: seconds(300), gap: seconds(10), timeout: seconds(5) }
    }
}

#[derive(Default)]
struct Known {
    /// From the last fetch that worked.
    keys: Arc<[Key]>,
    tried_at: Option<Instant>,
    /// The last fetch worked.
    is_current: bool,
}

pub(super) struct Jwks {
    known: watch::Receiver<Known>,
    /// Asks for a fetch. Dropping it ends the thread.
    wish: SyncSender<()>,
    gap: Duration,
}

impl Jwks {
    pub fn start(source: Source, pace: Pace) -> Result<Jwks, String> {
        if matches!(source, Source::File(_)) {
            fetch(&source, pace)?;
        }
        let (publisher, known) = watch::channel(Known::default());
        let (wish, wishes) = mpsc::sync_channel(1);
        let keep = move || keep_fetching(&source, pace, &publisher, &wishes);
        thread::Builder::new().name("jwks".into()).spawn(keep).map_err(|why| why.to_string())?;
        Ok(Jwks { known, wish, gap: pace.gap })
    }

    pub fn keys(&self) -> Arc<[Key]> {
        Arc::clone(&self.known.borrow().keys)
    }

    /// Waits for a fetch, unless one has just ended. Returns whether the last one worked.
    pub async fn refresh(&self) -> bool {
        let mut known = self.known.clone();
        {
            let last = known.borrow_and_update();
            if last.tried_at.is_some_and(|at| at.elapsed() < self.gap) {
                return last.is_current;
            }
            // Under the lock, so that a fetch which is under way answers this wish and clears it.
            self.wish.try_send(()).unwrap_or_default();
        }
        known.changed().await.is_ok() && known.borrow().is_current
    }
}

fn fetch(source: &Source, pace: Pace) -> Result<Vec<Key>, String> {
    let keys = source.read(pace.timeout).and_then(|json| Key::set(&json));
    keys.map_err(|why| printable(&format!("{source}: {why}")))
}

fn keep_fetching(
    source: &Source,
    pace: Pace,
    publisher: &watch::Sender<Known>,
    wishes: &Receiver<()>,
) {
    let mut last_error = None;
    loop {
        let fetched = fetch(source, pace);
        let error = fetched.as_ref().err().cloned();
        match &error {
            _ if error == last_error => {}
            Some(why) => tracing::warn!("cannot fetch the sign-in keys from {why}"),
            None => tracing::info!("the sign-in keys can be fetched again"),
        }
        last_error = error;
        publisher.send_modify(|known| {
            wishes.try_recv().unwrap_or_default();
            (known.tried_at, known.is_current) = (Some(Instant::now()), fetched.is_ok());
            if let Ok(keys) = fetched {
                known.keys = keys.into();
            }
        });
        if wishes.recv_timeout(pace.period) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
    }
}
