//! A token bucket kept as one time, so that spending reads no clock and divides nothing.

use std::hash::{Hash, RandomState};
use std::num::NonZeroU32;
use std::time::Duration;

use hashlink::LruCache;
use tickroom_room::Time;

/// Picoseconds. A byte at a high rate is worth too few nanoseconds to round, and 64 bits of
/// picoseconds would last only months.
type Picos = i128;

const PICOS_PER_NANO: Picos = 1000;
const PICOS_PER_MICRO: Picos = 1_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Bucket {
    /// How long one token takes to come back.
    refill: Picos,
    /// How long the whole bucket takes.
    depth: Picos,
    full_at: Picos,
}

impl Bucket {
    /// A full bucket that regains `tokens` in each `period`, and holds what it regains in `burst`.
    pub fn new(tokens: NonZeroU32, period: Duration, burst: Duration) -> Bucket {
        let picos = |span: Duration| span.as_nanos() as Picos * PICOS_PER_NANO;
        let refill = picos(period) / Picos::from(tokens.get());
        Bucket { refill, depth: picos(burst), full_at: Picos::MIN }
    }

    /// False, with nothing taken, if there are not that many.
    pub fn take(&mut self, tokens: usize, now: Time) -> bool {
        let now = Picos::from(now.0) * PICOS_PER_MICRO;
        let full_at = self.full_at.max(now) + self.refill * tokens as Picos;
        let enough = full_at - now <= self.depth;
        if enough {
            self.full_at = full_at;
        }
        enough
    }
}

/// A bucket for each key. When the table is full the stalest is forgotten, and starts afresh.
pub(crate) struct Allowances<Key> {
    buckets: LruCache<Key, Bucket, RandomState>,
    full: Bucket,
}

impl<Key: Hash + Eq> Allowances<Key> {
    pub fn new(full: Bucket, most_keys: usize) -> Allowances<Key> {
        Allowances { buckets: LruCache::with_hasher(most_keys, RandomState::new()), full }
    }

    /// Whether [`Allowances::take`] would succeed.
    pub fn has_one(&mut self, key: &Key, now: Time) -> bool {
        self.buckets.get(key).copied().unwrap_or(self.full).take(1, now)
    }

    /// False if the key has no token left.
    pub fn take(&mut self, key: Key, now: Time) -> bool {
        let mut bucket = self.buckets.remove(&key).unwrap_or(self.full);
        let enough = bucket.take(1, now);
        self.buckets.insert(key, bucket);
        enough
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.buckets.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_its_burst_refills_at_its_rate_and_saves_up_no_more() {
        let second = Duration::from_secs(1);
        let mut bucket = Bucket::new(300.try_into().unwrap(), second, 20 * second);
        let mut drain = |ms| (0..).take_while(|_| bucket.take(1, Time::from_ms(ms))).count();
        assert_eq!([0, 0, 1000, 1010, 86_400_000].map(&mut drain), [6000, 0, 300, 3, 6000]);
    }

    #[test]
    fn a_refusal_costs_nothing() {
        let second = Duration::from_secs(1);
        let mut bucket = Bucket::new(10.try_into().unwrap(), second, second);
        assert_eq!([11, 10, 1].map(|tokens| bucket.take(tokens, Time(0))), [false, true, false]);
    }
}
