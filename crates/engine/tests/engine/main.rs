//! The engine without a script: geometry, undo and declarations.

mod casts;
mod declarations;
mod rollback;
mod sliding;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use tickroom_engine::DVec3;
use tickroom_engine::space::{Shape, Solid};

/// Seeded random values, on two axes or three.
struct Dice {
    rng: ChaCha8Rng,
    axes: usize,
}

impl Dice {
    fn new(seed: u64, axes: usize) -> Dice {
        Dice { rng: ChaCha8Rng::seed_from_u64(seed), axes }
    }

    fn below(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.rng.next_u32()) / f64::from(u32::MAX)
    }

    fn vector(&mut self, low: f64, high: f64) -> DVec3 {
        let mut vector = DVec3::ZERO;
        for axis in 0..self.axes {
            vector[axis] = self.between(low, high);
        }
        vector
    }

    /// A circle or a box that reaches at most this far from its centre.
    fn shape(&mut self, reach: f64) -> Shape {
        match self.below(2) {
            0 => circle(self.between(reach / 10.0, reach)),
            _ => block(self.vector(reach / 10.0, reach)),
        }
    }

    /// A shape or a point.
    fn body(&mut self) -> Shape {
        if self.below(5) == 0 { Shape::POINT } else { self.shape(0.6) }
    }

    fn solids(&mut self, around: DVec3) -> Vec<Solid> {
        let mut solid =
            |_| Solid { centre: around + self.vector(-8.0, 8.0), shape: self.shape(2.0) };
        (0..20).map(&mut solid).collect()
    }
}

fn circle(radius: f64) -> Shape {
    Shape { half: DVec3::ZERO, radius }
}

fn block(half: DVec3) -> Shape {
    Shape { half, radius: 0.0 }
}

fn flat(x: f64, y: f64) -> DVec3 {
    DVec3::new(x, y, 0.0)
}

/// The gap between a body and the nearest solid; negative if they overlap.
fn clearance(solids: &[Solid], body: Shape, at: DVec3) -> f64 {
    let gap = |solid: &Solid| solid.shape.plus(body).separation(at - solid.centre).0;
    solids.iter().map(gap).fold(f64::INFINITY, f64::min)
}
