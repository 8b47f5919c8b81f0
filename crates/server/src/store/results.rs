//! The table of rounds' results. It keeps each game's newest, up to a number of bytes.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;
use tickroom_room::{Placing, RoundResult};

use super::rooms::Label;
use super::{Connection, args};
use crate::boards::RecordedRound;
use crate::players::{Db, ratings, records};

/// `position` is the size of all the game's results up to and including this one, so that the
/// oldest can be found and dropped without adding anything up.
pub(super) const TABLES: &str = "
    CREATE TABLE results (
        instance BIGINT NOT NULL,
        round BIGINT NOT NULL,
        game TEXT NOT NULL,
        room TEXT NOT NULL,
        ended_at_ms BIGINT NOT NULL,
        position BIGINT NOT NULL,
        places TEXT NOT NULL,
        PRIMARY KEY (instance, round)
    );
    CREATE INDEX results_in_order ON results (game, position);";

/// About what a result takes besides its places: its other columns and its index entries.
const ROW_BYTES: usize = 256;

pub(crate) struct Outcome {
    game: Arc<str>,
    room: Arc<str>,
    instance: i64,
    ended_at_ms: i64,
    result: RoundResult,
    /// How many rounds are kept for each player, if the game keeps records.
    records: Option<u32>,
    recorded: Option<RecordedRound>,
}

impl Outcome {
    pub fn new(
        label: &Label,
        result: RoundResult,
        records: Option<u32>,
        recorded: Option<RecordedRound>,
    ) -> Outcome {
        let Label { game, name: room, instance, saved_at_ms: ended_at_ms, .. } = label.clone();
        Outcome { game, room, instance, ended_at_ms, result, records, recorded }
    }

    /// The memory that it takes, in places.
    pub(super) fn places(&self) -> usize {
        let recorded = self.recorded.as_ref().map_or(0, RecordedRound::length);
        self.result.places.len() + recorded / ROW_BYTES
    }
}

/// Writing a result again changes nothing, so a commit that was reported as failed can be retried.
pub(super) async fn write(
    to: &mut Connection,
    outcomes: &[Arc<Outcome>],
    max_bytes: u64,
) -> sqlx::Result<()> {
    for outcome in outcomes {
        let places = json!(outcome.result.places.iter().map(describe).collect::<Vec<_>>());
        let places = places.to_string();
        let Outcome { game, room, instance, ended_at_ms, result, .. } = &**outcome;
        let sql = "INSERT INTO results VALUES (
            $1, $2, $3, $4, $5, $6 + (SELECT coalesce(max(position), 0) FROM results WHERE game = $3), $7
        ) ON CONFLICT DO NOTHING";
        let bytes = (ROW_BYTES + places.len()) as i64;
        if to
            .run(sql, args![*instance, result.round, **game, **room, *ended_at_ms, bytes, places])
            .await?
            == 1
        {
            let db = &mut Db { connection: to, game };
            ratings::write(db, result).await?;
            if let Some(keep) = outcome.records {
                let round = records::Round { room, ended_at_ms: *ended_at_ms, result };
                records::write(db, round, keep).await?;
            }
            if let Some(recorded) = &outcome.recorded {
                recorded.write(db, room, result.round).await?;
            }
        }
    }

    let games: BTreeSet<&str> = outcomes.iter().map(|outcome| &*outcome.game).collect();
    for game in games {
        let prune = "DELETE FROM results WHERE game = $1
            AND position < (SELECT max(position) FROM results WHERE game = $1) - $2";
        to.run(prune, args![game, i64::try_from(max_bytes).unwrap_or(i64::MAX)]).await?;
    }
    Ok(())
}

fn describe(placing: &Placing) -> serde_json::Value {
    json!({
        "place": placing.place,
        "seat": placing.seat.0,
        "player": placing.player.map(|player| hex::encode(player.0)),
        "name": placing.name,
        "team": placing.team,
        "score": placing.score,
    })
}
