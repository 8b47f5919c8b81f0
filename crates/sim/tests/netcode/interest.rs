//! What a player is sent of a world that is wider than their view.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::{Audience, Sight};
use tickroom_engine::schema::columns::entity::PLACED;
use tickroom_engine::{DVec3, EntityId};
use tickroom_room::Status;
use tickroom_room::wire::Hello;
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

use super::{new_sim, settled};
use crate::{PLAINS, assert_near, game_with};

const TREE: f64 = 0.0;
const BIRD: f64 = 1.0;
const WALL: f64 = 2.0;
const CRATE: f64 = 3.0;
const BEACON: f64 = 4.0;

fn link() -> Conditions {
    Conditions::round_trip(60)
}

fn with_view(view: &str) -> Build {
    game_with("plains", "view: { radius: 20 }", &format!("view: {{ {view} }}"))
}

fn order(sim: &mut Sim, who: Who, command: &str, args: &[f64]) {
    sim.command(who, command, args);
    sim.run_ms(400);
}

fn all(sim: &Sim, kind: &str) -> Vec<EntityId> {
    let world = sim.host.world();
    world.all(world.schema().kind_named(kind).unwrap()).collect()
}

fn sees(sim: &Sim, who: Who, id: EntityId) -> bool {
    sim.screen(who).entities.contains_key(&id)
}

fn count_seen(sim: &Sim, who: Who, kind: &str) -> usize {
    all(sim, kind).into_iter().filter(|id| sees(sim, who, *id)).count()
}

fn bytes_per_second(sim: &mut Sim, who: Who, seconds: i64) -> f64 {
    let before = sim.replica(who).stats().bytes_in;
    sim.run_ms(1000 * seconds);
    (sim.replica(who).stats().bytes_in - before) as f64 / seconds as f64
}

/// How far an entity in the newest snapshot is from where the host had it in that tick.
fn error(sim: &Sim, who: Who, id: EntityId) -> f64 {
    let (held, truth) = (sim.replica(who).world(), sim.host.world());
    let then = truth.pose_at(id, held.tick().0.into()).unwrap();
    held.get(id).unwrap().pos().distance(then.pos)
}

#[test]
fn a_thing_enters_at_the_radius_and_leaves_only_further_out() {
    let (mut sim, [ada]) = settled(&PLAINS, 1, link());
    order(&mut sim, ada, "sow", &[100.0, 0.0, TREE, 1.0, 0.0]);
    order(&mut sim, ada, "sow", &[5000.0, 0.0, BEACON, 1.0, 0.0]);
    let tree = all(&sim, "tree")[0];
    for (distance, seen) in [(21.0, false), (19.9, true), (21.9, true), (22.1, false), (21.0, false)] {
        order(&mut sim, ada, "put", &[100.0 - distance, 0.0]);
        assert_eq!(sees(&sim, ada, tree), seen, "at {distance} m");
        assert_eq!(count_seen(&sim, ada, "beacon"), 1);
        assert!(sees(&sim, ada, sim.body(ada)));
    }
}

#[test]
fn a_player_without_a_body_looks_on_from_where_it_was_and_a_watcher_sees_everything() {
    let (mut sim, [ada]) = settled(&PLAINS, 2, link());
    let watcher = sim.join_as(Hello { watch: true, ..Hello::default() }, link());
    order(&mut sim, ada, "put", &[500.0, 0.0]);
    order(&mut sim, ada, "die", &[]);
    order(&mut sim, ada, "sow", &[500.0, 0.0, TREE, 3.0, 5.0]);
    order(&mut sim, ada, "sow", &[-9000.0, 0.0, TREE, 4.0, 5.0]);
    assert_eq!([ada, watcher].map(|who| count_seen(&sim, who, "tree")), [3, 7]);
    sim.restart(&PLAINS, &sim.save()).unwrap();
    sim.run_ms(2000);
    assert_eq!([ada, watcher].map(|who| count_seen(&sim, who, "tree")), [3, 7]);
}

#[test]
fn what_a_player_owns_is_sent_however_far_it_flies() {
    let (mut sim, [ada, bob]) = settled(&PLAINS, 3, link());
    sim.input(ada, &[("fire", 1.0)]);
    sim.run_ms(400);
    assert_eq!([ada, bob].map(|who| count_seen(&sim, who, "arrow")), [1, 1]);
    sim.run_ms(1000);
    assert_eq!([ada, bob].map(|who| count_seen(&sim, who, "arrow")), [1, 0]);
}

