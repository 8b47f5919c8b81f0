//! Entries: one for each player and alias on a list, replaced only by a better one.

use sqlx::{FromRow, Row};
use tickroom_room::PlayerId;

use super::List;
use super::order::{self, Place};
use crate::players::Db;
use crate::players::tables::{args, id_of};
use crate::replays;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub list: List,
    pub player: PlayerId,
    /// Empty if it goes under the player's own name.
    pub alias: String,
    pub place: Place,
    /// Whether only its player sees it.
    pub is_hidden: bool,
    pub replay: String,
    /// Whom to follow in the replay.
    pub seat: i64,
}

type Columns = (String, Vec<u8>, String, i64, String, f64, i64, bool, String, i64);

impl<'r, R: Row> FromRow<'r, R> for Entry
where
    Columns: FromRow<'r, R>,
{
    fn from_row(row: &'r R) -> sqlx::Result<Entry> {
        let (_, player, board, period, alias, key, seq, is_hidden, replay, seat) =
            Columns::from_row(row)?;
        let (list, player) = (List { board, period }, id_of(&player));
        Ok(Entry { list, player, alias, place: (key, seq), is_hidden, replay, seat })
    }
}

impl Entry {
    pub fn score(&self) -> f64 {
        self.list.flip(self.place.0)
    }
}

/// Returns the entry that stands: this one, unless an earlier one is as good.
pub(super) async fn offer(db: &mut Db<'_>, entry: Entry) -> sqlx::Result<Entry> {
    let Entry { list, player, alias, place, is_hidden, replay, seat } = &entry;
    let sql = "SELECT * FROM entries
        WHERE game = $1 AND player = $2 AND board = $3 AND period = $4 AND alias = $5";
    match db.one::<Entry>(sql, args![*player, list.board, list.period, *alias]).await? {
        Some(standing) if standing.place <= *place => return Ok(standing),
        Some(beaten) => remove(db, &beaten).await?,
        None => {}
    }
    let sql = "INSERT INTO entries VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";
    db.run(
        sql,
        args![
            *player,
            list.board,
            list.period,
            *alias,
            place.0,
            place.1,
            *is_hidden,
            *replay,
            *seat
        ],
    )
    .await?;
    settle(db, &entry, 1).await?;
    Ok(entry)
}

pub(super) async fn remove(db: &mut Db<'_>, entry: &Entry) -> sqlx::Result<()> {
    let sql = "DELETE FROM entries
        WHERE game = $1 AND player = $2 AND board = $3 AND period = $4 AND alias = $5";
    db.run(sql, args![entry.player, entry.list.board, entry.list.period, entry.alias]).await?;
    settle(db, entry, -1).await
}

async fn settle(db: &mut Db<'_>, entry: &Entry, change: i64) -> sqlx::Result<()> {
    if !entry.is_hidden {
        order::count(db, &entry.list, entry.place, change).await?;
    }
    replays::review(db, &entry.replay).await
}

/// On every board.
pub(super) async fn of_player(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Vec<Entry>> {
    db.all("SELECT * FROM entries WHERE game = $1 AND player = $2", args![player]).await
}

/// A list as one viewer sees it: what is shown to all, and among that their own hidden entries.
pub(super) struct Standings<'a> {
    pub list: &'a List,
    /// The best first.
    pub own: Vec<Entry>,
}

impl<'a> Standings<'a> {
    pub async fn seen_by(
        db: &mut Db<'_>,
        list: &'a List,
        viewer: Option<PlayerId>,
    ) -> sqlx::Result<Standings<'a>> {
        let sql =
            "SELECT * FROM entries WHERE game = $1 AND player = $2 AND board = $3 AND period = $4";
        let mut own: Vec<Entry> = match viewer {
            Some(viewer) => db.all(sql, args![viewer, list.board, list.period]).await?,
            None => Vec::new(),
        };
        own.sort_by(|a, b| a.place.0.total_cmp(&b.place.0).then(a.place.1.cmp(&b.place.1)));
        Ok(Standings { list, own })
    }

    fn hidden(&self) -> impl Iterator<Item = &Entry> {
        self.own.iter().filter(|entry| entry.is_hidden)
    }

    fn hidden_before(&self, place: Place) -> i64 {
        self.hidden().filter(|entry| entry.place < place).count() as i64
    }

    pub async fn total(&self, db: &mut Db<'_>) -> sqlx::Result<i64> {
        Ok(order::total(db, self.list).await? + self.hidden().count() as i64)
    }

    /// From 1.
    pub async fn rank(&self, db: &mut Db<'_>, place: Place) -> sqlx::Result<i64> {
        Ok(order::ahead_of(db, self.list, place).await? + self.hidden_before(place) + 1)
    }

    /// The `count` entries after the first `skip`, each with its rank.
    pub async fn page(
        &self,
        db: &mut Db<'_>,
        skip: i64,
        count: i64,
    ) -> sqlx::Result<Vec<(i64, Entry)>> {
        let (list, hidden) = (self.list, self.hidden().count() as i64);
        let (ahead, mut page) = ((skip - hidden).max(0), Vec::new());
        if let Some((start, more)) = order::find(db, list, ahead).await? {
            let sql = "SELECT * FROM entries WHERE game = $1 AND board = $2 AND period = $3
                AND hidden = FALSE AND (key, seq) >= ($4, $5) ORDER BY key, seq LIMIT $6 OFFSET $7";
            let most = count + hidden;
            let shown = args![list.board, list.period, start.0, start.1, most, more];
            for (rank, entry) in (ahead + 1..).zip(db.all::<Entry>(sql, shown).await?) {
                page.push((rank + self.hidden_before(entry.place), entry));
            }
        }
        for entry in self.hidden() {
            page.push((self.rank(db, entry.place).await?, entry.clone()));
        }
        page.retain(|(rank, _)| (skip + 1..=skip + count).contains(rank));
        page.sort_by_key(|(rank, _)| *rank);
        Ok(page)
    }
}

#[cfg(test)]
mod tests;
