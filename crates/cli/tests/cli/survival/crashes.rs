//! `kill -9`: what is promised stays, and only a guilty room pays.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{fs, iter, thread};

use nix::sys::signal::Signal;
use nix::sys::wait::{WaitPidFlag, waitpid};
use serde_json::Value;
use tickroom_engine::schema::columns::storage;
use tickroom_room::wire::Hello;
use tickroom_rules::Build;
use tickroom_server::{Config, Release, Server, Switch};

use super::guest::{Guest, refusal};
use super::site::{Address, Mood, PERSISTENT, QUICK_ROUNDS, Site, eventually};

const SEED: u64 = 3;

/// Each round's scores, by room and round.
type Results = BTreeMap<(String, u32), Vec<f64>>;

#[test]
fn fifty_kills_lose_and_double_no_announced_result() {
    let mut site = Site::serve(&[QUICK_ROUNDS], &[]);
    let mut pages: Vec<_> = (0..16).map(|guest| site.address.join(guest, None)).collect();
    pages.iter_mut().for_each(|page| page.until(|page| final_scores(page).is_some()));
    let resumes: Vec<Hello> = pages.into_iter().map(Guest::vanish).collect();
    let announced = Mutex::new(Results::new());

    let mut moments = fastrand::Rng::with_seed(SEED);
    for _ in 0..50 {
        let (address, announced) = (site.address.clone(), &announced);
        let (progress, messages) = mpsc::channel();
        thread::scope(|scope| {
            for (resume, progress) in resumes.iter().zip(iter::repeat_n(progress, resumes.len())) {
                scope.spawn(|| play_until_killed(resume.clone(), &address, announced, progress));
            }
            // The moment is so many messages in, and then so far into the period of a tick.
            messages.iter().take(moments.usize(0..100)).count();
            thread::sleep(Duration::from_micros(moments.u64(0..50_000)));
            site.end(Signal::SIGKILL);
        });
        site.start();
    }
    site.stop();

    let mut stored = Results::new();
    let all = "SELECT room, round, places FROM results ORDER BY round";
    for (room, round, places) in site.query::<(String, i64, String)>(all) {
        let round = round as u32;
        assert!(
            round == 1 || stored.contains_key(&(room.clone(), round - 1)),
            "a round is missing"
        );
        let places: Vec<Value> = serde_json::from_str(&places).unwrap();
        let scores = places.iter().map(|place| place["score"].as_f64().unwrap()).collect();
        assert_eq!(stored.insert((room, round), scores), None, "a result is doubled");
    }
    let announced = announced.into_inner().unwrap();
    println!("{} results were announced, and {} stored", announced.len(), stored.len());
    assert!(announced.len() >= 50, "only {} were announced", announced.len());
    for (round, scores) in &announced {
        assert_eq!(stored.get(round), Some(scores), "{round:?}");
    }
}

fn final_scores(page: &Guest) -> Option<(u32, Vec<f64>)> {
    let shown = page.shown().filter(|shown| shown.storage == storage::FINAL)?;
    Some((shown.round, shown.scores))
}

fn play_until_killed(
    resume: Hello,
    address: &Address,
    announced: &Mutex<Results>,
    progress: mpsc::Sender<()>,
) {
    let mut page = match address.greet(resume) {
        Ok(page) => page,
        Err(code) => {
            return assert!(["connection-lost", "room-delayed"].contains(&&*code), "{code}");
        }
    };
    while page.step().is_ok() {
        progress.send(()).unwrap();
        if let Some((round, scores)) = final_scores(&page) {
            let before = announced.lock().unwrap().insert((page.room(), round), scores.clone());
            assert!(before.is_none_or(|before| before == scores), "a final result changed");
        }
    }
}

