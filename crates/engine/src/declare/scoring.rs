//! Declaring `solo`, `replays` and `boards`.

use super::json::{Node, Result};
use crate::schema::scoring::{Board, Feed, Gauge, Period, Scoring};
use crate::schema::{Kind, ticks};
use crate::{KindId, Scalar, limits};

const MOST_BOARDS: usize = 32;
const NAME_BYTES: usize = 32;
const USUAL_KEEP: u32 = 90;
const PERIODS: [(&str, Period); 3] =
    [("all", Period::AllTime), ("daily", Period::Daily), ("weekly", Period::Weekly)];

pub(super) fn is_solo(game: &Node) -> bool {
    game.get("solo").given().is_some_and(|solo| solo.value != false)
}

pub(super) fn declare(game: &Node, kinds: &[Kind], tick_rate: u32, relay: bool) -> Result<Scoring> {
    let (solo, replays) = (game.get("solo"), game.get("replays"));
    let mut scoring = Scoring {
        solo: is_solo(game),
        replays: replays.flag()?,
        gauges: vec![gauge(kinds, |kind| kind.score)],
        ..Scoring::default()
    };
    if scoring.solo && solo.value != true {
        if !solo.value.is_object() {
            return solo.expected("true, or an object with `settleSeconds`");
        }
        solo.only(&["settleSeconds"])?;
        let most = limits::SETTLE_SECONDS.into();
        scoring.settle_ticks =
            ticks(solo.get("settleSeconds").number_or(0.0, 0.0, most)?, tick_rate);
    }
    if relay && (scoring.solo || scoring.replays) {
        return if scoring.solo { solo } else { replays }.error("needs a rules.ts");
    }
    let has_rounds = game.get("rounds").given().is_some();
    if scoring.replays && !has_rounds {
        return replays.error("needs `rounds` or a `match`, since it is rounds that are recorded");
    }

    let boards = game.get("boards").members()?;
    if boards.len() > MOST_BOARDS {
        return game.get("boards").error(format!("may have at most {MOST_BOARDS} names"));
    }
    for (name, node) in boards {
        let board = board(name, &node, kinds, &mut scoring)?;
        match board.feed {
            Feed::Solo | Feed::Rounds if relay => {
                return node.error("needs a `verify` function, as this game has no rules.ts");
            }
            Feed::Solo if !scoring.solo => return node.get("from").error("needs `solo: true`"),
            Feed::Rounds if !has_rounds => {
                return node
                    .error("needs `solo: true`, `rounds` or a `verify` function to feed it");
            }
            feed => scoring.replays |= feed == Feed::Rounds,
        }
        scoring.boards.push(board);
    }
    Ok(scoring)
}

fn board(name: &str, node: &Node, kinds: &[Kind], scoring: &mut Scoring) -> Result<Board> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    if !(1..=NAME_BYTES).contains(&name.len()) || !name.bytes().all(is_plain) {
        return node.error(format!("needs a name of up to {NAME_BYTES} letters, digits, - and _"));
    }
    node.only(&["wins", "period", "keep", "from", "field", "only", "verify"])?;
    let period = match node.get("period").given() {
        None => Period::AllTime,
        Some(given) => match PERIODS.iter().find(|(name, _)| given.value == *name) {
            Some((_, period)) => *period,
            None => return given.expected("'all', 'daily' or 'weekly'"),
        },
    };
    let keep = match node.get("keep").given() {
        Some(keep) if period == Period::AllTime => return keep.error("needs a `period`"),
        keep => keep.map_or(Ok(USUAL_KEEP), |keep| keep.whole(2, 100_000))?,
    };
    let feed = match (node.get("verify").given(), node.get("from").given()) {
        (Some(verify), _) if verify.value != "a function" => return verify.expected("a function"),
        (Some(_), _) => {
            let mut others = ["from", "field", "only"].into_iter();
            if let Some(other) = others.find_map(|key| node.get(key).given()) {
                return other.error("has no use beside `verify`, which gives the score");
            }
            Feed::Logs
        }
        (None, Some(from)) if from.is_second_of(["rounds", "solo"])? => Feed::Solo,
        (None, None) if scoring.solo => Feed::Solo,
        (None, _) => Feed::Rounds,
    };

    let mut add = |key| node.get(key).given().map(|field| add_gauge(&field, kinds, scoring));
    let (field, only) = (add("field").transpose()?, add("only").transpose()?);
    if feed != Feed::Logs && field.is_none() && scoring.gauges[0].is_empty() {
        return node.error("needs a field with `score: true`, or a `field` of its own to rank");
    }
    let lower_wins = node.get("wins").is_second_of(["higher", "lower"])?;
    Ok(Board { name: name.into(), feed, lower_wins, period, keep, gauge: field.unwrap_or(0), only })
}

fn add_gauge(field: &Node, kinds: &[Kind], scoring: &mut Scoring) -> Result<usize> {
    let name = field.text()?;
    let found = gauge(kinds, |kind| {
        let mut columns = (0..).zip(&kind.layout.words);
        let (at, column) = columns.find(|(_, column)| column.name == name)?;
        (!matches!(column.scalar, Scalar::Ref | Scalar::Choice(_))).then_some(at)
    });
    if found.is_empty() || name.starts_with('$') {
        return field.error("names no number or `f.bit()` of the seat or of a player kind");
    }
    scoring.gauges.push(found);
    Ok(scoring.gauges.len() - 1)
}

fn gauge(kinds: &[Kind], column: impl Fn(&Kind) -> Option<u16>) -> Gauge {
    let theirs =
        (0..).map(KindId).zip(kinds).filter(|(id, kind)| *id == KindId::SEAT || kind.player);
    theirs.filter_map(|(id, kind)| Some((id, column(kind)?))).collect()
}
