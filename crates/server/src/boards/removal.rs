//! The owner taking an entry off a board, or a replay off the shelf.

use super::entries::{self, Entry};
use crate::lobby::Lobby;
use crate::players::tables::args;
use crate::players::{Result, problem};
use crate::replays;

impl Lobby {
    /// Removes the entries that a replay proves: that of one seat on one board, or else all of them
    /// and the replay too. Returns their number. Run it in a task of its own.
    pub(crate) async fn strike(&self, replay: &str, only: Option<(&str, i64)>) -> Result<usize> {
        let mut turn = self.services.store.turn().await?;
        let struck = async {
            let db = &mut self.db(turn.connection());
            let mut found: Vec<Entry> = db
                .all("SELECT * FROM entries WHERE game = $1 AND replay = $2", args![replay])
                .await?;
            found.retain(|entry| only.is_none_or(|only| (entry.list.name(), entry.seat) == only));
            for entry in &found {
                entries::remove(db, entry).await?;
            }
            match only {
                None if !replays::remove(db, replay).await? => {
                    problem("not-found", "There is no such replay.")
                }
                Some(_) if found.is_empty() => problem("not-found", "The board has no such entry."),
                _ => Ok(found.len()),
            }
        };
        let struck = struck.await;
        turn.finish(struck).await
    }
}
