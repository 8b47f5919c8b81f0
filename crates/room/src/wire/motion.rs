//! A pose in whole steps, and where it leads. Both ends work that out alike, so only the surprise
//! has to travel.

use tickroom_engine::schema::columns::entity::{HEADING, POS, VEL};
use tickroom_engine::{DVec3, Scalar, Schema, Tick};

/// The most ticks from one stride to the next, and so the most that an entity coasts for.
pub fn longest_stride(schema: &Schema) -> u32 {
    (schema.tick_rate / 4).max(1)
}

/// A pose as others receive it. Both ends keep one for each entity, and keep it the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Motion {
    pub(super) pos: [i32; 3],
    /// In steps a tick.
    pub(super) vel: [i32; 3],
    /// In 256ths of a turn.
    pub(super) heading: u8,
    /// How far `pos` moved in the tick `moved_at`.
    pub(super) drift: [i32; 3],
    pub(super) moved_at: Tick,
    /// At a reader: it gets the pose exactly instead.
    pub(super) exact: bool,
}

impl Motion {
    /// The motion of an entity of a declared kind that has just appeared.
    pub fn of(schema: &Schema, words: &[u32]) -> Motion {
        let steps = |first: usize, scale: f64| {
            let axes = [0, 1, 2].map(|axis| Scalar::Coordinate.load(words[first + axis]));
            axes.map(|axis| (axis * scale + 0.5f64.copysign(axis)) as i32)
        };
        let per_tick = schema.steps_per_metre / f64::from(schema.tick_rate);
        Motion {
            pos: steps(POS, schema.steps_per_metre),
            vel: steps(VEL, per_tick),
            heading: ((words[HEADING] + 128) >> 8) as u8,
            ..Motion::default()
        }
    }

    /// This motion as the successor of `old`.
    #[must_use]
    pub fn following(self, old: &Motion, tick: Tick, teleported: bool) -> Motion {
        if teleported || self.pos == old.pos {
            return Motion { drift: [0; 3], moved_at: Tick(0), ..self };
        }
        Motion {
            drift: [0, 1, 2].map(|axis| self.pos[axis].wrapping_sub(old.pos[axis])),
            moved_at: tick,
            ..self
        }
    }

    /// Where the position is expected at `tick`: moved by the new velocity or, in a game that
    /// leaves `vel` alone, as it moved in the tick before.
    pub(super) fn expected(&self, vel: [i32; 3], tick: Tick) -> [i32; 3] {
        let step = match vel {
            [0, 0, 0] if self.moved_at.next() == tick => self.drift,
            _ => vel,
        };
        [0, 1, 2].map(|axis| self.pos[axis].wrapping_add(step[axis]))
    }

    /// Where it is at `tick` if it goes on as it last moved.
    pub(super) fn coasted(&self, tick: Tick) -> [i32; 3] {
        let ticks = tick.since(self.moved_at) as i32;
        [0, 1, 2].map(|axis| self.pos[axis].wrapping_add(self.drift[axis].wrapping_mul(ticks)))
    }

    pub fn is_moving(&self) -> bool {
        self.drift != [0; 3]
    }

    /// In metres a second, by how far it last moved.
    pub fn speed(&self, schema: &Schema) -> f64 {
        let steps = DVec3::from_array(self.drift.map(f64::from)).length();
        steps / schema.steps_per_metre * f64::from(schema.tick_rate)
    }

    /// Whether a reader who lets it coast from `key` would be more than `steps` off, or see it
    /// face the wrong way.
    pub fn strays_from(&self, key: &Motion, tick: Tick, steps: f64) -> bool {
        const TURN: u8 = 16;
        let coasted = key.coasted(tick);
        let miss = [0, 1, 2].map(|axis| f64::from(self.pos[axis].wrapping_sub(coasted[axis])));
        DVec3::from_array(miss).length_squared() > steps * steps
            || (self.heading.wrapping_sub(key.heading) as i8).unsigned_abs() > TURN
    }

    /// Puts in `words` where it has coasted to by `tick`. False once it has gone as far as it may.
    pub(super) fn coast(&self, schema: &Schema, tick: Tick, words: &mut [u32]) -> bool {
        let last = self.moved_at.after(longest_stride(schema));
        Motion { pos: self.coasted(tick.min(last)), ..*self }.store(schema, words);
        tick < last
    }

    /// What the drift at the end of a stride is expected to be, given the new velocity.
    pub(super) fn expected_drift(&self, vel: [i32; 3]) -> [i32; 3] {
        if vel == [0; 3] { self.drift } else { vel }
    }

    pub(super) fn same_pose(&self, other: &Motion) -> bool {
        (self.pos, self.vel, self.heading) == (other.pos, other.vel, other.heading)
    }

    pub(super) fn store(&self, schema: &Schema, words: &mut [u32]) {
        let metres = |steps: i32| f64::from(steps) / schema.steps_per_metre;
        for axis in 0..3 {
            words[POS + axis] = Scalar::Coordinate.store(metres(self.pos[axis]));
            words[VEL + axis] =
                Scalar::Coordinate.store(metres(self.vel[axis]) * f64::from(schema.tick_rate));
        }
        words[HEADING] = u32::from(self.heading) << 8;
    }
}
