//! Something for views to show once. It is not state.

use glam::DVec3;

use crate::{EntityId, Rows, Seat};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// A position in [`Schema::effects`](crate::Schema::effects).
    pub message: u16,
    pub at: Option<DVec3>,
    pub payload: Rows,
    /// If set, it is only for these seats.
    pub to: Option<Vec<Seat>>,
    /// If set, it is only for bodies this near to `at`, and for watchers.
    pub within: Option<f64>,
    pub origin: Option<Origin>,
}

/// The step that made something, by which its player matches it to what they predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The id of the seat that owns the stepping entity.
    pub owner: EntityId,
    /// How many ticks late the oldest press or pulse that the step acted on was.
    pub late_by: u8,
}

impl Effect {
    /// `seat` is `None` for a watcher.
    pub fn reaches(&self, seat: Option<Seat>, body: Option<DVec3>) -> bool {
        let Some(seat) = seat else { return self.to.is_none() };
        let near =
            |within: f64| body.zip(self.at).is_some_and(|(body, at)| body.distance(at) <= within);
        self.to.as_ref().is_none_or(|seats| seats.binary_search(&seat).is_ok())
            && self.within.is_none_or(near)
    }
}
