//! Why an engine call fails, in the words that the author reads.

use crate::ValueError;

#[derive(Debug, thiserror::Error)]
pub(super) enum CallError {
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error("this entity has been despawned; check `.alive` first")]
    Despawned,
    #[error("a step may change only `self` and what it spawns; do this in a rule")]
    NotSelf,
    #[error("a step cannot read what its player is not sent, such as `{0}`; do this in a rule")]
    NotSent(String),
    #[error(
        "every browser runs a `forward` kind's step, so it cannot use the hidden `{0}`; do this in a rule"
    )]
    NotPublic(String),
    #[error("a step cannot call `world.{0}`; do this in a rule")]
    NotInStep(&'static str),
    #[error("`world.{0}` works only in {1}")]
    OnlyIn(&'static str, &'static str),
    #[error("`{0}` is not a player kind; declare it with `player: true`")]
    NotPlayer(String),
    #[error("`{0}` is a player kind; give a seat its body from `join` or with `world.embody`")]
    NotSpawnable(String),
    #[error("this takes an entity, not a seat; a seat's entity is `seat.body`")]
    NotEntity,
    #[error("`world.embody` takes a seat, not an entity; a body's seat is `body.seat`")]
    NotSeat,
    #[error("the stored room had no {0}; `migrate` runs on every change, so ask `old.has` first")]
    NotStored(String),
    #[error("looking into the past needs `historySeconds` in game.ts")]
    NoHistory,
    #[error("a room holds at most {0} {1}")]
    Limit(usize, &'static str),
    #[error("the handler has spent its work units")]
    BudgetSpent,
    #[error("the engine was called with arguments that fit no declaration")]
    Malformed,
}
