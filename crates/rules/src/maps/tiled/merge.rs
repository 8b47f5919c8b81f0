//! Joins the rectangles of neighbouring tiles into few boxes, which also leaves few seams.

use glam::DVec2;

use crate::maps::draft::{Shape, tidy2};

/// Edges are compared as whole numbers of these.
const STEPS_PER_METRE: f64 = 1e6;

/// From where to where it reaches, along x and along y.
type Rectangle = [[i64; 2]; 2];

#[derive(Default)]
pub(super) struct Rectangles(Vec<Rectangle>);

impl Rectangles {
    pub fn add(&mut self, min: DVec2, max: DVec2) {
        let steps = |metres: f64| (metres * STEPS_PER_METRE).round() as i64;
        let next = [[steps(min.x), steps(max.x)], [steps(min.y), steps(max.y)]];
        // Cells come row by row, so most join the one before and take no memory.
        if !self.0.last_mut().is_some_and(|last| absorb(last, &next, 0)) {
            self.0.push(next);
        }
    }

    /// Rows come first, since floors are what bodies slide along most.
    pub fn merged(mut self) -> impl Iterator<Item = Shape> {
        for axis in [0, 1] {
            self.0.sort_unstable_by_key(|rectangle| (rectangle[1 - axis], rectangle[axis]));
            self.0.dedup_by(|next, last| absorb(last, next, axis));
        }
        self.0.into_iter().map(|[x, y]| {
            let [min, max] = [0, 1].map(|end| DVec2::new(x[end] as f64, y[end] as f64));
            let (at, size) = ((min + max) / 2.0 / STEPS_PER_METRE, (max - min) / STEPS_PER_METRE);
            Shape::Box { at: at.to_array(), size: tidy2(size), angle: 0.0 }
        })
    }
}

/// Lengthens `last` along `axis` to cover `next`, if together they are a rectangle.
fn absorb(last: &mut Rectangle, next: &Rectangle, axis: usize) -> bool {
    let ([start, end], [from, to]) = (last[axis], next[axis]);
    let joins = last[1 - axis] == next[1 - axis] && start <= from && from <= end;
    if joins {
        last[axis][1] = end.max(to);
    }
    joins
}
