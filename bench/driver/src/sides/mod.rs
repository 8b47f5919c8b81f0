//! The servers that are compared.

mod ours;
mod peers;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;

use crate::options::Options;
use crate::run::Run;
use crate::workload::Load;

/// A room ticks only 20 times a second, so a JIT takes this long to find the hot code.
const JIT_WARMUP_SECONDS: u32 = 25;
/// Time for everyone to join and for their clocks to settle.
const WARMUP_SECONDS: u32 = 5;
const SECONDS: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Side {
    Ours,
    Node,
    Bun,
    Floor,
}

/// How long a run plays before it is measured, and while.
#[derive(Clone, Copy)]
struct Timing {
    warmup_seconds: u32,
    seconds: u32,
}

impl Side {
    /// The side's name in JSON.
    pub fn key(self) -> &'static str {
        match self {
            Side::Ours => "ours",
            Side::Node => "node",
            Side::Bun => "bun",
            Side::Floor => "floor",
        }
    }

    /// Starts a fresh server and its players, measures them and stops them.
    pub fn run(self, workload: &Load, options: &Options) -> Result<Run> {
        let timing = |usual_warmup| Timing {
            warmup_seconds: options.warmup.unwrap_or(usual_warmup),
            seconds: options.seconds.unwrap_or(SECONDS),
        };
        let node = &options.node;
        match self {
            Side::Ours => {
                let warmup = if workload.ages { JIT_WARMUP_SECONDS } else { WARMUP_SECONDS };
                ours::run(options.tickroom.as_deref(), workload, timing(warmup))
            }
            Side::Node => peers::run_colyseus(node, node, workload, timing(JIT_WARMUP_SECONDS)),
            Side::Bun => {
                let bun = in_bench("colyseus/node_modules/.bin/bun");
                peers::run_colyseus(&bun, node, workload, timing(JIT_WARMUP_SECONDS))
            }
            Side::Floor => peers::run_floor(workload, timing(WARMUP_SECONDS)),
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Side::Ours => "Tickroom",
            Side::Node => "Colyseus on Node",
            Side::Bun => "Colyseus on Bun",
            Side::Floor => "socket floor",
        })
    }
}

pub fn in_bench(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
