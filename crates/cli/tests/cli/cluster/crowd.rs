//! Players who go on through whatever happens, as browsers do, and remember what they were told.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value;
use tickroom_engine::schema::columns::storage;

use super::Cluster;
use crate::survival::{Address, Guest, eventually};

pub const ROOMS: usize = 9;
pub const ROUNDS: &str = "rounds: { seconds: 0.5, breakSeconds: 0.3 }";

#[derive(Default)]
pub struct Diary {
    /// By round, the scores that were announced as final.
    pub announced: BTreeMap<u32, Vec<f64>>,
    pub tick: u32,
    pub reconnects: usize,
    pub ticks_lost: u32,
    pub longest_pause: Duration,
}

/// Two in each room.
pub struct Crowd {
    diaries: Vec<Arc<Mutex<Diary>>>,
    threads: Vec<JoinHandle<(u32, u32)>>,
    is_over: Arc<AtomicBool>,
}

fn room_of(player: usize) -> String {
    format!("room-{}", player / 2)
}

fn play(
    front: &Address,
    mut guest: Guest,
    diary: &Mutex<Diary>,
    is_over: &AtomicBool,
) -> (u32, u32) {
    let (place, mut ticked_at) = (guest.place(), Instant::now());
    while !is_over.load(SeqCst) {
        if guest.step().is_err() {
            let (hello, seen) = (guest.resume(), guest.tick());
            guest = eventually(|| {
                thread::park_timeout(Duration::from_millis(75));
                let refused = |code: &String| {
                    assert!(!code.contains("over") && code != "replaced", "{place:?}: {code}")
                };
                front.greet(hello.clone()).inspect_err(refused).ok()
            });
            assert_eq!(guest.place(), place);
            let mut diary = diary.lock().unwrap();
            diary.reconnects += 1;
            diary.ticks_lost += seen.saturating_sub(guest.found_tick());
        }
        let mut diary = diary.lock().unwrap();
        if std::mem::replace(&mut diary.tick, guest.tick()) != guest.tick() {
            diary.longest_pause = diary.longest_pause.max(ticked_at.elapsed());
            ticked_at = Instant::now();
        }
        if let Some(shown) = guest.shown().filter(|shown| shown.storage == storage::FINAL) {
            let first = diary.announced.entry(shown.round).or_insert(shown.scores.clone());
            assert_eq!(*first, shown.scores, "{place:?} had two results of round {}", shown.round);
        }
    }
    guest.joins_and_leaves()
}

impl Crowd {
    pub fn join(cluster: &Cluster) -> Crowd {
        let mut crowd = Crowd { diaries: Vec::new(), threads: Vec::new(), is_over: Arc::default() };
        for player in 0..2 * ROOMS {
            let (front, diary, is_over) =
                (cluster.front.clone(), Arc::default(), Arc::clone(&crowd.is_over));

            crowd.diaries.push(Arc::clone(&diary));
            crowd.threads.push(thread::spawn(move || {
                play(&front, front.join(player + 1, Some(&room_of(player))), &diary, &is_over)
            }));
            eventually(|| (crowd.each(|diary| diary.tick)[player] > 0).then_some(()));
        }
        crowd.until_each_hears(2);
        assert_eq!(cluster.spread(), 3, "new rooms go to the least loaded node");
        crowd
    }

    pub fn each<T>(&self, read: impl Fn(&Diary) -> T) -> Vec<T> {
        self.diaries.iter().map(|diary| read(&diary.lock().unwrap())).collect()
    }

    #[track_caller]
    pub fn until_each_hears(&self, more: usize) {
        let before = self.each(|diary| diary.announced.len());
        eventually(|| {
            assert!(!self.threads.iter().any(JoinHandle::is_finished), "a player has failed");
            self.each(|diary| diary.announced.len())
                .iter()
                .zip(&before)
                .all(|(now, then)| *now >= then + more)
                .then_some(())
        });
    }

    /// Checks that all are in their seats, that each room runs once, and that what was announced is what is stored.
    pub fn check(self, cluster: &Cluster) {
        self.until_each_hears(3);
        println!(
            "the longest pause: {:?}",
            self.each(|diary| diary.longest_pause).iter().max().unwrap()
        );
        assert_eq!(cluster.owners[0].get("/games")["games"][0]["rooms"], ROOMS);
        let announced = self.each(|diary| diary.announced.clone());
        self.is_over.store(true, SeqCst);
        assert!(
            self.threads.into_iter().all(|thread| thread.join().unwrap() == (2, 0)),
            "someone has joined anew"
        );

        let mut stored = BTreeMap::new();
        for (room, round, places) in cluster
            .postgres
            .query::<(String, i64, String)>("SELECT room, round, places FROM results")
        {
            let scores = serde_json::from_str::<Vec<Value>>(&places).unwrap();
            let scores =
                Vec::from_iter(scores.iter().map(|place| place["score"].as_f64().unwrap()));
            assert!(
                stored.insert((room, round as u32), scores).is_none(),
                "round {round} is stored twice"
            );
        }
        for (player, announced) in announced.into_iter().enumerate() {
            for (round, scores) in announced {
                assert_eq!(
                    stored.get(&(room_of(player), round)),
                    Some(&scores),
                    "{} {round}",
                    room_of(player)
                );
            }
        }
    }
}
