//! A game's map: its bounds, its walls and its zones.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Aabb, Contact, Shape, Solids};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub bounds: Option<Aabb>,
    pub walls: Solids,
    pub zones: Vec<Solids>,
}

impl Map {
    /// Whether a map that was decoded has bounds that could have been declared.
    pub(crate) fn is_sound(&self) -> bool {
        let is_place = |at: DVec3| at.abs().cmple(DVec3::splat(crate::limits::COORDINATE)).all();
        self.bounds.is_none_or(|bounds| is_place(bounds.min) && is_place(bounds.max))
    }

    /// Where `body` first meets a wall or the bounds along a path.
    pub fn cast(&self, body: Shape, from: DVec3, path: DVec3) -> Option<Contact> {
        let mut first = self.walls.cast(body, from, path);
        if let Some(room) = self.room_for(body) {
            for axis in (0..3).filter(|axis| path[*axis] != 0.0) {
                let wall = if path[axis] > 0.0 { room.max[axis] } else { room.min[axis] };
                let fraction = ((wall - from[axis]) / path[axis]).max(0.0);
                if fraction <= 1.0 && first.is_none_or(|first| fraction < first.fraction) {
                    let normal = DVec3::AXES[axis] * -path[axis].signum();
                    first = Some(Contact { fraction, normal });
                }
            }
        }
        first
    }

    /// Where the centre of `body` may be.
    fn room_for(&self, body: Shape) -> Option<Aabb> {
        let bounds = self.bounds?;
        let (room, middle) = (bounds.grown(-body.reach()), (bounds.min + bounds.max) / 2.0);
        Some(Aabb { min: room.min.min(middle), max: room.max.max(middle) })
    }

    /// The nearest place to `pos` at which `body` is within the bounds.
    pub(super) fn confine(&self, body: Shape, pos: DVec3) -> DVec3 {
        self.room_for(body).map_or(pos, |room| pos.clamp(room.min, room.max))
    }
}
