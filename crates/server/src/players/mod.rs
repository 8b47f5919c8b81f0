//! One game's players beyond any room: who they are, and what is kept for them.
//!
//! A device makes up a token, and its hash is a guest's id. Signing in binds that hash to an account,
//! so the token, the socket and the seat all stay as they are.

mod accounts;
pub(crate) mod caller;
mod calls;
pub(crate) mod census;
mod combine;
mod deposits;
mod friends;
mod holding;
mod merge;
pub(crate) mod names;
mod passkeys;
mod problem;
pub(crate) mod ratings;
pub(crate) mod records;
mod register;
pub(crate) mod sanctions;
mod saves;
mod seating;
mod signing_in;
mod standstill;
pub(crate) mod tables;

use std::num::NonZeroU32;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use parking_lot::Mutex;
use tickroom_room::PlayerId;

pub(crate) use self::calls::{Call, parse_id};
use self::deposits::Lease;
pub(crate) use self::deposits::{Deposit, Deposits};
pub(crate) use self::friends::Invitation;
use self::friends::Invitations;
pub(crate) use self::holding::Holding;
use self::passkeys::Ceremonies;
pub(crate) use self::problem::{Problem, Result, problem};
use self::register::Register;
pub(crate) use self::sanctions::Sanctions;
pub(crate) use self::saves::Entry;
pub(crate) use self::seating::Entrant;
pub(crate) use self::tables::{Db, TABLES};
use crate::clock;
use crate::guard::{Allowances, Bucket};

const CALLS_PER_SECOND: NonZeroU32 = NonZeroU32::new(20).unwrap();
const BURST: Duration = Duration::from_secs(15);
const MOST_METERED: usize = 100_000;

/// What is known of them without the database.
pub(crate) struct Players {
    playing: Register<()>,
    leases: Register<Lease>,
    invitations: Invitations,
    ceremonies: Ceremonies,
    allowances: Mutex<Allowances<PlayerId>>,
    sanctions_changed: AtomicU64,
    /// Held while rooms are paused for a player's sake, so that none is resumed too soon.
    pausing: tokio::sync::Mutex<()>,
}

impl Players {
    pub fn new() -> Players {
        let full = Bucket::new(CALLS_PER_SECOND, Duration::from_secs(1), BURST);
        Players {
            playing: Register::default(),
            leases: Register::default(),
            invitations: Invitations::default(),
            ceremonies: Ceremonies::new(),
            allowances: Mutex::new(Allowances::new(full, MOST_METERED)),
            sanctions_changed: AtomicU64::new(0),
            pausing: tokio::sync::Mutex::default(),
        }
    }

    pub fn is_playing(&self, player: PlayerId) -> bool {
        self.playing.get(player).is_some()
    }

    /// Whether a room has their saved fields, or what it wrote has yet to be stored.
    pub fn has_fields_out(&self, player: PlayerId) -> bool {
        self.leases.get(player).is_some()
    }

    pub fn deliver(&self, invitation: Invitation) {
        self.invitations.deliver(invitation);
    }

    pub fn count_call(&self, device: PlayerId) -> Result<()> {
        if self.allowances.lock().take(device, clock::now()) {
            return Ok(());
        }
        problem("too-fast", "This device has made too many calls. Try again in a moment.")
    }
}
