//! Turns Ctrl-C and SIGTERM into a request to stop. SIGHUP is left alone, so that `nohup` works.

use std::time::Duration;
use std::{io, process, thread};

use miette::{IntoDiagnostic, Result, WrapErr};
use tokio::signal;

/// Stopping can hang on something outside, such as a log pipe that nobody reads. A slow disk needs
/// this long for the last saves.
const GRACE: Duration = Duration::from_secs(25);

#[cfg(unix)]
const SIGXFSZ: i32 = 25;

/// Calls `stop` on the first signal, and ends the process if it has not ended soon afterwards.
pub fn on_signal(stop: impl FnOnce() + Send + 'static) -> Result<()> {
    listen(stop).into_diagnostic().wrap_err("cannot listen for Ctrl-C")
}

fn listen(stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _context = runtime.enter();
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    // With a handler, a write past the limit on file size fails as on a full disk, and does not
    // kill the server. The handler stays for the life of the process.
    #[cfg(unix)]
    drop(signal::unix::signal(signal::unix::SignalKind::from_raw(SIGXFSZ))?);
    #[cfg(windows)]
    let (mut interrupt, mut terminate) =
        (signal::windows::ctrl_c()?, signal::windows::ctrl_close()?);

    thread::Builder::new().name("signals".into()).spawn(move || {
        runtime.block_on(async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        });
        stop();
        thread::sleep(GRACE);
        process::exit(1);
    })?;
    Ok(())
}
