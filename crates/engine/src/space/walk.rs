//! How a character slides: over the ground, up and down steps, and through the air.
//!
//! Whether it is on the ground is found afresh by each slide, so there is no state to predict. Its
//! level and its vertical motion are taken apart wherever they meet something. That is why it
//! stands still on a slope, and cannot push its way up a cliff.

use glam::DVec3;

use super::slide::{Mover, Stop, TURNS, along, skin};
use super::{Character, Shape};

/// A body stands on what is within this many skins below it.
const STANDING_SKINS: f64 = 8.0;
/// The most strides that one walk is cut into. Each may take a step down.
const STRIDES: f64 = 8.0;
/// How far in from a ledge's edge its top is looked for.
const TOEHOLD: f64 = 0.005;

/// What a body stands on.
#[derive(Clone, Copy)]
struct Footing {
    /// With the surface's own normal, even where a round body rests on its edge.
    stop: Stop,
    /// Of the point that carries the body.
    height: f64,
    /// The surface's rise for each metre.
    steepness: f64,
}

struct Walker<'m, 'a> {
    mover: &'m mut Mover<'a>,
    how: Character,
    up: DVec3,
    footing: Option<Footing>,
}

impl Mover<'_> {
    pub(super) fn walk(&mut self, how: Character, wish: DVec3) {
        let mut walker = Walker { mover: self, how, up: how.up, footing: None };
        let rising = wish.dot(how.up) > 0.0;
        if !rising {
            walker.footing = walker.footing_below(STANDING_SKINS * skin(walker.pos()));
        }
        match walker.footing {
            Some(_) => walker.cross_ground(wish),
            None => walker.fly(wish),
        }
        match walker.footing {
            Some(footing) => {
                self.slid.ground = Some(self.touch(footing.stop));
                self.slid.vel -= how.up * self.slid.vel.dot(how.up).min(0.0);
            }
            None => self.slid.landed = None,
        }
    }
}

impl Walker<'_, '_> {
    fn pos(&self) -> DVec3 {
        self.mover.slid.pos
    }

    fn level(&self, vector: DVec3) -> DVec3 {
        vector - self.up * vector.dot(self.up)
    }

    fn is_ground(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.how.flattest_wall
    }

    /// Whether a body that has stopped at a surface can stand there.
    fn footing(&self, mut stop: Stop) -> Option<Footing> {
        let (Shape { half, radius }, up, gap) = (self.mover.body, self.up, skin(stop.at));
        let point = stop.touching - up * half.y - stop.normal * radius;
        let upwards = stop.normal.dot(up);
        // An edge that a round foot rests on looks like a slope, so a ray finds the true surface.
        let is_low = upwards > 0.0 && radius * (1.0 - upwards) <= self.how.step_height + 2.0 * gap;
        if is_low && upwards < 1.0 - 1e-9 && radius > TOEHOLD.max(gap) {
            let inwards = -self.level(stop.normal).normalize_or_zero() * (TOEHOLD + gap);
            let margin = up * (TOEHOLD + 2.0 * gap) / self.how.flattest_wall;
            let top =
                self.mover.obstacles.cast(Shape::POINT, point + inwards + margin, -2.0 * margin);
            if let Some((top, _)) =
                top.filter(|(top, _)| top.fraction > 0.0 && self.is_ground(top.normal))
            {
                stop.normal = top.normal;
            }
        }
        self.is_ground(stop.normal).then(|| Footing {
            stop,
            height: point.dot(up),
            steepness: self.level(stop.normal).length() / stop.normal.dot(up),
        })
    }

    fn footing_below(&self, depth: f64) -> Option<Footing> {
        self.footing(self.mover.stop(self.pos(), -self.up * depth)?)
    }

    /// Whether one can walk from one footing to another that is `distance` away.
    fn is_one_step(&self, from: Footing, to: Footing, distance: f64) -> bool {
        // On a change of slope, the point that carries the body also moves across its foot.
        let slope = from.steepness.max(to.steepness) * (distance + self.mover.body.radius);
        (to.height - from.height).abs() <= self.how.step_height + slope + 2.0 * skin(self.pos())
    }

    fn cross_ground(&mut self, wish: DVec3) {
        let (level, step_height) = (self.level(wish), self.how.step_height);
        let strides = (level.length() / (0.75 * step_height).max(0.1)).ceil().min(STRIDES);
        let stride = level / strides;
        let drop = step_height
            + stride.length() / self.how.flattest_wall
            + STANDING_SKINS * skin(self.pos());
        for _ in 0..strides as usize {
            self.go_level(stride);
            let Some(from) = self.footing else { continue };
            self.footing =
                self.footing_below(drop).filter(|to| self.is_one_step(from, *to, stride.length()));
            self.mover.slid.pos = self.footing.map_or(self.pos(), |footing| footing.stop.at);
        }
        if self.footing.is_none() {
            self.go_vertical(wish - level, 0.0);
        }
    }

