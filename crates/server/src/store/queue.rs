//! What is on its way to the disk, and the task that writes it in batches.
//!
//! A room has one entry, its newest, so a slow disk makes batches rarer and not larger. An entry
//! leaves only once it is committed, and reads look here first. So a room may go to sleep and wake
//! without waiting for the disk, and a failed write loses nothing and confirms nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tickroom_room::PlayerId;
use tokio::sync::Notify;
use tokio::time::{self, Instant};

use super::Store;
use super::results::{self, Outcome};
use super::rooms::{self, SavedRoom};
use crate::players::{Deposit, Deposits};

const RETRY_GAP: Duration = Duration::from_millis(500);
const REPORT_GAP: Duration = Duration::from_secs(30);

/// Bounds the results that pile up while the disk fails. Each counts one more than its places.
const MAX_WAITING_PLACES: usize = 500_000;

/// A game and a room's name.
type Key = (Arc<str>, Arc<str>);

enum Change {
    Save(SavedRoom),
    /// Only these still have seats in a room that sleeps.
    Players(Vec<PlayerId>),
    Delete,
}

/// A round's result that rides with a save.
pub(crate) struct Receipt {
    /// `None` if it went with an earlier save, and the room only has to hear that it is safe.
    pub outcome: Option<Arc<Outcome>>,
    /// Called once the result and the save are synced.
    pub confirm: Box<dyn FnOnce() + Send>,
}

/// What reaches the disk together with a save, or not at all.
type Riders = (Option<Receipt>, Vec<Deposit>);

impl Receipt {
    fn weight(&self) -> usize {
        1 + self.outcome.as_ref().map_or(0, |outcome| outcome.places())
    }
}

#[derive(Default)]
pub(super) struct Queue {
    waiting: Mutex<Waiting>,
    /// Rung when `write_at` comes nearer.
    bell: Notify,
    flushing: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Waiting {
    changes: HashMap<Key, Arc<Change>>,
    receipts: Vec<Receipt>,
    deposits: Deposits,
    places: usize,
    write_at: Option<Instant>,
    /// No change that is waiting is older.
    since: Option<Instant>,
}

impl Queue {
    fn push(&self, key: Key, change: Change, (receipt, deposits): Riders, patience: Duration) {
        let write_at = Instant::now() + patience;
        let mut waiting = self.waiting.lock();
        let _superseded = waiting.changes.insert(key, Arc::new(change));
        waiting.since.get_or_insert_with(Instant::now);
        waiting.places += receipt.as_ref().map_or(0, Receipt::weight);
        waiting.receipts.extend(receipt);
        waiting.deposits.extend(deposits);
        if waiting.write_at.is_none_or(|planned| write_at < planned) {
            waiting.write_at = Some(write_at);
            self.bell.notify_one();
        }
    }

    async fn due(&self) {
        loop {
            let write_at = self.waiting.lock().write_at;
            match write_at {
                None => self.bell.notified().await,
                Some(at) if at <= Instant::now() => return,
                Some(at) => time::timeout_at(at, self.bell.notified()).await.unwrap_or_default(),
            }
        }
    }
}

impl Store {
    /// Queues a save in place of any earlier one. It and its riders reach the disk together,
    /// after waiting no longer than `patience` for others to share their transaction.
    pub fn save(&self, room: SavedRoom, riders: Riders, patience: Duration) {
        let key = (Arc::clone(&room.label.game), Arc::clone(&room.label.name));
        self.queue.push(key, Change::Save(room), riders, patience);
    }

    pub fn delete(&self, game: &Arc<str>, name: &Arc<str>) {
        self.queue.push(
            (Arc::clone(game), Arc::clone(name)),
            Change::Delete,
            Riders::default(),
            Duration::ZERO,
        );
    }

    /// Call it under the directory's lock, for a room that sleeps.
    pub fn relabel(&self, game: &Arc<str>, name: &Arc<str>, players: Vec<PlayerId>) {
        let key = (Arc::clone(game), Arc::clone(name));
        let change = match self.waiting_for(&key).as_deref() {
            Some(Change::Save(room)) => {
                let mut room = room.clone();
                room.label.players = players;
                Change::Save(room)
            }
            _ => Change::Players(players),
        };
        self.queue.push(key, change, Riders::default(), Duration::ZERO);
    }

    fn waiting_for(&self, key: &Key) -> Option<Arc<Change>> {
        self.queue.waiting.lock().changes.get(key).cloned()
    }

