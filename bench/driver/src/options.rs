//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand, ValueEnum, value_parser};

use crate::compute::Kernel;
use crate::sides::{Side, Timing};
use crate::workload::{MOST_SEATS, Workload};

/// Measures Tickroom beside Colyseus and the socket floor.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", disable_help_subcommand = true)]
pub struct Options {
    /// The workload to run [default: all]
    pub workload: Option<Workload>,

    /// Print one line of JSON a workload
    #[arg(long)]
    pub json: bool,

    /// Run only these sides, separated by commas
    #[arg(long, value_name = "SIDES", value_delimiter = ',')]
    only: Vec<Side>,

    /// Run only this kernel of `compute`
    #[arg(long)]
    pub kernel: Option<Kernel>,

    /// The size of `crowd` [default: 1000], the most that `capacity` tries [default: 8192], the
    /// larger table of `players` and `replays` [default: 1000000], or the queue of `matchmaking` [default: 10000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(32..=1_000_000))]
    pub players: Option<u32>,

    /// In `crowd`, keep everyone within a few metres of one spot
    #[arg(long)]
    pub pile_up: bool,

    /// The idle rooms that `memory` opens, and twice its quiet ones [default: 2000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(100..=9000))]
    pub rooms: Option<u32>,

    /// The duels that `matchmaking` starts in each kind of game [default: 300]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub trials: Option<u32>,

    /// Runs of each side; the median is reported. `capacity`, `memory`, `players` and `replays` run once
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..=99))]
    pub repeats: u32,

    /// Seconds measured in each run [default: from 3 to 10, by workload], or the length
    /// of a run in `replays` [default: 60]
    #[arg(long, value_parser = value_parser!(u32).range(2..=600))]
    pub seconds: Option<u32>,

    /// Seconds of play before measuring [default: from 2 to 25, by workload and side]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..=600))]
    pub warmup: Option<u32>,

    /// Serve with this `tickroom` binary instead of a fresh release build
    #[arg(long, value_name = "PATH")]
    pub tickroom: Option<PathBuf>,

    /// The Node that runs Colyseus and `compute`, version 22.18 or later
    #[arg(long, value_name = "PATH", default_value = "node", overrides_with = "node")]
    pub node: PathBuf,

    /// Only print what these options need set up
    #[arg(long, hide = true)]
    pub needs: bool,

    #[command(subcommand)]
    pub role: Option<Role>,
}

/// What the driver starts copies of itself for.
#[derive(Subcommand)]
pub enum Role {
    /// Be the floor's server
    #[command(hide = true)]
    Floor { players: u32, tick_rate: u32 },

    /// Become a program that ends when the parent does
    #[command(hide = true)]
    Tethered { parent: u32, program: OsString, args: Vec<OsString> },
}

impl Options {
    /// Refuses what would be ignored, or would fail only after minutes.
    pub fn check(&self) -> Result<()> {
        let is_named = |workload| self.workload == Some(workload);
        let is_crowd = is_named(Workload::Crowd);
        ensure!(!self.pile_up || is_crowd, "--pile-up is for `crowd`");
        ensure!(self.rooms.is_none() || is_named(Workload::Memory), "--rooms is for `memory`");
        let is_matchmaking = is_named(Workload::Matchmaking);
        ensure!(self.trials.is_none() || is_matchmaking, "--trials is for `matchmaking`");
        if let Some(players) = self.players {
            let is_table = is_named(Workload::Players) || is_named(Workload::Replays);
            ensure!(
                is_crowd || is_matchmaking || is_named(Workload::Capacity) || is_table,
                "--players is for `crowd`, `capacity`, `players`, `replays` and `matchmaking`"
            );
            ensure!(is_table || players <= 100_000, "at most 100000 can play");
            ensure!(!is_crowd || players <= MOST_SEATS, "a room seats at most {MOST_SEATS}");
        }
        ensure!(
            self.workloads().next().is_some(),
            "nothing to run: only `compute` has kernels, and not every workload has every side",
        );
        Ok(())
    }

    pub fn tickroom(&self) -> Result<&Path> {
        self.tickroom
            .as_deref()
            .context("name the binary with --tickroom, or run `cargo xtask bench`")
    }

    pub fn timing(&self, usual_warmup: u32, usual_seconds: u32) -> Timing {
        Timing {
            warmup_seconds: self.warmup.unwrap_or(usual_warmup),
            seconds: self.seconds.unwrap_or(usual_seconds),
        }
    }

    /// The workloads that the options leave something of.
    pub fn workloads(&self) -> impl Iterator<Item = Workload> {
        Workload::value_variants().iter().copied().filter(|&workload| {
            self.workload.is_none_or(|named| named == workload)
                && (self.kernel.is_none() || workload == Workload::Compute)
                && self.sides(workload).next().is_some()
        })
    }

    /// The sides to run, in their usual order.
    pub fn sides(&self, workload: Workload) -> impl Iterator<Item = Side> {
        let wanted = |side: &Side| self.only.is_empty() || self.only.contains(side);
        Side::value_variants()
            .iter()
            .copied()
            .filter(wanted)
            .filter(move |&side| workload.has(side, self))
    }
}