    fn fly(&mut self, wish: DVec3) {
        let Some(stop) = self.mover.advance(wish) else { return };
        let (left, level) = (wish * (1.0 - stop.taken), self.level(wish) * (1.0 - stop.taken));
        let rising = wish.dot(self.up) > 0.0;
        if let Some(footing) = self.footing(stop).filter(|_| !rising) {
            self.land(footing, stop.taken);
            return self.cross_ground(left);
        }
        // Either order favours the player: up and then over a ledge, or over it and then down.
        if rising {
            self.go_vertical(left - level, stop.taken);
        }
        self.go_level(level);
        if !rising {
            self.go_vertical(left - level, stop.taken);
        }
    }

    fn land(&mut self, footing: Footing, fraction: f64) {
        self.mover.touch(footing.stop);
        (self.footing, self.mover.slid.landed) = (Some(footing), Some(fraction));
    }

    /// Slips along what is too steep to stand on. `begun` is how much of the slide is over.
    fn go_vertical(&mut self, mut wish: DVec3, mut begun: f64) {
        let (mut path, mut previous) = (wish, DVec3::ZERO);
        let falling = wish.dot(self.up) < 0.0;
        for _ in 0..TURNS {
            let Some(stop) = self.mover.advance(path) else { return };
            begun += (1.0 - begun) * stop.taken;
            if let Some(footing) = self.footing(stop).filter(|_| falling) {
                return self.land(footing, begun);
            }
            self.mover.touch(stop);
            wish *= 1.0 - stop.taken;
            path = along(wish, stop.normal, previous);
            if falling && path.dot(self.up).abs() < 1e-3 * wish.length() {
                // Wedged between steep sides, it could otherwise never jump out.
                let stop = Stop { normal: self.up, ..stop };
                return self.footing(stop).into_iter().for_each(|wedge| self.land(wedge, begun));
            }
            let (vel, level) = (self.mover.slid.vel, self.level(self.mover.slid.vel));
            self.mover.slid.vel =
                level + self.up * along(vel - level, stop.normal, previous).dot(self.up);
            previous = stop.normal;
        }
    }

    /// Keeps its level speed up any slope that is ground, and takes all else as an upright wall.
    fn go_level(&mut self, mut wish: DVec3) {
        let (mut way, mut previous, mut gradient) = (wish, DVec3::ZERO, DVec3::ZERO);
        for _ in 0..2 * TURNS {
            let before = self.pos();
            let stop = self.mover.advance(way + self.up * way.dot(gradient));
            if let Some(footing) = &mut self.footing {
                footing.height += (self.mover.slid.pos - before).dot(self.up);
            }
            let Some(stop) = stop else { return };
            (wish, way) = (wish * (1.0 - stop.taken), way * (1.0 - stop.taken));
            if self.is_ground(stop.normal) {
                gradient = -self.level(stop.normal) / stop.normal.dot(self.up);
                if let Some(footing) = &mut self.footing {
                    footing.steepness = footing.steepness.max(gradient.length());
                }
            } else if let Some(taken) = self.step_up(way) {
                (wish, way, gradient) = (wish * (1.0 - taken), way * (1.0 - taken), DVec3::ZERO);
            } else {
                self.mover.touch(stop);
                // The wall as it stands to a body that rises with the ground.
                let wall = self.level(stop.normal) + gradient * stop.normal.dot(self.up);
                let (wall, vel) = (wall.normalize_or_zero(), self.mover.slid.vel);
                way = along(wish, wall, previous);
                self.mover.slid.vel =
                    vel - self.level(vel) + along(self.level(vel), wall, previous);
                previous = wall;
            }
            if way.length_squared() < 1e-18 {
                return;
            }
        }
    }

    /// Goes up, along and down again, if that ends one step higher. Returns the part of `way` taken.
    fn step_up(&mut self, way: DVec3) -> Option<f64> {
        let (from, gap) = (self.footing?, skin(self.pos()));
        let reach =
            |from: DVec3, path: DVec3| self.mover.stop(from, path).map_or(1.0, |stop| stop.taken);
        let lift = self.up * (self.how.step_height + 2.0 * gap);
        let lift = lift * reach(self.pos(), lift);
        let free = reach(self.pos() + lift, way);
        // A long stride may pass one step and come down on the next.
        let tries = [free, free / 3.0, free / 9.0].into_iter();
        let (to, taken) =
            tries.filter(|taken| taken * way.length() > 1.5 * gap).find_map(|taken| {
                let down = -lift - self.up * STANDING_SKINS * gap;
                let to = self.footing(self.mover.stop(self.pos() + lift + way * taken, down)?)?;
                self.is_one_step(from, to, taken * way.length()).then_some((to, taken))
            })?;
        (self.mover.slid.pos, self.footing) = (to.stop.at, Some(to));
        Some(taken)
    }
}
