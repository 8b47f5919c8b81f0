//! `memory`: each server's resident size in `arena`, and what rooms cost when nothing happens in them.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::options::Options;
use crate::process::{PATIENCE, Process};
use crate::report::rounded;
use crate::sides::peers::Colyseus;
use crate::sides::served::Served;
use crate::sides::{Side, Timing, in_bench};
use crate::workload::ARENA;

/// Rooms are opened this many at a time, so that their sockets and ticks leave little memory behind.
/// The first lot comes before the first reading, and takes the costs that are paid only once.
const BATCH: u32 = 100;
const IDLE_ROOMS: u32 = 2000;
/// For the last saves to be written, or for a collector to give memory back.
const SETTLING: Duration = Duration::from_secs(2);
const WARMUP_SECONDS: u32 = 5;
const SECONDS: u32 = 3;

/// Each figure's key in JSON, and its label.
const ROWS: [(&str, &str); 5] = [
    ("arena_mib", "MiB resident in arena"),
    ("idle_room_kib", "KiB an idle room"),
    ("idle_vm_room_kib", "KiB an idle room that needs a VM"),
    ("idle_core_pct", "% of a core, 1,000 idle rooms"),
    ("quiet_core_pct", "% of a core, 1,000 quiet rooms"),
];

type Figures = BTreeMap<&'static str, f64>;

pub struct Report(BTreeMap<Side, Figures>);

struct Idle {
    room_kib: f64,
    core_pct: f64,
}

pub fn measure(sides: &[Side], options: &Options) -> Result<Report> {
    let measure = |&side: &Side| {
        let figures = measure_side(side, options).with_context(|| format!("memory, {side}"))?;
        eprintln!("memory, {side}: {figures:.2?}");
        Ok((side, figures))
    };
    Ok(Report(sides.iter().map(measure).collect::<Result<_>>()?))
}

fn measure_side(side: Side, options: &Options) -> Result<Figures> {
    let timing = options.timing(WARMUP_SECONDS, SECONDS);
    let rooms = options.rooms.unwrap_or(IDLE_ROOMS).next_multiple_of(BATCH);
    let run = side.run_for(&ARENA, timing, options)?;
    run.figures(&ARENA)?;
    let mut figures = Figures::from([("arena_mib", run.resident_kib as f64 / 1024.0)]);
    let idle = if side == Side::Ours {
        check_tier("arena", false, options)?;
        check_tier("arena-vm", true, options)?;
        figures.insert("idle_vm_room_kib", paused_rooms("arena-vm", rooms, options)?.room_kib);
        figures.insert("quiet_core_pct", quiet_rooms(rooms / 2, timing, options)?);
        paused_rooms("arena", rooms, options)?
    } else {
        let colyseus = Colyseus::start(&side.runtime(options), &ARENA)?;
        idle_rooms(&colyseus.server, rooms, |count| colyseus.open_empty_rooms(count))?
    };
    figures.extend([("idle_room_kib", idle.room_kib), ("idle_core_pct", idle.core_pct)]);
    Ok(figures)
}

/// `open` adds idle rooms to the server.
fn idle_rooms(
    server: &Process,
    rooms: u32,
    mut open: impl FnMut(u32) -> Result<()>,
) -> Result<Idle> {
    let mut resident_after = |count| {
        open(count)?;
        thread::sleep(SETTLING);
        server.resident_kib()
    };
    let (before, after) = (resident_after(BATCH)?, resident_after(rooms)?);
    let (started, cpu_at_start) = (Instant::now(), server.cpu_time()?);
    thread::sleep(SETTLING);
    let core = (server.cpu_time()? - cpu_at_start).div_duration_f64(started.elapsed());
    Ok(Idle {
        room_kib: (after as f64 - before as f64) / f64::from(rooms),
        core_pct: percent_a_thousand(core, BATCH + rooms),
    })
}

