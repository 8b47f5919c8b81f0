//! The columns that the engine itself puts in front of an author's fields.
//!
//! Seats and the round are entities like any other, so they share the undo log, the state hash
//! and the snapshot codec with everything else.

/// Every declared kind.
pub mod entity {
    /// Three words; the third stays zero in 2D.
    pub const POS: usize = 0;
    /// Three words, as `POS`.
    pub const VEL: usize = 3;
    pub const HEADING: usize = 6;
    /// Counts teleports, so that views do not interpolate across one.
    pub const PLACED: usize = 7;
    /// One more than the seat whose body this is, or zero. It never changes.
    pub const SEAT: usize = 8;
    /// The id of the seat that owns it, or zero. It never changes, and a seat that is taken anew
    /// has a new id, so a newcomer inherits no secrets.
    pub const OWNER: usize = 9;
    /// The tick of the step that spawned it, or zero if a rule did.
    pub const BORN: usize = 10;
    /// That step's [`Timing::late_by`](crate::Timing).
    pub const BORN_LATE_BY: usize = 11;
}

/// The pose that a browser claims, from [`Schema::claim`](crate::Schema::claim) on in the input.
pub mod claim {
    /// Whether there is a claim.
    pub const MADE: usize = 0;
    /// Three words.
    pub const POS: usize = 1;
    pub const HEADING: usize = 4;
    pub const WORDS: usize = 5;
}

/// A kind that follows claims, from [`Claims::column`](crate::schema::Claims) on.
pub mod claimant {
    /// Whether it followed one in the last tick.
    pub const FOLLOWED: usize = 0;
    /// The seconds of movement that it has not used.
    pub const BANKED: usize = 1;
    pub const WORDS: usize = 2;
}

/// [`KindId::SEAT`](crate::KindId::SEAT).
pub mod seat {
    pub const INDEX: usize = 0;
    pub const DRIVER: usize = 1;
    pub const AWAY: usize = 2;
    pub const TEAM: usize = 3;
    pub const BODY: usize = 4;
    /// Counts the times that rules moved or replaced the body. Input names the count it was made
    /// under, and is neutral under any other.
    pub const PLACEMENT: usize = 5;
    /// The join options' words follow.
    pub const OPTIONS: usize = 6;

    pub const NAME_LIST: usize = 0;
    /// The join options' lists follow.
    pub const OPTION_LISTS: usize = 1;

    pub const PERSON: u32 = 0;
    pub const BOT: u32 = 1;
    /// Only in a game that has seats for an AI.
    pub const AI: u32 = 2;
}

/// [`KindId::ROOM`](crate::KindId::ROOM).
pub mod room {
    pub const PHASE: usize = 0;
    pub const NUMBER: usize = 1;
    /// The tick at which the phase ends, or zero if it has no timer.
    pub const ENDS_AT: usize = 2;
    /// Whether the results are safely stored.
    pub const STORAGE: usize = 3;
    /// The change of phase that rules have asked for.
    pub const REQUEST: usize = 4;
    /// The public seed of the steps' random numbers.
    pub const STEP_SEED: usize = 5;

    /// Items of seat, team, score and place, each with a name.
    pub const RESULTS_LIST: usize = 0;
    /// Items of seat and rank, as rules gave them to `finish`.
    pub const RANKING_LIST: usize = 1;
}

/// The values of [`room::PHASE`].
pub mod phase {
    pub const NAMES: [&str; 4] = ["lobby", "countdown", "live", "over"];
    pub const LOBBY: u32 = 0;
    pub const COUNTDOWN: u32 = 1;
    pub const LIVE: u32 = 2;
    pub const OVER: u32 = 3;
}

/// The values of [`room::REQUEST`].
pub mod request {
    pub const NONE: u32 = 0;
    pub const START: u32 = 1;
    pub const FINISH_BY_SCORE: u32 = 2;
    pub const FINISH_BY_RANKING: u32 = 3;
    pub const LOBBY: u32 = 4;
}

/// The values of [`room::STORAGE`].
pub mod storage {
    pub const NAMES: [&str; 3] = ["final", "pending", "unsaved"];
    pub const FINAL: u32 = 0;
    pub const PENDING: u32 = 1;
    pub const UNSAVED: u32 = 2;
}
