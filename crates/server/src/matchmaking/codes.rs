//! Invite codes: short enough to read out, and so guarded against guessing.

use std::hash::RandomState;
use std::num::NonZeroU32;
use std::time::Duration;

use hashlink::LruCache;
use tickroom_room::Time;

use crate::guard::{Address, Bucket};
use crate::identity::random_name;

/// Of 27 characters, so there are 387 million codes.
const LENGTH: usize = 6;
const WRONG_PER_MINUTE: NonZeroU32 = NonZeroU32::new(20).unwrap();
const MINUTE: Duration = Duration::from_secs(60);
const MOST_ADDRESSES: usize = 50_000;

pub(super) fn random() -> String {
    random_name()[..LENGTH].to_uppercase()
}

/// A code as it was made, from one as a person has typed it.
pub(super) fn tidy(typed: &str) -> String {
    typed.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_uppercase()
}

/// The wrong codes that each address may still try. Tokens are free, so it is not by player.
pub(crate) struct Guesses(LruCache<Address, Bucket, RandomState>);

impl Guesses {
    pub fn new() -> Guesses {
        Guesses(LruCache::with_hasher(MOST_ADDRESSES, RandomState::new()))
    }

    /// False once there have been too many, whether or not this one is right.
    pub(super) fn allow(&mut self, address: Address, is_right: bool, now: Time) -> bool {
        let full = || Bucket::new(WRONG_PER_MINUTE, MINUTE, MINUTE);
        let mut bucket = self.0.get(&address).copied().unwrap_or_else(full);
        let allowed = bucket.take(1, now);
        if !is_right {
            self.0.insert(address, bucket);
        }
        allowed
    }
}
