//! The `tickroom` binary, run as a user runs it.

#[cfg(unix)]
mod boards;
mod build;
mod deploys;
mod dev;
mod hosts;
mod load;
mod matchmaking;
mod monitoring;
mod new;
mod peers;
#[cfg(unix)]
mod players;
mod scale;
mod serve;
mod sign_in;
mod support;
#[cfg(unix)]
mod survival;
