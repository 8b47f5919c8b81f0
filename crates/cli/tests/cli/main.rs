//! The `tickroom` binary, run as a user runs it.

#[cfg(unix)]
mod ai;
#[cfg(unix)]
mod boards;
mod build;
mod check;
#[cfg(unix)]
mod cluster;
mod config;
#[cfg(unix)]
mod console;
mod deploys;
mod dev;
mod export;
mod folders;
mod hosts;
#[cfg(target_os = "linux")]
mod lan;
mod load;
mod matchmaking;
mod monitoring;
mod new;
mod peers;
#[cfg(unix)]
mod players;
mod rendezvous;
mod scale;
mod serve;
mod sign_in;
mod support;
#[cfg(unix)]
mod survival;
mod tls;
