//! Turned boxes, triangles and outlines, against shapes whose answers are known another way.

use glam::{DMat3, EulerRot};
use serde_json::{Value, json};
use tickroom_engine::DVec3;
use tickroom_engine::space::{Aabb, Shape};

use crate::{Dice, block, box_mesh, capsule, circle, flat, read_map, slide, stored};

fn array(vector: DVec3, axes: usize) -> Vec<f64> {
    vector.to_array()[..axes].to_vec()
}

/// The distance from a body to a turned box, by projecting to and fro between the two.
fn gap(body: Shape, at: DVec3, (centre, half, turn): (DVec3, DVec3, DMat3)) -> f64 {
    let (mut on_body, mut on_box) = (at, centre);
    for _ in 0..200_000 {
        on_box = centre + turn * (turn.transpose() * (on_body - centre)).clamp(-half, half);
        let next = on_box.clamp(at - body.half, at + body.half);
        if std::mem::replace(&mut on_body, next).distance(next) < 1e-12 {
            break;
        }
    }
    on_body.distance(on_box) - body.radius
}

#[test]
fn a_turned_box_and_its_triangles_stop_a_body_just_where_it_touches() {
    let mut hits = 0;
    for seed in 0..600 {
        let axes = 2 + usize::from(seed % 3 > 0);
        let mut dice = Dice::new(seed, axes);
        let (centre, half) = (dice.vector(-1.0, 1.0), dice.vector(0.3, 2.0));
        let angles = match axes {
            2 => DVec3::Z * dice.between(-3.0, 3.0),
            _ => dice.vector(-3.0, 3.0) * [DVec3::ONE, DVec3::Y][dice.below(2)],
        };
        let turn = DMat3::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z);
        let mut turned = json!({ "at": array(centre, axes), "size": array(half * 2.0, axes) });
        let outlined = if axes == 2 {
            turned["angle"] = angles.z.into();
            let signs = [flat(-1.0, -1.0), flat(1.0, -1.0), flat(1.0, 1.0), flat(-1.0, 1.0)];
            json!({ "polygons": [{ "points": signs.map(|signs| array(centre + turn * (half * signs), 2)) }] })
        } else {
            turned["rotation"] = json!(angles.to_array());
            json!({ "meshes": [box_mesh(|signs| centre + turn * (half * signs))] })
        };
        let maps = [json!({ "boxes": [turned] }), outlined].map(|map| read_map(axes, &map));
        for _ in 0..8 {
            let (body, from) = (dice.body(), dice.vector(-1.0, 1.0).normalize() * 7.0);
            let path = (dice.vector(-2.5, 2.5) - from) * 1.5;
            let gap = |fraction: f64| gap(body, from + path * fraction, (centre, half, turn));
            let [solid, hollow] = maps.each_ref().map(|map| map.cast(body, from, path));
            assert_eq!(
                solid.is_some(),
                hollow.is_some(),
                "seed {seed}: {body:?} {solid:?} {hollow:?}"
            );
            let Some((solid, hollow)) = solid.zip(hollow) else {
                assert!(
                    (0..20).all(|at| gap(f64::from(at) / 20.0) > 0.0),
                    "seed {seed}: passed through"
                );
                continue;
            };
            let apart = path * (solid.fraction - hollow.fraction);
            assert!(
                apart.dot(solid.normal).abs() < 1e-5,
                "seed {seed}: {body:?} {solid:?} {hollow:?}"
            );
            assert!(
                solid.normal.distance(hollow.normal) < 1e-3,
                "seed {seed}: {solid:?} {hollow:?}"
            );
            assert!(gap(solid.fraction).abs() < 1e-3, "seed {seed}: stopped short");
            assert!(gap(solid.fraction - 1e-4) > 0.0, "seed {seed}: stopped late");
            hits += 1;
        }
    }
    assert!(hits > 2000, "only {hits} casts hit anything");
}

/// A level floor of triangles at y = 0, a metre to a square.
fn grid(side: u32, origin: DVec3) -> Value {
    let point = |at| {
        (origin + DVec3::new(f64::from(at % (side + 1)), 0.0, f64::from(at / (side + 1))))
            .to_array()
    };
    let squares = (0..side * side).map(|at| at + at / side);
    let triangles =
        squares.flat_map(|at| [[at, at + 1, at + side + 2], [at, at + side + 1, at + side + 2]]);
    json!({ "meshes": [{
        "points": (0..(side + 1) * (side + 1)).map(point).collect::<Vec<_>>(),
        "triangles": triangles.collect::<Vec<_>>(),
    }] })
}

#[test]
fn no_ray_slips_through_a_seam_or_takes_an_edge_for_a_face() {
    let (map, mut dice) = (read_map(3, &grid(6, DVec3::ZERO)), Dice::new(1, 3));
    for _ in 0..500 {
        let along = [0.0, 0.5, dice.between(0.0, 1.0)][dice.below(3)];
        let seam = [DVec3::X, DVec3::Z, DVec3::X + DVec3::Z][dice.below(3)];
        let (target, side) = (DVec3::new(3.0, 0.0, 3.0) + seam * along, [-1.0, 1.0][dice.below(2)]);
        let from = target + dice.vector(-9.0, 9.0).with_y(side * dice.between(0.1, 9.0));
        let contact = map.cast(Shape::POINT, from, (target - from) * 2.0).expect("a hit");
        assert!(
            (contact.fraction - 0.5).abs() < 1e-9 && contact.normal == DVec3::Y * side,
            "{contact:?}"
        );

        let at = from + (target - from) * 2.0 * contact.fraction;
        assert_eq!(map.cast(Shape::POINT, at, from - at), None, "a ricochet leaves the surface");
    }
}

