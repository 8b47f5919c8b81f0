//! When to give a connection up, and when to try another.

use xxhash_rust::xxh64::xxh64;

use crate::Time;

/// A host sends something at least every 2 s, so a link this silent is dead.
const SILENCE: Time = Time::from_ms(6000);
/// The longest gap between two updates that counts as silence. In a longer one it was this end
/// that was frozen, and messages may be waiting.
const LONGEST_GAP: Time = Time::from_ms(1500);
const FIRST_DELAY: Time = Time::from_ms(100);
const LONGEST_ASKED: Time = Time::from_ms(60_000);
/// The longest delay starts short enough to be back within 2 s of a restart, and grows once the
/// server has been gone for these spans.
const LONGEST_DELAYS: [(Time, Time); 3] = [
    (Time::from_ms(600_000), Time::from_ms(15_000)),
    (Time::from_ms(90_000), Time::from_ms(5000)),
    (Time(0), Time::from_ms(1000)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Open,
    WaitingUntil(Time),
    Opening,
}

#[derive(Debug)]
pub(super) struct Link {
    state: State,
    silent_for: Time,
    checked_at: Time,
    /// Since the last connection that worked: when it was lost, and how many more have been.
    trouble: Option<(Time, u32)>,
    /// Differs between clients, so that a crowd that drops together comes back spread out.
    seed: u64,
}

impl Link {
    pub fn new(now: Time, token: &[u8]) -> Link {
        Link {
            state: State::Open,
            silent_for: Time(0),
            checked_at: now,
            trouble: None,
            seed: xxh64(token, 0),
        }
    }

    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.state, State::WaitingUntil(_))
    }

    pub fn failures(&self) -> u32 {
        self.trouble.map_or(0, |(_, retries)| retries + 1)
    }

    pub fn open(&mut self, now: Time) {
        self.state = State::Open;
        self.hear(now);
    }

    pub fn hear(&mut self, now: Time) {
        (self.silent_for, self.checked_at) = (Time(0), now);
    }

    /// The connection carries the room, so the next loss starts from the shortest delay.
    pub fn works(&mut self) {
        self.trouble = None;
    }

    pub fn has_gone_silent(&mut self, now: Time) -> bool {
        let gap = now - std::mem::replace(&mut self.checked_at, now);
        self.silent_for = self.silent_for + gap.clamp(Time(0), LONGEST_GAP);
        !self.is_waiting() && self.silent_for >= SILENCE
    }

    /// `asked` is how long the host said to wait, if it did.
    pub fn lose(&mut self, now: Time, asked: Option<Time>) {
        let (since, retries) =
            self.trouble.map_or((now, 0), |(since, retries)| (since, retries + 1));
        self.trouble = Some((since, retries));
        let longest = LONGEST_DELAYS
            .iter()
            .find(|(after, _)| now - since >= *after)
            .map_or(FIRST_DELAY, |(_, delay)| *delay);
        let delay = (FIRST_DELAY.0 << retries.min(16)).min(longest.0);
        self.seed = xxh64(&now.0.to_le_bytes(), self.seed);
        let least = asked.map_or(delay / 2, |asked| asked.0.clamp(FIRST_DELAY.0, LONGEST_ASKED.0));
        let spread = if asked.is_some() { least / 2 } else { least };
        self.state = State::WaitingUntil(now + Time(least + (self.seed % spread as u64) as i64));
    }

    /// Ends any wait, as when the player comes back to the tab.
    pub fn hurry(&mut self, now: Time) {
        if let State::WaitingUntil(until) = &mut self.state {
            *until = now.min(*until);
        }
    }

    pub fn retry_at(&self) -> Option<Time> {
        if let State::WaitingUntil(until) = self.state { Some(until) } else { None }
    }

    /// True once, when it is time to open a connection.
    pub fn poll_retry(&mut self, now: Time) -> bool {
        let due = self.retry_at().is_some_and(|at| at <= now);
        if due {
            self.hear(now);
            self.state = State::Opening;
        }
        due
    }
}
