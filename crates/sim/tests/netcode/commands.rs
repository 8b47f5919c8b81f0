//! Commands and their replies, and what a long list costs on the wire.

use tickroom_engine::{EntityId, Verdict};
use tickroom_sim::{Conditions, Sim};

use super::{walkers};


fn shared_list<'s>(sim: &'s Sim, name: &str) -> &'s tickroom_engine::Rows {
    let room = sim.host.world().get(EntityId::ROOM).unwrap();
    let lists = &sim.host.world().layout(room.kind).lists;
    &room.row.lists[lists.iter().position(|list| list.name == name).unwrap()]
}

#[test]
fn commands_run_once_and_in_order_and_every_reply_survives_skipped_snapshots() {
    let (mut sim, [ada]) = walkers(1, Conditions::round_trip(100).jitter(40).loss(0.1));
    sim.client(ada).reads_every = 7;
    let tickets: Vec<u32> =
        (0..300).map(|value| sim.command(ada, "note", &[value.into()])).collect();
    sim.run_ms(30_000);

    let kept: Vec<u32> = (0..300).filter(|value| *value != 13).collect();
    assert_eq!(shared_list(&sim, "log").words, kept);
    let verdict =
        |value| if value == 13 { Verdict::Refused("unlucky".into()) } else { Verdict::Done };
    let expected: Vec<_> = tickets.into_iter().zip((0..300).map(verdict)).collect();
    assert_eq!(sim.screen(ada).replies, expected);
    assert_eq!(sim.faults, []);
}

#[test]
fn commands_sent_just_before_leaving_still_run() {
    let (mut sim, [ada]) = walkers(2, Conditions::round_trip(100));
    for _ in 0..40 {
        sim.command(ada, "note", &[1.0]);
    }
    sim.client(ada).replica.leave();
    sim.run_ms(500);
    assert_eq!(shared_list(&sim, "log").len, 40);
    assert!(sim.host.is_empty());
}

#[test]
fn appending_to_a_list_of_twenty_thousand_points_sends_only_the_append() {
    let (mut sim, [ada]) = walkers(3, Conditions::round_trip(20));
    for _ in 0..10 {
        sim.command(ada, "draw", &[2000.0]);
        sim.run_ms(50);
    }
    sim.run_ms(500);
    assert_eq!(shared_list(&sim, "points").len, 20_000);

    let mut bytes_for = |count: f64| {
        let before = sim.replica(ada).stats().bytes_in;
        sim.command(ada, "draw", &[count]);
        sim.run_ms(1000);
        sim.replica(ada).stats().bytes_in - before
    };
    let (none, one) = (bytes_for(0.0), bytes_for(1.0));
    assert!(one <= none + 20, "{none} bytes for nothing, {one} for one point");
    let drawn = &sim.screen(ada).entities[&EntityId::ROOM].row.lists;
    assert_eq!(drawn.last(), Some(shared_list(&sim, "points")));
}
