//! Decides who may connect and how much they may send.
//!
//! Every connection gets a [`Pass`] as it is accepted, and carries it through HTTP, the lobby and
//! its worker until the descriptor closes. So the counts cannot drift, whichever way it ends. The
//! locks here are taken as a connection comes or goes, never for a message.

mod address;
mod bucket;
mod census;
mod guests;
mod limits;

use std::collections::HashMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::HeaderMap;
use parking_lot::Mutex;
use tickroom_room::{PlayerId, Refusal};

pub(crate) use self::address::Address;
use self::address::{FORWARDED_FOR, client_behind, is_within};
pub(crate) use self::bucket::{Allowances, Bucket};
pub(crate) use self::census::Census;
use self::census::{Scope, Slot};
use self::guests::Guests;
pub use self::limits::Limits;
use crate::clock;

/// Peers decide how often a cap is hit, and must not decide how fast the log grows.
const WARNING_GAP: Duration = Duration::from_secs(60);

pub(crate) struct Guard {
    limits: Limits,
    census: Census<Scope>,
    guests: Mutex<Guests>,
    warned_at: Mutex<HashMap<&'static str, Instant>>,
}

/// A connection's places in the counts, which it keeps until the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Pass {
    /// Set if the connection is over a cap, and is open only to be told so.
    pub refusal: Option<Refusal>,
    guard: Arc<Guard>,
    client: IpAddr,
    slots: Vec<Arc<Slot<Scope>>>,
}

impl Guard {
    pub fn new(limits: Limits) -> Arc<Guard> {
        Arc::new(Guard {
            census: Census::default(),
            guests: Mutex::new(Guests::new(limits.guests_per_minute)),
            warned_at: Mutex::default(),
            limits,
        })
    }

    /// `None` if the connection is to be closed unanswered.
    pub fn accept(self: &Arc<Guard>, peer: IpAddr) -> Option<Pass> {
        let pass = self.relayed(peer).enter(Scope::Server)?;
        // A proxy's connections are everybody's. They are counted once a request says whose.
        if pass.is_from_proxy() { Some(pass) } else { pass.enter_as_client() }
    }

    /// For a client whom another node has counted and passed on.
    pub fn relayed(self: &Arc<Guard>, client: IpAddr) -> Pass {
        Pass { refusal: None, guard: Arc::clone(self), client, slots: Vec::new() }
    }

    /// Logs what went wrong and its remedy, unless that remedy was given lately.
    pub fn warn(&self, problem: impl fmt::Display, remedy: &'static str) {
        let mut warned_at = self.warned_at.lock();
        if warned_at.get(remedy).is_none_or(|at| at.elapsed() >= WARNING_GAP) {
            warned_at.insert(remedy, Instant::now());
            drop(warned_at);
            tracing::warn!("{problem}; {remedy}");
        }
    }
}

impl Pass {
    pub fn limits(&self) -> &Limits {
        &self.guard.limits
    }

    /// The pass of the WebSocket that this request opens, or `None` if it is not to be opened.
    pub fn for_socket(mut self, headers: &HeaderMap) -> Option<Pass> {
        if self.is_from_proxy() {
            self.client = client_behind(self.client, headers, &self.limits().trusted_proxies);
            return self.enter_as_client();
        }
        if headers.contains_key(FORWARDED_FOR) {
            self.guard.warn(
                format_args!("ignored X-Forwarded-For from {}", self.client.to_canonical()),
                "if that is your proxy, name it with --trust-proxy",
            );
        }
        Some(self)
    }

    /// A player who holds a seat is not new, even to a server that has just started.
    pub fn admit_guest(&self, player: PlayerId, holds_seat: bool) -> Result<(), Refusal> {
        let Some(address) = self.capped_address() else { return Ok(()) };
        if holds_seat {
            self.guard.guests.lock().remember(player);
        } else if !self.guard.guests.lock().admit(player, address, clock::now()) {
            self.guard.warn(
                format_args!("too many new guests from {address}"),
                "if they are welcome, raise --guests-per-minute",
            );
            return Err(Refusal::TooManyGuests);
        }
        Ok(())
    }

    pub fn client(&self) -> IpAddr {
        self.client
    }

    pub fn address(&self) -> Address {
        Address::of(self.client)
    }

    fn is_from_proxy(&self) -> bool {
        is_within(self.client, &self.limits().trusted_proxies)
    }

    fn capped_address(&self) -> Option<Address> {
        (!is_within(self.client, &self.limits().exempt)).then(|| Address::of(self.client))
    }

    fn enter_as_client(self) -> Option<Pass> {
        match self.capped_address() {
            Some(address) => self.enter(Scope::Address(address)),
            None => Some(self),
        }
    }

    fn enter(mut self, scope: Scope) -> Option<Pass> {
        let cap = match scope {
            Scope::Server => self.limits().sockets,
            Scope::Address(_) => self.limits().sockets_per_address,
        };
        let slot = self.guard.census.enter(scope, cap)?;
        if slot.is_over_cap() {
            self.refusal = Some(self.report_full(scope, cap));
        }
        self.slots.push(Arc::new(slot));
        Some(self)
    }

    fn report_full(&self, scope: Scope, cap: usize) -> Refusal {
        match scope {
            Scope::Server => {
                self.guard.warn(
                    format_args!("the server has its {cap} connections, and is refusing more"),
                    "raise the limit on open files (ulimit -n), or --max-sockets if it is set",
                );
                Refusal::ServerFull
                    .worded("The server has all the connections that it can take. Try again soon.")
            }
            Scope::Address(address) => {
                self.guard.warn(
                    format_args!("{address} has its {cap} connections, and is refused more"),
                    "if they are welcome, raise --sockets-per-address",
                );
                Refusal::TooManySockets
            }
        }
    }
}