#[test]
fn a_far_player_costs_fewer_bytes_than_a_near_one_and_is_never_a_hand_off() {
    let cost_at = |distance: f64| {
        let (mut sim, [ada, bob]) = settled(&PLAINS, 4, link());
        order(&mut sim, bob, "put", &[distance, 0.0]);
        let (before, body, mut worst) = (sim.replica(ada).stats().bytes_in, sim.body(bob), 0.0f64);
        for tick in 0..400 {
            sim.input(bob, &[("y", [0.5, -0.5, -0.5, 0.5][tick / 15 % 4])]);
            sim.run_ms(50);
            worst = worst.max(error(&sim, ada, body));
        }
        ((sim.replica(ada).stats().bytes_in - before) as f64, worst)
    };
    let ([near, far], alone) = ([5.0, 15.0].map(cost_at), alone_bytes());
    assert!(far.0 - alone < 0.6 * (near.0 - alone), "{near:?} {far:?} {alone}");
    assert!(near.1 < 0.003 && far.1 < 20.0 / 256.0 + 0.003, "{near:?} {far:?}");
}

fn alone_bytes() -> f64 {
    let (mut sim, [ada]) = settled(&PLAINS, 4, link());
    20.0 * bytes_per_second(&mut sim, ada, 20)
}

#[test]
fn a_far_player_glides_on_every_frame_and_stops_where_it_stops() {
    let (mut sim, [ada, bob]) = settled(&PLAINS, 5, link());
    order(&mut sim, bob, "put", &[15.0, -10.0]);
    sim.input(bob, &[("y", 1.0)]);
    sim.run_ms(1500);
    let body = sim.body(bob);
    sim.frame(ada);
    for _ in 0..60 {
        let before = sim.drawn(ada, body, "pos.y");
        sim.frame(ada);
        assert_near(sim.drawn(ada, body, "pos.y") - before, 0.1, 0.02);
    }
    sim.input(bob, &[("y", 0.0)]);
    sim.run_ms(3000);
    assert_near(sim.drawn(ada, body, "pos.y"), sim.truth(body, "pos.y"), 0.003);
}

#[test]
fn a_collider_is_known_before_it_is_touched_whatever_the_radius_and_the_budget() {
    let build = with_view("radius: 1, bytesPerSecond: 1000");
    for (kind, y, speed) in [(CRATE, 0.0, 6.0), (CRATE, 0.0, 40.0), (WALL, 55.0, 40.0)] {
        let (mut sim, [ada]) = settled(&build, 6, Conditions::round_trip(200));
        order(&mut sim, ada, "sow", &[40.0, y, kind, 1.0, 0.0]);
        order(&mut sim, ada, "sow", &[30.0, 0.0, BIRD, 500.0, 10.0]);
        sim.run_ms(500);
        assert_eq!(count_seen(&sim, ada, "crate") + count_seen(&sim, ada, "wall"), usize::from(kind == WALL));
        let before = sim.replica(ada).stats().corrections;
        sim.input(ada, &[("x", 1.0), ("speed", speed)]);
        sim.run_ms(8000);
        assert_near(sim.truth(sim.body(ada), "pos.x"), 38.75, 0.3);
        assert_eq!(sim.replica(ada).stats().corrections, before);
    }
}

#[test]
fn the_budget_holds_and_goes_to_the_nearest_and_nothing_starves() {
    let build = with_view("radius: 40, bytesPerSecond: 4000");
    let (mut sim, [ada]) = settled(&build, 7, link());
    order(&mut sim, ada, "sow", &[25.0, 0.0, BIRD, 400.0, 5.0]);
    let far = all(&sim, "bird");
    order(&mut sim, ada, "sow", &[0.0, 0.0, BIRD, 5.0, 1.0]);
    sim.run_ms(15_000);
    assert_eq!(count_seen(&sim, ada, "bird"), 405);
    let rate = bytes_per_second(&mut sim, ada, 10);
    assert!((3500.0..4300.0).contains(&rate), "{rate}");

    let flaps = |sim: &Sim, id| sim.drawn(ada, id, "flaps");
    let before: Vec<f64> = far.iter().map(|id| flaps(&sim, *id)).collect();
    let near: Vec<_> = all(&sim, "bird").into_iter().filter(|id| !far.contains(id)).collect();
    for _ in 0..300 {
        sim.run_ms(50);
        assert!(near.iter().all(|id| sim.truth(*id, "flaps") - flaps(&sim, *id) <= 7.0));
    }
    assert!(far.iter().zip(before).all(|(id, before)| flaps(&sim, *id) > before));
}

