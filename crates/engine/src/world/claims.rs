//! Bodies that go where their player's browser says, but no faster than their kind may.

use glam::DVec3;

use super::World;
use crate::schema::Claims;
use crate::schema::columns::{claim, claimant, entity};
use crate::{EntityId, Scalar};

/// The most time that a body saves up by going slower than it may. A late claim spends it.
const MOST_BANKED_SECONDS: f64 = 0.25;

impl World {
    /// Runs one tick of a living body. `claimed` are the input's [`claim`] words.
    pub(crate) fn follow_claim(&mut self, id: EntityId, claims: Claims, claimed: &[u32]) {
        let Some(body) = self.get(id) else { return };
        let (first, from) = (usize::from(claims.column), body.pos());
        let (own, dt) = (&body.row.words[first..], 1.0 / f64::from(self.schema.tick_rate));
        let mut seconds = Scalar::F32.load(own[claimant::BANKED]) + dt;
        if claimed[claim::MADE] != 0 {
            let mut to = DVec3::ZERO;
            for axis in 0..self.schema.dimensions.into() {
                to[axis] = Scalar::Coordinate.load(claimed[claim::POS + axis]);
            }
            let moved = (to - from).clamp_length_max(claims.max_speed * seconds);
            seconds -= moved.length() / claims.max_speed;
            self.set_vector(id, entity::POS, from + moved);
            self.set_vector(id, entity::VEL, (moved / dt).clamp_length_max(claims.max_speed));
            self.set_word(id, entity::HEADING, claimed[claim::HEADING]);
        } else if own[claimant::FOLLOWED] != 0 {
            self.set_vector(id, entity::VEL, DVec3::ZERO);
        }
        let banked = Scalar::F32.store(seconds.clamp(0.0, MOST_BANKED_SECONDS));
        self.set_words(id, first, &[claimed[claim::MADE], banked]);
    }
}
