//! Characters on floors, slopes and stairs, each built of boxes and again of triangles.

use glam::{DMat3, EulerRot};
use serde_json::{Value, json};
use tickroom_engine::DVec3;
use tickroom_engine::space::{Character, Map, Obstacles, Shape, Slid};

use crate::{Dice, block, box_mesh, capsule, circle, read_map, stored};

const GRAVITY: f64 = 22.0;
const HOW: Character = Character { up: DVec3::Y, step_height: 0.35, flattest_wall: 0.64 };

/// A box's centre, size and angle about z.
type Block = ([f64; 3], [f64; 3], f64);

const FLOOR: Block = ([0.0, -1.0, 0.0], [200.0, 2.0, 40.0], 0.0);

/// From `x` on, with its top at `height`.
fn ledge(x: f64, height: f64) -> Block {
    ([x + 20.0, height / 2.0, 0.0], [40.0, height, 40.0], 0.0)
}

/// Its surface rises from the floor at x = 2.
fn ramp(angle: f64) -> Block {
    let (sin, cos) = libm::sincos(angle);
    ([2.0 + 10.0 * cos + sin, 10.0 * sin - cos, 0.0], [24.0, 2.0, 40.0], angle)
}

#[derive(Clone)]
struct Person<'m> {
    name: String,
    map: &'m Map,
    body: Shape,
    dt: f64,
    last: Slid,
}

impl Person<'_> {
    fn feet(&self) -> DVec3 {
        self.last.pos - DVec3::Y * self.body.reach().y
    }

    fn tick(&mut self, run: DVec3) -> &Slid {
        let vel = run.with_y(self.last.vel.y - GRAVITY * self.dt);
        let obstacles = Obstacles { map: self.map, live: &[] };
        self.last =
            obstacles.slide((self.body, Some(HOW)), stored(self.last.pos), vel, vel * self.dt);
        &self.last
    }

    /// Returns the number of ticks that ended in the air.
    fn run(&mut self, run: DVec3, seconds: f64) -> usize {
        (0..(seconds / self.dt).round() as u32).filter(|_| self.tick(run).ground.is_none()).count()
    }

    #[track_caller]
    fn is_at(&self, x: f64, y: f64, within: f64) {
        let feet = self.feet();
        assert!(
            (feet.x - x).abs() <= within && (feet.y - y).abs() <= within,
            "{}: at {feet}, not {x}, {y}",
            self.name
        );
    }

    #[track_caller]
    fn stays_grounded(&mut self, run: DVec3, seconds: f64) {
        assert_eq!(self.run(run, seconds), 0, "{}: in the air, now at {}", self.name, self.feet());
    }
}

fn maps(blocks: &[Block]) -> [Map; 2] {
    let boxes = blocks
        .iter()
        .map(|(at, size, angle)| json!({ "at": at, "size": size, "rotation": [0, 0, angle] }));
    let meshes = blocks.iter().map(|&(at, size, angle)| {
        let turn = DMat3::from_euler(EulerRot::XYZ, 0.0, 0.0, angle);
        box_mesh(|signs| DVec3::from(at) + turn * (DVec3::from(size) * signs / 2.0))
    });
    [json!({ "boxes": boxes.collect::<Value>() }), json!({ "meshes": meshes.collect::<Value>() })]
        .map(|map| read_map(3, &map))
}

/// Tries each sort of map, body and tick rate, starting with the feet at the origin.
fn check(blocks: &[Block], scenario: impl Fn(&mut Person)) {
    for (map, sort) in maps(blocks).iter().zip(["boxes", "triangles"]) {
        for body in [capsule(0.4, 1.8), block(DVec3::new(0.4, 0.9, 0.4)), circle(0.4)] {
            for rate in [20.0, 60.0] {
                let last = Slid { pos: DVec3::Y * body.reach().y, ..Slid::default() };
                let name =
                    format!("{body:?} on {sort} at {rate} ticks, by {:?}", blocks.last().unwrap());
                scenario(&mut Person { name, map, body, dt: 1.0 / rate, last });
            }
        }
    }
}

