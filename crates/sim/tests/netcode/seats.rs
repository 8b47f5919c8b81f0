//! Taking, holding and losing seats.

use tickroom_engine::Seat;
use tickroom_engine::schema::columns::seat;
use tickroom_room::Status;
use tickroom_room::wire::Hello;
use tickroom_sim::{Conditions, Sim, Who};

use crate::{CHURN, WALK, walkers};

const LINK: Conditions = Conditions {
    delay: tickroom_room::Time::from_ms(20),
    jitter: tickroom_room::Time(0),
    loss: 0.0,
};

fn refusal<'s>(sim: &'s Sim, who: Who) -> Option<&'s str> {
    match sim.replica(who).status() {
        Status::Closed(refusal) => refusal.as_ref().map(|refusal| refusal.code()),
        _ => None,
    }
}

fn column(sim: &Sim, column: usize) -> Vec<u32> {
    sim.host.world().seats().map(|(_, holder)| holder.row.words[column]).collect()
}

#[test]
fn joiners_take_the_bots_places_and_bots_come_back() {
    let mut sim = Sim::new(&CHURN, 1);
    sim.run_ms(200);
    assert_eq!(column(&sim, seat::DRIVER), [seat::BOT; 3]);
    let [ada, bob] = [(); 2].map(|()| sim.join(LINK));
    sim.run_ms(200);
    assert_eq!(column(&sim, seat::DRIVER), [seat::PERSON, seat::PERSON, seat::BOT]);
    assert_eq!([ada, bob].map(|who| sim.replica(who).seat()), [Some(Seat(0)), Some(Seat(1))]);
    sim.client(ada).replica.leave();
    sim.run_ms(200);
    assert_eq!(column(&sim, seat::DRIVER), [seat::BOT, seat::PERSON, seat::BOT]);
}

#[test]
fn a_full_room_refuses_a_player_and_takes_a_watcher() {
    let (mut sim, [ada, ..]) = walkers::<4>(2, LINK);
    let late = sim.join(LINK);
    let watcher = sim.join_as(Hello { watch: true, ..Hello::default() }, LINK);
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(1000);
    assert_eq!(refusal(&sim, late), Some("room-full"));
    assert_eq!(
        (sim.replica(watcher).status(), sim.replica(watcher).seat()),
        (&Status::Watching, None)
    );
    assert!(sim.drawn(watcher, sim.body(ada), "pos.x") > 5.0);
    assert_eq!(sim.client(watcher).messages_sent, 1);
}

#[test]
fn a_dropped_player_is_away_and_gets_the_same_body_back() {
    let (mut sim, hello) = (Sim::new(&WALK, 3), Hello { token: [7; 16], ..Hello::default() });
    let first = sim.join_as(hello.clone(), LINK);
    sim.join(LINK);
    sim.run_ms(500);
    sim.input(first, &[("x", 1.0)]);
    sim.run_ms(500);
    sim.cut(first);
    let (body, x) = (sim.body(first), sim.truth(sim.body(first), "pos.x"));
    sim.run_ms(4000);
    assert_eq!((column(&sim, seat::AWAY), sim.truth(body, "pos.x")), (vec![1, 0], x));

    let second = sim.join_as(hello, LINK);
    sim.run_ms(3000);
    assert_eq!((column(&sim, seat::AWAY), sim.body(second)), (vec![0, 0], body));
    sim.cut(second);
    sim.run_ms(5200);
    assert!(sim.host.world().get(body).is_none());
}

#[test]
fn a_second_connection_takes_the_seat_and_the_first_is_told() {
    let (mut sim, hello) = (Sim::new(&WALK, 4), Hello { token: [7; 16], ..Hello::default() });
    let first = sim.join_as(hello.clone(), LINK);
    sim.run_ms(500);
    let second = sim.join_as(hello, LINK);
    sim.run_ms(500);
    assert_eq!(refusal(&sim, first), Some("replaced"));
    sim.cut(first);
    sim.run_ms(6000);
    assert_eq!((column(&sim, seat::AWAY), sim.body(second)), (vec![0], sim.body(first)));
}
