//! A child process that speaks in lines, is never waited on without a limit, and never outlives us.

use std::io::{BufRead, BufReader, Write};
use std::process::{self, Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;

use crate::os;

/// Long enough for a debug build to start on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Process {
    name: &'static str,
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Process {
    /// Starts the program, arguments and added environment of `command`. Its errors go to ours.
    pub fn start(name: &'static str, command: &Command) -> Result<Process> {
        // `Drop` cannot run when the driver is killed, so the child also asks to die with us.
        let mut child = Command::new(env::current_exe()?)
            .args(["tethered", &process::id().to_string(), "--"])
            .arg(command.get_program())
            .args(command.get_args())
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {name}"))?;
        let input = child.stdin.take().expect("stdin is piped");
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Process { name, child, input, lines })
    }

    pub fn cpu_time(&self) -> Result<Duration> {
        os::cpu_time(self.child.id())
            .with_context(|| format!("cannot read the CPU time of {}", self.name))
    }

    pub fn resident_kib(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
        Ok(size.with_context(|| format!("{} has ended", self.name))?.trim().parse()?)
    }

    pub fn read_line(&self, limit: Duration) -> Result<String> {
        match self.lines.recv_timeout(limit) {
            Ok(line) => Ok(line),
            Err(RecvTimeoutError::Timeout) => {
                bail!("{} printed nothing for {} s", self.name, limit.as_secs())
            }
            Err(RecvTimeoutError::Disconnected) => {
                bail!("{} ended early; its own message, if any, is above", self.name)
            }
        }
    }

    pub fn read_json<T: DeserializeOwned>(&self, limit: Duration) -> Result<T> {
        let line = self.read_line(limit)?;
        serde_json::from_str(&line)
            .with_context(|| format!("{} printed an unexpected line, {line:?}", self.name))
    }

    /// Sends a line and reads the answer.
    pub fn ask<T: DeserializeOwned>(&self, question: &str) -> Result<T> {
        writeln!(&self.input, "{question}")
            .with_context(|| format!("{} no longer listens", self.name))?;
        self.read_json(PATIENCE)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the child has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
