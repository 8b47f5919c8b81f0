//! The engine without a script: geometry, undo and declarations.

mod casts;
mod declarations;
mod hulls;
mod rollback;
mod sliding;
mod walking;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};
use tickroom_engine::space::{Aabb, Map, Obstacles, Parts, Shape, Slid, Solid};
use tickroom_engine::{DVec3, declare};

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

    /// A circle, a capsule or a box that reaches at most this far from its centre.
    fn shape(&mut self, reach: f64) -> Shape {
        match self.below(3) {
            0 => circle(self.between(reach / 10.0, reach)),
            1 => capsule(self.between(reach / 10.0, reach / 2.0), 2.0 * reach),
            _ => block(self.vector(reach / 10.0, reach)),
        }
    }

    /// A shape or a point.
    fn body(&mut self) -> Shape {
        if self.below(5) == 0 { Shape::POINT } else { self.shape(0.6) }
    }

    fn solids(&mut self, around: DVec3) -> Vec<Solid> {
        let mut solid = |_| Solid::upright(around + self.vector(-8.0, 8.0), self.shape(2.0));
        (0..20).map(&mut solid).collect()
    }
}

fn map_of(bounds: Option<Aabb>, solids: Vec<Solid>) -> Map {
    Map { bounds, walls: Parts::from(solids).try_into().unwrap(), zones: Vec::new() }
}

/// A map as an author writes it.
fn read_map(dimensions: usize, map: &Value) -> Map {
    let game = json!({ "declarations": { "seats": 1, "dimensions": dimensions } });
    declare(&game.to_string(), Some(&map.to_string())).unwrap().schema.map
}

fn slide(map: &Map, body: Shape, from: DVec3, vel: DVec3, path: DVec3) -> Slid {
    Obstacles { map, live: &[] }.slide((body, None), from, vel, path)
}

fn stored(pos: DVec3) -> DVec3 {
    pos.as_vec3().as_dvec3()
}

fn capsule(radius: f64, height: f64) -> Shape {
    Shape { half: DVec3::Y * (height / 2.0 - radius), radius }
}

/// The twelve triangles of a box, as a map's mesh.
fn box_mesh(corner: impl Fn(DVec3) -> DVec3) -> Value {
    let signs = (0..8)
        .map(|at| DVec3::from_array([1, 2, 4].map(|bit| if at & bit == 0 { -1.0 } else { 1.0 })));
    let faces =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let triangles: Vec<_> = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    json!({ "points": signs.map(|signs| corner(signs).to_array()).collect::<Vec<_>>(), "triangles": triangles })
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