#[test]
fn with_more_in_view_than_a_gate_has_time_for_the_nearest_stay_fresh_and_the_rest_take_turns() {
    let build = with_view("radius: 40, bytesPerSecond: 1000000");
    let (mut sim, [ada]) = settled(&build, 11, link());
    sim.add_bystanders(6000);
    order(&mut sim, ada, "sow", &[25.0, 0.0, BIRD, 1000.0, 5.0]);
    sim.run_ms(2000);
    let far = all(&sim, "bird");
    order(&mut sim, ada, "sow", &[0.0, 0.0, BIRD, 5.0, 1.0]);
    sim.run_ms(4000);
    assert_eq!(count_seen(&sim, ada, "bird"), 1005);
    // No more than 128 of them are looked at in a tick, whatever the budget.
    assert!(bytes_per_second(&mut sim, ada, 2) < 20.0 * 128.0 * 20.0);

    let lag = |sim: &Sim, id: &EntityId| {
        let held = sim.replica(ada).world().get(*id).unwrap().pos();
        held.distance(sim.host.world().get(*id).unwrap().pos())
    };
    let near: Vec<_> = all(&sim, "bird").into_iter().filter(|id| !far.contains(id)).collect();
    let mut freshest = vec![f64::MAX; far.len()];
    for _ in 0..40 {
        sim.run_ms(50);
        assert!(near.iter().all(|id| lag(&sim, id) < 0.5));
        far.iter().zip(&mut freshest).for_each(|(id, best)| *best = best.min(lag(&sim, id)));
    }
    assert!(freshest.iter().all(|best| *best < 0.5));

    order(&mut sim, ada, "put", &[500.0, 0.0]);
    sim.run_ms(1000);
    assert_eq!(count_seen(&sim, ada, "bird"), 0);
}

#[test]
fn an_entity_that_is_longer_than_a_seconds_budget_still_comes() {
    let build = with_view("radius: 20, bytesPerSecond: 1000");
    let (mut sim, [ada]) = settled(&build, 8, link());
    order(&mut sim, ada, "sow", &[100.0, 0.0, TREE, 2.0, 1.0]);
    order(&mut sim, ada, "grow", &[2000.0, 0.0]);
    order(&mut sim, ada, "put", &[100.0, 0.0]);
    sim.run_ms(8000);
    for tree in all(&sim, "tree") {
        assert_eq!(sim.screen(ada).entities[&tree].row.lists[0].len, 2000);
    }
}

#[test]
fn an_effect_reaches_those_who_see_its_place_unless_it_says_how_far() {
    let (mut sim, [ada, bob]) = settled(&PLAINS, 9, link());
    order(&mut sim, bob, "put", &[100.0, 0.0]);
    let heard = |sim: &mut Sim, args: [f64; 4]| {
        let before = [ada, bob].map(|who| sim.screen(who).effects.len());
        order(sim, ada, "ring", &args);
        [sim.screen(ada).effects.len() - before[0], sim.screen(bob).effects.len() - before[1]]
    };
    assert_eq!(heard(&mut sim, [15.0, 0.0, 0.0, 1.0]), [1, 0]);
    assert_eq!(heard(&mut sim, [15.0, 0.0, 10.0, 1.0]), [0, 0]);
    assert_eq!(heard(&mut sim, [15.0, 0.0, 90.0, 1.0]), [1, 1]);
    assert_eq!(heard(&mut sim, [95.0, 0.0, 0.0, 300.0]), [0, 300]);
}

#[test]
fn neither_what_is_out_of_view_nor_a_hidden_field_changes_a_byte() {
    let received = |secret: f64| {
        let (mut sim, [ada, bob]) = settled(&PLAINS, 10, link());
        order(&mut sim, bob, "put", &[200.0, 0.0]);
        order(&mut sim, bob, "sow", &[15.0, 0.0, TREE, 3.0, 1.0]);
        sim.client(ada).received = Some(Vec::new());
        for _ in 0..10 {
            sim.input(bob, &[("x", secret)]);
            order(&mut sim, bob, "grow", &[0.0, secret]);
        }
        sim.client(ada).received.take().unwrap()
    };
    assert_eq!(received(0.0), received(1.0));
}

