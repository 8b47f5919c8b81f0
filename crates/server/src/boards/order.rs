//! Ranks, without counting every better entry.
//!
//! A list's shown entries are cut into spans, each a row with its first place and its count. A rank is
//! the sum of the spans before, and a count within one. The spans change in the same transaction as
//! the entries, so ranks, pages and totals always agree.

use super::List;
use crate::players::Db;
use crate::players::tables::args;

/// At a million entries a rank sums a few hundred spans, and counts a few thousand entries.
const MOST_IN_A_SPAN: i64 = if cfg!(test) { 8 } else { 4096 };

/// A key and a `seq`. The smaller is the better.
pub(super) type Place = (f64, i64);

/// Where the first span begins.
const FIRST: Place = (f64::MIN, 0);

/// The span that has this place in it, and its count.
async fn span_of(db: &mut Db<'_>, list: &List, place: Place) -> sqlx::Result<(Place, i64)> {
    let sql = "SELECT key, seq, count FROM spans WHERE game = $1 AND board = $2 AND period = $3
        AND (key, seq) <= ($4, $5) ORDER BY key DESC, seq DESC LIMIT 1";
    let found = db.one(sql, args![list.board, list.period, place.0, place.1]).await?;
    Ok(found.map_or((FIRST, 0), |(key, seq, count)| ((key, seq), count)))
}

async fn put(db: &mut Db<'_>, list: &List, start: Place, count: i64) -> sqlx::Result<()> {
    let sql = "INSERT INTO spans VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (game, board, period, key, seq) DO UPDATE SET count = $6";
    db.run(sql, args![list.board, list.period, start.0, start.1, count]).await.map(drop)
}

/// Call it just after a shown entry has come to this place, with 1, or gone from it, with -1.
pub(super) async fn count(
    db: &mut Db<'_>,
    list: &List,
    place: Place,
    change: i64,
) -> sqlx::Result<()> {
    let (mut start, mut count) = span_of(db, list, place).await?;
    count += change;
    if count < MOST_IN_A_SPAN / 4 && start != FIRST {
        let sql = "DELETE FROM spans WHERE game = $1 AND board = $2 AND period = $3 AND key = $4 AND seq = $5";
        db.run(sql, args![list.board, list.period, start.0, start.1]).await?;
        let before = span_of(db, list, start).await?;
        (start, count) = (before.0, before.1 + count);
    }
    if count > MOST_IN_A_SPAN {
        let sql = "SELECT key, seq FROM entries WHERE game = $1 AND board = $2 AND period = $3
            AND hidden = FALSE AND (key, seq) >= ($4, $5) ORDER BY key, seq LIMIT 1 OFFSET $6";
        let half = count / 2;
        if let Some(middle) =
            db.one(sql, args![list.board, list.period, start.0, start.1, half]).await?
        {
            put(db, list, middle, count - half).await?;
            count = half;
        }
    }
    put(db, list, start, count).await
}

/// How many shown entries are better than this place.
pub(super) async fn ahead_of(db: &mut Db<'_>, list: &List, place: Place) -> sqlx::Result<i64> {
    let (start, _) = span_of(db, list, place).await?;
    let sql = "SELECT (
        SELECT CAST(coalesce(sum(count), 0) AS BIGINT) FROM spans WHERE game = $1 AND board = $2 AND period = $3
            AND (key, seq) < ($4, $5)
    ) + (
        SELECT count(*) FROM entries WHERE game = $1 AND board = $2 AND period = $3
            AND hidden = FALSE AND (key, seq) >= ($4, $5) AND (key, seq) < ($6, $7))";
    db.count(sql, args![list.board, list.period, start.0, start.1, place.0, place.1]).await
}

pub(super) async fn total(db: &mut Db<'_>, list: &List) -> sqlx::Result<i64> {
    let sql = "SELECT CAST(coalesce(sum(count), 0) AS BIGINT) FROM spans WHERE game = $1 AND board = $2 AND period = $3";
    db.count(sql, args![list.board, list.period]).await
}

/// The shown entry with `ahead` before it, as a place to start from and how many to skip there.
pub(super) async fn find(
    db: &mut Db<'_>,
    list: &List,
    ahead: i64,
) -> sqlx::Result<Option<(Place, i64)>> {
    if ahead < MOST_IN_A_SPAN {
        return Ok(Some((FIRST, ahead)));
    }
    let sql = "SELECT key, seq, CAST($4 - (reach - count) AS BIGINT) FROM (
        SELECT key, seq, count, sum(count) OVER (ORDER BY key, seq) AS reach
        FROM spans WHERE game = $1 AND board = $2 AND period = $3
    ) AS summed WHERE reach > $4 ORDER BY key, seq LIMIT 1";
    let found = db.one(sql, args![list.board, list.period, ahead]).await?;
    Ok(found.map(|(key, seq, skip)| ((key, seq), skip)))
}
