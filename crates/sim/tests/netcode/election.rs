//! Browsers that choose a host among themselves.

use std::sync::LazyLock;

use rand::RngExt;
use tickroom_engine::{Seat, Tick};
use tickroom_room::{Status, Time};
use tickroom_rules::Build;
use tickroom_sim::{Conditions, Mesh};

use crate::game_and;

static ENDLESS: LazyLock<Build> = LazyLock::new(|| game_and("walk", "seats: 20,"));
static IDLE_ALONE: LazyLock<Build> =
    LazyLock::new(|| game_and("walk", "seats: 20, rounds: { minPlayers: 2 },"));

/// Player 0 is the host.
fn room_of(build: &'static Build, seed: u64, players: u8) -> Mesh {
    let mut mesh = Mesh::new(build, seed, Conditions::round_trip(60).jitter(20));
    for player in 0..players {
        mesh.open(player, player == 0);
        mesh.run_ms(300);
    }
    mesh.run_ms(6000);
    assert_eq!(mesh.hosts(), [0]);
    mesh
}

/// Checks that there is one host and that all who can see the game play in its room.
#[track_caller]
fn sole_host(mesh: &Mesh, case: &str) -> u8 {
    let [host] = mesh.hosts()[..] else { panic!("{case}: the hosts are {:?}", mesh.hosts()) };
    let tick = tick_of(mesh, host);
    for (player, tab) in mesh.tabs.iter().filter(|(_, tab)| !tab.is_hidden) {
        assert_eq!(tab.node.host(), Some(mesh.tabs[&host].id), "{case}: player {player}");
        assert_eq!(tab.replica.status(), &Status::Playing, "{case}: player {player}");
        assert!(tick.0.abs_diff(tab.replica.world().tick().0) < 5, "{case}: player {player}");
    }
    host
}

fn tick_of(mesh: &Mesh, host: u8) -> Tick {
    mesh.tabs[&host].node.world().unwrap().tick()
}

#[track_caller]
fn assert_seats_kept(mesh: &Mesh) {
    for (player, tab) in &mesh.tabs {
        assert_eq!(tab.replica.seat(), Some(Seat((*player).into())));
    }
}

#[test]
fn whatever_happens_there_is_one_host_once_the_network_heals() {
    for seed in 0..60 {
        let build = if seed % 2 == 0 { &ENDLESS } else { &IDLE_ALONE };
        let mut mesh =
            Mesh::new(build, seed, Conditions::round_trip(20 + 3 * seed as i64).jitter(30));
        let players = 2 + seed as u8 % 4;
        (0..players)
            .for_each(|player| mesh.open(player, true).side = player % (1 + seed as u8 % 3));
        for _ in 0..12 {
            let (player, roll) =
                (mesh.random.random_range(0..players), mesh.random.random_range(0..6));
            let (now, ms) = (mesh.now, mesh.random.random_range(50..2500));
            match roll {
                0 | 1 => mesh.tab(player).side = mesh.random.random_range(0..3),
                2 => mesh.tab(player).asleep_until = now + Time::from_ms(2 * ms),
                3 => mesh.tab(player).is_hidden ^= true,
                _ => _ = mesh.open(player, roll == 4),
            }
            mesh.run_ms(ms);
        }
        let now = mesh.now;
        mesh.tabs.values_mut().for_each(|tab| (tab.side, tab.asleep_until) = (0, now));
        mesh.tab(0).is_hidden = false;
        mesh.run_ms(4000);
        let host = sole_host(&mesh, &format!("seed {seed}"));
        for _ in 0..12 {
            mesh.run_ms(500);
            assert_eq!(sole_host(&mesh, &format!("seed {seed}")), host, "seed {seed}");
        }
    }
}

