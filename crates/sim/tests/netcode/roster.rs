//! Rosters and results in a room that is too big for everyone to be sent them whole.

use tickroom_engine::schema::columns::{room, seat};
use tickroom_engine::{EntityId, KindId};
use tickroom_room::wire::Hello;
use tickroom_room::{Status, Time};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Sim, Who};

use super::new_sim;
use crate::{PLAINS, game_with};

/// Players stand 100 m apart, but for the first two. A later seat has a higher score.
fn spread(build: &Build, count: usize) -> (Sim<'_>, Vec<Who>) {
    let mut sim = new_sim(build, 1);
    let players: Vec<Who> = (0..count).map(|_| sim.join(Conditions::round_trip(20))).collect();
    sim.run_ms(500);
    for who in &players {
        let seat = f64::from(sim.replica(*who).seat().unwrap().0);
        sim.command(*who, "put", &[100.0 * seat.max(1.0), 0.0]);
        sim.command(*who, "earn", &[seat]);
    }
    sim.run_ms(1000);
    let mut players = players;
    players.sort_by_key(|who| sim.replica(*who).seat());
    (sim, players)
}

/// Each seat's index, and the score that it shows for a body that may be out of view.
fn roster(sim: &Sim, who: Who) -> Vec<(u32, u32)> {
    let column = usize::from(sim.host.world().schema().view.score.unwrap());
    let seats = sim.screen(who).entities.values().filter(|drawn| drawn.kind == KindId::SEAT);
    let mut roster: Vec<_> = seats.map(|drawn| (drawn.values[seat::INDEX] as u32, drawn.values[column] as u32)).collect();
    roster.sort_unstable();
    roster
}

fn scoring(seats: impl IntoIterator<Item = u32>) -> Vec<(u32, u32)> {
    seats.into_iter().map(|seat| (seat, seat)).collect()
}

/// Each row's seat and place.
fn results(sim: &Sim, who: Who) -> Vec<(u32, u32)> {
    let rows = &sim.screen(who).entities[&EntityId::ROOM].row.lists[room::RESULTS_LIST];
    rows.words.chunks(4).map(|row| (row[0], row[3])).collect()
}

#[test]
fn a_big_rooms_roster_is_oneself_those_in_view_and_the_leaders() {
    let (mut sim, players) = spread(&PLAINS, 30);
    let watcher = sim.join_as(Hello { watch: true, ..Hello::default() }, Conditions::round_trip(20));
    assert_eq!(roster(&sim, players[0]), scoring([0, 1].into_iter().chain(14..30)));
    assert_eq!(sim.drawn(players[0], EntityId::ROOM, "$headcount"), 30.0);

    sim.command(players[5], "earn", &[100.0]);
    sim.command(players[1], "put", &[-500.0, 0.0]);
    sim.client(players[29]).replica.leave();
    sim.run_ms(500);
    let expected = [vec![(0, 0), (5, 105)], scoring(14..29)].concat();
    assert_eq!(roster(&sim, players[0]), expected);
    assert_eq!(sim.drawn(players[0], EntityId::ROOM, "$headcount"), 29.0);
    assert_eq!(roster(&sim, watcher).len(), 29);
}

#[test]
fn a_small_rooms_roster_is_whole_with_the_scores_of_bodies_out_of_view() {
    let build = game_with("plains", "seats: 300", "seats: 128");
    let (sim, players) = spread(&build, 20);
    assert_eq!(roster(&sim, players[0]), scoring(0..20));
}

#[test]
fn a_big_rooms_results_are_the_leaders_and_ones_own_place() {
    let (mut sim, players) = spread(&PLAINS, 30);
    let watcher = sim.join_as(Hello { watch: true, ..Hello::default() }, Conditions::round_trip(20));
    sim.client(players[4]).reads_every = 7;
    sim.command(players[0], "finish", &[]);
    sim.run_ms(1000);
    sim.drop_link(players[2]);
    sim.command(players[0], "set", &[0.0, 1.0]);
    sim.run_ms(1500);

    let placed = |seats: std::ops::Range<u32>| seats.rev().map(|seat| (seat, 30 - seat)).collect::<Vec<_>>();
    for seat in [2, 3, 4] {
        assert_eq!(results(&sim, players[seat as usize]), [placed(14..30), placed(seat..seat + 1)].concat());
    }
    assert_eq!(results(&sim, players[20]), placed(14..30));
    assert_eq!(results(&sim, watcher), placed(0..30));
}

#[test]
fn a_rush_of_joins_is_seated_over_several_ticks_and_nobody_is_shown_a_seat_too_soon() {
    let mut sim = new_sim(&PLAINS, 2);
    let players: Vec<Who> = (0..250).map(|_| sim.join(Conditions::round_trip(0))).collect();
    let mut seated = Vec::new();
    while seated.last() != Some(&250) {
        sim.run_until(sim.host.next_tick_at().unwrap_or(sim.now) + Time::from_ms(5));
        seated.push(sim.host.world().seats().count());
        assert!(players.iter().all(|who| sim.replica(*who).stats().snapshots == 0 || sim.replica(*who).body().is_some()));
    }
    seated.retain(|count| *count > 0);
    assert_eq!(seated, [100, 200, 250]);
    sim.run_ms(200);
    assert!(players.iter().all(|who| *sim.replica(*who).status() == Status::Playing));
}