    pub fn is_writing(&self, game: &Arc<str>, name: &Arc<str>) -> bool {
        self.waiting_for(&(Arc::clone(game), Arc::clone(name))).is_some()
    }

    /// How far the disk is behind the rooms' saves.
    pub fn lag(&self) -> Duration {
        self.queue.waiting.lock().since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn takes_results(&self) -> bool {
        self.queue.waiting.lock().places < MAX_WAITING_PLACES
    }

    /// The newest save of a room that is known to have one.
    pub async fn load(&self, game: &Arc<str>, name: &Arc<str>) -> sqlx::Result<SavedRoom> {
        match self.waiting_for(&(Arc::clone(game), Arc::clone(name))).as_deref() {
            Some(Change::Save(room)) => Ok(room.clone()),
            Some(Change::Delete) => Err(sqlx::Error::RowNotFound),
            Some(Change::Players(players)) => {
                let mut room = rooms::read(&self.reader, game, name).await?;
                room.label.players.clone_from(players);
                Ok(room)
            }
            None => rooms::read(&self.reader, game, name).await,
        }
    }

    /// Writes and syncs all that has been queued so far, in one transaction.
    pub async fn flush(&self) -> sqlx::Result<()> {
        let _alone = self.queue.flushing.lock().await;
        {
            let mut waiting = self.queue.waiting.lock();
            if waiting.changes.is_empty() {
                waiting.write_at = None;
                return Ok(());
            }
        }
        // Whatever comes while this waits for the writer goes with it.
        let mut transaction = self.begin_fenced().await?;
        let started = Instant::now();
        let (changes, outcomes, receipts, deposits) = {
            let mut waiting = self.queue.waiting.lock();
            waiting.write_at = None;
            let outcomes = waiting.receipts.iter().filter_map(|receipt| receipt.outcome.clone());
            (
                waiting.changes.clone(),
                outcomes.collect::<Vec<_>>(),
                waiting.receipts.len(),
                waiting.deposits.clone(),
            )
        };

        let written = async {
            if !outcomes.is_empty() || !deposits.is_empty() {
                self.lock(&mut transaction, !outcomes.is_empty()).await?;
            }
            let mut saves = Vec::new();
            for ((game, name), change) in &changes {
                match &**change {
                    Change::Save(room) => saves.push(room),
                    Change::Players(players) => {
                        rooms::relabel(&mut transaction, game, name, players).await?
                    }
                    Change::Delete => rooms::delete(&mut transaction, game, name).await?,
                }
            }
            rooms::write(&mut transaction, &saves).await?;
            results::write(&mut transaction, &outcomes, self.max_result_bytes).await?;
            let refused = deposits.write(&mut transaction).await?;
            transaction.commit().await.map(|()| refused)
        };
        let written = written.await;

        let mut waiting = self.queue.waiting.lock();
        let refused = written.inspect_err(|_| {
            waiting.write_at = Some(Instant::now());
            self.queue.bell.notify_one();
        })?;
        waiting.deposits.settle(&deposits, refused);
        let is_written = |key: &Key, change: &Arc<Change>| {
            changes.get(key).is_some_and(|written| Arc::ptr_eq(written, change))
        };
        waiting.changes.retain(|key, change| !is_written(key, change));
        waiting.since = (!waiting.changes.is_empty()).then_some(started);
        let receipts: Vec<Receipt> = waiting.receipts.drain(..receipts).collect();
        waiting.places -= receipts.iter().map(Receipt::weight).sum::<usize>();
        drop(waiting);
        receipts.into_iter().for_each(|receipt| (receipt.confirm)());
        Ok(())
    }

    /// Writes the queue whenever it is due, for as long as the server runs.
    pub async fn keep_writing(self: Arc<Store>) {
        let mut reported_at: Option<Instant> = None;
        loop {
            self.queue.due().await;
            match self.flush().await {
                Ok(()) if reported_at.take().is_some() => tracing::info!("saving works again"),
                Ok(()) => {}
                Err(error) => {
                    if reported_at.is_none_or(|at| at.elapsed() >= REPORT_GAP) {
                        reported_at = Some(Instant::now());
                        let remedy = match self.node {
                            None => "free some space or mend the data folder's disk",
                            Some(_) => "see to the database",
                        };
                        tracing::error!(
                            "cannot save: {error}. Saves and results wait in memory; {remedy}"
                        );
                    }
                    time::sleep(RETRY_GAP).await;
                }
            }
        }
    }
}
