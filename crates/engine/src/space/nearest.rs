//! The point of a convex set that is nearest to the origin, by the method of Gilbert, Johnson and
//! Keerthi.

use glam::DVec3;

/// A set with corners is solved in a few rounds. This only guards against rounding.
const ROUNDS: usize = 24;

/// `furthest` gives the set's furthest point in a direction. Zero if the set holds the origin.
pub(super) fn nearest(furthest: impl Fn(DVec3) -> DVec3, start: DVec3) -> DVec3 {
    let (mut corners, mut count, mut best) = ([start; 3], 1, start);
    for _ in 0..ROUNDS {
        let (next, squared) = (furthest(-best), best.length_squared());
        if squared - best.dot(next) <= 1e-12 * squared {
            break;
        }
        // The answer lies on a face that has the new corner, so there are at most eight to try.
        let (old, old_count) = (corners, count);
        for subset in 0..1 << old_count {
            let (mut face, mut size) = ([next; 4], 1);
            for at in (0..old_count).filter(|at| subset >> at & 1 == 1) {
                face[size] = old[at];
                size += 1;
            }
            match inside(&face[..size]) {
                Some(DVec3::ZERO) => return DVec3::ZERO,
                Some(point) if point.length_squared() < best.length_squared() => {
                    (corners, count, best) = ([face[0], face[1], face[2]], size, point);
                }
                _ => {}
            }
        }
        if best.length_squared() == squared {
            break;
        }
    }
    best
}

/// The origin's projection on a point, a line, a triangle or a tetrahedron, if it falls inside.
fn inside(corners: &[DVec3]) -> Option<DVec3> {
    match *corners {
        [a] => Some(a),
        [a, b] => {
            let along = -a.dot(b - a) / (b - a).length_squared();
            (0.0 < along && along < 1.0).then(|| a + (b - a) * along)
        }
        [a, b, c] => {
            let normal = (b - a).cross(c - a);
            let weights = [b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal));
            let foot = || normal * (a.dot(normal) / normal.length_squared());
            weights.iter().all(|weight| *weight > 0.0).then(foot)
        }
        [a, b, c, d] => {
            let (ab, cd) = (a.cross(b), c.cross(d));
            let weights = [b.dot(cd), -a.dot(cd), d.dot(ab), -c.dot(ab)];
            weights.iter().all(|weight| weight * weights[0] > 0.0).then_some(DVec3::ZERO)
        }
        _ => None,
    }
}
