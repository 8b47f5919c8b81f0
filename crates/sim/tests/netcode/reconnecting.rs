//! Links that drop, go silent or outlive their host, and clients that find their way back.

use tickroom_engine::schema::columns::seat;
use tickroom_engine::{EntityId, Seat, Verdict};
use tickroom_room::wire::Hello;
use tickroom_room::{Refusal, Status, Time};
use tickroom_sim::{Conditions, Sim, Who};

use super::{walkers, new_sim};
use crate::{WALK, assert_near};

fn link() -> Conditions {
    Conditions::round_trip(60)
}

fn go_offline(sim: &mut Sim, who: Who) {
    sim.client(who).online = false;
    sim.drop_link(who);
}

fn log(sim: &Sim) -> Vec<u32> {
    sim.host.world().get(EntityId::ROOM).unwrap().row.lists[2].words.clone()
}

#[test]
fn a_dropped_client_comes_back_by_itself_with_its_key_still_held() {
    let (mut sim, [ada, _]) = walkers(1, link());
    let body = sim.body(ada);
    sim.input(ada, &[("x", 1.0)]);
    sim.drop_link(ada);
    assert_eq!(*sim.replica(ada).status(), Status::Reconnecting(Refusal::ConnectionLost));
    sim.run_ms(300);
    assert_eq!((sim.replica(ada).status(), sim.body(ada)), (&Status::Playing, body));
    let x = sim.truth(body, "pos.x");
    sim.run_ms(1000);
    assert_near(sim.truth(body, "pos.x") - x, 10.0, 1.0);
}

#[test]
fn a_link_that_goes_silent_is_replaced_while_the_host_still_has_it() {
    let (mut sim, [ada]) = walkers(2, link());
    let body = sim.body(ada);
    sim.stall(ada, 600_000);
    sim.run_ms(5900);
    assert_eq!(*sim.replica(ada).status(), Status::Playing);
    sim.run_ms(600);
    assert_eq!((sim.replica(ada).status(), sim.body(ada)), (&Status::Playing, body));
    assert_eq!(sim.client(ada).attempts.len(), 1);
    assert_eq!(sim.host.world().seat(Seat(0)).unwrap().row.words[seat::AWAY], 0);
}

#[test]
fn retries_back_off_and_are_spread_between_clients() {
    let (mut sim, [ada, bob]) = walkers(3, link());
    go_offline(&mut sim, ada);
    go_offline(&mut sim, bob);
    sim.run_ms(120_000);
    let gaps = |attempts: &[Time]| {
        attempts.windows(2).map(|pair| (pair[1] - pair[0]).as_ms()).collect::<Vec<_>>()
    };
    let [of_ada, of_bob] = [ada, bob].map(|who| gaps(&sim.client(who).attempts));
    assert!(
        of_ada[0] <= 200.0 && of_ada[4..80].iter().all(|gap| (500.0..=1001.0).contains(gap)),
        "{of_ada:?}"
    );
    assert!(*of_ada.last().unwrap() >= 2500.0);
    assert_ne!(of_ada[..3], of_bob[..3]);
}

#[test]
fn a_hidden_tab_reconnects_when_it_is_shown_and_a_leaver_never() {
    let (mut sim, [ada, bob]) = walkers(4, link());
    let now = sim.now;
    sim.client(ada).replica.set_hidden(now, true);
    sim.client(bob).replica.leave();
    sim.run_ms(200);
    sim.drop_link(ada);
    sim.drop_link(bob);
    sim.run_ms(30_000);
    assert_eq!([ada, bob].map(|who| sim.client(who).attempts.len()), [0, 0]);

    let now = sim.now;
    sim.client(ada).replica.set_hidden(now, false);
    sim.run_ms(150);
    assert_eq!(
        [ada, bob].map(|who| sim.replica(who).status()),
        [&Status::Playing, &Status::Closed(None)]
    );
}