#[test]
fn a_character_keeps_its_level_speed_on_a_slope_and_stands_still_there() {
    for angle in [0.1, 0.5, 0.85] {
        check(&[FLOOR, ramp(angle)], |person| {
            person.stays_grounded(DVec3::X * 6.0, 1.5);
            assert!((person.feet().x - 9.0).abs() < 0.01, "{}: {}", person.name, person.feet());
            let rest = stored(person.last.pos);
            person.stays_grounded(DVec3::ZERO, 1.0);
            assert_eq!(stored(person.last.pos), rest, "{}", person.name);
            assert_eq!(person.last.vel, DVec3::ZERO);
            let normal = person.last.touches[person.last.ground.unwrap()].normal;
            assert!((normal.y - libm::cos(angle)).abs() < 1e-5, "{}: {normal}", person.name);

            person.stays_grounded(DVec3::new(-9.0, 0.0, 4.0), 1.0);
            person.is_at(0.0, 0.0, 0.01);
        });
    }
}

#[test]
fn a_cliff_cannot_be_climbed_by_running_or_jumping_and_is_slipped_down() {
    for angle in [0.92, 1.3] {
        check(&[FLOOR, ramp(angle)], |person| {
            person.stays_grounded(DVec3::new(6.0, 0.0, 2.0), 2.0);
            assert!(
                person.feet().y < 0.01 && person.feet().z > 3.9,
                "{}: {}",
                person.name,
                person.feet()
            );
            for _ in 0..(4.0 / person.dt) as u32 {
                if person.last.ground.is_some() {
                    person.last.vel.y = 8.0;
                }
                person.tick(DVec3::X * 6.0);
                assert!(person.feet().y < 1.5, "{}: up at {}", person.name, person.feet());
            }
            person.run(DVec3::X * 6.0, 2.5);
            assert!(
                person.feet().y < 0.01 && person.last.ground.is_some(),
                "{}: {}",
                person.name,
                person.feet()
            );
        });
    }
}

#[test]
fn a_ledge_is_walked_on_to_and_down_from_only_if_it_is_within_the_step_height() {
    for speed in [0.5, 6.0, 12.0] {
        for height in [0.05, 0.2, 0.35] {
            check(&[FLOOR, ledge(1.0, height)], |person| {
                person.stays_grounded(DVec3::new(speed, 0.0, speed), 3.0 / speed);
                person.is_at(3.0, height, 0.01);
                person.stays_grounded(DVec3::X * -speed, 3.0 / speed);
                person.is_at(0.0, 0.0, 0.01);
            });
        }
        check(&[FLOOR, ledge(1.0, 0.37)], |person| {
            person.stays_grounded(DVec3::X * speed, 3.0 / speed);
            person.is_at(0.6, 0.0, 0.01);
        });
        check(&[FLOOR, ledge(1.0, 0.6)], |person| {
            person.last.pos += DVec3::new(3.0, 0.6, 0.0);
            assert!(person.run(DVec3::X * -speed, 3.0 / speed) > 0, "{}", person.name);
        });
    }
}

#[test]
fn stairs_are_run_up_and_down_without_leaving_the_ground() {
    for (rise, tread) in [(0.2, 0.25), (0.3, 0.5), (0.17, 0.3)] {
        let steps =
            (0..10).map(|step| ledge(1.0 + tread * f64::from(step), rise * f64::from(step + 1)));
        let blocks: Vec<Block> = [FLOOR].into_iter().chain(steps).collect();
        for speed in [2.0, 8.0] {
            check(&blocks, |person| {
                person.stays_grounded(DVec3::X * speed, 8.0 / speed);
                person.is_at(8.0, 10.0 * rise, 0.02);
                person.stays_grounded(DVec3::X * -speed, 8.0 / speed);
                person.is_at(0.0, 0.0, 0.02);
            });
        }
    }
}

