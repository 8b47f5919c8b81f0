//! One run of Tickroom, and the checks on what its players decoded.

use anyhow::{Context, Result, ensure};

use super::Timing;
use super::served::{Played, Poses, Served};
use crate::options::Options;
use crate::run::{Quality, Run};
use crate::workload::Load;

/// How many players of a crowd decode. All of them would need more cores than the server does.
pub const CROWD_REPLICAS: u32 = 16;

pub fn run(options: &Options, workload: &Load, timing: Timing) -> Result<Run> {
    let served = Served::start(options, workload.name, workload.square, &[])?;
    let replicas = if workload.square.is_some() { CROWD_REPLICAS } else { workload.players() };
    let playing = served.load(workload.players(), replicas, timing, &["--analogue"])?;
    let (played, server_cpu) = served.measure(&playing)?;
    check_state(&played, workload)?;
    let quality = workload.square.map(|_| Quality {
        lateness_p99_ms: played.tick_lateness_ms.p99.unwrap_or(f64::INFINITY),
        on_time: played.tick_lateness_ms.on_time,
        arrival_p99_ms: played.snapshot_lateness_ms.p99.unwrap_or(f64::INFINITY),
        snapshot_share: played.snapshot_share,
        entities_held: played.entities_held,
    });
    Ok(Run {
        seconds: played.seconds,
        server_cpu,
        traffic: played.traffic,
        rooms: Some(played.rooms),
        resident_kib: served.server.resident_kib()?,
        quality,
    })
}

pub fn check_state(played: &Played, workload: &Load) -> Result<()> {
    let &Played { players, replicas, moved, entities_moved, entities_held, .. } = played;
    ensure!(players == workload.players(), "only {players} of {} were seated", workload.players());
    // A player who keeps steering into a corner stands still, so a few may not have moved.
    ensure!(moved >= replicas * 9 / 10, "only {moved} of {replicas} players moved");
    let (mobs, mobs_moved) = (workload.rooms * workload.mobs, entities_moved.saturating_sub(moved));
    ensure!(mobs_moved >= mobs * 99 / 100, "only {mobs_moved} of {mobs} mobs moved");
    if workload.is_relay {
        let Poses { checked, wrong } = played.poses.context("the game is not a relay game")?;
        ensure!(checked > 0 && wrong == 0, "{wrong} of {checked} decoded poses were wrong");
        let others = f64::from(workload.seats - 1);
        ensure!(entities_held == others, "a replica held {entities_held:.1} of {others} poses");
    }
    if let Some(expected) = workload.square.and_then(|square| square.in_view(players)) {
        // A view keeps hold of what is just beyond its edge, and a few replicas are a small sample.
        ensure!(
            (0.75..=1.5).contains(&(entities_held / expected)),
            "a replica held {entities_held:.1} entities, where the density gives {expected:.1}",
        );
    }
    Ok(())
}