/// Holds a screen to the host's state, once nothing has moved for a while.
fn assert_shows_its_view(sim: &Sim, who: Who) {
    let (world, replica, screen) = (sim.host.world(), sim.replica(who), sim.screen(who));
    let holder = replica.seat().and_then(|seat| world.seat(seat)).map(|holder| holder.id);
    let centre: Option<DVec3> = replica.seat().map(|seat| world.body(seat).unwrap().pos());
    let ghosts: BTreeSet<_> = screen.entities.keys().filter(|id| world.get(**id).is_none()).collect();
    assert_eq!(ghosts, BTreeSet::new());
    for entity in world.entities().filter(|entity| entity.kind.is_declared()) {
        let kind = world.schema().kind(entity.kind);
        let distance = centre.filter(|_| !kind.always_seen).map_or(0.0, |at| at.distance(entity.pos()));
        let Some(drawn) = screen.entities.get(&entity.id) else {
            assert!(distance > 20.0, "a {} at {distance} m is missing", kind.name);
            continue;
        };
        assert!(distance < 24.0, "a {} at {distance} m is still there", kind.name);
        assert!(entity.owner().is_none_or(|seat| screen.entities.contains_key(&seat)));
        assert_near(DVec3::from_slice(&drawn.values).distance(entity.pos()), 0.0, 0.003);
        let party = |seat| (seat, world.team_of(seat));
        let sight = Sight { audience: Audience::of(party(entity.owner()), party(holder)), round_over: false };
        for (at, column) in kind.layout.words.iter().enumerate().skip(PLACED) {
            let word = if sight.sees(column.visibility) { entity.row.words[at] } else { column.init };
            assert_eq!(drawn.values[at], column.scalar.load(word), "{}.{}", kind.name, column.name);
        }
        assert_eq!(drawn.row.lists, entity.row.lists);
    }
}

#[test]
fn after_any_play_every_screen_shows_just_what_is_in_its_view() {
    let starved = with_view("radius: 20, bytesPerSecond: 1000");
    for seed in 0..8 {
        println!("seed {seed}");
        let build = if seed % 2 == 0 { &*PLAINS } else { &starved };
        let (mut sim, mut random) = (new_sim(build, seed), ChaCha8Rng::seed_from_u64(seed));
        let hello = |player: u8| Hello { token: [player; 16], watch: player == 4, ..Hello::default() };
        let mut clients = [0, 1, 2, 3, 4].map(|player| sim.join_as(hello(player), link().jitter(30).loss(0.01)));
        sim.run_ms(1000);
        order(&mut sim, clients[0], "set", &[1.0, 0.0]);
        if seed == 2 {
            sim.add_bystanders(6000);
            order(&mut sim, clients[0], "sow", &[0.0, 0.0, BIRD, 800.0, 30.0]);
        }
        let mut save = sim.save();
        for _ in 0..300 {
            let player = random.random_range(0..clients.len());
            let (who, [x, y]) = (clients[player], [(); 2].map(|()| random.random_range(-1.0..1.0)));
            let playing = *sim.replica(who).status() == Status::Playing;
            match random.random_range(0..60) {
                0 => sim.stall(who, random.random_range(100..1500)),
                1 => sim.drop_link(who),
                2 => {
                    sim.client(who).replica.leave();
                    sim.run_ms(500);
                    clients[player] = sim.join_as(hello(player as u8), link());
                }
                3..=6 => sim.client(who).reads_every = random.random_range(1..4),
                7..=9 if playing => drop(sim.command(who, "put", &[30.0 * x, 30.0 * y])),
                10 => save = sim.save(),
                11 if seed >= 4 => sim.restart(build, &save).unwrap(),
                roll => sim.input(who, &[("x", x), ("y", y), ("fire", f64::from(roll % 2))]),
            }
            sim.run_ms(random.random_range(0..120));
        }
        for who in clients {
            sim.client(who).reads_every = 1;
            sim.input(who, &[("x", 0.0), ("y", 0.0)]);
        }
        sim.run_ms(3000);
        order(&mut sim, clients[0], "set", &[0.0, 1.0]);
        sim.run_ms(8000);
        assert_eq!(sim.faults, []);
        clients.into_iter().for_each(|who| assert_shows_its_view(&sim, who));
    }
}
