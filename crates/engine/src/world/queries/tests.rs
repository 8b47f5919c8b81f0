//! The spatial queries against looking at every entity, and how much of the index they visit.

use std::sync::Arc;

use glam::DVec3;
use serde_json::json;

use super::{Found, World};
use crate::schema::columns::entity;
use crate::space::{Aabb, Shape};
use crate::world::Filter;
use crate::{EntityId, KindId, declare};

const BALL: KindId = KindId(2);
const NOBODY: EntityId = EntityId(0);

fn empty_room(dimensions: u8, seed: u8) -> World {
    let round = if dimensions == 2 { "circle" } else { "sphere" };
    let kinds = json!({ "ball": { "body": { round: 0.25 } } });
    let game = json!({ "seats": 1, "dimensions": dimensions, "historySeconds": 1, "kinds": kinds });
    let schema = declare(&json!({ "declarations": game }).to_string(), None).unwrap().schema;
    World::new(Arc::new(schema), [seed; 32])
}

fn balls_at(moment: Option<f64>) -> Filter {
    Filter { kinds: vec![BALL], moment, ..Filter::default() }
}

impl World {
    fn add_ball(&mut self, at: DVec3) {
        let id = self.spawn(BALL, self.layout(BALL).init()).unwrap();
        self.set_vector(id, entity::POS, at);
    }

    fn roll(&mut self, count: usize) -> usize {
        self.random_bits() as usize % count
    }

    /// A point on a small grid, which makes ties; in a tight cluster; on one spot; or far off.
    fn any_point(&mut self) -> DVec3 {
        let spacing = [1.0, 1.0, 1.0, 0.001, 0.0, 37.7, 9e4][self.roll(7)];
        let mut point = DVec3::ZERO;
        for axis in 0..self.schema.dimensions.into() {
            point[axis] = (self.roll(11) as f64 - 5.0) * spacing;
        }
        point
    }

    /// Every ball that `rate` accepts, lowest first, then by id.
    fn rated(&self, rate: impl Fn(DVec3) -> Option<f64>) -> Found {
        let balls = self.entities().filter(|entity| entity.kind == BALL);
        let mut rated: Found =
            balls.filter_map(|ball| Some((rate(ball.pos())?, ball.id))).collect();
        rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        rated
    }

    fn check_queries(&mut self) {
        let (at, other, mut found) = (self.any_point(), self.any_point(), Found::new());
        let radius = [0.0, 0.002, 1.0, 5.0, f64::INFINITY][self.roll(5)];
        let near =
            self.rated(|pos| Some(pos.distance_squared(at)).filter(|d| *d <= radius * radius));
        self.near(BALL, at, radius, &mut found);
        assert_eq!(found, near);

        let nth = |rated: &Found, n: usize| rated.get(n).map(|(_, id)| *id);
        assert_eq!(self.nearest(BALL, at, radius, NOBODY), nth(&near, 0));
        let first = nth(&near, 0).unwrap_or(NOBODY);
        assert_eq!(self.nearest(BALL, at, radius, first), nth(&near, 1));

        let area = Aabb { min: at.min(other), max: at.max(other) };
        self.in_box(BALL, area, &mut found);
        assert_eq!(found, self.rated(|pos| area.contains(pos).then_some(0.0)));

        let (body, path) = (self.schema.kind(BALL).body.shape, other - at);
        for moment in [None, Some(f64::from(self.tick.0) - 2.25)] {
            let meets = |id| {
                let pose = moment.map_or(self.get(id).map(|ball| ball.pose()), |moment| {
                    self.pose_at(id, moment)
                })?;
                Some((body.plus(body).cast(at - pose.pos, path)?.fraction, id))
            };
            let expected = self.all(BALL).filter_map(meets).min_by(|a, b| a.0.total_cmp(&b.0));
            let first = self.cast(body, (at, path), &balls_at(moment));
            assert_eq!(first.map(|hit| (hit.contact.fraction, hit.entity.unwrap())), expected);
        }
    }
}

#[test]
fn queries_match_brute_force_as_entities_come_move_go_and_are_rolled_back() {
    for seed in 0..6 {
        let mut world = empty_room(2 + seed % 2, seed);
        for turn in 0..60 {
            // The room fills and then empties, so that nodes both split and merge.
            let spawns_in_ten = if turn < 30 { 5 } else { 1 };
            let mark = world.mark();
            for _ in 0..30 {
                let (at, choice) = (world.any_point(), world.roll(10));
                let balls: Vec<EntityId> = world.all(BALL).collect();
                let ball = balls.get(world.roll(balls.len().max(1))).copied();
                match ball.filter(|_| choice >= spawns_in_ten) {
                    None => world.add_ball(at),
                    Some(id) if choice < 6 => world.despawn(id),
                    Some(id) => world.set_vector(id, entity::POS, at),
                }
            }
            world.check_queries();
            if turn % 4 == 3 {
                world.rollback(mark, &mut |_, _| {});
            }
            world.commit();
            world.remember();
            world.tick = world.tick.next();
            (0..4).for_each(|_| world.check_queries());
        }
    }
}

#[test]
fn a_query_visits_about_as_much_in_a_room_a_hundred_times_as_full() {
    const AT: DVec3 = DVec3::new(8.4, 8.1, 0.0);
    type Query = fn(&mut World) -> usize;
    let queries: [(&str, Query); 4] = [
        ("near", |world| {
            let mut found = Found::new();
            world.near(BALL, AT, 2.0, &mut found);
            found.len()
        }),
        ("inBox", |world| {
            let mut found = Found::new();
            world.in_box(BALL, Aabb::around(AT, DVec3::splat(2.0)), &mut found);
            found.len()
        }),
        ("nearest", |world| world.nearest(BALL, AT, f64::INFINITY, NOBODY).iter().len()),
        ("a long ray", |world| {
            let path = DVec3::new(1e4, 1e4, 0.0);
            world.cast(Shape::POINT, (AT, path), &balls_at(None)).iter().len()
        }),
    ];
    let mut rooms = [20, 200].map(|side| {
        let mut world = empty_room(2, 0);
        for at in 0..side * side {
            world.add_ball(DVec3::new((at % side).into(), (at / side).into(), 0.0));
        }
        // One stray stretches the index far beyond the crowd.
        world.add_ball(DVec3::new(-9e5, 9e5, 0.0));
        world
    });
    for (name, query) in queries {
        let [(found, few), (also_found, many)] = rooms.each_mut().map(|world| {
            let found = query(world);
            (found, world.entities.index(BALL).visits.take())
        });
        assert!(found > 0 && found == also_found, "{name} found {found} and {also_found}");
        assert!(many < 2 * few && many < 250, "{name} visited {few}, then {many}");
    }
}