#[test]
fn commands_run_once_whenever_the_link_drops() {
    for drop_after_ms in (0..160).step_by(10) {
        let (mut sim, [ada, _]) = walkers(5, link());
        let before = [1.0, 13.0, 2.0].map(|value| sim.command(ada, "note", &[value]));
        sim.run_ms(drop_after_ms);
        sim.drop_link(ada);
        let during = sim.command(ada, "note", &[3.0]);
        sim.run_ms(1000);
        assert_eq!(log(&sim), [1, 2, 3], "dropped after {drop_after_ms} ms");
        let verdicts =
            [Verdict::Done, Verdict::Refused("unlucky".into()), Verdict::Done, Verdict::Done];
        assert_eq!(
            sim.screen(ada).replies,
            before.into_iter().chain([during]).zip(verdicts).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_player_who_outstays_the_hold_is_seated_anew_and_open_commands_are_not_repeated() {
    let (mut sim, [ada, _]) = walkers(6, link());
    let (body, ticket) = (sim.body(ada), sim.command(ada, "note", &[1.0]));
    sim.run_ms(35);
    go_offline(&mut sim, ada);
    sim.run_ms(6000);
    sim.client(ada).online = true;
    sim.run_ms(1500);
    assert_eq!(*sim.replica(ada).status(), Status::Playing);
    assert!(sim.body(ada) != body && !sim.screen(ada).entities.contains_key(&body));
    assert_eq!((log(&sim), &sim.screen(ada).lost_replies[..]), (vec![1], &[ticket][..]));
}

#[test]
fn a_page_that_was_offline_does_not_take_the_seat_back_from_a_newer_one() {
    let (mut sim, hello) = (new_sim(&WALK, 7), Hello { token: [7; 16], ..Hello::default() });
    let laptop = sim.join_as(hello.clone(), link());
    sim.run_ms(500);
    go_offline(&mut sim, laptop);
    let phone = sim.join_as(hello, link());
    sim.run_ms(500);
    sim.client(laptop).online = true;
    sim.run_ms(2000);
    assert!(
        matches!(sim.replica(laptop).status(), Status::Closed(Some(refusal)) if refusal.code() == "replaced")
    );
    assert_eq!(*sim.replica(phone).status(), Status::Playing);
}

#[test]
fn a_room_pauses_without_people_whoever_watches_and_resumes_on_the_same_tick() {
    let (mut sim, [ada]) = walkers(8, link());
    let watcher = sim.join_as(Hello { watch: true, ..Hello::default() }, link());
    sim.run_ms(200);
    go_offline(&mut sim, ada);
    let (tick, body) = (sim.host.world().tick(), sim.body(ada));
    sim.run_ms(30_000);
    assert_eq!((sim.host.world().tick(), sim.host.next_tick_at()), (tick, None));
    assert_eq!(
        (sim.replica(watcher).status(), sim.replica(watcher).drawn_tick()),
        (&Status::Watching, tick)
    );
    assert!(sim.client(watcher).attempts.is_empty());

    sim.client(ada).online = true;
    while sim.host.is_paused() {
        sim.run_ms(1);
    }
    sim.run_ms(1000);
    assert_near(sim.host.world().tick().since(tick).into(), 20.0, 1.0);
    assert_eq!(sim.body(ada), body);
}

#[test]
fn after_a_crash_players_are_back_in_their_seats_at_the_saved_tick_under_a_new_epoch() {
    let (mut sim, [ada, bob]) = walkers(9, link());
    let (save, tick, bodies) =
        (sim.save(), sim.host.world().tick(), [ada, bob].map(|who| sim.body(who)));
    sim.input(ada, &[("x", 1.0)]);
    sim.run_ms(900);
    sim.input(ada, &[("x", 0.0)]);
    sim.restart(&WALK, &save).unwrap();
    assert_eq!((sim.host.world().tick(), sim.host.is_paused()), (tick, true));

    sim.run_ms(1000);
    assert_eq!([ada, bob].map(|who| sim.body(who)), bodies);
    assert_eq!([ada, bob].map(|who| sim.replica(who).welcome().unwrap().epoch.0), [2, 2]);
    assert_eq!([ada, bob].map(|who| sim.drawn(who, bodies[0], "pos.x")), [0.0, 0.0]);
}

#[test]
fn input_and_commands_that_were_waiting_at_a_save_are_not_lost() {
    let (mut sim, [ada]) = walkers(10, link());
    // A link that has just become faster delivers input well before its tick.
    sim.client(ada).conditions = Conditions::round_trip(400);
    sim.run_ms(5000);
    sim.client(ada).conditions = link();
    sim.run_ms(300);
    sim.input(ada, &[("jump", 1.0)]);
    sim.run_ms(100);
    sim.pause_host(31);
    sim.command(ada, "note", &[4.0]);
    sim.run_ms(31);
    let body = sim.body(ada);
    assert_eq!(sim.truth(body, "jumps"), 0.0);
    sim.restart(&WALK, &sim.save()).unwrap();
    sim.run_ms(2000);
    assert_eq!((sim.truth(body, "jumps"), log(&sim)), (1.0, vec![4]));
}
