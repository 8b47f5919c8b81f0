//! The measured window: what the players did and saw between its two ends.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::time::Duration;

use serde::Serialize;
use tickroom_engine::{DVec3, EntityId};
use tickroom_room::Time;
use tickroom_server::clock;

use super::crowd::Crowd;
use super::player::{Failure, Player};

#[derive(Serialize)]
pub struct Report {
    event: &'static str,
    seconds: f64,
    /// Players who were seated at the end. The traffic is theirs, and that of those reconnecting.
    players: usize,
    reconnecting: usize,
    /// Times that one of them lost the connection and came back.
    reconnects: u64,
    failed: usize,
    decode_errors: usize,
    rooms: usize,
    snapshots: u64,
    /// WebSocket payload received.
    bytes: u64,
    bytes_per_player_per_s: f64,
    inputs: u64,
    round_trip_ms: Spread,
    lead_ms: Spread,
    /// Players whose own body was seen to move.
    moved: usize,
    entities_moved: usize,
}

#[derive(Serialize)]
struct Spread {
    p1: f64,
    median: f64,
    p99: f64,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    snapshots: u64,
    bytes: u64,
    inputs: u64,
    reconnects: u64,
}

/// Where something was first seen, and whether it has been seen elsewhere since.
struct Track {
    first: DVec3,
    moved: bool,
}

/// One player reports for each room, since all of them see the same entities.
struct Witness {
    player: usize,
    entities: HashMap<EntityId, Track>,
}

pub struct Window {
    opened_at: Time,
    counts_at_open: Vec<Counts>,
    bodies: HashMap<usize, Track>,
    witnesses: BTreeMap<String, Witness>,
    round_trips_ms: Vec<f64>,
    leads_ms: Vec<f64>,
}

impl Window {
    /// How often to call [`Window::sample`].
    pub const SAMPLE_GAP: Duration = Duration::from_millis(500);

    pub fn open(crowd: &Crowd) -> Window {
        let counts = |player: &Option<Player>| player.as_ref().map(Counts::of).unwrap_or_default();
        let mut window = Window {
            opened_at: clock::now(),
            counts_at_open: crowd.players.iter().map(counts).collect(),
            bodies: HashMap::new(),
            witnesses: BTreeMap::new(),
            round_trips_ms: Vec::new(),
            leads_ms: Vec::new(),
        };
        window.sample(crowd);
        window
    }

    pub fn sample(&mut self, crowd: &Crowd) {
        for (index, player) in crowd.players.iter().enumerate() {
            let Some(player) = player.as_ref().filter(|player| player.is_seated()) else {
                continue;
            };
            let stats = player.replica.stats();
            self.round_trips_ms.push(stats.round_trip.as_ms());
            self.leads_ms.push(stats.lead.as_ms());
            if let Some(position) = player.body_position() {
                follow(&mut self.bodies, index, position);
            }

            let Some(welcome) = player.replica.welcome() else { continue };
            let witness = self
                .witnesses
                .entry(welcome.room.clone())
                .or_insert_with(|| Witness { player: index, entities: HashMap::new() });
            if witness.player == index {
                let entities = player.replica.world().entities();
                for entity in entities.filter(|entity| entity.kind.is_declared()) {
                    follow(&mut witness.entities, entity.id, entity.pos());
                }
            }
        }
    }

    pub fn close(self, crowd: &Crowd) -> Report {
        let seconds = clock::between(self.opened_at, clock::now()).as_secs_f64();
        let mut total = Counts::default();
        for (player, before) in crowd.players.iter().zip(&self.counts_at_open) {
            let Some(after) = player.as_ref().map(Counts::of) else { continue };
            total.snapshots += after.snapshots - before.snapshots;
            total.bytes += after.bytes - before.bytes;
            total.inputs += after.inputs - before.inputs;
            total.reconnects += after.reconnects - before.reconnects;
        }
        let (players, present) = (crowd.seated(), crowd.present().count());
        Report {
            event: "done",
            seconds,
            players,
            reconnecting: present - players,
            reconnects: total.reconnects,
            failed: crowd.failed(),
            decode_errors: crowd.failures.get(&Failure::Undecodable).copied().unwrap_or(0),
            rooms: self.witnesses.len(),
            snapshots: total.snapshots,
            bytes: total.bytes,
            bytes_per_player_per_s: total.bytes as f64 / present.max(1) as f64 / seconds,
            inputs: total.inputs,
            round_trip_ms: Spread::of(self.round_trips_ms),
            lead_ms: Spread::of(self.leads_ms),
            moved: count_moved(&self.bodies),
            entities_moved: self.witnesses.values().map(|room| count_moved(&room.entities)).sum(),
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

impl Counts {
    fn of(player: &Player) -> Counts {
        let stats = player.replica.stats();
        Counts {
            snapshots: stats.snapshots,
            bytes: stats.bytes_in,
            inputs: player.inputs_sent,
            reconnects: player.reconnects,
        }
    }
}

impl Spread {
    fn of(mut samples: Vec<f64>) -> Spread {
        samples.sort_by(f64::total_cmp);
        let at = |percent: usize| samples.get(samples.len() * percent / 100).map_or(0.0, |at| *at);
        Spread { p1: at(1), median: at(50), p99: at(99) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Spread { p1, median, p99 } = self;
        write!(f, "{median:.1} ms (98% from {p1:.1} to {p99:.1})")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "measured       {:.1} s", self.seconds)?;
        writeln!(f, "players        {} seated, {} failed", self.players, self.failed)?;
        writeln!(f, "reconnects     {}, and {} under way", self.reconnects, self.reconnecting)?;
        writeln!(f, "rooms          {}", self.rooms)?;
        writeln!(f, "snapshots      {}", self.snapshots)?;
        writeln!(f, "payload        {:.0} bytes a player a second", self.bytes_per_player_per_s)?;
        writeln!(f, "input frames   {}", self.inputs)?;
        writeln!(f, "round trip     {}", self.round_trip_ms)?;
        writeln!(f, "lead           {}", self.lead_ms)?;
        writeln!(f, "decode errors  {}", self.decode_errors)?;
        write!(f, "seen to move   {} own bodies, {} entities", self.moved, self.entities_moved)
    }
}