/// Kills the server at a moment when the room `guilty` is running its code, or when no room is.
fn crash(site: &mut Site, in_guilty: bool) {
    let guilty: Vec<(i64,)> = site.query("SELECT instance FROM rooms WHERE name = 'guilty'");
    let wanted = if in_guilty { guilty[0].0 } else { 0 };
    // The file's second cell is that of the only worker.
    let is_moment =
        || fs::read(site.data().join("running")).unwrap()[128..136] == wanted.to_ne_bytes();
    eventually(|| {
        site.signal(Signal::SIGSTOP);
        waitpid(site.pid(), Some(WaitPidFlag::WUNTRACED)).unwrap();
        is_moment().then_some(()).or_else(|| {
            site.signal(Signal::SIGCONT);
            None
        })
    });
    site.end(Signal::SIGKILL);
    site.start();
}

/// A server with a busy room called `guilty`, and that room's player.
fn busy_site(declarations: &[&str]) -> (Site, Guest) {
    let site = Site::serve(&[declarations, &["tickRate: 60"]].concat(), &["--workers", "1"]);
    let mut player = site.address.join(1, Some("guilty"));
    player.turn(Mood::Busy);
    site.until_saved(1);
    (site, player)
}

fn come_back(site: &Site, player: &Guest) -> Guest {
    let mut back = eventually(|| site.address.greet(player.resume()).ok());
    back.turn(Mood::Busy);
    back
}

#[test]
fn a_room_that_keeps_crashing_the_server_is_delayed_and_then_ended() {
    let (mut site, player) = busy_site(&[]);
    let bystander = site.address.join(2, Some("innocent"));
    site.until_saved(2);

    crash(&mut site, true);
    site.log("dots/guilty: the server died in this room's code (crash 1)");
    let mut player = site.address.greet(player.resume()).unwrap();
    player.turn(Mood::Busy);
    let bystander = site.address.greet(bystander.resume()).unwrap();

    crash(&mut site, true);
    assert_eq!(refusal(site.address.greet(player.resume())), "room-delayed");
    let bystander = site.address.greet(bystander.resume()).unwrap();
    let player = come_back(&site, &player);

    crash(&mut site, true);
    assert_eq!(refusal(site.address.greet(player.resume())), "room-over");
    assert_eq!(site.address.greet(bystander.resume()).unwrap().joins_and_leaves(), (1, 0));
}

#[test]
fn a_persistent_room_is_suspended_by_its_third_crash_until_a_restart() {
    let (mut site, player) = busy_site(&[PERSISTENT]);
    site.stop();
    site.execute("UPDATE rooms SET crashes = 2");
    site.start();
    let player = come_back(&site, &player);

    crash(&mut site, true);
    assert_eq!(refusal(site.address.greet(player.resume())), "room-suspended");
    site.restart();
    assert_eq!(site.address.greet(player.resume()).unwrap().joins_and_leaves(), (1, 0));
}

#[test]
fn a_kill_that_hits_no_room_clears_those_that_earlier_ones_hit() {
    let (mut site, player) = busy_site(&[]);
    crash(&mut site, true);
    assert_eq!(site.query::<(i32,)>("SELECT crashes FROM rooms"), [(1,)]);
    let _player = come_back(&site, &player);

    crash(&mut site, false);
    assert_eq!(site.query::<(i32,)>("SELECT crashes FROM rooms"), [(0,)]);
}

#[test]
fn crashes_are_forgotten_after_a_healthy_while() {
    let (mut site, player) = busy_site(&[]);
    site.stop();

    for (forgive_after, crashes) in [(Duration::MAX, 2), (Duration::from_millis(100), 0)] {
        site.execute("UPDATE rooms SET crashes = 2");
        let config = Config { data: Some(site.data()), forgive_after, ..Config::default() };
        let mut server = Server::bind("127.0.0.1:0".parse().unwrap(), config).unwrap();
        let release = Release::new(Build::load(&site.scratch.path("dots")).unwrap());
        server.add_game("dots").switch_blocking(release, Switch::Deploy).unwrap();
        server.start();

        let address = Address::fetch(format!("http://{}/dots/", server.address()));
        address.greet(player.resume()).unwrap().play(10);
        server.stop().unwrap();
        assert_eq!(site.query::<(i32,)>("SELECT crashes FROM rooms"), [(crashes,)]);
    }
}
