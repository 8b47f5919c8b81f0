//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum, value_parser};

use crate::compute::Kernel;
use crate::sides::Side;
use crate::workload::Workload;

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

    /// Runs of each side; the median is reported
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..=99))]
    pub repeats: u32,

    /// Seconds measured in each run [default: 10, or 3 for `compute`]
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
    Floor { players: u32 },

    /// Become a program that ends when the parent does
    #[command(hide = true)]
    Tethered { parent: u32, program: OsString, args: Vec<OsString> },
}

impl Options {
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
            .filter(move |&side| workload.has(side))
    }
}
