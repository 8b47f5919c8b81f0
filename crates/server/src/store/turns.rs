//! Players' writes. Those that come together share a transaction, and so one wait for the disk.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::{Mutex, MutexGuard, watch};

use super::{Connection, Store, args};

/// Rooms' saves get their turn after this many.
const MOST_IN_A_BATCH: usize = 64;

#[derive(Default)]
pub(super) struct Turns {
    batch: Mutex<Option<Batch>>,
    waiting: AtomicUsize,
}

struct Batch {
    transaction: Connection,
    count: usize,
    is_committed: watch::Sender<bool>,
}

/// The use of the writer, all or nothing. Take it only in a task that is never cancelled, since the
/// writes before it count on it to commit them.
pub(crate) struct Turn<'s> {
    turns: &'s Turns,
    slot: MutexGuard<'s, Option<Batch>>,
    /// Out of its slot, so that a turn that is dropped rolls it back.
    batch: Batch,
}

impl Store {
    pub async fn turn(&self) -> sqlx::Result<Turn<'_>> {
        self.turns.waiting.fetch_add(1, Ordering::SeqCst);
        let mut slot = self.turns.batch.lock().await;
        self.turns.waiting.fetch_sub(1, Ordering::SeqCst);
        let mut batch = match slot.take() {
            Some(batch) => batch,
            None => Batch {
                transaction: self.begin().await?,
                count: 0,
                is_committed: watch::Sender::new(false),
            },
        };
        batch.transaction.run("SAVEPOINT turn", args![]).await?;
        batch.count += 1;
        Ok(Turn { turns: &self.turns, slot, batch })
    }
}

impl Turn<'_> {
    pub fn connection(&mut self) -> &mut Connection {
        &mut self.batch.transaction
    }

    /// Undoes what a failure wrote. Returns the outcome once it is on the disk.
    pub async fn finish<T, E: From<sqlx::Error>>(self, outcome: Result<T, E>) -> Result<T, E> {
        let Turn { turns, mut slot, mut batch } = self;
        if outcome.is_err() {
            batch.transaction.run("ROLLBACK TO turn", args![]).await?;
        }
        batch.transaction.run("RELEASE turn", args![]).await?;
        if turns.waiting.load(Ordering::SeqCst) > 0 && batch.count < MOST_IN_A_BATCH {
            let mut is_committed = batch.is_committed.subscribe();
            *slot = Some(batch);
            drop(slot);
            let failed = |_| sqlx::Error::Protocol("a shared transaction failed".into());
            is_committed.wait_for(|is_committed| *is_committed).await.map_err(failed)?;
        } else {
            batch.transaction.commit().await?;
            batch.is_committed.send_replace(true);
        }
        outcome
    }
}
