//! Seeded maps of every sort of wall, against a reference that tries every tenth of a metre.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tickroom_engine::DVec3;
use tickroom_engine::space::{Map, Shape};

use super::HELPERS;
use crate::harness::{Game, Room};

const SIDE: f64 = 24.0;
const FINE: f64 = 0.1;
const COUNT: i32 = (SIDE / FINE) as i32;

fn maze(random: &mut ChaCha8Rng) -> String {
    let mut map = json!({ "bounds": { "min": [0, 0], "max": [SIDE, SIDE] },
        "boxes": [], "circles": [], "polygons": [], "polylines": [] });
    for piece in 0..28 {
        let [x, y] = [(); 2].map(|()| random.random_range(0.0..SIDE));
        let [a, b, c] = [(); 3].map(|()| random.random_range(0.3..5.0));
        let (sort, wall) = match piece % 4 {
            0 => ("boxes", json!({ "at": [x, y], "size": [a, b / 3.0], "angle": c })),
            1 => ("circles", json!({ "at": [x, y], "radius": a / 3.0 })),
            2 => (
                "polygons",
                json!({ "points": [[x, y], [x + a, y], [x + 0.2, y + 0.2], [x, y + b]] }),
            ),
            _ => ("polylines", json!({ "points": [[x - a, y + b], [x, y], [x + 2.0 * c, y + a]] })),
        };
        map[sort].as_array_mut().unwrap().push(wall);
    }
    map.to_string()
}

fn fits(map: &Map, body: Shape, at: DVec3) -> bool {
    map.bounds.unwrap().grown(-body.reach().with_z(0.0)).contains(at)
        && map.walls.overlap(body, at).is_none()
}

fn point((x, y): (i32, i32)) -> DVec3 {
    DVec3::new(x.into(), y.into(), 0.0) * FINE
}

/// The length of the shortest way from the goal to each fine point, by Dijkstra's method.
fn reference(map: &Map, body: Shape, goal: (i32, i32)) -> impl Fn((i32, i32)) -> f64 + use<> {
    let index = |(x, y): (i32, i32)| (y * (COUNT + 1) + x) as usize;
    let mut lengths = vec![f64::INFINITY; index((COUNT, COUNT)) + 1];
    let mut seen = vec![false; lengths.len()];
    let mut queue = BinaryHeap::from([Reverse((0, goal))]);
    while let Some(Reverse((length, (x, y)))) = queue.pop() {
        if std::mem::replace(&mut seen[index((x, y))], true) || !fits(map, body, point((x, y))) {
            continue;
        }
        lengths[index((x, y))] = f64::from(length) / 100.0 * FINE;
        for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)] {
            if !seen[index((x + dx, y + dy))] {
                let link = if dx * dy == 0 { 100 } else { 141 };
                queue.push(Reverse((length + link, (x + dx, y + dy))));
            }
        }
    }
    move |at| lengths[index(at)]
}

#[test]
fn ways_can_be_followed_and_are_about_as_short_as_the_shortest() {
    let (mut found, mut shut) = (0, 0);
    // The later ones have corners at which neighbouring cells disagree about the way.
    for seed in (0..8).chain([25, 44, 75, 102, 110, 124, 150, 183]) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let body = ["circle: 0.4", "box: [0.8, 0.8]", "circle: 0.3"][seed as usize % 3];
        let (walls, kinds) =
            (maze(&mut random), format!("kinds: {{ mob: {{ body: {{ {body} }} }} }}"));
        let schema = Game { declares: &kinds, map: &walls, ..Game::default() }.build().schema;
        let (map, shape) = (&schema.map, schema.kinds.last().unwrap().body.shape);
        let scaled = |by: f64| Shape { half: shape.half * by, radius: shape.radius * by };

        let anywhere = || (random.random_range(0..COUNT), random.random_range(0..COUNT));
        let free = std::iter::repeat_with(anywhere).filter(|at| fits(map, scaled(2.0), point(*at)));
        let spots: Vec<(i32, i32)> = free.take(21).collect();
        // A way that a body twice as wide can take must be found, and none that a slimmer one cannot.
        let (wide, slim) =
            (reference(map, scaled(2.0), spots[0]), reference(map, scaled(0.8), spots[0]));

        let points: Vec<[f64; 2]> = spots.iter().map(|at| point(*at).truncate().into()).collect();
        let rules = format!(
            "tick(world) {{
               const spots = {points:?};
               const [goal, start] = [v(...spots[0]), v(...spots[world.tick])];
               const [one, other] = [world.spawn('mob', start), world.spawn('mob', start)];
               const [route, flow] = [world.route(one, goal), world.flow(other, goal)];
               console.log([
                 [route.reaches, route.distance, along(world, one, route.points)],
                 [flow.reaches, flow.distance, !flow.reaches || drift(world, other, goal)],
               ]);
             }}"
        );
        let game =
            Game { declares: &kinds, map: &walls, rules: &rules, helpers: HELPERS, steps: "" };
        let mut room = Room::new(&game.build(), 1);
        for start in &spots[1..] {
            let line = room.tick().join("\n");
            let (most, least) = (wide(*start), slim(*start));
            let case = format!("seed {seed}, {start:?} to {:?}: {line}, {least}..{most}", spots[0]);
            for answer in serde_json::from_str::<Vec<Value>>(&line).expect(&case) {
                let (reaches, distance) = (answer[0] == true, answer[1].as_f64().unwrap());
                assert_eq!(answer[2], true, "it can be followed; {case}");
                if reaches {
                    assert!((0.9 * least - 0.5..1.1 * most + 0.5).contains(&distance), "{case}");
                    found += 1;
                } else {
                    assert!(most.is_infinite(), "{case}");
                    shut += 1;
                }
            }
        }
    }
    assert!(found > 200 && shut > 20, "{found} ways were found, and {shut} were not");
}
