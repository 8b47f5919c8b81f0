//! The measured window: what the players did and saw between its two ends.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use tickroom_engine::{DVec3, EntityId, Seat};
use tickroom_room::Time;
use tickroom_server::clock;

use super::crowd::Crowd;
use super::failure::Failure;
use super::poser::Poser;
use super::report::{Confirmation, Generator, Lateness, Poses, Report, Source};
use super::stopwatch::LATE;
use super::tally::Tally;

/// Where something was first seen, and whether it has been seen elsewhere since.
struct Track {
    first: DVec3,
    moved: bool,
}

/// One replica reports on the entities of each room.
struct Witness {
    player: usize,
    entities: HashMap<EntityId, Track>,
}

pub struct Window {
    opened_at: Time,
    sample_at: Time,
    watched_at: Time,
    /// Players may be lost on the way, so rates are over this.
    player_seconds: f64,
    bodies: HashMap<usize, Track>,
    witnesses: BTreeMap<String, Witness>,
    /// In a relay game: each player's pose as the others decode it.
    poses: HashMap<usize, Track>,
    checks: Poses,
    samples: usize,
    entities_held: usize,
}

impl Window {
    const SAMPLE_GAP: Duration = Duration::from_millis(500);

    pub fn open(crowd: &mut Crowd) -> Window {
        crowd.commons.tally = Tally::default();
        let now = clock::now();
        let mut window = Window {
            opened_at: now,
            sample_at: now,
            watched_at: now,
            player_seconds: 0.0,
            bodies: HashMap::new(),
            witnesses: BTreeMap::new(),
            poses: HashMap::new(),
            checks: Poses::default(),
            samples: 0,
            entities_held: 0,
        };
        window.watch(crowd);
        window
    }

    /// Looks at what the replicas hold, if it is time to.
    pub fn watch(&mut self, crowd: &Crowd) {
        self.count_time(crowd);
        if clock::now() < self.sample_at {
            return;
        }
        self.sample_at = clock::after(clock::now(), Window::SAMPLE_GAP);
        if crowd.commons.schema.relay {
            self.sample_poses(crowd)
        } else {
            self.sample_worlds(crowd)
        }
    }

    /// Nobody is sent their own pose, so each is judged by what the others have of it.
    fn sample_poses(&mut self, crowd: &Crowd) {
        let mut posers: HashMap<(&str, Seat), (usize, &Poser)> = HashMap::new();
        for (index, player) in crowd.players.iter().enumerate() {
            if let Some(player) = player.as_ref().filter(|player| player.is_seated())
                && let Some((room, poser)) = player.room.as_deref().zip(player.poser())
            {
                posers.extend(poser.seat().map(|seat| ((room, seat), (index, poser))));
            }
        }
        for (&(room, _), (_, reader)) in posers.iter().filter(|(_, (_, poser))| poser.decodes()) {
            self.samples += 1;
            for (seat, pose) in reader.others() {
                self.entities_held += 1;
                let Some(&(index, writer)) = posers.get(&(room, seat)) else { continue };
                follow(&mut self.poses, index, pose.position());
                if writer.decodes() {
                    follow(&mut self.bodies, index, pose.position());
                }
                if let Some(is_right) = writer.has_set(pose) {
                    self.checks.checked += 1;
                    self.checks.wrong += u64::from(!is_right);
                }
            }
        }
    }

    fn sample_worlds(&mut self, crowd: &Crowd) {
        for (index, player) in crowd.players.iter().enumerate() {
            let player = player.as_ref().filter(|player| player.is_seated());
            let Some(replica) = player.and_then(|player| player.replica()) else { continue };
            let Some(welcome) = replica.welcome() else { continue };
            let world = replica.world();
            if let Some(body) = welcome.seat.and_then(|seat| world.body(seat)) {
                follow(&mut self.bodies, index, body.pos());
            }
            let witness = self
                .witnesses
                .entry(welcome.room.clone())
                .or_insert_with(|| Witness { player: index, entities: HashMap::new() });
            self.samples += 1;
            for entity in world.entities().filter(|entity| entity.kind.is_declared()) {
                self.entities_held += 1;
                if witness.player == index {
                    follow(&mut witness.entities, entity.id, entity.pos());
                }
            }
        }
    }

    fn count_time(&mut self, crowd: &Crowd) {
        let since = std::mem::replace(&mut self.watched_at, clock::now());
        let seconds = clock::between(since, self.watched_at).as_secs_f64();
        self.player_seconds += seconds * crowd.present().count() as f64;
    }

    /// The report's tick lateness is the players' own measure, and it has not been judged.
    pub fn close(mut self, crowd: &Crowd) -> Report {
        self.count_time(crowd);
        let seconds = clock::between(self.opened_at, clock::now()).as_secs_f64().max(1e-6);
        let (tally, schema) = (&crowd.commons.tally, &crowd.commons.schema);
        let (players, present) = (crowd.seated(), crowd.present().count());
        let each_second = |count: u64| count as f64 / self.player_seconds.max(1e-6);
        let lateness = Lateness {
            source: Source::Client,
            median: tally.lateness.quantile_ms(0.5),
            p99: tally.lateness.quantile_ms(0.99),
            worst: tally.lateness.quantile_ms(1.0),
            on_time: tally.lateness.share_under(LATE),
        };
        let rooms: HashSet<_> = crowd.present().filter_map(|player| player.room.as_ref()).collect();
        let witnessed = self.witnesses.values().map(|room| count_moved(&room.entities));
        Report {
            event: "done",
            seconds,
            players,
            replicas: crowd.present().filter(|player| player.decodes()).count(),
            reconnecting: present - players,
            reconnects: tally.reconnects,
            failed: crowd.failed(),
            decode_errors: crowd.failures.get(&Failure::Undecodable).copied().unwrap_or(0),
            refusals: crowd.commons.refusals.clone(),
            rooms: rooms.len(),
            tick_lateness_ms: lateness,
            snapshot_lateness_ms: lateness,
            confirmation_ms: (!schema.is_turn_based()).then(|| Confirmation {
                median: tally.confirmations.quantile_ms(0.5),
                p99: tally.confirmations.quantile_ms(0.99),
            }),
            snapshots: tally.snapshots,
            snapshot_share: each_second(tally.snapshots) / f64::from(schema.tick_rate),
            inputs: tally.inputs,
            bytes: tally.bytes_in,
            bytes_per_player_per_s: each_second(tally.bytes_in),
            bytes_sent_per_player_per_s: each_second(tally.bytes_out),
            moved: count_moved(&self.bodies),
            entities_moved: witnessed.sum::<usize>() + count_moved(&self.poses),
            entities_held: self.entities_held as f64 / self.samples.max(1) as f64,
            poses: schema.relay.then_some(self.checks),
            generator: Generator {
                busy: 1.0 - tally.slept.as_secs_f64() / seconds,
                turns_missed: tally.turns_missed as f64 / tally.turns.max(1) as f64,
            },
            limit: None,
        }
    }
}

fn follow<K: Eq + std::hash::Hash>(tracks: &mut HashMap<K, Track>, key: K, position: DVec3) {
    let track = tracks.entry(key).or_insert(Track { first: position, moved: false });
    track.moved |= track.first != position;
}

fn count_moved<K>(tracks: &HashMap<K, Track>) -> usize {
    tracks.values().filter(|track| track.moved).count()
}
