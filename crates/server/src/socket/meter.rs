//! Holds one socket to the rates at which it may send.

use std::time::Duration;

use tickroom_room::{Refusal, Time};

use crate::guard::{Bucket, Limits};

pub(super) struct Meter {
    messages: Bucket,
    bytes: Bucket,
}

impl Meter {
    pub fn new(limits: &Limits) -> Meter {
        let bucket = |rate| Bucket::new(rate, Duration::from_secs(1), limits.burst);
        Meter {
            messages: bucket(limits.messages_per_second),
            bytes: bucket(limits.bytes_per_second),
        }
    }

    pub fn count_message(&mut self, now: Time) -> Result<(), Refusal> {
        self.messages.take(1, now).then_some(()).ok_or(Refusal::TooFast)
    }

    /// Bytes are counted as they are read, so fragments that never make a message cost too.
    pub fn count_bytes(&mut self, bytes: usize, now: Time) -> Result<(), Refusal> {
        self.bytes.take(bytes, now).then_some(()).ok_or(Refusal::TooFast)
    }
}

#[cfg(test)]
mod tests {
    use tickroom_room::wire::{MAX_COMMAND, MAX_OPEN_COMMANDS};

    use super::*;

    #[test]
    fn by_default_a_minute_of_input_and_every_open_command_may_arrive_in_one_instant() {
        const HEADER: usize = 8;
        let inputs = std::iter::repeat_n(200, 60 * 60);
        let commands = std::iter::repeat_n(MAX_COMMAND, MAX_OPEN_COMMANDS);

        let mut meter = Meter::new(&Limits::default());
        for length in inputs.chain(commands) {
            meter.count_message(Time(0)).unwrap();
            meter.count_bytes(HEADER + length, Time(0)).unwrap();
        }
    }
}
