//! What a player may not know is in no byte that they are sent.
//!
//! Two rooms are played alike but for one planted secret. Whoever may not know it must receive the
//! very same bytes in both, which also rules out its length, its timing and any encoding of it.

use std::collections::BTreeSet;

use tickroom_engine::{Rows, Verdict};
use tickroom_room::wire::{Hello, encode_options};
use tickroom_sim::{Conditions, Sim, Who};

use super::{new_sim};
use crate::{SECRETS};

/// The first player's, by the order of the game's options.
const OWNER: usize = 0;
const TEAM: usize = 1;
const RESULTS: usize = 2;
const HOST: usize = 3;

const MARKERS: [f32; 2] = [1234.5677, 8765.432];

/// Seats 0 and 2 are red, and 1 and 3 blue. The last client is a watcher.
fn table(secret: usize, marker: f32) -> (Sim<'static>, [Who; 5]) {
    let mut sim = new_sim(&SECRETS, 1);
    let clients = [0, 1, 2, 3, 4].map(|player| {
        let mut options = SECRETS.schema.options.init();
        options.words[secret] = if player == 0 { marker.to_bits() } else { 0 };
        let who = join(&mut sim, player, &options);
        sim.run_ms(200);
        who
    });
    (sim, clients)
}

fn join(sim: &mut Sim, player: u8, options: &Rows) -> Who {
    let options = encode_options(&SECRETS.schema, options);
    let hello = Hello { token: [player; 16], watch: player == 4, options, ..Hello::default() };
    let who = sim.join_as(hello, Conditions::round_trip(40));
    sim.client(who).received = Some(Vec::new());
    who
}

fn has_marker(messages: &[Vec<u8>], marker: f32) -> bool {
    let mut bits =
        messages.iter().flatten().flat_map(|byte| (0..8).map(move |at| u32::from(byte >> at & 1)));
    let mut window = 0;
    bits.any(|bit| {
        window = window >> 1 | bit << 31;
        window == marker.to_bits()
    })
}

/// Which clients can tell the two secrets apart, over joins, deltas, skipped snapshots, failed
/// commands, reconnects and a restart. Those who can must have been sent the marker itself.
fn who_learns(secret: usize, act: impl Fn(&mut Sim, &mut [Who; 5])) -> Vec<usize> {
    let [one, other] = MARKERS.map(|marker| {
        let (mut sim, mut clients) = table(secret, marker);
        act(&mut sim, &mut clients);
        sim.run_ms(500);
        for (every, who) in (2..).zip(clients) {
            sim.client(who).reads_every = every;
        }
        sim.input(clients[0], &[("x", 0.1)]);
        let ticket = sim.command(clients[1], "fail", &[]);
        sim.run_ms(1000);
        assert_eq!(sim.screen(clients[1]).replies.last(), Some(&(ticket, Verdict::Failed)));
        clients.iter().for_each(|who| sim.drop_link(*who));
        sim.run_ms(1000);
        sim.restart(&SECRETS, &sim.save()).unwrap();
        sim.run_ms(1000);
        clients.map(|who| sim.client(who).received.take().unwrap())
    });
    let learns = |client: &usize| {
        assert!(one[*client].len() > 10);
        assert_eq!(
            one[*client] != other[*client],
            has_marker(&one[*client], MARKERS[0]),
            "client {client}"
        );
        one[*client] != other[*client]
    };
    (0..5).filter(learns).collect()
}

fn command(name: &'static str, of: usize) -> impl Fn(&mut Sim, &mut [Who; 5]) {
    move |sim, clients| {
        sim.command(clients[of], name, &[]);
    }
}

#[test]
fn each_visibility_reaches_its_own_audience_and_no_other() {
    assert_eq!(who_learns(OWNER, |_, _| {}), [0]);
    assert_eq!(who_learns(TEAM, |_, _| {}), [0, 2]);
    assert_eq!(who_learns(RESULTS, |_, _| {}), [0]);
    assert_eq!(who_learns(HOST, |_, _| {}), [0; 0]);
}

#[test]
fn the_end_of_a_round_reveals_only_what_is_for_the_results() {
    assert_eq!(who_learns(RESULTS, command("finish", 1)), [0, 1, 2, 3, 4]);
    assert_eq!(who_learns(OWNER, command("finish", 1)), [0]);
    assert_eq!(who_learns(TEAM, command("finish", 1)), [0, 2]);
    assert_eq!(who_learns(HOST, command("finish", 1)), [0; 0]);
}

#[test]
fn nothing_is_revealed_while_the_results_wait_for_the_disk() {
    let (mut sim, [ada, bob, ..]) = table(RESULTS, MARKERS[0]);
    sim.disk_works = false;
    sim.command(bob, "finish", &[]);
    sim.run_ms(2000);
    assert_eq!(sim.drawn(bob, sim.body(ada), "role"), 0.0);
    sim.host.handle_stored(1);
    sim.run_ms(200);
    assert_eq!(sim.drawn(bob, sim.body(ada), "role"), f64::from(MARKERS[0]));
}

#[test]
fn whoever_takes_a_seat_next_inherits_none_of_its_secrets() {
    let replace = |sim: &mut Sim, clients: &mut [Who; 5]| {
        sim.client(clients[0]).replica.leave();
        sim.run_ms(200);
        clients[0] = join(sim, 9, &SECRETS.schema.options.init());
        sim.run_ms(200);
        assert_eq!(sim.replica(clients[0]).seat().map(|seat| seat.0), Some(0));
    };
    assert_eq!(who_learns(OWNER, replace), [0; 0]);
}

#[test]
fn what_is_shown_follows_a_change_of_team_or_of_phase() {
    for (secret, field, there, back) in
        [(TEAM, "orders.code", "defect", "defect"), (RESULTS, "role", "finish", "restart")]
    {
        let (mut sim, [ada, bob, ..]) = table(secret, MARKERS[0]);
        let mut shown_after = |command| {
            sim.command(bob, command, &[]);
            sim.run_ms(500);
            sim.drawn(bob, sim.body(ada), field)
        };
        assert_eq!([shown_after(there), shown_after(back)], [MARKERS[0].into(), 0.0]);
    }
}

#[test]
fn an_effect_reaches_those_in_range_those_named_or_both() {
    let (sim, clients) = table(OWNER, MARKERS[0]);
    let heard = clients.map(|who| {
        let names = sim
            .screen(who)
            .effects
            .iter()
            .map(|(_, effect, _)| &*SECRETS.schema.effects[usize::from(effect.message)].name);
        names.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>()
    });
    assert_eq!(heard, [&["shout", "whisper"][..], &["shout"], &["nudge"], &[], &["shout"]]);
}

#[test]
fn a_step_cannot_read_what_its_player_is_not_sent() {
    let (mut sim, [_, bob, ..]) = table(OWNER, MARKERS[0]);
    sim.input(bob, &[("peek", 1.0)]);
    sim.run_ms(300);
    assert_eq!(sim.truth(sim.body(bob), "pos.x"), 10.0);
    assert!(sim.faults[0].to_string().contains("a step cannot read what its player is not sent"));
}
