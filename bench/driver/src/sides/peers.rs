//! Runs Colyseus or the floor, against the driver's own players.

use std::env;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{Timing, in_bench};
use crate::players::Players;
use crate::process::{PATIENCE, Process};
use crate::run::{Run, Traffic, check_every_tick};
use crate::workload::Load;

/// A server's first line.
#[derive(Deserialize)]
struct Ready {
    listening: SocketAddr,
}

/// The witness's first line: the seats that it has reserved for the others.
#[derive(Deserialize)]
struct Seats {
    paths: Vec<String>,
}

/// A server's own account of its work.
#[derive(Deserialize)]
struct Census {
    rooms: Option<u32>,
    inputs: u64,
}

pub struct Colyseus {
    pub server: Process,
    listening: SocketAddr,
}

impl Colyseus {
    pub fn start(runtime: &Path, workload: &Load) -> Result<Colyseus> {
        // Its Bun transport cannot say which port it got, so we choose one.
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let server = Process::start(
            "Colyseus",
            script(runtime, "colyseus/server.mjs", workload)
                .arg(port.to_string())
                .env("NODE_ENV", "production")
                .env("DO_NOT_TRACK", "1"),
        )?;
        let Ready { listening } = server.read_json(PATIENCE)?;
        Ok(Colyseus { server, listening })
    }

    /// Adds rooms that nobody is in, and then collects the garbage.
    pub fn open_empty_rooms(&self, count: u32) -> Result<()> {
        let before: Census = self.server.ask("count")?;
        let after: Census = self.server.ask(&format!("open {count}"))?;
        ensure!(
            after.rooms == before.rooms.map(|rooms| rooms + count),
            "the rooms did not stay open"
        );
        Ok(())
    }
}

fn script(runtime: &Path, path: &str, workload: &Load) -> Command {
    let mut command = Command::new(runtime);
    command.arg(in_bench(path)).arg(workload.name);
    command.env("BENCH_PLAYERS", workload.players().to_string());
    command.env("BENCH_TICK_RATE", workload.tick_rate.to_string());
    command.env("BENCH_STRETCH", workload.stretch.to_string());
    command.envs(workload.square.map(|square| ("BENCH_SIDE", square.side_m.to_string())));
    command
}

/// Colyseus runs on `runtime`. The witness, the one player that uses its SDK, runs on `node`.
pub fn run_colyseus(runtime: &Path, node: &Path, workload: &Load, timing: Timing) -> Result<Run> {
    let Colyseus { server, listening } = Colyseus::start(runtime, workload)?;
    let witness = Process::start(
        "the Colyseus SDK client",
        script(node, "colyseus/witness.mjs", workload).arg(listening.to_string()),
    )?;
    let Seats { paths } = witness.read_json(PATIENCE)?;
    let mut players = Players::connect(listening, &paths, workload)?;
    let run = measure(&server, &mut players, Some(&witness), workload, timing);
    // Each would report the loss of whoever went before it.
    drop(witness);
    drop(server);
    run
}

pub fn run_floor(workload: &Load, timing: Timing) -> Result<Run> {
    let server = Process::start(
        "the floor's server",
        Command::new(env::current_exe()?)
            .arg("floor")
            .args([workload.players(), workload.tick_rate].map(|number| number.to_string())),
    )?;
    let Ready { listening } = server.read_json(PATIENCE)?;
    let paths = vec!["/".to_owned(); workload.players() as usize];
    let mut players = Players::connect(listening, &paths, workload)?;
    let run = measure(&server, &mut players, None, workload, timing);
    // It would report the loss of its players.
    drop(server);
    run
}

/// Every counter, at one edge of the measured window.
struct Reading {
    at: Instant,
    server_cpu: Duration,
    traffic: Traffic,
    census: Census,
}

fn measure(
    server: &Process,
    players: &mut Players,
    witness: Option<&Process>,
    workload: &Load,
    timing: Timing,
) -> Result<Run> {
    let mut play_until = |edge, seconds| -> Result<Reading> {
        let mut traffic = players.play(seconds)?;
        let (at, server_cpu) = (Instant::now(), server.cpu_time()?);
        let census = server.ask(edge)?;
        if let Some(witness) = witness {
            traffic = traffic + witness.ask(edge)?;
        }
        Ok(Reading { at, server_cpu, traffic, census })
    };
    let start = play_until("start", timing.warmup_seconds)?;
    let end = play_until("end", timing.seconds)?;

    let seconds = (end.at - start.at).as_secs_f64();
    // A player who leaves takes their count with them.
    let inputs_read = end.census.inputs.saturating_sub(start.census.inputs);
    check_every_tick("input frames read by the server", inputs_read, seconds, workload)?;
    Ok(Run {
        seconds,
        server_cpu: end.server_cpu - start.server_cpu,
        traffic: end.traffic - start.traffic,
        rooms: end.census.rooms,
        resident_kib: server.resident_kib()?,
        quality: None,
    })
}