/// Each room has had one player, who was cut off and whose seat is held.
fn paused_rooms(game: &str, rooms: u32, options: &Options) -> Result<Idle> {
    let served = Served::start(options, game, None, &[])?;
    let until_cut_off = Timing { warmup_seconds: 0, seconds: PATIENCE.as_secs() as u32 };
    let open_batch = |_| served.load(BATCH, 1, until_cut_off, &["--per-room", "1"])?.await_window();
    let idle =
        idle_rooms(&served.server, rooms, |count| (0..count / BATCH).try_for_each(open_batch))?;
    let (awake, players) = (served.gauge("rooms")?, served.gauge("players")?);
    ensure!(
        (awake, players) == (BATCH + rooms, 0),
        "{awake} of {} rooms were in memory, with {players} players connected",
        BATCH + rooms,
    );
    Ok(idle)
}

/// Every player is a replica, so that each sends just what an idle browser does.
fn quiet_rooms(rooms: u32, timing: Timing, options: &Options) -> Result<f64> {
    let served = Served::start(options, "turns", None, &[])?;
    let (played, cpu) = served.measure(&served.load(rooms * 2, rooms * 2, timing, &[])?)?;
    ensure!(
        (played.players, played.rooms) == (rooms * 2, rooms),
        "{} players sat in {} rooms, instead of two in each of {rooms}",
        played.players,
        played.rooms,
    );
    Ok(percent_a_thousand(cpu.as_secs_f64() / played.seconds, rooms))
}

fn percent_a_thousand(core: f64, rooms: u32) -> f64 {
    core * 100.0 * 1000.0 / f64::from(rooms)
}

/// The compiler may learn or lose a feature, and the two kinds of room would then be one.
fn check_tier(game: &str, needs_vm: bool, options: &Options) -> Result<()> {
    #[derive(Deserialize)]
    struct Built {
        handlers: Vec<Handler>,
    }
    #[derive(Deserialize)]
    struct Handler {
        native: bool,
    }
    let mut build = Command::new(options.tickroom()?);
    build.arg("build").arg(in_bench("games").join(game)).arg("--json");
    let Built { handlers } = Process::start("`tickroom build`", &build)?.read_json(PATIENCE)?;
    let interpreted = handlers.iter().filter(|handler| !handler.native).count();
    ensure!((interpreted > 0) == needs_vm, "`{game}` has {interpreted} interpreted handlers");
    Ok(())
}

impl Report {
    /// Colyseus on whichever runtime was smaller in `arena`.
    fn peer(&self) -> Option<(Side, &Figures)> {
        let peers = self.0.iter().filter(|(side, _)| **side != Side::Ours);
        let smaller = peers.min_by(|(_, a), (_, b)| a["arena_mib"].total_cmp(&b["arena_mib"]));
        smaller.map(|(side, figures)| (*side, figures))
    }

    fn ratios(&self) -> Option<Figures> {
        let (ours, (_, peer)) = (self.0.get(&Side::Ours)?, self.peer()?);
        Some(peer.iter().map(|(key, figure)| (*key, ours[key] / figure)).collect())
    }

    pub fn to_json(&self) -> Value {
        let object = |figures: &Figures| {
            Value::from_iter(figures.iter().map(|(key, figure)| (*key, rounded(*figure, 3))))
        };
        let mut line = json!({ "workload": "memory" });
        for (side, figures) in &self.0 {
            line[side.key()] = object(figures);
        }
        if let Some((side, figures)) = self.peer() {
            line["peer"] = object(figures);
            line["peer"]["runtime"] = side.key().into();
        }
        if let Some(ratios) = self.ratios() {
            line["ratio"] = object(&ratios);
        }
        line
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ratios = self.ratios();
        let sides = self.0.iter().map(|(side, figures)| (side.to_string(), figures));
        let columns = Vec::from_iter(sides.chain(ratios.iter().map(|it| ("ratio".into(), it))));
        write!(out, "{:<34}", "memory")?;
        columns.iter().try_for_each(|(title, _)| write!(out, "{title:>18}"))?;
        for (key, label) in ROWS {
            write!(out, "\n{label:<34}")?;
            for (_, figures) in &columns {
                let cell = figures.get(key).map(|figure| format!("{figure:.2}"));
                write!(out, "{:>18}", cell.unwrap_or_default())?;
            }
        }
        writeln!(out)
    }
}
