//! Random play over bad links: whatever happens, every screen ends up showing the host's state.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::Scalar;
use tickroom_engine::schema::Visibility;
use tickroom_engine::schema::columns::entity::{HEADING, VEL};
use tickroom_room::wire::Hello;
use tickroom_room::{Status, Time};
use tickroom_sim::{Conditions, Sim, Who};

use super::{new_sim};
use crate::{CHURN, assert_near};

fn play(seed: u64) -> (Sim<'static>, Vec<Who>) {
    let (mut sim, mut random) = (new_sim(&CHURN, seed), ChaCha8Rng::seed_from_u64(seed));
    let hello =
        |player: usize| Hello { token: [player as u8; 16], watch: player == 3, ..Hello::default() };
    let link = |random: &mut ChaCha8Rng| {
        Conditions::round_trip(random.random_range(0..300))
            .jitter(random.random_range(0..60))
            .loss(random.random_range(0.0..0.05))
    };
    let mut clients: Vec<Who> =
        (0..4).map(|player| sim.join_as(hello(player), link(&mut random))).collect();
    let mut save = sim.save();
    for _ in 0..250 {
        let player = random.random_range(0..clients.len());
        let who = clients[player];
        let playing = *sim.replica(who).status() == Status::Playing;
        match random.random_range(0..40) {
            0 => sim.stall(who, random.random_range(100..2500)),
            1 => {
                sim.cut(who);
                clients[player] = sim.join_as(hello(player), link(&mut random));
            }
            2..=4 => sim.client(who).reads_every = random.random_range(1..6),
            11 => sim.drop_link(who),
            12..=14 => save = sim.save(),
            15 => sim.restart(&CHURN, &save).unwrap(),
            5..=9 if playing => drop(sim.command(who, "draw", &[])),
            10 if playing => drop(sim.command(who, "respawn", &[])),
            _ => {
                let [x, y, aim] = [(); 3].map(|()| random.random_range(-3.0..3.0));
                let fire = random.random_range(0..2).into();
                sim.input(who, &[("x", x), ("y", y), ("aim", aim), ("fire", fire)]);
            }
        }
        sim.run_ms(random.random_range(0..120));
    }
    (sim, clients)
}

#[test]
fn every_screen_converges_on_the_hosts_state() {
    for seed in 0..12 {
        println!("seed {seed}");
        let (mut sim, clients) = play(seed);
        for who in &clients {
            sim.client(*who).reads_every = 1;
        }
        sim.run_ms(4000);
        sim.pause_host(60_000);
        sim.run_ms(5000);

        let world = sim.host.world();
        assert!(
            sim.faults.iter().all(|fault| fault.to_string().contains("this tick is undone")),
            "{:?}",
            sim.faults
        );
        for who in clients {
            let (replica, screen) = (sim.replica(who), sim.screen(who));
            assert_eq!(replica.drawn_tick(), world.tick(), "{:?}", replica.status());
            // What a player's steps spawn is drawn ahead of the host, as their body is.
            let holder = replica.seat().and_then(|seat| world.seat(seat)).map(|holder| holder.id);
            let real = screen.entities.keys().copied().filter(|id| id.generation() > 0);
            assert!(real.eq(world.entities().map(|entity| entity.id)));
            for entity in
                world.entities().filter(|entity| !entity.is_predicted_by(world.schema(), holder))
            {
                let (layout, drawn) = (world.layout(entity.kind), &screen.entities[&entity.id]);
                for (at, column) in layout
                    .words
                    .iter()
                    .enumerate()
                    .filter(|(_, column)| column.visibility == Visibility::Public)
                {
                    let (truth, shown) =
                        (column.scalar.load(entity.row.words[at]), drawn.values[at]);
                    match column.scalar {
                        Scalar::Coordinate if at < VEL => assert_near(shown, truth, 0.5 / 256.0),
                        Scalar::Coordinate => assert_near(shown, truth, 10.0 / 256.0),
                        Scalar::Angle if at == HEADING => {
                            assert_near((shown - truth).cos(), 1.0, 1e-4)
                        }
                        _ => assert_eq!(shown, truth, "{}", column.name),
                    }
                }
                for (at, list) in layout.lists.iter().enumerate() {
                    let sent = if list.visibility != Visibility::Public {
                        &list.init
                    } else {
                        &entity.row.lists[at]
                    };
                    assert_eq!(&drawn.row.lists[at], sent, "{}", list.name);
                }
            }
            // The own body is ahead of the host, so its screen is held to the prediction.
            if let Some(body) = replica.body().and_then(|id| replica.world().get(id)) {
                assert_eq!(screen.entities[&body.id].row.lists, body.row.lists);
            }
        }
    }
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let hash = |seed| {
        let (sim, _) = play(seed);
        assert!(sim.now > Time::from_ms(10_000));
        sim.host.world().hash()
    };
    assert_eq!(hash(100), hash(100));
    assert_ne!(hash(100), hash(101));
}
