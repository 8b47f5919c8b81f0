//! Reading a board. All of one answer is from one moment.

use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use tickroom_room::PlayerId;

use super::entries::{Entry, Standings};
use super::{List, calendar, period_name, wins};
use crate::identity::guest_name;
use crate::lobby::Lobby;
use crate::players::tables::{Arg, id_of};
use crate::players::{Db, Result, problem};
use crate::store::rooms::wall_clock_ms;

const MOST_IN_A_PAGE: i64 = 100;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Viewer {
    Anyone,
    Player(PlayerId),
    /// Is told whose each entry is, which would give an alias away to anyone else.
    Owner,
}

pub(crate) struct Query {
    limit: i64,
    offset: i64,
    /// So many on each side of the viewer's best, in place of those two.
    around: Option<i64>,
    /// How many periods back.
    ago: i64,
}

impl Query {
    pub fn parse(query: Option<&str>) -> Result<Query> {
        let mut parsed = Query { limit: 10, offset: 0, around: None, ago: 0 };
        for (key, value) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
            let (target, most) = match &*key {
                "limit" => (&mut parsed.limit, MOST_IN_A_PAGE),
                "offset" => (&mut parsed.offset, u32::MAX.into()),
                "around" => (parsed.around.insert(0), MOST_IN_A_PAGE / 2),
                "ago" => (&mut parsed.ago, u32::MAX.into()),
                _ => {
                    return problem(
                        "bad-request",
                        "A query takes `limit`, `offset`, `around` and `ago`.",
                    );
                }
            };
            let Some(number) = value.parse().ok().filter(|number| (0..=most).contains(number))
            else {
                return problem(
                    "bad-request",
                    format!("`{key}` is a whole number from 0 to {most}."),
                );
            };
            *target = number;
        }
        Ok(parsed)
    }
}

impl Lobby {
    pub(crate) async fn scores(&self, name: &str, query: &Query, viewer: Viewer) -> Result<Value> {
        let release = self.release().await?;
        let Some(board) = release.build.schema.scoring.board(name) else {
            return problem("no-board", format!("This game declares no board `{name}`."));
        };
        let list = List::new(board, List::at(board, wall_clock_ms()).period - query.ago);
        let player = if let Viewer::Player(player) = viewer { Some(player) } else { None };

        let mut snapshot = self.services.store.reader().begin().await?;
        let db = &mut self.db(&mut snapshot);
        let standings = Standings::seen_by(db, &list, player).await?;
        let me = match standings.own.first() {
            Some(best) => Some((standings.rank(db, best.place).await?, best.clone())),
            None => None,
        };
        let (skip, count) = match (query.around, &me) {
            (Some(each), Some((rank, _))) => {
                let skip = (rank - 1 - each).max(0);
                (skip, rank + each - skip)
            }
            (Some(_), None) => (0, 0),
            (None, _) => (query.offset, query.limit),
        };
        let page = standings.page(db, skip, count).await?;
        let names =
            names_of(db, page.iter().chain(&me).map(|(_, entry)| entry.player).collect()).await?;
        let describe = |(rank, entry): &(i64, Entry)| describe(*rank, entry, &names, viewer);

        let bounds = calendar(board).map(|(start, length)| (start + list.period * length, length));
        Ok(json!({
            "board": name, "wins": wins(board), "period": period_name(board),
            "startsAt": bounds.map(|(start, _)| start), "endsAt": bounds.map(|(start, length)| start + length),
            "total": standings.total(db).await?, "hosted": release.is_hosted(),
            "entries": Value::from_iter(page.iter().map(describe)), "me": me.as_ref().map(describe),
        }))
    }
}

async fn names_of(
    db: &mut Db<'_>,
    players: Vec<PlayerId>,
) -> sqlx::Result<Vec<(PlayerId, String)>> {
    let places = String::from_iter((0..players.len()).map(|at| format!(", ${}", at + 2)));
    let sql = format!(
        "SELECT player, name FROM players WHERE game = $1 AND name IS NOT NULL AND player IN (NULL{places})"
    );
    let rows: Vec<(Vec<u8>, String)> =
        db.all(AssertSqlSafe(sql), &Vec::from_iter(players.iter().map(Arg::from))).await?;
    Ok(rows.into_iter().map(|(id, name)| (id_of(&id), name)).collect())
}

fn describe(rank: i64, entry: &Entry, names: &[(PlayerId, String)], viewer: Viewer) -> Value {
    let chosen = names.iter().find(|(player, _)| *player == entry.player);
    let name = match &*entry.alias {
        "" => chosen.map_or_else(|| guest_name(entry.player), |(_, name)| name.clone()),
        alias => alias.to_owned(),
    };
    let mut described = json!({
        "rank": rank, "name": name, "alias": !entry.alias.is_empty(), "score": entry.score(),
        "at": entry.place.1 / 1000, "replay": entry.replay, "seat": entry.seat,
        "mine": viewer == Viewer::Player(entry.player),
    });
    if viewer == Viewer::Owner {
        described["player"] = hex::encode(entry.player.0).into();
    }
    described
}
