//! One direction of a connection that is reliable and ordered, as TCP is, but not punctual.

use std::collections::VecDeque;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tickroom_room::Time;

/// How long TCP waits, beyond a round trip, before it sends a lost packet again.
const RETRANSMIT: Time = Time::from_ms(200);

/// How each direction of a link behaves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    pub delay: Time,
    /// Each message takes up to this much longer.
    pub jitter: Time,
    /// The share of packets that are dropped. Each holds up everything behind it until it has been
    /// sent again.
    pub loss: f64,
}

impl Conditions {
    pub fn round_trip(ms: i64) -> Conditions {
        Conditions { delay: Time(Time::from_ms(ms).0 / 2), ..Conditions::default() }
    }

    #[must_use]
    pub fn jitter(self, ms: i64) -> Conditions {
        Conditions { jitter: Time::from_ms(ms), ..self }
    }

    #[must_use]
    pub fn loss(self, loss: f64) -> Conditions {
        Conditions { loss, ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pipe {
    /// Messages with when each arrives.
    in_flight: VecDeque<(Time, Vec<u8>)>,
    /// Nothing arrives before this.
    blocked_until: Time,
}

impl Pipe {
    pub fn send(&mut self, now: Time, message: Vec<u8>, link: Conditions, random: &mut ChaCha8Rng) {
        let mut arrival = now + link.delay + Time(random.random_range(0..=link.jitter.0));
        while random.random_bool(link.loss) {
            arrival = arrival + link.delay + link.delay + RETRANSMIT;
        }
        self.blocked_until = self.blocked_until.max(arrival);
        self.in_flight.push_back((self.blocked_until, message));
    }

    pub fn stall(&mut self, until: Time) {
        self.blocked_until = self.blocked_until.max(until);
        for (arrival, _) in &mut self.in_flight {
            *arrival = until.max(*arrival);
        }
    }

    pub fn next_arrival(&self) -> Option<Time> {
        self.in_flight.front().map(|(arrival, _)| *arrival)
    }

    /// The next message that has arrived by `now`, and when it did.
    pub fn receive(&mut self, now: Time) -> Option<(Time, Vec<u8>)> {
        self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now)
    }
}
