//! Declaring what becomes of those who come late: players by `lateJoin`, and input by `timeline`.

use super::additions::{Additions, field};
use super::json::{Node, Result};
use super::kinds::DeclaredKinds;
use crate::KindId;

const WAITING: &str = "waiting";

pub(super) fn expand(to: &mut Additions) -> Result<()> {
    if to.game.get("rounds").get("lateJoin").is_second_of(["play", "watch"])? {
        to.add("lateJoin: 'watch'", ("seat", WAITING), field("bit"))?;
    }
    Ok(())
}

pub(super) fn waiting_column(game: &Node, declared: &DeclaredKinds) -> Option<u16> {
    let watches = game.get("rounds").get("lateJoin").value == "watch";
    declared.word(KindId::SEAT, WAITING).filter(|_| watches).map(|at| at as u16)
}

pub(super) fn has_own_timeline(game: &Node, declared: &DeclaredKinds) -> Result<bool> {
    let mut agreed = None;
    for kind in &declared.kinds[KindId::SEAT.index() + 1..] {
        let node = game.get("kinds").get(&kind.name).get("timeline");
        let is_own = node.is_second_of(["shared", "own"])?;
        if is_own && !kind.player {
            return node.error("needs `player: true` on the kind");
        }
        if is_own && (kind.body.solid || kind.forward || kind.claims.is_some()) {
            return node.error(
                "is for kinds that touch nobody, so not for one that is solid, is predicted forward or is moved by its browser",
            );
        }
        if kind.player && *agreed.get_or_insert(is_own) != is_own {
            return node.error("must be the same on every player kind");
        }
    }
    Ok(agreed == Some(true))
}
