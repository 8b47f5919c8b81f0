//! Node's side of `compute`: a fresh process that runs one kernel on plain objects.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Kernel, Lap, Machine};
use crate::process::Process;
use crate::sides::in_bench;

pub struct Node(Process);

impl Node {
    pub fn start(node: &Path, kernel: Kernel) -> Result<Node> {
        let mut command = Command::new(node);
        command.arg("--import").arg(in_bench("node/typescript.mjs"));
        command.arg(in_bench("node/compute.mjs")).arg(kernel.name());
        Process::start("Node", &command).map(Node)
    }
}

impl Machine for Node {
    fn lap(&mut self, ticks: u32) -> Result<Lap> {
        self.0.ask(&ticks.to_string())
    }
}