#[test]
fn a_jump_lands_once_with_its_speed_and_its_moment() {
    check(&[FLOOR], |person| {
        person.last.vel.y = 8.0;
        let mut before = person.clone();
        while person.tick(DVec3::X * 6.0).ground.is_none() {
            assert_eq!(person.last.landed, None);
            before = person.clone();
        }
        let (ground, falling) = (person.last.touches[0], GRAVITY * person.dt - before.last.vel.y);
        assert_eq!(
            (ground.normal, ground.speed, person.last.vel),
            (DVec3::Y, falling, DVec3::X * 6.0)
        );
        let moment = before.feet().y / (falling * person.dt);
        assert!((person.last.landed.unwrap() - moment).abs() < 0.02, "{}", person.name);
        assert!((ground.at.x - before.feet().x - 6.0 * person.dt * moment).abs() < 0.01);
        person.is_at(before.feet().x + 6.0 * person.dt, 0.0, 0.002);
        assert_eq!(person.tick(DVec3::ZERO).landed, None);
    });
}

#[test]
fn a_ceiling_ends_a_jump_and_a_wall_does_not() {
    check(&[FLOOR, ([0.0, 3.0, 0.0], [9.0, 1.0, 9.0], 0.0)], |person| {
        person.last.vel.y = 20.0;
        person.run(DVec3::ZERO, 0.15);
        assert!(person.last.vel.y <= 0.0 && person.last.pos.y < 2.5, "{}", person.name);
    });
    check(&[FLOOR, ledge(0.5, 1.0)], |person| {
        person.last.vel.y = 8.0;
        person.run(DVec3::X * 3.0, 1.0);
        assert!((person.feet().y - 1.0).abs() < 0.01, "{}: {}", person.name, person.feet());
    });
}

#[test]
fn a_character_wedged_between_cliffs_can_jump_out() {
    let side = |sign: f64| ([sign * 1.2, 0.0, 0.0], [20.0, 1.0, 20.0], sign * 1.2);
    check(&[side(-1.0), side(1.0)], |person| {
        person.last.pos.y = 6.0;
        person.run(DVec3::ZERO, 2.0);
        person.stays_grounded(DVec3::ZERO, 0.5);
        person.run(DVec3::Z * 2.0, 1.0);
        assert!(person.feet().z > 1.9, "{}: {}", person.name, person.feet());
    });
}

#[test]
fn a_character_that_runs_and_jumps_through_a_jumble_never_ends_up_inside_it() {
    for seed in 0..6 {
        let mut dice = Dice::new(seed, 3);
        let mut blocks = vec![FLOOR];
        for _ in 0..25 {
            let at = dice.vector(-7.0, 7.0).with_y(dice.between(-0.5, 2.0));
            let angle = [0.0, dice.between(-1.5, 1.5)][dice.below(2)];
            blocks.push((at.to_array(), dice.vector(0.3, 3.0).to_array(), angle));
        }
        let [solid, _] = maps(&blocks);
        check(&blocks, |person| {
            let mut dice = Dice::new(seed, 3);
            person.last.pos.y = 6.0;
            for _ in 0..12 {
                let run = (dice.vector(-7.0, 7.0) - person.feet()).with_y(0.0).normalize() * 7.0;
                person.last.vel.y = [person.last.vel.y, 8.0][dice.below(2)];
                for _ in 0..12 {
                    let from = person.last.pos;
                    let to = stored(person.tick(run).pos);
                    let depth =
                        solid.walls.overlap(person.body, to).map_or(0.0, |(depth, _)| depth);
                    assert!(depth < 1e-4, "seed {seed}, {}: {depth} deep at {to}", person.name);
                    let went = (to - from).with_y(0.0).length();
                    assert!(
                        person.last.vel.y != 0.0 || went < 7.0 * person.dt + 0.6,
                        "seed {seed}: thrown {went}"
                    );
                }
            }
        });
    }
}
