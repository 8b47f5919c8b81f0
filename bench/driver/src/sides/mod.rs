//! The servers that are compared.

pub mod ours;
pub mod peers;
pub mod served;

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
/// A crowd makes code hot sooner, and gives more to count in each second.
const CROWD_JIT_WARMUP_SECONDS: u32 = 12;
const CROWD_WARMUP_SECONDS: u32 = 2;
const CROWD_SECONDS: u32 = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Side {
    Ours,
    Node,
    Bun,
    Floor,
}

/// How long a run plays before it is measured, and while.
#[derive(Clone, Copy)]
pub struct Timing {
    pub warmup_seconds: u32,
    pub seconds: u32,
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

    pub fn is_colyseus(self) -> bool {
        matches!(self, Side::Node | Side::Bun)
    }

    /// The workload as this side plays it.
    pub fn version_of(self, workload: &Load) -> Load {
        if self.is_colyseus() { workload.for_colyseus() } else { *workload }
    }

    /// The program that runs Colyseus.
    pub fn runtime(self, options: &Options) -> PathBuf {
        match self {
            Side::Bun => in_bench("colyseus/node_modules/.bin/bun"),
            _ => options.node.clone(),
        }
    }

    /// Starts a fresh server and its players, measures them and stops them.
    pub fn run(self, workload: &Load, options: &Options) -> Result<Run> {
        let warms_slowly = self.is_colyseus() || (self == Side::Ours && workload.ages);
        let timing = match (workload.square, warms_slowly) {
            (Some(_), true) => options.timing(CROWD_JIT_WARMUP_SECONDS, SECONDS),
            (Some(_), false) => options.timing(CROWD_WARMUP_SECONDS, CROWD_SECONDS),
            (None, true) => options.timing(JIT_WARMUP_SECONDS, SECONDS),
            (None, false) => options.timing(WARMUP_SECONDS, SECONDS),
        };
        self.run_for(&self.version_of(workload), timing, options)
    }

    pub fn run_for(self, workload: &Load, timing: Timing, options: &Options) -> Result<Run> {
        match self {
            Side::Ours => ours::run(options, workload, timing),
            Side::Node | Side::Bun => {
                peers::run_colyseus(&self.runtime(options), &options.node, workload, timing)
            }
            Side::Floor => peers::run_floor(workload, timing),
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
