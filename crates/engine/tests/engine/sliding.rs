//! Bodies sliding among solids, with their positions rounded after each move as a room stores them.

use tickroom_engine::DVec3;
use tickroom_engine::space::{Aabb, Map, Shape, Solid};

use crate::{Dice, block, circle, clearance, flat, map_of, slide, stored};

/// Distances from the origin, up to where a stored position is 6 cm from the next.
const OFFSETS: [f64; 4] = [0.0, 300.0, 20_000.0, 900_000.0];

/// Four steps between stored positions near `at`.
fn rounding(at: DVec3) -> f64 {
    (at.abs().max_element() + 20.0) * f64::from(f32::EPSILON) * 4.0
}

/// Where a body is after each of `ticks` equal moves.
fn trail(map: &Map, body: Shape, mut pos: DVec3, step: DVec3, ticks: usize) -> Vec<DVec3> {
    let mut advance = |_| {
        pos = stored(slide(map, body, pos, DVec3::ZERO, step).pos);
        pos
    };
    (0..ticks).map(&mut advance).collect()
}

fn tiles(centres: impl IntoIterator<Item = DVec3>, half: DVec3) -> Vec<Solid> {
    centres.into_iter().map(|centre| Solid::upright(centre, block(half))).collect()
}

#[test]
fn a_wandering_body_never_ends_inside_a_solid_or_out_of_bounds() {
    let mut touches = 0;
    for seed in 0..96 {
        let mut dice = Dice::new(seed, 2 + seed as usize % 2);
        let origin = dice.vector(1.0, 1.0) * OFFSETS[seed as usize / 2 % 4];
        let bounds = Aabb::around(origin, dice.vector(9.0, 9.0));
        let (solids, body) = (dice.solids(origin), dice.body());
        let map = map_of(Some(bounds), solids.clone());
        let mut pos = stored(origin + dice.vector(-8.0, 8.0));
        if clearance(&solids, body, pos) <= 0.0 {
            continue;
        }
        for _ in 0..20 {
            let step = dice.vector(-1.0, 1.0) * [0.1, 1.0, 30.0][dice.below(3)];
            for _ in 0..8 {
                let slid = slide(&map, body, pos, step, step);
                assert!(slid.vel.length() <= step.length() + 1e-9, "seed {seed}: gained speed");
                touches += u32::from(!slid.touches.is_empty());
                pos = stored(slid.pos);
                let gap = clearance(&solids, body, pos);
                assert!(gap > -rounding(origin), "seed {seed}: {gap} inside a solid");
                let reach = body.reach() * dice.vector(1.0, 1.0);
                assert!(bounds.grown(rounding(origin) - reach).contains(pos), "seed {seed}: out");
            }
        }
    }
    assert!(touches > 3000, "only {touches} moves touched anything");
}

#[test]
fn nothing_escapes_a_pen_of_thin_walls_at_any_speed() {
    for seed in 0..64 {
        let mut dice = Dice::new(seed, 2 + seed as usize % 2);
        let origin = dice.vector(1.0, 1.0) * OFFSETS[seed as usize / 2 % 4];
        let size = dice.vector(4.0, 4.0);
        let mut walls = Vec::new();
        for (axis, side) in (0..dice.axes).flat_map(|axis| [(axis, -4.0), (axis, 4.0)]) {
            let mut half = size;
            half[axis] = 0.0005;
            walls.push(Solid::upright(origin + DVec3::AXES[axis] * side, block(half)));
        }
        let (map, body, mut pos) = (map_of(None, walls), dice.body(), origin);
        for _ in 0..30 {
            let step = dice.vector(-1.0, 1.0) * [2.0, 50.0, 1e6][dice.below(3)];
            pos = trail(&map, body, pos, step, 3)[2];
            assert!(Aabb::around(origin, size).contains(pos), "seed {seed}: out at {pos}");
        }
    }
}

#[test]
fn a_body_pressed_against_a_row_of_tiles_keeps_its_speed_across_the_seams() {
    let bodies = [circle(0.5), block(flat(0.5, 0.5)), block(flat(0.3, 0.3)), Shape::POINT];
    for (along, across) in [(DVec3::X, DVec3::Y), (DVec3::Y, DVec3::X), (-DVec3::Y, -DVec3::X)] {
        for (offset, body) in OFFSETS.into_iter().flat_map(|at| bodies.map(|body| (at, body))) {
            // Round numbers, so that some paths meet the wall exactly at a seam.
            for (start, press, order) in [(1.5, 0.25, 1), (1.5, 0.25, -1), (1.125, 3.0, -1)] {
                let origin = flat(offset, offset);
                let row = (-20..=20).map(|at| origin + along * f64::from(at * order));
                let map = map_of(None, tiles(row, flat(0.5, 0.5)));
                let step = along * 0.25 - across * press;
                let from = origin + across * start + along * 0.5;
                let end = trail(&map, body, from, step, 40)[39];
                let gone = (end - from).dot(along);
                assert!((gone - 10.0).abs() < 1e-3, "{body:?} at {offset} went {gone} of {along}");
                let rush = slide(&map, body, from, step, step * 16.0);
                assert_eq!(rush.vel, along * 0.25, "{body:?} at {offset}");
            }
        }
    }
}

