//! What the driver needs from Linux. Elsewhere it compiles, and says why it cannot run.

pub use platform::{cpu_time, exec_tethered, on_core};

#[cfg(target_os = "linux")]
mod platform {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::process::{CommandExt, parent_id};
    use std::process::Command;
    use std::time::Duration;

    use anyhow::{Context, Result, ensure};
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::sys::{prctl, signal::Signal};
    use nix::time::{clock_getcpuclockid, clock_gettime};
    use nix::unistd::Pid;

    /// User and system time over all of a process's threads, those that have ended included.
    pub fn cpu_time(pid: u32) -> Result<Duration> {
        let clock = clock_getcpuclockid(Pid::from_raw(pid.try_into()?))?;
        Ok(clock_gettime(clock)?.into())
    }

    /// The processes that `start` starts stay on one core: the `nth` of those that we may use.
    pub fn on_core<T>(nth: usize, start: impl FnOnce() -> Result<T>) -> Result<T> {
        let this_thread = Pid::from_raw(0);
        let allowed = sched_getaffinity(this_thread)?;
        let mut cores = (0..CpuSet::count()).filter(|core| allowed.is_set(*core) == Ok(true));
        let mut only = CpuSet::new();
        only.set(cores.nth(nth).context("this workload needs two cores")?)?;
        sched_setaffinity(this_thread, &only)?;
        let started = start();
        sched_setaffinity(this_thread, &allowed)?;
        started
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

    pub fn on_core<T>(_nth: usize, _start: impl FnOnce() -> Result<T>) -> Result<T> {
        bail!(LINUX_ONLY)
    }

    pub fn exec_tethered(_parent: u32, _program: &OsStr, _args: &[OsString]) -> Result<()> {
        bail!(LINUX_ONLY)
    }
}