#[test]
fn a_successor_resumes_within_two_seconds_and_the_old_host_returns_as_a_player() {
    for seed in 0..12 {
        let mut mesh = room_of(&IDLE_ALONE, seed, 4);
        let (before, now) = (tick_of(&mesh, 0), mesh.now);
        let mishap = ["killed", "frozen", "hidden", "cut off"][seed as usize % 4];
        match mishap {
            "killed" => mesh.close(0),
            "frozen" => mesh.tab(0).asleep_until = now + Time::from_ms(4000),
            "hidden" => mesh.tab(0).is_hidden = true,
            _ => mesh.tab(0).side = 1,
        }
        mesh.run_ms(2000);
        let old = mesh.tabs.remove(&0);
        let successor = sole_host(&mesh, mishap);
        // It has lost at most the 10 ticks since a checkpoint, and has run some since.
        assert!((before.0..before.0 + 45).contains(&tick_of(&mesh, successor).0), "{mishap}");
        mesh.tabs.extend(old.map(|tab| (0, tab)));

        mesh.run_ms(2000);
        if mishap == "killed" {
            mesh.open(0, false);
        }
        (mesh.tab(0).side, mesh.tab(0).is_hidden) = (0, false);
        mesh.run_ms(2000);
        assert_eq!(sole_host(&mesh, mishap), successor);
        assert_seats_kept(&mesh);
        assert_eq!(mesh.tabs[&successor].node.world().unwrap().seats().count(), 4);
    }
}

#[test]
fn one_who_was_cut_off_or_found_nobody_does_not_take_the_room() {
    for seed in 0..12 {
        let mut mesh = room_of(&ENDLESS, seed, 2 + seed as u8 % 2);
        mesh.tab(1).side = 1;
        mesh.open(9, true).side = 2;
        mesh.run_ms(8000);
        assert_eq!(mesh.hosts(), [0, 1, 9]);
        mesh.tabs.values_mut().for_each(|tab| tab.side = 0);
        mesh.run_ms(2000);
        assert_eq!(sole_host(&mesh, &format!("seed {seed}")), 0);
    }
}

#[test]
fn a_live_round_beats_an_idle_claim_of_a_later_epoch() {
    let mut mesh = room_of(&IDLE_ALONE, 1, 2);
    mesh.open(5, true).side = 1;
    mesh.run_ms(500);
    for player in 6..12 {
        // Each handover raises the epoch, and no round starts while the seats are never taken.
        mesh.open(player, false).side = 1;
        mesh.tab(player).replica.leave();
        mesh.tab(player - 1).is_hidden = true;
        mesh.run_ms(500);
    }
    assert_eq!(mesh.hosts(), [0, 11]);
    mesh.tabs.values_mut().for_each(|tab| tab.side = 0);
    mesh.run_ms(1000);
    assert_eq!(mesh.hosts(), [0]);
}

#[test]
fn a_joined_player_beats_a_parked_tab_whichever_id_is_lower() {
    for seed in 0..8 {
        let mut mesh = room_of(&IDLE_ALONE, seed, 1);
        let parked_at = tick_of(&mesh, 0);
        mesh.tab(0).is_hidden = true;
        mesh.open(1, true).side = 1;
        mesh.run_ms(500);
        mesh.tab(1).side = 0;
        mesh.run_ms(1000);
        assert_eq!(sole_host(&mesh, "parked"), 1);
        // Had the parked tab won, it would have handed its own, older room over.
        assert!(tick_of(&mesh, 1) < parked_at, "seed {seed}");
    }
}

#[test]
fn a_parked_host_keeps_its_round_for_whoever_comes() {
    let mut mesh = room_of(&ENDLESS, 1, 1);
    let before = tick_of(&mesh, 0);
    mesh.tab(0).is_hidden = true;
    mesh.run_ms(5000);
    assert!(tick_of(&mesh, 0).since(before) < 2);
    mesh.open(1, false);
    mesh.run_ms(1000);
    assert_eq!(sole_host(&mesh, "parked"), 1);
    assert!(tick_of(&mesh, 1) > before);
    assert_seats_kept(&mesh);
}

#[test]
fn the_host_refuses_a_seventeenth_player() {
    let mesh = room_of(&ENDLESS, 1, 17);
    let Status::Closed(Some(refusal)) = mesh.tabs[&16].replica.status() else { panic!("it is in") };
    assert_eq!(refusal.code(), "room-full");
    assert_eq!(mesh.tabs[&15].replica.status(), &Status::Playing);
}
