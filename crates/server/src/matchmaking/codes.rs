//! Invite codes: short enough to read out, and so guarded against guessing.

use std::num::NonZeroU32;
use std::time::Duration;

use tickroom_room::Time;

use crate::guard::{Address, Allowances, Bucket};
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
pub(crate) struct Guesses(Allowances<Address>);

impl Guesses {
    pub fn new() -> Guesses {
        Guesses(Allowances::new(Bucket::new(WRONG_PER_MINUTE, MINUTE, MINUTE), MOST_ADDRESSES))
    }

    /// False once there have been too many, whether or not this one is right.
    pub(super) fn allow(&mut self, address: Address, is_right: bool, now: Time) -> bool {
        if is_right { self.0.has_one(&address, now) } else { self.0.take(address, now) }
    }
}