#[test]
fn a_body_crosses_a_tiled_floor_in_three_axes() {
    let floor = (0..144).map(|at| DVec3::new(f64::from(at % 12), f64::from(at / 12), -0.5));
    let map = map_of(None, tiles(floor, DVec3::splat(0.5)));
    for body in [circle(0.5), block(DVec3::splat(0.5))] {
        let end = trail(&map, body, DVec3::Z, DVec3::new(0.25, 0.125, -0.25), 40)[39];
        assert!(end.distance(DVec3::new(10.0, 5.0, 0.5)) < 0.01, "{body:?} ended at {end}");
    }
}

#[test]
fn a_body_runs_down_a_corridor_of_exactly_its_width() {
    for reach in [0.5, 0.3] {
        let walls = [-1.0, 1.0].map(|side| side * (reach + 0.5));
        let centres = (0..20).flat_map(|x| walls.map(|y| flat(x.into(), 7.1 + y)));
        let map = map_of(None, tiles(centres, flat(0.5, 0.5)));
        for body in [circle(reach), block(flat(reach, reach))] {
            for step in [flat(0.25, 0.0), flat(0.25, 0.25)] {
                let end = trail(&map, body, stored(flat(0.0, 7.1)), step, 40)[39];
                assert!(end.distance(flat(10.0, 7.1)) < 1e-3, "{body:?} ended at {end}");
            }
        }
    }
}

#[test]
fn a_body_cannot_squeeze_through_a_gap_that_is_a_little_too_narrow() {
    for origin in [0.0, 20_000.0].map(|offset| flat(offset, offset)) {
        let pillar = |y| Solid::upright(origin + flat(0.0, y), circle(2.0));
        let map = map_of(None, vec![pillar(-2.49), pillar(2.49)]);
        for speed in [0.003, 0.01, 0.03] {
            let step = flat(speed, speed);
            let end = trail(&map, circle(0.5), origin - flat(0.5, 0.0), step, 400)[399];
            assert!(end.x < origin.x, "through to {end} at speed {speed}");
        }
    }
}

#[test]
fn a_body_pushed_into_a_corner_comes_to_rest() {
    let pillar = |x, y, radius| Solid::upright(flat(x, y), circle(radius));
    let wall = |x, y, half| Solid::upright(flat(x, y), block(half));
    let floor = wall(0.0, -1.0, flat(9.0, 1.0));
    let corners = [
        ("square", vec![floor, wall(2.0, 0.0, flat(1.0, 9.0))]),
        ("a pillar on a floor", vec![floor, pillar(3.0, 1.0, 2.0)]),
        ("between pillars", vec![pillar(-2.0, -1.0, 2.2), pillar(3.0, -1.0, 3.0)]),
        ("a shallow valley", vec![pillar(-20.0, -40.0, 45.0), pillar(20.0, -40.0, 45.0)]),
    ];
    for (name, solids) in corners {
        let map = map_of(None, solids);
        for body in [circle(0.4), block(flat(0.4, 0.4)), Shape::POINT] {
            for speed in [0.3, 2.0] {
                let trail = trail(&map, body, flat(-0.7, 4.0), flat(0.3, -1.0) * speed, 200);
                let wobble = trail[180..].iter().map(|at| at.distance(trail[199]));
                let wobble = wobble.fold(0.0, f64::max);
                assert!(wobble < 1e-4, "{name}: {body:?} at speed {speed} moves by {wobble}");
            }
        }
    }
}

#[test]
fn in_three_axes_a_body_follows_a_crease_and_rests_where_three_walls_meet() {
    let map = map_of(Some(Aabb::around(DVec3::ZERO, DVec3::new(1.0, 1.0, 9.0))), Vec::new());
    let trail = trail(&map, circle(0.5), DVec3::ZERO, DVec3::new(0.7, 0.9, 0.5), 30);
    assert!(trail[9].distance(DVec3::new(0.5, 0.5, 5.0)) < 0.01, "{}", trail[9]);
    assert!(trail[29].distance(DVec3::new(0.5, 0.5, 8.5)) < 0.01, "{}", trail[29]);
    assert_eq!(trail[20], trail[29]);
}

#[test]
fn a_body_that_was_put_inside_a_solid_or_out_of_bounds_is_freed() {
    let solids = tiles([DVec3::ZERO], flat(3.0, 1.0));
    let map = map_of(Some(Aabb::around(DVec3::ZERO, flat(5.0, 5.0))), solids);
    for (from, to) in [((1.0, -0.2), (1.0, -1.5)), ((40.0, 3.0), (4.5, 3.0))] {
        let freed = trail(&map, circle(0.5), flat(from.0, from.1), DVec3::ZERO, 1)[0];
        assert!(freed.distance(flat(to.0, to.1)) < 0.01, "{from:?} went to {freed}");
    }
}
