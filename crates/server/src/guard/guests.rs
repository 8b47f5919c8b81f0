//! Which guests the server has met, and how many new ones each address may still bring.
//!
//! Both tables forget their stalest entry when full. A forgotten guest counts as new once more,
//! and a forgotten address starts afresh, which gains nothing for someone who has that many.

use std::hash::RandomState;
use std::num::NonZeroU32;
use std::time::Duration;

use hashlink::LruCache;
use tickroom_room::{PlayerId, Time};

use super::address::Address;
use super::bucket::{Allowances, Bucket};

const MOST_GUESTS: usize = 200_000;
const MOST_ADDRESSES: usize = 50_000;
const MINUTE: Duration = Duration::from_secs(60);

pub(super) struct Guests {
    met: LruCache<PlayerId, (), RandomState>,
    allowances: Allowances<Address>,
}

impl Guests {
    pub fn new(per_minute: NonZeroU32) -> Guests {
        Guests {
            met: LruCache::with_hasher(MOST_GUESTS, RandomState::new()),
            allowances: Allowances::new(Bucket::new(per_minute, MINUTE, MINUTE), MOST_ADDRESSES),
        }
    }

    pub fn remember(&mut self, player: PlayerId) {
        self.met.insert(player, ());
    }

    /// False if the guest is new, and their address has brought too many.
    pub fn admit(&mut self, player: PlayerId, address: Address, now: Time) -> bool {
        if self.met.get(&player).is_some() {
            return true;
        }
        let admitted = self.allowances.take(address, now);
        if admitted {
            self.remember(player);
        }
        admitted
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn admit(guests: &mut Guests, guest: u32, address: u32, seconds: i64) -> bool {
        let player = PlayerId(std::array::from_fn(|at| guest.to_le_bytes()[at % 4]));
        let address = Address::of(Ipv4Addr::from_bits(address).into());
        guests.admit(player, address, Time::from_ms(seconds * 1000))
    }

    #[test]
    fn a_refused_guest_stays_new_and_gets_in_later() {
        let mut guests = Guests::new(2.try_into().unwrap());
        let visits = [(1, 0), (2, 0), (3, 0), (3, 29), (1, 29), (3, 30), (4, 30)];
        let answers = visits.map(|(guest, seconds)| admit(&mut guests, guest, 1, seconds));
        assert_eq!(answers, [true, true, false, false, true, true, false]);
    }

    #[test]
    fn memory_is_bounded_and_a_busy_address_is_not_forgotten() {
        let mut guests = Guests::new(NonZeroU32::MIN);
        assert!(admit(&mut guests, 0, 0, 0));
        for stranger in 1..MOST_GUESTS as u32 + 10 {
            assert!(admit(&mut guests, stranger, stranger, 0));
            assert!(stranger % 1000 != 0 || !admit(&mut guests, u32::MAX, 0, 0));
        }
        assert_eq!((guests.met.len(), guests.allowances.len()), (MOST_GUESTS, MOST_ADDRESSES));
    }
}
