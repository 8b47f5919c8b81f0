//! Declaring `view`, and what follows from it and from the number of seats for the roster.

use serde_json::Value;

use super::json::{Node, Result};
use super::kinds::DeclaredKinds;
use crate::schema::{Column, Kind, View, Visibility};
use crate::{KindId, Scalar, limits};

const DEFAULT_BYTES_PER_SECOND: u32 = 32_000;

pub(super) fn declare(game: &Node, seats: u16, declared: &mut DeclaredKinds) -> Result<View> {
    let (node, DeclaredKinds { kinds, shapes, .. }) = (game.get("view"), declared);
    node.only(&["radius", "bytesPerSecond"])?;
    let radius =
        node.clone().given().map(|view| view.get("radius").number(1.0, limits::COORDINATE));
    let radius = radius.transpose()?;
    let budget = node.get("bytesPerSecond").given().map(|bytes| bytes.whole(1000, 10_000_000));
    let bytes_per_second = budget.transpose()?.unwrap_or(DEFAULT_BYTES_PER_SECOND);

    let [room, seat, own @ ..] = &mut kinds[..] else { unreachable!("every game has both") };
    for kind in own.iter_mut() {
        let seen = game.get("kinds").get(&kind.name).get("seen");
        if radius.is_none() && seen.value == "near" {
            return seen.error("needs a `view: { radius }` in the game");
        }
        kind.always_seen = seen.is_second_of(["near", "always"])? || radius.is_none();
    }
    let bodies = || own.iter().filter(|kind| kind.player);
    if radius.is_some() && bodies().next().is_none() {
        return node
            .error("needs a kind with `player: true`, whose body is the middle of the view");
    }
    // Whoever is sent every body has to be sent every name.
    seat.always_seen = seats <= limits::WHOLE_ROSTER || bodies().any(|kind| kind.always_seen);

    let scores = || bodies().filter_map(|kind| kind.layout.words.get(usize::from(kind.score?)));
    let most_hidden = scores().max_by_key(|column| column.visibility != Visibility::Public);
    let score = most_hidden.filter(|_| bodies().any(|kind| !kind.always_seen)).map(|column| {
        let shape = &mut shapes[KindId::SEAT.index()];
        append(seat, shape, ("$score", column.scalar, column.visibility))
    });
    let vantage = radius.map(|_| {
        let shape = &mut shapes[KindId::SEAT.index()];
        let first = append(seat, shape, ("$vantage", Scalar::Bit, Visibility::Host));
        for axis in ["$vantage.x", "$vantage.y", "$vantage.z"] {
            append(seat, shape, (axis, Scalar::Coordinate, Visibility::Host));
        }
        first
    });
    let headcount = (!seat.always_seen).then(|| {
        let shape = &mut shapes[KindId::ROOM.index()];
        append(room, shape, ("$headcount", Scalar::U16, Visibility::Public))
    });
    Ok(View { radius, bytes_per_second, score, vantage, headcount })
}

/// Adds a word after the author's, and returns its column.
pub(super) fn append(
    kind: &mut Kind,
    shape: &mut Value,
    (name, scalar, visibility): (&str, Scalar, Visibility),
) -> u16 {
    let (name, words) = (name.into(), &mut kind.layout.words);
    words.push(Column { name, scalar, choices: Vec::new(), init: 0, smooth: false, visibility });
    shape["words"] = words.len().into();
    words.len() as u16 - 1
}