#[test]
fn no_ray_leaves_a_closed_mesh() {
    for seed in 0..300 {
        let mut dice = Dice::new(seed, 3);
        let (origin, angles) =
            (dice.vector(-1.0, 1.0) * [1.0, 1e3, 9e5][dice.below(3)], dice.vector(0.0, 3.0));
        let corner = |signs: DVec3| {
            stored(
                origin
                    + DMat3::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z) * signs * 4.0,
            )
        };
        let map = read_map(3, &json!({ "meshes": [box_mesh(corner)] }));
        for _ in 0..30 {
            let [one, other] = [(); 2].map(|()| corner(dice.vector(-1.0, 1.0).signum()));
            let target =
                [one, one.lerp(other, 0.3), origin + dice.vector(-1.0, 1.0)][dice.below(3)];
            let from = origin + dice.vector(-1.0, 1.0);
            let path = (target - from).normalize() * 20.0;
            assert!(map.cast(Shape::POINT, from, path).is_some(), "seed {seed}");
        }
    }
}

#[test]
fn a_body_pressed_on_a_floor_of_triangles_keeps_its_speed() {
    for origin in [0.0, 300.0, 20_000.0].map(DVec3::splat) {
        let map = read_map(3, &grid(14, origin));
        for body in [circle(0.5), capsule(0.4, 1.8), block(DVec3::splat(0.5)), Shape::POINT] {
            let (mut pos, step) = (origin + DVec3::ONE, DVec3::new(0.25, -0.25, 0.125));
            for _ in 0..40 {
                pos = stored(slide(&map, body, pos, step, step).pos);
            }
            let expected = origin + DVec3::new(11.0, body.reach().y, 6.0);
            assert!(pos.distance(expected) < 0.02, "{body:?} ended at {pos}, not {expected}");
        }
    }
}

#[test]
fn nothing_escapes_a_tilted_pen_of_triangles_or_a_polyline() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed, 2 + seed as usize % 2);
        let origin = dice.vector(1.0, 1.0) * [0.0, 300.0, 20_000.0][dice.below(3)];
        let angles =
            if dice.axes == 2 { DVec3::Z * dice.between(0.0, 3.0) } else { dice.vector(0.0, 3.0) };
        let turn = DMat3::from_euler(EulerRot::XYZ, angles.x, angles.y, angles.z);
        let corner = |signs: DVec3| origin + turn * signs * 4.0;
        let ring = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let pen = match dice.axes {
            2 => {
                json!({ "polylines": [{ "points": ring.map(|(x, y)| array(corner(flat(x, y)), 2)) }] })
            }
            _ => json!({ "meshes": [box_mesh(corner)] }),
        };
        let (map, body, mut pos) = (read_map(dice.axes, &pen), dice.body(), origin);
        for _ in 0..30 {
            let step = dice.vector(-1.0, 1.0) * [2.0, 50.0, 1e6][dice.below(3)];
            for _ in 0..3 {
                pos = stored(slide(&map, body, pos, step, step).pos);
            }
            let inside = Aabb::around(DVec3::ZERO, DVec3::splat(4.01 - body.radius));
            assert!(
                inside.contains(turn.transpose() * (pos - origin)),
                "seed {seed}: out at {pos}"
            );
        }
    }
}

#[test]
fn a_body_inside_a_polygon_or_sunk_in_a_floor_is_freed() {
    let ell = [[0, 0], [8, 0], [8, 4], [4, 4], [4, 8], [0, 8]];
    let (in_2d, prism) =
        (json!({ "points": ell }), json!({ "points": ell, "bottom": -9, "top": 1 }));
    let (in_2d, prism) = (
        read_map(2, &json!({ "polygons": [in_2d] })),
        read_map(3, &json!({ "polygons": [prism] })),
    );
    let (floor, person) = (read_map(3, &grid(6, DVec3::ZERO)), capsule(0.4, 1.8));
    let cases = [
        (&in_2d, circle(0.5), [6.0, 3.0, 0.0], [6.0, 4.5, 0.0]),
        (&in_2d, circle(0.5), [8.0, 2.0, 0.0], [8.5, 2.0, 0.0]),
        (&in_2d, block(flat(0.5, 0.5)), [1.0, 5.0, 0.0], [-0.5, 5.0, 0.0]),
        (&in_2d, circle(0.5), [6.0, 6.0, 0.0], [6.0, 6.0, 0.0]),
        (&prism, person, [2.0, 0.5, 2.0], [2.0, 1.9, 2.0]),
        (&prism, person, [2.0, 1.0, 2.0], [2.0, 1.9, 2.0]),
        (&prism, person, [7.5, -4.0, 2.0], [8.4, -4.0, 2.0]),
        (&floor, person, [3.0, 0.0, 3.0], [3.0, 0.9, 3.0]),
        (&floor, person, [3.2, -0.001, 3.1], [3.2, 0.9, 3.1]),
        (&floor, block(DVec3::splat(0.5)), [3.0, 0.0, 3.0], [3.0, 0.5, 3.0]),
        (&floor, circle(0.5), [3.0, 0.0, 3.0], [3.0, 0.5, 3.0]),
    ];
    for (map, body, from, to) in cases {
        let freed = slide(map, body, from.into(), DVec3::ZERO, DVec3::ZERO).pos;
        assert!(freed.distance(to.into()) < 0.01, "{body:?} went from {from:?} to {freed}");
    }
    let ray =
        |x| in_2d.cast(Shape::POINT, flat(7.0, 2.0), flat(x, 0.0)).map(|contact| contact.fraction);
    assert_eq!([ray(-1.0), ray(5.0)], [Some(0.0), None]);
}
