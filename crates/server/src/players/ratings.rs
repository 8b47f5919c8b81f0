//! Each player's skill, by the Weng-Lin method, which rates teams and any number of sides.

use std::collections::BTreeMap;

use skillratings::MultiTeamOutcome;
use skillratings::weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team};
use tickroom_room::{PlayerId, RoundResult};

use super::caller::heir_of;
use super::tables::{Db, args};

pub(crate) const TABLE: &str = "
    CREATE TABLE ratings (
        game TEXT NOT NULL,
        player BYTEA NOT NULL,
        rating DOUBLE PRECISION NOT NULL,
        uncertainty DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (game, player)
    );";

/// What a new player is shown. The method's own scale starts at 25.
pub(super) const FIRST: i32 = 1000;
/// The method only ever grows surer, which would in the end pin a player who has improved.
const LEAST_UNCERTAINTY: f64 = 2.0;

async fn read(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Option<WengLinRating>> {
    let sql = "SELECT rating, uncertainty FROM ratings WHERE game = $1 AND player = $2";
    Ok(db.one::<(f64, f64)>(sql, args![player]).await?.map(WengLinRating::from))
}

/// `None` before their first rated match.
pub(super) async fn shown(db: &mut Db<'_>, player: PlayerId) -> sqlx::Result<Option<i32>> {
    let scale = f64::from(FIRST) / WengLinRating::new().rating;
    Ok(read(db, player).await?.map(|stored| (stored.rating * scale).round() as i32))
}

/// One team, or one player.
struct Side {
    place: u16,
    /// Each with whether they walked out.
    players: Vec<(PlayerId, bool)>,
    ratings: Vec<WengLinRating>,
}

/// Call it once for a round, in the transaction that stores its result. One with a bot does not count.
pub(crate) async fn write(db: &mut Db<'_>, result: &RoundResult) -> sqlx::Result<()> {
    if !result.is_rated || result.places.iter().any(|placing| placing.player.is_none()) {
        return Ok(());
    }
    let mut sides = BTreeMap::new();
    for (at, placing) in result.places.iter().enumerate() {
        let Some(id) = placing.player else { continue };
        let Some(player) = heir_of(db, id).await? else { continue };
        let new = || Side { place: placing.place, players: Vec::new(), ratings: Vec::new() };
        let side = sides.entry(placing.team.as_ref().ok_or(at)).or_insert_with(new);
        side.players.push((player, placing.has_left));
        side.ratings.push(read(db, player).await?.unwrap_or_default());
    }
    let outcomes =
        sides.values().map(|side| (&side.ratings[..], MultiTeamOutcome::new(side.place.into())));
    let rated = weng_lin_multi_team(&Vec::from_iter(outcomes), &WengLinConfig::new());

    for (side, ratings) in sides.values().zip(rated) {
        for ((&(player, has_left), old), new) in side.players.iter().zip(&side.ratings).zip(ratings)
        {
            // One who walks out loses what their team goes on to win.
            let change = new.rating - old.rating;
            let rating = old.rating + if has_left { -change.abs() } else { change };
            let sql = "INSERT INTO ratings VALUES ($1, $2, $3, $4)
                ON CONFLICT (game, player) DO UPDATE SET rating = $3, uncertainty = $4";
            db.run(sql, args![player, rating, new.uncertainty.max(LEAST_UNCERTAINTY)]).await?;
        }
    }
    Ok(())
}

/// An account keeps its own, and takes the guest's only if it has none.
pub(super) async fn merge(db: &mut Db<'_>, guest: PlayerId, account: PlayerId) -> sqlx::Result<()> {
    let sql = "INSERT INTO ratings SELECT game, $3, rating, uncertainty FROM ratings
        WHERE game = $1 AND player = $2 ON CONFLICT DO NOTHING";
    db.run(sql, args![guest, account]).await.map(drop)
}
