//! Where a path first meets the map, against walking the path in small steps.

use tickroom_engine::DVec3;
use tickroom_engine::space::{Aabb, Shape, Solid};

use crate::{Dice, block, circle, clearance, flat, map_of};

#[test]
fn a_cast_stops_on_the_first_surface_along_its_path() {
    const SAMPLES: u32 = 60;
    let mut hits = 0;
    for seed in 0..200 {
        let mut dice = Dice::new(seed, 2 + seed as usize % 2);
        let origin = if seed % 3 == 0 { dice.vector(-9e5, 9e5) } else { DVec3::ZERO };
        let solids = dice.solids(origin);
        let map = map_of(None, solids.clone());
        for _ in 0..10 {
            let (body, from) = (dice.body(), origin + dice.vector(-9.0, 9.0));
            let mut path = dice.vector(-12.0, 12.0);
            if dice.below(3) == 0 {
                path[dice.below(2)] = 0.0;
            }
            let gap = |at| clearance(&solids, body, at);
            if gap(from) <= 0.0 {
                continue;
            }

            let contact = map.cast(body, from, path);
            let free = path * contact.map_or(1.0, |contact| contact.fraction);
            for sample in 0..=SAMPLES {
                let at = from + free * f64::from(sample) / f64::from(SAMPLES);
                assert!(gap(at) > -1e-8, "seed {seed}: passed through a solid at {at}");
            }
            let Some(contact) = contact else { continue };
            let (at, normal) = (from + free, contact.normal);
            assert!(gap(at).abs() < 1e-8, "seed {seed}: stopped {} from a surface", gap(at));
            assert!(normal.dot(path) <= 0.0, "seed {seed}: the normal faces away");
            assert!((gap(at + normal * 1e-5) - 1e-5).abs() < 1e-7, "seed {seed}: a wrong normal");
            hits += 1;
        }
    }
    assert!(hits > 300, "only {hits} casts hit anything");
}

#[test]
fn casts_in_exact_places() {
    let tile = |x| Solid::upright(flat(x, 3.0), block(flat(0.5, 0.5)));
    let pillar = Solid::upright(flat(-5.0, 0.0), circle(1.0));
    let bounds = Aabb { min: flat(-10.0, -10.0), max: flat(10.0, 10.0) };
    let map = map_of(Some(bounds), vec![tile(-0.5), tile(0.5), pillar]);
    let (point, ball) = (Shape::POINT, circle(0.5));
    let cases = [
        ("into a seam", point, (0.0, 0.0), (0.0, 5.0), Some((0.5, flat(0.0, -1.0)))),
        ("to the bounds", ball, (7.5, 0.0), (4.0, 0.0), Some((0.5, flat(-1.0, 0.0)))),
        ("just short", ball, (0.0, 0.0), (0.0, 1.99), None),
        ("just long enough", ball, (0.0, 0.0), (0.0, 2.0), Some((1.0, flat(0.0, -1.0)))),
        ("nowhere", ball, (0.0, 0.0), (0.0, 0.0), None),
        ("inwards from inside", point, (-4.5, 0.0), (-1.0, 0.0), Some((0.0, flat(1.0, 0.0)))),
        ("outwards from inside", point, (-4.5, 0.0), (1.0, 0.0), None),
        ("right from the centre", point, (-5.0, 0.0), (2.0, 0.0), None),
        ("left from the centre", point, (-5.0, 0.0), (-2.0, 0.0), None),
    ];
    for (name, body, from, path, expected) in cases {
        let contact = map.cast(body, flat(from.0, from.1), flat(path.0, path.1));
        assert_eq!(contact.map(|contact| (contact.fraction, contact.normal)), expected, "{name}");
    }
}
