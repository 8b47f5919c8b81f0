//! Nodes and the database failing, under players.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use super::crowd::{Crowd, ROUNDS};
use super::{Cluster, Postgres};
use crate::console::Owner;
use crate::support::get;
use crate::survival::{Site, eventually, game};

fn under_load(options: &[&str]) -> (Cluster, Crowd) {
    let cluster = Cluster::start(|| game(&[ROUNDS]), options);
    let crowd = Crowd::join(&cluster);
    (cluster, crowd)
}

#[test]
fn the_rooms_of_a_killed_node_go_on_elsewhere() {
    let (mut cluster, crowd) = under_load(&[]);
    cluster.nodes[1].end(Signal::SIGKILL);
    crowd.until_each_hears(2);
    assert_eq!(cluster.spread(), 2);
    crowd.check(&cluster);
}

#[test]
fn a_node_that_wakes_after_its_lease_stores_nothing_drops_its_players_and_joins_afresh() {
    let (mut cluster, crowd) = under_load(&[]);
    // These are connected to that node, and wait for it however long it is silent.
    let sleepers = Vec::from_iter(
        (0..9).map(|at| cluster.nodes[1].address.join(100 + at, Some(&format!("stale-{at}")))),
    );
    cluster.nodes[1].until_saved(18);
    cluster.nodes[1].signal(Signal::SIGSTOP);
    crowd.until_each_hears(2);
    let saves = || {
        cluster.postgres.query::<(String, Vec<u8>)>(
            "SELECT name, save FROM rooms WHERE name LIKE 'stale-%' ORDER BY name",
        )
    };
    assert_eq!(cluster.spread(), 2);
    let before = saves();

    cluster.nodes[1].signal(Signal::SIGCONT);
    cluster.nodes[1].log("joins afresh");
    for mut sleeper in sleepers {
        sleeper.refusal();
    }
    cluster.owners[1] = Owner::of(&cluster.nodes[1]);
    cluster.until_whole();
    let untouched = saves().iter().zip(&before).filter(|(now, then)| now == then).count();
    assert!(untouched > 0, "the rooms that it had were written to");
    for at in 0..9 {
        cluster.owners[0].call("DELETE", &format!("room?name=stale-{at}"), serde_json::Value::Null);
    }
    crowd.check(&cluster);
}

#[test]
fn a_node_that_has_yet_to_find_its_lease_gone_writes_nothing() {
    let site = Site::on(
        Some(Postgres::start()),
        game(&["saveSeconds: 0.05"]),
        ("serve", "127.0.0.1:0"),
        &[],
    );
    let mut guest = site.address.join(1, Some("den"));
    site.until_saved(1);
    // Just after a heartbeat, so that it has several saves to try before the next.
    let lease = || site.query::<(String,)>("SELECT CAST(until AS TEXT) FROM nodes");
    let before = lease();
    eventually(|| (lease() != before).then_some(()));
    site.execute("DELETE FROM nodes");
    let saved = site.query::<(Vec<u8>,)>("SELECT save FROM rooms");
    assert_eq!(guest.refusal(), "server-closing");
    site.log("joins afresh");
    assert_eq!(site.query::<(Vec<u8>,)>("SELECT save FROM rooms"), saved);
}

#[test]
fn matches_go_on_through_a_short_outage_of_the_database_and_confirm_nothing() {
    let (cluster, crowd) = under_load(&["--lease-seconds", "30"]);
    cluster.postgres.halt();
    let settled_at = Instant::now() + Duration::from_millis(500);
    eventually(|| (Instant::now() > settled_at).then_some(()));
    let before = crowd.each(|diary| (diary.tick, diary.announced.len()));
    let has_gone_on =
        || crowd.each(|diary| diary.tick).iter().zip(&before).all(|(now, then)| *now > then.0 + 40);
    eventually(|| has_gone_on().then_some(()));
    assert_eq!(
        crowd.each(|diary| diary.announced.len()),
        Vec::from_iter(before.iter().map(|then| then.1))
    );

    cluster.postgres.resume();
    crowd.until_each_hears(2);
    assert!(crowd.each(|diary| diary.reconnects).iter().all(|count| *count == 0));
    crowd.check(&cluster);
}

#[test]
fn in_a_long_outage_rooms_stand_still_and_then_go_on_where_they_were() {
    let (cluster, crowd) = under_load(&[]);
    let leases = || cluster.postgres.query::<(i64,)>("SELECT id FROM nodes ORDER BY id");
    let before = leases();
    cluster.postgres.halt();
    for node in &cluster.nodes {
        node.log("stand still");
        assert_eq!(get(&node.address.url.replace("dots/", "healthz")).0, 503);
    }
    let ticks = crowd.each(|diary| diary.tick);
    let later = Instant::now() + Duration::from_secs(1);
    eventually(|| (Instant::now() > later).then_some(()));
    assert!(crowd.each(|diary| diary.tick).iter().zip(ticks).all(|(now, then)| *now <= then + 2));

    cluster.postgres.resume();
    crowd.until_each_hears(2);
    assert_eq!((leases(), crowd.each(|diary| diary.ticks_lost).iter().sum::<u32>()), (before, 0));
    crowd.check(&cluster);
}

#[test]
fn a_rolling_restart_loses_no_tick() {
    let (mut cluster, crowd) = under_load(&[]);
    for node in 0..3 {
        cluster.nodes[node].restart();
        cluster.owners[node] = Owner::of(&cluster.nodes[node]);
        cluster.until_whole();
        crowd.until_each_hears(2);
    }
    assert!(
        crowd
            .each(|diary| (diary.reconnects > 0, diary.ticks_lost))
            .iter()
            .all(|it| *it == (true, 0))
    );
    crowd.check(&cluster);
}
