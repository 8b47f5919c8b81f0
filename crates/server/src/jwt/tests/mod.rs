//! Tokens against a secret in a file, and against keys that a mock issuer publishes.

mod published;
mod secret;

use super::{Rejection, Subject};

#[track_caller]
fn assert_invalid(outcome: Result<Subject, Rejection>, reason: &str) {
    let is_it = matches!(&outcome, Err(Rejection::Invalid(why)) if why.contains(reason));
    assert!(is_it, "expected {reason:?}, and got {outcome:?}");
}
