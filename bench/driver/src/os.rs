//! The two things that the driver needs from Linux. Elsewhere it compiles, and says why it cannot run.

pub use platform::{cpu_time, exec_tethered};

#[cfg(target_os = "linux")]
mod platform {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::process::{CommandExt, parent_id};
    use std::process::Command;
    use std::time::Duration;

    use anyhow::{Context, Result, ensure};
    use nix::sys::{prctl, signal::Signal};
    use nix::time::{clock_getcpuclockid, clock_gettime};
    use nix::unistd::Pid;

    /// User and system time over all of a process's threads, those that have ended included.
    pub fn cpu_time(pid: u32) -> Result<Duration> {
        let clock = clock_getcpuclockid(Pid::from_raw(pid.try_into()?))?;
        Ok(clock_gettime(clock)?.into())
    }

    /// Replaces this process with `program`, which the kernel kills when `parent` ends in any way.
    pub fn exec_tethered(parent: u32, program: &OsStr, args: &[OsString]) -> Result<()> {
        prctl::set_pdeathsig(Signal::SIGKILL)?;
        ensure!(parent_id() == parent, "the driver has already ended");
        let error = Command::new(program).args(args).exec();
        Err(error).with_context(|| format!("cannot run {}", program.display()))
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::ffi::{OsStr, OsString};
    use std::time::Duration;

    use anyhow::{Result, bail};

    const LINUX_ONLY: &str = "the benchmark reads Linux's per-process CPU clock; run it on Linux";

    pub fn cpu_time(_pid: u32) -> Result<Duration> {
        bail!(LINUX_ONLY)
    }

    pub fn exec_tethered(_parent: u32, _program: &OsStr, _args: &[OsString]) -> Result<()> {
        bail!(LINUX_ONLY)
    }
}
