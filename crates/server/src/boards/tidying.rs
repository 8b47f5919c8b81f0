//! Letting go of what is no longer needed: old verdicts, past periods, loose replays, and editions.
//!
//! It looks through a reader and writes in small turns, so saves never wait long for it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tickroom_engine::schema::Scoring;

use super::entries::{self, Entry};
use super::{List, calendar};
use crate::lobby::Lobby;
use crate::players::tables::args;
use crate::players::{Db, Result};
use crate::replays::{self, editions};
use crate::store::rooms::wall_clock_ms;

const GAP: Duration = Duration::from_secs(2);
/// When nothing is being stored.
const IDLE_GAP: Duration = Duration::from_secs(10 * 60);
const BATCH: i64 = 200;

enum Chore {
    Verdicts,
    /// The periods before this one.
    Periods(List),
    Replays(Vec<String>),
    Edition,
}

impl Lobby {
    pub(crate) async fn keep_tidying(self: Arc<Lobby>) {
        let mut tidied_at = Instant::now();
        loop {
            tokio::time::sleep(GAP).await;
            if self.boards.has_grown.swap(false, Ordering::Relaxed)
                || tidied_at.elapsed() > IDLE_GAP
            {
                // A failure has been logged, and the next time may do better.
                while let Ok(true) = self.tidy().await {}
                tidied_at = Instant::now();
            }
        }
    }

    /// False if there was nothing to do.
    async fn tidy(&self) -> Result<bool> {
        let (release, store, now_ms) =
            (self.release().await?, &self.services.store, wall_clock_ms());
        let terms = (&release.build.schema.scoring, self.services.config.max_replay_bytes);
        let chore =
            next_chore(&mut self.db(&mut store.reader().acquire().await?), terms, now_ms).await?;
        let Some(chore) = chore else { return Ok(false) };
        let mut turn = store.turn().await?;
        let done = carry_out(&mut self.db(turn.connection()), chore, now_ms).await;
        Ok(turn.finish(done).await.map(|()| true)?)
    }
}

async fn next_chore(
    db: &mut Db<'_>,
    (scoring, most_bytes): (&Scoring, u64),
    now_ms: i64,
) -> sqlx::Result<Option<Chore>> {
    let sql = "SELECT 1 FROM verdicts WHERE game = $1 AND until_ms < $2 LIMIT 1";
    if db.has(sql, args![now_ms]).await? {
        return Ok(Some(Chore::Verdicts));
    }
    for board in scoring.boards.iter().filter(|board| calendar(board).is_some()) {
        let oldest = List::new(board, List::at(board, now_ms).period - i64::from(board.keep));
        let sql = "SELECT 1 FROM entries WHERE game = $1 AND board = $2 AND period < $3 LIMIT 1";
        if db.has(sql, args![oldest.board, oldest.period]).await? {
            return Ok(Some(Chore::Periods(oldest)));
        }
    }
    let excess = replays::excess(db, most_bytes, BATCH).await?;
    if !excess.is_empty() {
        return Ok(Some(Chore::Replays(excess)));
    }
    Ok(editions::unwanted(db, now_ms).await?.map(|_| Chore::Edition))
}

/// Each asks again with the writer in hand, since something may have come to need what is to go.
async fn carry_out(db: &mut Db<'_>, chore: Chore, now_ms: i64) -> sqlx::Result<()> {
    match chore {
        Chore::Verdicts => {
            let sql = "DELETE FROM verdicts WHERE game = $1 AND seed IN (
                SELECT seed FROM verdicts WHERE game = $1 AND until_ms < $2 LIMIT $3)";
            db.run(sql, args![now_ms, BATCH]).await?;
        }
        Chore::Periods(List { board, period }) => {
            let sql =
                "SELECT * FROM entries WHERE game = $1 AND board = $2 AND period < $3 LIMIT $4";
            for entry in db.all::<Entry>(sql, args![board, period, BATCH / 4]).await? {
                entries::remove(db, &entry).await?;
            }
            let sql =
                "DELETE FROM spans WHERE game = $1 AND board = $2 AND period < $3 AND count = 0";
            db.run(sql, args![board, period]).await?;
        }
        Chore::Replays(ids) => {
            for id in ids {
                replays::remove(db, &id).await?;
            }
        }
        Chore::Edition => {
            if let Some(edition) = editions::unwanted(db, now_ms).await? {
                editions::remove(db, &edition).await?;
            }
        }
    }
    Ok(())
}
